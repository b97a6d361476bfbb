"""The lumps of a binary map that are worked out from its lines: nodes, BLOCKMAP and REJECT.

A map that has nodes keeps a short REJECT: vanilla takes the rest of the table from its memory,
ports imitate that, and demos depend on the result. If the old BLOCKMAP fitted vanilla and ours
would not, the old one stays, provided that it still lists every wall.
"""

from collections.abc import Iterator, Mapping

from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, VANILLA, Target
from wadpipe.formats.maps.records import SEG
from wadpipe.formats.wad import Lump
from wadpipe.maps import plan
from wadpipe.maps.indices import NODES_FIX, SIZE_FIX, TARGET_FIX, check_counts
from wadpipe.maps.nodes.blockmap import build_blockmap, is_current, read_lists
from wadpipe.maps.nodes.builder import build_nodes
from wadpipe.maps.nodes.geometry import Geometry
from wadpipe.maps.nodes.reject import MOST_SECTORS, build_reject
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, setting, warning
from wadpipe.model.options import Spec
from wadpipe.model.wording import others


def to_build(lumps: Mapping[str, bytes], spec: Spec) -> set[str]:
    """Which of NODES, BLOCKMAP and REJECT to build."""
    mode = plan.node_mode(spec)
    if mode == "never":
        return set()
    if mode == "auto":
        return plan.lacking(lumps, spec.target)
    # An author's REJECT may be the work of hours, or hold special effects.
    if plan.needs_reject(lumps, spec.target):
        return {"NODES", "BLOCKMAP", "REJECT"}
    return {"NODES", "BLOCKMAP"}


def build(lumps: dict[str, bytes], parts: set[str], spec: Spec) -> list[Diagnostic]:
    """Put the named parts into `lumps`. Raises WadpipeError."""
    if not parts:
        return []
    geometry = Geometry.read(lumps)
    counts = {"linedefs": geometry.ends.shape[1], "sectors": geometry.sector_count}
    check_counts(counts, spec.target, SIZE_FIX)
    if plan.node_mode(spec) == "zdbsp":
        lumps |= _zdbsp_nodes(lumps, spec.target)
        geometry = Geometry.read(lumps)  # it deletes lines that have no length
    elif "NODES" in parts:
        lumps |= build_nodes(geometry, lumps, spec.target, spec.game)
    notes = [] if spec.target.mends_lines else list(_frontless(geometry))
    if "BLOCKMAP" in parts:
        notes += _add_blockmap(lumps, geometry, spec.target)
    if "REJECT" in parts:
        notes += _add_reject(lumps, geometry)
    return notes


def _frontless(geometry: Geometry) -> Iterator[Diagnostic]:
    if lines := (geometry.sectors[0] < 0).nonzero()[0].tolist():
        what = f"linedef {lines[0]} has no front sidedef{others(len(lines))}"
        why = "ports play such a map, but vanilla Doom crashes as it loads it"
        fix = f"open the map in an editor, and redraw or delete linedef {lines[0]}"
        yield warning(rules.BAD_MAP_INDEX, what, why=why, fix=fix)


def _zdbsp_nodes(lumps: Mapping[str, bytes], target: Target) -> dict[str, bytes]:
    from wadpipe.maps.nodes.zdbsp import run_zdbsp  # subprocess is slow to import

    order = plan.lump_order("hexen" if "BEHAVIOR" in lumps else "doom")
    given = [Lump(name, lumps[name]) for name in order]
    built = run_zdbsp(given, ("LINEDEFS", "VERTEXES", *plan.NODE_LUMPS))
    if not target.extended_nodes and plan.has_extended_nodes(built):
        what = "it is so large that zdbsp gave it extended nodes"
        why = "vanilla Doom reads only ordinary nodes"
        raise WadpipeError(error(rules.MAP_TOO_LARGE, what, why=why, fix=TARGET_FIX))
    check_counts({"segs": SEG.count(built["SEGS"])}, target, NODES_FIX)
    return built


def _add_blockmap(
    lumps: dict[str, bytes], geometry: Geometry, target: Target
) -> Iterator[Diagnostic]:
    old, fitting = lumps["BLOCKMAP"], None
    if lists := read_lists(old, VANILLA.max_blockmap_offset):
        # Other builders have other ways to save room, and a map that vanilla ran must stay one.
        fitting = build_blockmap(geometry, VANILLA) or (is_current(old, lists, geometry) and old)
    lumps["BLOCKMAP"] = fitting or build_blockmap(geometry, target) or b""
    if lumps["BLOCKMAP"]:
        return
    what = f"its BLOCKMAP would pass the limit of {(target.max_blockmap_offset + 1) // 512} KiB"
    smaller = "make the map less wide or tall: distant rooms count, and so does the void between"
    if target.builds_blockmap:
        why = "it was left empty, and the port will build its own when the map loads"
        yield warning(rules.BLOCKMAP_LEFT_EMPTY, what, why=why, fix=f"ignore this, or {smaller}")
        return
    enough = LIMIT_REMOVING if build_blockmap(geometry, LIMIT_REMOVING) else BOOM
    why, fix = "walls would stop nothing, or the game crash", (setting("target", enough), smaller)
    raise WadpipeError(error(rules.MAP_TOO_LARGE, what, why=why, fix=fix))


def _add_reject(lumps: dict[str, bytes], geometry: Geometry) -> Iterator[Diagnostic]:
    old, count = lumps["REJECT"], geometry.sector_count
    size = plan.reject_size(count)
    if old and len(old) == count * count // 8:
        lumps["REJECT"] = old.ljust(size, b"\0")  # some builders round the size down
        return
    # Only ports load more sectors than this, and they take an empty table for all zeros.
    lumps["REJECT"] = build_reject(geometry) if count <= MOST_SECTORS else b""
    if old.strip(b"\0"):
        yield warning(
            rules.STALE_REJECT,
            f"its REJECT has {len(old):,} bytes where {count:,} sectors need {size:,}",
            why="it was made for other sectors and would blind monsters, so it was replaced",
            fix="if it held special effects, run the tool that made it again",
        )
