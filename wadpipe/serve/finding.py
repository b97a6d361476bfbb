"""Find the games and engines on this computer, for the page to offer."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wadpipe.engine.targets import TARGETS
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.iwads import find_iwad, installed_iwads, is_iwad
from wadpipe.sources.paths import is_recipe

_OWN_FOLDERS = ("python", "manual", "licences")  # of the Windows zip
_DEPTH = 2  # Extract All makes a folder, and the zip often holds another


def wadpipe_folder() -> str:
    """Where wadpipe.exe is, if that is what is running."""
    home, program = os.path.split(os.path.abspath(sys.argv[0]))
    return home if program.lower() == "wadpipe.exe" else ""


def _beside_wadpipe() -> list[str]:
    """That folder and those in it, where the tutorial has downloads unpacked."""
    home = wadpipe_folder()
    return list(_folders(home, _DEPTH)) if home else []


def _folders(folder: str, depth: int) -> Iterator[str]:
    with suppress(WadpipeError):
        listing = Inputs().scan(folder)
        if depth < _DEPTH and any(map(is_recipe, listing)):
            return  # someone else's mod must not supply a program
        yield folder
        for name, is_folder in listing.items():
            if depth and is_folder and name not in _OWN_FOLDERS:
                yield from _folders(os.path.join(folder, name), depth - 1)


def games(folder: str) -> list[str]:
    """Doom II and its like first, as the starter project is for those."""
    paths = [x for each in (folder, *_beside_wadpipe()) for x in installed_iwads(each)]
    found: dict[str, str] = {}
    for path in paths:
        found.setdefault(os.path.realpath(path), os.path.abspath(path))
    return sorted(found.values(), key=lambda x: not x.lower().endswith("doom2.wad"))


def engines() -> list[str]:
    """The strictest first, as `play` would choose."""
    names = [name for target in TARGETS.values() for name in target.programs]
    return list(dict.fromkeys(_programs(names, ["", *_beside_wadpipe()])))


def engine_beside_wadpipe(names: Iterable[str]) -> str | None:
    """`play` would not look there."""
    return next(_programs(names, _beside_wadpipe()), None)


def _programs(names: Iterable[str], folders: list[str]) -> Iterator[str]:
    found = (find_program(os.path.join(folder, name)) for name in names for folder in folders)
    return filter(None, found)


def _typed(path: str) -> str:
    """Windows' "Copy as path" puts it in quotes."""
    return os.path.expanduser(path.strip().strip('"'))


def chosen_engine(path: str) -> str:
    with suppress(ValueError):
        if program := find_program(_typed(path)):
            return program
    what, why = f"there is no program {_typed(path)[:200]}", "an engine is what runs the game"
    fix = "give the full path of the program itself, such as chocolate-doom.exe"
    raise WadpipeError(error(rules.MISSING_PROGRAM, what, "the engine", why=why, fix=fix))


def chosen_game(path: str, folder: str) -> str:
    path = find_iwad(_typed(path), folder, Inputs(), "the game")
    with open(path, "rb") as stream:
        if is_iwad(path, stream):
            return os.path.abspath(path)
    what, why = "this file is not a game", "a mod is made over an IWAD, which holds a whole game"
    fix = "choose a file such as doom2.wad or freedoom2.wad"
    raise WadpipeError(error(rules.MISSING_IWAD, what, path, why=why, fix=fix))


def as_recipe_has_it(game: str, folder: str) -> str:
    """The spelling that will still do on another computer, or when the folder is moved."""
    name = os.path.basename(game)
    with suppress(WadpipeError):
        if os.path.samefile(find_iwad(name, folder, Inputs()), game):
            return name
    with suppress(ValueError):  # on another Windows drive
        relative = os.path.relpath(os.path.realpath(game), os.path.realpath(folder))
        if relative.split(os.sep).count("..") <= 1:
            return relative.replace(os.sep, "/")
    return game.replace(os.sep, "/")
