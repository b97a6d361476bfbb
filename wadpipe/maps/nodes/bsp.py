"""Growing a BSP tree, a whole depth at a time: NumPy is too slow to call for each node.

The arithmetic is IEEE addition, multiplication, division and square root, one operation at a time,
so that every platform makes the same choices.
"""

import numpy as np
from msgspec import Struct

from wadpipe.engine.targets import LIMIT_REMOVING
from wadpipe.maps.indices import NODES_FIX, too_large
from wadpipe.maps.nodes.geometry import Bools, Floats, Geometry, Ints, both_ways, ranges, run_starts
from wadpipe.maps.nodes.tricks import OldTree

# How far from a partition, in map units, a point still counts as on it. A split nearer than this
# to the end of a seg would be lost when its vertex is rounded to whole units.
TOLERANCE = 1 / 64
# What a partition costs, where each seg of difference between its two sides costs 1.
SPLIT_COST = 20
DIAGONAL_COST = 16
STRANDING_COST = 400
_SHUFFLE_COST = 256
_TRIES, _SMALL_SET = 48, 96
_MOST_TRIED = 128
_PAIRS_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache
_USELESS = np.iinfo(np.int64).max


class Sides(Struct, frozen=True):
    """Both sides of every line, and then of each partition of an old tree."""

    points: Ints  # (4, sides): x1, y1, x2, y2, with the side's sector on the right
    planes: Floats  # (3, sides): ax + by + c is the distance in front of the side
    straight: Ints  # equal for sides that lie on one straight line
    diagonal: Bools
    split_cost: Ints
    named: Ints  # the sector that its sidedef names, or -1
    faced: Ints  # the sector that it faces, which differs where a trick is played
    spills: Bools  # it is the outside of a self-referencing line

    @classmethod
    def of(cls, geometry: Geometry, precious: Bools, faced: Ints, old: OldTree | None) -> "Sides":
        """`precious` marks the lines that are split only as a last resort."""
        lines = np.hstack([geometry.points, *([old.exact_partitions(geometry)] if old else [])])
        x1, y1, x2, y2 = points = both_ways(lines)
        more = (0, len(x1) - len(faced))
        named, faced = np.pad(geometry.sectors.T.ravel(), more), np.pad(faced, more)
        a, b = y2 - y1, x1 - x2
        planes = np.array([a, b, -a * x1 - b * y1])
        divisor = np.gcd(a, b).clip(1) * np.where((a < 0) | ((a == 0) & (b < 0)), -1, 1)
        lowest = (planes // divisor)[:, ::2]
        order = np.lexsort(lowest)
        straight = np.zeros(len(order), np.int64)
        straight[order[1:]] = np.cumsum(np.diff(lowest[:, order]).any(axis=0))
        diagonal = (a != 0) & (b != 0)
        # A split diagonal is bent by rounding, and floors leak through the gap as slime trails.
        cost = SPLIT_COST * (1 + diagonal) * np.where(np.pad(precious.repeat(2), more), 4096, 1)
        length = np.sqrt(a * a + b * b).clip(1)
        spills = (named != faced) & (named[::2] == named[1::2]).repeat(2)
        return cls(
            points, planes / length, straight.repeat(2), diagonal, cost, named, faced, spills
        )


class Segs(Struct, frozen=True):
    """Pieces of sides. Their ends are not rounded until the tree is complete."""

    side: Ints
    points: Floats  # (4, segs)

    def take(self, which: Ints | Bools) -> "Segs":
        return Segs(self.side[which], self.points[:, which])


class Tree(Struct, frozen=True):
    """`depths[d]` has, for each set at depth d, the side that divides it, or -1 for a leaf.

    The nth divided set of a depth has sets 2n (in front) and 2n + 1 of the next as its children.
    Leaves are numbered depth by depth.
    """

    sides: Sides
    depths: list[Ints]
    segs: Segs
    leaf: Ints  # of each seg, ascending


def grow_tree(geometry: Geometry, precious: Bools, faced: Ints, old: OldTree | None) -> Tree:
    """With an `old` tree, the cuts that lead to its tricks are made again."""
    sides = Sides.of(geometry, precious, faced, old)
    real = np.flatnonzero(geometry.sectors.T.ravel() >= 0)
    real = real[(sides.points[:2, real] != sides.points[2:, real]).any(axis=0)]
    whole = Segs(real, sides.points[:, real].astype(float))
    depths, segs, leaf, _ = _grow(sides, whole, np.array([len(real)]), np.array([-1]), old)
    return Tree(sides, depths, segs, leaf)


def _grow(
    sides: Sides, segs: Segs, counts: Ints, tries: Ints, old: OldTree | None
) -> tuple[list[Ints], Segs, Ints, Ints]:
    """Divide sets until all are convex. The last result is the try that each leaf came from.

    A set's number in `tries` picks the order in which it is cut. It is -1 until one is needed.
    """
    nodes = np.full(len(counts), len(old.kept) - 1 if old else -1)  # in the old tree
    is_trial = bool(tries[0] >= 0)
    depths, leaves, sizes, sources = [], [], [], []
    limit, settled = LIMIT_REMOVING.max_records, 0
    while len(counts):
        if settled + len(segs.side) > limit and not is_trial:
            raise too_large(f"at least {settled + len(segs.side):,} segs", limit, NODES_FIX)
        kept = tries
        if not old and not is_trial:
            tries, kept = _best_tries(sides, segs, counts, tries)
        chosen = _choose(sides, segs, counts, tries)
        if old:
            nodes = _follow(old, nodes, sides, segs, counts)
            chosen = np.where(nodes < 0, chosen, len(sides.named) - 2 * (len(old.kept) - nodes))
            below = np.where(nodes[:, None] < 0, -1, old.children[nodes.clip(0)])
            nodes = below[chosen >= 0].ravel()
        convex = chosen < 0
        done = convex.repeat(counts)
        depths.append(chosen)
        leaves.append(segs.take(done))
        sizes.append(counts[convex])
        sources.append(tries[convex])
        settled += len(leaves[-1].side)
        segs, counts = _divide(sides, segs.take(~done), counts[~convex], chosen[~convex])
        tries = kept[~convex].repeat(2)
    segs = Segs(np.hstack([x.side for x in leaves]), np.hstack([x.points for x in leaves]))
    size = np.hstack(sizes)
    return depths, segs, np.arange(len(size)).repeat(size), np.hstack(sources)


def _best_tries(sides: Sides, segs: Segs, counts: Ints, tries: Ints) -> tuple[Ints, Ints]:
    """Cut each small set with a self-referencing line in many orders, and pick the best.

    A subsector that has only the outsides of such lines gets the floor from inside them. Which
    cuts lead to that shows too late for any one choice to avoid it. The second result is for the
    sets' halves, which search again if even the best order spills a floor.
    """
    starts = run_starts(counts)
    has_trick = np.logical_or.reduceat(sides.spills[segs.side], starts)
    due = np.flatnonzero(has_trick & (tries < 0) & (counts <= _SMALL_SET))
    if not len(due):
        return tries, tries
    sets = due.repeat(_TRIES)
    copies = segs.take(ranges(starts[sets], counts[sets]))
    _, cut, leaf, source = _grow(sides, copies, counts[sets], np.arange(len(sets)), None)
    is_true = sides.named[cut.side] == sides.faced[cut.side]
    spilled = sides.spills[cut.side] & (np.bincount(leaf, is_true) == 0)[leaf]
    length = np.floor(abs(cut.points[2:] - cut.points[:2]).sum(axis=0))
    spill = np.bincount(source[leaf], spilled * length).reshape(-1, _TRIES)
    tries, kept = tries.copy(), tries.copy()
    tries[due] = (spill * _SMALL_SET + np.bincount(source[leaf]).reshape(spill.shape)).argmin(
        axis=1
    )
    kept[due] = np.where(spill.min(axis=1) > 0, -1, tries[due])
    return tries, kept


def _follow(old: OldTree, nodes: Ints, sides: Sides, segs: Segs, counts: Ints) -> Ints:
    """For each set, the next kept node that has segs on both its sides, or a negative number."""
    first = len(sides.named) - 2 * len(old.kept)
    starts = run_starts(counts)
    while True:
        nodes = np.where(old.kept[nodes.clip(0)], nodes, -1)
        planes = sides.planes[:, first + 2 * nodes.clip(0)].repeat(counts, axis=1)
        front, back = (np.logical_or.reduceat(x, starts) for x in _place(planes, segs.points))
        idle = (nodes >= 0) & ~(front & back)
        if not idle.any():
            return nodes
        nodes[idle] = old.children[nodes[idle], back[idle].astype(int)]


def _divide(sides: Sides, segs: Segs, counts: Ints, chosen: Ints) -> tuple[Segs, Ints]:
    owner = np.arange(len(counts)).repeat(counts)
    partition = chosen[owner]
    front, back = _place(sides.planes[:, partition], segs.points)
    # Each seg in turn: its part in front if it has one, then its part behind.
    source, behind = np.nonzero(np.column_stack([front, back]))
    parts = segs.take(source)
    cut = np.flatnonzero((front & back)[source])
    x, y, starts_in_front = _crossings(sides, parts.side[cut], partition[source[cut]])
    moved = np.where(starts_in_front == (behind[cut] == 0), 2, 0)
    parts.points[moved, cut], parts.points[moved + 1, cut] = x, y
    child = 2 * owner[source] + behind
    return parts.take(np.argsort(child, kind="stable")), np.bincount(child)


def _crossings(sides: Sides, cut: Ints, partition: Ints) -> tuple[Floats, Floats, Bools]:
    """Where sides cross partitions, and whether each side starts in front of its partition."""
    # From the whole lines' exact coordinates, so that repeated splits add no error, and the two
    # sides of a line are split at the very same point.
    x1, y1, x2, y2 = sides.points[:, cut & ~1]
    px, py, qx, qy = sides.points[:, partition]
    start = (qy - py) * (x1 - px) - (qx - px) * (y1 - py)
    end = (qy - py) * (x2 - px) - (qx - px) * (y2 - py)
    x = x1 + (x2 - x1) * start / (start - end)
    y = y1 + (y2 - y1) * start / (start - end)
    return x, y, (start > end) != (cut & 1 == 1)


def _place(planes: Floats, points: Floats) -> tuple[Bools, Bools]:
    """Whether each seg has a part in front of its plane, and whether it has one behind."""
    a, b, c = planes
    x1, y1, x2, y2 = points
    start, end = a * x1, a * x2
    start += b * y1
    end += b * y2
    front = np.maximum(start, end) > TOLERANCE - c
    back = np.minimum(start, end) < -TOLERANCE - c
    # A seg along the partition goes to the side that it faces.
    along = ~(front | back)
    facing = a * (y2 - y1) >= b * (x2 - x1)
    return front | (along & facing), back | (along & ~facing)


def _choose(sides: Sides, segs: Segs, counts: Ints, tries: Ints) -> Ints:
    """For each run of `counts` segs, the side to divide it along, or -1 if it is convex."""
    owner = np.arange(len(counts)).repeat(counts)
    keys = owner * len(sides.straight) + sides.straight[segs.side]
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    candidates = segs.side[firsts]
    offered = np.bincount(owner[firsts], minlength=len(counts))
    first_candidate, first_seg = run_starts(offered), run_starts(counts)

    # A large set is offered an even sample of its lines, and more only if none of those will do.
    stride = -(-offered // _MOST_TRIED)
    sample = -(-offered // stride)
    chosen = np.full(len(counts), -1)
    for attempt in range(stride.max()):
        waiting = np.flatnonzero((chosen < 0) & (attempt < stride))
        if not len(waiting):
            break
        for sets in _batches(waiting, sample, counts):
            picks = np.arange(sample[sets].max())[:, None] * stride[sets] + attempt
            tried = candidates[first_candidate[sets] + picks % offered[sets]]
            members = segs.take(ranges(first_seg[sets], counts[sets]))
            chosen[sets] = _best(sides, tried, members, counts[sets], tries[sets])
    return chosen


def _batches(sets: Ints, tried: Ints, counts: Ints) -> list[Ints]:
    """Group sets that have about as many candidates, since each is padded to its group's most."""
    sets = sets[np.argsort(tried[sets], kind="stable")]
    batch = np.cumsum(tried[sets] * counts[sets]) // _PAIRS_AT_ONCE
    return np.split(sets, np.flatnonzero(np.diff(batch)) + 1)


def _best(sides: Sides, tried: Ints, segs: Segs, counts: Ints, tries: Ints) -> Ints:
    """`tried` has a column of candidates for each run of segs."""
    planes = sides.planes[:, tried]
    if len(counts) > 1:
        planes = planes.repeat(counts, axis=2)
    front, back = _place(planes, segs.points)
    starts = run_starts(counts)
    in_front = np.add.reduceat(front, starts, axis=1, dtype=np.int64)
    behind = np.add.reduceat(back, starts, axis=1, dtype=np.int64)
    cost = np.add.reduceat((front & back) * sides.split_cost[segs.side], starts, axis=1)
    cost += abs(in_front - behind) + DIAGONAL_COST * sides.diagonal[tried]
    named, faced = sides.named[segs.side], sides.faced[segs.side]
    if (astray := named != faced).any():
        # Such a seg needs one beside it that names the right sector, to go first in its subsector.
        key = np.arange(len(counts)).repeat(counts) << 16
        true = np.isin(key + named, (key + faced)[astray]) & ~astray
        for half in (front, back):
            lost, saved = (np.logical_or.reduceat(half & x, starts, axis=1) for x in (astray, true))
            cost += STRANDING_COST * (lost & ~saved)
        # A set's first try is the plain one. The others shuffle its lines by a hash.
        shuffle = (tries.clip(0) % _TRIES) * np.logical_or.reduceat(astray, starts)
        cost += (shuffle * 40503 * ((tried >> 1) + 7) ** 2 % 65521) % _SHUFFLE_COST
    cost[behind == 0] = _USELESS
    best, column = cost.argmin(axis=0), np.arange(len(counts))
    return np.where(cost[best, column] == _USELESS, -1, tried[best, column])
