"""Chocolate Doom judges the merges."""

from itertools import pairwise

import numpy as np
import pytest

import wadpipe
from support import engine, wads
from support.projects import noise, write
from support.scenes import animated, flats, look_of


def frame(*args, **options):
    run = engine.chocolate(*args, frames=1, **options)
    assert run.ok, run.output
    return run.frame


def noisy_flat(seed):
    return np.random.default_rng(seed).integers(0, 256, 4096, np.uint8).tobytes()


def test_clashing_contributors_are_each_drawn_as_they_are_alone(tmp_path, freedoom2):
    stock = wads.read_textures(wads.read_wad(freedoom2))
    stock_patch = stock["STARTAN3"][2][0][0]
    height, width = wads.read_picture(dict(wads.read_wad(freedoom2))[stock_patch])[0].shape
    entries = []
    for seed in (1, 2, 3):
        patches = [("MYBRICK", noise(seed, 64, 128))]
        patches += [(stock_patch, noise(9, width, height))] if seed == 2 else []
        lumps = wads.room("MAP01", ["MINE", "STARTAN3", "MINE", "STARTAN3"], "MYTILE", "CEIL1_1")
        lumps += wads.texture_lumps(stock | {"MINE": (64, 128, [("MYBRICK", 0, 0)])})
        lumps += [
            *wads.ranged("PP", patches),
            ("FF_START", b""),
            ("MYTILE", noisy_flat(seed)),
            ("F_END", b""),
        ]
        entries.append(wads.write_wad(tmp_path / f"{seed}.wad", lumps))
    merged = wadpipe.merge(entries, tmp_path / "all.wad", iwad=freedoom2, conflicts="rename").output
    walk = bytes([50, 0, 0, 0]) * 14 + bytes([0, 0, 6, 0]) * 4  # until two walls are in view
    alone = [frame("-file", entry, tics=walk) for entry in entries]
    assert len({each.tobytes() for each in alone}) == 3
    for level, expected in enumerate(alone, 1):
        assert np.array_equal(frame("-file", merged, tics=walk, level=level), expected)
    plain = wadpipe.merge(entries, tmp_path / "last.wad", iwad=freedoom2, conflicts="last").output
    assert not np.array_equal(frame("-file", plain, tics=walk), alone[2])  # the patch leaks


def floor_colours(run, freedoom2):
    """The palette index that the floor shows in each frame, without repeats."""
    assert run.ok, run.output
    palette = np.frombuffer(dict(wads.read_wad(freedoom2))["PLAYPAL"][:768], np.uint8).reshape(
        -1, 3
    )
    shown = engine.on_screen(palette)
    seen = [int(np.flatnonzero((shown == each[150, 60]).all(axis=1))[0]) for each in run.frames]
    return [colour for at, colour in enumerate(seen) if seen[at - 1 : at] != [colour]]


@pytest.mark.parametrize("ranges", ["partial", "complete"])
def test_flats_in_any_marker_style_play_with_plain_file_and_still_cycle(
    tmp_path, freedoom2, ranges
):
    def styled(start, end, **colours):
        return [(start, b""), *flats(**colours)[1:-1], (end, b"")]

    sources = {
        "a.wad": styled("F_START", "F_END", A=1, NUKAGE3=200),
        "b.wad": styled("FF_START", "FF_END", NUKAGE1=112, B=2),
        "c.wad": styled("FF_START", "F_END", NUKAGE2=176) + styled("F1_START", "F1_END", C=3),
        "d.wad": [*wads.room(floor="NUKAGE1", ceiling="LOOSE"), ("LOOSE", wads.flat(4))],
    }
    write(tmp_path, sources)
    iwad = freedoom2 if ranges == "complete" else None
    merged = wadpipe.merge(
        [tmp_path / name for name in sources], tmp_path / "o.wad", iwad=iwad
    ).output
    run = engine.chocolate("-file", merged, tics=engine.IDLE * 60, frames=50)
    colours = floor_colours(run, freedoom2)
    assert len(colours) > 5
    assert {*pairwise(colours)} == {(112, 176), (176, 200), (200, 112)}


def test_a_half_replaced_pair_leaves_the_other_half_as_it_was(tmp_path, freedoom2):
    game = wads.read_wad(freedoom2)
    # An arachnotron that faces away to one side does not wake, and shows a mirrored half.
    assert "BSPIA4A6" in dict(game)
    shots = {}
    for angle in (45, 315):
        level = wads.write_wad(tmp_path / "map.wad", wads.room(things=[(300, 256, angle, 68)]))
        halves = [(f"BSPI{letter}4", noise(1, 30, 50, 15, 50)) for letter in "AB"]
        mod = wads.write_wad(tmp_path / "mod.wad", wads.ranged("SS", halves))
        merged = wadpipe.merge([level, mod], tmp_path / "play.wad", iwad=freedoom2).output
        shots[angle] = np.array_equal(frame("-file", merged), frame("-file", level))
    assert sorted(shots.values()) == [False, True]


def test_a_renamed_animation_plays_in_a_boom_port(tmp_path, freedoom2):
    entries = [
        [*wads.room(floor="GOO1"), *flats(GOO1=a, GOO2=b), *animated((0, "GOO1", "GOO2", 8))]
        for a, b in [(112, 176), (200, 231)]
    ]
    paths = [wads.write_wad(tmp_path / f"{at}.wad", lumps) for at, lumps in enumerate(entries)]
    merged = wadpipe.merge(
        paths, tmp_path / "o.wad", iwad=freedoom2, target="boom", conflicts="rename"
    )

    def floors(file, level):
        run = engine.dsda("-file", file, tics=engine.IDLE * 30, frames=20, level=level)
        assert run.ok, run.output
        return {tuple(each[360, 120]) for each in run.frames}

    assert len(expected := floors(paths[1], 1)) == 2
    assert floors(merged.output, 2) == expected != floors(merged.output, 1)


def test_freedoom1_merges_over_freedoom2_and_prunes_to_one_map(tmp_path, freedoom1, freedoom2):
    def built(only, more=""):
        source = f"{{wad: '{freedoom1}', only: [textures, flats, {only}], rename: {{E1M1: MAP01}}}}"
        write(tmp_path, {"r.yaml": f"target: limit-removing\n{more}\nsources: [{source}]"})
        return wadpipe.build(tmp_path / "r.yaml", tmp_path / f"{only}.wad", iwad=freedoom2).output

    everything, pruned = built("maps"), built("E1M1", "prune: true")
    first, second = wads.read_wad(freedoom1), wads.read_wad(freedoom2)
    second = second[[name for name, _ in second].index("PLAYPAL") :]
    for path in (everything, pruned):
        assert look_of(second + wads.read_wad(path), "MAP01") == look_of(first, "E1M1")
    assert np.array_equal(frame("-file", everything), frame("-file", pruned))
    unpruned = wads.read_textures(wads.read_wad(everything))
    assert len(wads.read_textures(wads.read_wad(pruned))) <= len(unpruned)
    assert len(wads.read_wad(pruned)) < 100


def test_a_mod_folded_into_an_iwad_plays(tmp_path, freedoom2):
    mod = wads.write_wad(tmp_path / "mod.wad", [*wads.room(floor="NEW"), *flats(NEW=112)])
    game = wadpipe.merge([mod], tmp_path / "doom2.wad", iwad=freedoom2, type="iwad").output
    assert floor_colours(engine.chocolate(iwad=game, frames=1), freedoom2) == [112]
