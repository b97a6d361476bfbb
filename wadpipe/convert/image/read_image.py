"""Image files, told apart by their content."""

import io
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image.raster import (
    OPAQUE,
    Direct,
    Paletted,
    Raster,
    bands,
    grey_ramp,
    paletted,
    paletted_with_alpha,
    rearranged,
)
from wadpipe.convert.image.read_png import png_raster
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.marks import is_aseprite
from wadpipe.formats.picture.png import SIGNATURE, check_size, read_png
from wadpipe.formats.sniff import picture_header, signature

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile as PillowFile

# TGA comes last because it has no signature.
_FORMATS = ("BMP", "GIF", "JPEG", "PPM", "PCX", "WEBP", "QOI", "DDS", "TGA")
# A plain DDS's bits for a pixel and masks for its channels, with Pillow's name for them.
_DDS_LAYOUTS = {
    (32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)): "BGRA",
    (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)): "RGBA",
    (32, (0xFF0000, 0xFF00, 0xFF)): "BGRX",
    (32, (0xFF, 0xFF00, 0xFF0000)): "RGBX",
    (24, (0xFF0000, 0xFF00, 0xFF)): "BGR",
    (24, (0xFF, 0xFF00, 0xFF0000)): "RGB",
}
_DDS_PIXELS = 128  # where they start
# Pillow has no C for some things, and takes minutes over a large file of them. Its decoders for
# these are limited by the file's size. Run-length BMPs and junk in a GIF or JPEG show only as it
# reads them, a byte at a time.
_SLOW_DECODERS = {
    "ppm": "a PPM that is not 8-bit binary",
    "ppm_plain": "a PPM that is not 8-bit binary",
    "qoi": "a QOI image",
    "dds_rgb": "a plain DDS that has not 8 bits in each channel",
}
_MAX_SLOW_BYTES = 2**23
_MAX_READS = 2**22


class ImageFile(Struct, frozen=True, gc=False):
    format: str  # such as "PNG"
    raster: Raster  # of the first frame
    offset: tuple[int, int] | None = None
    frames: int = 1
    turned: bool = False  # stored on its side or mirrored, as cameras do
    corrected: bool = False  # by its colour profile
    file: bytes = b""  # if it is the whole of one, which a port may be given as it is


class _Metered(io.BytesIO):
    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > _MAX_READS:
            raise LimitError("it is damaged, or in an encoding that is too slow at this size")
        return io.BytesIO.read(self, size)


def read_image(data: bytes, *, as_stored: bool = False) -> ImageFile:
    """As viewers show it; or `as_stored`, which is how an engine draws it."""
    if data.startswith(SIGNATURE):
        png = read_png(data)
        if png.animated:
            return structs.replace(_first_frame("PNG", data), offset=png.offset)
        raster, turned = png_raster(png), png.orientation > 1
        if turned and not as_stored:
            raster = _upright(raster, png.orientation)
        return ImageFile("PNG", raster, png.offset, turned=turned)
    if not data:
        raise FormatError("the file is empty")
    if data.startswith(b"8BPS"):
        from wadpipe.convert.image.read_psd import psd_raster

        return ImageFile("PSD", psd_raster(data))
    if is_aseprite(data):
        return _first_frame("Aseprite", data)
    # Naming the rarer plugins saves Pillow from importing all fifty.
    from PIL import (  # noqa: F401
        DdsImagePlugin,
        Image,
        PcxImagePlugin,
        QoiImagePlugin,
        TgaImagePlugin,
        UnidentifiedImageError,
        WebPImagePlugin,
    )

    stream = io.BytesIO(data) if data.startswith((b"qoif", b"DDS ")) else _Metered(data)
    try:
        # Its warnings are about the size, which is checked here, and about metadata.
        with warnings.catch_warnings(action="ignore"):
            return _decode(Image.open(stream, formats=_FORMATS), data, as_stored)
    except (FormatError, MemoryError):
        raise
    except UnidentifiedImageError:
        raise FormatError(_not_an_image(data)) from None
    except Image.DecompressionBombError:
        raise LimitError(f"the image has over {limits.MAX_IMAGE_PIXELS:,} pixels") from None
    except Exception as fault:  # Pillow's plugins raise many kinds for a damaged file
        raise FormatError(
            f"the image is damaged, cut short or in a rare encoding ({fault})"
        ) from None


def _first_frame(kind: str, data: bytes) -> ImageFile:
    from wadpipe.convert.image.frames import read_frames
    from wadpipe.formats.picture.animation import timeline

    frames = len(timeline(data).milliseconds)
    return ImageFile(kind, next(read_frames(data, [0])), frames=frames)


def _not_an_image(data: bytes) -> str:
    kind = signature(data)
    if kind in ("gif", "jpeg") or data.startswith(SIGNATURE[:4]):
        return "the image's header is damaged or cut short"
    if kind:
        return f"it holds {kind.upper()} data, not an image"
    if picture_header(data):
        return "it is already a picture in Doom's format, so its name should end in .lmp"
    return "it is not a PNG, BMP, GIF, JPEG, PCX, PPM, TGA, WebP, QOI, DDS, PSD or Aseprite image"


def _decode(image: "PillowFile", data: bytes, as_stored: bool) -> ImageFile:
    from wadpipe.convert.image import viewing

    check_size(*image.size)
    kind = "JPEG" if image.format == "MPO" else str(image.format)
    if image.mode == "F":
        raise FormatError("its pixels are floating-point numbers")
    # A GIF's only frame, too, may leave some of its canvas bare.
    is_partial = kind == "GIF" and any(tile[1] != (0, 0, *image.size) for tile in image.tile)
    if is_partial or (kind in ("GIF", "WEBP") and getattr(image, "is_animated", False)):
        return _first_frame(kind, data)
    turn = viewing.orientation(image)
    correction = None if as_stored else viewing.colour_correction(image, data)
    loaded = _loaded(image, data)
    raster = _raster(correction.apply(loaded) if correction else loaded)
    # Many programs fill the fourth byte with zeros to say that they do not use it.
    unused = kind == "BMP" or (kind == "TGA" and not data[17] & 15)
    if unused and isinstance(raster, Direct) and raster.pixels.max() >> 24 == 0:
        raster.pixels[...] |= OPAQUE
    if turn > 1 and not as_stored:
        raster = _upright(raster, turn)
    return ImageFile(kind, raster, turned=turn > 1, corrected=correction is not None)


def _loaded(image: "PillowFile", data: bytes) -> "Image":
    from PIL import Image

    for decoder, _, _, layout in image.tile:
        if decoder == "dds_rgb":
            _check_plain_dds(image, data, layout)
            if layout in _DDS_LAYOUTS:  # hundreds of times as fast this way
                pixels = data[_DDS_PIXELS:]
                return Image.frombytes(image.mode, image.size, pixels, "raw", _DDS_LAYOUTS[layout])
        if decoder in _SLOW_DECODERS and len(data) > _MAX_SLOW_BYTES:
            raise LimitError(f"{_SLOW_DECODERS[decoder]} may have {_MAX_SLOW_BYTES:,} bytes")
    image.load()
    return image


def _check_plain_dds(image: "Image", data: bytes, layout: Any) -> None:
    """Pillow 11 makes up black for the pixels that a file lacks, and takes minutes over it."""
    bits, _ = layout
    if bits not in (8, 16, 24, 32):
        raise FormatError(f"the DDS is damaged: it claims {bits} bits for a pixel")
    if len(data) < _DDS_PIXELS + image.width * image.height * bits // 8:
        raise FormatError("the DDS is cut short")


def _upright(raster: Raster, orientation: int) -> Raster:
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return rearranged(raster, lambda rows: (rows.T if orientation > 4 else rows)[::down, ::across])


def _raster(image: "Image") -> Raster:
    return _paletted(image) if image.mode in ("P", "L") else Direct(*image.size, _direct(image))


def _paletted(image: "Image") -> Paletted:
    palette = bytes(image.getpalette("RGBA") or ()) if image.mode == "P" else b""
    if palette:
        raster = paletted_with_alpha(np.asarray(image), palette)
    else:
        raster = structs.replace(paletted(np.asarray(image), grey_ramp(8)), chosen=False)
    alphas = bytearray(raster.alphas.ljust(256, b"\xff"))
    if isinstance(hole := image.info.get("transparency"), int):
        alphas[hole] = 0
    return structs.replace(raster, alphas=bytes(alphas))


def _direct(image: "Image") -> Array:
    width, height = image.size
    pixels = np.empty((height, width), np.uint32)
    for band in bands(width, height):
        part = image.crop((0, band.start, width, band.stop))
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            pixels[band] = (np.asarray(part).astype(np.uint32) + 128) // 257 * 0x010101 | OPAQUE
        else:
            pixels[band] = np.asarray(part.convert("RGBA")).view("<u4")[..., 0]
    return pixels
