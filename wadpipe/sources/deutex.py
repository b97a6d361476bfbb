"""The files that a wadinfo.txt lists. It gives no suffixes, so they are tried in DeuTex's order."""

import os
from collections.abc import Iterable, Iterator, Sequence

from wadpipe.convert.importers import IMAGES, IMPORTERS, Importer, importer_for, stored, suffixes_of
from wadpipe.engine.games import GAMES
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.names import NAME_LENGTH, name_from_stem
from wadpipe.formats.wad import Lump
from wadpipe.loaded.ranges import MARKER, RANGE_KINDS, Outline, parse_marker
from wadpipe.model.diagnostic import Diagnostic, Origin, gives_up
from wadpipe.model.recipe import Listed
from wadpipe.model.resource import Kind
from wadpipe.model.wording import nearest
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.paths import locate, missing_input

_PICTURES = (".ppm", ".bmp", ".png", ".gif")
_FIRST: dict[Kind, tuple[str, ...]] = {
    "maps": (".wad",),
    "lumps": (".lmp", *_PICTURES, *IMAGES),
    "textures": (".txt",),
    "sounds": (".txt", ".wav"),
    "music": (".mus", ".mid"),
}
_KEPT = (".jpeg", ".jpg", ".png")
_Index = tuple[str, dict[str, tuple[str, str]]]  # a folder, and each stem's best file and suffix
_OLD_SPELLING = str.maketrans("[\\]", "$@#")  # of the arch-vile's frames, before DeuTex 5


class DeutexTree:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._folders: dict[tuple[str, bool], _Index] = {}

    def items(self, entries: Sequence[Listed], problems: list[Diagnostic]) -> Iterator[Item]:
        # DeuTex has no section for colormaps, so people write C_START under [lumps].
        names = [entry.name for entry in entries]
        outline = Outline(names, [Lump("")] * len(names), VANILLA)
        begun: set[Kind] = set()
        for entry, inside in zip(entries, outline.ranges, strict=True):
            if inside == MARKER and parse_marker(entry.name, b"data"):
                continue
            is_first = entry.kind not in begun
            begun.add(entry.kind)
            if item := self._listed(entry, is_first):
                if inside in RANGE_KINDS and entry.kind == "lumps" and not entry.options.range:
                    item.kind = RANGE_KINDS[inside]
                    if item.kind == "colormaps" and item.importer is IMPORTERS["rows"]:
                        item.importer = IMPORTERS["colormap"]
                yield item
            else:
                problems.append(self._missing(entry))
                if gives_up(problems, entry.path.origin.file):
                    return

    def unlisted_patches(self, root: str, names: Iterable[str]) -> Iterator[Item]:
        """DeuTex takes a texture's patch from patches/ even when [patches] does not list it."""
        folder = os.path.join(root, "patches")
        return filter(None, (self._item("patches", folder, name, name) for name in names))

    def _listed(self, entry: Listed, is_first: bool) -> Item | None:
        kind, path, is_kept = entry.kind, entry.path, entry.options.format == "keep"
        # With nothing above it, `*` gives an empty lump; or in a range, the entry's own file.
        if entry.repeat and not (is_first and kind in RANGE_KINDS.values()):
            importer = stored(kind) if is_first else IMPORTERS["repeat"]
            return Item(kind, entry.name, importer, path.origin, "", data=b"", duplicate=True)
        if item := self._item(kind, path.folder, path.text, entry.name, is_kept):
            item.options, item.table = entry.options, entry.table
            if entry.options.range and split_suffix(item.label)[1] in IMAGES:  # under [tx_start]
                item.importer = IMPORTERS["lump" if is_kept else "graphic"]
        return item

    def _item(
        self, kind: Kind, folder: str, stem: str, name: str, is_kept: bool = False
    ) -> Item | None:
        prefix, files = self._folders.get((folder, is_kept)) or self._index(kind, folder, is_kept)
        stem = name_from_stem(stem)
        found = files.get(stem) or files.get(stem[:NAME_LENGTH])
        if not (found := found or files.get(stem.translate(_OLD_SPELLING))):
            return None
        file, suffix = found
        importer = _importer(kind, suffix, name)
        return Item(
            kind, name, importer, Origin(prefix + file), file, duplicate=True, is_named=True
        )

    def _index(self, kind: Kind, folder: str, is_kept: bool) -> _Index:
        first = (*(_KEPT if is_kept else ()), *_FIRST.get(kind, _PICTURES))
        order = dict.fromkeys([*first, *suffixes_of(kind), ".wad"])
        by_suffix: dict[str, dict[str, str]] = {suffix: {} for suffix in order}
        found = locate(self._inputs, os.path.normpath(folder))
        for file, is_folder in self._inputs.scan(found).items() if found else ():
            stem, suffix = split_suffix(file)
            if suffix in by_suffix and not is_folder:
                by_suffix[suffix][name_from_stem(stem)] = file
        files: dict[str, tuple[str, str]] = {}
        for suffix in reversed(order):
            files |= {stem: (file, suffix) for stem, file in by_suffix[suffix].items()}
        self._folders[folder, is_kept] = os.path.join(found or folder, ""), files
        return self._folders[folder, is_kept]

    def _missing(self, entry: Listed) -> Diagnostic:
        prefix, files = self._folders[entry.path.folder, entry.options.format == "keep"]
        guess = nearest(entry.path.text, files)
        suffixes = IMAGES if entry.options.range else _FIRST.get(entry.kind, IMAGES)
        example = prefix + entry.path.text + suffixes[0]
        what = f"there is no file for {entry.name}, such as {example}"
        fix = "put the file there, or remove the line"
        if guess:
            fix = f"did you mean {files[guess][0]}?"
        return missing_input(what, entry.path.origin, fix)


def _importer(kind: Kind, suffix: str, name: str) -> Importer:
    if suffix == ".wad" and kind != "maps":
        return IMPORTERS["lump of wad"]
    importer = importer_for(kind, suffix, name) or stored(kind)
    if kind == "lumps" and suffix in IMAGES and not importer.names:
        return IMPORTERS["screen" if any(x.is_raw(name) for x in GAMES.values()) else "rows"]
    return importer
