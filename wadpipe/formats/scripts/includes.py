"""What a script reads as part of itself, and the names that it puts together."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.tokens import zdoom_words

# The word that reads another file, in each of ZDoom's scripts that has one.
INCLUDES = {
    **dict.fromkeys(("DECORATE", "ZSCRIPT", "GLDEFS", "DOOMDEFS", "TEXTURES"), "#include"),
    **dict.fromkeys(("MODELDEF", "SBARINFO", "MENUDEF"), "#include"),
    **dict.fromkeys(("MAPINFO", "ZMAPINFO"), "include"),
    "SNDINFO": "$include",
}


class Include(NamedTuple):
    path: str
    line: int
    start: int  # of the whole directive
    end: int


def includes(script: bytes, language: str) -> list[Include]:
    return _directives(script, language, {INCLUDES[language]}) if language in INCLUDES else []


def includes_in(text: bytes) -> list[str]:
    """The lumps that a script of any port may include."""
    paths = (each.path for each in _directives(text, "", set(INCLUDES.values())))
    stems = (re.split(r"[/\\]", path)[-1].partition(".")[0] for path in paths)
    return [upper_name(stem)[:NAME_LENGTH] for stem in stems]


def _directives(script: bytes, language: str, words: set[str]) -> list[Include]:
    if b"include" not in script.lower():
        return []
    return [
        Include(path.text, first.line, first.start, path.end)
        for first, path in pairwise(zdoom_words(script, language))
        if not first.is_quoted and first.text.lower() in words
    ]


def stems_in(text: bytes) -> Iterator[str]:
    """How a name starts that a program completes as it runs: "GOO" .. i, or "GOO%d"."""
    for match in re.finditer(rb'"(\w{2,7})(?:"\s*\.\.|%)', text):
        yield match[1].upper().decode("latin-1")
