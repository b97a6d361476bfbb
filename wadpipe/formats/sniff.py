"""What a file or lump is, from its content and its place. Nothing here reads past a header.

Signatures come first: a PNG also parses as a picture.
"""

import struct
from typing import Literal, NamedTuple

from wadpipe.engine.games import GAMES
from wadpipe.formats.scripts.table import DATA_LUMPS

PORT_IMAGES = ("png", "jpeg")  # the image files that ZDoom draws as lumps
RECORDINGS = ("wav", "flac", "ogg", "mp3", "aiff", "au", "voc")
SONGS = ("mus", "midi", "rmid", "module", "chiptune", "sequence")
VOC_MAGIC = b"Creative Voice File\x1a"

_PREFIXES = {
    b"\x89PNG\r\n\x1a\n": "png",
    b"\xff\xd8\xff": "jpeg",
    b"GIF8": "gif",
    b"MUS\x1a": "mus",
    b"MThd": "midi",
    b"OggS": "ogg",
    b"fLaC": "flac",
    b"ID3": "mp3",
    VOC_MAGIC: "voc",
    **dict.fromkeys((b"IMPM", b"Extended Module: "), "module"),
    **dict.fromkeys((b"PK\x03\x04", b"PK\x05\x06"), "zip"),
    **dict.fromkeys((b"PWAD", b"IWAD"), "wad"),
}
_ANY_PREFIX = tuple(_PREFIXES)
_CONTAINERS = {b"RIFFWAVE": "wav", b"RIFFRMID": "rmid", b"FORMAIFF": "aiff", b"FORMAIFC": "aiff"}
# By their offset. Text or pixels could hold these by chance.
_AUDIO_MARKS = (
    (0, (b".snd",), "au"),
    (128, (b"MThd",), "midi"),  # behind a MacBinary header
    (44, (b"SCRM", b"PTMF"), "module"),
    (0, (b"MTM\x10", b"OKTASONG", b"DBM0", b"PSM ", b"MO3"), "module"),
    (1080, (b"M.K.", b"M!K!", b"M&K!", b"FLT4", b"FLT8", b"CD81", b"OKTA", b"OCTA"), "module"),
    (0, (b"Vgm ", b"SNES-SPC700", b"NESM\x1a", b"NSFE", b"GBS\x01"), "chiptune"),
    (0, (b"DBRAWOPL", b"RAWADATA", b"ADLIB\x01"), "chiptune"),
    (0, (b"HMI-MIDISONG", b"HMIMIDIP"), "sequence"),
    (8, (b"XDIR", b"XMID", b"MIDS"), "sequence"),
)

FLAT_WIDTH = 64
FLAT_BYTES = FLAT_WIDTH * FLAT_WIDTH
_FLAT_HEIGHTS = {rows for game in GAMES.values() for rows in game.flat_heights}
# Bare rows state no width, so their size must. Heretic and Hexen have taller flats, which scroll,
# and ZDoom has square ones.
FLAT_SHAPES = {
    **{side * side: (side, side) for side in (8, 16, 32, 128, 256, 512, 1024)},
    **{FLAT_WIDTH * rows: (FLAT_WIDTH, rows) for rows in _FLAT_HEIGHTS},
}
_SCREEN = (320, 200)
_SCREEN_BYTES = 320 * 200
RAW_SHAPES = FLAT_SHAPES | {_SCREEN_BYTES: _SCREEN}
_SCREENS = {name for game in GAMES.values() for name in game.raw_screens}
_PICTURE = struct.Struct("<hhhhI")


def signature(data: bytes) -> str | None:
    """The file format that the first bytes announce, such as "png", "wav" or "mus"."""
    if not data.startswith(_ANY_PREFIX):
        return _CONTAINERS.get(data[:4] + data[8:12])
    if data.startswith(b"fLaC", after_id3(data)):
        return "flac"
    return next(name for prefix, name in _PREFIXES.items() if data.startswith(prefix))


def audio_format(data: bytes) -> str | None:
    """For data that is meant as sound or music: its signature, or failing that a weaker mark."""
    if found := signature(data):
        return found
    for at, marks, name in _AUDIO_MARKS:
        if data.startswith(marks, at):
            return name
    tag = data[1080:1084]
    if tag[:1].isdigit() and tag.lstrip(b"0123456789") in (b"CH", b"CHN"):
        return "module"
    return "mp3" if is_mp3_frame(data[:4]) else None


def after_id3(data: bytes) -> int:
    if not data.startswith(b"ID3"):
        return 0
    return 10 + sum((byte & 0x7F) << 7 * n for n, byte in enumerate(reversed(data[6:10])))


def is_mp3_frame(head: bytes) -> bool:
    """Sync bits, layer II or III, and a legal version, bit rate and sample rate."""
    if len(head) < 4 or head[0] != 0xFF or head[1] < 0xE0:
        return False
    version, layer = head[1] >> 3 & 3, head[1] >> 1 & 3
    return version != 1 and layer in (1, 2) and head[2] < 0xF0 and head[2] & 0x0C != 0x0C


class PictureHeader(NamedTuple):
    width: int
    height: int
    left: int
    top: int


def picture_size(data: bytes) -> tuple[int, int] | None:
    """The size of what looks like a Doom picture. Only its first column offset is checked."""
    if len(data) > _PICTURE.size:
        width, height, _, _, first = _PICTURE.unpack_from(data)
        if width > 0 and height > 0 and 8 + 4 * width <= first < len(data):
            return None if data.startswith(_ANY_PREFIX) else (width, height)
    return None


def picture_header(data: bytes) -> PictureHeader | None:
    return PictureHeader(*_PICTURE.unpack_from(data)[:4]) if picture_size(data) else None


def is_whole_picture(data: bytes) -> bool:
    """A surer test, for a file with nothing else to go by: every column starts inside it."""
    if not (size := picture_size(data)):
        return False
    starts = struct.unpack_from(f"<{size[0]}I", data, 8)
    return bool(min(starts) >= 8 + 4 * size[0] and max(starts) < len(data))


def is_picture(data: bytes) -> bool:
    return picture_size(data) is not None or signature(data) in PORT_IMAGES


def is_flat(data: bytes) -> bool:
    """By its size alone. Anything may be as short as a small flat, so those need a place."""
    return len(data) >= FLAT_BYTES and len(data) in FLAT_SHAPES


def looks_like(kind: str, data: bytes) -> bool:
    """Whether a lump could be one of the "flats", "colormaps", "sprites" or "patches"."""
    if kind == "flats":
        return is_flat(data) or signature(data) in PORT_IMAGES
    return len(data) >= 32 * 256 if kind == "colormaps" else is_picture(data)


def raw_shape(kind: str, name: str, data: bytes) -> tuple[int, int] | None:
    """The width and height of a lump that is bare rows of indices: a flat, or a full screen."""
    if signature(data) in PORT_IMAGES:
        return None
    if kind == "flats":
        return FLAT_SHAPES.get(len(data))
    return _SCREEN if kind == "lumps" and name in _SCREENS and len(data) == _SCREEN_BYTES else None


def loose_kind(name: str, data: bytes) -> Literal["lumps", "sounds", "music", "graphics"]:
    """The kind of a lump that no range of sprites, flats, patches or colormaps claims."""
    if name in DATA_LUMPS or not data or raw_shape("lumps", name, data):
        return "lumps"
    found = signature(data)
    if not found and _is_named_sound(name, data):
        return "sounds"
    if found in PORT_IMAGES or picture_size(data):
        return "graphics"
    if not found and not is_flat(data):
        found = audio_format(data)
    if found in SONGS or name.startswith("D_"):
        return "music"
    return "sounds" if found in RECORDINGS else "lumps"


def _is_named_sound(name: str, data: bytes) -> bool:
    if name.startswith("DP"):
        return data.startswith(b"\0\0")
    if name.startswith("DS"):
        return data.startswith((b"\3\0", b"\0\0")) and not name.startswith("DSDA")
    return is_sound(data)  # Heretic's and Hexen's have no prefix


def is_sound(data: bytes) -> bool:
    if len(data) < 8 or not data.startswith(b"\3\0"):
        return False
    rate, count = struct.unpack_from("<HI", data, 2)
    return bool(rate >= 4000 and 0 <= len(data) - 8 - count <= 8)
