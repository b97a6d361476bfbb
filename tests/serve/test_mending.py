"""An error that the page can lead to has a button that mends it."""

from PIL import Image

from support import wads
from support.projects import errors_of, flat_png, png, write
from support.serving import Page, offsets_in, served
from wadpipe.serve.adjusting import move
from wadpipe.serve.mending import Mends, mend
from wadpipe.serve.project import Project

RECIPE = "output: out.wad  # here\nsources:\n  - folder: src\n"
WISPS = {f"src/sprites/wisp{x}0.png": png(40, (16, 24), (8, 24)) for x in "ab"}


def opened(folder, files):
    return Project(str(write(folder, files)), lambda *_: None)


def press(project, label):
    found = project.refresh().errors[0]
    mend(project, found.what, found.where, label)


def test_the_line_of_a_dragged_picture_that_was_deleted_can_be_removed(browser, tmp_path):
    mod = write(tmp_path, WISPS | {"wadpipe.yaml": "target: boom\n" + RECIPE})
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        client.do("move", kind="sprites", offsets={"WISPB0": [1, 2]})
        (mod / "src/sprites/wispb0.png").unlink()
        page.click("#errors button", "Remove this line")
        page.shows("body:has(#errors[hidden])")
    assert (mod / "wadpipe.yaml").read_text() == "target: boom\n" + RECIPE
    assert offsets_in(mod / "out.wad") == {"WISPA0": (8, 24)}


def test_only_the_lines_that_match_nothing_are_removed_and_undo_brings_them_back(tmp_path):
    kept = RECIPE + "    options:\n      graphics/A: {nudge: [1, 0]}  # mine\n"
    whole = kept + "".join(f"      graphics/{x}: {{nudge: [2, 0]}}\n" for x in "BCD")
    project = opened(tmp_path, {"wadpipe.yaml": whole, "src/graphics/a.png": png(1)})
    press(project, "Remove this line")
    assert len(project.refresh().errors) == 2
    press(project, "Remove all 2 such lines")
    assert (tmp_path / "wadpipe.yaml").read_text() == kept
    project.files.undo()
    project.files.undo()
    assert (tmp_path / "wadpipe.yaml").read_text() == whole


def test_a_photograph_becomes_a_flat(tmp_path):
    project = opened(tmp_path, {"wadpipe.yaml": RECIPE, "src/flats/moss.png": png(3, (200, 150))})
    [found] = project.refresh().errors
    assert list(Mends(project.refresh()).of(found)) == ["Set size: [64, 64]", "Set target: zdoom"]
    press(project, "Set size: [64, 64]")
    assert len(dict(wads.read_wad(tmp_path / "out.wad"))["MOSS"]) == 4096
    added = "    options:\n      flats/moss.png: {size: [64, 64]}\n"
    assert (tmp_path / "wadpipe.yaml").read_text() == RECIPE + added
    [late] = errors_of(mend, project, found.what, found.where, "Set target: zdoom")
    assert late.what == "that error has gone"


def test_the_target_can_be_raised(tmp_path):
    project = opened(tmp_path, {"wadpipe.yaml": RECIPE, "src/flats/moss.png": png(3, (200, 150))})
    press(project, "Set target: zdoom")
    assert project.refresh().written().target == "zdoom"


def test_a_sheet_is_cut_into_frames_and_can_be_deleted_after_a_drag(tmp_path):
    sheet = Image.new("RGBA", (60, 20))
    for left in (2, 22, 42):
        sheet.paste("red", (left, 2, left + 14, 18))
    project = opened(tmp_path, WISPS | {"wadpipe.yaml": RECIPE})
    sheet.save(tmp_path / "src/sprites/soul.png")
    press(project, "Cut it into 3 frames")
    move(project, "sprites", {"SOULB0": (1, 2)})
    offsets = offsets_in(tmp_path / "out.wad")
    assert offsets.keys() == {"WISPA0", "WISPB0", "SOULA0", "SOULB0", "SOULC0"}
    assert offsets["SOULB0"] == (1, 2)
    (tmp_path / "src/sprites/soul.png").unlink()
    press(project, "Remove it from the recipe")
    assert (tmp_path / "wadpipe.yaml").read_text() == RECIPE


def test_a_project_that_opens_with_an_error_can_be_given_a_file(browser, tmp_path):
    recipe = RECIPE + "    options:\n      flats/MOSS: {dither: ordered}\n"
    write(tmp_path, {"moss.png": flat_png(3)})
    with served(cwd=write(tmp_path / "mod", WISPS | {"wadpipe.yaml": recipe})) as client:
        page = Page(browser, client.address)
        page.add("flats", tmp_path / "moss.png")
        page.shows("#flats", "MOSS")
