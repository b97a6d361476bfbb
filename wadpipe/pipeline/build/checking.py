"""The checks of a build: remembered by the cache, and shared among the cores."""

from collections.abc import Sequence
from functools import partial

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Step
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import Target
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.directory import Directory
from wadpipe.model.report import Report
from wadpipe.pipeline.build.cache import Cache
from wadpipe.pipeline.build.workers import can_fork, default_jobs, run_batches

_WORTH_FORKING = 2**22  # bytes of maps
# Each process makes its own arrays of the maps, and one check takes over a quarter of the time.
_MOST_PROCESSES = 4


def check_build(
    directory: Directory, base: Directory | None, target: Target, cache: Cache, jobs: int | None
) -> list[Diagnostic]:
    memo = cache if cache.is_on else None
    return run_checks([directory], base, target, memo, partial(_run, cache, jobs), built=True)


def _run(
    cache: Cache, jobs: int | None, steps: Sequence[Step], map_bytes: int
) -> list[list[Diagnostic]]:
    processes = 1
    # A forked worker has the mod already. Sending it to any other would take too long.
    if map_bytes >= _WORTH_FORKING and can_fork():
        processes = min(jobs or default_jobs(), _MOST_PROCESSES)
    return run_batches(lambda step: list(step()), steps, processes, started=cache.start_saving)


def with_walls_judged(
    problems: list[Diagnostic],
    directory: Directory,
    base: Directory | None,
    target: Target,
    report: Report,
) -> list[Diagnostic]:
    """The converters' warnings of a wall's size are graded by what the maps do with that wall."""
    sizes = rules.TEXTURE_WIDTH.name, rules.TALL_TEXTURE.name
    misfits = [each for each in problems if each.rule in sizes]
    if not misfits or target.odd_widths:
        return problems
    from wadpipe.pipeline.build.walls import judged_by_walls

    mod = CheckedMod([directory], base, target, built=True)
    others = [each for each in problems if each.rule not in sizes]
    return [*others, *judged_by_walls(misfits, mod, report)]
