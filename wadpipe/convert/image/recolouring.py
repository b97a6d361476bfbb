"""`translate`, on a picture's palette indices or on its true colours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wadpipe.convert.image.quantize import find_indices
from wadpipe.convert.image.raster import OPAQUE, Paletted, Raster, colour_codes
from wadpipe.convert.palette.matching import matcher_for
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.scripts.translation import Translation
from wadpipe.model.options import Options


class _Table(NamedTuple):
    """What each palette index becomes."""

    indices: Array
    colours: Array  # 0xBBGGRR, which the palette need not have


@lru_cache(maxsize=16)
def _table(translations: tuple[Translation, ...], avoid: tuple[int, ...], palette: bytes) -> _Table:
    """A later run replaces an earlier one where they overlap. It does not act on its result."""
    own = colour_codes(palette)
    indices, colours = np.arange(256, dtype=np.uint8), own.copy()
    is_colour = np.zeros(256, np.bool_)
    for translation in translations:
        for index, new in translation.changes(palette):
            is_colour[index] = not isinstance(new, int)
            if isinstance(new, int):
                indices[index], colours[index] = new, own[new]
            else:
                colours[index] = int.from_bytes(bytes(new), "little")
    if is_colour.any():
        # ZDoom never picks the last index (FColorMatcher::Pick).
        barred = avoid if len({*avoid, 255}) == 256 else (*avoid, 255)
        indices[is_colour] = matcher_for(palette, "rgb", barred).nearest(colours[is_colour])
    return _Table(indices, colours)


def translated_indices(indices: Array, options: Options, palette: bytes) -> Array:
    assert options.translate
    result: Array = _table(options.translate, options.avoid or (), palette).indices[indices]
    return result


def translated_colours(raster: Raster, pixels: Array, options: Options, palette: bytes) -> Array:
    """`pixels` are the raster's as 0xAABBGGRR. Each counts as the palette's nearest colour.

    One whose index is not translated keeps its true colour, and all keep their alpha.
    """
    assert options.translate
    matcher = matcher_for(palette)
    if isinstance(raster, Paletted):
        matcher.prepare([(raster.colours, raster.chosen)])
    indices = find_indices(raster, None, matcher, None)
    colours = _table(options.translate, (), palette).colours
    is_changed = (colours != matcher.codes)[indices]
    result: Array = np.where(is_changed, colours[indices] | pixels & OPAQUE, pixels)
    return result
