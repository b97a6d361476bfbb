"""Work out a COLORMAP from a palette."""

import numpy as np

from wadpipe.convert.image.raster import colour_codes
from wadpipe.convert.palette.matching import matcher_for
from wadpipe.formats.palette.colormap import LIGHT_LEVELS, Colormap

_LUMA = (299, 587, 114)  # thousandths of red, green and blue


def make_colormap(palette: bytes) -> Colormap:
    """Doom's 34 tables: an even fade to black, inverted grey, and black."""
    colours = np.frombuffer(palette, np.uint8).reshape(256, 3).astype(np.int64)
    fades = [(colours * light + 16) // LIGHT_LEVELS for light in range(LIGHT_LEVELS - 1, 0, -1)]
    inverse = (255 - (colours @ _LUMA + 500) // 1000)[:, None].repeat(3, axis=1)
    wanted = np.array([*fades, inverse, colours * 0], np.uint8)
    tables = matcher_for(palette).nearest(colour_codes(wanted.tobytes())).reshape(-1, 256)
    # In full light an index stays itself, even where an earlier one has the same colour.
    return Colormap((bytes(range(256)), *(table.tobytes() for table in tables)))
