"""Image files, told apart by their content."""

import io
import warnings
from typing import TYPE_CHECKING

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
_ORIENTATION = 0x0112
# Pillow has no C for some things, and takes minutes over a large file of them: text or deep PPMs,
# and what it reads a byte at a time, which is run-length BMPs, QOI, plain DDS and junk in a GIF
# or JPEG.
_SLOW_DECODERS = ("ppm", "ppm_plain")
_MAX_SLOW_BYTES = 2**23
_MAX_READS = 2**22


class ImageFile(Struct, frozen=True, gc=False):
    format: str  # such as "PNG"
    raster: Raster  # of the first frame, the right way up
    offset: tuple[int, int] | None = None
    frames: int = 1
    turned: bool = False  # stored on its side or mirrored, as cameras do
    file: bytes = b""  # if it is the whole of one, which a port may be given as it is


class _Metered(io.BytesIO):
    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > _MAX_READS:
            raise LimitError("it is damaged, or in an encoding that is too slow at this size")
        return io.BytesIO.read(self, size)


def read_image(data: bytes) -> ImageFile:
    if data.startswith(SIGNATURE):
        png = read_png(data)
        if png.animated:
            return structs.replace(_first_frame("PNG", data), offset=png.offset)
        return ImageFile("PNG", png_raster(png), png.offset)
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

    try:
        # Its warnings are about the size, which is checked here, and about metadata.
        with warnings.catch_warnings(action="ignore"):
            return _decode(Image.open(_Metered(data), formats=_FORMATS), data)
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


def _decode(image: "PillowFile", data: bytes) -> ImageFile:
    check_size(*image.size)
    if len(data) > _MAX_SLOW_BYTES and any(tile[0] in _SLOW_DECODERS for tile in image.tile):
        raise LimitError(f"a PPM that is not 8-bit binary may have {_MAX_SLOW_BYTES:,} bytes")
    kind = "JPEG" if image.format == "MPO" else str(image.format)
    if image.mode == "F":
        raise FormatError("its pixels are floating-point numbers")
    # A GIF's only frame, too, may leave some of its canvas bare.
    is_partial = kind == "GIF" and any(tile[1] != (0, 0, *image.size) for tile in image.tile)
    if is_partial or (kind in ("GIF", "WEBP") and getattr(image, "is_animated", False)):
        return _first_frame(kind, data)
    turn = image.getexif().get(_ORIENTATION, 1) if kind == "JPEG" else 1
    image.load()
    if turn not in range(2, 9) and image.mode in ("P", "L"):
        return ImageFile(kind, _paletted(image))
    pixels = _direct(image)
    # Many programs fill the fourth byte with zeros to say that they do not use it.
    unused = kind == "BMP" or (kind == "TGA" and not data[17] & 15)
    if unused and pixels.max() >> 24 == 0:
        pixels |= OPAQUE
    if turned := turn in range(2, 9):
        pixels = pixels.T if turn > 4 else pixels
        pixels = pixels[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    height, width = pixels.shape
    return ImageFile(kind, Direct(width, height, np.ascontiguousarray(pixels)), turned=turned)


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
