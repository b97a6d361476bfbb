"""A move gives the built WAD exactly that offset, whatever the picture came from."""

import io
import struct
import zipfile

import pytest
from PIL import Image

from support import wads
from support.projects import GAME, errors_of, noise, png, write
from support.serving import files_in, offsets_in
from wadpipe.model.options import Options
from wadpipe.serve.adjusting import move, recolour
from wadpipe.serve.pictures import Pictures
from wadpipe.serve.project import Project

HEAD = "# mine\noutput: out.wad\n"
FRAMES = {f"src/sprites/wisp{x}0.png": png(9, (8, 12)) for x in "ab"}
PACK = wads.ranged("SS", [("WISPA0", noise(1, left=4, top=8)), ("WISPB0", noise(2))])
TURNING = {f"src/sprites/wispa{n}.png": png(n, (8, 12)) for n in range(1, 6)}
SHEET = {"sheet.png": png(9, (16, 12))}
CELLS = "- sprites:\n    'WISP{A..B}0': {file: sheet.png, grid: [8, 12]%s}"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


# The sources, their files, and the lump to move.
SOURCES = {
    "folder": ("- folder: src  # art", FRAMES, "WISPA0"),
    "edited": ("- {folder: src, scale: 2, flip: x, trim: true, offset: [1, 2]}", FRAMES, "WISPA0"),
    "nudged by its source": ("- {folder: src, nudge: [3, 3]}", FRAMES, "WISPB0"),
    "overridden by a later glob": (
        "- folder: src\n  options:\n    sprites/WISPA0: {nudge: [1, 1]}\n    w*: {nudge: [5, 0]}",
        FRAMES,
        "WISPA0",
    ),
    "renamed": ("- {folder: src, rename: {WISPA0: WISPB0, WISPB0: WISPA0}}", FRAMES, "WISPA0"),
    "mirrored": ("- folder: src", TURNING, "WISPA2A8"),
    "a glob of files": ("- sprites: src/sprites/*.png", FRAMES, "WISPB0"),
    "one file twice": (
        "- sprites: {WISPA0: sheet.png, WISPB0: {file: sheet.png, nudge: [1, 1]}}",
        SHEET,
        "WISPB0",
    ),
    "a cell": (CELLS % ", trim: true", SHEET, "WISPB0"),
    "a cell of a nudged sheet": (CELLS % ", nudge: [2, 2]", SHEET, "WISPA0"),
    "a WAD": ("- wad: a.wad", {"a.wad": PACK}, "WISPA0"),
    "one of several WADs": ("- wad: '?.wad'", {"a.wad": PACK, "b.wad": [("X", b"x")]}, "WISPA0"),
    "a PK3": ("- wad: a.pk3", {"a.pk3": zipped({"sprites/wispa0.png": png(3)})}, "WISPA0"),
    "a lump's file": ("- folder: src", {"src/sprites/wispa0.lmp": noise(1)}, "WISPA0"),
    "two on a line": ("  [{folder: src}, {graphics: sheet.png}]", FRAMES | SHEET, "WISPA0"),
    "a graphic": ("- graphics: sheet.png", SHEET, "SHEET"),
    "a DeuTex tree": (
        "- wadinfo: src/wadinfo.txt",
        FRAMES | {"src/wadinfo.txt": "[sprites]\nwispa0 1 2\nwispb0\n"},
        "WISPA0",
    ),
}


def opened(path):
    project = Project(str(path), lambda *_: None)
    assert not project.refresh().errors
    return project


def check_move(project, output, name, kind="sprites"):
    before = offsets_in(output)
    for offset in [(-7, 30), (2, 1)]:
        move(project, kind, {name: offset})
        assert offsets_in(output) == before | {name: offset}


@pytest.mark.parametrize("case", SOURCES)
def test_a_move_gives_that_offset_and_moves_nothing_else(tmp_path, case):
    sources, files, name = SOURCES[case]
    recipe = f"{HEAD}sources:\n{sources}\n"
    project = opened(write(tmp_path, files | {"wadpipe.yaml": recipe}))
    check_move(project, tmp_path / "out.wad", name, "graphics" if name == "SHEET" else "sprites")
    assert (tmp_path / "wadpipe.yaml").read_text().count("#") == recipe.count("#")
    project.files.undo()
    project.files.undo()
    assert (tmp_path / "wadpipe.yaml").read_text() == recipe


def test_frames_that_take_their_place_from_the_first_stay_when_it_moves(tmp_path):
    wads.write_wad(tmp_path / "game.wad", GAME, b"IWAD")
    frames = {f"sprites/bar1{x}0.png": png(9, (20, 30)) for x in "abc"}
    write(tmp_path, frames | {"wadpipe.yaml": f"{HEAD}iwad: game.wad\nsources: [folder: .]"})
    project = Project(str(tmp_path), lambda *_: None)  # this game is too small to pass the checks

    def offsets():
        entries = project.refresh().current().built.directory.entries
        return [struct.unpack_from("<hh", x.data, 4) for x in entries if x.name[:4] == "BAR1"]

    before = offsets()
    move(project, "sprites", {"BAR1A0": (1, 2)})
    assert offsets() == [(1, 2), *before[1:]]


@pytest.mark.parametrize("own", [None, (3, 4)])
def test_a_png_in_a_pk3_keeps_its_pixels(tmp_path, own):
    files = {"src/graphics/hud/healthbar.png": png(77, offset=own), "src/zscript.txt": "// x"}
    files["wadpipe.yaml"] = "output: a.pk3\nsources: [folder: src]"
    project = opened(write(tmp_path, files))
    [name] = [x.name for x in project.refresh().current().archive.resources if "health" in x.path]
    move(project, "graphics", {name: (5, -6)})
    data = zipfile.ZipFile(tmp_path / "a.pk3").read("graphics/hud/healthbar.png")
    assert b"grAb" + struct.pack(">ii", 5, -6) in data
    assert Image.open(io.BytesIO(data)).tobytes() == Image.open(io.BytesIO(png(77))).tobytes()


def test_moving_it_back_leaves_the_recipe_as_it_was(tmp_path):
    recipe = f"{HEAD}sources:\n  - folder: src\n"
    project = opened(write(tmp_path, FRAMES | {"wadpipe.yaml": recipe}))
    move(project, "sprites", {"WISPA0": (5, 9), "WISPB0": (3, 7)})
    assert (tmp_path / "wadpipe.yaml").read_text() == recipe + (
        "    options:\n"
        "      sprites/WISPA0: {nudge: [1, 2]}\n"
        "      sprites/WISPB0: {nudge: [-1, 0]}\n"
    )
    move(project, "sprites", {"WISPA0": (4, 7), "WISPB0": (4, 7)})
    assert (tmp_path / "wadpipe.yaml").read_text() == recipe


def test_a_folder_with_no_recipe_gets_one_until_that_is_undone(tmp_path):
    project = opened(write(tmp_path, FRAMES) / "src")
    check_move(project, tmp_path / "src/build/src.wad", "WISPA0")
    project.files.undo()
    project.files.undo()
    assert not (tmp_path / "src/wadpipe.yaml").exists()


def test_a_wadinfo_takes_offsets_itself_and_gets_a_recipe_for_colours(tmp_path):
    text = b"[sprites]\r\nwispa0 ; first\r\nwispb0 1 2\r\n"
    folder = write(tmp_path, FRAMES | {"src/wadinfo.txt": text}) / "src"
    project = opened(folder / "wadinfo.txt")
    check_move(project, folder / "build/src.wad", "WISPA0")
    assert (folder / "wadinfo.txt").read_bytes() == text.replace(b"a0 ", b"a0 2 1 ")
    recolour(project, "sprites", ["WISPB0"], Options(match="rgb", dither="ordered"))
    assert (folder / "wadpipe.yaml").read_text() == (
        "wadpipe: 1\nsources:\n  - wadinfo: wadinfo.txt\n"
        "    options:\n      sprites/WISPB0: {dither: ordered}\n"
    )
    assert project.refresh().written().output == str(folder / "build/src.wad")


def test_the_recipe_that_has_the_source_is_the_one_that_changes(tmp_path):
    files = {"base.yaml": "sources: [folder: src]", "wadpipe.yaml": f"{HEAD}extends: base.yaml"}
    check_move(opened(write(tmp_path, FRAMES | files)), tmp_path / "out.wad", "WISPA0")
    assert "nudge" in (tmp_path / "base.yaml").read_text()


def test_a_recipe_outside_the_project_is_not_changed(tmp_path):
    files = {"base.yaml": "sources: [folder: src]", "mod/wadpipe.yaml": "extends: ../base.yaml"}
    project = opened(write(tmp_path, FRAMES | files) / "mod")
    before = files_in(tmp_path)
    [found] = errors_of(move, project, "sprites", {"WISPA0": (0, 0)})
    assert "outside the project" in found.what
    assert files_in(tmp_path) == before


def test_an_edit_from_a_text_editor_outlasts_a_move_and_its_undo(tmp_path):
    project = opened(write(tmp_path, FRAMES | {"wadpipe.yaml": f"{HEAD}sources:\n- folder: src\n"}))
    recipe = tmp_path / "wadpipe.yaml"
    recipe.write_text(f"# one\n{recipe.read_text()}  offset: [9, 9]\n")
    move(project, "sprites", {"WISPA0": (1, 1)})
    assert offsets_in(tmp_path / "out.wad") == {"WISPA0": (1, 1), "WISPB0": (9, 9)}
    recipe.write_text(f"{recipe.read_text()}# two\n")
    project.files.undo()
    assert recipe.read_text() == f"# one\n{HEAD}sources:\n- folder: src\n  offset: [9, 9]\n# two\n"


def test_a_move_that_would_take_another_picture_along_is_taken_back(tmp_path):
    # A glob matches a folder too, and this one has the lump's name.
    files = {"sprites/wispa0.png": png(1), "sprites/wispa0/wispb0.png": png(1)}
    project = opened(write(tmp_path, files | {"wadpipe.yaml": f"{HEAD}sources: [folder: .]"}))
    before = files_in(tmp_path)
    [found] = errors_of(move, project, "sprites", {"WISPA0": (0, 0)})
    assert found.what == "moving WISPA0 would move WISPB0 too"
    assert files_in(tmp_path) == before


def test_a_cell_is_shown_beside_its_own_part_of_the_sheet(tmp_path):
    sheet = Image.new("RGB", (16, 12), "red")
    sheet.paste("blue", (8, 0, 16, 12))
    sheet.save(tmp_path / "sheet.png")
    project = opened(write(tmp_path, {"wadpipe.yaml": "sources:\n" + CELLS % ""}))
    pictures = Pictures(project.refresh().current())
    for version in ("source", "trial"):
        drawn = pictures.draw("sprites", "WISPB0", version, Options(dither="ordered"))
        assert Image.open(io.BytesIO(drawn)).convert("RGB").getcolors() == [(96, (0, 0, 255))]


def test_a_levels_sky_keeps_its_colours_beside_its_file(tmp_path, freedoom2):
    recipe = f"iwad: '{freedoom2}'\ntarget: boom\nlevels:\n- wad: a.wad\n  sky: sky.png  # blue\n"
    files = {"wadpipe.yaml": recipe, "a.wad": wads.room(), "sky.png": png(9, (256, 128))}
    project = opened(write(tmp_path, files))
    name, *_ = project.refresh().current().built.directory.texture_origins
    recolour(project, "textures", [name], Options(match="oklab", dither="none"))
    kept = recipe.replace("sky.png", "{file: sky.png, match: oklab}")
    assert (tmp_path / "wadpipe.yaml").read_text() == kept


def test_nothing_is_saved_to_a_broken_recipe(tmp_path):
    project = opened(write(tmp_path, FRAMES | {"wadpipe.yaml": "sources: [folder: src]"}))
    write(tmp_path, {"wadpipe.yaml": "sources: [folder: src"})
    [found] = errors_of(move, project, "sprites", {"WISPA0": (0, 0)})
    assert found.rule == "bad-recipe"
    assert (tmp_path / "wadpipe.yaml").read_text() == "sources: [folder: src"
