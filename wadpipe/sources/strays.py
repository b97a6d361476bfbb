"""What a source passes over although it looks meant for the mod."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from wadpipe.convert.importers import IMAGES, IMPORTERS, importer_for
from wadpipe.engine.games import DOOM2
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, warning
from wadpipe.model.resource import KIND_FOLDERS, Kind
from wadpipe.sources.inputs import Inputs, Record
from wadpipe.sources.items import split_suffix
from wadpipe.sources.paths import is_junk, is_recipe, shelf_of, walk

_NICKNAMES: dict[str, Kind] = KIND_FOLDERS | {
    "global": "lumps",
    "gfx": "graphics",
    "sfx": "sounds",
    "songs": "music",
    "midi": "music",
    "floors": "flats",
    "walls": "textures",
}
# A folder with one of these words in its name is the project's own business.
_PRIVATE = re.compile(
    r"(art(work)?|doc(umentation)?|note|build|dist|out(put)?|release|old|backup|bak|wip|draft"
    r"|unused|ref(erence)?|screenshot|source|original|raw|test|tool|script|example|demo|decohack)s?"
)
# Narrower than the names that a sprite may have, as those include image1 and cover2.
_SPRITE = re.compile(r"\w{4}(A[1-8]|[A-Z]0|[A-Z][1-8][A-Z][1-8])")
_GRAPHIC = re.compile(r"M_\w+|CWILV\d\d|WILV\d\d")
_GRAPHICS = {*DOOM2.screen_graphics()}


class Stray(Struct, frozen=True):
    """A warning that is due unless some other part of the recipe takes all of these files."""

    warning: Diagnostic
    files: list[str]


def stray(path: str, files: Iterable[str], fault: str, why: str, fix: str) -> Stray:
    what = f"left out: {os.path.basename(path)} {fault}"
    return Stray(warning(rules.LEFT_OUT, what, path, why=why, fix=fix), list(files))


def shelved(path: str, files: Iterable[str] = ()) -> Stray:
    why = "a subfolder that is named like a backup or a README is skipped, with all that it holds"
    fix = "rename it; or, to leave it out with no warning, start its name with a dot"
    return stray(path, files, "is a skipped folder", why, fix)


def dangling(path: str) -> Stray:
    why = "whatever it should hold is missing from the mod"
    return stray(path, [path], "is a link that leads nowhere", why, "mend the link, or delete it")


def beside_kinds(root: str, inputs: Inputs) -> Iterator[tuple[Kind, Stray]]:
    """A source folder's strays: one for each name in it, with the kind that it is nearest."""
    groups: dict[str, dict[str, Kind]] = {}
    for file, kind in find_strays(root, inputs.record).items():
        groups.setdefault(file.partition("/")[0], {})[file] = kind
    for name, files in groups.items():
        path, (first, kind) = os.path.normpath(os.path.join(root, name)), next(iter(files.items()))
        fault = f"looks meant for {kind}/"
        fix = f"move {'it' if first == name else 'its files'} there, or list it in the recipe"
        if (inner := first.split("/")[1:-1]) and inner[0].lower() in KIND_FOLDERS:
            fault = f"has kind folders of its own, such as {inner[0]}/"
            fix = "add it to the recipe as another `folder` source"
        why = "a `folder` source takes only what is in its kind folders"
        yield kind, stray(path, (os.path.join(root, file) for file in files), fault, why, fix)


def find_strays(root: str, record: Record) -> dict[str, Kind]:
    """Only this answer goes on record, so that other neighbours come and go without a rebuild."""
    inputs = Inputs()
    found: dict[str, Kind] = {}
    for name, is_folder in inputs.scan(root).items():
        if is_junk(name) or name.lower() in KIND_FOLDERS:
            continue
        if is_folder is None and (kind := _nearest_kind(name)):
            found[name] = kind
        elif is_folder and not any(map(_PRIVATE.fullmatch, _words(name))):
            with suppress(WadpipeError):  # a folder that this user may not list
                inside = _in_folder(inputs, os.path.join(root, name), _nearest_kind(name))
                found |= {f"{name}/{file}": kind for file, kind in inside}
        elif not is_folder and (kind := _kind_of(name)):
            found[name] = kind
    record.strays[root] = found
    return found


def _in_folder(inputs: Inputs, folder: str, near: Kind | None) -> Iterator[tuple[str, Kind]]:
    listing = inputs.scan(folder)
    if any(map(is_recipe, listing)):
        return  # another project
    for name, is_folder in listing.items():
        kind = (_NICKNAMES.get(name.lower().strip("_")) if is_folder else _kind_of(name)) or near
        if not kind or is_junk(name):
            continue
        below = walk(inputs, os.path.join(folder, name)) if is_folder else {}
        for file in [f"{name}/{x}" for x in below] if is_folder else [name]:
            suffix = split_suffix(file)[1]
            fits = suffix == ".wad" if kind == "maps" else importer_for(kind, suffix)
            is_prose = suffix == ".txt" and kind != "lumps" and not _kind_of(file)
            if fits and not is_prose and not shelf_of(file):
                yield file, kind


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", name.lower())


def _nearest_kind(name: str) -> Kind | None:
    from difflib import get_close_matches

    close = (x for word in _words(name) for x in get_close_matches(word, _NICKNAMES, 1, 0.8))
    return _NICKNAMES.get(next(close, ""))


def _kind_of(file: str) -> Kind | None:
    """By a name that the engine knows, or a suffix that only a lump has."""
    stem, suffix = split_suffix(file)
    name = stem.upper()
    if suffix in IMAGES:
        if name in _GRAPHICS or _GRAPHIC.fullmatch(name):
            return "graphics"
        return "sprites" if _SPRITE.fullmatch(name) else None
    if re.search(r"\.play\d+\.deh$", file):  # `wadpipe play` leaves these beside the output
        return None
    if suffix == ".lnk":  # a Windows shortcut, which programs do not follow
        return _nearest_kind(stem)
    if suffix == ".wad":
        return "maps" if parse_slot(name) else None
    if name.startswith("DS") and len(name) <= 8 and suffix in IMPORTERS["sound"].suffixes:
        return "sounds"
    if suffix in (".mid", ".mus") or (name.startswith("D_") and importer_for("music", suffix)):
        return "music"
    if name in ("TEXTURE1", "TEXTURE2") and suffix == ".txt":
        return "textures"
    is_lump = name in DATA_LUMPS and suffix in ("", ".txt", ".pal", ".cmp", ".zs")
    return "lumps" if is_lump or suffix in (".deh", ".bex", ".lmp") else None


def untaken(strays: Iterable[Stray], taken: Iterable[str]) -> Iterator[Diagnostic]:
    """Each file is warned of once, by the nearest folder that holds it."""
    known = set(map(os.path.abspath, taken))
    for each in sorted(strays, key=lambda x: -os.path.abspath(x.warning.where).count(os.sep)):
        if files := set(map(os.path.abspath, each.files)) - known:
            known |= files
            yield each.warning
