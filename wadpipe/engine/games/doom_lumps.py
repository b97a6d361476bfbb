"""The lumps that Doom asks for by name: sounds, songs and screen graphics."""

from wadpipe.engine.games.game import Game, Place

# Without the DS or DP in front. Any game plays the first group, whatever its maps hold.
_BASIC_SOUNDS = "PISTOL PSTOP STNMOV SWTCHN SWTCHX PLPAIN PLDETH OOF NOWAY PUNCH BAREXP SGCOCK"
BASIC_SOUNDS = _BASIC_SOUNDS.split()
_DOOM_SOUNDS = """
SHOTGN PLASMA BFG SAWUP SAWIDL SAWFUL SAWHIT RLAUNC RXPLOD FIRSHT FIRXPL PSTART DOROPN DORCLS DMPAIN
POPAIN SLOP ITEMUP WPNUP TELEPT POSIT1 POSIT2 POSIT3 BGSIT1 BGSIT2 SGTSIT CACSIT BRSSIT CYBSIT
SPISIT SKLATK SGTATK CLAW PDIEHI PODTH1 PODTH2 PODTH3 BGDTH1 BGDTH2 SGTDTH CACDTH SKLDTH BRSDTH
CYBDTH SPIDTH POSACT BGACT DMACT HOOF METAL TINK BDOPN BDCLS ITMBK GETPOW
"""
_DOOM2_SOUNDS = """
DSHTGN DBOPN DBCLS DBLOAD VIPAIN MNPAIN PEPAIN BSPSIT KNTSIT VILSIT MANSIT PESIT SKEPCH VILATK
SKESWG BSPDTH VILDTH KNTDTH PEDTH SKEDTH BSPACT BSPWLK VILACT FLAME FLAMST BOSPIT BOSCUB BOSSIT
BOSPN BOSDTH MANATK MANDTH SSSIT SSDTH KEENPN KEENDT SKEACT SKESIT SKEATK RADIO
"""
# Names that one port or another plays if it finds them. CHGUN is in Doom's table, as an alias.
_PORT_SOUNDS = """
CHGUN DGSIT DGATK DGACT DGDTH DGPAIN SECRET JUMP OUCH GIBDTH SCRSHT EMPTY SPLASH PLOOSH LVSIZ
SPLSML PLOSML LVSML GLOOP MUCK BURN
"""
# Those, and the 200 free slots of extended DeHackEd.
PORT_SOUNDS = _PORT_SOUNDS.split() + [f"FRE{number:03}" for number in range(200)]
PORT_SONG_PREFIXES = ("D_E4M", "D_E5M", "D_E6M", "D_SIGINT", "D_SG2INT")


def game_sounds(game: Game) -> list[str]:
    return (f"{_BASIC_SOUNDS} {_DOOM_SOUNDS} {'' if game.episodic else _DOOM2_SOUNDS}").split()


_FACES = ("ST{}0", "ST{}1", "ST{}2", "TL{}0", "TR{}0", "OUCH{}", "EVL{}", "KILL{}")
# The status bar and the font, which the engine loads before it shows anything.
STARTUP_GRAPHICS = (
    *("STBAR", "STARMS", "STTPRCNT", "STFB0", "STFGOD0", "STFDEAD0"),
    *(f"{stem}{digit}" for stem in ("STTNUM", "STYSNUM") for digit in range(10)),
    *(f"STGNUM{weapon}" for weapon in range(2, 8)),
    *(f"STKEYS{key}" for key in range(6)),
    *(f"STF{face.format(pain)}" for face in _FACES for pain in range(5)),
    *(f"STCFN{code:03}" for code in range(33, 96)),
)
SCREEN = (320, 200)
SPARE_TEXTURES = ("AASHITTY", "AASTINKY")  # the IWADs' first, which is never drawn
FULL_SCREENS = (
    *("TITLEPIC", "CREDIT", "HELP", "HELP1", "HELP2", "INTERPIC", "BOSSBACK", "VICTORY2"),
    *("ENDPIC", "WIMAP0", "WIMAP1", "WIMAP2"),
)
# Drawn somewhere that depends on the moment, or on other pictures' sizes.
_MOVING = """
M_SKULL1 M_SKULL2 M_THERML M_THERMM M_THERMR M_THERMO M_MSGON M_MSGOFF M_GDHIGH M_GDLOW M_LSLEFT
M_LSCNTR M_LSRGHT WIF WIENTER WIOSTK WIOSTI WISCRT2 WITIME WIPAR WISUCKS WIPCNT WICOLON WIMINUS
WINUM0 WINUM1 WINUM2 WINUM3 WINUM4 WINUM5 WINUM6 WINUM7 WINUM8 WINUM9 WISPLAT WIURH0 WIURH1 STTMINUS
END0 END1 END2 END3 END4 END5 END6 BRDR_T BRDR_B BRDR_L BRDR_R BRDR_TL BRDR_TR BRDR_BL BRDR_BR
"""


def screen_graphics(game: Game) -> dict[str, Place]:
    """The pictures drawn straight on the screen, each with its place where that is fixed."""
    places: dict[str, Place] = dict.fromkeys([*_MOVING.split(), *STARTUP_GRAPHICS])
    places |= {name: (143, 168) for name in places if name[:3] == "STF" and name != "STFB0"}
    places |= dict.fromkeys(FULL_SCREENS, (0, 0))
    # The status bar is drawn at the top of a buffer, and then copied down.
    places |= {"STBAR": (0, 0), "STARMS": (104, 168), "M_PAUSE": (126, 4), "M_DOOM": (94, 2)}
    places |= {"M_NEWG": (96, 14), "M_SKILL": (54, 38), "M_OPTTTL": (108, 15), "M_SVOL": (60, 38)}
    menus = [
        (97, 64 if game.episodic else 72, "M_NGAME M_OPTION M_LOADG M_SAVEG"),
        (48, 63, "M_JKILL M_ROUGH M_HURT M_ULTRA M_NMARE"),
        (60, 37, "M_ENDGAM M_MESSG M_DETAIL M_SCRNSZ - M_MSENS"),
        (80, 64, "M_SFXVOL - M_MUSVOL"),
    ]
    if not game.episodic:
        places["M_QUITG"] = (97, 136)
        places |= {f"CWILV{number:02}": (None, 2) for number in range(32)}
    else:
        menus += [(97, 128, "M_RDTHIS M_QUITG"), (48, 63, "M_EPI1 M_EPI2 M_EPI3 M_EPI4")]
        places["M_EPISOD"] = (54, 38)
        places |= {f"WILV{episode}{n}": (None, 2) for episode in range(4) for n in range(9)}
    for x, y, items in menus:
        places |= {name: (x, y + 16 * row) for row, name in enumerate(items.split()) if name != "-"}
    return places
