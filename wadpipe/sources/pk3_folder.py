"""Which files of a PK3's source folder belong to the mod, and which are its author's own."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import BinaryIO

from wadpipe.engine.limits import MAX_TEXT_BYTES
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import (
    FILTER,
    is_mod_file,
    is_read_by_name,
    split_filter,
    split_path,
    top_folder,
)
from wadpipe.formats.pk3.reading import is_release
from wadpipe.formats.pk3.usage import MEDIA_SUFFIXES, used_files
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error
from wadpipe.model.recipe import Source
from wadpipe.model.report import Explained
from wadpipe.model.resource import PICTURE_KINDS
from wadpipe.sources.editors import is_editors, passed_over
from wadpipe.sources.flattening import script_name
from wadpipe.sources.includes import find_include
from wadpipe.sources.inputs import Inputs, Unhashed, fold
from wadpipe.sources.paths import is_hidden, is_litter, is_litter_in_pk3, is_recipe, shelf_of, walk
from wadpipe.sources.private import (
    KEY,
    holds_key,
    is_split_script,
    is_within,
    outside_link,
    private_file,
    private_folder,
)
from wadpipe.sources.selection import Selection
from wadpipe.sources.strays import Stray, dangling, shelved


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
            elif not self._is_projects(path):
                paths.append(path)
        self._strays += [shelved(self._prefix + shelf, held) for shelf, held in shelves.items()]
        return paths

    def _is_projects(self, path: str) -> bool:
        if "/" in path and not path.lower().endswith((".zip", ".html")):
            return False  # without opening every file
        # Off the record, as a file that is left out must not be in a release's manifest.
        with suppress(WadpipeError):
            return Unhashed().parse(self._file(path), "this file", partial(is_projects, path))
        return False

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
        ordinary, suspects, drawings = [], {}, self._editors_sources(paths)
        for path in paths:
            file, name = self._file(path), path.rpartition("/")[2]
            reason = None if is_split_script(split_filter(path)[1]) else private_file(name)
            if fold(path) in self._kept:
                ordinary.append(path)
            elif os.path.islink(file) and not self._may_follow(path):
                continue
            elif self._is_key(path):
                self._leave_out(path, KEY)
            elif reason and path not in drawings:
                suspects[path] = reason
            else:
                ordinary.append(path)
        if not suspects:
            return ordinary
        # Only its name speaks against such a file, and the game may well use it.
        used = used_files([*ordinary, *suspects], self._script, suspects=suspects)
        for path, reason in suspects.items():
            if path in used:
                ordinary.append(path)
            elif not self._is_excluded(path):
                self._leave_out(path, reason)
        return ordinary

    def _editors_sources(self, paths: list[str]) -> set[str]:
        """The editors' files that are converted, and so never handed out themselves."""
        sources: set[str] = set()
        for kind in PICTURE_KINDS if any(map(is_editors, paths)) else ():
            files = {x: self._file(x) for x in paths if top_folder(x) == kind}
            sources |= set(filter(is_editors, files)) - passed_over(kind, files, self._strays)
        return sources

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


def has_scripts(root: str, inputs: Inputs, others: Callable[[], Sequence[str]]) -> bool:
    """Whether a script lies at its top, that is none of the `others`, or it has `filter/`."""
    # Off the record, so that a neighbour such as build/ comes and goes without a rebuild.
    names = [x for x, is_folder in Inputs().scan(root).items() if is_folder is False]
    names = [x for x in names if script_name(x) and not is_litter(x)]
    for script in SCRIPTS:
        inputs.scan(root, f"{script}*")
    if any(inputs.scan(root, FILTER).values()) or _includes_by_path(root, inputs):
        return True
    taken = set(map(os.path.realpath, others())) if names else ()
    return any(os.path.realpath(os.path.join(root, x)) not in taken for x in names)


def _includes_by_path(root: str, inputs: Inputs) -> bool:
    """Whether a script in lumps/ includes one of the folder's files as it would in a PK3."""
    folders = [
        os.path.join(root, x) for x, is_folder in inputs.scan(root, "lumps").items() if is_folder
    ]
    for file in (os.path.join(x, path) for x in folders for path in walk(inputs, x)):
        name = script_name(os.path.basename(file))
        if name and SCRIPTS[name].language.include:
            with suppress(WadpipeError):  # taking the file in reports that
                paths = (x.path for x in includes(inputs.read(file), name) if "/" in x.path)
                if any(find_include(path, [root], inputs) for path in paths):
                    return True
    return False


def _is_unlisted(name: str) -> bool:
    """Litter that is not worth a line in the report."""
    return is_litter_in_pk3(name) and (is_hidden(name) or not private_file(name))


def is_projects(path: str, stream: BinaryIO) -> bool:
    """A recipe or its schema, a PK3 that was built beside them, a release or a preview."""
    if path.lower().endswith(".html"):
        return b'<meta name="generator" content="wadpipe ' in stream.read(1024)
    if path.lower().endswith(".zip"):
        return is_release(stream)
    if "/" in path:
        return False
    if path.lower().endswith((".yaml", ".yml")) and not is_recipe(path):
        return any(line.startswith(b"wadpipe:") for line in stream)
    return is_recipe(path) or path == "wadpipe.schema.json" or is_pk3(path)
