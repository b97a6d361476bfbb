"""The frames of a GIF, an APNG, a WebP or an Aseprite file, each whole, as a viewer shows it."""

import io
import struct
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from msgspec import structs

from wadpipe.convert.image.canvas import Canvas
from wadpipe.convert.image.draw_aseprite import aseprite_frames
from wadpipe.convert.image.raster import Direct, Raster, grey_ramp, paletted
from wadpipe.convert.image.read_png import png_raster
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.animation import Layout, apng_layouts, check_total, gif_layouts
from wadpipe.formats.picture.aseprite import read_aseprite
from wadpipe.formats.picture.marks import is_aseprite, is_gif, is_webp
from wadpipe.formats.picture.png import check_size, read_png


def read_frames(data: bytes, wanted: Sequence[int]) -> Iterator[Raster]:
    """Only an Aseprite file's frames can be had out of order. Of others, `wanted` starts at 0."""
    if is_aseprite(data):
        return aseprite_frames(read_aseprite(data), wanted)
    if is_webp(data):
        return _webp_frames(data, len(wanted))
    if is_gif(data):
        size, layouts = gif_layouts(data)
        return _composed(size, layouts[: len(wanted)], _gif_part)
    png = read_png(data)

    def png_part(layout: Layout) -> Raster:
        width, height = layout.box[2:]
        return png_raster(structs.replace(png, width=width, height=height, stream=layout.stream))

    return _composed((png.width, png.height), apng_layouts(data)[: len(wanted)], png_part)


def _composed(
    size: tuple[int, int], layouts: Sequence[Layout], decode: Callable[[Layout], Raster]
) -> Iterator[Raster]:
    """Pillow composes too, but it fills bare canvas with a colour, and loses the indices."""
    check_total(sum(max(size[0] * size[1], x.box[2] * x.box[3]) for x in layouts))
    canvas = Canvas(*size)
    for layout in layouts:
        before = canvas.copy() if layout.disposal == "is undone" else canvas
        if layout.replaces:
            canvas.clear(*layout.box)
        canvas.paint(decode(layout), *layout.box[:2])
        yield canvas.raster()
        canvas = before
        if layout.disposal == "is cleared":
            canvas.clear(*layout.box)


@contextmanager
def _pillows_faults() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of the size, which is checked here
            yield
    except (FormatError, MemoryError):
        raise
    except Exception as fault:  # Pillow's plugins raise many kinds for a damaged file
        raise FormatError(f"a frame is damaged or cut short ({fault})") from None


def _gif_part(layout: Layout) -> Raster:
    """Pillow gets a GIF of that one rectangle with no colours, and so gives bare indices."""
    from PIL import Image

    size = struct.pack("<HH", *layout.box[2:])
    flags = b"\x40" if layout.is_interlaced else b"\0"
    file = b"".join([b"GIF87a", size, b"\0\0\0,\0\0\0\0", size, flags, *layout.stream, b";"])
    with _pillows_faults():
        rows = np.asarray(Image.open(io.BytesIO(file), formats=["GIF"]))
    return paletted(rows, layout.colours or grey_ramp(8), layout.hole)


def _webp_frames(data: bytes, count: int) -> Iterator[Raster]:
    from PIL import WebPImagePlugin

    # From VP8X, as opening the file already makes room for the canvas.
    width, height = (1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27))
    check_size(width, height)
    check_total(count * width * height)
    with _pillows_faults():
        image = WebPImagePlugin.WebPImageFile(io.BytesIO(data))
    # Pillow drops the alpha of a file whose frames have none, although bare canvas has.
    image._mode = image.rawmode = "RGBA"
    for number in range(count):
        with _pillows_faults():
            image.seek(number)
            pixels = np.asarray(image)
        yield Direct(width, height, pixels.view("<u4")[..., 0].copy())
