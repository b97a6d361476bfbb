"""A PK3 is read as GZDoom reads it."""

import pytest

import wadpipe
from support import judges, wads
from support.projects import errors_of, png
from support.zips import unzipped, zipped
from wadpipe.formats.pk3.filters import filters_of


def saved(folder, files, name="mod.pk3"):
    (folder / name).write_bytes(zipped(files))
    return folder / name


def as_wad(folder, files, **options):
    options = {"target": "zdoom", "check": False} | options
    return wads.read_wad(wadpipe.merge([saved(folder, files)], folder / "o.wad", **options).output)


def faults(folder, files):
    found = wadpipe.check(saved(folder, files), iwad=judges.iwad(), target="zdoom")
    return [x.rule for x in found if x.level != "note"]


def test_a_name_is_cut_at_its_last_dot(tmp_path):
    files = {"zscript.zs": '#include "zscript.a.zs"', "zscript.a.zs": "class A {}"}
    lumps = as_wad(tmp_path, files | {"mapinfo.v1.txt": "old", "decorate.imps.txt": "// imps"})
    assert b"".join(data for _, data in lumps).count(b"class A") == 1
    assert {"ZSCRIPT", "DECORATE", "MAPINFO"} & dict(lumps).keys() == {"ZSCRIPT", "DECORATE"}


def test_zscript_reads_includes_breadth_first(tmp_path):
    files = {"zscript": '#include "z/a"\n#include "z/b"', "z/a": '#include "z/c"\nA;'}
    text = dict(as_wad(tmp_path, files | {"z/b": "B;", "z/c": '#include "z/a"\nC;'}))["ZSCRIPT"]
    assert [x for x in text.split() if x.endswith(b";")] == [b"A;", b"B;", b"C;"]


def test_includes_that_double_are_refused(tmp_path):
    files = {f"a/{n}": f'#include "a/{n + 1}"\n' * 2 for n in range(30)}
    [found] = errors_of(as_wad, tmp_path, files | {"DECORATE": '#include "a/0"', "a/30": ""})
    assert found.rule == "too-large"


def test_a_wad_gets_the_filters_of_its_game(tmp_path):
    files = {
        "sndinfo": "// all",
        "filter/game-doom/sndinfo": "// doom",
        "filter/heretic/sndinfo": "// heretic",
        "graphics/z/logo.png": png(1),
        "filter/doom/graphics/logo.png": png(2),
        "filter/doom.freedoom/graphics/logo.png": png(3),
        "filter/doom.id/graphics/logo.png": png(4),
    }
    lumps = as_wad(tmp_path, files, iwad=judges.iwad())
    assert b" ".join(x for name, x in lumps if name == "SNDINFO").split()[1::2] == [b"all", b"doom"]
    assert dict(lumps)["LOGO"] == png(3)


def test_doom_2_loads_the_older_spellings_last():
    assert filters_of("doom", {"MAP01"})[3:] == [
        *("doom", "doom.id", "doom.id.doom2", "doom.id.doom2.commercial"),
        *("doom.doom2", "doom.doom2.commercial"),
    ]


@pytest.mark.parametrize(("game", "found"), [("doom", []), ("heretic", ["unknown-texture"])])
def test_the_checks_see_the_filters_of_the_game(tmp_path, game, found):
    level = wads.wad_bytes(wads.room("MAP01", "WALL"))
    files = {"maps/map01.wad": level, f"filter/{game}/textures/wall.png": png(1)}
    assert faults(tmp_path, files) == found


def test_a_wad_at_the_top_loads_last(tmp_path):
    files = {"note.lmp": "outer", "a.wad": wads.wad_bytes([("NOTE", b"inner")])}
    assert dict(as_wad(tmp_path, files))["NOTE"] == b"inner"


def test_a_lump_may_have_a_name_like_litter(tmp_path):
    files = {"flats/~water.lmp": bytes(4096), "flats/._water.lmp": "x", "flats/a.lmp.bak": "x"}
    assert [name for name, data in as_wad(tmp_path, files) if data] == ["~WATER"]


def test_utf8_names_need_no_flag(tmp_path):
    data = zipped({"a/bXXte.txt": "1"}).replace(b"XX", "ê".encode())
    (tmp_path / "mac.pk3").write_bytes(data)
    assert list(unzipped(wadpipe.merge([tmp_path / "mac.pk3"], tmp_path / "o.pk3").output)) == [
        "a/bête.txt"
    ]


@pytest.mark.parametrize(
    ("names", "found"),
    [(["a0"], []), (["a1"], ["missing-rotations"]), (["a0", "lehud"], ["missing-rotations"])],
)
def test_an_actors_own_sprite_needs_its_rotations(tmp_path, names, found):
    files = {f"sprites/circ{x}.png": png(1, offset=(1, 1)) for x in names}
    files |= {"sprites/idlea1.png": png(1, offset=(1, 1))}
    actor = "actor A { states { Spawn: CIRC A -1\n// IDLE A 1\nstop } }"
    assert faults(tmp_path, files | {"decorate": actor}) == found


def test_a_song_may_have_its_maps_name(tmp_path):
    files = {"music/map02.mid": "MThd", "mapinfo": 'map MAP02 "A" { music = "MAP02" }'}
    assert "map-lumps" not in faults(tmp_path, files)


@pytest.mark.parametrize(
    ("wall", "is_found"),
    [
        ("textures/long_wall_name.png", True),
        ("LONG_WAL", True),
        ("defined_at_length", True),
        ("long_wall_name", False),
        ("textures/long_wall_name", False),
    ],
)
def test_a_long_texture_name_is_taken_whole(tmp_path, wall, is_found):
    text = f"""namespace="zdoom"; vertex{{x=0;y=0;}} vertex{{x=64;y=0;}} linedef{{v1=0;v2=1;}}
        sidedef{{sector=0;texturemiddle="{wall}";}}
        sector{{texturefloor="FLAT1";textureceiling="FLAT1";}}"""
    level = wads.wad_bytes([("MAP01", b""), ("TEXTMAP", text.encode()), ("ENDMAP", b"")])
    files = {"maps/map01.wad": level, "textures/long_wall_name.png": png(1)}
    found = faults(tmp_path, files | {"textures": "Texture defined_at_length, 8, 8 {}"})
    assert "bad-file" not in found  # its line has no side, which the engine mends
    assert ("missing-named-file" not in found) == is_found


def test_a_filter_for_some_dooms_needs_an_iwad(tmp_path):
    [found] = errors_of(as_wad, tmp_path, {"filter/doom.id.doom1/sndinfo": "", "credits": "me"})
    assert found.rule == "needs-pk3"


def test_a_word_in_a_message_of_compiled_acs_is_no_path(tmp_path):
    files = {"acs/a.o": b"ACS\0Fault in src/a.acs today\0", "src/a.acs": "// source"}
    assert dict(as_wad(tmp_path, files))["A"] == files["acs/a.o"]
