"""Doom- and Hexen-format records as the one model."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from wadpipe.engine.games import Game
from wadpipe.formats.maps.lumps import MapFormat
from wadpipe.formats.maps.records import (
    HEXEN_LINEDEF,
    HEXEN_THING,
    LINEDEF,
    NO_SIDE,
    SECTOR,
    SIDEDEF,
    THING,
    VERTEX,
    Layout,
    Records,
    records,
)
from wadpipe.formats.maps.udmf import Fields
from wadpipe.formats.names import decode_name
from wadpipe.maps.binary import flags
from wadpipe.maps.binary.flags import ACTIVATION_MASK, ACTIVATION_SHIFT, Dialect
from wadpipe.maps.binary.lineids import lift_id
from wadpipe.maps.model import ARGS, DEFAULTS, Kind, Map, Table

# The model's name for each field of a record that needs no translating.
THING_FIELDS = {"x": "x", "y": "y", "angle": "angle", "type": "type"}
HEXEN_THING_FIELDS = {"id": "id", **THING_FIELDS, "z": "height", "special": "special"}
VERTEX_FIELDS = {"x": "x", "y": "y"}
LINEDEF_FIELDS = {"v1": "v1", "v2": "v2", "special": "special"}
SIDEDEF_FIELDS = {
    "x": "offsetx",
    "y": "offsety",
    "sector": "sector",
    "upper": "texturetop",
    "lower": "texturebottom",
    "middle": "texturemiddle",
}
SECTOR_FIELDS = {
    "floor": "heightfloor",
    "ceiling": "heightceiling",
    "floor_flat": "texturefloor",
    "ceiling_flat": "textureceiling",
    "light": "lightlevel",
    "special": "special",
    "tag": "id",
}
_FLOATS = ("x", "y", "height")


def unpack_map(lumps: Mapping[str, bytes], binary: MapFormat, game: Game) -> Map:
    dialect = flags.dialect(binary, game)
    if dialect is flags.HEXEN and not _specials(lumps) <= flags.HEXEN_SPECIALS:
        dialect = flags.ZDOOM

    def plain(kind: Kind, lump: str, layout: Layout, names: dict[str, str]) -> Table:
        return _table(kind, columns(records(lumps[lump], layout), names))

    return Map(
        {"namespace": dialect.namespace},
        _things(lumps["THINGS"], dialect),
        plain("vertex", "VERTEXES", VERTEX, VERTEX_FIELDS),
        _linedefs(lumps["LINEDEFS"], dialect),
        plain("sidedef", "SIDEDEFS", SIDEDEF, SIDEDEF_FIELDS),
        plain("sector", "SECTORS", SECTOR, SECTOR_FIELDS),
    )


def _specials(lumps: Mapping[str, bytes]) -> set[int]:
    things = records(lumps["THINGS"], HEXEN_THING)["special"]
    lines = records(lumps["LINEDEFS"], HEXEN_LINEDEF)["special"]
    return {*things.tolist(), *lines.tolist()}


def columns(array: Records, names: dict[str, str]) -> dict[str, Records]:
    """Views of the records' fields, by the names that the model gives them."""
    found = {name: array[field] for field, name in names.items()}
    if "args" in (array.dtype.names or ()):
        found |= dict(zip(ARGS, array["args"].T, strict=True))
    return found


def _table(kind: Kind, found: dict[str, Records]) -> Table:
    """Rows from columns, without the values that are defaults."""
    rows: list[Fields] = [{} for _ in next(iter(found.values()))]
    for name, column in found.items():
        values = (column.astype(float) if name in _FLOATS else column).tolist()
        if column.dtype.kind == "S":
            values = map(cache(decode_name), values)
        default = DEFAULTS[kind].get(name)
        for row, value in zip(rows, values, strict=True):
            if value != default:
                row[name] = value
    return Table(kind, rows)


def _things(lump: bytes, dialect: Dialect) -> Table:
    hexen = bool(dialect.activations)
    array = records(lump, HEXEN_THING if hexen else THING)
    table = _table("thing", columns(array, HEXEN_THING_FIELDS if hexen else THING_FIELDS))
    fields = cache(dialect.things.fields)
    for row, bits in zip(table.rows, array["flags"].tolist(), strict=True):
        row.update(fields(bits))
    return table


def _linedefs(lump: bytes, dialect: Dialect) -> Table:
    hexen = bool(dialect.activations)
    array = records(lump, HEXEN_LINEDEF if hexen else LINEDEF)
    found = columns(array, LINEDEF_FIELDS)
    for field in ("front", "back"):
        sides = array[field].astype(int)
        found[f"side{field}"] = np.where(sides == NO_SIDE, -1, sides)
    if not hexen:
        # One tag both names the line and aims its special, so UDMF has it twice.
        tags = array["tag"].astype(int)
        found |= {"id": np.where(tags, tags, -1), "arg0": tags}
    table = _table("linedef", found)
    fields = cache(dialect.lines.fields)
    for row, bits in zip(table.rows, array["flags"].tolist(), strict=True):
        if hexen:
            lift_id(row, dialect)
            bits = _activate(row, bits, dialect)
        row.update(fields(bits))
    return table


def _activate(line: Fields, bits: int, dialect: Dialect) -> int:
    """Give a Hexen-format line its activation fields, and return the other bits."""
    value = (bits & ACTIVATION_MASK) >> ACTIVATION_SHIFT
    if value >= len(dialect.activations):
        return bits
    if value or "special" in line:
        line.update(dict.fromkeys(dialect.activations[value], True))
    return bits & ~ACTIVATION_MASK
