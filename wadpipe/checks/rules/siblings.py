"""Rules about the lumps that only Heretic, Hexen and Strife have."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, violation
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.formats.sniff import PORT_IMAGES, picture_size, signature
from wadpipe.model import rules
from wadpipe.model.diagnostic import Remedy

SIBLINGS = EVERY_FAMILY - {"doom"}
_SCREEN_BYTES = SCREEN[0] * SCREEN[1]


@check(reads.directory, SIBLINGS)
def other_game(mod: CheckedMod) -> Findings:
    title = mod.game.title
    if not mod.whole:
        yield violation(
            rules.OTHER_GAME,
            f"the maps are {title}'s, so they were checked by its rules and not by Doom's",
            mod.files[0].file,
            why="with no IWAD, the game is told from the maps' things and flats",
            fix=Remedy("if they are for another game, name its IWAD", "iwad"),
        )
    if not mod.game.is_judged:
        yield violation(
            rules.OTHER_GAME,
            f"the game is {title}, so only a fault in the texture tables or patches is an error",
            mod.files[0].file,
            why=f"a warning may still stop {title}, and its conversations are not checked",
            fix="play the mod to test it",
        )


@check(reads.others, SIBLINGS)
def raw_screens(mod: CheckedMod) -> Findings:
    for name in mod.game.raw_screens:
        if (at := mod.plain(name)) is None or len(data := mod.entries[at].data) == _SCREEN_BYTES:
            continue
        if (kind := signature(data)) in PORT_IMAGES:
            found = f"is a {str(kind).upper()} file"
        elif mod.entries[at].converted or picture_size(data):
            found = "is in Doom's picture format"
        else:
            found = f"has {len(data):,} bytes"
        yield violation(
            rules.RAW_SCREEN,
            f"the screen {name} {found}, not {_SCREEN_BYTES:,} bare pixels",
            mod.where(at),
            why=f"{mod.game.title} copies it straight to the screen, which shows noise",
            fix="build it from a 320 x 200 image among the graphics, and name the IWAD",
        )


@check(reads.others, SIBLINGS)
def table_sizes(mod: CheckedMod) -> Findings:
    for name, size in mod.game.table_sizes.items() if not mod.target.pads_tables else ():
        if (at := mod.plain(name)) is not None and (found := len(mod.entries[at].data)) < size:
            yield violation(
                rules.LUMP_SIZE,
                f"{name} has {found:,} bytes, not {size:,}",
                mod.where(at),
                why="the engine reads on past its end, and shows garbage",
                fix=f"supply a complete {name}",
                mild=True,
            )
