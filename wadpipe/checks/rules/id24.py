"""Rules about ID24's JSON lumps. Woof reads them at any level, and other ports pass over them."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import LineFault, quote, reported
from wadpipe.checks.registry import Findings, check
from wadpipe.checks.rules.mapinfo import lumps_named_by
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine import limits
from wadpipe.formats.scripts.id24 import Json
from wadpipe.formats.scripts.language import Reference
from wadpipe.model import rules

# The `type` that a lump must have, by its own name or by the key of UMAPINFO that names it.
_BY_NAME = {
    "GAMECONF": "gameconf",
    "SKYDEFS": "skydefs",
    "SBARDEF": "statusbar",
    "DEMOLOOP": "demoloop",
}
_BY_KEY = {"exitanim": "interlevel", "enteranim": "interlevel", "endfinale": "finale"}
_FOUND_BY_OTHERS = ("interlevel", "finale", "translation")
# What engines with ID24 bring themselves: the players' colours, and parts of the status bar.
_BUILT_IN = r"T_(GREEN|INDIGO|BROWN|RED|YELLOW|BLUE|NAVY|MAGENTA?)|ST(AMMO|ARMS)24"
_NOUNS = {"wall": "texture", "floor": "flat"}
_REFUSED = "an engine that reads this lump passes over all of it, or quits"


def _lumps(mod: CheckedMod) -> dict[int, str]:
    """The mod's JSON lumps, each with the type that it must have, if anything says."""
    if not mod.target.port_scripts:
        return {}
    types = {
        at: ""
        for at in mod.json_lumps
        if any(f'"{kind}"'.encode() in mod.entries[at].data for kind in _FOUND_BY_OTHERS)
    }
    named = {name: kind for key, kind in _BY_KEY.items() for name in lumps_named_by(mod, key)}
    for name, kind in (named | _BY_NAME).items():
        if (at := mod.plain(name)) is not None:
            types[at] = kind
    return types


@check(reads.others)
def syntax(mod: CheckedMod) -> Findings:
    for at, kind in mod.derive(_lumps).items():
        if fault := _fault(mod.entries[at].data, kind):
            line, what, fix = fault
            found = LineFault(rules.BAD_JSON, line, what, _REFUSED, fix, mild=not mod.is_id24)
            yield from reported(mod, at, [found])


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is no number")


def _fault(data: bytes, kind: str) -> tuple[int, str, str] | None:
    """The line, what is wrong there, and the fix."""
    if len(data) > limits.MAX_TEXT_BYTES:
        return 1, f"starts a text of over {limits.MAX_TEXT_BYTES:,} bytes", "shorten it"
    if data.startswith(b"\xef\xbb\xbf"):
        return 1, "starts with a byte order mark", "save it as UTF-8 without one"
    strict = "correct it; JSON has no comments, and no comma after the last of a list"
    try:
        lump: Any = json.loads(data.decode(), parse_constant=_refuse_constant)
    except UnicodeDecodeError as cause:
        return data.count(b"\n", 0, cause.start) + 1, "is not in UTF-8", "save it as UTF-8"
    except json.JSONDecodeError as cause:
        return cause.lineno, f"is not JSON at column {cause.colno}: {cause.msg.lower()}", strict
    except (ValueError, RecursionError) as cause:
        return 1, f"starts a text that is not JSON: {cause}", strict
    head = {"type": str, "version": str, "metadata": dict, "data": dict}
    for key, shape in head.items():
        if not isinstance(lump, dict) or not isinstance(lump.get(key), shape):
            value = '"..."' if shape is str else "{...}"
            return 1, f"starts a lump with no `{key}`", f'add `"{key}": {value}` at its top level'
    if kind and lump["type"] != kind:
        return _line(data, "type"), f"has the type {quote(lump['type'])}", f'write "{kind}"'
    if not re.fullmatch(r"\d+\.\d+\.\d+", lump["version"]):
        what = f"has the version {quote(lump['version'])}"
        return _line(data, "version"), what, 'write three numbers, such as "1.0.0"'
    return None


def _line(data: bytes, word: str) -> int:
    at = data.upper().find(b'"' + word.upper().encode())
    return data.count(b"\n", 0, max(at, 0)) + 1


@check(reads.levels)
def names(mod: CheckedMod) -> Findings:
    if not mod.whole:
        return
    for at, kind in mod.derive(_lumps).items():
        if not _fault(mod.entries[at].data, kind):
            yield from reported(mod, at, _absences(mod, mod.entries[at].data))


def _absences(mod: CheckedMod, data: bytes) -> Iterator[LineFault]:
    for each in Json().references(data):
        # A font's stem stands for every letter that it might have.
        if each.grade == "exact" and each.name and not _is_there(mod, each):
            yield LineFault(
                rules.MISSING_LUMP,
                _line(data, each.name),
                f"names the {_NOUNS.get(each.use, 'lump')} {each.name}, which no file has",
                "an engine that reads this lump leaves that part out, or quits on coming to it",
                "correct the name, or add it",
                mild=not mod.is_id24,
            )


def _is_there(mod: CheckedMod, named: Reference) -> bool:
    if named.use == "wall":
        textures = mod.derive(TextureSet)
        return named.name in textures.numbers or not textures.whole
    return named.name in mod.last or bool(re.fullmatch(_BUILT_IN, named.name))
