"""Freedoom's 68 maps, with their nodes, BLOCKMAP and REJECT stripped and rebuilt."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

from support import bsp, engine
from support.levels import (
    FREEDOOM_MAPS,
    compiled,
    freedoom_map,
    iwad_of,
    map_spec,
    members,
    stripped,
    write_map,
    zdbsp,
)
from wadpipe.maps.plan import needs_work


@cache
def rebuilt(name):
    return compiled(stripped(freedoom_map(name)))


@pytest.mark.parametrize("name", FREEDOOM_MAPS)
def test_rebuilt_map_is_sound(name, tmp_path):
    original, ours = freedoom_map(name), rebuilt(name)
    assert not needs_work(members(original), map_spec())
    assert not needs_work(members(ours), map_spec())
    for lump in ("THINGS", "LINEDEFS", "SIDEDEFS", "SECTORS"):
        assert ours[lump] == original[lump]
    assert np.array_equal(bsp.line_points(ours), bsp.line_points(original))
    bsp.assert_sound_nodes(ours)

    theirs = zdbsp(stripped(original), tmp_path)
    assert len(ours["SEGS"]) <= 1.05 * len(theirs["SEGS"])
    points, sectors = bsp.sample_points(original, 2000)
    points, sectors = points[sectors >= 0], sectors[sectors >= 0]
    assert len(points) > 500
    assert np.array_equal(bsp.sectors_at(ours, points), bsp.sectors_at(theirs, points))
    assert np.array_equal(bsp.sectors_at(ours, points), sectors)

    grid, blocks = bsp.read_blockmap(ours["BLOCKMAP"])
    assert blocks == bsp.brute_force_blocks(ours, *grid)

    # Freedoom's tables come from a real line-of-sight test: what may see there must see here.
    assert len(ours["REJECT"]) == len(original["REJECT"])
    blind, truly_blind = (np.frombuffer(each["REJECT"], np.uint8) for each in (ours, original))
    assert not (blind & ~truly_blind).any()


def undrawn_pixels(path, name, level):
    """Play the map with every colour shown as red. What stays black was never drawn."""
    write_map(path, level, name, before=[("COLORMAP", bytes([176]) * 8704)])
    slot = {"level": int(name[3:]), "episode": int(name[1]) if name[0] == "E" else 1}
    run = engine.chocolate("-file", path, iwad=iwad_of(name), frames=1, blocks=11, **slot)
    assert run.ok, f"{name}: {run.output[-300:]}"
    return int((run.frame[..., 0] < 128).sum())


@pytest.mark.parametrize("part", range(4))
def test_rebuilt_maps_load_in_chocolate_doom_and_show_no_holes(part, tmp_path):
    names = FREEDOOM_MAPS[part::4]
    jobs = [(tmp_path / f"{name}.wad", name, rebuilt(name)) for name in names]
    with ThreadPoolExecutor(4) as pool:  # the engine mostly sleeps, through its screen wipe
        holes = list(pool.map(lambda job: undrawn_pixels(*job), jobs))
    assert dict(zip(names, holes, strict=True)) == dict.fromkeys(names, 0)


def test_the_judges_notice_missing_walls(tmp_path):
    level = rebuilt("MAP01")
    subsectors = np.frombuffer(level["SSECTORS"], "<u2").reshape(-1, 2).copy()
    subsectors[:, 0] = (subsectors[:, 0] - 1).clip(1)
    broken = level | {"SSECTORS": subsectors.tobytes()}
    assert undrawn_pixels(tmp_path / "broken.wad", "MAP01", broken) > 100
    with pytest.raises(AssertionError):
        bsp.assert_sound_nodes(broken)


def test_building_again_adds_no_vertices():
    assert compiled(rebuilt("MAP07"), nodes="always") == rebuilt("MAP07")
