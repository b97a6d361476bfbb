"""Run every check over a directory, and grade what they find for the target."""

from collections.abc import Iterator, Sequence
from functools import partial

from wadpipe.checks import reads
from wadpipe.checks.registry import checks_reading
from wadpipe.checks.rule import RULES
from wadpipe.checks.view import View
from wadpipe.engine.games.doom_lumps import startup_graphics
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic, softened
from wadpipe.model.directory import Directory, Memo


def run_checks(
    files: Sequence[Directory],
    base: Directory | None,
    target: Target,
    memo: Memo | None = None,
    *,
    built: bool = False,
) -> list[Diagnostic]:
    """What the engine will make of `files`, loaded in order over `base` as with -file.

    `built` says that the pipeline laid them out: partial ranges are then on purpose, and an IWAD
    has `base` folded into it rather than loaded beneath it.
    """
    if not files:
        return []
    view = View(files, base, target, built)
    shared = reads.shared(view) if memo else []
    found: list[Diagnostic] = []
    for read in reads.ALL:
        find = partial(_findings, view, read)
        found += memo([read.__name__.encode(), *shared, *read(view)], find) if memo else find()
    return list(dict.fromkeys(found))


def _findings(view: View, read: reads.Reads) -> Iterator[Diagnostic]:
    is_fragment = _is_fragment(view)
    for check in checks_reading(read):
        for found in check.find(view) if view.game.family in check.families else ():
            if (rule := RULES.get(found.rule)) is None:
                yield found  # a lump that a decoder refused
            elif graded := rule.graded(
                softened(found) if is_fragment and rule.is_absence else found, view.target
            ):
                yield graded


def _is_fragment(view: View) -> bool:
    """Whether a build with no IWAD is only part of a game, so that it is bound to lack things."""
    if not view.built or view.base:
        return False
    vital = startup_graphics()
    return not view.whole or 2 * len(view.last.keys() & vital) < len(vital)
