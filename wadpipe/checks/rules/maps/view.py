"""Count the visplanes that vanilla's renderer needs for one view, by following it.

A set of the screen's columns is an integer with a bit for each. The engine's fixed-point rounding
is not copied, so a count can be out by a few.
"""

import math
import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from wadpipe.formats.maps.records import (
    LINEDEF,
    NODE,
    SECTOR,
    SEG,
    SIDEDEF,
    SUBSECTOR,
    SUBSECTOR_BIT,
    TWO_SIDED,
    VERTEX,
)

_WIDTH, _HEIGHT, _EYE = 320, 168, 41  # the view above the status bar
_FOCUS = _WIDTH / 2
# A view meets few of a map's records, so they are read one by one.
_NODE = struct.Struct("<12h2H")  # its line, two boxes and two children
_SEG, _SUBSECTOR = SEG.reader("v1", "v2", "line", "side"), SUBSECTOR.reader("count", "first")
_LINEDEF, _SIDEDEF = LINEDEF.reader("flags", "front", "back"), SIDEDEF.reader("sector")
_SECTOR = SECTOR.reader("floor", "ceiling", "floor_flat", "ceiling_flat", "light")
_point = VERTEX.reader("x", "y").unpack_from


class Sector(NamedTuple):
    floor: int
    ceiling: int
    floor_flat: bytes
    ceiling_flat: bytes
    light: int


Start = tuple[int, int, int]  # x, y and degrees
Ends = tuple[float, float, float, float]  # of a line: how far ahead each is, and to the right
Wall = tuple[int, Ends, Sector | None]  # a run of columns in which a seg shows, and what is behind
Seen = tuple[Sector, list[Wall]]  # a subsector


def count_visplanes(lumps: Mapping[str, bytes], start: Start, sky: bytes, enough: int) -> int:
    """For a player who stands there. A count of at most `enough` may be overstated."""
    if not (seen := list(_Walk(lumps, start).subsectors())):
        return 0
    eye = min(seen[0][0].floor + _EYE, seen[0][0].ceiling - 4)
    rough = _count(seen, eye, sky, None)
    return rough if rough <= enough else _count(seen, eye, sky, _Clips(eye))


class _Walk:
    """Through the nodes from near to far, until solid walls fill the screen."""

    def __init__(self, lumps: Mapping[str, bytes], start: Start) -> None:
        self._lumps, (self._x, self._y, angle) = lumps, start
        self._cos, self._sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self._open = (1 << _WIDTH) - 1
        self._sectors: dict[int, Sector] = {}

    def subsectors(self) -> Iterator[Seen]:
        nodes, x, y = self._lumps["NODES"], self._x, self._y
        count, unread = len(nodes) // NODE.itemsize, len(self._lumps["SEGS"]) // SEG.itemsize
        waiting: list[tuple[int, tuple[int, ...]]] = [(count - 1 if count else SUBSECTOR_BIT, ())]
        while waiting and self._open and count >= 0 <= unread:  # damaged nodes may loop
            child, box = waiting.pop()
            if box and not self._shows(*box):
                continue
            while child < SUBSECTOR_BIT and (count := count - 1) >= 0:
                row = _NODE.unpack_from(nodes, child * NODE.itemsize)
                side = (y - row[1]) * row[2] >= (x - row[0]) * row[3]
                waiting.append((row[13 - side], row[4:8] if side else row[8:12]))
                child = row[12 + side]
            if child >= SUBSECTOR_BIT:
                at = (child - SUBSECTOR_BIT) * SUBSECTOR.itemsize
                size, first = _SUBSECTOR.unpack_from(self._lumps["SSECTORS"], at)
                unread -= size
                yield from self._subsector(first, first + size)

    def _shows(self, top: int, bottom: int, left: int, right: int) -> bool:
        xs, ys = (left - self._x, right - self._x), (top - self._y, bottom - self._y)
        column, row = (xs[0] < 0) + (xs[1] <= 0), (ys[0] > 0) + (ys[1] >= 0)
        if column == row == 1:
            return True
        a, b, c, d = _OUTLINES[row][column]
        return bool(self._open & _span(*self._turned(xs[a], ys[b], xs[c], ys[d])))

    def _turned(self, x1: int, y1: int, x2: int, y2: int) -> Ends:
        cos, sin = self._cos, self._sin
        return x1 * cos + y1 * sin, x1 * sin - y1 * cos, x2 * cos + y2 * sin, x2 * sin - y2 * cos

    def _subsector(self, first: int, stop: int) -> list[Seen]:
        lumps, x, y = self._lumps, self._x, self._y
        segs, points = lumps["SEGS"][first * SEG.itemsize : stop * SEG.itemsize], lumps["VERTEXES"]
        front, walls = None, list[Wall]()
        for v1, v2, line, side in _SEG.iter_unpack(segs):
            (x1, y1), (x2, y2) = _point(points, 4 * v1), _point(points, 4 * v2)
            x1, y1, x2, y2 = x1 - x, y1 - y, x2 - x, y2 - y
            if front and y1 * x2 <= y2 * x1:
                continue  # it faces away
            ends = self._turned(x1, y1, x2, y2)
            columns = self._open & _span(*ends)
            if front and not columns:
                continue
            flags, *sides = _LINEDEF.unpack_from(lumps["LINEDEFS"], line * LINEDEF.itemsize)
            front = front or self._sector(sides[side & 1])
            back = self._sector(sides[~side & 1]) if columns and flags & TWO_SIDED else None
            if not back or back.ceiling <= front.floor or back.floor >= front.ceiling:
                self._open &= ~columns
            while columns and back != front:
                run = columns & ~(columns + (columns & -columns))
                walls.append((run, ends, back))
                columns ^= run
        return [(front, walls)] if front else []

    def _sector(self, side: int) -> Sector:
        [number] = _SIDEDEF.unpack_from(self._lumps["SIDEDEFS"], side * SIDEDEF.itemsize)
        if number not in self._sectors:
            row = _SECTOR.unpack_from(self._lumps["SECTORS"], number * SECTOR.itemsize)
            below, above = row[2].partition(b"\0")[0].upper(), row[3].partition(b"\0")[0].upper()
            self._sectors[number] = Sector(row[0], row[1], below, above, row[4])
        return self._sectors[number]


# The two corners between which a box shows, from each place round it.
_OUTLINES = (
    ((1, 0, 0, 1), (1, 0, 0, 0), (1, 1, 0, 0)),
    ((0, 0, 0, 1), (0, 0, 0, 0), (1, 1, 1, 0)),
    ((0, 0, 1, 1), (0, 1, 1, 1), (0, 1, 1, 0)),
)


def _span(z1: float, x1: float, z2: float, x2: float) -> int:
    """The columns of a line that runs from left to right on the screen."""
    if z1 * x2 <= z2 * x1:
        return 0
    if z1 + x1 <= 0 < z2 + x2:
        first = 0
    elif abs(x1) < z1:
        first = math.ceil(_FOCUS * (1 + x1 / z1))
    else:
        return 0
    stop = math.ceil(_FOCUS * (1 + x2 / z2)) if abs(x2) < z2 else _WIDTH
    return (1 << stop) - (1 << first) if stop > first else 0


def _count(seen: list[Seen], eye: int, sky: bytes, clips: "_Clips | None") -> int:
    """A plane is split when a wall would mark columns of it again. With no `clips`, all count."""
    total, firsts = 0, dict[object, list[int]]()
    for front, walls in seen:
        is_sky = front.ceiling_flat == sky
        above = front.ceiling, front.ceiling_flat, front.light
        below = front.floor, front.floor_flat, front.light
        shown = [front.ceiling > eye or is_sky, front.floor < eye]
        planes = [
            firsts.setdefault(sky if key[1] == sky else key, [0]) if shows else None
            for key, shows in zip((above, below), shown, strict=True)
        ]
        for wall in walls:
            marks, top, (columns, _, back) = shown, front.ceiling, wall
            if back and back.ceiling > front.floor and back.floor < front.ceiling:
                top = back.ceiling if is_sky and back.ceiling_flat == sky else top
                marks = [
                    shown[0] and (top, *above[1:]) != (back.ceiling, back.ceiling_flat, back.light),
                    shown[1] and below != (back.floor, back.floor_flat, back.light),
                ]
            used = clips.draw(wall, top, front.floor, marks) if clips else (columns, columns)
            for at, plane in enumerate(planes):
                if plane and marks[at]:
                    if plane[0] & columns:
                        plane = planes[at] = [0]
                        total += 1
                    plane[0] |= used[at]
    return total + len(firsts)


class _Clips:
    """The rows of each column that nearer walls and planes have not covered."""

    def __init__(self, eye: int) -> None:
        self._eye, self._tops, self._bottoms = eye, [-1] * _WIDTH, [_HEIGHT] * _WIDTH

    def draw(self, wall: Wall, top: int, bottom: int, marks: list[bool]) -> tuple[int, int]:
        """The columns in which some ceiling shows, and some floor."""
        (columns, (z1, x1, z2, x2), back), eye = wall, self._eye
        tops, bottoms, ceiling, floor, middle = self._tops, self._bottoms, 0, 0, _HEIGHT / 2
        area = z1 * x2 - z2 * x1
        for x in range((columns & -columns).bit_length() - 1, columns.bit_length()):
            scale = (_FOCUS * (x2 - x1) - (x - _FOCUS) * (z2 - z1)) / area
            high = max(math.ceil(middle - (top - eye) * scale), tops[x] + 1)
            low = min(math.floor(middle - (bottom - eye) * scale), bottoms[x] - 1)
            ceiling |= (tops[x] + 1 < min(high, bottoms[x])) << x
            floor |= (max(low, tops[x]) + 1 < bottoms[x]) << x
            if not back:
                continue
            if back.ceiling < top:
                edge = math.floor(middle - (back.ceiling - eye) * scale)
                tops[x] = max(min(edge, bottoms[x] - 1), high - 1)
            elif marks[0]:
                tops[x] = high - 1
            if back.floor > bottom:
                edge = math.ceil(middle - (back.floor - eye) * scale)
                bottoms[x] = min(max(edge, tops[x] + 1), low + 1)
            elif marks[1]:
                bottoms[x] = low + 1
        return ceiling, floor
