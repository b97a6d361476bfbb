"""The animations and switches that are built into the engines."""

from typing import Literal

from wadpipe.engine.targets import Game

Surface = Literal["flats", "textures"]
SURFACES: tuple[Surface, ...] = ("flats", "textures")
TICS = 8


def _count(stem: str, last: int) -> tuple[str, ...]:
    return tuple(f"{stem}{number}" for number in range(1, last + 1))


# The engine knows only each cycle's two ends and plays whatever lies between them. The middle
# names are those of the stock IWADs, for builds that have no IWAD to look in.
_DOOM: dict[Surface, tuple[tuple[str, ...], ...]] = {
    "flats": (
        _count("NUKAGE", 3),
        _count("FWATER", 4),
        _count("SWATER", 4),
        _count("LAVA", 4),
        _count("BLOOD", 3),
        ("RROCK05", "RROCK06", "RROCK07", "RROCK08"),
        ("SLIME01", "SLIME02", "SLIME03", "SLIME04"),
        ("SLIME05", "SLIME06", "SLIME07", "SLIME08"),
        ("SLIME09", "SLIME10", "SLIME11", "SLIME12"),
    ),
    "textures": (
        _count("BLODGR", 4),
        _count("SLADRIP", 3),
        _count("BLODRIP", 4),
        ("FIREWALA", "FIREWALB", "FIREWALL"),
        _count("GSTFONT", 3),
        ("FIRELAV3", "FIRELAVA"),
        _count("FIREMAG", 3),
        _count("FIREBLU", 2),
        _count("ROCKRED", 3),
        _count("BFALL", 4),
        _count("SFALL", 4),
        _count("WFALL", 4),
        _count("DBRAIN", 4),
    ),
}
_HERETIC: dict[Surface, tuple[tuple[str, ...], ...]] = {
    "flats": (
        _count("FLTWAWA", 3),
        _count("FLTSLUD", 3),
        _count("FLTTELE", 4),
        _count("FLTFLWW", 3),
        _count("FLTLAVA", 4),
        _count("FLATHUH", 4),
    ),
    "textures": (_count("LAVAFL", 3), _count("WATRWAL", 3)),
}


def stock_cycles(game: Game, surface: Surface) -> tuple[tuple[str, ...], ...]:
    """The frames of each built-in animation. Hexen's and Strife's are not modelled."""
    if game in ("doom", "doom2"):
        return _DOOM[surface]
    return _HERETIC[surface] if game == "heretic" else ()


# Tier 1 is in every game, 2 from registered Doom on, 3 in Doom II.
_SWITCH_TIERS = {
    1: "BRCOM BRN1 BRN2 BRNGN BROWN COMM COMP DIRT EXIT GRAY GRAY1 METAL PIPE SLAD STARG STON1 "
    "STON2 STONE STRTN",
    2: "BLUE CMT GARG GSTON HOT LION SATYR SKIN VINE WOOD",
    3: "PANEL ROCK MET2 WDMET BRIK MOD1 ZIM STON6 TEK MARB SKULL",
}


def stock_switches(game: Game) -> list[tuple[str, str, int]]:
    """Each built-in pair as (off, on, tier)."""
    if game == "heretic":
        return [("SW1OFF", "SW1ON", 1), ("SW2OFF", "SW2ON", 1)]
    if game not in ("doom", "doom2"):
        return []
    tiers = _SWITCH_TIERS.items()
    return [(f"SW1{x}", f"SW2{x}", tier) for tier, suffixes in tiers for x in suffixes.split()]


SKY_FLAT = "F_SKY1"
SKY_TEXTURES = ("SKY1", "SKY2", "SKY3", "SKY4")
# The view border and the text screens' backdrops: needed though no map names them.
ENGINE_FLATS: dict[Game, tuple[str, ...]] = {
    "doom": ("FLOOR7_2", "FLOOR4_8", "SFLR6_1", "MFLR8_4", "MFLR8_3"),
    "doom2": ("GRNROCK", "SLIME16", "RROCK07", "RROCK13", "RROCK14", "RROCK17", "RROCK19"),
    "heretic": ("FLOOR04", "FLAT513", "FLOOR16", "FLOOR25", "FLATHUH1", "FLTWAWA2", "FLOOR28"),
    "hexen": ("F_022", "F_032", "F_SKY"),
    "strife": ("F_PAVE01", "F_PAVE02", "F_SKY001"),
}
