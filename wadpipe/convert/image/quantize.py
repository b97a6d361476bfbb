"""An image's colours to palette indices, and its transparency to a mask."""

import numpy as np

from wadpipe.convert.image import dithering
from wadpipe.convert.image.raster import COLOUR, Direct, Paletted, Raster, bands, colour_codes
from wadpipe.convert.palette.matching import Matcher
from wadpipe.formats.picture.grid import Array

CYAN = bytes.fromhex("00ffff")
DEUTEX_KEY = bytes.fromhex("002f2f")


def find_mask(raster: Raster, least_alpha: int, key: bytes = b"") -> Array | None:
    """True for each pixel that has that much alpha and is not the key colour; None if all are."""
    mask: Array
    if isinstance(raster, Direct):
        mask = raster.pixels >= least_alpha << 24
        if key:
            for band in bands(raster.width, raster.height):
                mask[band] &= raster.pixels[band] & COLOUR != int.from_bytes(key, "little")
    else:
        table = raster.alphas.translate(bytes(least_alpha).ljust(256, b"\1")).ljust(256, b"\1")
        at = raster.colours.find(key) if key else -1
        while at >= 0:
            if at % 3 == 0:
                table = table[: at // 3] + b"\0" + table[at // 3 + 1 :]
            at = raster.colours.find(key, at + 1)
        if 0 not in table:
            return None
        mask = raster.rows(table).view(np.bool_)
    # A sprite's corner usually settles it.
    return None if mask[0, 0] and mask.all() else mask


def find_indices(raster: Raster, mask: Array | None, matcher: Matcher, dither: str | None) -> Array:
    """A palette index for each pixel. A `Paletted` raster's palette must have been prepared."""
    if dither and dither != "none":
        return _dithered(raster, mask, matcher, dither)
    if isinstance(raster, Paletted):
        return raster.rows(matcher.table(raster.colours, raster.chosen))
    out = np.empty((raster.height, raster.width), np.uint8)
    for band in bands(raster.width, raster.height):
        out[band] = matcher.nearest(raster.pixels[band] & COLOUR)
    return out


def _dithered(raster: Raster, mask: Array | None, matcher: Matcher, dither: str) -> Array:
    def run(pixels: Array) -> Array:
        if dither == "ordered":
            return dithering.ordered(pixels, matcher)
        return dithering.diffused(pixels, mask, matcher)

    if isinstance(raster, Direct):
        return run(raster.pixels)
    codes, indices = colour_codes(raster.colours), raster.rows()
    out = run(codes[indices])
    if raster.chosen:
        np.copyto(out, indices, where=matcher.kept(codes, np.arange(len(codes)))[indices])
    return out
