"""Which parts of a map changed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from wadpipe.engine.games import Game
from wadpipe.engine.specials import HEXEN_SCROLLERS, TAG_SCROLLERS
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, GL_LUMPS, map_format
from wadpipe.formats.maps.udmf import spell
from wadpipe.formats.names import upper_name
from wadpipe.inspection.details import format_name
from wadpipe.inspection.diff.changes import became, byte_changes
from wadpipe.maps.model import DEFAULTS, Map, Table
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.maps.reading import read_map
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import Resource
from wadpipe.model.wording import some

# A record with no default among its values, so that equal meanings are equal dicts.
Record = dict[str, Hashable]

_NODE_LUMPS = (*NODE_LUMPS, "ZNODES", *GL_LUMPS)
_TEXTURES = ("texturetop", "texturemiddle", "texturebottom")
_END_OF_LIST = b"\xff\xff"


def map_changes(before: Resource, after: Resource, game: Game, switches: set[str]) -> list[str]:
    old, new = (grouped((x.name, x.data) for x in level.members) for level in (before, after))
    formats = [map_format(level.members) for level in (before, after)]
    found = became("format", *map(format_name, formats))
    found += [f"marker: {each}" for each in byte_changes(before.data, after.data)]
    done: set[str] = set()
    try:
        maps = read_map(before.members, game), read_map(after.members, game)
    except FormatError:
        pass  # its lumps are then compared as bytes
    else:
        geometry = _geometry_changes(*maps, game, switches)
        found += geometry
        done = {*_NODE_LUMPS, "TEXTMAP", *(GEOMETRY_LUMPS if formats != ["udmf"] * 2 else ())}
        # Nodes point at vertices, those that no line uses included.
        moved = not geometry and records(maps[0].vertices) != records(maps[1].vertices)
        had, has = (any(any(x.get(name, ())) for name in _NODE_LUMPS) for x in (old, new))
        if (moved and had) or any(old.get(x) != new.get(x) for x in _NODE_LUMPS):
            found.append(f"nodes: {'changed' if had == has else 'added' if has else 'removed'}")
    for name in old | new:
        if name not in done and (text := _lump_change(name, old.get(name), new.get(name))):
            found.append(f"{name}: {text}")
    orders = ([lump.name for lump in level.members] for level in (before, after))
    return found or became("lump order", *map(" ".join, orders))


def _lump_change(name: str, old: list[bytes] | None, new: list[bytes] | None) -> str:
    if old is None or new is None:
        return "added" if old is None else "removed"
    if old == new:
        return ""
    if len(old) > 1 or len(new) > 1:
        return "changed"
    if name == "BLOCKMAP" and same_blockmap(old[0], new[0]):
        return ""
    return byte_changes(old[0], new[0])[0]


def same_blockmap(old: bytes, new: bytes) -> bool:
    """Whether every block lists the same lines, however the lists are shared."""
    blocks = int.from_bytes(old[4:6], "little") * int.from_bytes(old[6:8], "little")
    # Vanilla reads offsets as signed, so beyond 64 KiB the layout is itself what matters.
    if old[:8] != new[:8] or not all(8 + 2 * blocks <= len(x) <= 2**16 for x in (old, new)):
        return False
    pairs = zip(*(np.frombuffer(x, "<u2", blocks, 8).tolist() for x in (old, new)), strict=True)
    return all(_block(old, a) == _block(new, b) != b"" for a, b in set(pairs))


def _block(blockmap: bytes, word: int) -> bytes:
    """A list with its end mark, or nothing if it has none."""
    end = blockmap.find(_END_OF_LIST, 2 * word)
    while end > 0 and end % 2:
        end = blockmap.find(_END_OF_LIST, end + 1)
    return blockmap[2 * word : end + 2] if end >= 0 else b""


def records(table: Table) -> list[Record]:
    defaults = DEFAULTS[table.kind]
    return [
        {
            key: _value(key, value)
            for key, value in row.items()
            if value is not False and value != defaults.get(key)
        }
        for row in table.rows
    ]


def _value(key: str, value: Any) -> Hashable:
    if not isinstance(value, str):
        return "true" if value is True else value  # or it would equal 1
    return upper_name(spell(value)) if key.startswith("texture") else spell(value)


def lines_and_sides(level: Map) -> tuple[list[Record], list[Record]]:
    """Each line, and its two sides as one record, with no vertex or sidedef numbers left."""
    vertices: dict[Hashable, Hashable] = {
        at: frozenset(vertex.items()) for at, vertex in enumerate(records(level.vertices))
    }
    sidedefs = dict(enumerate(records(level.sidedefs)))
    lines, sides = records(level.linedefs), []
    for line in lines:
        ends = line.pop("v1"), line.pop("v2")
        line["position"] = tuple(vertices.get(end, end) for end in ends)
        both: Record = {}
        for face in ("front", "back"):
            if isinstance(index := line.pop(f"side{face}", None), int):
                side = sidedefs.get(index, {"sidedef": index})
                both |= {f"{face} {key}": value for key, value in side.items()}
        sides.append(both)
    return lines, sides


def _geometry_changes(old: Map, new: Map, game: Game, switches: set[str]) -> list[str]:
    (old_lines, old_sides), (new_lines, new_sides) = lines_and_sides(old), lines_and_sides(new)
    old_places, new_places = ([x["position"] for x in lines] for lines in (old_lines, new_lines))
    kept = set(old_places) & set(new_places)
    shifted = any(a != b and a in kept for a, b in zip(old_places, new_places, strict=False))
    if shifted or len(old_lines) != len(new_lines):
        # Numbers have shifted, so follow the lines that stayed where they were.
        old_at = dict(zip(old_places, old_sides, strict=True))
        new_at = dict(zip(new_places, new_sides, strict=True))
        old_sides, new_sides = [old_at[x] for x in kept], [new_at[x] for x in kept]
    parts = {
        "things": _table_change(records(old.things), records(new.things), ("x", "y")),
        "lines": _table_change(old_lines, new_lines, ("position",)),
        "sides": _table_change(old_sides, new_sides, ()),
        "sectors": _table_change(records(old.sectors), records(new.sectors), ()),
    }
    found = [f"{part}: {text}" for part, text in parts.items() if text]
    found += became("namespace", old.namespace, new.namespace)
    if _extras(old) != _extras(new):
        found.append("other UDMF fields: changed")
    if not found and _entangled(old, game, switches) != _entangled(new, game, switches):
        found.append("sides: a scrolling wall or a switch shares its sidedef differently")
    # Vanilla looks up the textures of every sidedef, and quits over one that it lacks.
    if not found and (names := _texture_names(old) ^ _texture_names(new)):
        found.append(f"sides: those that no line uses differ in naming {some(sorted(names))}")
    return found


def _texture_names(level: Map) -> set[str]:
    return {upper_name(x) for field in _TEXTURES for x in level.sidedefs.strings(field)} - {"-"}


def _extras(level: Map) -> list[tuple[str, dict[str, str]]]:
    blocks = [("", {k: v for k, v in level.fields.items() if k != "namespace"}), *level.others]
    return [(kind, {key: spell(value) for key, value in x.items()}) for kind, x in blocks]


def _entangled(level: Map, game: Game, switches: set[str]) -> set[frozenset[int]]:
    """The sets of faces that share a sidedef which the game changes: there, packing shows."""
    fronts, backs = level.linedefs.ints("sidefront"), level.linedefs.ints("sideback")
    users = grouped((side, face) for face, side in enumerate(fronts + backs))
    scrollers = game.scrollers
    specials, ids = level.linedefs.ints("special"), level.linedefs.ints("id")
    if level.specials == "doom":
        pairs = zip(specials, level.linedefs.ints("arg0"), strict=True)
        tags = {tag for special, tag in pairs if special in TAG_SCROLLERS}
        reached = {side for side, tag in zip(fronts, ids, strict=True) if tag in tags}
    else:
        scrollers = HEXEN_SCROLLERS
        # A script can scroll or retexture either side of a line that has an id.
        reached = {side for side, tag in zip(fronts + backs, ids * 2, strict=True) if tag > 0}
    textures = zip(*map(level.sidedefs.strings, _TEXTURES), strict=True)
    toggled = {i for i, names in enumerate(textures) if switches & set(map(upper_name, names))}
    changing = (reached - {-1}) | {
        side
        for side, special in zip(fronts, specials, strict=True)
        if special in scrollers or (special and side in toggled)
    }
    return {frozenset(users[side]) for side in changing if len(users[side]) > 1}


def _table_change(old: Sequence[Record], new: Sequence[Record], place: Sequence[str]) -> str:
    if old == new:
        return ""
    before, after = (Counter(frozenset(x.items()) for x in table) for table in (old, new))
    if len(old) == len(new):
        if before == after and place:
            return "reordered"
        unlike = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
        # Deleting one record and adding another renumbers all those in between.
        if not place or len(unlike) <= 2 * (before - after).total():
            return _changed(unlike)
    lost = map(dict, (before - after).elements())
    gone = grouped((tuple(map(record.get, place)), record) for record in lost)
    pairs, added = [], 0
    for record in map(dict, (after - before).elements()):
        if twins := gone.get(tuple(map(record.get, place))):
            pairs.append((twins.pop(), record))
        else:
            added += 1
    counts = {"added": added, "removed": sum(map(len, gone.values()))}
    parts = [f"{number:,} {what}" for what, number in counts.items() if number]
    return ", ".join([*parts, _changed(pairs)] if pairs else parts)


def _changed(pairs: Iterable[tuple[Record, Record]]) -> str:
    fields = [{key for key in a | b if a.get(key) != b.get(key)} for a, b in pairs]
    return f"{len(fields):,} changed ({some(sorted(set().union(*fields)))})"
