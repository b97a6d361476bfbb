"""A recipe's sources for the loose files that WadMerge would store."""

import posixpath
from typing import Any

from wadpipe.convert.importers import IMAGES, Importer
from wadpipe.engine.games import DOOM2
from wadpipe.formats.names import name_fault
from wadpipe.formats.scripts.texturetext import parse_textures
from wadpipe.loaded.ranges import parse_marker
from wadpipe.model.resource import KIND_FOLDERS, LOOSE, SPACES, Kind
from wadpipe.pipeline.init.doommake_steps import DoomMakeProject
from wadpipe.recipe.doommake.wadmerge import Step, lump_name
from wadpipe.sources.content import importer_by_content, is_lump_of
from wadpipe.sources.dimgconv import METADATA
from wadpipe.sources.items import Item, file_item, split_suffix
from wadpipe.sources.paths import is_junk

Keys = dict[str, Any]  # of one source
Place = tuple[str, str]  # a space, and a name in it


class FileSource:
    """Whole folders, so that new files need no edit; and by name, the files that need one."""

    def __init__(self, project: DoomMakeProject, shared: Keys) -> None:
        self._project = project
        self._shared = shared
        self._listed: dict[Kind, list[str | dict[str, str]]] = {}
        self._options: dict[str, Keys] = {}
        # Under each of DoomMake's names: the last file, with the kind that it can be listed as.
        self._last: dict[Place, tuple[Kind, str]] = {}
        self._taken: dict[Place, list[tuple[Item, Place | None]]] = {}  # under wadpipe's names
        self._by_hand: set[Place] = set()
        self._kept: set[str] = set()
        self._patches: set[str] = set()  # those that the definitions use

    def add_definitions(self, path: str) -> None:
        definitions, mistakes = parse_textures(self._project.text(path))
        if definitions or mistakes:  # the template's texture2.txt is all comments
            self._listed.setdefault("textures", []).append(path)
        self._patches.update(each.patch for x in definitions for each in x.texture.patches)
        self._last |= {("textures", x.texture.name): ("textures", path) for x in definitions}

    def add_file(self, step: Step, kind: Kind, path: str) -> None:
        name = step.name or lump_name(split_suffix(path)[0], step.letters)
        item = file_item(kind, path, path, DOOM2)
        if name_fault(name):
            self._project.remark(path, f"it is left out, as `{name}` cannot be a lump's name")
            return
        self._listed.setdefault(kind, []).append(path if item.name == name else {name: path})
        self._note(file_item(kind, path, path, DOOM2, name), name, step, path)

    def add_folder(self, step: Step, kind: Kind, folder: str, files: list[str]) -> list[str]:
        """Returns the WADs among its files, which WadMerge opens."""
        wads = [x for x in files if split_suffix(x)[1] == ".wad"]
        if any(x not in wads and not is_skipped(x, folder) for x in files):
            self._listed.setdefault(kind, []).append(folder)
        else:
            files = [x for x in files if x not in wads]
        for path in files:
            item = file_item(kind, path, path, DOOM2)
            if path in wads and is_skipped(path, folder):
                continue
            if path in wads:
                self._taken.setdefault((SPACES[kind], item.name), []).append((item, None))
            elif not (step.converted and posixpath.basename(path).lower() == METADATA):
                self._note(item, lump_name(split_suffix(path)[0], step.letters), step, folder)
        return wads

    def _note(self, item: Item, name: str, step: Step, listed: str) -> None:
        path, kind, space = item.label, item.kind, SPACES[item.kind]
        data = self._project.inputs.read(self._project.find(path) or path)
        suffix = split_suffix(path)[1]
        importer = item.importer or importer_by_content(kind, data, suffix)
        place: Place | None = space, name
        is_listed = path == listed or not is_skipped(path, listed)
        if name_fault(name) or parse_marker(name, b"data") or (not importer and space != LOOSE):
            why = f"`{name}` cannot be a lump's name" if importer else f"it is none of the {kind}"
            if importer and not data and not name_fault(name):
                why = "wadpipe writes the markers itself"
            self._project.remark(path, f"it is left out, as {why}")
            place = None
        elif not importer or (kind == "music" and item.name != name and len(item.name) <= 8):
            kind = "lumps"  # which stores any file, under any name
        elif not step.converted and _would_convert(importer) and not is_lump_of(kind, data, suffix):
            self._options |= {listed: {"format": "keep"}} if is_listed else {}
            self._kept.add(path)
        elif step.converted and _would_convert(importer) and is_listed:
            self._options[listed] = {"format": "doom"}
        if (
            step.converted
            and kind == "lumps"
            and suffix in IMAGES
            and importer
            and not importer.names
        ):
            self._project.remark(path, "it is stored as an image; give its mode in a dimgconv.txt")
        if is_listed:
            self._taken.setdefault((space, item.name), []).append((item, place))
        elif place:
            self._by_hand.add(place)
        if place:
            if place in self._last:
                self._project.remark(self._last[place][1], f"{name} comes from {path} instead")
            if place in self._last or item.name != name or kind != item.kind:
                self._by_hand.add(place)
            self._last[place] = kind, path

    def sources(self, *, converts_by_default: bool) -> list[Keys]:
        excluded: list[str] = []
        by_hand = set(self._by_hand)
        for (_, name), files in self._taken.items():
            if any(place is None or place in self._by_hand for _, place in files):
                excluded += dict.fromkeys(f"{item.kind}/{name}" for item, _ in files)
                by_hand.update(place for _, place in files if place)
        idle = {"format": "doom"} if converts_by_default else None
        options = {path: keys for path, keys in self._options.items() if keys != idle}
        main: Keys = {kind: x[0] if len(x) == 1 else x for kind, x in self._listed.items()}
        named: Keys = {}
        for (_, name), (kind, path) in ((x, y) for x, y in self._last.items() if x in by_hand):
            entry = {"file": path, "format": "keep"} if path in self._kept else path
            named.setdefault(kind, {})[name] = entry
        # WadMerge names the patch of a texture's image after it, so a definition can use that too.
        for name in sorted(self._patches):
            if ("textures", name) in self._taken and (LOOSE, name) not in self._last:
                named.setdefault("patches", {})[name] = self._taken["textures", name][-1][0].label
        more = {"exclude": excluded, "options": options}
        sources = [main and main | {key: x for key, x in more.items() if x}, named]
        return [each | self._shared for each in sources if each]


def is_skipped(path: str, folder: str) -> bool:
    """Whether listing the folder would pass over this file, as a README or a backup."""
    return any(map(is_junk, path.removeprefix(f"{folder}/").split("/")))


def loose_kind(step: Step) -> Kind:
    """For a folder outside every range."""
    names = step.path.lower().split("/")
    kinds = [KIND_FOLDERS[x] for x in names if x in ("graphics", "sounds", "music")]
    if kinds:
        return kinds[-1]
    return "graphics" if step.converted and not {"palettes", "colormaps"} & {*names} else "lumps"


def _would_convert(importer: Importer) -> bool:
    return bool(importer.function) and "format" in importer.options
