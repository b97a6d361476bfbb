"""The options that change a picture: what they make of its pixels and of its offset."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw

from support import pngs, wads
from wadpipe.convert.importers import convert
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import VANILLA, ZDOOM
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.translation import parse_translations
from wadpipe.formats.sniff import picture_header
from wadpipe.model.options import Options, Original, Spec

COLOURS = np.frombuffer(DOOM_PALETTE, np.uint8).reshape(256, 3)
HOLE = -1
# 4, 168, 208 and 224 are all white, and 0 and 247 black.
TWINS = np.array([[4, 168, 208, HOLE], [224, 0, 247, 112], [HOLE, 176, 168, 4]])


def indexed(rows, offset=None):
    """In Doom's palette, with 255 for the holes."""
    chunks = pngs.chunk(b"PLTE", DOOM_PALETTE) + pngs.chunk(b"tRNS", b"\xff" * 255 + b"\0")
    return pngs.png(
        np.asarray(rows, int) % 256, 3, chunks=chunks + (pngs.grab(*offset) if offset else b"")
    )


def saved(image, kind="PNG"):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind)
    return file.getvalue()


def run(data, task="sprite", target=VANILLA, about=None, **options):
    if "translate" in options:
        options["translate"] = parse_translations(options["translate"])
    return convert(data, Spec(task, target, Options(**options), **(about or {})))


def made(data, *args, **options):
    product = run(data, *args, **options)
    assert not [x for x in product.notes if x.level == "error"]
    rows, offset = wads.read_picture(product.lumps[0].data)
    return rows.tolist(), tuple(offset)


def true_colours(data, task="sprite", **options):
    lump = run(data, task, ZDOOM, **options).lumps[0].data
    return np.asarray(Image.open(io.BytesIO(lump)).convert("RGBA")).astype(int)


@pytest.mark.parametrize("store", [indexed, lambda rows, offset: wads.picture(rows, *offset)])
@pytest.mark.parametrize(
    ("options", "rows", "offset"),
    [
        ({"crop": (1, 1, 3, 2)}, TWINS[1:, 1:], (2, 1)),
        ({"flip": "x"}, TWINS[:, ::-1], (1, 2)),
        ({"flip": "y"}, TWINS[::-1], (3, 1)),
        ({"scale": 3}, TWINS.repeat(3, 0).repeat(3, 1), (9, 6)),
        ({"size": (8, 3), "fit": "stretch"}, TWINS.repeat(2, 1), (6, 2)),
        ({"size": (4, 6)}, TWINS.repeat(2, 0).repeat(2, 1)[:, 2:6], (4, 4)),
        (
            {"size": (6, 3), "fit": "contain"},
            np.pad(TWINS, ((0, 0), (1, 1)), constant_values=HOLE),
            (4, 2),
        ),
        ({"crop": (0, 2, 3, 1), "trim": True}, TWINS[2:, 1:3], (2, 0)),
        ({"flip": "x", "nudge": (10, -20)}, TWINS[:, ::-1], (11, -18)),
        ({"translate": "168:168=224:224"}, np.where(TWINS == 168, 224, TWINS), (3, 2)),
        (
            {"crop": (0, 2, 3, 1), "scale": 2, "flip": "x", "trim": True, "nudge": (1, 1)},
            np.array([[168, 168, 176, 176]] * 2),
            (1, 1),
        ),
    ],
)
def test_indices_and_the_offset_come_through_each_step(store, options, rows, offset):
    assert made(store(TWINS, (3, 2)), **options) == (rows.tolist(), offset)


def test_a_recipes_offset_follows_as_a_files_does_and_a_preset_is_for_the_result():
    art = indexed(np.full((20, 10), 5))
    assert made(art, offset=(4, 18), scale=2, flip="x")[1] == (12, 36)
    assert made(art, offset="monster", scale=2)[1] == (10, 35)
    assert made(art, about={"fallback": "monster"}, scale=2)[1] == (10, 35)


def test_a_guessed_offset_is_that_of_the_canvas_before_trim():
    art = np.full((20, 10), HOLE)
    art[4:9, 6:8] = 5
    assert made(indexed(art), about={"fallback": "monster"}, trim=True) == ([[5, 5]] * 5, (-1, 11))


def test_an_inherited_offset_follows_a_repainted_copy_and_places_any_other_result():
    lump = wads.solid(1, 10, 20, 3, 18)
    about = {"replaces": Original("BAR1A0", lump, picture_header(lump), False), "role": "standing"}
    assert made(indexed(np.full((20, 10), 5)), about=about, flip="x")[1] == (7, 18)
    assert made(indexed(np.full((80, 40), 5)), about=about, scale=0.25)[1] == (3, 18)


def test_a_graphic_stays_where_it_is_on_the_screen_when_flipped():
    assert made(indexed(TWINS, (-5, -2)), "graphic", flip="x")[1] == (-5, -2)
    assert made(indexed(TWINS, (0, 0)), "graphic", size=(2, 3))[1] == (0, 0)


def test_a_weapon_changes_hands_and_keeps_to_the_foot_of_the_screen():
    about, gun = {"fallback": "weapon"}, np.full((60, 40), 5)
    assert made(indexed(gun, (-200, -108)), about=about, flip="x")[1] == (-80, -108)
    assert made(indexed(gun, (-140, -108)), about=about, scale=0.5)[1] == (-150, -138)
    # Art of twice the size has an offset of twice the size.
    assert made(indexed(gun, (-300, -276)), about=about, scale=0.5)[1] == (-150, -138)


def test_a_sprite_that_is_also_drawn_mirrored_keeps_its_middle():
    art = indexed([[HOLE, HOLE, HOLE, 5, HOLE]], (2, 0))
    assert made(art, about={"may_be_mirrored": True}, trim=True) == ([[HOLE, HOLE, 5]], (1, 0))


def test_an_empty_picture_is_trimmed_to_one_hole():
    assert made(indexed(np.full((9, 9), HOLE), (4, 8)), trim=True) == ([[HOLE]], (4, 8))


@pytest.mark.parametrize("factor", [1.5, 2, 2.5, 3, 7.3])
def test_enlarged_pixel_art_comes_back_exactly(factor):
    art = np.random.default_rng(1).integers(-1, 255, (20, 30))
    size = round(30 * factor), round(20 * factor)
    large = Image.fromarray((art % 256).astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    assert made(indexed(np.asarray(large)), size=(30, 20))[0] == art.tolist()


def test_fine_detail_is_averaged_and_not_picked():
    stripes = np.tile(np.array([0, 255], np.uint8), (64, 32))
    assert abs(true_colours(saved(stripes), "flat", scale=0.25)[..., :3] - 128).max() <= 1


@pytest.mark.parametrize("behind", [(0, 0, 0, 0), (0, 255, 255, 255)])
@pytest.mark.parametrize("scale", [0.3, 1.7])
def test_filtering_brings_no_colour_out_of_the_background(behind, scale):
    image = Image.new("RGBA", (101, 101), behind)
    ImageDraw.Draw(image).ellipse((9, 9, 90, 90), (255, 0, 0, 255))
    rows = np.array(made(saved(image), scale=scale)[0])
    assert set(rows.ravel()) == {HOLE, 176}
    assert (rows == 176).mean() == pytest.approx(np.pi * 41**2 / 101**2, abs=0.02)
    pixels = true_colours(saved(image), scale=scale)
    assert (pixels[pixels[..., 3] > 0][:, :3] == (255, 0, 0)).all()
    assert len(np.unique(pixels[..., 3])) > 10


@pytest.mark.parametrize("task", ["flat", "texture"])
@pytest.mark.parametrize("side", [100, 1100])
def test_a_surface_is_filtered_as_if_it_went_on_for_ever(task, side):
    """So moving it round by a half before scaling is the same as moving it afterwards."""
    noise = np.random.default_rng(2).integers(0, 256, (side, side, 3), np.uint8)
    noise[: side // 2, : side // 2] //= 4
    one = true_colours(saved(noise), task, size=(64, 64))
    other = true_colours(saved(np.roll(noise, side // 2, (0, 1))), task, size=(64, 64))
    assert abs(np.roll(one, 32, (0, 1)) - other).max() <= 1


def test_contain_gives_a_flat_black_bars_and_a_thing_the_floor():
    flat = run(indexed(np.full((2, 4), 168)), "flat", size=(64, 64), fit="contain")
    assert (flat.notes, flat.lumps[0].data) == ((), bytes(1024) + b"\xa8" * 2048 + bytes(1024))
    thing = made(indexed([[5, 5]]), about={"role": "standing"}, size=(2, 3), fit="contain")
    assert thing[0] == [[HOLE, HOLE], [HOLE, HOLE], [5, 5]]


def test_a_circle_on_a_title_is_round_in_dooms_tall_pixels():
    image = Image.new("RGB", (900, 900))
    ImageDraw.Draw(image).ellipse((225, 225, 675, 675), (255, 0, 0))
    red = (
        np.array(made(saved(image), "graphic", about={"role": "screen"}, size=(320, 200))[0]) == 176
    )
    assert red.any(0).sum() / red.any(1).sum() == pytest.approx(1.2, abs=0.02)


def test_cyan_is_a_background_if_it_surrounds_the_whole_or_the_part():
    sheet = np.full((9, 9, 3), 200, np.uint8)
    sheet[2:7, 2:7], sheet[4, 4] = (0, 255, 255), (255, 0, 0)
    assert made(saved(sheet), crop=(2, 2, 5, 5), trim=True)[0] == [[176]]
    ring = np.full((9, 9, 3), (0, 255, 255), np.uint8)
    ring[3:6, 3:6], ring[4, 4] = (255, 0, 0), (0, 255, 255)
    assert made(saved(ring), crop=(3, 3, 3, 3))[0][1] == [176, HOLE, 176]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("112:115=176:179", [176, 177, 178, 179]),
        ("115:112=176:179", [179, 178, 177, 176]),
        ("112:114=10:11", [10, 11, 11, 115]),
        ("112:112=7:99", [7, 113, 114, 115]),
        ('"112:113=114:115", "114:115 = 1:2" 113:113=9:9', [114, 9, 1, 2]),
        ("112:115=[255, 0, 0]:[0,0,0]", [176, 183, 190, 0]),
        ("112:115=%[0,0,0]:[0.0,0,0]", [0, 0, 0, 0]),
        # ZDoom leaves out the last index of these two.
        ("112:115=#[0,0,0]", [0, 0, 0, 115]),
        ("112:115=@100[255,0,0]", [176, 176, 176, 115]),
    ],
)
def test_translate(text, expected):
    found = made(indexed([[112, 113, 114, 115]]), translate=text)[0][0]
    assert COLOURS[found].tolist() == COLOURS[expected].tolist()


@pytest.mark.parametrize(
    "text",
    ["", "112:127", "1:256=0:1", "1:2=[1,2]:[3,4]", "1 2:3=4:5", "1:2=@101[0,0,0]", "1:2=3:4,"],
)
def test_a_translation_that_zdoom_would_not_take(text):
    with pytest.raises(FormatError):
        parse_translations(text)


@pytest.mark.parametrize("text", ["112:112=#[255,0,0]", "127:112=@50[255,0,0]"])
def test_a_translation_that_would_change_nothing(text):
    with pytest.raises(FormatError, match="change nothing"):
        parse_translations(text)


def test_true_colour_stays_outside_a_translation_and_alpha_stays_inside():
    pixels = np.array([[[*COLOURS[112], 77], [201, 13, 190, 255]]], np.uint8)
    found = true_colours(saved(pixels), translate="112:127=[1,2,3]:[9,9,9]")
    assert found.tolist() == [[[1, 2, 3, 77], [201, 13, 190, 255]]]


def test_an_indexed_png_stays_one_on_zdoom_and_a_faint_pixel_is_not_trimmed():
    lump = run(indexed(TWINS, (3, 2)), "sprite", ZDOOM, flip="x").lumps[0].data
    assert np.asarray(Image.open(io.BytesIO(lump)))[1].tolist() == [112, 247, 0, 224]
    assert b"grAb" + struct.pack(">ii", 1, 2) in lump
    glow = np.array([[[9, 9, 9, 0], [9, 9, 9, 20], [9, 9, 9, 255]]], np.uint8)
    assert true_colours(saved(glow), trim=True)[0, :, 3].tolist() == [20, 255]


@pytest.mark.parametrize(
    ("options", "rule", "words"),
    [
        ({"crop": (2, 0, 3, 3)}, "bad-option", "which is 4 x 3"),
        ({"size": (4, 4), "scale": 2}, "bad-option", "both"),
        ({"size": (32767, 32767)}, "too-large", "32,767 x 32,767"),
        ({"scale": 999_999_999}, "too-large", "3,999,999,996"),
        ({"offset": (30000, 0), "scale": 2}, "bad-offset", "60000"),
        ({"offset": (1, 1), "nudge": (32767, 0)}, "bad-offset", "32768"),
        ({"offset": (1, 2), "crop": (2, 0, 2, 3)}, "offset-outside-crop", "1, 2"),
        ({"offset": (0, 0), "format": "keep", "flip": "x"}, "unused-option", "flip"),
    ],
)
def test_what_cannot_be_followed(options, rule, words):
    [note] = run(indexed(TWINS), "sprite", ZDOOM, **options).notes
    assert note.rule == rule
    assert words in note.what


def test_any_sizes_give_the_size_that_was_asked_for():
    random = np.random.default_rng(3)
    for _ in range(150):
        rows = random.integers(-1, 255, random.choice([1, 2, 7, 90], 2))
        size = tuple(random.choice([1, 3, 7, 60], 2).tolist())
        task, fit = (
            random.choice(["sprite", "patch"]),
            random.choice(["cover", "contain", "stretch"]),
        )
        lump = run(indexed(rows, (1, 1)), str(task), size=size, fit=str(fit)).lumps[0].data
        assert picture_header(lump)[:2] == size
