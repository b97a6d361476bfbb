"""Run every rule over a directory, and grade what they find for the target."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.checks import directory, flats, sprites
from wadpipe.checks.catalog import RULES
from wadpipe.checks.spriteset import SpriteSet
from wadpipe.checks.view import View
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.directory import Directory, Memo


def run_checks(
    files: Sequence[Directory],
    base: Directory | None,
    target: Target,
    memo: Memo | None = None,
    *,
    built: bool = False,
) -> list[Diagnostic]:
    """What the engine will make of `files`, loaded in order over `base`."""
    view = View(files, base, target, built)
    return [
        structs.replace(x, level="warning") if RULES[x.rule][target] == "W" else x
        for x in _findings(view)
        if RULES[x.rule][target] != "-"
    ]


def _findings(view: View) -> Iterator[Diagnostic]:
    if view.game in ("doom", "doom2", None):
        yield from directory.check(view)
        yield from flats.check(view)
        yield from sprites.check(view, SpriteSet(view))
