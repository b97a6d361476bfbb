"""Resize rows of pixels: by picking some if that loses nothing, and otherwise with a filter."""

import math

import numpy as np
from PIL import Image

from wadpipe.convert.image.raster import OPAQUE
from wadpipe.formats.picture.grid import Array

_REACH = 2  # of the bicubic filter, in pixels of the smaller picture
_OVERSAMPLING = 4  # a far larger picture is first averaged down to this multiple of its new size


def exact_samples(values: Array, count: int) -> Array | None:
    """Which row to take for each of `count` new ones; None if picking rows would change the art.

    It does not if the art is enlarged by a whole number, or was enlarged from this many rows.
    """
    rows = len(values)
    samples = (2 * np.arange(count) + 1) * rows // (2 * count)
    if count % rows == 0:
        return samples
    edges = np.flatnonzero((values[1:] != values[:-1]).any(axis=1)) + 1
    # How far each edge is from one between the new rows, where a row of the old is `count` high.
    past = edges * count % rows
    misses = np.minimum(past, rows - past)
    # Paint programs round an uneven enlargement in different ways, but by less than a pixel.
    is_aligned = (misses < count).all() if count < rows else not misses.any()
    bands_sampled = np.unique(edges.searchsorted(samples, "right"))
    return samples if is_aligned and len(bands_sampled) == len(edges) + 1 else None


def filtered(pixels: Array, size: tuple[int, int], wraps: tuple[bool, bool]) -> Array:
    """Rows of 0xAABBGGRR at a new size. `wraps` says if they repeat across, and downwards."""
    width, height = size
    result: Array
    if pixels.min() >= OPAQUE:
        alpha, coverage = None, None
        result = np.full((height, width), OPAQUE, np.uint32)
    else:
        alpha = (pixels >> 24).astype(np.uint8)
        coverage = _resized(alpha.astype(np.float32), size, wraps)
        result = _levels(coverage) << 24
    for shift in (0, 8, 16):
        plane: Array = (pixels >> shift).astype(np.uint8).astype(np.float32)
        if alpha is None or coverage is None:
            plane = _resized(plane, size, wraps)
        else:
            # A colour counts as much as it shows, so none comes out from under a hole. Pillow
            # does that by itself for RGBA, but in 8 bits, which tints a soft edge.
            plane *= alpha
            plane = _resized(plane, size, wraps) / np.maximum(coverage, 0.5) * (coverage > 0.5)
        result |= _levels(plane) << shift
    return np.ascontiguousarray(result)


def _levels(plane: Array) -> Array:
    levels: Array = np.rint(plane).clip(0, 255).astype(np.uint32)
    return levels


def _resized(plane: Array, size: tuple[int, int], wraps: tuple[bool, bool]) -> Array:
    """One way at a time, and the way that shrinks it most first, so that it is never vast."""
    (width, height), (across, down) = size, wraps
    if width * plane.shape[0] <= height * plane.shape[1]:
        return _with_width(_with_width(plane, width, across).T, height, down).T
    return _with_width(_with_width(plane.T, height, down).T, width, across)


def _with_width(plane: Array, width: int, wraps: bool) -> Array:
    rows, columns = plane.shape
    if columns == width:
        return plane
    if columns > 2 * _OVERSAMPLING * width:
        columns = _OVERSAMPLING * width
        plane = np.asarray(Image.fromarray(plane).resize((columns, rows), Image.Resampling.BOX))
    margin = math.ceil(_REACH * max(1, columns / width)) if wraps else 0
    image = Image.fromarray(np.pad(plane, ((0, 0), (margin, margin)), "wrap"))
    box = margin, 0, margin + columns, rows
    return np.asarray(image.resize((width, rows), Image.Resampling.BICUBIC, box))
