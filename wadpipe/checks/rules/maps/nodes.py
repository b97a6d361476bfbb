"""Rules about what a node builder writes: the BSP tree, BLOCKMAP and REJECT."""

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.rules.maps.extended import extended_fault
from wadpipe.checks.rules.maps.geometry import MAX_INDEX, references
from wadpipe.checks.rules.maps.levels import Ints, Level, Levels, Table
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.records import NODE, SEG, SUBSECTOR, SUBSECTOR_BIT, WORD, records
from wadpipe.maps.nodes.tricks import are_older_than_lines
from wadpipe.maps.plan import EXTENDED_GL_NODES, has_extended_nodes, reject_size
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, Remedy, setting

_END = 0xFFFF
_HEADER_WORDS = 4
_REBUILD = Remedy(
    "rebuild its nodes: `nodes: always` in a recipe, or `wadpipe convert --nodes always`",
    "nodes",
    "always",
)


@check(reads.levels, EVERY_FAMILY, maps="binary")
def built_lumps(mod: CheckedMod, levels: Levels) -> Findings:
    plain = []
    for number, level in enumerate(levels.levels):
        found = list(_tree_format(mod.target, level))
        is_extended = has_extended_nodes(level.lumps)
        plain.append({} if found or is_extended else level.lumps)
        yield from found
        if is_extended and not found and (fault := extended_fault(levels, number)):
            yield _stale(f"the extended nodes of {level.name} {fault}", level.where)
        yield from blockmap(level, int(levels.lines.counts[number]))
        yield from reject(level, int(levels.sectors.counts[number]))
    segs, subsectors, tree = (
        Table(levels.levels, [records(lumps.get(name, b""), layout) for lumps in plain])
        for name, layout in (("SEGS", SEG), ("SSECTORS", SUBSECTOR), ("NODES", NODE))
    )
    damage = [*_segs(levels, segs, subsectors), *_tree(tree, subsectors)]
    yield from damage
    damaged = {each.place for each in damage}
    for level, lumps in zip(levels.levels, plain, strict=True):
        if lumps and level.where not in damaged and are_older_than_lines(lumps):
            what = f"the nodes of {level.name} are older than its lines"
            why = "walls that were drawn or moved since are missing, or show in the wrong place"
            yield violation(rules.BAD_NODES, what, level.where, why=why, fix=_REBUILD, mild=True)


def _tree_format(target: Target, level: Level) -> Findings:
    segs, subsectors, tree = (level.lumps[name] for name in ("SEGS", "SSECTORS", "NODES"))
    count = len(subsectors) // SUBSECTOR.itemsize
    why = "vanilla Doom reads them as its own format, and crashes"
    if subsectors.startswith(EXTENDED_GL_NODES):
        if who := target.extras.get("gl nodes"):
            why = f"those need {who}; earlier versions quit or crash"
        what = f"{level.name} has {subsectors[:4].decode()} nodes"
        yield violation(rules.PORT_NODES, what, level.where, why=why, fix=_REBUILD)
    elif has_extended_nodes(level.lumps):
        if not target.extended_nodes:
            what, port = f"{level.name} has extended nodes", choose(lambda x: x.extended_nodes)
            yield violation(rules.PORT_NODES, what, level.where, why=why, fix=(_REBUILD, port))
    elif not count or len(segs) < SEG.itemsize or (count > 1 and len(tree) < NODE.itemsize):
        why = "the engine never builds nodes, so it crashes or draws only one corner of the map"
        what = f"{level.name} has no nodes"
        yield violation(rules.MISSING_NODES, what, level.where, why=why, fix=_REBUILD)


def udmf_nodes(level: Level) -> Findings:
    if not level.lumps.get("ZNODES"):
        why = "only ZDoom builds nodes for itself, and other engines quit"
        fix = setting("nodes", "zdbsp", "to build them")
        yield violation(
            rules.MISSING_NODES, f"{level.name} has no ZNODES", level.where, why=why, fix=fix
        )


def _stale(what: str, where: Origin) -> Diagnostic:
    why = "the nodes do not match the map, so the engine crashes or hangs"
    return violation(rules.BAD_NODES, what, where, why=why, fix=_REBUILD)


def _segs(levels: Levels, segs: Table, subsectors: Table) -> Findings:
    last = subsectors["first"].astype(np.int32) + np.maximum(subsectors["count"], 1) - 1
    for table, index, into, noun, holder in (
        (segs, np.maximum(segs["v1"], segs["v2"]), levels.vertices, "vertex", "seg"),
        (segs, segs["line"], levels.lines, "linedef", "seg"),
        (subsectors, last, segs, "seg", "subsector"),
    ):
        yield from references(table, index, into, noun, holder=holder, report=_stale)
    # A line with no front, or a bad index, has been reported already.
    lacks_back = np.append(levels.lines["back"] == levels.no_side, False)
    line, side = segs["line"], segs["side"]
    lines = lacks_back.take(line + segs.spread(levels.lines.starts), mode="clip")
    sideless = (side > 1) | ((side == 1) & lines & (line < segs.spread(levels.lines.counts)))
    for case in segs.cases(sideless):
        what = f"seg {case.number} is on a side that linedef {line[case.rows[0]]} does not have"
        yield _stale(what + case.more, case.level.where)


def _tree(tree: Table, subsectors: Table) -> Findings:
    children = np.stack([tree["right"], tree["left"]])
    is_leaf = children >= SUBSECTOR_BIT
    limits = np.where(is_leaf, tree.spread(subsectors.counts), tree.spread(tree.counts))
    # The engine takes -1 for the first subsector when it draws.
    bad = ((children & MAX_INDEX >= limits) & (children != _END)).any(axis=0)
    broken = set()
    for case in tree.cases(bad):
        broken.add(case.level.name)
        what = f"node {case.number} has a child that does not exist{case.more}"
        yield _stale(what, case.level.where)
    # Builders write children before their parents, and such a tree cannot loop.
    own_number = np.arange(len(tree.rows)) - tree.spread(tree.starts)
    for level, owner, *_ in tree.cases((~is_leaf & (children >= own_number)).any(axis=0)):
        if level.name not in broken and _loops(children[:, tree.starts[owner] : tree.ends[owner]]):
            yield _stale(f"the node tree of {level.name} leads round in a circle", level.where)


def _loops(children: Ints) -> bool:
    pairs = children.T.tolist()
    seen, waiting = set(), [len(pairs) - 1]
    while waiting:
        if (node := waiting.pop()) in seen:
            return True
        seen.add(node)
        waiting += [child for child in pairs[node] if child < SUBSECTOR_BIT]
    return False


def blockmap(level: Level, lines: int) -> Findings:
    words = records(level.lumps["BLOCKMAP"], WORD)["word"]
    if len(words) <= _HEADER_WORDS:
        why = "vanilla Doom needs one to find what things bump into, and crashes or lets them pass"
        what = f"{level.name} has no blockmap"
        yield violation(rules.MISSING_BLOCKMAP, what, level.where, why=why, fix=_REBUILD)
        return
    cells = int(words[2]) * int(words[3])
    offsets = words[_HEADER_WORDS : _HEADER_WORDS + cells]
    last = int(offsets.max(initial=0))
    # Past 64K words the offsets have wrapped round, and ports build their own.
    if len(words) > _END or MAX_INDEX < last < len(words):
        yield violation(
            rules.LARGE_BLOCKMAP,
            f"the blockmap has {2 * len(words):,} bytes, and its lists must start in the first 64K",
            level.where,
            why="vanilla Doom reads later offsets as negative, so it crashes or lets things pass",
            fix="make the map smaller in extent, or move its far parts closer together",
        )
    if len(words) <= _END and (fault := _blockmap_fault(words, offsets, cells, lines)):
        why = "the engine reads stray memory when something moves there, and crashes"
        yield violation(
            rules.BAD_BLOCKMAP, f"the blockmap {fault}", level.where, why=why, fix=_REBUILD
        )


def _blockmap_fault(words: Ints, offsets: Ints, cells: int, lines: int) -> str | None:
    if not cells or len(offsets) < cells:
        return f"promises {words[2]:,} x {words[3]:,} blocks in {2 * len(words):,} bytes"
    first, last = int(offsets.min()), int(offsets.max())
    ends = (words[last:] == _END).nonzero()[0]
    if not len(ends):
        return "has a list that runs past its end"
    lists = words[max(first, _HEADER_WORDS + cells) : last + ends[0]]
    # Adding 1 turns each end mark into 0.
    if (highest := int((lists + np.uint16(1)).max(initial=0)) - 1) >= max(lines, 1):
        return f"lists linedef {highest:,}, but the map has only {lines:,}"
    return None


def reject(level: Level, sectors: int) -> Findings:
    if (size := len(level.lumps["REJECT"])) < (needed := reject_size(sectors)):
        yield violation(
            rules.SHORT_REJECT,
            f"REJECT has {size:,} bytes, and the map's sectors need {needed:,}",
            level.where,
            why="vanilla Doom takes the rest from stray memory, which can blind monsters; "
            "demos that were recorded on the map depend on that",
            fix=_REBUILD,
        )
