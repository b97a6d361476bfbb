"""Maps for tests, as dicts of lumps by name: Freedoom's, and ones drawn from polygons."""

import hashlib
import struct
import subprocess
from functools import cache

from support import bsp, judges
from support.wads import name8, read_wad, write_wad
from wadpipe.engine.games import GAMES
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.wad import Lump
from wadpipe.maps.compile import compile_map
from wadpipe.model.options import Options, Spec

DERIVED = ("SEGS", "SSECTORS", "NODES", "REJECT", "BLOCKMAP")
ORDER = "THINGS LINEDEFS SIDEDEFS VERTEXES SEGS SSECTORS NODES SECTORS REJECT BLOCKMAP"
FREEDOOM_MAPS = [
    *(f"E{episode}M{level}" for episode in range(1, 5) for level in range(1, 10)),
    *(f"MAP{level:02}" for level in range(1, 33)),
]


def iwad_of(name):
    return judges.iwad("freedoom2.wad" if name.startswith("MAP") else "freedoom1.wad")


@cache
def _maps_in(path):
    lumps = read_wad(path)
    starts = [at for at, (name, _) in enumerate(lumps) if name == "THINGS"]
    return {lumps[at - 1][0]: dict(lumps[at : at + 10]) for at in starts}


def freedoom_map(name):
    return dict(_maps_in(iwad_of(name))[name])


def stripped(level):
    return level | dict.fromkeys(DERIVED, b"")


def map_spec(target="vanilla", game="doom2", deutex=False, **options):
    return Spec("map", TARGETS[target], Options(**options), GAMES[game], deutex=deutex)


def members(level):
    return [Lump(*each) for each in level.items()]


def attempt(level, **settings):
    """(the compiled map, or nothing if it failed; its diagnostics)."""
    product = compile_map([Lump("MAP01"), *members(level)], map_spec(**settings))
    assert product.lumps[:1] in ((), (Lump("MAP01"),))
    return {lump.name: lump.data for lump in product.lumps[1:]}, list(product.notes)


def compiled(level, **settings):
    result, notes = attempt(level, **settings)
    assert [each for each in notes if each.level != "note"] == []
    return result


def write_map(path, level, name="MAP01", before=()):
    return write_wad(path, [*before, (name, b""), *level.items()])


def checksum(path):
    """The start of the sum by which ports know the WAD's one map."""
    lumps = dict(read_wad(path))
    data = lumps["THINGS"] + lumps["LINEDEFS"] + lumps["SIDEDEFS"] + lumps["SECTORS"]
    return hashlib.md5(data).hexdigest()[:8]


def zdbsp(level, folder):
    """The map after ZDBSP, with its sector numbers unchanged."""
    write_map(folder / "zdbsp-in.wad", level)
    command = [judges.program("zdbsp"), "-q", "-r", "-o", "zdbsp-out.wad", "zdbsp-in.wad"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=120)
    return dict(read_wad(folder / "zdbsp-out.wad")[1:])


def loop(corners, front=0, back=None):
    """Lines round a polygon, whose front is inside if the corners run clockwise."""
    return [(a, b, front, back) for a, b in zip(corners, [*corners[1:], corners[0]], strict=True)]


def box(x, y, size, front=0, back=None):
    return loop([(x, y), (x, y + size), (x + size, y + size), (x + size, y)], front, back)


def pillar(x, y, size, around=0):
    return loop([(x, y), (x + size, y), (x + size, y + size), (x, y + size)], around)


def drawn(lines, start=(32, 32), special=0):
    """A map without nodes, from (start, end, front sector, back sector or None) for each line.

    Lines that face the same sector in the same way share a sidedef. The first gets `special`.
    """
    vertices, sides, linedefs = {}, {}, []
    for a, b, *sectors in lines:
        solid = sectors[1] is None
        ends = [vertices.setdefault(point, len(vertices)) for point in (a, b)]
        faces = [0xFFFF if s is None else sides.setdefault((s, solid), len(sides)) for s in sectors]
        action = 0 if linedefs else special
        linedefs.append(struct.pack("<7H", *ends, 1 if solid else 4, action, 0, *faces))
    wall = name8("STARTAN3")
    sector = struct.pack("<2h8s8s3h", 0, 128, b"FLOOR0_1", b"CEIL1_1", 255, 0, 0)
    return dict.fromkeys(ORDER.split(), b"") | {
        "THINGS": struct.pack("<5h", *start, 0, 1, 7),
        "LINEDEFS": b"".join(linedefs),
        "SIDEDEFS": b"".join(
            bytes(4) + wall * 2 + (wall if solid else name8("-")) + struct.pack("<H", number)
            for number, solid in sides
        ),
        "VERTEXES": b"".join(struct.pack("<2h", *point) for point in vertices),
        "SECTORS": sector * (max(number for number, _ in sides) + 1),
    }


def unstacked(level):
    """The map with a list of its own for every block, as the first node builders wrote them."""
    header, blocks = bsp.read_blockmap(level["BLOCKMAP"])
    table, body = [], []
    for block in blocks:
        table.append(4 + len(blocks) + len(body))
        body += [0, *block, 0xFFFF]
    words = struct.pack(f"<4h{len(table) + len(body)}H", *header, *table, *body)
    return level | {"BLOCKMAP": words}
