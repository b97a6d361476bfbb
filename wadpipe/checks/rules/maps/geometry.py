"""Rules about a map's lines and sectors."""

from collections.abc import Callable

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.rules.maps.levels import Ints, Levels, Mask, Table
from wadpipe.engine.specials import CRISPY_SPECIALS, MANUAL_DOORS, is_boom_line_special
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.maps.records import TWO_SIDED
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin
from wadpipe.model.wording import listed, named, runs

MAX_INDEX = VANILLA.max_records - 1


@check(reads.levels, EVERY_FAMILY, maps="own")
def indices(mod: CheckedMod, levels: Levels) -> Findings:
    lines, sides = levels.lines, levels.sides
    front, back = lines["front"], lines["back"]
    yield from references(lines, np.maximum(lines["v1"], lines["v2"]), levels.vertices, "vertex")
    for index in (front, back):
        yield from references(lines, index, sides, "sidedef", index != levels.no_side)
    used = np.zeros(len(sides.rows) + 1, np.bool_)  # the spare one is for -1
    for rows in levels.line_sides:
        used[rows] = True
    yield from references(sides, sides["sector"], levels.sectors, "sector", used[:-1], "sidedef")
    for case in lines.cases(front == levels.no_side):
        yield violation(
            rules.BAD_INDEX,
            f"linedef {case.number} has no front side{case.more}",
            case.where,
            why="vanilla Doom crashes as it loads the map; ports lend the line another's side",
            fix="give the line a front side in a map editor, or delete it",
            mild=mod.target.mends_lines,
        )
    for case in lines.cases((back == levels.no_side) & (lines["flags"] & TWO_SIDED != 0)):
        yield violation(
            rules.ONE_SIDED_LINE,
            f"linedef {case.number} is marked two-sided, but has no back side{case.more}",
            case.where,
            why="vanilla Doom reads stray memory for the far sector, and draws garbage or crashes",
            fix="clear its two-sided flag, or give it a back side",
        )


def _bad_index(what: str, where: Origin) -> Diagnostic:
    why = "the engine reads stray memory for it, and crashes or misbehaves"
    fix = "save the map again from an editor, and rebuild its nodes"
    return violation(rules.BAD_INDEX, what, where, why=why, fix=fix)


def references(
    table: Table,
    index: Ints,
    into: Table,
    noun: str,
    counted: Mask | bool = True,
    holder: str = "linedef",
    report: Callable[[str, Origin], Diagnostic] = _bad_index,
) -> Findings:
    """Find indices that lead past the end of another table, or past what vanilla can count."""
    beyond = index >= table.spread(into.counts)
    for case in table.cases(beyond & counted):
        used, count = index[case.rows[0]], into.counts[case.owner]
        what = f"{holder} {case.number} uses {noun} {used}, but the map has only {count:,}"
        yield report(what + case.more, case.showing(noun, index))
    if into.counts.max() > MAX_INDEX + 1:
        for case in table.cases((index > MAX_INDEX) & ~beyond & counted):
            yield violation(
                rules.LARGE_MAP,
                f"{case.level.name} has {noun} numbers above {MAX_INDEX:,}",
                case.level.where,
                why="vanilla Doom reads those as negative, and crashes",
                fix="make the map smaller",
            )


@check(reads.levels, EVERY_FAMILY, maps="binary")
def specials(mod: CheckedMod, levels: Levels) -> Findings:
    if mod.target.boom_specials:
        return
    lines, sectors = levels.lines, levels.sectors
    special = sectors["special"]
    for case in sectors.cases(~np.isin(special, mod.game.sector_specials)):
        yield violation(
            rules.SECTOR_SPECIAL,
            f"sector {case.number} has the unknown special {special[case.rows[0]]}{case.more}",
            case.showing("special", special),
            why="vanilla Doom quits once a player stands on that floor; ports ignore it",
            fix=f"give it one of {mod.game.title}'s specials: {runs(mod.game.sector_specials)}",
        )
    special = lines["special"]
    who = mod.target.extras.get("more specials") if mod.game.family == "doom" else None
    for case in lines.cases(~np.isin(special, mod.game.line_specials)):
        found, port = sorted(set(special[case.rows].tolist())), choose(lambda x: x.boom_specials)
        fix = f"use one of {mod.game.title}'s specials"
        yield violation(
            rules.LINE_SPECIAL,
            f"{mod.game.title} has no line special {listed(found)}, "
            f"as on linedef {case.number}{case.more}",
            case.showing("special", special),
            why=f"{who} obeys it, but in other engines of this target such a line may do nothing"
            if who and {*found} <= {*CRISPY_SPECIALS}
            else "such a line does nothing",
            fix=(fix, port) if mod.game.dehacked and all(map(is_boom_line_special, found)) else fix,
        )
    scrollers = sorted(mod.game.scrollers.intersection(mod.game.line_specials))
    for case in lines.cases(np.isin(special, scrollers)):
        if (total := len(case.rows)) > (most := mod.target.max_scrollers):
            yield violation(
                rules.TOO_MANY_SCROLLERS,
                f"{case.level.name} has {total:,} scrolling walls, of {most} allowed",
                case.level.where,
                why="the engine quits or crashes as it loads the map",
                fix=f"take {named('special', scrollers)} off {total - most:,} or more lines",
            )


@check(reads.levels, maps="binary")
def doors(_mod: CheckedMod, levels: Levels) -> Findings:
    lines, special = levels.lines, levels.lines["special"]
    for case in lines.cases(np.isin(special, MANUAL_DOORS) & (lines["back"] == levels.no_side)):
        yield violation(
            rules.ONE_SIDED_DOOR,
            f"linedef {case.number} has the door special {special[case.rows[0]]}, but no back side"
            + case.more,
            case.showing("special", special),
            why="there is no sector behind it to open, so the engine quits when the line is used",
            fix="move the special to the door's two-sided line, or use a switch's with a tag",
        )
