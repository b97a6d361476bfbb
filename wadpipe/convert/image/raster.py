"""An image file's pixels, before they are matched to the game's palette."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import Struct, structs

from wadpipe.formats.picture.grid import Array

OPAQUE = 0xFF000000
COLOUR = 0x00FFFFFF
_BAND_PIXELS = 2**17


class Paletted(Struct, frozen=True, gc=False):
    """A byte for each pixel. They stay bytes, since `bytes.translate` outruns NumPy."""

    width: int
    height: int
    data: bytes
    start: int  # where in `data` the first row is
    stride: int  # and how far apart the rows are
    colours: bytes  # RGB for each value
    alphas: bytes = b""  # for the first values; the rest are opaque
    chosen: bool = True  # the values are the artist's indices, not levels of grey

    def rows(self, table: bytes | None = None) -> Array:
        """The pixels, each looked up in `table`."""
        data = self.data if table is None else self.data.translate(table)
        return np.ndarray((self.height, self.width), np.uint8, data, self.start, (self.stride, 1))


class Direct(Struct, frozen=True, gc=False):
    """A colour for each pixel."""

    width: int
    height: int
    pixels: Array  # rows of u32, each 0xAABBGGRR


Raster = Paletted | Direct


def paletted(rows: Array, colours: bytes, hole: int | None = None) -> Paletted:
    """An index past a short palette shows as black in other programs, so it does here."""
    height, width = rows.shape
    alphas = b"" if hole is None else b"\xff" * hole + b"\0"
    return Paletted(width, height, rows.tobytes(), 0, width, colours.ljust(768, b"\0"), alphas)


def paletted_with_alpha(rows: Array, palette: bytes) -> Paletted:
    """`palette` has RGBA for each index."""
    colours = bytearray(palette)
    del colours[3::4]
    alphas = palette[3::4].ljust(256, b"\xff")
    return structs.replace(paletted(rows, bytes(colours)), alphas=alphas)


def values_of(raster: Raster) -> Array:
    """Rows of what it stores for each pixel: an index or a colour."""
    return raster.pixels if isinstance(raster, Direct) else raster.rows()


def rearranged(raster: Raster, change: Callable[[Array], Array]) -> Raster:
    """With its rows of pixels cut, turned or padded. Indices stay indices."""
    rows = change(values_of(raster))
    height, width = rows.shape
    if isinstance(raster, Direct):
        return Direct(width, height, np.ascontiguousarray(rows))
    data = rows.tobytes()
    return structs.replace(raster, width=width, height=height, data=data, start=0, stride=width)


@cache
def grey_ramp(depth: int) -> bytes:
    return bytes(level for level in range(0, 256, 255 // (2**depth - 1)) for _ in "rgb")


def colour_codes(colours: bytes) -> Array:
    """RGB triples as 0xBBGGRR."""
    overlapping: Array = np.ndarray(len(colours) // 3, "<u4", colours + b"\0", 0, (3,))
    return overlapping & COLOUR


def rgba(raster: Raster) -> Array:
    """Rows of 0xAABBGGRR."""
    if isinstance(raster, Direct):
        return raster.pixels
    alphas = np.frombuffer(raster.alphas.ljust(256, b"\xff"), np.uint8).astype(np.uint32)
    table = colour_codes(raster.colours.ljust(768, b"\0")) | alphas << 24
    pixels: Array = table[raster.rows()]
    return pixels


def channels(codes: Array) -> Array:
    """0xBBGGRR as rows of red, green and blue."""
    return np.ascontiguousarray(codes, "<u4").view(np.uint8).reshape(-1, 4)[:, :3]


def bands(width: int, height: int) -> list[slice]:
    """Runs of rows small enough that the arrays made from them do not matter for memory."""
    step = max(1, _BAND_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]
