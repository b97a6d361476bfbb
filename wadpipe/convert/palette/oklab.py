"""sRGB to Björn Ottosson's OKLab, in integers, so that every platform gets the same numbers."""

from functools import cache

import numpy as np

from wadpipe.formats.picture.grid import Array

_LINEAR = 2**28  # what stands for 1 in linear light
_MATRIX = 2**20  # and in the matrices; the cone responses thus have 48 bits, and their roots 16
_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_TO_LAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)


def oklab(rgb: Array) -> Array:
    """Rows of red, green and blue as rows of L, a and b, with 65536 for 1."""
    linear, to_cones, to_lab = _tables()
    cones = linear[rgb] @ to_cones
    # Libraries differ in a cube root's last bit, so it only serves as a guess.
    root = np.rint(np.cbrt(cones)).astype(np.int64)
    root -= root * root * root > cones
    lab: Array = root @ to_lab // _MATRIX
    return lab


@cache
def _tables() -> tuple[Array, Array, Array]:
    def matrix(rows: tuple[tuple[float, ...], ...]) -> Array:
        return np.array([[round(x * _MATRIX) for x in row] for row in rows], np.int64).T

    linear = np.array([_linear(level) for level in range(256)], np.int64)
    return linear, matrix(_TO_CONES), matrix(_TO_LAB)


def _linear(level: int) -> int:
    """sRGB's curve, rounded down. Its power of 2.4 is the fifth root of a twelfth power."""
    if level <= 10:
        return level * _LINEAR * 100 // (255 * 1292)
    fifth_power = _LINEAR**5 * (1000 * level + 55 * 255) ** 12 // (1055 * 255) ** 12
    guess: int = round(fifth_power**0.2)
    return guess - (guess**5 > fifth_power)
