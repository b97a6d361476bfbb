"""Run every check over a directory, and grade what they find for the target."""

from collections.abc import Sequence
from functools import partial

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, checks_in
from wadpipe.checks.siblings import graded_for
from wadpipe.engine.targets import Target, first_target
from wadpipe.model.diagnostic import Diagnostic, softened
from wadpipe.model.directory import Directory, Memo
from wadpipe.model.rules import RULES


def run_checks(
    files: Sequence[Directory],
    base: Directory | None,
    target: Target,
    memo: Memo | None = None,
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
    if not target.archives and (pk3s := [x.file for x in files if x.type == "PK3"]):
        from wadpipe.checks.rules.pk3 import unloadable

        # Such an engine sees nothing of it, so the rest is judged for the first that does.
        rest = run_checks(
            files, base, first_target(lambda x: x.archives), memo, built=built, may_merge=may_merge
        )
        return [*(unloadable(file, target) for file in pk3s), *rest]
    mod = CheckedMod(files, base, target, built=built)
    mod.may_merge = built or may_merge
    shared = reads.shared(mod) if memo else []
    found: list[Diagnostic] = []
    for read in reads.ALL:
        find = partial(_findings, mod, read)
        found += memo([read.__name__.encode(), *shared, *read(mod)], find) if memo else find()
    return list(dict.fromkeys(found))


def _findings(mod: CheckedMod, read: reads.Reads) -> Findings:
    is_fragment = _is_fragment(mod)
    for check in checks_in(mod.game):
        for found in check.find(mod) if check.reads is read else ():
            rule = RULES[found.rule]
            if not rule.levels:
                yield found  # a lump that a decoder refused
            elif graded := graded_for(
                mod, rule, softened(found) if is_fragment and rule.is_absence else found
            ):
                yield graded


def _is_fragment(mod: CheckedMod) -> bool:
    """Whether a build with no IWAD is only part of a game, so that it is bound to lack things."""
    if not mod.built or mod.base:
        return False
    graphics = mod.game.startup_graphics
    return not mod.whole or 2 * len(mod.last.keys() & graphics) <= max(len(graphics) - 1, 0)
