"""Rules about flats: whether the engine can reach them, and their size."""

from collections.abc import Iterator

from wadpipe.checks import reads
from wadpipe.checks.rule import check, rule
from wadpipe.checks.rules.sprites import UNMARKED_LUMP
from wadpipe.checks.view import FLATS, LOOSE, View
from wadpipe.checks.wording import listed, merge_cure, named
from wadpipe.formats.sniff import FLAT_BYTES, FLAT_SHAPES, FLAT_WIDTH, PORT_IMAGES, signature
from wadpipe.model.diagnostic import Diagnostic

FLAT_RANGE = rule("flat-range", "E---")
FLAT_SIZE = rule("flat-size", "WWW-")


def flat_numbers(view: View) -> dict[str, int]:
    """The lump that each flat name leads to. Vanilla takes any lump at all."""
    if not view.target.joins_ranges:
        return view.last
    return {view.names[at]: at for at in view.within(FLATS)}


def vanilla_range(view: View) -> range:
    """The lumps that vanilla can draw as flats. An IWAD that was not given lies before them."""
    return range(view.last.get("F_START", -1) + 1, view.last.get("F_END", -1))


@check(reads.others)
def layout(view: View) -> Iterator[Diagnostic]:
    if view.target.joins_ranges:
        return
    reach = vanilla_range(view)
    outside = [
        at for at in view.within(FLATS) if at not in reach and view.last[view.names[at]] == at
    ]
    early = [view.names[at] for at in outside if at < reach.start]
    late = [at for at in outside if at >= max(reach.start, view.first)]
    if not view.whole and reach.start and view.last.get(view.game.sky_flat, -1) not in reach:
        early.append("those of the IWAD")  # a complete set would have the sky
    why = "vanilla Doom draws garbage or crashes on a flat outside the last F_START..F_END"
    if early and reach.start > view.first:
        at = reach.start - 1
        what = f"F_START shuts out earlier flats: {listed(early, 4)}"
        fix = "rename the marker to FF_START"
    elif late:
        at = late[0]
        what = f"no F_END follows {named('flat', [view.names[each] for each in late], 4)}"
        fix = "end the range with F_END rather than FF_END"
    else:
        return
    cure = merge_cure(view.file(at).file, view.iwad_name)
    yield FLAT_RANGE(what, view.where(at), why=why, fix=(fix, f"run {cure}"))


@check(reads.others)
def unmarked(view: View) -> Iterator[Diagnostic]:
    reach = vanilla_range(view) if not view.target.joins_ranges else range(0)
    for name, flat in {view.names[at]: at for at in view.within(FLATS)}.items():
        at = view.last[name]
        if view.spaces[at] != LOOSE or at < max(flat, view.first) or at in reach:
            continue
        entry = view.entries[at]
        if len(entry.data) == FLAT_BYTES and entry.kind in (None, "lumps") and not entry.inherited:
            yield UNMARKED_LUMP(
                f"{view.names[at]} replaces a flat, but lies outside every flat range",
                view.where(at),
                why="ports ignore it; vanilla Doom draws garbage or crashes on it",
                fix="put it among the flats, between FF_START and F_END",
            )


@check(reads.others)
def sizes(view: View) -> Iterator[Diagnostic]:
    for at in view.within(FLATS):
        data = view.entries[at].data
        fits = FLAT_SHAPES.get(len(data), (0, 0))[0] == FLAT_WIDTH  # of a taller one, the top shows
        if fits or not data or not view.own[at] or view.entries[at].converted:
            continue
        if view.names[at] != view.game.sky_flat and signature(data) not in PORT_IMAGES:
            yield FLAT_SIZE(
                f"the flat has {len(data):,} bytes, not the {FLAT_BYTES:,} of 64 x 64 pixels",
                view.where(at),
                why="the engine reads it as 64 x 64 whatever its size, so it shows scrambled",
                fix="make it a raw 64 x 64 flat",
            )
