"""What the specials of maps in Doom's format do: which exit, want a key, or act on a tag."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from wadpipe.engine import specials
from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target

# What a special looks for with its line's tag.
Tagged = Literal[
    "mover",  # sectors, to move their floors or ceilings
    "effect",  # sectors, to light, scroll or dress them
    "teleport",  # a sector that has a destination in it
    "line",  # other lines
]


class Key(NamedTuple):
    name: str
    things: tuple[int, ...]  # any one of these types will do


TELEPORT_DESTINATION, ZDOOM_DESTINATIONS = 14, (9043, 9044)
TIMED_DOORS = (10, 14)  # sectors that move by themselves
CLOSING_DOORS = (1, 26, 27, 28, 117)  # of those that are opened by hand
BOSS_TAGS = (666, 667)
# A switch for a light changes its face and clicks even if it finds no sector. So do those that are
# shot. Mappers use them as dummies.
DUMMY_SWITCHES = (138, 139, 169, 170, 171, 172, 173, 192, 193, 194, 24, 46, 47)

_BLUE, _YELLOW, _RED = Key("blue", (5, 40)), Key("yellow", (6, 39)), Key("red", (13, 38))
# In the order of the numbers by which Boom's locked doors name them.
_SIX_KEYS = (
    *(Key("red card", (13,)), Key("blue card", (5,)), Key("yellow card", (6,))),
    *(Key("red skull", (38,)), Key("blue skull", (40,)), Key("yellow skull", (39,))),
)
DOOM_KEYS = (*_BLUE.things, *_YELLOW.things, *_RED.things)
_LOCKS: Mapping[str, Mapping[int, Key]] = {
    "doom": {
        **dict.fromkeys((26, 32, 99, 133), _BLUE),
        **dict.fromkeys((27, 34, 136, 137), _YELLOW),
        **dict.fromkeys((28, 33, 134, 135), _RED),
    },
    "heretic": {
        **dict.fromkeys((26, 32), Key("blue", (79,))),
        **dict.fromkeys((27, 34), Key("yellow", (80,))),
        **dict.fromkeys((28, 33), Key("green", (73,))),
    },
}
FAMILIES = tuple(_LOCKS)  # Hexen and Strife hand out keys and exits by their scripts
_EXITS = {"doom": (11, 51, 52, 124), "heretic": (11, 51, 52, 105)}
WALKED_EXITS = (52, 105, 124)  # of those, the ones that a player must cross
_BOOM_EXITS = (197, 198, *specials.ID24_EXITS)
_EXIT_SECTOR = 11  # it hurts, and ends the map once the player is nearly dead
_DEATH_EXIT_BITS = 0x1040  # MBF21's sector, which kills every player and then exits
_LOCKED_DOORS, _SKULL_IS_CARD = range(0x3800, 0x3C00), 0x200

_TELEPORTS = frozenset({39, 97, 125, 126, 174, 195, 207, 208, 209, 210, 268, 269})
_LINE_TELEPORTS = frozenset({243, 244, *range(262, 268)})
_LIGHTS = {12, 13, 17, 35, 79, 80, 81, 104, 138, 139, 156, 157, *range(169, 174), 192, 193, 194}
_FLAT_CHANGERS = {78, 153, 154, 189, 190, 239, 240, 241}
# Those that act as the map loads.
_TRANSFERS = {213, 242, 261, *specials.SKY_TRANSFERS}
_FORCES = {*range(214, 218), *range(223, 227), *range(245, 249), *range(250, 254)}
_WALL_SCROLLERS = {218, 249, 254, *specials.MBF21_SCROLLERS}
_UNTAGGED = {0, 48, 85, 255, specials.TRANMAP_SPECIAL, *specials.MANUAL_DOORS}


def _has_boom(game: Game, target: Target) -> bool:
    return game.family == "doom" and target.boom_specials


def exit_specials(game: Game, target: Target) -> tuple[int, ...]:
    if target.actor_scripts:  # ZDoom lays Heretic's specials over those of Doom and Boom
        return (*_EXITS[game.family], *_EXITS["doom"], *_BOOM_EXITS)
    return _EXITS[game.family] + (_BOOM_EXITS if _has_boom(game, target) else ())


def is_exit_sector(special: int, game: Game, target: Target) -> bool:
    if not _has_boom(game, target):
        return game.family == "doom" and special == _EXIT_SECTOR
    is_deadly = special & _DEATH_EXIT_BITS == _DEATH_EXIT_BITS
    return is_deadly or special & specials.PLAIN_SECTOR_BITS == _EXIT_SECTOR


def keys_for(special: int, game: Game, target: Target) -> tuple[Key, ...]:
    """The player needs each of them (P_CanUnlockGenDoor, for Boom's doors)."""
    if key := _LOCKS[game.family].get(special):
        return (key,)
    if special not in _LOCKED_DOORS or not _has_boom(game, target):
        return ()
    keys = (_RED, _BLUE, _YELLOW) * 2 if special & _SKULL_IS_CARD else _SIX_KEYS
    number = special >> 6 & 7
    if number == 0:
        return (Key("", DOOM_KEYS),)
    return tuple(dict.fromkeys(keys)) if number == 7 else (keys[number - 1],)


def is_manual(special: int) -> bool:
    """Whether it moves the sector behind its line, whatever its tag."""
    if special in specials.GENERALISED:
        return special & specials.TRIGGER_BITS == specials.PUSHED
    return special in specials.MANUAL_DOORS


def tagged_by(special: int, game: Game, target: Target) -> Tagged | None:
    """None if it ignores its tag, or the target does not know it."""
    is_boom = _has_boom(game, target) and specials.is_boom_line_special(special)
    if not is_boom and special not in game.line_specials:
        return None
    if special in _UNTAGGED or special in exit_specials(game, target) or is_manual(special):
        return None
    if game.family == "heretic" and special == 99:  # its second scroller
        return None
    if special in _TELEPORTS:
        return "teleport"
    if special in _LINE_TELEPORTS or special in _WALL_SCROLLERS:
        return "line"
    if any(special in each for each in (_LIGHTS, _FLAT_CHANGERS, _TRANSFERS, _FORCES)):
        return "effect"
    return "mover"


def carries_player(special: int) -> bool:
    """Whether it teleports the player, as against only monsters."""
    is_for_monsters = special in (125, 126, *range(264, 270))
    return (special in _TELEPORTS or special in _LINE_TELEPORTS) and not is_for_monsters
