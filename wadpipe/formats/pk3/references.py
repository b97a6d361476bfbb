"""Where scripts and maps name the files of a PK3."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from wadpipe.formats.pk3.paths import path_key, split_filter

_COMMENT = rb"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRING = rb'"(?:[^"\\\n\0]|\\[^\n])*+"'
_TOKEN = re.compile(
    rb"|".join([_COMMENT, _STRING, rb'(?:[^\s\0"\',;=(){}/]|/(?![/*]))++|[{};]']), re.S
)
_BOM = b"\xef\xbb\xbf"
# The word that reads another file, in each script that has one.
INCLUDES = {
    **dict.fromkeys(("DECORATE", "ZSCRIPT", "GLDEFS", "DOOMDEFS", "TEXTURES"), "#include"),
    **dict.fromkeys(("MODELDEF", "SBARINFO", "MENUDEF"), "#include"),
    **dict.fromkeys(("MAPINFO", "ZMAPINFO"), "include"),
    "SNDINFO": "$include",
}
_SEMICOLON_COMMENTS = ("SNDINFO", "MAPINFO", "ZMAPINFO")
_MAPINFO_FILES = {
    *("music", "intermusic", "titlemusic", "finalemusic", "intermissionmusic", "titlepatch"),
    *("sky1", "sky2", "skybox", "enterpic", "exitpic", "picname", "titlepage", "background"),
    *("pic", "flat", "borderflat", "finaleflat", "bordertexture", "translator"),
}


class Token(NamedTuple):
    text: str  # without its quotes
    start: int
    end: int
    is_quoted: bool


class Include(NamedTuple):
    path: str
    start: int  # of the whole directive
    end: int


def tokens(script: bytes, language: str = "") -> Iterator[Token]:
    at = len(_BOM) if script.startswith(_BOM) else 0
    while match := _TOKEN.search(script, at):
        word, at = match[0], match.end()
        if word == b";" and language in _SEMICOLON_COMMENTS:
            at = script.find(b"\n", at) % (len(script) + 1)
        elif not word.startswith((b"//", b"/*")):
            is_quoted = word.startswith(b'"')
            text = word[1:-1].replace(b"\\\\", b"\\") if is_quoted else word
            yield Token(text.decode(errors="replace"), match.start(), at, is_quoted)


def resolved(path: str, script: str = "") -> str:
    """The key of a path that `script` names. Only ZScript has paths relative to the script."""
    if path.startswith(("./", "../")):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(split_filter(script)[1]), path))
    return path_key(path)


def mentions(data: bytes, script: str = "") -> set[str]:
    """The key of all that could be a path, in a script, a TEXTMAP or compiled ACS."""
    words = {*re.findall(rb'"([^"\n\0]++)"', data), *re.split(rb'[\s\0"\',;=(){}]+', data)}
    paths = (x for x in words if b"/" in x or b"." in x or b"\\" in x)
    return {resolved(x.replace(b"\\\\", b"\\").decode(errors="replace"), script) for x in paths}


def with_paths(data: bytes, new: Mapping[str, str], script: str = "", language: str = "") -> bytes:
    """The text with each path that has a key in `new` replaced."""
    pieces, done = [], 0
    for token in tokens(data, language):
        if path := new.get(resolved(token.text, script)):
            spelled = path.replace("\\", "\\\\").encode()
            pieces += [data[done : token.start], b'"%s"' % spelled if token.is_quoted else spelled]
            done = token.end
    return b"".join([*pieces, data[done:]])


def includes(script: bytes, language: str) -> list[Include]:
    if not (word := INCLUDES.get(language)) or word.encode() not in script.lower():
        return []
    found = list(tokens(script, language))
    return [
        Include(path.text, first.start, path.end)
        for first, path in pairwise(found)
        if not first.is_quoted and first.text.lower() == word
    ]


def named_files(script: bytes, language: str) -> list[str]:
    """The lumps and paths that a script needs, other than its includes."""
    return list(_FINDERS[language](script)) if language in _FINDERS else []


def _in_sndinfo(script: bytes) -> Iterator[str]:
    """Each line is `sound file`, but for commands and what lies between their braces."""
    lines: dict[int, list[str]] = {}
    depth, is_for_one_game = 0, False
    for token in tokens(script, "SNDINFO"):
        depth += (token.text == "{") - (token.text == "}")
        if token.text.lower().startswith(("$if", "$endif")):
            is_for_one_game = token.text.lower() != "$endif"
        elif not depth and not is_for_one_game and token.text != "}":
            lines.setdefault(script.rfind(b"\n", 0, token.start), []).append(token.text)
    for words in lines.values():
        if len(words) == (
            5 if words[0].lower() == "$playersound" else 0 if words[0][:1] == "$" else 2
        ):
            yield words[-1]


def _in_textures(script: bytes) -> Iterator[str]:
    """The patches, but for those that are definitions of this same script."""
    depth, defined, used = 0, set(), list[str]()
    words = list(tokens(script))
    for word, name in pairwise(words):
        depth += (word.text == "{") - (word.text == "}")
        if depth == 0:
            defined.add(name.text.upper())
        elif (
            depth == 1
            and not word.is_quoted
            and word.text.lower() in ("patch", "graphic", "sprite")
        ):
            used.append(name.text)
    return (name for name in used if name.upper() not in defined)


def _in_mapinfo(script: bytes) -> Iterator[str]:
    words = list(tokens(script, "MAPINFO"))
    for key, value in pairwise(words):
        if not key.is_quoted and key.text.lower() in _MAPINFO_FILES and value.text[:1] not in "${":
            yield re.sub(r":\d+$", "", value.text)  # a module's starting order


_FINDERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    "SNDINFO": _in_sndinfo,
    "TEXTURES": _in_textures,
    "MAPINFO": _in_mapinfo,
    "ZMAPINFO": _in_mapinfo,
}
