"""Make resource packs, and work out what an engine would show of them."""

import json
import re
import struct

from support import wads
from support.projects import GAME_TEXTURES, noise


def flats(**colours):
    return wads.ranged("FF", [(name, wads.flat(colour)) for name, colour in colours.items()])


def pack(textures, **seeds):
    """A pack as editors save it: the game's definitions, its own, and its patches."""
    tables = wads.texture_lumps(GAME_TEXTURES | textures) if textures else []
    return tables + wads.ranged("PP", [(name, noise(seed)) for name, seed in seeds.items()])


def animated(*rows):
    body = [
        struct.pack("<B9s9si", k, last.encode(), first.encode(), t) for k, first, last, t in rows
    ]
    return [("ANIMATED", b"".join(body) + b"\xff")]


def switches(*pairs):
    body = [struct.pack("<9s9sh", off.encode(), on.encode(), 1) for off, on in pairs]
    return [("SWITCHES", b"".join(body) + bytes(20))]


def read_animated(lumps):
    data = dict(lumps).get("ANIMATED", b"")
    rows = struct.iter_unpack("<B9s9si", data[: len(data) // 23 * 23])
    return [(k, wads.text8(first), wads.text8(last), t) for k, last, first, t in rows if k != 255]


def read_switches(lumps):
    rows = struct.iter_unpack("<9s9sh", dict(lumps).get("SWITCHES", b""))
    return [(wads.text8(off), wads.text8(on)) for off, on, tier in rows if tier]


def wall_of(lumps, name):
    return wads.compose(wads.read_textures(lumps)[name], dict(lumps))


def udmf_room(name, walls, floor, ceiling):
    sides = "".join(f'sidedef {{ TextureMiddle /* = */ = "{wall.lower()}"; }}\n' for wall in walls)
    sector = (
        f'sector {{ texturefloor = "{floor}"; textureceiling="{ceiling}"; comment = "{floor}"; }}'
    )
    return [
        (name, b""),
        ("TEXTMAP", f'namespace = "zdoom";\n{sides}{sector}'.encode()),
        ("ENDMAP", b""),
    ]


def used_by(lumps, slot):
    """The wall names, then the flat names, of a map, in the order that it uses them."""
    at = [name for name, _ in lumps].index(slot)
    if lumps[at + 1][0] == "TEXTMAP":
        text = lumps[at + 1][1].decode().upper()
        return re.findall(r'MIDDLE.*?"(\w+)"', text), re.findall(
            r'(?:FLOOR|CEILING) ?= ?"(\w+)"', text
        )
    sides = struct.iter_unpack("4x8s8s8s2x", lumps[at + 3][1])
    sectors = struct.iter_unpack("4x8s8s6x", lumps[at + 8][1])
    walls = [wads.text8(name) for side in sides for name in side]
    return [x for x in walls if x != "-"], [wads.text8(x) for sector in sectors for x in sector]


def look_of(lumps, slot):
    """For each wall and flat of a map, the pixels of each frame, and of its switch's twin."""
    textures, found = wads.read_textures(lumps), dict(lumps)
    directory = [name for name, _ in lumps]
    rows = read_animated(lumps) or [(0, "NUKAGE1", "NUKAGE3", 8), (1, "FIREBLU1", "FIREBLU2", 8)]
    pairs = read_switches(lumps) or [("SW1BRN1", "SW2BRN1")]
    twins = dict(pairs) | {on: off for off, on in pairs}

    def frames(kind, name, order):
        place = {each: at for at, each in enumerate(order)}
        for row_kind, first, last, _ in rows:
            if row_kind == kind and first in place and place[first] <= place[name] <= place[last]:
                return order[place[name] : place[last] + 1] + order[place[first] : place[name]]
        return [name]

    walls, floors = used_by(lumps, slot)
    shown = [[*frames(1, x, list(textures)), twins.get(x, x)] for x in dict.fromkeys(walls)]
    pixels = {x[0]: [wads.compose(textures[each], found).tobytes() for each in x] for x in shown}
    return [pixels[x] for x in walls], [
        [found[x] for x in frames(0, name, directory)] for name in floors
    ]


def song(number):
    return b"MUS\x1a\1\0\x10\0" + bytes([number, *bytes(7)]) + b"\x60"


def compiled(*strings, code=()):
    """ACS in Hexen's format, with these strings, and one script if it has words of code."""
    body, offsets = struct.pack(f"<{len(code)}i", *code), []
    for string in strings:
        offsets.append(8 + len(body))
        body += string.encode() + b"\0"
    scripts = struct.pack("<4I", 1, 1, 8, 0) if code else bytes(4)
    directory = scripts + struct.pack(f"<{1 + len(offsets)}I", len(offsets), *offsets)
    return b"ACS\0" + struct.pack("<I", 8 + len(body)) + body + directory


def strings_of(acs):
    [at] = struct.unpack_from("<I", acs, 4)
    at += 12 * struct.unpack_from("<I", acs, at)[0]
    [count] = struct.unpack_from("<I", acs, at + 4)
    offsets = struct.unpack_from(f"<{count}I", acs, at + 8)
    return [acs[offset:].partition(b"\0")[0].decode() for offset in offsets]


def id24(kind, **data):
    return json.dumps({"type": kind, "version": "1.0.0", "metadata": {}, "data": data}).encode()
