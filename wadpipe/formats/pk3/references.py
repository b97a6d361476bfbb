"""Where scripts and maps name the files of a PK3."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from wadpipe.formats.pk3.paths import path_key, split_filter
from wadpipe.formats.scripts.language import spliced
from wadpipe.formats.scripts.sndinfo import sounds_for_every_game
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.scripts.textures import defined_names
from wadpipe.formats.scripts.tokens import PROGRAM, Token, quoted, tokenise

_PATH_MARK = re.compile(rb"[/.\\]")


def resolved(path: str, script: str = "") -> str:
    """The key of a path that `script` names. Only ZScript has paths relative to the script."""
    if path.startswith(("./", "../")):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(split_filter(script)[1]), path))
    return path_key(path)


def mentions(data: bytes, script: str = "") -> set[str]:
    """The key of all that could be a path, in a script, a TEXTMAP or compiled ACS."""
    words = {*re.findall(rb'"([^"\n\0]++)"', data), *re.split(rb'[\s\0"\',;=(){}]+', data)}
    paths = filter(_PATH_MARK.search, words)
    return {resolved(x.replace(b"\\\\", b"\\").decode(errors="replace"), script) for x in paths}


def words_of(script: bytes, name: str) -> Iterator[Token]:
    """`name` is that of the lump whose language it is in, if that is known."""
    dialect = SCRIPTS[name].language.dialect if name in SCRIPTS else PROGRAM
    return tokenise(script, dialect)


def with_paths(data: bytes, new: Mapping[str, str], script: str = "", name: str = "") -> bytes:
    """The text with each path that has a key in `new` replaced."""
    changes = {}
    for token in words_of(data, name):
        if path := new.get(resolved(token.path, script)):
            text = path.encode().decode("latin-1")
            changes[token] = quoted(text) if token.is_quoted else text
    return spliced(data, changes)


def named_files(script: bytes, name: str) -> list[str]:
    """The lumps and paths that a script needs, other than its includes."""
    mentions = SCRIPTS[name].language.mentions
    if name == "SNDINFO":
        return [token.path for token in sounds_for_every_game(script)]
    if name == "TEXTURES":
        defined = defined_names(script)
        return [x.token.path for x in mentions(script) if x.name not in defined]
    if name in ("MAPINFO", "ZMAPINFO"):
        paths = (x.token.path for x in mentions(script) if x.use not in ("map", "colormap"))
        # A $ starts the name of a string, and a number after a colon is a module's first order.
        return [re.sub(r":\d+$", "", path) for path in paths if not path.startswith("$")]
    return []
