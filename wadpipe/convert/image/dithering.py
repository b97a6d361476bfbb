"""Dithering, in integers. A pixel that is exactly a palette colour is always left alone."""

import numpy as np

from wadpipe.convert.image.raster import COLOUR, bands, channels
from wadpipe.convert.palette.matching import LUMA, Matcher
from wadpipe.formats.picture.grid import Array

_BAYER = ((0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5))
_MIX = 16


def _nearest(matcher: Matcher, rgb: Array) -> Array:
    """For rows of red, green and blue within 0 to 255."""
    return matcher.nearest((rgb[:, 0] | rgb[:, 1] << 8 | rgb[:, 2] << 16).astype(np.uint32))


def ordered(pixels: Array, matcher: Matcher) -> Array:
    """Find 16 palette colours that average to each colour, and lay them in a 4 x 4 pattern.

    Adding the pattern to the colours would be simpler, but it assumes an evenly spaced palette.
    """
    height, width = pixels.shape
    by_light = np.argsort(matcher.rgb @ LUMA, kind="stable").astype(np.uint8)
    rank = np.argsort(by_light).astype(np.uint8)
    pattern = np.array(_BAYER)[:, np.arange(width) % 4]
    out = np.empty((height, width), np.uint8)
    for band in bands(width, height):
        codes, which = np.unique(pixels[band] & COLOUR, return_inverse=True)
        wanted = channels(codes).astype(np.int32)
        owed = np.zeros_like(wanted)
        mix = np.empty((len(codes), _MIX), np.uint8)
        for step in range(_MIX):
            index = _nearest(matcher, (wanted + owed // 2).clip(0, 255))
            owed += wanted - matcher.rgb[index]
            mix[:, step] = rank[index]
        mix.sort(axis=1)
        places = pattern[np.arange(band.start, band.stop) % 4]
        out[band] = by_light[mix[which.reshape(-1, width), places]]
    return out


def diffused(pixels: Array, mask: Array | None, matcher: Matcher) -> Array:
    """Floyd-Steinberg. Holes pass no error on.

    The pixels with equal x + 2y do not depend on one another, so each such line is one step.
    """
    height, width = pixels.shape
    out = np.empty((height, width), np.uint8)
    # The errors of the last three lines, newest first, by row; one blank row stands above.
    last, older, oldest = np.zeros((3, height + 1, 3), np.int32)
    for line in range(width + 2 * height - 2):
        top, end = max(0, (line - width + 2) // 2), min(height, line // 2 + 1)
        ys = np.arange(top, end)
        xs = line - 2 * ys
        here, above = slice(top + 1, end + 1), slice(top, end)
        owed = 7 * last[here] + 3 * last[above] + 5 * older[above] + oldest[above]
        codes = pixels[ys, xs] & COLOUR
        owed[matcher.codes[matcher.nearest(codes)] == codes] = 0
        wanted = (channels(codes) + ((owed + 8) >> 4)).clip(0, 255)
        out[ys, xs] = index = _nearest(matcher, wanted)
        error = wanted - matcher.rgb[index]
        if mask is not None:
            error[~mask[ys, xs]] = 0
        last, older, oldest = oldest, last, older
        last[max(0, top - 2) : end + 1] = 0
        last[here] = error
    return out
