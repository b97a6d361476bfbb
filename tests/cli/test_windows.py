"""Arguments, names and pipes as Windows has them."""

import os
import subprocess
import sys

import click
import pytest

from support import wads
from support.cli import COMMAND, wadpipe
from support.projects import errors_of, names, write
from wadpipe.cli import build, diff, init, merge, windows
from wadpipe.pipeline.writing import windows_fault

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this fault")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    packs = {f"packs[1]/{name}.wad": [(name.upper(), b"x")] for name in ("c", "_d", "B", "a")}
    return write(tmp_path, {**packs, "keep1.wad": b"mine", "-x.pk3": b"", "mod v/lumps/v": "v"})


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        (merge, "packs[1]/?.wad -o *.wad", "packs[1]/a.wad packs[1]/B.wad packs[1]/c.wad -o *.wad"),
        (merge, "--json k*.wad --output=k*.wad", "--json keep1.wad --output=k*.wad"),
        (merge, "keep[1].wad ~ %PATH% $PATH", "keep[1].wad ~ %PATH% $PATH"),
        (merge, "*.pk3 --iwad k*", "./-x.pk3 --iwad keep1.wad"),
        (diff, "--html k* k* **/_*", "--html k* keep1.wad packs[1]/_d.wad"),
        (build, "pack*", "packs[1]"),
        (init, "pack*", "pack*"),
    ],
)
def test_only_stars_and_question_marks_expand_and_only_in_inputs(here, command, given, expected):
    words = windows.expand_inputs(command.command, given.split())
    assert [word.replace(os.sep, "/") for word in words] == expected.split()


def test_a_pattern_must_match_and_an_option_takes_one_match(here):
    [found] = errors_of(windows.expand_inputs, merge.command, ["no*.wad"])
    assert (found.rule, found.where) == ("missing-file", "no*.wad")
    with pytest.raises(click.UsageError, match="matches 4"):
        windows.expand_inputs(merge.command, ["--iwad", "p*/*"])


@windows_only
def test_the_command_expands_inputs_and_leaves_brackets(here):
    wadpipe("merge", r"packs[1]\*.wad", "-o", "keep[1].wad")
    assert names(wads.read_wad(here / "keep[1].wad")) == ["A", "B", "C", "_D"]
    assert (here / "keep1.wad").read_bytes() == b"mine"
    write(here, {"mod [v2]/lumps/v2": "2"})
    wadpipe("build", "mod [v2]", "-o", "%OS%.wad")
    assert names(wads.read_wad(here / "%OS%.wad")) == ["V2"]
    assert "no file matches" in wadpipe("ls", "no*.wad", status=1).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r'build "C:\mod\"', ["build", "C:\\mod\\"]),
        (r'"C:\my mod\" -o "a b\c.wad"  --json', ["C:\\my mod\\", "-o", r"a b\c.wad", "--json"]),
        (r'"a\" "" --iwad="b c\d"', ["a\\", "", r"--iwad=b c\d"]),
        (r'a\" "b c\"" d', ["a\\", "b c\\", "d"]),  # as a script passes the stray quote on
    ],
)
def test_a_backslash_does_not_escape_a_closing_quote(line, words):
    assert windows.split(line) == words


@windows_only
def test_a_quoted_folder_may_end_in_a_backslash(here):
    line = rf'{subprocess.list2cmdline(COMMAND)} build "{here}\mod v\" -o "my out.wad"'
    subprocess.run(line, capture_output=True, check=True)
    assert wads.read_wad(here / "my out.wad") == [("V", b"v")]


@pytest.mark.parametrize(
    "path",
    [
        *("con.wad", "NUL", r"C:\a\Aux.tar.wad", "prn/a.wad", "com1 .wad", "LPT².wad", "conout$"),
        *("a:b/../cd:e.wad", "what?.wad", "a|b", 'a"', "a\tb", "out.wad.", "dir /a.wad"),
    ],
)
def test_names_that_windows_cannot_hold(path):
    assert windows_fault(path)


@pytest.mark.parametrize(
    "path", [r"C:\a.wad", r"\\?\C:\a.wad", r"\\host\c$\a", r"..\.\console.wad", "com10", "a.con"]
)
def test_names_that_windows_can_hold(path):
    assert windows_fault(path) is None


@windows_only
@pytest.mark.parametrize(
    "line", ["build -o con.wad", "build -o out:x.wad", "init aux", "extract a -o nul"]
)
def test_such_a_name_is_not_blamed_on_the_disk(tmp_path, line):
    said = wadpipe(*line.split(), cwd=write(tmp_path, {"lumps/a": "a"}), status=1).stderr
    assert "Windows" in said
    assert "full" not in said
    assert os.listdir(tmp_path) == ["lumps"]


def test_a_name_may_start_with_a_tilde(here):
    wadpipe("build", "mod v", "-o", "~keep.wad")
    wadpipe("merge", "~keep.wad", "-o", "out.wad")
    assert wads.read_wad(here / "~keep.wad") == wads.read_wad(here / "out.wad") == [("V", b"v")]


@windows_only
def test_a_pipe_gets_every_letter(here):
    said = wadpipe("build", "mod v", "-o", "мод日本.wad", env={"PYTHONUTF8": "0"}).stdout
    assert "wrote мод日本.wad" in said
    assert "мод.wad" in wadpipe("ls", "мод.wad", env={"PYTHONUTF8": "0"}, status=1).stderr
