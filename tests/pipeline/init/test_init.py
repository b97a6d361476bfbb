import json
import re

import pytest
import yaml

from support import engine, wads
from support.cli import wadpipe


def contents(folder):
    return {
        x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*") if x.is_file()
    }


def test_a_new_project_builds_without_a_warning_and_plays_to_its_exit(tmp_path):
    said = wadpipe("init", "my mod", cwd=tmp_path).stdout
    assert said.splitlines()[-1] == 'next: wadpipe build "my mod"'
    assert "warning" not in wadpipe("build", "my mod", cwd=tmp_path).stderr
    tics = bytes([50, 0, 0, 0]) * 60 + engine.USE + engine.IDLE * 3
    run = engine.chocolate(
        "-file", tmp_path / "my mod/build/my-mod.wad", "-statdump", "-", tics=tics
    )
    assert run.ok, run.output
    assert "Statistics captured for 1 level" in run.output


def test_the_recipe_fits_its_schema_with_and_without_the_commented_keys(tmp_path):
    jsonschema = pytest.importorskip("jsonschema")
    wadpipe("init", cwd=tmp_path)
    text = (tmp_path / "wadpipe.yaml").read_text("utf-8")
    named = re.match(r"# yaml-language-server: \$schema=(.+)", text)[1]
    schema = json.loads((tmp_path / named).read_text("utf-8"))
    jsonschema.validate(yaml.safe_load(text), schema)
    whole = yaml.safe_load(re.sub(r"(?m)# (?=[ -]*[\w/.*]+:( |$))", "", text))
    assert {"iwad", "release"} < set(whole)
    assert [set(x) for x in whole["sources"]] == [{"folder", "options"}, {"wad", "only", "prune"}]
    jsonschema.validate(whole, schema)
    assert (tmp_path / ".gitignore").read_text("utf-8").split() == ["build/", "dist/", ".wadpipe/"]
    assert "* -text" in (tmp_path / ".gitattributes").read_text("utf-8").splitlines()


@pytest.mark.parametrize("name", ["wadpipe.yaml", "wadpipe.yml", "WADINFO.TXT"])
def test_an_existing_project_is_left_alone(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    assert "project-exists" in wadpipe("init", tmp_path, status=1).stderr
    assert contents(tmp_path) == {name: b"mine"}


def test_an_existing_file_is_kept(tmp_path):
    (tmp_path / ".gitignore").write_bytes(b"mine")
    assert "kept the existing .gitignore" in wadpipe("init", cwd=tmp_path).stdout
    assert contents(tmp_path)[".gitignore"] == b"mine"


@pytest.mark.parametrize("art", ["Lumps", "src/lumps"])
def test_a_folder_with_art_gets_a_recipe_for_just_that_art(tmp_path, art):
    (tmp_path / art).mkdir(parents=True)
    (tmp_path / art / "notes.lmp").write_bytes(b"mine")
    wadpipe("init", tmp_path)
    wadpipe("build", tmp_path, "-o", tmp_path / "out.wad")
    assert wads.read_wad(tmp_path / "out.wad") == [("NOTES", b"mine")]


@pytest.mark.parametrize(("file", "folder"), [("taken", "taken"), ("src", ".")])
def test_a_file_in_the_way_is_an_error_that_leaves_nothing_behind(tmp_path, file, folder):
    (tmp_path / file).write_bytes(b"mine")
    assert file in wadpipe("init", folder, cwd=tmp_path, status=1).stderr
    assert contents(tmp_path) == {file: b"mine"}
