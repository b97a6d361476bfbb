"""MUSINFO: a map's name, then the number and the song of each of its music changers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.scripts.language import (
    Language,
    Mention,
    Piece,
    Section,
    end_to_end,
    section_of,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, tokenise

LAST_NUMBER = 64


class Song(NamedTuple):
    slot: str
    number: int
    name: str
    line: int


class _Row(NamedTuple):
    """A map's name, or else a number and a song."""

    slot: str
    tokens: list[Token]
    song: Song | None = None
    fault: str = ""


class MusInfo(Language):
    dialect = HEXEN_STYLE
    has_sections = is_always_joined = True

    def mentions(self, script: bytes) -> Iterator[Mention]:
        for row in _rows(script):
            if not _is_number(row.tokens[0]):
                yield Mention("map", row.slot, row.tokens[0])
            elif len(row.tokens) == 2:
                yield Mention("lump", row.tokens[1].name, row.tokens[1])

    def sections(self, script: bytes) -> list[Section]:
        """Raises for any mistake, as joining two lumps would lose that line."""
        sections = []
        for row in _rows(script):
            if row.fault:
                raise ScriptError(row.tokens[0].line, row.fault)
            subject = f"song {row.song.number} for {row.slot}" if row.song else ""
            sections.append(section_of(row.tokens, subject, row.slot))
        return end_to_end(sections, script)

    def join(self, scripts: Sequence[bytes]) -> list[Piece]:
        """The engines read only the first list for a map."""
        lists: dict[str, list[Piece]] = {}
        for number, script in enumerate(scripts):
            for row in _rows(script):
                text = " ".join(token.text for token in row.tokens) + "\n"
                if row.song or row.slot not in lists:
                    piece = Piece(text.encode("latin-1"), row.tokens[0].line, number)
                    lists.setdefault(row.slot, []).append(piece)
        return [piece for pieces in lists.values() for piece in pieces]


def read_musinfo(lump: bytes) -> tuple[list[Song], list[ScriptError]]:
    """The rows that count, and the mistakes, which the engines pass over (S_ParseMusInfo)."""
    rows = list(_rows(lump))
    faults = [ScriptError(row.tokens[0].line, row.fault) for row in rows if row.fault]
    return [row.song for row in rows if row.song], faults


def _is_number(token: Token) -> bool:
    return bool(re.fullmatch(r"[-+]?\d{1,9}|0x[0-9a-f]{1,8}", token.keyword, re.ASCII))


def _rows(lump: bytes) -> Iterator[_Row]:
    tokens = list(tokenise(lump, HEXEN_STYLE))[::-1]
    slot, seen, is_repeat = "", set[str](), False
    while tokens:
        first = tokens.pop()
        if _is_number(first):
            yield _song(slot, first, tokens.pop() if tokens else None, is_repeat)
            continue
        slot, fault = first.name, ""
        is_repeat = slot in seen
        seen.add(slot)
        if is_repeat:
            fault = f"starts a second list for {slot}, never read"
        elif not re.fullmatch(r"[A-Z_]\w*", slot) or (tokens and tokens[-1].text == "="):
            fault = f"has `{first.text[:40]}` where a map's name belongs"
        yield _Row(slot, [first], fault=fault)


def _song(slot: str, first: Token, name: Token | None, is_repeat: bool) -> _Row:
    number = int(first.text, 16 if "x" in first.keyword else 10)
    tokens = [first, name] if name else [first]
    if not slot:
        return _Row(slot, tokens, fault="has a song before any map's name")
    if not name or not name.name:
        return _Row(slot, tokens, fault=f"has no song after the number {number}")
    if not 0 <= number <= LAST_NUMBER:
        return _Row(slot, tokens, fault=f"has the number {number}, outside 0 to {LAST_NUMBER}")
    return _Row(slot, tokens, None if is_repeat else Song(slot, number, name.name, first.line))
