"""What version 0.1.0 promised and stored. Its own commit made the files here: never edit them."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import wadpipe
from support import interface
from support.cli import wadpipe as command

HERE = Path(__file__).parent
RULES = [line.split() for line in (HERE / "rules.txt").read_text("utf-8").splitlines()]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(HERE / "project", tmp_path / "project")


def test_flags_recipe_keys_json_fields_and_the_api_are_all_still_there(tmp_path):
    released = (HERE / "interface.txt").read_text("utf-8").splitlines()
    assert len(released) > 600
    # That default is now None, which means vanilla for all that 0.1.0 could check.
    respelled = ["api check has target as 'vanilla' by default"]
    assert sorted(set(released) - interface.promises(tmp_path)) == respelled


def test_no_rule_has_lost_its_name():
    assert {name for name, *_ in RULES} - interface.spelled_in_source() == set()


def test_each_rule_that_could_be_allowed_still_can(stored):
    allowed = [name for name, *allowable in RULES if allowable]
    assert wadpipe.build(stored, allow=allowed).lumps > 20


def test_a_stored_recipe_builds_the_same_wad(stored):
    with zipfile.ZipFile(HERE / "stored.zip") as release:
        assert Path(wadpipe.build(stored).output).read_bytes() == release.read("stored.wad")


def test_a_stored_release_verifies(stored):
    assert "verified" in command("verify", HERE / "stored.zip", stored).stdout


def test_a_stored_manifest_is_read_whole(stored):
    with zipfile.ZipFile(HERE / "stored.zip") as release:
        inputs = json.loads(release.read("manifest.json"))["inputs"]
    assert "art/plank.png" in inputs
    shutil.copy(stored / "art/pause.png", stored / "art/plank.png")
    said = command("verify", HERE / "stored.zip", stored, status=1).stdout
    assert [x for x in said.splitlines() if x.startswith("input")] == [
        "input art/plank.png differs"
    ]


def test_a_bad_target_is_caught_as_it_was(stored):
    with pytest.raises(ValueError, match="dos"):
        wadpipe.check(stored / "pack.wad", target="dos")
    with pytest.raises(ValueError, match="no WADs"):
        wadpipe.check([])
    with pytest.raises(wadpipe.WadpipeError, match="dos"):
        wadpipe.merge([stored / "pack.wad"], stored / "out.wad", target="dos")
    with pytest.raises(wadpipe.WadpipeError, match="dos"):
        wadpipe.build(stored, target="dos")
