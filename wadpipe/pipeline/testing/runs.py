"""One engine on one map or demo, and the verdict. Nothing passes but on the engine's own word."""

import io
import re
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Event, Semaphore
from typing import NamedTuple

from msgspec import Struct

from wadpipe.formats.demos import TICS_A_SECOND, USE, Demo, turning_demo
from wadpipe.model.wording import count
from wadpipe.pipeline.play import joined
from wadpipe.pipeline.testing.drivers import DEMO_FILE, Driver, Exit, Slot, ZDoom, started_map
from wadpipe.pipeline.testing.process import Ended, run_unseen

_STILL, _STEPS = 18, 32  # tics for the weapon to come up, and then to turn right round
_LOOK = bytes(_STILL) + bytes([256 // _STEPS]) * _STEPS
_LAST_LINES, _LONGEST_LINE = 8, 300
# Seconds of steering after a demo's last exit that mean another map was being played. Of 6,278
# Compet-N demos of Doom II, those that keep step seldom have ten.
_LONGEST_TAIL = 30
_LAST_MAP = re.compile(r"MAP30|E\dM8")  # after which a player may toy with the story's screens
_IDLE_SPECIAL = 0x83  # buttons that the living ignore, and that the dead take for Use
# What the engines say when all is well.
_NOISE = re.compile(
    r"Warning: recursive call|P_SetupLevel: \w+ \(|G_DoPlayDemo: Playing|S_ChangeMusic: D_"
    r"|I_InitSound: SDL|warning: Cheat sequence|^ALSA lib |^\W*$"
    r"|^CPU \w+|^Name: |^Family \d+ \(|^Features: "  # ZDoom's account of the processor
)
_SHOT_SIZE = 320, 200  # which dsda-doom enlarges to fit its window
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\x1b[78]")


class Run(Struct, frozen=True):
    PUBLIC = ("engine", "map", "demo", "ok", "why", "tics")
    engine: str
    map: str | None  # None if no map is loaded
    demo: str | None
    ok: bool
    why: str
    tics: int | None = None  # the demo's length
    exits: tuple[Exit, ...] = ()
    fix: str = ""  # for a run that could not be made


class Failed(Exception):
    """A run has failed, for the reason that is given."""


class Played(NamedTuple):
    tics: int
    exits: list[Exit]


class Bench(NamedTuple):
    """What all the runs share."""

    scratch: str  # a temporary folder
    time_limit: float
    cores: Semaphore
    stop: Event


class Engine:
    """A driver that is ready to run, from any thread."""

    def __init__(self, driver: Driver, loading: Sequence[str], bench: Bench) -> None:
        self.driver = driver
        self._loading, self._bench = loading, bench
        self.shots: dict[str, bytes] = {}  # PNGs, by map

    def start_up(self) -> Run:
        driver = self.driver
        assert isinstance(driver, ZDoom)
        try:
            with self._running(driver.options, None) as (ended, _):
                if not driver.has_started(ended):
                    raise Failed(self._last_words(ended, self._bench.time_limit))
        except Failed as failure:
            return Run(driver.name, None, None, False, str(failure))
        return Run(driver.name, None, None, True, "it starts, and the scripts compile")

    def look(self, name: str, slot: Slot, version: int, *, is_arena: bool, keeps_shot: bool) -> Run:
        driver = self.driver
        demo = turning_demo(driver.mod.game.family, version, *slot, _LOOK, deathmatch=is_arena)
        words = [*driver.arguments(demo), *driver.drawing(keeps_frames=keeps_shot)]
        try:
            running = self._running(words, demo, keeps_frames=keeps_shot, is_idle=driver.melts)
            with running as (ended, folder):
                self._tics_played(ended, demo, name)
                if keeps_shot:
                    self.shots[name] = _first_view(folder)
        except Failed as failure:
            return Run(driver.name, name, None, False, str(failure))
        loads = "it loads for deathmatch" if is_arena else "it loads"
        return Run(driver.name, name, None, True, f"{loads}, and draws all round the start")

    def replay(self, name: str, path: str, demo: Demo) -> Run:
        exits: list[Exit] = []
        try:
            if self.driver.stops_at_exit:
                exits = self._first_exit(name, demo)
            else:
                exits = self._play(name, demo).exits
            if not exits:
                raise Failed(f"it ends after {count(demo.tics, 'tic')} without leaving {name}")
            if self._loses_step_later(name, demo, exits):
                raise Failed(f"{_told(exits)}, and then plays on without reaching another exit")
        except Failed as failure:
            return Run(self.driver.name, name, path, False, str(failure), demo.tics, tuple(exits))
        return Run(self.driver.name, name, path, True, _told(exits), demo.tics, tuple(exits))

    def _play(self, name: str, demo: Demo) -> Played:
        driver = self.driver
        with self._running([*driver.arguments(demo), *driver.judging()], demo) as (ended, folder):
            tics = self._tics_played(ended, demo, name)
            return Played(tics, driver.exits(ended, folder, demo))

    def _first_exit(self, name: str, demo: Demo) -> list[Exit]:
        """Heretic and Hexen end a demo early at an exit (G_DoCompleted), but also when a dead
        player presses Use (G_DoReborn). One more tic lets an exit in the last one show."""
        idle = [bytes(len(each)) for each in demo.commands(0)]
        tics = self._play(name, demo.cut(demo.tics, [idle])).tics
        if not 0 < tics <= demo.tics:
            return []
        last, at = demo.commands(tics - 1), 3 + demo.has_long_tics

        def ends_with(buttons: int) -> bool:
            changed = [x[:at] + bytes([buttons]) + x[at + 1 :] if x[at] & USE else x for x in last]
            return self._play(name, demo.cut(tics - 1, [changed, idle])).tics == tics

        if any(x[at] & USE for x in last) and ends_with(_IDLE_SPECIAL) and not ends_with(0):
            raise Failed(f"the player has died by tic {tics:,}, without leaving {name}")
        return [Exit(name, tics // TICS_A_SECOND)]

    def _loses_step_later(self, name: str, demo: Demo, exits: Sequence[Exit]) -> bool:
        """Whether a demo of several maps has all its exits even without its last stretch of play.

        No engine says at which tic it left a map, as the intermissions are not timed.
        """
        if self.driver.stops_at_exit or demo.is_dsda or _LAST_MAP.fullmatch(exits[-1].map):
            return False
        earliest = sum(each.seconds or 0 for each in exits)
        steered = 0
        for second in reversed(range(earliest, demo.tics // TICS_A_SECOND)):
            start = second * TICS_A_SECOND
            tics = map(demo.commands, range(start, start + TICS_A_SECOND))
            steered += len({tuple(x[: 3 + demo.has_long_tics] for x in tic) for tic in tics}) > 1
            if steered > _LONGEST_TAIL:
                return len(self._play(name, demo.cut(start)).exits) == len(exits)
        return False

    def _tics_played(self, ended: Ended, demo: Demo, name: str) -> int:
        """Fail unless the engine played this map of this mod, to the demo's end."""
        driver = self.driver
        if fault := driver.overlooked(ended):
            raise Failed(fault)
        if driver.ended_the_game(ended):
            return demo.tics
        tics = driver.tics_played(ended, demo)
        if tics is None or ended.status is None:
            raise Failed(self._last_words(ended, self._seconds(demo)))
        if started_map(ended) not in (None, name):
            raise Failed(f"the engine started {started_map(ended)} instead")
        if tics < demo.tics and not (driver.stops_at_exit and tics > 0):
            said = _last_lines(ended)
            raise Failed(f"the engine played {tics:,} of {count(demo.tics, 'tic')}: {said}")
        return tics

    def _seconds(self, demo: Demo | None) -> float:
        """A demo may also take as long as it would to watch."""
        return self._bench.time_limit + (demo.tics // TICS_A_SECOND if demo else 0)

    @contextmanager
    def _running(
        self,
        words: Sequence[str],
        demo: Demo | None,
        *,
        keeps_frames: bool = False,
        is_idle: bool = False,
    ) -> Iterator[tuple[Ended, Path]]:
        """Run it to its end, in a folder that lasts until its results have been read."""
        command = joined([self.driver.program, *self._loading], words)
        env = {"SDL_VIDEO_DUMMY_SAVE_FRAMES": "1"} if keeps_frames else {}
        with tempfile.TemporaryDirectory(
            dir=self._bench.scratch, ignore_cleanup_errors=True
        ) as name:
            folder = Path(name)
            for file, text in self.driver.files.items():
                (folder / file).write_bytes(text.encode())
            if demo:
                (folder / DEMO_FILE).write_bytes(demo.encode())
            try:
                with nullcontext() if is_idle else self._bench.cores:
                    ended = run_unseen(command, folder, env, self._seconds(demo), self._bench.stop)
            except OSError as cause:
                raise Failed(f"cannot start {command[0]}: {cause.strerror}") from None
            yield ended, folder

    def _last_words(self, ended: Ended, seconds: float) -> str:
        status, said = ended.status, _last_lines(ended)
        if status is None:
            how = f"the engine was stopped at the time limit of {seconds:g} s"
        elif sys.platform != "win32" and status < 0:
            how = f"the engine crashed ({signal.strsignal(-status)})"
        elif 0xC0000000 <= status < 0xD0000000:  # an exception, on Windows
            how = f"the engine crashed ({status:#X})".replace("0X", "0x")
        elif status and said:
            return said
        else:
            how = f"the engine quit early, with status {status}"
        return f"{how}; it last said: {said}" if said else how


def _last_lines(ended: Ended) -> str:
    """An error is on stderr, except in ZDoom and on Windows in Woof."""
    _, marker, rest = ended.stdout.partition("Script error")
    if marker:  # the first of them is the cause of the others
        return " / ".join(_lines(marker + rest)[:_LAST_LINES])
    errors = list(dict.fromkeys(_lines(ended.stderr)))
    return " / ".join(errors[-_LAST_LINES:] or _lines(ended.stdout)[-_LAST_LINES // 2 :])


def _lines(text: str) -> list[str]:
    lines = (line.strip() for line in _COLOUR.sub("", text).splitlines())
    return [line[:_LONGEST_LINE] for line in lines if not _NOISE.search(line)]


def _told(exits: Sequence[Exit]) -> str:
    if len(exits) > 1:
        return f"it leaves {len(exits)} maps, from {exits[0].map} to {exits[-1].map}"
    name, seconds = exits[0]
    if seconds is None:
        return f"it leaves {name}"
    return f"it leaves {name} in {seconds // 60}:{seconds % 60:02}"


def _first_view(folder: Path) -> bytes:
    """SDL's dummy screen saves each frame. After the wipe, there is one for each tic."""
    from PIL import Image

    frames = sorted(folder.glob("SDL_window*.bmp"), key=lambda path: path.name[-12:])
    if not frames:
        raise Failed("the engine saved no picture for --shots")
    png = io.BytesIO()
    with Image.open(frames[max(0, len(frames) - _STEPS - 2)]) as frame:
        frame.convert("RGB").resize(_SHOT_SIZE, Image.Resampling.NEAREST).save(png, "PNG")
    return png.getvalue()
