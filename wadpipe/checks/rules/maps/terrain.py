"""Maps in Doom's format as they play: which sectors move, and which a player can get to see."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.rules.maps.arrays import among, spans
from wadpipe.checks.rules.maps.levels import Ints, Levels, Mask, Table
from wadpipe.checks.rules.maps.things import loaded_things
from wadpipe.checks.scripted import Scripted
from wadpipe.engine import bodies, triggers
from wadpipe.engine.games.doom_things import DEATHMATCH_START, PLAYER_STARTS
from wadpipe.engine.specials import PLAIN_SECTOR_BITS, is_boom_line_special
from wadpipe.formats.maps.records import TWO_SIDED
from wadpipe.maps.nodes.geometry import components

SKILLS = {1: "easy", 2: "medium", 4: "hard"}  # by a thing's flag
_MULTIPLAYER, _IMPASSABLE = 16, 1  # flags of a thing and of a line
_STEP = 24  # the highest that can be climbed
_FAR = 1e6  # beyond any map
_MOST_DROPS = 256  # ledges and teleports, one after another, that are followed


class Terrain:
    """An array by sector has one spare value at its end, for the row -1."""

    def __init__(self, mod: CheckedMod, levels: Levels) -> None:
        self.mod, self.levels, self.scripted = mod, levels, mod.derive(Scripted)
        self.front, self.back = (levels.side_sectors[rows] for rows in levels.line_sides)
        self.floor, self.ceiling = (
            np.append(levels.sectors[field], 0).astype(np.int32) for field in ("floor", "ceiling")
        )
        self.special = levels.lines["special"]
        self._active = np.flatnonzero(self.special)
        self._specials, self._codes = np.unique(self.special[self._active], return_inverse=True)

    def lines_that(self, test: Callable[[int], object]) -> Mask:
        """The lines that have a special which passes."""
        passes = np.array([bool(test(x)) for x in self._specials.tolist()], np.bool_)
        found = np.zeros(len(self.special), np.bool_)
        found[self._active] = passes[self._codes]
        return found

    def tagging(self, kind: triggers.Tagged) -> Mask:
        return self.lines_that(lambda x: self._tagged[x] == kind)

    @cached_property
    def manual(self) -> Mask:
        """The lines that move the sector behind them."""
        return self.lines_that(triggers.is_manual)

    @cached_property
    def reshaping(self) -> Mask:
        """The lines with ZDoom's own specials, which make slopes, horizons and mirrors."""
        is_zdoom = self.mod.target.actor_scripts
        return self.lines_that(lambda x: is_zdoom and not is_boom_line_special(x))

    @cached_property
    def _carriers(self) -> Mask:
        """The lines that teleport a player."""
        return self.lines_that(triggers.carries_player) & (self.front >= 0)

    @cached_property
    def _tagged(self) -> dict[int, triggers.Tagged | None]:
        game, target = self.mod.game, self.mod.target
        return {x: triggers.tagged_by(x, game, target) for x in self._specials.tolist()}

    def maps_that(self, test: Callable[[str], object]) -> Mask:
        """By map. The test is given its slot."""
        return np.array([bool(test(level.name)) for level in self.levels.levels])

    def any_in_map(self, table: Table, mask: Mask) -> Mask:
        """By map, whether it has any of these records."""
        return np.bincount(table.owners(np.flatnonzero(mask)), minlength=len(table.counts)) > 0

    @cached_property
    def line_tags(self) -> Ints:
        """Each tag with its map's number, so that those of all the maps can be matched at once."""
        return np.asarray(self.levels.lines.maps << 16 | self.levels.lines["tag"])

    @cached_property
    def sector_tags(self) -> Ints:
        return np.asarray(self.levels.sectors.maps << 16 | self.levels.sectors["tag"])

    @cached_property
    def ends(self) -> tuple[Ints, Ints, Ints, Ints]:
        """x1, y1, x2 and y2 of each line. One with a bad vertex has no length."""
        first, last = self.vertices
        x, y = (np.append(self.levels.vertices[axis], 0).astype(np.int32) for axis in "xy")
        return x[first], y[first], x[last], y[last]

    @cached_property
    def vertices(self) -> tuple[Ints, Ints]:
        """The rows of each line's two ends. If either is bad, both are the spare one."""
        lines, vertices = self.levels.lines, self.levels.vertices
        first, last = (lines.rows_in(vertices, lines[end]) for end in ("v1", "v2"))
        is_bad = (first < 0) | (last < 0)
        first[is_bad] = last[is_bad] = len(vertices.rows)
        return first, last

    def vertices_of(self, lines: Ints | Mask) -> Mask:
        """By vertex, whether one of these lines ends there."""
        found = np.zeros(len(self.levels.vertices.rows) + 1, np.bool_)
        for rows in self.vertices:
            found[rows[lines]] = True
        return found

    @cached_property
    def is_open(self) -> Mask:
        """The lines that have a sector on each side."""
        is_flagged = self.levels.lines["flags"] & TWO_SIDED != 0
        return np.asarray(is_flagged & (self.front >= 0) & (self.back >= 0))

    @cached_property
    def gap(self) -> Ints:
        """The height of each open line's opening, as the map starts."""
        top = np.minimum(self.ceiling[self.front], self.ceiling[self.back])
        return top - np.maximum(self.floor[self.front], self.floor[self.back])

    @cached_property
    def skills(self) -> Ints:
        """The flags of the skills on which each thing is there for a single player."""
        flags = self.levels.things["flags"]
        return np.where((flags & _MULTIPLAYER == 0) & self.loaded, flags & sum(SKILLS), 0)

    @cached_property
    def loaded(self) -> Mask:
        return loaded_things(self.mod, self.levels)

    @cached_property
    def starts(self) -> Mask:
        """Where players begin. Of several starts for one player, all but the last leave dolls."""
        things = self.levels.things
        found = things["type"] == DEATHMATCH_START
        for player in PLAYER_STARTS:
            rows = np.flatnonzero((things["type"] == player) & self.loaded)
            found[rows[np.diff(things.maps[rows], append=-1) != 0]] = True
        return np.asarray(found & self.loaded)

    @cached_property
    def moves(self) -> Mask:
        """By sector, whether its floor or its ceiling may ever move."""
        sectors, tagged = self.levels.sectors, self.levels.lines["tag"] != 0
        # Some port may know a special that the target does not.
        unknown = self.lines_that(lambda x: x not in self.mod.game.line_specials)
        unknown &= self.lines_that(lambda x: self._tagged[x] is None)
        found = among(self.sector_tags, self.line_tags[(self.tagging("mover") | unknown) & tagged])
        found |= among(sectors["tag"], triggers.BOSS_TAGS)
        found |= among(sectors["special"] & PLAIN_SECTOR_BITS, triggers.TIMED_DOORS)
        found |= self.maps_that(self.scripted.moves_tags_in)[sectors.maps] & (sectors["tag"] != 0)
        moves = np.append(found, False)
        # ZDoom takes a line with no tag to mean the sector behind it.
        untagged = self.tagging("mover") & ~tagged & self.mod.target.actor_scripts
        moves[self.back[self.manual | untagged]] = True
        moves[self.front[self.reshaping]] = moves[self.back[self.reshaping]] = True
        moves[-1] = False
        return moves

    @cached_property
    def is_destination(self) -> Mask:
        """The things at which a teleport can come out."""
        types = [triggers.TELEPORT_DESTINATION]
        if self.mod.target.actor_scripts:
            types += triggers.ZDOOM_DESTINATIONS
        return among(self.levels.things["type"], types) & self.levels.spawns

    @cached_property
    def _landings(self) -> tuple[Ints, Ints, Ints]:
        """The players' starts and the teleports' destinations, with where each stands."""
        rows = np.flatnonzero(self.starts | self.is_destination)
        return rows, *self.things_stand(rows)

    @cached_property
    def _line_exits(self) -> Ints:
        """The lines at which a player may come out of a teleport."""
        entrances = self._carriers & self.tagging("line")
        tagged = np.flatnonzero((self.levels.lines["tag"] != 0) & self.is_open)
        return tagged[among(self.line_tags[tagged], self.line_tags[entrances])]

    @cached_property
    def destinations(self) -> Ints:
        """The sectors that hold a teleport's destination."""
        rows, _, sectors = self._landings
        return sectors[~self.starts[rows] & (sectors >= 0)]

    @cached_property
    def walked(self) -> Mask:
        """By sector, whether a player can surely walk there, given every key and switch."""
        is_free = self.is_open & (self.levels.lines["flags"] & _IMPASSABLE == 0)
        moves = self.moves[self.front] | self.moves[self.back]
        is_free &= (self.gap >= bodies.PLAYER.height) | moves
        rise = np.where(moves, 0, self.floor[self.back] - self.floor[self.front])
        inwards, outwards = is_free & (rise <= _STEP), is_free & (-rise <= _STEP)
        # A pit with no way out is scenery, behind bars or the like.
        is_place = np.zeros(len(self.floor), np.bool_)
        is_place[self.front[inwards | (self.special != 0)]] = is_place[self.back[outwards]] = True
        is_place[self._landings[2]] = True
        return self._reached(inwards, outwards) & is_place

    @cached_property
    def seen(self) -> Mask:
        """By sector, whether there is or may be an opening from where a player can be."""
        opens = self.is_open & ((self.gap > 0) | self.moves[self.front] | self.moves[self.back])
        return self._reached(opens, opens)

    def _reached(self, inwards: Mask, outwards: Mask) -> Mask:
        """From the starts, over these lines from their fronts and backs, and through teleports."""
        both, size = inwards & outwards, len(self.floor)
        region = components(size, self.front[both], self.back[both])
        # Each tag of a teleport is a place too, between the lines that have it and where they lead.
        carriers, exits = self._carriers, self._line_exits
        tags, tag_of = np.unique(self.line_tags[carriers], return_inverse=True)
        pads = self.destinations[among(self.sector_tags[self.destinations], tags)]
        ways = [
            (region[self.front[inwards & ~both]], region[self.back[inwards & ~both]]),
            (region[self.back[outwards & ~both]], region[self.front[outwards & ~both]]),
            (region[self.front[carriers]], size + tag_of),
            (size + tags.searchsorted(self.sector_tags[pads]), region[pads]),
            (size + tags.searchsorted(self.line_tags[exits]), region[self.front[exits]]),
        ]
        source, goal = (np.concatenate(ends) for ends in zip(*ways, strict=True))
        rows, _, sectors = self._landings
        reached = np.zeros(size + len(tags), np.bool_)
        reached[region[sectors[self.starts[rows] & (sectors >= 0)]]] = True
        for _ in range(_MOST_DROPS):
            if not len(found := goal[reached[source] & ~reached[goal]]):
                break
            reached[found] = True
        return np.append(reached[region[:-1]], False)

    def on_mainland(self, lines: Ints) -> Mask:
        """Whether each of these lines is in a part of its map where a player starts or lands.

        A closet out in the void often shares a sector with some room, so as to hear its noise.
        """
        all_lines, (x1, y1, x2, y2) = self.levels.lines, self.ends
        is_asked = self.any_in_map(all_lines, all_lines.mask_of(lines))
        wanted = np.flatnonzero(is_asked.repeat(all_lines.counts))
        is_used = self.vertices_of(wanted)
        numbers = is_used.cumsum() - 1
        first, last = (numbers[rows[wanted]] for rows in self.vertices)
        root = components(int(is_used.sum()), first, last)
        piece = np.full(len(all_lines.rows), -1)
        piece[wanted] = root[first]
        # A pillar touches no wall, so each piece joins whatever lies round it.
        east = np.maximum(x1[wanted], x2[wanted])
        farthest = np.full(len(root), -(2**16))
        np.maximum.at(farthest, piece[wanted], east)
        tip = np.full(len(root), -1)
        tips = wanted[east == farthest[piece[wanted]]]
        tip[piece[tips]] = tips
        tips = tip[tip >= 0]
        x, y = farthest[piece[tips]] + 1, np.where(x1[tips] > x2[tips], y1[tips], y2[tips])
        around, sectors = self.cast(all_lines.maps[tips], x, y)
        land = components(len(root), piece[tips[sectors >= 0]], piece[around[sectors >= 0]])
        rows, walls, sectors = self._landings
        rows, walls, sectors = rows[sectors >= 0], walls[sectors >= 0], sectors[sectors >= 0]
        lands = among(self.sector_tags[sectors], self.line_tags[self._carriers]) | self.starts[rows]
        arrivals = np.concatenate([walls[lands], self._line_exits])
        return among(land[piece[lines]], land[piece[arrivals[piece[arrivals] >= 0]]])

    def things_stand(self, rows: Ints, walls: Mask | None = None) -> tuple[Ints, Ints]:
        """`cast`, for some things."""
        things = self.levels.things
        return self.cast(things.maps[rows], things["x"][rows], things["y"][rows], walls)

    def cast(self, maps: Ints, x: Ints, y: Ints, walls: Mask | None = None) -> tuple[Ints, Ints]:
        """For each point, the nearest line to its east, and so its sector; -1 in the void.

        The nodes would tell the sector too, but a map may have none, or those of a port. With
        `walls`, only those lines count.
        """
        found, sectors = np.full((2, len(maps)), -1)
        lines, south, north = self._crossable
        is_asked = np.bincount(maps, minlength=len(self.levels.levels)) > 0
        is_asked = is_asked.repeat(self.levels.lines.counts)
        wanted = np.flatnonzero((is_asked if walls is None else is_asked & walls)[lines])
        keys = (maps << 17) + y
        order = keys.argsort()
        first, stop = (keys[order].searchsorted(end[wanted]) for end in (south, north))
        at, place = spans(first, stop - first)
        line, point = lines[wanted[at]], order[place]
        x1, y1, x2, y2 = (end[line] for end in self.ends)
        # Just north of the point, so that the ray meets no vertex.
        ahead = x1 - x[point] + (y[point] - y1 + 0.001) * (x2 - x1) / (y2 - y1)
        ahead[ahead <= 0] = _FAR
        nearest = np.full(len(keys), _FAR - 1)
        np.minimum.at(nearest, point, ahead)
        hit = np.flatnonzero(ahead == nearest[point])
        # A point that was not set against every line at its height has no answer.
        size = len(keys) + 1
        due = (np.bincount(first, minlength=size) - np.bincount(stop, minlength=size)).cumsum()
        hit = hit[(np.bincount(place, minlength=size) == due)[place[hit]]]
        point, line = point[hit], line[hit]
        found[point] = line
        sectors[point] = np.where(y2[hit] < y1[hit], self.front[line], self.back[line])
        return found, sectors

    @cached_property
    def _crossable(self) -> tuple[Ints, Ints, Ints]:
        """The lines that a ray to the east can cross, with keys for their two ends.

        One with the same sector on both sides may be a trick, and says nothing of what is round it.
        """
        _, y1, _, y2 = self.ends
        lines = np.flatnonzero((y1 != y2) & (self.front != self.back))
        base, y1, y2 = self.levels.lines.maps[lines] << 17, y1[lines], y2[lines]
        return lines, base + np.minimum(y1, y2), base + np.maximum(y1, y2)
