"""Doom 1.9's things and their animation states, numbered as DeHackEd numbers them.

The tables are text that is parsed on demand, which costs nothing at import.
"""

_SPRITES = """
TROO SHTG PUNG PISG PISF SHTF SHT2 CHGG CHGF MISG MISF SAWG PLSG PLSF BFGG BFGF BLUD PUFF BAL1 BAL2
PLSS PLSE MISL BFS1 BFE1 BFE2 TFOG IFOG PLAY POSS SPOS VILE FIRE FATB FBXP SKEL MANF FATT CPOS SARG
HEAD BAL7 BOSS BOS2 SKUL SPID BSPI APLS APBX CYBR PAIN SSWV KEEN BBRN BOSF ARM1 ARM2 BAR1 BEXP FCAN
BON1 BON2 BKEY RKEY YKEY BSKU RSKU YSKU STIM MEDI SOUL PINV PSTR PINS MEGA SUIT PMAP PVIS CLIP AMMO
ROCK BROK CELL CELP SHEL SBOX BPAK BFUG MGUN CSAW LAUN PLAS SHOT SGN2 COLU SMT2 GOR1 POL2 POL5 POL4
POL3 POL1 POL6 GOR2 GOR3 GOR4 GOR5 SMIT COL1 COL2 COL3 COL4 CAND CBRA COL6 TRE1 TRE2 ELEC CEYE FSKU
COL5 TBLU TGRN TRED SMBT SMGT SMRT HDB1 HDB2 HDB3 HDB4 HDB5 HDB6 POB1 POB2 BRS1 TLMP TLP2
"""
# Boom's and MBF's, which follow those; then come SP00 to SP99.
_PORT_SPRITES = "TNT1 DOGS PLS1 PLS2 BON3 BON4 BLD2"
INVISIBLE = "TNT1"

# "SPRITE:" holds for the states after it. A state is its frame number, then "!" if it lasts no
# time, then ">" and the next state unless that is the one that follows.
_STATES = """
TROO: 0>0 SHTG: 4!>0 PUNG: 0>2 0>3 0>4 1 2 3 2 1>2 PISG: 0>10 0>11 0>12 0 1 2 1>10 PISF: 0>1 SHTG:
0>18 0>19 0>20 0 0 1 2 3 2 1 0 0>18 SHTF: 0 1>1 SHT2: 0>32 0>33 0>34 0 0 1 2 3 4 5 6 7 0>32 1 0>33 8
9>1 CHGG: 0>49 0>50 0>51 0 1 1!>49 CHGF: 0>1 1>1 MISG: 0>57 0>58 0>59 1 1 1!>57 MISF: 0 1 2 3>1
SAWG: 2 3>67 2>69 2>70 0 1 1!>67 PLSG: 0>74 0>75 0>76 0 1>74 PLSF: 0>1 1>1 BFGG: 0>81 0>82 0>83 0 1
1 1>81 BFGF: 0 1>1 BLUD: 2 1 0>0 PUFF: 0 1 2 3>0 BAL1: 0 1>97 2 3 4>0 BAL2: 0 1>102 2 3 4>0 PLSS: 0
1>107 PLSE: 0 1 2 3 4>0 MISL: 0>114 BFS1: 0 1>115 BFE1: 0 1 2 3 4 5>0 BFE2: 0 1 2 3>0 MISL: 1 2 3>0
TFOG: 0 1 0 1 2 3 4 5 6 7 8 9>0 IFOG: 0 1 0 1 2 3 4>0 PLAY: 0>0 0 1 2 3>150 4>149 5>154 6 6>149 7 8
9 10 11 12 13>0 14 15 16 17 18 19 20 21 22>0 POSS: 0 1>174 0 0 1 1 2 2 3 3>176 4 5 4>176 6 6>176 7 8
9 10 11>0 12 13 14 15 16 17 18 19 20>0 10 9 8 7>176 SPOS: 0 1>207 0 0 1 1 2 2 3 3>209 4 5 4>209 6
6>209 7 8 9 10 11>0 12 13 14 15 16 17 18 19 20>0 11 10 9 8 7>209 VILE: 0 1>241 0 0 1 1 2 2 3 3 4 4 5
5>243 6! 6 7 8 9 10 11 12 13 14 15>243 26 27 28>243 16 16>243 16 17 18 19 20 21 22 23 24 25>0 FIRE:
0 1 0 1 2 1 2 1 2 3 2 3 2 3 4 3 4 3 4 5 4 5 4 5 6 7 6 7 6 7>0 PUFF: 1 2 1 2 3>0 FATB: 0 1>316 FBXP:
0 1 2>0 SKEL: 0 1>321 0 0 1 1 2 2 3 3 4 4 5 5>323 6! 6 7 8>323 9! 9 10 10>323 11 11>323 11 12 13 14
15 16>0 16 15 14 13 12 11>323 MANF: 0 1>357 MISL: 1 2 3>0 FATT: 0 1>362 0 0 1 1 2 2 3 3 4 4 5 5>364
6 7 8 6 7 8 6 7 8 6>364 9 9>364 10 11 12 13 14 15 16 17 18 19>0 17 16 15 14 13 12 11 10>364 CPOS: 0
1>406 0 0 1 1 2 2 3 3>408 4 5 4 5>417 6 6>408 7 8 9 10 11 12 13>0 14 15 16 17 18 19>0 13 12 11 10 9
8 7>408 TROO: 0 1>442 0 0 1 1 2 2 3 3>444 4 5 6>444 7 7>444 8 9 10 11 12>0 13 14 15 16 17 18 19 20>0
12 11 10 9 8>444 SARG: 0 1>475 0 0 1 1 2 2 3 3>477 4 5 6>477 7 7>477 8 9 10 11 12 13>0 13 12 11 10 9
8>477 HEAD: 0>502 0>503 1 2 3>503 4 4 5>503 6 7 8 9 10 11>0 11 10 9 8 7 6>503 BAL7: 0 1>522 2 3 4>0
BOSS: 0 1>527 0 0 1 1 2 2 3 3>529 4 5 6>529 7 7>529 8 9 10 11 12 13 14>0 14 13 12 11 10 9 8>529
BOS2: 0 1>556 0 0 1 1 2 2 3 3>558 4 5 6>558 7 7>558 8 9 10 11 12 13 14>0 14 13 12 11 10 9 8>558
SKUL: 0 1>585 0 1>587 2 3 2 3>591 4 4>587 5 6 7 8 9 10>0 SPID: 0 1>601 0 0 1 1 2 2 3 3 4 4 5 5>603 0
6 7 7>616 8 8>603 9 10 11 12 13 14 15 16 17 18 18>0 BSPI: 0 1>632 0 0 0 1 1 2 2 3 3 4 4 5 5>635 0 6
7 7>648 8 8>635 9 10 11 12 13 14 15>0 15 14 13 12 11 10 9>635 APLS: 0 1>667 APBX: 0 1 2 3 4>0 CYBR:
0 1>674 0 0 1 1 2 2 3 3>676 4 5 4 5 4 5>676 6>676 7 8 9 10 11 12 13 14 15 15>0 PAIN: 0>701 0 0 1 1 2
2>702 3 4 5 5!>702 6 6>702 7 8 9 10 11 12>0 12 11 10 9 8 7>702 SSWV: 0 1>726 0 0 1 1 2 2 3 3>728 4 5
6 5 6 5>737 7 7>728 8 9 10 11 12>0 13 14 15 16 17 18 19 20 21>0 12 11 10 9 8>728 KEEN: 0>763 0 1 2 3
4 5 6 7 8 9 10 11>0 12 12>763 BBRN: 0>0 1>778 0 0 0 0>0 SSWV: 0>784 0 0>786 BOSF: 0 1 2 3>787 FIRE:
0 1 2 3 4 5 6 7>0 MISL: 1 2 3>0 ARM1: 0 1>802 ARM2: 0 1>804 BAR1: 0 1>806 BEXP: 0 1 2 3 4>0 FCAN: 0
1 2>813 BON1: 0 1 2 3 2 1>816 BON2: 0 1 2 3 2 1>822 BKEY: 0 1>828 RKEY: 0 1>830 YKEY: 0 1>832 BSKU:
0 1>834 RSKU: 0 1>836 YSKU: 0 1>838 STIM: 0>0 MEDI: 0>0 SOUL: 0 1 2 3 2 1>842 PINV: 0 1 2 3>848
PSTR: 0>0 PINS: 0 1 2 3>853 MEGA: 0 1 2 3>857 SUIT: 0>0 PMAP: 0 1 2 3 2 1>862 PVIS: 0 1>868 CLIP:
0>0 AMMO: 0>0 ROCK: 0>0 BROK: 0>0 CELL: 0>0 CELP: 0>0 SHEL: 0>0 SBOX: 0>0 BPAK: 0>0 BFUG: 0>0 MGUN:
0>0 CSAW: 0>0 LAUN: 0>0 PLAS: 0>0 SHOT: 0>0 SGN2: 0>0 COLU: 0>0 SMT2: 0>0 GOR1: 0 1 2 1>888 PLAY:
13>0 18>0 POL2: 0>0 POL5: 0>0 POL4: 0>0 POL3: 0 1>897 POL1: 0>0 POL6: 0 1>900 GOR2: 0>0 GOR3: 0>0
GOR4: 0>0 GOR5: 0>0 SMIT: 0>0 COL1: 0>0 COL2: 0>0 COL3: 0>0 COL4: 0>0 CAND: 0>0 CBRA: 0>0 COL6: 0>0
TRE1: 0>0 TRE2: 0>0 ELEC: 0>0 CEYE: 0 1 2 1>917 FSKU: 0 1 2>921 COL5: 0 1>924 TBLU: 0 1 2 3>926
TGRN: 0 1 2 3>930 TRED: 0 1 2 3>934 SMBT: 0 1 2 3>938 SMGT: 0 1 2 3>942 SMRT: 0 1 2 3>946 HDB1: 0>0
HDB2: 0>0 HDB3: 0>0 HDB4: 0>0 HDB5: 0>0 HDB6: 0>0 POB1: 0>0 POB2: 0>0 BRS1: 0>0 TLMP: 0 1 2 3>959
TLP2: 0 1 2 3>963
"""
STATE_COUNT = 967

# Each thing's number on a map, then its first states in the order of THING_STATES.
_THINGS = """
-1:149,150,156,0,154,158,165 3004:174,176,187,0,184,189,194,203 9:207,209,220,0,217,222,227,236
64:241,243,269,0,255,271 -1:281 66:321,323,343,335,339,345,0,351 -1:316,0,0,0,0,318 -1:311
67:362,364,386,0,376,388,0,398 -1:357,0,0,0,0,359 65:406,408,420,0,416,422,429,435
3001:442,444,455,452,452,457,462,470 3002:475,477,488,485,0,490,0,496 58:475,477,488,485,0,490,0,496
3005:502,503,507,0,504,510,0,516 3003:527,529,540,537,537,542,0,549 -1:522,0,0,0,0,524
69:556,558,569,566,566,571,0,578 3006:585,587,593,0,589,595 7:601,603,619,0,615,621
68:632,634,651,0,647,653,0,660 16:674,676,690,0,684,691 71:701,702,712,0,708,714,0,720
84:726,728,742,0,736,744,749,758 72:763,0,776,0,0,764 88:778,0,779,0,0,780 89:784,785 87:0 -1:787
-1:791 2035:806,0,0,0,0,808 -1:97,0,0,0,0,99 -1:102,0,0,0,0,104 -1:114,0,0,0,0,127
-1:107,0,0,0,0,109 -1:115,0,0,0,0,117 -1:667,0,0,0,0,669 -1:93 -1:90 -1:130 -1:142 14:0 -1:123
2018:802 2019:804 2014:816 2015:822 5:828 13:830 6:832 39:838 38:836 40:834 2011:840 2012:841
2013:842 2022:848 2023:852 2024:853 2025:861 2026:862 2045:868 83:857 2007:870 2048:871 2010:872
2046:873 2047:874 17:875 2008:876 2049:877 8:878 2006:879 2002:880 2005:881 2003:882 2004:883
2001:884 82:885 85:959 86:963 2028:886 30:907 31:908 32:909 33:910 37:913 36:924 41:917 42:921
43:914 44:926 45:930 46:934 55:938 56:942 57:946 47:906 48:916 34:911 35:912 49:888 50:902 51:903
52:904 53:905 59:902 60:904 61:903 62:905 63:888 22:515 15:164 18:193 21:495 23:600 20:461 19:226
10:173 12:173 28:894 24:895 27:896 29:897 25:899 26:900 54:915 70:813 73:950 74:951 75:952 76:953
77:954 78:955 79:956 80:957 81:958
"""
THING_COUNT = 137
THING_STATES = (
    *("initial frame", "first moving frame", "injury frame", "close attack frame"),
    *("far attack frame", "death frame", "exploding frame", "respawn frame"),
)
PLAYER, BLOOD, PUFF = 1, 39, 38
UNDRAWN_THINGS = (27, 28, 42)  # the spawn shooter and spot, and the teleport destination

WEAPON_STATES = (
    "deselect frame",
    "select frame",
    "bobbing frame",
    "shooting frame",
    "firing frame",
)
WEAPONS = (
    *((4, 3, 2, 5, 0), (12, 11, 10, 13, 17), (20, 19, 18, 21, 30), (51, 50, 49, 52, 55)),
    *((59, 58, 57, 60, 63), (76, 75, 74, 77, 79), (83, 82, 81, 84, 88), (70, 69, 67, 71, 0)),
    (34, 33, 32, 35, 47),
)
# States that only code leads to: second muzzle flashes, healing, explosions and crushed bodies.
CODED_STATES = (56, 80, 155, 266, 799, 895)

# The engine acts on these map numbers itself: four players' starts, and deathmatch starts.
PLAYER_STARTS = (1, 2, 3, 4)
DEATHMATCH_START = 11
DOOM2_MONSTERS = (64, 65, 66, 67, 68, 69, 71, 84, 88, 89)
# Inclusive ranges. Boom and MBF have the dog, two beta items, pushers and music changers.
BOOM_THINGS = ((888, 888), (2016, 2017), (5001, 5002), (14100, 14164))
ZDOOM_THINGS = (
    *((118, 118), (1200, 1209), (1400, 1411), (1500, 1505), (4001, 4004), (4500, 4503)),
    *((5001, 5065), (9001, 9999), (14001, 14165), (32000, 32000)),
)

State = tuple[int, int, bool, int]  # sprite, frame, whether it is ever on screen, next state


def sprite_names(*, ports: bool) -> list[str]:
    names = _SPRITES.split()
    return names + _PORT_SPRITES.split() + [f"SP{n:02}" for n in range(100)] if ports else names


def stock_states() -> list[State]:
    numbers = {f"{name}:": number for number, name in enumerate(_SPRITES.split())}
    states: list[State] = []
    sprite = 0
    for word in _STATES.split():
        if word in numbers:
            sprite = numbers[word]
            continue
        frame, _, jump = word.partition(">")
        following = int(jump) if jump else len(states) + 1
        states.append((sprite, int(frame.rstrip("!")), frame[-1] != "!", following))
    return states


def stock_things() -> dict[int, dict[str, int]]:
    """Each thing's fields, by DeHackEd's names for them. The map number "id #" may be -1."""
    fields = ("id #", *THING_STATES)
    return {
        number: dict(zip(fields, map(int, word.replace(":", ",").split(",")), strict=False))
        for number, word in enumerate(_THINGS.split(), 1)
    }
