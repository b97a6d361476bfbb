"""Pictures, flats and raw screens as indexed PNG files, which convert back to the same indices."""

import zlib

import numpy as np

from wadpipe.convert.image.raster import OPAQUE, colour_codes
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array, Grid
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.picture.png import write_png
from wadpipe.formats.sniff import FLAT_WIDTH

# For the holes, artists expect 247, a second black in Doom's palette, or else the last index.
_HOLE_CHOICES = (247, 255, *range(254, 247, -1), *range(246, -1, -1))
_QUICK = 1  # higher levels take twice as long, and save under a tenth on palette art


def picture_png(picture: Picture, palette: bytes) -> bytes:
    """A picture, with its offsets in a grAb chunk."""
    return grid_png(picture.grid(), palette)


def flat_png(lump: bytes, palette: bytes) -> bytes:
    return rows_png(lump, FLAT_WIDTH, palette)


def rows_png(lump: bytes, width: int, palette: bytes) -> bytes:
    """Bare rows of indices, such as a flat or Heretic's title."""
    if not lump or len(lump) % width:
        raise FormatError(f"its {len(lump):,} bytes do not make whole rows of {width} pixels")
    return _indexed(np.frombuffer(lump, np.uint8).reshape(-1, width), None, palette, 0, None)


def grid_png(grid: Grid, palette: bytes) -> bytes:
    """As `indexed_png`, but in full colour if that cannot be done."""
    if (png := indexed_png(grid, palette)) is not None:
        return png
    height, width = grid.pixels.shape
    colours = np.where(grid.mask, colour_codes(palette)[grid.pixels] | OPAQUE, 0)  # type: ignore[arg-type]
    rows = np.zeros((height, 1 + 4 * width), np.uint8)
    rows[:, 1:] = np.ascontiguousarray(colours, "<u4").view(np.uint8)
    stream = zlib.compress(rows.data, _QUICK)
    return write_png((width, height), stream, None, offset=(grid.left, grid.top))


def indexed_png(grid: Grid, palette: bytes) -> bytes | None:
    """None for a picture with holes that uses all 256 colours, leaving no index for the holes."""
    hole: int | None = 0
    if grid.mask is not None:
        used = grid.pixels.T[grid.mask.T].tobytes()
        hole = next((index for index in _HOLE_CHOICES if index not in used), None)
    if hole is None:
        return None
    return _indexed(grid.pixels, grid.mask, palette, hole, (grid.left, grid.top))


def _indexed(
    pixels: Array, mask: Array | None, palette: bytes, hole: int, offset: tuple[int, int] | None
) -> bytes:
    height, width = pixels.shape
    rows = np.zeros((height, 1 + width), np.uint8)  # each starts with its filter: none
    rows[:, 1:] = pixels if mask is None else np.where(mask, pixels, np.uint8(hole))
    alphas = b"" if mask is None else b"\xff" * hole + b"\0"
    return write_png((width, height), zlib.compress(rows.data, _QUICK), palette, alphas, offset)
