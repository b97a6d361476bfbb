"""Compatibility levels: how the PrBoom and MBF families are told which old engine to act as."""

from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target

COMPLEVELS = {"vanilla": 2, "boom": 9, "mbf": 11, "mbf21": 21, "id24": 24}  # by COMPLVL's word
_TITLES = {
    "vanilla": "A port such as dsda-doom, with vanilla's rules",
    "boom": "Boom-compatible (complevel 9)",
    "mbf": "MBF-compatible (complevel 11)",
    "id24": "ID24-compatible",
}
ID24_PROGRAMS = ("woof", "nugget-doom")  # dsda-doom has none of it, and ignores that word
# How each program's name starts, and the highest level that every release of it in use knows.
_HIGHEST = {"dsda": 21, "nyan": 21, "woof": 21, "nugget": 21, "cherry": 21}
_HIGHEST |= {"prboom": 17, "glboom": 17}


def complvl_word(data: bytes) -> str | None:
    """What the ports take a COMPLVL lump to ask for. They ignore one with so much as a line end."""
    word = data[:16].decode("latin-1").lower()
    return word if word in COMPLEVELS else None


def meant_word(data: bytes) -> str | None:
    """What its author asked for, whatever an editor has put around the word."""
    return complvl_word(data.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n\0"))


def engine_needed(target: Target, word: str | None) -> str:
    """For a release's text. The target's own title names the latest rules that it has."""
    if target.boom_specials and target.complevel:
        return _TITLES.get(word or "", target.title)
    return target.title


def complevel(program: str, target: Target, game: Game, iwad: str, complvl: bytes) -> int | None:
    """None if the program has no such switch, or is best left to its own default."""
    word = meant_word(complvl) or target.complevel
    if game.family != "doom" or not word:
        return None
    level = 3 if word == "vanilla" and game.episodic else COMPLEVELS[word]
    if level == 2 and game.version(iwad, ()) == "final":
        level = 4
    highest = next((x for start, x in _HIGHEST.items() if program.startswith(start)), 0)
    return level if level <= highest else None
