"""A release's /idgames text, and what becomes of the version before."""

import shutil
import struct
import zipfile
from pathlib import Path

import pytest

import wadpipe
from support import judges, wads
from support.projects import errors_of, write

STORED = Path(__file__).parents[2] / "released"


@pytest.fixture
def release(tmp_path):
    write(tmp_path, {"a.wad": wads.room()})

    def make(keys, sources="sources: [{wad: a.wad}]"):
        write(tmp_path, {"wadpipe.yaml": f"output: m.wad\n{sources}\n{keys}"})
        return wadpipe.release(tmp_path, tmp_path / "dist", iwad=judges.iwad())

    return make


def text_of(made):
    with zipfile.ZipFile(made.output) as archive:
        return archive.read("m.txt").decode()


def fields_of(made):
    rows = (line.partition(":") for line in text_of(made).splitlines())
    return {label.strip(): value.strip() for label, colon, value in rows if colon}


def test_the_text_has_the_whole_template_in_its_order(release):
    template = """Archive Maintainer|Update to|Advanced engine needed|Primary purpose|Title|Filename
    |Release date|Author|Email Address|Other Files By Author|Misc. Author Info|Description
    |Additional Credits to|* What is included *|New levels|Sounds|Music|Graphics|Dehacked/BEX Patch
    |Demos|Other|Other files required|* Play Information *|Game|Map #|Single Player
    |Cooperative 2-4 Player|Deathmatch 2-4 Player|Other game styles|Difficulty Settings
    |* Construction *|Base|Build Time|Editor(s) used|Known Bugs|May Not Run With|Tested With
    |* Copyright / Permissions *|* Where to get the file that this text file describes *|The Usual
    |Web sites|FTP sites"""
    labels = [label.strip() for label in template.split("|")]
    found = [line.partition(":")[0].strip() for line in text_of(release("")).splitlines()]
    assert [label for label in found if label in labels] == labels


def test_the_author_fills_in_the_rest(release):
    site = "https://example.org/" + "long/" * 20
    fields = f"{{editors used: Yadex, Game: TNT, Web sites: '{site}', Chat: '#kiln'}}"
    made = release(f'release: {{permissions: "Share it.\\n\\nCredit me.", fields: {fields}}}')
    expected = {"Editor(s) used": "Yadex", "Game": "TNT", "Web sites": site, "Chat": "#kiln"}
    assert fields_of(made).items() >= expected.items()
    assert "Permissions *\r\n\r\nShare it.\r\n\r\nCredit me.\r\n=" in text_of(made)


@pytest.mark.parametrize(("name", "fix"), [("Known Bug", "`Known Bugs`"), ("Version", "`version`")])
def test_a_slip_in_a_fields_name_is_caught(release, name, fix):
    (found,) = errors_of(release, f"release: {{fields: {{{name}: x}}}}")
    assert fix in found.fix


@pytest.mark.parametrize(("flags", "expected"), [(7, "Not implemented"), (4, "Yes")])
def test_skill_settings_are_read_from_the_things(release, tmp_path, flags, expected):
    things = struct.pack("<10h", 64, 256, 0, 1, 7, 200, 200, 0, 3001, flags)
    write(tmp_path, {"a.wad": wads.room(THINGS=things)})
    assert fields_of(release(""))["Difficulty Settings"] == expected


@pytest.mark.parametrize(
    ("keys", "own", "expected"),
    [
        ("complevel: boom", [], "Boom-compatible (complevel 9)"),
        ("target: boom", [("COMPLVL", b"mbf")], "MBF-compatible (complevel 11)"),
        ("target: boom", [], "Boom-compatible (MBF21)"),
        ("complevel: vanilla", [], "No (vanilla compatible)"),
        ("complevel: boom\ntarget: zdoom", [], "ZDoom family"),
        ("complevel: id24", [], "ID24-compatible"),
    ],
)
def test_the_engine_follows_the_complevel(release, tmp_path, keys, own, expected):
    write(tmp_path, {"a.wad": [*wads.room(), *own]})
    made = release(keys)
    assert fields_of(made)["Advanced engine needed"] == expected
    with zipfile.ZipFile(made.output) as archive:
        assert (b"GAMECONF" in archive.read("m.wad")) == ("id24" in keys)


def test_a_list_of_levels_keeps_its_accents(release):
    made = release("target: boom", "levels: [{wad: a.wad, title: Café, author: Zoë}]")
    assert fields_of(made)["MAP01"] == "Café, by Zoë"


def test_only_another_version_is_kept_and_no_kept_zip_is_lost(release, tmp_path):
    def step(settings):
        made = release(f"release: {{{settings}}}")
        return made.kept and Path(made.kept).name, Path(made.output).read_bytes()

    steps = [
        *map(step, ("title: A", "version: 1.10", "version: 1.10, title: B", "version: ../rc 2")),
        *map(step, ("version: 1.10, title: C", "version: 2")),
    ]
    names = [None, "m-unversioned.zip", None, "m-1.10.zip", "m-.._rc_2.zip", "m-1.10-2.zip"]
    assert [name for name, _ in steps] == names
    held = {path.name: path.read_bytes() for path in (tmp_path / "dist").iterdir()}
    expected = {name: data for name, (_, data) in zip([*names[1:], "m.zip"], steps, strict=True)}
    del expected[None]
    assert held == expected


def test_a_release_that_fails_keeps_nothing(release, tmp_path):
    release("release: {version: 1}")
    errors_of(release, "release: {version: 2, files: [absent.txt]}")
    assert [path.name for path in (tmp_path / "dist").iterdir()] == ["m.zip"]


def test_a_stored_release_is_kept_by_the_version_in_its_text(tmp_path):
    project = shutil.copytree(STORED / "project", tmp_path / "project")
    shutil.copy(STORED / "stored.zip", tmp_path)
    assert wadpipe.release(project, tmp_path).kept is None
    shutil.copy(STORED / "stored.zip", tmp_path)
    write(
        project, {"next.yaml": "extends: wadpipe.yaml\noutput: stored.wad\nrelease: {version: 9}"}
    )
    kept = Path(wadpipe.release(project / "next.yaml", tmp_path).kept)
    assert (kept.name, kept.read_bytes()) == (
        "stored-1.0.zip",
        (STORED / "stored.zip").read_bytes(),
    )
    changes = wadpipe.diff(kept, tmp_path / "stored.zip").changes
    assert [(x.kind, x.name) for x in changes] == [("files", "stored.txt")]


def test_verify_says_how_a_stored_text_differs(tmp_path):
    project = shutil.copytree(STORED / "project", tmp_path / "project")
    verdict = wadpipe.verify(STORED / "stored.zip", project)
    assert verdict.same
    assert "only the rebuild's stored.txt has Archive Maintainer" in verdict.causes[1]
    write(project, {"next.yaml": "extends: wadpipe.yaml\nrelease: {version: 9}"})
    verdict = wadpipe.verify(STORED / "stored.zip", project / "next.yaml")
    assert "stored.txt differs in `Version`" in verdict.differences
