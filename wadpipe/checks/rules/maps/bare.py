"""Walls that have no texture where a player sees that one is missing.

The renderer draws nothing for such a wall. If the floor or ceiling behind it is in view, that
floods the gap. Otherwise the player sees what lies beyond, or else the last frame. Mappers build
deep water, invisible platforms and bridges this way, and leave bare what nobody can see.
"""

from functools import cached_property

import numpy as np

from wadpipe.checks.registry import Findings, violation
from wadpipe.checks.rules.maps.arrays import among
from wadpipe.checks.rules.maps.levels import NO_TEXTURE, PARTS, Ints, Mask
from wadpipe.checks.rules.maps.terrain import Terrain
from wadpipe.checks.rules.maps.view import EYE
from wadpipe.engine import bodies, specials, triggers
from wadpipe.model import rules
from wadpipe.model.grouping import grouped

_UPPER, _LOWER, _MIDDLE = range(3)
_SMALLEST, _SMALLEST_FLOOD = 8, 24  # a narrower or lower gap is lost among its neighbours
_OVERHEAD = 128  # a flooded ceiling above this passes for a real one
_STAND_OFF = 20  # from a wall to the middle of a player who looks at it


def bare_walls(terrain: Terrain) -> Findings:
    lines, faces = terrain.levels.lines, _Faces(terrain)
    gaps = np.stack([faces.uppers(), faces.lowers(), faces.middles()])
    labels = grouped(
        (int(faces.line[at]), f"{'back' if faces.is_back[at] else 'front'} {PARTS[part]}")
        for at in faces.in_sight(np.flatnonzero(gaps.any(axis=0)))
        for part in np.flatnonzero(gaps[:, at])
    )
    for case in lines.cases(lines.mask_of(list(labels))):
        yield violation(
            rules.BARE_WALL,
            f"linedef {case.number} has no {labels[case.rows[0]][0]} texture{case.more}",
            case.labelled(", ".join(labels[row]) for row in case.rows.tolist()),
            why="the engine draws no wall there, so the screen smears, "
            "or a floor or ceiling floods the gap",
            fix="give it a texture",
        )


class _Faces:
    """The sides of lines that lack a texture, at the heights with which the maps start."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain, levels = terrain, terrain.levels
        front, back, is_open = terrain.front, terrain.back, terrain.is_open
        # Every front, and then every back.
        near, far = np.concatenate([front, back]), np.concatenate([back, front])
        rise = (terrain.floor[back] - terrain.floor[front]) * is_open
        drop = (terrain.ceiling[front] - terrain.ceiling[back]) * is_open
        is_wall = (front >= 0) & (back < 0) & ~terrain.reshaping
        never = np.zeros_like(is_wall)
        needs = np.block([[drop > 0, drop < 0], [rise > 0, rise < 0], [is_wall, never]])
        self._steps_onto = [self._count(far[needs[part]]) for part in (_UPPER, _LOWER)]
        is_bare = np.append(levels.textures.codes == NO_TEXTURE, [[False]] * len(PARTS), axis=1)
        is_bare = is_bare.take(np.concatenate(levels.line_sides), axis=1)
        faces = np.flatnonzero((needs & is_bare).any(axis=0))
        self.is_back, self.line = faces >= len(front), faces % max(len(front), 1)
        self._near, self._far = near[faces], far[faces]  # -1 behind a solid wall
        self._is_bare = is_bare[:, faces]
        self._floor, self._ceiling = terrain.floor[self._near], terrain.ceiling[self._near]

    def middles(self) -> Mask:
        """Of solid walls, and of a door's tracks, which show once it opens."""
        # A sector that moves, and starts too low to enter, may be gone before anyone sees into it.
        least = np.where(self._terrain.moves[self._near], bodies.PLAYER.height, _SMALLEST)
        shows = (self._ceiling - self._floor >= least) | self._doors[self._near]
        return np.asarray((self._far < 0) & self._is_bare[_MIDDLE] & shows)

    def uppers(self) -> Mask:
        far_floor, far_ceiling = self._terrain.floor[self._far], self._terrain.ceiling[self._far]
        height = self._ceiling - np.maximum(far_ceiling, self._floor)
        floods = (far_ceiling > self._floor + EYE) & (far_floor < self._ceiling)
        found = self._steps(_UPPER, height, floods)
        return np.asarray(found & ~(floods & (far_ceiling > self._floor + _OVERHEAD)))

    def lowers(self) -> Mask:
        far_floor, far_ceiling = self._terrain.floor[self._far], self._terrain.ceiling[self._far]
        height = np.minimum(far_floor, self._ceiling) - self._floor
        floods = (far_floor < self._floor + EYE) & (far_ceiling > self._floor)
        return self._steps(_LOWER, height, floods)

    def _steps(self, part: int, height: Ints, floods: Mask) -> Mask:
        """The bare uppers or lowers that are no known trick."""
        terrain, near, far = self._terrain, self._near, self._far
        is_bare = (far >= 0) & (height > 0) & self._is_bare[part]
        # A middle texture can hang over the gap, and a sky takes the wall's place.
        found = is_bare & self._is_bare[_MIDDLE] & ~self._skies[int(part == _UPPER)][far]
        found &= height >= np.where(floods, _SMALLEST_FLOOD, _SMALLEST)
        # What moves may be in place before anyone looks.
        found &= ~terrain.moves[near] & (~terrain.moves[far] | self._is_seen_at_rest)
        found &= ~self._is_faked[near] & ~self._is_faked[far]
        # A pit that is bare all round is deep water, and such a block is meant to be invisible.
        found &= self._count(near[is_bare])[near] < self._outlines[near]
        bare_faces = self._count(far[is_bare])
        is_invisible = (bare_faces > 1) & (2 * bare_faces > self._steps_onto[part])
        found &= ~is_invisible[far] | self._is_seen_at_rest
        # A flood passes for a floor or ceiling, unless it cuts across a wall.
        return np.asarray(found & (~floods | self._meets_wall))

    def _count(self, sectors: Ints) -> Ints:
        return np.bincount(sectors[sectors >= 0], minlength=len(self._terrain.floor))

    @cached_property
    def _outlines(self) -> Ints:
        """How many sides each sector has."""
        return self._count(np.concatenate([self._terrain.front, self._terrain.back]))

    @cached_property
    def _meets_wall(self) -> Mask:
        terrain = self._terrain
        is_corner = terrain.vertices_of(terrain.back < 0)
        first, last = (is_corner[ends[self.line]] for ends in terrain.vertices)
        return np.asarray(first | last)

    @cached_property
    def _is_faked(self) -> Mask:
        """By sector, whether Boom draws it at the heights of another."""
        terrain = self._terrain
        tags = terrain.line_tags[terrain.special == specials.COLORMAP_SPECIAL]
        return np.append(among(terrain.sector_tags, tags), False)

    @cached_property
    def _doors(self) -> Mask:
        """By sector, whether it is a shut door that a player opens by hand."""
        terrain = self._terrain
        is_door = self._count(terrain.back[terrain.manual]) > 0
        return np.asarray(is_door & (terrain.floor == terrain.ceiling))

    @cached_property
    def _is_seen_at_rest(self) -> Mask:
        """The face at which a door is opened, and every face of one that shuts again."""
        terrain = self._terrain
        is_handle = terrain.manual[self.line] & ~self.is_back
        shuts = terrain.back[terrain.lines_that(triggers.CLOSING_DOORS.__contains__)]
        return np.asarray(
            self._doors[self._far] & (is_handle | (self._count(shuts) > 0)[self._far])
        )

    @cached_property
    def _skies(self) -> Mask:
        """By sector, for floors and then for ceilings."""
        names, codes = self._terrain.levels.flats
        is_sky = np.array([name == self._terrain.mod.game.sky_flat for name in names])
        return np.append(is_sky[codes], [[False], [False]], axis=1)

    def in_sight(self, faces: Ints) -> Ints:
        """Those that a player can walk up to."""
        terrain = self._terrain
        if len(faces):
            faces = faces[(self._far[faces] < 0) | terrain.walked[self._near[faces]]]
        if not len(faces):
            return faces
        x1, y1, x2, y2 = (end[self.line[faces]] for end in terrain.ends)
        length = np.hypot(x2 - x1, y2 - y1)
        out = np.where(self.is_back[faces], -_STAND_OFF, _STAND_OFF) / np.maximum(length, 1)
        x, y = (x1 + x2) / 2 + (y2 - y1) * out, (y1 + y2) / 2 - (x2 - x1) * out
        maps = terrain.levels.lines.maps[self.line[faces]]
        _, stands = terrain.cast(maps, x.round().astype(np.int64), y.round().astype(np.int64))
        # From another sector, a lintel may hide a step, but the back of a niche shows.
        near = self._near[faces]
        faces_it = np.where(self._far[faces] < 0, terrain.seen[near], stands == near)
        faces = faces[(length >= _SMALLEST) & terrain.walked[stands] & faces_it]
        return np.asarray(faces[terrain.on_mainland(self.line[faces])])
