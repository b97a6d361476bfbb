"""Doom- and Hexen-format records as the one model.

A Doom-format line's tag becomes both `id` and `arg0`. A Hexen-format line gets its id and its extra
flags from the arguments that `lineids` knows.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from wadpipe.engine.games import Game
from wadpipe.engine.specials import HEXEN_SPECIALS
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, MapFormat
from wadpipe.formats.maps.records import NO_SIDE, Records, layout_of, records
from wadpipe.formats.maps.udmf import Fields
from wadpipe.formats.names import decode_name
from wadpipe.maps.binary import flags
from wadpipe.maps.binary.flags import ACTIVATION_MASK, ACTIVATION_SHIFT, Dialect
from wadpipe.maps.binary.lineids import lift_id
from wadpipe.maps.model import ARGS, DEFAULTS, Kind, Map, Table

# The model's name for a record's field, where it has another.
_RENAMED: dict[Kind, dict[str, str]] = {
    "thing": {"z": "height"},
    "sidedef": {
        "x": "offsetx",
        "y": "offsety",
        "upper": "texturetop",
        "lower": "texturebottom",
        "middle": "texturemiddle",
    },
    "sector": {
        "floor": "heightfloor",
        "floor_flat": "texturefloor",
        "ceiling": "heightceiling",
        "ceiling_flat": "textureceiling",
        "light": "lightlevel",
        "tag": "id",
    },
}
_LAST = {"thing": ("z", "special"), "sidedef": ("upper", "lower", "middle")}
_TRANSLATED = ("flags", "args", "front", "back", "tag")
_FLOATS = ("x", "y", "height")


def unpack_map(lumps: Mapping[str, bytes], binary: MapFormat, game: Game) -> Map:
    things, lines, sides, vertices, sectors = (
        records(lumps[name], layout_of(name, binary)) for name in GEOMETRY_LUMPS
    )
    dialect = flags.dialect(binary, game)
    used = (special for table in (things, lines) for special in table["special"].tolist())
    if dialect is flags.HEXEN and not HEXEN_SPECIALS.issuperset(used):
        dialect = flags.ZDOOM
    if dialect is flags.DOOM:
        obeyed = lines["flags"][lines["flags"] & dialect.lines.reserved == 0]
        if (obeyed & sum(flags.PORT_LINES.values())).any():
            dialect = flags.TRANSLATED
    return Map(
        {"namespace": dialect.namespace},
        _things(things, dialect),
        _table("vertex", columns(vertices, "vertex")),
        _linedefs(lines, dialect),
        _table("sidedef", columns(sides, "sidedef")),
        _table("sector", columns(sectors, "sector")),
    )


def columns(array: Records, kind: Kind) -> dict[str, Records]:
    """Views of the fields that need no translating, by the names that the model gives them."""
    fields = array.dtype.names or ()
    # A TEXTMAP has its fields in this order.
    in_order = sorted(fields, key=lambda field: field in _LAST.get(kind, ()))
    names = {_RENAMED.get(kind, {}).get(field, field): field for field in in_order}
    found = {name: array[field] for name, field in names.items() if name not in _TRANSLATED}
    if "args" in fields:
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


def _things(array: Records, dialect: Dialect) -> Table:
    table = _table("thing", columns(array, "thing"))
    fields = cache(dialect.things.fields)
    for row, bits in zip(table.rows, array["flags"].tolist(), strict=True):
        row.update(fields(bits))
    return table


def _linedefs(array: Records, dialect: Dialect) -> Table:
    hexen = bool(dialect.activations)
    found = columns(array, "linedef")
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
