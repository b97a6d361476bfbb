"""Write Aseprite, GIF, APNG and PSD files by the letter of their formats."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

from support.pngs import chunk
from support.projects import PALETTE


def _text(text):
    return struct.pack("<H", len(text.encode())) + text.encode()


def layer(name="Layer", *, flags=1, kind=0, depth=0, blend=0, opacity=255):
    body = struct.pack("<HHH4xHB3x", flags, kind, depth, blend, opacity) + _text(name)
    return 0x2004, body + bytes(4 * (kind == 2))


def cel(number, rows, x=0, y=0, *, opacity=255, z=0):
    """`rows` has an index for each pixel, or a list of its bytes; or it is a frame to link to."""
    if isinstance(rows, int):
        return 0x2005, struct.pack("<HhhBHh5xH", number, x, y, opacity, 1, z, rows)
    rows = np.asarray(rows, np.uint8)
    head = struct.pack("<HhhBHh5xHH", number, x, y, opacity, 2, z, rows.shape[1], len(rows))
    return 0x2005, head + zlib.compress(rows.tobytes())


def tile_cel(number, places):
    places = np.asarray(places, "<u4")
    head = struct.pack("<HhhBHh5xHHH", number, 0, 0, 255, 3, 0, *places.shape[::-1], 32)
    masks = struct.pack("<IIII10x", 0x1FFFFFFF, 1 << 31, 1 << 30, 1 << 29)
    return 0x2005, head + masks + zlib.compress(places.tobytes())


def tileset(tiles, flags=6):
    tiles = np.asarray(tiles, np.uint8)
    packed = zlib.compress(tiles.tobytes())
    head = struct.pack("<IIIHH16x", 0, flags, len(tiles), tiles.shape[2], tiles.shape[1])
    return 0x2023, head + _text("") + struct.pack("<I", len(packed)) + packed


def tags(*rows):
    """Each is a name, the first frame, the last, and the direction."""
    listed = (struct.pack("<HHB12x", *rest) + _text(name) for name, *rest in rows)
    return 0x2018, struct.pack("<H8x", len(rows)) + b"".join(listed)


def palette(colours=PALETTE):
    entries = (b"\0\0" + colours[at : at + 3] + b"\xff" for at in range(0, 768, 3))
    return 0x2019, struct.pack("<III8x", 256, 0, 255) + b"".join(entries)


def aseprite(size, frames, *, depth=8, flags=1, hole=0, durations=None):
    """Each frame is a list of chunks."""
    body = b""
    for chunks, duration in zip(frames, durations or [100] * len(frames), strict=True):
        data = b"".join(struct.pack("<IH", 6 + len(x), kind) + x for kind, x in chunks)
        body += struct.pack("<IHHH2xI", 16 + len(data), 0xF1FA, len(chunks), duration, 0) + data
    head = 128 + len(body), 0xA5E0, len(frames), *size, depth, flags, 100, hole
    return struct.pack("<IHHHHHIH8xB99x", *head) + body


def plain_aseprite(colours, size=(8, 8), *more, durations=None):
    """A frame of each index of PALETTE."""
    frames = [[cel(0, np.full(size[::-1], colour))] for colour in colours]
    frames[0][:0] = [palette(), layer(), *more]
    return aseprite(size, frames, durations=durations)


def gif_frame(rows, x=0, y=0, *, delay=10, disposal=1, hole=None, colours=b""):
    rows = np.asarray(rows, np.uint8)
    # With a clear code every 200 pixels, each code is a pixel in nine bits.
    pixels = rows.ravel().tolist()
    codes = [c for at in range(0, len(pixels), 200) for c in (256, *pixels[at : at + 200])]
    bits = np.array([*codes, 257])[:, None] >> np.arange(9) & 1
    packed = np.packbits(bits.ravel(), bitorder="little").tobytes()
    pieces = (packed[at : at + 255] for at in range(0, len(packed), 255))
    control = struct.pack("<BHBx", disposal << 2 | (hole is not None), delay, hole or 0)
    place = struct.pack("<HHHHB", x, y, rows.shape[1], len(rows), 0x87 if colours else 0)
    stream = b"".join(bytes([len(each)]) + each for each in pieces)
    return b"!\xf9\4" + control + b"," + place + colours + b"\x08" + stream + b"\0"


def gif(size, frames, colours=PALETTE):
    return b"GIF89a" + struct.pack("<HHBxx", *size, 0x87) + colours + b"".join(frames) + b";"


def plain_gif(indices, size=(64, 64), delays=None, colours=PALETTE):
    pairs = zip(indices, delays or [23] * len(indices), strict=True)
    return gif(size, [gif_frame(np.full(size[::-1], x), delay=d) for x, d in pairs], colours)


def apng(size, frames, chunks=b"", cover=None):
    """Each frame is (rows of RGBA, x, y, disposal, blend). `cover` is only for old viewers."""

    def packed(rows):
        return zlib.compress(b"".join(b"\0" + x.tobytes() for x in np.asarray(rows, np.uint8)))

    out = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 6, 0, 0, 0)) + chunks
    out += chunk(b"acTL", struct.pack(">II", len(frames), 0))
    out += b"" if cover is None else chunk(b"IDAT", packed(cover))
    for at, (rows, *place, disposal, blend) in enumerate(frames):
        control = 2 * at, len(rows[0]), len(rows), *place, 1, 5, disposal, blend
        out += chunk(b"fcTL", struct.pack(">IIIIIHHBB", *control))
        is_first = not at and cover is None
        out += chunk(b"IDAT", packed(rows)) if is_first else chunk(b"fdAT", bytes(4) + packed(rows))
    return b"\x89PNG\r\n\x1a\n" + out + chunk(b"IEND")


def by_pillow(kind, indices, size=(64, 64), duration=200):
    images = [Image.new("RGB", size, tuple(PALETTE[3 * x :][:3])) for x in indices]
    file = io.BytesIO()
    more = {"lossless": True} if kind == "WEBP" else {}
    images[0].save(file, kind, save_all=True, append_images=images[1:], duration=duration, **more)
    return file.getvalue()


def indexed_png(rows, hole=None, colours=PALETTE):
    rows = np.asarray(rows, np.uint8)
    image = Image.frombytes("P", rows.shape[::-1], rows.tobytes())
    image.putpalette(colours)
    file = io.BytesIO()
    image.save(file, "PNG", **({} if hole is None else {"transparency": hole}))
    return file.getvalue()


def psd(planes, *, mode=3, layers=0, resources=None, packed=False, depth=8):
    planes = np.asarray(planes, np.uint8)
    listed = b"".join(
        b"8BIM" + struct.pack(">H2xI", number, len(body)) + body + bytes(len(body) % 2)
        for number, body in (resources or {}).items()
    )
    info = struct.pack(">Ih", 2, layers) if layers else b""
    pixels = b"\0\0" + planes.tobytes()
    if packed:
        rows = [bytes([len(row) - 1]) + row.tobytes() for plane in planes for row in plane]
        pixels = b"\0\1" + b"".join(len(row).to_bytes(2) for row in rows) + b"".join(rows)
    sections = b"".join(len(each).to_bytes(4) + each for each in (b"", listed, info))
    return b"8BPS" + struct.pack(">H6xHIIHH", 1, *planes.shape, depth, mode) + sections + pixels
