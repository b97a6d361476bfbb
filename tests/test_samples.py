"""The recipes in recipes/, built as a user would build them and judged by Chocolate Doom."""

import os
import random
import shutil
import struct
import subprocess
import sys
import wave

import numpy as np
import pytest
from PIL import Image

from support import engine, judges, wads
from support.cli import ROOT, wadpipe

MOD = ROOT / "samples/emberwell"
FOCAL_LENGTH = 160  # at this distance one texel is one pixel
EYE = 41
# The engine's sine table is not exact, so it may pick the texel next to the true one.
ROUNDING = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
WHOLE_SCREEN = {"frames": 1, "blocks": 11}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, so that the recipes' own output paths can be used."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("recipes", "samples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".wadpipe"))
    return folder


def build(checkout, name, *flags):
    env = {"DOOMWADDIR": str(judges.iwad().parent)} if name in ("vanilla", "community") else {}
    done = wadpipe("build", f"recipes/{name}.yaml", *flags, cwd=checkout, env=env)
    return [line for line in done.stderr.splitlines() if line.startswith("warning")]


@pytest.fixture(scope="module")
def vanilla(checkout):
    assert build(checkout, "vanilla") == []
    return checkout / "build/vanilla.wad"


@pytest.fixture(scope="module")
def partial(checkout):
    build(checkout, "vanilla", "--ranges", "partial", "-o", "build/partial.wad")
    return checkout / "build/partial.wad"


@pytest.fixture(params=["complete", "partial", "no mod"])
def loading(request):
    """How to load the mod, ending in a `-file` that more WADs may follow."""
    if request.param == "complete":
        return ["-file", request.getfixturevalue("vanilla")]
    if request.param == "partial":
        return ["-merge", request.getfixturevalue("partial"), "-file"]
    return ["-file"]


def art(path, scale=1, frame=0):
    """(colours as the screen shows them, where the image is opaque)."""
    with Image.open(path) as image:
        image.seek(frame)
        rgba = np.asarray(image.convert("RGBA")).repeat(scale, 0).repeat(scale, 1)
    return engine.on_screen(rgba[..., :3]), rgba[..., 3] > 0


def share_shown(frame, image, x, y):
    """How much of an image is on screen at (x, y), in its exact colours."""
    colours, opaque = image
    height, width = opaque.shape
    windows = np.array([frame[y + dy :, x + dx :][:height, :width] for dx, dy in ROUNDING])
    return (windows == colours).all(-1).any(0)[opaque].mean()


def share_of_floor(frame, flat, player):
    """How much of the floor at the lower right is this flat, for a player who faces east."""
    y, x = np.mgrid[150:200, 210:320]
    ahead = EYE * FOCAL_LENGTH / (y - 99.5)
    east, north = player[0] + ahead, player[1] - ahead * (x - 160) / FOCAL_LENGTH
    row, column = np.floor([-north, east]).astype(int)
    texels = np.array([flat[(row + dy) % 64, (column + dx) % 64] for dx, dy in ROUNDING])
    return (texels == frame[y, x]).all(-1).any(0).mean()


def test_the_new_sprite_flat_and_wall_are_in_the_frame(loading, tmp_path):
    # A fully lit room with stock names only, so that it also loads without the mod.
    player = 512 - FOCAL_LENGTH, 256
    brazier = player[0] + FOCAL_LENGTH // 2, player[1] + 56
    things = struct.pack("<10h", *player, 0, 1, 7, *brazier, 0, 46, 7)
    room = wads.room(walls="BIGDOOR7", floor="LAVA1", THINGS=things)
    run = engine.chocolate(*loading, wads.write_wad(tmp_path / "room.wad", room), **WHOLE_SCREEN)
    assert run.ok, run.output
    gate = art(ROOT / "samples/emberwell-walls/textures/bigdoor7.png")
    lava = MOD / "flats/lava.gif"
    shares = [
        share_shown(run.frame, gate, 160, 100 - (128 - EYE)),
        max(
            share_shown(run.frame, art(path, 2), 160 - 2 * (56 + 18), 100 - 2 * (84 - EYE))
            for path in MOD.glob("sprites/tred*")
        ),
        max(share_of_floor(run.frame, art(lava, frame=at)[0], player) for at in range(4)),
    ]
    if loading == ["-file"]:
        assert max(shares) < 0.2
    else:
        assert min(shares) > 0.9


def test_the_new_sound_is_in_the_audio(loading, tmp_path):
    tics = engine.IDLE * 20 + engine.FIRE * 6 + engine.IDLE * 24
    room = wads.write_wad(tmp_path / "room.wad", wads.room())
    run = engine.chocolate(*loading, room, tics=tics, audio=True)
    assert run.ok, run.output
    with wave.open(str(MOD / "sounds/dspistol.wav")) as file:
        assert file.getframerate() == 44100
        shot = np.frombuffer(file.readframes(8192), "<i2").astype(float)
    heard = run.audio[:, 0].astype(float)
    assert np.abs(heard).max() > 1000
    size = len(heard) + len(shot)
    fit = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(shot, size).conj(), size)
    excerpt = heard[fit.argmax() :][: len(shot)]
    likeness = fit.max() / np.linalg.norm(shot) / np.linalg.norm(excerpt)
    assert likeness < 0.5 if loading == ["-file"] else likeness > 0.9


def test_one_sound_is_resampled_and_one_passes_as_it_is(vanilla):
    lumps = dict(wads.read_wad(vanilla))
    assert struct.unpack_from("<2H", lumps["DSPISTOL"]) == (3, 22050)
    with wave.open(str(MOD / "sounds/dsitemup.wav")) as file:
        assert lumps["DSITEMUP"][24:-16] == file.readframes(file.getnframes())
    assert lumps["DPPISTOL"][:4] == struct.pack("<2H", 0, 22)
    assert lumps["D_RUNNIN"][:4] == b"MUS\x1a"


def test_both_layouts_draw_the_picture_in_the_readme(vanilla, partial):
    shown = np.asarray(Image.open(ROOT / "docs/images/sample.png").convert("RGB"))[::3, ::3]
    for flag, wad in (("-file", vanilla), ("-merge", partial)):
        run = engine.chocolate(flag, wad, tics=engine.IDLE * 20, **WHOLE_SCREEN)
        # Which frame of lava is showing depends on the flats' numbers, and so on the layout.
        assert (run.frame == shown).all(-1).mean() > 0.85


def test_the_sample_builds_with_no_iwad_and_can_be_finished(checkout):
    assert build(checkout, "sample") == []
    tics = (bytes([25, 0, 0, 0]) * 90 + engine.USE) * 3 + engine.IDLE * 2
    flags = ["-merge", checkout / "build/sample.wad", "-statdump", "-"]
    run = engine.chocolate(*flags, tics=tics, monsters=False)
    assert run.ok, run.output
    assert "Statistics captured for 1 level" in run.output


def test_a_ramble_round_the_court_never_runs_out_of_visplanes(vanilla):
    rng = random.Random(1)
    look_round = bytes([0, 0, 16, 0]) * 16
    legs = (bytes([0, 0, rng.randrange(256), 0]) + bytes([50, 0, 0, 0]) * 12 for _ in range(30))
    run = engine.chocolate("-file", vanilla, tics=look_round.join(legs), skill=0, blocks=11)
    assert run.ok, run.output


def test_allflats_keeps_every_flat_and_its_animations_play(checkout, tmp_path):
    assert build(checkout, "allflats") == []
    merged = checkout / "build/allflats.wad"
    flats = dict(wads.between(wads.read_wad(merged), "FF_START", "F_END"))
    packs = [wads.read_wad(path) for path in (ROOT / "samples/flats").iterdir()]
    assert sorted(flats.values()) == sorted(data for pack in packs for _, data in pack if data)
    palette = np.frombuffer(dict(wads.read_wad(judges.iwad()))["PLAYPAL"], np.uint8).reshape(-1, 3)
    water = [np.frombuffer(flats[f"FWATER{n}"], np.uint8).reshape(64, 64) for n in (1, 2, 3, 4)]
    water = [engine.on_screen(palette[rows]) for rows in water]
    room = wads.write_wad(tmp_path / "room.wad", wads.room(floor="FWATER1"))
    run = engine.chocolate("-file", merged, room, tics=engine.IDLE * 40, frames=32, blocks=11)
    assert run.ok, run.output
    shares = np.array([[share_of_floor(x, y, (64, 256)) for y in water] for x in run.frames[::8]])
    assert shares.max(1).min() > 0.97
    assert (np.diff(shares.argmax(1)) % 4 == 1).all()


def test_each_community_map_looks_as_it_does_alone(checkout):
    assert build(checkout, "community") == []
    views = []
    for level, name in enumerate(("cistern", "kiln", "garden"), 1):
        sources = [f"samples/community/{each}.wad" for each in ("pack", name)]
        wadpipe("merge", *sources, "--iwad", judges.iwad(), "-o", "alone.wad", cwd=checkout)
        alone = engine.chocolate("-file", checkout / "alone.wad", **WHOLE_SCREEN)
        run = engine.chocolate(
            "-file", checkout / "build/community.wad", level=level, **WHOLE_SCREEN
        )
        assert run.ok, run.output
        assert (run.frame == alone.frame).all()
        views.append(run.frame.tobytes())
    assert len(set(views)) == 3


def test_the_generator_makes_the_files_that_are_committed(tmp_path):
    shutil.copytree(ROOT / "samples/generator", tmp_path / "samples/generator")
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, tmp_path / "samples/generator"], env=env, check=True)
    made = [x for x in tmp_path.rglob("*.*") if "generator" not in x.relative_to(tmp_path).parts]
    assert len(made) > 50
    for path in made:
        committed = ROOT / path.relative_to(tmp_path)
        assert committed.is_file()
        # Noise may change with NumPy's release; a map has none in it.
        if path.name == "map01.wad":
            assert path.read_bytes() == committed.read_bytes()
