"""What the death of a map's last boss does, which the engines tie to its slot (A_BossDeath)."""

from typing import NamedTuple

from wadpipe.engine.games import Game


class BossAction(NamedTuple):
    actor: str  # as UMAPINFO spells it
    thing: int
    special: int  # the line special that does the same
    tag: int = 0


BOSS_SHOOTER = 89  # the thing that spits the cubes which turn into monsters
# These are switches' specials, as dsda-doom 0.25 and Woof 10 run no other kind for a boss.
_LOWER_FLOOR, _RAISE_FLOOR, _OPEN_DOOR, _EXIT = 23, 158, 112, 11
_RAISE_FLOOR_BY_WALKING = 30
# What ZDoom's `specialaction` says for a special, given the tag.
ZDOOM_SPECIALS = {
    **dict.fromkeys((_LOWER_FLOOR, 38, 60, 82), '"Floor_LowerToLowest", {}, 8'),
    **dict.fromkeys((_RAISE_FLOOR, _RAISE_FLOOR_BY_WALKING, 96), '"Floor_RaiseByTexture", {}, 8'),
    **dict.fromkeys((18, 69, 119, 128), '"Floor_RaiseToNearest", {}, 8'),
    **dict.fromkeys((_OPEN_DOOR, 106, 109, 115), '"Door_Open", {}, 64'),
    **dict.fromkeys((2, 61, 86, 103), '"Door_Open", {}, 16'),
    **dict.fromkeys((_EXIT, 52), '"Exit_Normal", 0'),
    **dict.fromkeys((51, 124), '"Exit_Secret", 0'),
}
_LICH = (BossAction("Ironlich", 6, _LOWER_FLOOR, 666),)
_MAULOTAUR = (BossAction("Minotaur", 9, _LOWER_FLOOR, 666),)
_ACTIONS: dict[str, dict[str, tuple[BossAction, ...]]] = {
    "doom": {
        "MAP07": (
            BossAction("Fatso", 67, _LOWER_FLOOR, 666),
            BossAction("Arachnotron", 68, _RAISE_FLOOR, 667),
        ),
        "E1M8": (BossAction("BaronOfHell", 3003, _LOWER_FLOOR, 666),),
        "E2M8": (BossAction("Cyberdemon", 16, _EXIT),),
        "E3M8": (BossAction("SpiderMastermind", 7, _EXIT),),
        "E4M6": (BossAction("Cyberdemon", 16, _OPEN_DOOR, 666),),
        "E4M8": (BossAction("SpiderMastermind", 7, _LOWER_FLOOR, 666),),
    },
    "heretic": {
        "E1M8": _LICH,
        "E2M8": _MAULOTAUR,
        "E4M8": _LICH,
        "E5M8": _MAULOTAUR,
        "E3M8": (BossAction("Sorcerer2", 7, _LOWER_FLOOR, 666),),
    },
}


def boss_actions(game: Game, slot: str) -> tuple[BossAction, ...]:
    return _ACTIONS.get(game.family, {}).get(slot, ())


def for_every_level(actions: tuple[BossAction, ...]) -> tuple[BossAction, ...]:
    """Vanilla's rules have no switch for MAP07's rising floor, so the walk-over line follows it.

    Where both run, the second finds the floor moving and does nothing.
    """
    rising = (each for each in actions if each.special == _RAISE_FLOOR)
    return (*actions, *(each._replace(special=_RAISE_FLOOR_BY_WALKING) for each in rising))


def needs_boom(action: BossAction) -> bool:
    """In the older ports."""
    return action.special == _RAISE_FLOOR
