"""Small WADs, sound and broken, for the checks and the engines to pass judgement on."""

import struct
import zlib
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from support import judges
from support.engine import FIRE, IDLE
from support.wads import (
    between,
    flat,
    name8,
    picture,
    ranged,
    read_textures,
    read_wad,
    room,
    solid,
    texture_lumps,
)

SPRITE = solid(176, 16, 32, 8, 32)
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 2
DEH = "Patch File for DeHackEd v3.0\nDoom version = 19\nPatch format = 6\n\n"
_GLANCING = {"tics": IDLE * 70}  # long enough for the face to change
BARREL = (200, 256, 0, 2035)  # in plain sight of the player


@cache
def stock(iwad="freedoom2.wad"):
    return read_wad(judges.iwad(iwad))


def sprites(add=(), drop=(), iwad="freedoom2.wad"):
    """The IWAD's whole sprite range, less the names that start with any of `drop`."""
    kept = [x for x in between(stock(iwad), "S_START", "S_END") if not x[0].startswith(tuple(drop))]
    return ranged("S", kept + [(x, SPRITE) if isinstance(x, str) else x for x in add])


def textures(add=None, drop=()):
    table = {name: each for name, each in read_textures(stock()).items() if name not in drop}
    return texture_lumps(table | (add or {}))


def moved_texture(name):
    table = read_textures(stock())
    table[name] = table.pop(name)
    return texture_lumps(table)


def flats(*names, start="FF_START", end="F_END"):
    return [(start, b""), *((name, flat(176)) for name in names), (end, b"")]


def faces(*shape):
    return room() + [(f"STFST0{n}", solid(1, *shape)) for n in range(3)]


def digits(*shape):
    return room() + [(f"STTNUM{n}", solid(1, *shape)) for n in range(10)]


def dehacked(text):
    return [("DEHACKED", (DEH + text).encode())]


def things(*rows):
    """Rows of (x, y, angle, type, flags)."""
    return b"".join(struct.pack("<5h", *row) for row in rows)


def edited(lumps, name, offset, value, layout="<H"):
    data = bytearray(dict(lumps)[name])
    struct.pack_into(layout, data, offset, value)
    return [(each, bytes(data) if each == name else old) for each, old in lumps]


def extended(lumps, name, more):
    return [(each, old + more if each == name else old) for each, old in lumps]


def sector(floor=0, ceiling=128, special=0, roof="CEIL1_1"):
    return struct.pack("<2h8s8s3h", floor, ceiling, name8("FLOOR0_1"), name8(roof), 255, special, 0)


def side(upper="-", lower="-", middle="-", x=0, y=0, sector=0):
    return struct.pack("<2h8s8s8sh", x, y, name8(upper), name8(lower), name8(middle), sector)


def hall(face=None, flags=4, near=None, far=None, length=512, **swap):
    """A room that a two-sided line, `length` long, cuts in half. The player looks at its `face`."""
    corners = [(0, 0), (0, length), (256, length), (512, length), (512, 0), (256, 0)]
    # The near half's three walls and the line, then the far half's.
    lines = [(0, 1, 0), (1, 2, 0), (5, 0, 0), (2, 3, 1), (3, 4, 1), (4, 5, 1)]
    angles = [0x4000, 0, 0x8000, 0, 0xC000, 0x8000]
    segs = [(a, b, angles[n], n, 0, 0) for n, (a, b, _) in enumerate(lines)]
    segs = [*segs[:3], (2, 5, 0xC000, 6, 0, 0), *segs[3:], (5, 2, 0x4000, 6, 1, 0)]
    lumps = {
        "THINGS": things((64, length // 2, 0, 1, 7)),
        "LINEDEFS": b"".join(
            struct.pack("<7h", a, b, 1, 11 * (a == 4), 0, s, -1) for a, b, s in lines
        )
        + struct.pack("<7h", 2, 5, flags, 0, 0, 2, 3),
        "SIDEDEFS": b"".join(side(middle="STARTAN3", sector=n) for n in (0, 1))
        + (face or side())
        + side(sector=1),
        "VERTEXES": b"".join(struct.pack("<2h", *corner) for corner in corners),
        "SEGS": b"".join(struct.pack("<6H", *seg) for seg in segs),
        "SSECTORS": struct.pack("<4h", 4, 0, 4, 4),
        "NODES": struct.pack(
            "<12h2H", 256, 0, 0, 512, *(512, 0, 256, 512), *(512, 0, 0, 256), 0x8001, 0x8000
        ),
        "SECTORS": (near or sector()) + (far or sector()),
        "BLOCKMAP": struct.pack("<37h", -8, -8, 5, 5, *[29] * 25, 0, 0, 1, 2, 3, 4, 5, -1),
    }
    return room(**lumps | swap)


def scrollers(count):
    return extended(room(), "LINEDEFS", struct.pack("<7h", 0, 0, 1, 48, 0, 0, -1) * count)


def far_sidedef(index):
    """The east wall uses the last of `index` + 1 sidedefs."""
    lumps = extended(room(), "SIDEDEFS", side(middle="STARTAN3") * (index - 3))
    return edited(lumps, "LINEDEFS", 2 * 14 + 10, index)


def far_blocklist(word):
    """Every block shares one list, which starts at `word`."""
    head = struct.pack("<4h25H", -8, -8, 5, 5, *[word] * 25)
    return room(BLOCKMAP=head.ljust(2 * word, b"\xff") + struct.pack("<6h", 0, 0, 1, 2, 3, -1))


def overlapped(width):
    patch = ("WIDE", 0, 0)
    return [*textures({"BIG": (width, 128, [patch, patch])}), ("WIDE", solid(176, width))]


def stretched_column():
    lump = bytearray(SPRITE)
    lump[8:72] = struct.pack("<i", 2**30) * 16
    return bytes(lump)


def padding(total):
    return [*room(), *((f"PAD{n}", b"") for n in range(total - 11))]


def hexen_room():
    lines = b"".join(struct.pack("<3H6x2h", n, (n + 1) % 4, 1, n, -1) for n in range(4))
    start = struct.pack("<7h6x", 0, 64, 256, 0, 0, 1, 0x7E7)
    return [*room(THINGS=start, LINEDEFS=lines), ("BEHAVIOR", b"ACS\0\x08\0\0\0" + bytes(8))]


def extended_room(magic, last_line=3):
    """The room with ZDBSP's extended nodes, DeePBSP's, or ZDBSP's GL nodes."""
    segs = list(enumerate([0, 1, 2, last_line]))
    if magic == b"xNd4":
        rows = b"".join(struct.pack("<2I4H", n, (n + 1) % 4, 0, line, 0, 0) for n, line in segs)
        return room(NODES=magic + bytes(4), SEGS=rows, SSECTORS=struct.pack("<HI", 4, 0))
    is_gl = b"GL" in magic
    body = struct.pack("<5I", 4, 0, 1, 4, 4)
    body += b"".join(struct.pack("<IiHB", n, -1 if is_gl else (n + 1) % 4, x, 0) for n, x in segs)
    body += bytes(4)
    data = magic + (zlib.compress(body) if magic[:1] == b"Z" else body)
    return room(SEGS=b"", SSECTORS=data) if is_gl else room(SEGS=b"", SSECTORS=b"", NODES=data)


def udmf_room(wall="STARTAN3", floor="FLOOR0_1", kinds=(1,), last_side=3):
    text = 'namespace="zdoom";'
    for n, (x, y) in enumerate([(0, 0), (0, 512), (512, 512), (512, 0)]):
        front = last_side if n == 3 else n
        text += f"vertex{{x={x}.0;y={y}.0;}} linedef{{v1={n};v2={(n + 1) % 4};sidefront={front};}}"
        text += f'sidedef{{sector=0;texturemiddle="{wall}";}}'
    text += f'sector{{heightceiling=128;texturefloor="{floor}";textureceiling="CEIL1_1";}}'
    text += "".join(f"thing{{x=64.0;y=256.0;type={k};skill3=true;single=true;}}" for k in kinds)
    return [("MAP01", b""), ("TEXTMAP", text.encode()), ("ENDMAP", b"")]


def holed():
    rows = np.full((128, 64), 100)
    rows[40:80] = -1
    return picture(rows)


@dataclass
class Case:
    rule: str | None  # the one error that the checks must give, if any
    make: object  # a function that returns the lumps
    says: str = ""  # what the engine prints as it dies, where it prints anything
    reason: str = ""  # why the engine may survive this error
    iwad: str = "freedoom2.wad"
    magic: bytes = b"PWAD"
    whole: bool = False  # the lumps are the IWAD
    args: tuple = ()
    play: dict = field(default_factory=dict)
    targets: tuple = ("vanilla", "limit-removing", "boom")  # `rule` and `says` are for the first
    excused: dict = field(default_factory=dict)  # by target, why its judges may disagree


def _game(*drop):
    return [lump for lump in stock() if lump[0] not in drop]


def _barrel(*names):
    return [*room(things=[BARREL]), *sprites(names, drop=["BAR1"])]


def _barrel_as(sprite):
    frames = "".join(f"Frame {n}\nSprite number = {sprite}\n\n" for n in (806, 807))
    return room(things=[BARREL]) + dehacked(frames)


def _eight(frame, skip=""):
    return [f"{frame}{n}" for n in "12345678" if n not in skip]


def _placed(kind, flags=7):
    return room(THINGS=things((64, 256, 0, 1, 7), (200, 256, 0, kind, flags)))


def _e1m1(*rows):
    return room("E1M1", THINGS=things(*rows))


_START = (64, 256, 0, 1, 7)
_DOOM1 = {"iwad": "freedoom1.wad"}
_DEH = {"args": ("-dehlump",)}
_IWAD = {"whole": True, "magic": b"IWAD"}
_WALK = {"play": {"tics": bytes([50, 0, 0, 0]) * 6}}
_STRAY = "what happens depends on what lies in the memory that it strays into"
_PORTS_STRAY = {"limit-removing": _STRAY, "boom": _STRAY}
_FRAME = "Bad frame characters"

# Chocolate Doom dies on exactly those that have a rule.
DECIDED = {
    "a plain room": Case(None, room),
    "two sectors": Case(None, hall),
    "4046 lumps": Case(None, lambda: padding(4046)),
    "4047 lumps": Case("too-many-lumps", lambda: padding(4047), "4046"),
    "a texture named like a flat": Case(
        None, lambda: room(walls="FLAT1") + textures({"FLAT1": (64, 128, [("RW1_4", 0, 0)])})
    ),
    "a patch named like a flat": Case(
        "name-clash", lambda: room() + ranged("PP", [("FLOOR0_1", solid(1))]), ">= numlumps"
    ),
    # Sprites
    "a complete sprite range": Case(None, lambda: _barrel("BAR1A0", "BAR1B0")),
    "a partial S_START range": Case(
        "sprite-range", lambda: room() + ranged("S", [("BAR1A0", SPRITE)]), "invalid sprite frame"
    ),
    "SS_START with S_END": Case(
        "sprite-range",
        lambda: [*room(), ("SS_START", b""), ("BAR1A0", SPRITE), ("S_END", b"")],
    ),
    "frame ]": Case(None, lambda: room() + sprites([f"BAR1{chr(x)}0" for x in range(67, 94)])),
    "frame ^": Case("sprite-name", lambda: room() + sprites(["VILE^0"]), _FRAME),
    "rotation 9": Case("sprite-name", lambda: room() + sprites(["TROOA9"]), _FRAME),
    "a name with no frame": Case("sprite-name", lambda: room() + sprites(["TROO"]), _FRAME),
    "a bad name with an unknown prefix": Case(None, lambda: room() + sprites(["ZZZZ^9"])),
    "eight rotations": Case(None, lambda: _barrel(*_eight("BAR1A"), "BAR1B0")),
    "mirrored pairs across frames": Case(
        None, lambda: _barrel(*(f"BAR1A{n}B{n}" for n in range(1, 9)))
    ),
    "seven rotations": Case(
        "missing-rotations", lambda: _barrel(*_eight("BAR1A", "5"), "BAR1B0"), "missing rotations"
    ),
    "rotation 0 twice": Case("sprite-overlap", lambda: room() + sprites(["BAR1A0"]), "multip"),
    "rotation 0 and 1": Case("sprite-overlap", lambda: room() + sprites(["BAR1A1"]), "rot=0"),
    "one rotation twice": Case(
        "sprite-overlap",
        lambda: _barrel(*_eight("BAR1A"), "BAR1A2A8", "BAR1B0"),
        "two lumps mapped",
    ),
    "one more frame": Case(None, lambda: room() + sprites(["BAR1C0"])),
    "a skipped frame": Case("sprite-gap", lambda: room() + sprites(["BAR1D0"]), "No patches found"),
    "no last frame": Case(
        "sprite-range", lambda: _barrel("BAR1A0"), "invalid sprite", play={"tics": IDLE * 14}
    ),
    "a sprite whose columns are elsewhere": Case(
        "bad-picture", lambda: _barrel(("BAR1A0", stretched_column()), ("BAR1B0", SPRITE))
    ),
    # Flats
    "FF_START with F_END": Case(None, lambda: room(floor="NEW") + flats("NEW")),
    "a complete flat range": Case(
        None,
        lambda: (
            room(floor="NEW")
            + ranged("F", [*between(stock(), "F_START", "F_END"), ("NEW", flat(1))])
        ),
    ),
    "an unknown flat": Case("unknown-flat", lambda: room(floor="NOPE"), "R_FlatNumForName"),
    "a whole flat animation": Case(None, lambda: room() + flats("NUKAGE1", "NUKAGE2", "NUKAGE3")),
    "only its first flat": Case("bad-animation", lambda: room() + flats("NUKAGE1"), "bad cycle"),
    "only its middle flat": Case(None, lambda: room() + flats("NUKAGE2")),
    "only its last flat": Case(None, lambda: room() + flats("NUKAGE3")),
    "its flats backwards": Case(
        "bad-animation", lambda: room() + flats("NUKAGE3", "NUKAGE2", "NUKAGE1"), "bad cycle"
    ),
    # Textures
    "an unknown texture": Case("unknown-texture", lambda: room(walls="NOPE"), "R_TextureNumFor"),
    "one on an unused sidedef": Case(
        "unknown-texture", lambda: extended(room(), "SIDEDEFS", side("NOPE")), "R_TextureNumFor"
    ),
    "names in lower case and with junk": Case(
        None, lambda: room(walls=["startan3", "GRAY1\0ZZ", "-JUNK", "Brown1"], floor="flat1")
    ),
    "a missing patch": Case(
        "missing-patch", lambda: room() + textures({"X": (8, 8, [("NOPE", 0, 0)])}), "Missing patch"
    ),
    "an unused name in PNAMES": Case(
        None,
        lambda: edited(
            extended([*room(), ("PNAMES", dict(stock())["PNAMES"])], "PNAMES", name8("NOPE")),
            *("PNAMES", 0, len(dict(stock())["PNAMES"]) // 8 + 1),
        ),
    ),
    "a sprite as a patch": Case(None, lambda: room() + textures({"X": (8, 8, [("BAR1A0", 0, 0)])})),
    "a composite of 512 x 128": Case(None, lambda: room() + overlapped(512)),
    "a composite of 513 x 128": Case("large-composite", lambda: room() + overlapped(513), ">64k"),
    "a table that points past its end": Case(
        "bad-table", lambda: edited(room() + textures(), "TEXTURE1", 8, 2**24, "<i"), "bad texture"
    ),
    "an empty table": Case("bad-table", lambda: [*room(), ("TEXTURE1", bytes(4))]),
    "an unused texture of 0 x 0": Case(None, lambda: room() + textures({"X": (0, 0, [])})),
    "a switch without its other half": Case(
        "missing-switch", lambda: room() + textures(drop=["SW2SKULL"]), "SW2SKULL"
    ),
    "no first frame of a wall animation": Case(None, lambda: room() + textures(drop=["BLODGR1"])),
    "no last frame of one": Case(
        "bad-animation", lambda: room() + textures(drop=["BLODGR4"]), "BLODGR4"
    ),
    "its frames out of order": Case(
        "bad-animation", lambda: room() + moved_texture("BFALL1"), "bad cycle"
    ),
    "no sky": Case("missing-lump", lambda: room() + textures(drop=["SKY1"]), "SKY1"),
    "a texture that the IWAD's map needs": Case(
        "lost-texture", lambda: textures(drop=["DOORTRAK"]), "DOORTRAK"
    ),
    # Graphics
    "a status bar 320 wide": Case(None, lambda: [*room(), ("STBAR", solid(1, 320, 32))]),
    "a status bar 321 wide": Case(
        "off-screen", lambda: [*room(), ("STBAR", solid(1, 321, 32))], "V_DrawPatch"
    ),
    "a panel down to the last row": Case(None, lambda: [*room(), ("STARMS", solid(1, 40, 32))]),
    "a panel one row lower": Case(
        "off-screen", lambda: [*room(), ("STARMS", solid(1, 40, 32, 0, -1))], "V_DrawPatch"
    ),
    "a panel one row higher": Case(
        "off-status-bar", lambda: [*room(), ("STARMS", solid(1, 40, 32, 0, 1))], "y - ST_Y < 0"
    ),
    "faces that hang below the screen": Case("off-screen", lambda: faces(26, 34), "V_DrawPatch"),
    "faces that start above the status bar": Case(
        "off-status-bar", lambda: faces(26, 30, 0, 1), "y - ST_Y < 0", play=_GLANCING
    ),
    "faces that start beside the screen": Case(
        "off-status-bar", lambda: faces(26, 30, 144, 0), "Bad V_", play=_GLANCING
    ),
    "digits 14 wide": Case(None, lambda: digits(14, 16)),
    "digits 15 wide": Case("off-status-bar", lambda: digits(15, 16), "V_CopyRect"),
    "digits whose place is wiped below the screen": Case(
        "off-screen", lambda: digits(14, 30, 0, 2), "V_CopyRect"
    ),
    "a PNG for a status bar": Case(
        "port-picture", lambda: [*room(), ("STBAR", PNG)], "V_DrawPatch"
    ),
    # Maps
    "a map of only THINGS": Case("map-lumps", lambda: room()[:2]),
    "a map's name alone": Case("map-lumps", lambda: [("MAP01", b"")]),
    "the other game's map name alone": Case(None, lambda: [("E1M1", b""), *room()]),
    "a broken map for the other game": Case(None, lambda: room("E1M1", walls="NOPE") + room()),
    "a map's lumps out of order": Case("map-lumps", lambda: [room()[0], *room()[:0:-1]]),
    "a map's lumps misnamed": Case(
        None, lambda: [(name.replace("SEGS", "SEGZ"), data) for name, data in room()]
    ),
    "a Hexen map": Case(
        "map-format", hexen_room, excused={"boom": "dsda-doom runs it, and a warning names Woof"}
    ),
    "a UDMF map": Case("map-format", udmf_room),
    "bytes left over": Case(None, lambda: extended(room(), "LINEDEFS", b"\xff" * 13)),
    "sidedef 32767": Case(None, lambda: far_sidedef(32767)),
    "a short REJECT": Case(None, lambda: room(REJECT=b"")),
    "a block list at word 32767": Case(None, lambda: far_blocklist(32767), **_WALK),
    "no subsectors": Case("missing-nodes", lambda: room(SEGS=b"", SSECTORS=b"")),
    "a subsector that is not there": Case(
        "bad-nodes", lambda: edited(hall(), "NODES", 26, 0x8002), excused=_PORTS_STRAY
    ),
    "64 scrolling walls": Case(None, lambda: scrollers(64)),
    "65 scrolling walls": Case("too-many-scrollers", lambda: scrollers(65), "scrolling"),
    "no player start": Case(
        "missing-start", lambda: room(THINGS=things((64, 256, 0, 2, 7))), "start missing"
    ),
    "thing 89": Case(None, lambda: _placed(89)),
    "thing 90": Case("unknown-thing", lambda: _placed(90), "Unknown type"),
    "thing 3006": Case(None, lambda: _placed(3006)),
    "thing 3007": Case("unknown-thing", lambda: _placed(3007), "Unknown type"),
    "thing 0": Case(None, lambda: _placed(0)),
    "an unknown thing on no skill": Case(None, lambda: _placed(32000, 0)),
    "an unknown thing on the hardest": Case(
        "unknown-thing", lambda: _placed(90, 4), "Unknown type", play={"skill": 3}
    ),
    "sector special 17": Case(None, lambda: room(SECTORS=sector(special=17))),
    "sector special 15": Case(
        "sector-special", lambda: room(SECTORS=sector(special=15)), "unknown special"
    ),
    "sector special 18": Case(
        "sector-special", lambda: room(SECTORS=sector(special=18)), "unknown special"
    ),
    "a line special from Boom": Case(None, lambda: edited(room(), "LINEDEFS", 6, 255)),
    "a Doom II monster in Doom": Case(None, lambda: _e1m1(_START, (200, 256, 0, 65, 7)), **_DOOM1),
    "one before the player start": Case(
        "missing-start", lambda: _e1m1((200, 256, 0, 65, 7), _START), "start missing", **_DOOM1
    ),
    "a Doom II item in Doom": Case(
        "missing-frame", lambda: _e1m1(_START, (200, 256, 0, 83, 7)), "invalid sprite", **_DOOM1
    ),
    # DEHACKED
    "a renumbered thing": Case(
        None, lambda: _placed(5000) + dehacked("Thing 31 (Barrel)\nID # = 5000\n"), **_DEH
    ),
    "its old number": Case(
        "unknown-thing",
        lambda: _placed(2035) + dehacked("Thing 31 (Barrel)\nID # = 5000\n"),
        "Unknown type",
        **_DEH,
    ),
    "a renamed sprite": Case(
        None,
        lambda: _barrel("KEG1A0", "KEG1B0") + dehacked("Text 4 4\nBAR1KEG1\n"),
        **_DEH,
    ),
    "one with no pictures": Case(
        "missing-frame",
        lambda: room(things=[BARREL]) + dehacked("Text 4 4\nBAR1KEG1\n"),
        "invalid sprite",
        **_DEH,
    ),
    "a frame past a sprite's last": Case(
        "missing-frame",
        lambda: room(things=[BARREL]) + dehacked("Frame 806\nSprite subnumber = 2\n"),
        "invalid sprite",
        play={"tics": IDLE * 14},
        **_DEH,
    ),
    "a renamed song with no lump": Case(
        "missing-lump", lambda: room() + dehacked("Text 6 4\nrunninnope\n"), "d_nope", **_DEH
    ),
    "a renamed sound with no lump": Case(
        "missing-lump",
        lambda: room() + dehacked("Text 6 4\npistolnope\n"),
        "dsnope",
        play={"tics": IDLE * 20 + FIRE * 8, "audio": True},
        **_DEH,
    ),
    "a renamed graphic with no lump": Case(
        "missing-lump", lambda: room() + dehacked("Text 5 4\nSTBARNOPE\n"), "NOPE", **_DEH
    ),
    "a renamed sky flat with no lump": Case(
        "missing-lump", lambda: room() + dehacked("Text 6 4\nF_SKY1NOPE\n"), "NOPE", **_DEH
    ),
    "sprite number 137": Case(None, lambda: _barrel_as(137), **_DEH),
    "sprite number 138": Case(
        "missing-frame", lambda: _barrel_as(138), "invalid sprite number", **_DEH
    ),
    # Whole games
    "Freedoom": Case(None, _game, **_IWAD),
    "an IWAD with no font": Case("missing-lump", lambda: _game("STCFN065"), "STCFN065", **_IWAD),
    "an IWAD with no sky flat": Case("missing-lump", lambda: _game("F_SKY1"), "F_SKY1", **_IWAD),
    "an IWAD with no first song": Case(
        "missing-lump", lambda: _game("D_RUNNIN"), "d_runnin", **_IWAD
    ),
}

# Errors on which Chocolate Doom may live, by luck of memory.
LUCKY = {
    "SS_START with SS_END": Case(
        "sprite-range",
        lambda: room(things=[BARREL]) + ranged("SS", [("BAR1A0", SPRITE)]),
        reason="the sprite's width and offsets are read from past the end of their table",
    ),
    "a sprite with no markers": Case(
        "unmarked-lump",
        lambda: [*room(things=[BARREL]), ("BAR1A0", SPRITE)],
        reason="the sprite's width and offsets are read from past the end of their table",
    ),
    "FF_START with FF_END": Case(
        "flat-range",
        lambda: room(floor="NEW") + flats("NEW", end="FF_END"),
        reason="the flat's number is looked up past the end of the table, and may hit some lump",
    ),
    "a partial F_START range": Case(
        "flat-range",
        lambda: room() + flats("NEW", start="F_START"),
        reason="the IWAD's flats are looked up before the start of the table",
    ),
    "a flat with no markers": Case(
        "unmarked-lump",
        lambda: [*room(), ("FLOOR0_1", flat(1))],
        reason="the flat's number is looked up past the end of the table, and may hit some lump",
    ),
    "a flat named like a patch": Case(
        "name-clash",
        lambda: room() + flats(read_textures(stock())["STARTAN3"][2][0][0]),
        reason="its pixels are taken for column offsets, which may or may not lead to memory",
    ),
    "Medusa": Case(
        "medusa",
        lambda: hall(side(middle="BIG")) + overlapped(64),
        reason="pixels are read as posts until some byte happens to be an end mark",
    ),
    "a vertex that is not there": Case(
        "bad-index", lambda: edited(room(), "LINEDEFS", 0, 4), reason=_STRAY, excused=_PORTS_STRAY
    ),
    "a line with no front": Case(
        "bad-index", lambda: edited(room(), "LINEDEFS", 10, 0xFFFF), reason=_STRAY
    ),
    "sidedef 32768": Case("large-map", lambda: far_sidedef(32768), reason=_STRAY),
    "no blockmap": Case("missing-blockmap", lambda: room(BLOCKMAP=b""), reason=_STRAY, **_WALK),
    "a block list at word 32768": Case(
        "large-blockmap", lambda: far_blocklist(32768), reason=_STRAY, **_WALK
    ),
    "extended nodes": Case("port-nodes", lambda: extended_room(b"XNOD"), reason=_STRAY),
    "a PLAYPAL of 100 bytes": Case(
        "lump-size", lambda: [*room(), ("PLAYPAL", bytes(100))], reason=_STRAY, excused=_PORTS_STRAY
    ),
}

# Errors that Chocolate Doom forgives, and DOS Doom does not.
DOS_ONLY = {
    "4047 lumps under the magic IWAD": Case(
        "too-many-lumps",
        lambda: padding(4047),
        reason="Chocolate Doom counts only a PWAD's; DOS Doom puts any directory on its stack",
        magic=b"IWAD",
    ),
    "a flat in lower case": Case(
        "lower-case-name",
        lambda: room(floor="NEW") + flats("new"),
        reason="Chocolate Doom ignores case; DOS Doom upper-cases only the name that it seeks",
    ),
    "a column with no patch": Case(
        "bare-column",
        lambda: [*room(), *textures({"X": (65, 128, [("P", 0, 0)])}), ("P", solid(1))],
        reason="Chocolate Doom prints a line and goes on, where DOS Doom is reported to quit",
    ),
}


def sound(count, rate=11025):
    return struct.pack("<HHI", 3, rate, count) + bytes(n % 251 for n in range(count))


def mus(score):
    return b"MUS\x1a" + struct.pack("<6H", min(len(score), 0xFFFF), 16, 1, 0, 0, 0) + score


def midi(size):
    head = b"MThd" + struct.pack(">I3H", 6, 0, 1, 96) + b"MTrk" + struct.pack(">I", size - 22)
    # One long text event, which has a length of three bytes, and the end of the track.
    length = size - 32
    event = bytes([0, 0xFF, 1, length >> 14 | 0x80, length >> 7 & 0x7F | 0x80, length & 0x7F])
    return head + event + bytes(length) + b"\0\xff\x2f\0"


def animated(first, last, tics=8):
    return [("ANIMATED", struct.pack("<B9s9si", 0, last.encode(), first.encode(), tics) + b"\xff")]


def custom(width, height, patches=(("P", 0, 0),), **pictures):
    """The IWAD's textures and one called X, with the pictures that it is made of."""
    return [*textures({"X": (width, height, list(patches))}), *pictures.items()]
