"""PK3s: the zip around them, and what GZDoom makes of the paths inside."""

from collections.abc import Collection

from wadpipe.engine import limits
from wadpipe.formats.errors import LimitError

SUFFIXES = (".pk3", ".ipk3", ".pk7", ".ipk7")
ZIP_MAGIC, PK7_MAGIC = b"PK", b"7z\xbc\xaf\x27\x1c"


def is_pk3(file: str) -> bool:
    """A PK7 counts. The engine tells the two apart by their content alone."""
    return file.lower().endswith(SUFFIXES)


def check_expansion(sizes: Collection[int], packed: int) -> None:
    """Refuse an archive of `packed` bytes by the sizes that it gives for its files."""
    total = sum(sizes)
    limit = min(limits.MAX_WAD_BYTES, max(limits.EXPANSION_FLOOR, packed * limits.MAX_EXPANSION))
    if total > limit:
        raise LimitError(f"its {packed:,} bytes unpack to {total:,}, and the limit is {limit:,}")
    if len(sizes) > limits.MAX_LUMPS:
        raise LimitError(f"it holds {len(sizes):,} files, and the limit is {limits.MAX_LUMPS:,}")
