"""Letting lines share equal sidedefs, for a map that has more than its format can number."""

from msgspec import structs

from wadpipe.formats.maps.udmf import Fields
from wadpipe.maps.model import Map, Table


def share_sidedefs(level: Map) -> Map:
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
    return structs.replace(
        level, linedefs=Table("linedef", lines), sidedefs=Table("sidedef", sides)
    )
