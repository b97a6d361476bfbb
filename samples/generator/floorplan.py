"""Draw a map as overlapping shapes, each covering those before it, and get its lumps.

The lumps have no nodes: wadpipe builds those.
"""

import itertools
import math
import struct
from dataclasses import dataclass

from wadpipe.formats.names import encode_name
from wadpipe.formats.wad import Lump

SKY = "F_SKY1"
_BLOCKING, _TWO_SIDED, _UPPER_UNPEGGED, _LOWER_UNPEGGED = 1, 4, 8, 16


@dataclass(frozen=True)
class Solid:
    wall: str
    top: int = 0  # the height of the texture's top edge
    special: int = 0


@dataclass(frozen=True)
class Sector:
    floor: int
    ceiling: int
    ground: str
    roof: str
    light: int
    wall: str  # its own walls, and the steps and lintels that it shows its neighbours
    top: int | None = None  # as for a Solid; None starts a step's texture at the step's edge
    effect: int = 0
    special: int = 0  # on the lines that face it; makes it a door


def box(x1, y1, x2, y2):
    return [(x1, y1), (x1, y2), (x2, y2), (x2, y1)]


def mirrored(*half):
    """An outline that is the same on both sides of x = 0."""
    return [*half, *[(-x, y) for x, y in reversed(half)]]


def octagon(x, y, radius):
    near = round(radius * 0.414 / 2) * 2
    quarter = [(radius, -near), (radius, near), (near, radius), (-near, radius)]
    return [(x + sign * dx, y + sign * dy) for sign in (1, -1) for dx, dy in quarter]


class Floorplan:
    def __init__(self):
        self.shapes = []
        self.things = []

    def draw(self, points, fill):
        self.shapes.append((points, fill))

    def draw_pair(self, points, fill):
        """A shape and its mirror image across x = 0."""
        self.draw(points, fill)
        self.draw([(-x, y) for x, y in points], fill)

    def place(self, kind, x, y, angle=90):
        self.things.append(struct.pack("<5h", x, y, angle, kind, 7))

    def place_pair(self, kind, x, y, angle=90):
        self.place(kind, x, y, angle)
        self.place(kind, -x, y, (180 - angle) % 360)

    def lumps(self, name):
        vertices, sectors, lines, sides = {}, {}, [], []
        for (a, b), (start, end) in self._pieces().items():
            front, back = self._beside(a, b), self._beside(b, a)
            if not isinstance(front, Sector) or (front.special and isinstance(back, Sector)):
                a, b, start, end, front, back = b, a, end, start, back, front
            if front == back or not isinstance(front, Sector):
                continue
            ends = [vertices.setdefault(point, len(vertices)) for point in (a, b)]
            faces = [(front, back, math.dist(start, a))]
            if isinstance(back, Sector):
                faces.append((back, front, math.dist(end, b)))
            numbers = [len(sides), len(sides) + 1 if len(faces) == 2 else -1]
            for here, there, offset in faces:
                row, *textures = _dress(here, there)
                sector = sectors.setdefault(here, len(sectors))
                names = map(encode_name, textures)
                sides.append(struct.pack("<2h8s8s8sh", round(offset), row % 128, *names, sector))
            special = back.special if back else 0
            lines.append(struct.pack("<7h", *ends, _flags(front, back), special, 0, *numbers))
        return [
            Lump(name),
            Lump("THINGS", b"".join(self.things)),
            Lump("LINEDEFS", b"".join(lines)),
            Lump("SIDEDEFS", b"".join(sides)),
            Lump("VERTEXES", b"".join(struct.pack("<2h", *point) for point in vertices)),
            Lump("SECTORS", b"".join(map(_sector_record, sectors))),
        ]

    def _pieces(self):
        """Every stretch of outline between two crossings, with the whole edge that it is on."""
        edges = [tuple(sorted(x)) for points, _ in self.shapes for x in _edges(points)]
        pieces = {}
        for edge in edges:
            cuts = {*edge, *filter(None, (_crossing(edge, other) for other in edges))}
            pieces |= dict.fromkeys(itertools.pairwise(sorted(cuts)), edge)
        return pieces

    def _beside(self, a, b):
        """What lies just to the right of a line."""
        nudge = 0.1 / math.dist(a, b)
        x = (a[0] + b[0]) / 2 + (b[1] - a[1]) * nudge
        y = (a[1] + b[1]) / 2 - (b[0] - a[0]) * nudge
        return next((fill for points, fill in self.shapes[::-1] if _holds(points, x, y)), None)


def _edges(points):
    return itertools.pairwise([*points, points[0]])


def _holds(points, x, y):
    crossed = (
        (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
        for (ax, ay), (bx, by) in _edges(points)
    )
    return sum(crossed) % 2 == 1


def _crossing(edge, other):
    (ax, ay), (bx, by) = edge
    (cx, cy), (dx, dy) = other
    if not (area := (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)):
        return None
    t = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / area
    u = ((cx - ax) * (by - ay) - (cy - ay) * (bx - ax)) / area
    if 0 <= t <= 1 and 0 <= u <= 1:
        return round(ax + t * (bx - ax)), round(ay + t * (by - ay))
    return None


def _dress(here, there):
    """(row offset, upper, lower, middle) for the side in `here` that looks at `there`."""
    if not isinstance(there, Sector):
        wall = there or here
        return 0 if here.special else (wall.top or 0) - here.ceiling, "-", "-", wall.wall
    lintel = there.ceiling < here.ceiling and not here.roof == there.roof == SKY
    step = there.floor > here.floor
    row = 0 if there.top is None else there.top - (there.floor if step else here.ceiling)
    return row, there.wall if lintel else "-", there.wall if step else "-", "-"


def _flags(front, back):
    if not isinstance(back, Sector):
        return _BLOCKING | _LOWER_UNPEGGED * bool(front.special)
    return _TWO_SIDED | _UPPER_UNPEGGED * (not back.special)


def _sector_record(x):
    flats = encode_name(x.ground), encode_name(x.roof)
    return struct.pack("<2h8s8s3h", x.floor, x.ceiling, *flats, x.light, x.effect, 0)
