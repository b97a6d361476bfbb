"""Aseprite and Photoshop files, and the frames of animations, as their viewers show them."""

import io
import random
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from support import frames as f
from support.projects import PALETTE
from wadpipe.convert.image.frames import read_frames
from wadpipe.convert.image.raster import Paletted, rgba
from wadpipe.convert.image.read_image import read_image
from wadpipe.formats.errors import FormatError, LimitError, UnsupportedError
from wadpipe.formats.picture.animation import timeline
from wadpipe.formats.picture.marks import may_have_frames

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def rasters(data):
    return list(read_frames(data, range(len(timeline(data).milliseconds))))


def colours(raster):
    return np.ascontiguousarray(rgba(raster))[..., None].view(np.uint8).tolist()


def indices(data):
    """The rows of each frame, with -1 for a hole."""
    found = rasters(data)
    assert all(isinstance(each, Paletted) for each in found)
    return [np.where(rgba(x) >> 24, x.rows().astype(int), -1).tolist() for x in found]


def test_a_gifs_frames_lie_over_each_other_and_bare_canvas_is_holes():
    parts = [
        f.gif_frame([[1, 2]], 1),
        f.gif_frame([[3, 9]], 0, hole=9, disposal=3),
        f.gif_frame([[4]], 2, disposal=2),
        f.gif_frame([[5, 5]], 3),
    ]
    expected = [[[-1, 1, 2, -1]], [[3, 1, 2, -1]], [[-1, 1, 4, -1]], [[-1, 1, -1, 5]]]
    assert indices(f.gif((4, 1), parts)) == expected


def test_a_still_gif_has_holes_where_its_frame_does_not_reach():
    raster = read_image(f.gif((3, 1), [f.gif_frame([[0]], 1)])).raster
    assert [pixel[3] for pixel in colours(raster)[0]] == [0, 255, 0]


def test_indices_that_share_a_colour_stay_apart_in_every_frame():
    assert indices(f.plain_gif([0, 247, 5], (1, 1), colours=bytes(768))) == [[[0]], [[247]], [[5]]]


def test_a_frame_with_colours_of_its_own_leaves_the_others_theirs():
    parts = [f.gif_frame([[1, 1]]), f.gif_frame([[1]], colours=b"\7" * 768)]
    assert colours(rasters(f.gif((2, 1), parts))[1]) == [[[7, 7, 7, 255], [*PALETTE[3:6], 255]]]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_what_pillow_saves_comes_back(kind):
    rng = np.random.default_rng(1)
    choices = np.array([RED, GREEN, BLUE], np.uint8)
    pictures = [choices[rng.integers(0, 3, (20, 24))]]
    for at in range(3):  # so that it stores only the part that changes
        pictures.append(pictures[-1].copy())
        pictures[-1][at + 2 : at + 9, 4:11] = choices[rng.integers(0, 3, (7, 7))]
    first, *rest = (Image.fromarray(each[..., :3]) for each in pictures)
    first.save(
        file := io.BytesIO(),
        kind,
        save_all=True,
        append_images=rest,
        lossless=True,
        interlace=True,
        duration=[50, 0, 200, 70],
    )
    assert [colours(each) for each in rasters(file.getvalue())] == [x.tolist() for x in pictures]
    assert timeline(file.getvalue()).milliseconds == [50, 100, 200, 70]
    assert may_have_frames(io.BytesIO(file.getvalue()))


def test_a_webp_has_holes_round_frames_that_are_solid():
    pictures = [[[CLEAR, CLEAR, x, x]] * 2 for x in (RED, BLUE)]
    first, second = (Image.fromarray(np.array(each, np.uint8)) for each in pictures)
    first.save(file := io.BytesIO(), "WEBP", save_all=True, append_images=[second], lossless=True)
    assert [colours(each) for each in rasters(file.getvalue())] == pictures


def test_an_apng_blends_replaces_and_passes_over_its_cover():
    parts = [
        ([[RED, RED, RED]], 0, 0, 0, 0),
        ([[[0, 0, 255, 51], CLEAR]], 0, 0, 2, 1),
        ([[CLEAR]], 1, 0, 1, 0),
    ]
    data = f.apng((3, 1), parts, cover=[[GREEN] * 3])
    expected = [[[RED, RED, RED]], [[[204, 0, 51, 255], RED, RED]], [[RED, CLEAR, RED]]]
    assert [colours(each) for each in rasters(data)] == expected
    assert colours(read_image(data).raster) == expected[0]


def test_only_the_layers_that_are_shown_are_drawn():
    layers = [
        f.layer(),
        f.layer(flags=0, blend=12),
        f.layer(flags=65),
        f.layer(kind=1, flags=0),
        f.layer(depth=1),
        f.layer(kind=1),
        f.layer(depth=1),
    ]
    cels = [f.cel(number, [[number + 10]], number) for number in (0, 1, 2, 4, 6)]
    data = f.aseprite((7, 1), [[f.palette(), *layers, *cels]])
    assert indices(data) == [[[10, -1, -1, -1, -1, -1, 16]]]


def test_the_transparent_index_is_paint_only_in_the_background():
    chunks = [f.palette(), f.layer(flags=9), f.layer(), f.cel(0, [[7, 1]]), f.cel(1, [[7, 7, 7]])]
    assert indices(f.aseprite((3, 1), [chunks], hole=7)) == [[[7, 1, -1]]]


def test_a_z_index_moves_a_cel_for_its_frame_and_a_linked_cel_repeats_one():
    first = [f.palette(), f.layer(), f.layer(), f.cel(0, [[1, 1]], -1), f.cel(1, [[2, 2, 2]])]
    frames = [first, [f.cel(0, 0, -1, z=1), f.cel(1, 0)], [f.cel(0, 0, -1), f.cel(1, 0, z=-1)], []]
    assert indices(f.aseprite((2, 1), frames)) == [[[2, 2]], [[1, 2]], [[1, 2]], [[-1, -1]]]


@pytest.mark.parametrize(("flags", "expected"), [(3, [0, 0, 255, 102]), (1, BLUE)])
def test_a_group_has_an_opacity_if_the_file_says_so(flags, expected):
    layers = [f.layer(kind=1, opacity=102), f.layer(depth=1), f.layer(depth=1)]
    data = f.aseprite(
        (1, 1), [[*layers, f.cel(1, [[RED]]), f.cel(2, [[BLUE]])]], depth=32, flags=flags
    )
    assert colours(read_image(data).raster) == [[expected]]


def test_a_cels_opacity_and_its_layers_multiply_in_grey_too():
    chunks = [f.layer(), f.layer(opacity=128), f.cel(0, [[[0, 255]]])]
    chunks.append(f.cel(1, [[[255, 255], [9, 255]]], opacity=128))
    raster = read_image(f.aseprite((2, 1), [chunks], depth=16)).raster
    assert colours(raster) == [[[64, 64, 64, 255], [9, 9, 9, 64]]]


@pytest.mark.parametrize(
    ("blend", "expected"),
    [(1, [78, 20, 0]), (2, [222, 130, 255]), (10, [100, 50, 255]), (16, [255, 150, 255])],
)
def test_blend_modes(blend, expected):
    cels = f.cel(0, [[[200, 100, 0, 255], CLEAR]]), f.cel(1, [[[100, 50, 255, 255]] * 2])
    data = f.aseprite((2, 1), [[f.layer(), f.layer(blend=blend), *cels]], depth=32)
    assert colours(read_image(data).raster) == [[[*expected, 255], [100, 50, 255, 255]]]


def tiled(*places, first=0, flags=6):
    tiles = f.tileset([[[first] * 2] * 2, [[1, 2], [3, 4]]], flags)
    return f.aseprite((8, 2), [[f.palette(), tiles, f.layer(kind=2), f.tile_cel(0, [places])]])


def test_a_tilemap_is_laid_with_its_flips():
    expected = [[1, 2, -1, -1, 2, 1, 3, 4], [3, 4, -1, -1, 4, 3, 1, 2]]
    assert indices(tiled(1, 0, 1 | 1 << 31, 1 | 1 << 30)) == [expected]


def test_the_first_tile_is_art_in_a_tileset_of_the_old_kind():
    expected = [[9, 9, -1, -1, 1, 2, -1, -1], [9, 9, -1, -1, 3, 4, -1, -1]]
    assert indices(tiled(0, 0xFFFFFFFF, 1, first=9, flags=2)) == [expected]


@pytest.mark.parametrize(
    "data",
    [
        tiled(1 | 1 << 29),
        *(f.aseprite((1, 1), [[f.layer(blend=x), f.cel(0, [[RED]])]], depth=32) for x in (12, 99)),
        f.psd([[[1]]] * 3, resources={1057: b"\0\0\0\1\0"}),
        f.psd([[[1]]] * 4, mode=4),
        f.psd([[[0, 0]]] * 3, layers=1),
        f.psd([[[255, 255]]] * 3, layers=1),
        f.psd([[[0, 0]]] * 4, layers=-1),
    ],
    ids=["diagonal", "hue", "unknown", "no merged picture", "CMYK", "black", "white", "holes"],
)
def test_what_is_not_drawn_says_to_export_it(data):
    with pytest.raises(UnsupportedError) as caught:
        read_image(data)
    assert caught.value.fix.startswith("export it")


@pytest.mark.parametrize(
    ("direction", "expected"),
    [(0, [1, 2, 3]), (1, [3, 2, 1]), (2, [1, 2, 3, 2]), (3, [3, 2, 1, 2])],
)
def test_a_tag_plays_in_its_direction(direction, expected):
    data = f.plain_aseprite(range(1, 6), (1, 1), f.tags(("Walk", 1, 3, direction)))
    assert timeline(data).tagged("walk").played() == expected


@pytest.mark.parametrize("packed", [False, True])
def test_a_psd_gives_its_merged_picture(packed):
    planes = [[[255, 10]], [[127, 20]], [[127, 30]], [[128, 255]], [[0, 0]]]
    named = {1006: b"\7Alpha 1"}
    with_alpha = f.psd(planes, layers=-1, resources=named, packed=packed)
    assert colours(read_image(with_alpha).raster) == [[[255, 0, 0, 128], [10, 20, 30, 255]]]
    with_selection = f.psd(planes[:4], layers=1, resources=named, packed=packed)
    assert colours(read_image(with_selection).raster) == [[[255, 127, 127, 255], [10, 20, 30, 255]]]
    plain = f.psd(planes[:3], packed=packed)
    pillows = np.asarray(Image.open(io.BytesIO(plain)).convert("RGBA"))
    assert colours(read_image(plain).raster) == pillows.tolist()


@pytest.mark.parametrize("more", [[CLEAR], [[200, 150, 130, 20], CLEAR]], ids=["glass", "edge"])
def test_a_psd_that_is_not_laid_on_white_keeps_its_soft_colours(more):
    pixels = [[200, 150, 130, 128], *more]  # as Krita saves them
    data = f.psd(np.array(pixels).T[:, None], layers=-1)
    assert colours(read_image(data).raster) == [pixels]


def test_a_psd_may_be_laid_on_white_everywhere_but_in_its_holes():
    data = f.psd(np.array([[255, 235, 235, 20], CLEAR]).T[:, None], layers=-1)
    assert colours(read_image(data).raster) == [[[255, 0, 0, 20], CLEAR]]


def test_a_black_psd_is_art_if_photoshop_merged_it_or_it_has_no_layers():
    for more in {}, {"layers": 1, "resources": {1057: b"\0\0\0\1\1"}}:
        assert colours(read_image(f.psd([[[0]]] * 3, **more)).raster) == [[[0, 0, 0, 255]]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (f.psd([[[1]]] * 4, mode=4), "mode is CMYK"),
        (f.psd([[[1]]] * 3, depth=16), "16 bits"),
        (b"8BPS\0\2" + f.psd([[[1]]] * 3)[6:], "PSB"),
        (f.aseprite((1, 1), [[f.layer(blend=16), f.cel(0, [[[1, 1]]])]], depth=16), "Addition"),
    ],
    ids=range(4),
)
def test_a_file_that_must_be_exported_is_told_why(data, words):
    with pytest.raises(UnsupportedError, match=words):
        read_image(data)


@pytest.mark.parametrize(
    "data",
    [
        f.gif((1, 1), [f.gif_frame([[0]])] * 4097),
        f.gif((4000, 4000), [f.gif_frame([[0]])] * 9),
        f.aseprite((1, 1), [[]] * 4097),
        f.aseprite((4000, 4000), [[]] * 9),
        f.aseprite((60000, 1), [[]]),
        f.aseprite((1, 1), [[f.layer(kind=1, depth=x) for x in range(70)]]),
        f.apng((4000, 4000), [([[RED]], 0, 0, 0, 0)] * 9),
    ],
    ids=range(7),
)
def test_a_limit_is_met_before_the_first_frame_is_drawn(data):
    with pytest.raises(LimitError):
        next(read_frames(data, range(len(timeline(data).milliseconds))))


SAMPLES = {
    "gif": f.plain_gif([1, 2, 3], (3, 2)),
    "aseprite": f.plain_aseprite([1, 2], (3, 2), f.tags(("a", 0, 1, 2))),
    "tiles": tiled(1, 0),
    "apng": f.by_pillow("PNG", [1, 2, 3], (3, 2)),
    "webp": f.by_pillow("WEBP", [1, 2, 3], (3, 2)),
    "psd": f.psd([[[1, 2]]] * 4, layers=-1, packed=True, resources={1006: b"\1a"}),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_damage_is_a_format_error_and_a_cut_loses_no_frame(kind):
    data, rng = SAMPLES[kind], random.Random(kind)

    def read(data):
        return rasters(data) if read_image(data).frames > 1 else [None]

    for end in range(max(1, len(data) - 60), len(data)):
        with suppress(FormatError):
            assert len(read(data[:end])) in (len(read(data)), 1 if kind == "gif" else -1)
    for _ in range(150):
        damaged = bytearray(data)
        damaged[rng.randrange(-min(len(data), 150), 20)] = rng.choice([0, 1, 2, 9, 40])
        with suppress(FormatError):
            assert read(bytes(damaged))


def test_a_long_stream_counts_for_each_frame_that_shares_it():
    kind, body = f.cel(0, [[1]])
    frames = [[f.layer(), (kind, body + bytes(2**19))], *[[f.cel(0, 0)]] * 4000]
    with pytest.raises(LimitError):
        next(read_frames(f.aseprite((1, 1), frames), range(4001)))
