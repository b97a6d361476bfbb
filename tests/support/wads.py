"""Write and read Doom data the plain way. Lumps are (name, bytes) pairs."""

import struct
from pathlib import Path

import numpy as np


def name8(name):
    return name.encode("latin-1").ljust(8, b"\0")


def text8(field):
    return field.partition(b"\0")[0].decode("latin-1").upper()


def wad_bytes(lumps, magic=b"PWAD"):
    at, directory = 12, []
    for name, data in lumps:
        directory.append(struct.pack("<ii", at, len(data)) + name8(name))
        at += len(data)
    body = b"".join(data for _, data in lumps)
    return magic + struct.pack("<ii", len(lumps), at) + body + b"".join(directory)


def write_wad(path, lumps, magic=b"PWAD"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wad_bytes(lumps, magic))
    return path


def read_wad(path):
    data = Path(path).read_bytes()
    count, start = struct.unpack_from("<ii", data, 4)
    entries = struct.iter_unpack("<ii8s", data[start : start + 16 * count])
    return [(text8(name), data[at : at + size]) for at, size, name in entries]


def between(lumps, start, end):
    names = [name for name, _ in lumps]
    return lumps[names.index(start) + 1 : names.index(end)]


def ranged(prefix, lumps):
    return [(f"{prefix}_START", b""), *lumps, (f"{prefix}_END", b"")]


def picture(rows, left=0, top=0):
    """A picture of up to 254 rows, from palette indices with -1 for holes."""
    rows = np.asarray(rows)
    height, width = rows.shape
    columns = []
    for column in rows.T.tolist():
        posts, y = b"", 0
        while y < height:
            end = y
            while end < height and column[end] >= 0 and (end == y or end != 128):
                end += 1
            if end > y:
                posts += bytes([y, end - y, column[y], *column[y:end], column[end - 1]])
            y = max(end, y + 1)
        columns.append(posts + b"\xff")
    offsets = np.cumsum([8 + 4 * width] + [len(column) for column in columns[:-1]])
    return struct.pack(f"<4h{width}i", width, height, left, top, *offsets) + b"".join(columns)


def solid(colour, width=64, height=128, left=0, top=0):
    return picture(np.full((height, width), colour), left, top)


def flat(colour):
    return bytes([colour]) * 4096


def read_picture(lump):
    """(rows of indices with -1 for holes, (left, top)), reading tall patches as ports do."""
    width, height, left, top = struct.unpack_from("<4h", lump)
    rows = np.full((height, width), -1, np.int16)
    for x, at in enumerate(struct.unpack_from(f"<{width}i", lump, 8)):
        y = -1
        while lump[at] != 255:
            y = y + lump[at] if lump[at] <= y else lump[at]
            size = lump[at + 1]
            rows[y : y + size, x] = np.frombuffer(lump, np.uint8, size, at + 3)
            at += size + 4
    return rows, (left, top)


def texture_lumps(textures, table="TEXTURE1"):
    """A table and its PNAMES, from {name: (width, height, [(patch, x, y), ...])}."""
    names = list(dict.fromkeys(p for _, _, patches in textures.values() for p, _, _ in patches))
    number = {name: index for index, name in enumerate(names)}
    offsets, body = [], b""
    for name, (width, height, patches) in textures.items():
        offsets.append(4 + 4 * len(textures) + len(body))
        body += name8(name) + struct.pack("<ihhih", 0, width, height, 0, len(patches))
        body += b"".join(struct.pack("<5h", x, y, number[p], 0, 0) for p, x, y in patches)
    return [
        (table, struct.pack(f"<{len(offsets) + 1}i", len(offsets), *offsets) + body),
        ("PNAMES", struct.pack("<i", len(names)) + b"".join(map(name8, names))),
    ]


def read_textures(lumps):
    """The textures that an engine sees after loading `lumps`, as `texture_lumps` takes them."""
    found = dict(lumps)
    textures = {}
    for table in (found[name] for name in ("TEXTURE1", "TEXTURE2") if name in found):
        for at in struct.unpack_from(f"<{struct.unpack_from('<i', table)[0]}i", table, 4):
            name, width, height, count = struct.unpack_from("<8s4xhh4xh", table, at)
            rows = struct.iter_unpack("<3h4x", table[at + 22 : at + 22 + 10 * count])
            patches = [(text8(found["PNAMES"][4 + 8 * i :][:8]), x, y) for x, y, i in rows]
            textures.setdefault(text8(name), (width, height, patches))
    return textures


def compose(texture, pictures):
    """A texture's indices, with -1 for holes. `pictures` maps names to lumps."""
    width, height, patches = texture
    canvas = np.full((height, width), -1, np.int16)
    for name, x, y in patches:
        rows, _ = read_picture(pictures[name])
        ys, xs = np.nonzero(rows >= 0)
        inside = (ys + y >= 0) & (ys + y < height) & (xs + x >= 0) & (xs + x < width)
        canvas[ys[inside] + y, xs[inside] + x] = rows[ys[inside], xs[inside]]
    return canvas


def room(name="MAP01", walls="STARTAN3", floor="FLOOR0_1", ceiling="CEIL1_1", things=(), **swap):
    """A playable, fully lit square room, 512 wide. The player stands at (64, 256), facing east.

    `walls` is one texture, or four (west, north, east, south). `things` are (x, y, angle, type),
    and a keyword such as `REJECT=b""` replaces that lump. The south wall is the exit's switch.
    """
    walls = [walls] * 4 if isinstance(walls, str) else walls
    corners = [(0, 0), (0, 512), (512, 512), (512, 0)]
    angles = [0x4000, 0, 0xC000, 0x8000]
    sides = range(4)
    lumps = {
        "THINGS": b"".join(struct.pack("<5h", *t, 7) for t in [(64, 256, 0, 1), *things]),
        "LINEDEFS": b"".join(
            struct.pack("<7h", i, (i + 1) % 4, 1, 11 * (i == 3), 0, i, -1) for i in sides
        ),
        "SIDEDEFS": b"".join(bytes(4) + name8("-") * 2 + name8(w) + bytes(2) for w in walls),
        "VERTEXES": b"".join(struct.pack("<2h", *corner) for corner in corners),
        "SEGS": b"".join(struct.pack("<6H", i, (i + 1) % 4, angles[i], i, 0, 0) for i in sides),
        "SSECTORS": struct.pack("<2h", 4, 0),
        "NODES": b"",
        "SECTORS": struct.pack("<2h8s8s3h", 0, 128, name8(floor), name8(ceiling), 255, 0, 0),
        "REJECT": b"\0",
        "BLOCKMAP": struct.pack("<35h", -8, -8, 5, 5, *[29] * 25, 0, 0, 1, 2, 3, -1),
    }
    return [(name, b""), *(lumps | swap).items()]
