"""Write PNG files by the letter of the standard, in the encodings that Pillow cannot save."""

import struct
import zlib

import numpy as np

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
ADAM7 += [(0, 1, 1, 2)]


def chunk(kind, body=b""):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def grab(left, top):
    return chunk(b"grAb", struct.pack(">ii", left, top))


def wrap(width, height, depth, colour_type, rows, chunks=b"", interlace=False, piece=10**9):
    """A file around `rows`, the bytes to compress, in IDAT chunks of at most `piece` bytes."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace)
    stream = zlib.compress(rows)
    body = b"".join(chunk(b"IDAT", stream[at : at + piece]) for at in range(0, len(stream), piece))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunks + body + chunk(b"IEND")


def png(samples, colour_type, depth=8, chunks=b"", interlace=False, filters=(0,), **more):
    """`samples` is rows of pixels, each a number or a list of them. `filters` take turns."""
    samples = np.atleast_3d(np.asarray(samples))
    height, width, count = samples.shape
    rows = b""
    for x, y, across, down in ADAM7 if interlace else [(0, 0, 1, 1)]:
        if (part := samples[y::down, x::across]).size:
            rows += _filtered(_packed(part, depth), max(1, count * depth // 8), filters)
    return wrap(width, height, depth, colour_type, rows, chunks, interlace, **more)


def _packed(part, depth):
    bits = part.reshape(len(part), -1, 1) >> np.arange(depth - 1, -1, -1) & 1
    bits = bits.reshape(len(part), -1)
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8)), constant_values=1)
    return np.packbits(padded, axis=1).astype(np.int16)


def _filtered(rows, step, filters):
    padded = np.pad(rows, ((1, 0), (step, 0)))
    left, up, corner = padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]
    near = np.stack([left, up, corner])
    paeth = np.take_along_axis(near, abs(left + up - corner - near).argmin(0)[None], 0)[0]
    guesses = [0 * rows, left, up, (left + up) // 2, paeth]
    kinds = [filters[y % len(filters)] for y in range(len(rows))]
    return b"".join(
        bytes([kind]) + (rows[y] - guesses[kind][y]).astype(np.uint8).tobytes()
        for y, kind in enumerate(kinds)
    )
