"""How each family of engines is run unattended, and what it gives as proof.

play.py knows which engines suit a mod and how they load it. This adds what only a test needs.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from wadpipe.engine.targets import BOOM, VANILLA, ZDOOM, Target
from wadpipe.formats.demos import ID24, LONG_TICS, MBF21, Demo
from wadpipe.pipeline.play import Loadout, engine_name
from wadpipe.pipeline.testing.process import Ended

Slot = tuple[int, int]  # the episode and the map, as a demo has them
DEMO_FILE = "wptest.lmp"  # Chocolate Doom makes a lump of it, so the name is none of a mod's
_TIMED = re.compile(r"[Tt]imed (\d+) gametics")
_LEVELSTAT = re.compile(r"^(\w+?)s? +- +(?:(\d+):)?(\d+):(\d+)\.\d\d", re.MULTILINE)
_STATDUMP = re.compile(r"(?:MAP|E\dM)(\d+)\n=+\n\nTime: (\d+):(\d+)")
_DOOM_PROGRAMS = {2: "1.9", 3: "ultimate", 4: "final"}  # by complevel, as -gameversion has them


class Exit(NamedTuple):
    map: str
    seconds: int | None  # as the intermission shows them; None if the engine does not tell


class Driver:
    """An engine that plays DEMO_FILE as fast as it can, in a folder that has its `files`."""

    level: Target = BOOM  # what it loads
    games: tuple[str, ...] = ("doom",)
    files: Mapping[str, str] = MappingProxyType({})
    options: tuple[str, ...] = ()
    known_switches: tuple[str, ...] = ("-solo-net", "-coop_spawns")  # that a demo may need
    loads_maps = True
    melts = False  # it sleeps through a second's wipe of the screen, which cannot be turned off
    stops_at_exit = False  # it keeps no record of exits, but ends a demo at the first

    def __init__(self, program: str, mod: Loadout) -> None:
        self.program, self.mod = program, mod
        self.name = engine_name(program)

    @classmethod
    def runs_game(cls, name: str, family: str) -> bool:
        """Whether the program of that name does. Its neighbours have names that are much alike."""
        return family in cls.games and not re.search("setup|server", name)

    def reaches(self, slot: Slot) -> bool:
        """Engines answer any other with a crash, or by starting another map."""
        return max(slot) <= 0xFF

    def plays(self, demo: Demo) -> bool:
        return True

    def arguments(self, demo: Demo) -> list[str]:
        switches = [word for word in self.known_switches if word in demo.switches]
        return [*self.options, *switches, "-nosound", "-noautoload", "-timedemo", DEMO_FILE]

    def recorded_rules(self, demo: Demo) -> list[str]:
        """For an engine that reads no notes, and would go by the IWAD."""
        program = _DOOM_PROGRAMS.get(demo.complevel or 0)
        if not program or demo.version not in (109, LONG_TICS):
            return []
        has_own_program = os.path.basename(self.mod.iwad).lower() in ("chex.wad", "hacx.wad")
        if has_own_program or (program == "1.9" and demo.episode > 3):  # which it cannot start
            return []
        return ["-gameversion", program]

    def drawing(self, *, keeps_frames: bool) -> list[str]:
        """What a run that draws needs. Showing a frame takes longer than drawing it."""
        return [] if keeps_frames else ["-noblit"]

    def judging(self) -> list[str]:
        """What a run that looks for exits needs."""
        return ["-nodraw", "-levelstat"]

    def tics_played(self, ended: Ended, demo: Demo) -> int | None:
        """None unless the engine says that the demo is over."""
        timed = _TIMED.search(ended.said)
        return int(timed[1]) if timed else None

    def overlooked(self, ended: Ended) -> str | None:
        """A fault that it mentions, and then plays on."""
        found = re.search(r"couldn't open.*", ended.stdout)
        return found[0] if found else None

    def exits(self, ended: Ended, folder: Path, demo: Demo) -> list[Exit]:
        rows = _LEVELSTAT.findall(_read(folder / "levelstat.txt"))
        return [Exit(x, int(h or 0) * 3600 + int(m) * 60 + int(s)) for x, h, m, s in rows]

    def ended_the_game(self, ended: Ended) -> bool:
        """Whether it stopped early because it was made to, at an episode's end."""
        return False


class Crispy(Driver):
    level = VANILLA
    games: tuple[str, ...] = ("doom", "heretic", "hexen")
    # Where it is given no folders for music and autoloads, it makes them among the player's.
    files: Mapping[str, str] = MappingProxyType(
        {
            "main.cfg": "screenblocks 10\nshow_messages 0\nmessageson 0\n",
            "extra.cfg": "fullscreen 0\nwindow_width 320\nwindow_height 200\nstartup_delay 0\n"
            "aspect_ratio_correct 0\nforce_software_renderer 1\ngraphical_startup 0\n"
            'show_endoom 0\nshow_diskicon 0\nmusic_pack_path "."\nautoload_path "autoload"\n'
            "crispy_hires 0\ncrispy_widescreen 0\ncrispy_uncapped 0\ncrispy_vsync 0\n",
        }
    )
    options = (
        *("-config", "main.cfg", "-extraconfig", "extra.cfg", "-savedir", "saves"),
        *("-nogui", "-nosideload"),
    )
    _OLD_VERSIONS = MappingProxyType({0: "1.2", 106: "1.666", 107: "1.7", 108: "1.8"})

    def __init__(self, program: str, mod: Loadout) -> None:
        super().__init__(program, mod)
        self.family = mod.game.family
        self.melts = self.family == "doom"
        self.stops_at_exit = self.family == "hexen"

    @classmethod
    def runs_game(cls, name: str, family: str) -> bool:
        """It has a program for each game."""
        is_for_another = family not in name and any(game in name for game in ZDoom.games)
        return super().runs_game(name, family) and not is_for_another

    def reaches(self, slot: Slot) -> bool:
        episode, number = slot
        if not self.mod.game.episodic:
            return 1 <= number <= 99
        # It has E1M10 for the Xbox's secret level.
        is_known = 1 <= number <= 9 or (self.family == "doom" and slot == (1, 10))
        return is_known and 1 <= episode <= 9

    def plays(self, demo: Demo) -> bool:
        is_bare = demo.header[0] != 0xFF
        return is_bare and demo.version in (109, LONG_TICS, *self._OLD_VERSIONS)

    def arguments(self, demo: Demo) -> list[str]:
        words = super().arguments(demo)
        if self.family == "doom" and demo.version in self._OLD_VERSIONS:
            words += ["-gameversion", self._OLD_VERSIONS[demo.version]]
        return words + self.recorded_rules(demo)

    def judging(self) -> list[str]:
        # Heretic and Hexen have no -nodraw.
        return [*super().judging(), "-noblit", *(["-nodemoextend"] if self.stops_at_exit else [])]


class Chocolate(Crispy):
    known_switches = ("-solo-net",)
    # -statdump passes over an episode's last map, which leads straight to the story. With the
    # story's song renamed to one that is missing, the engine quits there and names it.
    _NO_SONG = "wpdone"
    files = MappingProxyType(
        {**Crispy.files, "story.deh": f"Patch File for DeHackEd v3.0\n\nText 6 6\nvictor{_NO_SONG}"}
    )

    def __init__(self, program: str, mod: Loadout) -> None:
        super().__init__(program, mod)
        self.stops_at_exit = self.family != "doom"

    def reaches(self, slot: Slot) -> bool:
        if not self.mod.game.episodic:
            return super().reaches(slot)
        is_early = self.family == "doom" and self.mod.base.find("E4M1") is None
        return 1 <= slot[0] <= (3 if is_early else 9) and 1 <= slot[1] <= 9

    def plays(self, demo: Demo) -> bool:
        return super().plays(demo) and "-coop_spawns" not in demo.switches

    def judging(self) -> list[str]:
        if self.stops_at_exit:
            return ["-noblit"]
        story = ["-deh", "story.deh"] if self.mod.game.episodic else []
        return ["-nodraw", "-statdump", "stats.txt", *story]

    def overlooked(self, ended: Ended) -> str | None:
        # It stands in for DOS Doom, which quits there.
        found = re.search(r"R_GenerateLookup: column without a patch.*", ended.stdout)
        if found and self.family == "doom":
            return f"{found[0]}, at which DOS Doom quits"
        return super().overlooked(ended)

    def exits(self, ended: Ended, folder: Path, demo: Demo) -> list[Exit]:
        # It only guesses whether to write E1M1 or MAP01.
        stem = f"E{demo.episode}M{{}}" if self.mod.game.episodic else "MAP{:02}"
        rows = _STATDUMP.findall(_read(folder / "stats.txt"))
        exits = [Exit(stem.format(int(x)), int(m) * 60 + int(s)) for x, m, s in rows]
        if self.ended_the_game(ended):
            is_chex = os.path.basename(self.mod.iwad).lower() == "chex.wad"
            exits.append(Exit(stem.format(5 if is_chex else 8), None))
        return exits

    def ended_the_game(self, ended: Ended) -> bool:
        return f"d_{self._NO_SONG} not found" in ended.stderr.lower()


class Dsda(Driver):
    games = ("doom", "heretic", "hexen")
    files = MappingProxyType(
        {
            "main.cfg": 'videomode "Software"\nscreen_resolution "320x200"\nuse_fullscreen 0\n'
            "render_wipescreen 0\nrender_vsync 0\nuncapped_framerate 0\nscreenblocks 10\n"
            "show_messages 0\ndsda_show_messages 0\nhudadd_demoprogressbar 0\n"
        }
    )
    options = ("-config", "main.cfg", "-save", ".", "-data", ".", "-no_message_box")

    def plays(self, demo: Demo) -> bool:
        return demo.version != ID24

    def arguments(self, demo: Demo) -> list[str]:
        family = self.mod.game.family  # it would go by the IWAD's name
        return [*super().arguments(demo), *([] if family == "doom" else [f"-{family}"])]

    def drawing(self, *, keeps_frames: bool) -> list[str]:
        return []  # it has no -noblit


class Woof(Driver):
    files = MappingProxyType(
        {
            "main.cfg": "hires 0\ncurrent_video_height 200\ndynamic_resolution 0\nwidescreen 0\n"
            "correct_aspect_ratio 0\nfullscreen 0\nwindow_width 320\nwindow_height 200\n"
            "screen_melt 0\nuse_vsync 0\nuncapped 0\nscreenblocks 10\nshow_messages 0\n"
        }
    )
    options = ("-config", "main.cfg", "-save", ".", "-nogui")

    def reaches(self, slot: Slot) -> bool:
        return slot[0] <= 9 and slot[1] <= 99

    def plays(self, demo: Demo) -> bool:
        is_prboom = 210 <= demo.version < MBF21
        return not (demo.is_dsda or is_prboom or demo.version == 110)

    def arguments(self, demo: Demo) -> list[str]:
        return super().arguments(demo) + self.recorded_rules(demo)

    def tics_played(self, ended: Ended, demo: Demo) -> int | None:
        # Later versions give the count only to a terminal. They end well only at a demo's end,
        # and that of one which they refuse comes before any map. Only then do they save their
        # settings, which on Windows go through one file beside the program, and so may fail.
        played = super().tics_played(ended, demo)
        ends_well = ended.status == 0 or "Could not write defaults" in ended.said
        if played is None and ends_well and started_map(ended):
            return demo.tics
        return played


class ZDoom(Driver):
    """It needs a window to load a map, so it only starts up, which compiles every script."""

    level = ZDOOM
    games = ("doom", "heretic", "hexen", "strife")
    loads_maps = False
    files = MappingProxyType({"main.ini": ""})
    # -errorlog keeps an error out of a window of its own, on Windows.
    options = (
        *("-config", "main.ini", "-savedir", ".", "-noautoload", "-noautoexec", "-nosound"),
        *("-stdout", "-errorlog", "errors.log", "-norun"),
    )
    _STARTED = 1337  # its status after -norun, of which Unix keeps the low byte

    def has_started(self, ended: Ended) -> bool:
        # Zandronum and ZDoom have no such status, and stop just after this line.
        last = ended.stdout.strip().rpartition("\n")[2]
        is_old = last.startswith("D_CheckNetGame") and ended.status in (0, 0xFF, 0xFFFFFFFF)
        return ended.status in (self._STARTED, self._STARTED & 0xFF) or is_old


# By a word in the program's name. The forks keep their parents' switches.
_DRIVERS: dict[str, type[Driver]] = {
    "chocolate": Chocolate,
    "crispy": Crispy,
    **dict.fromkeys(("dsda", "nyan"), Dsda),
    **dict.fromkeys(("woof", "nugget", "cherry"), Woof),
    **dict.fromkeys(ZDOOM.programs, ZDoom),
}


def driver_for(name: str) -> type[Driver] | None:
    return next((driver for word, driver in _DRIVERS.items() if word in name), None)


def started_map(ended: Ended) -> str | None:
    """The first map that the engine loaded, if it is one that says."""
    found = re.search(r"P_SetupLevel: (\w+) \(", ended.said)
    return found[1].upper() if found else None


def _read(path: Path) -> str:
    return path.read_text("latin-1") if path.exists() else ""
