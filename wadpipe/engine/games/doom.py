"""Doom and Doom II. One program plays both, so each knows the other's slots."""

from collections.abc import Container, Iterable, Sequence

from wadpipe.engine.games import doom_lumps, doom_screens
from wadpipe.engine.games.game import TABLES_AND_MARKERS, Cycles, Drawing, Game, Size, numbered
from wadpipe.engine.slots import parse_slot

DOOM2_SONGS = (
    *("RUNNIN", "STALKS", "COUNTD", "BETWEE", "DOOM", "THE_DA", "SHAWN", "DDTBLU"),
    *("IN_CIT", "DEAD", "STLKS2", "THEDA2", "DOOM2", "DDTBL2", "RUNNI2", "DEAD2"),
    *("STLKS3", "ROMERO", "SHAWN2", "MESSAG", "COUNT2", "DDTBL3", "AMPIE", "THEDA3"),
    *("ADRIAN", "MESSG2", "ROMER2", "TENSE", "SHAWN3", "OPENIN", "EVIL", "ULTIMA"),
)
# The fourth episode has no songs of its own (S_Start).
_EPISODE4_SONGS = ("E3M4", "E3M2", "E3M3", "E1M5", "E2M7", "E2M4", "E2M6", "E2M5", "E1M9")
_CYCLES: Cycles = {
    "flats": {
        numbered("NUKAGE", 3): 8,
        numbered("FWATER", 4): 8,
        numbered("SWATER", 4): 8,
        numbered("LAVA", 4): 8,
        numbered("BLOOD", 3): 8,
        ("RROCK05", "RROCK06", "RROCK07", "RROCK08"): 8,
        ("SLIME01", "SLIME02", "SLIME03", "SLIME04"): 8,
        ("SLIME05", "SLIME06", "SLIME07", "SLIME08"): 8,
        ("SLIME09", "SLIME10", "SLIME11", "SLIME12"): 8,
    },
    "textures": {
        numbered("BLODGR", 4): 8,
        numbered("SLADRIP", 3): 8,
        numbered("BLODRIP", 4): 8,
        ("FIREWALA", "FIREWALB", "FIREWALL"): 8,
        numbered("GSTFONT", 3): 8,
        ("FIRELAV3", "FIRELAVA"): 8,
        numbered("FIREMAG", 3): 8,
        numbered("FIREBLU", 2): 8,
        numbered("ROCKRED", 3): 8,
        numbered("BFALL", 4): 8,
        numbered("SFALL", 4): 8,
        numbered("WFALL", 4): 8,
        numbered("DBRAIN", 4): 8,
    },
}
# Tier 1 is in every game, 2 from registered Doom on, 3 in Doom II.
_SWITCH_TIERS = {
    1: "BRCOM BRN1 BRN2 BRNGN BROWN COMM COMP DIRT EXIT GRAY GRAY1 METAL PIPE SLAD STARG STON1 "
    "STON2 STONE STRTN",
    2: "BLUE CMT GARG GSTON HOT LION SATYR SKIN VINE WOOD",
    3: "PANEL ROCK MET2 WDMET BRIK MOD1 ZIM STON6 TEK MARB SKULL",
}


class _Doom2(Game):
    name, title, family = "doom2", "Doom II", "doom"
    songs = (
        {f"MAP{number:02}": f"D_{song}" for number, song in enumerate(DOOM2_SONGS, 1)}
        | {f"E{e}M{m}": f"D_E{e}M{m}" for e in (1, 2, 3) for m in range(1, 10)}
        | {f"E4M{number}": f"D_{song}" for number, song in enumerate(_EPISODE4_SONGS, 1)}
    )
    title_song, slot_range, has_texture2 = "D_DM2TTL", ("MAP01", "MAP32"), False
    cycles = _CYCLES
    switches = tuple(
        (f"SW1{x}", f"SW2{x}", tier) for tier, ends in _SWITCH_TIERS.items() for x in ends.split()
    )
    engine_flats = ("GRNROCK", "SLIME16", *(f"RROCK{n:02}" for n in (7, 13, 14, 17, 19)))
    scrollers = frozenset({48, 85, 255})  # the last two are Boom's
    line_specials = tuple(x for x in range(142) if x not in (78, 85))
    sector_specials = (0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17)
    startup_lumps = (*TABLES_AND_MARKERS, "TITLEPIC")
    startup_graphics, basic_sounds = doom_lumps.STARTUP_GRAPHICS, doom_lumps.BASIC_SOUNDS
    dehacked = True
    flat_names = r"[A-Z]+\d_\d|FLAT\d\d?|(RROCK|SLIME|NUKAGE|FWATER|BLOOD|GATE|GRASS)\d+"

    def sounds(self) -> Sequence[str]:
        return doom_lumps.game_sounds(self)

    def all_songs(self) -> Sequence[str]:
        if not self.episodic:
            return [*DOOM2_SONGS, "READ_M", "DM2TTL", "DM2INT"]
        levels = [f"E{episode}M{number}" for episode in (1, 2, 3) for number in range(1, 10)]
        return [*levels, "INTER", "INTRO", "INTROA", "BUNNY", "VICTOR"]

    def screen_graphics(self) -> Sequence[str]:
        placed = (each.name for each in self.drawings(lambda _: (0, 0)))
        return list(dict.fromkeys([*placed, *doom_screens.MOVING]))

    def drawings(self, size: Size) -> Iterable[Drawing]:
        return doom_screens.drawings(size, episodic=self.episodic)

    def version(self, iwad: str, names: Container[str]) -> str:
        return "final" if iwad.lower() in ("tnt.wad", "plutonia.wad") else "1.9"

    def switch_tier(self, names: Container[str]) -> int:
        return 3

    def plays(self, slot: str) -> bool:
        return slot in self.songs and slot.startswith("MAP") != self.episodic

    def title_patch(self, slot: str) -> str | None:
        match parse_slot(slot):
            case (0, number) if number:
                return f"CWILV{number - 1:02}"
            case (episode, number) if number:
                return f"WILV{episode - 1}{number - 1}"
        return None

    def sky(self, slot: str) -> str | None:
        match parse_slot(slot):
            case (0, number):
                return "SKY1" if number < 12 else "SKY2" if number < 21 else "SKY3"
            case (episode, _) if episode <= 4:
                return f"SKY{episode}"
        return None


class _Doom(_Doom2):
    name, title, episodic = "doom", "Doom", True
    engine_flats = ("FLOOR7_2", "FLOOR4_8", "SFLR6_1", "MFLR8_4", "MFLR8_3")
    title_song, slot_range, has_texture2 = "D_INTRO", ("E1M1", "E4M9"), True
    unspawned_things = (64, 65, 66, 67, 68, 69, 71, 84, 88, 89)  # Doom II's monsters

    def is_iwad(self, names: Container[str]) -> bool:
        return "E1M1" in names and "MAP01" not in names

    def is_shareware(self, names: Container[str]) -> bool:
        # Chocolate Doom makes an exception for Freedoom.
        return self.switch_tier(names) == 1 and "FREEDOOM" not in names

    def version(self, iwad: str, names: Container[str]) -> str:
        return "ultimate" if "E4M1" in names else "1.9"

    def switch_tier(self, names: Container[str]) -> int:
        return 2 if "E3M1" in names or "E4M1" in names else 1


DOOM: Game = _Doom()
DOOM2: Game = _Doom2()
