"""Merge the files of PK3s by path, around the merging by name.

A file that is a lump is merged by its name, like any other. One that only its path finds is merged
by that. Whatever happens to a lump, its file stays for as long as a script or a map names its path.
"""

from collections.abc import Iterable, Iterator, Sequence, Set

from msgspec import structs

from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import (
    TOP,
    Place,
    free_path,
    path_after,
    path_key,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.pk3.references import mentions, with_paths
from wadpipe.formats.scripts.table import DATA_LUMPS, words_in
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Lump
from wadpipe.loaded.pk3 import is_cumulative
from wadpipe.merging.documents import with_every_document
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.parts import as_scripts
from wadpipe.model.grouping import grouped
from wadpipe.model.report import Explained, Renamed
from wadpipe.model.resource import ACS_LIBRARIES, FILES, LOOSE, Resource, as_file, patches_of

_PRUNED_FOLDERS = ("textures/", "flats/", "patches/")


def separate_paths(given: Sequence[Layer], mod: Draft) -> list[Layer]:
    """Before placing. Files that merely share a short name must not be taken for rivals."""
    layers = list(given)
    if len(layers) == 1 and not layers[0].prune:
        return layers
    layers = [_with_includes_by_path(layer) for layer in layers]
    if mod.policy == "rename":
        layers = _moved_apart(layers, mod)
    every = [each for layer in layers for each in layer.resources]
    own_names = [_named_lumps(layer.resources) for layer in layers]
    paths, names = _named_paths(every), set[str]().union(*own_names)
    folders = grouped((x.name, _folder(x)) for x in every if x.space == LOOSE and x.path)
    plain = {path_key(each.path) for each in every if each.range == FILES}

    def as_merged(x: Resource, own: Set[str]) -> Iterator[Resource]:
        if not x.path or x.range == FILES or x.kind == "maps" or not _folder(x):
            yield x
            return
        is_shared = x.space == LOOSE and x.kind != "patches" and len(set(folders[x.name])) > 1
        # Under `rename` no source is meant to use or replace another's files.
        is_named = x.name in (own if mod.policy == "rename" else names)
        by_path = path_key(x.path) in paths and not is_named and x.kind != "sprites"
        if not by_path and not is_shared:
            yield x
        if by_path or is_shared or path_key(x.path) in plain:
            yield as_file(x)

    layers = [
        structs.replace(x, resources=[y for each in x.resources for y in as_merged(each, own)])
        for x, own in zip(layers, own_names, strict=True)
    ]
    return _with_every_script(with_every_document(layers, mod), names, mod)


def keep_named_paths(layers: Sequence[Layer], mod: Draft) -> None:
    """After pruning."""
    given = [each for layer in layers for each in layer.resources if each.path]
    is_whole = len(layers) == 1 and not layers[0].prune and not layers[0].rename
    if is_whole and not any(each.converted for each in given):
        return
    held = [each for space in mod.spaces.values() for each in space.values()]
    paths, files = _named_paths(held), mod.own(FILES)
    # A script may finish a path as it runs: "textures/goo" .. n, or "textures/goo%d.png".
    starts = tuple(x.partition("%")[0] for x in paths if x.startswith(_PRUNED_FOLDERS))
    paths |= {key for each in given if (key := path_key(each.path)).startswith(starts)}
    present = {path_key(x.path) for x in held if x.range == FILES or _is_in_place(x)}
    for each in given if mod.policy == "first" else reversed(given):
        if (key := path_key(each.path)) in paths and key not in present and _has_own_path(each):
            present.add(key)
            files[upper_name(each.path)] = as_file(each)
    if any(layer.prune for layer in layers):
        _prune_files(paths, _named_lumps(held), mod)
    for space in mod.spaces.values():
        for key, each in space.items():
            is_lump = each.converted and each.path and not signature(each.data)
            # The engine goes by content, but people go by the suffix.
            if is_lump and path_key(each.path) not in paths and each.range != FILES:
                space[key] = structs.replace(each, path="{}{}.lmp".format(*split_path(each.path)))


def _prune_files(paths: Set[str], names: Set[str], mod: Draft) -> None:
    for key, each in list(mod.own(FILES).items()):
        if (FILES, key) in mod.prunable and path_key(each.path).startswith(_PRUNED_FOLDERS):
            if path_key(each.path) in paths:
                why = "a script or a map names its path"
                mod.report.kept.append(Explained(each.kind, each.name, each.origin, why))
            elif (place := place_of(each.path)) and place.name not in names:
                del mod.own(FILES)[key]
                mod.drop(each, "pruned: nothing needs it")


def _is_in_place(x: Resource) -> bool:
    return bool(x.path and (place := place_of(x.path)) and place.name == x.name)


def _folder(x: Resource) -> str:
    return path_key(x.path).partition("/")[0] if "/" in x.path else TOP


def _has_own_path(x: Resource) -> bool:
    """The engine's own lumps at the top are merged by name alone."""
    return bool(_folder(x)) or x.name not in DATA_LUMPS


def _included_at_top(layer: Layer) -> set[str]:
    """The paths of the files at the top that scripts include, as in "zscript_guns.zs"."""
    pairs = zip(layer.resources, as_scripts(layer.resources), strict=True)
    return {x.path for x, script in pairs if script is not x and "." in x.path and not _folder(x)}


def _with_includes_by_path(layer: Layer) -> Layer:
    if not (included := _included_at_top(layer)):
        return layer
    paths = _named_paths(layer.resources)
    by_path = {path for path in included if path_key(path) in paths}
    resources = [as_file(x) if x.path in by_path else x for x in layer.resources]
    return structs.replace(layer, resources=resources)


def _is_script(x: Resource) -> bool:
    is_data = x.kind == "lumps" and x.space in (LOOSE, FILES, ACS_LIBRARIES)
    return (
        is_data
        and not x.path.lower().endswith((".md", ".html"))
        and signature(x.data) in (None, "wad")
    )


def _scripts(resources: Iterable[Resource]) -> Iterator[tuple[bytes, str]]:
    for each in resources:
        if _is_script(each):
            yield each.data, each.path
        yield from ((x.data, "") for x in each.members if x.name in ("TEXTMAP", "BEHAVIOR"))


def _named_paths(resources: Iterable[Resource]) -> set[str]:
    return {path for script in _scripts(resources) for path in mentions(*script)}


def _named_lumps(resources: Sequence[Resource]) -> set[str]:
    names = {name for data, _ in _scripts(resources) for name in words_in(data)}
    for each in resources:
        names.update(patches_of(each), *(map_names(each.members).values() if each.members else ()))
    return names


def _with_every_script(layers: Sequence[Layer], names: Set[str], mod: Draft) -> list[Layer]:
    """Keep each source's scripts under `filter/`, and the lumps that its ZScript looks up.

    Layout does the same for the scripts that are in the script table.
    """
    earlier: dict[tuple[str, Place], list[Resource]] = {}
    result = []
    for layer in layers:
        resources, included = [], _included_at_top(layer)
        for each in layer.resources:
            prefix, inner = split_filter(each.path)
            place = place_of(inner) if _is_script(each) and each.path not in included else None
            is_own_kind = place and place.name in names and place.name not in DATA_LUMPS
            if place and place.folder == TOP and (is_own_kind or (prefix and is_cumulative(place))):
                others = earlier.setdefault((path_key(prefix), place), [])
                if any(x.data == each.data for x in others):
                    continue
                path = path_after(each.path, (x.path for x in others))
                others.append(each := as_file(each, path))
            resources.append(each)
        result.append(structs.replace(layer, resources=resources))
    return result


def _moved_apart(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    """`conflicts: rename`. A file moves if an earlier source has its path, and its own source
    names that path, so that the references can follow."""
    taken = {path_key(each.path) for layer in layers for each in layer.resources}
    earlier: dict[str, bytes] = {}
    result = []
    for layer in layers:
        named, moves = _named_paths(layer.resources), dict[str, str]()
        moved = layer.resources
        # Following a move changes a script, which may then differ from its namesake too.
        while clashing := [
            x
            for x in moved
            if (key := path_key(x.path)) in named
            and (x.range == FILES or (_folder(x) and x.kind != "maps"))
            and earlier.get(key, x.data) != x.data
        ]:
            for each in clashing:
                moves[path_key(each.path)] = path = free_path(each.path, taken)
                taken.add(path_key(path))
                why = "an earlier source has that path"
                mod.report.renamed.append(Renamed(each.kind, each.path, path, layer.name, why))
            moved = [_following(each, moves) for each in layer.resources]
        earlier = {path_key(x.path): x.data for x in moved if x.path} | earlier
        _refuse_compiled(layer, moves, mod)
        result.append(structs.replace(layer, resources=moved))
    return result


def _following(x: Resource, moves: dict[str, str]) -> Resource:
    if _is_script(x) and b"\0" not in x.data:
        x = structs.replace(x, data=with_paths(x.data, moves, x.path, x.name))
    members = (
        Lump(y.name, with_paths(y.data, moves)) if y.name == "TEXTMAP" else y for y in x.members
    )
    x = structs.replace(x, members=tuple(members))
    if path := moves.get(path_key(x.path)):
        return as_file(x, path) if x.range == FILES else structs.replace(x, path=path)
    return x


def _refuse_compiled(layer: Layer, moves: dict[str, str], mod: Draft) -> None:
    for each in layer.resources if moves else ():
        for data, _ in _scripts([each]):
            for path in sorted(mentions(data) & moves.keys()) if b"\0" in data else ():
                what = f"two sources have {path}, and a compiled script names it"
                why = (
                    "wadpipe cannot change compiled ACS, so this would get the other source's file"
                )
                fix = "`exclude` one of them, or `allow: [unrenamable]`"
                mod.error("unrenamable", what, each.where, why=why, fix=fix)
