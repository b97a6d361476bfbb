"""One folder gives the same game as a zdoom WAD and as a PK3."""

import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import wadpipe
from support import cli, judges, wads
from support.projects import errors_of, flat_png, png, wav, write
from support.zdoom import zdoom
from support.zips import unzipped, zipped

SONG = b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk" + bytes.fromhex("0000000c 00903c40 60803c00 00ff2f00")
ACTOR = "actor Beacon 20000 { states { Spawn: BEAC A -1 bright \n stop } }"


def on_cyan(colour, size=(40, 60), kind="PNG"):
    image, saved = Image.new("RGB", size, "cyan"), io.BytesIO()
    ImageDraw.Draw(image).ellipse([3, 3, size[0] - 4, size[1] - 1], fill=colour)
    image.save(saved, kind)
    return saved.getvalue()


def build(folder, files, output="mod.pk3", **options):
    options = {"target": "zdoom", "check": False} | options
    return wadpipe.build(write(folder / "mod", files), folder / output, **options).output


def every_kind(scripts):
    things = [(300, 200, 0, 20000), (300, 300, 0, 2035), (300, 256, 0, 2014), (260, 330, 0, 2015)]
    return {
        "levels/map01.wad": wads.room("MAP01", "WALL", "TILE", "ROOF", things=things),
        f"{scripts}decorate.txt": ACTOR,
        f"{scripts}mod.deh": "Patch File for DeHackEd v3.0\n\nMisc 0\nInitial Health = 77\n",
        "musics/map01.mid": SONG,
        "sounds/dspistol.wav": wav(),
        "sprites/pisga0.png": on_cyan("red"),
        "sprites/beaca0.png": png(250, (20, 50), (10, 50)),
        **{f"sprites/bar1{x}0.bmp": on_cyan("yellow", kind="BMP") for x in "ab"},
        **{f"sprites/items/bon1{x}0.png": png(200) for x in "abcd"},
        "sprites/items/dimgconv.txt": "* graphic 4 70",
        **{f"hires/bon2{x}0.png": png(130, (64, 64)) for x in "abcd"},
        "graphics/stbar.png": png(30, (320, 32)),
        "patches/stripe.png": png(60, (32, 128)),
        "patches/blob.png": on_cyan("white"),
        "textures/walls.txt": "WALL 64 128\n* STRIPE 0 0\n* STRIPE 32 0\n* BLOB 8 30\n",
        "textures/roof.png": png(170, (64, 64)),
        "textures/defswani.txt": "[FLATS]\n8 GOO2 GOO1\n",
        "flats/tile.png": flat_png(120),
        "flats/goo1.png": flat_png(10),
        "flats/goo2.png": flat_png(240),
    }


@pytest.mark.parametrize("scripts", ["lumps/", ""], ids=["in lumps", "at the top"])
def test_zdoom_shows_the_same_frames(tmp_path, scripts):
    frames = []
    for output in ("mod.wad", "mod.pk3"):
        built = build(tmp_path, every_kind(scripts), output, iwad=judges.iwad(), check=True)
        with zdoom(built) as play:
            frames.append(play(tics=20).screen_buffer.astype(int))
    assert np.array_equal(*frames)
    red, green, blue = frames[1]
    assert ((red > green + 150) & (blue < 40))[140:, 130:190].mean() > 0.2  # the pistol
    assert not ((green > red + 200) & (blue > red + 200)).any()


def test_what_no_engine_reads_goes_where_it_does(tmp_path):
    files = unzipped(build(tmp_path, every_kind("lumps/"), iwad=judges.iwad()))
    lumps = {"DECORATE.txt", "DEHACKED.txt", "TEXTURE1.lmp", "maps/MAP01.wad", "music/D_RUNNIN.mid"}
    assert lumps <= files.keys()
    assert not [x for x in files if x.startswith(("lumps", "levels", "musics")) or "dimg" in x]
    assert b"GOO2\0\0\0\0\0GOO1" in files["ANIMATED.lmp"]
    assert b"grAb" + struct.pack(">ii", 4, 70) in files["sprites/BON1A0.png"]


def test_a_finished_mod_keeps_its_bytes(tmp_path):
    files = {
        "decorate.txt": b'#include "lumps/beacon.txt"',
        "lumps/beacon.txt": ACTOR.encode(),
        "mapinfo.txt": b'map MAP02 "Two" { music = "MAP02" }',
        "music/map02.mid": SONG,
        "sprites/beaca0.png": png(1),
        "sprites/unused_icon.png": png(2),
        "graphics/m_doom.png": png(4),
        "textures/stbar.png": png(3),
        "textures/hugesky.png": png(3)[:16] + struct.pack(">II", 16384, 8192) + png(3)[24:],
    }
    assert unzipped(build(tmp_path, files, iwad=judges.iwad())) == files


def test_a_sprite_that_a_patch_may_use_gets_an_offset(tmp_path):
    files = {"decorate": ACTOR, "dehacked": "", "sprites/beaca0.png": png(1)}
    files = unzipped(build(tmp_path, files | {"sprites/sp00a0.png": png(1)}))
    assert [path for path, data in files.items() if b"grAb" in data] == ["sprites/sp00a0.png"]


def test_an_extracted_pk3_is_not_mended(tmp_path):
    files = {"sprites/trooa1.png": on_cyan("red"), "lumps/a.txt": b"1"}
    (tmp_path / "a.pk3").write_bytes(zipped(files))
    wadpipe.extract(tmp_path / "a.pk3", tmp_path / "a")
    assert unzipped(wadpipe.build(tmp_path / "a").output) == files


def test_a_wad_leaves_out_what_the_game_does_not_use(tmp_path):
    files = {"decorate.txt": '#include "a/b.txt"', "a/b.txt": ACTOR, "notes.txt": "mine"}
    [(name, text)] = wads.read_wad(build(tmp_path, files, "mod.wad"))
    assert (name, text.strip()) == ("DECORATE", ACTOR.encode())


def test_a_wad_at_the_top_may_not_hide_the_map(tmp_path):
    [found] = errors_of(build, tmp_path, {"old.wad": wads.room(), "maps/map01.wad": wads.room()})
    assert "take the place of maps/map01.wad" in found.what


def test_the_order_of_sources_and_of_a_pk3_is_kept(tmp_path):
    (tmp_path / "a.pk3").write_bytes(zipped({"lua/z.lua": "1", "lua/b.lua": "2"}))
    recipe = "{wadpipe: 1, output: o.pk3, sources: [{wad: a.pk3}, {folder: more}]}"
    write(tmp_path, {"more/lua/c.lua": "3", "more/lua/a.lua": "4", "wadpipe.yaml": recipe})
    with zipfile.ZipFile(wadpipe.build(tmp_path).output) as built:
        assert built.namelist() == [f"lua/{x}.lua" for x in "zbac"]


def test_a_new_file_in_dist_is_seen(tmp_path):
    recipe = "{wadpipe: 1, output: out/o.pk3, sources: [{folder: .}]}"
    (write(tmp_path, {"a.txt": "1", "wadpipe.yaml": recipe}) / "dist").mkdir()
    wadpipe.build(tmp_path)
    write(tmp_path, {"dist/table.csv": "1,2"})
    assert "dist/table.csv" in unzipped(wadpipe.build(tmp_path).output)


@pytest.mark.parametrize("kind", ["TGA", "PCX", "WEBP", "DDS", "BMP", "GIF"])
def test_the_checks_know_what_gzdoom_draws(tmp_path, kind):
    files = {f"{x}.img": on_cyan("red", kind=kind) for x in ("sprites/gor1a0", "flats/goo")}
    (tmp_path / "a.pk3").write_bytes(zipped(files))
    assert not wadpipe.check(tmp_path / "a.pk3", iwad=judges.iwad())


@pytest.mark.parametrize("kind", ["TGA", "PCX", "WEBP", "DDS"])
def test_a_picture_in_a_format_with_no_offset_gets_the_originals(tmp_path, kind):
    saved = io.BytesIO()
    Image.open(io.BytesIO(on_cyan("red"))).save(saved, kind, lossless=True)
    files = {f"{x}.{kind}": saved.getvalue() for x in ("sprites/pisga0", "graphics/m_skull1")}
    wad = dict(wads.read_wad(build(tmp_path, files, "mod.wad", iwad=judges.iwad())))
    pk3 = unzipped(build(tmp_path, files, iwad=judges.iwad()))
    assert list(pk3.values()) == [wad["M_SKULL1"], wad["PISGA0"]]
    assert wad["PISGA0"] != saved.getvalue()


@pytest.mark.parametrize("output", ["mod.wad", "mod.pk3"])
def test_exclude_takes_the_same_words(tmp_path, output):
    recipe = "{wadpipe: 1, sources: [{folder: ., exclude: [lumps, flats/old/*]}]}"
    files = {"wadpipe.yaml": recipe, "decorate": ACTOR, "levels/map01.wad": wads.room()}
    files |= {"lumps/x.txt": "1", "flats/old/a.png": flat_png(1), "flats/b.png": flat_png(2)}
    listing = json.loads(cli.wadpipe("ls", build(tmp_path, files, output), "--json").stdout)
    names = {x["name"] for x in listing["lumps"]}
    assert names & {"MAP01", "A", "B", "X", "DECORATE"} == {"MAP01", "B"}


def test_a_folder_of_only_scripts_and_levels_is_no_bundle_of_wads(tmp_path):
    files = {"decorate.txt": ACTOR, "levels/map01.wad": wads.room("MAP01")}
    assert b"MAP01" in Path(build(tmp_path, files, "mod.wad")).read_bytes()


def test_notes_among_songs_and_levels_stay_where_they_lie(tmp_path):
    files = {"zscript.txt": "", "musics/credits.txt": "by me", "levels/notes.md": "to do"}
    assert unzipped(build(tmp_path, files)).keys() == files.keys()


def test_a_wad_gets_filtered_files_with_no_script_at_the_top(tmp_path):
    files = {"sprites/bon1a0.png": png(1), "filter/doom/sprites/bon2a0.png": png(2)}
    assert b"BON2A0" in Path(build(tmp_path, files, "mod.wad", ranges="partial")).read_bytes()


def test_a_sprite_that_gzdoom_cannot_draw_gets_the_same_offset_in_both(tmp_path):
    files = {"decorate.txt": ACTOR, "sprites/beaca0.bmp": on_cyan("red", kind="BMP")}
    [sprite] = [x for path, x in unzipped(build(tmp_path, files)).items() if "/" in path]
    assert sprite in Path(build(tmp_path, files, "mod.wad", ranges="partial")).read_bytes()


@pytest.mark.parametrize("output", ["mod.pk3", "mod.wad"])
def test_a_finished_mods_own_pictures_keep_their_cyan(tmp_path, output):
    art = {"graphics/hudbar.png": on_cyan("cyan"), "textures/neon.png": on_cyan("black")}
    built = Path(build(tmp_path, {"zscript.txt": "", **art}, output))
    held = b"".join(unzipped(built).values()) if output == "mod.pk3" else built.read_bytes()
    assert all(data in held for data in art.values())


def test_a_script_in_lumps_may_include_by_path(tmp_path):
    files = {"lumps/zscript.txt": '#include "lumps/foo.zs"', "lumps/foo.zs": '#include "z/b.zs"'}
    files["z/b.zs"] = "class B {}"
    assert unzipped(build(tmp_path, files)).keys() == {"ZSCRIPT.txt", "lumps/foo.zs", "z/b.zs"}
    wad = Path(build(tmp_path, files, "mod.wad")).read_bytes()
    assert b"class B {}" in wad
    assert b"#include" not in wad


def test_a_wall_in_dooms_colours_needs_no_iwad_in_a_pk3(tmp_path):
    Image.new("RGB", (64, 64), "red").save(bmp := io.BytesIO(), "BMP")
    assert list(unzipped(build(tmp_path, {"textures/old.bmp": bmp.getvalue()}))) == [
        "textures/OLD.lmp"
    ]
