"""What the readers of text lumps share."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

# New names by the old, for each of "maps", "textures", "flats" and "lumps".
Renames = Mapping[str, Mapping[str, str]]
# Settles a disagreement, given its subject and whether it changes how the game plays.
LaterWins = Callable[[str, bool], bool]
BOM = b"\xef\xbb\xbf"
C_COMMENTS = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
# A string ends with its line, so that one stray quotation mark cannot hide the rest of a script.
_WORD = C_COMMENTS + r"""|("(?:[^"\\\n\0]|\\[^\n])*+"|(?:[^\s\0"',;=(){}/]|/(?![/*]))++|[{};])"""
_LINE_END = re.compile(r"\r\n?|\n")
_SEMICOLON_COMMENTS = ("SNDINFO", "MAPINFO", "ZMAPINFO")


class Token(NamedTuple):
    text: str  # as written
    line: int
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Word(NamedTuple):
    text: str  # without its quotes, and read as UTF-8, as the paths of a PK3 are
    line: int
    start: int
    end: int
    is_quoted: bool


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
            line += len(_LINE_END.findall(text, counted, match.start()))
            counted = match.start()
            yield Token(match[1], line, counted)


def zdoom_words(script: bytes, language: str = "") -> Iterator[Word]:
    """The words, strings and braces of any of ZDoom's scripts, each with its place in the bytes."""
    text = re.sub(b"^" + BOM, b" " * len(BOM), script).decode("latin-1")
    pattern = rf";[^\r\n]*+|{_WORD}" if language in _SEMICOLON_COMMENTS else _WORD
    for token in tokens_in(text, pattern):
        is_quoted = token.text[0] == '"'
        word = unquoted(token.text).encode("latin-1").decode(errors="replace")
        yield Word(word, token.line, token.start, token.end, is_quoted)


def unquoted(token: str) -> str:
    if token[:1] != '"':
        return token
    return re.sub(r'\\([\\"])', r"\1", token[1:].removesuffix('"'))
