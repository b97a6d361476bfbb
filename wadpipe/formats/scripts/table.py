"""The text lumps, one row each. The linker, the sniffer and the checks all ask here."""

from collections.abc import Callable
from operator import attrgetter
from typing import Literal, NamedTuple

from wadpipe.engine.games import Game
from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.engine.targets import Target
from wadpipe.formats.scripts.animdefs import AnimDefs
from wadpipe.formats.scripts.dehacked_edits import DehackedPatch
from wadpipe.formats.scripts.id24 import GameConf, Json, SkyDefs
from wadpipe.formats.scripts.language import Language
from wadpipe.formats.scripts.mapinfo import EternityMapInfo, MapInfo
from wadpipe.formats.scripts.musinfo import MusInfo
from wadpipe.formats.scripts.sndinfo import SndInfo
from wadpipe.formats.scripts.textures import Textures
from wadpipe.formats.scripts.umapinfo import UMapInfo
from wadpipe.formats.scripts.zdoom import GlDefs, Keyed, LoadAcs, Program, SndSeq

WORDS = Language()


class Script(NamedTuple):
    is_read: Callable[[Target], bool] | None  # by at least one of the target's engines
    reads_all: Callable[[Target], bool] | None  # rather than the last; None if a mod has only one
    language: Language = WORDS
    draws: bool = False  # it needs the textures, flats and patches that it names
    lists_maps: bool = False  # it can give the game more maps, and choose their songs and skies
    defines_actors: bool = False
    is_always_used: bool = False  # players of any target load it, by hand or with a port


_boom, _zdoom = attrgetter("port_scripts"), attrgetter("actor_scripts")


def _never(_: Target) -> bool:
    return False


def _drawing(language: Language) -> Script:
    return Script(_zdoom, _zdoom, language, draws=True)


_MAPINFO = MapInfo()
_MAP_LIST = _drawing(_MAPINFO)._replace(lists_maps=True)
_GLDEFS = ("GLDEFS", "DOOMDEFS", "HTICDEFS", "HEXNDEFS", "STRFDEFS", "CHEXDEFS")

SCRIPTS: dict[str, Script] = {
    # Chocolate Doom loads every one with -dehlump, and Crispy Doom always does.
    "DEHACKED": Script(
        attrgetter("dehacked_lump"), bool, DehackedPatch(), draws=True, is_always_used=True
    ),
    "UMAPINFO": Script(attrgetter("umapinfo"), _boom, UMapInfo(), draws=True, lists_maps=True),
    "MAPINFO": _MAP_LIST,
    "ZMAPINFO": _MAP_LIST,
    "EMAPINFO": Script(_boom, _boom, EternityMapInfo(), draws=True, lists_maps=True),
    "RMAPINFO": _MAP_LIST._replace(is_read=_boom),  # Doom Retro's
    "DMAPINFO": Script(None, None, _MAPINFO, draws=True),  # the 2019 re-release's
    "MUSINFO": Script(attrgetter("musinfo"), _zdoom, MusInfo(), is_always_used=True),
    "SNDINFO": Script(_boom, _zdoom, SndInfo()),  # dsda-doom's ambient sounds
    "SNDSEQ": Script(_zdoom, _zdoom, SndSeq()),
    "DECORATE": _drawing(Program("lump"))._replace(defines_actors=True),
    "ZSCRIPT": _drawing(Program("any"))._replace(defines_actors=True),
    **dict.fromkeys(("MENUDEF", "SBARINFO"), _drawing(Program("lump"))),
    "LOADACS": Script(_zdoom, _zdoom, LoadAcs()),
    "ANIMDEFS": _drawing(AnimDefs()),
    **dict.fromkeys(("TEXTURES", "HIRESTEX"), _drawing(Textures())),
    **dict.fromkeys(_GLDEFS, _drawing(GlDefs())),
    "DECALDEF": _drawing(Keyed({"pic": ("patch",)})),
    "MODELDEF": _drawing(Keyed({}, "#include")),
    "TERRAIN": Script(_zdoom, _zdoom, Keyed({"floor": ("floor",), "optional": ("floor",)})),
    **dict.fromkeys(("FONTDEFS", "ALTHUDCF", "LOCKDEFS", "XHAIRS", "PALVERS"), _drawing(WORDS)),
    "BRGHTMPS": Script(_boom, _boom, Keyed({"texture": ("wall",), "flat": ("floor",)})),
    "SWANTBLS": Script(None, None, draws=True),  # ANIMATED and SWITCHES as text
    "SKYDEFS": Script(_boom, _never, SkyDefs(), draws=True, is_always_used=True),
    "GAMECONF": Script(_boom, _never, GameConf(), draws=True),
    **dict.fromkeys(("SBARDEF", "DEMOLOOP"), Script(_boom, None, Json(), draws=True)),
    **dict.fromkeys(("EDFROOT", "DECLARE", "TRAKINFO"), Script(_boom, _boom)),
    "DECOHACK": Script(None, _boom),  # the source of a DEHACKED, so there is one for each
    # ZDoom reads only the last of a file, but a PK3 may still hold several.
    **dict.fromkeys(("SECRETS", "GAMEINFO"), Script(_zdoom, _never)),
    **dict.fromkeys(
        (
            *("LANGUAGE", "LMACROS", "KEYCONF", "DEFBINDS", "CVARINFO", "DEFCVARS", "VOXELDEF"),
            *("REVERBS", "TEXTCOLO", "TRNSLATE", "TEAMINFO", "S_SKIN", "SPROFS", "BOTSUPP"),
        ),
        Script(_zdoom, _zdoom),
    ),
}

# A mod may hold several of each, and linking/scripts.py sets them against each other.
# UMAPINFO is always one lump, which linking writes from the levels' facts.
CUMULATIVE = frozenset(name for name, x in SCRIPTS.items() if x.reads_all) - {"UMAPINFO"}
MAP_LISTS = frozenset(name for name, script in SCRIPTS.items() if script.lists_maps)
ACTOR_SCRIPTS = frozenset(name for name, script in SCRIPTS.items() if script.defines_actors)
# Never a picture or a sound, whatever their first bytes suggest.
DATA_LUMPS = ENGINE_DATA.union(SCRIPTS)


def reading(name: str, target: Target, game: Game) -> Literal["all", "last"] | None:
    """Which of the text lumps of this name the engines read."""
    script = SCRIPTS[name]
    if script.is_read and script.is_read(target):
        return "all" if script.reads_all and script.reads_all(target) else "last"
    return "last" if name in game.text_lumps else None
