"""A PNG's pixels.

Pillow is not asked to open the file. It clips 16-bit grey, misses the transparent colour at depths
other than 8, accepts some cut files, and costs more for a sprite than all the rest of the work.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from wadpipe.convert.image.raster import OPAQUE, Direct, Paletted, Raster, bands, grey_ramp
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import CHANNELS, GREY, INDEXED, RGB, RGBA, Png

# (first column, first row, column step, row step)
_ADAM7 = (
    *((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)),
    *((0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)),
)
_WHOLE = ((0, 0, 1, 1),)
_PIECE = 2**16  # deflate expands this to 66 MB at the very most
_SMALL = 2**20
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_CUT = "the PNG's pixels end before its last row"


def png_raster(png: Png) -> Raster:
    try:
        if png.depth <= 8 and png.colour_type in (GREY, INDEXED):
            return _paletted(png)
        return Direct(png.width, png.height, _direct(png))
    except zlib.error as fault:
        raise FormatError(f"the PNG's pixels do not unpack ({fault})") from None


def _paletted(png: Png) -> Paletted:
    width, height, depth = png.width, png.height, png.depth
    if png.interlaced or width * height > _SMALL:
        data, start, stride = _gather(png, np.uint8, _indices).tobytes(), 0, width
    else:
        data, start, stride = _small_rows(png, (width * depth + 7) // 8)
        if depth < 8:
            data = _spread(depth).take(np.frombuffer(data, np.uint8)).tobytes()
            start, stride = start * 8 // depth, stride * 8 // depth
    if png.colour_type == GREY:
        key = int.from_bytes(png.transparency) % 2**depth
        alphas = b"\xff" * key + b"\0" if len(png.transparency) == 2 else b""
        return Paletted(width, height, data, start, stride, grey_ramp(depth), alphas, False)
    count = len(png.colours) // 3
    raster = Paletted(width, height, data, start, stride, png.colours, png.transparency[:count])
    # The quick test also sees the padding of each row, which may hold anything.
    suspect = count < 2**depth and data[np.frombuffer(data, np.uint8).argmax()] >= count
    if suspect and (highest := raster.rows().max()) >= count:
        raise FormatError(f"the PNG uses colour {highest}, but its palette has only {count}")
    return raster


def _direct(png: Png) -> Array:
    width, height = png.width, png.height
    is_plain = png.colour_type in (RGB, RGBA) and png.depth == 8 and not png.transparency
    if not is_plain or png.interlaced or width * height > _SMALL:
        return _gather(png, np.uint32, _colours)
    size = CHANNELS[png.colour_type]
    data, start, stride = _small_rows(png, width * size)
    if size == 4:
        return np.ndarray((height, width), "<u4", data, start, (stride, size)).copy()
    overlapping: Array = np.ndarray((height, width), "<u4", data + b"\0", start, (stride, size))
    return overlapping | OPAQUE


def _small_rows(png: Png, row_size: int) -> tuple[bytes, int, int]:
    """The unfiltered bytes, where the first row starts, and how far apart the rows are."""
    size = (row_size + 1) * png.height
    if len(png.stream) == 1 and len(png.stream[0]) <= _PIECE:
        data = zlib.decompress(png.stream[0], zlib.MAX_WBITS, size + 1)[:size]
        if len(data) < size:
            raise FormatError(_CUT)
    else:
        stream = _Stream(png.stream)
        data = stream.read(size)
        stream.finish()
    if data[:: row_size + 1].count(0) == png.height:
        return data, 1, row_size + 1
    return _unfilter(data, row_size, CHANNELS[png.colour_type]), 0, row_size


class _Stream:
    """Inflates no more than is asked for, whatever the file holds."""

    def __init__(self, pieces: Sequence[memoryview]) -> None:
        self._input = (x[at : at + _PIECE] for x in pieces for at in range(0, len(x), _PIECE))
        self._inflater = zlib.decompressobj()

    def _some(self, size: int) -> bytes:
        piece: bytes | memoryview | None = self._inflater.unconsumed_tail
        while piece is not None and not self._inflater.eof:
            if found := self._inflater.decompress(piece, size):
                return found
            piece = next(self._input, None)
        return b""

    def read(self, size: int) -> bytes:
        parts = []
        while size:
            if not (part := self._some(size)):
                raise FormatError(_CUT)
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def finish(self) -> None:
        """Reach the checksum. Surplus pixels are let be, as other programs let them."""
        if not self._some(1) and not self._inflater.eof:
            raise FormatError("the PNG's pixels end before their checksum")


def _unfilter(data: bytes, row_size: int, pixel_size: int) -> bytes:
    """Undo the row filters. Each pixel depends on the one before, so this needs Pillow's C."""
    from PIL import Image

    if (worst := max(data[:: row_size + 1])) > 4:
        raise FormatError(f"a row of the PNG has filter {worst}, and there are only 0 to 4")
    mode = _MODES[pixel_size]
    size = row_size // pixel_size, len(data) // (row_size + 1)
    # Pillow takes only a zlib stream. This one stores, and has small tables to start quickly.
    packer = zlib.compressobj(0, wbits=9, memLevel=1)
    stream = packer.compress(data) + packer.flush()
    return Image.frombytes(mode, size, stream, "zip", mode).tobytes()


def _gather(png: Png, kind: type, convert: Callable[[Png, Array], Array]) -> Array:
    """Any PNG at all, a band of rows at a time."""
    out: Array = np.empty((png.height, png.width), kind)
    stream = _Stream(png.stream)
    for x, y, across, down in _ADAM7 if png.interlaced else _WHOLE:
        if (part := out[y::down, x::across]).size:
            height, width = part.shape
            for band, rows in _bands(png, stream, width, height):
                part[band] = convert(png, rows)[:, :width]
    stream.finish()
    return out


def _bands(png: Png, stream: _Stream, width: int, height: int) -> Iterator[tuple[slice, Array]]:
    count = CHANNELS[png.colour_type]
    row_size = (width * count * png.depth + 7) // 8
    above = bytes(row_size)
    for band in bands(width, height):
        # The row above comes along, unfiltered, because the filters look back at it.
        data = b"\0" + above + stream.read((band.stop - band.start) * (row_size + 1))
        rows = np.frombuffer(data, np.uint8).reshape(-1, row_size + 1).copy()
        if rows[:, 0].any():
            # A filter never mixes high and low bytes, so 16 bits are two 8-bit images.
            planes = 2 if png.depth == 16 else 1
            for first in range(1, 1 + planes):
                plane = np.hstack([rows[:, :1], rows[:, first::planes]]).tobytes()
                plain = _unfilter(plane, row_size // planes, count)
                rows[:, first::planes] = np.frombuffer(plain, np.uint8).reshape(len(rows), -1)
        above = rows[-1, 1:].tobytes()
        yield band, np.ascontiguousarray(rows[1:, 1:])


def _indices(png: Png, rows: Array) -> Array:
    return rows if png.depth == 8 else _spread(png.depth).take(rows).view(np.uint8)


def _colours(png: Png, rows: Array) -> Array:
    count = CHANNELS[png.colour_type]
    stored = (rows.view(">u2") if png.depth == 16 else rows).reshape(len(rows), -1, count)
    levels = (stored.astype(np.uint32) + 128) // 257 if png.depth == 16 else stored
    out = np.empty((*stored.shape[:2], 4), np.uint8)
    out[..., :3] = levels[..., :3] if count > 2 else levels[..., :1]
    out[..., 3] = levels[..., -1] if count in (2, 4) else 255
    if count in (1, 3) and len(png.transparency) == 2 * count:
        key = np.frombuffer(png.transparency, ">u2") & (2**png.depth - 1)
        out[(stored == key).all(axis=2), 3] = 0
    return out.view("<u4")[..., 0]


@cache
def _spread(depth: int) -> Array:
    """For each byte, one integer whose bytes are the pixels packed in it."""
    pixels = np.arange(256)[:, None] >> np.arange(8 - depth, -1, -depth) & (2**depth - 1)
    table: Array = pixels.astype(np.uint8).view(f"u{8 // depth}")[:, 0]
    return table
