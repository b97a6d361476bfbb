"""A Photoshop file's merged picture, which it holds beside its layers.

Pillow unpacks the channels, but is not asked to open the file. It takes a saved selection for
transparency, and misreads a file that has more channels than it expects.
"""

import struct

import numpy as np

from wadpipe.convert.image.canvas import paletted
from wadpipe.convert.image.raster import Direct, Raster
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, UnsupportedError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import check_size

_HEADER = struct.Struct(">4xH6xHIIHH")
_GREY, _INDEXED, _RGB = 1, 2, 3
_CHANNEL_NAMES, _HOLE, _VERSION = 1006, 1047, 1057  # resources


def psd_raster(data: bytes) -> Raster:
    try:
        return _read(memoryview(data))
    except FormatError:
        raise
    except (struct.error, ValueError):
        raise FormatError("the PSD is damaged or cut short") from None


def _read(data: memoryview) -> Raster:
    version, count, height, width, depth, mode = _HEADER.unpack_from(data)
    if version != 1 or depth != 8 or mode not in (_GREY, _INDEXED, _RGB):
        raise _unread("it is not a PSD of 8-bit RGB, grey or indexed colour")
    check_size(width, height)
    palette, rest = _section(data[_HEADER.size :])
    packed_resources, rest = _section(rest)
    layers, rest = _section(rest)
    resources = _resources(packed_resources)
    if resources.get(_VERSION, b"")[4:5] == b"\0":
        raise _unread("it was saved without Maximize Compatibility, so it has only its layers")
    colours = 3 if mode == _RGB else 1
    # A count of layers below zero says that the channel after the colours is the transparency.
    is_matted = count > colours and layers[4:5].tobytes() >= b"\x80"
    has_alpha = is_matted or (count > colours and _CHANNEL_NAMES not in resources)
    planes = _planes(rest, count, colours + has_alpha, width, height)
    if mode == _INDEXED:
        table = np.full((256, 4), 255, np.uint8)
        table[:, :3] = np.frombuffer(palette, np.uint8).reshape(3, 256).T
        if (hole := int.from_bytes(resources.get(_HOLE, b"\xff\xff"))) < 256:
            table[hole, 3] = 0
        return paletted(planes[0], table.tobytes())
    pixels = np.full((height, width, 4), 255, np.uint8)
    for channel in range(3):
        plane = planes[channel % colours]
        pixels[..., channel] = _without_white(plane, planes[-1]) if is_matted else plane
    if has_alpha:
        pixels[..., 3] = planes[-1]
    return Direct(width, height, pixels.view("<u4")[..., 0])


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


def _without_white(plane: Array, alpha: Array) -> Array:
    """Photoshop lays the merged picture on white, which would show as a halo."""
    levels, cover = np.arange(256), np.arange(256)[:, None]
    table = ((levels + cover - 255) * 255 + cover // 2) // np.maximum(cover, 1)
    pure: Array = table.clip(0, 255).astype(np.uint8)[alpha, plane]
    return pure
