"""Run every rule over a directory, and grade what they find for the target."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import msgpack, structs

from wadpipe.checks.catalog import RULES
from wadpipe.checks.groups import GROUPS
from wadpipe.checks.rules import directory
from wadpipe.checks.view import View
from wadpipe.engine.stocklumps import startup_graphics
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic, note, softened
from wadpipe.model.directory import Directory, Memo

_ABSENCES = ("missing-lump", "missing-switch", "missing-frame")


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
    found = _findings(view, memo)
    if _is_fragment(view):
        found = (softened(each) if each.rule in _ABSENCES else each for each in found)
    return list(dict.fromkeys(graded for each in found if (graded := _graded(each, target))))


def _is_fragment(view: View) -> bool:
    """Whether a build with no IWAD is only part of a game, so that it is bound to lack things."""
    if not view.built or view.base:
        return False
    vital = startup_graphics()
    return not view.whole or 2 * len(view.last.keys() & vital) < len(vital)


def _findings(view: View, memo: Memo | None) -> Iterator[Diagnostic]:
    if view.game not in ("doom", "doom2", None):
        yield from _other_game(view)
        return
    if not view.whole:
        yield note(
            "no-iwad",
            "no IWAD was named, so the checks that need one were skipped",
            view.loaded[0].file,
            why="unknown textures, flats and patches, and missing sprite frames, can go unnoticed",
            fix="name the IWAD with --iwad, or with `iwad` in the recipe",
        )
    yield from directory.check(view)
    shared = _shared_inputs(view) if memo else []
    for name, group in GROUPS.items():
        rules = partial(group.rules, view)
        yield from memo([name, *shared, *group.reads(view)], rules) if memo else rules()


def _other_game(view: View) -> Iterator[Diagnostic]:
    from wadpipe.checks.rules import textures
    from wadpipe.checks.walls import Walls

    yield note(
        "other-game",
        f"the IWAD is {str(view.game).title()}'s, so Doom's own rules were skipped",
        view.loaded[0].file,
        why="only the texture tables and their patches were checked",
        fix="play the mod to test it",
    )
    yield from textures.tables(view, Walls(view))


def _shared_inputs(view: View) -> list[bytes]:
    files = [*view.loaded, view.base] if view.base and not view.first else view.loaded
    shape = (
        (int(view.target), view.built, view.first, view.whole),
        [(file.file, file.magic, dict(file.texture_origins)) for file in files],
        [[(e.name, e.origin, e.kind, e.inherited) for e in file.entries] for file in files],
    )
    try:
        packed = msgpack.encode(shape)
    except UnicodeEncodeError:  # a file name that is not valid in the system's encoding
        packed = ascii(shape).encode()
    texts = [*view.patches, *view.scripts, *view.every("PNAMES")]
    return [packed, bytes(view.own), *(view.entries[at].data for at in texts)]


def _graded(found: Diagnostic, target: Target) -> Diagnostic | None:
    """Apply the rule's level, and tell of the first target on which an error would pass."""
    if not (levels := RULES.get(found.rule)):
        return found  # a lump that a decoder refused
    if levels[target] == "-":
        return None
    if found.level != "error":
        return found
    if levels[target] == "W":
        return softened(found)
    kinder = next((each for each in Target if each > target and levels[each] != "E"), None)
    if kinder is None or "the target " in found.fix:
        return found
    verdict = "accepts it" if levels[kinder] == "-" else "only warns of it"
    return structs.replace(found, fix=f"{found.fix} (the target {kinder} {verdict})")
