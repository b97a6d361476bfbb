"""No engine is left running, on any system. Python plays the engine, and a child of it."""

import subprocess
import sys
import threading
import time

import pytest

from wadpipe.pipeline.testing.process import Stopped, run_unseen

# The child stops by itself after a minute, in case the test fails.
BEAT = """
import time
for _ in range(3000):
    with open("beats", "a") as file:
        file.write("x")
    time.sleep(0.02)
"""
WRAPPER = [
    sys.executable,
    "-c",
    f"import subprocess, sys; subprocess.run([sys.executable, '-c', {BEAT!r}])",
]


def wait_for_a_beat(folder):
    deadline = time.monotonic() + 60
    while not (folder / "beats").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stops_beating(folder):
    for _ in range(10):
        before = (folder / "beats").stat().st_size
        time.sleep(0.4)
        if (folder / "beats").stat().st_size == before:
            return True
    return False


def test_its_status_and_words_come_back(tmp_path):
    script = "import os, sys; print(os.environ['SDL_VIDEODRIVER']); sys.exit(os.environ['WORD'])"
    command = [sys.executable, "-c", script]
    ended = run_unseen(command, tmp_path, {"WORD": "alas"}, 60, threading.Event())
    assert ended == (1, "dummy\n", "alas\n")


def test_stopping_ends_a_wrappers_child(tmp_path):
    stop = threading.Event()
    threading.Thread(target=lambda: (wait_for_a_beat(tmp_path), stop.set())).start()
    with pytest.raises(Stopped):
        run_unseen(WRAPPER, tmp_path, {}, 60, stop)
    assert stops_beating(tmp_path)


def test_killing_wadpipe_ends_it_too(tmp_path):
    script = (
        "import pathlib, threading; from wadpipe.pipeline.testing.process import run_unseen\n"
        f"run_unseen({WRAPPER!r}, pathlib.Path({str(tmp_path)!r}), {{}}, 60, threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        wait_for_a_beat(tmp_path)
        process.kill()
    assert stops_beating(tmp_path)
