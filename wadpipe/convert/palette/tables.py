"""Colormaps and translucency tables: read from images, or worked out from a palette."""

from collections.abc import Sequence

import numpy as np

from wadpipe.convert.image.image_notes import bad_image
from wadpipe.convert.image.quantize import find_indices
from wadpipe.convert.image.raster import Paletted, colour_codes
from wadpipe.convert.image.read_image import read_image
from wadpipe.convert.palette.matching import make_colormap, matcher_for
from wadpipe.engine.palette import MIXING_TABLES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.colormap import LIGHT_LEVELS, TABLE_BYTES, TABLES
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.options import Product, Spec

_INVULNERABILITY = slice(LIGHT_LEVELS * TABLE_BYTES, (LIGHT_LEVELS + 1) * TABLE_BYTES)
_THICKEST_FOG = (LIGHT_LEVELS - 1) * TABLE_BYTES


def make_table(lumps: Sequence[Lump], spec: Spec) -> Product:
    """One of PALETTE_TABLES, from the new palette, the game's, and the game's own such table."""
    palette, old_palette, old_table = (lump.data for lump in lumps)
    name = lumps[2].name
    if name in MIXING_TABLES:
        table = _mixing_table(palette, MIXING_TABLES[name])
    elif name == "FOGMAP":
        table = _fog_table(palette, _colours(old_palette)[old_table[_THICKEST_FOG]])
    else:
        table = make_colormap(palette).encode()
        old_row = old_table[_INVULNERABILITY]
        if spec.game.family != "doom" and len(old_row) == TABLE_BYTES:
            # It is not Doom's grey: Heretic's is gold.
            nearest_old = _nearest(old_palette, _colours(palette))
            row = _nearest(palette, _colours(old_palette)[[old_row[x] for x in nearest_old]])
            table = table[: _INVULNERABILITY.start] + row + table[_INVULNERABILITY.stop :]
    return Product((Lump("", table),))


def _colours(palette: bytes) -> Array:
    return np.frombuffer(palette, np.uint8).reshape(256, 3).astype(np.int32)


def _nearest(palette: bytes, colours: Array) -> bytes:
    return matcher_for(palette).nearest(colour_codes(colours.astype(np.uint8).tobytes())).tobytes()


def _mixing_table(palette: bytes, percentage: int) -> bytes:
    colours = _colours(palette)
    return _nearest(
        palette, (colours[:, None] * percentage + colours * (100 - percentage) + 50) // 100
    )


def _fog_table(palette: bytes, fog: Array) -> bytes:
    """Like a COLORMAP, but fading to the fog's colour."""
    thickness = np.arange(1, TABLES).clip(0, LIGHT_LEVELS)[:, None, None]
    mixed = (_colours(palette) * (LIGHT_LEVELS - thickness) + fog * thickness + 16) // LIGHT_LEVELS
    return bytes(range(TABLE_BYTES)) + _nearest(palette, mixed)


def convert_colormaps(items: Sequence[tuple[bytes, Spec]], palette: bytes) -> list[Product]:
    """Each row of an image is a table, and its pixel x is the colour that index x becomes."""
    return [_colormap(data, spec, palette) for data, spec in items]


def _colormap(data: bytes, spec: Spec, palette: bytes) -> Product:
    try:
        raster = read_image(data).raster
    except FormatError as fault:
        return Product(notes=(bad_image(fault),))
    if raster.width != TABLE_BYTES:
        return Product(notes=(_misfit(raster.width, raster.height),))
    matcher = matcher_for(palette, spec.options.match or "rgb")
    if isinstance(raster, Paletted):
        matcher.prepare([(raster.colours, raster.chosen)])
    return Product((Lump("", find_indices(raster, None, matcher, None).tobytes()),))


def _misfit(width: int, height: int) -> Diagnostic:
    return error(
        rules.BAD_FILE,
        f"this colormap is {width} x {height}",
        why="each row is one level of light, with a pixel for each of the palette's 256 colours",
        fix=f"make it {TABLE_BYTES} x {TABLES}; `wadpipe convert` makes one from a COLORMAP",
    )
