"""The syntax of UDMF's TEXTMAP lump. What the fields mean is in `wadpipe.maps`.

Text is read as Latin-1, like lump names, so that strings in any encoding keep their bytes.

Names may be in any letter case, and comments anywhere. Of a repeated field, the last counts.
Besides the specification's numbers, `0`, `.5`, `1e5` and signed hexadecimal are read, and a leading
zero means octal unless an 8 or 9 follows. Only a quote and a backslash are escaped in a string. The
only keywords are `true` and `false`.
"""

import math
import re
from typing import NoReturn, Self

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError

Value = bool | int | float | str
Fields = dict[str, Value]  # by lower-case name
Block = tuple[str, Fields]

# The largest maps made have TEXTMAPs of some tens of megabytes, beyond any other text.
MAX_BYTES = 8 * limits.MAX_TEXT_BYTES
MAX_BLOCKS = 2_000_000
_FOR_EACH_BLOCK = (("blocks", (b"{",), 1), ("fields", (b";",), 5), ("comments", (b"//", b"/*"), 2))
_WORTH_SKIMMING = 2**23  # bytes; reading more takes long enough to look for mistakes first
_REMEMBERED = 2**17  # statements
_MAX_NUMBER_LENGTH = 400  # a double written out in full

# Each pattern can match a text in only one way, so that a failure never takes long.
_SPACE = " \t\r\n\f\v"
_GAP = r"\s*+(?:/(?:/[^\n]*+|\*[^*]*\*+(?:[^/*][^*]*\*+)*/)\s*+)*"
_NAME = r"[A-Za-z_]\w*+"
_PLAIN_BLOCK = rf'{_GAP}({_NAME}){_GAP}\{{([^{{}}"/]*(?:"[^"\\;]*"[^{{}}"/]*)*)\}}'
_TOKEN = rf'(?s){_GAP}("[^"\\]*(?:\\.[^"\\]*)*"|/\*|[\w.+\-\x80-\xff]+|.|\Z)'
_FIELD = rf'{_GAP}={_GAP}(?:-?\d++(?:\.\d*+)?|(?i:true|false)|"[^"\\]*+"){_GAP};'
# The repeats are bounded because the matcher holds memory for each.
_USUAL = (
    rf"(?:{_GAP}{_NAME}(?:{_GAP}\{{(?:{_GAP}{_NAME}{_FIELD}){{0,999}}{_GAP}\}}|{_FIELD})){{1,99}}"
)
_NUMBER = r"(?i)[+-]?(?:(0x[\da-f]+)|(0[0-7]+)|(\d+)|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)"


class _Escaped(str):
    """A string that remembers its spelling: what `\\n` or `\\c` means is up to the engine."""

    spelling: str


class Textmap(Struct, frozen=True):
    """`name = value;` at the top level, and `name { name = value; ... }` blocks, in order."""

    fields: Fields
    blocks: list[Block]

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) > MAX_BYTES:
            raise LimitError(f"the text has {len(lump):,} bytes, and the limit is {MAX_BYTES:,}")
        if lump.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise FormatError("line 1, column 1: the text is UTF-16, and engines read only UTF-8")
        text = lump.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a").decode("latin-1")
        for what, marks, share in _FOR_EACH_BLOCK:
            most = share * MAX_BLOCKS
            if len(lump) > most and sum(map(lump.count, marks)) > most:
                raise LimitError(f"the text has more than {most:,} {what}")
        if len(text) > _WORTH_SKIMMING:
            _Parser(text).skim()
        return cls(*_Parser(text).parse())

    def encode(self) -> bytes:
        parts = [_assignments(self.fields)]
        counts: dict[str, int] = {}
        for kind, fields in self.blocks:
            index = counts[kind] = counts.get(kind, -1) + 1
            parts.append(f"\n{kind} // {index}\n{{\n{_assignments(fields)}}}\n")
        try:
            return "".join(parts).encode("latin-1")
        except UnicodeEncodeError as fault:
            raise FormatError(f"a TEXTMAP cannot hold {fault.object[fault.start]!r}") from None


def _assignments(fields: Fields) -> str:
    return "".join([f"{name} = {spell(value)};\n" for name, value in fields.items()])


def spell(value: Value) -> str:
    """A value as UDMF writes it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        text = repr(value)
        return text if "." in text else text.replace("e", ".0e")  # the grammar needs the point
    if isinstance(value, _Escaped):
        return value.spelling
    if not isinstance(value, str):
        raise FormatError(f"a field holds a number, a string, True or False, not {value!r}")
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _is_name(token: str) -> bool:
    return token.isascii() and token.isidentifier()


class _NotPlainError(Exception):
    """A statement that the quick path leaves to the careful one."""


class _Statements(dict[str, tuple[str, Value]]):
    """The meaning of each `name = value` seen so far. Most of a map's statements are repeats."""

    def __init__(self) -> None:
        self._number = re.compile(_NUMBER, re.ASCII).fullmatch
        self._names: dict[str, str] = {}

    def __missing__(self, statement: str) -> tuple[str, Value]:
        left, _, right = statement.partition("=")
        if (name := self._names.get(left)) is None:
            if not _is_name(name := left.strip(_SPACE)):
                raise _NotPlainError
            name = self._names[left] = name.lower()
        token = right.strip(_SPACE)
        if token.count('"') not in (0, 2) or (value := self.value(token)) is None:
            raise _NotPlainError
        if len(self) >= _REMEMBERED:
            self.clear()
        self[statement] = meaning = name, value
        return meaning

    def value(self, token: str) -> Value | None:
        if len(token) <= _MAX_NUMBER_LENGTH and (number := self._number(token)):
            if number.lastindex:
                whole = int(token, (16, 8, 10)[number.lastindex - 1])
                return whole if abs(whole) < 2**64 else None
            return real if math.isfinite(real := float(token)) else None
        if len(token) > 1 and token[0] == token[-1] == '"':
            if "\\" not in token:
                return token[1:-1]
            string = _Escaped(re.sub(r'\\(["\\])', r"\1", token[1:-1]))
            string.spelling = token
            return string
        return {"true": True, "false": False}.get(token.lower())


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._token = re.compile(_TOKEN, re.ASCII)
        self._statements = _Statements()
        self._start = self._end = 0  # of the last token read

    def parse(self) -> tuple[Fields, list[Block]]:
        fields: Fields = {}
        blocks: list[Block] = []
        self._plain_blocks(blocks)
        while self._statement(fields, blocks):
            self._plain_blocks(blocks)
        return fields, blocks

    def skim(self) -> None:
        """Raise the first syntax error, if any, without building what comes before it."""
        match_usual = re.compile(_USUAL, re.ASCII).match
        while (match := match_usual(self._text, self._end)) or self._statement({}, []):
            self._end = match.end() if match else self._end

    def _statement(self, fields: Fields, blocks: list[Block]) -> bool:
        """Read one block or global field. False at the end of the text."""
        if not (name := self._next()):
            return False
        if not _is_name(name):
            self._expected("the name of a block or a field")
        if (token := self._next()) == "{":
            blocks.append((name.lower(), self._block(name)))
        elif token == "=":
            fields[name.lower()] = self._value(name)
        else:
            self._expected(f"'{{' or '=' after {name}")
        return True

    def _plain_blocks(self, blocks: list[Block]) -> None:
        """Read blocks while they hold no comment, escape or mistake, as editors' blocks do not."""
        match_block = re.compile(_PLAIN_BLOCK, re.ASCII).match
        meaning = self._statements.__getitem__
        while match := match_block(self._text, self._end):
            statements = match[2].split(";")
            if statements.pop().strip(_SPACE):
                return
            try:
                blocks.append((match[1].lower(), dict(map(meaning, statements))))
            except _NotPlainError:
                return
            self._end = match.end()

    def _block(self, kind: str) -> Fields:
        fields: Fields = {}
        while (name := self._next()) != "}":
            if not _is_name(name):
                self._expected(f"a field's name, or '}}' to close the {kind}")
            if self._next() != "=":
                self._expected(f"'=' after {name}")
            fields[name.lower()] = self._value(name)
        return fields

    def _value(self, name: str) -> Value:
        token = self._next()
        if (value := self._statements.value(token)) is None:
            if re.fullmatch(_NUMBER, token, re.ASCII):
                self._fail(self._start, f"the number given for {name} is too large")
            self._expected(f"a number, a quoted string, true or false for {name}")
        end = self._end
        if self._next() != ";":
            self._fail(end, f"expected ';' after the value of {name}, found {self._found()}")
        return value

    def _next(self) -> str:
        """The next token, or nothing at the end."""
        match = self._token.match(self._text, self._end)
        assert match  # its last two choices leave nothing out
        self._start, self._end = match.span(1)
        if match[1] in ('"', "/*"):
            what = "string" if match[1] == '"' else "comment"
            self._fail(self._start, f"this {what} is never closed")
        return match[1]

    def _found(self) -> str:
        token = _shown(self._text[self._start : self._end])
        if len(token) > 40:
            token = token[:40] + "..."
        return repr(token) if token else "the end of the text"

    def _expected(self, what: str) -> NoReturn:
        self._fail(self._start, f"expected {what}, found {self._found()}")

    def _fail(self, at: int, message: str) -> NoReturn:
        line = self._text.count("\n", 0, at) + 1
        column = len(_shown(self._text[self._text.rfind("\n", 0, at) + 1 : at])) + 1
        raise FormatError(f"line {line}, column {column}: {message}")


def _shown(text: str) -> str:
    """The text as an editor shows it."""
    return text.encode("latin-1").decode("utf-8", "replace")
