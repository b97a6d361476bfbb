"""Globs and folders stand for several files, of which a recipe's own outputs must not be one."""

import os
from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.formats.names import name_from_stem
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import is_mod_file
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.recipe import Listed, PathRef, Recipe, Source, Word
from wadpipe.model.resource import KIND_FOLDERS, Kind
from wadpipe.sources.folders import listed_paths, path_of, split_glob
from wadpipe.sources.inputs import Inputs, fold, is_glob, wildcard
from wadpipe.sources.items import split_suffix
from wadpipe.sources.paths import is_junk, missing_input, relative
from wadpipe.sources.selection import Selection
from wadpipe.sources.strays import Stray

_RESOURCES = "-resources"


def resources_name(output: str) -> str:
    """The file that --resources writes, for a recipe with this output."""
    stem, suffix = os.path.splitext(output)
    return f"{stem}{_RESOURCES}{suffix}"


def own_outputs(recipe: Recipe, inputs: Inputs) -> list[str]:
    """What the recipe writes when no -o is given, with and without --resources."""
    if not recipe.as_written or not recipe.as_written.output:
        return []
    output = path_of(recipe.as_written.output, inputs)
    return [output, resources_name(output)]


def each_file(
    recipe: Recipe, output: str, inputs: Inputs, problems: list[Diagnostic], strays: list[Stray]
) -> Iterator[Source]:
    """The sources, with their globs expanded."""
    for source in recipe.sources:
        source = structs.replace(source, keep=recipe.keep or ())
        # On a command line, the shell or the command has expanded it already.
        if not ((ref := source.wad) and ref.origin.line and is_glob(ref.text)):
            yield source
            continue
        try:
            for match in _matches(ref, [output, *own_outputs(recipe, inputs)], inputs, strays):
                yield structs.replace(source, wad=match)
        except WadpipeError as failure:
            problems += failure.diagnostics


def with_selections(
    sources: Sequence[Source], kinds: Sequence[Word]
) -> Iterator[tuple[Source, Selection]]:
    """The files of one list or glob share theirs, so a word need match in only one of them."""
    before: tuple[Source, Selection] | None = None
    for source in sources:
        rest = structs.replace(source, wad=None)
        if not (source.wad and before and before[0] == rest):
            before = rest, Selection(source.only, source.exclude, kinds)
        yield source, before[1]


def _matches(
    ref: PathRef, outputs: list[str], inputs: Inputs, strays: list[Stray]
) -> list[PathRef]:
    if inputs.probe(path_of(ref, inputs)) == "file":  # only Windows bars * and ? from names
        return [ref]
    # What this recipe wrote last time is no source of it.
    written = {_key(path) for path in outputs}
    paths = [x for x in listed_paths(ref, inputs, is_junk, strays) if _key(x) not in written]
    if not paths:
        what = f"{ref.text} matches only this recipe's own output"
        raise WadpipeError(missing_input(what, ref.origin, "correct the path"))
    texts = sorted((relative(inputs, x, ref.folder) for x in paths), key=lambda x: (fold(x), x))
    # With ./ in front, a name that starts with ~ is not taken for a home folder.
    return [structs.replace(ref, text=os.path.join(".", text)) for text in texts]


def _key(path: str) -> str:
    return fold(os.path.abspath(path))


def refuse_read_back(output: str, recipe: Recipe) -> None:
    """Stop at an output that the next build would take for a source.

    Skipping it would not do: nothing tells last time's output from a source of the same name.
    """
    if not recipe.as_written:
        return
    inputs = Inputs()
    own = own_outputs(recipe, inputs)
    is_own = _key(output) in map(_key, own)
    for source in recipe.as_written.sources:
        if source.wad:
            is_taken = not is_own and _stands_for(source.wad, output, inputs)
        elif source.folder and own and is_pk3(own[0]):
            is_taken = _is_packed(source, _below(path_of(source.folder, inputs), output))
        else:
            is_taken = any(_wants(source, x, output) for x in _kinds_at(source, output, inputs))
        if is_taken:
            what = f"the output lies among the files of the source at {source.origin}"
            why = "the next build would read it back, and the output would grow or clash"
            fix = "write it somewhere else, such as in build/"
            raise WadpipeError(error(rules.OUTPUT_IS_INPUT, what, output, why=why, fix=fix))


def _kinds_at(source: Source, file: str, inputs: Inputs) -> Iterator[Kind]:
    """What the source would take a file at this path for."""
    if source.folder:
        root = path_of(source.folder, inputs)
        for name in inputs.scan(root).keys() | KIND_FOLDERS.keys():
            if name.lower() in KIND_FOLDERS and _below(os.path.join(root, name), file):
                yield KIND_FOLDERS[name.lower()]
    for entry in source.listed:
        if not isinstance(entry, Listed) or entry.name or source.deutex:
            continue  # it names one file at most
        if _stands_for(entry.path, file, inputs):
            yield entry.kind


def _wants(source: Source, kind: Kind, file: str) -> bool:
    name = name_from_stem(split_suffix(file)[0])
    return Selection(source.only, source.exclude, ()).wants(kind, name)


def _is_packed(source: Source, path: str) -> bool:
    """Whether the recipe's PK3 would take this output for one of the mod's own WADs."""
    if not path.lower().endswith(".wad") or not is_mod_file(path):
        return False
    return Selection(source.only, source.exclude, ()).wants("lumps", path.upper(), path=path)


def _stands_for(ref: PathRef, file: str, inputs: Inputs) -> bool:
    """Whether a glob or a folder would take this file, once it exists."""
    start, pattern = split_glob(ref) if is_glob(ref.text) else (ref, "**")
    path = _below(path_of(start, inputs), file)
    return bool(path and wildcard(fold(pattern)).fullmatch(fold(path)))


def _below(folder: str, file: str) -> str:
    """The file's path within the folder. Nothing if it is outside, or where sources do not look."""
    for resolve in (os.path.abspath, os.path.realpath):
        home, path = os.path.join(resolve(folder), ""), resolve(file)
        if os.path.normcase(path).startswith(os.path.normcase(home)):
            parts = path[len(home) :].split(os.sep)
            return "" if any(map(is_junk, parts)) else "/".join(parts)
    return ""
