"""Rules about getting through a map: its exit, its keys, and lines that do nothing."""

import numpy as np

from wadpipe.checks.registry import Findings, violation
from wadpipe.checks.rules.maps.arrays import among, spans
from wadpipe.checks.rules.maps.levels import ANY_SKILL, Ints, Mask
from wadpipe.checks.rules.maps.terrain import SKILLS, Terrain
from wadpipe.engine import specials, triggers
from wadpipe.engine.games.doom_things import DEATHMATCH_START
from wadpipe.model import rules
from wadpipe.model.wording import listed


def _solo_maps(terrain: Terrain) -> Mask:
    """By map, whether it is for a single player. An arena has deathmatch starts and no monsters."""
    things = terrain.levels.things
    has_monsters = terrain.any_in_map(things, among(things["type"], terrain.scripted.monsters))
    is_arena = terrain.any_in_map(things, things["type"] == DEATHMATCH_START) & ~has_monsters
    return terrain.any_in_map(things, things["type"] == 1) & ~is_arena


def exits(terrain: Terrain) -> Findings:
    mod, levels, things = terrain.mod, terrain.levels, terrain.levels.things
    is_exit = terrain.lines_that(triggers.exit_specials(mod.game, mod.target).__contains__)
    walked_over = terrain.lines_that(triggers.WALKED_EXITS.__contains__)
    is_shut = is_exit & walked_over & (terrain.back < 0)
    has_exit = terrain.any_in_map(levels.lines, is_exit & ~is_shut)
    shut = {case.owner: case for case in levels.lines.cases(is_shut)}
    for owner in np.flatnonzero(_solo_maps(terrain) & ~has_exit).tolist():
        if _ends_without_line(terrain, owner):
            continue
        if case := shut.get(owner):
            yield violation(
                rules.NO_EXIT,
                f"the exit of {case.level.name} is a line to walk over, but is on a solid wall",
                case.where,
                why="no player can cross that line, and nothing else ends the map",
                fix="give it special 11, which is a switch, or move the exit to a two-sided line",
            )
        else:
            types = things["type"][things.starts[owner] : things.ends[owner]]
            yield violation(
                rules.NO_EXIT,
                f"{levels.levels[owner].name} has no exit",
                things.where(owner, np.flatnonzero(types == 1)[-1:]),
                why="no line, sector or boss ends the map, so the player can never finish it",
                fix="give a switch special 11; if the game is meant to stop here, allow this rule",
            )


def _ends_without_line(terrain: Terrain, owner: int) -> bool:
    mod, levels, name = terrain.mod, terrain.levels, terrain.levels.levels[owner].name
    if name == "TITLEMAP" or terrain.scripted.ends(name):
        return True
    things, sectors = (
        x.rows[x.starts[owner] : x.ends[owner]] for x in (levels.things, levels.sectors)
    )
    kinds = set(sectors["special"].tolist())
    if any(triggers.is_exit_sector(kind, mod.game, mod.target) for kind in kinds):
        return True
    types = things["type"][things["flags"] & ANY_SKILL != 0]
    return bool(among(types, terrain.scripted.exit_things(name)).any())


def keys(terrain: Terrain) -> Findings:
    mod, lines, things = terrain.mod, terrain.levels.lines, terrain.levels.things
    locked = terrain.lines_that(lambda x: triggers.keys_for(x, mod.game, mod.target))
    if not locked.any() or terrain.scripted.gives_keys:
        return
    locked &= (_solo_maps(terrain) & ~terrain.maps_that(terrain.scripted.runs_in))[lines.maps]
    # A lock that would move nothing is only there for its message.
    finds_sector = _found(terrain, locked & (lines["tag"] != 0), terrain.sector_tags)
    locked &= np.where(terrain.manual, terrain.back >= 0, finds_sector)
    needs = {
        x: triggers.keys_for(x, mod.game, mod.target) for x in set(terrain.special[locked].tolist())
    }
    for key in sorted({key for each in needs.values() for key in each}):
        is_key = among(things["type"], key.things)
        skills = np.zeros(len(things.counts), np.int64)
        np.bitwise_or.at(skills, things.maps[is_key], terrain.skills[is_key])
        wanting = among(terrain.special, [x for x in needs if key in needs[x]]) & locked
        wanting[wanting] = skills[lines.maps[wanting]] != sum(SKILLS)
        is_placed = terrain.any_in_map(things, is_key)
        if terrain.scripted.has_signs:
            wanting &= is_placed[lines.maps]
        if not wanting.any():
            continue
        for case in lines.cases(wanting & terrain.seen[terrain.front]):
            lacking = [name for flag, name in SKILLS.items() if not skills[case.owner] & flag]
            if len(lacking) < len(SKILLS):
                lack = f"it is not there on {listed(lacking)} skills"
            elif is_placed[case.owner]:
                lack = "its flags keep it from a single player"
            else:
                lack = f"{case.level.name} has none"
            wanted = f"the {key.name} key" if key.name else "a key"
            yield violation(
                rules.MISSING_KEY,
                f"linedef {case.number} needs {wanted}, and {lack}{case.more}",
                case.where,
                why="keys do not carry over from the map before, so the player can never open it",
                fix=f"place a thing of type {key.things[0]} for every skill, or take the lock off",
            )


def tags(terrain: Terrain) -> Findings:
    mod, lines, tag = terrain.mod, terrain.levels.lines, terrain.levels.lines["tag"]
    judged = ~terrain.maps_that(terrain.scripted.runs_in)[lines.maps]
    judged &= ~terrain.lines_that(triggers.DUMMY_SWITCHES.__contains__)
    if terrain.scripted.has_signs:
        judged &= ~terrain.lines_that(lambda x: triggers.keys_for(x, mod.game, mod.target))
    movers, teleports = terrain.tagging("mover") & judged, terrain.tagging("teleport") & judged
    to_sectors = movers | teleports | (terrain.tagging("effect") & judged)
    to_lines = terrain.tagging("line") & judged & (tag != 0)
    has_sector = _found(terrain, to_sectors, terrain.sector_tags)
    faults = [
        (to_sectors & (tag != 0) & ~has_sector, "which no sector has", "tag the sectors to act on"),
        (
            to_lines & (_uses(terrain, to_lines) < 2),
            "which no other line has",
            "tag the lines to act on",
        ),
    ]
    if not terrain.scripted.changes_destinations:
        lands = _found(terrain, teleports, terrain.sector_tags[terrain.destinations])
        nowhere = _far_from_destinations(terrain, teleports & has_sector & ~lands)
        fix = f"place a thing of type {triggers.TELEPORT_DESTINATION} there"
        faults.append((nowhere, "but no destination is in such a sector", fix))
    for dead, lack, fix in faults:
        for case in lines.cases(dead):
            special, number = terrain.special[case.rows[0]], tag[case.rows[0]]
            yield violation(
                rules.DEAD_TAG,
                f"linedef {case.number} has special {special} and tag {number}, {lack}{case.more}",
                case.showing("tag", tag),
                why="such a line does nothing",
                fix=(fix, "correct the line's tag", "clear its special"),
            )
    yield from _untagged(terrain, movers & (tag == 0))


def _found(terrain: Terrain, asking: Mask, tags: Ints) -> Mask:
    """Those of some lines whose tag is one of these."""
    found = asking.copy()
    found[asking] = among(terrain.line_tags[asking], tags)
    return found


def _far_from_destinations(terrain: Terrain, teleports: Mask) -> Mask:
    """Those whose sectors have no destination even within the box round them.

    Only the nodes say which sector a thing is in, if it is on a line or in a self-referencing one.
    """
    if not teleports.any():
        return teleports
    tags, tag_of = np.unique(terrain.line_tags[teleports], return_inverse=True)
    is_wanted = np.append(among(terrain.sector_tags, tags), False)
    low, high = np.full((2, len(tags)), 2**15), np.full((2, len(tags)), -(2**15))
    for sectors in (terrain.front, terrain.back):
        lines = np.flatnonzero(is_wanted[sectors])
        owners = tags.searchsorted(terrain.sector_tags[sectors[lines]])
        for axis, end in zip((0, 1, 0, 1), terrain.ends, strict=True):
            np.minimum.at(low[axis], owners, end[lines])
            np.maximum.at(high[axis], owners, end[lines])
    things = terrain.levels.things
    rows = np.flatnonzero(terrain.is_destination)
    first, stop = (things.maps[rows].searchsorted(tags >> 16, side) for side in ("left", "right"))
    tag, place = spans(first, stop - first)
    points = np.stack([things["x"][rows[place]], things["y"][rows[place]]])
    is_inside = ((low[:, tag] <= points) & (points <= high[:, tag])).all(axis=0)
    found = teleports.copy()
    found[teleports] = ~among(tag_of, tag[is_inside])
    return found


def _uses(terrain: Terrain, asking: Mask) -> Ints:
    """For some lines, how many lines have that tag."""
    found = np.zeros(len(asking), np.int64)
    if asking.any():
        every, wanted = np.sort(terrain.line_tags), terrain.line_tags[asking]
        found[asking] = every.searchsorted(wanted, "right") - every.searchsorted(wanted)
    return found


def _untagged(terrain: Terrain, movers: Mask) -> Findings:
    target, special = terrain.mod.target, terrain.special
    if target.actor_scripts:  # there it acts on the sector behind, if it has one
        movers = movers & (terrain.back < 0)
    else:  # `idle-special` has these
        movers = movers & (special < specials.GENERALISED.start)
    for case in terrain.levels.lines.cases(movers):
        yield violation(
            rules.DEAD_TAG,
            f"linedef {case.number} has special {special[case.rows[0]]}, but no tag{case.more}",
            case.showing("special", special),
            why="such a line does nothing, except by vanilla's rules, where it moves every "
            "sector that has no tag"
            if target.boom_specials
            else "vanilla Doom then moves every sector that has no tag, which wrecks the map",
            fix=("give it the tag of the sectors to move", "clear its special"),
        )
