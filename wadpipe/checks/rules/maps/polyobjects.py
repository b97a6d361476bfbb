"""Rules about Hexen's polyobjects, which the engine puts together as it loads a map."""

from collections.abc import Iterator
from typing import NamedTuple

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, violation
from wadpipe.checks.rules.maps.levels import Level, Levels
from wadpipe.checks.rules.maps.points import Point
from wadpipe.engine.games import hexen
from wadpipe.formats.maps.records import NODE, SEG, SUBSECTOR_BIT, layout_of
from wadpipe.maps.plan import has_extended_nodes
from wadpipe.model import rules
from wadpipe.model.wording import named

Fault = tuple[str, str]  # what, and the fix


class _Seg(NamedTuple):
    start: Point
    end: Point
    line: int


class _Spot(NamedTuple):
    x: int
    y: int
    number: int  # the thing's angle
    thing: int


def _rows(level: Level, lump: str, *fields: str) -> list[tuple[int, ...]]:
    layout = {"SEGS": SEG, "NODES": NODE}.get(lump) or layout_of(lump, "hexen")
    values = iter(layout.values(level.lumps[lump], *fields))
    return list(zip(*[values] * len(fields), strict=True))


class _Map:
    def __init__(self, level: Level) -> None:
        things = _rows(level, "THINGS", "x", "y", "angle", "type")
        self.spots = [
            _Spot(x, y, angle, at)
            for at, (x, y, angle, kind) in enumerate(things)
            if kind in hexen.POLYOBJECT_SPOTS
        ]
        self.anchors = [
            _Spot(x, y, angle, at)
            for at, (x, y, angle, kind) in enumerate(things)
            if kind == hexen.POLYOBJECT_ANCHOR
        ]
        lines = layout_of("LINEDEFS", "hexen").values(level.lumps["LINEDEFS"], "special", "args")
        self.lines: list[tuple[int, bytes]] = list(zip(lines[::2], lines[1::2], strict=True))
        self._level = level

    def segs(self) -> list[_Seg] | None:
        """None if the nodes are a port's, or are damaged, which another rule reports."""
        points = [(x, y) for x, y in _rows(self._level, "VERTEXES", "x", "y")]
        rows = _rows(self._level, "SEGS", "v1", "v2", "line")
        if not rows or has_extended_nodes(self._level.lumps):
            return None
        if any(max(a, b) >= len(points) or line >= len(self.lines) for a, b, line in rows):
            return None
        return [_Seg(points[a], points[b], line) for a, b, line in rows]

    def subsector(self, x: int, y: int) -> int:
        nodes = _rows(self._level, "NODES", "x", "y", "dx", "dy", "right", "left")
        at = len(nodes) - 1
        for _ in nodes:  # a damaged tree may loop
            if not 0 <= at < min(len(nodes), SUBSECTOR_BIT):
                break
            left, top, dx, dy, *children = nodes[at]
            side = (y - top) * dx - dy * (x - left)
            # A point on an upright or level partition counts as west or south of it.
            at = children[side > 0 if side else (dy > 0 if not dx else dx < 0 if not dy else True)]
        return at


@check(reads.levels, ("hexen",), maps="binary")
def polyobjects(_mod: CheckedMod, levels: Levels) -> Findings:
    for owner, level in enumerate(levels.levels):
        found = _Map(level)
        for spot, what, fix in _faults(found) if found.spots or found.anchors else ():
            why = "the engine quits or crashes as it loads the map"
            yield violation(
                rules.BAD_POLYOBJECT,
                what,
                levels.things.where(owner, [spot.thing]),
                why=why,
                fix=fix,
            )
        numbers = {spot.number for spot in found.spots}
        moved = {
            args[0]: line
            for line, (special, args) in reversed(list(enumerate(found.lines)))
            if special in hexen.POLYOBJECT_MOVERS and args[0] not in numbers
        }
        if moved:
            labels = {line: f"polyobject {number}" for number, line in moved.items()}
            yield violation(
                rules.BAD_POLYOBJECT,
                f"the map has no {named('polyobject', sorted(moved))}, "
                f"as linedef {min(moved.values())} expects",
                levels.lines.where(owner, [*labels], labels=labels),
                why="the engine quits if that line is ever set off, with 'Invalid polyobj num'",
                fix="correct the line's first argument, or add the polyobject",
                mild=True,
            )


def _faults(found: _Map) -> Iterator[tuple[_Spot, str, str]]:
    spots = {spot.number: spot for spot in reversed(found.spots)}
    anchors = {anchor.number: anchor for anchor in found.anchors}
    for number in sorted(anchors.keys() - spots.keys()):
        what = f"polyobject {number} has an anchor, but no start spot"
        yield (
            anchors[number],
            what,
            f"place a thing of type {hexen.POLYOBJECT_SPOTS[0]} whose angle is {number}",
        )
    segs, homes = found.segs(), dict[int, int]()
    for number, spot in sorted(spots.items()):
        if any(sum(x.number == number for x in each) > 1 for each in (found.spots, found.anchors)):
            if sum(x.number == number for x in found.spots) > 1:
                yield spot, f"polyobject {number} has two start spots", "remove one, or renumber it"
            continue  # each anchor moves it again, and where it ends up is anyone's guess
        if (anchor := anchors.get(number)) is None:
            what = f"polyobject {number} has a start spot, but no anchor"
            yield (
                spot,
                what,
                f"place a thing of type {hexen.POLYOBJECT_ANCHOR} whose angle is {number}",
            )
        elif segs is not None:
            walls = _walls(found, segs, number)
            if isinstance(walls, tuple):
                yield spot, *walls
                continue
            x = int(sum(seg.start[0] + spot.x - anchor.x for seg in walls) / len(walls))
            y = int(sum(seg.start[1] + spot.y - anchor.y for seg in walls) / len(walls))
            if (other := homes.setdefault(found.subsector(x, y), number)) != number:
                what = f"polyobjects {other} and {number} start in the same subsector"
                yield spot, what, "draw a line between their start spots, and rebuild the nodes"


def _walls(found: _Map, segs: list[_Seg], number: int) -> list[_Seg] | Fault:
    def marked(special: int) -> list[_Seg]:
        lines = {n for n, x in enumerate(found.lines) if x[0] == special and x[1][0] == number}
        return [seg for seg in segs if seg.line in lines] if lines else []

    if starts := marked(hexen.POLYOBJECT_START_LINE):
        # From each point the engine takes the first seg that starts there, whatever its line.
        onward, walls = {seg.start: seg for seg in reversed(segs)}, starts[:1]
        while walls[-1].end != walls[0].start:
            if (seg := onward.pop(walls[-1].end, None)) is None:
                what = f"the lines of polyobject {number} do not lead back round to its start line"
                return what, "close them into one loop, facing outwards, that touches no other line"
            walls.append(seg)
        return walls
    if not (walls := marked(hexen.POLYOBJECT_EXPLICIT_LINE)):
        fix = f"give one of its lines special {hexen.POLYOBJECT_START_LINE}, with that number"
        return f"polyobject {number} has no lines", fix
    orders = {found.lines[seg.line][1][1] for seg in walls}
    fix = "number them 1, 2, 3 and so on, in their second argument"
    if 0 in orders:
        return f"an explicit line of polyobject {number} has no order", fix
    if skipped := set(range(1, max(orders))) - orders:
        return f"the explicit lines of polyobject {number} skip the order {min(skipped)}", fix
    if len(walls) > (most := hexen.MAX_POLYOBJECT_SEGS):
        what = f"polyobject {number} has {len(walls)} segs on explicit lines, of {most} allowed"
        return what, f"use fewer, or a start line (special {hexen.POLYOBJECT_START_LINE})"
    return walls
