"""Suspects for what the ports add, forgive or refuse."""

import struct

from support import scenes
from support import suspects as s
from support.suspects import PNG, SPRITE, Case, edited, extended, flats, side
from support.wads import ranged, room, solid

_BOOM = {"targets": ("boom",)}
_PORTS = {"targets": ("limit-removing", "boom")}
_BOOM_FIRST = {"targets": ("boom", "limit-removing")}
_LATER = "a later version runs it, as its release notes say"
FOG = ranged("C", [("FOG", bytes(8704))])


def line(special, tag=0, flags=1, **names):
    """The room, whose wall behind the player has that special and those names."""
    lumps = room(SIDEDEFS=side(**{"middle": "GRAY1"} | names) + side(middle="GRAY1") * 3)
    for offset, value in ((4, flags), (6, special), (8, tag)):
        lumps = edited(lumps, "LINEDEFS", offset, value)
    return lumps


def sideless():
    return extended(room(), "LINEDEFS", struct.pack("<7h", 0, 2, 1, 0, 0, -1, -1))


def sixteen():
    return room() + ranged("SS", [(f"BAR1A{x}", SPRITE) for x in "123456789ABCDEFG"])


def cycle(first, last, tics):
    return room() + scenes.animated((0, first, last, tics))


def udmf(namespace="zdoom"):
    marker, (name, text), end = s.udmf_room()
    nodes = struct.pack("<4s5I", b"XGLN", 4, 0, 1, 4, 4)
    nodes += b"".join(struct.pack("<IiHB", n, -1, n, 0) for n in range(4)) + bytes(4)
    return [marker, (name, text.replace(b"zdoom", namespace.encode())), ("ZNODES", nodes), end]


def _crowded():
    return [*room(floor="NEW"), *flats(*(f"F{n}" for n in range(33000)), "NEW")]


DECIDED = {
    # Specials that name lumps
    "242 with its colormap": Case(None, lambda: line(242, 1, upper="FOG") + FOG, **_BOOM_FIRST),
    "242 with the ports' own": Case(
        None, lambda: line(242, 1, upper="WATERMAP", lower="COLORMAP"), **_BOOM
    ),
    "242 with no such colormap": Case(
        "unknown-colormap", lambda: line(242, 1, lower="FOG"), "FOG not found", **_BOOM_FIRST
    ),
    "242 with a colormap outside its range": Case(
        "unknown-colormap", lambda: line(242, 1, upper="FOG") + FOG[1:2], "FOG not found", **_BOOM
    ),
    "242 whose side a later special shares": Case(
        None,
        lambda: edited(edited(line(242, 1, upper="FOG"), "LINEDEFS", 24, 0), "LINEDEFS", 20, 48),
        **_BOOM,
    ),
    "260 with TRANMAP": Case(None, lambda: line(260, middle="TRANMAP"), **_BOOM),
    "260 with its table": Case(
        None, lambda: [*line(260, middle="GLASS"), ("GLASS", bytes(65536))], **_BOOM
    ),
    "260 with a short table": Case(
        "unknown-colormap",
        lambda: [*line(260, middle="GLASS"), ("GLASS", bytes(65535))],
        "GLASS not found",
        **_BOOM,
    ),
    "260 with its table on top": Case(
        "unknown-colormap",
        lambda: [*line(260, upper="GLASS"), ("GLASS", bytes(65536))],
        "GLASS not found",
        **_BOOM,
    ),
    "271 with no such sky": Case(None, lambda: line(271, 1, upper="NOPE"), **_BOOM),
    "a marker and a short colormap": Case(
        None, lambda: room() + ranged("C", [("MARK", b""), ("FOG", bytes(99))]), **_BOOM
    ),
    "1024 with a tag": Case(None, lambda: line(1024, 1), **_BOOM),
    "1026 with none": Case("untagged-scroller", lambda: line(1026), "missing a tag", **_BOOM),
    "a door with no back, unused": Case(None, lambda: line(117)),
    "a line without sides": Case(None, sideless, **_PORTS),
    "a music changer": Case(None, lambda: room(things=[(99, 99, 0, 14101)]), **_PORTS),
    # Sprites and pictures
    "16 rotations": Case("sprite-name", sixteen, "Bad frame characters", **_BOOM_FIRST),
    "seven rotations of a new frame": Case(
        "missing-rotations",
        lambda: room() + ranged("SS", [(f"BAR1C{x}", SPRITE) for x in "1234567"]),
        "missing rotations",
        **_PORTS,
    ),
    "a PNG for a flat": Case(
        None, lambda: [*room(floor="X"), ("FF_START", b""), ("X", PNG * 8), ("F_END", b"")]
    ),
    "a PNG for a patch": Case(
        "port-picture", lambda: room(walls="X") + s.custom(64, 128, P=PNG), **_PORTS
    ),
    "a missing patch in sight": Case(
        "missing-patch", lambda: room(walls="X") + s.custom(64, 128), **_PORTS
    ),
    "a patch with a bare column in sight": Case(
        None, lambda: room(walls="X") + s.custom(128, 128, P=solid(1)), **_PORTS
    ),
    "a flat numbered past 32767": Case("too-many-loaded", _crowded, **_PORTS),
    "a patch numbered past 32767": Case(
        None, lambda: s.padding(33000) + room(walls="X") + s.custom(64, 128, P=solid(1)), **_PORTS
    ),
    "that flat in vanilla": Case("too-many-loaded", _crowded, magic=b"IWAD", targets=("vanilla",)),
    # ANIMATED
    "an animation of 0 tics": Case("bad-animation", lambda: cycle("FLAT1", "FLAT2", 0), **_PORTS),
    "a backward animation": Case(
        "bad-animation", lambda: cycle("FLAT2", "FLAT1", 8), "bad cycle", **_BOOM_FIRST
    ),
    "a swirling flat": Case(
        None, lambda: cycle("FLAT1", "FLAT1", 65536), excused={"boom": _LATER}, **_PORTS
    ),
    "a swirling animation": Case(None, lambda: cycle("FLAT1", "FLAT2", 65536), **_PORTS),
    # Formats of maps and nodes
    "UDMF with nodes": Case("map-format", udmf, excused={"boom": _LATER}, **_PORTS),
    "UDMF for Hexen": Case("map-format", lambda: udmf("hexen"), **_BOOM),
    "ZNOD nodes": Case(None, lambda: s.extended_room(b"ZNOD"), **_PORTS),
    "DeePBSP's nodes": Case(None, lambda: s.extended_room(b"xNd4"), **_PORTS),
    "XGLN nodes": Case(
        None,
        lambda: s.extended_room(b"XGLN"),
        excused={"limit-removing": "its source after 7.1 reads them", "boom": _LATER},
        **_PORTS,
    ),
    "XNOD nodes of another map": Case(
        "bad-nodes", lambda: s.extended_room(b"XNOD", 4), "non-existent linedef", **_PORTS
    ),
    "DeePBSP's nodes of another map": Case(
        "bad-nodes", lambda: s.extended_room(b"xNd4", 4), "non-existent linedef", **_PORTS
    ),
    "ZNOD nodes that do not unpack": Case(
        "bad-nodes", lambda: edited(s.extended_room(b"ZNOD"), "NODES", 4, 0), "decompr", **_PORTS
    ),
}
