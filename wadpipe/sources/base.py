"""Find the IWAD, and read it."""

import os
import sys
from collections.abc import Iterator

from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.paths import join, locate

_STEAM_GAMES = (
    *("Ultimate Doom/base", "Ultimate Doom/base/doom2", "Ultimate Doom/base/tnt"),
    *("Ultimate Doom/base/plutonia", "Ultimate Doom/rerelease", "Doom 2/base"),
    *("Doom 2/finaldoombase", "Final Doom/base", "DOOM 3 BFG Edition/base/wads", "Hexen/base"),
    *("Heretic Shadow of the Serpent Riders/base", "Strife"),
)
_GOG_GAMES = (
    *("DOOM", "DOOM 2/doom2", "DOOM + DOOM II", "Final DOOM/TNT", "Final DOOM/Plutonia"),
    *("Heretic", "Hexen"),
)


def load_base(
    name: AnyPath, beside: AnyPath, inputs: Inputs, named_at: Origin | str = "--iwad"
) -> Archive:
    path = find_iwad(os.fspath(name), os.fspath(beside), inputs, named_at)
    return Archive.of(inputs.wad(path), path)


def find_iwad(name: str, beside: str, inputs: Inputs, named_at: Origin | str = "--iwad") -> str:
    is_bare = "/" not in name and "\\" not in name
    for folder in [beside, *search_folders()] if is_bare else [beside]:
        for spelling in [name] if name.lower().endswith(".wad") else [name, f"{name}.wad"]:
            try:
                path = locate(inputs, join(folder, spelling))
            except WadpipeError:
                continue  # a folder that this user may not list
            if path and inputs.probe(path) == "file":
                return path
    places = "here, in DOOMWADDIR, in DOOMWADPATH, and in the usual system, Steam and GOG folders"
    raise WadpipeError(
        error(
            "missing-iwad",
            f"cannot find the IWAD {name}",
            named_at,
            why=f"it was looked for {places if is_bare else f'at {join(beside, name)}'}",
            fix="give its full path with --iwad, or set DOOMWADDIR to its folder",
        )
    )


def search_folders() -> list[str]:
    listed = [
        os.environ.get("DOOMWADDIR", ""),
        *os.environ.get("DOOMWADPATH", "").split(os.pathsep),
    ]
    # Some people point these at the file itself, and Windows users put quotes round them.
    listed = [each.strip('"') for each in listed if each]
    folders = [os.path.dirname(x) if x.lower().endswith(".wad") else x for x in listed]
    return list(dict.fromkeys([*folders, *_usual_folders()]))


def _usual_folders() -> Iterator[str]:
    if sys.platform == "win32":
        programs = os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)")
        steams = [f"{programs}/Steam"]
        gogs = ["C:/GOG Games", f"{programs}/GOG Galaxy/Games"]
    else:
        shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        for root in [os.environ.get("XDG_DATA_HOME") or "~/.local/share", *shared.split(":")]:
            yield from (f"{root}/games/doom", f"{root}/doom")
        yield from ("/usr/local/share/games/doom", "/usr/share/games/doom")
        steams = ["~/.steam/steam", "~/Library/Application Support/Steam"]
        gogs = ["~/GOG Games"]
    yield from (f"{root}/steamapps/common/{game}" for root in steams for game in _STEAM_GAMES)
    yield from (f"{root}/{game}" for root in gogs for game in _GOG_GAMES)
