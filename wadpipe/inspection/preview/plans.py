"""A map seen from above, as SVG paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from wadpipe.engine.games import Game
from wadpipe.engine.games.doom_things import PLAYER_STARTS
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.maps.records import layout_of
from wadpipe.inspection.details import describe
from wadpipe.inspection.diff.compare_maps import Record, lines_and_sides, records
from wadpipe.inspection.preview.views import Plan
from wadpipe.maps.model import Map
from wadpipe.maps.reading import read_map
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count

Segment = tuple[int, int, int, int]  # a thing is one of no length
_Layers = Mapping[str, Sequence[Segment]]
_LAYERS = ("step", "thing", "wall", "action", "start")
_FAR = 2**20  # UDMF allows any number; engines stop at 32,768


def plan(resource: Resource, game: Game) -> Plan:
    try:
        level = read_map(resource.members, game)
    except FormatError as cause:
        return Plan(resource.name, f"unreadable: {cause}")
    layers: dict[str, list[Segment]] = {x: [] for x in _LAYERS}
    backs, specials = level.linedefs.ints("sideback"), level.linedefs.ints("special")
    for at, segment in _lines(level):
        layers["action" if specials[at] else "wall" if backs[at] < 0 else "step"].append(segment)
    for kind, spot in zip(level.things.ints("type"), _things(level), strict=True):
        layers["start" if kind in PLAYER_STARTS else "thing"].append(spot)
    caption = _caption(resource, level)
    return Plan(resource.name, caption, _box(layers), _paths(layers), _uses(resource))


def blank_plan(resource: Resource, src: str) -> Plan:
    """What is known of a map without reading its geometry."""
    found = map_format(resource.members)
    facts = [describe(resource).text]
    if found != "udmf":
        lumps = {lump.name: lump.data for lump in resource.members}
        for noun, lump in (("line", "LINEDEFS"), ("sector", "SECTORS"), ("thing", "THINGS")):
            facts.append(count(layout_of(lump, found).count(lumps.get(lump, b"")), noun))
    layers = tuple((name, "") for name in _LAYERS)
    return Plan(resource.name, ", ".join(facts), layers=layers, uses=_uses(resource), src=src)


def _uses(resource: Resource) -> tuple[str, ...]:
    return tuple(sorted(set().union(*map_names(resource.members).values())))


def compared_plans(before: Resource, after: Resource, game: Game) -> tuple[Plan, Plan]:
    """Both maps to one scale, with what differs picked out."""
    try:
        old, new = read_map(before.members, game), read_map(after.members, game)
    except FormatError:
        return plan(before, game), plan(after, game)
    old_shapes, new_shapes = _shapes(old), _shapes(new)
    old_layers = _marked(old_shapes, new_shapes, "gone")
    new_layers = _marked(new_shapes, old_shapes, "new")
    box = _box(old_layers, new_layers)
    return (
        Plan(before.name, _caption(before, old), box, _paths(old_layers)),
        Plan(after.name, _caption(after, new), box, _paths(new_layers)),
    )


def _caption(resource: Resource, level: Map) -> str:
    tables = {"line": level.linedefs, "sector": level.sectors, "thing": level.things}
    sizes = (count(len(table), noun) for noun, table in tables.items())
    return ", ".join([describe(resource).text, *sizes])


def _points(xs: Iterable[float], ys: Iterable[float]) -> list[tuple[int, int]]:
    """North is up in a map, and y runs down in SVG."""
    return [(_whole(x), -_whole(y)) for x, y in zip(xs, ys, strict=True)]


def _whole(value: float) -> int:
    return round(max(-_FAR, min(_FAR, value)))


def _lines(level: Map) -> Iterator[tuple[int, Segment]]:
    points = _points(level.vertices.numbers("x"), level.vertices.numbers("y"))
    for at, ends in enumerate(zip(*map(level.linedefs.ints, ("v1", "v2")), strict=True)):
        if min(ends) >= 0 and max(ends) < len(points):  # the checks report the others
            yield at, (*points[ends[0]], *points[ends[1]])


def _things(level: Map) -> list[Segment]:
    return [(*at, *at) for at in _points(level.things.numbers("x"), level.things.numbers("y"))]


def _shapes(level: Map) -> dict[Segment, list[Record | None]]:
    """All that there is to say about each place. Sectors count by content, not by number."""
    shapes: dict[Segment, list[Record | None]] = defaultdict(list)
    lines, sides = lines_and_sides(level)
    sectors: dict[object, Record] = dict(enumerate(records(level.sectors)))
    for at, segment in _lines(level):
        beside = [sectors.get(sides[at].pop(f"{face} sector", None)) for face in ("front", "back")]
        shapes[segment] += [lines[at], sides[at], *beside]
    for spot, thing in zip(_things(level), records(level.things), strict=True):
        shapes[spot].append(thing)
    return shapes


def _marked(own: Mapping[Segment, object], other: Mapping[Segment, object], lone: str) -> _Layers:
    layers: dict[str, list[Segment]] = {"same-line": []}
    for segment, facts in own.items():
        layer = (
            lone if segment not in other else "same-line" if other[segment] == facts else "edited"
        )
        dot = layer != "same-line" and segment[:2] == segment[2:]
        layers.setdefault(f"{layer} dot" if dot else layer, []).append(segment)
    return layers


def _box(*plans: _Layers) -> tuple[int, int, int, int]:
    segments = [segment for layers in plans for each in layers.values() for segment in each]
    xs = [x for segment in segments for x in segment[::2]] or [0]
    ys = [y for segment in segments for y in segment[1::2]] or [0]
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    margin = max(width, height, 160) // 20
    return min(xs) - margin, min(ys) - margin, width + 2 * margin, height + 2 * margin


def _paths(layers: _Layers) -> tuple[tuple[str, str], ...]:
    return tuple((name, _path(segments)) for name, segments in layers.items() if segments)


def _path(segments: Iterable[Segment]) -> str:
    steps, pen = [], None
    for x1, y1, x2, y2 in segments:
        steps.append(f"{'' if pen == (x1, y1) else f'M{x1} {y1}'}l{x2 - x1} {y2 - y1}")
        pen = x2, y2
    return "".join(steps)
