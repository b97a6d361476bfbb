"""The one model as the lumps of any format."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.formats.maps.lumps import MapFormat
from wadpipe.formats.maps.udmf import Fields, Textmap
from wadpipe.formats.wad import Lump
from wadpipe.maps.binary.flags import dialect
from wadpipe.maps.binary.packing import Losses, pack_map
from wadpipe.maps.indices import SIZE_FIX, check_counts, check_map_indices
from wadpipe.maps.model import Map, Table
from wadpipe.model.options import Spec

# The header of an ACS program, then its counts of scripts and of strings.
EMPTY_BEHAVIOR = b"ACS\0\x08\0\0\0" + bytes(8)


def write_textmap(level: Map) -> bytes:
    blocks = [(table.kind, row) for table in level.tables for row in table.rows]
    return Textmap(level.fields, [*blocks, *level.others]).encode()


def write_binary(level: Map, binary: MapFormat, spec: Spec, losses: Losses) -> dict[str, bytes]:
    """The five lumps that an editor saves. Raises WadpipeError if the map cannot be written."""
    check_map_indices(level)
    if len(level.sidedefs) > spec.target.max_records:
        level = _share_sidedefs(level)
    counts = {f"{x.kind}s": len(x) for x in (level.linedefs, level.sidedefs, level.sectors)}
    check_counts({"vertices": len(level.vertices), **counts}, spec.target, SIZE_FIX)
    return pack_map(level, dialect(binary, spec.game, level.namespace), losses)


def without_split_vertices(level: Map) -> Map:
    """Drop the vertices that a node builder added after the author's."""
    used = max(level.linedefs.ints("v1") + level.linedefs.ints("v2"), default=-1) + 1
    return structs.replace(level, vertices=Table("vertex", level.vertices.rows[:used]))


def binary_extras(extras: Sequence[Lump], binary: MapFormat, losses: Losses) -> list[Lump]:
    """The scripts and other lumps that can follow a converted map. BEHAVIOR tells the format."""
    kept: dict[str, bytes] = {"BEHAVIOR": EMPTY_BEHAVIOR}
    for lump in extras:
        # A name that repeats would end a binary map. As in the engine, the last one counts.
        if kept.get(lump.name, b"") not in (b"", EMPTY_BEHAVIOR, lump.data):
            losses.add(f"two different {lump.name} lumps")
        kept[lump.name] = lump.data
    if binary == "hexen":
        kept["BEHAVIOR"] = kept["BEHAVIOR"] or EMPTY_BEHAVIOR
    elif kept.pop("BEHAVIOR") not in (b"", EMPTY_BEHAVIOR):
        losses.add("the scripts in BEHAVIOR")
    return [Lump(*each) for each in kept.items()]


def _share_sidedefs(level: Map) -> Map:
    """Let lines share equal sidedefs, for a map that has more than its format can number."""
    sides: list[Fields] = []
    numbers: dict[object, int] = {}
    lines = []
    for line in level.linedefs.rows:
        # A switch or a scroller changes its sidedef, and would change every wall that shared it.
        # Boom's scrollers also reach other lines, by tag.
        changes = line.get("special") or int(line.get("id", 0)) > 0 or line.get("arg0")
        lines.append(new := dict(line))
        for field in ("sidefront", "sideback"):
            if (old := int(line.get(field, -1))) >= 0:
                side = level.sidedefs.rows[old]
                key = (old, "own") if changes else frozenset(side.items())
                new[field] = numbers.setdefault(key, len(sides))
                if new[field] == len(sides):
                    sides.append(side)
    linedefs, sidedefs = Table("linedef", lines), Table("sidedef", sides)
    return structs.replace(level, linedefs=linedefs, sidedefs=sidedefs)
