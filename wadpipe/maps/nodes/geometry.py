"""A binary map's lines as arrays, which is all that nodes, BLOCKMAP and REJECT are built from."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from wadpipe.formats.maps.records import NO_SIDE, SECTOR, SIDEDEF, VERTEX, layout_of, records
from wadpipe.maps.indices import check_indices
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

_RAYS_AT_ONCE = 64


class Geometry(Struct, frozen=True):
    vertices: Ints  # (2, n): x and y, up to the last that a line uses
    ends: Ints  # (2, lines): the start and end vertex
    sectors: Ints  # (2, lines): the sector in front and the one behind, or -1
    points: Ints  # (4, lines): x1, y1, x2, y2
    sector_count: int

    @classmethod
    def read(cls, lumps: Mapping[str, bytes]) -> Self:
        """Raises WadpipeError for a bad index, and for a map with nothing in it."""
        layout = layout_of("LINEDEFS", "hexen" if "BEHAVIOR" in lumps else "doom")
        lines = records(lumps["LINEDEFS"], layout)
        side_sectors = records(lumps["SIDEDEFS"], SIDEDEF)["sector"].astype(np.int64)
        stored = records(lumps["VERTEXES"], VERTEX)
        count = SECTOR.count(lumps["SECTORS"])
        ends = np.array([lines["v1"], lines["v2"]], np.int64)
        sides = np.array([lines["front"], lines["back"]], np.int64)
        sides[sides == NO_SIDE] = -1
        check_indices(np.vstack([ends, sides]), side_sectors, len(stored), count, frontless=True)
        vertices = np.array([stored["x"], stored["y"]], np.int64)[:, : ends.max(initial=-1) + 1]
        points = np.vstack([vertices.take(each, axis=1) for each in ends])
        walls = points.compress((sides >= 0).any(axis=0), axis=1)
        if np.array_equal(walls[:2], walls[2:]):
            why, fix = "the player would have nowhere to stand", "draw a sector, or remove the map"
            raise WadpipeError(error(rules.EMPTY_MAP, "it has no walls", why=why, fix=fix))
        return cls(vertices, ends, np.append(side_sectors, -1)[sides], points, count)

    @property
    def side_points(self) -> Ints:
        return both_ways(self.points)

    def sectors_west_of(self, spots: Ints) -> Ints:
        """For each column (x, y), the sector of the first line met going west, or -1."""
        return np.append(self.sectors.T.ravel(), -1)[self.sides_west_of(spots)]

    def sides_west_of(self, spots: Ints) -> Ints:
        x1, y1, x2, y2 = self.points
        found = np.full(spots.shape[1], -1)
        for start in range(0, len(found), _RAYS_AT_ONCE):
            x, y = spots[:, start : start + _RAYS_AT_ONCE]
            ray, line = np.nonzero((y1 <= y[:, None]) != (y2 <= y[:, None]))
            # The ray runs just north of the spot, and so never through a vertex.
            rise = y2[line] - y1[line]
            hit = x1[line] + (x2[line] - x1[line]) * (y[ray] - y1[line]) / rise
            lean = (x2[line] - x1[line]) / rise
            order = np.lexsort((lean, hit, ray))
            order = order[hit[order] < x[ray[order]]]
            nearest = order[np.diff(ray[order], append=-1) != 0]
            side = (rise[nearest] < 0).astype(int)  # a northward line has its front to the east
            found[start + ray[nearest]] = 2 * line[nearest] + side
        return found


def both_ways(lines: Ints) -> Ints:
    """The ends of each side. Side 2n is the front of line n, and 2n + 1 is its back."""
    return np.stack([lines, lines[[2, 3, 0, 1]]], axis=2).reshape(4, -1)


def run_starts(counts: Ints) -> Ints:
    """Where each run begins, when runs of these lengths lie end to end."""
    return np.cumsum(counts) - counts


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Every `range(start, start + count)`, end to end."""
    return np.repeat(starts - run_starts(counts), counts) + np.arange(counts.sum())


def components(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` items, the lowest that it is linked to by a chain of the given pairs."""
    root = np.arange(count)
    while (apart := first != second).any():
        first, second = first[apart], second[apart]
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while ((higher := root[root]) != root).any():
            root = higher
        first, second = root[first], root[second]
    return root
