"""Findings about one line of a text lump."""

from collections.abc import Iterable
from typing import NamedTuple

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, violation
from wadpipe.formats.text import decode_text
from wadpipe.model.diagnostic import Fix, Origin
from wadpipe.model.resource import place_of_line
from wadpipe.model.rules import Rule
from wadpipe.model.wording import others

_SHOWN = 3  # of each kind: one slip can spoil every line after it


class LineFault(NamedTuple):
    rule: Rule
    line: int
    what: str  # it follows "line 7"
    why: str  # faults that have the same are of one kind
    fix: Fix
    mild: bool = False


def line_of(mod: CheckedMod, at: int, line: int) -> tuple[Origin, int]:
    """The place that the author edits, and the line's number there."""
    entry = mod.entries[at]
    if not entry.excerpts and (entry.converted or not mod.built):
        return mod.where(at), line
    place, line = place_of_line(entry.origin, entry.excerpts, line)
    return place.of_lump(mod.names[at]), line


def reported(mod: CheckedMod, at: int, faults: Iterable[LineFault]) -> Findings:
    kinds: dict[tuple[str, bool], list[LineFault]] = {}
    for fault in faults:
        kinds.setdefault((fault.why, fault.mild), []).append(fault)
    for like in kinds.values():
        for place, (rule, line, what, why, fix, mild) in enumerate(like[:_SHOWN], 1):
            more = others(len(like) - _SHOWN + 1) if place == _SHOWN else ""
            where, line = line_of(mod, at, line)
            yield violation(rule, f"line {line} {what}{more}", where, why=why, fix=fix, mild=mild)


def quote(text: str) -> str:
    return f"`{text[:40]}{'...' * (len(text) > 40)}`"


def wide_encoding(data: bytes) -> bool:
    """Whether a text is in UTF-16 or UTF-32, which Windows editors call Unicode."""
    return data[:2] in (b"\xff\xfe", b"\xfe\xff") or (0 in data[:4] and bool(data[4:].strip(b"\0")))


def foreign_letters(text: str) -> str:
    """Those that Doom's font lacks, as the author typed them. `text` was read as Latin-1."""
    if text.isascii():
        return ""
    typed = decode_text(text.encode("latin-1"))
    return "".join(dict.fromkeys(letter for letter in typed if not letter.isascii()))


def lettering(rule: Rule, line: int, text: str) -> Iterable[LineFault]:
    if letters := foreign_letters(text):
        why = "Doom's font has only ASCII, so the player sees gaps in the text"
        yield LineFault(rule, line, f"has {quote(letters)}", why, "use plain letters and quotes")
