"""A picture that is built up from frames or layers, and that keeps their palette indices."""

import numpy as np

from wadpipe.convert.image.blending import NORMAL, blended
from wadpipe.convert.image.raster import (
    COLOUR,
    OPAQUE,
    Direct,
    Paletted,
    Raster,
    bands,
    paletted_with_alpha,
    rgba,
)
from wadpipe.formats.picture.grid import Array


class Canvas:
    """It starts as holes."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels: Array = np.zeros((height, width), np.uint32)
        # For each pixel, the index that was last painted there; None once any art had none.
        self.indices: Array | None = np.zeros((height, width), np.uint8)

    def copy(self) -> "Canvas":
        twin = Canvas(0, 0)
        twin.pixels = self.pixels.copy()
        twin.indices = None if self.indices is None else self.indices.copy()
        return twin

    def clear(self, x: int, y: int, width: int, height: int) -> None:
        self.pixels[y : y + height, x : x + width] = 0

    def paint(self, art: Raster, x: int, y: int, opacity: int = 255, mode: int = NORMAL) -> None:
        """What lies outside the canvas is cut off."""
        height, width = self.pixels.shape
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + art.width, width), min(y + art.height, height)
        if left >= right or top >= bottom or not opacity:
            return
        here, there = (
            np.s_[top:bottom, left:right],
            np.s_[top - y : bottom - y, left - x : right - x],
        )
        below, above = self.pixels[here], rgba(art)[there]
        is_drawn = above > COLOUR
        if self.indices is not None and isinstance(art, Paletted) and art.chosen:
            np.copyto(self.indices[here], art.rows()[there], where=is_drawn)
        else:
            self.indices = None
        if opacity == 255 and mode == NORMAL:
            is_solid = above >= OPAQUE
            np.copyto(below, above, where=is_solid)
            is_drawn &= ~is_solid
        for band in bands(right - left, bottom - top):
            if (mixes := is_drawn[band]).any():
                below[band][mixes] = blended(below[band][mixes], above[band][mixes], opacity, mode)

    def raster(self) -> Raster:
        """Indexed, if each index still stands for one colour."""
        height, width = self.pixels.shape
        is_drawn = self.pixels > COLOUR
        if self.indices is not None:
            indices, colours = self.indices[is_drawn], self.pixels[is_drawn]
            table = np.zeros(256, np.uint32)
            table[indices] = colours
            unused = np.flatnonzero(table == 0)
            if (len(unused) or is_drawn.all()) and np.array_equal(table[indices], colours):
                rows = np.where(is_drawn, self.indices, np.uint8(unused.max(initial=0)))
                return paletted_with_alpha(rows, table.astype("<u4").tobytes())
        return Direct(width, height, np.where(is_drawn, self.pixels, np.uint32(0)))
