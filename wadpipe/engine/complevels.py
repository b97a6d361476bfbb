"""Compatibility levels: how the PrBoom and MBF families are told which old engine to act as."""

from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target

_LEVELS = {"boom": 9, "mbf": 11, "mbf21": 21, "id24": 24}  # by COMPLVL's word, besides "vanilla"
# How each program's name starts, and the highest level that every release of it in use knows.
_HIGHEST = {"dsda": 21, "nyan": 21, "woof": 21, "nugget": 21, "cherry": 21}
_HIGHEST |= {"prboom": 17, "glboom": 17}
_FINAL_DOOM = ("tnt.wad", "plutonia.wad")  # engines too tell them by name


def complevel(program: str, target: Target, game: Game, iwad: str, complvl: bytes) -> int | None:
    """None if the program has no such switch, or is best left to its own default."""
    word = complvl.decode("utf-8-sig", "replace").strip().lower()
    if word != "vanilla" and word not in _LEVELS:
        word = target.complevel
    if game.family != "doom" or not word:
        return None
    level = _LEVELS.get(word, 3 if game.episodic else 2)
    if level == 2 and iwad.lower() in _FINAL_DOOM:
        level = 4
    highest = next((x for start, x in _HIGHEST.items() if program.startswith(start)), 0)
    return level if level <= highest else None
