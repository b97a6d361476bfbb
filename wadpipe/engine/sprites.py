"""How the engine reads a sprite's name."""

from typing import NamedTuple

WEAPON_PREFIXES = frozenset(
    {"PUNG", "PISG", "PISF", "SHTG", "SHTF", "SHT2", "CHGG", "CHGF"}
    | {"MISG", "MISF", "SAWG", "PLSG", "PLSF", "BFGG", "BFGF"}
)
FRAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]"
ROTATIONS = "12345678"


class Half(NamedTuple):
    """One frame and rotation of a name. A second half shows the same picture mirrored."""

    frame: str
    rotation: str


# Prefixes that any whole set of Doom's sprites has.
BASIC_SPRITES = frozenset({"PLAY", "PUNG", "PISG", "POSS", "PUFF", "BLUD"})


def sprite_halves(name: str) -> tuple[Half, ...]:
    """The one or two halves that follow the four-letter prefix; none if the length is wrong."""
    if len(name) == 6:
        return (Half(name[4], name[5]),)
    if len(name) == 8:
        return (Half(name[4], name[5]), Half(name[6], name[7]))
    return ()
