"""The text lumps, one row each. Merging, pruning, renaming and the checks all ask here."""

import re
from collections.abc import Callable, Container, Iterable
from importlib import import_module
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from wadpipe.engine.games import Game
from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.engine.targets import Target
from wadpipe.formats.scripts.tokens import Fact, LaterWins, Renames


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

    Two are made one by `combine`. A lump without it has `facts`, by subject, that can be compared
    with another's, and `without` takes out the subjects that it loses.
    """

    decode: Callable[[bytes], Any]
    encode: Callable[[Any], bytes]
    combine: Callable[[Any, Any, LaterWins], Any] | None = None
    rename: Callable[[Any, Renames], Any] | None = None
    split: Callable[[Any, Container[str]], tuple[Any, Any]] | None = (
        None  # some maps' rows; the rest
    )
    slots: Callable[[Any], Iterable[str]] | None = None  # the maps that it has rows for
    mentions: Callable[[Any], Iterable[tuple[str, str]]] | None = None  # each name, with its kind
    facts: Callable[[Any], dict[str, Fact]] | None = None
    without: Callable[[Any, Container[str]], Any] | None = None
    follows_only_maps: bool = False  # `rename` leaves its other mentions alone


class Script(NamedTuple):
    is_read: Callable[[Target], bool] | None  # by at least one of the target's engines
    reads_all: Callable[[Target], bool] | None  # rather than the last lump; None if no port does
    names: Callable[[bytes], set[str]] | None = None  # finds the lumps and textures that it names
    draws: bool = False  # it needs the textures, flats and patches among those names
    lists_maps: bool = False  # it can give the game more maps, and choose their songs and skies
    defines_actors: bool = False
    syntax: Syntax | None = None
    is_always_used: bool = False  # players of any target load it, by hand or with a port


def _late(module: str, function: str) -> Callable[..., Any]:
    """Most builds have no text lump to parse, and every build imports this table."""
    return lambda *args: getattr(import_module(f"wadpipe.formats.scripts.{module}"), function)(
        *args
    )


def _syntax(module: str, like: Syntax | None = None, **functions: str) -> Syntax:
    fields: dict[str, Any] = {key: _late(module, name) for key, name in functions.items()}
    return like._replace(**fields) if like else Syntax(**fields)


def _keyed(name: str) -> Syntax:
    """Of a lump that is a table by map."""
    verbs = {verb: f"{verb}_{name}" for verb in ("decode", "encode", "combine", "split")}
    syntax = _syntax(name, None, **verbs, rename=f"rename_in_{name}", mentions=f"names_in_{name}")
    return syntax._replace(slots=list)


def _sections(decode: str) -> Syntax:
    steps = {"encode": "encode_sections", "facts": "facts_in", "without": "without"}
    return _syntax("sections", None, decode=decode, **steps)


_boom, _zdoom = attrgetter("port_scripts"), attrgetter("actor_scripts")
NO_SCRIPT = Script(None, None)
_SNDINFO = _syntax(
    "sections",
    _sections("decode_sndinfo"),
    rename="rename_in_sndinfo",
    split="split_sections",
    slots="slots_in",
    mentions="names_in_sndinfo",
)
_MAPINFO = _syntax(
    "mapinfo",
    _SNDINFO,
    decode="decode_mapinfo",
    rename="rename_in_mapinfo",
    mentions="names_in_mapinfo",
)
_DEHACKED = _syntax(
    "dehacked_edits",
    decode="decode_rows",
    encode="encode_rows",
    rename="rename_in_patch",
    split="split_patch",
    slots="slots_in_patch",
    mentions="names_in_patch",
    facts="facts_in_patch",
    without="patch_without",
)._replace(follows_only_maps=True)
_DRAWING = Script(_zdoom, _zdoom, words_in, draws=True)
_MAP_LIST = _DRAWING._replace(lists_maps=True, syntax=_MAPINFO)
_ACTORS = _DRAWING._replace(defines_actors=True)

SCRIPTS: dict[str, Script] = {
    # Chocolate Doom loads every one with -dehlump, and Crispy Doom always does.
    "DEHACKED": Script(attrgetter("dehacked_lump"), bool, _words_in_dehacked, draws=True)._replace(
        syntax=_DEHACKED, is_always_used=True
    ),
    "UMAPINFO": _MAP_LIST._replace(
        is_read=attrgetter("umapinfo"), reads_all=_boom, syntax=_keyed("umapinfo")
    ),
    "MAPINFO": _MAP_LIST,
    "ZMAPINFO": _MAP_LIST,
    "EMAPINFO": _MAP_LIST._replace(  # Eternity's
        is_read=_boom,
        reads_all=_boom,
        syntax=_syntax("mapinfo", _MAPINFO, decode="decode_emapinfo"),
    ),
    "RMAPINFO": _MAP_LIST._replace(is_read=_boom),  # Doom Retro's
    "DMAPINFO": Script(None, None, words_in, draws=True, syntax=_MAPINFO),  # the 2019 re-release's
    "DECORATE": _ACTORS,
    "ZSCRIPT": _ACTORS,
    "ANIMDEFS": _DRAWING._replace(syntax=_sections("decode_animdefs")),
    **dict.fromkeys(("TEXTURES", "GLDEFS", "DECALDEF", "MODELDEF", "FONTDEFS"), _DRAWING),
    **dict.fromkeys(("MENUDEF", "SBARINFO", "ALTHUDCF", "LOCKDEFS"), _DRAWING),
    "SKYDEFS": Script(_boom, None, words_in, draws=True),
    "SWANTBLS": Script(None, None, words_in, draws=True),  # ANIMATED and SWITCHES as text
    "MUSINFO": Script(
        attrgetter("musinfo"), _zdoom, words_in, syntax=_keyed("musinfo"), is_always_used=True
    ),
    "EDFROOT": Script(_boom, _boom, words_in),
    "DECLARE": Script(_boom, _boom, words_in),
    "SNDINFO": Script(_boom, _zdoom, words_in, syntax=_SNDINFO),  # dsda-doom's ambient sounds
    "SNDSEQ": Script(_zdoom, _zdoom, words_in, syntax=_sections("decode_sndseq")),
    "LOADACS": Script(_zdoom, _zdoom, words_in),
    "TERRAIN": Script(_zdoom, _zdoom, words_in),
    "DECOHACK": Script(None, _boom),  # the source of a DEHACKED, so there is one for each
    # ZDoom reads only the last of a file, but a PK3 may still hold several.
    **dict.fromkeys(("SECRETS", "GAMEINFO"), Script(_zdoom, lambda _: False)),
    **dict.fromkeys(("GAMECONF", "BRGHTMPS"), Script(_boom, _boom)),
    **dict.fromkeys(
        {"LANGUAGE", "KEYCONF", "VOXELDEF", "CVARINFO", "REVERBS", "TEXTCOLO", "TRNSLATE"}
        | {"TEAMINFO", "S_SKIN", "HIRESTEX", "DOOMDEFS"},
        Script(_zdoom, _zdoom),
    ),
}

# A source may hold several of each, and merging/scripts.py sets them against other sources'.
# UMAPINFO is always one lump, as merging writes to it.
CUMULATIVE = frozenset(name for name, x in SCRIPTS.items() if x.reads_all) - {"UMAPINFO"}
# ZDoom skips each of these in a file that has one of the others (G_ParseMapInfo).
SKIPPED_BESIDE = {"MAPINFO": ("ZMAPINFO",), "UMAPINFO": ("ZMAPINFO", "MAPINFO")}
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
