"""Write Mac Wolfenstein 3D levels from drawings, and wrap them as Mac files are found."""

import binascii
import itertools
import struct
import textwrap

WALLS = {"#": 1, "E": 2, "W": 5, "B": 9, "R": 11, "?": 20}
DOORS = {"|": 90, "-": 91, "G": 92, "g": 93, "S": 94, "s": 95, "L": 96, "l": 97}
OBJECTS = {"^": 19, ">": 20, "v": 21, "<": 22, "k": 39, "j": 40, "u": 108, "a": 126, "H": 113}
OBJECTS |= {"A": 119, "t": 30, "o": 26, "c": 27, "+": 44}
EXITS = {"X": 100, "Z": 101}
PUSHWALL = "P"


def level(drawing, objects=(), bsp=b"", zones=bytes(64)):
    """A level resource. The drawing starts at the north-west corner, and "." is floor."""
    tiles = bytearray([0x81]) * 4096
    records = []
    for y, row in enumerate(textwrap.dedent(drawing).split()):
        for x, sign in enumerate(row):
            code = WALLS.get(sign) or DOORS.get(sign) or (15 if sign in EXITS else None)
            tiles[64 * y + x] = 0 if code is None else 0x80 + code
            if sign == PUSHWALL:
                records.append((x, y, 98, 1))
            elif kind := (DOORS | OBJECTS | EXITS).get(sign):
                records.append((x, y, kind))
    records += objects
    table = b"".join(map(bytes, records))
    header = struct.pack("<4H", len(records), 4168, len(bsp) // 6, 4168 + len(table))
    return bytes(tiles) + zones + header + table + bsp


def scenario(levels, links=None, first=200):
    """A raw fork with a map list. `links` maps a level's index to (next, secret)."""
    rows = b""
    for index in range(len(levels)):
        following = index + 1 if index + 1 < len(levels) else 0xFFFF
        rows += struct.pack(">5H", *(links or {}).get(index, [following] * 2), 60, 1, index + 1)
    resources = {first + index: data for index, data in enumerate(levels) if data}
    return fork({b"BRGR": resources | {146: struct.pack(">2H", len(levels), first) + rows}})


def fork(types):
    """A raw resource fork, from {type: {ID: bytes}}."""
    area, references, listing = b"", b"", struct.pack(">h", len(types) - 1)
    for tag, resources in types.items():
        listing += struct.pack(
            ">4s2H", tag, len(resources) - 1, 2 + 8 * len(types) + len(references)
        )
        for number, data in resources.items():
            references += struct.pack(">hHI4x", number, 0xFFFF, 0x20 << 24 | len(area))
            area += struct.pack(">I", len(data)) + data
    index = (
        bytes(24) + struct.pack(">2H", 28, 28 + len(listing + references)) + listing + references
    )
    header = struct.pack(">4I", 256, 256 + len(area), len(area), len(index))
    return header.ljust(256, b"\xaa") + area + index


def apple_double(resources, magic=0x00051607):
    entries = struct.pack(">H6I", 2, 9, 50, 32, 2, 82, len(resources))
    return struct.pack(">2I16x", magic, 0x20000) + entries + bytes(32) + resources


def apple_single(resources):
    return apple_double(resources, 0x00051600)


def mac_binary(resources, data=b"data fork", version=129):
    header = struct.pack(
        ">xB63s4s4s10x2I", 6, b"Levels", b"MAPS", b"WOLF", len(data), len(resources)
    )
    header = header.ljust(122, b"\0") + bytes([version, version])
    header += _crc(header) if version else bytes(2)
    return b"".join(part + bytes(-len(part) % 128) for part in (header, data, resources))


def mac_binary_1(resources):
    return mac_binary(resources, version=0)


def binhex(resources, data=b"\x90\x90\x90\x90 data"):
    digits = "!\"#$%&'()*+,-012345689@ABCDEFGHIJKLMNPQRSTUVXYZ[`abcdefhijklmpqr"
    header = b"\x06Levels\0MAPSWOLF\0\0" + struct.pack(">2I", len(data), len(resources))
    packed = bytearray()
    for byte, run in itertools.groupby(b"".join(x + _crc(x) for x in (header, data, resources))):
        left = len(list(run))
        while left:
            count = min(left, 255) if left > 2 else 1
            packed += b"\x90\0" if byte == 0x90 else bytes([byte])
            packed += bytes([0x90, count]) if count > 1 else b""
            left -= count
    bits = "".join(f"{byte:08b}" for byte in packed)
    text = ":" + "".join(
        digits[int(bits[i : i + 6].ljust(6, "0"), 2)] for i in range(0, len(bits), 6)
    )
    lines = ["Subject: levels", "", "(This file must be converted with BinHex 4.0)"]
    lines += [text[at : at + 64] for at in range(0, len(text), 64)]
    return ("\r\n".join(lines) + ":\r\n").encode()


def _crc(data):
    return binascii.crc_hqx(data, 0).to_bytes(2)
