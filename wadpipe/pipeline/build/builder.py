"""Build a recipe into a file, or find that nothing has changed.

That second case is the common one, so the pipeline proper is imported only when it has work to do.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from typing import TYPE_CHECKING, Unpack

from msgspec import structs

from wadpipe.formats.pk3 import is_pk3
from wadpipe.model.diagnostic import Origin, WadpipeError, has_errors
from wadpipe.model.recipe import PathRef, Recipe, Source
from wadpipe.model.report import BuildResult, LevelEntry
from wadpipe.pipeline.build.cache import Cache, Stamp
from wadpipe.pipeline.build.flags import Flags, Overrides, make_flags, path_list
from wadpipe.pipeline.build.workers import Progress, can_fork, default_jobs
from wadpipe.pipeline.writing import (
    IWAD,
    WAD,
    find_same_file,
    guard_output,
    output_is_input,
    pk3_type,
    write_atomically,
)
from wadpipe.sources.inputs import AnyPath, Inputs, Record, Seen
from wadpipe.sources.iwads import ENVIRONMENT
from wadpipe.sources.signatures import status_of

if TYPE_CHECKING:
    from wadpipe.pipeline.build.plan import BuildPlan
    from wadpipe.pipeline.build.standby import Standby
    from wadpipe.pipeline.build.steps import Assembled

_QUICK_TO_HASH = 2**22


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
    """Merge WADs, PK3s and ZIPs, in order, into one WAD or PK3."""
    from wadpipe.pipeline.build.jobs import Converter
    from wadpipe.pipeline.build.plan import plan_build
    from wadpipe.pipeline.build.steps import compile_plan

    named_at = Origin("the command line")
    sources = tuple(Source(Origin(x), wad=PathRef(x, "", named_at)) for x in path_list(wads))
    flags, inputs = make_flags(output, overrides), Inputs()
    plan = plan_build(Recipe(os.path.basename(output), sources=sources), flags, inputs)
    _guard(plan, inputs, flags.force)
    built = compile_plan(
        plan, Converter(inputs, Cache(None), jobs), check=flags.check, strict=flags.strict
    )
    return _write(plan, built, inputs, flags.force)[0]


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
        self._planned: tuple[BuildPlan, Record] | None = None
        self._is_repeatable = False
        self._glance: Inputs | None = None
        self._written: dict[str, Seen] = {}

    def has_changed(self) -> bool:
        """Whether anything that the latest run saw is different now."""
        glance = Inputs(self.inputs.record.files)
        self._glance = None if _still_sees(glance, self.inputs.record) else glance
        if self._glance is None:  # a file that was touched, or too fresh to trust, is read once
            self.inputs.record.files.update(glance.record.files)
        return self._glance is not None

    def run(self, progress: Progress | None = None) -> BuildResult:
        places = [os.getcwd(), *map(os.environ.get, ENVIRONMENT)]
        flags = structs.replace(self._flags, force=False)  # it changes no byte of the output
        request = ascii((self.recipe, flags, places)).encode()
        stamp = self._cache.stamp()
        self.inputs = self._glance or Inputs(stamp.record.files if stamp else {})
        self._glance = None
        if stamp and stamp.request == request and self._is_current(stamp):
            self._planned = None  # it may be of an edit that has been undone
            return structs.replace(stamp.result, up_to_date=True)
        with self._standby() as standby:
            plan = self.plan()
            self._before_building(plan)
            built = self.compile(plan, progress, standby)
        result, written = _write(plan, built, self.inputs, self._flags.force)
        self._written = {result.output: written}
        if self._is_repeatable:
            self._cache.save_stamp(Stamp(request, self.inputs.record, written, result))
        return result

    def plan(self, adapt: Callable[[Recipe], Recipe] | None = None) -> "BuildPlan":
        from wadpipe.pipeline.build.complevel import with_target
        from wadpipe.pipeline.build.plan import plan_build
        from wadpipe.sources.project import load_recipe

        inputs = self.inputs
        inputs.record = Record()
        if self._planned and _still_sees(inputs, self._planned[1]):
            return self._planned[0]
        inputs.record = Record()
        recipe, problems = load_recipe(self.recipe, inputs)
        recipe, contradictions = with_target(recipe, self._flags)
        problems += contradictions
        plan = plan_build(adapt(recipe) if adapt else recipe, self._flags, inputs, problems)
        self._planned = plan, inputs.record.copy()
        return plan

    def compile(
        self, plan: "BuildPlan", progress: Progress | None, standby: "Standby | None" = None
    ) -> "Assembled":
        from wadpipe.pipeline.build.jobs import Converter
        from wadpipe.pipeline.build.steps import compile_plan

        converter = Converter(self.inputs, self._cache, self._jobs, progress, standby)
        try:
            built = compile_plan(
                plan, converter, check=self._flags.check, strict=self._flags.strict
            )
        except WadpipeError:
            self._cache.save_products(is_complete=False)
            raise
        self._cache.save_products(is_complete=True)
        self._is_repeatable = not converter.ran_a_program
        return built

    def _standby(self) -> "AbstractContextManager[Standby | None]":
        """For a first run only: after it, this process had better keep the converters itself."""
        from wadpipe.pipeline.build.standby import Standby

        is_cold = self._planned is None and "numpy" not in sys.modules
        is_spare = (self._jobs or default_jobs()) > 1
        return closing(Standby()) if is_cold and is_spare and can_fork() else nullcontext()

    def _before_building(self, plan: "BuildPlan") -> None:
        """Refuse an output that may not be written."""
        from wadpipe.sources.several import refuse_read_back

        _guard(plan, self.inputs, self._flags.force)
        refuse_read_back(plan.output, plan.recipe)

    def _wrote(self, path: str) -> bool:
        """Whether the file is known to be what this recipe last built."""
        stamp = self._cache.stamp()
        seen = self._written.get(path) or (stamp and stamp.output)
        return bool(seen and Inputs({path: seen}).digest(path) == seen.digest)

    def _is_current(self, stamp: Stamp) -> bool:
        output = stamp.result.output
        self.inputs.record = Record()
        if not _still_sees(self.inputs, stamp.record):
            return False
        if Inputs({output: stamp.output}).digest(output) != stamp.output.digest:
            return False
        if self.inputs.record.files != stamp.record.files:  # touched, or too fresh to trust before
            self._cache.save_stamp(structs.replace(stamp, record=self.inputs.record))
        return True


def _still_sees(inputs: Inputs, record: Record) -> bool:
    """Whether the disk would answer every recorded question the same way."""
    if record.strays:
        from wadpipe.sources.strays import find_strays
    try:
        return (
            all(inputs.probe(path) == found for path, found in record.probes.items())
            and all(
                inputs.scan(folder, pattern) == names
                for folder, patterns in record.scans.items()
                for pattern, names in patterns.items()
            )
            and all(inputs.real(path) == real for path, real in record.reals.items())
            and all(find_strays(x, inputs.record) == found for x, found in record.strays.items())
            and all(inputs.digest(path) == seen.digest for path, seen in record.files.items())
            and all(inputs.is_still(path, proof) for path, proof in record.stills.items())
        )
    except WadpipeError:
        return False


def _file_type(plan: "BuildPlan", names: Iterable[str]) -> str:
    """`names` are those of the lumps or files that go in."""
    if is_pk3(plan.output):
        return pk3_type(names)
    return IWAD if plan.recipe.type == "iwad" else WAD


def _guard(plan: "BuildPlan", inputs: Inputs, force: bool) -> None:
    """Before the work. A faulty plan may have the wrong output, and fails soon by itself."""
    if has_errors(plan.diagnostics):
        return
    names = (entry.name for source in plan.sources for entry in source.entries)
    try:
        guard_output(plan.output, _file_type(plan, names), inputs, force=force)
    except WadpipeError:
        # The files to convert have not been read yet, and --force is no way out for those.
        if name := find_same_file(plan.output, (job.path for job in plan.jobs.values())):
            raise output_is_input(plan.output, name) from None
        raise


def _write(
    plan: "BuildPlan", built: "Assembled", inputs: Inputs, force: bool
) -> tuple[BuildResult, Seen]:
    from wadpipe.pipeline.build.steps import encode

    path, chunks = plan.output, encode(built)
    file_type = _file_type(plan, (file.name for file in built.directory.files or ()))
    written = write_atomically(path, chunks, file_type, inputs, force=force)
    size = sum(map(len, chunks))
    result = BuildResult(
        path,
        len(built.directory.files or built.directory.entries),
        size,
        tuple(built.diagnostics),
        built.report,
        str(built.target),
        built.base.directory.file if built.base else None,
        tuple(each.name for each in plan.sources if each.source.wad),
        iwad_lumps=0 if plan.recipe.type == "iwad" else _count_inherited(built),
        entries=tuple(_entries(plan)),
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


def _count_inherited(built: "Assembled") -> int:
    return sum(entry.inherited for entry in built.directory.files or built.directory.entries)


def _entries(plan: "BuildPlan") -> Iterator[LevelEntry]:
    for each in plan.sources:
        if each.source.wad and each.source.part:
            files = {each.name, *(entry.origin.file for entry in each.entries)}
            yield LevelEntry(each.source.part[0], each.name, tuple(sorted(files)))
