"""Finding that nothing has changed reads no file, and still misses no edit."""

import gc
import os
import time

import pytest

import wadpipe
from support.projects import flat_png
from wadpipe.checks.checked import CheckedMod
from wadpipe.pipeline.build import watching
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import make_flags
from wadpipe.sources import signatures
from wadpipe.sources.inputs import Inputs

windows_only = pytest.mark.skipif(os.name != "nt", reason="asks Windows about its drives")

FILES = {
    "wadpipe.yaml": "iwad: game.wad\nsources: [{folder: .}]\n",
    "flats/лава/goo.png": flat_png(1),
    "lumps/a.txt": "1",
}


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that are opened for their content."""
    names, real = [], Inputs._open

    def spy(self, path, *rest):
        names.append(os.path.basename(path))
        return real(self, path, *rest)

    monkeypatch.setattr(Inputs, "_open", spy)
    return names


def settle(project):
    """Wait until the drive's clock has moved on from the last edit."""
    for path in filter(os.path.isfile, project.folder.rglob("*")):
        deadline = time.monotonic() + 10
        while not signatures.status_of(str(path)).proof():
            assert time.monotonic() < deadline, f"{path} has no change time"
            time.sleep(0.01)


def builder_of(project):
    return Builder(str(project.folder), make_flags(project.output, {"check": False}), 1)


def edit_in_secret(path):
    before = path.stat()
    path.write_bytes(b"2")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_build_with_nothing_to_do_reads_no_input(project, reads):
    settle(project.write(FILES))
    builder_of(project).run()
    assert {"a.txt", "goo.png", "game.wad"} <= set(reads)
    reads.clear()
    assert builder_of(project).run().up_to_date
    assert reads == ["out.wad"]


def test_an_idle_watch_reads_nothing_and_sees_an_edit_that_sends_no_event(
    project, reads, monkeypatch
):
    def wakings(_):
        reads.clear()
        yield from [True] * 3
        assert reads == []
        edit_in_secret(project.folder / "lumps/a.txt")
        yield True

    monkeypatch.setattr(watching, "_wakings", wakings)
    settle(project.write(FILES))
    outcomes = list(watching.watch([builder_of(project)], Builder.run))
    assert [each.up_to_date for each in outcomes] == [False, False]
    watched = project.output.read_bytes()
    wadpipe.build(project.folder, project.output, check=False, cache=False)
    assert watched == project.output.read_bytes()


def test_an_idle_watch_lets_go_of_earlier_builds(project, monkeypatch):
    held = []

    def wakings(_):
        for text in "23":
            project.write({"lumps/a.txt": text})
            yield from (False, True)
            held.append(sum(type(each) is CheckedMod for each in gc.get_objects()))

    monkeypatch.setattr(watching, "_wakings", wakings)
    project.write(FILES)
    builder = Builder(str(project.folder), make_flags(project.output, {}), 1)
    gc.collect()
    before = sum(type(each) is CheckedMod for each in gc.get_objects())
    gc.disable()
    try:
        assert len(list(watching.watch([builder], Builder.run))) == 3
    finally:
        gc.enable()
    assert held == [before, before]


def test_a_file_saved_again_unchanged_is_read_only_once(project, reads):
    settle(project.write(FILES))
    (builder := builder_of(project)).run()
    settle(project.write({"lumps/a.txt": "1"}))
    reads.clear()
    assert [builder.has_changed() for _ in range(3)] == [False] * 3
    assert reads == ["a.txt"]


@pytest.mark.parametrize(
    ("changed", "age", "is_proof"),
    [
        (5_000_000_100, 19_000_000, False),
        (5_000_000_100, 21_000_000, True),
        (5_000_000_100, -(10**12), False),  # a file server's clock is ahead
        (6_000_000_000, 2_000_000_000, False),  # a clock of whole seconds
        (6_000_000_000, 3_000_000_000, True),
        (0, 10**18, False),
    ],
)
def test_a_change_time_is_proof_only_once_its_tick_is_over(changed, age, is_proof):
    status = signatures.Status(os.stat(__file__), changed, 0, changed + age)
    assert (status.proof() is not None) == is_proof


@windows_only
@pytest.mark.parametrize(
    ("question", "answer"),
    [("_file_system", "FAT32"), ("_file_system", "exFAT"), ("_is_local", False)],
)
def test_a_drive_with_no_change_time_is_read_each_time(
    project, reads, monkeypatch, question, answer
):
    settle(project.write(FILES))
    monkeypatch.setattr(f"wadpipe.sources.ntfs.{question}", lambda *_: answer)
    (builder := builder_of(project)).run()
    reads.clear()
    assert not builder.has_changed()
    assert "a.txt" in reads
    edit_in_secret(project.folder / "lumps/a.txt")
    assert builder.has_changed()


@windows_only
def test_a_new_journal_entry_alone_has_the_file_read_again(project, reads, monkeypatch):
    settle(project.write(FILES))
    (builder := builder_of(project)).run()
    reads.clear()
    monkeypatch.setattr("wadpipe.sources.ntfs._journal_entry", lambda _: 1)
    builder.has_changed()
    assert "a.txt" in reads
