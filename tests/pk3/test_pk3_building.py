"""A folder, built into a PK3."""

import io
import os
import struct
import subprocess
import zipfile
import zlib

import pytest

import wadpipe
from support import cli, judges, wads
from support.projects import errors_of, flat_png, png, wav, write
from support.zips import unzipped, zipped
from wadpipe.formats.pk3.writing import zip_chunks
from wadpipe.pipeline.build import pk3

MOD = {
    "zscript.zs": b'#include "Actors/a very long name.zs"\n',
    "Actors/a very long name.zs": b"class A {}\n" * 20,
    "README.md": b"hello",
    "LANGUAGE.en": b"[enu]",
    "LANGUAGE.fr": b"[fr]",
    "filter/doom.id/sndinfo.txt": b"a sounds/one/fire.wav",
    "sounds/one/fire.wav": wav(44100),
    "sounds/two/fire.wav": wav(22050),
    "graphics/fire.png": png(1),
    "textures/a_long_wall_name.png": png(2),
    "textures/notes.txt": b"what these are for",
    "sprites/imp/vile^0.png": png(3, offset=(1, 2)),
    "flats/goo.png": flat_png(4),
    "maps/thehubmap01.wad": wads.wad_bytes(wads.room("MAP01", SEGS=b"")),
    "models/café.md3": b"IDP3\0",
    "music/theme.mid": b"MThd",
    "empty": b"",
}
RECIPE = "{wadpipe: 1, output: build/mod.pk3, sources: [{folder: .%s}]}"


def build(folder, files, more="", **overrides):
    write(folder, {**files, "wadpipe.yaml": RECIPE % more})
    return wadpipe.build(folder, **{"check": False} | overrides)


def test_the_zip_is_these_bytes():
    fields = "1400 0000 0000 0000 2100 ac2a93d8 02000000 02000000 0100 0000"
    expected = f"504b0304 {fields} 61 6869 504b0102 1403 {fields} 0000 0000 0000 0000a481 00000000"
    expected += "61 504b0506 0000 0000 0100 0100 2f000000 21000000 0000"
    assert b"".join(zip_chunks([wadpipe.Lump("a", b"hi")], {})) == bytes.fromhex(expected)


def test_more_files_than_a_plain_zip_counts():
    data = b"".join(zip_chunks([wadpipe.Lump(str(n)) for n in range(65540)], {}))
    assert struct.unpack_from("<Q", data, data.rindex(b"PK\6\6") + 32) == (65540,)
    assert zipfile.ZipFile(io.BytesIO(data)).namelist()[-1] == "65539"


def test_a_folder_keeps_every_path_and_byte(tmp_path):
    litter = {".git/HEAD": "x", "a.bak": "x", "Thumbs.db": "x", "other.yaml": "wadpipe: 1"}
    result = build(tmp_path, MOD | litter | {"build/old.pk3": "x"})
    assert unzipped(result.output) == MOD
    assert (result.target, result.diagnostics) == ("zdoom", ())
    subprocess.run([judges.program("unzip"), "-tqq", result.output], check=True)


def test_the_bytes_depend_on_no_clock_order_or_cache(tmp_path):
    first = build(tmp_path / "a", MOD)
    write(tmp_path / "b", dict(reversed(MOD.items())))
    os.utime(tmp_path / "b/README.md", (10**9, 10**9))
    os.chmod(tmp_path / "b/empty", 0o755)
    second = build(tmp_path / "b", {}, jobs=2, cache=False)
    assert (tmp_path / first.output).read_bytes() == (tmp_path / second.output).read_bytes()


def test_a_rebuild_compresses_only_what_changed(tmp_path, monkeypatch):
    build(tmp_path, MOD)
    assert wadpipe.build(tmp_path, check=False).up_to_date
    packed = []
    monkeypatch.setattr(pk3, "deflate", lambda x: packed.append(x) or zlib.compress(x, 6, -15))
    change = {"Actors/new.zs": b"class B {}\n" * 20}
    write(tmp_path, change)
    assert unzipped(wadpipe.build(tmp_path, check=False).output) == MOD | change
    assert packed == list(change.values())


def test_options_convert_where_they_ask(tmp_path):
    options = "{sprites: {offset: [3, 4]}, sounds: {rate: 11025}, maps: {nodes: always}}"
    files = unzipped(build(tmp_path, MOD, f", options: {options}").output)
    assert b"grAb" + struct.pack(">ii", 3, 4) in files["sprites/imp/vile^0.png"]
    for path in ("sounds/one/fire.wav", "sounds/two/fire.wav"):
        assert files[path][20:28] == struct.pack("<HHI", 1, 1, 11025)
    level = wadpipe.Wad.decode(files["maps/thehubmap01.wad"])
    assert level.lumps[0].name == "MAP01"
    assert level.find("SEGS").data
    assert files["flats/goo.png"] == MOD["flats/goo.png"]


def test_boom_gets_doom_formats(tmp_path):
    files = unzipped(build(tmp_path, {"flats/goo.png": flat_png(4)}, target="boom").output)
    assert {path: len(data) for path, data in files.items()} == {"flats/goo.lmp": 4096}


def test_compress_is_of_no_use(tmp_path):
    result = build(tmp_path, MOD, compress=True)
    assert [each.rule for each in result.diagnostics] == ["unused-option"]
    assert (unzipped(result.output), result.report.compressed) == (MOD, [])


def test_exclude_takes_paths(tmp_path):
    result = build(tmp_path, MOD, ", exclude: [Actors, '*.md', sounds/two/*, music]")
    gone = {"Actors/a very long name.zs", "README.md", "sounds/two/fire.wav", "music/theme.mid"}
    assert MOD.keys() - unzipped(result.output).keys() == gone
    assert result.diagnostics == ()


def test_only_takes_a_folder_with_its_namesakes(tmp_path):
    walls = {"textures/a/wall.png": png(1), "textures/b/wall.png": png(2)}
    assert unzipped(build(tmp_path, walls | {"a/b.txt": "1"}, only="textures").output) == walls


@pytest.mark.parametrize("target", ["vanilla", "boom"])
def test_a_target_that_loads_no_pk3_is_one_error(tmp_path, target):
    found = errors_of(build, tmp_path, {"flats/goo.png": flat_png(4)}, target=target, check=True)
    assert [x.rule for x in found] == ["pk3-target"]


def test_a_wad_of_several_maps_is_split(tmp_path):
    result = build(tmp_path, {"maps/all.wad": [*wads.room("MAP01"), *wads.room("MAP02")]})
    assert list(unzipped(result.output)) == ["maps/MAP01.wad", "maps/MAP02.wad"]


def test_paths_that_differ_only_in_case_are_an_error(tmp_path):
    (tmp_path / "a.pk3").write_bytes(zipped({"x/A.txt": "1", "X/a.txt": "2"}))
    [problem] = errors_of(wadpipe.merge, [tmp_path / "a.pk3"], tmp_path / "out.pk3")
    assert "x/A.txt and X/a.txt differ only in letter case" in problem.what


def test_a_release_inside_the_folder_verifies_until_a_file_changes(tmp_path):
    files = {
        "DECORATE": '#include "actors/a.txt"',
        "actors/a.txt": "// 1",
        "maps/map01.wad": wads.room(),
    }
    build(tmp_path, files)
    released = wadpipe.release(tmp_path, tmp_path / "out")
    handed = unzipped(released.output)
    assert unzipped(io.BytesIO(handed["mod.pk3"])).keys() == files.keys()
    assert b"-file mod.pk3" in handed["mod.txt"]
    assert wadpipe.verify(released.output, tmp_path).same
    write(tmp_path, {"actors/a.txt": "2"})
    assert "file actors/a.txt differs" in wadpipe.verify(released.output, tmp_path).differences


@pytest.mark.parametrize(("suffix", "flag"), [("pk3", "-file"), ("ipk3", "-iwad")])
@pytest.mark.usefixtures("freedoom2")  # which `play` falls back on
def test_play_hands_the_pk3_to_the_engine(tmp_path, suffix, flag):
    recipe = RECIPE.replace("pk3", suffix) % ""
    write(tmp_path, {"maps/hub.wad": wads.room(), "wadpipe.yaml": recipe})
    done = cli.wadpipe("play", "--engine", judges.program("true"), cwd=tmp_path)
    assert f"{flag} {tmp_path}/build/mod.{suffix} +map HUB" in done.stdout


def test_watch_sees_a_new_file_in_a_new_folder(tmp_path):
    write(tmp_path, {"DECORATE": "", "wadpipe.yaml": RECIPE % ""})
    command = [*cli.COMMAND, "build", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert "(1 file," in watcher.stdout.readline()
            write(tmp_path.with_name("new"), {"a.txt": "1"}).rename(tmp_path / "actors")
            assert "(2 files," in watcher.stdout.readline()
        finally:
            watcher.kill()


@pytest.mark.parametrize("own", [{}, {"dist/table.csv": b"1"}])
def test_an_unpacked_release_is_not_packed_again(tmp_path, own):
    old = {"dist/.gitkeep": "", "dist/mod.pk3": "x"} | (own or {"dist/mod.txt": "x"})
    assert unzipped(build(tmp_path, MOD | old).output) == MOD | own


def test_a_graphic_that_one_textures_script_defines_is_a_patch_for_another(tmp_path):
    files = {
        "textures.a": "Graphic FRAME_OF_A_FACE, 8, 8 { Patch BAR, 0, 0 }",
        "textures.b": "Graphic HUD, 8, 8 { Patch FRAME_OF_A_FACE, 0, 0 Sprite GONE, 0, 0 }",
        "graphics/bar.png": png(1),
        "filter/hexen/textures": "Graphic KEYS, 8, 8 { Patch KEYBAR, 0, 0 }",
    }
    result = build(tmp_path, files, check=True, iwad=judges.iwad("freedoom2.wad"))
    assert [x.subjects for x in result.diagnostics] == [("GONE",)]
