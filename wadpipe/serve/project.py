"""One project, built again whenever a file that it reads has changed."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct, structs

from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, warning
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.cache import FOLDER, Stamp
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.build.jobs import Converter
from wadpipe.pipeline.build.plan import BuildPlan
from wadpipe.pipeline.build.standby import Standby
from wadpipe.pipeline.build.steps import Assembled, compile_plan
from wadpipe.pipeline.build.watching import Outcome, watch
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.preview import archive_of
from wadpipe.serve.files import ProjectFiles, is_inside, project_gone
from wadpipe.sources.paths import RECIPE_NAMES

_RETRY = 1  # seconds


class Build(Struct, frozen=True):
    """What a build made, even if a check then stopped it from being written."""

    plan: BuildPlan
    built: Assembled
    archive: Archive


class Snapshot(Struct, frozen=True):
    outcome: Outcome
    plan: BuildPlan | None  # unless the recipe cannot be read
    build: Build | None  # the latest that there has been
    is_current: bool  # whether `build` is of the files as they are now

    @property
    def errors(self) -> Sequence[Diagnostic]:
        return [each for each in self.outcome.diagnostics if each.level == "error"]

    def current(self) -> Build:
        if self.build and self.is_current:
            return self.build
        raise WadpipeError(*self.errors)

    def written(self) -> BuildResult:
        if isinstance(self.outcome, WadpipeError):
            raise WadpipeError(*self.errors)
        return self.outcome


class _Builder(Builder):
    """Keeps what it plans and makes. The watcher and the page's requests take turns at it."""

    def __init__(self, recipe: str, files: ProjectFiles) -> None:
        super().__init__(recipe, Flags())
        self._files = files
        self._is_diverted = False
        self.lock = threading.RLock()
        self.planned: BuildPlan | None = None
        self.built: Assembled | None = None
        self.has_news = False  # of a run that the watcher did not ask for

    def has_changed(self) -> bool:
        with self.lock:
            return self.has_news or super().has_changed()

    def plan(self, adapt: Callable[[Recipe], Recipe] | None = None) -> BuildPlan:
        """Only looking at someone else's project must not write where its recipe likes."""
        plan = super().plan(adapt)
        self._is_diverted = bool(plan.output) and not is_inside(self._files.folder, plan.output)
        if not self._is_diverted:
            return plan
        output = os.path.join(self._files.folder, FOLDER, os.path.basename(plan.output))
        found = warning(
            rules.OUTPUT_OUTSIDE,
            f"{plan.output} is not written, as it is outside the project's folder",
            plan.recipe.output.origin if plan.recipe.output else plan.recipe.file,
            why=f"the page writes only inside that folder, so it plays a copy in {FOLDER}",
            fix="run `wadpipe build` to write it, or choose an `output` inside the folder",
        )
        return structs.replace(plan, output=output, diagnostics=[*plan.diagnostics, found])

    def _is_current(self, stamp: Stamp) -> bool:
        return is_inside(self._files.folder, stamp.result.output) and super()._is_current(stamp)

    def _before_building(self, plan: BuildPlan) -> None:
        self.planned = plan
        if self._is_diverted:
            self._files.require_inside(plan.output)
        super()._before_building(plan)

    def compile(
        self, plan: BuildPlan, progress: Progress | None, standby: Standby | None = None
    ) -> Assembled:
        self.planned = plan
        try:
            self.built = super().compile(plan, progress, standby)
        except WadpipeError as failure:
            # A picture that fails a check must be seen, and may have to be dragged, to mend it.
            errors = (each for each in failure.diagnostics if each.level == "error")
            if all(rules.RULES[each.rule].levels for each in errors):
                with suppress(WadpipeError):
                    converter = Converter(self.inputs, self._cache, self._jobs)
                    self.built = compile_plan(plan, converter, check=False)
            raise
        if self._is_diverted:  # or `wadpipe build` would find nothing to do
            self._is_repeatable = False
        return self.built


class Project:
    def __init__(self, recipe: str, on_build: Callable[["Project", Snapshot], None]) -> None:
        self.folder = recipe if os.path.isdir(recipe) else os.path.dirname(recipe) or "."
        self.recipe = self.folder if _is_found_first(recipe, self.folder) else recipe
        self.files = ProjectFiles(self.folder)
        self.snapshot: Snapshot | None = None
        self._builder = _Builder(self.recipe, self.files)
        self._started_in = os.getcwd()
        self._on_build = on_build
        self._recipe_file = recipe  # of the latest build; or its folder, if it has no recipe
        self.lock = self._builder.lock

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def digest_of(self, path: str) -> bytes | None:
        """Of the file as the latest build read it, if it did."""
        seen = self._builder.inputs.record.files.get(path)
        return seen.digest if seen else None

    def refresh(self) -> Snapshot:
        """As the files are at this moment, whatever the watcher has noticed."""
        with self.lock:
            if self.snapshot and not Builder.has_changed(self._builder):
                return self.snapshot
            return self.rebuild()

    def rebuild(self) -> Snapshot:
        with self.lock:
            self.snapshot = self._build()
            self._builder.has_news = True
            self._on_build(self, self.snapshot)
            return self.snapshot

    def _watch(self) -> None:
        def run(_: Builder) -> Outcome:
            with self.lock:
                snapshot = self.refresh() if self._builder.has_news else self.rebuild()
                self._builder.has_news = False
                return snapshot.outcome

        while True:
            with suppress(OSError):  # the current folder has been deleted
                for _ in watch([self._builder], run):
                    pass  # `rebuild` has told the page
            self.rebuild()
            time.sleep(_RETRY)
            with suppress(OSError):  # one that is put back is another folder of the same name
                os.chdir(self._started_in)

    def _build(self) -> Snapshot:
        builder, before = self._builder, self.snapshot
        builder.planned = builder.built = None
        outcome: Outcome
        try:
            outcome = builder.run()
            if outcome.up_to_date:  # which leaves nothing in memory to show
                builder.compile(builder.plan(), None)
        except WadpipeError as failure:
            outcome = failure
        except Exception as cause:  # the page must say so, and the next save be built
            outcome = unexpected(cause, self.recipe)
        file = os.path.join(self._started_in, self._recipe_file)
        if isinstance(outcome, WadpipeError) and not os.path.exists(file):
            outcome = project_gone(file)
        plan, built = builder.planned, builder.built
        if plan and built:
            self._recipe_file = plan.recipe.file
            return Snapshot(outcome, plan, Build(plan, built, archive_of(built)), True)
        return Snapshot(outcome, plan, before.build if before else None, False)


def _is_found_first(recipe: str, folder: str) -> bool:
    """Whether building the folder builds this file. A wadinfo.txt can then be given a recipe."""
    paths = (os.path.join(folder, name) for name in RECIPE_NAMES)
    found = next(filter(os.path.isfile, paths), "")
    return bool(found) and os.path.normpath(found) == os.path.normpath(recipe)


def unexpected(cause: Exception, where: str) -> WadpipeError:
    if isinstance(cause, OSError):
        what = f"the system refused a step: {cause.strerror or cause}"
        why, where = "a disk may be full or disconnected", str(cause.filename or where)
    else:
        what, why = f"wadpipe failed: {cause!r}", "memory is short, or this is a fault in wadpipe"
    return WadpipeError(error(rules.SYSTEM_ERROR, what, where, why=why, fix="try again"))
