"""Rules about what only Heretic's and Hexen's maps hold: short lists, light sequences and ACS."""

import struct
from itertools import product

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, choose, violation
from wadpipe.checks.rules.maps.levels import (
    ANY_CLASS,
    COOP,
    DEATHMATCH,
    SINGLE,
    Levels,
    Mask,
    Table,
)
from wadpipe.checks.rules.maps.things import STARTS
from wadpipe.checks.rules.siblings import SIBLINGS
from wadpipe.engine.games import hexen
from wadpipe.model import rules
from wadpipe.model.wording import named

_SKILLS = (1, 2, 4)
# The flags that a thing needs to be in each kind of Hexen game: one of each pair.
_GAMES = (*((SINGLE, x) for x in (0x20, 0x40, 0x80)), (COOP, ANY_CLASS), (DEATHMATCH, DEATHMATCH))
_PORT_ACS = (b"ACSE", b"ACSe")


def _limit(
    table: Table, games: list[Mask], noun: str, most: int, *, mild: bool = False
) -> Findings:
    """Find the maps that have too many of something, in any one kind of game."""
    totals: dict[int, int] = {}
    for case in (case for mask in games for case in table.cases(mask)):
        totals[case.owner] = max(totals.get(case.owner, 0), len(case.rows))
    for owner, total in sorted(totals.items()):
        if total > most:
            yield violation(
                rules.MAP_LIMIT,
                f"{table.levels[owner].name} has {total:,} {noun}, of {most} allowed",
                table.levels[owner].where,
                why="the engine quits as it loads the map",
                fix=f"remove {total - most:,} or more",
                mild=mild,
            )


@check(reads.levels, SIBLINGS, maps="binary")
def listed_things(mod: CheckedMod, levels: Levels) -> Findings:
    things = levels.things
    for noun, types, most, is_lifted in mod.game.thing_limits:
        found = np.isin(things["type"], types)
        is_marker = types[0] in mod.game.marker_things  # whose flags are not looked at
        games = [found] if is_marker else [found & (things["flags"] & x != 0) for x in _SKILLS]
        yield from _limit(things, games, noun, most, mild=is_lifted and mod.target.joins_ranges)


@check(reads.levels, ("hexen",), maps="binary")
def ids(mod: CheckedMod, levels: Levels) -> Findings:
    things, lines = levels.things, levels.lines
    unspawned = [*STARTS, *mod.game.marker_things]
    flags = np.where((things["id"] != 0) & ~np.isin(things["type"], unspawned), things["flags"], 0)
    games = [
        (flags & skill != 0) & (flags & mode != 0) & (flags & player != 0)
        for skill, (mode, player) in product(_SKILLS, _GAMES)
    ]
    yield from _limit(things, games, "things with an id", hexen.MAX_THING_IDS)
    with_id = (lines["special"] == hexen.LINE_ID_SPECIAL) & (lines["args"][:, 0] != 0)
    yield from _limit(lines, [with_id], "lines with an id", hexen.MAX_LINE_IDS)


@check(reads.levels, ("hexen",), maps="binary")
def light_sequences(_mod: CheckedMod, levels: Levels) -> Findings:
    """The engine clears the steps that it reaches from a start, and does not know the rest."""
    special = np.append(levels.sectors["special"], 0)  # the spare one is for -1
    is_step = np.isin(special, hexen.LIGHT_SEQUENCE_STEPS)
    if not is_step.any():
        return
    front, back = (levels.side_sectors[rows] for rows in levels.line_sides)
    near, far = np.concatenate([front, back]), np.concatenate([back, front])
    near, far = near[is_step[far]], far[is_step[far]]
    reached = special == hexen.LIGHT_SEQUENCE_START
    while len(more := far[reached[near] & ~reached[far]]):
        reached[more] = True
    for case in levels.sectors.cases((is_step & ~reached)[:-1]):
        yield violation(
            rules.SECTOR_SPECIAL,
            f"sector {case.number} is a step of a light sequence that has no start{case.more}",
            case.where,
            why="the engine quits once a player stands on that floor, with 'unknown special'",
            fix=f"give a sector beside the first step special {hexen.LIGHT_SEQUENCE_START}, "
            f"or take off {named('special', hexen.LIGHT_SEQUENCE_STEPS)}",
        )


@check(reads.levels, ("hexen",), maps="binary")
def behavior(_mod: CheckedMod, levels: Levels) -> Findings:
    for level in levels.levels:
        data = level.lumps["BEHAVIOR"]
        directory = int.from_bytes(data[4:8], "little")
        fault = _acs_fault(data, directory)
        # ZDoom's formats come behind an empty directory of the old kind, unless the header says so.
        if data[:4] in _PORT_ACS or (
            directory > 8 and data[directory - 4 : directory] in _PORT_ACS
        ):
            yield violation(
                rules.BAD_BEHAVIOR,
                f"the scripts of {level.name} are compiled for ZDoom",
                level.where,
                why=f"Hexen {'quits or crashes on' if fault else 'does not run'} them",
                fix=("compile them with `acc -h`", choose(lambda x: x.actor_scripts)),
                mild=not fault,
            )
        elif fault:
            yield violation(
                rules.BAD_BEHAVIOR,
                f"the BEHAVIOR of {level.name} {fault}",
                level.where,
                why="the engine reads stray memory for the scripts, and quits or crashes",
                fix="compile the map's scripts with ACC, even if there are none",
            )


def _acs_fault(data: bytes, at: int) -> str | None:
    """The directory is a count of scripts, three numbers for each, and then the strings."""
    if len(data) < 8:
        return f"has only {len(data)} bytes"
    try:
        (scripts,) = struct.unpack_from("<I", data, at)
        if not scripts:
            return None
        (strings,) = struct.unpack_from("<I", data, at + 4 + 12 * scripts)
        starts = struct.unpack_from(f"<{3 * scripts}I", data, at + 4)[1::3]
        texts = struct.unpack_from(f"<{strings}I", data, at + 8 + 12 * scripts)
    except struct.error:
        return "has a list of scripts that runs past its end"
    return "has a script or a string past its end" if max(starts + texts) >= len(data) else None
