"""Growing a BSP tree, a whole depth at a time: NumPy is too slow to call for each node."""

import numpy as np
from msgspec import Struct

from wadpipe.engine.targets import Target
from wadpipe.maps.capacity import NODES_FIX, most_records, too_large
from wadpipe.maps.nodes.geometry import Bools, Floats, Geometry, Ints
from wadpipe.maps.nodes.partition import Segs, Sides, choose, place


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
    limit, settled = most_records(Target.LIMIT_REMOVING), 0
    while len(counts):
        if settled + len(segs.side) > limit:
            raise too_large(f"at least {settled + len(segs.side):,} segs", limit, NODES_FIX)
        chosen = choose(sides, segs, counts)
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
    front, back = place(sides.planes[:, partition], segs.points)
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
