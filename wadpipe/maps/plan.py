"""What a map needs before its target can run it, told from lump names and sizes alone."""

from collections.abc import Mapping, Sequence

from wadpipe.engine.targets import Target
from wadpipe.formats.maps.lumps import DOOM_LUMPS, MapFormat, map_format
from wadpipe.formats.maps.records import NODE, SECTOR, SEG, SUBSECTOR
from wadpipe.formats.wad import Lump
from wadpipe.model.options import Nodes, Spec

NODE_LUMPS = ("SEGS", "SSECTORS", "NODES")
_SMALLEST_BLOCKMAP = 10  # the header and one offset
EXTENDED_NODES = (b"XNOD", b"ZNOD", b"xNd4\0\0\0\0")  # in NODES
EXTENDED_GL_NODES = (b"XGLN", b"ZGLN", b"XGL2", b"ZGL2", b"XGL3", b"ZGL3")  # in SSECTORS


def needs_work(members: Sequence[Lump], spec: Spec) -> bool:
    """Whether `compile_map` has anything to do for the lumps that follow a map's marker."""
    found, mode = map_format(members), node_mode(spec)
    if wanted_format(found, spec) != found:
        return True
    if mode != "auto":
        return mode != "never"
    if found == "udmf":
        return members[0].name != "TEXTMAP" or members[-1].name != "ENDMAP"
    order = lump_order(found)
    if tuple(lump.name for lump in members[: len(order)]) != order:
        return True
    return bool(lacking({lump.name: lump.data for lump in members}, spec.target))


def wanted_format(found: MapFormat, spec: Spec) -> MapFormat:
    asked = spec.options.format
    return found if asked is None or asked == "keep" else asked


def node_mode(spec: Spec) -> Nodes:
    return spec.options.nodes or ("never" if spec.deutex else "auto")


def lump_order(binary: MapFormat) -> tuple[str, ...]:
    return (*DOOM_LUMPS, "BEHAVIOR") if binary == "hexen" else DOOM_LUMPS


def lacking(lumps: Mapping[str, bytes], target: Target) -> set[str]:
    """Which of NODES, BLOCKMAP and REJECT a binary map must be given before the target runs it.

    A map that has nodes may have been played, and its demos depend on what the engine makes up:
    the end of a short REJECT, or a port's own blockmap for an empty one. So those stay as they are.
    """
    if target.builds_nodes:
        return set()
    parts = {name for name in ("BLOCKMAP", "REJECT") if name not in lumps}
    has_nodes = _has_nodes(lumps, target)
    has_blockmap = len(lumps.get("BLOCKMAP", b"")) >= _SMALLEST_BLOCKMAP
    if not has_blockmap and not (has_nodes and target.builds_blockmap):
        parts.add("BLOCKMAP")
    if not has_nodes:
        parts.add("NODES")
        if needs_reject(lumps, target):
            parts.add("REJECT")
    return parts


def needs_reject(lumps: Mapping[str, bytes], target: Target) -> bool:
    """Whether a map that is given new nodes should have its REJECT made whole too."""
    if target.pads_reject and lumps.get("REJECT") == b"":
        return False  # a full one grows with the square of the sectors, to megabytes
    return len(lumps.get("REJECT", b"")) < reject_size(SECTOR.count(lumps["SECTORS"]))


def reject_size(sectors: int) -> int:
    return (sectors * sectors + 7) // 8


def has_extended_nodes(lumps: Mapping[str, bytes]) -> bool:
    return lumps["NODES"].startswith(EXTENDED_NODES)


def _has_nodes(lumps: Mapping[str, bytes], target: Target) -> bool:
    lumps = dict.fromkeys(NODE_LUMPS, b"") | dict(lumps)
    if has_extended_nodes(lumps):
        return target.extended_nodes
    if lumps["SSECTORS"].startswith(EXTENDED_GL_NODES) or not SEG.count(lumps["SEGS"]):
        return False
    subsectors = SUBSECTOR.count(lumps["SSECTORS"])
    return subsectors == 1 or (subsectors > 1 and NODE.count(lumps["NODES"]) > 0)
