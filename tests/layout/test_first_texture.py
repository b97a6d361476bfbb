"""A floor that rises by its shortest lower texture measures TEXTURE1's first for a bare wall."""

import pytest

import wadpipe
from support import engine, judges, wads
from support import suspects as s
from support.levels import compiled


def mod(path, height, special=30):
    """Crossing the hall raises its far half."""
    level = s.hall(near=s.sector(ceiling=256), far=s.sector(ceiling=256))
    level = s.edited(level, "LINEDEFS", 6 * 14 + 6, special)
    level = s.edited(s.edited(level, "LINEDEFS", 6 * 14 + 8, 1), "SECTORS", 26 + 24, 1)
    level = [level[0], *compiled(dict(level[1:]), nodes="always").items()]
    stock = wads.read_textures(wads.read_wad(judges.iwad()))
    table = {"MINE": (64, height, stock["AASHITTY"][2])} | stock
    return wads.write_wad(path, [*level, *wads.texture_lumps(table)])


def merged(source):
    return wadpipe.merge([source], source.with_stem("merged"), iwad=judges.iwad()).output


@pytest.mark.parametrize(("special", "height"), [(30, 96), (96, 96), (0, 64)])
def test_the_games_first_texture_takes_the_height_that_a_map_needs(special, height, tmp_path):
    table = wads.read_textures(wads.read_wad(merged(mod(tmp_path / "a.wad", 96, special))))
    assert next(iter(table)) == "AASHITTY"
    assert table["AASHITTY"][:2] == (64, height)


def test_the_floor_rises_as_far_after_a_merge(tmp_path):
    def view(path):
        run = engine.chocolate(
            "-file", path, tics=bytes([25, 0, 0, 0]) * 32 + engine.IDLE * 110, frames=1, blocks=11
        )
        assert run.ok, run.output
        return run.frame

    source = mod(tmp_path / "a.wad", 96)
    before = view(source)
    assert (view(mod(tmp_path / "low.wad", 64)) != before).any()
    assert (view(merged(source)) == before).all()
