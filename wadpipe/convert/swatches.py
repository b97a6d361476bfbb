"""Palettes as pictures: a grid of 256 swatches."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.playpal import PALETTE_BYTES

_GRIDS = ((16, 16), (256, 1), (32, 8), (8, 32), (64, 4), (1, 256))  # columns, rows


def palette_of_image(data: bytes) -> bytes:
    """The colours of a swatch grid, in reading order; else an indexed image's colour table."""
    try:
        image = Image.open(io.BytesIO(data))
        if image.width * image.height > limits.MAX_IMAGE_PIXELS:
            raise LimitError(f"it is {image.width} x {image.height} pixels")
        table = bytes(image.getpalette() or ()) if image.mode == "P" else b""
        pixels = np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise FormatError("it is not a readable image") from None
    swatches = _swatches(pixels)
    # Any 16 x 16 picture is a grid of sorts, but only a palette has mostly different colours.
    if swatches is not None and (not table or len(np.unique(swatches, axis=0)) > 128):
        return swatches.tobytes()
    if len(table) == PALETTE_BYTES:
        return table
    if table:
        raise FormatError(f"its colour table has {len(table) // 3} entries, and Doom needs 256")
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
