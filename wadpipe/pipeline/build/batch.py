"""Several recipes in one command, none of which may write over another's output or sources."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.writing import find_same_file, is_same_file, is_wad

if TYPE_CHECKING:
    from wadpipe.pipeline.build.plan import BuildPlan


def builders_for(
    recipes: Iterable[str], flags: Flags, jobs: int | None, *, cache: bool
) -> list[Builder]:
    batch = [_Member(recipe, flags, jobs, cache=cache) for recipe in recipes]
    for member in batch:
        member.batch = batch
    return [*batch]


class _Member(Builder):
    batch: list["_Member"]
    _refusal: Diagnostic | None = None

    def has_changed(self) -> bool:
        """An edit of the other recipe can end a clash too."""
        return super().has_changed() or bool(self._refusal and self._refusal != self._clash())

    def run(self, progress: Progress | None = None) -> BuildResult:
        self._refusal = None
        return super().run(progress)

    def _before_building(self, plan: "BuildPlan") -> None:
        self._refusal = self._clash()
        if self._refusal:
            raise WadpipeError(self._refusal)
        super()._before_building(plan)

    def _latest(self) -> "tuple[BuildPlan, list[str]] | None":
        """Its latest plan and the files that it reads, even if it has not been built yet."""
        if not self._planned:
            record = self.inputs.record
            with suppress(WadpipeError):  # its own run reports that
                self.plan()
            self.inputs.record = record
        if not self._planned:
            return None
        found, record = self._planned
        return found, [*record.files, *(job.path for job in found.jobs.values() if job.path)]

    def _clash(self) -> Diagnostic | None:
        if len(self.batch) == 1 or not (plan := self._latest()):
            return None
        recipe, output = plan[0].recipe, plan[0].output
        is_ours = self._wrote(output)
        for other in self.batch:
            if other is self or not (plan := other._latest()):
                continue
            theirs, files = plan[0].recipe, plan[1]
            if is_same_file(output, plan[0].output):
                if is_same_file(recipe.file, theirs.file) and is_same_file(
                    recipe.folder, theirs.folder
                ):
                    continue  # one recipe, named twice
                what = f"{recipe.file} and {theirs.file} have the same output"
                why, fix = "one would overwrite the other's WAD", "give each its own `output`"
                return error(rules.SAME_OUTPUT, what, output, why=why, fix=fix)
            if is_ours or not (name := find_same_file(output, files)):
                continue
            # One recipe may build a WAD for a later one.
            if self.batch.index(other) < self.batch.index(self) or not is_wad(name):
                what = f"the output of {recipe.file} is an input of {theirs.file}, {name}"
                fix = "write to another file; if it is a WAD made for the other, build it first"
                return error(rules.OUTPUT_IS_INPUT, what, output, why="it would be lost", fix=fix)
        return None
