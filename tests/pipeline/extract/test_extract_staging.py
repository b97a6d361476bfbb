"""An extraction gives all of its files or none, wherever it is stopped."""

import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import wadpipe
from support.wads import flat, ranged, read_wad, write_wad
from wadpipe import WadpipeError
from wadpipe.pipeline.extract import job as extracting
from wadpipe.pipeline.extract import staging as extract_staging

LUMPS = [("A", b"a"), ("B", b"b"), *ranged("FF", [("ASH", flat(1))])]
WHOLE = ["flats", "flats/ash.png", "lumps", "lumps/a.lmp", "lumps/b.lmp", "wadpipe.yaml"]


class Killed(BaseException):
    pass


@pytest.fixture
def wad(tmp_path):
    return write_wad(tmp_path / "in.wad", LUMPS)


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def stop(wad, output, step, *, tidily=False):
    """Stop before that write or move; as a kill does, unless `tidily`. False if it finished."""
    steps = count()
    with pytest.MonkeyPatch.context() as patch:

        def dead(*_, **__):
            raise Killed

        def stopping(real):
            def call(*args):
                if next(steps) != step:
                    return real(*args)
                if not tidily:
                    patch.setattr(shutil, "rmtree", dead)
                    patch.setattr(extract_staging, "_clear", dead)
                raise Killed

            return call

        patch.setattr(extracting, "_save", stopping(extracting._save))
        patch.setattr(os, "replace", stopping(os.replace))
        try:
            wadpipe.extract(wad, output)
        except Killed:
            return True
    return False


def target(home, kind, monkeypatch):
    """What to pass as the output, and the folder that is then filled."""
    (home if kind == "new" else home / "out").mkdir(parents=True)
    if kind == "current":
        monkeypatch.chdir(home / "out")
        return Path(), home / "out"
    if kind != "link":
        return home / "out", home / "out"
    link = home.with_suffix(".link")
    try:
        link.symlink_to(home / "out", target_is_directory=True)
        link.readlink()  # Wine reports success, and makes nothing
    except OSError:
        pytest.skip("links cannot be made here")
    return link, home / "out"


@pytest.mark.parametrize("kind", ["new", "empty", "current", "link"])
def test_a_kill_at_any_step_leaves_no_part_that_builds_or_blocks(tmp_path, wad, monkeypatch, kind):
    for step in count():
        home = tmp_path / str(step)
        output, folder = target(home, kind, monkeypatch)
        if not stop(wad, output, step):
            break
        assert stop(wad, output, step)
        assert folder.exists() == (kind != "new")
        [stage] = home.rglob(".wadpipe-*")  # the second run has removed the first's
        for left in [folder] if tree(stage) == WHOLE else [folder, stage]:
            with pytest.raises(WadpipeError):
                wadpipe.build(left, cache=False)
        wadpipe.extract(wad, output)
        assert (os.listdir(home), tree(output)) == (["out"], WHOLE)
    assert step >= 5
    wadpipe.build(output, output=tmp_path / "again.wad", cache=False)
    assert read_wad(tmp_path / "again.wad")[:2] == LUMPS[:2]


@pytest.mark.parametrize("step", range(7))
def test_ctrl_c_leaves_an_empty_folder_empty(tmp_path, wad, step):
    (tmp_path / "out").mkdir()
    assert stop(wad, tmp_path / "out", step, tidily=True)
    assert tree(tmp_path) == ["in.wad", "out"]


def test_a_process_that_dies_can_be_run_again(tmp_path, wad):
    script = (
        "import os, wadpipe; os.replace = lambda *_: os._exit(9); wadpipe.extract('in.wad', 'o')"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (run.returncode, (tmp_path / "o").exists()) == (9, False)
    wadpipe.extract(wad, tmp_path / "o")
    assert sorted(os.listdir(tmp_path)) == ["in.wad", "o"]


@pytest.mark.parametrize("name", ["notes.txt", "lumps/mine.lmp", "lumps/a.lmp"])
def test_work_done_among_the_remains_is_kept(tmp_path, wad, name):
    (out := tmp_path / "out").mkdir()
    assert stop(wad, out, 6)
    with pytest.raises(WadpipeError, match="did not finish"):
        wadpipe.build(out, cache=False)
    (out / name).write_bytes(b"mine")
    os.utime(out / name, (later := (out / "wadpipe.yaml").stat().st_mtime + 60, later))
    before = tree(out)
    with pytest.raises(WadpipeError, match="not empty"):
        wadpipe.extract(wad, out)
    assert tree(out) == before


def test_remains_for_another_folder_go_once_they_are_old(tmp_path, wad):
    assert stop(wad, tmp_path / "a", 1)
    [stage] = tmp_path.glob(".wadpipe-*")
    wadpipe.extract(wad, tmp_path / "b")
    assert stage.exists()
    os.utime(stage, (1e9, 1e9))
    wadpipe.extract(wad, tmp_path / "c")
    assert sorted(os.listdir(tmp_path)) == ["b", "c", "in.wad"]


def test_a_run_whose_files_were_swept_away_publishes_nothing(tmp_path):
    out = str(tmp_path / "out")
    with extract_staging.staging(out) as first, extract_staging.staging(out):
        (first / "lumps").mkdir(parents=True)
        with pytest.raises(FileNotFoundError):
            extract_staging.publish(first, out, [], b"")
    assert tree(tmp_path) == []


def test_a_passing_lock_is_waited_for(tmp_path, wad, monkeypatch):
    def locked(*_):
        monkeypatch.undo()
        raise PermissionError

    monkeypatch.setattr(os, "replace", locked)
    wadpipe.extract(wad, tmp_path / "out")
    assert tree(tmp_path / "out") == WHOLE
