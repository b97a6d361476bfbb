"""What a file or lump is, from its content and its place. Nothing here reads past a header.

Signatures come first: a PNG also parses as a picture.
"""

import re
import struct
from typing import Literal, NamedTuple

from wadpipe.engine.games import GAMES
from wadpipe.formats.picture.marks import is_aseprite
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
    # The trackers that libxmp, DUMB, libmodplug and libopenmpt play for the ports.
    (0, (b"MTM\x10", b"OKTASONG", b"DBM0", b"PSM ", b"PSM\xfe", b"MO3", b"MT20"), "module"),
    (0, (b"MMD0", b"MMD1", b"MMD2", b"MMD3", b"MMDC", b"MED\2", b"MED\3", b"MED\4"), "module"),
    (0, (b"AMF\1", b"AMF\x08", b"AMF\t", b"AMF\n", b"AMF\v", b"AMF\f", b"AMF\r"), "module"),
    (0, (b"AMF\x0e", b"FAR\xfe", b"GDM\xfe", b"DMDL", b"DDMF", b"RTMM ", b"D.T."), "module"),
    (0, (b"ASYLUM Music", b"DIGI Booster", b"Liquid Module:", b"MAS_UTrack_V00"), "module"),
    (0, (b"MUSE\xde\xad", b"MUSX", b"STIM\0", b"AmBk", b"AMShdr\x1a", b"Extreme0\1"), "module"),
    (0, (b"\xc1\x83\x2a\x9e", b"\2\1\x13\x13\x14\x12\1\v"), "module"),  # Unreal, Symphony
    (4, (b"\xbdMCS",), "module"),
    (8, (b"DSMF", b"AMFFMAIN", b"AM  INIT", b"EMODEMIC", b"MODLVERS"), "module"),
    (20, (b"!Scream!", b"BMOD2STM", b"WUZAMOD!", b"SWavePro"), "module"),
    (44, (b"SCRM", b"PTMF"), "module"),
    (60, (b"IM10",), "module"),
    (952, (b"KRIS",), "module"),
    (1080, (b"M.K.", b"M!K!", b"M&K!", b"N.T.", b"FEST", b"NSMS", b"LARD", b"OKTA"), "module"),
    (1080, (b"OCTA", b"FLT4", b"FLT8", b"FLTM", b"EXO4", b"EXO8", b"CD61", b"CD81"), "module"),
    (1080, (b"TDZ1", b"TDZ2", b"TDZ3", b"TDZ4", b"FA04", b"FA06", b"FA08"), "module"),
    (1464, (b"MTN\0", b"IT10"), "module"),
    (0, (b"Vgm ", b"SNES-SPC700", b"NESM\x1a", b"NSFE", b"GBS\x01"), "chiptune"),
    (0, (b"ZXAYEMUL", b"GYMX", b"HESM", b"KSCC", b"KSSX", b"SAP\r\n"), "chiptune"),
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
_AUTOMAP_PAGES = {game.automap_page for game in GAMES.values() if game.automap_page}
# The image files whose marks are too short for `signature`.
_IMAGE_MARKS = (
    rb"(?s)(?P<bmp>BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0)"
    rb"|(?P<pcx>\x0a[\0-\5]\x01[\1\2\4\x08])"
    rb"|(?P<ppm>P[1-6]\s(?:\s|#[^\n]*+)*+\d++\s)"
    rb"|(?P<webp>RIFF....WEBP)"
    rb"|(?P<qoi>qoif.{8}[\3\4][\0\1])"
    rb"|(?P<dds>DDS \x7c\0\0\0)"
    rb"|(?P<psd>8BPS\0)"
    rb"|(?P<tga>.(?:\0[\2\3\x0a\x0b]|\x01[\1\x09]).{9}(?!\0\0)..(?!\0\0)..[\x01\x08\x10\x18\x20])"
)
_PICTURE = struct.Struct("<hhhhI")


def signature(data: bytes) -> str | None:
    """The file format that the first bytes announce, such as "png", "wav" or "mus"."""
    if not data.startswith(_ANY_PREFIX):
        return _CONTAINERS.get(data[:4] + data[8:12])
    if data.startswith(b"fLaC", after_id3(data)):
        return "flac"
    return next(name for prefix, name in _PREFIXES.items() if data.startswith(prefix))


def image_format(data: bytes) -> str | None:
    """For data that is meant as a picture: the kind of image file that it is, if any."""
    if found := signature(data):
        return found if found in (*PORT_IMAGES, "gif") else None
    if is_aseprite(data) and not is_whole_picture(data):
        return "aseprite"
    match = re.match(_IMAGE_MARKS, data)
    return match.lastgroup if match and not is_whole_picture(data) else None


def audio_format(data: bytes) -> str | None:
    """For data that is meant as sound or music: its signature, or failing that a weaker mark."""
    if found := signature(data):
        return found
    for at, marks, name in _AUDIO_MARKS:
        if data.startswith(marks, at):
            return name
    tag = data[1080:1084]
    if tag[:1].isdigit() and tag.lstrip(b"0123456789") in (b"CH", b"CHN", b"CN"):
        return "module"
    if _is_soundtracker(data) or _is_669(data):
        return "module"
    return "mp3" if is_mp3_frame(data[:4]) else None


def _is_soundtracker(data: bytes) -> bool:
    """The first MODs have no mark: a title, 15 samples, the order of the patterns, and those."""
    if len(data) < 600 + 1024 or not 0 < data[470] <= 128 or max(data[472:600]) >= 64:
        return False
    if any(byte < 32 for byte in data[:20].partition(b"\0")[0]):
        return False
    samples = list(struct.iter_unpack(">22xHBB4x", data[20:470]))
    if any(words > 0x8000 or tuning > 15 or volume > 64 for words, tuning, volume in samples):
        return False
    end = 600 + 1024 * (max(data[472 : 472 + data[470]]) + 1)
    if len(data) < end or not any(words for words, _, _ in samples):
        return False
    # A note starts with its period, from 113 to 856, or 0 for none.
    periods = [period for (period,) in struct.iter_unpack(">H2x", data[600:end]) if period]
    return 10 * sum(113 <= period <= 856 for period in periods) > 9 * len(periods)


def _is_669(data: bytes) -> bool:
    """Its mark is two letters that a script may start with, but no text ends a list with 255."""
    if not data.startswith((b"if", b"JN")) or len(data) < 497:
        return False
    return data[110] <= 64 and data[111] <= 128 and data[240] == 255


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
    if kind == "lumps" and name in _AUTOMAP_PAGES and not is_whole_picture(data):
        rows, rest = divmod(len(data), _SCREEN[0])
        return (_SCREEN[0], rows) if rows and not rest else None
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
