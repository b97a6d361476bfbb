"""No recipe of one `build` overwrites another's output or sources."""

import os

import pytest

from support import wads
from support.cli import wadpipe
from support.projects import errors_of, write
from wadpipe.pipeline.build.batch import builders_for
from wadpipe.pipeline.build.flags import Flags


def recipe(output, source):
    return f"{{output: {output}, sources: [{source}]}}"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a.lmp": "a", "b.lmp": "b", "a.yaml": recipe("out/x.wad", "{lumps: a.lmp}")}
    return write(tmp_path, files)


@pytest.mark.parametrize("spelling", ["out/x.wad", "./out/../out/x.wad", "link/x.wad", "OUT/X.wad"])
def test_two_recipes_with_one_output_write_nothing(here, spelling):
    write(here, {"b.yaml": recipe(spelling, "{lumps: b.lmp}"), "out/x.wad": b"old"})
    if "link" in spelling:
        if os.name == "nt":
            pytest.skip("Windows lets only administrators make links")
        os.symlink("out", "link")
    if not os.path.exists(spelling):
        pytest.skip("letter case tells files apart on this disk")
    assert "error[same-output]" in wadpipe("build", "a.yaml", "b.yaml", status=1).stderr
    assert (here / "out/x.wad").read_bytes() == b"old"


def test_an_up_to_date_output_is_safe_too_and_other_recipes_are_built(here):
    wadpipe("build", "a.yaml")
    write(here, {"b.yaml": recipe("out/x.wad", "{lumps: b.lmp}"), "c/lumps/c": "c"})
    wadpipe("build", "b.yaml", "a.yaml", "absent.yaml", "c", status=1)
    assert wads.read_wad(here / "out/x.wad") == [("A", b"a")]
    assert wads.read_wad(here / "c/build/c.wad") == [("C", b"c")]


def test_one_recipe_may_be_named_twice(here):
    wadpipe("build", "a.yaml", here / "a.yaml", "--no-cache")
    assert wads.read_wad(here / "out/x.wad") == [("A", b"a")]


@pytest.mark.parametrize(
    ("order", "output"), [("ab", "b.lmp"), ("ab", "b.yaml"), ("ba", "b.lmp"), ("ba", "mine.wad")]
)
def test_another_recipes_source_is_not_overwritten(here, order, output):
    write(here, {"a.yaml": recipe(output, "{lumps: a.lmp}"), "mine.wad": [("MINE", b"m")]})
    write(here, {"b.yaml": recipe("y.wad", "{lumps: b.lmp}, {wad: mine.wad}")})
    before = (here / output).read_bytes()
    said = wadpipe("build", *(f"{x}.yaml" for x in order), status=1).stderr
    assert "error[output-is-input]" in said
    assert (here / output).read_bytes() == before


def test_one_recipe_may_feed_another(here):
    write(here, {"b.yaml": recipe("y.wad", "{wad: out/x.wad}")})
    for data, flags in [(b"1", ["--no-cache"]), (b"2", ["--no-cache"]), (b"3", [])]:
        write(here, {"a.lmp": data})
        wadpipe("build", "a.yaml", "b.yaml", *flags)
        assert wads.read_wad(here / "y.wad") == [("A", data)]
    write(here, {"a.lmp": b"4"})
    wadpipe("build", "b.yaml", "a.yaml")
    assert wads.read_wad(here / "out/x.wad") == [("A", b"4")]


def test_a_clash_may_begin_and_end_while_watching(here):
    write(here, {"b.yaml": recipe("y.wad", "{lumps: b.lmp}")})
    a, b = builders_for(["a.yaml", "b.yaml"], Flags(), 1, cache=True)
    assert [a.run().lumps, b.run().lumps] == [1, 1]
    write(here, {"b.yaml": recipe("out/x.wad", "{lumps: b.lmp}")})
    assert [each.rule for each in errors_of(b.run)] == ["same-output"]
    assert wads.read_wad(here / "out/x.wad") == [("A", b"a")]
    assert not b.has_changed()
    write(here, {"a.yaml": recipe("z.wad", "{lumps: a.lmp}")})
    a.run()
    assert b.has_changed()
    b.run()
    assert wads.read_wad(here / "out/x.wad") == [("B", b"b")]
