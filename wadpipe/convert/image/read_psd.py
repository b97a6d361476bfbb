"""A Photoshop file's merged picture, which it holds beside its layers.

Pillow unpacks the channels, but is not asked to open the file. It takes a saved selection for
transparency, and misreads a file that has more channels than it expects.
"""

import struct

import numpy as np

from wadpipe.convert.image.raster import Direct, Raster, paletted
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, UnsupportedError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import check_size

_HEADER = struct.Struct(">4xH6xHIIHH")
_GREY, _INDEXED, _RGB = 1, 2, 3
_OTHER_MODES = {0: "Bitmap", 4: "CMYK", 7: "Multichannel", 8: "Duotone", 9: "Lab"}
_CHANNEL_NAMES, _HOLE, _VERSION = 1006, 1047, 1057  # resources
_FAINT = 32


def psd_raster(data: bytes) -> Raster:
    try:
        return _read(memoryview(data))
    except FormatError:
        raise
    except (struct.error, ValueError):
        raise FormatError("the PSD is damaged or cut short") from None


def _read(data: memoryview) -> Raster:
    version, count, height, width, depth, mode = _HEADER.unpack_from(data)
    _check_kind(version, depth, mode)
    check_size(width, height)
    palette, rest = _section(data[_HEADER.size :])
    packed_resources, rest = _section(rest)
    layers, rest = _section(rest)
    resources = _resources(packed_resources)
    if resources.get(_VERSION, b"")[4:5] == b"\0":
        raise _unread("it was saved without Maximize Compatibility, so it has only its layers")
    colours = 3 if mode == _RGB else 1
    layer_count = int.from_bytes(layers[4:6], signed=True)
    # A count below zero says that the channel after the colours is the transparency.
    has_alpha = count > colours and (layer_count < 0 or _CHANNEL_NAMES not in resources)
    planes = _planes(rest, count, colours + has_alpha, width, height)
    if layer_count and _VERSION not in resources and _is_blank(planes):
        raise _unread("its merged picture is blank, as some programs leave it")
    if mode == _INDEXED:
        table = np.frombuffer(palette, np.uint8).reshape(3, 256).T
        hole = int.from_bytes(resources.get(_HOLE, b"\xff\xff"))
        return paletted(planes[0], table.tobytes(), hole if hole < 256 else None)
    pixels = np.full((height, width, 4), 255, np.uint8)
    if has_alpha:
        pixels[..., 3] = alpha = planes.pop()
        if layer_count < 0 and _lies_on_white(planes, alpha, _CHANNEL_NAMES in resources):
            planes = [_without_white(plane, alpha) for plane in planes]
    pixels[..., :3] = np.dstack(planes)
    return Direct(width, height, pixels.view("<u4")[..., 0])


def _check_kind(version: int, depth: int, mode: int) -> None:
    if version != 1:
        raise _unread("it is in Photoshop's large format, PSB")
    if mode not in (_GREY, _INDEXED, _RGB):
        name = _OTHER_MODES.get(mode, "unknown")
        raise _unread(f"its colour mode is {name}, and not RGB, grey or indexed")
    if depth != 8:
        raise _unread(f"it has {depth} bits in each channel, and not 8")


def _unread(what: str) -> UnsupportedError:
    fix = "export it as a PNG, and put that beside it under the same name"
    return UnsupportedError(what, "wadpipe reads the merged picture that most PSDs hold", fix)


def _section(data: memoryview) -> tuple[memoryview, memoryview]:
    """What a length at the start covers, and the rest."""
    end = 4 + struct.unpack_from(">I", data)[0]
    return data[4:end], data[end:]


def _resources(data: memoryview) -> dict[int, bytes]:
    found = {}
    for _ in range(limits.MAX_IMAGE_CHUNKS):
        if len(data) < 12:
            break
        number, name_size = struct.unpack_from(">4xHB", data)
        body, data = _section(data[8 + name_size // 2 * 2 :])
        found[number], data = body[:8].tobytes(), data[len(body) % 2 :]
    return found


def _planes(data: memoryview, count: int, wanted: int, width: int, height: int) -> list[Array]:
    from PIL import Image

    (compression,) = struct.unpack_from(">H", data)
    if compression > 1:
        raise _unread("its merged picture is zipped")
    if count < wanted:
        raise ValueError
    if not compression:
        rows = np.frombuffer(data, np.uint8, wanted * height * width, 2)
        return list(rows.reshape(wanted, height, width))
    sizes = np.frombuffer(data, ">u2", count * height, 2).reshape(count, height).sum(axis=1)
    planes, at = [], 2 + 2 * count * height
    for size in sizes[:wanted].tolist():
        packed, at = data[at : at + size].tobytes(), at + size
        planes.append(np.asarray(Image.frombytes("L", (width, height), packed, "packbits", "L")))
    return planes


def _is_blank(planes: list[Array]) -> bool:
    """Only Photoshop says whether it merged the layers. Others may fill in black or white."""
    return not any(plane.any() for plane in planes) or all(plane.min() == 255 for plane in planes)


def _lies_on_white(planes: list[Array], alpha: Array, is_named: bool) -> bool:
    """Photoshop and GIMP lay the merged picture on white. Krita and ImageMagick do not.

    No file says which, but on white no pixel is darker than the white that shows through it.
    """
    is_shown = alpha > 0  # under a hole there may be any colour
    # Pale art with no faint pixel fits both, but the first two give their channels names.
    if not is_named and not (is_shown & (alpha < _FAINT)).any():
        return False
    darkest = 255 - alpha[is_shown].astype(np.int16) - 1  # less one for rounding
    return all((plane[is_shown] >= darkest).all() for plane in planes)


def _without_white(plane: Array, alpha: Array) -> Array:
    """The white would show as a halo."""
    levels, cover = np.arange(256), np.arange(256)[:, None]
    table = ((levels + cover - 255) * 255 + cover // 2) // np.maximum(cover, 1)
    pure: Array = table.clip(0, 255).astype(np.uint8)[alpha, plane]
    return pure
