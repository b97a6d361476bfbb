"""Run a Doom engine without a screen, and keep what it drew, played and said."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from support import judges

IDLE = bytes(4)
FIRE = bytes([0, 0, 0, 1])
USE = bytes([0, 0, 0, 2])
_CONFIG = "show_endoom 0\nscreenblocks {blocks}\nshow_messages 0\n"
_EXTRA = (
    "show_endoom 0\nfullscreen 0\naspect_ratio_correct 0\nwindow_width 320\nwindow_height 200\n"
    "force_software_renderer 1\nshow_diskicon 0\nstartup_delay 0\ncrispy_hires 0\n"
)
_WOOF = (
    "hires 0\nscreen_melt 0\ncorrect_aspect_ratio 0\nwindow_width 320\nwindow_height 200\n"
    "widescreen 0\nuse_vsync 0\nuncapped 0\n"
)


@dataclass
class Run:
    ok: bool  # the demo was played to its end
    output: str
    frames: list  # RGB arrays of the last frames drawn, oldest first
    audio: np.ndarray  # signed 16-bit stereo at 44,100 Hz
    finished: list  # with -levelstat, the slots of the maps that were left by an exit

    @property
    def frame(self):
        return self.frames[-1]


def demo(tics, *, episode=1, level=1, skill=2, monsters=True):
    header = bytes([109, skill, episode, level, 0, 0, 0, not monsters, 0, 1, 0, 0, 0])
    return header + tics + b"\x80"


def mbf21_demo(tics, *, episode=1, level=1, skill=2, monsters=True):
    """The same moves under MBF21's rules. A vanilla demo turns Boom's features off."""
    header = b"\xdd\x1dMBF\xe6\0" + bytes([skill, episode, level, 0, 0])
    options = bytes([1, 0, 1, 0, 0, not monsters]) + bytes.fromhex("000007c9 01000080 000101000100")
    players = b"\x01" + bytes(31)
    # A turn takes two bytes.
    moves = b"".join(tics[n : n + 2] + b"\0" + tics[n + 2 : n + 4] for n in range(0, len(tics), 4))
    return header + options + b"\x19" + bytes(25) + players + moves + b"\x80"


def on_screen(rgb):
    """A palette colour as Chocolate Doom shows it, after its gamma table."""
    rgb = np.asarray(rgb, dtype=np.int16)
    return (np.where(rgb < 128, rgb + 1, rgb) & ~3).astype(np.uint8)


def chocolate(*args, **options):
    """Play a demo, with `args` such as "-file", path. `frames` is how many to keep."""
    return _classic("chocolate-doom", *args, **options)


def crispy(*args, **options):
    """The same in Crispy Doom, which judges the limit-removing target."""
    return _classic("crispy-doom", *args, **options)


def _classic(
    program, *args, iwad=None, tics=IDLE * 4, frames=0, audio=False, blocks=10, **demo_options
):
    command = [judges.program(program), "-iwad", iwad or judges.iwad(), *args]
    command += ["-config", "a.cfg", "-extraconfig", "b.cfg", "-nogui"]
    command += ["-nomusic", "-playdemo", "t.lmp"] if audio else ["-nosound", "-timedemo", "t.lmp"]
    env = {"SDL_VIDEO_DUMMY_SAVE_FRAMES": "1"} if frames else {}
    if audio:
        env |= {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "a.raw"}
    files = {
        "a.cfg": _CONFIG.format(blocks=blocks).encode(),
        "b.cfg": _EXTRA.encode(),
        "t.lmp": demo(tics, **demo_options),
    }
    status, run = _run(command, files, env, frames)
    # A timed demo ends in I_Error, and these two complaints leave the status alone.
    finished = f"timed {len(tics) // 4} gametics" in run.output
    if audio:  # with sound on, it exits with 0 even after a fatal error
        finished = (
            status == 0 and "recursive call" not in run.output and "not found!" not in run.output
        )
    bare = program == "chocolate-doom" and "column without a patch" in run.output
    complained = "couldn't open" in run.output or bare
    run.ok = finished and not complained
    return run


def dsda(*args, iwad=None, tics=IDLE * 4, frames=0, audio=False, mbf21=False, **demo_options):
    """The same in dsda-doom, one judge of the boom target. It forgives much."""
    command = [judges.program("dsda-doom"), "-iwad", iwad or judges.iwad(), *args]
    command += ["-config", "d.cfg", "-nomusic" if audio else "-nosound", "-fastdemo", "t.lmp"]
    env = {"SDL_VIDEO_DUMMY_SAVE_FRAMES": "1"} if frames else {}
    files = {"t.lmp": (mbf21_demo if mbf21 else demo)(tics, **demo_options)}
    if not frames:
        files["d.cfg"] = b'screen_resolution "320x200"\nrender_wipescreen 0\n'
    status, run = _run(command, files, env, frames)
    run.ok = status == 0 and "Timed" in run.output
    return run


def woof(*args, iwad=None, tics=IDLE * 4, frames=0, audio=False, mbf21=False, **demo_options):
    """The same in Woof, the other judge."""
    command = [judges.program("woof"), "-iwad", iwad or judges.iwad(), *args]
    command += ["-config", "w.cfg", "-nogui", "-nomusic" if audio else "-nosound"]
    env = {"SDL_VIDEO_DUMMY_SAVE_FRAMES": "1"} if frames else {}
    files = {
        "w.cfg": _WOOF.encode(),
        "t.lmp": (mbf21_demo if mbf21 else demo)(tics, **demo_options),
    }
    _, run = _run([*command, "-fastdemo", "t.lmp"], files, env, frames)
    run.ok = f"Timed {len(tics) // 4} gametics" in run.output
    return run


# The engines that judge each target, by name.
JUDGES = {
    "vanilla": {"chocolate": chocolate},
    "limit-removing": {"crispy": crispy},
    "boom": {"dsda": partial(dsda, mbf21=True), "woof": partial(woof, mbf21=True)},
}


def _run(command, files, env, frames):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, data in files.items():
            (folder / file).write_bytes(data)
        env = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"} | env
        done = subprocess.run(
            [str(part) for part in command],
            cwd=folder,
            env=env | {"HOME": name, "XDG_DATA_HOME": name},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=180,
            check=False,
        )
        shots = sorted(folder.glob("SDL_window*.bmp"))[-frames:] if frames else []
        images = [np.asarray(Image.open(shot).convert("RGB")) for shot in shots]
        raw = (folder / "a.raw").read_bytes() if (folder / "a.raw").exists() else b""
        stats = [file.read_text() for file in folder.glob("levelstat.txt")]
    finished = [line.split()[0].rstrip("s") for line in "".join(stats).splitlines()]
    samples = np.frombuffer(raw[: len(raw) // 4 * 4], "<i2").reshape(-1, 2)
    return done.returncode, Run(False, done.stdout.decode("latin-1"), images, samples, finished)
