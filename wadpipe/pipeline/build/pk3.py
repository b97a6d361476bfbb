"""What a build does only for a PK3: keep its own files out of it, and compress what has changed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import is_mod_file
from wadpipe.formats.pk3.writing import deflate, is_worth_deflating, zip_chunks
from wadpipe.formats.wad import Lump
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.directory import Directory
from wadpipe.model.options import Product
from wadpipe.model.recipe import Listed, Recipe
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.pipeline.build.cache import Cache
from wadpipe.pipeline.build.workers import default_jobs
from wadpipe.sources.folders import listed_paths, path_of
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import is_litter
from wadpipe.sources.planning import SourcePlan
from wadpipe.sources.several import own_outputs

_OUTPUTS = (".wad", ".pk3", ".ipk3", ".zip", ".deh", ".html", ".tmp")


def project_files(recipe: Recipe, output: str, base: Archive | None, inputs: Inputs) -> list[str]:
    """What may lie in a source folder without being part of it."""
    refs = [ref for source in recipe.sources for ref in (source.wad, source.folder) if ref]
    found = [path_of(ref, inputs) for ref in refs]
    lumps = (x for source in recipe.sources for x in source.listed if isinstance(x, Listed))
    for entry in (x for x in lumps if x.kind == "lumps"):
        with suppress(WadpipeError):  # reading its source reports that
            found += listed_paths(entry.path, inputs)
    for file in (output, *own_outputs(recipe, inputs)):
        found.append(file)
        if not _is_the_mods(os.path.dirname(file), recipe):
            found.append(os.path.dirname(file))
    found += filter(
        None, [os.environ.get("WADPIPE_CACHE_DIR"), base.directory.file if base else None]
    )
    # Where a build and a release go by default, unless the mod has folders of those names.
    for folder in (os.path.join(recipe.folder, name) for name in ("build", "dist")):
        if os.path.abspath(folder) in map(os.path.abspath, found) or not os.path.isdir(folder):
            continue
        with suppress(WadpipeError):
            names = [name for name in inputs.scan(folder) if not is_litter(name)]
            outputs = [name for name in names if name.lower().endswith(_OUTPUTS)]
            stems = {name.rpartition(".")[0] for name in outputs}  # mod.txt comes with mod.pk3
            if all(x.rpartition(".")[0] in stems or x == "manifest.json" for x in names):
                found.append(folder)
            else:
                found += [os.path.join(folder, name) for name in outputs if is_pk3(name)]
    return found


def _is_the_mods(folder: str, recipe: Recipe) -> bool:
    """Whether an output's folder is one such as sounds/guns/, whose other files are needed."""
    parts = folder.removeprefix(recipe.folder).lower().split(os.sep)
    return any(is_mod_file(f"{name}/") or name in KIND_FOLDERS for name in parts)


def in_source_order(directory: Directory, plans: Sequence[SourcePlan]) -> Directory:
    """GZDoom sorts a PK3's files, but other engines run them in the order of the zip."""
    ranks: dict[str, tuple[int, int]] = {}
    for number, plan in enumerate(plans):
        ranks |= {x.origin.file: (number, 0) for x in plan.entries}
        ranks |= {file: (number, at) for at, file in enumerate(plan.order)}
    last = len(plans), 0
    files = sorted(directory.files or (), key=lambda x: ranks.get(x.origin.file, last))
    return structs.replace(directory, files=files)


@contextmanager
def deflating(directory: Directory, cache: Cache, threads: int | None) -> Iterator[None]:
    """Fill in `directory.deflated`, while the body runs: zlib needs no lock on the interpreter."""
    waiting = []
    for file in directory.files or ():
        if is_worth_deflating(file.data):
            key = cache.key_of([b"deflate", file.data]) if cache.is_on else b""
            if found := cache.get(key):
                directory.deflated[file.name] = found.lumps[0].data
            else:
                waiting.append((key, file))
    queue = sorted(waiting, key=lambda each: len(each[1].data))

    def work() -> None:
        with suppress(IndexError):
            while file := queue.pop()[1]:
                directory.deflated[file.name] = deflate(file.data)

    workers = [Thread(target=work) for _ in range(min(len(queue), threads or default_jobs()) - 1)]
    for each in workers:
        each.start()
    try:
        yield
        work()
    finally:
        queue.clear()
        for each in workers:
            each.join()
    for key, file in waiting if cache.is_on else ():
        cache.put(key, Product((Lump("", directory.deflated[file.name]),)))


def encode_pk3(directory: Directory) -> list[bytes]:
    try:
        return list(zip_chunks(directory.files or (), directory.deflated))
    except FormatError as cause:
        why, fix = "a plain zip holds its offsets in 32 bits", "split the mod in two, or prune it"
        found = error(rules.TOO_LARGE, str(cause), directory.file, why=why, fix=fix)
        raise WadpipeError(found) from None
