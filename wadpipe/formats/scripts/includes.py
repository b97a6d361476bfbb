"""What a script reads as part of itself."""

from itertools import pairwise
from typing import NamedTuple

from wadpipe.formats.scripts.table import SCRIPTS, WORDS
from wadpipe.formats.scripts.tokens import tokenise


class Include(NamedTuple):
    path: str
    line: int
    start: int  # of the whole directive
    end: int


def includes(script: bytes, name: str) -> list[Include]:
    """`name` is that of the lump whose language it is in."""
    language = SCRIPTS[name].language if name in SCRIPTS else WORDS
    if not language.include or b"include" not in script.lower():
        return []
    return [
        Include(path.path, word.line, word.start, path.end)
        for word, path in pairwise(tokenise(script, language.dialect))
        if word.keyword == language.include
    ]
