"""Growing a BSP tree, a whole depth at a time: NumPy is too slow to call for each node.

The arithmetic is IEEE addition, multiplication, division and square root, one operation at a time,
so that every platform makes the same choices.
"""

import numpy as np
from msgspec import Struct

from wadpipe.engine.targets import LIMIT_REMOVING
from wadpipe.maps.indices import NODES_FIX, too_large
from wadpipe.maps.nodes.geometry import Bools, Floats, Geometry, Ints, ranges, run_starts

# How far from a partition, in map units, a point still counts as on it. A split nearer than this
# to the end of a seg would be lost when its vertex is rounded to whole units.
TOLERANCE = 1 / 64
# What a partition costs, where each seg of difference between its two sides costs 1.
SPLIT_COST = 20
DIAGONAL_COST = 16
_MOST_TRIED = 128
_PAIRS_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache
_USELESS = np.iinfo(np.int64).max


class Sides(Struct, frozen=True):
    """Both sides of every line. Side 2n is the front of line n, and 2n + 1 is its back."""

    points: Ints  # (4, sides): x1, y1, x2, y2, with the side's sector on the right
    planes: Floats  # (3, sides): ax + by + c is the distance in front of the side
    straight: Ints  # equal for sides that lie on one straight line
    diagonal: Bools
    split_cost: Ints

    @classmethod
    def of(cls, geometry: Geometry, precious: Bools) -> "Sides":
        """`precious` marks the lines that are split only as a last resort."""
        both = geometry.points, geometry.points[[2, 3, 0, 1]]
        x1, y1, x2, y2 = points = np.stack(both, axis=2).reshape(4, -1)
        a, b = y2 - y1, x1 - x2
        planes = np.array([a, b, -a * x1 - b * y1])
        divisor = np.gcd(a, b).clip(1) * np.where((a < 0) | ((a == 0) & (b < 0)), -1, 1)
        lowest = (planes // divisor)[:, ::2]
        order = np.lexsort(lowest)
        straight = np.zeros(len(order), np.int64)
        straight[order[1:]] = np.cumsum(np.diff(lowest[:, order]).any(axis=0))
        diagonal = (a != 0) & (b != 0)
        # A split diagonal is bent by rounding, and floors leak through the gap as slime trails.
        cost = SPLIT_COST * (1 + diagonal) * np.where(precious.repeat(2), 4096, 1)
        length = np.sqrt(a * a + b * b).clip(1)
        return cls(points, planes / length, straight.repeat(2), diagonal, cost)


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


def grow_tree(geometry: Geometry, precious: Bools) -> Tree:
    sides = Sides.of(geometry, precious)
    has_length = (sides.points[:2] != sides.points[2:]).any(axis=0)
    real = np.flatnonzero((geometry.sectors.T.ravel() >= 0) & has_length)
    segs, counts = Segs(real, sides.points[:, real].astype(float)), np.array([len(real)])
    depths, leaves, sizes = [], [], []
    limit, settled = LIMIT_REMOVING.max_records, 0
    while len(counts):
        if settled + len(segs.side) > limit:
            raise too_large(f"at least {settled + len(segs.side):,} segs", limit, NODES_FIX)
        chosen = _choose(sides, segs, counts)
        convex = chosen < 0
        done = convex.repeat(counts)
        depths.append(chosen)
        leaves.append(segs.take(done))
        sizes.append(counts[convex])
        settled += len(leaves[-1].side)
        segs, counts = _divide(sides, segs.take(~done), counts[~convex], chosen[~convex])
    segs = Segs(np.hstack([x.side for x in leaves]), np.hstack([x.points for x in leaves]))
    size = np.hstack(sizes)
    return Tree(sides, depths, segs, np.arange(len(size)).repeat(size))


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


def _choose(sides: Sides, segs: Segs, counts: Ints) -> Ints:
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
            chosen[sets] = _best(sides, tried, members, counts[sets])
    return chosen


def _batches(sets: Ints, tried: Ints, counts: Ints) -> list[Ints]:
    """Group sets that have about as many candidates, since each is padded to its group's most."""
    sets = sets[np.argsort(tried[sets], kind="stable")]
    batch = np.cumsum(tried[sets] * counts[sets]) // _PAIRS_AT_ONCE
    return np.split(sets, np.flatnonzero(np.diff(batch)) + 1)


def _best(sides: Sides, tried: Ints, segs: Segs, counts: Ints) -> Ints:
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
    cost[behind == 0] = _USELESS
    best, column = cost.argmin(axis=0), np.arange(len(counts))
    return np.where(cost[best, column] == _USELESS, -1, tried[best, column])
