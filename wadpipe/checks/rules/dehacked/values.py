"""Values that the engines cannot use, once every patch has been applied."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wadpipe.checks.actors import Actors
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import LineFault, reported
from wadpipe.checks.registry import Findings, choose
from wadpipe.engine import dehacked as known
from wadpipe.engine.games.doom_things import THING_STATES, WEAPON_STATES
from wadpipe.formats.scripts.dehacked import Field
from wadpipe.model import rules
from wadpipe.model.wording import count

Faults = Iterator[LineFault]
# The table that a field's value is a number in.
_TABLES = {
    **dict.fromkeys((*THING_STATES, *WEAPON_STATES, "next frame"), "frame"),
    **dict.fromkeys(known.THING_SOUNDS, "sound"),
    "dropped item": "thing",
}
_NAME_LISTS = {"[sounds]": "sound", "[sprites]": "sprite"}
_BLOCKS = {"pointer": "frame"}
_ARGUMENTS = {"f": "frame", "t": "thing", "s": "sound"}
_RANGES = {"infighting group": (0, 2**31), "splash group": (0, 2**31), "blood color": (0, 8)}


class _Slot(NamedTuple):
    kind: str
    number: int
    key: str  # in lower case


def faults(mod: CheckedMod) -> Findings:
    patched = _Patched(mod, mod.dialect)
    for at in mod.dehacked_lumps:
        if mod.own[at]:
            mine = [(slot, x) for slot, (lump, x) in patched.fields.items() if lump == at]
            yield from reported(mod, at, (x for pair in mine for x in patched.faults(*pair)))


class _Patched:
    def __init__(self, mod: CheckedMod, dialect: known.Dialect) -> None:
        self.mod, self.dialect = mod, dialect
        self.counts = dict(self.dialect.counts)
        self.fields: dict[_Slot, tuple[int, Field]] = {}  # the last to set each, and its lump
        self.actions: dict[int, str] = {}
        for at, section in mod.sections_in(dialect):
            kind, number = section.kind, section.number or 0
            if kind != "sprite" and not self._makes_room(_BLOCKS.get(kind, kind), number):
                continue
            names = self.dialect.fields(kind)
            if kind == "pointer":
                self.actions.pop(number, None)
            for field in section.fields:
                key = field.key.lower()
                if kind == "[codeptr]" and (match := re.fullmatch(r"frame\s+(-?\d{1,10})", key)):
                    action = field.value.lower().partition(" ")[0]
                    if self._makes_room("frame", int(match[1])) and self.dialect.has_action(action):
                        self.actions[int(match[1])] = action
                elif kind in _NAME_LISTS and key.isdecimal() and len(key) < 10:
                    self._makes_room(_NAME_LISTS[kind], int(key))
                if key in names or section.is_bex:
                    self.fields[_Slot(kind, 0 if kind == "misc" else number, key)] = at, field

    def _makes_room(self, table: str, number: int) -> bool:
        if table not in self.counts or self.dialect.is_sparse:
            return True
        while self.dialect.grows_table(table) and number >= self.counts[table]:
            first = int(table == "thing")
            self.counts[table] += self.counts[table] - first
        return 0 <= number < self.counts[table]

    @cached_property
    def actors(self) -> Actors:
        return Actors(self.mod.dehacked, self.mod.target)

    @cached_property
    def reached(self) -> set[int]:
        return self.actors.reached()

    @cached_property
    def unknown_sprites(self) -> set[int]:
        return self.actors.unknown_sprites()

    @cached_property
    def port_counts(self) -> dict[str, int]:
        return _Patched(self.mod, known.DIALECTS["mbf21"]).counts

    def faults(self, slot: _Slot, field: Field) -> Faults:
        if slot.kind[0] == "[":
            yield from self._names(slot, field)
        elif (value := field.number) is not None:
            yield from self._index(slot, field, value)
            if self.dialect.grows:
                yield from self._mbf21(slot, field, value)

    def _table(self, slot: _Slot) -> str | None:
        if slot.kind == "pointer":
            return "frame"
        action = self.actions.get(slot.number, "")
        if slot.kind == "frame" and slot.key[:4] in ("args", "unkn"):
            takes = known.MBF21_ACTIONS if slot.key[:4] == "args" else known.MBF_ARGUMENTS
            return _ARGUMENTS.get(takes.get(action, "")[int(slot.key[-1]) - 1 :][:1])
        if slot.key == "sprite number" and not self.dialect.is_exe:
            return "sprite"  # vanilla's are among the sprites' rules
        return _TABLES.get(slot.key)

    def _index(self, slot: _Slot, field: Field, value: int) -> Faults:
        if self.dialect.is_sparse and (value < -1 or slot.key != "sprite number"):
            return  # naming a block makes it, and the engine has the sprites below zero
        block = "the Pointer of Frame" if slot.kind == "pointer" else slot.kind.title()
        what = f"sets {field.key} to {value} for {block} {slot.number}"
        if slot.key == "ammo type" and value not in (*range(known.LAST_AMMO + 1), known.NO_AMMO):
            why = "the weapon counts its shots in other memory, which differs between engines"
            fix = f"use 0 to {known.LAST_AMMO}, or {known.NO_AMMO} for none"
            yield LineFault(rules.DEHACKED_INDEX, field.line, what, why, fix, mild=True)
        if (table := self._table(slot)) is None or self._has(table, value):
            return
        last = (self.dialect.counts if table == "sprite" else self.counts)[table] - 1
        fix = f"use a {table} up to {last}"
        fix += ", or define this one" if self.dialect.grows and value > 0 else ""
        what += f", and there is no such {table}"
        if slot.kind == "pointer" and not self.dialect.grows:
            yield LineFault(
                rules.IGNORED_DEHACKED, field.line, what, "the engine passes over it", fix
            )
        elif table == "sound" and not self.dialect.is_exe and value in known.EXTRA_SOUNDS:
            why = "Crispy Doom 5.12 quits when it comes to play it, and later versions play it"
            yield LineFault(rules.DEHACKED_INDEX, field.line, what, why, fix, mild=True)
        elif slot.kind == "pointer" or self._is_idle(slot, value):
            why = "that does no harm only while nothing uses it"
            yield LineFault(rules.DEHACKED_INDEX, field.line, what, why, fix, mild=True)
        else:
            why = f"the engine crashes or quits when it comes to use that {table}"
            if self.dialect.grows or not 0 <= value < self.port_counts[table]:
                yield LineFault(rules.DEHACKED_INDEX, field.line, what, why, fix)
            else:
                port = choose(lambda x: known.DIALECTS[x.dehacked_dialect].grows)
                yield LineFault(rules.PORT_DEHACKED, field.line, what, why, (fix, port))

    def _has(self, table: str, number: int) -> bool:
        if table == "sprite":  # one without a name has no frames
            return number in self.actors.sprites
        return 0 <= number < self.counts[table]

    def _is_idle(self, slot: _Slot, value: int) -> bool:
        if slot.key == "sprite number" and value >= 0 and value not in self.unknown_sprites:
            return True
        if slot.kind != "frame":
            return slot.key == "dropped item" and value < 0
        lasts = self._value("frame", slot.number, "duration")
        is_moot = (slot.key, lasts) in (("next frame", -1), ("sprite number", 0))
        return is_moot or slot.number not in self.reached

    def _value(self, kind: str, number: int, key: str) -> int | None:
        found = self.fields.get(_Slot(kind, number, key))
        return found[1].number if found else None

    def _mbf21(self, slot: _Slot, field: Field, value: int) -> Faults:
        what = f"sets {field.key} to {value}"
        if slot.key in _RANGES and not _RANGES[slot.key][0] <= value <= _RANGES[slot.key][1]:
            fix = "use 0 to 8" if slot.key == "blood color" else "use 0 or more"
        elif slot.key[:4] == "args" and value:
            action = self.actions.get(slot.number, "")
            if int(slot.key[4]) <= (takes := len(known.MBF21_ACTIONS.get(action, ""))):
                return
            what += f", and the action of Frame {slot.number} takes {count(takes, 'argument')}"
            fix = "remove the line, or correct the action under [CODEPTR]"
        elif slot == ("weapon", known.BFG, "ammo per shot"):
            # BFG Cells/Shot sets both, so only a later Ammo per shot can part them.
            at, other = self.fields.get(_Slot("misc", 0, "bfg cells/shot"), self.fields[slot])
            is_last = (at, other.line) < (self.fields[slot][0], field.line)
            if (cells := other.number) == value or not is_last:
                return
            what, fix = f"{what}, and BFG Cells/Shot is {cells}", "remove one of the two"
        else:
            return
        yield LineFault(rules.BAD_DEHACKED, field.line, what, "MBF21 ports quit at start-up", fix)

    def _names(self, slot: _Slot, field: Field) -> Faults:
        """Lumps that only BEX can name. Those that replace a stock name are the game's rules'."""
        mod, name = self.mod, field.value.upper()
        if not mod.whole or not name:
            return
        if slot.kind == "[strings]" and slot.key.startswith(("bgflat", "bgcastcall")):
            if name[:8] not in mod.last:
                why = "the engine quits when it comes to show that screen, or draws no backdrop"
                what, fix = f"names the backdrop {name}, which no file has", "add it"
                yield LineFault(rules.MISSING_LUMP, field.line, what, why, fix)
        elif slot.kind == "[sounds]" and slot.key.isdecimal() and f"DS{name[:6]}" not in mod.last:
            what = f"names the sound DS{name[:6]}, which no file has"
            yield LineFault(
                rules.MISSING_LUMP, field.line, what, "it is silent", "add it", mild=True
            )
