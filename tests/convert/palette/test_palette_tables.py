"""The tables that a new palette needs besides its COLORMAP."""

import numpy as np
import pytest

import wadpipe
from support import raven, wads
from support.projects import write

# Six levels of each channel in a shuffled order, so that no table of the game's fits by chance.
CUBE = [(r, g, b) for r in range(0, 256, 51) for g in range(0, 256, 51) for b in range(0, 256, 51)]
COLOURS = np.random.default_rng(4).permutation(np.uint8(CUBE + CUBE[:40]))
GIMP = "GIMP Palette\n" + "".join(f"{r} {g} {b}\n" for r, g, b in COLOURS.tolist())


def index(*colour):
    return COLOURS.tolist().index(list(colour))


def built(folder, game, more=(), files=None):
    iwad = wads.write_wad(folder / f"{game}.wad", [*raven.iwad(game), *more], b"IWAD")
    write(folder / "src", {"lumps/playpal.gpl": GIMP} | (files or {}))
    wadpipe.build(folder / "src", folder / "mod.wad", iwad=iwad, check=False)
    return dict(wads.read_wad(folder / "mod.wad"))


def test_a_ghost_is_two_fifths_there_in_the_new_colours(tmp_path):
    red, blue, golem_ghost = index(255, 0, 0), index(0, 0, 255), 69
    art = [
        *wads.ranged("SS", [(f"MUMM{x}0", wads.solid(red, 200, 128, 100, 128)) for x in "ABCD"]),
        ("WP", wads.solid(blue)),
        *raven.heretic_map(things=[golem_ghost]),
    ]
    lumps = built(tmp_path, "heretic")
    lumps["COLORMAP"] = bytes(range(256)) * 34
    wad = wads.write_wad(tmp_path / "scene.wad", [*lumps.items(), *art])
    run = raven.play("heretic", tmp_path / "heretic.wad", "-merge", wad, frames=1)
    assert run.ok, run.output
    assert abs(run.frame[90, 160].astype(int) - (102, 0, 153)).max() < 5


def test_hexens_fog_keeps_its_colour(tmp_path):
    lumps = built(tmp_path, "hexen", [("FOGMAP", bytes([204]) * 34 * 256)])
    fog = np.frombuffer(lumps["FOGMAP"], np.uint8).reshape(34, 256)
    assert (fog[0] == np.arange(256)).all()
    assert COLOURS[fog[16, index(0, 0, 0)]].tolist() == [102] * 3
    assert (COLOURS[fog[31]] == 204).all()
    assert list(lumps) == ["PLAYPAL", "COLORMAP", "FOGMAP", "TINTTAB"]


def test_heretics_invulnerability_keeps_its_look(tmp_path):
    colormap = bytes(range(256)) * 32 + bytes([153]) * 512
    made = built(tmp_path, "heretic", [("COLORMAP", colormap)])["COLORMAP"]
    assert set(made[32 * 256 : 33 * 256]) == {index(153, 153, 153)}


def test_a_mods_own_table_is_kept(tmp_path):
    own = bytes(range(256)) * 256
    assert built(tmp_path, "heretic", files={"lumps/tinttab.lmp": own})["TINTTAB"] == own


@pytest.mark.parametrize(("name", "level"), [("XLATAB", 204), ("TRANMAP", 102)])
def test_another_games_table_is_made_only_if_the_iwad_has_one(project, name, level):
    project.write({"lumps/playpal.gpl": GIMP})
    assert name not in dict(project.build())
    wads.write_wad(project.iwad, [*wads.read_wad(project.iwad), (name, bytes(65536))], b"IWAD")
    mixed = dict(project.build())[name][index(255, 255, 255) << 8 | index(0, 0, 0)]
    assert COLOURS[mixed].tolist() == [level] * 3
