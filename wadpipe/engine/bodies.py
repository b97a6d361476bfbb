"""The things that are solid, with their sizes, by their types on a map."""

from typing import NamedTuple


class Body(NamedTuple):
    radius: int
    height: int  # of one that walks
    step: int = 0  # how far it moves at once; 0 for one that stays put
    name: str = ""


# A player who runs from a standstill covers under two units in the first tic.
PLAYER = Body(16, 56, 2, "player")
_DOOM_STANDING = (*range(25, 34), 35, 36, 37, *range(41, 49), 55, 56, 57, 70, 85, 86, 88, 2028)
_DOOM_HANGING = (*range(49, 54), *range(72, 79))
# By the game's family. Heretic's monsters pass under what hangs, so that is left out.
BODIES = {
    "doom": {
        3004: Body(20, 56, 8, "zombieman"),
        9: Body(20, 56, 8, "shotgun guy"),
        65: Body(20, 56, 8, "chaingunner"),
        84: Body(20, 56, 8, "SS guard"),
        3001: Body(20, 56, 8, "imp"),
        3002: Body(30, 56, 10, "demon"),
        58: Body(30, 56, 10, "spectre"),
        3006: Body(16, 56, 8, "lost soul"),
        3005: Body(31, 56, 8, "cacodemon"),
        71: Body(31, 56, 8, "pain elemental"),
        69: Body(24, 64, 8, "hell knight"),
        3003: Body(24, 64, 8, "baron"),
        66: Body(20, 56, 10, "revenant"),
        67: Body(48, 64, 8, "mancubus"),
        68: Body(64, 64, 12, "arachnotron"),
        64: Body(20, 56, 15, "arch-vile"),
        7: Body(128, 100, 12, "spiderdemon"),
        16: Body(40, 110, 16, "cyberdemon"),
        2035: Body(10, 0),
        54: Body(32, 0),
        **dict.fromkeys(_DOOM_STANDING + _DOOM_HANGING, Body(16, 0)),
    },
    "heretic": {
        **dict.fromkeys((66, 5), Body(16, 36, 10, "gargoyle")),
        **dict.fromkeys((68, 69, 45, 46), Body(22, 62, 12, "golem")),
        **dict.fromkeys((64, 65), Body(24, 78, 12, "undead warrior")),
        90: Body(20, 64, 14, "sabreclaw"),
        70: Body(32, 74, 14, "weredragon"),
        92: Body(22, 70, 10, "ophidian"),
        15: Body(16, 68, 12, "disciple"),
        6: Body(40, 72, 6, "iron lich"),
        9: Body(28, 100, 16, "maulotaur"),
        7: Body(28, 100, 16, "D'Sparil"),
        **dict.fromkeys((29, 76, 94, 95, 96), Body(16, 0)),
        **dict.fromkeys((27, 38, 44, 87), Body(12, 0)),
        47: Body(14, 0),
        37: Body(8, 0),
    },
}
