"""Rules about maps that load and run, but do not play as their authors meant."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check
from wadpipe.checks.rules.maps import bare, progress, savegame, stuck
from wadpipe.checks.rules.maps.levels import Levels
from wadpipe.checks.rules.maps.terrain import Terrain
from wadpipe.engine.triggers import FAMILIES


@check(reads.levels, FAMILIES, maps="native")
def played(mod: CheckedMod, levels: Levels) -> Findings:
    terrain = Terrain(mod, levels)
    yield from progress.exits(terrain)
    yield from progress.keys(terrain)
    yield from progress.tags(terrain)
    yield from bare.bare_walls(terrain)
    yield from stuck.stuck_things(terrain)
    yield from savegame.saved_games(terrain)
