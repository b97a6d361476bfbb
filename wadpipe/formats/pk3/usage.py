"""Which of a PK3's files a game can use: those that the engine finds, and those that they name."""

import re
from collections.abc import Callable, Collection, Container, Iterator

from wadpipe.formats.names import NAME_LENGTH
from wadpipe.formats.pk3.paths import (
    MAPS,
    NAMESPACES,
    is_embedded,
    is_read_by_name,
    path_key,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.pk3.references import resolved
from wadpipe.formats.sniff import audio_format, is_flat, is_sound, picture_size

# Where GZDoom looks for pictures, sounds and fonts, besides the folders of lumps.
_MEDIA_FOLDERS = {*NAMESPACES, "fonts", "brightmaps", "materials", "localized", "models"}
# Its own files have these paths, and a mod's replace them.
_ENGINE_FOLDERS = ("shaders/glsl/", "shaders/pp/", "shaders_gles/", "xlat/", "maparrows/")
MEDIA_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tga", ".pcx", ".dds", ".webp", ".qoi", ".imgz"}
    | {".wav", ".ogg", ".opus", ".flac", ".mp3", ".aiff", ".aif", ".au", ".voc", ".mid", ".midi"}
    | {".mus", ".mod", ".xm", ".it", ".s3m", ".stm", ".669", ".mtm", ".umx", ".vgz", ".vgm", ".imf"}
    | {".lmp", ".raw", ".cmp", ".pal", ".kvx", ".fon1", ".fon2", ".bmf", ".anm", ".smk", ".ivf"}
)
_FONTS = (b"FON1", b"FON2", b"\xe1\xe6\xd5\x1a")
# The pictures, sounds and songs that the games' own code asks for.
_STOCK = re.compile(
    r"(M_|D_|MUS_|DS|DP|BRDR_|AMMNUM|CWILV|WI|FONT|PFUB|STARTUP|STRT)\w*"
    r"|ST(BAR|ARMS|CFN|BFN|DISK|F|GNUM|KEYS|PB|T|YSNUM)\w*|END(\d|PIC)|HELP\d?|FINAL\w+"
    r"|TITLE(PIC)?|INTERPIC|CREDIT|BOSSBACK|VICTORY2|CONBACK|AUTOPAGE|PAUSED|ADVISOR|LOADING"
)
_TOKEN = re.compile(
    rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"([^"\n\0]*)"(\s*\.\.)?|([^\s\0"\',;:=(){}<>]+)', re.DOTALL
)
_STRING = re.compile(rb"[ !#-~]{2,}")  # in compiled ACS, a map or a model


def used_files(
    paths: Collection[str],
    read: Callable[[str], bytes],
    stock: Container[str] = (),
    suspects: Container[str] = (),
) -> set[str]:
    """`stock` has the names of the game's lumps, which a file at the top may replace.

    One of the `suspects` counts only if a script spells out its whole path.
    """
    used = set()
    by_word: dict[str, list[str]] = {}
    for path in paths:
        unfiltered = split_filter(path)[1]
        if path in suspects:
            by_word.setdefault(path_key(unfiltered), []).append(path)
        elif _is_found(unfiltered, data := read(path), stock):
            used.add(path)
        else:
            for word in _spellings(path_key(unfiltered), data):
                by_word.setdefault(word, []).append(path)
    waiting = sorted(used)
    while waiting and len(used) < len(paths):
        script = waiting.pop()
        if split_path(script)[2].lower() in MEDIA_SUFFIXES and not is_read_by_name(script):
            continue
        for word in _words(read(script), script):
            for path in by_word.pop(word, ()):
                if path not in used:
                    used.add(path)
                    waiting.append(path)
    return used


def _is_found(path: str, data: bytes, stock: Container[str]) -> bool:
    """Whether the engine reads it with no script to name it."""
    key = path_key(path)
    folder, stem, suffix = split_path(key)
    top = folder.partition("/")[0]
    if not folder:
        name = stem.upper()[:NAME_LENGTH]
        if is_embedded(path) or is_read_by_name(path) or suffix in (".lmp", ".deh", ".bex"):
            return True
        is_asked_for = name in stock or _STOCK.fullmatch(stem.upper())
        return data.startswith(_FONTS) or bool(is_asked_for and _is_media(suffix, data))
    if top == MAPS:
        return suffix in (".wad", ".map")
    if top == "acs":
        return data.startswith(b"ACS")
    if top in _MEDIA_FOLDERS:
        return _is_media(suffix, data) or key.endswith("/font.inf")
    return key.startswith(_ENGINE_FOLDERS)


def _is_media(suffix: str, data: bytes) -> bool:
    if suffix in MEDIA_SUFFIXES or data.startswith(_FONTS):
        return True
    if found := audio_format(data):  # or an image's signature
        return found not in ("zip", "wad")
    return bool(picture_size(data) or is_sound(data) or (not suffix and is_flat(data)))


def _spellings(key: str, data: bytes) -> Iterator[str]:
    """How a script may name the file. A name that a program completes ends in `*`."""
    folder, stem, suffix = split_path(key)
    yield key
    # Any word may be some file's stem, and `Health 5` does not name health.xlsx.
    may_be_lump = not suffix or b"\0" not in data or _is_media(suffix, data)
    if may_be_lump and (place := place_of(key)):
        yield from (stem, place.name.lower())
    if may_be_lump or folder:
        yield folder + stem
        yield from (key[:end] + "*" for end in range(key.find("/") + 1 or 2, len(key)))
    if (
        suffix in (".md2", ".md3", ".obj", ".mtl", ".iqm", ".dmd", ".3d")
        or suffix in MEDIA_SUFFIXES
    ):
        yield stem + suffix  # MODELDEF gives the folder on a line of its own
    if suffix == ".3d":
        yield f"{stem[:-1]}d.3d"  # an Unreal model's name also finds its animation, NAME_a.3d


def _words(data: bytes, script: str) -> set[str]:
    if b"\0" in data:
        found = set(_STRING.findall(data))
    else:
        found = set()
        for quoted, goes_on, bare in set(_TOKEN.findall(data)):
            start, percent, _ = quoted.partition(b"%")
            found.add(quoted or bare)
            if goes_on or percent:
                found.add(start + b"*")
    texts = (x.replace(b"\\\\", b"\\").decode(errors="replace") for x in found)
    return {resolved(text, script) for text in texts}
