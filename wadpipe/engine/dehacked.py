"""What each target's engines take from a DeHackEd patch. Names are in lower case."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from wadpipe.engine.games.doom_things import STATE_COUNT, THING_COUNT, THING_STATES, WEAPON_STATES


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


THING_SOUNDS = _names("alert sound, attack sound, pain sound, death sound, action sound, rip sound")
# The most letters that each cheat has room for in DOS Doom.
CHEATS = {
    "change music": 5,
    "chainsaw": 10,
    "god mode": 5,
    "ammo & keys": 5,
    "ammo": 4,
    "no clipping 1": 10,
    "no clipping 2": 6,
    "behold menu": 8,
    "level warp": 6,
    "player position": 7,
    "map cheat": 4,
    "lite-amp goggles": 9,
    "radiation suit": 9,
    **dict.fromkeys(("invincibility", "berserk", "invisibility", "auto-map"), 9),
}
_FIELDS = {
    "thing": (THING_SOUNDS - {"rip sound"}).union(THING_STATES)
    | _names("id #, hit points, reaction time, pain chance, speed, width, height, mass, bits")
    | {"missile damage"},
    "frame": _names("sprite number, sprite subnumber, duration, next frame, unknown 1, unknown 2")
    | {"codep frame"},
    "pointer": _names("codep frame"),
    "weapon": _names("ammo type").union(WEAPON_STATES),
    "ammo": _names("max ammo, per ammo"),
    "sprite": _names("offset"),
    "sound": _names("offset, zero/one, value, zero 1, zero 2, zero 3, zero 4")
    | _names("neg. one 1, neg. one 2"),
    "cheat": frozenset(CHEATS),
    "misc": _names(
        """initial health, initial bullets, max health, max armor, green armor class,
        blue armor class, max soulsphere, soulsphere health, megasphere health, god mode health,
        idfa armor, idfa armor class, idkfa armor, idkfa armor class, bfg cells/shot,
        monsters infight"""
    ),
}
_CRISPY_FIELDS = {
    "thing": _names(
        """dropped item, gib health, melee threshold, max target range, min missile chance,
        missile chance multiplier"""
    )
}
_MBF21_FIELDS = {
    "thing": _names(
        """bits2, dropped item, infighting group, projectile group, splash group, mbf21 bits,
        rip sound, fast speed, melee range, blood color, woof bits"""
    ),
    "frame": _names("mbf21 bits, tranmap").union(f"args{number}" for number in range(1, 9)),
    "weapon": _names("ammo per shot, mbf21 bits, carousel icon"),
}
_ID24_FIELDS = {
    "thing": _names(
        """id24 bits, min respawn tics, respawn dice, pickup ammo type, pickup ammo category,
        pickup weapon type, pickup item type, pickup bonus count, pickup sound, pickup message,
        translation, self damage factor"""
    ),
    "weapon": _names(
        """slot, slot priority, switch priority, initial owned, initial raised,
        allow switch with owned weapon, no switch with owned weapon, allow switch with owned item,
        no switch with owned item"""
    ),
    "ammo": _names(
        """initial ammo, max upgraded ammo, box ammo, backpack ammo, weapon ammo, dropped ammo,
        dropped box ammo, dropped backpack ammo, dropped weapon ammo, deathmatch weapon ammo"""
    ).union(f"skill {number} multiplier" for number in range(1, 6)),
}
# The words that may stand for a number, by section and field.
FLAGS = {
    ("thing", "bits"): """special solid shootable nosector noblockmap ambush justhit justattacked
        spawnceiling nogravity dropoff pickup noclip slide float teleport missile dropped shadow
        noblood corpse infloat countkill countitem skullfly notdmatch translation translation1
        translation2 unused1 unused2 unused3 unused4 translucent touchy bounces friend""",
    ("thing", "mbf21 bits"): """lograv shortmrange dmgignored noradiusdmg forceradiusdmg
        highermprob rangehalf nothreshold longmelee boss map07boss1 map07boss2 e1m8boss e2m8boss
        e3m8boss e4m6boss e4m8boss rip fullvolsounds""",
    ("thing", "id24 bits"): "norespawn specialstayssingle specialstayscoop specialstaysdm",
    ("frame", "mbf21 bits"): "skill5fast",
    ("weapon", "mbf21 bits"): "nothrust silent noautofire fleemelee autoswitchfrom noautoswitchto",
}
# Their words are not listed.
WORDY_FIELDS = _names("woof bits, tranmap, carousel icon, bits2, pickup message, translation")
WORDY_FIELDS |= _names("initial owned, initial raised")

_DOOM_ACTIONS = """null light0 light1 light2 weaponready lower raise punch refire firepistol
fireshotgun fireshotgun2 checkreload openshotgun2 loadshotgun2 closeshotgun2 firecgun gunflash
firemissile saw fireplasma bfgsound firebfg bfgspray explode pain playerscream fall xscream look
chase facetarget posattack scream sposattack vilechase vilestart viletarget vileattack startfire
fire firecrackle tracer skelwhoosh skelfist skelmissile fatraise fatattack1 fatattack2 fatattack3
bossdeath cposattack cposrefire troopattack sargattack headattack bruisattack skullattack metal
spidrefire babymetal bspiattack hoof cyberattack painattack paindie keendie brainpain brainscream
braindie brainawake brainspit spawnsound spawnfly brainexplode"""
_ADDED_BY_MBF = """detonate mushroom die spawn turn face scratch playsound randomjump lineeffect
fireoldbfg betaskullattack stop"""
MBF_ACTIONS = f"{_DOOM_ACTIONS} {_ADDED_BY_MBF}"
# A letter for each argument that an MBF21 action takes: a frame, a thing, a sound or a number.
MBF21_ACTIONS = {
    "spawnobject": "tnnnnnnn",
    "monsterprojectile": "tnnnn",
    "monsterbulletattack": "nnnnn",
    "monstermeleeattack": "nnsn",
    "radiusdamage": "nn",
    "noisealert": "",
    "healchase": "fs",
    "seektracer": "nn",
    "findtracer": "nn",
    "cleartracer": "",
    "jumpifhealthbelow": "fn",
    "jumpiftargetinsight": "fn",
    "jumpiftargetcloser": "fn",
    "jumpiftracerinsight": "fn",
    "jumpiftracercloser": "fn",
    "jumpifflagsset": "fnn",
    "addflags": "nn",
    "removeflags": "nn",
    "weaponprojectile": "tnnnn",
    "weaponbulletattack": "nnnnn",
    "weaponmeleeattack": "nnnsn",
    "weaponsound": "sn",
    "weaponalert": "",
    "weaponjump": "fn",
    "consumeammo": "n",
    "checkammo": "fn",
    "refireto": "fn",
    "gunflashto": "fn",
}
# The same for MBF's, which read the fields Unknown 1 and Unknown 2.
MBF_ARGUMENTS = {"spawn": "tn", "scratch": "ns", "playsound": "sn", "randomjump": "fn"}

# The names that [STRINGS] can set in at least one of the ports. Obituaries and USER_ are ZDoom's.
_STRINGS = r"""(?ix) [PT]?HUSTR_\d\d? | HUSTR_(E\dM\d|MSGU|SECRETFOUND|MESSAGESENT|TALKTOSELF[1-5])
    | HUSTR_(CHATMACRO\d|PLR(GREEN|INDIGO|BROWN|RED)) | [ECPT][1-6]TEXT | QUITMSG\d{0,2}
    | GOT(ARMOR|MEGA|HTHBONUS|ARMBONUS|STIM|MEDINEED|MEDIKIT|SUPER|(BLUE|YELW|RED)CARD|BLUESKUL
        |YELWSKUL|REDSKULL|INVUL|BERSERK|INVIS|SUIT|MAP|VISOR|MSPHERE|CLIP(BOX)?|ROCKET|ROCKBOX
        |CELL(BOX)?|SHELLS|SHELLBOX|BACKPACK|BFG9000|CHAINGUN|CHAINSAW|LAUNCHER|PLASMA|SHOTGUN2?)
    | PD_((BLUE|RED|YELLOW)[OKCS]|ANY|ALL[36]) | BGFLAT(E[1-4]|06|11|15|20|30|31) | BGCASTCALL
    | CC_(ZOMBIE|SHOTGUN|HEAVY|IMP|DEMON|LOST|CACO|HELL|BARON|ARACH|PAIN|REVEN|MANCU|ARCH|SPIDER
        |CYBER|HERO)
    | (AMSTR|STSTR|OB|USER|TAG|TXT|FN|ID24|BETA)_\w+ | STARTUP[1-5] | GAMMALVL[0-4] | D_DEVSTR
    | D_CDROM | PRESS(KEY|YN) | Q?LOADNET | QSAVESPOT | SAVEDEAD | Q[SL]PROMPT | (NEW|END)GAME
    | RESTARTLEVEL | NIGHTMARE | SWSTRING | MSG(OFF|ON) | NETEND | DOSY | DETAIL(HI|LO)
    | EMPTYSTRING | GGSAVED | SAVEGAMENAME | NEWLEVEL"""
LAST_AMMO, NO_AMMO, BFG = 3, 5, 6
EXTRA_SOUNDS = range(500, 700)
PORT_LINE_BYTES = 1023


class Dialect(NamedTuple):
    sections: frozenset[str]  # those of BEX
    added_fields: Mapping[str, frozenset[str]]
    counts: Mapping[str, int]  # one more than the last number of each table
    grows: bool = False  # a heading beyond a table doubles it until it fits (DSDHacked)
    is_exe: bool = False  # the patch must be one that DeHackEd could put in DOOM.EXE
    is_boom: bool = False  # Boom's reader, with MBF21: it knows hexadecimal, and has quirks
    is_free: bool = False  # blank lines mean nothing, and a patch may use its own names
    is_sparse: bool = False  # any number but -1 is a block of any table, made when first named

    def fields(self, kind: str) -> frozenset[str]:
        return _FIELDS.get(kind, frozenset()).union(self.added_fields.get(kind, ()))

    def grows_table(self, table: str) -> bool:
        return self.grows and table not in ("weapon", "ammo")

    def has_action(self, name: str) -> bool:
        return name in _ACTIONS or (self.grows and name in MBF21_ACTIONS)


_ACTIONS = frozenset(MBF_ACTIONS.split())
_COUNTS = {"thing": THING_COUNT + 1, "frame": STATE_COUNT, "sound": 109, "weapon": 9, "ammo": 4}
_CRISPY_COUNTS = {"thing": 251, "frame": 4000, "sound": 131, "sprite": 245}
_BEX = _names("[strings], [pars], [codeptr]")
_MBF21 = Dialect(
    _BEX | _names("[helper], [sprites], [sounds], [music]"),
    _MBF21_FIELDS,
    _COUNTS | {"thing": 146, "frame": 1076, "sound": 700, "sprite": 245},
    grows=True,
)
DIALECTS = {
    "dehacked": Dialect(_names("[strings]"), {}, _COUNTS, is_exe=True),
    "bex": Dialect(_BEX, _CRISPY_FIELDS, _COUNTS | _CRISPY_COUNTS),
    "mbf21": _MBF21._replace(is_boom=True),
    "id24": _MBF21._replace(
        added_fields={
            kind: _MBF21.fields(kind).union(_ID24_FIELDS.get(kind, ())) for kind in _FIELDS
        },
        is_boom=True,
        is_sparse=True,
    ),
    "zdoom": _MBF21._replace(is_free=True),
}


def complevel_of(action: str) -> str:
    """The first level at which dsda-doom and Woof run it. Below that it does nothing."""
    if action in MBF21_ACTIONS:
        return "mbf21"
    return "mbf" if action in _ADDED_BY_MBF.split() else "vanilla"


def is_string(name: str) -> bool:
    return bool(re.fullmatch(_STRINGS, name))


def text_room(old: int) -> int:
    """The letters that fit where a text of this length was, as DOOM.EXE pads each to 4 bytes."""
    return old | 3


def fits_ports(old: str, new: str) -> bool:
    """dsda-doom reads both texts into two lines' room, and logs the new one through one line's."""
    logged = len(new) + 3 * new.count("\n")
    return len(old + new) <= 2 * PORT_LINE_BYTES and logged <= PORT_LINE_BYTES
