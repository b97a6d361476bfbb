"""Find files the way their author meant: with either slash, and in any letter case."""

import os
import re
from collections.abc import Callable, Set
from contextlib import suppress

from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error
from wadpipe.model.wording import nearest
from wadpipe.sources.inputs import Inputs, Listing, fold, is_glob

Skip = Callable[[str], bool]

RECIPE_NAMES = ("wadpipe.yaml", "wadpipe.yml", "wadinfo.txt")
DOOMMAKE_SCRIPT = "doommake.script"
_DEEPEST = 200  # folders in a path
_README = re.compile(r"read[-_ ]?me([-_. ].*)?", re.IGNORECASE)
_JUNK_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx"})
_JUNK = re.compile(
    r"[.~#].*|.*~"
    r"|.*\.(bak|backup\d*|old|orig|tmp|swp|dbs|xcf|ase|aseprite|psd|kra|pdn|aup3?|pkf|reapeaks|asd)",
    re.DOTALL,
)


def is_litter(name: str) -> bool:
    """Hidden files, and what file managers, editors and backups leave beside real work."""
    name = name.lower()
    return name in _JUNK_NAMES or _JUNK.fullmatch(name) is not None


def is_litter_in_pk3(file: str) -> bool:
    """There #credits.txt is named so that it sorts first, and only #credits.txt# is Emacs's."""
    return is_litter(file if file.endswith("#") else file.lstrip("#"))


def is_junk(name: str) -> bool:
    """What is never meant for a lump."""
    return is_litter(name) or _README.fullmatch(name) is not None


def is_hidden(name: str) -> bool:
    """Whether a folder is skipped with no word."""
    return (name.startswith(".") and name != "..") or name.lower() == "__macosx"


def is_recipe(name: str) -> bool:
    return name.lower() in RECIPE_NAMES


def shelf_of(path: str, skip: Skip = is_junk) -> str:
    """The first folder of a relative path that `skip` refuses, with those above it; or nothing."""
    parts = path.split("/")[:-1]
    return next(("/".join(parts[: at + 1]) for at, x in enumerate(parts) if skip(x)), "")


def join(inputs: Inputs, folder: str, path: str, *, is_typed: bool = False) -> str:
    path = path.replace("\\", "/")
    # Windows would take ~keep.wad for the home folder of a user called keep.wad.
    if os.name != "nt" or path.partition("/")[0] == "~":
        path = os.path.expanduser(path)
    return normal(inputs, path, folder, is_typed=is_typed)


def normal(inputs: Inputs, path: str, folder: str = "", *, is_typed: bool = True) -> str:
    """The path with each `..` resolved: out of a linked folder, it leads beside the real one.

    Windows reads `..` as text. So does this there, for a path that `is_typed` on a command line,
    which must mean what it means to every other program. A recipe means the same everywhere.
    """
    if is_typed and os.name == "nt":
        return os.path.normpath(os.path.join(folder, path))
    first, *rest = re.split(r"(?<![^/])\.\.(?![^/])", path)
    here = os.path.normpath(os.path.join(folder, first))
    for part in rest:
        parent = os.path.dirname(inputs.real(locate(inputs, here) or here))
        here = os.path.normpath(os.path.join(here, ".."))
        if inputs.real(locate(inputs, here) or here) != parent:
            here = parent if os.path.isabs(here) else _relative(parent, "")
        here = os.path.normpath(os.path.join(here, part.lstrip("/")))
    return here


def absolute(path: str) -> str:
    """`os.path.abspath`, for a path that may have `..` after a link."""
    return os.path.abspath(normal(Inputs(), path))


def relative(inputs: Inputs, path: str, folder: str) -> str:
    """How a recipe in `folder` would spell the path."""
    if path.startswith(prefix := os.path.join(folder or ".", "")):
        return path.removeprefix(prefix).replace(os.sep, "/")
    text = _relative(path, folder)
    steps = "../" * text.split("/").count("..")
    if normal(inputs, steps, folder, is_typed=False) != os.path.normpath(f"{prefix}{steps}"):
        return _relative(path, inputs.real(folder))
    return text


def _relative(path: str, folder: str) -> str:
    with suppress(ValueError):  # on another Windows drive
        path = os.path.relpath(path, folder or ".")
    return path.replace(os.sep, "/")


def locate(inputs: Inputs, path: str) -> str | None:
    """The path as the disk spells it, so that a recipe gives the same on Windows and on Linux."""
    parent, name = os.path.split(path)
    as_given = path if inputs.probe(path) != "absent" else None
    if name in ("", ".", "..") or is_glob(name) or path.count(os.sep) > _DEEPEST:
        return as_given
    if as_given and inputs.probe(os.path.join(parent, name.swapcase())) == "absent":
        return path  # this disk tells the cases apart
    if (found := locate(inputs, parent) if parent else "") is None:
        return as_given
    try:
        names = inputs.scan(found, name)
    except WadpipeError:
        if not as_given:
            raise
        names = {}  # a folder that may be entered, but not listed
    spelled = name if name in names else next(iter(names), as_given and name)
    return spelled and os.path.join(found, spelled)


def walk(
    inputs: Inputs,
    root: str,
    skip: Skip = is_junk,
    without: Set[str] = frozenset(),
    enters: Callable[[str], bool] | None = None,
) -> Listing:
    """The files and broken links in and below a folder, by relative paths with forward slashes.

    `without` has the folded paths of files and folders to pass by. `enters` is asked about each
    other folder, by its relative path.
    """
    found: Listing = {}
    waiting: list[tuple[str, str, tuple[tuple[int, str], ...]]] = [(root, "", ())]
    while waiting:
        folder, prefix, above = waiting.pop()
        barred = [x.rpartition("/")[2] for x in without if x[: x.rfind("/") + 1] == fold(prefix)]
        try:  # recorded first: a link may be pointed elsewhere later
            listing = inputs.scan_without(folder, barred) if barred else inputs.scan(folder)
        except WadpipeError:
            if not shelf_of(prefix, skip):
                raise
            continue
        inode = 0
        with suppress(OSError):
            inode = os.stat(folder).st_ino  # quicker than a real path, but not always unique
        if any(n == inode and inputs.real(x) == inputs.real(folder) for n, x in above):
            continue  # a link back up the tree
        above = (*above, (inode, folder))
        for name, is_folder in listing.items():
            if is_folder and not is_hidden(name):
                if not enters or enters(prefix + name):
                    waiting.append((os.path.join(folder, name), f"{prefix}{name}/", above))
            elif not is_folder and not skip(name):
                found[prefix + name] = is_folder
    return dict(sorted(found.items(), key=lambda each: each[0].split("/")))


def missing(inputs: Inputs, path: str, named_at: Origin | str) -> Diagnostic:
    parent, name = os.path.split(path)
    folder = locate(inputs, parent) if parent else ""
    guess = nearest(name, inputs.scan(folder)) if folder is not None else None
    fix = f"did you mean {guess}?" if guess else "correct the path, or put the file there"
    return missing_input(f"there is no {path}", named_at, fix)


def missing_input(what: str, named_at: Origin | str, fix: str) -> Diagnostic:
    why = "a build with an input left out would be silently incomplete"
    return error(rules.MISSING_FILE, what, named_at, why=why, fix=fix)
