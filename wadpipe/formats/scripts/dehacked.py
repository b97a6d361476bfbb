"""DeHackEd patches, with the BEX and MBF21 extensions: the parts that decide what a WAD needs.

Like the engines, the reader passes over any line that it does not understand.
"""

import re
from collections.abc import Iterable
from typing import Self

from msgspec import Struct, field

from wadpipe.engine import limits
from wadpipe.formats.errors import LimitError

Blocks = dict[int, dict[str, int]]
NO_SECTOR = 8  # the thing flag that hides it from the renderer
_BLOCK = r"(?i)(thing|frame|weapon|sound|sprite|pointer|ammo|misc|cheat|text)\s+(\d{1,10})\b(.*)"
_RENAMING = ("SPRITES", "SOUNDS", "MUSIC")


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
        """Apply patches in order. Fields that are not numbers are left out, but for `bits`."""
        patch = cls()
        for lump in lumps:
            if len(lump) > limits.MAX_TEXT_BYTES:
                limit = limits.MAX_TEXT_BYTES
                raise LimitError(f"it has {len(lump):,} bytes, and the limit is {limit:,}")
            _read(lump.replace(b"\r", b"").decode("latin-1"), patch)
        return patch

    def renamed(self, section: str, name: str, number: int | None = None) -> str:
        """What the game now calls a sprite, sound or song. `section` is its BEX section."""
        table = self.sections.get(section, {})
        return table.get(str(number)) or table.get(name) or self.texts.get(name, name)

    def new_names(self) -> Iterable[str]:
        yield from self.texts.values()
        for section in _RENAMING:
            yield from self.sections.get(section, {}).values()


def _read(text: str, patch: Dehacked) -> None:
    tables = {"thing": patch.things, "frame": patch.frames, "weapon": patch.weapons}
    heading = re.compile(_BLOCK).match
    block: dict[str, int] | None = None
    section: dict[str, str] | None = None
    at, continued = 0, False
    while at < len(text):
        end = text.find("\n", at)
        end = len(text) if end < 0 else end
        line, at = text[at:end].strip(), end + 1
        skip, continued = continued, section is not None and line.endswith("\\")
        if skip or not line or line[0] == "#":
            continue
        key, equals, value = line.partition("=")
        if line[0] == "[":
            block, section = None, patch.sections.setdefault(line[1:].split("]")[0].upper(), {})
        elif match := heading(line) if not equals or "(" in key else None:
            kind, number, section, block = match[1].lower(), int(match[2]), None, None
            if kind in tables:
                block = tables[kind].setdefault(number, {})
            elif kind == "text" and (length := _number(match[3])) is not None and length >= 0:
                # The two texts follow with nothing between them, and may span lines.
                middle = at + number
                patch.texts[text[at:middle].upper()] = text[middle : middle + length].upper()
                at = middle + length
        elif equals and section is not None:
            section[key.strip().upper()] = value.strip().upper()
        elif equals and block is not None:
            _assign(block, key.strip().lower(), value)


def _assign(block: dict[str, int], key: str, value: str) -> None:
    if (number := _number(value)) is not None:
        block[key] = number
    elif key == "bits":  # BEX spells flags out; only one of them matters here
        block[key] = NO_SECTOR if "NOSECTOR" in value.upper() else 0


def _number(text: str) -> int | None:
    match = re.match(r"\s*(?:0[xX]([0-9a-fA-F]{1,8})|([-+]?[0-9]{1,10}))", text)
    return None if not match else int(match[1], 16) if match[1] else int(match[2])
