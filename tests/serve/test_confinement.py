"""A project from someone else cannot make the page write outside it."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from support.links import link
from support.projects import errors_of, png, write
from support.serving import files_in, offsets_in
from wadpipe import build
from wadpipe.serve.actions import Release
from wadpipe.serve.files import Change, ProjectFiles
from wadpipe.serve.playing import play
from wadpipe.serve.project import Project
from wadpipe.serve.starting import start

THEIRS = {"keep.txt": b"mine"}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.delenv("WADPIPE_CACHE_DIR", raising=False)


def opened(folder, output="out.wad", links=()):
    recipe = f"output: {output}\ntarget: boom\nsources: [folder: src]\n"
    write(folder / "mod", {"wadpipe.yaml": recipe, "src/sprites/wispa0.png": png(9, (8, 12))})
    write(folder / "away", THEIRS)
    for name, target in dict(links).items():
        (folder / "mod" / name).unlink(missing_ok=True)
        link(folder / "mod" / name, folder / target)
    return Project(str(folder / "mod"), lambda *_: None)


@pytest.mark.parametrize(
    ("output", "links"),
    [("../away/a.wad", {}), ("b/a.wad", {"b": "away"}), ("a.wad", {"a.wad": "away/a.wad"})],
)
def test_an_output_outside_is_left_to_build(tmp_path, output, links):
    project = opened(tmp_path, output, links)
    result = project.refresh().written()
    assert files_in(tmp_path / "away") == THEIRS
    assert Path(result.output) == tmp_path / "mod/.wadpipe/a.wad"
    assert "WISPA0" in offsets_in(Path(result.output))
    assert "output-outside" in [each.rule for each in result.diagnostics]
    build(tmp_path / "mod")
    assert "a.wad" in files_in(tmp_path / "away")
    assert Project(project.folder, lambda *_: None).refresh().written().output == result.output


@pytest.mark.parametrize(("output", "rules"), [("a.wad", []), ("../a.wad", ["cannot-edit"])])
def test_a_cache_folder_that_is_a_link_is_not_used(tmp_path, output, rules):
    errors = opened(tmp_path, output, {".wadpipe": "away"}).refresh().errors
    assert [each.rule for each in errors] == rules
    assert files_in(tmp_path / "away") == THEIRS


def test_the_cache_writes_through_no_link(tmp_path):
    opened(tmp_path).refresh()
    names = [f".wadpipe/{x.name}" for x in (tmp_path / "mod/.wadpipe").glob("wadpipe-*")]
    assert names
    opened(tmp_path, links=dict.fromkeys(names, "away/keep.txt")).refresh().written()
    assert files_in(tmp_path / "away") == THEIRS


def test_nor_do_playing_and_releasing(tmp_path):
    links = {"out.play1.deh": "away/keep.txt", "dist/out.zip": "away/new.zip"}
    project = opened(tmp_path, links=links)
    errors = errors_of(play, project, None, None, print)
    errors += errors_of(Release("", "", "").run, SimpleNamespace(project=project))
    assert [each.rule for each in errors] == ["cannot-edit", "cannot-edit"]
    assert files_in(tmp_path / "away") == THEIRS


@pytest.mark.parametrize("name", ["src", "src/sounds"])
def test_nor_does_starting_a_project(tmp_path, name):
    write(tmp_path / "away", THEIRS)
    link(tmp_path / "mod" / name, tmp_path / "away")
    errors = errors_of(start, str(tmp_path / "mod"), "", "vanilla")
    assert [each.rule for each in errors] == ["cannot-edit"]
    assert files_in(tmp_path / "away") == THEIRS


def test_hundreds_of_replaced_files_can_be_brought_back(tmp_path):
    files = ProjectFiles(str(write(tmp_path, {"a": b"0"})))
    for number in range(250):
        files.do("", [Change(str(tmp_path / "a"), b"%d" % number, b"%d" % (number + 1))])
    while (tmp_path / "a").read_bytes() != b"0":
        files.undo()
    assert [each.rule for each in errors_of(files.undo)] == ["cannot-edit"]
