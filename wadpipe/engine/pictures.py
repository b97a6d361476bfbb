"""What a picture is to the game, which decides the point of it that must stay in place."""

import math
import re
from functools import cache
from typing import Literal, NamedTuple

from wadpipe.engine.games import Game
from wadpipe.engine.games.doom_lumps import FULL_SCREENS, SCREEN
from wadpipe.engine.sprites import weapon_under

Role = Literal[
    "standing",  # on the floor, or for a weapon on the foot of the screen
    "hanging",
    "flying",
    "centred",  # a graphic that is set in the middle of its place
    "glyph",
    "plain",  # one that starts at its place, or that the engine centres by itself
    "backdrop",  # a plain one with nothing behind it to show through: a sky or the status bar
    "screen",
    "automap",
]

# By family: the sprites of things with MF_SPAWNCEILING, then of missiles, puffs and blasts.
_HANGING = {
    "doom": "GOR1 GOR2 GOR3 GOR4 GOR5 HDB1 HDB2 HDB3 HDB4 HDB5 HDB6 KEEN",
    "heretic": "CHDL HCOR MOS1 MOS2 SKH1 SKH2 SKH3 SKH4 STCL STCS",
    "hexen": "BBLL BCKT CDLR CHNS CPS3 CPS4 CPS5 ICT1 ICT2 ICT3 ICT4 MSS1 MSS2 SLC1 SLC2 SLC3",
    "strife": "BALL CAGE CDRP CHAN CRAB KLAX SEWR SPID TURT",
}
_FLYING = {
    "doom": """APBX APLS BAL1 BAL2 BAL7 BFE1 BFE2 BFS1 BLUD BOSF FATB FBXP MANF MISL PLSE PLSS
        PUFF""",
    "heretic": """BLOD EGGM FRB1 FX00 FX01 FX02 FX03 FX04 FX05 FX06 FX08 FX10 FX11 FX12 FX14 FX15
        FX16 FX17 FX18 PUF1 PUF2 PUF3 PUF4 RAXE SNFX SPAX VFBL VTFB""",
    "hexen": """ARRW BLAD BLOD BPFX CFFX CTFX D2FX DART DMFX DRFX EGGM FBL1 FDMB FHFX FSFX FX12
        ICPR MSP1 MSP2 RIPP SBS1 SBS2 SBS3 SBS4 SHEX SHRD SPIR SSFX WRBL""",
    "strife": """AROW ARWP BLOD FRBL GRAP GRIN MICR MISL MISS POW1 POW3 PUFY SHT1 SHT2 THIT TORP
        ZAP6 ZAP7""",
}
# Besides the raw screens. Doom's two PFUBs are the halves of the bunny's scroll.
_SCREENS = {
    "doom": "|".join((*FULL_SCREENS, "DMENUPIC", "PFUB[12]")),
    "strife": r"TITLEPIC|CREDIT|HELP[0-3]|PANEL[0-7]|SS[2-6]F[1-4]|VELLOGO",
}
_GLYPHS = (
    r"(STCFN|STBFN|FONTA|FONTAY|FONTB|STTNUM|STYSNUM|STGNUM|WINUM|AMMNUM|IN|SMALLIN|INVFON[GY])\d+"
    r"|STTPRCNT|STTMINUS|WIPCNT|WIMINUS|WICOLON|NEGNUM"
)
_FACES = r"STF(ST|TL|TR|OUCH|EVL|KILL|GOD|DEAD)\d+"
# The faces, the menus' headings and cursors, and the words that are laid over a whole screen.
_CENTRED = (
    rf"{_FACES}|M_(DOOM|HTIC|STRIFE|NEWG|SKILL|EPISOD|OPTTTL|PAUSE)"
    r"|M_SKULL[12]|M_SKL\d\d|PAUSED|END[0-6]|WISPLAT"
)
# The graphics that are plainly out of place at 0, 0, in Doom or in Freedoom.
_WITH_OFFSETS = (
    rf"{_FACES}|M_(DOOM|SKULL[12]|LSLEFT|LSCNTR|LSRGHT)|STTMINUS|END[0-6]|WISPLAT|WIURH[01]"
    r"|BRDR_(TL|T|TR|L|BL)"
)
_SKIES = r"R?SKY\d+[A-Z]?"
WALL_ROWS = 128  # vanilla repeats a solid wall after this many


class Room(NamedTuple):
    """How far a graphic may reach from the point where it is drawn."""

    left: int
    top: int
    right: int
    bottom: int


def sprite_role(game: Game, name: str) -> Role:
    return _sprite_roles(game.family).get(name[:4], "standing")


@cache
def _sprite_roles(family: str) -> dict[str, Role]:
    roles: dict[str, Role] = dict.fromkeys(_HANGING[family].split(), "hanging")
    roles.update(dict.fromkeys(_FLYING[family].split(), "flying"))
    return roles


def graphic_role(game: Game, name: str) -> Role:
    if game.is_raw(name):
        return "automap" if name == game.automap_page else "screen"
    for role, pattern in _graphic_patterns(game.family):
        if pattern.fullmatch(name):
            return role
    return "plain"


@cache
def _graphic_patterns(family: str) -> list[tuple[Role, re.Pattern[str]]]:
    patterns: list[tuple[Role, re.Pattern[str]]] = [
        ("glyph", re.compile(_GLYPHS)),
        ("centred", re.compile(_CENTRED)),
        ("backdrop", re.compile("STBAR")),
    ]
    if family in _SCREENS:
        patterns.append(("screen", re.compile(_SCREENS[family])))
    return patterns


def wall_role(game: Game, name: str) -> Role:
    """That of a texture or a patch."""
    is_sky = "SKY" in name and (name in game.sky_textures or re.fullmatch(_SKIES, name))
    return "backdrop" if is_sky else "plain"


def needs_offset(name: str, is_sprite: bool) -> bool:
    return is_sprite or bool(re.fullmatch(_WITH_OFFSETS, name))


def series_of(name: str, role: Role, is_sprite: bool) -> str:
    """What the pictures that take turns in one place have in common; "" for a lone picture."""
    if is_sprite:
        return (weapon_under(name) or name)[:4]
    if role != "centred":
        return ""
    return "STF" if re.fullmatch(_FACES, name) else name.rstrip("0123456789")


def room_for(game: Game, name: str) -> Room | None:
    """Vanilla quits over a graphic that leaves the screen, or a face that leaves the status bar."""
    places = [each for each in game.drawings(lambda _: (0, 0)) if each.name == name]
    if not places:
        return None
    return Room(
        left=max(-each.x for each in places),
        top=max(each.top - each.y for each in places),
        right=min(SCREEN[0] - each.x for each in places),
        bottom=min(SCREEN[1] - each.y for each in places),
    )


def size_within(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """The largest of that shape that fits."""
    (width, height), (across, down) = size, room
    if width * down > height * across:
        return across, max(1, round(height * across / width))
    return max(1, round(width * down / height)), down


def wall_size(width: int, height: int, rows: int) -> tuple[int, int]:
    """The size with that many rows that is nearest in shape, and a power of two wide."""
    return 2 ** min(max(0, round(math.log2(width * rows / height))), 14), rows


def drawn_width(width: int) -> int:
    """The engine repeats a texture at the power of two that its width reaches."""
    return 1 << max(width.bit_length() - 1, 0)
