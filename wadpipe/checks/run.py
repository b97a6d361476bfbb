"""Run every check over a directory, and grade what they find for the target."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, Step, checks_in
from wadpipe.checks.siblings import graded_for
from wadpipe.engine.targets import Target, first_target
from wadpipe.model.diagnostic import Diagnostic, softened
from wadpipe.model.directory import Directory
from wadpipe.model.rules import RULES

# Gives what each step finds. It is told how many bytes of maps they read, as those take the time.
Runner = Callable[[Sequence[Step], int], Sequence[Iterable[Diagnostic]]]


class Memo(Protocol):
    """Remembers findings between builds, under a key made of all that they depend on."""

    def key_of(self, parts: Iterable[bytes]) -> bytes: ...
    def findings(self, key: bytes) -> Sequence[Diagnostic] | None: ...
    def keep_findings(self, key: bytes, findings: Sequence[Diagnostic]) -> None: ...


def _in_turn(steps: Sequence[Step], map_bytes: int) -> list[list[Diagnostic]]:
    return [list(step()) for step in steps]


def run_checks(
    files: Sequence[Directory],
    base: Directory | None,
    target: Target,
    memo: Memo | None = None,
    runner: Runner = _in_turn,
    *,
    built: bool = False,
    may_merge: bool = False,
) -> list[Diagnostic]:
    """What the engine will make of `files`, loaded in order over `base` as with -file.

    `built` says that the pipeline laid them out: partial ranges are then on purpose, and an IWAD
    has `base` folded into it rather than loaded beneath it. `may_merge` says only the former.
    """
    if not files:
        return []
    unloaded: list[Diagnostic] = []
    if not target.archives and (pk3s := [x.file for x in files if x.type == "PK3"]):
        from wadpipe.checks.rules.pk3 import unloadable

        # Such an engine sees nothing of it, so the rest is judged for the first that does.
        unloaded = [unloadable(file, target) for file in pk3s]
        target = first_target(lambda x: x.archives)
    mod = CheckedMod(files, base, target, built=built)
    mod.may_merge = built or may_merge
    found = _remembering(mod, memo, runner) if memo else _find(mod, reads.ALL, runner)
    return [*unloaded, *dict.fromkeys(each for read in reads.ALL for each in found[read])]


def _remembering(
    mod: CheckedMod, memo: Memo, runner: Runner
) -> dict[reads.Reads, Sequence[Diagnostic]]:
    shared = reads.shared(mod)
    keys = {read: memo.key_of([read.__name__.encode(), *shared, *read(mod)]) for read in reads.ALL}
    found: dict[reads.Reads, Sequence[Diagnostic]] = {}
    for read, key in keys.items():
        known = memo.findings(key)
        if known is not None:
            found[read] = known
    stale = [read for read in reads.ALL if read not in found]
    for read, findings in _find(mod, stale, runner).items():
        memo.keep_findings(keys[read], findings)
        found[read] = findings
    return found


def _find(
    mod: CheckedMod, groups: Sequence[reads.Reads], runner: Runner
) -> dict[reads.Reads, list[Diagnostic]]:
    """The findings of the checks that read each of `groups`."""
    steps = [(read, step) for read in groups for step in _steps(mod, read)]
    map_bytes = _map_bytes(mod) if reads.levels in groups else 0
    results = runner([step for _, step in steps], map_bytes)
    found: dict[reads.Reads, list[Diagnostic]] = {read: [] for read in groups}
    for (read, _), result in zip(steps, results, strict=True):
        found[read] += _graded(mod, result)
    return found


def _steps(mod: CheckedMod, read: reads.Reads) -> Iterator[Step]:
    for check in checks_in(mod.game):
        if check.reads is read:
            yield partial(check.find, mod)
    if read is reads.levels:
        from wadpipe.checks.rules.maps import map_steps

        yield from map_steps(mod)


def _map_bytes(mod: CheckedMod) -> int:
    spans = (span for span in mod.maps.values() if mod.own[span.start])
    return sum(len(mod.entries[at].data) for span in spans for at in span)


def _graded(mod: CheckedMod, findings: Iterable[Diagnostic]) -> Findings:
    for found in findings:
        rule = RULES[found.rule]
        if not rule.levels:
            yield found  # a lump that a decoder refused
            continue
        is_excused = rule.is_absence and mod.derive(_is_fragment)
        if graded := graded_for(mod, rule, softened(found) if is_excused else found):
            yield graded


def _is_fragment(mod: CheckedMod) -> bool:
    """Whether a build with no IWAD is only part of a game, so that it is bound to lack things."""
    if not mod.built or mod.base:
        return False
    graphics = mod.game.startup_graphics
    return not mod.whole or 2 * len(mod.last.keys() & graphics) <= max(len(graphics) - 1, 0)
