import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

import wadpipe
from support.cli import COMMAND
from support.cli import wadpipe as command
from support.projects import flat_png, write
from support.wads import room, write_wad
from wadpipe.pipeline import writing
from wadpipe.pipeline.build import checking, workers

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")

SPAWNING = """
import multiprocessing, os, sys, time
import wadpipe
from wadpipe.pipeline.build.workers import run_batches

def meet(folder):
    open(os.path.join(folder, str(os.getpid())), "w").close()
    while len(os.listdir(folder)) < 2:
        time.sleep(0.01)
    return os.getpid()

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    os.mkdir("met")
    print(len(set(run_batches(meet, ["met", "met"], 2))))
    wadpipe.build(".", "out.wad", jobs=3, cache=False)
"""


def big(folder):
    return write(folder, {f"flats/f{n}.png": flat_png(n % 256) for n in range(1100)})


def test_spawned_workers_take_part_and_change_no_byte(tmp_path):
    write(big(tmp_path), {"run.py": SPAWNING})
    run = subprocess.run(
        [sys.executable, "run.py", "spawn"], cwd=tmp_path, capture_output=True, timeout=120
    )
    assert (run.stdout.strip(), run.stderr) == (b"2", b"")
    wadpipe.build(tmp_path, tmp_path / "one.wad", jobs=1)
    assert (tmp_path / "out.wad").read_bytes() == (tmp_path / "one.wad").read_bytes()


THREADED = """
import threading
from wadpipe.pipeline.build.workers import can_fork, run_batches

threading.Thread(target=threading.Event().wait, daemon=True).start()
print(can_fork(), run_batches(abs, [-1, -2], 2), can_fork())
"""


def test_a_program_with_threads_is_not_forked_even_after_it_has_spawned():
    said = subprocess.check_output([sys.executable, "-c", THREADED], text=True, timeout=120)
    assert said == "False [1, 2] False\n"


def test_only_a_large_job_starts_workers(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(workers, "_in_parallel", lambda *args: started.append(args[2]) or {})
    write(tmp_path, {f"flats/f{n}.png": flat_png(n) for n in range(200)})
    wadpipe.build(tmp_path, jobs=4)
    assert started == []
    wadpipe.build(big(tmp_path), jobs=4, cache=False)
    assert started == [3]


@pytest.mark.parametrize(("least", "expected"), [(1, [3]), (2**22, [])])
def test_few_workers_check_maps_and_only_large_ones(tmp_path, monkeypatch, least, expected):
    started = []
    monkeypatch.setattr(workers, "_in_parallel", lambda *args: started.append(args[2]) or {})
    monkeypatch.setattr(checking, "can_fork", lambda: True)
    monkeypatch.setattr(checking, "_WORTH_FORKING", least)
    write_wad(tmp_path / "mod.wad", room("MAP01"))
    wadpipe.merge([tmp_path / "mod.wad"], tmp_path / "out.wad", jobs=16)
    assert started == expected


CHECKING = """
import os, sys, time
import wadpipe
from wadpipe.checks.rules.maps.levels import Levels
from wadpipe.pipeline.build import checking

def meet(self, *args, start=Levels.__init__, **options):
    open(f"met/{os.getpid()}", "w").close()
    while len(os.listdir("met")) < int(sys.argv[1]):
        time.sleep(0.01)
    start(self, *args, **options)

checking._WORTH_FORKING, Levels.__init__ = 1, meet
os.makedirs("met", exist_ok=True)
try:
    wadpipe.merge(["mod.wad"], "out.wad", iwad=sys.argv[2], jobs=int(sys.argv[1]))
except wadpipe.WadpipeError as failure:
    for each in failure.diagnostics:
        print(each.rule, repr(each))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the checks fork only on Linux")
def test_forked_checks_find_the_same_in_the_same_order(tmp_path, freedoom2):
    maps = [*room("MAP01", walls="NOSUCH"), *room("MAP02", things=[(9, 9, 0, 4321)])]
    write_wad(tmp_path / "mod.wad", maps)
    forked, alone = (
        subprocess.check_output(
            [sys.executable, "-c", CHECKING, jobs, freedoom2], cwd=tmp_path, text=True, timeout=120
        )
        for jobs in "21"
    )
    assert len(os.listdir(tmp_path / "met")) == 3
    assert forked == alone
    found = {line.split()[0] for line in forked.splitlines()}
    assert found >= {"unknown-texture", "unknown-thing"}
    assert "Spot(" in forked


def die_in_a_worker(parent):
    if os.getpid() != parent:
        os._exit(1)
    time.sleep(0.02)
    return parent


def test_the_share_of_a_worker_that_dies_is_still_done():
    assert workers.run_batches(die_in_a_worker, [os.getpid()] * 6, 2) == [os.getpid()] * 6


@posix_only
def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(tmp_path):
    import pty

    script = "import wadpipe.cli.progress as p, wadpipe.cli as c; p._PATIENCE = 0; c.run()"
    args = [sys.executable, "-c", script, "build", "--no-cache", "--no-check"]
    assert subprocess.run(args, cwd=big(tmp_path), capture_output=True, check=True).stderr == b""
    ours, theirs = pty.openpty()
    with subprocess.Popen(args, cwd=tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    assert b"converting" in shown
    assert b"100%" in shown


@posix_only
def test_ctrl_c_stops_every_process_cleanly(tmp_path):
    script = (
        "import signal, time, wadpipe.pipeline.build.jobs as j, wadpipe.cli as c\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
        "def slow(*_): print(flush=True); time.sleep(60)\n"
        "j._work = slow; c.run()"
    )
    args = [sys.executable, "-c", script, "build", "--jobs", "2", "-o", "out.wad"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    run = subprocess.Popen(args, cwd=big(tmp_path), start_new_session=True, **pipes)
    for _ in range(3 if sys.platform == "linux" else 1):  # with the standby and a worker
        run.stdout.readline()
    os.killpg(run.pid, signal.SIGINT)
    # The pipes close only when the worker has gone too.
    assert run.communicate(timeout=30)[1].strip() == b"stopped"
    assert (run.returncode, (tmp_path / "out.wad").exists()) == (130, False)


def test_a_file_held_open_on_windows_is_overwritten_in_place(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", refuse)
    write(tmp_path, {"a.wad": b"a much longer old file"})
    writing.write_atomically(tmp_path / "a.wad", [b"n", b"ew"])
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.wad", b"new")]


def test_a_full_disk_leaves_the_old_output(tmp_path):
    def chunks():
        yield b"new"
        raise OSError(28, "No space left on device")

    write(tmp_path, {"a.wad": b"old"})
    with pytest.raises(wadpipe.WadpipeError, match="No space"):
        writing.write_atomically(tmp_path / "a.wad", chunks())
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.wad", b"old")]


def test_watching_outlives_errors_and_sees_new_folders(tmp_path):
    write(tmp_path, {"flats/a.png": b"broken"})
    args = [*COMMAND, "build", "--watch", "--no-check", "-o", "out.wad"]
    run = subprocess.Popen(
        args, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )

    def until(words):
        assert any(words in line for line in run.stdout)

    # A missed edit would otherwise leave us reading for ever.
    (alarm := threading.Timer(120, run.kill)).start()
    try:
        until("error[")
        until("watching")
        write(tmp_path, {"flats/a.png": flat_png(1)})
        until("(3 lumps")
        write(tmp_path, {"lumps/deep/b": "b"})
        until("(4 lumps")
        write(tmp_path, {"wadpipe.yaml": "sources: [{flats: flats/c.png}]"})
        until("error[missing-file]")
        write(tmp_path, {"flats/c.png": flat_png(2)})
        until("(3 lumps")
        (tmp_path / "out.wad").unlink()
        until("(3 lumps")
    finally:
        alarm.cancel()
        run.kill()
        run.wait()
    command("build", "--no-cache", "-o", "clean.wad", cwd=tmp_path)
    assert (tmp_path / "out.wad").read_bytes() == (tmp_path / "clean.wad").read_bytes()


STANDING_BY = """
import os, sys, wadpipe
from wadpipe.pipeline.build import standby
if sys.argv[1] == "dies":
    standby.import_converters = lambda: os._exit(1)
wadpipe.build(".", "out.wad", jobs=2, check=False)
print("numpy" in sys.modules)
try:
    os.wait()
except ChildProcessError:
    print("no child is left")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the standby is forked")
@pytest.mark.parametrize(("fate", "parent_converts"), [("lives", False), ("dies", True)])
def test_the_standby_does_a_small_job_or_else_its_parent_does(tmp_path, fate, parent_converts):
    write(tmp_path, {"flats/a.png": flat_png(1), "flats/b.png": flat_png(2)})
    args = [sys.executable, "-c", STANDING_BY, fate]
    run = subprocess.run(args, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == (f"{parent_converts}\nno child is left\n", "")
    wadpipe.build(tmp_path, tmp_path / "one.wad", jobs=1, cache=False)
    assert (tmp_path / "out.wad").read_bytes() == (tmp_path / "one.wad").read_bytes()
