"""Rules about flats: whether the engine can reach them, and their size."""

from collections.abc import Iterator

from wadpipe.checks.view import FLAT_BYTES, FLATS, LOOSE, View
from wadpipe.checks.wording import listed, merge_cure, named
from wadpipe.engine.animations import SKY_FLAT
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic, error, warning

_TALLER = (4160, 8192)  # 64 wide, so their first 64 rows still show properly


def flat_numbers(view: View) -> dict[str, int]:
    """The lump that each flat name leads to. Vanilla takes any lump at all."""
    if view.target == Target.VANILLA:
        return view.last
    return {view.names[at]: at for at in view.within(FLATS)}


def vanilla_range(view: View) -> range:
    """The lumps that vanilla can draw as flats. An IWAD that was not given lies before them."""
    return range(view.last.get("F_START", -1) + 1, view.last.get("F_END", -1))


def check(view: View) -> Iterator[Diagnostic]:
    flats = view.within(FLATS)
    if view.target == Target.VANILLA:
        yield from layout(view, flats)
    yield from unmarked(view, flats)
    yield from sizes(view, flats)


def layout(view: View, flats: list[int]) -> Iterator[Diagnostic]:
    reach = vanilla_range(view)
    outside = [at for at in flats if at not in reach and view.last[view.names[at]] == at]
    early = [view.names[at] for at in outside if at < reach.start]
    late = [at for at in outside if at >= max(reach.start, view.first)]
    if not view.whole and reach.start and view.last.get(SKY_FLAT, -1) not in reach:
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
    yield error("flat-range", what, view.where(at), why=why, fix=f"{fix}, or run {cure}")


def unmarked(view: View, flats: list[int]) -> Iterator[Diagnostic]:
    reach = vanilla_range(view) if view.target == Target.VANILLA else range(0)
    for name, flat in {view.names[at]: at for at in flats}.items():
        at = view.last[name]
        if view.spaces[at] != LOOSE or at < max(flat, view.first) or at in reach:
            continue
        entry = view.entries[at]
        if len(entry.data) == FLAT_BYTES and entry.kind in (None, "lumps") and not entry.inherited:
            yield error(
                "unmarked-lump",
                f"{view.names[at]} replaces a flat, but lies outside every flat range",
                view.where(at),
                why="ports ignore it; vanilla Doom draws garbage or crashes on it",
                fix="put it among the flats, between FF_START and F_END",
            )


def sizes(view: View, flats: list[int]) -> Iterator[Diagnostic]:
    for at in flats:
        data = view.entries[at].data
        if len(data) in (FLAT_BYTES, 0, *_TALLER) or not view.own[at] or view.is_converted(at):
            continue
        if view.names[at] != SKY_FLAT and not data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
            yield warning(
                "flat-size",
                f"the flat has {len(data):,} bytes, not the {FLAT_BYTES:,} of 64 x 64 pixels",
                view.where(at),
                why="the engine reads it as 64 x 64 whatever its size, so it shows scrambled",
                fix="make it a raw 64 x 64 flat",
            )
