"""How the engine reads a sprite's name."""

WEAPON_PREFIXES = frozenset(
    {"PUNG", "PISG", "PISF", "SHTG", "SHTF", "SHT2", "CHGG", "CHGF"}
    | {"MISG", "MISF", "SAWG", "PLSG", "PLSF", "BFGG", "BFGF"}
)
# Each of Doom's muzzle flashes, and the frame of its weapon that it is first drawn over.
_FLASHES = {
    "PISF": "PISGB",
    "SHTF": "SHTGA",
    "SHT2I": "SHT2A",
    "SHT2J": "SHT2A",
    "CHGF": "CHGGA",
    "CHGFB": "CHGGB",
    "MISF": "MISGB",
    "PLSF": "PLSGA",
    "BFGF": "BFGGB",
}
# Prefixes that any whole set of Doom's sprites has.
BASIC_SPRITES = frozenset({"PLAY", "PUNG", "PISG", "POSS", "PUFF", "BLUD"})
FRAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]"
ROTATIONS = "12345678"


def weapon_under(name: str) -> str:
    """The sprite and frame of the weapon whose flash this lump is, or "" if it is no flash."""
    return _FLASHES.get(name[:5]) or _FLASHES.get(name[:4], "")


def sprite_halves(name: str) -> list[tuple[str, str]]:
    """Each frame and rotation after the four-letter prefix; none if the length is wrong.

    A second half shows the same picture mirrored.
    """
    return list(zip(name[4::2], name[5::2], strict=True)) if len(name) in (6, 8) else []


def may_be_mirrored(name: str) -> bool:
    """Whether it has a second half, or a rotation whose mirror image need not be drawn."""
    return len(name) == 8 or name[5:] in ("2", "3", "4")
