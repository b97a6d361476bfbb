"""Several pictures from one file: braces, grids, tags, animated files and editors' files."""

import io
import os

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import frames as f
from support import wads
from support.cli import wadpipe as run
from support.projects import PALETTE, Project, errors_of, flat_png, names, png
from support.scenes import read_animated
from support.zips import unzipped
from wadpipe.convert.image import sheets
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags

HOLE = 255
WITH_CYAN = PALETTE[:-3] + b"\0\xff\xff"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def pictures(lumps):
    """Each picture's rows, with -1 for a hole, and its offset."""
    real = {name: data for name, data in lumps if data}
    found = {name: wads.read_picture(data) for name, data in real.items()}
    return {name: (rows.tolist(), *offset) for name, (rows, offset) in found.items()}


def colours(lumps):
    return {name: max(map(max, rows)) for name, (rows, _, _) in pictures(lumps).items()}


def sizes(lumps):
    return [(len(rows[0]), len(rows)) for rows, _, _ in pictures(lumps).values()]


def drawn(*lines):
    """A digit is that index."""
    return [[HOLE if char in ". " else int(char) for char in line] for line in lines]


def cut(project, data, entry, kind="sprites", **overrides):
    name, _, more = entry.partition(": ")
    project.write({"art/sheet.png": data})
    recipe = f"sources:\n- {kind}:\n    '{name}': {{file: art/sheet.png, {more}}}"
    return project.build(recipe, **overrides)


def refusal(*args, **keywords):
    (found,) = errors_of(cut, *args, **keywords)
    return found


def flats_of(lumps):
    return [(name, data[0]) for name, data in lumps if len(data) == 4096]


def folder(project, files, **overrides):
    project.write({f"src/{path}": data for path, data in files.items()})
    return project.build("sources: [{folder: src}]", **overrides)


RAGGED = f.indexed_png(drawn("1.2.3.", "......", "4.....", "......", "5.6...", "......"), HOLE)


def test_cells_are_named_in_reading_order_and_empty_ones_passed_over(project):
    lumps = cut(project, RAGGED, "NEWS{A..F}0: grid: [2, 2], offset: [1, 2]")
    assert colours(lumps) == {f"NEWS{x}0": at for at, x in enumerate("ABCDEF", 1)}
    assert pictures(lumps)["NEWSD0"] == ([[4, -1], [-1, -1]], 1, 2)
    assert project.rules() == []


def test_an_empty_cell_may_have_a_name(project):
    lumps = cut(project, RAGGED, "NEWS{A..H}0: grid: [2, 2], offset: [0, 0]")
    assert list(colours(lumps).values()) == [1, 2, 3, 4, -1, -1, 5, 6]
    cut(project, RAGGED, "NEWS{A..I}0: grid: [2, 2], offset: [0, 0]")
    assert project.rules() == ["empty-cell"]


@pytest.mark.parametrize("grid", ["[2, 2]", "auto"])
@pytest.mark.parametrize(("last", "count"), [("E", 5), ("G", 7)])
def test_a_wrong_count_gives_both_numbers(project, grid, last, count):
    found = refusal(project, RAGGED, f"NEWS{{A..{last}}}0: grid: {grid}")
    assert (found.rule, found.what) == (
        "picture-count",
        f"it has 6 pictures, and is given {count} names",
    )
    assert found.why.startswith("its rows have 3, 1, 2")


def test_braces_without_a_grid_ask_for_one(project):
    assert "grid: auto" in refusal(project, RAGGED, "NEWS{A..F}0: trim: false").fix


@pytest.mark.parametrize("more", ["grid: auto", "options: {'*.png': {grid: auto}}"])
def test_a_grid_away_from_its_names_is_shown_its_place(project, more):
    project.write({"src/sprites/news.png": RAGGED})
    (found,) = errors_of(project.build, f"sources: [{{folder: src, {more}}}]")
    assert "'BON1{A..D}0': {file: a.png, grid: auto}" in found.fix


def test_a_grid_must_not_leave_art_out(project):
    assert refusal(project, RAGGED, "NEWSA0: grid: [4, 4]").rule == "bad-option"
    assert refusal(project, RAGGED, "NEWSA0: grid: [64, 64]").rule == "bad-option"
    assert len(cut(project, RAGGED, "NEWSA0: grid: [5, 5]")) == 3


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("A{1..99999999999}", "over 4,096 names"),
        ("{A..Z}{A..Z}{A..Z}", "over 4,096 names"),
        ("{A," * 500 + "}" * 500, "the limit is 400"),
        ("TROO{A-D}0", "no range and no list"),
        ("TROO{A..D0", "no range and no list"),
        ("TROO{A,A}0", "TROOA0 twice"),
        ("TOOLONG{9..10}", "TOOLONG10 has 9 characters"),
    ],
    ids=range(7),
)
def test_bad_braces(project, name, words):
    project.write({"a.png": RAGGED})
    recipe = f"sources:\n- sprites:\n    ? '{name}'\n    : a.png"
    assert words in errors_of(project.build, recipe)[0].what


def test_braces_are_only_for_pictures(project):
    assert refusal(project, RAGGED, "DS{A,B}: rate: 11025", "sounds").rule == "bad-recipe"


def test_braces_nest_and_spell_the_arch_viles_frames(project):
    lumps = cut(project, RAGGED, r"vile{{x..z}, [, \, ]}0: grid: auto")
    assert list(colours(lumps)) == [f"VILE{x}0" for x in "XYZ[\\]"]


@pytest.mark.parametrize("target", ["vanilla", "zdoom"])
def test_a_cell_becomes_what_a_file_of_it_would(project, target):
    """They replace the game's imp, and rotations 6 to 8 are left to the mirror."""
    cells = np.random.default_rng(2).integers(0, 255, (5, 12, 10))
    cells[:, :2] = cells[:, :, -3:] = HOLE
    files = {
        f"sprites/trooa{n}.png": f.indexed_png(x, None, WITH_CYAN) for n, x in enumerate(cells, 1)
    }
    project.write({f"src/{path}": data for path, data in files.items()})
    expected = project.build("sources: [{folder: src, format: doom}]", target=target)
    sheet = f.indexed_png(np.hstack(cells), None, WITH_CYAN)
    assert cut(project, sheet, "TROOA{1..5}: grid: [10, 12]", target=target) == expected
    assert "TROOA2A8" in names(expected)


def test_options_reach_one_cell_by_its_name(project):
    project.write({"a.png": RAGGED})
    lumps = project.build("""
        sources:
          - sprites: {'VILE{X,Y,Z,[,^,]}0': {file: a.png, grid: auto, offset: [1, 1]}}
            options: {sprites/VILE^0: {offset: [7, 8]}, 'sprites/*': {offset: [9, 9]}}
            exclude: VILEX0
    """)
    assert [x[1:] for x in pictures(lumps).values()] == [(1, 1)] * 3 + [(7, 8), (1, 1)]


SHAPES = drawn(
    "..........", ".11...2...", ".1...222..", "......2...", "..........", ".3.3......", ".333......"
)


@pytest.mark.parametrize("background", ["00ffff", "ff00ff", "ffffff", "204060", None])
@pytest.mark.parametrize("mode", ["P", "RGBA"])
def test_gaps_are_found_in_any_background(project, background, mode):
    table = PALETTE[:-3] + bytes.fromhex(background or "000000")
    image = Image.open(io.BytesIO(f.indexed_png(SHAPES, None if background else HOLE, table)))
    image.convert(mode).save(file := io.BytesIO(), "PNG")
    lumps = cut(project, file.getvalue(), "NEWS{A..C}0: grid: auto, offset: [0, 0]")
    assert [rows for rows, _, _ in pictures(lumps).values()] == [
        [[1, 1], [1, -1]],
        [[-1, 2, -1], [2, 2, 2], [-1, 2, -1]],
        [[3, -1, 3], [3, 3, 3]],
    ]
    assert project.rules() == []


def test_flats_that_are_ruled_apart_keep_the_colour_of_the_lines(project):
    sheet = np.zeros((64, 3 * 65 - 1), np.uint8)
    for at in range(3):
        sheet[:, 65 * at : 65 * at + 64] = at + 1
    sheet[5, 5] = 0
    lumps = cut(project, f.indexed_png(sheet), "NEW{1..3}: grid: auto", "flats")
    assert flats_of(lumps) == [("NEW1", 1), ("NEW2", 2), ("NEW3", 3)]
    assert dict(lumps)["NEW1"].count(0) == 1
    assert "ANIMATED" not in names(lumps)


def test_a_fonts_glyphs_keep_their_parts_and_their_line(project):
    font = drawn(
        "..........3..........",
        "1.2.2.333.3.44.......",
        "1.2.2.3.3.3.44.......",
        "1.....333.3.44.......",
        "......3.3.3.44.......",
        "1.....3.3.3.44.5.....",
        ".....................",
        "666.......88.........",
        "6.6.7.99..88.........",
        "666.......88.........",
        "6.6.7.99..88.........",
        "666.......88.........",
    )
    lumps = cut(project, f.indexed_png(font, HOLE), "STCFN{033..042}: grid: auto", "graphics")
    widths, heights = zip(*sizes(lumps), strict=True)
    assert widths == (1, 3, 3, 1, 2, 1, 3, 1, 2, 2)
    assert heights == (5, 2, 5, 6, 5, 1, 5, 3, 3, 5)
    assert [-y for _, _, y in pictures(lumps).values()] == [1, 1, 1, 0, 1, 5, 1, 2, 2, 1]


def boxes(size, *places):
    sheet = np.full(size[::-1], HOLE)
    for colour, (x, y, width, height) in enumerate(places, 1):
        sheet[y : y + height, x : x + width] = colour
    return f.indexed_png(sheet, HOLE)


def test_flying_parts_stay_with_their_sprite(project):
    parts = (0, 4, 10, 10), (13, 6, 2, 2), (20, 4, 10, 10), (22, 0, 2, 2), (40, 4, 10, 10)
    lumps = cut(project, boxes((60, 40), *parts, (0, 24, 10, 10)), "NEWS{A..D}0: grid: auto")
    assert sizes(lumps) == [(15, 10), (10, 14), (10, 10), (10, 10)]


def test_two_sprites_that_stand_close_are_never_taken_for_one(project):
    sheet = boxes((70, 12), *((x, 1, 10, 10) for x in (1, 12, 32, 52)))
    assert "4 pictures" in refusal(project, sheet, "NEWS{A..C}0: grid: auto").what


def test_a_small_sprite_is_a_picture_of_its_own(project):
    sheet = boxes((50, 12), (0, 5, 2, 2), (6, 1, 10, 10), (20, 1, 10, 10), (34, 1, 10, 10))
    assert len(sizes(cut(project, sheet, "NEWS{A..D}0: grid: auto"))) == 4
    assert "4 pictures" in refusal(project, sheet, "NEWS{A..C}0: grid: auto").what


def test_rows_may_reach_into_each_other(project):
    sheet = boxes((30, 40), (0, 0, 9, 20), (12, 0, 9, 10), (0, 23, 9, 10), (12, 14, 9, 19))
    assert list(colours(cut(project, sheet, "NEWS{A..D}0: grid: auto")).values()) == [1, 2, 3, 4]


def test_a_speck_that_is_as_far_from_its_picture_as_pictures_stand_is_not_guessed_at(project):
    whole = [(0, 0, 10, 10), (12, 0, 10, 10), (32, 0, 10, 10), (52, 0, 10, 10)]
    sheet = boxes((80, 12), *whole, (65, 4, 1, 1))
    assert "as wide as a gap between two" in refusal(project, sheet, "NEWS{A..D}0: grid: auto").what


def in_a_row(*lefts):
    return [(x, 20, 40, 40) for x in lefts]


@pytest.mark.parametrize(
    ("parts", "widths"),
    [
        ([*in_a_row(0, 48, 96), (144, 20, 18, 40), (163, 20, 22, 40)], [40, 40, 40, 41]),
        ([*in_a_row(0, 48, 96, 144), (186, 30, 2, 2)], [40, 40, 40, 44]),
        ([*in_a_row(0, 48, 96, 144), (60, 16, 2, 2)], [40, 40, 40, 40]),
        ([*in_a_row(0, 48, 96, 144), (60, 62, 12, 8)], [40, 40, 40, 40]),
    ],
    ids=["halves", "beside", "above", "below"],
)
def test_a_name_too_many_does_not_go_to_a_loose_part(project, parts, widths):
    sheet = boxes((200, 80), *parts)
    found = refusal(project, sheet, "NEWS{A..E}0: grid: auto")
    assert found.what == "it has 4 pictures, and is given 5 names"
    assert [x for x, _ in sizes(cut(project, sheet, "NEWS{A..D}0: grid: auto"))] == widths


def test_dust_on_a_tight_sheet_is_no_picture(project):
    sheet = boxes((200, 80), *in_a_row(0, 42, 84), (126, 30, 1, 1))
    assert refusal(project, sheet, "NEWS{A..D}0: grid: auto").what.startswith("near 126, 30, a gap")


def test_a_row_of_puffs_below_a_monster_is_so_many_pictures(project):
    puffs = [(x, 64, 6, 6) for x in (0, 10, 20)]
    sheet = boxes((140, 80), *in_a_row(0, 44, 88), *puffs)
    assert sizes(cut(project, sheet, "NEWS{A..F}0: grid: auto")) == [(40, 40)] * 3 + [(6, 6)] * 3
    for last in "CDEG":
        assert "6 pictures" in refusal(project, sheet, f"NEWS{{A..{last}}}0: grid: auto").what


def test_an_even_gap_need_only_be_wider_than_those_within(project):
    halves = (138, 20, 18, 40), (161, 20, 18, 40)
    lumps = cut(project, boxes((200, 80), *in_a_row(0, 46, 92), *halves), "NEWS{A..D}0: grid: auto")
    assert sizes(lumps) == [(40, 40)] * 3 + [(41, 40)]


def test_an_underscore_below_its_row_keeps_its_name_and_its_place(project):
    font = drawn(
        *["11.....33"] * 5,
        ".........",
        "...222...",
        ".........",
        *["44.555.66"] * 5,
    )
    lumps = cut(project, f.indexed_png(font, HOLE), "STCFN{094..099}: grid: auto", "graphics")
    assert list(colours(lumps).values()) == [1, 2, 3, 4, 5, 6]
    assert [-y for _, _, y in pictures(lumps).values()] == [0, 6, 0, 0, 0, 0]


def test_pictures_in_boxes_of_a_key_colour(project):
    sheet = drawn("9999999", "9..9..9", "91.9.29", "9999999")
    data = f.indexed_png(sheet, None, PALETTE[:-3] + b"\xff\0\xff")
    lumps = cut(project, data, "NEWS{A,B}0: grid: auto, transparent: ff00ff, offset: [0, 0]")
    assert [x[0] for x in pictures(lumps).values()] == [[[-1, -1], [1, -1]], [[-1, -1], [-1, 2]]]


@pytest.mark.parametrize("first", [(4, 3, 2, 2), (4, 3, 8, 2)])
def test_a_margin_all_round_is_not_part_of_the_cells(project, first):
    sheet = boxes((34, 14), first, (14, 3, 2, 2), (24, 3, 2, 2))
    lumps = cut(project, sheet, "NEWS{A..C}0: grid: [10, 10], offset: [5, 9], trim: true")
    assert sizes(lumps) == [first[2:], (2, 2), (2, 2)]
    assert {x[1:] for x in pictures(lumps).values()} == {(3, 8)}


def test_spare_canvas_is_no_margin_if_that_would_cut_a_picture(project):
    sheet = boxes((34, 14), (4, 3, 2, 2), (10, 3, 6, 2), (24, 3, 2, 2))
    lumps = cut(project, sheet, "NEWS{A..C}0: grid: [10, 10], offset: [5, 9], trim: true")
    assert [x[1:] for x in pictures(lumps).values()] == [(1, 6), (5, 6), (1, 6)]


TAGGED = f.plain_aseprite(range(1, 7), (8, 8), f.tags(("potion", 1, 4, 2), ("back", 0, 1, 1)))


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("NEWS{A..D}0: tag: potion", [2, 3, 4, 5]),
        ("NEWS{A..F}0: tag: potion", [2, 3, 4, 5, 4, 3]),
        ("NEWS{A..D}0: tag: back, grid: [4, 8]", [2, 2, 1, 1]),
    ],
)
def test_a_tag_chooses_frames(project, entry, expected):
    assert list(colours(cut(project, TAGGED, entry)).values()) == expected


def test_a_wrong_tag_gets_the_right_one(project):
    assert refusal(project, TAGGED, "NEWSA0: tag: poton").fix == "did you mean `potion`?"
    assert "potion and back" in refusal(project, TAGGED, "NEWS{A..D}0: trim: false").fix


def test_a_sheet_is_decoded_once_and_then_only_when_it_changes(project, monkeypatch):
    decoded, read_image = [], sheets.read_image
    monkeypatch.setattr(sheets, "read_image", lambda x: decoded.append(x) or read_image(x))
    sheet = f.indexed_png(np.arange(200).reshape(10, 20))
    assert len(cut(project, sheet, "N{001..200}: grid: [1, 1]", "graphics")) == 200
    project.build("sources:\n- graphics: {'M{001..200}': {file: art/sheet.png, grid: [1, 1]}}")
    assert len(decoded) == 1
    project.write({"art/sheet.png": f.indexed_png(np.arange(1, 201).reshape(10, 20))})
    assert colours(project.build())["M200"] == 200
    assert len(decoded) == 2


def animation(suffix, indices, size):
    if suffix == "aseprite":
        return f.plain_aseprite(indices, size, durations=[200] * len(indices))
    kind = {"apng": "PNG"}.get(suffix, suffix.upper())
    return f.by_pillow(kind, indices, size)


@pytest.mark.parametrize("suffix", ["gif", "png", "apng", "webp", "aseprite"])
def test_an_animated_file_needs_no_recipe(project, suffix):
    files = {
        f"sprites/bon1.{suffix}": animation(suffix, [1, 2, 3], (8, 8)),
        f"flats/goo.{suffix}": animation(suffix, range(1, 13), (64, 64)),
        f"textures/fall05.{suffix}": animation(suffix, [4, 5], (8, 128)),
    }
    lumps = folder(project, files, target="boom")
    sprites = wads.between(lumps, "SS_START", "SS_END")
    assert colours(sprites) == {"BON1A0": 1, "BON1B0": 2, "BON1C0": 3}
    assert flats_of(lumps) == [(f"GOO{x}", x) for x in range(1, 13)]
    assert list(wads.read_textures(lumps))[-2:] == ["FALL05", "FALL06"]
    rows = {(0, "GOO1", "GOO12", 7), (1, "FALL05", "FALL06", 7), (0, "NUKAGE1", "NUKAGE3", 8)}
    assert rows <= set(read_animated(lumps))

    pk3 = wadpipe.build(project.folder, project.folder / "o.pk3", iwad=project.iwad, check=False)
    held = dict(unzipped(pk3.output))
    stems = [path.rpartition("/")[2].partition(".")[0] for path in sorted(held) if "/" in path]
    assert stems == [*dict(flats_of(lumps)), "BON1A0", "BON1B0", "BON1C0", "FALL05", "FALL06"]
    assert rows <= set(read_animated([("ANIMATED", held["ANIMATED.lmp"])]))

    project.write({"src/decorate.txt": "// so it is laid out as a PK3"})
    flattened = project.build(target="zdoom")
    assert flats_of(flattened) == flats_of(lumps)
    assert rows <= set(read_animated(flattened))


@pytest.mark.parametrize(
    ("delays", "played", "tics"),
    [
        ([10, 10, 10], [1, 2, 3], 4),
        ([3, 4, 3], [1, 2, 3], 1),
        ([40, 20, 60], [1, 1, 2, 3, 3, 3], 7),
        ([40, 60, 40], [1, 1, 2, 2, 2, 3, 3], 7),
    ],
)
def test_a_frame_that_is_held_has_more_turns(project, delays, played, tics):
    lumps = folder(project, {"flats/goo.gif": f.plain_gif([1, 2, 3], delays=delays)}, target="boom")
    assert [colour for _, colour in flats_of(lumps)] == played
    assert {("GOO1", 1), ("GOO2", 2), ("GOO3", 3)} <= set(flats_of(lumps))
    assert (flats_of(lumps)[0][0], flats_of(lumps)[-1][0]) == ("GOO1", "GOO3")
    assert read_animated(lumps)[-1] == (0, "GOO1", "GOO3", tics)


@pytest.mark.parametrize("stem", ["nukage", "nukage1"])
@pytest.mark.parametrize("played", [[1, 2, 3], [1, 2, 1, 2], [1, 2, 3, 4, 5, 6]])
def test_any_count_of_frames_replaces_a_built_in_animation(project, stem, played):
    lumps = folder(project, {f"flats/{stem}.gif": f.plain_gif(sorted(set(played)))})
    found, shown = zip(*flats_of(lumps), strict=True)
    assert (found[:2], found[-1], list(shown)) == (("NUKAGE1", "NUKAGE2"), "NUKAGE3", played)
    assert ("ANIMATED" in names(lumps), project.rules()) == (False, [])


def test_only_a_port_changes_a_built_in_speed(project):
    files = {"flats/nukage.gif": f.plain_gif([1, 2, 3], delays=[6] * 3)}
    folder(project, files)
    assert project.rules() == ["fixed-speed"]
    assert (0, "NUKAGE1", "NUKAGE3", 2) in read_animated(project.build(target="boom"))


def test_braces_animate_too_but_the_recipe_has_the_last_word(project):
    project.write({"a.gif": f.plain_gif([1, 2]), "b.aseprite": f.plain_aseprite([3, 4], (8, 8))})
    lumps = project.build("""
        target: boom
        animations: [{flat: [B1, B2], tics: 30}]
        sources:
          - flats: {'{ZED,ABE}': a.gif, 'B{1,2}': a.gif, 'C{1,2}': {file: a.gif, grid: [64, 64]}}
            textures: {'SW{1,2}NEW': b.aseprite}
    """)
    assert set(read_animated(lumps)[22:]) == {(0, "ZED", "ABE", 8), (0, "B1", "B2", 30)}


def test_an_animation_joins_the_authors_own_table_and_follows_exclude(project):
    files = {f"flats/{x}.gif": f.plain_gif([1, 2]) for x in "abc"}
    files["textures/defswani.txt"] = "[FLATS]\n3 B2 B1\n"
    project.write({f"src/{path}": data for path, data in files.items()})
    lumps = project.build("target: boom\nsources: [{folder: src, exclude: flats/c}]")
    assert set(read_animated(lumps)[22:]) == {(0, "A1", "A2", 8), (0, "B1", "B2", 3)}


def test_an_animation_that_loses_a_frame_is_not_dropped_in_silence(project):
    project.write({"src/flats/goo.gif": f.plain_gif([1, 2, 3])})
    lumps = project.build("target: boom\nsources: [{folder: src, exclude: GOO2}]")
    assert flats_of(lumps) == [("GOO1", 1), ("GOO3", 3)]
    assert [x.what for x in project.result.diagnostics] == [
        "its animation is left out, as only 2 of 3 frames are taken"
    ]


@pytest.mark.parametrize(
    ("path", "frames", "rule"),
    [
        ("graphics/logo.gif", 2, "animated-image"),
        ("patches/wall.gif", 2, "animated-image"),
        ("sprites/bon1a0.gif", 2, "animated-image"),
        ("sprites/bon1.gif", 30, "picture-count"),
        ("flats/waterfal.gif", 2, "bad-name"),
    ],
)
def test_no_frame_is_lost(project, path, frames, rule):
    found = errors_of(folder, project, {path: f.plain_gif(range(frames), (2, 2))})
    assert [each.rule for each in found] == [rule]


def test_the_first_frame_is_taken_on_request(project):
    lumps = folder(project, {"graphics/logo.gif": f.plain_gif([4, 5])}, allow=["animated-image"])
    assert colours(lumps) == {"LOGO": 4}
    command = "convert", "src/graphics/logo.gif", "-o", "a.lmp"
    assert "2 frames" in run(*command, cwd=project.folder, status=1).stderr
    run(*command, "--allow", "animated-image", cwd=project.folder)
    assert (project.folder / "a.lmp").exists()


def test_frames_that_replace_the_games_stills_are_pointed_out(project):
    folder(project, {"flats/floor.gif": f.plain_gif([1, 2])}, target="boom")
    assert [x.what for x in project.result.diagnostics] == ["its frames replace the game's FLOOR1"]


def test_a_sprite_with_another_count_than_the_games_is_pointed_out(project):
    folder(project, {"sprites/bar1.gif": f.plain_gif([1, 2], (8, 8))})
    assert project.rules() == ["frame-count"]


def test_held_frames_of_animations_with_like_names_do_not_clash(project):
    held = f.plain_gif([1, 2], delays=[10, 30])
    folder(project, {"flats/walv.gif": held, "flats/watrr.gif": held}, target="boom")
    assert len(dict(flats_of(wads.read_wad(project.output)))) == 8


def test_a_watched_sheet_is_cut_again(project):
    cut(project, RAGGED, "NEWS{A..F}0: grid: auto")
    flags = Flags(output=str(project.output), iwad=str(project.iwad), target="boom", check=False)
    builder = Builder(str(project.folder), flags, 1)
    builder.run()
    assert not builder.has_changed()
    project.write({"art/sheet.png": f.indexed_png(drawn("6.5.4.3.2.1"), HOLE)})
    assert builder.has_changed()
    builder.run()
    assert list(colours(wads.read_wad(project.output)).values()) == [6, 5, 4, 3, 2, 1]


def test_a_watched_still_may_become_an_animation(project):
    project.write({"flats/goo.png": flat_png(1)})
    flags = Flags(output=str(project.output), iwad=str(project.iwad), target="boom", check=False)
    builder = Builder(str(project.folder), flags, 1)
    for data, expected in [(f.by_pillow("PNG", [1, 2]), ["GOO1", "GOO2"]), (flat_png(3), ["GOO"])]:
        builder.run()
        project.write({"flats/goo.png": data})
        assert builder.has_changed()
        builder.run()
        assert list(dict(flats_of(wads.read_wad(project.output)))) == expected


def test_a_watched_animation_that_was_half_saved_is_planned_again(project):
    project.write({"flats/goo.gif": b""})
    flags = Flags(output=str(project.output), iwad=str(project.iwad), target="boom", check=False)
    builder = Builder(str(project.folder), flags, 1)
    plan = builder.plan()
    project.write({"flats/goo.gif": f.plain_gif([1, 2])})
    assert [x.rule for x in errors_of(builder.compile, plan, None)] == ["animated-image"]
    assert builder.has_changed()
    builder.run()
    assert list(dict(flats_of(wads.read_wad(project.output)))) == ["GOO1", "GOO2"]


EDITORS = {
    "graphics/alone.aseprite": f.plain_aseprite([1]),
    "graphics/layers.PSD": f.psd(np.array(list(PALETTE[6:9])).reshape(3, 1, 1)),
    "graphics/Both.ase": b"never read",
    "graphics/both.png": png(3),
    "graphics/alone.aseprite.bak": b"",
    "graphics/.hidden.ase": b"",
    "graphics/my rough sketch.psd": b"",
    "graphics/gimp.xcf": b"",
    "sprites/news.aseprite": f.plain_aseprite([1, 2]),
    **{f"sprites/news{x}0.png": png(4, offset=(1, 1)) for x in "ab"},
    "sounds/cover.psd": b"",
}


@pytest.mark.parametrize(
    "source", ["folder: src", "{graphics: src/graphics, sprites: src/sprites/*}"]
)
def test_an_editors_file_is_a_source_unless_it_was_exported(project, source):
    project.write({f"src/{path}": data for path, data in EDITORS.items()})
    lumps = project.build(f"sources:\n- {source}")
    assert colours(lumps) == {"ALONE": 1, "BOTH": 3, "LAYERS": 2, "NEWSA0": 4, "NEWSB0": 4}
    left_out = sorted(os.path.basename(x.where) for x in project.result.diagnostics)
    assert left_out == ["gimp.xcf", "my rough sketch.psd"]


def test_a_pk3_gets_an_editors_picture_and_never_its_file(project):
    project.write({f"src/{path}": data for path, data in EDITORS.items()})
    project.write({"src/#credits.txt": "me", "src/#notes.txt#": "", "src/#old/a.txt": ""})
    project.write({"src/docs/page.html": '<head><meta name="generator" content="wadpipe 0.2.0">'})
    result = wadpipe.build(project.folder / "src", project.folder / "o.pk3", check=False)
    assert sorted(dict(unzipped(result.output))) == [
        *("#credits.txt", "graphics/ALONE.png", "graphics/LAYERS.png", "graphics/both.png"),
        *("sprites/newsa0.png", "sprites/newsb0.png"),
    ]


def test_a_deutex_tree_is_a_source_with_options(project):
    sprite = f.indexed_png(drawn("1.", ".2"), None, WITH_CYAN)
    listing = "[texture1]\ntexture1\n[sprites]\nnewsa0 6 44\nnewsb0\n"
    files = {"wadinfo.txt": listing, "textures/texture1.txt": "NEW 8 8\n* NEWP 0 0\n"}
    files |= {
        "sprites/newsa0.png": sprite,
        "sprites/newsb0.png": sprite,
        "patches/newp.png": png(1),
    }
    project.write({f"tree/{path}": data for path, data in files.items()})
    for path in ("tree/wadinfo.txt", "tree"):
        lumps = project.build(
            f"sources: [{{wadinfo: {path}, transparent: 00ffff, exclude: NEWSB0}}]"
        )
        sprites = wads.between(lumps, "SS_START", "SS_END")
        assert pictures(sprites) == {"NEWSA0": ([[1, -1], [-1, 2]], 6, 44)}
        assert "NEWP" in names(lumps)
    (found,) = errors_of(project.build, "sources: [{wadinfo: tree/wadinf.txt}]")
    assert (found.rule, found.fix) == ("missing-file", "did you mean wadinfo.txt?")


@pytest.mark.parametrize("glob", ["sprites/old.png", "sprites/*.png", "old.png", "sprites/NEWSA0"])
def test_options_reach_a_deutex_trees_file_by_its_path(project, glob):
    listing = "[sprites]\nnewsa0 6 44 = old\n"
    project.write({"tree/wadinfo.txt": listing, "tree/sprites/old.png": f.indexed_png(drawn("12"))})
    lumps = project.build(f"sources: [{{wadinfo: tree, options: {{'{glob}': {{nudge: [1, 2]}}}}}}]")
    assert pictures(lumps) == {"NEWSA0": ([[1, 2]], 7, 46)}
