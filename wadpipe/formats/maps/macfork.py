"""Classic Mac OS resource forks, and the wrappers that carry them on other systems.

Everything here is big-endian.
"""

import binascii
import struct
from collections.abc import Callable

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError

_APPLE_MAGICS = (b"\x00\x05\x16\x07", b"\x00\x05\x16\x00")  # AppleDouble, AppleSingle
_APPLE_RESOURCE_FORK = 2
_BINHEX_BANNER = b"(This file must be converted with BinHex"
_BINHEX_DIGITS = b"!\"#$%&'()*+,-012345689@ABCDEFGHIJKLMNPQRSTUVXYZ[`abcdefhijklmpqr"
_BASE64_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_BINHEX_RUN = b"\x90"
_BANNER_SEARCH = 8192  # mail and news headers may come first
_BLOCK = 128
_STUFFIT_MAGICS = (b"SIT!", b"StuffIt")
_NO_FORK = "it has no resource fork; the fork is lost when a Mac file is copied unwrapped"

Bytes = bytes | memoryview


def is_mac_file(data: bytes) -> bool:
    """Whether this starts like a resource fork or a wrapper round one, damaged or not."""
    return _unwrapper(data) is not None


def resource_fork(data: bytes) -> bytes:
    """The fork in an AppleDouble, AppleSingle, BinHex or MacBinary file, or a raw one."""
    if (unwrap := _unwrapper(data)) is None:
        raise FormatError("it is not a resource fork, AppleDouble, MacBinary or BinHex file")
    if not (fork := unwrap(data)):
        raise FormatError(_NO_FORK)
    return fork


def read_resources(fork: bytes, tag: bytes) -> dict[int, memoryview]:
    """The resources of one type, by ID. They are views, since any number may share their bytes."""
    data_at, map_at, data_size, map_size = _fields(">4I", fork, 0, "the fork's header")
    area = _span(fork, data_at, data_size, "the resource data")
    index = _span(fork, map_at, map_size, "the resource map")
    (types_at,) = _fields(">H", index, 24, "the resource map's header")
    (last,) = _fields(">h", index, types_at, "the list of resource types")
    types = _span(index, types_at + 2, 8 * max(last + 1, 0), "the list of resource types")
    for found, last, at in struct.iter_unpack(">4sHH", types):
        if found == tag:
            references = _span(index, types_at + at, 12 * (last + 1), "the list of resources")
            return {
                number: _resource(area, place & 0xFFFFFF, number)
                for number, place in struct.iter_unpack(">h2xI4x", references)
            }
    return {}


def _resource(area: memoryview, at: int, number: int) -> memoryview:
    (size,) = _fields(">I", area, at, f"resource {number}")
    return _span(area, at + 4, size, f"resource {number}")


def _unwrapper(data: bytes) -> Callable[[bytes], bytes] | None:
    if data.startswith(_APPLE_MAGICS):
        return _from_apple
    if data.startswith(_STUFFIT_MAGICS):
        return _refuse_stuffit
    # A raw fork's header is followed by junk, which may hold a banner; so the fork goes first.
    if _is_raw_fork(data):
        return bytes
    if _is_macbinary(data):
        return _from_macbinary
    return _from_binhex if _BINHEX_BANNER in data[:_BANNER_SEARCH] else None


def _is_raw_fork(data: bytes) -> bool:
    if len(data) < 16:
        return False
    data_at, map_at, data_size, map_size = _fields(">4I", data, 0, "the fork's header")
    if data_at == 256 and map_at == data_at + data_size:
        return True  # the usual layout, which marks even a cut file
    apart = data_at + data_size <= map_at or map_at + map_size <= data_at
    inside = max(data_at + data_size, map_at + map_size) <= len(data)
    return min(data_at, map_at) >= 16 and map_size >= 30 and apart and inside


def _is_macbinary(data: bytes) -> bool:
    if len(data) < _BLOCK or data[0] or data[74] or data[82] or not 1 <= data[1] <= 63:
        return False
    # Version I has no checksum, so go by the file's name and its type, which are both text.
    return 0 not in data[2 : 2 + data[1]] and min(data[65:69]) >= 0x20


def _refuse_stuffit(data: bytes) -> bytes:
    raise FormatError("it is a StuffIt archive, which must be unpacked first")


def _from_apple(data: bytes) -> bytes:
    (count,) = _fields(">H", data, 24, "the AppleDouble header")
    entries = _span(data, 26, 12 * count, "the AppleDouble header")
    for kind, at, size in struct.iter_unpack(">3I", entries):
        if kind == _APPLE_RESOURCE_FORK:
            return bytes(_span(data, at, size, "the resource fork"))
    return b""


def _from_macbinary(data: bytes) -> bytes:
    data_size, fork_size = struct.unpack_from(">2I", data, 83)
    extra, version, checksum = struct.unpack_from(">HBxH", data, 120)
    if version > 128:  # MacBinary II is 129
        _verify(data[:124], checksum, "the MacBinary header")
    else:
        extra = 0
    if data[_BLOCK + _padded(extra) :].startswith(_STUFFIT_MAGICS):
        _refuse_stuffit(data)
    at = _BLOCK + _padded(extra) + _padded(data_size)
    return bytes(_span(data, at, fork_size, "the resource fork")) if fork_size else b""


def _padded(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def _from_binhex(data: bytes) -> bytes:
    plain = _expand_runs(_binhex_bytes(data))
    (name_size,) = _fields(">B", plain, 0, "the BinHex header")
    at = name_size + 12
    data_size, fork_size = _fields(">2I", plain, at, "the BinHex header")
    parts, start = [], 0
    for size, what in ((at + 8, "header"), (data_size, "data fork"), (fork_size, "resource fork")):
        parts.append(part := bytes(_span(plain, start, size, f"the BinHex {what}")))
        (checksum,) = _fields(">H", plain, start + size, f"the BinHex {what}")
        _verify(part, checksum, f"the BinHex {what}")
        start += size + 2
    if parts[1].startswith(_STUFFIT_MAGICS):
        _refuse_stuffit(data)
    return parts[2]


def _binhex_bytes(data: bytes) -> bytes:
    pieces = data[data.index(_BINHEX_BANNER) :].split(b":", 2)
    if len(pieces) < 3:
        raise FormatError("the BinHex text is cut short: it must start and end with a colon")
    digits = b"".join(pieces[1].split())
    if stray := digits.translate(None, _BINHEX_DIGITS):
        raise FormatError(f"the BinHex text holds {stray[:1]!r}, which is not one of its digits")
    # Like base64, it packs six bits a character. Only the alphabet differs.
    digits = digits.translate(bytes.maketrans(_BINHEX_DIGITS, _BASE64_DIGITS))
    return binascii.a2b_base64(digits + b"A" * (-len(digits) % 4))


def _expand_runs(packed: bytes) -> bytes:
    plain = bytearray()
    at = 0
    while 0 <= (mark := packed.find(_BINHEX_RUN, at)) < len(packed) - 1:
        plain += packed[at:mark]
        count = packed[mark + 1]
        plain += plain[-1:] * (count - 1) if count else _BINHEX_RUN
        at = mark + 2
        if len(plain) > limits.EXPANSION_FLOOR:
            raise LimitError(f"the BinHex text unpacks to over {limits.EXPANSION_FLOOR:,} bytes")
    return bytes(plain + packed[at:])


def _verify(data: bytes, checksum: int, what: str) -> None:
    if binascii.crc_hqx(data, 0) != checksum:
        raise FormatError(f"{what} does not match its checksum")


def _span(data: Bytes, at: int, size: int, what: str) -> memoryview:
    if at + size > len(data):
        raise FormatError(f"{what} would end at byte {at + size:,} of {len(data):,}")
    return memoryview(data)[at : at + size]


def _fields(layout: str, data: Bytes, at: int, what: str) -> tuple[int, ...]:
    return struct.unpack(layout, _span(data, at, struct.calcsize(layout), what))
