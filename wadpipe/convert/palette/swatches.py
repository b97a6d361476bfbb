"""Palettes as pictures: a grid of 256 swatches."""

import numpy as np
from numpy.typing import NDArray

from wadpipe.convert.image.export_image import rows_png
from wadpipe.convert.image.raster import Paletted, channels, colour_codes
from wadpipe.convert.image.read_image import read_image
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES

_SWATCH = 8  # pixels a side
_MOST_ROWS = 64  # Hexen has 28 palettes; a much taller image is a picture
_GRIDS = ((16, 16), (256, 1), (32, 8), (8, 32), (64, 4), (1, 256))  # columns, rows


def swatch_png(palette: bytes) -> bytes:
    grid = np.arange(256, dtype=np.uint8).reshape(16, 16)
    return rows_png(grid.repeat(_SWATCH, 0).repeat(_SWATCH, 1).tobytes(), 16 * _SWATCH, palette)


def palettes_of_image(data: bytes) -> bytes:
    """The colours of a swatch grid, in reading order; else an indexed image's colour table.

    Failing both, each row of 256 pixels is a palette, as DImgConv reads them.
    """
    raster = read_image(data).raster
    if isinstance(raster, Paletted):
        table = raster.colours if raster.chosen else b""
        codes = colour_codes(raster.colours.ljust(PALETTE_BYTES, b"\0"))[raster.rows()]
    else:
        table, codes = b"", raster.pixels
    pixels = channels(codes).reshape(raster.height, raster.width, 3)
    swatches = _swatches(pixels)
    # Any 16 x 16 picture is a grid of sorts, but only a palette has mostly different colours.
    if swatches is not None and (not table or len(np.unique(swatches, axis=0)) > 128):
        return swatches.tobytes()
    if len(table) == PALETTE_BYTES:
        return table
    if table:
        raise FormatError(f"its colour table has {len(table) // 3} entries, and Doom needs 256")
    if raster.width == 256 and raster.height <= _MOST_ROWS:
        return pixels.tobytes()
    raise FormatError("it is neither an indexed image nor a grid of 256 swatches, such as 16 x 16")


def _swatches(pixels: NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    height, width, _ = pixels.shape
    grids = []
    for columns, rows in _GRIDS:
        if width % columns or height % rows:
            continue
        tall, wide = height // rows, width // columns
        cells = pixels.reshape(rows, tall, columns, wide, 3)
        # Lump editors draw lines between the swatches, so only their middles count.
        middles = cells[:, tall // 4 : tall - tall // 4, :, wide // 4 : wide - wide // 4]
        if (middles == middles[:, :1, :, :1]).all():
            grids.append(middles[:, 0, :, 0].reshape(256, 3))
    return max(grids, key=lambda grid: len(np.unique(grid, axis=0)), default=None)
