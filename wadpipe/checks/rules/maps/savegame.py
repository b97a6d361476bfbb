"""The size of vanilla Doom's saved game, as a map starts (p_saveg.c)."""

import numpy as np

from wadpipe.checks.registry import Findings, level_on, violation
from wadpipe.checks.rules.maps.arrays import among
from wadpipe.checks.rules.maps.levels import Ints, Mask, Table
from wadpipe.checks.rules.maps.terrain import SKILLS, Terrain
from wadpipe.checks.rules.maps.things import STARTS
from wadpipe.model import rules
from wadpipe.model.wording import listed

_ROOM = 0x2C000
_HEADER_AND_PLAYER, _SECTOR, _LINE, _SIDE, _THING = 332, 14, 6, 10, 154
# What each sector special sets going: a flash, a strobe, a glow or a timed door.
_THINKERS = {1: 36, 2: 36, 3: 36, 4: 36, 12: 36, 13: 36, 8: 28, 10: 40, 14: 40}


def saved_games(terrain: Terrain) -> Findings:
    mod, levels = terrain.mod, terrain.levels
    if mod.game.family != "doom" or level_on(rules.LARGE_SAVEGAME, mod.target) is None:
        return
    things, sizes = levels.things, _sizes(terrain)
    for owner in np.flatnonzero(sizes.max(axis=0) > _ROOM).tolist():
        size = int(sizes[:, owner].max())
        over = [name for name, x in zip(SKILLS.values(), sizes[:, owner], strict=True) if x > _ROOM]
        skills = f" on {listed(over)} skills" if len(over) < len(SKILLS) else ""
        starts = np.flatnonzero(things["type"][things.starts[owner] : things.ends[owner]] == 1)
        excess, cost = size - _ROOM, _padded(_THING + 1)
        yield violation(
            rules.LARGE_SAVEGAME,
            f"a saved game of {levels.levels[owner].name} takes {size:,} bytes{skills}",
            things.where(owner, starts[-1:]),
            why=f"vanilla Doom has room for {_ROOM:,}, and quits on saving, "
            "with 'Savegame buffer overrun'",
            fix=f"cut {excess:,} bytes, where a thing takes {cost}, a sector {_SECTOR} and a line "
            f"{_LINE + _SIDE} or {_LINE + 2 * _SIDE}; or tell players to use a port",
        )


def _sizes(terrain: Terrain) -> Ints:
    """A row for each skill, and a column for each map."""
    levels = terrain.levels
    things, lines, sectors = levels.things, levels.lines, levels.sectors
    sides = sum(_totals(lines, lines[face] != levels.no_side) for face in ("front", "back"))
    world = _HEADER_AND_PLAYER + _SECTOR * sectors.counts + _LINE * lines.counts + _SIDE * sides
    is_player = terrain.loaded & (things["type"] == 1)  # a doll counts too
    is_spawned = (things["type"] > 0) & ~among(things["type"], list(STARTS))
    counts = np.array(
        [_totals(things, is_player | (is_spawned & (terrain.skills & x != 0))) for x in SKILLS]
    )
    # Each thing or thinker has a byte for its kind, and then starts on a multiple of four.
    size = np.where(counts, _padded(world + 1) + counts * _padded(_THING + 1) - 2, world) + 1
    thinkers = sum(
        _totals(sectors, sectors["special"] == special) * (4 + each)
        for special, each in _THINKERS.items()
    )
    size = np.where(thinkers, _padded(size + 1) - 4 + thinkers, size)
    return np.asarray(size + 2)  # the marks that end the thinkers and the file


def _padded(size: Ints | int) -> Ints | int:
    return size + -size % 4


def _totals(table: Table, mask: Mask) -> Ints:
    """How many of these records each map has."""
    return np.bincount(table.maps[mask], minlength=len(table.counts))
