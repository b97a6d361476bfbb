"""Self-referencing and unclosed sectors, which make deep water and invisible bridges.

A subsector is in the sector of its first seg. Where some sides name a sector other than the one
that they face, the floor under a point therefore depends on how the tree happens to be cut.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
from msgspec import Struct

from wadpipe.formats.maps.records import NODE, SEG, SUBSECTOR, SUBSECTOR_BIT, VERTEX, records
from wadpipe.maps.nodes.geometry import Bools, Floats, Geometry, Ints, components, ranges
from wadpipe.maps.plan import has_extended_nodes
from wadpipe.model.diagnostic import WadpipeError

_ROUNDING = 2  # how far from its line, in map units, old builders leave the end of a split seg
_SLIP = 7  # more than any builder's error
_LINES_AT_ONCE = 32


def faced_sectors(geometry: Geometry) -> Ints:
    """For each side, the sector that the area in front of it belongs to.

    That is the one with the most wall round the area. A line with one sector on both sides counts
    only when nothing else does, and the outside of a ring of them faces whatever is around it.
    """
    named = geometry.sectors.T.ravel()
    x1, y1, x2, y2 = geometry.side_points
    ring = _rings(geometry)
    divides = (geometry.sectors[0] != geometry.sectors[1]).repeat(2) & (named >= 0)
    is_hole = np.bincount(ring, x1 * y2 - x2 * y1) >= 0  # an area's own outline runs clockwise
    afloat = np.flatnonzero(is_hole[ring] & (np.bincount(ring, divides)[ring] == 0) & (named >= 0))
    if len(afloat):
        order = afloat[np.lexsort((x1[afloat], ring[afloat]))]
        westmost = order[np.diff(ring[order], prepend=-1) > 0]
        around = geometry.sides_west_of(np.array([x1[westmost], y1[westmost]]))
        seen = around >= 0
        ring = components(len(ring), ring[westmost[seen]], ring[around[seen]])[ring]
    _, group = np.unique(ring * (geometry.sector_count + 1) + named, return_inverse=True)
    length = abs(x2 - x1) + abs(y2 - y1)
    wall = np.bincount(group, length * divides)[group]
    order = np.lexsort((is_hole[ring], named < 0, -wall, ring))
    best = order[np.diff(ring[order], prepend=-1) > 0]
    sector = np.zeros(len(ring), np.int64)
    sector[ring[best]] = named[best]
    return np.where((named < 0) | (length == 0), named, sector[ring])


def _rings(geometry: Geometry) -> Ints:
    """A number for each side, shared by those that lead on from each other round one area."""
    x1, y1, x2, y2 = geometry.side_points
    real = np.flatnonzero((x1 != x2) | (y1 != y2))
    dx, dy = (x2 - x1)[real], (y2 - y1)[real]
    slope = dy / (abs(dx) + abs(dy))  # rises with the angle, and unlike it is exact everywhere
    corner = (x1 * 0x10000 + y1)[real]
    order = np.lexsort((np.where(dx < 0, 2 - slope, slope), corner))
    leaving, corner = real[order], corner[order]
    first = np.searchsorted(corner, corner)
    after = np.arange(1, len(corner) + 1)
    after = np.where(after == np.searchsorted(corner, corner, "right"), first, after)
    # A side that arrives goes on along the next line anticlockwise from its own.
    return components(len(x1), leaving ^ 1, leaving[after])


class OldTree(Struct, frozen=True):
    """The nodes that a map came with. Its author played them, so they say what its tricks do."""

    partitions: Ints  # (4, nodes): x1, y1, x2, y2
    children: Ints  # (nodes, 2): in front and behind; a subsector's number is complemented
    sectors: Ints  # of each subsector
    kept: Bools  # the nodes above each subsector that a trick bears on

    @classmethod
    def read(cls, lumps: Mapping[str, bytes], geometry: Geometry, astray: Bools) -> Self | None:
        """None if it has no trick, or if its nodes are absent, damaged or older than its lines.

        `astray` marks the sides that name another sector than they face.
        """
        nodes, segs = records(lumps["NODES"], NODE), records(lumps["SEGS"], SEG)
        subsectors = records(lumps["SSECTORS"], SUBSECTOR)
        if not len(nodes) or len(subsectors) != len(nodes) + 1 or has_extended_nodes(lumps):
            return None
        first, count = (subsectors[field].astype(np.int64) for field in ("first", "count"))
        stored = np.column_stack([nodes["right"], nodes["left"]]).astype(np.int64)
        children = np.where(stored & SUBSECTOR_BIT, ~(stored ^ SUBSECTOR_BIT), stored)
        is_tree = np.array_equal(np.sort(children.ravel()), np.arange(-len(count), len(nodes) - 1))
        if not is_tree or count.min() < 1 or count.sum() > len(segs):
            return None
        if (first + count).max() > len(segs):
            return None
        segs = segs[ranges(first, count)]
        side = 2 * segs["line"].astype(np.int64) + (segs["side"] != 0)
        if not _fit(geometry, side, np.array([segs["v1"], segs["v2"]]), lumps["VERTEXES"]):
            return None
        leaf, named = np.arange(len(count)).repeat(count), geometry.sectors.T.ravel()[side]
        sectors = named[np.cumsum(count) - count]
        parent = np.full(2 * len(nodes) + 1, -1)  # complemented numbers count from its end
        parent[children] = np.arange(len(nodes))[:, None]
        kept = np.zeros(len(nodes), np.bool_)
        above = parent[~leaf[astray[side] | (named != sectors[leaf])]]
        while len(above := np.unique(above[(above >= 0) & ~kept[above]])):
            kept[above] = True
            above = parent[above]
        x, y, dx, dy = (nodes[field].astype(np.int64) for field in ("x", "y", "dx", "dy"))
        if not kept[-1] or not (dx | dy).all():
            return None
        return cls(np.array([x, y, x + dx, y + dy]), children, sectors, kept)

    def sectors_at(self, x: Floats, y: Floats) -> Ints:
        at = np.full(len(x), len(self.children) - 1)
        while len(going := np.flatnonzero(at >= 0)):
            behind = _ahead(self.partitions[:, at[going]], x[going], y[going]) <= 0
            at[going] = self.children[at[going], behind.astype(int)]
        return np.take(self.sectors, ~at)

    def exact_partitions(self, geometry: Geometry) -> Ints:
        """Each kept one moved onto the line that it was rounded from, which it would else cut."""
        exact = self.partitions.copy()
        lines = geometry.points[:, (geometry.points[:2] != geometry.points[2:]).any(axis=0)]
        low, high = np.minimum(lines[:2], lines[2:]), np.maximum(lines[:2], lines[2:])
        kept = np.flatnonzero(self.kept)
        for nodes in np.array_split(kept, -(-len(kept) // _LINES_AT_ONCE)):
            x1, y1, x2, y2 = self.partitions[:, nodes, None]
            gap = np.maximum(abs(_ahead(lines, x1, y1)), abs(_ahead(lines, x2, y2)))
            for axis, middle in enumerate([(x1 + x2) / 2, (y1 + y2) / 2]):
                gap += np.maximum(low[axis] - middle, middle - high[axis]).clip(0)
            near = gap.min(axis=1) <= _ROUNDING
            line, nodes = lines[:, gap.argmin(axis=1)[near]], nodes[near]
            agree = ((line[2:] - line[:2]) * (exact[2:, nodes] - exact[:2, nodes])).sum(axis=0) > 0
            exact[:, nodes] = np.where(agree, line, line[[2, 3, 0, 1]])
        return exact


def are_older_than_lines(lumps: Mapping[str, bytes]) -> bool:
    """Whether lines were drawn or moved after the nodes were built. Damage is another question."""
    try:
        geometry = Geometry.read(lumps)
    except WadpipeError:
        return False
    nodes, segs = records(lumps["NODES"], NODE), records(lumps["SEGS"], SEG)
    subsectors, stored = records(lumps["SSECTORS"], SUBSECTOR), records(lumps["VERTEXES"], VERTEX)
    first, count = (subsectors[field].astype(np.int64) for field in ("first", "count"))
    if has_extended_nodes(lumps) or not len(count) or count.sum() > len(segs):
        return False
    if (first + count).max() > len(segs) or not count.sum():
        return False
    drawn = ranges(first, count)  # picking whole records is many times slower than their fields
    line, *pair = (segs[field].take(drawn).astype(np.int64) for field in ("line", "v1", "v2"))
    ends = np.array(pair)
    if line.max() >= geometry.points.shape[1] or ends.max() >= len(stored):
        return False
    x, y = stored["x"].take(ends), stored["y"].take(ends)
    length = abs(geometry.points[2:] - geometry.points[:2]).sum(axis=0)
    bare = (length > _SLIP) & (geometry.sectors[0] != geometry.sectors[1])
    bare[segs["line"][segs["line"] < len(bare)]] = False  # a polyobject's need no subsector
    if bare.any() or abs(_ahead(geometry.points.take(line, axis=1), x, y)).max() > _SLIP:
        return True
    # A seg moves with its vertex, and then lies outside its subsector's box.
    children = np.hstack([nodes["right"], nodes["left"]]).astype(np.int64) - SUBSECTOR_BIT
    is_leaf = (children >= 0) & (children < len(count))
    boxes = np.tile([0x8000, -0x8000, -0x8000, 0x8000], (len(count), 1))
    every = np.vstack([nodes["right_box"], nodes["left_box"]])
    boxes[children[is_leaf]] = every.compress(is_leaf, axis=0)
    top, bottom, left, right = boxes.T.repeat(count, axis=1)
    return any(gap.max() > _SLIP for gap in (y - top, bottom - y, left - x, x - right))


def _fit(geometry: Geometry, side: Ints, ends: Ints, vertices: bytes) -> bool:
    """Whether the segs lie along their sides, and every line that divides has some."""
    stored = records(vertices, VERTEX)
    if side.max() >= geometry.sectors.size or ends.max() >= len(stored):
        return False
    lines = geometry.side_points[:, side]
    gap = abs(_ahead(lines, stored["x"][ends], stored["y"][ends]))
    needed = (geometry.sectors[0] != geometry.sectors[1]) & (
        geometry.points[:2] != geometry.points[2:]
    ).any(axis=0)
    needed[side >> 1] = False
    # Old builders lose a sliver here and there, and the errors of repeated splits add up.
    faults = np.count_nonzero(needed) + np.count_nonzero(gap.max(axis=0) > 2 * _ROUNDING)
    return bool(faults <= len(side) // 200 and (geometry.sectors.T.ravel()[side] >= 0).all())


def _ahead(lines: Ints, x: Floats | Ints, y: Floats | Ints) -> Floats:
    """How far in front of its line each point is."""
    x1, y1, x2, y2 = lines
    length = np.sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2).clip(1)
    distance: Floats = ((x - x1) * (y2 - y1) - (y - y1) * (x2 - x1)) / length
    return distance
