"""Where a map's records lie, each as one point that a mapper can go to."""

from collections.abc import Sequence

import numpy as np

from wadpipe.formats.maps.records import Records
from wadpipe.model.grouping import grouped

Point = tuple[int, int]
Points = dict[int, Point]  # by the record's number
_Segment = Sequence[int]  # x1, y1, x2, y2


def points_of(chain: Sequence[Records], numbers: Records) -> Points:
    """`chain` is the records' table, then each that leads from it to the vertices.

    A record that is nowhere, such as a sidedef that no line uses, is left out.
    """
    found: Points = {}
    match chain:
        case [things]:
            xs, ys = (things[axis][numbers].tolist() for axis in "xy")
            found = dict(zip(numbers.tolist(), zip(xs, ys, strict=True), strict=True))
        case [lines, vertices]:
            found = {at: _middle(x) for at, x in _segments(numbers, lines[numbers], vertices)}
        case [_, lines, vertices]:
            for face in ("back", "front"):
                users = lines[np.isin(lines[face], numbers)]
                found |= {at: _middle(x) for at, x in _segments(users[face], users, vertices)}
        case [_, sides, lines, vertices]:
            sectors = np.append(sides["sector"].astype(np.int64), -1)  # the last is for no side
            walls = []
            for face in ("front", "back"):
                faced = sectors.take(lines[face], mode="clip")
                wanted = np.isin(faced, numbers)
                walls += _segments(faced[wanted], lines[wanted], vertices)
            found = {at: _inside(x) or _middle(x[0]) for at, x in grouped(walls).items()}
    return dict(sorted(found.items()))


def _segments(keys: Records, lines: Records, vertices: Records) -> list[tuple[int, _Segment]]:
    """Each line's ends, with its key. A line with one bad vertex shrinks to its other."""
    ends = np.stack([lines["v1"], lines["v2"]], axis=1)
    ends = np.where(ends < len(vertices), ends, ends[:, ::-1])
    placed = ends[:, 0] < len(vertices)
    points = vertices[ends[placed]]
    rows = np.stack([points["x"], points["y"]], axis=2).reshape(-1, 4)
    return list(zip(keys[placed].tolist(), rows.tolist(), strict=True))


def _middle(segment: _Segment) -> Point:
    x1, y1, x2, y2 = segment
    return (x1 + x2) // 2, (y1 + y2) // 2


def _inside(outline: Sequence[_Segment]) -> Point | None:
    """The centre of a ring or an L lies outside it, so this takes a stretch across the sector.

    A line within the sector is listed for both of its sides, and so leaves the count even.
    """
    corners = sorted({y for segment in outline for y in segment[1::2]})
    # Level with a corner, the stretch could run along a wall.
    y = sum(_widest(corners, 1)) // 2 if len(corners) > 1 else corners[0]
    crossings = sorted(
        x1 + (y - y1) * (x2 - x1) / (y2 - y1) for x1, y1, x2, y2 in outline if (y1 > y) != (y2 > y)
    )
    if not crossings or len(crossings) % 2:
        return None  # the sector is not closed
    return round(sum(_widest(crossings, 2)) / 2), int(y)


def _widest(edges: Sequence[float], step: int) -> tuple[float, float]:
    return max(zip(edges[::step], edges[1::step], strict=False), key=lambda x: x[1] - x[0])
