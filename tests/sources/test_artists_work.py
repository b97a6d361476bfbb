"""Sheets, masters and recolours as artists really keep them."""

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import frames as f
from support import judges, wads
from support.cli import wadpipe as run
from support.projects import GAME, Project, errors_of, flat_png, noise, png
from support.scenes import read_animated, wall_of
from support.zips import unzipped

HOLE, RULE = 255, 9


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def spaced(across, down, gap, before, after, gutter):
    """Cells of 24 x 24, each with a small square of its own number in the middle."""
    size = [before + count * (24 + gap) - gap + after for count in (down, across)]
    sheet = np.full(size, gutter)
    for number in range(across * down):
        top, left = (before + at * (24 + gap) for at in divmod(number, across))
        sheet[top : top + 24, left : left + 24] = HOLE
        sheet[top + 11 : top + 13, left + 11 : left + 13] = 20 + number
    return f.indexed_png(sheet, HOLE)


def cut(project, sheet, count, grid):
    entry = f"{{file: a.png, grid: {grid}, offset: [12, 20], trim: true}}"
    names = f"NEWS{{A..{chr(64 + count)}}}0"
    lumps = project.write({"a.png": sheet}).build(f"sources:\n- sprites:\n    {names}: {entry}")
    pictures = [wads.read_picture(data) for _, data in lumps if data]
    return [(rows.tolist(), tuple(offset)) for rows, offset in pictures]


def in_register(count):
    return [([[20 + number] * 2] * 2, (1, 9)) for number in range(count)]


@pytest.mark.parametrize("gutter", [HOLE, RULE])
@pytest.mark.parametrize(
    ("across", "down", "gap", "before", "after"),
    [(3, 2, 2, 0, 0), (3, 2, 1, 1, 1), (4, 1, 1, 0, 0), (3, 2, 1, 0, 1), (2, 4, 3, 2, 2)],
)
def test_cells_that_lie_apart_stay_in_register(project, across, down, gap, before, after, gutter):
    sheet = spaced(across, down, gap, before, after, gutter)
    assert cut(project, sheet, across * down, [24, 24]) == in_register(across * down)


def test_a_gap_that_could_be_a_margin_is_asked_about(project):
    sheet = spaced(3, 3, 1, 0, 0, HOLE)
    (found,) = errors_of(cut, project, sheet, 9, [24, 24])
    assert "`grid: [25, 25]`" in found.fix
    assert cut(project, sheet, 9, [25, 25]) == in_register(9)


@pytest.mark.parametrize("grid", ["[3, 2]", "[12, 12]", "24", "24x24"])
def test_a_mistaken_grid_is_told_its_form(project, grid):
    (found,) = errors_of(cut, project, spaced(3, 2, 0, 0, 0, HOLE), 6, grid)
    assert ("`grid: [24, 24]`" if "[" in grid else "[width, height]") in found.fix


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sprites: {TROO{A..D}1: {file: a.png, grid: [8, 8]}}", "a name with braces"),
        ("sprites: {TROOA1: {file: a.png, translate: 1:2=[0,0,0]:[9,9,9]}}", "`translate`"),
        ("{wad: game.wad, rename: {troo: blue}}", "`TROO*: NEWS*`"),
    ],
)
def test_a_slip_of_the_hand_gets_its_own_advice(project, source, words):
    assert words in errors_of(project.build, f"sources:\n- {source}")[0].fix


@pytest.mark.parametrize("name", ["imp_sheet", "troo"])
def test_a_sheet_among_the_sprites_is_taken_only_as_a_sheet(project, name):
    files = {f"{name}.png": spaced(2, 1, 0, 0, 0, HOLE), "newsa0.png": png(1, offset=(1, 1))}
    project.write({f"src/sprites/{path}": data for path, data in files.items()})
    entry = f"'IMPS{{A,B}}0': {{file: src/sprites/{name}.png, grid: [24, 24]}}"
    lumps = project.build(f"sources:\n- folder: src\n- sprites: {{{entry}}}")
    assert [x for x, data in lumps if data] == ["NEWSA0", "IMPSA0", "IMPSB0"]
    packed = unzipped(wadpipe.build(project.folder, project.folder / "a.pk3", check=False).output)
    assert sorted(x[8:14].upper() for x in dict(packed)) == ["IMPSA0", "IMPSB0", "NEWSA0"]


def test_an_animation_may_be_taken_under_a_second_name_too(project):
    project.write({"src/sprites/news.gif": f.plain_gif([1, 2], (2, 2))})
    lumps = project.build(
        "sources:\n- folder: src\n- sprites: {'COPY{A,B}0': src/sprites/news.gif}"
    )
    assert [x for x, data in lumps if data] == ["NEWSA0", "NEWSB0", "COPYA0", "COPYB0"]


@pytest.mark.parametrize(
    ("master", "frames", "exports", "rules"),
    [
        ("sprites/news", 3, ["newsa0", "newsb0"], ["left-out"]),
        ("sprites/news", 32, [f"news{x}{y}" for x in "abcd" for y in range(1, 9)], []),
        ("flats/goo", 2, ["goo0", "goo1"], []),
        ("flats/goo", 2, ["goo_01", "goo_02"], []),
    ],
)
def test_exported_frames_stand_in_for_their_master(project, master, frames, exports, rules):
    kind = master.partition("/")[0]
    image = flat_png(7) if kind == "flats" else png(7, offset=(1, 1))
    project.write({f"src/{kind}/{name}.png": image for name in exports})
    project.write({f"src/{master}.aseprite": f.plain_aseprite(range(frames))})
    lumps = project.build("sources: [{folder: src}]")
    assert [x.lower() for x, data in lumps if data] == exports
    assert project.rules() == rules


def test_an_animation_in_place_of_a_still_leaves_its_neighbours_alone(project):
    project.write({"src/textures/wall1.gif": f.plain_gif([1, 2, 3], (8, 8))})
    lumps = project.build("sources: [{folder: src}]", target="boom")
    ((_, first, last, _),) = read_animated(lumps)[22:]
    order = list(wads.read_textures(lumps))
    frames = order[order.index(first) : order.index(last) + 1]
    assert first == "WALL1"
    assert [wall_of(lumps, x)[0, 0] for x in frames] == [1, 2, 3]
    assert wads.read_textures(lumps)["WALL2"] == wads.read_textures(GAME)["WALL2"]
    assert project.rules() == []


def test_a_fonts_numbers_need_their_zero(project):
    project.write({"a.png": spaced(2, 1, 0, 0, 0, HOLE)})
    recipe = "sources:\n- graphics:\n    STCFN{%s}: {file: a.png, grid: [24, 24]}"
    project.build(recipe % "33..34")
    assert project.rules() == ["unused-name"]
    project.build(recipe % "033..034")
    assert project.rules() == []


@pytest.mark.parametrize("target", ["vanilla", "boom", "zdoom"])
@pytest.mark.parametrize("name", ["BLUE", "TROO"])
def test_the_games_own_sprite_is_recoloured(project, monkeypatch, tmp_path, target, name):
    imp = wads.ranged("S", [("TROOA1", noise(1)), ("TROOA2A8", noise(2))])
    (games := tmp_path / "games").mkdir()
    wads.write_wad(games / "base.wad", [GAME[0], *imp], b"IWAD")
    monkeypatch.setenv("DOOMWADDIR", str(games))
    source = f"wad: base.wad, only: TROO*, rename: {{TROO*: {name}*}}, translate: '0:255=7:7'"
    lumps = project.build(f"sources: [{{{source}}}]", iwad="base.wad", target=target)
    found = {x: {*wads.read_picture(data)[0].ravel()} for x, data in lumps if data}
    assert found == {f"{name}A1": {7}, f"{name}A2A8": {7}}
    assert not project.result.report.borrowed


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("flip: x", ["MINEA0"]),
        ("flip: x, only: BAR1*", ["BAR1A0"]),
        ("options: {sprites/BAR1*: {flip: x}}", ["BAR1A0", "MINEA0"]),
    ],
)
def test_a_packs_options_pass_over_what_it_copied_from_the_game(project, more, expected):
    sprites = [("BAR1A0", dict(GAME)["BAR1A0"]), ("MINEA0", noise(999))]
    project.write({"pack.wad": wads.ranged("S", sprites)})
    lumps = project.build(f"sources: [{{wad: pack.wad, {more}}}]")
    assert [name for name, data in lumps if data] == expected


def test_a_recoloured_copy_of_a_wall_leaves_the_original_alone(project):
    source = "wad: game.wad, only: textures/WALL1, rename: {WALL1: BLUE}, translate: '0:255=7:7'"
    lumps = GAME + project.build(f"sources: [{{{source}}}]")
    assert {*wall_of(lumps, "BLUE").ravel()} == {7}
    assert (wall_of(lumps, "WALL1") == wall_of(GAME, "WALL1")).all()
    assert project.rules() == []


def test_convert_exports_an_editors_file(project):
    project.write({"a.aseprite": f.plain_aseprite([5])})
    run("convert", "a.aseprite", "-o", "a.png", cwd=project.folder)
    with Image.open(project.folder / "a.png") as image:
        assert image.convert("RGB").getcolors() == [(64, (5, 250, 35))]


def test_a_photograph_as_a_sky_is_offered_a_skys_size(project):
    project.write({"src/textures/sky1.png": png(1, (400, 400))})
    (found,) = errors_of(project.build, "sources: [{folder: src}]")
    assert "`size: [256, 128]`" in found.fix


def test_an_animation_may_start_at_the_games_wall_and_end_at_an_image(project):
    project.write({"textures/startan2.gif": f.plain_gif([1, 2, 3])})
    assert not wadpipe.build(project.folder, iwad=judges.iwad(), target="zdoom").diagnostics


def test_a_sprites_renames_share_a_line(project):
    project.write({f"sprites/news{x}{y}.png": png(1, offset=(1, 1)) for x in "ab" for y in "12345"})
    done = run("build", "--no-check", cwd=project.folder)
    (line,) = [x for x in (done.stdout + done.stderr).splitlines() if x.startswith("renamed")]
    assert "NEWSA2 to NEWSA2A8, and 5 more like it" in line
