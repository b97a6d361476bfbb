"""Hexen. Its scripts, not its program, tie songs and skies to maps."""

from collections.abc import Container, Iterable, Sequence

from wadpipe.engine.games.game import TABLES_AND_MARKERS, Drawing, Game, Size, at_each
from wadpipe.engine.palette import HEXEN_TINTS
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.specials import HEXEN_SPECIALS
from wadpipe.engine.sprites import FRAMES

_SPRITES = """
MAN1I ACLOE TLGLA FBL1B XPL1F ARRWA DARTA RIPPC CFCFZ BLADA SHRDC FFSME FFLGP PTN1C PTN2C SOARC
INVUD SUMNA TSPKC TELOD TRNGE ROCKI FOGSE FOGME FOGLE SGSAY SGSBE PORKH EGGME FHFXW SPHLA STWNA
GMPDA ASKUA ABGMA AGMRA AGMGA AGG2A AGMBA AGB2A ABK1A ABK2A ASK2A AFWPA ACWPA AMWPA AGERH AGR2H
AGR3H AGR4H TRCHC PSBGI ATLPC THRWF SPEDH BMANA BRACH BLSTH HRADP SPSHK LVASK SLDGH STTWA RCK1A
RCK2A RCK3A RCK4A CDLRD TRE1A TRDTG TRE2A TRE3A STM1A STM2A STM3A STM4A MSH1A MSH2A MSH3A MSH4A
MSH5A MSH6A MSH7A MSH8A SGMPA SGM1A SGM2A SGM3A SLC1A SLC2A SLC3A MSS1A MSS2A SWMVA CPS1A CPS2A
TMS1A TMS2A TMS3A TMS4A TMS5A TMS6A TMS7A CPS3A STT2A STT3A STT4A STT5A GAR1A GAR2A GAR3A GAR4A
GAR5A GAR6A GAR7A GAR8A GAR9A BNR1A TRE4A TRE5A TRE6A TRE7A LOGGA ICT1A ICT2A ICT3A ICT4A ICM1A
ICM2A ICM3A ICM4A RKBLA RKBSA RKBKA RBL1A RBL2A RBL3A VASEA POT1A POT2A POT3A PBITA CPS4A CPS5A
CPS6A CPB1A CPB2 CPB3 CPB4 BDRPA BDSHD BDPLA CNDLC LEF1I LEF3D LEF2I TWTRI WLTRI BARLA SHB1D SHB2E
BCKTA SHRMF FBULH FSKLI BRTRM SUITB BBLLG CANDE IRONA XMASK CDRNH CHNSG TST1A TST2A TST3A TST4A
TST5A TST6A TST7A TST8A TST9A TST0A TELEH TSMKZ FPCHE WFAXA FAXEX WFHMA FHMRE FSRDI FSFXW CMCEF
WCSSA CSSFK WCFMH CFLMG CFFXP CHLYG SPIRU MWNDI WMLGH MLNGI MLFXU MLF2Q MSTFJ MSP1P MSP2I WFR1A
WFR2A WFR3A WCH1A WCH2A WCH3A WMS1A WMS2A WMS3A WPIGB WMCSC CONEG SHEXE BLODC GIBSA PLAYW FDTH BSKLH
ICECD CLER[ MAGEX PIGYL CENTT CTXDK CTFXF CTDPT DEMNP DEMAA DEMBA DEMCA DEMDA DEMEA DMFXH DEM2P
DMBAA DMBBA DMBCA DMBDA DMBEA D2FXL WRTHR WRT2H WRBLZ MNTRK FX12H FX13M MNSMQ SSPTZ SSDVJ SSXDT
SSFXH BISHW BPFXH DRAGJ DRFXL ARM1A ARM2A ARM3A ARM4A MAN2P MAN3P KEY1A KEY2A KEY3A KEY4A KEY5A
KEY6A KEY7A KEY8A KEY9A KEYAA KEYBA ETTNQ ETTBS FDMNZ FDMBE ICEYG ICPRQ ICWSR SORCZ SBMPP SBS4H
SBMBP SBS3H SBMGP SBS1D SBS2A SBFXG RADEI WATRA KORXV ABATC
"""
_THINGS = """
5:STTWA 6:RCK1A 7:RCK2A 9:RCK3A 10:WCSSA 12:WFR1A 13:WFR2A 14 15:RCK4A 16:WFR3A 17:CDLRC 18:WCH1A
19:WCH2A 20:WCH3A 21:WMS1A 22:WMS2A 23:WMS3A 24:TRE1A 25:TRE1A 26:TRE2A 27:TRE3A 28:STM1A 29:STM2A
30:PORKH 31:DEMNP 32:SPHLA 33:TRCHC 34:WRTHR:WRT2H 36:ATLPC 37:STM3A 38:STM4A 39:MSH1A 40:MSH2A
41:MSH3A 42:MSH4A 44:MSH5A 45:MSH6A 46:MSH7A 47:MSH8A 48:SGMPA 49:SGM1A 50:SGM2A 51:SGM3A 52:SLC1A
53:WMCSC 54:WLTRH 55:WLTRI 56:SLC2A 57:SLC3A 58:MSS1A 59:MSS2A 60:SWMVA 61:CPS1A 62:CPS2A 63:TMS1A
64:TMS2A 65:TMS3A 66:TMS4A 67:TMS5A 68:TMS6A 69:TMS7A 71:CPS3A 72:STT2A 73:STT3A 74:STT4A 76:STT5A
77:BNR1A 78:TRE4A 79:TRE5A 80:TRE6A 81:PTN1C 82:PTN2C 83:SOARC 84:INVUD 86:SUMNA 87:TRE7A 88:LOGGA
89:ICT1A 90:ICT2A 91:ICT3A 92:ICT4A 93:ICM1A 94:ICM2A 95:ICM3A 96:ICM4A 97:RKBLA 98:RKBSA 99:RKBKA
100:RBL1A 101:RBL2A 102:RBL3A 103:VASEA 104:POT1A 105:POT2A 106:POT3A 107:CENTT:CTXDK 108:CPS4A
109:CPS5A 110:CPS6A 111:BDPLA 113 114:BISHP 115:CENTT:CTXDK 116:TWTRH 117:TWTRI 118 119:CNDLC 120
121 122:MAN1I 123:WFHMA 124:MAN2P 140:TSMKZ 254:DRAGJ 1410 8000:PSBGA 8002:SPEDH 8003:BMANA
8004:MAN3P 8005:ARM1A 8006:ARM2A 8007:ARM3A 8008:ARM4A 8009:WCFMH 8010:WFAXA 8020:ICEYG 8030:KEY1A
8031:KEY2A 8032:KEY3A 8033:KEY4A 8034:KEY5A 8035:KEY6A 8036:KEY7A 8037:KEY8A 8038:KEY9A 8039:KEYAA
8040:WMLGH 8041:BRACH 8042:FBULG 8043:FBULH 8044:GAR1A 8045:GAR2A 8046:GAR3A 8047:GAR4A 8048:GAR5A
8049:GAR6A 8050:GAR7A 8051:GAR8A 8052:GAR9A 8060:FSKLI 8061:BRTRM 8062:TRDTG 8063:CDLRD 8064:SUITA
8065:BBLLG 8066:CANDE 8067:IRONA 8068:XMASK 8069:CDRNH 8070:CDRNA 8071:CHNSA 8072:CHNSB 8073:CHNSC
8074:CHNSD 8075:CHNSE 8076:CHNSF 8077:CHNSG 8080:DEM2P 8100:BARLA 8101:SHB1D 8102:SHB2E 8103:BCKTA
8104:SHRMF 8200:KEYBA 8500:TST1A 8501:TST2A 8502:TST3A 8503:TST4A 8504:TST5A 8505:TST6A 8506:TST7A
8507:TST8A 8508:TST9A 8509:TST0A 9001 9002:ASKUA 9003:ABGMA 9004:AGMRA 9005:AGMGA 9006:AGMBA
9007:ABK1A 9008:ABK2A 9009:AGG2A 9010:AGB2A 9011:STWNA 9012:GMPDA 9013 9014:ASK2A 9015:AFWPA
9016:ACWPA 9017:AMWPA 9018:AGERH 9019:AGR2H 9020:AGR3H 9021:AGR4H 10000 10001:FOGSE
10002:FOGME:FOGSE 10003:FOGLE:FOGME:FOGSE 10011 10030:ETTNQ:ETTBL 10040:TELOD 10060:FDMNX
10080:SORCZ 10090 10091:TSPKA 10100:PLAYW 10101:CLER[ 10102:MAGEX 10110:BLSTH 10120:HRADP
10200:KORXV 10225 10500:FFSME 10501 10502:FFLGP 10503
"""
# What SNDINFO gives a lump to, and SNDSEQ plays.
SOUND_TAGS = """
PlayerFighterNormalDeath PlayerFighterCrazyDeath PlayerFighterExtreme1Death
PlayerFighterExtreme2Death PlayerFighterExtreme3Death PlayerFighterBurnDeath PlayerClericNormalDeath
PlayerClericCrazyDeath PlayerClericExtreme1Death PlayerClericExtreme2Death PlayerClericExtreme3Death
PlayerClericBurnDeath PlayerMageNormalDeath PlayerMageCrazyDeath PlayerMageExtreme1Death
PlayerMageExtreme2Death PlayerMageExtreme3Death PlayerMageBurnDeath PlayerFighterPain
PlayerClericPain PlayerMagePain PlayerFighterGrunt PlayerClericGrunt PlayerMageGrunt PlayerLand
PlayerPoisonCough PlayerFighterFallingScream PlayerClericFallingScream PlayerMageFallingScream
PlayerFallingSplat PlayerFighterFailedUse PlayerClericFailedUse PlayerMageFailedUse PlatformStart
PlatformStartMetal PlatformStop StoneMove MetalMove DoorOpen DoorLocked DoorOpenMetal DoorCloseMetal
DoorCloseLight DoorCloseHeavy DoorCreak PickupWeapon PickupArtifact PickupKey PickupItem PickupPiece
WeaponBuild UseArtifact BlastRadius Teleport ThunderCrash FighterPunchMiss FighterPunchHitThing
FighterPunchHitWall FighterGrunt FighterAxeHitThing FighterHammerMiss FighterHammerHitThing
FighterHammerHitWall FighterHammerContinuous FighterHammerExplode FighterSwordFire
FighterSwordExplode ClericCStaffFire ClericCStaffExplode ClericCStaffHitThing ClericFlameFire
ClericFlameExplode ClericFlameCircle MageWandFire MageLightningFire MageLightningZap
MageLightningContinuous MageLightningReady MageShardsFire MageShardsExplode MageStaffFire
MageStaffExplode Switch1 Switch2 SerpentSight SerpentActive SerpentPain SerpentAttack
SerpentMeleeHit SerpentDeath SerpentBirth SerpentFXContinuous SerpentFXHit PotteryExplode Drip
CentaurSight CentaurActive CentaurPain CentaurAttack CentaurDeath CentaurLeaderAttack
CentaurMissileExplode Wind BishopSight BishopActive BishopPain BishopAttack BishopDeath
BishopMissileExplode BishopBlur DemonSight DemonActive DemonPain DemonAttack DemonMissileFire
DemonMissileExplode DemonDeath WraithSight WraithActive WraithPain WraithAttack WraithMissileFire
WraithMissileExplode WraithDeath PigActive1 PigActive2 PigPain PigAttack PigDeath MaulatorSight
MaulatorActive MaulatorPain MaulatorHamSwing MaulatorHamHit MaulatorMissileHit MaulatorDeath
FreezeDeath FreezeShatter EttinSight EttinActive EttinPain EttinAttack EttinDeath FireDemonSpawn
FireDemonActive FireDemonPain FireDemonAttack FireDemonMissileHit FireDemonDeath IceGuySight
IceGuyActive IceGuyAttack IceGuyMissileExplode SorcererSight SorcererActive SorcererPain
SorcererSpellCast SorcererBallWoosh SorcererDeathScream SorcererBishopSpawn SorcererBallPop
SorcererBallBounce SorcererBallExplode SorcererBigBallExplode SorcererHeadScream DragonSight
DragonActive DragonWingflap DragonAttack DragonPain DragonDeath DragonFireballExplode KoraxSight
KoraxActive KoraxPain KoraxAttack KoraxCommand KoraxDeath KoraxStep ThrustSpikeRaise
ThrustSpikeLower GlassShatter FlechetteBounce FlechetteExplode LavaMove WaterMove IceStartMove
EarthStartMove WaterSplash LavaSizzle SludgeGloop HolySymbolFire SpiritActive SpiritAttack SpiritDie
ValveTurn RopePull FlyBuzz Ignite PuzzleSuccess PuzzleFailFighter PuzzleFailCleric PuzzleFailMage
Earthquake BellRing TreeBreak TreeExplode SuitofArmorBreak PoisonShroomPain PoisonShroomDeath
Ambient1 Ambient2 Ambient3 Ambient4 Ambient5 Ambient6 Ambient7 Ambient8 Ambient9 Ambient10 Ambient11
Ambient12 Ambient13 Ambient14 Ambient15 StartupTick SwitchOtherLevel Respawn KoraxVoiceGreetings
KoraxVoiceReady KoraxVoiceBlood KoraxVoiceGame KoraxVoiceBoard KoraxVoiceWorship KoraxVoiceMaybe
KoraxVoiceStrong KoraxVoiceFace BatScream Chat MenuMove ClockTick Fireball PuppyBeat MysticIncant
"""
# The sequences of SNDSEQ that the program looks for. It skips any other.
SEQUENCES = """
Platform PlatformMetal PlatformMetal2 Silence Lava Water Ice Earth Wind
DoorNormal DoorHeavy DoorMetal DoorMetal2 DoorCreak
"""
_GRAPHICS = """
H2BAR H2TOP INVBAR KEYBAR STATBAR LFEDGE RTEDGE ARMCLS ARTICLS MANACLS NEGNUM SELECTBO
MANADIM1 MANADIM2 MANABRT1 MANABRT2 MANAVL1 MANAVL2 MANAVL1D MANAVL2D INVGEML1 INVGEML2 INVGEMR1
INVGEMR2 IN0 SMALLIN0 SPBOOT0 SPFLY0 SPMINO0 SPSHLD0 CHAIN LIFEGEM WPSLOT0 WPFULL0
FONTB16
"""

MAX_ANIMATIONS, MAX_ANIMATION_FRAMES = 20, 96  # in ANIMDEFS
MAX_THING_IDS, MAX_LINE_IDS = 200, 64
LINE_ID_SPECIAL = 121
LIGHT_SEQUENCE_START, LIGHT_SEQUENCE_STEPS = 2, (3, 4)  # sector specials
POLYOBJECT_ANCHOR, POLYOBJECT_SPOTS = 3000, (3001, 3002)  # the spots are Doom's imp and demon
POLYOBJECT_START_LINE, POLYOBJECT_EXPLICIT_LINE = 1, 5
POLYOBJECT_MOVERS = (2, 3, 4, 6, 7, 8, 90, 91, 92, 93)
MAX_POLYOBJECT_SEGS = 64  # of one that is made of explicit lines


class _Hexen(Game):
    name, title, family = "hexen", "Hexen", "hexen"
    title_song, slot_range = "HEXEN", ("MAP01", "MAP99")
    sound_prefix = song_prefix = ""
    knows_animations, has_lenient_port = False, False
    switches = (
        *(("SW_1_UP", "SW_1_DN", 1), ("SW_2_UP", "SW_2_DN", 1), ("SW52_OFF", "SW52_ON", 1)),
        *(("VALVE1", "VALVE2", 2), ("SW51_OFF", "SW51_ON", 2), ("SW53_UP", "SW53_DN", 2)),
        *((f"PUZZLE{number}", f"PUZZLE{number + 4}", 2) for number in range(5, 9)),
    )
    sky_flat = "F_SKY"
    engine_flats = ("F_022", "F_032")
    flat_heights = (64, 65, 128)
    raw_screens = ("TITLE", "HELP1", "HELP2", "CREDIT", "INTERPIC", "FINALE1", "FINALE2", "FINALE3")
    tints = HEXEN_TINTS
    automap_page = "AUTOPAGE"
    numbered_fonts = True
    text_lumps = ("MAPINFO", "SNDINFO", "SNDSEQ", "ANIMDEFS")
    table_sizes = {"TINTTAB": 0x10000, "AUTOPAGE": 320 * 158}
    startup_lumps = (
        *(*TABLES_AND_MARKERS, *text_lumps, "TRANTBL0"),
        *("TITLE", "TINTTAB", "SNDCURVE", "FONTA_S", "FONTB_S", "CHESS"),
    )
    startup_graphics = tuple(_GRAPHICS.split())

    sprites, things, frames, needs_every_sprite = _SPRITES, _THINGS, f"{FRAMES}^", True
    # Sound sequences, polyobjects, and the starts of players 5 to 8.
    marker_things = (*range(1400, 1410), POLYOBJECT_ANCHOR, *POLYOBJECT_SPOTS, *range(9100, 9104))
    polyobject_spots = (*Game.polyobject_spots, *POLYOBJECT_SPOTS)
    map_format = "hexen"
    flat_names = r"[FX]_0\d\d|F_SKY"
    line_specials = tuple(sorted(HEXEN_SPECIALS))
    sector_specials = (*range(5), 9, 26, 27, *range(40, 52), *range(198, 225))
    scrollers = frozenset(range(100, 104))

    def is_iwad(self, names: Container[str]) -> bool:
        return "TINTTAB" in names and ("MAP01" in names or "FOGMAP" in names)

    def is_demo(self, names: Container[str]) -> bool:
        return "SKY1" not in names and "MAP05" not in names

    def switch_tier(self, names: Container[str]) -> int:
        return 1 if self.is_demo(names) else 2

    def all_songs(self) -> Sequence[str]:
        return ("HEXEN", "HUB", "HALL", "ORB", "CHESS")

    def drawings(self, size: Size) -> Iterable[Drawing]:
        yield from at_each(("M_SLCTR1", "M_SLCTR2"), (38, 19), (92, 135))
        # Where Heretic has its skulls, the main menu has two burning bulls.
        yield from at_each((f"FBUL{frame}0" for frame in "ABCDEFG"), (37, 80), (278, 80))

    def plays(self, slot: str) -> bool:
        episode, number = parse_slot(slot) or (0, 0)
        return not episode and number > 0


HEXEN: Game = _Hexen()
