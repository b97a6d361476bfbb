"""Colormaps: read from images, or worked out from a palette."""

from collections.abc import Sequence

from wadpipe.convert.image.image_notes import bad_image
from wadpipe.convert.image.quantize import find_indices
from wadpipe.convert.image.raster import Paletted
from wadpipe.convert.image.read_image import read_image
from wadpipe.convert.palette.matching import make_colormap, matcher_for
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.colormap import TABLE_BYTES, TABLES
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.options import Product, Spec


def convert_lighting(colours: bytes, _: Spec) -> Product:
    return Product((Lump("", make_colormap(colours).encode()),))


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
        "bad-file",
        f"this colormap is {width} x {height}",
        why="each row is one level of light, with a pixel for each of the palette's 256 colours",
        fix=f"make it {TABLE_BYTES} x {TABLES}; `wadpipe convert` makes one from a COLORMAP",
    )
