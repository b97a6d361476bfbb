"""Heretic."""

from collections.abc import Container, Iterable, Sequence

from wadpipe.engine.games.game import (
    TABLES_AND_MARKERS,
    Cycles,
    Drawing,
    Game,
    Size,
    ThingLimit,
    at_each,
    numbered,
)
from wadpipe.engine.sprites import FRAMES

# Each episode's songs, as episode and map. Many slots share one (S_music).
_SONGS = (
    "11 12 13 14 15 16 17 18 19",
    "21 22 23 24 14 26 27 28 29",
    "11 32 33 16 13 12 15 19 26",
    "16 12 13 14 15 11 17 18 19",
    "21 22 23 24 14 26 27 28 29",
    "32 33 16",
)
_SKIES = {"E1": "SKY1", "E2": "SKY2", "E3": "SKY3", "E4": "SKY1", "E5": "SKY3", "E6": "SKY1"}
_CYCLES: Cycles = {
    "flats": {
        numbered("FLTWAWA", 3): 8,
        numbered("FLTSLUD", 3): 8,
        numbered("FLTTELE", 4): 6,
        numbered("FLTFLWW", 3): 9,
        numbered("FLTLAVA", 4): 8,
        numbered("FLATHUH", 4): 8,
    },
    "textures": {numbered("LAVAFL", 3): 6, numbered("WATRWAL", 3): 4},
}
_SPRITES = """
IMPXW ACLOE PTN1C SHLDA SHD2A BAGHA SPMPA INVSA PTN2C SOARC INVUD PWBKA EGGCC EGGME FX01H SPHLA
TRCHC FBMBE XPL1F ATLPC PPODH AMG1A SPSHK LVASK SLDGH SKH1A SKH2A SKH3A SKH4A CHDLC SRTCC SMPLA
STGSA STGLA STCSA STCLA KFR1H BARLA BRPLA MOS1A MOS2A WTRHC HCORA KGZ1A KGZBA KGZG KGZY VLCOE VFBLB
VTFBB SFFIE TGLTJ TELEH STFFH PUF3D PUF4F BEAKA WGNTA GAUNN PUF1H WBLSA BLSRD FX18S FX17L WMCEA
MACEF FX02J WSKLA HRODG FX00M FX20I FX21F FX22F FX23F GWNDD PUF2E WPHXA PHNXD FX04F FX08K FX09K
WBOWA CRBWH FX03J BLODC PLAYY FDTH BSKLE CHKNQ MUMMY FX15G BEASZ FRB1H SNKEP SNFXO HEADI FX05J FX06G
FX07G CLNKO WZRDM FX11G FX10G KNIGO SPAXF RAXEE SRCRS FX14H SOR2T SDTHO FX16L MNTRZ FX12H FX13M
AKYYJ BKYYJ CKYYI AMG2C AMM1A AMM2A AMC1A AMC2C AMS1B AMS2B AMP1C AMP2C AMB1C AMB2C
"""
_THINGS = """
5:IMPXW 6:HEADI 7:SRCRS 8:BAGHA 9:MNTRZ 10:AMG1A 12:AMG2C 13:AMM1A 14 15:WZRDM 16:AMM2A 17:SKH1A
18:AMC1A 19:AMC2C 20:AMS1B 21:AMS2B 22:AMP1C 23:AMP2C 24:SKH2A 25:SKH3A 26:SKH4A 27:SRTCC 28:CHDLC
29:SMPLA 30:EGGCC 31:SHD2A 32:SPHLA 33:TRCHC 34:FBMBE 35:SPMPA 36:ATLPC 37:STGSA 38:STGLA 39:STCSA
40:STCLA 41 42 43 44:BARLA 45:MUMMY 46:MUMMY 47:BRPLA 48:MOS1A 49:MOS2A 50:WTRHC 51:HCORA 52
53:WBLSA 54:AMB1C 55:AMB2C 64:KNIGO 65:KNIGO 66:IMPXW 68:MUMMP 69:MUMMP 70:BEASZ 73:AKYYJ 74
75:INVSA 76:KFR1H 79:BKYYJ 80:CKYYI 81:PTN1C 82:PTN2C 83:SOARC 84:INVUD 85:SHLDA 86:PWBKA 87:VLCOE
90:CLNKO 92:SNKEP 94:KGZ1A 95:KGZ1A 96:KGZ1A 2001:WBOWA 2002:WMCEA 2003:WPHXA 2004:WSKLA 2005:WGNTA
2035:PPODF:ACLOE
"""
_SOUNDS = """
GLDHIT GNTFUL GNTHIT GNTPOW GNTACT GNTUSE PHOSHT PHOHIT LOBSHT LOBHIT LOBPOW HRNSHT HRNHIT HRNPOW
RAMPHIT RAMRAIN BOWSHT STFHIT STFPOW STFCRK IMPSIT IMPAT1 IMPAT2 IMPDTH IMPPAI MUMSIT MUMAT1 MUMAT2
MUMDTH MUMPAI MUMHED BSTSIT BSTATK BSTDTH BSTACT BSTPAI CLKSIT CLKATK CLKDTH CLKACT CLKPAI SNKSIT
SNKATK SNKDTH SNKACT SNKPAI KGTSIT KGTATK KGTAT2 KGTDTH KGTPAI WIZSIT WIZATK WIZDTH WIZACT WIZPAI
MINSIT MINAT1 MINAT2 MINAT3 MINDTH MINACT MINPAI HEDSIT HEDAT1 HEDAT2 HEDAT3 HEDDTH HEDACT HEDPAI
SORZAP SORRISE SORSIT SORATK SORACT SORPAI SORDSPH SORDEXP SORDBON SBTDTH SBTACT SBTPAI PLROOF
PLRPAI PLRDTH GIBDTH PLRWDTH PLRCDTH ITEMUP WPNUP TELEPT DOROPN DORCLS DORMOV ARTIUP SWITCH PSTART
PSTOP STNMOV CHICPAI CHICATK CHICDTH CHICACT CHICPK1 CHICPK2 CHICPK3 KEYUP RIPSLOP NEWPOD PODEXP
BOUNCE BURN SPLASH GLOOP RESPAWN BLSSHT BLSHIT CHAT ARTIUSE GFRAG WATERFL WIND AMB1 AMB2 AMB3 AMB4
AMB5 AMB6 AMB7 AMB8 AMB9 AMB10 AMB11
"""
_GRAPHICS = """
ARMCLEAR BARBACK BLACKSQ CHAIN CHAINBAC INVBAR INVGEML1 INVGEML2 INVGEMR1 INVGEMR2 LIFEBAR LIFEGEM2
LTFACE LTFCTOP RTFACE RTFCTOP NEGNUM SELECTBO SPFLY0 SPINBK0 IN0 SMALLIN0 FONTB16 M_SKL00
"""


class _Heretic(Game):
    name, title, family, episodic = "heretic", "Heretic", "heretic", True
    songs = {
        f"E{episode}M{number}": f"MUS_E{song[0]}M{song[1]}"
        for episode, row in enumerate(_SONGS, 1)
        for number, song in enumerate(row.split(), 1)
    }
    title_song, slot_range = "MUS_TITL", ("E1M1", "E6M3")
    sound_prefix, song_prefix = "", "MUS_"
    cycles = _CYCLES
    switches = (("SW1OFF", "SW1ON", 1), ("SW2OFF", "SW2ON", 1))
    sky_textures, whole_skies = ("SKY1", "SKY2", "SKY3"), True
    engine_flats = ("FLOOR04", "FLAT513", "FLOOR16", "FLOOR25", "FLATHUH1", "FLTWAWA2", "FLOOR28")
    flat_heights = (64, 65, 128)  # the long ones are for scrolling floors
    raw_screens = ("TITLE", "HELP1", "HELP2", "CREDIT", "ORDER", "FINAL1", "FINAL2", "E2END")
    automap_page = "AUTOPAGE"
    numbered_fonts = True
    table_sizes = {"TINTTAB": 0x10000, "AUTOPAGE": 320 * 158, "ENDTEXT": 4000}
    startup_lumps = (*TABLES_AND_MARKERS, "TITLE", "TINTTAB", "SNDCURVE", "FONTA_S", "FONTB_S")
    startup_graphics = tuple(_GRAPHICS.split())

    sprites, things, frames, needs_every_sprite = _SPRITES, _THINGS, FRAMES[:26], True
    marker_things = (56, *range(1200, 1210))
    thing_limits = (
        ThingLimit("ambient sounds", range(1200, 1210), 8, is_lifted=True),
        ThingLimit("D'Sparil teleport spots", (56,), 8),
        ThingLimit("fire maces", (2002,), 8),
    )
    flat_names = r"FLOOR[0-3]\d|FLAT5[0-2]\d|FLT[A-Z]{4}\d|FLATHUH\d"
    line_specials = tuple(x for x in range(108) if x not in (78, 85))
    sector_specials = (*range(6), *range(7, 17), *range(20, 52))
    scrollers = frozenset({48, 99})

    def is_iwad(self, names: Container[str]) -> bool:
        return "TINTTAB" in names

    def is_demo(self, names: Container[str]) -> bool:
        return "E2M1" not in names

    def sounds(self) -> Sequence[str]:
        return _SOUNDS.split()

    def all_songs(self) -> Sequence[str]:
        levels = (song.removeprefix(self.song_prefix) for song in self.songs.values())
        return [*dict.fromkeys(levels), "TITL", "INTR", "CPTD"]

    def drawings(self, size: Size) -> Iterable[Drawing]:
        yield from at_each(("M_SLCTR1", "M_SLCTR2"), (10, 19), (82, 135))
        yield from at_each(numbered("M_SKL", 17, first=0, digits=2), (40, 10), (232, 10))

    def sky(self, slot: str) -> str | None:
        return _SKIES[slot[:2]] if slot in self.songs else None


HERETIC: Game = _Heretic()
