"""Build a recipe into a file, or find that nothing has changed.

That second case is the common one, so the pipeline proper is imported only when it has work to do.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import wad_chunks
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.model.recipe import PathRef, Recipe, Source
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.cache import Cache, Stamp
from wadpipe.pipeline.build.flags import Flags, Overrides, make_flags, path_list
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.writing import refuse_overwriting, write_atomically
from wadpipe.sources.inputs import AnyPath, Inputs, Record, Seen
from wadpipe.sources.signatures import status_of

if TYPE_CHECKING:
    from wadpipe.pipeline.build.compile import Compiled
    from wadpipe.pipeline.build.plan import Survey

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
    from wadpipe.pipeline.build.compile import compile_survey
    from wadpipe.pipeline.build.jobs import Workshop
    from wadpipe.pipeline.build.plan import survey

    named_at = Origin("the command line")
    sources = tuple(Source(Origin(x), wad=PathRef(x, "", named_at)) for x in path_list(wads))
    flags, inputs = make_flags(output, overrides), Inputs()
    found = survey(Recipe(os.path.basename(output), sources=sources), flags, inputs)
    compiled = compile_survey(found, Workshop(inputs, Cache(None), jobs), check=flags.check)
    return _write(compiled, inputs)[0]


class Builder:
    """Builds one recipe, again and again if asked, keeping in memory what it can in between."""

    def __init__(
        self, recipe: str, flags: Flags, jobs: int | None = None, *, cache: bool = True
    ) -> None:
        self.recipe = recipe
        self.inputs = Inputs()  # what the latest run saw, whether it failed or not
        self._flags = flags
        self._jobs = jobs
        self._cache = Cache(recipe if cache and os.path.exists(recipe) else None)
        self._survey: tuple[Survey, Record] | None = None
        self._glance: Inputs | None = None
        self._written: dict[str, Seen] = {}

    def has_changed(self) -> bool:
        """Whether anything that the latest run saw is different now."""
        glance = Inputs(self.inputs.record.files)
        self._glance = None if glance.still_sees(self.inputs.record) else glance
        if self._glance is None:  # a file that was touched, or too fresh to trust, is read once
            self.inputs.record.files.update(glance.record.files)
        return self._glance is not None

    def run(self, progress: Progress | None = None) -> BuildResult:
        places = [os.getcwd(), *map(os.environ.get, _ENVIRONMENT)]
        request = ascii((self.recipe, self._flags, places)).encode()
        stamp = self._cache.stamp()
        self.inputs = self._glance or Inputs(stamp.record.files if stamp else {})
        self._glance = None
        if stamp and stamp.request == request and self._is_current(stamp):
            self._survey = None  # it may be of an edit that has been undone
            return structs.replace(stamp.result, up_to_date=True)
        compiled = self.compile(progress)
        self._before_writing()
        result, written = _write(compiled, self.inputs)
        self._written = {result.output: written}
        if compiled.is_repeatable:
            self._cache.save_stamp(Stamp(request, self.inputs.record, written, result))
        return result

    def compile(
        self, progress: Progress | None = None, adapt: Callable[[Recipe], Recipe] | None = None
    ) -> "Compiled":
        from wadpipe.pipeline.build.compile import compile_survey
        from wadpipe.pipeline.build.jobs import Workshop

        found = self._surveyed(adapt)
        shop = Workshop(self.inputs, self._cache, self._jobs, progress)
        try:
            compiled = compile_survey(found, shop, check=self._flags.check)
        except WadpipeError:
            self._cache.save_products(is_complete=False)
            raise
        self._cache.save_products(is_complete=True)
        return compiled

    def _before_writing(self) -> None:
        """A subclass's chance to refuse."""

    def _wrote(self, path: str) -> bool:
        """Whether the file is known to be what this recipe last built."""
        stamp = self._cache.stamp()
        seen = self._written.get(path) or (stamp and stamp.output)
        return bool(seen and Inputs({path: seen}).digest(path) == seen.digest)

    def _surveyed(self, adapt: Callable[[Recipe], Recipe] | None) -> "Survey":
        from wadpipe.pipeline.build.plan import survey
        from wadpipe.sources.project import load_recipe

        inputs = self.inputs
        inputs.record = Record()
        if self._survey and inputs.still_sees(self._survey[1]):
            return self._survey[0]
        inputs.record = Record()
        recipe, problems = load_recipe(self.recipe, inputs)
        found = survey(adapt(recipe) if adapt else recipe, self._flags, inputs, problems)
        self._survey = found, inputs.record.copy()
        return found

    def _is_current(self, stamp: Stamp) -> bool:
        output = stamp.result.output
        self.inputs.record = Record()
        if not self.inputs.still_sees(stamp.record):
            return False
        if Inputs({output: stamp.output}).digest(output) != stamp.output.digest:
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
    written = write_atomically(path, chunks)
    size = sum(map(len, chunks))
    found = compiled.survey
    result = BuildResult(
        path,
        len(compiled.directory.entries),
        size,
        tuple(compiled.diagnostics),
        compiled.report,
        str(found.target),
        found.base.directory.file if found.base else None,
        tuple(plan.name for plan in found.plans if plan.source.wad),
    )
    # Hashing a large output takes longer than the rest of a rebuild. Without a hash, any change
    # of its signature just means writing it again.
    with suppress(OSError):
        now = status_of(path)
        is_ours = (now.stat.st_ino, now.stat.st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
        if is_ours and size > _QUICK_TO_HASH and (signature := now.proof(is_ours=True)):
            return result, Seen(b"unhashed", signature)
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return result, Seen(digest.digest())
