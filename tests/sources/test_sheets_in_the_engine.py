"""What the engines show of a sheet and of an animated file."""

import numpy as np
import pytest

import wadpipe
from support import engine, judges, wads
from support import frames as f
from support.projects import write

HOLE, BODY, FOOT = 255, 200, 251  # blue and magenta, which the room has none of
ANCHOR = 32, 60
BANDS = [112, 176, 200, 231, 251, 4]


@pytest.fixture(scope="module")
def palette():
    return dict(wads.read_wad(judges.iwad()))["PLAYPAL"][:768]


def shown(palette, index):
    return engine.on_screen(list(palette[3 * index :][:3]))


def monster(rotation):
    """A foot two pixels wide at the anchor, under a body that leans further at each rotation."""
    cell = np.full((64, 64), HOLE)
    cell[40 - 4 * rotation : 50, 30 : 34 + 5 * rotation] = BODY
    cell[50:60, 31:33] = FOOT
    return cell


@pytest.mark.parametrize(
    ("target", "play"), [("vanilla", engine.chocolate), ("limit-removing", engine.crispy)]
)
def test_a_monster_from_a_trimmed_sheet_stands_at_its_anchor(tmp_path, palette, target, play):
    sheet = np.block([[monster(rotation) for rotation in range(1, 6)]] * 2)
    entry = f"{{file: imp.png, grid: [64, 64], offset: {list(ANCHOR)}, trim: true}}"
    recipe = f"sources:\n- sprites:\n    'TROO{{A,B}}{{1..5}}': {entry}"
    write(tmp_path, {"imp.png": f.indexed_png(sheet, HOLE, palette), "wadpipe.yaml": recipe})
    built = wadpipe.build(tmp_path, iwad=judges.iwad(), target=target, ranges="complete").output
    assert wads.read_picture(dict(wads.read_wad(built))["TROOA1"])[0].shape == (24, 9)
    feet, bodies = set(), []
    for rotation in range(8):
        # At 160 units a texel is a pixel. REJECT keeps the imp from seeing the player.
        things = [(224, 256, (180 - 45 * rotation) % 360, 3001)]
        room = wads.write_wad(tmp_path / "room.wad", wads.room(things=things, REJECT=b"\1"))
        run = play("-file", built, room, frames=1, blocks=11)
        assert run.ok, run.output
        view = run.frame[:142]  # above the pistol
        (rows, columns), (_, across) = (
            np.nonzero((view == shown(palette, x)).all(-1)) for x in (FOOT, BODY)
        )
        feet.add((rows.min(), columns.min(), columns.max()))
        bodies.append(across.min() + across.max() - columns.min() - columns.max())
    assert len(feet) == 1, feet
    assert np.abs(np.subtract(feet.pop(), (131, 159, 160))).max() <= 1
    # The engine may round each edge by a pixel.
    assert bodies == pytest.approx([5, 10, 15, 20, 25, -20, -15, -10], abs=2)


@pytest.mark.parametrize(
    ("file", "floor", "target", "delay", "tics"),
    [("nukage.gif", "NUKAGE2", "vanilla", 23, 8), ("goo.gif", "GOO1", "boom", 9, 3)],
)
def test_a_flat_from_a_gif_plays_every_frame(tmp_path, palette, file, floor, target, delay, tics):
    gif = f.plain_gif(BANDS, delays=[delay] * len(BANDS), colours=palette)
    write(tmp_path, {f"flats/{file}": gif, "maps/map01.wad": wads.room(floor=floor)})
    result = wadpipe.build(tmp_path, iwad=judges.iwad(), target=target)
    assert not result.diagnostics
    loop = tics * len(BANDS)
    # Crispy Doom reads ANIMATED too, and draws exactly one frame a tic.
    play = engine.chocolate if target == "vanilla" else engine.crispy
    run = play("-file", result.output, tics=engine.IDLE * (loop + 10), frames=loop)
    assert run.ok, run.output
    colours = [tuple(shown(palette, x) & 0xF0) for x in BANDS]
    seen = [colours.index(tuple(frame[160, 60] & 0xF0)) for frame in run.frames]
    assert sorted(seen) == sorted([*range(len(BANDS))] * tics)
    assert set(np.diff(seen) % len(BANDS)) == {0, 1}
