"""How the engine reads a sprite's name."""

WEAPON_PREFIXES = frozenset(
    {"PUNG", "PISG", "PISF", "SHTG", "SHTF", "SHT2", "CHGG", "CHGF"}
    | {"MISG", "MISF", "SAWG", "PLSG", "PLSF", "BFGG", "BFGF"}
)
# Prefixes that any whole set of Doom's sprites has.
BASIC_SPRITES = frozenset({"PLAY", "PUNG", "PISG", "POSS", "PUFF", "BLUD"})
FRAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]"
ROTATIONS = "12345678"


def sprite_halves(name: str) -> list[tuple[str, str]]:
    """Each frame and rotation after the four-letter prefix; none if the length is wrong.

    A second half shows the same picture mirrored.
    """
    return list(zip(name[4::2], name[5::2], strict=True)) if len(name) in (6, 8) else []
