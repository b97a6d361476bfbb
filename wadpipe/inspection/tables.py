"""A WAD's tables, for looking at: one that cannot be read must not stop the rest."""

from wadpipe.engine.games import DOOM2, HERETIC
from wadpipe.formats.animated import Animation
from wadpipe.formats.errors import FormatError
from wadpipe.loaded.animations import built_in
from wadpipe.loaded.archive import Archive


def texture_problem(archive: Archive) -> str:
    """Why its textures cannot all be read, if they cannot."""
    tables, names = archive.textures, archive.names
    problems = [f"{names[at]} needs the IWAD's PNAMES: give --iwad" for at in tables.unread]
    problems += [f"cannot read {names[at]}: {fault}" for at, fault in tables.faults.items()]
    return problems[0] if problems else ""


def animated(archive: Archive) -> list[Animation] | None:
    """The rows of ANIMATED, if there is one that can be read."""
    try:
        return archive.animated
    except FormatError:
        return None


def built_in_animations(archive: Archive) -> list[Animation]:
    # With no IWAD to tell by, a PWAD may be for either game; their names do not overlap.
    games = [archive.game] if archive.base else [DOOM2, HERETIC]
    return [each for game in games for each in built_in(game)]
