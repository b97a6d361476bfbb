"""The lumps that a script reads as part of itself, and the names that it puts together."""

import re
from collections.abc import Iterator

from wadpipe.formats.names import NAME_LENGTH


def includes_in(text: bytes) -> list[str]:
    paths = re.findall(rb'(?im)^[ \t]*#?include[ \t]*\(?[ \t]*"?([^\s")]+)', text)
    stems = (re.split(rb"[/\\]", path)[-1].partition(b".")[0] for path in paths)
    return [stem.upper()[:NAME_LENGTH].decode("latin-1") for stem in stems]


def stems_in(text: bytes) -> Iterator[str]:
    """How a name starts that a program completes as it runs: "GOO" .. i, or "GOO%d"."""
    for match in re.finditer(rb'"(\w{2,7})(?:"\s*\.\.|%)', text):
        yield match[1].upper().decode("latin-1")
