"""Maps in Hexen's format or UDMF, read into the fields that the rules know."""

from collections.abc import Sequence

import numpy as np

from wadpipe.checks.rules.maps.levels import PARTS, Level, Levels, Table
from wadpipe.engine.specials import ZDOOM_NAMING_SPECIALS
from wadpipe.formats.maps.records import Records
from wadpipe.maps.model import Map

_NONE = 2**31 - 1
_TEXTURE_FIELDS = ("texturetop", "texturebottom", "texturemiddle")


class PortLevels(Levels):
    no_side = _NONE

    def __init__(self, level: Level, found: Map) -> None:
        self.levels = [level]
        things, lines, sides, sectors = found.things, found.linedefs, found.sidedefs, found.sectors
        skills = [things.flags(f"skill{number}") for number in range(1, 6)]
        spawns = [7 * any(flags) for flags in zip(*skills, strict=True)]
        self.things = self._table(
            type=_numbers(things.ints("type")),
            flags=_numbers(spawns),
            **{axis: _places(things.numbers(axis)) for axis in "xy"},
        )
        if found.specials != "doom":
            self.naming_specials = ZDOOM_NAMING_SPECIALS
        self.lines = self._table(
            v1=_indices(lines.ints("v1")),
            v2=_indices(lines.ints("v2")),
            front=_indices(lines.ints("sidefront")),
            back=_indices(lines.ints("sideback")),
            flags=np.zeros(len(lines), np.int32),
            special=_numbers(lines.ints("special")),
        )
        self.sides = self._table(
            sector=_indices(sides.ints("sector")),
            **{p: _names(sides.strings(f)) for p, f in zip(PARTS, _TEXTURE_FIELDS, strict=True)},
        )
        self.vertices = self._table(
            **{axis: _places(found.vertices.numbers(axis)) for axis in "xy"}
        )
        self.sectors = self._table(
            floor_flat=_names(sectors.strings("texturefloor")),
            ceiling_flat=_names(sectors.strings("textureceiling")),
        )
        self._link()

    def _table(self, **columns: Records) -> Table:
        size = len(next(iter(columns.values())))
        rows = np.zeros(size, [(name, column.dtype) for name, column in columns.items()])
        for name, column in columns.items():
            rows[name] = column
        return Table(self.levels, [rows])


def _numbers(values: Sequence[int]) -> Records:
    return np.array([max(-_NONE, min(value, _NONE)) for value in values], np.int32)


def _places(values: Sequence[float]) -> Records:
    return _numbers([round(max(-_NONE, min(_NONE, value))) for value in values])


def _indices(values: Sequence[int]) -> Records:
    beyond = _NONE - 1
    return _numbers([_NONE if x == -1 else x if 0 <= x < beyond else beyond for x in values])


def _names(names: Sequence[str]) -> Records:
    """A longer name is a path in an archive, which no WAD can answer for."""
    return np.array([x.encode() if len(x) <= 8 and x.isascii() else b"-" for x in names], "S8")
