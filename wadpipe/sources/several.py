"""A `wad:` that stands for several files, each of which is a source of its own."""

import os
from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.model.diagnostic import Diagnostic, WadpipeError
from wadpipe.model.recipe import PathRef, Recipe, Source, Word
from wadpipe.sources.folders import listed_paths, path_of
from wadpipe.sources.inputs import Inputs, fold, is_glob
from wadpipe.sources.paths import is_junk, missing_input, relative
from wadpipe.sources.selection import Selection
from wadpipe.sources.strays import Stray

_RESOURCES = "-resources"


def resources_name(output: str) -> str:
    """The file that --resources writes, for a recipe with this output."""
    stem, suffix = os.path.splitext(output)
    return f"{stem}{_RESOURCES}{suffix}"


def each_file(
    recipe: Recipe, output: str, inputs: Inputs, problems: list[Diagnostic], strays: list[Stray]
) -> Iterator[Source]:
    """The sources, with their globs expanded."""
    for source in recipe.sources:
        # On a command line, the shell or the command has expanded it already.
        if not ((ref := source.wad) and ref.origin.line and is_glob(ref.text)):
            yield source
            continue
        try:
            yield from (
                structs.replace(source, wad=x) for x in _matches(ref, output, inputs, strays)
            )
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


def _matches(ref: PathRef, output: str, inputs: Inputs, strays: list[Stray]) -> list[PathRef]:
    if inputs.probe(path_of(ref, inputs)) == "file":  # only Windows bars * and ? from names
        return [ref]
    # What this recipe wrote last time is no source of it.
    stem, suffix = os.path.splitext(output)
    plain = stem.removesuffix(_RESOURCES) + suffix
    outputs = {fold(os.path.abspath(x)) for x in (output, plain, resources_name(plain))}
    found = listed_paths(ref, inputs, is_junk, strays)
    paths = [x for x in found if fold(os.path.abspath(x)) not in outputs]
    if not paths:
        what = f"{ref.text} matches only this recipe's own output"
        raise WadpipeError(missing_input(what, ref.origin, "correct the path"))
    texts = sorted((relative(inputs, x, ref.folder) for x in paths), key=lambda x: (fold(x), x))
    # With ./ in front, a name that starts with ~ is not taken for a home folder.
    return [structs.replace(ref, text=os.path.join(".", text)) for text in texts]
