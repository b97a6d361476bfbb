"""A file that a source holds: which lump it becomes, and through which importer."""

import os

from msgspec import Struct

from wadpipe.convert.importers import (
    IMAGES,
    IMPORTERS,
    Importer,
    importer_for,
    stored,
    suffixes_of,
    usual,
)
from wadpipe.engine.animations import SURFACES
from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.names import name_fault, name_from_stem
from wadpipe.formats.pk3.paths import NAMESPACES, Place, top_folder
from wadpipe.formats.sniff import loose_kind, signature
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.resource import KIND_FOLDERS, Kind
from wadpipe.model.sheet import Cell

# The folders that stand for a range of plain lumps, which only the ZDoom family has.
RANGE_FOLDERS = {x: prefix for x, prefix in NAMESPACES.items() if x not in KIND_FOLDERS}
_ANIMATIONS = (".png", ".apng", ".gif", ".webp", ".aseprite", ".ase")


class Item(Struct, gc=False, eq=False):
    kind: Kind
    name: str
    importer: Importer | None  # None if its suffix is not one that its kind takes
    origin: Origin  # its `file` is the path, unless there is `data`
    label: str  # its path within the source, for globs
    options: Options = NO_OPTIONS
    data: bytes | None = None  # for what is not a file of its own
    duplicate: bool = False
    table: int = 0
    is_named: bool = False  # by the recipe, not by its file
    slot: str = ""  # of a song whose lump `place_songs` has yet to choose
    files: tuple[Lump, ...] = ()  # what its importer gathered
    offset: tuple[int, int] | None = None  # from a dimgconv.txt, for when the recipe gives none
    is_finished: bool = False  # it is stored as it is, unless the recipe gives it options
    path: str = ""  # the one that it keeps in a PK3
    cell: Cell | None = None  # if it is one of several pictures in its file
    names: tuple[str, ...] = ()  # from braces, until sources/frames.py makes an item of each
    is_frame: bool = False  # these three are its resource's
    is_spare: bool = False
    repeats: str = ""
    drawn_for: bytes = b""  # the palette of a lump's indices, if it is not the project's


def split_suffix(path: str) -> tuple[str, str]:
    """A path's stem, and its suffix in lower case."""
    name = path.rpartition("/")[2].rpartition(os.sep)[2]
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def takes_frames(kind: str, name: str, suffix: str) -> bool:
    """Whether a file of this name would give a lump for each frame that it has."""
    if kind not in SURFACES and (kind != "sprites" or len(name) != 4):
        return False
    return suffix in _ANIMATIONS and not name_fault(name)


def file_item(kind: Kind, path: str, label: str, game: Game, name: str = "") -> Item:
    stem, suffix = split_suffix(path)
    lump = name or (
        "DEHACKED" if kind == "lumps" and suffix in (".deh", ".bex") else name_from_stem(stem)
    )
    slot = lump if kind == "music" and parse_slot(lump) else ""
    if slot and game.family == "doom":
        lump, slot = game.song(slot) or slot, ""
    table = 2 if stem.lower() == "texture2" else 1
    importer = importer_for(kind, suffix, lump, bool(name))
    if kind == "lumps" and suffix in IMAGES and game.is_raw(lump):
        importer = IMPORTERS["screen"]
    return Item(
        kind, lump, importer, Origin(path), label, table=table, is_named=bool(name), slot=slot
    )


def item_at(
    path: str, file: str, game: Game, data: bytes | None = None, place: Place | None = None
) -> Item:
    """What a file is by its path in a folder or an archive, whether it goes into a WAD or a PK3.

    `place` is the lump that the engine or a script knows it as, which then settles its name.
    """
    folder = place.folder if place else top_folder(path)
    item = file_item(KIND_FOLDERS.get(folder, "lumps"), file, path, game)
    item.data = data
    if folder in RANGE_FOLDERS:
        item.options = Options(range=RANGE_FOLDERS[folder])
    if place and data is not None:
        item.name, item.slot, item.is_named = place.name, "", True
        item.kind = item.kind if folder else loose_kind(place.name, data)
        item.importer = media_importer(item.kind, path, data)
    elif data is not None and not item.importer:  # many files in a PK3 have no suffix
        item.importer = usual(item.kind) if signature(data) else stored(item.kind)
    return item


def media_importer(kind: Kind, path: str, data: bytes) -> Importer:
    """For a file that the engine reads as it lies, by its content. No text is converted then."""
    suffix = split_suffix(path)[1]
    if kind == "lumps":
        return stored(kind)
    importer = importer_for(kind, suffix) if suffix != ".txt" else None
    if importer and importer.function:
        return importer
    is_media = signature(data) not in (None, "mus", "wad", "zip")
    return usual(kind) if is_media else importer or stored(kind)


def unusable(item: Item) -> Diagnostic:
    suffix = split_suffix(item.origin.file)[1] or "suffix-less"
    return error(
        rules.UNKNOWN_FILE,
        f"a {suffix} file cannot become one of the {item.kind}",
        item.origin,
        why="skipping it would leave something out of the mod without a word",
        fix=f"save it as one of {', '.join(suffixes_of(item.kind))}, move it away, or `exclude` it",
    )
