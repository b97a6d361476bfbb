"""The warnings about walls are given exactly when Chocolate Doom draws the wall wrongly."""

import struct

import numpy as np
import pytest

from support import engine
from support.suspects import custom, hall, sector, side
from support.wads import compose, picture, room, write_wad
from wadpipe.pipeline.check import check

MAGENTA, GREY = 251, 96


def trapped(height):
    """A grey patch with magenta in the bytes that follow each column."""
    column = bytes([0, height, *[GREY] * (height + 2), 255, *[MAGENTA] * 128])
    return struct.pack("<4h64i", 64, height, 0, 0, *[264] * 64) + column


def judge(lumps, folder, iwad):
    path = write_wad(folder / "a.wad", lumps)
    run = engine.chocolate("-file", path, frames=1, blocks=11)
    assert run.ok
    return {each.rule for each in check([path], iwad=iwad)}, run.frame


@pytest.mark.parametrize(
    ("face", "flags", "far", "specks"),
    [
        (side(lower="X"), 4, sector(64, 128), False),
        (side(lower="X"), 4, sector(72, 128), True),
        (side(lower="X", y=-8), 4, sector(32, 128), True),
        (side(lower="X"), 20, sector(32, 128), True),
        (side(lower="X", y=32), 20, sector(32, 128), False),
        (side(upper="X"), 4, sector(0, 64), False),
        (side(upper="X", y=8), 4, sector(0, 96), True),
        (side(upper="X", y=8), 12, sector(0, 96), False),
        (side(middle="X"), 4, sector(), False),
    ],
    ids=range(9),
)
def test_tutti_frutti(face, flags, far, specks, tmp_path, freedoom2):
    lumps = hall(face, flags, far=far) + custom(64, 64, P=trapped(64))
    found, frame = judge(lumps, tmp_path, freedoom2)
    is_magenta = (frame[..., 0] > 200) & (frame[..., 1] < 20) & (frame[..., 2] > 200)
    assert (is_magenta.sum() > 100) == specks
    assert found == ({"tutti-frutti"} if specks else set())


NOISE = np.random.default_rng(1).integers(16, 240, (200, 96))
DECAL = np.where(np.arange(64)[:, None] < 20, -1, NOISE[64:128, :64])


@pytest.mark.parametrize(
    ("patches", "wrong"),
    [
        ([("WALL", 0, -8)], True),
        ([("WALL", 0, 0), ("DECAL", 0, 30)], False),
        ([("WALL", 0, 0), ("DECAL", 0, -20)], False),
        ([("WALL", 0, 0), ("DECAL", 0, -30)], True),
    ],
)
def test_patch_offset(patches, wrong, tmp_path, freedoom2):
    pictures = {"WALL": picture(NOISE[:136, :64]), "DECAL": picture(DECAL)}
    meant = picture(compose((64, 128, patches), pictures))
    found, frame = judge(
        room(walls="X") + custom(64, 128, patches, **pictures), tmp_path, freedoom2
    )
    _, expected = judge(room(walls="X") + custom(64, 128, P=meant), tmp_path, freedoom2)
    assert (frame != expected).any() == wrong
    assert found == ({"patch-offset"} if wrong else set())


@pytest.mark.parametrize(
    ("width", "height", "rule"), [(96, 128, "texture-width"), (64, 200, "tall-texture")]
)
def test_the_rest_of_an_odd_size_never_shows(width, height, rule, tmp_path, freedoom2):
    walls = room(walls="X", SECTORS=sector(0, 200))
    whole, cropped = picture(NOISE[:height, :width]), picture(NOISE[:128, :64])
    found, frame = judge(walls + custom(width, height, P=whole), tmp_path, freedoom2)
    none, expected = judge(walls + custom(64, 128, P=cropped), tmp_path, freedoom2)
    assert (frame == expected).all()
    assert (found, none) == ({rule}, set())
