"""Rules about the things on a map."""

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.actors import Actors
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.rules.maps.levels import Levels, Mask
from wadpipe.checks.spriteset import SpriteSet
from wadpipe.engine.games import doom_things as stock
from wadpipe.engine.games.doom_things import DEATHMATCH_STARTS_NEEDED
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.scripts.dehacked import Dehacked
from wadpipe.model import rules
from wadpipe.model.diagnostic import Fix
from wadpipe.model.wording import listed, named

STARTS = {*stock.PLAYER_STARTS, stock.DEATHMATCH_START}


@check(reads.levels, EVERY_FAMILY, maps="own")
def placed_things(mod: CheckedMod, levels: Levels) -> Findings:
    sprites = mod.derive(SpriteSet)
    loaded = loaded_things(mod, levels)
    if mod.game.unspawned_things and mod.target.doom2_things != "spawn":
        yield from doom2_things(mod, levels)
    yield from starts(mod, levels, loaded)
    spawned = loaded & levels.spawns
    types = set(levels.things["type"][spawned].tolist()) - STARTS  # np.unique imports numpy.ma
    types.difference_update(mod.game.marker_things)
    if not mod.has_actors:
        yield from unknown(mod, levels, spawned, types - set(sprites.actors.map_numbers()))
    yield from undrawable(mod, sprites, levels, spawned, types)


@check(reads.levels, maps="stock")
def broken(mod: CheckedMod, levels: Levels) -> Findings:
    """Find things on the IWAD's maps whose numbers the mod's DEHACKED has taken away."""
    sprites = mod.derive(SpriteSet)
    before = Actors(mod.base.dehacked if mod.base else Dehacked(), mod.target).map_numbers()
    gone = set(before) - set(sprites.actors.map_numbers())
    placed = levels.spawns
    maps = [case.level.name for case in levels.things.cases(_of(levels, gone) & placed)]
    if maps and not mod.has_actors and (patch := mod.mine("DEHACKED")) is not None:
        used = gone.intersection(levels.things["type"][placed].tolist())
        # A mod that renumbers things rarely means the old maps to be played.
        yield violation(
            rules.UNKNOWN_THING,
            f"DEHACKED takes away {named('thing number', sorted(used))}, used in the IWAD's "
            + listed(maps, 4),
            mod.where(patch),
            why="vanilla Doom quits on loading those maps, with 'Unknown type'",
            fix="leave those numbers alone, or replace the maps",
            mild=True,
        )


def _of(levels: Levels, types: set[int] | tuple[int, ...]) -> Mask:
    return np.isin(levels.things["type"], list(types))


def loaded_things(mod: CheckedMod, levels: Levels) -> Mask:
    """Those that reach the game, which in Doom are not Doom II's monsters."""
    things = levels.things
    if not mod.game.unspawned_things or mod.target.doom2_things == "spawn":
        return np.ones(len(things.rows), np.bool_)
    loaded = ~_of(levels, mod.game.unspawned_things)
    if mod.target.doom2_things == "end the list":
        for case in things.cases(~loaded):
            loaded[case.rows[0] : things.ends[case.owner]] = False
    return loaded


def doom2_things(mod: CheckedMod, levels: Levels) -> Findings:
    things = levels.things
    for case in things.cases(_of(levels, mod.game.unspawned_things)):
        why = "the engine leaves it out"
        if mod.target.doom2_things == "end the list":
            why = "vanilla Doom stops loading things there, and so loses every later one"
        yield violation(
            rules.DOOM2_THING,
            f"thing {case.number} is of type {things['type'][case.rows[0]]}, which only Doom II has"
            + case.more,
            case.showing("type", things["type"]),
            why=why,
            fix="remove it, or make the map for Doom II",
        )


def starts(mod: CheckedMod, levels: Levels, loaded: Mask) -> Findings:
    things = levels.things
    is_start = loaded & _of(levels, STARTS)
    for level, start, end in zip(levels.levels, things.starts, things.ends, strict=True):
        types = things["type"][start:end][is_start[start:end]].tolist()
        absent = [player for player in stock.PLAYER_STARTS if player not in types]
        deathmatch = types.count(stock.DEATHMATCH_START)
        if 1 in absent:
            yield violation(
                rules.MISSING_START,
                f"{level.name} has no start for player 1",
                level.where,
                why="the engine quits or crashes as it loads the map, except in deathmatch",
                fix="place a thing of type 1; for a deathmatch map, allow this rule",
                mild=deathmatch > 0 and (mod.target.deathmatch_maps or mod.game.family != "doom"),
            )
        elif 0 < len(absent) < len(stock.PLAYER_STARTS) - 1:
            yield violation(
                rules.MULTIPLAYER_STARTS,
                f"{level.name} has co-op starts, but none for {named('player', absent)}",
                level.where,
                why="the engine crashes if that many play",
                fix=f"place {named('thing type', absent)}",
            )
        if 0 < deathmatch < DEATHMATCH_STARTS_NEEDED:
            yield violation(
                rules.MULTIPLAYER_STARTS,
                f"{level.name} has {deathmatch} of the {DEATHMATCH_STARTS_NEEDED} "
                "deathmatch starts that it needs",
                level.where,
                why="vanilla Doom quits when a deathmatch begins",
                fix=f"place more things of type {stock.DEATHMATCH_START}",
            )


def unknown(mod: CheckedMod, levels: Levels, spawned: Mask, types: set[int]) -> Findings:
    types = {kind for kind in types if kind > 0 and not mod.target.adds_thing(kind)}
    for case in levels.things.cases(_of(levels, types) & spawned):
        found = sorted(set(levels.things["type"][case.rows].tolist()))
        yield violation(
            rules.UNKNOWN_THING,
            f"the game has no {named('thing type', found)}, as on thing {case.number}{case.more}",
            case.showing("type", levels.things["type"]),
            why="vanilla Doom quits as it loads the map, with 'Unknown type'; ports leave it out",
            fix=_remove_or_choose(found) if mod.game.dehacked else "remove it, or change its type",
        )


def _remove_or_choose(types: list[int]) -> Fix:
    if known := [kind for kind in types if any(x.adds_thing(kind) for x in TARGETS.values())]:
        return "remove it", choose(lambda x: all(map(x.adds_thing, known)))
    return "remove it, or include the DEHACKED that defines it"


def undrawable(
    mod: CheckedMod, sprites: SpriteSet, levels: Levels, spawned: Mask, types: set[int]
) -> Findings:
    """Find things whose sprites were never there. The sprite rules report those that were lost."""
    actors, things = sprites.actors, levels.things
    numbers = actors.map_numbers()
    placed = {kind: numbers[kind] for kind in types if kind in numbers and kind > 0}
    if not (absent := sprites.lacks(actors.thing_frames(placed.values()))):
        return
    if mod.base:
        absent &= sprites.never_had
    else:
        present = {frame[:4] for frame in sprites.claims}
        absent = {frame for frame in absent if frame[:4] not in present}
    lacking = {kind: absent & actors.thing_frames([thing]) for kind, thing in placed.items()}
    for case in things.cases(_of(levels, {k for k in lacking if lacking[k]}) & spawned):
        found = sorted(set(things["type"][case.rows].tolist()))
        prefixes = sorted({frame[:4] for kind in found for frame in lacking[kind]})
        yield violation(
            rules.MISSING_FRAME,
            f"the game lacks {named('sprite', prefixes)} for {named('thing type', found)}, "
            f"as on thing {case.number}",
            case.showing("type", things["type"]),
            why="the engine quits when it comes to draw one, with 'invalid sprite frame'",
            fix="remove those things, add the sprites, or name an IWAD that has them",
        )
