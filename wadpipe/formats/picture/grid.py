"""A picture as arrays: the form in which whole batches are converted."""

from typing import Any, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.lump import Picture

Array = NDArray[Any]


class Grid(Struct, frozen=True, gc=False):
    pixels: Array  # palette indices, by row and column
    mask: Array | None = None  # True where opaque; None when all of it is
    left: int = 0
    top: int = 0
    split: bool = True  # whether posts break at row 128

    @classmethod
    def of(cls, picture: Picture, split: bool = True) -> Self:
        height, width = shape = picture.height, picture.width
        if min(shape) < 1 or not len(picture.pixels) == len(picture.mask) == width * height:
            raise FormatError(f"the pixels and the mask do not make a {width} x {height} picture")
        pixels = np.frombuffer(picture.pixels, np.uint8).reshape(shape)
        holes = 0 in picture.mask
        mask = np.frombuffer(picture.mask, np.uint8).reshape(shape) != 0 if holes else None
        return cls(pixels, mask, picture.left, picture.top, split)

    def columns(self, start: int, stop: int) -> "Grid":
        mask = None if self.mask is None else self.mask[:, start:stop]
        return Grid(self.pixels[:, start:stop], mask, self.left, self.top, self.split)


def running_total(sizes: Array) -> Array:
    """Where each of some back-to-back pieces starts, and then where the last one ends."""
    total = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=total[1:])
    return total
