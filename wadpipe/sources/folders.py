"""The files of a source folder, and those that a recipe lists."""

import os
from collections.abc import Iterator

from wadpipe.engine.games import Game
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.recipe import Listed, PathRef
from wadpipe.model.resource import KIND_FOLDERS, KINDS
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, file_item
from wadpipe.sources.paths import Skip, expand, is_glob, is_junk, join, locate, missing, walk


def by_name(items: list[Item]) -> list[Item]:
    """Code-point order of lump names: the same on every file system and in every locale."""
    return sorted(items, key=lambda item: (item.name, item.label))


def find(ref: PathRef, inputs: Inputs) -> str:
    path = join(ref.folder, ref.text)
    if found := locate(inputs, path):
        return found
    raise WadpipeError(missing(inputs, path, ref.origin))


def folder_items(ref: PathRef, inputs: Inputs, game: Game) -> list[Item]:
    root = find(ref, inputs)
    found = [
        (kind, name)
        for spelling, kind in KIND_FOLDERS.items()
        for name, is_folder in inputs.scan(root, spelling).items()
        if is_folder
    ]
    if not found:
        raise WadpipeError(_no_kind_folders(root, ref))
    prefix = "" if root == "." else os.path.join(root, "")
    items = []
    for kind in KINDS:
        labels = [f"{n}/{x}" for k, n in found if k == kind for x in walk(inputs, prefix + n)]
        group = [file_item(kind, prefix + x.replace("/", os.sep), x, game) for x in labels]
        if kind == "maps":
            forks = (
                f"{n}/{x}" for k, n in found if k == kind for x in _mac_forks(prefix + n, inputs)
            )
            group += [file_item(kind, prefix + label, label, game) for label in forks]
        items += by_name(group)
    return items


def _mac_forks(folder: str, inputs: Inputs) -> Iterator[str]:
    """Off a Mac, a Wolfenstein scenario arrives as a hidden `._name`. So does Finder's litter."""
    for name, is_folder in inputs.scan(folder, "._*").items():
        if not is_folder and b"BRGR" in inputs.read(os.path.join(folder, name)):
            yield name


def _no_kind_folders(root: str, ref: PathRef) -> Diagnostic:
    return error(
        "empty-source",
        f"{root} is not a folder with any of {', '.join(f'{kind}/' for kind in KINDS)}",
        ref.origin,
        why="a source folder's files are found, and told apart, by those subfolders",
        fix="move the files into such subfolders, or start a project with `wadpipe init`",
    )


def listed_paths(ref: PathRef, inputs: Inputs, skip: Skip = is_junk) -> list[str]:
    """The files that a path, a folder or a glob stands for: at least one."""
    if is_glob(ref.text):
        paths = expand(inputs, ref.folder, ref.text, skip)
    elif inputs.probe(path := find(ref, inputs)) == "folder":
        paths = [os.path.join(path, os.path.normpath(each)) for each in walk(inputs, path, skip)]
    else:
        paths = [path]
    if not paths:
        why = "a build with an input left out would be silently incomplete"
        fix = "correct the path; it is relative to the recipe, and only *, ** and ? are wild"
        raise WadpipeError(
            error("missing-file", f"{ref.text} matches no files", ref.origin, why=why, fix=fix)
        )
    return paths


def listed_items(entry: Listed, inputs: Inputs, game: Game) -> list[Item]:
    ref = entry.path
    paths = listed_paths(ref, inputs)
    if entry.name and len(paths) > 1:
        what, why = f"{ref.text} matches {len(paths)} files", "a name can be given to only one file"
        fix = f"name one file for {entry.name}, or list the path without a name"
        raise WadpipeError(error("duplicate-name", what, ref.origin, why=why, fix=fix))
    prefix = os.path.join(os.path.normpath(ref.folder), "")
    items = []
    for path in paths:
        label = (
            path.removeprefix(prefix) if path.startswith(prefix) else _relative(path, ref.folder)
        )
        item = file_item(entry.kind, path, label.replace(os.sep, "/"), game, entry.name)
        item.options, item.duplicate = entry.options, entry.duplicate
        items.append(item)
    return by_name(items)


def _relative(path: str, folder: str) -> str:
    try:
        return os.path.relpath(path, folder or ".")
    except ValueError:  # on another Windows drive
        return path
