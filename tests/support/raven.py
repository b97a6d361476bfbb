"""The least that Heretic and Hexen start with, maps for them, and their engines."""

import struct
from functools import cache

from support import engine, judges
from support.wads import flat, ranged, room, solid, texture_lumps
from wadpipe.engine.games import GAMES

DOT = solid(9, 2, 2)
WALL = (64, 128, [("WP", 0, 0)])
SONG = b"MUS\x1a" + struct.pack("<6H", 1, 16, 0, 0, 0, 0) + b"\x60"
SOUND = struct.pack("<HHI", 3, 11025, 100) + bytes(range(100))
NO_SCRIPTS = b"ACS\0\x08\0\0\0" + bytes(8)
EVERYWHERE = 0x7E7  # a Hexen thing's flags: every skill, class and kind of game
FLATS = {
    "heretic": "FLOOR03 FLOOR04 FLAT513 FLOOR16 FLOOR25 FLOOR28 F_SKY1 FLTWAWA1 FLTWAWA2 FLTWAWA3 "
    "FLATHUH1 FLATHUH2 FLATHUH3 FLATHUH4 FLOOR21 FLOOR22 FLOOR23 FLOOR24 FLOOR26",
    "hexen": "F_001 F_022 F_032 F_SKY X_001 X_002 X_003 F_002",
}
TEXTURES = {
    "heretic": "SPARE WALL SKY1 SKY2 SKY3 SW1OFF SW1ON SW2OFF SW2ON",
    "hexen": "SPARE WALL SKY1 SKY2 SW_1_UP SW_1_DN SW_2_UP SW_2_DN VALVE1 VALVE2 SW51_OFF SW51_ON "
    "SW52_OFF SW52_ON SW53_UP SW53_DN " + " ".join(f"PUZZLE{n}" for n in range(5, 13)),
}
# Besides the profile's. The engines find many more by counting on from these.
_GRAPHICS = """
FONTA_S FONTAY_S FONTB_S FONTA59 ARTIBOX USEARTIA M_HTIC M_SKL00 PAUSED LIFEGEM0 WPIECEF1 WPIECEF2
WPIECEF3 KEYSLOT1 ARMSLOT1 TELEICON SAVEICON LOADICON ADVISOR GOD1 GOD2
BORDT BORDB BORDL BORDR BORDTL BORDTR BORDBL BORDBR
"""
_SCRIPTS = {
    "MAPINFO": b'map 1 "ONE"\nsky1 SKY2 0\nmap 2 "TWO"\n',
    "SNDINFO": b"$map 1 WINNOWR\n$map 2 JACHR\nDoorOpen dooropen\n",
    "SNDSEQ": b":DoorNormal\nplay DoorOpen\nend\n",
    "ANIMDEFS": b"flat x_001\npic 1 tics 1\npic 2 tics 1\npic 3 tics 1\n",
    "CLUS1MSG": b"",
}


def textures(game, without=(), more=()):
    names = [x for x in (*TEXTURES[game].split(), *more) if x not in without]
    return texture_lumps(dict.fromkeys(names, WALL))


def sprites(game, without=()):
    frames = [
        word[:4] + chr(letter)
        for word in GAMES[game].sprites.split()
        for letter in range(ord("A"), ord(word[4:] or "A") + 1)
    ]
    return ranged("S", [(f"{x}0", DOT) for x in frames if not x.startswith(without)])


def heretic_map(name="E1M1", things=(), special=0, line=0, walls="WALL", floor="FLOOR03"):
    """`things` are types, and `special` is the sector's."""
    spread = [(400 - 100 * (n % 3), 256 + 100 * (n // 3 % 2), 0, x) for n, x in enumerate(things)]
    lumps = dict(room(name, walls, floor, "F_SKY1", spread))
    lumps["SECTORS"] = lumps["SECTORS"][:22] + struct.pack("<2h", special, 0)
    lumps["LINEDEFS"] = lumps["LINEDEFS"][:6] + struct.pack("<h", line) + lumps["LINEDEFS"][8:]
    return list(lumps.items())


def thing(kind, x=400, y=256, angle=0, tid=0, flags=EVERYWHERE):
    return struct.pack("<7h6x", tid, x, y, 0, angle, kind, flags)


def hexen_map(name="MAP01", things=(), special=0, walls="WALL", floor="F_001", lines=(), **swap):
    """`lines` are (start, end, special, *args). They get segs, though no subsector draws them."""
    lumps = dict(room(name, walls, floor, "F_SKY"))
    lumps["SECTORS"] = lumps["SECTORS"][:22] + struct.pack("<2h", special, 0)
    lumps["THINGS"] = b"".join([thing(1, 64), *things])
    lumps["LINEDEFS"] = b"".join(struct.pack("<3h6x2h", n, (n + 1) % 4, 1, n, -1) for n in range(4))
    points = list(dict.fromkeys(point for each in lines for point in each[:2]))
    lumps["VERTEXES"] += b"".join(struct.pack("<2h", *point) for point in points)
    for number, (start, end, *action) in enumerate(lines, 4):
        ends = (4 + points.index(start), 4 + points.index(end))
        lumps["LINEDEFS"] += struct.pack("<3h6s2h", *ends, 1, bytes(action), 0, -1)
        lumps["SEGS"] += struct.pack("<6H", *ends, 0, number, 0, 0)
    return list((lumps | {"BEHAVIOR": NO_SCRIPTS} | swap).items())


@cache
def iwad(game):
    profile = GAMES[game]
    lumps = [
        ("PLAYPAL", bytes(n for n in range(256) for _ in "rgb") * 28),
        ("COLORMAP", bytes(range(256)) * 34),
        *(("TINTTAB", bytes(0x10000)), ("SNDCURVE", bytes(2025)), ("TITLE", bytes(64000))),
        *((profile.song_prefix + x, SONG) for x in profile.all_songs()),
        *((x, SOUND) for x in profile.sounds()),
        *((x, DOT) for x in dict.fromkeys([*_GRAPHICS.split(), *profile.startup_graphics])),
        *((f"FILL{n}", DOT) for n in range(64)),
        *textures(game),
        *sprites(game),
        *ranged("P", [("WP", solid(3))]),
        *ranged("F", [(x, flat(100 + 8 * n)) for n, x in enumerate(FLATS[game].split())]),
    ]
    if game == "heretic":
        return [*lumps, *heretic_map(), *heretic_map("E2M1")]
    lumps += [*_SCRIPTS.items(), ("WINNOWR", SONG), ("JACHR", SONG), ("DOOROPEN", SOUND)]
    lumps += hexen_map("MAP05")  # or it is taken for the demo
    return [*lumps, *((f"TRANTBL{x}", bytes(256)) for x in "0123456789ABCDEFGHIJK"), *hexen_map()]


def play(game, iwad, *args, program="chocolate", slot=(1, 1), tics=3, frames=0):
    """Stand still on a map. The run is `ok` if the demo was played to its end."""
    players = b"\1\0\0\0" if game == "heretic" else b"\1" + bytes(15)
    files = {
        "a.cfg": b"screenblocks 11\ngraphical_startup 0\nshow_endoom 0\n",
        "b.cfg": b"graphical_startup 0\n" + engine._EXTRA.encode(),
        "t.lmp": bytes([2, *slot]) + players + bytes(6 * tics) + b"\x80",
    }
    command = [judges.program(f"{program}-{game}"), "-iwad", iwad, *args, "-nogui", "-nosound"]
    command += ["-config", "a.cfg", "-extraconfig", "b.cfg", "-timedemo", "t.lmp"]
    _, run = engine._run(
        command, files, {"SDL_VIDEO_DUMMY_SAVE_FRAMES": "1"} if frames else {}, frames
    )
    run.ok = "timed " in run.output
    return run
