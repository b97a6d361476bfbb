"""Many maps' records in one set of arrays, so that a rule costs the same for 32 maps as for one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wadpipe.checks.rules.maps.points import Points, points_of
from wadpipe.engine.specials import BOOM_NAMING_SPECIALS
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, MapFormat
from wadpipe.formats.maps.records import NO_SIDE, Records, layout_of, records
from wadpipe.formats.names import lookup_name
from wadpipe.model.diagnostic import MapOrigin, Origin, Spot
from wadpipe.model.wording import others

Ints = NDArray[Any]
Mask = NDArray[np.bool_]
PARTS = ("upper", "lower", "middle")
NO_TEXTURE = 0  # the code of "-"
_DASH = ord("-")
# A thing's flags. All but the first are of Hexen's format.
ANY_SKILL, ANY_CLASS, SINGLE, COOP, DEATHMATCH = 7, 0xE0, 0x100, 0x200, 0x400


class Level(NamedTuple):
    name: str
    where: Origin
    lumps: Mapping[str, bytes]

    def at(
        self,
        record: str,
        points: Points,
        file: Origin | None = None,
        labels: Mapping[int, str] | None = None,
    ) -> Origin:
        """Its origin with some points. `file` is what to edit, if that is not the map."""
        where, labels = file or self.where, labels or {}
        spots = tuple(
            Spot(self.name, record, at, x, y, labels.get(at, "")) for at, (x, y) in points.items()
        )
        return MapOrigin(where.file, where.line, where.lump, spots)


class Case(NamedTuple):
    """The records of one map that a rule objects to."""

    level: Level
    owner: int  # the map's number
    number: int  # the first record's, within its map
    rows: Ints  # within the table
    table: "Table"

    @property
    def where(self) -> Origin:
        """The map, and where on it the records lie."""
        return self.table.where(self.owner, self.rows - self.table.starts[self.owner])

    def labelled(self, labels: Iterable[str]) -> Origin:
        """`where`, with what is wrong at each of `rows`."""
        numbers = self.rows - self.table.starts[self.owner]
        by_number = dict(zip(numbers.tolist(), labels, strict=True))
        return self.table.where(self.owner, numbers, labels=by_number)

    def showing(self, noun: str, values: Ints) -> Origin:
        """`where`, with labels such as "type 4321". `values` has one for each row of the table."""
        return self.labelled(f"{noun} {value}" for value in values[self.rows].tolist())

    @property
    def more(self) -> str:
        return others(len(self.rows))


class Table:
    """One kind of record, map after map."""

    record = ""  # what a map editor calls one, if it shows them
    placed_by: "Table | None" = None  # the table through which its records get their places

    def __init__(self, levels: Sequence[Level], parts: Sequence[Records]) -> None:
        self.levels = levels
        self.counts = np.array([len(part) for part in parts])
        self.ends = self.counts.cumsum()
        self.starts = self.ends - self.counts
        # Joining bytes is many times faster than NumPy's field-by-field concatenation.
        self.rows = np.frombuffer(b"".join([part.data for part in parts]), parts[0].dtype)

    def __getitem__(self, field: str) -> Ints:
        return self.rows[field]

    def where(
        self,
        owner: int,
        numbers: Sequence[int] | Ints,
        file: Origin | None = None,
        labels: Mapping[int, str] | None = None,
    ) -> Origin:
        """A map's origin, with the places of some of its records."""
        chain = [self]
        while following := chain[-1].placed_by:
            chain.append(following)
        parts = [x.rows[x.starts[owner] : x.ends[owner]] for x in chain]
        points = points_of(parts, np.asarray(numbers)) if self.record else {}
        return self.levels[owner].at(self.record, points, file, labels)

    def spread(self, by_map: Ints) -> Ints:
        """A value for each map, as a value for each record."""
        return by_map.astype(np.int32).repeat(self.counts)

    def rows_in(self, other: "Table", index: Ints) -> Ints:
        """The rows that an index in each record leads to; -1 for a bad one."""
        return np.where(index < self.spread(other.counts), index + self.spread(other.starts), -1)

    @cached_property
    def maps(self) -> Ints:
        """The number of each record's map."""
        return np.arange(len(self.counts), dtype=np.int64).repeat(self.counts)

    def mask_of(self, rows: Sequence[int] | Ints) -> Mask:
        mask = np.zeros(len(self.rows), np.bool_)
        mask[rows] = True
        return mask

    def owners(self, rows: Ints) -> Ints:
        return self.ends.searchsorted(rows, "right")

    def cases(self, mask: Mask | np.bool_) -> Iterator[Case]:
        """One for each map that has any such record."""
        if len(rows := np.flatnonzero(mask)):
            for owner, found in enumerate(np.split(rows, rows.searchsorted(self.ends[:-1]))):
                if len(found):
                    number = int(found[0] - self.starts[owner])
                    yield Case(self.levels[owner], owner, number, found, self)


class Names(NamedTuple):
    names: list[str]  # by code; one name may have several, in another case or with junk after it
    codes: Ints  # one row for each field


class Levels:
    """Maps in their game's own format. Others are read into the same fields by `portmaps`."""

    is_stock = False  # they are the IWAD's
    binary: MapFormat = "doom"  # the layout of the records
    no_side = NO_SIDE
    naming_specials: tuple[int, ...] = BOOM_NAMING_SPECIALS

    def __init__(
        self, levels: Sequence[Level], *, is_stock: bool, binary: MapFormat = "doom"
    ) -> None:
        self.levels, self.is_stock, self.binary = levels, is_stock, binary
        self.things, self.lines, self.sides, self.vertices, self.sectors = (
            Table(
                levels, [records(x.lumps.get(lump, b""), layout_of(lump, binary)) for x in levels]
            )
            for lump in GEOMETRY_LUMPS
        )
        self._link()

    def _link(self) -> None:
        self.things.record, self.lines.record = "thing", "linedef"
        self.sides.record, self.sectors.record = "sidedef", "sector"
        self.sectors.placed_by = self.sides
        self.sides.placed_by = self.lines
        self.lines.placed_by = self.vertices

    @property
    def spawns(self) -> Mask:
        """The things that appear in some game, going by their flags."""
        flags = self.things["flags"]
        found: Mask = flags & ANY_SKILL != 0
        if self.binary == "hexen":  # only deathmatch does not ask for a class of player
            has_class = (flags & (SINGLE | COOP) != 0) & (flags & ANY_CLASS != 0)
            found &= has_class | (flags & DEATHMATCH != 0)
        return found

    @cached_property
    def textures(self) -> Names:
        return _coded([self.sides[part] for part in PARTS], dash=True)

    @cached_property
    def flats(self) -> Names:
        return _coded([self.sectors["floor_flat"], self.sectors["ceiling_flat"]], dash=False)

    @cached_property
    def line_sides(self) -> tuple[Ints, Ints]:
        """The rows of each line's front and back sidedefs; -1 for none, or for a bad index."""
        front, back = (
            np.where(index == self.no_side, -1, self.lines.rows_in(self.sides, index))
            for index in (self.lines["front"], self.lines["back"])
        )
        return front, back

    @cached_property
    def side_sectors(self) -> Ints:
        """The row of each sidedef's sector, or -1; and a last -1 for no sidedef."""
        return np.append(self.sides.rows_in(self.sectors, self.sides["sector"]), -1)


def name_label(names: Iterable[str]) -> str:
    """For a place at which these names are at fault."""
    return ", ".join(dict.fromkeys(name or '""' for name in names))


def _coded(fields: Sequence[Ints], *, dash: bool) -> Names:
    """Number the distinct names."""
    values = np.concatenate([field.view("<u8") for field in fields])
    codes = np.zeros(len(values), np.int32)
    rows = (values != _DASH).nonzero()[0] if dash else np.arange(len(values))
    distinct, inverse = np.unique(values[rows], return_inverse=True)
    codes[rows] = inverse + 1
    raw = distinct.astype("<u8").tobytes()
    names = ["-", *(lookup_name(raw[at : at + 8]) for at in range(0, len(raw), 8))]
    return Names(names, codes.reshape(len(fields), -1))
