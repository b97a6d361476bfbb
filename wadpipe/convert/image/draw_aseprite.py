"""The frames of an Aseprite file, as its editor shows them."""

from collections.abc import Iterator, Sequence

import numpy as np

from wadpipe.convert.image import blending
from wadpipe.convert.image.canvas import Canvas
from wadpipe.convert.image.raster import Direct, Raster, paletted_with_alpha
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError, UnsupportedError
from wadpipe.formats.picture.animation import check_total
from wadpipe.formats.picture.aseprite import Aseprite, Cel, Frame, Layer, Pixels
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import check_size
from wadpipe.model.grouping import grouped

_TYPES = {1: "u1", 2: "<u2", 4: "<u4"}
# Versions of Aseprite differ over these two, so a file does not say what its author saw.
_UNDRAWN = {blending.HUE: "Hue", blending.SATURATION: "Saturation"}
# Grey has no hue, and Aseprite draws Addition there as Exclusion.
_UNDRAWN_IN_GREY = {
    blending.COLOUR: "Color",
    blending.LUMINOSITY: "Luminosity",
    blending.ADDITION: "Addition",
}


def aseprite_frames(file: Aseprite, wanted: Sequence[int]) -> Iterator[Raster]:
    frames = [file.frames[number] for number in wanted]
    if len(frames) * len(file.layers) > limits.MAX_IMAGE_CHUNKS:
        raise LimitError(f"its frames times its layers come to over {limits.MAX_IMAGE_CHUNKS:,}")
    check_total(sum(_work(file, frame) for frame in frames))
    # Unless groups are drawn by themselves, they are only folders, and z-indexes reach across them.
    members = grouped(
        (layer.parent if file.composes_groups else -1, number)
        for number, layer in enumerate(file.layers)
    )
    for frame in frames:
        yield _drawn(file, frame, members, -1)


def _work(file: Aseprite, frame: Frame) -> int:
    """How many pixels drawing the frame takes."""
    groups = sum(x.kind == "group" and x.is_shown for x in file.layers) * file.composes_groups
    total = (1 + groups) * file.width * file.height
    for number, cel in frame.cels.items():
        layer, width, height = file.layers[number], cel.pixels.width, cel.pixels.height
        if not layer.is_shown:
            continue
        if cel.masks and (tiles := file.tilesets.get(layer.tileset)):
            width, height = width * tiles.pixels.width, height * tiles.tile_height
            total += _unpacking(tiles.pixels)
        if width and height:
            check_size(width, height)
        total += max(width * height, _unpacking(cel.pixels))
    return total


def _unpacking(pixels: Pixels) -> int:
    """Frames may share a stream, and it may be far longer than its pixels need."""
    return max(pixels.width * pixels.height, len(pixels.stream) // 8)


def _drawn(file: Aseprite, frame: Frame, members: dict[int, list[int]], group: int) -> Raster:
    canvas = Canvas(file.width, file.height)
    for number in _bottom_up(file, frame, members.get(group, [])):
        layer, cel = file.layers[number], frame.cels.get(number)
        if not layer.is_shown:
            continue
        if number in members:
            art = _drawn(file, frame, members, number)
            canvas.paint(art, 0, 0, layer.opacity, _mode(file, layer))
        elif cel and cel.pixels.width and cel.pixels.height:
            opacity = int(blending.times(cel.opacity, layer.opacity))
            canvas.paint(_art(file, frame, layer, cel), cel.x, cel.y, opacity, _mode(file, layer))
    return canvas.raster()


def _bottom_up(file: Aseprite, frame: Frame, numbers: list[int]) -> list[int]:
    """A cel's z-index moves it past that many layers, hidden or not, but never the background."""
    ranks = {}
    for place, number in enumerate(numbers):
        z = frame.cels[number].z if number in frame.cels else 0
        ranks[number] = not file.layers[number].is_background, place + z, z
    return sorted(numbers, key=ranks.__getitem__)


def _mode(file: Aseprite, layer: Layer) -> int:
    is_known = layer.blend == blending.NORMAL or layer.blend in blending.MODES
    if is_known and not (file.bytes_each == 2 and layer.blend in _UNDRAWN_IN_GREY):
        return layer.blend
    name = (_UNDRAWN | _UNDRAWN_IN_GREY).get(layer.blend)
    raise _undrawn(layer, f"the blend mode {name}" if name else "a blend mode")


def _undrawn(layer: Layer, feature: str) -> UnsupportedError:
    return UnsupportedError(
        f"the layer `{layer.name[:60]}` has {feature}, which wadpipe does not draw",
        "the picture would not look as it does in Aseprite",
        "export it from Aseprite as a PNG or a GIF, and put that beside it under the same name",
    )


def _art(file: Aseprite, frame: Frame, layer: Layer, cel: Cel) -> Raster:
    rows = _tiled(file, layer, cel) if cel.masks else _rows(cel.pixels, file.bytes_each)
    if file.bytes_each == 1:
        palette = bytearray(frame.palette)
        if not layer.is_background:
            palette[4 * file.hole + 3] = 0
        return paletted_with_alpha(rows, bytes(palette))
    if file.bytes_each == 2:
        rows = rows.astype(np.uint32)
        rows = (rows & 255) * 0x010101 | rows >> 8 << 24
    return Direct(rows.shape[1], rows.shape[0], rows)


def _rows(pixels: Pixels, bytes_each: int) -> Array:
    values = np.frombuffer(pixels.unpacked(bytes_each), _TYPES[bytes_each])
    return values.reshape(pixels.height, pixels.width)


def _tiled(file: Aseprite, layer: Layer, cel: Cel) -> Array:
    tileset = file.tilesets.get(layer.tileset)
    if not tileset:
        raise _undrawn(layer, "its tiles in another file")
    number_bits, x_bit, y_bit, diagonal_bit = cel.masks
    places = _rows(cel.pixels, 4)
    is_empty = places == tileset.no_tile
    places = np.where(is_empty, 0, places)
    if (places & diagonal_bit).any():
        raise _undrawn(layer, "a tile that is flipped diagonally")
    width, height = tileset.pixels.width, tileset.tile_height
    tiles = _rows(tileset.pixels, file.bytes_each).reshape(-1, height, width)
    if (places & number_bits).max() >= len(tiles):
        raise FormatError(f"the layer `{layer.name[:60]}` uses a tile that the file lacks")
    laid = tiles[places & number_bits]
    for bit, axis in ((x_bit, 2), (y_bit, 1)):
        is_flipped = places & bit != 0
        laid[is_flipped] = np.flip(laid[is_flipped], axis)
    laid[is_empty] = file.hole if file.bytes_each == 1 else 0
    rows: Array = laid.swapaxes(1, 2).reshape(len(places) * height, -1)
    return rows
