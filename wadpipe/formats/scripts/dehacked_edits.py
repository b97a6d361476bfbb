"""Compare DeHackEd patches by field, and edit them line by line so that the rest stays as it is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from wadpipe.engine.dehacked import text_room
from wadpipe.engine.games import DOOM2
from wadpipe.engine.games.doom_titles import automap_title
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts import language
from wadpipe.formats.scripts.dehacked import Field, Section, as_read, decode_patch, encode_patch
from wadpipe.formats.scripts.language import Language, Reference, Renames

_EXTENDED_STRINGS = b"# *allow-extended-strings*"  # without which Chocolate Doom skips [STRINGS]
_TITLE_KEY = r"([PT]?HUSTR_)(?:(\d\d?)|(E\dM\d))"
_NUMBERED_TITLE = r"(?i)(?:level (\d\d?)|(MAP\d\d|E\dM\d))(?=\s*[:-])"
_IWADS = {"": "doom2", "P": "plutonia", "T": "tnt"}  # by the letter before HUSTR
_SONG_SLOTS = {song[2:]: slot for slot, song in reversed(list(DOOM2.songs.items()))}


class Change(NamedTuple):
    """One field of a patch."""

    kind: str  # its section's
    number: int | None
    field: Field

    @property
    def subject(self) -> str:
        key = " ".join(self.field.key.split())
        if self.kind == "pointer" or (self.kind == "[codeptr]" and key.lower()[:5] == "frame"):
            return f"action of Frame {self.number if self.kind == 'pointer' else key[5:].strip()}"
        if self.kind == "text":
            return f"text `{key[:60]}`"
        if self.kind == "[pars]":
            return f"par time for {self.slot}"
        if self.number is None:
            return f"{key.upper()} in {self.kind.upper()}"
        return f"`{key.capitalize()}` of {self.kind.capitalize()} {self.number}"

    @property
    def changes_play(self) -> bool:
        """A short text may be the name of a sprite or a sound."""
        if self.kind == "text":
            return not self.slot and bool(re.fullmatch(r"\w{1,6}", self.field.key))
        return self.kind not in ("[strings]", "[pars]", "[music]", "cheat")

    @property
    def is_song(self) -> bool:
        return self.kind in ("text", "[music]") and self.field.key.upper() in _SONG_SLOTS

    @property
    def slot(self) -> str:
        """The map whose name, par time or song it gives, if any."""
        key = self.field.key
        if self.is_song:
            return _SONG_SLOTS[key.upper()]
        if self.kind == "[pars]" and re.fullmatch(r"\d{1,9}( \d{1,9})?", key):
            episode, _, number = key.rpartition(" ")
            return f"E{int(episode)}M{int(number)}" if episode else f"MAP{int(number):02}"
        if self.kind == "[strings]" and (match := re.fullmatch(_TITLE_KEY, key.upper())):
            return match[3] or f"MAP{int(match[2]):02}"
        if self.kind == "text" and (match := re.match(_NUMBERED_TITLE, key)):
            return match[2].upper() if match[2] else f"MAP{int(match[1]):02}"
        return ""

    @property
    def lines(self) -> range:
        """Counted from 0. A Text's own start with its heading."""
        key, value, start = self.field.key, self.field.value, self.field.line - 1
        if self.kind != "text":
            return range(start, start + 1 + value.count("\n"))
        return range(start, start + 2 + (key + value).removesuffix("\n").count("\n"))


class DehackedPatch(Language):
    """Only a map's name, par time and song follow a rename."""

    has_sections = True

    def references(self, script: bytes) -> list[Reference]:
        # A text's replacement runs on from the original, after a heading with their lengths.
        text = script.replace(b"\r", b"")
        headings = re.finditer(rb"(?im)^TEXT +(\d) +(\d) *\n", text)
        replacements = [
            text[x.end() + int(x[1]) : x.end() + int(x[1]) + int(x[2])] for x in headings
        ]
        found = super().references(b" ".join([text, *replacements]))
        with suppress(FormatError):
            songs = (each.field.value.upper() for each in read_changes(script) if each.is_song)
            found += [Reference("lump", f"D_{song}", "fixed") for song in songs]
        return found

    def rewrite(self, script: bytes, renames: Renames) -> bytes:
        slots = renames.get("map")
        if not slots:
            return script
        old = [each for each in read_changes(script) if each.slot in slots]
        new = [_moved(each, slots[each.slot]) for each in old]
        return edit_patch(script, old, filter(None, new)) if old else script

    def sections(self, script: bytes) -> list[language.Section]:
        starts = [0, *accumulate(len(line) + 1 for line in script.split(b"\n"))]
        return [
            language.Section(
                starts[each.lines.start],
                min(starts[min(each.lines.stop, len(starts) - 1)], len(script)),
                each.subject,
                _comparable(each),
                each.slot,
                changes_play=each.changes_play,
            )
            for each in read_changes(script)
        ]


def read_changes(patch: bytes) -> list[Change]:
    sections = (each for each in as_read(decode_patch(patch)) if each.kind)
    return [Change(s.kind, s.number, x) for s in sections for x in s.fields if x.key]


def _comparable(change: Change) -> str:
    value = change.field.value
    if change.kind in ("text", "[strings]"):
        return value
    if re.fullmatch(r"[-+]?\d{1,10}|0[xX][0-9a-fA-F]{1,8}", value):
        return str(change.field.number)
    return " ".join(sorted(re.split(r"[\s+|,]+", value.upper())))  # flags, in any order


def edit_patch(patch: bytes, gone: Iterable[Change], added: Iterable[Change] = ()) -> bytes:
    """A line that goes leaves an empty one, so that the others keep their numbers."""
    lines = patch.split(b"\n")
    for change in gone:
        for at in change.lines:
            lines[at : at + 1] = [b"" if change.kind == "text" else b"#"]  # a blank ends a section
    if tail := _written(added).partition(b"\n\n")[2]:
        if b"[STRINGS]" in tail and _EXTENDED_STRINGS not in patch:
            tail = _EXTENDED_STRINGS + b"\n" + tail
        lines = [b"\n".join(lines).rstrip(b"\0\x1a"), b"", tail]
    return b"\n".join(lines)


def _written(rows: Iterable[Change]) -> bytes:
    """A patch of rows that belong to maps."""
    sections: list[Section] = []
    for row in sorted(rows, key=lambda row: row.kind):
        if row.kind == "text" or not sections or sections[-1].kind != row.kind:
            sections.append(Section(row.kind, row.number, row.kind.upper(), []))
        sections[-1].fields.append(row.field)
    return encode_patch(sections)


def _moved(row: Change, slot: str) -> Change | None:
    """None where the engines have no such row for that slot."""
    episode, number = parse_slot(slot) or (0, 0)
    value = row.field.value
    if slot not in DOOM2.songs:
        return None
    if row.is_song:
        song = DOOM2.songs[slot][2:]
        is_own = _SONG_SLOTS[song] == slot
        return Change("text", len(song), Field(song.lower(), value)) if is_own else None
    if row.kind == "[pars]":
        return row._replace(field=Field(f"{episode} {number}" if episode else str(number), value))
    if match := re.match(_NUMBERED_TITLE, value):
        label = f"{value[:5]} {number}" if match[1] and not episode else slot
        value = label + value[match.end() :]
    letter = row.field.key.upper().partition("HUSTR")[0]
    if row.kind == "text":
        stock = (k for k, x in _IWADS.items() if automap_title(DOOM2, x, row.slot) == row.field.key)
        letter = next(stock, "")
        old = automap_title(DOOM2, _IWADS[letter], slot) or ""
        if len(value) <= text_room(len(old)):
            return Change("text", len(old), Field(old, value))
        value = value.replace("\n", "\\n")  # [STRINGS] has room for a title of any length
    key = f"HUSTR_{slot}" if episode else f"{letter}HUSTR_{number}"
    return Change("[strings]", None, Field(key, value))
