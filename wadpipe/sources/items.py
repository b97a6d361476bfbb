"""A file that a source holds: which lump it becomes, and by which road."""

import os
from typing import Literal

from msgspec import Struct

from wadpipe.engine.games import DOOM2, Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.names import name_from_stem
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.options import NO_OPTIONS, Options, Task
from wadpipe.model.resource import Kind

# Besides a conversion: bytes as they are, DeuTex's texture text, the maps of a WAD, one lump of a
# WAD, and DeuTex's `*`.
Road = Task | Literal["raw", "definitions", "maps", "lump", "repeat"]

IMAGES = (".png", ".bmp", ".gif", ".pcx", ".ppm", ".pgm", ".pbm", ".pnm", ".tga", ".jpg", ".jpeg")
_RECORDINGS = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aiff", ".aif", ".aifc")
_SONGS = (".mid", ".midi", ".mus", ".rmi", ".rmid", ".smf", ".kar", ".mod", ".xm", ".it", ".s3m")

# For each kind, the road that each suffix takes. "" is for a file that a recipe names explicitly.
_ROADS: dict[Kind, dict[str, Road]] = {
    "sprites": dict.fromkeys((*IMAGES, ""), "sprite"),
    "flats": dict.fromkeys((*IMAGES, ""), "flat"),
    "patches": dict.fromkeys((*IMAGES, ""), "patch"),
    "graphics": dict.fromkeys((*IMAGES, ""), "graphic"),
    "textures": {**dict.fromkeys((*IMAGES, ""), "texture"), ".txt": "definitions"},
    "sounds": {".txt": "speaker", **dict.fromkeys((*_RECORDINGS, ".au", ".voc", ""), "sound")},
    "music": dict.fromkeys((*_SONGS, *_RECORDINGS, ""), "music"),
}


class Item(Struct, gc=False):
    kind: Kind
    name: str
    road: Road | None  # None if its suffix is not one that its kind takes
    origin: Origin  # its `file` is the path, unless there is `data`
    label: str  # its path within the source, for globs
    options: Options = NO_OPTIONS
    data: bytes | None = None  # for what is not a file of its own
    duplicate: bool = False
    table: int = 0
    is_named: bool = False  # by the recipe, not by its file


def split_suffix(path: str) -> tuple[str, str]:
    """A path's stem, and its suffix in lower case."""
    name = path.rpartition("/")[2].rpartition(os.sep)[2]
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def road_for(kind: Kind, suffix: str, *, is_named: bool = False) -> Road | None:
    if kind == "maps" and suffix != ".lmp":
        return "maps"
    if suffix == ".lmp" or kind not in _ROADS:
        return "raw"
    roads = _ROADS[kind]
    return (suffix and roads.get(suffix)) or (roads[""] if is_named else None)


def file_item(kind: Kind, path: str, label: str, game: Game, name: str = "") -> Item:
    stem, suffix = split_suffix(path)
    road = road_for(kind, suffix, is_named=bool(name))
    lump = name or (
        "DEHACKED" if kind == "lumps" and suffix in (".deh", ".bex") else name_from_stem(stem)
    )
    if kind == "music" and parse_slot(lump):
        lump = game.song(lump) or DOOM2.song(lump) or lump
    table = 2 if stem.lower() == "texture2" else 1
    return Item(kind, lump, road, Origin(path), label, table=table, is_named=bool(name))


def suffixes_of(kind: Kind) -> list[str]:
    return [suffix for suffix in _ROADS.get(kind, ()) if suffix]


def unusable(item: Item) -> Diagnostic:
    suffix = split_suffix(item.origin.file)[1] or "suffix-less"
    return error(
        "unknown-file",
        f"a {suffix} file cannot become one of the {item.kind}",
        item.origin,
        why="skipping it would leave something out of the mod without a word",
        fix=f"save it as one of {', '.join(suffixes_of(item.kind))}, move it away, or `exclude` it",
    )
