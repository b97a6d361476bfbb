"""What kind of thing a lone file is, when no folder or marker range says."""

from wadpipe.convert.importers import IMAGES, IMPORTERS, PALETTES
from wadpipe.formats.endoom import ENDOOM_BYTES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.colormap import TABLE_BYTES, TABLES
from wadpipe.formats.palette.files import is_labelled
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.sniff import (
    FLAT_BYTES,
    RAW_SHAPES,
    RECORDINGS,
    audio_format,
    is_sound,
    picture_header,
)

_BY_SIGNATURE = {
    **dict.fromkeys(("png", "jpeg", "gif"), "image"),
    **dict.fromkeys(RECORDINGS, "recording"),
    **dict.fromkeys(("midi", "rmid"), "MIDI song"),
    "mus": "MUS song",
    "wad": "WAD",
}
_BY_SUFFIX = {
    **dict.fromkeys(IMAGES, "image"),
    **dict.fromkeys(PALETTES, "palette"),
    **dict.fromkeys(IMPORTERS["sound"].suffixes, "recording"),
    **dict.fromkeys((".mid", ".midi", ".rmi"), "MIDI song"),
    ".mus": "MUS song",
    ".txt": "tone list",
    ".wad": "WAD",
}
# With its first bytes. A lump that lacks even those is something else, rather than a damaged one.
_BY_OUTPUT = {
    ".wav": ("sound lump", b"\3\0"),
    ".txt": ("PC speaker lump", b"\0\0"),
    ".mid": ("MUS song", b"MUS"),
    **dict.fromkeys((".pal", ".gpl"), ("palette", b"")),
}
_BY_FORMAT = {
    "picture": "picture",
    "flat": "flat",
    "playpal": "palette",
    "colormap": "COLORMAP",
    "endoom": "text screen",
}
_BY_SIZE = {
    **{size: "flat" for size in RAW_SHAPES if size >= FLAT_BYTES},
    **dict.fromkeys((PALETTE_BYTES, 14 * PALETTE_BYTES, 28 * PALETTE_BYTES), "palette"),
    TABLES * TABLE_BYTES: "COLORMAP",
    ENDOOM_BYTES: "text screen",
}


def identify(data: bytes, suffix: str, output_suffix: str, asked: str | None) -> str | None:
    """A key of `CONVERSIONS`, or "WAD". `asked` is the format that a flag or a name gave."""
    found = audio_format(data)
    if found == "mp3" and suffix != ".mp3" and (len(data) in _BY_SIZE or asked in _BY_FORMAT):
        found = None  # its signature is a few bits, which bare pixels or colours often match
    if found in _BY_SIGNATURE:
        return _BY_SIGNATURE[found]
    if is_labelled(data):
        return "palette"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]  # whose reader will say what is wrong with it
    if output_suffix == ".png" and asked in _BY_FORMAT:
        return _BY_FORMAT[asked]
    if output_suffix == ".lmp" and asked in ("playpal", "colormap"):
        return "palette"
    guess, start = _BY_OUTPUT.get(output_suffix, (None, b""))
    return _lump_kind(data) or (guess if data.startswith(start) else None)


def _lump_kind(data: bytes) -> str | None:
    by_size = _BY_SIZE.get(len(data))
    if is_sound(data):
        return "sound lump"
    if picture_header(data) and (not by_size or _is_whole_picture(data)):
        return "picture"
    if data.startswith(b"\0\0") and int.from_bytes(data[2:4], "little") == len(data) - 4:
        return "PC speaker lump"
    return by_size


def _is_whole_picture(data: bytes) -> bool:
    from wadpipe.formats.picture.unpack_posts import unpack_pictures

    (found,) = unpack_pictures([data])
    return not isinstance(found, FormatError) and found.spare < 4  # id's tools round sizes up
