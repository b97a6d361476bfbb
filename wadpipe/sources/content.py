"""Take a file by what is in it, when its suffix says nothing or says wrong."""

from wadpipe.convert.importers import Importer, importers_of, recognise, stored, usual
from wadpipe.formats.sniff import (
    RECORDINGS,
    SONGS,
    audio_format,
    is_flat,
    is_whole_picture,
    signature,
)
from wadpipe.model.resource import Kind

_IMAGE_FILES = ("png", "jpeg", "gif")
_FILES: dict[Kind, tuple[str, ...]] = {
    **dict.fromkeys(("sprites", "patches", "graphics", "flats", "textures"), _IMAGE_FILES),
    "sounds": RECORDINGS,
    "music": (*SONGS, *RECORDINGS),
}
# A damaged image of one of these formats could have a flat's size by chance.
_WEAK_MARKS = {".bmp": b"BM", ".pcx": b"\n", ".tga": b""} | dict.fromkeys(
    (".ppm", ".pgm", ".pbm", ".pnm"), b"P"
)


def importer_by_content(kind: Kind, data: bytes, suffix: str) -> Importer | None:
    if any(each.recognises for each in importers_of(kind)) and (found := recognise(kind, data)):
        return found
    if is_lump_of(kind, data, suffix):
        return stored(kind)
    sniff = audio_format if kind in ("sounds", "music") else signature
    return usual(kind) if sniff(data) in _FILES.get(kind, ()) else None


def is_lump_of(kind: Kind, data: bytes, suffix: str) -> bool:
    """Whether it is in the format that Doom itself has for that kind."""
    if signature(data):
        return False
    if kind == "flats":
        is_image = suffix in _WEAK_MARKS and data.startswith(_WEAK_MARKS[suffix])
        return not is_image and is_flat(data)
    if kind == "sounds":
        return _is_digital_sound(data) or _is_speaker_sound(data)
    return kind in ("sprites", "patches", "graphics", "textures") and is_whole_picture(data)


def _is_digital_sound(data: bytes) -> bool:
    """Editors leave bytes after the samples, or count too few: the checks say what that does."""
    return len(data) >= 8 and data.startswith(b"\3\0") and data[2:4] != b"\0\0" and not data[7]


def _is_speaker_sound(data: bytes) -> bool:
    count = int.from_bytes(data[2:4], "little")
    return data.startswith(b"\0\0") and 0 <= len(data) - 4 - count < 4
