"""What the death of a map's last boss does, which the engines tie to its slot (A_BossDeath)."""

from typing import NamedTuple

from wadpipe.engine.games import Game


class BossAction(NamedTuple):
    actor: str  # as UMAPINFO spells it
    thing: int
    special: int  # the line special that does the same
    tag: int = 0


_LOWER_FLOOR, _RAISE_FLOOR, _OPEN_DOOR, _EXIT = 23, 30, 109, 11
# What ZDoom's `specialaction` says for each, given the tag.
ZDOOM_SPECIALS = {
    _LOWER_FLOOR: '"Floor_LowerToLowest", {}, 8',
    _RAISE_FLOOR: '"Floor_RaiseByTexture", {}, 8',
    _OPEN_DOOR: '"Door_Open", {}, 64',
    _EXIT: '"Exit_Normal", 0',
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
