"""The lumps that Doom asks for by name: sounds, songs and screen graphics."""

from wadpipe.engine.games.game import Game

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
