"""Aseprite's own files: their layers, cels, palettes and tags, with the pixels still packed.

The format is in docs/ase-file-specs.md of Aseprite's source. All numbers are little-endian.
"""

import struct
import zlib
from typing import Literal

from msgspec import Struct, field, structs

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.png import check_size

_HEADER = struct.Struct("<4x2xHHHHIH8xB99x")
_FRAME = struct.Struct("<IHHH2xI")
_CHUNK = struct.Struct("<IH")
_LAYER = struct.Struct("<HHH4xHB3x")
_CEL = struct.Struct("<HhhBHh5x")
_SIZE = struct.Struct("<HH")
_TILEMAP = struct.Struct("<HHHIIII10x")
_TILESET = struct.Struct("<IIIHH16x")
_TAG = struct.Struct("<HHBH10x")
_FRAME_MAGIC = 0xF1FA
_HAS_OPACITY, _COMPOSES_GROUPS = 1, 2
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64
_LINKS_TILES, _HOLDS_TILES, _ZERO_IS_NO_TILE = 1, 2, 4
_RAW_CEL, _LINKED_CEL, _PACKED_CEL, _TILEMAP_CEL = range(4)
_LAYER_KINDS: tuple[Literal["image", "group", "tilemap"], ...] = ("image", "group", "tilemap")
_DAMAGED = "the Aseprite file is damaged or cut short"


class Layer(Struct, frozen=True, gc=False):
    name: str
    kind: Literal["image", "group", "tilemap"]
    parent: int  # the number of its group, or -1
    depth: int
    is_shown: bool  # so are its groups, and it is no reference for tracing
    is_background: bool
    blend: int
    opacity: int
    tileset: int = 0


class Pixels(Struct, frozen=True, gc=False):
    width: int
    height: int
    stream: memoryview
    is_packed: bool = True

    def unpacked(self, bytes_each: int) -> bytes:
        size = self.width * self.height * bytes_each
        if not size:
            return b""
        if not self.is_packed:
            data = bytes(self.stream[:size])
        else:
            try:
                data = zlib.decompressobj().decompress(self.stream, size)
            except zlib.error as fault:
                raise FormatError(f"{_DAMAGED} ({fault})") from None
        if len(data) < size:
            raise FormatError(_DAMAGED)
        return data


class Cel(Struct, frozen=True, gc=False):
    x: int
    y: int
    opacity: int
    z: int
    pixels: Pixels  # for a tilemap, its tiles
    masks: tuple[int, ...] = ()  # a tile's bits for its number, and for x, y and diagonal flips


class Tileset(Struct, frozen=True, gc=False):
    tile_height: int
    pixels: Pixels  # the tiles, one below the other
    no_tile: int  # what a tilemap has where it is empty


class Tag(Struct, frozen=True, gc=False):
    name: str
    first: int
    last: int
    is_reversed: bool = False
    turns_back: bool = False  # ping-pong

    def one_way(self) -> list[int]:
        frames = list(range(self.first, self.last + 1))
        return frames[::-1] if self.is_reversed else frames

    def played(self) -> list[int]:
        """The frames of one loop."""
        frames = self.one_way()
        return frames + frames[-2:0:-1] if self.turns_back else frames


class Frame(Struct, gc=False):
    milliseconds: int
    palette: bytes  # 256 entries of RGBA
    cels: dict[int, Cel] = field(default_factory=dict)  # by layer


class Aseprite(Struct, gc=False):
    width: int
    height: int
    bytes_each: int  # 1 for an index, 2 for grey and alpha, 4 for RGBA
    hole: int  # the transparent index
    composes_groups: bool  # a group is drawn by itself, and then blended as one layer
    has_opacity: bool
    layers: list[Layer] = field(default_factory=list)  # from the bottom up
    frames: list[Frame] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    tilesets: dict[int, Tileset] = field(default_factory=dict)  # those that are in the file
    has_new_palette: bool = False


def read_aseprite(data: bytes) -> Aseprite:
    try:
        return _read(memoryview(data))
    except (struct.error, IndexError, KeyError):
        raise FormatError(_DAMAGED) from None


def check_frames(count: int) -> None:
    if count > limits.MAX_PICTURES:
        raise LimitError(f"it has over {limits.MAX_PICTURES:,} frames")


def _read(data: memoryview) -> Aseprite:
    count, width, height, depth, flags, speed, hole = _HEADER.unpack_from(data)
    check_size(width, height)
    check_frames(count)
    if not count:
        raise FormatError("the Aseprite file has no frames")
    file = Aseprite(
        width, height, depth // 8, hole, bool(flags & _COMPOSES_GROUPS), bool(flags & _HAS_OPACITY)
    )
    start, chunks_left = _HEADER.size, limits.MAX_IMAGE_CHUNKS
    for _ in range(count):
        size, magic, old_count, milliseconds, chunk_count = _FRAME.unpack_from(data, start)
        if magic != _FRAME_MAGIC or size < _FRAME.size or start + size > len(data):
            raise FormatError(_DAMAGED)
        chunks_left -= chunk_count or old_count
        if chunks_left < 0:
            raise LimitError(f"the Aseprite file has over {limits.MAX_IMAGE_CHUNKS:,} chunks")
        palette = file.frames[-1].palette if file.frames else bytes(1024)
        file.frames.append(Frame(milliseconds or speed, palette))
        _read_chunks(file, data[start + _FRAME.size : start + size], chunk_count or old_count)
        start += size
    return file


def _read_chunks(file: Aseprite, data: memoryview, count: int) -> None:
    at = 0
    for _ in range(count):
        size, kind = _CHUNK.unpack_from(data, at)
        if size < _CHUNK.size or at + size > len(data):
            raise FormatError(_DAMAGED)
        body = data[at + _CHUNK.size : at + size]
        at += size
        if kind == 0x2004:
            _read_layer(file, body)
        elif kind == 0x2005:
            _read_cel(file, body)
        elif kind == 0x2018:
            _read_tags(file, body)
        elif kind == 0x2019:
            _read_palette(file, body)
        elif kind == 0x2023:
            _read_tileset(file, body)
        elif kind in (0x0004, 0x0011) and not file.has_new_palette:
            _read_old_palette(file, body, is_six_bit=kind == 0x0011)


def _text(data: memoryview, at: int) -> tuple[str, int]:
    """A string, and where it ends."""
    end = at + 2 + struct.unpack_from("<H", data, at)[0]
    return bytes(data[at + 2 : end]).decode(errors="replace"), end


def _read_layer(file: Aseprite, body: memoryview) -> None:
    flags, number, depth, blend, opacity = _LAYER.unpack_from(body)
    name, end = _text(body, _LAYER.size)
    kind = _LAYER_KINDS[number]
    if depth > limits.MAX_LAYER_DEPTH:
        raise LimitError(f"its groups lie over {limits.MAX_LAYER_DEPTH} deep")
    parent = len(file.layers) - 1
    while parent >= 0 and file.layers[parent].depth >= depth:
        parent = file.layers[parent].parent
    is_shown = flags & (_VISIBLE | _REFERENCE) == _VISIBLE
    if parent >= 0:
        if file.layers[parent].kind != "group":
            raise FormatError(_DAMAGED)
        is_shown = is_shown and file.layers[parent].is_shown
    is_background = bool(flags & _BACKGROUND)
    if is_background or (kind == "group" and not file.composes_groups):
        blend, opacity = 0, 255
    if not file.has_opacity:
        opacity = 255
    tileset = struct.unpack_from("<I", body, end)[0] if kind == "tilemap" else 0
    file.layers.append(
        Layer(name, kind, parent, depth, is_shown, is_background, blend, opacity, tileset)
    )


def _read_cel(file: Aseprite, body: memoryview) -> None:
    layer, x, y, opacity, kind, z = _CEL.unpack_from(body)
    cels, rest = file.frames[-1].cels, body[_CEL.size :]
    wanted = file.layers[layer].kind
    if kind == _LINKED_CEL:
        if linked := file.frames[struct.unpack_from("<H", rest)[0]].cels.get(layer):
            cels[layer] = structs.replace(linked, x=x, y=y, opacity=opacity, z=z)
    elif kind in (_RAW_CEL, _PACKED_CEL) and wanted == "image":
        width, height = _SIZE.unpack_from(rest)
        pixels = Pixels(width, height, rest[_SIZE.size :], kind == _PACKED_CEL)
        cels[layer] = Cel(x, y, opacity, z, pixels)
    elif kind == _TILEMAP_CEL and wanted == "tilemap":
        width, height, bits, *masks = _TILEMAP.unpack_from(rest)
        if bits != 32:
            raise FormatError(_DAMAGED)
        pixels = Pixels(width, height, rest[_TILEMAP.size :])
        cels[layer] = Cel(x, y, opacity, z, pixels, tuple(masks))
    else:
        raise FormatError(_DAMAGED)


def _read_tags(file: Aseprite, body: memoryview) -> None:
    at = 10
    for _ in range(struct.unpack_from("<H", body)[0]):
        first, last, direction, repeats = _TAG.unpack_from(body, at)
        name, at = _text(body, at + _TAG.size)
        # A ping-pong that plays once goes only one way.
        turns_back = direction in (2, 3) and repeats != 1
        file.tags.append(Tag(name, first, last, direction in (1, 3), turns_back))


def _read_palette(file: Aseprite, body: memoryview) -> None:
    first, last = struct.unpack_from("<4xII", body)
    palette, at = bytearray(file.frames[-1].palette), 20
    for index in range(first, min(last, 255) + 1):  # no pixel can name a later one
        has_name, colour = struct.unpack_from("<H4s", body, at)
        palette[4 * index : 4 * index + 4] = colour
        at = _text(body, at + 6)[1] if has_name & 1 else at + 6
    file.frames[-1].palette, file.has_new_palette = bytes(palette), True


def _read_old_palette(file: Aseprite, body: memoryview, *, is_six_bit: bool) -> None:
    palette, at, index = bytearray(file.frames[-1].palette), 2, 0
    for _ in range(struct.unpack_from("<H", body)[0]):
        index, count, at = index + body[at], body[at + 1] or 256, at + 2
        if index + count > 256:
            raise FormatError(_DAMAGED)
        for _ in range(count):
            colour = struct.unpack_from("3B", body, at)
            if is_six_bit:
                colour = tuple((each & 63) << 2 | (each & 63) >> 4 for each in colour)
            palette[4 * index : 4 * index + 4] = (*colour, 255)
            index, at = index + 1, at + 3
    file.frames[-1].palette = bytes(palette)


def _read_tileset(file: Aseprite, body: memoryview) -> None:
    number, flags, count, width, height = _TILESET.unpack_from(body)
    at = _text(body, _TILESET.size)[1] + (8 if flags & _LINKS_TILES else 0)
    if flags & _HOLDS_TILES and count and width and height:
        pixels = Pixels(width, height * count, body[at + 4 :])
        no_tile = 0 if flags & _ZERO_IS_NO_TILE else 0xFFFFFFFF
        file.tilesets[number] = Tileset(height, pixels, no_tile)
