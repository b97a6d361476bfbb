"""A picture as arrays: the form in which whole batches are converted."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]


class Grid(Struct, frozen=True, gc=False):
    pixels: Array  # palette indices, by row and column
    mask: Array | None = None  # True where opaque; None when all of it is
    left: int = 0
    top: int = 0
    split: bool = True  # whether posts break at row 128

    def columns(self, start: int, stop: int) -> "Grid":
        mask = None if self.mask is None else self.mask[:, start:stop]
        return Grid(self.pixels[:, start:stop], mask, self.left, self.top, self.split)


def running_total(sizes: Array) -> Array:
    """Where each of some back-to-back pieces starts, and then where the last one ends."""
    total = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=total[1:])
    return total
