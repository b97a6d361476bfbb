"""Maps that nothing ends."""

from typing import TYPE_CHECKING

import numpy as np

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, violation
from wadpipe.checks.rules.maps.levels import ANY_SKILL, Levels
from wadpipe.checks.scripted import Scripted
from wadpipe.engine import triggers
from wadpipe.engine.games.doom_things import DEATHMATCH_START
from wadpipe.model import rules

if TYPE_CHECKING:
    from wadpipe.maps.model import Map

_LEAST_SCRIPT = 32  # bytes of BEHAVIOR; editors write a shorter one for a map with no scripts


def native_exits(mod: CheckedMod, levels: Levels) -> Findings:
    """Of maps in Doom's format."""
    lines, sectors = levels.lines, levels.sectors
    numbers = triggers.exit_specials(mod.game, mod.target)
    rows = np.flatnonzero(np.isin(lines["special"], numbers))
    for owner in sorted(set(range(len(levels.levels))) - set(lines.owners(rows).tolist())):
        kinds = set(sectors["special"][sectors.starts[owner] : sectors.ends[owner]].tolist())
        if not any(triggers.is_exit_sector(x, mod.game, mod.target) for x in kinds):
            yield from _without_exit(mod, levels, owner, "special 11")


def port_exits(mod: CheckedMod, levels: Levels, found: "Map") -> Findings:
    """Of one map in Hexen's format or UDMF."""
    lumps = levels.levels[0].lumps
    has_scripts = len(lumps.get("BEHAVIOR", b"")) >= _LEAST_SCRIPT or "DIALOGUE" in lumps
    if has_scripts or not found.specials or mod.game.family not in triggers.FAMILIES:
        return
    used = {*found.linedefs.ints("special"), *found.things.ints("special")}
    kinds = set(found.sectors.ints("special"))
    if found.specials == "hexen":
        if used.isdisjoint(triggers.HEXEN_EXITS) and not any(map(triggers.ends_in_zdoom, kinds)):
            yield from _without_exit(mod, levels, 0, "the special Exit_Normal")
    elif used.isdisjoint(triggers.exit_specials(mod.game, mod.target)) and not any(
        triggers.is_exit_sector(kind, mod.game, mod.target) for kind in kinds
    ):
        yield from _without_exit(mod, levels, 0, "special 11")


def _without_exit(mod: CheckedMod, levels: Levels, owner: int, advice: str) -> Findings:
    """For a map whose lines and sectors do not end it."""
    scripted, things, name = mod.derive(Scripted), levels.things, levels.levels[owner].name
    own = slice(things.starts[owner], things.ends[owner])
    types, flags = things["type"][own], things["flags"][own]
    present = set(types.tolist())
    if 1 not in present or name == "TITLEMAP" or scripted.ends(name):
        return
    if DEATHMATCH_START in present and present.isdisjoint(scripted.monsters):
        return  # an arena
    if not np.isin(types[flags & ANY_SKILL != 0], scripted.exit_things(name)).any():
        yield violation(
            rules.NO_EXIT,
            f"{name} has no exit",
            things.where(owner, np.flatnonzero(types == 1)[-1:]),
            why="no line, sector or boss ends the map, so the player can never finish it",
            fix=f"give a switch {advice}; if the game is meant to stop here, allow this rule",
        )
