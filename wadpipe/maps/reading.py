"""A map's lumps, in any format, as the one model."""

from collections.abc import Mapping, Sequence
from itertools import chain

from wadpipe.engine.games import DOOM2, Game
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, map_format
from wadpipe.formats.maps.udmf import Textmap, Value, spell
from wadpipe.formats.wad import Named
from wadpipe.maps.binary import flags
from wadpipe.maps.model import DEFAULTS, KINDS, REQUIRED, Kind, Map, Table
from wadpipe.model.grouping import grouped

_MAX_LUMP_BYTES = 2**22  # twice the sidedefs that 16 bits can number, or 400,000 things
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


def read_map(members: Sequence[Named], game: Game = DOOM2) -> Map:
    """Read the lumps that follow a marker. `game` says what a binary map's flag bits mean.

    Raises FormatError. Indices are not checked, so that a caller can report each bad one.
    """
    lumps = {lump.name: lump.data for lump in members}
    found = map_format(members)
    if found == "udmf":
        return _read_textmap(Textmap.decode(lumps["TEXTMAP"]))
    if absent := [name for name in GEOMETRY_LUMPS if name not in lumps]:
        raise FormatError(f"the map has no {', '.join(absent)}")
    check_sizes(members)
    from wadpipe.maps.binary.unpacking import unpack_map  # UDMF needs no NumPy

    return unpack_map(lumps, found, game)


def check_sizes(members: Sequence[Named]) -> None:
    """Raise LimitError for a binary map that would take gigabytes to work on."""
    for lump in members:
        if lump.name in GEOMETRY_LUMPS and (size := len(lump.data)) > _MAX_LUMP_BYTES:
            what = f"{lump.name} has {size:,} bytes, and the limit is {_MAX_LUMP_BYTES:,}"
            raise LimitError(what)


def _read_textmap(textmap: Textmap) -> Map:
    rows = grouped(textmap.blocks)
    things, vertices, lines, sides, sectors = (_checked(Table(k, rows.get(k, []))) for k in KINDS)
    others = tuple(block for block in textmap.blocks if block[0] not in KINDS)
    return Map(textmap.fields, things, vertices, lines, sides, sectors, others)


def _checked(table: Table) -> Table:
    required = REQUIRED[table.kind].keys()
    for index, row in enumerate(table.rows):
        if table.kind == "linedef" and "sidefront" not in row:
            row["sidefront"] = 0  # as ZDoom mends it, with "Line has no first side"
        if not required <= row.keys():
            absent = next(name for name in required if name not in row)
            raise FormatError(f"{table.kind} {index} has no {absent}, which has no default")
    examples = _standard_fields(table.kind)
    names = chain.from_iterable(table.rows)
    types = map(type, chain.from_iterable(map(dict.values, table.rows)))
    # Each pairing of name and type is judged once, in the order in which they first appear.
    for name, found in dict.fromkeys(zip(names, types, strict=True)):
        if name in examples and not _fits(found, wanted := type(examples[name])):
            index = next(i for i, row in enumerate(table.rows) if type(row.get(name)) is found)
            given = spell(table.rows[index][name])[:40]
            raise FormatError(
                f"{table.kind} {index} has {name} = {given}, which must be {_TYPE_NAMES[wanted]}"
            )
    return table


def _standard_fields(kind: Kind) -> Mapping[str, Value]:
    switches: list[str] = []
    for each in (flags.DOOM, flags.STRIFE, flags.HEXEN):
        if kind == "thing":
            switches += each.things.when_set
        elif kind == "linedef":
            switches += chain(each.lines.when_set, *each.activations)
    return dict.fromkeys(switches, False) | REQUIRED[kind] | DEFAULTS[kind]


def _fits(found: type, wanted: type) -> bool:
    if wanted is str:
        return issubclass(found, str)
    return found is wanted or (wanted is float and found is int)
