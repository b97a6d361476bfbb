"""The text lumps, one row each. Merging, pruning, renaming and the checks all ask here."""

import re
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from wadpipe.engine.games import Game
from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.engine.targets import Target
from wadpipe.formats.scripts import umapinfo
from wadpipe.formats.scripts.tokens import LaterWins


def words_in(text: bytes) -> set[str]:
    """Every word of a script, compiled or not, that could be a lump's name."""
    found = re.findall(rb'[^\s\0"\',;:=(){}]+', text.upper())
    return {word.decode("latin-1") for word in set(found) if len(word) <= 8}


def _words_in_dehacked(text: bytes) -> set[str]:
    """A text's replacement runs on from the original, after a heading with their lengths."""
    text = text.replace(b"\r", b"")
    headings = re.finditer(rb"(?im)^TEXT +(\d) +(\d) *\n", text)
    replacements = [text[x.end() + int(x[1]) :][: int(x[2])] for x in headings]
    return words_in(b" ".join([text, *replacements]))


class Syntax(NamedTuple):
    """How to parse a lump, and what can be done with the parsed value. No step changes its input.

    `combine(earlier, later, later_wins)` asks `later_wins("what")` about each disagreement.
    `rename(value, names)` is given the new names by the old, for maps, textures, flats and lumps.
    """

    decode: Callable[[bytes], Any]
    encode: Callable[[Any], bytes]
    combine: Callable[[Any, Any, LaterWins], Any] | None = None
    rename: Callable[[Any, Mapping[str, Mapping[str, str]]], Any] | None = None


class Script(NamedTuple):
    is_read: Callable[[Target], bool] | None  # by at least one of the target's engines
    reads_all: Callable[[Target], bool] | None  # rather than the last lump; None if no port does
    names: Callable[[bytes], set[str]] | None = None  # finds the lumps and textures that it names
    draws: bool = False  # it needs the textures, flats and patches among those names
    lists_maps: bool = False  # it can give the game more maps, and choose their songs and skies
    defines_actors: bool = False
    syntax: Syntax | None = None


_boom, _zdoom = attrgetter("port_scripts"), attrgetter("actor_scripts")
NO_SCRIPT = Script(None, None)
_UMAPINFO = Syntax(
    umapinfo.decode_umapinfo,
    umapinfo.encode_umapinfo,
    umapinfo.combine_umapinfo,
    umapinfo.rename_in_umapinfo,
)
_MAP_LIST = Script(_zdoom, _zdoom, words_in, draws=True, lists_maps=True)
_ACTORS = Script(_zdoom, _zdoom, words_in, draws=True, defines_actors=True)

SCRIPTS: dict[str, Script] = {
    "DEHACKED": Script(lambda x: x.dehacked_lump, _boom, _words_in_dehacked, draws=True),
    "UMAPINFO": _MAP_LIST._replace(is_read=lambda x: x.umapinfo, reads_all=_boom, syntax=_UMAPINFO),
    "MAPINFO": _MAP_LIST,
    "ZMAPINFO": _MAP_LIST,
    "EMAPINFO": _MAP_LIST._replace(is_read=_boom, reads_all=_boom),  # Eternity's
    "RMAPINFO": _MAP_LIST._replace(is_read=_boom),  # Doom Retro's
    "DMAPINFO": Script(None, None, words_in, draws=True),  # the 2019 re-release's
    "DECORATE": _ACTORS,
    "ZSCRIPT": _ACTORS,
    "ANIMDEFS": Script(_zdoom, _zdoom, words_in, draws=True),
    "TEXTURES": Script(_zdoom, _zdoom, words_in, draws=True),
    "SKYDEFS": Script(_boom, None, words_in, draws=True),
    "SWANTBLS": Script(None, None, words_in, draws=True),  # ANIMATED and SWITCHES as text
    "MUSINFO": Script(_boom, _zdoom, words_in),
    "EDFROOT": Script(_boom, _boom, words_in),
    "DECLARE": Script(_boom, _boom, words_in),
    "SNDINFO": Script(_boom, _zdoom, words_in),
    "SNDSEQ": Script(_zdoom, _zdoom, words_in),
    "LOADACS": Script(_zdoom, _zdoom, words_in),
    "GLDEFS": Script(_zdoom, _zdoom, words_in),
    "TERRAIN": Script(_zdoom, _zdoom, words_in),
    "DECOHACK": Script(None, _boom),  # the source of a DEHACKED, so there is one for each
    **dict.fromkeys(("GAMECONF", "BRGHTMPS"), Script(_boom, _boom)),
    **dict.fromkeys(
        {"LANGUAGE", "KEYCONF", "LOCKDEFS", "DECALDEF", "MODELDEF", "VOXELDEF", "FONTDEFS"}
        | {"MENUDEF", "CVARINFO", "REVERBS", "TEXTCOLO", "TRNSLATE", "SECRETS", "ALTHUDCF"}
        | {"TEAMINFO", "S_SKIN", "HIRESTEX", "DOOMDEFS", "GAMEINFO"},
        Script(_zdoom, _zdoom),
    ),
}

# Some port reads every one, and wadpipe cannot make one of two, so a merge keeps them all.
CUMULATIVE = frozenset(
    name for name, x in SCRIPTS.items() if x.reads_all and not (x.syntax and x.syntax.combine)
)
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
