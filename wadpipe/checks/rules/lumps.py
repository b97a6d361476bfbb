"""Rules about the palette, the light tables and the instrument banks."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, violation
from wadpipe.loaded.ranges import COLORMAPS
from wadpipe.model import rules
from wadpipe.model.diagnostic import softened

# The usual size; the least that is all read; the least that the game can start with; the symptom.
_SIZES = {
    "PLAYPAL": (10752, 10752, 768, "colours are garbage when the player is hurt or picks up"),
    "COLORMAP": (8704, 8448, 256, "dark places, or invulnerability, show garbage"),
    "ENDOOM": (4000, 4000, 0, "the closing screen shows garbage"),
    "GENMIDI": (11908, 6308, 0, "OPL music plays with garbage for instruments"),
}


@check(reads.others, EVERY_FAMILY)
def sizes(mod: CheckedMod) -> Findings:
    for name in _SIZES:
        if (at := mod.plain(name)) is not None:
            yield from size(mod, at, name)
    for at in mod.within(COLORMAPS) if COLORMAPS in mod.target.ranges else ():
        if mod.own[at] and mod.entries[at].data:  # an empty one is a marker
            yield from map(softened, size(mod, at, "COLORMAP"))


def size(mod: CheckedMod, at: int, like: str) -> Findings:
    usual, read, least, symptom = _SIZES[like]
    found = len(mod.entries[at].data)
    if found >= (least if mod.target.pads_tables else read):
        return
    yield violation(
        rules.LUMP_SIZE,
        f"{mod.names[at]} has {found:,} bytes, not {usual:,}",
        mod.where(at),
        why="the engine reads on past its end, so "
        + ("the whole screen is garbage, or it crashes" if found < least else symptom),
        fix=f"supply a complete {like}",
        mild=found >= least,
    )


@check(reads.others, EVERY_FAMILY)
def instruments(mod: CheckedMod) -> Findings:
    for name in ("GENMIDI", "DMXGUS", "DMXGUSC"):
        if (at := mod.plain(name)) is None:
            continue
        data = mod.entries[at].data
        if name == "GENMIDI" and not data.startswith(b"#OPL_II#"):
            what, card = "GENMIDI does not start with #OPL_II#", "OPL"
        elif name != "GENMIDI" and not any(map(_is_gus_row, data.split(b"\n", 5000))):
            what, card = f"{name} has no line of six fields with commas between", "GUS"
        else:
            continue
        why = f"it is not an instrument table, so {card} music is silent or noise"
        fix = "replace it, or leave it out to use the IWAD's"
        yield violation(rules.BAD_INSTRUMENTS, what, mod.where(at), why=why, fix=fix)


def _is_gus_row(line: bytes) -> bool:
    return line.lstrip()[:1].isdigit() and line.count(b",") >= 5
