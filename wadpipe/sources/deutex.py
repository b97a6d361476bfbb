"""The files that a wadinfo.txt lists. It gives no suffixes, so they are tried in DeuTex's order."""

import os
from collections.abc import Iterable, Iterator, Sequence

from wadpipe.formats.names import name_from_stem
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.hints import nearest
from wadpipe.model.recipe import Listed
from wadpipe.model.resource import Kind
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import IMAGES, Item, Road, road_for, split_suffix, suffixes_of
from wadpipe.sources.paths import locate

_FIRST: dict[Kind, tuple[str, ...]] = {
    "maps": (".wad",),
    "lumps": (".lmp", *IMAGES),
    "textures": (".txt",),
    "sounds": (".txt", ".wav"),
    "music": (".mus", ".mid"),
}


class DeutexTree:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._folders: dict[str, tuple[str, dict[str, tuple[str, Road]]]] = {}

    def items(self, entries: Sequence[Listed], problems: list[Diagnostic]) -> Iterator[Item]:
        for entry in entries:
            if entry.repeat:
                yield Item(entry.kind, entry.name, "repeat", entry.path.origin, "", duplicate=True)
            elif item := self._item(entry.kind, entry.path.folder, entry.path.text, entry.name):
                item.options, item.table = entry.options, entry.table
                yield item
            else:
                problems.append(self._missing(entry))

    def unlisted_patches(self, root: str, names: Iterable[str]) -> Iterator[Item]:
        """DeuTex takes a texture's patch from patches/ even when [patches] does not list it."""
        folder = os.path.join(root, "patches")
        return filter(None, (self._item("patches", folder, name, name) for name in names))

    def _item(self, kind: Kind, folder: str, stem: str, name: str) -> Item | None:
        prefix, files = self._folders.get(folder) or self._index(kind, folder)
        found = files.get(name_from_stem(stem))
        if found is None:
            return None
        file, road = found
        return Item(kind, name, road, Origin(prefix + file), file, duplicate=True, is_named=True)

    def _index(self, kind: Kind, folder: str) -> tuple[str, dict[str, tuple[str, Road]]]:
        """The best file for each stem."""
        order = dict.fromkeys([*_FIRST.get(kind, ()), *suffixes_of(kind), ".lmp", ".wad"])
        by_suffix: dict[str, dict[str, str]] = {suffix: {} for suffix in order}
        found = locate(self._inputs, os.path.normpath(folder))
        for file, is_folder in self._inputs.scan(found).items() if found else ():
            stem, suffix = split_suffix(file)
            if suffix in by_suffix and not is_folder:
                by_suffix[suffix][name_from_stem(stem)] = file
        files: dict[str, tuple[str, Road]] = {}
        for suffix in reversed(order):
            road = _road(kind, suffix)
            files |= {stem: (file, road) for stem, file in by_suffix[suffix].items()}
        self._folders[folder] = os.path.join(found or folder, ""), files
        return self._folders[folder]

    def _missing(self, entry: Listed) -> Diagnostic:
        prefix, files = self._folders[entry.path.folder]
        guess = nearest(entry.path.text, files)
        example = prefix + entry.path.text + _FIRST.get(entry.kind, IMAGES)[0]
        return error(
            "missing-file",
            f"there is no file for {entry.name}, such as {example}",
            entry.path.origin,
            why="a build with an input left out would be silently incomplete",
            fix=f"did you mean {files[guess][0]}?"
            if guess
            else "put the file there, or remove the line",
        )


def _road(kind: Kind, suffix: str) -> Road:
    if suffix == ".wad" and kind != "maps":
        return "lump"
    if kind == "lumps" and suffix in IMAGES:
        return "screen"
    return road_for(kind, suffix) or "raw"
