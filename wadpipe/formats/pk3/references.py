"""Where scripts and maps name the files of a PK3."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from wadpipe.formats.pk3.paths import path_key, split_filter
from wadpipe.formats.scripts.tokens import zdoom_words

_MAPINFO_FILES = {
    *("music", "intermusic", "titlemusic", "finalemusic", "intermissionmusic", "titlepatch"),
    *("sky1", "sky2", "skybox", "enterpic", "exitpic", "picname", "titlepage", "background"),
    *("pic", "flat", "borderflat", "finaleflat", "bordertexture", "translator"),
}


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
    for token in zdoom_words(data, language):
        if path := new.get(resolved(token.text, script)):
            spelled = path.replace("\\", "\\\\").encode()
            pieces += [data[done : token.start], b'"%s"' % spelled if token.is_quoted else spelled]
            done = token.end
    return b"".join([*pieces, data[done:]])


def named_files(script: bytes, language: str) -> list[str]:
    """The lumps and paths that a script needs, other than its includes."""
    return list(_FINDERS[language](script)) if language in _FINDERS else []


def _in_sndinfo(script: bytes) -> Iterator[str]:
    """Each line is `sound file`, but for commands and what lies between their braces."""
    lines: dict[int, list[str]] = {}
    depth, is_for_one_game = 0, False
    for token in zdoom_words(script, "SNDINFO"):
        depth += (token.text == "{") - (token.text == "}")
        if token.text.lower().startswith(("$if", "$endif")):
            is_for_one_game = token.text.lower() != "$endif"
        elif not depth and not is_for_one_game and token.text != "}":
            lines.setdefault(token.line, []).append(token.text)
    for words in lines.values():
        if len(words) == (
            5 if words[0].lower() == "$playersound" else 0 if words[0][:1] == "$" else 2
        ):
            yield words[-1]


def textures_in(script: bytes) -> tuple[set[str], list[str]]:
    """The names that a TEXTURES script defines, in upper case, and the patches that it uses."""
    depth, defined, used = 0, set[str](), list[str]()
    for word, name in pairwise(zdoom_words(script)):
        depth += (word.text == "{") - (word.text == "}")
        if depth == 0:
            defined.add(name.text.upper())
        elif (
            depth == 1
            and not word.is_quoted
            and word.text.lower() in ("patch", "graphic", "sprite")
        ):
            used.append(name.text)
    return defined, used


def _in_textures(script: bytes) -> Iterator[str]:
    defined, used = textures_in(script)
    return (name for name in used if name.upper() not in defined)


def _in_mapinfo(script: bytes) -> Iterator[str]:
    words = list(zdoom_words(script, "MAPINFO"))
    for key, value in pairwise(words):
        if not key.is_quoted and key.text.lower() in _MAPINFO_FILES and value.text[:1] not in "${":
            yield re.sub(r":\d+$", "", value.text)  # a module's starting order


_FINDERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    "SNDINFO": _in_sndinfo,
    "TEXTURES": _in_textures,
    "MAPINFO": _in_mapinfo,
    "ZMAPINFO": _in_mapinfo,
}
