"""Key colours and faint pixels that are paint, and those that are holes."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from support import judges, wads
from wadpipe.convert.importers import convert
from wadpipe.engine.games import DOOM2
from wadpipe.engine.pictures import graphic_role
from wadpipe.model.options import Options, Spec

RED, CYAN, TEAL = (255, 0, 0), (0, 255, 255), (0, 47, 47)


def converted(image, task="sprite", role="plain", kind="PNG"):
    """Which pixels are solid, and the rule of each warning."""
    file = io.BytesIO()
    image.save(file, kind)
    product = convert(file.getvalue(), Spec(task, options=Options(offset=(0, 0)), role=role))
    return wads.read_picture(product.lumps[0].data)[0] >= 0, [x.rule for x in product.notes]


def disc(colour, background=(0, 0, 0, 0), margin=0, size=40):
    image = Image.new("RGBA", (size, size), background)
    ImageDraw.Draw(image).ellipse((margin, margin, size - 1 - margin, size - 1 - margin), colour)
    return image


def test_one_erased_pixel_changes_nothing_about_a_cyan_background():
    game = dict(wads.read_wad(judges.iwad()))
    names = [x for x in game if x.startswith(("STCFN", "M_", "COL2", "COL4", "BON"))]
    assert len(names) > 150
    for name in names:
        is_art = wads.read_picture(game[name])[0] >= 0
        pixels = np.uint8(np.where(is_art[..., None], (*RED, 255), (*CYAN, 255)))
        task = "graphic" if name.startswith(("STCFN", "M_")) else "sprite"
        keys = task, graphic_role(DOOM2, name)
        if not np.array_equal(converted(Image.fromarray(pixels), *keys)[0], is_art):
            continue
        holes = np.argwhere(~is_art)
        for y, x in [*holes[:1], *holes[-1:]]:
            erased = pixels.copy()
            erased[y, x, 3] = 0
            assert np.array_equal(converted(Image.fromarray(erased), *keys)[0], is_art), name


@pytest.mark.parametrize(("margin", "said"), [(0, ["solid-cyan"]), (1, [])])
def test_a_cyan_ball_is_paint_and_is_named_if_it_touches_the_border(margin, said):
    image = disc(CYAN, margin=margin)
    image.paste(RED, (15, 15, 25, 25))
    solid, rules = converted(image)
    assert (solid == (np.asarray(image)[..., 3] > 0)).all()
    assert rules == said


def test_a_gradient_through_deutexs_key_has_no_holes():
    rows = np.arange(128, dtype=np.uint8)[:, None, None] * np.uint8([0, 1, 1])
    solid, rules = converted(Image.fromarray(rows.repeat(128, axis=1)), "patch")
    assert (solid.all(), rules) == (True, [])


def test_deutexs_key_makes_holes_round_a_picture_but_never_in_a_jpeg():
    image = disc(RED, TEAL, 4).convert("RGB")
    assert (converted(image)[0] == (np.asarray(image)[..., 0] > 0)).all()
    for blue in range(44, 52):  # some of these come back as the key exactly
        assert converted(Image.new("RGB", (16, 16), (0, 47, blue)), kind="JPEG")[0].all()


def test_a_window_of_deutexs_key_is_not_filled_in_silence():
    solid, rules = converted(disc(TEAL, RED, 4), "patch")
    assert (solid.all(), rules) == (True, ["solid-cyan"])


@pytest.mark.parametrize("blur", [3, 5, 8])
def test_a_halo_round_a_solid_core_is_not_made_solid(blur):
    core = disc(RED, margin=20, size=64)
    image = Image.new("RGBA", core.size)
    image.putalpha(core.getchannel("A").filter(ImageFilter.GaussianBlur(blur)))
    image.alpha_composite(core)
    solid, rules = converted(image)
    assert (solid == (np.asarray(image)[..., 3] >= 128)).all()
    assert rules == []


@pytest.mark.parametrize("shape", ["rectangle", "ellipse"])
@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("rim", [(0, 190, 190), (0, 130, 130)])
def test_a_hard_teal_rim_is_no_fringe(shape, width, rim):
    image = Image.new("RGB", (32, 32), CYAN)
    draw = getattr(ImageDraw.Draw(image), shape)
    draw((4, 4, 27, 27), rim)
    draw((4 + width, 4 + width, 27 - width, 27 - width), (0, 70, 70))
    assert (converted(image)[0] == (np.asarray(image) != CYAN).any(axis=2)).all()
