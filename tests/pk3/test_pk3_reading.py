"""PK3s and ZIPs of WADs, listed, checked, compared and extracted."""

import json
import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wadpipe
from support import cli, judges, wads
from support.projects import errors_of, flat_png, png, wav
from support.scenes import udmf_room
from support.zips import unzipped, write_zip, zipped

MOD = {
    "DECORATE.txt": '#include "actors/imp.txt"',
    "actors/imp.txt": "actor Imp {}",
    "sprites/deep/vile^0.png": png(1, offset=(4, 8)),
    "textures/a_long_wall.png": png(2),
    "flats/goo.png": flat_png(3),
    "sounds/shot.wav": wav(),
    "maps/hub.wad": wads.room("MAP01"),
}


def findings(tmp_path, files, **keywords):
    found = wadpipe.check(write_zip(tmp_path / "a.pk3", files), **keywords)
    return [each for each in found if each.level != "note"]


def test_ls_gives_each_file_the_name_that_the_engine_does(tmp_path):
    listing = json.loads(cli.wadpipe("ls", write_zip(tmp_path / "a.pk3", MOD), "--json").stdout)
    rows = {x["path"]: (x["name"], x["kind"]) for x in reversed(listing["lumps"])}
    assert listing["type"] == "PK3"
    assert rows == {
        "DECORATE.txt": ("DECORATE", "lumps"),
        "actors/imp.txt": ("", "file"),
        "sprites/deep/vile^0.png": ("VILE\\0", "sprites"),
        "textures/a_long_wall.png": ("A_LONG_W", "lumps"),
        "flats/goo.png": ("GOO", "flats"),
        "sounds/shot.wav": ("SHOT", "sounds"),
        "maps/hub.wad": ("HUB", "maps"),
    }


def test_check_and_preview_take_a_pk3_to_be_for_zdoom(tmp_path):
    path = write_zip(tmp_path / "a.pk3", MOD)
    assert "0 errors and 0 warnings for zdoom" in cli.wadpipe("check", path).stdout
    cli.wadpipe("preview", path, "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert all(word in page for word in ("HUB", "GOO", "actor Imp", "zdoom"))
    assert str(tmp_path) not in page
    assert "pk3-target" in [x.rule for x in findings(tmp_path, MOD, target="vanilla")]


def test_diff_sees_content_and_paths(tmp_path):
    after = MOD | {"actors/imp.txt": "actor Pimp {}", "sounds/new/shot.wav": wav(), "b/c.txt": "x"}
    del after["sounds/shot.wav"]
    pair = write_zip(tmp_path / "a.pk3", MOD), write_zip(tmp_path / "b.pk3", after)
    changes = {(x.name, x.status) for x in wadpipe.diff(*pair).changes}
    assert changes == {("SHOT", "changed"), ("ACTORS/IMP.TXT", "changed"), ("B/C.TXT", "added")}


@pytest.mark.parametrize(
    ("files", "rule", "words"),
    [
        ({"DECORATE": '\n#include "actors/imps.txt"'}, "missing-include", "mean actors/imp.txt"),
        ({"actors/imp.txt": '#include "actors/gone.txt"'}, "missing-include", "imp.txt:1"),
        (
            {"zscript": '#include "z/a.zs"', "z/a.zs": '#include "./b.zs"'},
            "missing-include",
            "b.zs",
        ),
        ({"filter/doom/mapinfo": 'include "x/y.txt"'}, "missing-include", "x/y.txt"),
        ({"SNDINFO": "gun/fire sounds/shut.wav"}, "missing-named-file", "sounds/shut.wav"),
        ({"SNDINFO": "gun/fire = DSNOSUCH"}, "missing-named-file", "DSNOSUCH"),
        ({"TEXTURES": 'texture A, 8, 8 {patch "p/a.png", 0, 0}'}, "missing-named-file", "p/a.png"),
        ({"MAPINFO": 'map hub "" { music = "music/a.ogg" }'}, "missing-named-file", "music/a.ogg"),
        (
            {"maps/b.wad": udmf_room("A", ["t/a.png"], "GOO", "GOO")},
            "missing-named-file",
            "t/a.png",
        ),
        ({"lumps/dehacked.txt": "x"}, "unread-folder", "lumps/dehacked.txt"),
        ({"music/map01.mid": "MThd"}, "unread-folder", "rename it d_runnin.mid"),
        ({"Actors/Imp.txt": "x"}, "path-case", "Actors/Imp.txt"),
        ({"maps/cut.wad": b"PWAD"}, "bad-file", "maps/cut.wad"),
    ],
)
def test_what_a_pk3_lacks_is_named(tmp_path, files, rule, words):
    [found] = [x for x in findings(tmp_path, MOD | files, iwad=judges.iwad()) if x.rule == rule]
    assert words in str(found)


def test_what_is_there_or_commented_out_is_not_missing(tmp_path):
    files = {
        "zscript": '// #include "no"\n/* #include "no" */ #include "Z/A.zs"',
        "z/a.zs": '#include "../actors/imp.txt"',
        "SNDINFO": "a sounds/shot.wav\nb shot ; c no\n$random d {\ne f\n}\n$alias g h\ni dspistol",
        "TEXTURES": 'texture A,8,8 {patch "TEXTURES/A_LONG_WALL.PNG",0,0} flat B,8,8 {patch A,0,0}',
        "MAPINFO": 'include "mapinfo/doomcommon.txt" map hub "" { music = "$X" sky1 = "A" }',
    }
    found = findings(tmp_path, MOD | files, iwad=judges.iwad())
    assert [x for x in found if x.rule in ("missing-include", "missing-named-file")] == []


def test_a_mod_that_is_one_folder_too_deep(tmp_path):
    [found] = findings(tmp_path, {f"My Mod/{path}": data for path, data in MOD.items()})
    assert (found.rule, found.what) == (
        "nested-folder",
        "the whole mod is inside the folder My Mod/",
    )


def test_extract_and_build_give_every_file_back(tmp_path):
    awkward = {
        ".hidden": "1",
        "aux.txt": "2",
        "wadpipe.yaml": "3",
        "build/a": "4",
        "build/a/b": "5",
    }
    path = write_zip(tmp_path / "a.pk3", MOD | awkward | {"SNDINFO": '$include "gone/a"'})
    wadpipe.extract(path, tmp_path / "out")
    assert (tmp_path / "out/actors/imp.txt").read_text() == MOD["actors/imp.txt"]
    built = wadpipe.build(tmp_path / "out")
    assert unzipped(built.output) == unzipped(path)
    assert wadpipe.diff(path, built.output).same


def test_no_path_leads_outside_the_folder(tmp_path):
    paths = ["../a.txt", "x/../../b.txt", f"{tmp_path}/c.txt", "..\\d.txt", "decorate.TXT"]
    path = write_zip(tmp_path / "a.pk3", MOD | {name: name for name in paths})
    done = wadpipe.extract(path, tmp_path / "out")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.pk3", "out"]
    assert sorted(x.read_text() for x in tmp_path.glob("out/.unusable/*")) == sorted(paths)
    assert [each.rule for each in done.diagnostics] == ["rebuild-differs"] * len(paths)
    assert len(errors_of(wadpipe.merge, [path], tmp_path / "b.pk3")) == len(paths)


@pytest.mark.parametrize("count", [1, 2])
def test_a_zip_of_wads_reads_as_its_wads(tmp_path, count):
    held = {f"Pack/m{n}.WAD": wads.room(f"MAP0{n + 1}") for n in range(count)}
    path = write_zip(tmp_path / "a.zip", held | {"Pack/pack.txt": "about"})
    assert wadpipe.check(path, iwad=judges.iwad()) == []
    wadpipe.extract(path, tmp_path / "out")
    assert (tmp_path / "out/docs/Pack/pack.txt").read_text() == "about"
    changes = wadpipe.diff(path, wadpipe.build(tmp_path / "out").output).changes
    assert [(each.name, each.status) for each in changes] == [("PACK.TXT", "removed")]


def test_a_zip_may_have_its_wad_in_a_folder_and_a_patch_beside_it(tmp_path):
    patch = b"Patch File for DeHackEd v3.0\nDoom version = 19\nPatch format = 6\n"
    path = write_zip(tmp_path / "a.zip", {"wads/a.wad": wads.room(walls="NOPE"), "a.deh": patch})
    assert "unknown-texture" in [each.rule for each in wadpipe.check(path, iwad=judges.iwad())]
    wadpipe.extract(path, tmp_path / "out")
    assert wadpipe.diff(path, wadpipe.build(tmp_path / "out").output).same
    files = unzipped(wadpipe.merge([path], tmp_path / "b.pk3").output)
    assert (files["DEHACKED.001"], "maps/MAP01.wad" in files) == (patch, True)


def with_field(data, offset, form, value):
    """A one-file zip, with a field changed in both of its headers."""
    data = bytearray(data)
    for at in (offset, data.rindex(b"PK\1\2") + offset + 2):
        struct.pack_into(form, data, at, value)
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped(MOD)[:200], "cut short at 200 bytes"),
        (with_field(zipped({"a.wad": "x"}), 6, "<H", 1), "a.wad is encrypted"),
        (with_field(zipped({"a.wad": "x"}), 8, "<H", 6), "a.wad is imploded"),
        (with_field(zipped({"a.wad": "x"}), 22, "<I", 2**31), "the limit is"),
    ],
    ids=["cut", "encrypted", "imploded", "huge"],
)
def test_a_zip_that_cannot_be_read_is_named_for_what_it_is(tmp_path, data, words):
    (path := tmp_path / "a.zip").write_bytes(data)
    [checked] = wadpipe.check(path)
    assert words in checked.what
    assert errors_of(wadpipe.extract, path, tmp_path / "out") == [checked]
    assert errors_of(wadpipe.merge, [path], tmp_path / "b.pk3") == [checked]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_file_is_not_unpacked_past_its_stated_size(tmp_path, method):
    (path := tmp_path / "a.pk3").write_bytes(zipped({"a/b": "honest " * 999}, method))
    assert [each.rule for each in wadpipe.check(path)] == ["no-iwad"]
    path.write_bytes(with_field(zipped({"a": bytes(2**24)}, method), 22, "<I", 10))
    tracemalloc.start()
    [found], peak = wadpipe.check(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.rule == "bad-file"
    assert peak < 2**24 - 2**21


@settings(max_examples=60, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.integers(0, len(zipped(MOD)) - 1), st.integers(0, 255))
def test_a_damaged_zip_is_an_error_or_is_read(tmp_path, at, byte):
    data = bytearray(zipped(MOD))
    data[at] = byte
    (tmp_path / "a.pk3").write_bytes(data)
    assert all(each.fix for each in wadpipe.check(tmp_path / "a.pk3"))
