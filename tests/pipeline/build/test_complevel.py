"""`complevel` at the top of a recipe."""

import json
import zipfile

import pytest

import wadpipe
from support import engine, judges, wads
from support.projects import Project, errors_of


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).write({"a.wad": [("X", b"1")], "old.wad": [("COMPLVL", b"mbf21\n")]})


def complvls(lumps):
    return [data for name, data in lumps if name == "COMPLVL"]


@pytest.mark.parametrize(
    ("keys", "target"),
    [
        ("complevel: vanilla", "vanilla"),
        ("complevel: vanilla\ntarget: boom", "boom"),
        ("complevel: boom", "boom"),
        ("complevel: id24", "boom"),
        ("complevel: mbf21\ntarget: zdoom", "zdoom"),
    ],
)
def test_it_writes_complvl_and_chooses_a_target(project, keys, target):
    lumps = project.build(f"sources: [{{wad: a.wad}}]\n{keys}")
    assert complvls(lumps) == [keys.split()[1].encode()]
    assert (project.result.target, project.rules()) == (target, [])


def test_a_pk3_stays_for_zdoom(project):
    project.write({"wadpipe.yaml": "complevel: mbf\nsources: [{wad: old.wad}]"})
    result = wadpipe.build(project.folder, project.folder / "out.pk3", check=False)
    with zipfile.ZipFile(result.output) as archive:
        assert [archive.read(x) for x in archive.namelist() if "complvl" in x.lower()] == [b"mbf"]
    assert result.target == "zdoom"


def test_a_target_without_those_rules_is_refused(project):
    recipe = "complevel: boom\nsources: [{wad: a.wad}]"
    (found,) = errors_of(project.build, recipe, target="limit-removing")
    assert (found.rule, found.remedies[0].value) == ("bad-recipe", "boom")


@pytest.mark.parametrize(
    ("level", "source", "warned"),
    [("boom", "", ["other-complvl"]), ("mbf21", "", []), ("boom", ", exclude: COMPLVL", [])],
)
def test_it_replaces_a_sources_own(project, level, source, warned):
    recipe = f"complevel: {level}\nconflicts: first\nsources: [{{wad: old.wad{source}}}]"
    assert complvls(project.build(recipe)) == [level.encode()]
    assert project.rules() == warned


def test_id24_gets_a_gameconf_unless_a_source_has_one(project):
    recipe = "complevel: id24\nrelease: {title: Kiln, version: '1.1'}\nsources: [{wad: a.wad}]"
    data = json.loads(dict(project.build(recipe))["GAMECONF"])["data"]
    said = {key: value for key, value in data.items() if value}
    assert said == {"title": "Kiln", "version": "1.1", "executable": "id24"}
    assert [x.rule for x in wadpipe.check(project.output, target="boom")] == ["no-iwad"]
    own = b'{"type": "gameconf", "data": {"executable": "odd"}}'
    assert dict(project.write({"a.wad": [("GAMECONF", own)]}).build(recipe))["GAMECONF"] == own


def test_dsda_doom_takes_the_level(project):
    project.write({"a.wad": wads.room()})
    project.build("complevel: mbf\nsources: [{wad: a.wad}]", iwad=judges.iwad(), check=True)
    assert "COMPLVL lump: 11" in engine.dsda("-file", project.output).output
