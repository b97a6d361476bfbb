"""Rules about a map's lines and sectors."""

from collections.abc import Iterator

import numpy as np

from wadpipe.checks.rules.maps.levels import TWO_SIDED, Ints, Levels, Mask, Table
from wadpipe.checks.view import View
from wadpipe.checks.wording import listed, others
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic, error, warning

MAX_INDEX = 32767  # vanilla reads indices as signed
MAX_SCROLLERS = 64
SCROLLER = 48
_SECTOR_SPECIALS = (0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17)
_LAST_LINE_SPECIAL = 141
_UNUSED_LINE_SPECIALS = (78, 85)
_LAST_BOOM_SPECIAL, _GENERALISED = 272, 0x2F80


def check(levels: Levels) -> Iterator[Diagnostic]:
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
        yield error(
            "bad-index",
            f"linedef {case.number} has no front side{others(case.total)}",
            case.level.where,
            why="the engine crashes as it loads the map",
            fix="give the line a front side in a map editor, or delete it",
        )
    for case in lines.cases((back == levels.no_side) & (lines["flags"] & TWO_SIDED != 0)):
        yield warning(
            "one-sided-line",
            f"linedef {case.number} is marked two-sided, but has no back side{others(case.total)}",
            case.level.where,
            why="vanilla Doom reads stray memory for the far sector, and draws garbage or crashes",
            fix="clear its two-sided flag, or give it a back side",
        )


def references(
    table: Table,
    index: Ints,
    into: Table,
    noun: str,
    counted: Mask | bool = True,
    holder: str = "linedef",
) -> Iterator[Diagnostic]:
    """Find indices that lead past the end of another table, or past what vanilla can count."""
    beyond = index >= table.spread(into.counts)
    for case in table.cases(beyond & counted):
        count = into.counts[table.owners(np.array(case.row))]
        yield error(
            "bad-index",
            f"{holder} {case.number} uses {noun} {index[case.row]}, but the map has only {count:,}"
            + others(case.total),
            case.level.where,
            why="the engine reads stray memory for it, and crashes or misbehaves",
            fix="save the map again from an editor, and rebuild its nodes",
        )
    if into.counts.max() > MAX_INDEX + 1:
        for case in table.cases((index > MAX_INDEX) & ~beyond & counted):
            yield error(
                "large-map",
                f"{case.level.name} has {noun} numbers above {MAX_INDEX:,}",
                case.level.where,
                why="vanilla Doom reads those as negative, and crashes",
                fix="make the map smaller",
            )


def specials(view: View, levels: Levels) -> Iterator[Diagnostic]:
    if view.target >= Target.BOOM:
        return
    lines, sectors = levels.lines, levels.sectors
    special = sectors["special"]
    for case in sectors.cases(~np.isin(special, _SECTOR_SPECIALS)):
        yield error(
            "sector-special",
            f"sector {case.number} has the unknown special {special[case.row]}{others(case.total)}",
            case.level.where,
            why="vanilla Doom quits once a player stands on that floor",
            fix="give it one of Doom's specials: 0 to 5, 7 to 14, 16 or 17",
        )
    special = lines["special"]
    unknown = (special > _LAST_LINE_SPECIAL) | np.isin(special, _UNUSED_LINE_SPECIALS)
    for number, rows in lines.by_map(unknown):
        first, found = rows[0] - lines.starts[number], sorted(set(special[rows].tolist()))
        is_boom = all(x <= _LAST_BOOM_SPECIAL or _GENERALISED <= x <= MAX_INDEX for x in found)
        yield warning(
            "line-special",
            f"Doom has no line special {listed(found)}, as on linedef {first}{others(len(rows))}",
            levels.levels[number].where,
            why="such a line does nothing",
            fix="use one of Doom's specials" + (", or choose the target boom" if is_boom else ""),
        )
    for case in lines.cases(special == SCROLLER):
        if case.total > MAX_SCROLLERS:
            yield error(
                "too-many-scrollers",
                f"{case.level.name} has {case.total:,} scrolling walls, of {MAX_SCROLLERS} allowed",
                case.level.where,
                why="the engine quits or crashes as it loads the map",
                fix=f"take special {SCROLLER} off {case.total - MAX_SCROLLERS:,} or more lines",
            )
