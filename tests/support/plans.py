"""Small maps in which each line, sector and thing can be given its own values."""

import struct

from support.levels import ORDER, compiled
from support.wads import name8

WALL = "STARTAN3"
START = (64, 128, 1)


def line(start, end, front=0, back=None, special=0, tag=0, bare=(), middle=None, flags=0):
    """`bare` names the parts that have no texture, such as "upper" or "back lower"."""
    return locals()


def ring(corners, front=0, back=None, **values):
    """The front is inside if the corners run clockwise."""
    pairs = zip(corners, [*corners[1:], corners[0]], strict=True)
    return [line(start, end, front, back, **values) for start, end in pairs]


def square(x, y, size, front=0, back=None, **values):
    corners = [(x, y), (x, y + size), (x + size, y + size), (x + size, y)]
    return ring(corners, front, back, **values)


def area(floor=0, ceiling=128, special=0, tag=0, roof="CEIL1_1", light=255):
    return struct.pack("<2h8s8s3H", floor, ceiling, b"FLOOR0_1", name8(roof), light, special, tag)


def rooms(*between, exit=11):
    """Lines for rooms of 256 by 256 in a row from west to east, which are sectors 0 and on.

    `between` has the values of each line that parts two, and those lines come first. Their fronts
    face west. The next line is the west wall, which has the special `exit`.
    """
    count = len(between) + 1
    lines = [
        line((256 * n, 256), (256 * n, 0), n - 1, n, **values)
        for n, values in enumerate(between, 1)
    ]
    lines.append(line((0, 0), (0, 256), special=exit))
    for n in range(count):
        west, east = 256 * n, 256 * n + 256
        lines += [line((west, 256), (east, 256), n), line((east, 0), (west, 0), n)]
    return [*lines, line((256 * count, 256), (256 * count, 0), count - 1)]


def plan(lines, sectors=(), things=(), name="MAP01", start=START):
    """A map's lumps, with nodes. A thing is (x, y, type), and may have its flags after that."""
    vertices, sides, linedefs = {}, [], []
    for each in lines:
        ends = [vertices.setdefault(each[end], len(vertices)) for end in ("start", "end")]
        is_solid, faces = each["back"] is None, [0xFFFF, 0xFFFF]
        for at, (face, prefix) in enumerate([("front", ""), ("back", "back ")][: 2 - is_solid]):
            parts = {"upper": WALL, "lower": WALL}
            parts["middle"] = each["middle"] or (WALL if is_solid else "-")
            names = ["-" if prefix + part in each["bare"] else x for part, x in parts.items()]
            faces[at] = len(sides)
            sides.append(bytes(4) + b"".join(map(name8, names)) + struct.pack("<H", each[face]))
        flags = each["flags"] | (1 if is_solid else 4)
        linedefs.append(struct.pack("<7H", *ends, flags, each["special"], each["tag"], *faces))
    count = 1 + max(max(each["front"], each["back"] or 0) for each in lines)
    placed = [*things, start] if start else things
    level = dict.fromkeys(ORDER.split(), b"") | {
        "THINGS": b"".join(struct.pack("<5h", x, y, 0, *(*rest, 7)[:2]) for x, y, *rest in placed),
        "LINEDEFS": b"".join(linedefs),
        "SIDEDEFS": b"".join(sides),
        "VERTEXES": b"".join(struct.pack("<2h", *point) for point in vertices),
        "SECTORS": b"".join(sectors) + area() * (count - len(sectors)),
    }
    return [(name, b""), *compiled(level).items()]
