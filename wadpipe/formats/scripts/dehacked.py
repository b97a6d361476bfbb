"""DeHackEd patches, with the BEX, MBF21 and DSDHacked extensions.

`decode_patch` keeps all that the author wrote, and passes over nothing but comments. `as_read` is
what the engines make of that, and `Dehacked` is the part of it that decides what a WAD needs.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec import Struct, field, structs

from wadpipe.engine import limits
from wadpipe.formats.errors import LimitError

Blocks = dict[int, dict[str, int]]
NO_SECTOR = 8  # the thing flag that hides it from the renderer
SIGNATURES = ("Patch File for DeHackEd v3.0", "Patch File for DeHackEd v2.3")
_NUMBER = r"[-+]?(?:0[xX][0-9a-fA-F]{1,8}|[0-9]{1,10})"
_HEADING = (
    r"(?i)(thing|frame|weapon|sound|sprite|pointer|ammo|misc|cheat|text|include)"
    rf"(?:\s+|$)(?:({_NUMBER})\b)?\s*(?:\(\S+\s+)?({_NUMBER})?"
)
_PAR = r"(?i)par\s+(\d+(?:\s+\d+)?)\s+(\d+)"
_SPACE = " \t\r\v\f"  # str.strip would take Latin-1's too, which the engines keep
_RENAMING = ("SPRITES", "SOUNDS", "MUSIC")


class Field(Struct, frozen=True, gc=False):
    """`key = value`, as written. A line with no = in it is all value."""

    key: str
    value: str  # one of [STRINGS] keeps its escapes, and its backslashes and line breaks
    line: int = 0
    is_detached: bool = False  # a blank line lies between it and its heading
    is_tight: bool = False  # no space comes before the =

    @property
    def number(self) -> int | None:
        return _number(self.value)

    @property
    def string(self) -> str:
        """The value as the player reads it."""
        return re.sub(r"\\[ \t]*\n\s*", "", self.value).replace("\\n", "\n")


class Section(Struct, frozen=True):
    """A heading and the lines under it.

    `kind` is such as "thing" or "[strings]", or empty for the lines before the first heading.
    A Pointer's `number` is that of its frame. A Text's first field is the old text and the new.
    A field of [PARS] has the key "7" for MAP07, or "1 7" for E1M7.
    """

    kind: str
    number: int | None
    heading: str
    fields: list[Field]
    line: int = 0
    is_joined: bool = False  # no blank line parts it from the section before
    is_cut: bool = False  # the lump ends before a Text does

    @property
    def is_bex(self) -> bool:
        return self.kind[:1] == "["


def decode_patch(lump: bytes) -> list[Section]:
    """The first section has no heading. Its lines include the signature."""
    if len(lump) > limits.MAX_TEXT_BYTES:
        raise LimitError(f"it has {len(lump):,} bytes, and the limit is {limits.MAX_TEXT_BYTES:,}")
    lines = _Lines(lump.replace(b"\r\n", b"\n").decode("latin-1"))
    sections = [section := Section("", None, "", [], 1)]
    is_open = False
    while (line := lines.next()) is not None:
        if not line:
            is_open = False
        elif line[0] == "#":
            continue
        elif started := _section(line, lines, is_joined=is_open):
            sections.append(section := started)
            is_open = section.kind not in ("text", "include")
        else:
            section.fields.append(_field(line, lines, section.kind, is_detached=not is_open))
    return sections


class _Lines:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.number = text, 0, 0

    def next(self) -> str | None:
        if self.at >= len(self.text):
            return None
        end = self.text.find("\n", self.at)
        end = len(self.text) if end < 0 else end
        line, self.at = self.text[self.at : end], end + 1
        self.number += 1
        return line.replace("\0", "").strip(_SPACE)

    def take(self, count: int) -> str:
        taken = self.text[self.at : self.at + count]
        self.at += count
        self.number += taken.count("\n")
        return taken


def _section(line: str, lines: _Lines, *, is_joined: bool) -> Section | None:
    start = lines.number
    if line[0] == "[":
        return Section(line.partition("]")[0].lower() + "]", None, line, [], start, is_joined)
    if "=" in line.partition("(")[0] or not (match := re.match(_HEADING, line)):
        return None
    kind, fields, is_cut = match[1].lower(), [], False
    number, second = _number(match[2] or ""), _number(match[3] or "")
    if kind == "pointer":
        number = second
    elif kind == "text" and number is not None and second is not None and min(number, second) >= 0:
        # The two texts follow with nothing between them, and may span lines.
        fields.append(Field(lines.take(number), lines.take(second), start))
        is_cut = lines.at > len(lines.text)
    elif kind == "text":
        number = None
    return Section(kind, number, line, fields, start, is_joined, is_cut)


def _field(line: str, lines: _Lines, kind: str, *, is_detached: bool) -> Field:
    start = lines.number
    if kind == "[pars]" and (par := re.match(_PAR, line)):
        return Field(" ".join(par[1].split()), par[2], start, is_detached)
    key, equals, value = line.partition("=")
    if not equals or kind == "text":
        return Field("", line, start, is_detached)
    parts = [value.lstrip(_SPACE)]
    while kind == "[strings]" and parts[-1][-1:] == "\\" and (more := lines.next()) is not None:
        parts.append(more)
    return Field(key.rstrip(_SPACE), "\n".join(parts), start, is_detached, key[-1:] not in _SPACE)


def encode_patch(sections: Iterable[Section]) -> bytes:
    """A patch with a signature of its own. Lines that no engine reads are left out."""
    sections = [each for each in sections if each.kind]
    head = [SIGNATURES[0], "Doom version = 21", "Patch format = 6"]
    if any(each.kind == "[strings]" for each in sections):
        head.append("# *allow-extended-strings*")  # without which Chocolate Doom skips them
    return "\n\n".join(["\n".join(head), *map(_written, sections), ""]).encode("latin-1")


def _written(section: Section) -> str:
    if section.kind == "text" and section.number is not None:
        old, new = section.fields[0].key, section.fields[0].value
        return f"Text {len(old)} {len(new)}\n{old}{new}"
    form = "par {} {}" if section.kind == "[pars]" else "{} = {}"
    lines = [form.format(each.key, each.value) for each in section.fields if each.key]
    return "\n".join([section.heading, *lines])


def as_read(sections: Iterable[Section]) -> Iterator[Section]:
    """The sections with only the fields that reach them, in every engine but ZDoom.

    A block runs to the first blank line and no further. So a joined heading is passed over, and
    its fields go to the block before. Ports take up a BEX section again after a blank line.
    """
    host = None
    for section in sections:
        is_lost = section.is_joined and host is not None
        host = host if is_lost and host else section
        fields = section.fields[:0] if is_lost and section.kind == "text" else section.fields
        kept = [x for x in fields if host.is_bex or not x.is_detached]
        if host.kind != "text" or (kept := fields[:1]):
            yield structs.replace(host, fields=kept)


class Dehacked(Struct, frozen=True):
    """Field names are in lower case; names and replaced texts are in upper case."""

    things: Blocks = field(default_factory=dict)
    frames: Blocks = field(default_factory=dict)
    weapons: Blocks = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    # For each BEX section, its assignments. A key is an old name or, in MBF21, a slot's number.
    sections: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def decode(cls, *lumps: bytes) -> Self:
        return cls.of(section for lump in lumps for section in as_read(decode_patch(lump)))

    @classmethod
    def of(cls, sections: Iterable[Section]) -> Self:
        """Apply sections in order. Fields that are not numbers are left out, but for `bits`."""
        patch = cls()
        tables = {"thing": patch.things, "frame": patch.frames, "weapon": patch.weapons}
        for section in sections:
            if section.is_bex:
                table = patch.sections.setdefault(section.kind[1:-1].upper(), {})
                table.update((x.key.upper(), x.value.upper()) for x in section.fields if x.key)
            elif section.number is None:
                continue
            elif section.kind == "text":
                patch.texts[section.fields[0].key.upper()] = section.fields[0].value.upper()
            elif section.kind in tables:
                _assign(tables[section.kind].setdefault(section.number, {}), section.fields)
        return patch

    def renamed(self, section: str, name: str, number: int | None = None) -> str:
        """What the game now calls a sprite, sound or song. `section` is its BEX section."""
        table = self.sections.get(section, {})
        return table.get(str(number)) or table.get(name) or self.texts.get(name, name)

    def new_names(self) -> Iterable[str]:
        yield from self.texts.values()
        for section in _RENAMING:
            yield from self.sections.get(section, {}).values()


def _assign(block: dict[str, int], fields: Iterable[Field]) -> None:
    for each in fields:
        if (key := each.key.lower()) and (number := each.number) is not None:
            block[key] = number
        elif key == "bits":  # BEX spells flags out; only one of them matters here
            block[key] = NO_SECTOR if "NOSECTOR" in each.value.upper() else 0


def _number(text: str) -> int | None:
    if len(text) < 10 and text.isdecimal():
        return int(text)
    match = re.match(_NUMBER, text)
    return None if not match else int(match[0], 16 if "x" in match[0].lower() else 10)
