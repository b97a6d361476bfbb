"""The tokeniser of every script that is made of words, strings and braces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wadpipe.engine.limits import MAX_TEXT_BYTES
from wadpipe.formats.errors import LimitError
from wadpipe.formats.names import NAME_LENGTH, upper_name

BOM = b"\xef\xbb\xbf"
_COMMENT = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
# A string that is never closed is one token too. Giving it up and starting again at each later
# quotation mark would take quadratic time.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_STRING_ON_ONE_LINE = r'"(?:[^"\\\n\0]|\\[^\n])*+"?'
_LINE_END = re.compile(r"\r\n?|\n")


def _dialect(comment: str, string: str, marks: str) -> str:
    word = rf'(?:[^\s\0\x1a{marks}"/]|/(?![/*]))++'
    return rf"{comment}|({string}|[{marks}]|{word})"


KEYS_AND_VALUES = _dialect(_COMMENT, _STRING, "{}=,")
HEXEN_STYLE = _dialect(rf";[^\r\n]*+|{_COMMENT}", _STRING, "{}=,;")
# A program's string ends with its line, so that one stray mark cannot hide the rest of it.
PROGRAM = _dialect(_COMMENT, _STRING_ON_ONE_LINE, "{}=,;()'")


class Token(NamedTuple):
    text: str  # as written, read as Latin-1, which carries any encoding through unchanged
    line: int
    start: int  # in the lump

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_quoted(self) -> bool:
        return self.text[0] == '"'

    @property
    def is_unclosed(self) -> bool:
        return self.is_quoted and not re.fullmatch(r'"(?:[^"\\]|\\.)*+"', self.text, re.DOTALL)

    @property
    def keyword(self) -> str:
        """In lower case. A string keeps its quotes, and so equals no keyword."""
        return self.text.lower()

    @property
    def name(self) -> str:
        """As the name of a lump or a texture."""
        return upper_name(unquoted(self.text))

    @property
    def is_path(self) -> bool:
        return "/" in self.text or "." in self.text

    @property
    def path(self) -> str:
        """As a path in a PK3, which is UTF-8."""
        return unquoted(self.text).encode("latin-1").decode(errors="replace")


def refuse_large(script: bytes) -> None:
    if len(script) > MAX_TEXT_BYTES:
        raise LimitError(f"it has {len(script):,} bytes, and a script may have {MAX_TEXT_BYTES:,}")


def text_of(script: bytes) -> str:
    """One character for each byte. A byte order mark becomes blanks."""
    refuse_large(script)
    if script.startswith(BOM):
        script = b" " * len(BOM) + script[len(BOM) :]
    return script.decode("latin-1")


def tokenise(script: bytes, dialect: str) -> Iterator[Token]:
    text, line, counted = text_of(script), 1, 0
    for match in re.finditer(dialect, text, re.DOTALL | re.ASCII):
        if match[1]:
            line += len(_LINE_END.findall(text, counted, match.start()))
            counted = match.start()
            yield Token(match[1], line, counted)


def statements(script: bytes, dialect: str) -> Iterator[list[Token]]:
    """The tokens of each line that starts outside braces, with all that its braces hold."""
    statement: list[Token] = []
    depth = 0
    for token in tokenise(script, dialect):
        if statement and token.line > statement[-1].line and not depth and token.text != "{":
            yield statement
            statement = []
        statement.append(token)
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
    if statement:
        yield statement


def unquoted(token: str) -> str:
    if token[:1] != '"':
        return token
    text = token[1:].removesuffix('"')
    return re.sub(r'\\([\\"])', r"\1", text) if "\\" in text else text


def quoted(text: str) -> str:
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))


def words_in(script: bytes) -> set[str]:
    """Every word of a script, compiled or not, that is short enough to be a lump's name."""
    found = re.findall(rb'[^\s\0"\',;:=(){}]+', script.upper())
    return {word.decode("latin-1") for word in set(found) if len(word) <= NAME_LENGTH}
