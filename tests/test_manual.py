"""The tutorial and the README's first commands, followed as they are written."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import soundfile
from PIL import Image

from support import engine, judges, tutorial
from support.cli import COMMAND, ROOT
from support.serving import Page, eventually, served

# What the player does before each picture in the tutorial is taken.
PICTURES = {
    "before": (0, engine.IDLE * 20),
    "after": (1, engine.IDLE * 20),
    "firing": (1, engine.IDLE * 20 + engine.FIRE * 6),
}


def typed(words, folder):
    """All that a terminal would show, in its order."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = os.environ | {"PYTHONUNBUFFERED": "1"}
    done = subprocess.run([*COMMAND, *words], cwd=folder, env=env, text=True, **streams)
    assert done.returncode == 0, done.stdout
    return done.stdout


def follow_tutorial(home, iwad, browser):
    """Gives the engine's arguments for each Play, with the WAD as it was then."""
    program = tutorial.unpack_downloads(home, iwad, "chocolate-doom")
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.tmp"; mv "$0.tmp" "$0.txt"\n')
    program.chmod(0o755)
    (home / "wadpipe.exe").write_text("from wadpipe.cli import run\n\nrun()\n")
    arguments, plays = program.with_suffix(".txt"), []

    def on_play():
        eventually(arguments.exists)
        _, game, flag, wad, *rest = arguments.read_text().splitlines()
        plays.append(["-iwad", game, flag, shutil.copy(wad, home / f"{len(plays)}.wad"), *rest])
        arguments.unlink()

    command, env = [sys.executable, "wadpipe.exe"], {"PYTHONPATH": str(ROOT)}
    with served(cwd=home, command=command, env=env) as client:
        tutorial.follow(Page(browser, client.address), home, on_play)
    return plays


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("home")
    return folder, follow_tutorial(folder, judges.iwad(), browser)


@pytest.mark.parametrize("name", PICTURES)
def test_the_engine_draws_the_tutorials_pictures(lesson, name):
    play, tics = PICTURES[name]
    run = engine.chocolate(*lesson[1][play], tics=tics, frames=1)
    shown = np.asarray(Image.open(ROOT / f"docs/images/tutorial-{name}.png").convert("RGB"))
    assert run.ok, run.output
    # With room for another version of Freedoom's art.
    same = (run.frame == shown[::2, ::2]).all(-1)
    view, weapon = same[:168], same[100:168, 145:230]
    assert view.mean() > 0.9
    assert weapon.mean() > 0.9


def test_the_tutorials_release_has_the_weapon_wall_and_sound(lesson, tmp_path):
    with zipfile.ZipFile(lesson[0] / "mymod/dist/mymod.zip") as archive:
        wad = archive.extract("mymod.wad", tmp_path)
        assert b"-merge" in archive.read("mymod.txt")
    frame = engine.chocolate("-merge", wad, tics=engine.IDLE * 20, frames=1).frame
    assert (frame == engine.chocolate(*lesson[1][1], tics=engine.IDLE * 20, frames=1).frame).all()
    chime, _ = soundfile.read(ROOT / "docs/tutorial/dspistol.wav", dtype="int16")
    assert ((chime >> 8) + 128).astype(np.uint8).tobytes() in (tmp_path / "mymod.wad").read_bytes()


def test_the_readmes_first_build_has_no_warning(tmp_path):
    for name in ("recipes", "samples"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns(".wadpipe"))
    [line] = re.findall(r"\.venv/bin/wadpipe (.*)", (ROOT / "README.md").read_text("utf-8"))
    said = typed(line.split(), tmp_path)
    assert "wrote" in said
    assert "warning" not in said
