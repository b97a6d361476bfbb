"""Find files the way their author meant: with either slash, and in any letter case."""

import os
import re
from collections.abc import Callable, Iterator

from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.hints import nearest
from wadpipe.sources.inputs import Inputs, fold, wildcard

Skip = Callable[[str], bool]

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


def is_junk(name: str) -> bool:
    """What is never meant for a lump."""
    return is_litter(name) or _README.fullmatch(name) is not None


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def join(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\\", "/"))))


def locate(inputs: Inputs, path: str) -> str | None:
    """The path as the disk spells it. A recipe written on Windows must build on Linux."""
    if inputs.probe(path) != "absent":
        return path
    parent, name = os.path.split(path)
    if not name or is_glob(name) or path.count(os.sep) > _DEEPEST:
        return None
    found = locate(inputs, parent) if parent else ""
    if found is None:
        return None
    return next((os.path.join(found, each) for each in inputs.scan(found, name)), None)


def walk(
    inputs: Inputs, folder: str, skip: Skip = is_junk, above: tuple[str, ...] = ()
) -> Iterator[str]:
    """Each file in and below a folder, as a path relative to it, with forward slashes."""
    listing = inputs.scan(folder)  # recorded first, as a link may be pointed elsewhere later
    if (real := os.path.realpath(folder)) in above:
        return  # a link back up the tree
    for name, is_folder in listing.items():
        if skip(name):
            continue
        if is_folder:
            below = walk(inputs, os.path.join(folder, name), skip, (*above, real))
            yield from (f"{name}/{each}" for each in below)
        else:
            yield name


def expand(inputs: Inputs, folder: str, pattern: str, skip: Skip) -> list[str]:
    """The files that a glob matches. Wildcards in `folder` are not wildcards."""
    parts = pattern.replace("\\", "/").split("/")
    first = next(at for at, part in enumerate(parts) if is_glob(part))
    root = locate(inputs, join(folder, "/".join([*parts[:first], ""]) if first else "."))
    if root is None:
        return []
    if first == len(parts) - 1 and "**" not in parts[-1]:
        found = inputs.scan(root, parts[-1])
        names = [name for name, is_folder in found.items() if not is_folder and not skip(name)]
    else:
        matches = wildcard(fold("/".join(parts[first:]))).fullmatch
        names = [name for name in walk(inputs, root, skip) if matches(fold(name))]
    return [os.path.normpath(os.path.join(root, name)) for name in names]


def missing(inputs: Inputs, path: str, named_at: Origin | str) -> Diagnostic:
    parent, name = os.path.split(path)
    folder = locate(inputs, parent) if parent else ""
    guess = nearest(name, inputs.scan(folder)) if folder is not None else None
    return error(
        "missing-file",
        f"there is no {path}",
        named_at,
        why="a build with an input left out would be silently incomplete",
        fix=f"did you mean {guess}?" if guess else "correct the path, or put the file there",
    )
