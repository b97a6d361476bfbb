"""A dropped file goes where the build finds it, and replaces nothing unasked."""

import os

import pytest

from support import wads
from support.projects import errors_of, flat_png, png, write
from support.serving import files_in
from wadpipe.serve.dropping import Drop, add_file
from wadpipe.serve.project import Project

RECIPE = "output: out.wad\nsources:\n  - folder: src\n"


def opened(folder, files):
    return Project(str(write(folder, files)), lambda *_: None)


def drop(project, name, data=None, kind="graphics", may_replace=False):
    path = add_file(project, kind, name, data or png(5), may_replace=may_replace)
    return path.replace(os.sep, "/")


def test_a_file_goes_into_the_folder_of_its_kind_however_that_is_spelled(tmp_path):
    project = opened(tmp_path, {"wadpipe.yaml": RECIPE, "src/Graphics/a.png": png(1)})
    assert drop(project, "b.png") == "src/Graphics/b.png"
    assert drop(project, "c.png", flat_png(1), "flats") == "src/flats/c.png"
    assert {"A", "B", "C"} <= dict(wads.read_wad(tmp_path / "out.wad")).keys()
    assert project.files.undo() == "adding c.png"
    assert not (tmp_path / "src/flats/c.png").exists()


@pytest.mark.parametrize("old", ["a.png", "A.PNG", "a.bmp", "deep/a.png", "deep/a.gif"])
def test_a_file_for_the_same_lump_is_replaced_only_when_asked_and_comes_back(tmp_path, old):
    project = opened(tmp_path, {"wadpipe.yaml": RECIPE, f"src/graphics/{old}": png(1)})
    before = files_in(tmp_path / "src")
    assert [x.rule for x in errors_of(drop, project, "a.png")] == ["output-exists"]
    assert files_in(tmp_path / "src") == before
    drop(project, "a.png", may_replace=True)
    assert list(files_in(tmp_path / "src").values()) == [png(5)]
    project.files.undo()
    assert files_in(tmp_path / "src") == before


def test_undo_leaves_a_file_that_has_been_painted_over_since(tmp_path):
    project = opened(tmp_path, {"wadpipe.yaml": RECIPE, "src/graphics/a.png": png(1)})
    drop(project, "b.png")
    write(tmp_path, {"src/graphics/b.png": png(6)})
    assert "edited since" in errors_of(project.files.undo)[0].what
    assert (tmp_path / "src/graphics/b.png").read_bytes() == png(6)


def test_with_no_folder_in_the_project_the_recipe_gets_one(tmp_path):
    recipe = "sources:\n  - folder: ../common  # shared\n"
    write(tmp_path, {"common/graphics/a.png": png(1)})
    project = opened(tmp_path / "mod", {"wadpipe.yaml": recipe})
    assert drop(project, "a.png") == "added/graphics/a.png"
    assert drop(project, "b.png") == "added/graphics/b.png"
    assert (tmp_path / "mod/wadpipe.yaml").read_text() == recipe + "  - folder: added\n"
    assert files_in(tmp_path / "common") == {"graphics/a.png": png(1)}


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("../a.png", "cannot-edit"),
        ("..\\a.png", "cannot-edit"),
        ("a\0.png", "cannot-edit"),
        ("c:b.png", "bad-name"),
        ("nul.png", "bad-name"),
        (".b.png", "bad-name"),
        ("my long name.png", "bad-name"),
        ("b.wav", "unknown-file"),
        ("", "unknown-file"),
        ("skip.png", "cannot-edit"),
    ],
)
def test_a_file_that_would_not_be_built_is_refused(tmp_path, name, rule):
    files = {"src/graphics/a.png": png(1), "src/graphics/skipped.png": png(1)}
    project = opened(tmp_path, files | {"wadpipe.yaml": RECIPE + "    exclude: SKIP*\n"})
    project.refresh()
    before = files_in(tmp_path)
    assert [x.rule for x in errors_of(drop, project, name)] == [rule]
    assert files_in(tmp_path) == before


@pytest.mark.skipif(os.name == "nt", reason="it needs a link")
def test_a_link_does_not_lead_a_file_out_of_the_project(tmp_path):
    write(tmp_path, {"elsewhere/a.png": png(1)})
    project = opened(tmp_path / "mod", {"wadpipe.yaml": RECIPE, "src/lumps/x.txt": "x"})
    (tmp_path / "mod/src/graphics").symlink_to(tmp_path / "elsewhere")
    for name in ("a.png", "b.png"):
        [found] = errors_of(drop, project, name, may_replace=True)
        assert "outside the project" in found.what
    assert files_in(tmp_path / "elsewhere") == {"a.png": png(1)}


def test_files_dropped_together_are_one_build_and_one_undo(tmp_path):
    files = {"wadpipe.yaml": RECIPE, "src/graphics/a.png": png(1)}
    builds = []
    project = Project(str(write(tmp_path, files)), lambda *_: builds.append(1))
    together = Drop(project)
    for name in "abc":
        together.take("graphics", f"{name}.png", png(5), may_replace=name == "a")
    [clash] = errors_of(lambda: together.take("graphics", "B.bmp", png(6), may_replace=False))
    assert clash.rule == "output-exists"
    assert len(together.finish()[0]) == 3
    assert len(builds) == 2  # before and after
    assert files_in(tmp_path / "src/graphics") == {f"{name}.png": png(5) for name in "abc"}
    assert project.files.undo() == "adding 3 files"
    assert files_in(tmp_path / "src/graphics") == {"a.png": png(1)}


def test_the_rest_of_a_drop_is_added_without_a_file_that_would_not_be_built(tmp_path):
    files = {"src/graphics/a.png": png(1), "src/graphics/skipped.png": png(1)}
    together = Drop(opened(tmp_path, files | {"wadpipe.yaml": RECIPE + "    exclude: SKIP*\n"}))
    for name in ("skip.png", "b.png"):
        together.take("graphics", name, png(5), may_replace=False)
    [left_out] = together.finish()[1]
    assert left_out.what == "the build would leave skip.png out"
    assert files_in(tmp_path / "src/graphics").keys() == {"a.png", "b.png", "skipped.png"}
