"""Complete partial maps."""

from collections.abc import Container, Sequence

from msgspec import structs

from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.wad import Lump
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.merging.draft import Draft, Layer
from wadpipe.model.resource import Resource


def _lacking(level: Resource) -> list[str]:
    names = {lump.name for lump in level.members}
    return [x for x in GEOMETRY_LUMPS if x not in names and map_format(level.members) != "udmf"]


def complete_maps(
    layer: Layer, before: Sequence[Layer], mod: Draft, moving: Container[str]
) -> tuple[Layer, list[Layer]]:
    """The 1994 specs let a PWAD hold part of a map. The engine reads all ten lumps by position.

    A change to an earlier source's map is made in that source, whose names the map uses.
    """
    resources, earlier = [], list(before)
    for each in layer.resources:
        if each.kind != "maps" or not (lacking := _lacking(each)):
            resources.append(each)
            continue
        at = max((i for i, x in enumerate(earlier) if each.name in x.of("maps")), default=None)
        donor = (mod.original("maps") if at is None else earlier[at].of("maps")).get(each.name)
        if donor is None or map_format(donor.members) == "udmf":
            what = f"{each.name} has no {', '.join(lacking)}, and nothing before it has the rest"
            why = "the engine reads a map's ten lumps by position, and dies when some are missing"
            fix = "name the `iwad`, or put the WAD with the whole map earlier in `sources`"
            mod.error("partial-map", what, each.where, why=why, fix=fix)
        elif at is None or each.name in moving:
            resources.append(_completed(each, donor))
        else:
            mended = [_completed(each, x) if x is donor else x for x in earlier[at].resources]
            earlier[at] = structs.replace(earlier[at], resources=mended)
    return structs.replace(layer, resources=resources), earlier


def _completed(part: Resource, donor: Resource) -> Resource:
    given = {lump.name: lump.data for lump in part.members}
    lumps = {lump.name: lump.data for lump in donor.members}
    if any(name in given and given[name] != lumps.get(name) for name in ("LINEDEFS", "VERTEXES")):
        # The donor's nodes describe other walls. Empty ones get built again.
        stale = (*NODE_LUMPS, "BLOCKMAP")
        lumps = {n: b"" if n in stale else x for n, x in lumps.items() if not n.startswith("GL_")}
    lumps = dict.fromkeys(DOOM_LUMPS, b"") | lumps | given
    return structs.replace(part, members=tuple(Lump(name, data) for name, data in lumps.items()))
