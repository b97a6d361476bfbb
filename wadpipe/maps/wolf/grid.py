"""A Wolfenstein level as cells: its tiles with the doors, pushwalls and exits laid over them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from wadpipe.formats.maps.wolf import PUSHWALL, SIZE, Level
from wadpipe.maps.wolf import tables

Place = tuple[int, int]  # x grows eastward and y southward
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))


class Floor(NamedTuple):
    pass


class Wall(NamedTuple):
    texture: str
    special: int = 0


class Doorway(NamedTuple):
    door: tables.Door
    east_west: bool


class Pushwall(NamedTuple):
    texture: str


Cell = Floor | Wall | Doorway | Pushwall
FLOOR = Floor()
OUTSIDE = Wall(tables.PLAIN_WALL)


class Grid:
    """The cells of one level, and what had to be guessed to make them."""

    def __init__(self, level: Level, secret_special: int) -> None:
        self.unknown_walls: set[int] = set()
        kinds = {tile: self._tile(tile) for tile in set(level.tiles)}
        places = [(x, y) for y in range(SIZE) for x in range(SIZE)]
        self.cells = {place: kinds[tile] for place, tile in zip(places, level.tiles, strict=True)}
        exits = {tables.EXIT: tables.EXIT_SPECIAL, tables.SECRET_EXIT: secret_special}
        laid: dict[Place, Cell] = {}
        for each in level.objects:
            place = each.x, each.y
            if place not in self.cells:
                continue
            if each.type in tables.DOORS:
                laid[place] = Doorway(tables.DOORS[each.type], each.type % 2 == 0)
            elif each.type == PUSHWALL:
                laid[place] = Pushwall(self._texture(each.wall & 0x3F))
            elif each.type in exits:
                laid[place] = Wall(tables.SWITCH, exits[each.type])
        # Only its object makes a door work.
        self.dead_doors = [
            place
            for place, tile in zip(places, level.tiles, strict=True)
            if tile - 0x80 in tables.DOORS and place not in laid
        ]
        self.cells |= laid

    def _tile(self, tile: int) -> Cell:
        if tile < 0x80:
            return FLOOR
        if door := tables.DOORS.get(tile - 0x80):
            return Wall(door.front)
        return Wall(self._texture(tile & 0x3F))

    def _texture(self, code: int) -> str:
        if code not in tables.WALLS:
            self.unknown_walls.add(code)
        return tables.WALLS.get(code, tables.PLAIN_WALL)

    def __getitem__(self, place: Place) -> Cell:
        return self.cells.get(place, OUTSIDE)

    def holding(self, kind: type[Cell]) -> list[Place]:
        return [place for place, cell in self.cells.items() if isinstance(cell, kind)]

    def spread(self, sources: Iterable[Place]) -> Mapping[Place, Place]:
        """Each cell that can be walked to, nearest first, with its nearest source.

        Every door and pushwall counts as open.
        """
        reached = {place: place for place in sources}
        queue = list(reached)
        for place in queue:
            for beside in neighbours(place):
                if beside not in reached and not isinstance(self[beside], Wall):
                    reached[beside] = reached[place]
                    queue.append(beside)
        return reached

    def walls_round(self, places: Iterable[Place]) -> Iterator[tuple[Place, Place, Wall]]:
        """(where one stands, where the wall is, the wall) for each wall beside these cells."""
        for place in places:
            for beside in neighbours(place):
                if isinstance(wall := self[beside], Wall):
                    yield place, beside, wall


def neighbours(place: Place) -> list[Place]:
    return [(place[0] + dx, place[1] + dy) for dx, dy in STEPS]
