"""Rare corners of how GZDoom reads a PK3, each of which once changed a mod without a word."""

import unicodedata

import pytest

import wadpipe
from support import wads
from support.projects import flat_png
from support.zips import unzipped, zipped
from wadpipe.formats.pk3.paths import filters_overlap

MIDI = bytes.fromhex("4d546864 00000006 0000 0001 0060 4d54726b 0000000b 00903c40 603c00 00ff2f00")
PATCH = "Patch File for DeHackEd v3.0\n\nMisc 0\nInitial %s = 77\n"


def to_wad(project, files):
    return project.merge(zipped(files), target="zdoom")


def words(lumps, name):
    return " ".join(dict(lumps)[name].decode().split())


def into_pk3(project, name, files):
    source = project.write({name: zipped(files)}).folder / name
    result = wadpipe.merge([source], project.folder / "out.pk3", iwad=project.iwad, check=False)
    return unzipped(project.folder / "out.pk3"), [x.rule for x in result.diagnostics]


@pytest.mark.parametrize(
    ("defaults", "reset"),
    [
        ("defaultmap { gravity = 100 }", "defaultmap {} "),
        ("defaultmap\ngravity 100", "defaultmap "),
        ("// no defaultmap", ""),
    ],
)
def test_an_included_mapinfo_starts_without_the_defaults(project, defaults, reset):
    files = {"MAPINFO": f'{defaults}\ninclude "mi/a.txt"', "mi/a.txt": "clearskills"}
    expected = f"{' '.join(defaults.split())} {reset}clearskills"
    assert words(to_wad(project, files), "MAPINFO") == expected


def test_an_include_may_name_a_lump(project):
    files = {"DECORATE": '#include "IMPS"', "imps.txt": '#include "a/b.txt"', "a/b.txt": "imp"}
    assert words(to_wad(project, files), "DECORATE") == "imp"


def test_a_name_as_a_mac_spells_it_is_the_same_name(project):
    files = {"DECORATE": '#include "a/é.txt"', unicodedata.normalize("NFD", "a/é.txt"): "imp"}
    assert words(to_wad(project, files), "DECORATE") == "imp"


def test_a_batch_file_is_no_lump(project):
    assert to_wad(project, {"DECORATE.txt": "imp", "decorate.bat": "copy"}) == [
        ("DECORATE", b"imp")
    ]


def test_a_filtered_file_hides_all_its_namesakes(project):
    files = {"acs/a/x.o": "a", "acs/b/x.o": "b", "filter/doom/acs/0/x.o": "filtered"}
    assert words(to_wad(project, files), "X") == "filtered"


def test_free_games_load_their_familys_filter():
    assert filters_overlap("filter/blasphemer/", "filter/game-heretic/")
    assert filters_overlap("filter/hacx/", "filter/game-doom/")


def test_flats_keep_the_order_of_their_paths(project):
    order = ["GOO1", "GOO2", "MID", "GOO10"]
    files = {f"flats/{at}/{name}.png": flat_png(at) for at, name in enumerate(order)}
    assert [name for name, _ in to_wad(project, files) if name in order] == order


def test_a_song_that_is_named_by_its_path_leaves_its_name_to_the_map(project):
    files = {
        "MAPINFO": 'map MAP01 "x" { music = "music/map01.mid" }',
        "maps/map01.wad": wads.wad_bytes(wads.room("MAP01", "WALL1", "FLOOR1", "CEIL1")),
        "music/map01.mid": MIDI,
    }
    lumps = to_wad(project, files)
    [song] = [name for name, data in lumps if data.startswith((b"MThd", b"MUS"))]
    assert song != "MAP01"
    assert f'music = "{song}"' in words(lumps, "MAPINFO")


def test_every_patch_at_the_top_is_kept_and_none_under_filter(project):
    files = {"a.deh": PATCH % "Health", "b.deh": PATCH % "Bullets", "filter/doom/c.deh": "other"}
    text = b"".join(data for name, data in to_wad(project, files) if name == "DEHACKED")
    assert (b"Health" in text, b"Bullets" in text, b"other" in text) == (True, True, False)


def test_a_wad_in_the_folder_of_the_pk3s_own_name_is_loaded(project):
    files = {"DECORATE": "", "Mod/extra.wad": wads.wad_bytes([("EXTRA", b"x")])}
    assert into_pk3(project, "mod.pk3", files)[0]["EXTRA.lmp"] == b"x"


def test_a_pk3_in_a_zip_is_opened_or_there_is_a_warning(project):
    mod = zipped({"DECORATE": "imp"})
    foreign = {"readme.txt": "hi", "mod.pk3": mod, "manifest.json": "{}"}
    assert into_pk3(project, "a.zip", foreign) == ({"DECORATE": b"imp"}, [])
    assert into_pk3(project, "b.zip", {"mod.pk3": mod, "music/ost.txt": "x"})[1] == ["left-out"]
