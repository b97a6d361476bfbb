"""Write the wadpipe.yaml of an extracted WAD, as a person would lay it out."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix

from msgspec import structs

from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.pipeline.extract.plan import Item, Part
from wadpipe.recipe.writing import Value, flow, scalar

_SHORTEST_RUN = 3  # fewer files than this are clearer by name than as a glob
_SHAREABLE = ("format", "range", "transparent")
_HEADER = "# Made by `wadpipe extract`. Run `wadpipe build` in this folder to get the WAD back."
_LISTS = "# The lists keep the WAD's order. A new file needs a line, unless a * covers it."

ByGlob = dict[str, dict[str, Value]]


def keys_text(keys: Mapping[str, Value]) -> str:
    lines = [_HEADER, "wadpipe: 1", *(f"{key}: {flow(value)}" for key, value in keys.items())]
    return "\n".join(lines) + "\n"


def recipe_text(keys: Mapping[str, Value], parts: Sequence[Part]) -> str:
    lines = []
    everything = [item for part in parts if not part.wad for item in part.items]
    shared = _shared_options(everything)
    if len(parts) == 1 and _is_plain_folder(parts[0]):
        own = {item.path: _own_options(item, shared) for item in everything}
        sources = [["folder: .", *_options(everything, shared, own)]]
    else:
        lines.append(_LISTS)
        sources = [list(_source(part, everything, shared)) for part in parts]
    lines.append("sources:")
    for first, *rest in sources:
        lines += [f"  - {first}", *(f"    {line}" for line in rest)]
    return keys_text(keys) + "\n".join(lines) + "\n"


def _by_kind(items: Sequence[Item]) -> dict[str, list[Item]]:
    kinds: dict[str, list[Item]] = {}
    for item in items:
        kinds.setdefault(item.resource.kind, []).append(item)
    return kinds


def _is_plain_folder(part: Part) -> bool:
    if part.wad or any(x.aliased or x.duplicate or x.resource.range for x in part.items):
        return False
    orders = ([x.resource.name for x in items] for items in _by_kind(part.items).values())
    return all(names == sorted(names) for names in orders)


def _source(part: Part, everything: Sequence[Item], shared: ByGlob) -> Iterator[str]:
    if part.wad:
        yield f"wad: {part.wad}  # lumps whose names a recipe cannot spell"
        yield from _options(part.items, {}, {})
        return
    neighbours = _by_kind(everything)
    for kind, items in _by_kind(part.items).items():
        entries = list(_entries(items, neighbours[kind], shared))
        if len(entries) == 1 and not _mapping(items[0], shared):
            yield f"{kind}: {entries[0]}"
        else:
            yield f"{kind}:"
            yield from (f"  - {entry}" for entry in entries)
    yield from _options(part.items, shared, {})


def _mapping(item: Item, shared: ByGlob) -> str:
    """`NAME: ...` for a file whose path does not say it all; otherwise nothing."""
    more = _own_options(item, shared) | ({"duplicate": True} if item.duplicate else {})
    if not more and not item.aliased:
        return ""
    entry: Value = {"file": item.path, **more} if more else item.path
    return f"{scalar(item.resource.name)}: {flow(entry)}"


def _entries(items: Sequence[Item], neighbours: Sequence[Item], shared: ByGlob) -> Iterator[str]:
    """A line for each file, or a glob for each run that is exactly what the glob would give."""
    keys = sorted(map(_key, neighbours))
    mappings = [_mapping(item, shared) for item in items]
    wanted = ["" if mapping else _key(x) for x, mapping in zip(items, mappings, strict=True)]
    at = 0
    while at < len(items):
        item, count = items[at], 1
        if mappings[at]:
            yield mappings[at]
        else:
            length, count = _run(keys, wanted, at, len(item.folder) + 1)
            yield scalar(f"{item.path[:length]}*" if length else item.path)
        at += count


def _run(keys: list[str], wanted: list[str], at: int, shortest: int) -> tuple[int, int]:
    """The length of a prefix that matches the next files and no others, and how many it matches."""
    key = wanted[at]
    first = bisect_left(keys, key)
    before = len(commonprefix([keys[first - 1], key])) + 1 if first else 0  # noqa: RUF071
    for length in range(max(shortest, before), len(key) + 1):
        run = keys[first : bisect_left(keys, key[:length] + "\x7f")]
        if len(run) < _SHORTEST_RUN and length > shortest:
            break
        # A * does not reach into a subfolder.
        if run == wanted[at : at + len(run)] and not any("/" in x[shortest:] for x in run):
            common = len(commonprefix(run))  # noqa: RUF071 (a glob goes by characters)
            return length if length == shortest else common, len(run)
    return 0, 1


def _key(item: Item) -> str:
    """Sorts as a build sorts the files of a folder."""
    return f"{item.folder}/{item.stem}".upper().replace("^", "\\")


def _glob(item: Item) -> str:
    return f"{item.folder}/*{'' if item.resource.range else item.suffix}"


def _shared_options(items: Sequence[Item]) -> ByGlob:
    """What all the files of one folder and type have, and a file added later should have too."""
    found: dict[str, set[Options]] = {}
    for item in items:
        found.setdefault(_glob(item), set()).add(item.options)
    shared: ByGlob = {}
    for glob, options in found.items():
        values = {key: {getattr(each, key) for each in options} for key in _SHAREABLE}
        shared[glob] = {key: x.pop() for key, x in values.items() if len(x) == 1 and None not in x}
    return shared


def _own_options(item: Item, shared: ByGlob) -> dict[str, Value]:
    if item.options == NO_OPTIONS:
        return {}
    given = structs.asdict(item.options).items()
    return {k: value for k, value in given if value is not None and k not in shared[_glob(item)]}


def _options(items: Sequence[Item], shared: ByGlob, by_path: ByGlob) -> Iterator[str]:
    if any(item.resource.kind == "maps" for item in items):
        yield "nodes: never"
    rules = {glob: shared.get(glob) for glob in dict.fromkeys(map(_glob, items))} | by_path
    if lines := [f"  {scalar(glob)}: {flow(each)}" for glob, each in rules.items() if each]:
        yield from ["options:", *lines]
