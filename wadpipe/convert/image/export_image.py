"""Pictures, flats and raw screens as indexed PNG files, which convert back to the same indices."""

import zlib

import numpy as np

from wadpipe.convert.image.raster import OPAQUE, colour_codes
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array, Grid
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.picture.png import write_png

# For the holes, artists expect 247, a second black in Doom's palette, or else the last index.
_HOLE_CHOICES = (247, 255, *range(254, 247, -1), *range(246, -1, -1))
_QUICK = 1  # higher levels take twice as long, and save under a tenth on palette art


def picture_png(picture: Picture, palette: bytes) -> bytes:
    return grid_png(picture.grid(), palette)


def grid_png(grid: Grid, palette: bytes) -> bytes:
    """As `indexed_png`, but in full colour if that cannot be done."""
    if png := indexed_png(grid, palette):
        return png
    colours = np.where(grid.mask, colour_codes(palette)[grid.pixels] | OPAQUE, 0)  # type: ignore[arg-type]
    return rgba_png(colours, (grid.left, grid.top))


def rgba_png(pixels: Array, offset: tuple[int, int] | None = None) -> bytes:
    """From rows of 0xAABBGGRR."""
    height, width = pixels.shape
    stream = _stream(np.ascontiguousarray(pixels, "<u4").view(np.uint8))
    return write_png((width, height), stream, None, offset=offset)


def rows_png(lump: bytes, width: int, palette: bytes) -> bytes:
    """Bare rows of indices, such as a flat or Heretic's title."""
    if not lump or len(lump) % width:
        raise FormatError(f"its {len(lump):,} bytes do not make whole rows of {width} pixels")
    rows = np.frombuffer(lump, np.uint8).reshape(-1, width)
    return write_png((width, len(rows)), _stream(rows), palette)


def indexed_png(grid: Grid, palette: bytes) -> bytes | None:
    """None for a picture with holes that uses all 256 colours, leaving no index for the holes."""
    pixels, alphas = grid.pixels, b""
    if grid.mask is not None:
        used = pixels.T[grid.mask.T].tobytes()
        if (hole := next((x for x in _HOLE_CHOICES if x not in used), None)) is None:
            return None
        pixels, alphas = np.where(grid.mask, pixels, np.uint8(hole)), b"\xff" * hole + b"\0"
    height, width = pixels.shape
    return write_png((width, height), _stream(pixels), palette, alphas, (grid.left, grid.top))


def _stream(rows: Array) -> bytes:
    filtered = np.zeros((len(rows), 1 + rows.shape[1]), np.uint8)  # each starts with filter 0
    filtered[:, 1:] = rows
    return zlib.compress(filtered.data, _QUICK)
