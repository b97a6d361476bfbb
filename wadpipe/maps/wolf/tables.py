"""What each Wolfenstein wall, door and object becomes in Doom II."""

from typing import NamedTuple

FLAT = "FLAT1"
PLAIN_WALL = "ZZWOLF1"
SWITCH = "SW1BRN1"
WALLS = {
    **{code: f"ZZWOLF{code}" for code in (1, 2, 3, 4, 5, 6, 7, 9, 11, 12)},
    8: "ZZWOLF6",  # Doom II has no ZZWOLF8
    10: "ZZWOLF9",
    15: "SHAWN2",
    17: "ZELDOOR",
    26: "STONE6",
    27: "BSTONE1",
    29: "STONE2",
}

EXIT_SPECIAL = 11
SECRET_EXIT_SPECIAL = 51
PUSHWALL_SPECIAL = 31  # opens once, and stays open


class Door(NamedTuple):
    special: int
    front: str
    back: str  # the front's mirror image, so that the handle stays on one side
    jamb: str


_DOOR_KINDS = (
    Door(1, "ZDOORF1", "ZDOORB1", "ZZWOLF10"),
    Door(27, "ZDOORF1", "ZDOORB1", "DOORYEL"),
    Door(26, "ZDOORF1", "ZDOORB1", "DOORBLU"),
    Door(1, "ZELDOOR", "ZELDOOR", "ZZWOLF10"),
)
# An even code is walked through east-west, an odd one north-south. The tile is the code + 128.
DOORS = {90 + number: _DOOR_KINDS[number // 2] for number in range(8)}

START_ANGLES = {19: 90, 20: 0, 21: 270, 22: 180}
EXIT, SECRET_EXIT = 100, 101
# Doom has no lamp that hangs from the ceiling, and 99 does nothing in Wolfenstein either.
CEILING_LAMPS = frozenset({27, 35})
INERT = 99

YELLOW_KEY = 6
_FURNITURE = {24: 2035, 25: 31, 26: 2028, 29: 30, 31: 48, 33: 31, 37: 48, 38: 49, 53: 2035, 54: 31}
_PLANTS = {30: 43, 32: 47}
_LITTER = {23: 80, 34: 24, 36: 79, 59: 18}
_HEALTH = {28: 2014, 43: 2011, 44: 2012, 52: 2013}
_KEYS = {39: YELLOW_KEY, 40: 5}
_TREASURE = dict.fromkeys((48, 49, 50, 51), 2015)
_AMMO = {41: 8, 42: 2048, 45: 2007, 56: 2047, 58: 2046}
# Both machine guns become the chaingun, which keeps Wolfenstein's one pool of bullets.
_WEAPONS = {46: 2002, 47: 2002, 55: 2004, 57: 2003}
ITEMS = _FURNITURE | _PLANTS | _LITTER | _HEALTH | _KEYS | _TREASURE | _AMMO | _WEAPONS


class Enemy(NamedTuple):
    thing: int
    ambush: bool = False
    has_key: bool = False
    ends_level: bool = False


_AMBUSH_OFFSET = 18
_ENEMIES = {
    **{code: Enemy(thing) for code, thing in enumerate((3004, 9, 84, 3002, 65), 108)},
    **{code: Enemy(x, has_key=True) for code, x in enumerate((69, 66, 3003, 67, 3003), 113)},
    **dict.fromkeys((118, 119), Enemy(16, ends_level=True)),
}
ENEMIES = {
    **_ENEMIES,
    **{code + _AMBUSH_OFFSET: x._replace(ambush=True) for code, x in _ENEMIES.items()},
    **dict.fromkeys(range(121, 125), Enemy(58)),  # ghosts
}
