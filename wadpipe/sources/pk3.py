"""A folder or an archive as a source for a PK3. Every file keeps its path and its bytes.

A file is converted only if an option asks for that, or if the target could not read it.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from msgspec import structs

from wadpipe.convert.importers import IMPORTERS, Importer, importer_for, stored, usual
from wadpipe.engine.limits import MAX_TEXT_BYTES
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import (
    MAPS,
    NAMESPACES,
    TOP,
    Place,
    is_mod_file,
    is_read_by_name,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.pk3.usage import MEDIA_SUFFIXES, used_files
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
from wadpipe.model.recipe import Source
from wadpipe.model.report import Explained
from wadpipe.model.resource import FILES, KIND_FOLDERS, Kind, Resource, with_companions
from wadpipe.sources.inputs import Inputs, Unhashed, fold
from wadpipe.sources.items import Item
from wadpipe.sources.opening import adjusted, decode_wad
from wadpipe.sources.options import OptionRules
from wadpipe.sources.paths import is_hidden, is_litter, is_recipe, shelf_of, walk
from wadpipe.sources.private import (
    KEY,
    holds_key,
    is_within,
    outside_link,
    private_file,
    private_folder,
    private_path,
)
from wadpipe.sources.selection import Selection
from wadpipe.sources.strays import Stray, dangling, shelved

_FOREIGN = (".ppm", ".pgm", ".pbm", ".pnm")  # images that no engine draws
_RANGE_ONLY: dict[str, Kind] = {"textures": "patches", "hires": "patches", "voices": "sounds"}


class Pk3Folder:
    """The files of a source folder that belong to the mod."""

    def __init__(
        self, root: str, source: Source, selection: Selection, inputs: Inputs, strays: list[Stray]
    ) -> None:
        self.left_out: list[Explained] = []  # the private files, for the report
        self._root = root
        self._prefix = "" if root == "." else os.path.join(root, "")
        self._selection = selection
        self._inputs = inputs
        self._strays = strays
        # Only its whole path keeps a private file, so that `keep: data` lets no key through.
        self._kept = {fold(word.text.replace("\\", "/")).strip("/") for word in source.keep}
        self._project = [inputs.real(root)]
        if source.folder:
            self._project.append(inputs.real(source.folder.folder or "."))
        self._links: list[Diagnostic] = []

    def files(self, own: Sequence[str]) -> dict[str, str]:
        """Each file's place on disk, by its path. `own` has the outputs, cache and recipes."""
        paths = self._without_private(self._walk(own))
        if self._links:
            raise WadpipeError(*self._links)
        if not paths:
            what = f"{self._root} is not a folder with any files"
            why, fix = "there is nothing to put in the PK3", "name the mod's folder"
            raise WadpipeError(error(rules.EMPTY_SOURCE, what, self._root, why=why, fix=fix))
        return {path: self._file(path) for path in paths}

    def _file(self, path: str) -> str:
        return self._prefix + path.replace("/", os.sep)

    def _leave_out(self, path: str, reason: str) -> None:
        self.left_out.append(Explained("lumps", path, Origin(self._root), f"private, as {reason}"))

    def _walk(self, own: Sequence[str]) -> list[str]:
        home = os.path.join(os.path.realpath(self._root), "")
        inside = [x.removeprefix(home) for x in map(os.path.realpath, own) if x.startswith(home)]
        skipped = {fold(path.replace(os.sep, "/")) for path in inside}
        skipped = {x for x in skipped if not (is_mod_file(f"{x}/") and "/" not in x)} | {".wadpipe"}
        # Off the record, as hidden files come and go without a rebuild.
        for name, is_folder in Inputs().scan(self._root, ".*").items():
            if reason := private_folder(name) if is_folder else private_file(name):
                self._leave_out(name, reason)
        paths, shelves = [], dict[str, list[str]]()
        shelf_above = cache(partial(shelf_of, skip=is_litter))
        found = walk(self._inputs, self._root, _is_unlisted, skipped, self._enters)
        for path, is_folder in found.items():
            file = self._prefix + path
            if shelf := shelf_above(path[: path.rfind("/") + 1]):
                shelves.setdefault(shelf, []).append(file)
            elif is_folder is None:
                self._strays.append(dangling(file))
            elif not _is_projects(path, partial(_read_unrecorded, file)):
                paths.append(path)
        self._strays += [shelved(self._prefix + shelf, held) for shelf, held in shelves.items()]
        return paths

    def _enters(self, path: str) -> bool:
        if fold(path) in self._kept:
            return True
        folder = self._file(path)
        with suppress(OSError):  # the walk reports a folder that cannot be listed
            if reason := private_folder(path.rpartition("/")[2], os.listdir(folder)):
                self._is_excluded(path)  # so that a word for it has matched
                self._leave_out(f"{path}/", reason)
                return False
        return bool(shelf_of(f"{path}/", is_litter)) or self._may_follow(path)

    def _is_excluded(self, path: str) -> bool:
        exclude = self._selection.exclude
        return bool(exclude) and any(
            exclude.match("lumps", upper_name(x), x) for x in (path, f"{path}/*")
        )

    def _may_follow(self, path: str) -> bool:
        """Whether this file or folder is really in the project, and in no private part of it."""
        parts = fold(path).split("/")
        if any("/".join(parts[: at + 1]) in self._kept for at in range(len(parts))):
            return True
        real = self._inputs.real(self._file(path))
        home = next((x for x in self._project if is_within(real, [x])), None)
        if home is None:
            if not self._is_excluded(path):
                other_way = f"add `{path}` to `keep`"
                self._links.append(outside_link(self._file(path), self._inputs, other_way))
            return False
        target = os.path.relpath(real, home).replace(os.sep, "/")
        if target != path and any(x != "." and is_hidden(x) for x in target.split("/")):
            self._leave_out(path, "a link to a hidden file")
            return False
        return True

    def _without_private(self, paths: list[str]) -> list[str]:
        ordinary, suspects = [], {}
        for path in paths:
            file, name = self._file(path), path.rpartition("/")[2]
            reason = private_file(name)
            if reason and is_litter(name):
                self._leave_out(path, reason)
            elif fold(path) in self._kept:
                ordinary.append(path)
            elif os.path.islink(file) and not self._may_follow(path):
                continue
            elif self._is_key(path):
                self._leave_out(path, KEY)
            elif reason:
                suspects[path] = reason
            else:
                ordinary.append(path)
        if not suspects:
            return ordinary
        # Only its name speaks against such a file, and the game may well use it.
        used = used_files([*ordinary, *suspects], self._script)
        for path, reason in suspects.items():
            if path in used:
                ordinary.append(path)
            elif not self._is_excluded(path):
                self._leave_out(path, reason)
        return ordinary

    def _is_key(self, path: str) -> bool:
        if not holds_key(self._script(path)):
            return False
        self._inputs.digest(self._file(path))  # it may be edited into something else
        return True

    def _script(self, path: str) -> bytes:
        """A file's bytes if it could be text. The build reads it again, and reports any fault."""
        if split_path(path)[2].lower() in MEDIA_SUFFIXES and not is_read_by_name(path):
            return b""
        with suppress(WadpipeError):
            return Unhashed().read(self._file(path), MAX_TEXT_BYTES)
        return b""


def _is_unlisted(name: str) -> bool:
    """Litter that is not worth a line in the report."""
    return is_litter(name) and (is_hidden(name) or not private_file(name))


def _read_unrecorded(file: str) -> bytes:
    """A file that is left out must not be in a release's manifest."""
    return Inputs().read(file)


def _is_projects(path: str, read: Callable[[], bytes]) -> bool:
    """A recipe or its schema, a PK3 that was built beside them, or a release."""
    if "/" in path and not path.endswith(".zip"):
        return False
    with suppress(WadpipeError):
        if path.endswith(".zip"):
            return b"manifest.json" in read()[-64:]  # the last file that a release lists
        if path.lower().endswith((".yaml", ".yml")) and not is_recipe(path):
            return any(line.startswith(b"wadpipe:") for line in read().splitlines())
    return is_recipe(path) or path == "wadpipe.schema.json" or is_pk3(path)


def is_kept_from_folder(path: str, data: bytes) -> bool:
    """Whether a source folder with this file gives a PK3 with this same file."""
    if any(map(is_litter, path.split("/"))) or _is_projects(path, lambda: data):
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
