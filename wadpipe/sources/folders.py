"""The files of a source folder, and those that a recipe lists."""

import os
from collections.abc import Callable, Iterable, Iterator

from wadpipe.convert.importers import IMPORTERS, usual
from wadpipe.engine.games import Game
from wadpipe.formats.names import NAME_LENGTH, name_from_stem
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.grouping import grouped
from wadpipe.model.recipe import Listed, PathRef, Source
from wadpipe.model.resource import KIND_FOLDERS, KINDS, PICTURE_KINDS, Kind
from wadpipe.model.sheet import Cell
from wadpipe.sources.editors import is_editors, is_junk_among_pictures, passed_over
from wadpipe.sources.inputs import Inputs, Listing, fold, is_glob, wildcard
from wadpipe.sources.items import Item, file_item, item_at, split_suffix, takes_frames
from wadpipe.sources.paths import (
    Skip,
    is_junk,
    join,
    locate,
    missing,
    missing_input,
    relative,
    shelf_of,
    walk,
)
from wadpipe.sources.private import private_lump
from wadpipe.sources.strays import Stray, beside_kinds, dangling, shelved, stray

_ART_RANGES = ("hires", "voices", "voxels")


def by_name(items: list[Item]) -> list[Item]:
    """Code-point order of lump names: the same on every file system and in every locale."""
    return sorted(items, key=lambda item: (item.name, item.label))


def path_of(ref: PathRef, inputs: Inputs) -> str:
    return join(inputs, ref.folder, ref.text, is_typed=not ref.origin.line)


def find(ref: PathRef, inputs: Inputs) -> str:
    if found := locate(inputs, path := path_of(ref, inputs)):
        return found
    raise WadpipeError(missing(inputs, path, ref.origin))


def folder_items(
    ref: PathRef,
    inputs: Inputs,
    game: Game,
    strays: list[Stray],
    wants: Callable[[Kind], bool],
    *,
    has_ranges: bool = False,
) -> list[Item]:
    """With `has_ranges`, the folders that only the ZDoom family has are taken too."""
    root = find(ref, inputs)
    if inputs.probe(root) == "absent":
        inputs.read(root)  # for its error, which says where the link leads
    prefix = "" if root == "." else os.path.join(root, "")
    paths: list[str] = []
    passed, has_kinds = list(beside_kinds(root, inputs)), False
    ranges: dict[str, Kind] = dict.fromkeys(_ART_RANGES if has_ranges else (), "lumps")
    for spelling, kind in (KIND_FOLDERS | ranges).items():
        for name, is_folder in inputs.scan(root, spelling).items():
            path, inside = prefix + name, list[Stray]()
            if is_folder:
                skip = is_junk_among_pictures if kind in PICTURE_KINDS else is_junk
                files = _unshelved(path, walk(inputs, path, skip), is_junk, inside)
                files = _without_masters(kind, path, files, inside)
                files += _mac_forks(path, inputs) if kind == "maps" else ()
                if kind == "lumps":
                    files = without_private(path, files, inside)
                paths += [f"{name}/{file}" for file in files]
                has_kinds = True
            elif is_folder is None:
                inside.append(dangling(path))
            else:
                why = "git checks a link out as a small text file where it may not make links"
                fix = "put the folder in its place, or rename the file"
                inside.append(stray(path, [path], "is a file, not a folder", why, fix))
            passed += [(kind, each) for each in inside]
    strays += [each for kind, each in passed if wants(kind)]
    if not has_kinds:
        raise WadpipeError(_no_kind_folders(root, ref))
    return in_order(item_at(x, prefix + x.replace("/", os.sep), game) for x in paths)


def in_order(items: Iterable[Item]) -> list[Item]:
    groups = grouped((item.kind, item) for item in items)
    return [item for kind in KINDS for item in by_name(groups.get(kind, []))]


def _unshelved(root: str, files: Listing, skip: Skip, strays: list[Stray]) -> list[str]:
    shelves: dict[str, list[str]] = {}
    for file in files:
        shelves.setdefault(shelf_of(file, skip) if "/" in file else "", []).append(file)
    kept = shelves.pop("", [])
    strays += [shelved(_under(root, x), (_under(root, y) for y in shelves[x])) for x in shelves]
    return kept


def _without_masters(kind: Kind, root: str, files: list[str], strays: list[Stray]) -> list[str]:
    if not any(map(is_editors, files)):
        return files
    places = {file.replace(os.sep, "/"): _under(root, file) for file in files}
    passed = passed_over(kind, places, strays)
    return [file for file in files if file.replace(os.sep, "/") not in passed]


def without_private(root: str, files: list[str], strays: list[Stray]) -> list[str]:
    """For lumps and a release's extra files, which are handed out whatever they hold."""
    kept = []
    for file in files:
        path = _under(root, file)
        if reason := private_lump(file.replace(os.sep, "/")):
            why = "private files stay out of what is handed out"
            fix = "move it away; or, if it belongs to the mod, list it by its name in the recipe"
            strays.append(stray(path, [path], f"looks like {reason}", why, fix))
        else:
            kept.append(file)
    return kept


def public_paths(ref: PathRef, inputs: Inputs, skip: Skip, strays: list[Stray]) -> list[str]:
    """`listed_paths`, without the private files that a folder or a glob takes in."""
    paths = listed_paths(ref, inputs, skip, strays)
    start = find(split_glob(ref)[0] if is_glob(ref.text) else ref, inputs)
    if paths == [start]:
        return paths
    files = without_private(start, [os.path.relpath(path, start) for path in paths], strays)
    return [_under(start, file) for file in files]


def _under(root: str, file: str) -> str:
    return os.path.normpath(os.path.join(root, file))


def split_glob(ref: PathRef) -> tuple[PathRef, str]:
    """The folder where a glob starts, and its pattern from there."""
    parts = ref.text.replace("\\", "/").split("/")
    first = next(at for at, part in enumerate(parts) if is_glob(part))
    start = "/".join([*parts[:first], ""]) if first else "."
    return PathRef(start, ref.folder, ref.origin), "/".join(parts[first:])


def _expand(ref: PathRef, inputs: Inputs, skip: Skip, strays: list[Stray]) -> list[str]:
    """The files that a glob matches. Wildcards in the recipe's own folder are not wildcards."""
    start, pattern = split_glob(ref)
    root = locate(inputs, path_of(start, inputs))
    if root is None:
        return []
    if "/" not in pattern and "**" not in pattern:
        found = inputs.scan(root, pattern)
        return [_under(root, x) for x, is_folder in found.items() if not is_folder and not skip(x)]
    matches = wildcard(fold(pattern)).fullmatch
    found = walk(inputs, root, skip)
    for link in (x for x in found if found[x] is None and not matches(fold(x))):
        # A folder that is gone may have held matches.
        head = fold("/".join(pattern.split("/")[: link.count("/") + 1]))
        if wildcard(head.partition("**")[0] + "**" * ("**" in head)).fullmatch(fold(link)):
            strays.append(dangling(_under(root, link)))
    found = {file: False for file in found if matches(fold(file))}
    return [_under(root, file) for file in _unshelved(root, found, skip, strays)]


def _mac_forks(folder: str, inputs: Inputs) -> Iterator[str]:
    """Off a Mac, a Wolfenstein scenario arrives as a hidden `._name`. So does Finder's litter."""
    for name, is_folder in inputs.scan(folder, "._*").items():
        if not is_folder and b"BRGR" in inputs.read(os.path.join(folder, name)):
            yield name


def _no_kind_folders(root: str, ref: PathRef) -> Diagnostic:
    return error(
        rules.EMPTY_SOURCE,
        f"{root} is not a folder with any of {', '.join(f'{kind}/' for kind in KINDS)}",
        ref.origin,
        why="a source folder's files are found, and told apart, by those subfolders",
        fix=(
            "move the files into such subfolders",
            "start a project with `wadpipe init`",
            "build a .pk3, which keeps any path",
        ),
    )


def listed_paths(
    ref: PathRef, inputs: Inputs, skip: Skip = is_junk, strays: list[Stray] | None = None
) -> list[str]:
    """The files that a path, a folder or a glob stands for: at least one."""
    strays = [] if strays is None else strays
    if is_glob(ref.text):
        paths = _expand(ref, inputs, skip, strays)
    elif inputs.probe(path := find(ref, inputs)) == "folder":
        paths = [_under(path, x) for x in _unshelved(path, walk(inputs, path, skip), skip, strays)]
    else:
        paths = [path]
    if not paths:
        fix = "correct the path; it is relative to the recipe, and only *, ** and ? are wild"
        raise WadpipeError(missing_input(f"{ref.text} matches no files", ref.origin, fix))
    return paths


def spoken_for(sources: Iterable[Source], inputs: Inputs) -> set[str]:
    """The folded paths of images that the recipe cuts into several pictures.

    Artists keep a sheet among their sprites, where a folder or a glob would take it once more.
    """
    paths = set()
    for entry in (x for source in sources if not source.deutex for x in source.listed):
        if not isinstance(entry, Listed) or entry.kind not in PICTURE_KINDS or not entry.name:
            continue
        stem, suffix = split_suffix(entry.path.text.replace("\\", "/"))
        name, cut = name_from_stem(stem), entry.cut
        # bon1.gif is an animation in its own right, and may be taken under a second name too.
        has_room = len(name.rstrip("0123456789")) < NAME_LENGTH
        is_own = takes_frames(entry.kind, name, suffix) and has_room
        if cut and (cut.grid or cut.tag or not is_own):
            paths.add(fold(os.path.abspath(path_of(entry.path, inputs))))
    return paths


def listed_items(entry: Listed, inputs: Inputs, game: Game, strays: list[Stray]) -> list[Item]:
    ref = entry.path
    find_paths = public_paths if entry.kind == "lumps" else listed_paths
    skip = is_junk_among_pictures if entry.kind in PICTURE_KINDS else is_junk
    paths = find_paths(ref, inputs, skip, strays)
    if is_glob(ref.text) or paths != [find(ref, inputs)]:
        paths = _without_masters(entry.kind, "", paths, strays)
    if entry.name and len(paths) > 1:
        what, why = f"{ref.text} matches {len(paths)} files", "a name can be given to only one file"
        fix = f"name one file for {entry.name}, or list the path without a name"
        raise WadpipeError(error(rules.DUPLICATE_NAME, what, ref.origin, why=why, fix=fix))
    items = []
    for path in paths:
        item = file_item(entry.kind, path, relative(inputs, path, ref.folder), game, entry.name)
        item.options, item.duplicate = entry.options, entry.duplicate
        if entry.importer:
            item.importer = IMPORTERS[entry.importer]
        if entry.cut:
            item.importer, item.cell, item.names = (
                usual(entry.kind),
                Cell(entry.cut, 0),
                entry.names,
            )
        items.append(item)
    return by_name(items)
