"""The files of a folder or an archive that go into a PK3 under the paths that they have.

One that is already right keeps its bytes. A folder's pictures get their offsets and holes as in
a WAD, and any other file is converted only if an option asks, or the target could not read it.
"""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from msgspec import Struct, structs

from wadpipe.convert.importers import IMPORTERS, Importer, usual
from wadpipe.engine.games import Game
from wadpipe.engine.limits import MAX_IMAGE_PIXELS
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.picture.png import precedes_pixels
from wadpipe.formats.pk3.paths import (
    MAPS,
    TOP,
    Place,
    is_embedded,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.scripts.table import CUMULATIVE, DATA_LUMPS
from wadpipe.formats.sniff import image_format, picture_size, signature
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_cumulative, map_spans, places
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Source
from wadpipe.model.resource import (
    FILES,
    KIND_FOLDERS,
    TEXTURE_IMAGES,
    Kind,
    Resource,
    with_companions,
)
from wadpipe.model.wording import listed
from wadpipe.sources.editing import adjusted, editor_for, only_nudges, without_idle_edits
from wadpipe.sources.inputs import fold
from wadpipe.sources.items import Item, item_at, media_importer
from wadpipe.sources.opening import decode_wad
from wadpipe.sources.options import OptionRules
from wadpipe.sources.paths import is_litter, is_litter_in_pk3, shelf_of
from wadpipe.sources.pk3_folder import is_projects
from wadpipe.sources.placing import DRAWN, ModFolder, lacks_offset
from wadpipe.sources.private import holds_key, private_path
from wadpipe.sources.selection import Selection

PICTURE_FOLDERS = ("sprites", "patches", "graphics", "textures")
_RANGE_ONLY: dict[str, Kind] = {"textures": "patches", "hires": "patches", "voices": "sounds"}


def is_kept_from_folder(path: str, data: bytes) -> bool:
    """Whether a source folder with this file gives a PK3 with this same file."""
    if shelf_of(path, is_litter) or is_litter_in_pk3(path.rpartition("/")[2]):
        return False
    if is_projects(path, io.BytesIO(data)):
        return False
    if private_path(path) or holds_key(data):
        return False
    if (place := place_of(path)) and place.folder == MAPS:
        with suppress(FormatError):
            return len(map_spans(Wad.decode(data).lumps)) < 2
    return not ModFolder([path], lambda _: data).needs_making(path)


def is_sound_path(path: str) -> bool:
    return path.isprintable() and "\\" not in path and not {"", ".", ".."} & {*path.split("/")}


class Pk3Reader(Struct):
    _target: Target
    _game: Game
    _rules: OptionRules
    _selection: Selection
    _base: Archive | None
    _problems: list[Diagnostic]
    _folder: ModFolder | None  # unless the source is an archive
    _source: Source

    def entries(
        self, files: Mapping[str, str], read: Callable[[str], bytes]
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
                    found += self._maps(path, place.name, data, origin)
                else:
                    found.append(self._file(path, place, data, origin))
            except WadpipeError as failure:
                self._problems += failure.diagnostics
        if self._folder:
            self._problems += _hidden_by_wads(found)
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

    def _file(self, path: str, place: Place | None, data: bytes, origin: Origin) -> Resource | Item:
        if place == (TOP, "PLAYPAL") and signature(data):  # a picture, which only GZDoom takes
            place = None
        by_path = Place(TOP, upper_name(path))
        item = item_at(path, origin.file, self._game, data, place or by_path)
        kind, prefix = item.kind, (item.options.range or "") if place else FILES
        if kind == "textures":  # GZDoom draws these as they are, with no table
            kind, prefix = "lumps", TEXTURE_IMAGES
        resource = Resource(kind, item.name, data, origin, prefix, path=path, is_finished=True)
        seen = place or place_of(split_filter(path)[1]) or by_path
        is_native, is_art = self._target.image_files, self._is_art(path, seen, data)
        is_art = is_art or self._needs_righting(path, seen, data)
        if is_native and self._rules.is_empty and not is_art:
            return resource
        like = _RANGE_ONLY.get(seen.folder) or KIND_FOLDERS.get(seen.folder, kind)
        if item.kind == "textures" and not is_native:
            kind, like, prefix = "textures", "textures", ""
        importer = media_importer(like, path, data)
        options = self._options(importer, path, seen, origin)
        options = without_idle_edits(structs.replace(item, options=options), self._source)
        if not importer.function:
            importer = editor_for(like, data, options) or importer
        if is_native and not is_art and only_nudges(options) and signature(data) == "png":
            return adjusted(resource, options)
        is_asked = options != NO_OPTIONS or is_art or bool(place and not is_native)
        if not importer.function or not is_asked or options == Options(format="keep"):
            return adjusted(resource, options)
        has_none = "offset" in importer.options and lacks_offset(data) and not picture_size(data)
        if has_none and self._is_placed(path, seen):
            options = Options(offset=(0, 0)).overlaid(options)
        options = structs.replace(options, range=prefix or None)
        return structs.replace(item, kind=kind, importer=importer, options=options, path=path)

    def _is_art(self, path: str, seen: Place, data: bytes) -> bool:
        """Whether it may lack its offset or its holes. Other formats than PNG have no offset."""
        if not self._folder or seen.folder not in PICTURE_FOLDERS or split_filter(path)[0]:
            return False
        if self._folder.is_finished(seen.folder, seen.name):
            return False
        if signature(data) == "png":  # one too large to read can only be a sky or the like
            return int.from_bytes(data[16:20]) * int.from_bytes(data[20:24]) <= MAX_IMAGE_PIXELS
        if split_path(path)[2].lower() not in DRAWN or picture_size(data):
            return False
        is_stock = self._base is not None and seen.name in self._base.own_names
        has_offset = seen.folder == "sprites" or (seen.folder == "graphics" and is_stock)
        return has_offset and not self._is_placed(path, seen)

    def _needs_righting(self, path: str, seen: Place, data: bytes) -> bool:
        """Whether it is a photograph whose tags say how to show it, which the engine ignores."""
        if not self._folder or seen.folder not in (*PICTURE_FOLDERS, "flats"):
            return False
        kind = image_format(data)
        if kind == "png" and not precedes_pixels(data, b"eXIf"):
            return False
        if kind not in ("png", "jpeg", "webp") or split_filter(path)[0]:
            return False
        from wadpipe.convert.image.viewing import needs_righting

        return not self._folder.is_finished("textures", seen.name) and needs_righting(data)

    def _is_placed(self, path: str, seen: Place) -> bool:
        """Whether a picture with no offset is meant to have none."""
        if not self._folder or seen.folder in _RANGE_ONLY:
            return True
        return self._folder.is_placed(seen.folder, path, seen.name)

    def _maps(self, path: str, name: str, data: bytes, origin: Origin) -> Iterator[Resource]:
        wad = decode_wad(data, origin.file)
        lumps = wad.lumps
        options = self._options(IMPORTERS["map wad"], path, Place(MAPS, name), origin)
        if options == NO_OPTIONS and self._target.builds_nodes:
            options = Options(nodes="never")
        spans = map_spans(lumps)
        if not spans:
            yield Resource("lumps", upper_name(path), data, origin, FILES, path=path)
        # The engine reads only a file's first map, so an author's WAD of several is split.
        is_split = self._folder and len(spans) > 1
        for span in spans if is_split else spans[:1]:
            marker, *rest = (
                Lump(upper_name(x.name), x.data) for x in lumps[span.start : span.stop]
            )
            level = Resource(
                "maps", marker.name, marker.data, origin, "", tuple(rest), options=options
            )
            if self._folder:
                level = with_companions(level, Archive.of(wad, origin.file, self._base).resources)
            yield level if is_split else structs.replace(level, name=name, path=path, file=data)


def _hidden_by_wads(found: list[Resource | Item]) -> Iterator[Diagnostic]:
    """A WAD at the top loads after the PK3, so an old copy of the mod would undo the new one."""
    wads = [x for x in found if isinstance(x, Resource) and is_embedded(x.path)]
    files = {(x.kind, x.name): x for x in found if x.name not in CUMULATIVE} if wads else {}
    for wad in wads:
        with suppress(FormatError):  # a check reports that
            lumps = Archive.of(Wad.decode(wad.data), wad.origin.file).resources
            if hidden := [files[x.kind, x.name].path for x in lumps if (x.kind, x.name) in files]:
                yield error(
                    rules.DUPLICATE_NAME,
                    f"this WAD would take the place of {listed(hidden, 4)}",
                    wad.origin,
                    why="the engine loads a WAD at the top of a PK3 after all its other files",
                    fix=("move the WAD away, or `exclude` it", "delete the files that it hides"),
                )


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
