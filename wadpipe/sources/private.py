"""What lies among a mod's files, but is its author's own business: keys, settings, saved games."""

import codecs
import os
import re
from collections.abc import Iterable

from wadpipe.formats.pk3.paths import is_read_by_name
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.sources.inputs import Inputs, fold

KEY, ENVIRONMENT, CACHE = "a key or a password", "an environment", "a cache"
_EDITORS = "an editor's file"
_ENGINES = (
    r".*(doom|heretic|hexen|strife).*"
    r"|(zandronum|skulltag|odamex|odasrv|woof|nugget|prboom|glboom|eternity|helion|edge).*"
    r"|default|autoexec|boom|mbf|system|user|config|keys"
)
_FILES = {
    KEY: (
        r"id_(rsa|dsa|ecdsa|ed25519)(_.*|\..*)?|.*\.(pem|key|ppk|p12|pfx|jks|keystore|kdbx|gpg)"
        r"|(credentials|passwords?|passwd|tokens?|api[-_]?keys?)(\.(txt|json|ya?ml|toml|csv|ini))?"
        r"|(client_)?secrets?(_.*)?\.(json|ya?ml|toml|ini)|\.(netrc|npmrc|pypirc)"
    ),
    ENVIRONMENT: r".*\.env|\.env\..*|pyvenv\.cfg",
    CACHE: r".*\.(pyc|gzc)",
    "a saved game": r".*\.(zds|ods|dsg|hsg|hxs|esg|sav)",
    "an engine's settings": rf"({_ENGINES})\.(ini|cfg)",
    _EDITORS: (
        r".*\.(blend\d*|xcf|psd|psb|kra|pdn|ase|aseprite|aup3?|flp|rpp|mmpz?|dbs"
        r"|code-workspace|sublime-(project|workspace)|autosave\d*)"
    ),
}
_REASONS = list(_FILES)
_FILE = re.compile("|".join(f"(?P<_{at}>{x})" for at, x in enumerate(_FILES.values())), re.DOTALL)
_FOLDERS = {
    **dict.fromkeys((".ssh", ".gnupg", ".aws"), KEY),
    **dict.fromkeys(("venv", ".venv", ".env", "node_modules", "site-packages"), ENVIRONMENT),
    **dict.fromkeys(("__pycache__", ".cache"), CACHE),
    **dict.fromkeys((".vscode", ".idea"), _EDITORS),
}
# A folder of any name that holds one of these.
_MARKS = {"pyvenv.cfg": ENVIRONMENT, "conda-meta": ENVIRONMENT, "cachedir.tag": CACHE}
_KEY_TEXT = re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-\d")


def private_file(name: str) -> str | None:
    """What a file of this name is, if it is private."""
    found = _FILE.fullmatch(name.lower())
    return _REASONS[int(found.lastgroup[1:])] if found and found.lastgroup else None


def private_folder(name: str, names_inside: Iterable[str] = ()) -> str | None:
    if reason := _FOLDERS.get(name.lower()):
        return reason
    return next((_MARKS[x] for x in map(fold, names_inside) if x in _MARKS), None)


def private_path(path: str) -> str | None:
    """By its names alone, for a relative path with forward slashes."""
    *folders, name = path.split("/")
    for folder in folders:
        if reason := private_folder(folder):
            return reason
    return private_file(name) or _MARKS.get(name.lower())


def is_split_script(path: str) -> bool:
    """Mods split a script by suffix, and DECORATE.key has the keys. TEXTURES.blend is no script."""
    return is_read_by_name(path) and path.lower().endswith((".key", ".env"))


def private_lump(path: str) -> str | None:
    """The same as `private_path`, for a file that would become a lump."""
    return None if is_split_script(path.rpartition("/")[2]) else private_path(path)


def plain_text(data: bytes) -> bytes:
    """Text in which ASCII can be searched for, or nothing if the data is not text."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return b"" if b"\0" in data else data.removeprefix(codecs.BOM_UTF8)


def holds_key(data: bytes) -> bool:
    return _KEY_TEXT.search(plain_text(data)) is not None


def is_within(real_path: str, real_folders: Iterable[str]) -> bool:
    path = os.path.normcase(os.path.join(real_path, ""))
    return any(path.startswith(os.path.normcase(os.path.join(x, ""))) for x in real_folders)


def outside_link(file: str, inputs: Inputs, other_way: str) -> Diagnostic:
    return error(
        rules.OUTSIDE_LINK,
        f"a link leads outside the project, to {inputs.real(file)}",
        file,
        why="whatever lies there would be handed out with the mod",
        fix=("put a copy in its place", "`exclude` it", other_way),
    )
