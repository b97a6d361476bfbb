"""What the readers of text lumps share."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

# New names by the old, for each of "maps", "textures", "flats" and "lumps".
Renames = Mapping[str, Mapping[str, str]]
# Settles a disagreement, given its subject and whether it changes how the game plays.
LaterWins = Callable[[str, bool], bool]
BOM = b"\xef\xbb\xbf"


class Token(NamedTuple):
    text: str  # as written
    line: int
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Fact(NamedTuple):
    """What a script says of one subject, in a form that can be compared."""

    value: str
    changes_play: bool


def text_of(lump: bytes) -> str:
    """Latin-1 carries any encoding through unchanged."""
    return lump.removeprefix(BOM).rstrip(b"\0\x1a").decode("latin-1")


def tokens_in(text: str, pattern: str, line: int = 1) -> Iterator[Token]:
    """Each match of the pattern's first group. The rest of the pattern takes the comments."""
    counted = 0
    for match in re.finditer(pattern, text, re.DOTALL | re.ASCII):
        if match[1]:
            line += len(re.findall(r"\r\n?|\n", text[counted : match.start()]))
            counted = match.start()
            yield Token(match[1], line, counted)


def unquoted(token: str) -> str:
    if token[:1] != '"':
        return token
    return re.sub(r'\\([\\"])', r"\1", token[1:].removesuffix('"'))
