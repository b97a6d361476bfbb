"""An image's colours to palette indices, and its transparency to a mask."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from wadpipe.convert.image import dithering
from wadpipe.convert.image.raster import COLOUR, Direct, Paletted, Raster, bands, colour_codes
from wadpipe.convert.palette.matching import Matcher
from wadpipe.formats.picture.grid import Array

CYAN = bytes.fromhex("00ffff")
DEUTEX_KEY = bytes.fromhex("002f2f")


class Holes(Struct, frozen=True, gc=False):
    """What makes a pixel see-through."""

    least_alpha: int  # that still counts as opaque
    keys: tuple[bytes, ...] = ()
    keys_always: bool = True  # or only in an image that has no transparency of its own


USUAL_HOLES = Holes(128, (CYAN, DEUTEX_KEY), keys_always=False)


@lru_cache(maxsize=64)
def holes_for(transparent: str | None, deutex: bool, file_format: str) -> Holes:
    if transparent == "none":
        return Holes(0)
    if transparent:
        return Holes(128, (bytes.fromhex(transparent),))
    if deutex:  # it reads transparency only from a PNG, and there only full transparency
        return Holes(1 if file_format == "PNG" else 0, (DEUTEX_KEY,))
    return USUAL_HOLES


def find_mask(raster: Raster, holes: Holes) -> Array | None:
    """True for each opaque pixel, or None if all are."""
    if isinstance(raster, Direct):
        return _direct_mask(raster, holes)
    opaque = raster.alphas.translate(bytes(holes.least_alpha).ljust(256, b"\1"))
    if 0 in opaque:
        mask = _paletted_mask(raster, opaque, holes.keys if holes.keys_always else ())
        if mask is not None or holes.keys_always:
            return mask
    return _paletted_mask(raster, b"", holes.keys)


def _paletted_mask(raster: Paletted, opaque: bytes, keys: tuple[bytes, ...]) -> Array | None:
    table = opaque.ljust(256, b"\1")
    for key in keys:
        at = raster.colours.find(key)
        while at >= 0:
            if at % 3 == 0:
                table = table[: at // 3] + b"\0" + table[at // 3 + 1 :]
            at = raster.colours.find(key, at + 1)
    if 0 not in table:
        return None
    mask = raster.rows(table).view(np.bool_)
    # A sprite's corner usually settles it.
    return None if mask[0, 0] and mask.all() else mask


def _direct_mask(raster: Direct, holes: Holes) -> Array | None:
    mask: Array = raster.pixels >= holes.least_alpha << 24
    if holes.keys_always or mask.all():
        for band in bands(raster.width, raster.height):
            codes = raster.pixels[band] & COLOUR
            for key in holes.keys:
                mask[band] &= codes != int.from_bytes(key, "little")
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
