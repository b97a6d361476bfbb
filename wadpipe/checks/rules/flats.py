"""Rules about flats: whether the engine can reach them, and their size."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, violation
from wadpipe.formats.picture.ports import is_gzdoom_image
from wadpipe.formats.sniff import FLAT_BYTES, FLAT_SHAPES, FLAT_WIDTH, PORT_IMAGES, signature
from wadpipe.loaded.ranges import FLATS, OUTSIDE
from wadpipe.model import rules
from wadpipe.model.wording import listed, merge_cure, named


def vanilla_range(mod: CheckedMod) -> range:
    """The lumps that vanilla can draw as flats. An IWAD that was not given lies before them."""
    return range(mod.last.get("F_START", -1) + 1, mod.last.get("F_END", -1))


@check(reads.others, EVERY_FAMILY)
def layout(mod: CheckedMod) -> Findings:
    if mod.target.joins_ranges:
        return
    reach = vanilla_range(mod)
    outside = [at for at in mod.within(FLATS) if at not in reach and mod.last[mod.names[at]] == at]
    early = [mod.names[at] for at in outside if at < reach.start]
    late = [at for at in outside if at >= max(reach.start, mod.first)]
    if not mod.whole and reach.start and mod.last.get(mod.game.sky_flat, -1) not in reach:
        early.append("those of the IWAD")  # a complete set would have the sky
    why = "vanilla Doom draws garbage or crashes on a flat outside the last F_START..F_END"
    if early and reach.start > mod.first:
        at = reach.start - 1
        what = f"F_START shuts out earlier flats: {listed(early, 4)}"
        fix = "rename the marker to FF_START"
    elif late:
        at = late[0]
        what = f"no F_END follows {named('flat', [mod.names[each] for each in late], 4)}"
        fix = "end the range with F_END rather than FF_END"
    else:
        return
    cure = merge_cure(mod.file(at).file, mod.iwad_name)
    yield violation(rules.FLAT_RANGE, what, mod.where(at), why=why, fix=(fix, f"run {cure}"))


@check(reads.others, EVERY_FAMILY)
def unmarked(mod: CheckedMod) -> Findings:
    reach = vanilla_range(mod) if not mod.target.joins_ranges else range(0)
    for name, flat in {mod.names[at]: at for at in mod.within(FLATS)}.items():
        at = mod.last[name]
        if mod.ranges[at] != OUTSIDE or at < max(flat, mod.first) or at in reach:
            continue
        entry = mod.entries[at]
        if len(entry.data) == FLAT_BYTES and entry.kind in (None, "lumps") and not entry.inherited:
            yield violation(
                rules.UNMARKED_LUMP,
                f"{mod.names[at]} replaces a flat, but lies outside every flat range",
                mod.where(at),
                why="ports ignore it; vanilla Doom draws garbage or crashes on it",
                fix="put it among the flats, between FF_START and F_END",
            )


@check(reads.others, EVERY_FAMILY)
def sizes(mod: CheckedMod) -> Findings:
    for at in mod.within(FLATS):
        data = mod.entries[at].data
        fits = FLAT_SHAPES.get(len(data), (0, 0))[0] == FLAT_WIDTH  # of a taller one, the top shows
        if fits or not data or not mod.own[at] or mod.entries[at].converted:
            continue
        if mod.target.image_files and is_gzdoom_image(data):
            continue
        if mod.names[at] != mod.game.sky_flat and signature(data) not in PORT_IMAGES:
            yield violation(
                rules.FLAT_SIZE,
                f"the flat has {len(data):,} bytes, not the {FLAT_BYTES:,} of 64 x 64 pixels",
                mod.where(at),
                why="the engine reads it as 64 x 64 whatever its size, so it shows scrambled",
                fix="make it a raw 64 x 64 flat",
            )
