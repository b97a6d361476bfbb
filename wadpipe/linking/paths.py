"""Merge the files of PK3s by path, around the merging by name.

A file that is a lump is merged by its name, like any other. One that only its path finds is merged
by that. Whatever happens to a lump, its file stays for as long as a script or a map names its path.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from msgspec import structs

from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import (
    NAMESPACES,
    TOP,
    Place,
    filter_rank,
    filters_overlap,
    free_path,
    path_after,
    path_key,
    place_of,
    split_filter,
    split_path,
)
from wadpipe.formats.pk3.references import mentions
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.sniff import signature
from wadpipe.linking.draft import Draft, Layer
from wadpipe.linking.inherited import same
from wadpipe.linking.references import (
    Scope,
    could_be_script,
    language_of,
    paths_named,
    references,
    script_name,
)
from wadpipe.linking.resolve import contest
from wadpipe.linking.rewrite import redirect, rewritten
from wadpipe.loaded.pk3 import is_cumulative
from wadpipe.model import rules
from wadpipe.model.grouping import grouped
from wadpipe.model.report import Explained, Renamed
from wadpipe.model.resource import (
    ACS_LIBRARIES,
    FILES,
    KIND_FOLDERS,
    LOOSE,
    SPACES,
    Resource,
    as_file,
)

_PRUNED_FOLDERS = ("textures/", "flats/", "patches/")
_DOCUMENT = re.compile(
    r"(read[-_ ]?me|licen[cs]e|copying|credits|authors|changelog)([-_ ][^./]*)?(\.txt|\.md)?"
)
_TAKEN = "an earlier source has that path"


def separate_paths(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """Files that merely share a short name must not be taken for rivals."""
    layers = list(given)
    is_alone = len(layers) == 1 and not layers[0].prune
    if is_alone or not any(x.path for layer in layers for x in layer.resources):
        return layers
    layers = [_with_includes_by_path(layer) for layer in layers]
    if draft.policy == "rename":
        layers = _moved_apart(layers, draft)
    every = [each for layer in layers for each in layer.resources]
    own_names = [_names_in(layer, draft) for layer in layers]
    paths, names = set[str]().union(*map(_paths_in, layers)), set[str]().union(*own_names)
    folders = grouped((x.name, _folder(x)) for x in every if x.space == LOOSE and x.path)
    plain = {path_key(each.path) for each in every if each.range == FILES}

    def as_merged(x: Resource, own: Set[str]) -> Iterator[Resource]:
        if not x.path or x.range == FILES or x.kind == "maps" or not _folder(x):
            yield x
            return
        is_shared = x.space == LOOSE and x.kind != "patches" and len(set(folders[x.name])) > 1
        # Under `rename` no source is meant to use or replace another's files.
        is_named = x.name in (own if draft.policy == "rename" else names)
        by_path = path_key(x.path) in paths and not is_named and x.kind != "sprites"
        if not by_path and not is_shared:
            yield x
        if by_path or is_shared or path_key(x.path) in plain:
            yield as_file(x)

    layers = [
        layer.with_resources(x for each in layer.resources for x in as_merged(each, own))
        for layer, own in zip(layers, own_names, strict=True)
    ]
    return _settle_filters(_with_every_script(_with_every_document(layers), names), draft)


def _folder(x: Resource) -> str:
    return path_key(x.path).partition("/")[0] if "/" in x.path else TOP


def _paths_in(layer: Layer) -> set[str]:
    moves = layer.renames.get("path", {})
    return {path_key(moves.get(path, path)) for path in paths_named(layer.resources)}


def _names_in(layer: Layer, draft: Draft) -> set[str]:
    scope = Scope(layer, draft)
    return {x.name for each in filter(_refers, layer.resources) for x in scope.references(each)}


def _refers(x: Resource) -> bool:
    return bool(x.texture or x.members) or could_be_script(x)


def _is_included_at_top(x: Resource) -> bool:
    """As "zscript_guns.zs" is."""
    return bool(x.script) and "." in x.path and not _folder(x)


def _with_includes_by_path(layer: Layer) -> Layer:
    if not any(map(_is_included_at_top, layer.resources)):
        return layer
    paths = _paths_in(layer)
    return layer.with_resources(
        as_file(x) if _is_included_at_top(x) and path_key(x.path) in paths else x
        for x in layer.resources
    )


def _moved_apart(layers: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A file moves if an earlier source has its path, and its own source names that path."""
    taken = {path_key(each.path) for layer in layers for each in layer.resources}
    earlier: dict[str, bytes] = {}
    result = []
    for layer in layers:
        named, moves = paths_named(layer.resources), dict[str, str]()
        files = {path_key(x.path): x for x in layer.resources if x.path}
        movable = [
            key
            for key, x in files.items()
            if key in named and key in earlier
            if x.range == FILES or (_folder(x) and x.kind != "maps")
        ]
        # Following a move changes a script, which may then differ from its namesake too.
        while clashing := [
            key
            for key in movable
            if key not in moves and earlier[key] != _following(files[key], moves, draft)
        ]:
            for key in clashing:
                moves[key] = free_path(files[key].path, taken)
                taken.add(path_key(moves[key]))
        for key, each in files.items():
            earlier.setdefault(path_key(moves.get(key, key)), _following(each, moves, draft))
        result.append(_with_files_moved(layer, moves, draft) if moves else layer)
    return result


def _following(file: Resource, moves: Mapping[str, str], draft: Draft) -> bytes:
    return rewritten(file, {"path": moves}, draft.game).data if moves else file.data


def _with_files_moved(layer: Layer, moves: Mapping[str, str], draft: Draft) -> Layer:
    resources, renamed = [], list(layer.renamed)
    for each in layer.resources:
        if could_be_script(each) and b"\0" in each.data and not language_of(each):
            for path in sorted(mentions(each.data) & moves.keys()):
                what = f"two sources have {path}, and a binary file names it"
                why = "wadpipe cannot change that file, so it would get the other source's"
                fix = "`exclude` one of them, or `allow: [unrenamable]`"
                draft.error(rules.UNRENAMABLE, what, each.where, why=why, fix=fix)
        if new := moves.get(path_key(each.path)):
            renamed.append(Renamed(each.kind, each.path, new, layer.name, _TAKEN))
            each = as_file(each, new) if each.range == FILES else structs.replace(each, path=new)
        resources.append(each)
    return redirect(structs.replace(layer, resources=resources, renamed=renamed), {"path": moves})


def _with_every_document(layers: Sequence[Layer]) -> list[Layer]:
    """A README, a licence or credits are for people, so none replaces another."""
    taken = {path_key(each.path) for layer in layers for each in layer.resources}
    earlier: dict[str, bytes] = {}
    result = []
    for layer in layers:
        resources, renamed = [], list(layer.renamed)
        for each in layer.resources:
            if each.kind == "lumps" and _DOCUMENT.fullmatch(path_key(each.path)):
                path = each.path
                if earlier.setdefault(path_key(path), each.data) != each.data:
                    path = free_path(path, taken)
                    taken.add(path_key(path))
                    renamed.append(Renamed(each.kind, each.path, path, layer.name, _TAKEN))
                each = as_file(each, path)
            resources.append(each)
        result.append(structs.replace(layer, resources=resources, renamed=renamed))
    return result


def _with_every_script(layers: Sequence[Layer], names: Set[str]) -> list[Layer]:
    """Keep each source's scripts under `filter/`, and the lumps that its ZScript looks up.

    Layout does the same for the scripts that are in the script table.
    """
    earlier: dict[tuple[str, Place], list[Resource]] = {}
    result = []
    for layer in layers:
        resources = []
        for each in layer.resources:
            prefix, inner = split_filter(each.path)
            is_lump = could_be_script(each) and not _is_included_at_top(each)
            place = place_of(inner) if is_lump else None
            is_own_kind = place and place.name in names and place.name not in DATA_LUMPS
            if place and place.folder == TOP and (is_own_kind or (prefix and is_cumulative(place))):
                others = earlier.setdefault((path_key(prefix), place), [])
                if any(x.data == each.data for x in others):
                    continue
                each = as_file(each, path_after(each.path, (x.path for x in others)))
                others.append(each)
            resources.append(each)
        result.append(layer.with_resources(resources))
    return result


def _settle_filters(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A file under filter/ loads after the rest of its PK3, whichever source it came from."""
    layers = list(given)
    filtered = {
        _identity(x) for layer in layers for x in layer.resources if split_filter(x.path)[0]
    }
    if not filtered:
        return layers
    holders: dict[tuple[str, str], list[tuple[Layer, Resource]]] = {}
    lost: dict[int, Resource] = {}  # each loser's rival
    for layer in layers:
        for new in layer.resources:
            if _identity(new) not in filtered or script_name(new):
                continue
            game = split_filter(new.path)[0].lower()
            for earlier, held in holders.setdefault(_identity(new), []):
                other = split_filter(held.path)[0].lower()
                is_merged_anyway = path_key(held.path) == path_key(new.path) or not (game or other)
                if earlier is layer or is_merged_anyway or id(held) in lost:
                    continue
                if not filters_overlap(game, other) or same(held, new):
                    continue
                if contest(held, new, earlier, layer, draft):
                    if filter_rank(other) >= filter_rank(game):
                        lost[id(held)] = new
                elif filter_rank(game) >= filter_rank(other):
                    lost[id(new)] = held
            holders[_identity(new)].append((layer, new))
    for at, layer in enumerate(layers):
        for each in (each for each in layer.resources if id(each) in lost):
            draft.drop(each, "lost a conflict to", lost[id(each)].origin)
        layers[at] = layer.with_resources(each for each in layer.resources if id(each) not in lost)
    return layers


def _identity(x: Resource) -> tuple[str, str]:
    """Its space and name in the games that load it."""
    if x.range != FILES:
        return x.space, x.name
    path = split_filter(x.path)[1]
    place = place_of(path)
    if not place:
        return FILES, upper_name(path)
    if place.folder in KIND_FOLDERS and place.folder != "textures":
        return SPACES[KIND_FOLDERS[place.folder]], place.name
    return NAMESPACES.get(place.folder, LOOSE), place.name


def keep_named_paths(layers: Sequence[Layer], draft: Draft) -> None:
    """`layers` are from before any lump was renamed."""
    given = [each for layer in layers for each in layer.resources if each.path]
    is_whole = len(layers) == 1 and not layers[0].prune and not layers[0].rename
    if not given or (is_whole and not any(each.converted for each in given)):
        return
    held = [each for space in draft.spaces.values() for each in space.values()]
    paths, files = paths_named(held), draft.own(FILES)
    # A script may finish a path as it runs: "textures/goo" .. n, or "textures/goo%d.png".
    starts = tuple(x.partition("%")[0] for x in paths if x.startswith(_PRUNED_FOLDERS))
    paths |= {path_key(each.path) for each in given if path_key(each.path).startswith(starts)}
    present = {path_key(x.path) for x in held if x.range == FILES or _is_in_place(x)}
    for each in given if draft.policy == "first" else reversed(given):
        key = path_key(each.path)
        # The engine's own lumps at the top are merged by name alone.
        if key in paths and key not in present and (_folder(each) or each.name not in DATA_LUMPS):
            present.add(key)
            files[upper_name(each.path)] = as_file(each)
    if any(layer.prune for layer in layers):
        _prune_files(paths, held, draft)
    for space in draft.spaces.values():
        for key, each in space.items():
            is_lump = each.converted and each.path and not signature(each.data)
            has_suffix = each.range in (FILES, ACS_LIBRARIES)
            # The engine goes by content, but people go by the suffix.
            if is_lump and path_key(each.path) not in paths and not has_suffix:
                space[key] = structs.replace(each, path="{}{}.lmp".format(*split_path(each.path)))


def _is_in_place(x: Resource) -> bool:
    place = place_of(x.path) if x.path else None
    return place is not None and place.name == x.name


def _prune_files(paths: Set[str], held: Iterable[Resource], draft: Draft) -> None:
    names = {x.name for each in held if _refers(each) for x in references(each, draft)}
    for key, each in list(draft.own(FILES).items()):
        if (FILES, key) in draft.prunable and path_key(each.path).startswith(_PRUNED_FOLDERS):
            place = place_of(each.path)
            if path_key(each.path) in paths:
                why = "a script or a map names its path"
                draft.report.kept.append(Explained(each.kind, each.name, each.origin, why))
            elif place and place.name not in names:
                draft.remove(FILES, key, "pruned: nothing needs it")
