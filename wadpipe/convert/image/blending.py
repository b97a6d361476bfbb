"""Lay pixels over others as Aseprite does, with its rounding, so that a file gives its own export.

Its rules are in src/doc/blend_funcs.cpp. Here a pixel is a row of red, green, blue and alpha.
"""

from collections.abc import Callable

import numpy as np

from wadpipe.formats.picture.grid import Array

NORMAL = 0
HUE, SATURATION, COLOUR, LUMINOSITY, ADDITION = range(12, 17)


def times(a: Array | int, b: Array | int) -> Array:
    """The product of two fractions of 255."""
    product: Array = np.multiply(a, b) + 128
    product += product >> 8
    product >>= 8
    return product


def _divided(a: Array, b: Array) -> Array:
    """`a / b` as a fraction of 255, and never more than all."""
    quotient = (a * 255 + b // 2) // np.maximum(b, 1)
    return np.where(a == 0, 0, np.where(a >= b, 255, quotient))


def _screen(below: Array, above: Array) -> Array:
    result: Array = below + above - times(below, above)
    return result


def _hard_light(below: Array, above: Array) -> Array:
    return np.where(above < 128, times(below, 2 * above), _screen(below, 2 * above - 255))


def _soft_light(below: Array, above: Array) -> Array:
    b, a = below / 255, above / 255
    lightest = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    result = np.where(a <= 0.5, b - (1 - 2 * a) * b * (1 - b), b + (2 * a - 1) * (lightest - b))
    return np.asarray(result * 255 + 0.5, np.int32)


def _luminosity(colours: Array) -> Array:
    result: Array = 0.3 * colours[:, :1] + 0.59 * colours[:, 1:2] + 0.11 * colours[:, 2:]
    return result


def _as_bright(colours: Array, like: Array) -> Array:
    colours = colours + (_luminosity(like) - _luminosity(colours))
    grey = _luminosity(colours)
    low, high = colours.min(axis=1, keepdims=True), colours.max(axis=1, keepdims=True)
    with np.errstate(all="ignore"):  # the greys, for which neither result is used
        colours = np.where(low < 0, grey + (colours - grey) * grey / (grey - low), colours)
        colours = np.where(high > 1, grey + (colours - grey) * (1 - grey) / (high - grey), colours)
    return np.asarray((255 * np.nan_to_num(colours)).clip(0, 255), np.int32)


# By Aseprite's number for the mode.
MODES: dict[int, Callable[[Array, Array], Array]] = {
    1: times,
    2: _screen,
    3: lambda below, above: _hard_light(above, below),
    4: np.minimum,
    5: np.maximum,
    6: lambda below, above: _divided(below, 255 - above),
    7: lambda below, above: 255 - _divided(255 - below, above),
    8: _hard_light,
    9: _soft_light,
    10: lambda below, above: np.abs(below - above),
    11: lambda below, above: below + above - 2 * times(below, above),
    COLOUR: lambda below, above: _as_bright(above / 255, below / 255),
    LUMINOSITY: lambda below, above: _as_bright(below / 255, above / 255),
    ADDITION: lambda below, above: np.minimum(below + above, 255),
    17: lambda below, above: np.maximum(below - above, 0),
    18: _divided,
}


def blended(below: Array, above: Array, opacity: int = 255, mode: int = NORMAL) -> Array:
    """From two lists of 0xAABBGGRR, a third."""
    back, front = (x.view(np.uint8).reshape(-1, 4).astype(np.int32) for x in (below, above))
    cover = times(front[:, 3:], opacity)
    result = _over(back, front[:, :3], cover)
    if mode != NORMAL:
        # A mode counts only as far as there is something behind it.
        mixed = _over(back, MODES[mode](back[:, :3], front[:, :3]), cover)
        for share in (back[:, 3:], times(back[:, 3:], cover)):
            result += times(mixed - result, share)
    return result.astype(np.uint8).view("<u4")[:, 0]


def _over(back: Array, colours: Array, cover: Array) -> Array:
    alpha = cover + back[:, 3:] - times(back[:, 3:], cover)
    change = (colours - back[:, :3]) * cover
    change = np.sign(change) * (np.abs(change) // np.maximum(alpha, 1))  # C rounds towards zero
    return np.concatenate([back[:, :3] + change, alpha], axis=1)
