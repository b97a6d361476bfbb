"""Build a recipe into a file, or find that nothing has changed.

That second case is the common one, so the pipeline proper is imported only when it has work to do.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Unpack

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import wad_chunks
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.model.recipe import PathRef, Recipe, Source
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.cache import Cache, Stamp
from wadpipe.pipeline.flags import Flags, Overrides, make_flags
from wadpipe.pipeline.workers import Progress
from wadpipe.pipeline.writing import refuse_overwriting, write_atomically
from wadpipe.sources.inputs import AnyPath, Inputs, Seen, signature_of

if TYPE_CHECKING:
    from wadpipe.pipeline.compiling import Compiled

_QUICK_TO_HASH = 2**22
# Where IWADs are looked for depends on these.
_ENVIRONMENT = (
    "DOOMWADDIR",
    "DOOMWADPATH",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
    "HOME",
    "USERPROFILE",
)


def build(
    recipe: AnyPath = ".",
    output: AnyPath | None = None,
    *,
    jobs: int | None = 1,
    cache: bool = True,
    **overrides: Unpack[Overrides],
) -> BuildResult:
    """Build a recipe, a wadinfo.txt or a folder. Errors raise `WadpipeError` and write nothing."""
    return Builder(os.fspath(recipe), make_flags(output, overrides), jobs, cache=cache).run()


def merge(
    wads: Iterable[AnyPath],
    output: AnyPath,
    *,
    jobs: int | None = 1,
    **overrides: Unpack[Overrides],
) -> BuildResult:
    """Merge WADs, PK3s and ZIPs, in order, into one WAD."""
    from wadpipe.pipeline.compiling import compile_recipe
    from wadpipe.pipeline.jobs import Workshop

    paths = [os.fspath(x) for x in ([wads] if isinstance(wads, str | os.PathLike) else wads)]
    sources = tuple(
        Source(Origin(x), wad=PathRef(x, "", Origin("the command line"))) for x in paths
    )
    shop = Workshop(Inputs(), Cache(None), jobs)
    recipe = Recipe(os.path.basename(output), sources=sources)
    return _write(compile_recipe(recipe, make_flags(output, overrides), shop), shop.inputs)[0]


class Builder:
    """Builds one recipe, again and again if asked, with its cache held in memory in between."""

    def __init__(
        self, recipe: str, flags: Flags, jobs: int | None = None, *, cache: bool = True
    ) -> None:
        self.recipe = recipe
        self.inputs = Inputs()  # of the latest run, whether it failed or not
        self._flags = flags
        self._jobs = jobs
        self._cache = Cache(recipe if cache and os.path.exists(recipe) else None)

    def run(self, progress: Progress | None = None) -> BuildResult:
        request = ascii(
            (self.recipe, self._flags, os.getcwd(), [*map(os.environ.get, _ENVIRONMENT)])
        ).encode()
        stamp = self._cache.stamp()
        known = stamp.record.files if stamp else {}
        if stamp and stamp.request == request:
            self.inputs = Inputs(known)
            if self._is_current(stamp):
                return structs.replace(stamp.result, up_to_date=True)
        self.inputs = Inputs(known | self.inputs.record.files)
        compiled = self.compile(progress)
        result, written = _write(compiled, self.inputs)
        if compiled.is_repeatable:
            self._cache.save_stamp(Stamp(request, self.inputs.record, written, result))
        return result

    def compile(
        self, progress: Progress | None = None, adapt: Callable[[Recipe], Recipe] | None = None
    ) -> "Compiled":
        from wadpipe.pipeline.compiling import compile_recipe
        from wadpipe.pipeline.jobs import Workshop
        from wadpipe.sources.project import load_recipe

        recipe, problems = load_recipe(self.recipe, self.inputs)
        shop = Workshop(self.inputs, self._cache, self._jobs, progress)
        try:
            compiled = compile_recipe(
                adapt(recipe) if adapt else recipe, self._flags, shop, problems
            )
        except WadpipeError:
            self._cache.save_products(is_complete=False)
            raise
        self._cache.save_products(is_complete=True)
        return compiled

    def _is_current(self, stamp: Stamp) -> bool:
        output = stamp.result.output
        if Inputs({output: stamp.output}).digest(output) != stamp.output.digest:
            return False
        if not self.inputs.still_sees(stamp.record):
            return False
        if self.inputs.record.files != stamp.record.files:  # touched, or too fresh to trust before
            self._cache.save_stamp(structs.replace(stamp, record=self.inputs.record))
        return True


def encode(compiled: "Compiled") -> list[bytes]:
    directory = compiled.directory
    try:
        return list(wad_chunks(directory.entries, directory.magic))
    except FormatError as cause:
        why, fix = "a WAD holds its offsets in 31 bits", "split the mod in two, or prune it"
        raise WadpipeError(
            error("too-large", str(cause), directory.file, why=why, fix=fix)
        ) from None


def _write(compiled: "Compiled", inputs: Inputs) -> tuple[BuildResult, Seen]:
    path, chunks = compiled.directory.file, encode(compiled)
    refuse_overwriting(path, inputs)
    write_atomically(path, chunks)
    size = sum(map(len, chunks))
    count = len(compiled.directory.entries)
    target, iwad = str(compiled.target), compiled.base.directory.file if compiled.base else None
    found = tuple(compiled.diagnostics)
    result = BuildResult(path, count, size, found, compiled.report, target, iwad, compiled.wads)
    # Hashing a large output takes longer than the rest of a rebuild. Without a hash, any change
    # of its signature just means writing it again.
    signature = signature_of(os.stat(path), is_ours=True) if size > _QUICK_TO_HASH else None
    if signature:
        return result, Seen(b"unhashed", signature)
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return result, Seen(digest.digest())
