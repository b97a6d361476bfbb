"""Wolfenstein's cells as Doom lines and sectors.

Each cell is cut into five by five pieces, and each piece is solid, open, or part of something
that rises. A line is then any border between two unlike pieces.

A door with no wall at one side fills its cell, so that nobody can walk round it. Pushwalls that
touch open, and count as secrets, one by one. Sound zones are not needed, since shut doors stop
sound in Doom.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wadpipe.formats.maps import records
from wadpipe.formats.maps.wolf import SIZE
from wadpipe.maps.nodes.geometry import components
from wadpipe.maps.wolf import tables
from wadpipe.maps.wolf.grid import OUTSIDE, STEPS, Doorway, Grid, Place, Pushwall, Wall, neighbours

CELL = 128
_CUTS = (0, 16, 56, 72, 112)  # the middle piece is as thick as a door
_PIECES = len(_CUTS)
_HEIGHT = 128
_LIGHT = 192
_SECRET_SECTOR = 9
_BLOCKING, _DRAWN_AS_WALL = 0x01, 0x20

Face = tuple[Place, Place]  # the cell where one stands, and the wall's cell
Point = tuple[int, int]


class _Area(NamedTuple):
    """A sector. One with a special is shut, and rises when one of its faces is used."""

    special: int = 0
    front: str = "-"
    back: str = "-"
    secret: bool = False


class _Side(NamedTuple):
    """What a line needs besides its ends. Neighbours with equal sides become one line."""

    flags: int
    special: int
    texture: str
    front: int
    back: int | None = None


class _Plan:
    """The pieces, with a ring of cells round the level to close its open borders.

    A piece holds the number of its area, or, complemented, the number of its wall.
    """

    def __init__(self, grid: Grid) -> None:
        self._wall_numbers: dict[Wall, int] = {}
        self.areas = [_Area()]  # 0 stands for open floor until it is divided into rooms
        cells = np.full((SIZE + 2, SIZE + 2), self._solid(OUTSIDE), np.int32)
        cells[1:-1, 1:-1].flat[:] = [
            self._solid(cell) if isinstance(cell, Wall) else 0 for cell in grid.cells.values()
        ]
        self.pieces = cells.repeat(_PIECES, 0).repeat(_PIECES, 1)
        blocks = {place for place in grid.cells if _is_block(grid, place)}
        for place, cell in grid.cells.items():
            if isinstance(cell, Doorway | Pushwall):
                touching = [beside in blocks for beside in neighbours(place)]
                self._shut(self._pieces_of(place), cell, touching if place in blocks else None)
        self._divide_into_rooms()
        self.walls = list(self._wall_numbers)

    def _solid(self, wall: Wall) -> int:
        return ~self._wall_numbers.setdefault(wall, len(self._wall_numbers))

    def _pieces_of(self, place: Place) -> NDArray[np.int32]:
        x, y = (place[0] + 1) * _PIECES, (place[1] + 1) * _PIECES
        return self.pieces[y : y + _PIECES, x : x + _PIECES]

    def _shut(
        self, pieces: NDArray[np.int32], cell: Doorway | Pushwall, touching: list[bool] | None
    ) -> None:
        number = len(self.areas)
        if isinstance(cell, Pushwall):
            self.areas.append(_Area(tables.PUSHWALL_SPECIAL, cell.texture, cell.texture, True))
            post = self._solid(Wall(cell.texture))
        else:
            self.areas.append(_Area(cell.door.special, cell.door.front, cell.door.back))
            if touching is None:
                (pieces.T if cell.east_west else pieces)[_PIECES // 2] = number
                return
            post = self._solid(Wall(cell.door.jamb))
        pieces[:] = number
        if isinstance(cell, Doorway):
            pieces[:: _PIECES - 1, :: _PIECES - 1] = post
        # A door rises only to its lowest neighbour's ceiling, so two must never touch. The gap
        # between them is hidden behind posts, and has room for the player: from inside the first
        # door, that one's own line would swallow the use key.
        edges = (pieces[0], pieces[:, -1], pieces[-1], pieces[:, 0])
        for edge, touches in zip(edges, touching or (), strict=True):
            if touches:
                edge[:] = post
                edge[1:-1] = 0

    def _divide_into_rooms(self) -> None:
        """Give each connected stretch of floor its own sector, so that shut doors stop sound."""
        floor = self.pieces == 0  # the ring of walls keeps it off the edges
        east, south = (np.flatnonzero(floor & np.roll(floor, -1, axis)) for axis in (1, 0))
        pairs = np.hstack([east, south]), np.hstack([east + 1, south + len(floor)])
        rooms, room = np.unique(components(floor.size, *pairs)[floor.ravel()], return_inverse=True)
        self.pieces[floor] = len(self.areas) + room
        self.areas += [_Area()] * len(rooms)


def _is_block(grid: Grid, place: Place) -> bool:
    """Whether the whole cell rises. A thin door needs two walls, or one could walk round it."""
    cell = grid[place]
    if not isinstance(cell, Doorway):
        return isinstance(cell, Pushwall)
    sides = neighbours(place)[0 if cell.east_west else 1 :: 2]
    return not all(isinstance(grid[side], Wall) for side in sides)


def centre(place: Place) -> Point:
    return CELL * place[0] + CELL // 2, CELL * (SIZE - 1 - place[1]) + CELL // 2


def build_geometry(grid: Grid, added_exit: Face | None) -> dict[str, bytes]:
    """The LINEDEFS, SIDEDEFS, VERTEXES and SECTORS of a level."""
    plan = _Plan(grid)
    vertices: dict[Point, int] = {}
    lines: list[tuple[int, ...]] = []
    sides: list[tuple[int, int, str, str, str, int]] = []
    for start, end, side in _lines(plan, grid, added_exit):
        ends = [vertices.setdefault(point, len(vertices)) for point in (start, end)]
        back = records.NO_SIDE if side.back is None else len(sides) + 1
        lines.append((*ends, side.flags, side.special, 0, len(sides), back))
        # Textures are anchored to the grid, so that a face cut into pieces shows no seam.
        axis = 0 if start[1] == end[1] else 1
        offset = (start[axis] if end > start else -start[axis]) % CELL
        if side.back is None:
            sides.append((offset, 0, "-", "-", side.texture, side.front - 1))
        else:
            sides.append((offset, 0, side.texture, "-", "-", side.front - 1))
            sides.append((0, 0, "-", "-", "-", side.back - 1))
    return {
        "LINEDEFS": np.array(lines, records.LINEDEF).tobytes(),
        "SIDEDEFS": np.array(sides, records.SIDEDEF).tobytes(),
        "VERTEXES": np.array(list(vertices), records.VERTEX).tobytes(),
        "SECTORS": np.array(list(map(_sector, plan.areas[1:])), records.SECTOR).tobytes(),
    }


def _sector(area: _Area) -> tuple[int | str, ...]:
    ceiling = 0 if area.special else _HEIGHT
    return 0, ceiling, tables.FLAT, tables.FLAT, _LIGHT, _SECRET_SECTOR * area.secret, 0


def _lines(
    plan: _Plan, grid: Grid, added_exit: Face | None
) -> Iterator[tuple[Point, Point, _Side]]:
    for step in STEPS:
        borders = _borders(plan, grid, added_exit, step)
        # Along one straight run, a piece's position and its number in the list rise together.
        for (_, _, side), run in groupby(
            enumerate(borders), lambda item: (item[1][0], item[1][1] - item[0], item[1][2])
        ):
            pieces = [border for _, border in run]
            yield *_ends(step, pieces[0][0], pieces[0][1], pieces[-1][1] + 1), side


def _borders(
    plan: _Plan, grid: Grid, added_exit: Face | None, step: Place
) -> Iterator[tuple[int, int, _Side]]:
    """(row, position, side) for each piece that looks at something else in one direction.

    Looking east or west, the rows are the plan's columns.
    """
    dx, dy = step
    here, there = plan.pieces, np.roll(plan.pieces, (-dy, -dx), (0, 1))
    if dx:
        here, there = here.T, there.T
    rows, positions = np.nonzero((here > 0) & (here != there))
    found = (rows, positions, here[rows, positions], there[rows, positions])
    for row, position, front, other in zip(*(each.tolist() for each in found), strict=True):
        shut = plan.areas[front].special != 0
        if other < 0:
            x, y = (row, position) if dx else (position, row)
            face = _cell_at(x, y), _cell_at(x + dx, y + dy)
            wall = _wall_seen(grid, face, plan.walls[~other], added_exit)
            flags = _BLOCKING | records.LOWER_UNPEGGED * shut  # or the jamb rises with the door
            yield row, position, _Side(flags, wall.special, wall.texture, front)
        elif not shut:  # the engine opens the sector behind a line, so doors face outward
            door = plan.areas[other]
            flags = records.TWO_SIDED | _DRAWN_AS_WALL * door.secret
            texture = door.front if dx > 0 or dy < 0 else door.back
            yield row, position, _Side(flags, door.special, texture, front, other)


def _cell_at(x: int, y: int) -> Place:
    return x // _PIECES - 1, y // _PIECES - 1


def _wall_seen(grid: Grid, face: Face, wall: Wall, added_exit: Face | None) -> Wall:
    if face == added_exit:
        return Wall(tables.SWITCH, tables.EXIT_SPECIAL)
    cell = grid[face[0]]
    return Wall(cell.door.jamb) if isinstance(cell, Doorway) and not wall.special else wall


def _ends(step: Place, row: int, first: int, past: int) -> tuple[Point, Point]:
    """A line's ends, left then right as seen from its front."""
    dx, dy = step
    across = _units(row + (dx + dy > 0))
    low, high = _units(first), _units(past)
    top = CELL * SIZE
    ends = [(across, top - y) if dx else (y, top - across) for y in (low, high)]
    return (ends[0], ends[1]) if dx > 0 or dy < 0 else (ends[1], ends[0])


def _units(piece: int) -> int:
    cell, part = divmod(piece, _PIECES)
    return CELL * (cell - 1) + _CUTS[part]
