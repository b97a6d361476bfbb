"""Monsters and players that cannot take a step from where they are placed (P_TryMove)."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from wadpipe.checks.registry import Findings, violation
from wadpipe.checks.rules.maps.arrays import among, spans
from wadpipe.checks.rules.maps.levels import Ints, Mask
from wadpipe.checks.rules.maps.terrain import SKILLS, Terrain
from wadpipe.engine.bodies import Body
from wadpipe.model import rules

_SLANT = 47000 / 65536  # P_Move's
_WAYS = [(1, 0), (0, 1), (-1, 0), (0, -1), *product((_SLANT, -_SLANT), repeat=2)]
_EVERY_WAY = 0xFF  # a bit for each
_BAND = 9  # things are sorted from west to east, in bands that are 2**9 units high
_USUAL = 64  # of a monster's height, and of its radius with a step
_MOST_ROUNDS = 32  # of monsters that walk off and so free others


class _Solids(NamedTuple):
    """The solid things of all the maps."""

    row: Ints
    map: Ints
    x: Ints
    y: Ints
    radius: Ints
    height: Ints
    step: Ints
    skills: Ints
    is_player: Mask

    def pick(self, which: Ints | Mask) -> "_Solids":
        return _Solids(*(field[which] for field in self))


def stuck_things(terrain: Terrain) -> Findings:
    solids, bodies = _solids(terrain)
    movers = solids.pick(solids.step > 0)
    if not len(movers.row):
        return
    by_wall, by_roof = _walls(terrain, movers), _under_low_ceilings(terrain, movers)
    is_stuck, others = _crowds(terrain, movers, solids, np.where(by_roof, _EVERY_WAY, by_wall))
    # Monsters are packed into closets on purpose, to be let out or carried off one by one.
    if is_stuck.any():
        walls, sectors = terrain.things_stand(movers.row[is_stuck])
        shows = terrain.seen[sectors]
        shows[shows] = terrain.on_mainland(walls[shows])
        is_stuck[is_stuck] = shows
    things, labels = terrain.levels.things, {}
    for at in np.flatnonzero(is_stuck).tolist():
        row = int(movers.row[at])
        if by_roof[at]:
            place = "under too low a ceiling"
        elif by_wall[at] == _EVERY_WAY:
            place = "in a wall"
        else:
            place = f"in thing {others[at] - things.starts[movers.map[at]]}"
        labels[row] = bodies[int(things["type"][row])].name, place
    for case in things.cases(things.mask_of(list(labels))):
        name, place = labels[case.rows[0]]
        yield violation(
            rules.STUCK_THING,
            f"thing {case.number} ({name}) is stuck {place}{case.more}",
            case.labelled(" ".join(labels[row]) for row in case.rows.tolist()),
            why="it cannot take a step in any direction, and a stuck monster hardly ever attacks",
            fix="move it clear, or make more room",
        )


def _solids(terrain: Terrain) -> tuple[_Solids, dict[int, Body]]:
    things, scripted = terrain.levels.things, terrain.scripted
    bodies = dict(scripted.bodies)
    is_solid = among(things["type"], list(bodies)) & (terrain.skills != 0)
    if scripted.player:
        bodies |= dict.fromkeys(set(things["type"][terrain.starts].tolist()), scripted.player)
        is_solid |= terrain.starts
    rows = np.flatnonzero(is_solid & ~terrain.maps_that(scripted.runs_in)[things.maps])
    kinds = sorted(bodies)
    sizes = np.array([bodies[kind][:3] for kind in kinds], np.int64).reshape(-1, 3)
    radius, height, step = sizes[np.searchsorted(kinds, things["type"][rows])].T
    x, y = (things[axis][rows].astype(np.int64) for axis in "xy")
    is_player = terrain.starts[rows]
    skills = np.where(is_player, sum(SKILLS), terrain.skills[rows])
    return _Solids(rows, things.maps[rows], x, y, radius, height, step, skills, is_player), bodies


def _near(points: _Solids, maps: Ints, box: tuple[Ints, Ints, Ints, Ints]) -> tuple[Ints, Ints]:
    """Pairs of a box and a point, among which are all the points in each box."""
    west, south, east, north = box
    keys = (((points.map << 10) + (points.y >> _BAND)) << 18) + points.x
    order = keys.argsort()
    owner, band = spans((maps << 10) + (south >> _BAND), (north >> _BAND) - (south >> _BAND) + 1)
    first = keys[order].searchsorted((band << 18) + west[owner])
    stop = keys[order].searchsorted((band << 18) + east[owner], "right")
    found, place = spans(first, stop - first)
    return owner[found], order[place]


def _walls(terrain: Terrain, movers: _Solids) -> Ints:
    """For each mover, the ways that walls bar.

    Railings and ledges do not count, as mappers use those to keep a monster at its post.
    """
    is_fixed = ~terrain.moves[terrain.front] & ~terrain.moves[terrain.back]
    gap = np.where(terrain.back < 0, 0, np.where(is_fixed, terrain.gap, 2**16))
    lines = np.flatnonzero((gap < movers.height.max()) & (terrain.front >= 0))
    reach = movers.radius + movers.step
    # The few large movers would widen the search for all.
    pairs = [_lines_near(terrain, lines, movers, x) for x in (reach <= _USUAL, reach > _USUAL)]
    line, at = np.concatenate(pairs, axis=1)
    keep = _crosses(movers.x[at], movers.y[at], reach[at], [end[line] for end in terrain.ends])
    keep &= gap[line] < movers.height[at]
    line, at = line[keep], at[keep]
    radius, ends = movers.radius[at], [end[line] for end in terrain.ends]
    barred = np.zeros(len(movers.row), np.int64)
    np.bitwise_or.at(barred, at, _barred(movers, at, lambda x, y: _crosses(x, y, radius, ends)))
    if terrain.mod.target.boom_specials:  # since MBF, a player can walk out of a wall
        barred[movers.is_player] = 0
    return barred


def _lines_near(terrain: Terrain, lines: Ints, movers: _Solids, group: Mask) -> Ints:
    """Two rows: lines, and the movers of the group that may be within a step of them."""
    members, maps = movers.pick(group), terrain.levels.lines.maps
    lines = lines[among(np.arange(len(terrain.levels.levels)), members.map)[maps[lines]]]
    x1, y1, x2, y2 = (end[lines] for end in terrain.ends)
    reach = int((members.radius + members.step).max(initial=0))
    west, south = np.minimum(x1, x2) - reach, np.minimum(y1, y2) - reach
    east, north = np.maximum(x1, x2) + reach, np.maximum(y1, y2) + reach
    line, at = _near(members, maps[lines], (west, south, east, north))
    return np.stack([lines[line], np.flatnonzero(group)[at]])


def _barred(movers: _Solids, at: Ints, bars: Callable[[Ints, Ints], Mask]) -> Ints:
    """A bit for each way in which a step would take each of these movers to a barred place."""
    x, y, step, found = movers.x[at], movers.y[at], movers.step[at], np.zeros(len(at), np.int64)
    for bit, (east, north) in enumerate(_WAYS):
        found[bars(x + east * step, y + north * step)] |= 1 << bit
    return found


def _crosses(x: Ints, y: Ints, radius: Ints, ends: list[Ints]) -> Mask:
    """Whether a line passes through a square (PIT_CheckLine)."""
    x1, y1, x2, y2 = ends
    dx, dy = x2 - x1, y2 - y1
    found = abs(2 * x - x1 - x2) < abs(dx) + 2 * radius
    found &= abs(2 * y - y1 - y2) < abs(dy) + 2 * radius
    return np.asarray(found & (abs((x - x1) * dy - (y - y1) * dx) < radius * (abs(dx) + abs(dy))))


def _under_low_ceilings(terrain: Terrain, movers: _Solids) -> Mask:
    room = np.where(terrain.moves, 2**16, terrain.ceiling - terrain.floor)
    room[-1] = 2**16
    # Few sectors are low, and their own lines rule out nearly all who are of a usual height.
    is_low = room < _USUAL
    _, sectors = terrain.things_stand(movers.row, is_low[terrain.front] | is_low[terrain.back])
    found = np.asarray(is_low[sectors] | (movers.height > _USUAL))
    found[found] = room[terrain.things_stand(movers.row[found])[1]] < movers.height[found]
    return found


def _crowds(terrain: Terrain, movers: _Solids, solids: _Solids, walls: Ints) -> tuple[Mask, Ints]:
    """Which movers are stuck on some skill, given the ways that walls bar; and in which thing."""
    is_stuck, others = walls == _EVERY_WAY, np.zeros(len(walls), np.int64)
    if terrain.mod.target.actor_scripts:  # ZDoom allows any step that takes two things apart
        return is_stuck, others
    at, other, ways = _overlaps(terrain, movers, solids)
    mover_of = np.where(solids.step > 0, movers.row.searchsorted(solids.row), -1)[other]
    for skill in SKILLS:
        holds = solids.skills[other] & movers.skills[at] & skill != 0
        for _ in range(_MOST_ROUNDS):
            barred = walls.copy()
            np.bitwise_or.at(barred, at[holds], ways[holds])
            # A monster that can walk off holds no other for long.
            leaves = holds & (mover_of >= 0) & (barred[mover_of] != _EVERY_WAY)
            if not leaves.any():
                break
            holds &= ~leaves
        is_stuck |= barred == _EVERY_WAY
        holds &= barred[at] == _EVERY_WAY
        others[at[holds]] = solids.row[other[holds]]
    return is_stuck, others


def _overlaps(terrain: Terrain, movers: _Solids, solids: _Solids) -> tuple[Ints, Ints, Ints]:
    """Each monster with each thing that it overlaps, and the ways which that thing bars."""
    reach = solids.radius + movers.radius.max()
    box = solids.x - reach, solids.y - reach, solids.x + reach, solids.y + reach
    other, at = _near(movers, solids.map, box)
    apart = np.maximum(abs(solids.x[other] - movers.x[at]), abs(solids.y[other] - movers.y[at]))
    keep = apart < solids.radius[other] + movers.radius[at]
    keep &= (solids.row[other] != movers.row[at]) & ~movers.is_player[at] & ~solids.is_player[other]
    other, at = other[keep], at[keep]
    if terrain.mod.game.family != "doom":
        # There a thing is not infinitely tall.
        floors = [
            terrain.floor[terrain.things_stand(x)[1]] for x in (solids.row[other], movers.row[at])
        ]
        other, at = other[floors[0] == floors[1]], at[floors[0] == floors[1]]
    other_x, other_y, width = (
        solids.x[other],
        solids.y[other],
        solids.radius[other] + movers.radius[at],
    )
    ways = _barred(movers, at, lambda x, y: np.maximum(abs(x - other_x), abs(y - other_y)) < width)
    return at, other, ways
