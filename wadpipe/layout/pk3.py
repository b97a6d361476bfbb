"""Lay a mod's contents out as a PK3's files, under paths that make the engine find each one.

The engine orders files by path, so where order matters it is spelled in the paths: for scripts that
are read one after another, for namesakes, and for the frames of an animation.
"""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.animations import Surface
from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.pk3.paths import (
    MAPS,
    NAMESPACES,
    TOP,
    Place,
    free_path,
    path_after,
    path_key,
    place_of,
    split_path,
)
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Lump, Wad
from wadpipe.layout.contents import Contents
from wadpipe.layout.ordering import Order
from wadpipe.layout.wad import LaidOut
from wadpipe.loaded.pk3 import is_cumulative, map_spans, pk3_directory
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Entry
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import ACS_LIBRARIES, FILES, Resource

_FOLDERS = {prefix: folder for folder, prefix in NAMESPACES.items() if prefix}
_SUFFIXES = {"jpeg": ".jpg", "midi": ".mid", "module": ".mod"} | {
    name: f".{name}" for name in ("png", "gif", "mus", "ogg", "flac", "mp3", "wav")
}
_SURFACES: dict[str, Surface] = {"flats": "flats", "textures": "textures"}
_IN_WADS = "lumps.wad"


def lay_out(mod: Mod, recipe: Recipe, file: str) -> LaidOut:
    contents, files = Contents(mod, recipe), _Files(mod)
    resources = [each for section in contents.sections for each in section.resources]
    for each in resources:
        if each.range == FILES:
            files.put(each.path, each)
    lumps = [(each, _path_of(each)) for each in resources if each.range != FILES]
    files.put_lumps([each for each, path in lumps if path], [path for _, path in lumps if path])
    if rest := [each for each, path in lumps if not path]:
        wad = Resource("lumps", "", _wad_of(rest), Origin(recipe.file))
        files.put(free_path(_IN_WADS, files.held) if _IN_WADS in files.held else _IN_WADS, wad)
    directory = structs.replace(
        pk3_directory(file, [files.held[key] for key in sorted(files.held)]),
        magic="IWAD" if mod.whole_game else "PWAD",
        texture_origins={name: each.origin for name, each in mod.own("textures").items()},
    )
    return LaidOut(directory, contents.diagnostics, contents.borrowed)


class _Files:
    def __init__(self, mod: Mod) -> None:
        self._mod = mod
        self.held: dict[str, Entry] = {}
        self._namesakes: dict[Place | None, list[str]] = {}

    def put(self, path: str, x: Resource) -> None:
        data = _map_file(x) if x.kind == "maps" else x.data
        about = x.origin, x.kind, x.origin.file == self._mod.iwad, x.converted
        self.held[key := path_key(path)] = Entry(path, data, *about, excerpts=x.excerpts)
        self._namesakes.setdefault(place_of(path), []).append(key)

    def put_lumps(self, lumps: Sequence[Resource], paths: list[str]) -> None:
        """In order, each where it hides the namesakes that came before it."""
        self._order_frames(lumps, paths)
        for each, path in zip(lumps, paths, strict=True):
            place = place_of(path)
            assert place
            if rivals := self._namesakes.get(place):
                if each.path and path_key(path) not in self.held and not is_cumulative(place):
                    self.put(path, each)  # a script may name it by this path
                if not is_cumulative(place) and self.held[max(rivals)].data == each.data:
                    continue
                path = path if place.folder == MAPS else path_after(path, rivals)
            self.put(path, each)

    def _order_frames(self, lumps: Sequence[Resource], paths: list[str]) -> None:
        """An animation is whatever lies between its ends, so its frames must sort together."""
        for folder, surface in _SURFACES.items():
            if not self._mod.animations.frames(surface):
                continue
            inside = [
                at for at, path in enumerate(paths) if path_key(path).startswith(f"{folder}/")
            ]
            numbers = {
                lumps[at].name: at for at in sorted(inside, key=lambda x: path_key(paths[x]))
            }
            order, moved = Order(numbers), set[str]()
            for frames in sorted(self._mod.animations.frames(surface), key=len, reverse=True):
                if (
                    numbers.keys() >= set(frames)
                    and moved.isdisjoint(frames)
                    and not order.holds(frames)
                ):
                    moved.update(frames)
                    for n, name in enumerate(frames):
                        file = paths[numbers[name]].rpartition("/")[2]
                        paths[numbers[name]] = f"{folder}/{frames[0]}-frames/{n:04}/{file}"


def _place_for(x: Resource) -> Place:
    if x.range in _FOLDERS:
        return Place(_FOLDERS[x.range], x.name)
    if x.path and (place := place_of(x.path)) and not place.folder:
        return Place(TOP, x.name)
    return Place(TOP if x.kind == "lumps" else x.kind, x.name)


def _path_of(x: Resource) -> str:
    """Nothing, if no path gives the lump its name, or it means something only by its position."""
    if x.path and (given := place_of(x.path)) and given.name == x.name:
        return x.path
    place, stem = _place_for(x), x.name.replace("\\", "^")
    is_marker = x.kind == "lumps" and not x.data and x.name.endswith(("_S", "_E", "_START", "_END"))
    if is_marker or not x.name.isascii() or not x.name.isprintable() or "/" in x.name:
        return ""
    plain = ".txt" if not place.folder and x.name in SCRIPTS else ".lmp"
    suffix = ".wad" if x.kind == "maps" else _SUFFIXES.get(signature(x.data) or "", plain)
    folder = f"{place.folder}/".removeprefix("/")
    if x.range == ACS_LIBRARIES and x.converted:  # as compilers name their output
        stem, suffix = stem.lower(), ".o"
    if x.path:  # it has been renamed
        folder, _, suffix = split_path(x.path)
    return path if place_of(path := folder + stem + suffix) == place else ""


def _wad_of(resources: Sequence[Resource]) -> bytes:
    lumps: list[Lump] = []
    for x in resources:
        own = [Lump(x.name, x.data), *x.members]
        prefix = NAMESPACES.get(_place_for(x).folder)
        lumps += [Lump(f"{prefix}_START"), *own, Lump(f"{prefix}_END")] if prefix else own
    return Wad(tuple(lumps)).encode()


def _map_file(level: Resource) -> bytes:
    """The file that it came in, if the map is unchanged."""
    if not level.file:
        return Wad((Lump(level.name[:NAME_LENGTH], level.data), *level.members)).encode()
    lumps = Wad.decode(level.file).lumps
    span = map_spans(lumps)[0]
    marker, *members = lumps[span.start : span.stop]
    if [(upper_name(x.name), x.data) for x in members] == [(x.name, x.data) for x in level.members]:
        return level.file
    old, new = gl_marker(level.name), gl_marker(upper_name(marker.name))
    members = [Lump(new, x.data) if x.name == old else x for x in level.members]
    return Wad((*lumps[: span.start], marker, *members, *lumps[span.stop :])).encode()
