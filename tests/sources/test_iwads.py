"""Every place in Chocolate Doom's d_iwad.c, and the others that wadpipe knows."""

import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from support.projects import errors_of, write
from wadpipe.sources import iwads
from wadpipe.sources.inputs import Inputs

STEAM = """doom 2/base|doom 2/finaldoombase|final doom/base|ultimate doom/base|hexen/base|Strife
heretic shadow of the serpent riders/base|hexen deathkings of the dark citadel/base
DOOM 3 BFG Edition/base/wads|Heretic + Hexen/dos/base/heretic|Heretic + Hexen/dos/base/hexen
Master Levels of Doom/doom2|Ultimate Doom/base/doom2|Ultimate Doom/base/tnt
Ultimate Doom/base/plutonia|Ultimate Doom/rerelease"""
INSIDE = """.|Doom2|Final Doom|Ultimate Doom|Plutonia|TNT|base/wads|dos/base/heretic
dos/base/hexen"""
GOG = "DOOM|DOOM 2/doom2|DOOM + DOOM II|Final DOOM/TNT|Final DOOM/Plutonia|Heretic|Hexen"
GOG_IDS = """1435848814 1135892318 1435848742 1435827232 1432899949 1290366318 1247951670 1983497091
1776058590 1413291984"""
DOS = "doom2|plutonia|tnt|doom_se|doom|dooms|doomsw|heretic|hrtic_se|hexen|hexendk|strife"
DATA = "games/doom|doom|games/doom3bfg/base/wads"
MACHINE = "machine\\Software\\Wow6432Node\\"


def under(root, places):
    return [f"{root}/{each}" for each in places.replace("\n", "|").split("|")]


class Computer:
    """A home folder, a drive and a registry, all in one temporary folder."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.registry, self.system = folder, {}, SimpleNamespace(platform="linux")
        for name in "DOOMWADDIR", "DOOMWADPATH", "XDG_DATA_HOME", "XDG_DATA_DIRS":
            monkeypatch.delenv(name, raising=False)
        for name in "HOME", "USERPROFILE", "SYSTEMDRIVE", "PROGRAMFILES(X86)":
            monkeypatch.setenv(name, str(folder))
        winreg = SimpleNamespace(HKEY_CURRENT_USER="user", HKEY_LOCAL_MACHINE="machine")
        winreg.OpenKey = lambda hive, key: nullcontext(f"{hive}\\{key}")
        winreg.QueryValueEx = self._query
        monkeypatch.setitem(sys.modules, "winreg", winreg)
        monkeypatch.setattr(iwads, "sys", self.system)

    def _query(self, key, name):
        if (key, name) not in self.registry:
            raise FileNotFoundError
        return self.registry[key, name], 1

    def finds(self, places):
        for place in places:
            file = write(self.folder, {f"{place}/MINE.WAD": "x"}) / place / "MINE.WAD"
            inputs = Inputs()
            assert os.path.samefile(iwads.find_iwad("mine", "", inputs), file)
            assert not inputs.record.files
            file.unlink()
        assert errors_of(iwads.find_iwad, "mine", "", Inputs())[0].rule == "missing-iwad"


@pytest.fixture
def computer(tmp_path, monkeypatch):
    return Computer(tmp_path, monkeypatch)


def test_under_the_home_folder(computer):
    computer.finds(under(".local/share", DATA) + under("GOG Games", GOG))
    computer.finds(under(".steam/root/steamapps/common", STEAM))
    steams = [".steam/steam", "Library/Application Support/Steam"]
    steams.append(".var/app/com.valvesoftware.Steam/.local/share/Steam")
    computer.finds(f"{each}/steamapps/common/Doom 2/base" for each in steams)


def test_where_the_environment_says(computer, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(computer.folder / "own"))
    monkeypatch.setenv("XDG_DATA_DIRS", os.pathsep.join(str(computer.folder / x) for x in "ab"))
    monkeypatch.setenv("DOOMWADDIR", "~/c")
    monkeypatch.setenv("DOOMWADPATH", f'"~/d"{os.pathsep}~/e/mine.wad')
    computer.finds([*under("own", DATA), *under("a", DATA), *under("b", DATA), *"cde"])
    system = under("/usr/share", DATA) + under("/usr/local/share", DATA)
    assert set(system) <= set(iwads._search_folders(Inputs()))


@pytest.mark.parametrize("folder", ["steamapps", "config"])
def test_in_steams_other_libraries(computer, folder):
    path = str(computer.folder / "disk 2").replace("\\", "\\\\")
    text = f'"libraryfolders"\n{{\n\t"1"\n\t{{\n\t\t"path"\t\t"{path}"\r\n\t}}\n}}'
    write(computer.folder, {f".steam/root/{folder}/libraryfolders.vdf": text})
    computer.finds(["disk 2/steamapps/common/Doom 2/base"])


@pytest.mark.slow_under_wine
def test_in_the_usual_folders_of_windows(computer):
    computer.system.platform = "win32"
    computer.finds(under("Steam/steamapps/common", STEAM) + under(".", DOS))
    computer.finds(under("GOG Games", GOG) + under("GOG Galaxy/Games", GOG))


@pytest.mark.slow_under_wine
def test_where_the_registry_says(computer):
    computer.system.platform = "win32"
    game = str(computer.folder / "game")
    for key in (
        (MACHINE + r"Valve\Steam", "InstallPath"),
        (r"user\Software\Valve\Steam", "SteamPath"),
    ):
        computer.registry = {key: game}
        computer.finds(["game/steamapps/common/Doom 2/base"])
    computer.registry = {
        (MACHINE + r"Activision\DOOM Collector's Edition\v1.0", "INSTALLPATH"): game
    }
    computer.finds(under("game", INSIDE))
    for number in GOG_IDS.split():
        computer.registry = {(MACHINE + rf"GOG.com\Games\{number}", "PATH"): game}
        computer.finds(["game"])
    for title in "Ultimate Doom", "Doom II", "Final Doom", "Doom Shareware":
        key = rf"Microsoft\Windows\CurrentVersion\Uninstall\{title} for Windows 95"
        computer.registry = {(MACHINE + key, "UninstallString"): rf"{game}\uninstl.exe /S {game}"}
        computer.finds(["game"])
