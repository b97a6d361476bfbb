"""Cheap guesses at what some bytes are. Signatures come first: a PNG also parses as a picture."""

import struct
from typing import NamedTuple

_PICTURE = struct.Struct("<hhhhI")
_PREFIXES = (
    (b"\x89PNG\r\n\x1a\n", "png"),
    (b"\xff\xd8\xff", "jpeg"),
    (b"GIF8", "gif"),
    (b"MUS\x1a", "mus"),
    (b"MThd", "midi"),
    (b"OggS", "ogg"),
    (b"fLaC", "flac"),
    (b"ID3", "mp3"),
    (b"IMPM", "module"),
    (b"Extended Module: ", "module"),
    (b"PK\x03\x04", "zip"),
    (b"PK\x05\x06", "zip"),
    (b"PWAD", "wad"),
    (b"IWAD", "wad"),
)
_ANY_PREFIX = tuple(prefix for prefix, _ in _PREFIXES)
_CONTAINERS = {
    (b"RIFF", b"WAVE"): "wav",
    (b"RIFF", b"RMID"): "rmid",
    (b"FORM", b"AIFF"): "aiff",
    (b"FORM", b"AIFC"): "aiff",
}


def signature(data: bytes) -> str | None:
    """The file format that the first bytes announce, such as "png", "wav" or "mus"."""
    if data.startswith(_ANY_PREFIX):
        return next(name for prefix, name in _PREFIXES if data.startswith(prefix))
    return _CONTAINERS.get((data[:4], data[8:12]))


class PictureHeader(NamedTuple):
    width: int
    height: int
    left: int
    top: int


def picture_header(data: bytes) -> PictureHeader | None:
    """The header of what looks like a Doom picture. Only its first column offset is checked."""
    if len(data) < _PICTURE.size or data.startswith(_ANY_PREFIX):
        return None
    width, height, left, top, first = _PICTURE.unpack_from(data)
    if width <= 0 or height <= 0 or not 8 + 4 * width <= first < len(data):
        return None
    return PictureHeader(width, height, left, top)
