"""`wadpipe explain`, and the line that points to it."""

import pytest

from support.cli import wadpipe
from support.projects import write
from wadpipe.cli.explain import entry
from wadpipe.model.rules import RULES


@pytest.mark.parametrize(
    "typed", ["medusa", "MEDUSA", "error[medusa]:", "error[medusa]: set [64, 64]\n  --> a[1].wad"]
)
def test_a_name_is_taken_as_people_type_or_paste_it(typed):
    said = " ".join(wadpipe("explain", typed).stdout.split())
    assert said.startswith("medusa A line between two sectors shows a middle texture whose patches")
    assert "What to do: Redraw the texture" in said
    assert "an error for `vanilla`; a warning for `limit-removing`; not reported for `boom`" in said


def test_a_misspelt_name_gets_the_nearest():
    assert "did you mean `medusa`?" in wadpipe("explain", "meduza", status=2).stderr


def test_with_no_name_it_lists_them_all():
    assert wadpipe("explain").stdout.split() == sorted(RULES)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("missing-file", "does not take it"),
        ("lossy-map", "builds in spite of it"),
        ("guessed-offset", "lets its warning pass"),
        ("flat-size", "builds in spite of it"),  # a warning of the checks, but an error to convert
    ],
)
def test_an_entry_says_what_allowing_does(name, words):
    assert words in entry(RULES[name])[-1]


def test_only_a_failed_run_points_to_it(tmp_path):
    failed = wadpipe("ls", "absent.wad", cwd=tmp_path, status=1).stderr
    assert failed.splitlines()[-1] == "to learn more, run `wadpipe explain missing-file`"
    write(tmp_path, {"1.wad": [("A", b"1")], "2.wad": [("A", b"2")]})
    warned = wadpipe("merge", "1.wad", "2.wad", "-o", "out.wad", cwd=tmp_path).stderr
    assert "warning[conflict]" in warned
    assert "explain" not in warned
