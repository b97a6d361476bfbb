"""Wolfenstein's objects as Doom things."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from wadpipe.formats.maps.records import THING
from wadpipe.formats.maps.wolf import PUSHWALL, Object
from wadpipe.maps.wolf import tables
from wadpipe.maps.wolf.geometry import centre
from wadpipe.maps.wolf.grid import Doorway, Grid, Place, Wall

_EVERY_SKILL = 7
_AMBUSH = 8
# Where co-op players 2 to 4 stand, within the first player's cell.
_PARTNERS = ((-40, -40), (40, -40), (-40, 40))
_NOT_THINGS = frozenset(
    {*tables.DOORS, *tables.START_ANGLES, PUSHWALL, tables.EXIT, tables.SECRET_EXIT, tables.INERT}
)

_Thing = tuple[int, int, int, int, int]


def is_known(each: Object) -> bool:
    return is_thing(each) or each.type in _NOT_THINGS or each.type in tables.CEILING_LAMPS


def is_thing(each: Object) -> bool:
    return each.type in tables.ITEMS or each.type in tables.ENEMIES


def is_misplaced(each: Object, grid: Grid) -> bool:
    place = each.x, each.y
    return place not in grid.cells or (is_thing(each) and isinstance(grid[place], Wall))


def build_things(objects: Iterable[Object], grid: Grid, start: Place, angle: int) -> bytes:
    x, y = centre(start)
    things = [
        (x + dx, y + dy, angle, player, _EVERY_SKILL)
        for player, (dx, dy) in enumerate(((0, 0), *_PARTNERS), 1)
    ]
    # Wolfenstein's guards see all round, and Doom's monsters only ahead: so they watch the way in.
    watched = grid.spread([*grid.holding(Doorway), start])
    for each in objects:
        if is_thing(each) and not is_misplaced(each, grid):
            things += _things(each, watched.get((each.x, each.y), start))
    return np.array(things, THING).tobytes()


def _things(each: Object, watched: Place) -> Iterator[_Thing]:
    x, y = centre((each.x, each.y))
    if (enemy := tables.ENEMIES.get(each.type)) is None:
        yield x, y, 0, tables.ITEMS[each.type], _EVERY_SKILL
        return
    # The engine rounds a thing's angle down to a multiple of 45 degrees.
    eighths = round(math.atan2(each.y - watched[1], watched[0] - each.x) * 4 / math.pi)
    yield x, y, eighths % 8 * 45, enemy.thing, _EVERY_SKILL | _AMBUSH * enemy.ambush
    if enemy.has_key:  # no Doom monster drops one
        yield x, y, 0, tables.YELLOW_KEY, _EVERY_SKILL
