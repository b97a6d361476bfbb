"""What a build makes of songs and animations over Heretic, Hexen and Strife."""

import struct

import pytest

import wadpipe
from support import raven
from support.frames import plain_gif
from support.projects import errors_of, write
from support.wads import flat, read_wad, write_wad

ONE, TWO = raven.SONG, raven.SONG + b"\0"


def built(folder, game, files, keys=""):
    """The lumps, and the warnings by rule."""
    lumps = [("ENDSTRF", b""), ("MAP01", b"")] if game == "strife" else raven.iwad(game)
    write_wad(folder / f"{game}.wad", lumps, b"IWAD")
    recipe = f"iwad: {game}.wad\nsources: [{{folder: src}}]\n{keys}"
    write(folder, {"wadpipe.yaml": recipe} | {f"src/{x}": data for x, data in files.items()})
    report = wadpipe.build(folder, folder / "out.wad")
    warnings = {x.rule: x for x in report.diagnostics if x.level == "warning"}
    return read_wad(folder / "out.wad"), warnings


@pytest.mark.parametrize(
    ("game", "songs", "expected", "unheard"),
    [
        ("heretic", ["e2m5"], ["MUS_E1M4"], None),
        ("heretic", ["e1m4", "e2m5"], ["MUS_E1M4", "D_E2M5"], "e2m5"),
        ("heretic", ["e3m4", "e4m1"], ["MUS_E1M6", "D_E4M1"], "e4m1"),
        ("heretic", ["e1m1", "mus_e1m1"], ["D_E1M1", "MUS_E1M1"], "e1m1"),
        ("heretic", ["map01"], ["D_MAP01"], "map01"),
        ("hexen", ["map01", "map02"], ["WINNOWR", "JACHR"], None),
        ("hexen", ["map03"], ["D_MAP03"], "map03"),
        ("strife", ["map02"], ["D_TAVERN"], None),
        ("strife", ["map01", "map15"], ["D_ACTION", "D_MAP15"], "map15"),
    ],
)
def test_a_song_named_after_a_slot(game, songs, expected, unheard, tmp_path):
    files = {f"music/{x}.mus": data for x, data in zip(songs, (ONE, TWO), strict=False)}
    lumps, warnings = built(tmp_path, game, files)
    assert dict(lumps) == dict(zip(expected, (ONE, TWO), strict=False))
    assert list(warnings) == ["unheard-song"] * bool(unheard)
    assert all(x.place.file.endswith(f"{unheard}.mus") for x in warnings.values())


def test_the_mods_own_sndinfo_names_a_hexen_song(tmp_path):
    files = {"music/map01.mus": ONE, "lumps/sndinfo.txt": "$MAP 1 mine\nDoorOpen dooropen"}
    lumps, warnings = built(tmp_path, "hexen", files)
    assert (dict(lumps)["MINE"], warnings) == (ONE, {})
    assert raven.play("hexen", tmp_path / "hexen.wad", "-file", tmp_path / "out.wad").ok


def test_a_song_that_a_script_plays_by_dooms_name_keeps_it(tmp_path):
    files = {"music/e1m1.mus": ONE, "lumps/mapinfo.txt": 'map E1M1 "A" { music = "D_E1M1" }'}
    lumps, warnings = built(tmp_path, "heretic", files, "target: zdoom")
    assert (dict(lumps)["D_E1M1"], warnings) == (ONE, {})


def test_one_frame_of_a_hexen_animation_brings_the_rest_and_plays(tmp_path):
    (tmp_path / "src/maps").mkdir(parents=True)
    write_wad(tmp_path / "src/maps/map01.wad", raven.hexen_map(floor="X_001"))
    lumps, warnings = built(tmp_path, "hexen", {"flats/x_002.lmp": flat(40)})
    assert [name for name, _ in lumps if name[:2] == "X_"] == ["X_001", "X_002", "X_003"]
    assert warnings == {}
    wads = (tmp_path / "hexen.wad", "-file", tmp_path / "out.wad")
    run = raven.play("hexen", *wads, tics=8, frames=6)
    assert {frame[190, 160, 0] // 8 * 8 for frame in run.frames} >= {40, 128, 144}


def speeds(lumps):
    """Each row of ANIMATED, as its first frame and its tics."""
    rows = struct.iter_unpack("<b9s9si", dict(lumps)["ANIMATED"])
    return {first.rstrip(b"\0").decode(): tics for _, _, first, tics in rows}


def frames(*names):
    return {f"flats/{name}.lmp": flat(8 * number) for number, name in enumerate(names, 1)}


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("heretic", {"FLTWAWA1": 8, "FLTTELE1": 6, "FLTFLWW1": 9, "LAVAFL1": 6, "WATRWAL1": 4}),
        ("strife", {"F_PWATR1": 11, "F_FAN1": 4, "COMP05": 6, "COMP42": 10, "WALPMP01": 16}),
    ],
)
def test_a_new_animation_leaves_the_games_own_at_their_speeds(game, expected, tmp_path):
    keys = "target: zdoom\nanimations: [{flat: [MUD1, MUD2], tics: 3}]"
    lumps, _ = built(tmp_path, game, frames("mud1", "mud2"), keys)
    assert speeds(lumps).items() >= (expected | {"MUD1": 3}).items()


def test_a_built_in_animation_with_no_tics_keeps_the_games_speed(tmp_path):
    files = frames("fltflww1", "fltflww2", "fltflww3")
    keys = "animations: [{flat: [FLTFLWW1, FLTFLWW3]}]\n"
    assert "ANIMATED" not in dict(built(tmp_path, "heretic", files, keys)[0])
    assert speeds(built(tmp_path, "heretic", files, keys + "target: zdoom")[0])["FLTFLWW1"] == 9
    with pytest.raises(wadpipe.WadpipeError, match="the game plays it at 9"):
        built(tmp_path, "heretic", files, keys.replace("]}", "], tics: 8}"))


def test_a_gif_takes_the_place_of_an_animation_of_hexens(tmp_path):
    files = {"flats/x_001.gif": plain_gif([1, 2, 3], delays=[10, 30, 10])}
    lumps, warnings = built(tmp_path, "hexen", files, "ranges: partial")
    assert ([x for x, data in lumps if data], warnings) == (["X_001", "X_002", "X_003"], {})
    (found,) = errors_of(built, tmp_path, "hexen", {"flats/x_001.gif": plain_gif([1, 2])})
    assert found.what == "it has 2 frames, and the game's X_001 has 3"


@pytest.mark.parametrize("target", ["vanilla", "boom", "zdoom"])
def test_hexen_plays_a_new_animation_only_by_animdefs(tmp_path, target):
    files = {"flats/goo.gif": plain_gif([1, 2], delays=[10, 30])}
    _, warnings = built(tmp_path, "hexen", files, f"target: {target}")
    said = [] if target == "zdoom" else ["the animation GOO1 will not play"]
    assert [x.what for x in warnings.values()] == said
    files["lumps/animdefs.txt"] = "flat GOO1 pic 1 tics 4 pic 2 tics 9"
    lumps, warnings = built(tmp_path, "hexen", files, f"target: {target}\nranges: partial")
    assert ([x for x, data in lumps if data], warnings) == (["ANIMDEFS", "GOO1", "GOO2"], {})
