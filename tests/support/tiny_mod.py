"""A small mod with one of everything that can be listed, compared or shown."""

import struct

import numpy as np

from support import wads
from wadpipe.engine.palette import DOOM_PALETTE

RAMP = np.arange(12).reshape(3, 4) + 40
TEXTURES = {
    "FIRST": (8, 8, [("RED", 0, 0)]),
    "WALL": (16, 8, [("RED", 0, 0), ("BLUE", 8, 0)]),
    "FIREBLU1": (8, 8, [("RED", 0, 0)]),
    "FIREBLU2": (8, 8, [("BLUE", 0, 0)]),
}
ANGLES = ("TROOA1", "TROOA2A8", "TROOA3A7", "TROOA4A6", "TROOA5")


def sound(samples, rate=11025, pad=b"\x80"):
    body = pad * 16 + samples + pad * 16
    return struct.pack("<HHI", 3, rate, len(body)) + body


def mus(note=60, instrument=0):
    """One note, held for half a second."""
    score = bytes([0x90, 0x80 | note, 100, 70, 0x00, note, 0x60])
    return struct.pack("<4s7H", b"MUS\x1a", len(score), 18, 1, 0, 1, 0, instrument) + score


def midi(*tracks, division=70):
    bodies = [bytes.fromhex(track + "00ff2f00") for track in tracks]
    head = struct.pack(">4sIHHH", b"MThd", 6, 1, len(bodies), division)
    return head + b"".join(b"MTrk" + struct.pack(">I", len(x)) + x for x in bodies)


def tiny_mod(**swap):
    """Its lumps. A keyword replaces that lump's data, or with None removes it."""
    lumps = [
        *wads.room(walls="WALL", floor="NUKAGE1", ceiling="STONE", things=[(99, 99, 0, 3001)]),
        ("PLAYPAL", DOOM_PALETTE * 14),
        ("DEHACKED", b"Thing 1\nHit points = 5\n"),
        *wads.texture_lumps(TEXTURES),
        ("DSPISTOL", sound(bytes(range(256)) * 20)),
        ("DPPISTOL", b"\0\0\x46\0" + b"\x21" * 70),
        ("D_RUNNIN", mus()),
        ("M_DOOM", wads.picture(RAMP)),
        *wads.ranged("SS", [(x, wads.picture(RAMP + n, 2, 3)) for n, x in enumerate(ANGLES)]),
        *wads.ranged("PP", [("RED", wads.solid(176, 8, 8)), ("BLUE", wads.solid(200, 8, 8))]),
        *wads.ranged(
            "FF",
            [
                (x, wads.flat(n))
                for n, x in enumerate(("NUKAGE1", "NUKAGE2", "NUKAGE3", "STONE"), 9)
            ],
        ),
    ]
    swapped = ((name, swap.get(name, data)) for name, data in lumps)
    return [(name, data) for name, data in swapped if data is not None]


def moved(lumps, name, before):
    rest = [lump for lump in lumps if lump[0] != name]
    at = [lump[0] for lump in rest].index(before)
    return [*rest[:at], (name, dict(lumps)[name]), *rest[at:]]
