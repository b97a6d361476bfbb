"""Count the visplanes and drawsegs that vanilla's renderer needs for one view, by following it.

A set of the screen's columns is an integer with a bit for each. Columns come from the engine's own
coarse angles. Its rounding of rows is not copied, so a count of visplanes can be out by a few.
"""

import math
import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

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

MAX_VISPLANES, MAX_DRAWSEGS, MAX_SOLIDSEGS = 128, 256, 32
EYE = 41  # above the floor
_WIDTH, _HEIGHT = 320, 168  # the view above the status bar
_FOCUS = _WIDTH / 2
# A view meets few of a map's records, so they are read one by one.
_NODE = struct.Struct("<12h2H")  # its line, two boxes and two children
_SEG, _SUBSECTOR = SEG.reader("v1", "v2", "line", "side"), SUBSECTOR.reader("count", "first")
_LINEDEF = LINEDEF.reader("flags", "front", "back")
_SIDEDEF = struct.Struct("<4xB7xB7xB7xH")  # the first letter of each texture, and the sector
_NONE = ord("-")
_SECTOR = SECTOR.reader("floor", "ceiling", "floor_flat", "ceiling_flat", "light")
_point = VERTEX.reader("x", "y").unpack_from

# Angles have 32 bits, and the engine's tables take the top 13 of them.
_TURN, _HALF, _QUARTER, _FINE_SHIFT, _SLOPES = 2**32, 2**31, 2**30, 19, 2048
_ANGLE_OF_SLOPE: list[int] = (
    (np.arctan(np.arange(_SLOPES + 1) / _SLOPES) * _HALF / np.pi).astype(np.int64).tolist()
)


def _columns_by_angle() -> list[int]:
    """From a quarter turn to the right to a quarter turn to the left (R_InitTextureMapping)."""
    tangents = (np.tan((np.arange(4096) - 2047.5) * np.pi / 4096) * 2**16).astype(np.int64)
    focal_length = (_WIDTH // 2 << 32) // tangents[3072]
    columns = _WIDTH // 2 - (tangents * focal_length >> 32)
    return list(columns.clip(0, _WIDTH).tolist())


_COLUMN_OF_ANGLE = _columns_by_angle()
_EDGE = (_COLUMN_OF_ANGLE.index(0) << _FINE_SHIFT) - _QUARTER  # of the view, on either hand


class Sector(NamedTuple):
    floor: int
    ceiling: int
    floor_flat: bytes
    ceiling_flat: bytes
    light: int


class View(NamedTuple):
    visplanes: int
    drawsegs: int  # that it would take to draw everything
    holes: dict[int, int]  # the pixels that are lost for want of drawsegs, by linedef
    solidsegs: int = 0  # the most at one time


Start = tuple[int, int, int]  # x, y and degrees
# A run of columns in which a seg shows, and which takes one drawseg. Then the seg's ends as from
# the player, the sector behind it, its linedef's number and its sidedef.
Wall = tuple[int, tuple[int, int, int, int], Sector | None, int, tuple[int, ...]]
Seen = tuple[Sector, list[Wall]]  # a subsector


def view_from(lumps: Mapping[str, bytes], start: Start, sky: bytes, enough: int) -> View:
    """For a player who stands there. A count of at most `enough` visplanes may be overstated."""
    walk = _Walk(lumps, start)
    if not (seen := list(walk.subsectors())):
        return View(0, 0, {})
    eye = min(seen[0][0].floor + EYE, seen[0][0].ceiling - 4)
    view = _draw(seen, eye, sky, None)
    if view.visplanes > enough or view.drawsegs > MAX_DRAWSEGS:
        view = _draw(seen, eye, sky, _Clips(eye, start[2]))
    return view._replace(solidsegs=walk.solidsegs)


class _Walk:
    """Through the nodes from near to far, until solid walls fill the screen."""

    def __init__(self, lumps: Mapping[str, bytes], start: Start) -> None:
        self._lumps, (self._x, self._y, degrees) = lumps, start
        self._facing = degrees * _TURN // 360
        self._open = (1 << _WIDTH) - 1
        self._listed = self.solidsegs = 2  # what lies off each side of the screen
        self._sectors = _Sectors(lumps["SECTORS"])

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
                side = _is_behind(x - row[0], y - row[1], row[2], row[3])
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
        columns = self._span(xs[a], ys[b], xs[c], ys[d])
        return columns is None or bool(self._open & columns)

    def _span(self, x1: int, y1: int, x2: int, y2: int) -> int | None:
        """The columns of a line, or None if it does not run from left to right (R_AddLine)."""
        left, right = _angle(x1, y1) - self._facing, _angle(x2, y2) - self._facing
        span = (left - right) % _TURN
        if span >= _HALF:
            return None
        past_left = (left + _EDGE) % _TURN - 2 * _EDGE
        past_right = (_EDGE - right) % _TURN - 2 * _EDGE
        if past_left >= span or past_right >= span:
            return 0
        first = 0 if past_left > 0 else _COLUMN_OF_ANGLE[(left + _QUARTER) % _TURN >> _FINE_SHIFT]
        if past_right > 0:
            return (1 << _WIDTH) - (1 << first)
        stop = _COLUMN_OF_ANGLE[(right + _QUARTER) % _TURN >> _FINE_SHIFT]
        return (1 << stop) - (1 << first) if stop > first else 0

    def _subsector(self, first: int, stop: int) -> list[Seen]:
        lumps, x, y = self._lumps, self._x, self._y
        segs, points = lumps["SEGS"][first * SEG.itemsize : stop * SEG.itemsize], lumps["VERTEXES"]
        front, walls = None, list[Wall]()
        for v1, v2, line, side in _SEG.iter_unpack(segs):
            (x1, y1), (x2, y2) = _point(points, 4 * v1), _point(points, 4 * v2)
            ends = x1, y1, x2, y2 = x1 - x, y1 - y, x2 - x, y2 - y
            faces_away = y1 * x2 < y2 * x1
            columns = 0 if faces_away else self._open & (self._span(x1, y1, x2, y2) or 0)
            if front and not columns:
                continue
            flags, *sides = _LINEDEF.unpack_from(lumps["LINEDEFS"], line * LINEDEF.itemsize)
            near = _SIDEDEF.unpack_from(lumps["SIDEDEFS"], sides[side & 1] * SIDEDEF.itemsize)
            front, back = front or self._sectors[near[3]], None
            if columns and flags & TWO_SIDED:
                far = _SIDEDEF.unpack_from(lumps["SIDEDEFS"], sides[~side & 1] * SIDEDEF.itemsize)
                back = self._sectors[far[3]]
            if not back or back.ceiling <= front.floor or back.floor >= front.ceiling:
                self._fill(columns)
            elif back == front and near[2] == _NONE:
                continue  # there is nothing to draw
            while columns:
                run = columns & ~(columns + (columns & -columns))
                walls.append((run, ends, back, line, near))
                columns ^= run
        self.solidsegs = max(self.solidsegs, self._listed)
        return [(front, walls)] if front else []

    def _fill(self, columns: int) -> None:
        """The engine lists the runs of filled columns (R_ClipSolidWallSegment).

        Whenever it joins some, it copies one entry too many, which stays in the list.
        """
        before, after = self._open, self._open & ~columns
        more = (after & ~(after << 1)).bit_count() - (before & ~(before << 1)).bit_count()
        self._open, self._listed = after, self._listed + (more + 1 if more < 0 else more)


class _Sectors(dict[int, Sector]):
    """Each is read when it is first met."""

    def __init__(self, lump: bytes) -> None:
        self._lump = lump

    def __missing__(self, number: int) -> Sector:
        row = _SECTOR.unpack_from(self._lump, number * SECTOR.itemsize)
        below, above = row[2].partition(b"\0")[0].upper(), row[3].partition(b"\0")[0].upper()
        self[number] = sector = Sector(row[0], row[1], below, above, row[4])
        return sector


# The two corners between which a box shows, from each place round it.
_OUTLINES = (
    ((1, 0, 0, 1), (1, 0, 0, 0), (1, 1, 0, 0)),
    ((0, 0, 0, 1), (0, 0, 0, 0), (1, 1, 1, 0)),
    ((0, 0, 1, 1), (0, 1, 1, 1), (0, 1, 1, 0)),
)


def _is_behind(x: int, y: int, dx: int, dy: int) -> bool:
    """Of a point and a line through the origin. R_PointOnSide decides for a point on the line."""
    if not dx:
        return dy > 0 if x <= 0 else dy < 0
    if not dy:
        return dx < 0 if y <= 0 else dx > 0
    return y * dx >= x * dy


def _angle(x: int, y: int) -> int:
    """As R_PointToAngle finds it, though not brought within one turn."""
    across, up = abs(x), abs(y)
    if across > up:
        angle = _ANGLE_OF_SLOPE[up * _SLOPES // across]
        if x >= 0:
            return angle if y >= 0 else -angle
        return _HALF - 1 - angle if y >= 0 else _HALF + angle
    if not up:
        return 0
    angle = _ANGLE_OF_SLOPE[across * _SLOPES // up]
    if x >= 0:
        return _QUARTER - 1 - angle if y >= 0 else angle - _QUARTER
    return _QUARTER + angle if y >= 0 else -_QUARTER - 1 - angle


def _draw(seen: list[Seen], eye: int, sky: bytes, clips: "_Clips | None") -> View:
    """A plane is split when a wall would mark columns of it again. With no `clips`, all count.

    Once the drawsegs are used up, walls split no more planes, but each subsector still asks for
    its own two (R_StoreWallRange and R_Subsector).
    """
    splits, drawsegs, firsts, holes = 0, 0, dict[object, list[int]](), dict[int, int]()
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
            drawsegs += 1
            marks, top, (columns, _, back, line, _) = shown, front.ceiling, wall
            if back and is_sky and back.ceiling_flat == sky:
                top = back.ceiling
            if back and back.ceiling > front.floor and back.floor < front.ceiling:
                marks = [
                    shown[0] and (top, *above[1:]) != (back.ceiling, back.ceiling_flat, back.light),
                    shown[1] and below != (back.floor, back.floor_flat, back.light),
                ]
            if drawsegs > MAX_DRAWSEGS:
                if clips and (pixels := clips.cover(wall, top, front.floor, marks)):
                    holes[line] = holes.get(line, 0) + pixels
                continue
            used = clips.draw(wall, top, front.floor, marks) if clips else (columns, columns)
            for at, plane in enumerate(planes):
                if plane and marks[at]:
                    if plane[0] & columns:
                        plane = planes[at] = [0]
                        splits += 1
                    plane[0] |= used[at]
    return View(splits + len(firsts), drawsegs, holes)


class _Clips:
    """The rows of each column that nearer walls and planes have not covered."""

    def __init__(self, eye: int, degrees: int) -> None:
        self._eye, self._tops, self._bottoms = eye, [-1] * _WIDTH, [_HEIGHT] * _WIDTH
        self._cos, self._sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def cover(self, wall: Wall, top: int, bottom: int, marks: list[bool]) -> int:
        """Draw a wall, and count the pixels that it and its planes fill."""
        columns, _, _, _, (_, _, middle, _) = wall
        before = self._uncovered(columns)
        if not before:
            return 0
        self.draw(wall, top, bottom, marks)
        return before if middle != _NONE else before - self._uncovered(columns)

    def _uncovered(self, columns: int) -> int:
        return sum(max(self._bottoms[x] - self._tops[x] - 1, 0) for x in _each(columns))

    def draw(self, wall: Wall, top: int, bottom: int, marks: list[bool]) -> tuple[int, int]:
        """The columns in which some ceiling shows, and some floor."""
        columns, (east1, north1, east2, north2), back, _, (upper, lower, _, _) = wall
        eye = self._eye
        # How far ahead each end is, and how far to the right.
        z1, x1 = east1 * self._cos + north1 * self._sin, east1 * self._sin - north1 * self._cos
        z2, x2 = east2 * self._cos + north2 * self._sin, east2 * self._sin - north2 * self._cos
        tops, bottoms, ceiling, floor, middle = self._tops, self._bottoms, 0, 0, _HEIGHT / 2
        area = max(north1 * east2 - north2 * east1, 1)  # 0 if the player stands on its line
        for x in _each(columns):
            scale = (_FOCUS * (x2 - x1) - (x - _FOCUS) * (z2 - z1)) / area
            scale = min(max(scale, 1 / 256), 64)  # as R_ScaleFromGlobalAngle limits it
            high = max(math.ceil(middle - (top - eye) * scale), tops[x] + 1)
            low = min(math.floor(middle - (bottom - eye) * scale), bottoms[x] - 1)
            ceiling |= (tops[x] + 1 < min(high, bottoms[x])) << x
            floor |= (max(low, tops[x]) + 1 < bottoms[x]) << x
            if not back:
                continue
            if back.ceiling < top and upper != _NONE:
                edge = math.floor(middle - (back.ceiling - eye) * scale)
                tops[x] = max(min(edge, bottoms[x] - 1), high - 1)
            elif marks[0]:
                tops[x] = high - 1
            if back.floor > bottom and lower != _NONE:
                edge = math.ceil(middle - (back.floor - eye) * scale)
                bottoms[x] = min(max(edge, tops[x] + 1), low + 1)
            elif marks[1]:
                bottoms[x] = low + 1
        return ceiling, floor


def _each(run: int) -> range:
    return range((run & -run).bit_length() - 1, run.bit_length())
