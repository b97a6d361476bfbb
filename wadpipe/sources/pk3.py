"""A folder or an archive as a source for a PK3. Every file keeps its path and its bytes.

A file is converted only if an option asks for that, or if the target could not read it.
"""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from msgspec import structs

from wadpipe.convert.importers import IMPORTERS, Importer, importer_for, stored, usual
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import (
    MAPS,
    NAMESPACES,
    TOP,
    Place,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.scripts.texturetext import parse_textures
from wadpipe.formats.sniff import loose_kind, signature
from wadpipe.formats.text import decode_text
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_cumulative, map_spans, places
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.resource import FILES, KIND_FOLDERS, Kind, Resource, with_companions
from wadpipe.sources.inputs import fold
from wadpipe.sources.items import Item
from wadpipe.sources.opening import adjusted, decode_wad
from wadpipe.sources.options import OptionRules
from wadpipe.sources.paths import is_litter
from wadpipe.sources.pk3_folder import is_projects
from wadpipe.sources.private import holds_key, private_path
from wadpipe.sources.selection import Selection

_FOREIGN = (".ppm", ".pgm", ".pbm", ".pnm")  # images that no engine draws
_RANGE_ONLY: dict[str, Kind] = {"textures": "patches", "hires": "patches", "voices": "sounds"}


def is_kept_from_folder(path: str, data: bytes) -> bool:
    """Whether a source folder with this file gives a PK3 with this same file."""
    if any(map(is_litter, path.split("/"))) or is_projects(path, io.BytesIO(data)):
        return False
    if private_path(path) or holds_key(data):
        return False
    folder, name = place_of(path) or Place(TOP, "")
    if folder == MAPS:
        with suppress(FormatError):
            return len(map_spans(Wad.decode(data).lumps)) < 2
    if path.lower().endswith(".txt"):
        return not _from_text(Resource("lumps", name, data, Origin(path)), folder)
    return not (folder and path.lower().endswith(_FOREIGN))


def is_sound_path(path: str) -> bool:
    return path.isprintable() and "\\" not in path and not {"", ".", ".."} & {*path.split("/")}


class Pk3Reader:
    def __init__(
        self,
        target: Target,
        rules: OptionRules,
        selection: Selection,
        base: Archive | None,
        problems: list[Diagnostic],
    ) -> None:
        self._target = target
        self._base = base
        self._rules = rules
        self._selection = selection
        self._problems = problems

    def entries(
        self, files: Mapping[str, str], read: Callable[[str], bytes], *, is_folder: bool
    ) -> list[Resource | Item]:
        """`files` has each path's origin, by which it is `read`."""
        if not self._selection.is_idle:
            files = {path: file for path, file in files.items() if not self._is_excluded(path)}
        found: list[Resource | Item] = []
        self._problems += _bad_paths(files)
        for path, place in _one_lump_a_name(places(files)).items():
            try:
                data, origin = read(files[path]), Origin(files[path])
                if place and place.folder == MAPS:
                    found += self._maps(path, place.name, data, origin, is_folder)
                else:
                    found.append(self._file(path, place, data, origin, is_folder))
            except WadpipeError as failure:
                self._problems += failure.diagnostics
        return found

    def _is_excluded(self, path: str) -> bool:
        place = place_of(path) or Place(TOP, upper_name(path))
        kind = KIND_FOLDERS.get(place.folder, "lumps")
        if is_excluded := self._selection.exclude.match(kind, place.name, path):
            self._options(usual(kind), path, place, Origin(path))  # so that its glob has matched
        return is_excluded

    def _options(self, importer: Importer, path: str, place: Place, origin: Origin) -> Options:
        lump = f"{place.folder or 'lumps'}/{place.name}"
        return self._rules.options(importer.options, path, lump, NO_OPTIONS, origin)

    def _file(
        self, path: str, place: Place | None, data: bytes, origin: Origin, is_folder: bool
    ) -> Resource | Item:
        if place == (TOP, "PLAYPAL") and signature(data):  # a picture, which only GZDoom takes
            place = None
        folder, name = place or (TOP, upper_name(path))
        kind = KIND_FOLDERS.get(folder, "lumps") if folder != "textures" else "lumps"
        prefix = FILES if not place else NAMESPACES[folder] if folder and kind == "lumps" else ""
        if not folder:
            kind = loose_kind(name, data)
        resource = Resource(kind, name, data, origin, prefix, path=path)
        suffix = split_path(path)[2].lower()
        is_native = self._target.image_files and suffix not in _FOREIGN
        if is_native and self._rules.is_empty and suffix != ".txt":
            return resource
        if place and is_folder and suffix == ".txt" and (item := _from_text(resource, folder)):
            return item
        seen = place or place_of(split_filter(path)[1]) or Place(TOP, name)
        like = _RANGE_ONLY.get(seen.folder) or KIND_FOLDERS.get(seen.folder, kind)
        if folder == "textures" and not self._target.image_files:
            kind, like, prefix = "textures", "textures", ""
        importer = importer_for(like, suffix) if suffix != ".txt" and like != "lumps" else None
        is_media = like != "lumps" and signature(data) not in (None, "mus", "wad", "zip")
        importer = importer or (usual(like) if is_media else stored(like))
        options = self._options(importer, path, seen, origin)
        is_asked = options not in (NO_OPTIONS, Options(format="keep"))
        if importer.function and (
            is_asked or (place and not is_native and (is_folder or not self._target.image_files))
        ):
            options = structs.replace(options, range=prefix or None)
            return Item(kind, name, importer, origin, path, options, data, path=path)
        return adjusted(resource, options)

    def _maps(
        self, path: str, name: str, data: bytes, origin: Origin, is_folder: bool
    ) -> Iterator[Resource]:
        wad = decode_wad(data, origin.file)
        lumps = wad.lumps
        options = self._options(IMPORTERS["map wad"], path, Place(MAPS, name), origin)
        if options == NO_OPTIONS and self._target.builds_nodes:
            options = Options(nodes="never")
        spans = map_spans(lumps)
        if not spans:
            yield Resource("lumps", upper_name(path), data, origin, FILES, path=path)
        # The engine reads only a file's first map, so an author's WAD of several is split.
        is_split = is_folder and len(spans) > 1
        for span in spans if is_split else spans[:1]:
            marker, *rest = (
                Lump(upper_name(x.name), x.data) for x in lumps[span.start : span.stop]
            )
            level = Resource(
                "maps", marker.name, marker.data, origin, "", tuple(rest), options=options
            )
            if is_folder:
                level = with_companions(level, Archive.of(wad, origin.file, self._base).resources)
            yield level if is_split else structs.replace(level, name=name, path=path, file=data)


def _from_text(resource: Resource, folder: str) -> Item | None:
    """Texture definitions and PC speaker tones are wadpipe's own formats."""
    name, data, origin = resource.name, resource.data, resource.origin
    if folder == "sounds" and name.startswith("DP"):
        return Item("sounds", name, IMPORTERS["speaker"], origin, resource.path, data=data)
    with suppress(FormatError):
        is_table = name in ("TEXTURE1", "TEXTURE2")
        if folder == "textures" and (is_table or _defines_textures(decode_text(data))):
            importer, table = IMPORTERS["definitions"], 2 if name == "TEXTURE2" else 1
            return Item("textures", name, importer, origin, resource.path, data=data, table=table)
    return None


def _defines_textures(text: str) -> bool:
    definitions, mistakes = parse_textures(text)
    return bool(definitions) and not mistakes


def _one_lump_a_name(found: dict[str, Place | None]) -> dict[str, Place | None]:
    """Merging has one set of names for sounds, songs, pictures and scripts. A PK3 has several."""
    loose = {
        path: place
        for path, place in found.items()
        if place and place.folder in (TOP, "graphics", "music", "sounds", "patches")
    }
    ranked = sorted(loose, key=lambda path: loose[path].folder == "patches")
    holders = {
        loose[x].name: x for x in ranked if not loose[x].folder or loose[x].name not in DATA_LUMPS
    }
    hidden = (
        x for x, place in loose.items() if holders.get(place.name) != x and not is_cumulative(place)
    )
    return found | dict.fromkeys(hidden)


def _bad_paths(files: Mapping[str, str]) -> Iterator[Diagnostic]:
    spellings: dict[str, str] = {}
    for path, file in files.items():
        if (first := spellings.setdefault(fold(path), path)) != path:
            what = f"the paths {first} and {path} differ only in letter case"
            why = "engines and Windows take them for one file, so the other would be lost"
            yield error(rules.DUPLICATE_NAME, what, file, why=why, fix="delete or rename one")
        elif not is_sound_path(path):
            what = f"a PK3 cannot hold the path {path!a}"
            why = (
                "a path must be plain Unicode text, with no backslash, and stay inside the archive"
            )
            yield error(rules.BAD_NAME, what, file, why=why, fix="rename the file, or `exclude` it")
