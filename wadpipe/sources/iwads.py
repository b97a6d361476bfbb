"""Find an IWAD by its name, where engines look for it and where shops install it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import read_lumps
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import join, locate, normal

# The variables that decide where it looks.
ENVIRONMENT = (
    *("DOOMWADDIR", "DOOMWADPATH", "XDG_DATA_HOME", "XDG_DATA_DIRS", "HOME", "USERPROFILE"),
    *("PROGRAMFILES(X86)", "SYSTEMDRIVE"),
)
_STEAM_GAMES = (
    *("Ultimate Doom/base", "Ultimate Doom/base/doom2", "Ultimate Doom/base/tnt"),
    *("Ultimate Doom/base/plutonia", "Ultimate Doom/rerelease", "Doom 2/base"),
    *("Doom 2/finaldoombase", "Final Doom/base", "DOOM 3 BFG Edition/base/wads", "Hexen/base"),
    *("Heretic Shadow of the Serpent Riders/base", "Strife", "Master Levels of Doom/doom2"),
    *("Hexen Deathkings of the Dark Citadel/base", "Heretic + Hexen/dos/base/heretic"),
    "Heretic + Hexen/dos/base/hexen",
)
_GOG_GAMES = ("DOOM", "DOOM 2", "DOOM + DOOM II", "Final DOOM", "Heretic", "Hexen")
_GOG_IDS = (
    *(1435827232, 1435848814, 1413291984, 1435848742, 1135892318, 1432899949),
    *(1290366318, 1247951670, 1983497091, 1776058590),
)
_INSIDE_A_GAME = (
    *(".", "Doom2", "Final Doom", "Ultimate Doom", "TNT", "Plutonia", "base/wads"),
    *("dos/base/heretic", "dos/base/hexen"),
)
_CD_GAMES = ("Ultimate Doom", "Doom II", "Final Doom", "Doom Shareware")
_DOS_GAMES = "doom2 plutonia tnt doom_se doom dooms doomsw heretic hrtic_se hexen hexendk strife"
_GAME_FILES = (
    *("doom.wad", "doom1.wad", "doomu.wad", "doom2.wad", "doom2f.wad", "plutonia.wad", "tnt.wad"),
    *("heretic.wad", "heretic1.wad", "hexen.wad", "hexdd.wad", "strife0.wad", "strife1.wad"),
    *("chex.wad", "chex3.wad", "hacx.wad", "freedoom1.wad", "freedoom2.wad", "freedm.wad"),
)
_IN_EVERY_GAME = {"PLAYPAL", "COLORMAP", "TEXTURE1", "PNAMES", "GENMIDI", "S_START", "F_START"}


def is_iwad(path: str, stream: BinaryIO) -> bool:
    """Chex Quest and the BFG Edition's games start with PWAD, so those are told by their names."""
    stream.seek(0)
    header = stream.read(12)
    if header.startswith(b"IWAD"):
        return b"\0" in header  # or it is text, as a GAMEINFO may start with `IWAD =`
    if os.path.basename(path).lower() not in _GAME_FILES:
        return False
    try:
        lumps, _ = read_lumps(stream)
    except FormatError:
        return False
    return {lump.name for lump in lumps} >= _IN_EVERY_GAME


def installed_iwads(beside: str) -> list[str]:
    """Every game in that folder, or where `find_iwad` looks."""
    inputs = Inputs()
    found: dict[str, str] = {}
    for folder in chain([beside], _search_folders(inputs)):
        with suppress(WadpipeError):  # a folder that this user may not list
            for name, is_folder in inputs.scan(folder, "*.wad").items():
                if name.lower() in _GAME_FILES and is_folder is False:
                    path = os.path.join(folder, name)
                    found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def find_iwad(name: str, beside: str, inputs: Inputs, named_at: Origin | str = "--iwad") -> str:
    is_bare = "/" not in name and "\\" not in name
    is_typed = not (isinstance(named_at, Origin) and named_at.line)
    spellings = [name] if name.lower().endswith(".wad") else [name, f"{name}.wad"]
    for folder in chain([beside], _search_folders(inputs) if is_bare else ()):
        home = normal(inputs, folder)
        for spelling in spellings:
            with suppress(WadpipeError):  # a folder that this user may not list
                path = locate(inputs, join(inputs, home, spelling, is_typed=is_typed))
                if path and inputs.probe(path) == "file":
                    return path
    places = "here, in DOOMWADDIR, in DOOMWADPATH, and in the usual system, Steam and GOG folders"
    where = places if is_bare else f"at {join(inputs, beside, name, is_typed=is_typed)}"
    why = f"it was looked for {where}"
    fix = "give its full path with --iwad, or set DOOMWADDIR to its folder"
    raise WadpipeError(
        error(rules.MISSING_IWAD, f"cannot find the IWAD {name}", named_at, why=why, fix=fix)
    )


def _search_folders(inputs: Inputs) -> Iterator[str]:
    listed = [os.getenv("DOOMWADDIR", ""), *os.getenv("DOOMWADPATH", "").split(os.pathsep)]
    # Some people point these at the file itself, and Windows users put quotes round them.
    listed = [each.strip('"') for each in listed if each]
    folders = [os.path.dirname(x) if x.lower().endswith(".wad") else x for x in listed]
    usual = _on_windows if sys.platform == "win32" else _on_unix
    return map(os.path.expanduser, chain(folders, usual(inputs)))


def _on_unix(inputs: Inputs) -> Iterator[str]:
    own = os.getenv("XDG_DATA_HOME") or "~/.local/share"
    shared = filter(None, os.getenv("XDG_DATA_DIRS", "").split(os.pathsep))
    for root in dict.fromkeys([own, *shared, "/usr/local/share", "/usr/share"]):
        yield from (f"{root}/{x}" for x in ("games/doom", "doom", "games/doom3bfg/base/wads"))
    flatpak = "~/.var/app/com.valvesoftware.Steam/.local/share/Steam"
    for root in "~/.steam/root", "~/.steam/steam", flatpak, "~/Library/Application Support/Steam":
        yield from _in_steam(inputs, os.path.expanduser(root))
    yield from (f"~/GOG Games/{game}/{x}" for game in _GOG_GAMES for x in _INSIDE_A_GAME)


def _on_windows(inputs: Inputs) -> Iterator[str]:
    programs = os.getenv("PROGRAMFILES(X86)", "C:/Program Files (x86)")
    steams = [*_registry(r"Valve\Steam", "SteamPath"), *_registry(r"Valve\Steam", "InstallPath")]
    for root in [*steams, f"{programs}/Steam"]:
        yield from _in_steam(inputs, root)
    games = [x for number in _GOG_IDS for x in _registry(rf"GOG.com\Games\{number}", "PATH")]
    games += _registry(r"Activision\DOOM Collector's Edition\v1.0", "INSTALLPATH")
    drive = os.getenv("SYSTEMDRIVE", "C:")
    for root in f"{drive}/GOG Games", f"{programs}/GOG Galaxy/Games":
        games += [f"{root}/{game}" for game in _GOG_GAMES]
    yield from (f"{game}/{x}" for game in games for x in _INSIDE_A_GAME)
    for game in _CD_GAMES:
        key = rf"Microsoft\Windows\CurrentVersion\Uninstall\{game} for Windows 95"
        for command in _registry(key, "UninstallString"):
            yield from command.split(r"\uninstl.exe /S ")[1:]
    yield from (f"{drive}/{game}" for game in _DOS_GAMES.split())


def _in_steam(inputs: Inputs, root: str) -> Iterator[str]:
    if inputs.probe(root := normal(inputs, root)) != "folder":
        return
    libraries = [root]
    for folder in "steamapps", "config":
        with suppress(WadpipeError):
            # Not on record: Steam rewrites it all the time, and a manifest must not list it.
            text = Inputs().read(f"{root}/{folder}/libraryfolders.vdf").decode(errors="replace")
            libraries += [x.replace("\\\\", "/") for x in re.findall(r'"path"\s+"(.+)"', text)]
    for library in dict.fromkeys(libraries):
        yield from (f"{library}/steamapps/common/{game}" for game in _STEAM_GAMES)


def _registry(key: str, name: str) -> list[str]:
    """A value under Software, from wherever a 32-bit or a 64-bit installer put it."""
    found: list[str] = []
    if sys.platform == "win32":
        import winreg

        for hive in winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE:
            for software in r"Software\Wow6432Node", "Software":
                with suppress(OSError), winreg.OpenKey(hive, rf"{software}\{key}") as opened:
                    found.append(str(winreg.QueryValueEx(opened, name)[0]))
    return found
