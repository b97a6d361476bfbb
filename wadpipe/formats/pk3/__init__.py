"""PK3s: the zip around them, and what GZDoom makes of the paths inside."""

SUFFIXES = (".pk3", ".ipk3")


def is_pk3(file: str) -> bool:
    return file.lower().endswith(SUFFIXES)
