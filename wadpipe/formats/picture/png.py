"""The PNG container: reading its chunks, writing indexed images, and the grAb offset chunk."""

import struct
import zlib
from collections.abc import Sequence

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.exif import exif_orientation

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB, INDEXED, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, INDEXED: 1, GREY_ALPHA: 2, RGBA: 4}
_DEPTHS = {GREY: (1, 2, 4, 8, 16), RGB: (8, 16), INDEXED: (1, 2, 4, 8)}
_DEPTHS |= {GREY_ALPHA: (8, 16), RGBA: (8, 16)}

_CHUNK = struct.Struct(">I4s")
_HEADER = struct.Struct(">IIBBHB")
_GRAB = struct.Struct(">ii")
_JOINT = struct.Struct(">II4s")  # one chunk's checksum, and the next one's size and name
_READ = {kind: zlib.crc32(kind) for kind in (b"IHDR", b"PLTE", b"tRNS", b"grAb", b"acTL", b"IDAT")}
_CRC_SIZE = 4
_MAX_CHUNKS = 2**18  # one for each row of the tallest image would be an eighth of this


class Png(Struct, frozen=True, gc=False):
    """What decides a PNG's pixels. Gamma and colour profiles do not: Doom's tools ignore them."""

    width: int
    height: int
    depth: int
    colour_type: int
    interlaced: bool
    stream: Sequence[memoryview]  # the compressed pixels, in pieces
    colours: bytes  # PLTE
    transparency: bytes  # tRNS
    offset: tuple[int, int] | None  # grAb
    animated: bool
    orientation: int  # EXIF's number for how viewers turn it, where 1 is upright


def read_png(data: bytes) -> Png:
    chunks, stream = _read_chunks(data)
    header = chunks.get(b"IHDR", b"")
    if len(header) != _HEADER.size or not stream:
        raise FormatError("the PNG lacks its header or its pixels")
    width, height, depth, colour_type, methods, interlace = _HEADER.unpack(header)
    if depth not in _DEPTHS.get(colour_type, ()) or methods or interlace > 1:
        raise FormatError(f"the PNG's header names an encoding that PNG lacks ({header[8:].hex()})")
    check_size(width, height)
    colours = chunks.get(b"PLTE", b"")
    if colour_type == INDEXED and (len(colours) % 3 or not 0 < len(colours) <= 768):
        raise FormatError(f"the PNG is indexed, but its palette has {len(colours)} bytes")
    offset = None
    if (grab := chunks.get(b"grAb")) is not None:
        if len(grab) != _GRAB.size:
            raise FormatError(f"the PNG's grAb chunk has {len(grab)} bytes instead of 8")
        offset = _GRAB.unpack(grab)
    alphas = chunks.get(b"tRNS", b"")
    animated = b"acTL" in chunks and int.from_bytes(chunks[b"acTL"][:4]) > 1
    # The tool that gave it an offset showed it as it is stored.
    turn = exif_orientation(chunks[b"eXIf"]) if b"eXIf" in chunks and offset is None else 1
    encoding = width, height, depth, colour_type, interlace
    return Png(*encoding, stream, colours, alphas, offset, animated, turn)


def precedes_pixels(data: bytes, chunk: bytes) -> bool:
    """Whether a chunk's name comes before the first IDAT. A quick test, which reads no chunks."""
    return data.find(chunk, 0, data.find(b"IDAT")) >= 0


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise FormatError(f"the image is {width} x {height} pixels")
    if width * height > limits.MAX_IMAGE_PIXELS:
        raise LimitError(
            f"the image is {width:,} x {height:,}, and the limit is "
            f"{limits.MAX_IMAGE_PIXELS:,} pixels"
        )
    if max(width, height) > limits.MAX_SIDE:
        raise LimitError(
            f"the image is {width:,} x {height:,}, and a side may be {limits.MAX_SIDE:,}"
        )


def _read_chunks(data: bytes) -> tuple[dict[bytes, bytes], list[memoryview]]:
    if not data.startswith(SIGNATURE):
        raise FormatError("it does not start as a PNG does")
    view = memoryview(data)
    chunks, stream = {}, []
    unpack, crc32 = _JOINT.unpack_from, zlib.crc32
    at = len(SIGNATURE) + _CHUNK.size  # where the current chunk's data starts
    try:
        size, kind = _CHUNK.unpack_from(data, len(SIGNATURE))
        for _ in range(_MAX_CHUNKS):
            if kind == b"IEND":
                break
            end = at + size
            crc, size, following = unpack(data, end)
            if kind in _READ:
                if kind == b"IDAT":
                    stream.append(body := view[at:end])
                    found = crc32(body, _READ[kind])
                else:
                    chunks[kind] = small = data[at:end]
                    found = crc32(small, _READ[kind])
                # Old tools wrote grAb with a wrong checksum, and ports read it all the same.
                if found != crc and kind != b"grAb":
                    raise FormatError(f"the PNG's {kind.decode()} chunk fails its checksum")
            elif kind == b"eXIf" and not stream:  # browsers ignore one that follows the pixels
                chunks[kind] = data[at:end]
            elif kind[0] < 97:  # only chunks named with a small letter may be skipped
                raise FormatError(f"the PNG has an unknown chunk {kind!r} at byte {at:,}")
            at, kind = end + 12, following
        else:
            raise LimitError(f"the PNG has over {_MAX_CHUNKS:,} chunks")
    except struct.error:
        at = len(data)
    if at + _CRC_SIZE > len(data):
        raise FormatError(f"the PNG is cut short after {len(data):,} bytes")
    return chunks, stream


def _chunk(kind: bytes, body: bytes) -> bytes:
    crc = zlib.crc32(body, zlib.crc32(kind))
    return _CHUNK.pack(len(body), kind) + body + crc.to_bytes(_CRC_SIZE)


def with_offset(data: bytes, left: int, top: int) -> bytes:
    """A PNG that `read_png` accepts, with its grAb chunk replaced and all else as it was."""
    view = memoryview(data)
    pieces: list[bytes | memoryview] = [SIGNATURE]
    at = len(SIGNATURE)
    while (head := _CHUNK.unpack_from(data, at))[1] != b"IEND":
        end = at + 12 + head[0]
        if head[1] != b"grAb":
            pieces.append(view[at:end])
        if head[1] == b"IHDR":
            pieces.append(_chunk(b"grAb", _GRAB.pack(left, top)))
        at = end
    return b"".join([*pieces, view[at:]])


def write_png(
    size: tuple[int, int],
    stream: bytes,
    colours: bytes | None,
    transparency: bytes = b"",
    offset: tuple[int, int] | None = None,
) -> bytes:
    """An 8-bit PNG around a compressed `stream`: indexed, or RGBA when there are no `colours`."""
    header = _HEADER.pack(*size, 8, INDEXED if colours else RGBA, 0, 0)
    pieces = [SIGNATURE, _chunk(b"IHDR", header)]
    if offset is not None:
        pieces.append(_chunk(b"grAb", _GRAB.pack(*offset)))
    if colours:
        pieces.append(_chunk(b"PLTE", colours))
    if transparency:
        pieces.append(_chunk(b"tRNS", transparency))
    return b"".join([*pieces, _chunk(b"IDAT", stream), _chunk(b"IEND", b"")])
