"""A picture as arrays: the form in which whole batches are converted."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]
_T = TypeVar("_T")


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


def batches(items: Iterable[_T], size: Callable[[_T], int], enough: int) -> Iterator[list[_T]]:
    """Runs that end once their sizes add up to `enough`. No item is taken before it is needed."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= enough:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
