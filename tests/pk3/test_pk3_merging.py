"""PK3s and WADs, merged into a PK3 or a WAD."""

import pytest

import wadpipe
from support import wads
from support.projects import errors_of, flat_png, noise, png, wav, whole
from support.scenes import udmf_room
from support.zips import unzipped, zipped

MIDI = bytes.fromhex("4d546864 00000006 0000 0001 0060 4d54726b 0000000b 00903c40 603c00 00ff2f00")


def merged(project, *sources, **overrides):
    """The PK3's files, in the engine's order. A dict is a PK3, and a list a WAD."""
    files = {f"{n}.pk3": zipped(x) if isinstance(x, dict) else x for n, x in enumerate(sources)}
    paths, output = [project.write(files).folder / x for x in files], project.folder / "out.pk3"
    project.result = wadpipe.merge(paths, output, iwad=project.iwad, check=False, **overrides)
    return dict(sorted(unzipped(output).items(), key=lambda each: each[0].lower()))


def lumps_called(files, folder, name):
    """As GZDoom finds them: the last is the one that it uses."""
    inside = (x for x in files if (x.startswith(folder) if folder else "/" not in x))
    return [files[x] for x in inside if x.split("/")[-1].rsplit(".", 1)[0][:8].upper() == name]


def test_a_wad_goes_to_the_namespace_folders(project):
    lumps = [
        *wads.room("MAP07"),
        *wads.texture_lumps({"NEW": whole("PN")}),
        *(("DECORATE", b"a"), ("DSBANG", wav()), ("D_RUNNIN", b"MThd"), ("M_DOOM", noise(9))),
        *wads.ranged("S", [("VILE\\0", noise(1))]),
        *wads.ranged("P", [("PN", noise(22))]),
        *wads.ranged("F", [("GOO", wads.flat(1))]),
        *wads.ranged("TX", [("WALL", png(1))]),
        ("A/B", b"no path gives this name"),
    ]
    files = merged(project, lumps)
    assert set(files) == {
        *("maps/MAP07.wad", "TEXTURE1.lmp", "PNAMES.lmp", "DECORATE.txt", "sounds/DSBANG.wav"),
        *("music/D_RUNNIN.mid", "graphics/M_DOOM.lmp", "sprites/VILE^0.lmp", "patches/PN.lmp"),
        *("flats/GOO.lmp", "textures/WALL.png", "lumps.wad"),
    }
    assert files["maps/MAP07.wad"] == wads.wad_bytes(wads.room("MAP07"))
    assert [x.name for x in wadpipe.Wad.decode(files["lumps.wad"]).lumps] == ["A/B"]


def test_an_animation_keeps_its_frames_in_order(project):
    flats = [(name, wads.flat(n)) for n, name in enumerate(["ZED", "ALF", "MID", "BOB"])]
    table = (
        "ANIMATED",
        b"\0" + b"MID".ljust(9, b"\0") + b"ZED".ljust(9, b"\0") + b"\x08\0\0\0\xff",
    )
    files = merged(project, [table, *wads.ranged("F", flats)])
    assert [x[-7:-4] for x in files if x.startswith("flats/")] == ["BOB", "ZED", "ALF", "MID"]


def test_every_script_is_kept_and_read_in_the_order_of_the_sources(project):
    first = {"zscript.zs": 'FindLump("MODRC")', "MODRC": "1", "filter/doom/decorate.txt": "1"}
    second = {"zscript.txt": "2", "MODRC": "2", "filter/doom/decorate.txt": "2"}
    files = merged(project, first, second, [("ZSCRIPT", b"3")], {"ZSCRIPT": "4"}, conflicts="error")
    assert lumps_called(files, "", "ZSCRIPT") == [b'FindLump("MODRC")', b"2", b"3", b"4"]
    assert lumps_called(files, "", "MODRC") == [b"1", b"2"]
    assert lumps_called(files, "filter/doom/", "DECORATE") == [b"1", b"2"]


@pytest.mark.parametrize(("policy", "winner"), [("first", 0), ("last", 1)])
def test_the_policy_settles_a_path_and_a_short_name(project, policy, winner):
    walls = png(1), png(2)
    first = {"data/a.txt": "0", "textures/z/brickwall1.png": walls[0]}
    second = {"DATA/A.txt": "1", "textures/a/brickwall2.png": walls[1]}
    files = merged(project, first, second, conflicts=policy)
    assert list(files.values()) == [b"%d" % winner, walls[winner]]
    assert project.rules() == ["conflict"] * 2
    assert len(errors_of(merged, project, first, second, conflicts="error")) == 2


def test_files_that_are_named_by_path_or_are_of_two_kinds_are_no_rivals(project):
    first = {"sndinfo": "a sounds/a/fire.wav", "sounds/a/fire.wav": wav(), "music/title.mid": "1"}
    second = {"sndinfo": "b sounds/b/fire.wav", "sounds/b/fire.wav": "2", "graphics/title.png": "3"}
    assert merged(project, first, second, conflicts="error").keys() >= {*first, *second}


def test_a_loser_stays_for_its_path_without_hiding_the_winner(project):
    first = {"textures/z/wall.png": png(1), "TEXTURES": 'patch "textures/z/wall.png"'}
    second = {"textures/wall.png": png(2), "maps/a.wad": wads.room(walls="WALL")}
    files = merged(project, first, second, conflicts="last")
    assert files["textures/z/wall.png"] == png(1)
    assert lumps_called(files, "textures/", "WALL")[-1] == png(2)


def test_rename_moves_a_file_and_what_names_it(project):
    def mod(n):
        level = udmf_room("MAP01", ["textures/wall.png"], "FLOOR1", "CEIL1")
        scripts = {"decorate": '#include "a/b.txt"', "a/b.txt": f"actor A{n}"}
        return scripts | {"textures/wall.png": png(n), f"maps/m{n}.wad": level}

    files = merged(project, mod(1), mod(2), conflicts="rename")
    assert lumps_called(files, "", "DECORATE") == [b'#include "a/b.txt"', b'#include "a/b-2.txt"']
    assert (files["a/b.txt"], files["a/b-2.txt"]) == (b"actor A1", b"actor A2")
    assert (files["textures/wall.png"], files["textures/2/wall.png"]) == (png(1), png(2))
    assert b'"textures/2/wall.png"' in files["maps/m2.wad"]


def test_pruning_follows_paths_and_includes(project):
    pack = {
        f"textures/{name}.png": png(n)
        for n, name in enumerate(["map", "text", "word", "goo1", "icon1", "idle"])
    }
    mod = {
        "maps/a.wad": udmf_room("MAP01", ["textures/map.png"], "FLOOR1", "CEIL1"),
        "zscript": '#include "z/a.zs"',
        "z/a.zs": 'Draw("Textures/Text.png"); Draw("word"); "textures/goo%d.png"; "ICON" .. n',
    }
    assert {*pack, *mod} - merged(project, pack, mod, prune=True).keys() == {"textures/idle.png"}


def to_wad(project, files, **overrides):
    return project.merge(zipped(files), target="zdoom", **overrides)


def test_a_wad_gets_the_includes_in_their_scripts(project):
    files = {
        "decorate.txt": 'one\n#include "A/b.txt"\nfour // #include "a/c.txt"',
        "a/b.txt": '\ufefftwo #include "a/c.txt"',
        "a/c.txt": "three // no line end",
        "zscript.zs": 'version "4"\n#include "z/a.zs"\n#include "z/b.zs"\nroot',
        "z/a.zs": '#include "./b.zs"\nfirst',
        "z/b.zs": '#include "z/a.zs" second',
    }
    lumps = {name: data.decode().split() for name, data in to_wad(project, files)}
    assert " ".join(lumps["DECORATE"]).startswith("one two three // no line end four //")
    assert " ".join(lumps["ZSCRIPT"]) == 'version "4" root // z/a.zs first // z/b.zs second'
    assert project.rules() == []


def test_a_wad_gets_a_name_for_each_file_that_is_named_by_path(project):
    sounds = {
        "sounds/a/fire.wav": wav(11025),
        "sounds/b/fire.wav": wav(22050),
        "x/y.wav": wav(8000),
    }
    walls = {"textures/wall.png": png(1), "art/a long name.png": png(2)}
    level = udmf_room("MAP01", list(walls), "FLOOR1", "CEIL1")
    sndinfo = "".join(f"s{n} {path}\n" for n, path in enumerate(sounds))
    lumps = dict(to_wad(project, sounds | walls | {"sndinfo": sndinfo, "maps/a.wad": level}))
    assert [lumps[x.decode()] for x in lumps["SNDINFO"].split()[1::2]] == list(sounds.values())
    used = lumps["TEXTMAP"].decode().split('"')[3:6:2]
    assert [lumps[name] for name in used] == list(walls.values())
    assert project.rules() == []


def test_a_wad_gets_the_names_that_gzdoom_gives(project):
    files = {"maps/hub.wad": wads.room(), "maps/cave.wad": wads.room(walls="WALL2")}
    files |= {"flats/a/longfloor1.png": flat_png(1)}
    lumps = to_wad(
        project, files | {"flats/b/longfloor2.png": flat_png(2), "music/map01.mid": MIDI}
    )
    assert {"HUB", "CAVE", "MAP01"} <= dict(lumps).keys()
    assert [data for name, data in lumps if name == "LONGFLOO"] == [flat_png(2)]
    assert project.rules() == ["left-out"]


@pytest.mark.parametrize(
    "files",
    [
        {"modeldef": 'Model A { Path "models/a" Model 0 "a.md3" }', "models/a/a.md3": b"IDP3"},
        {"zscript": 'ReadLump("data/a.txt")', "data/a.txt": "x"},
        {"acs/a.o": b"ACS\0gfx/a.png\0", "gfx/a.png": png(1)},
        {"graphics/title.png": png(1), "sounds/title.wav": wav()},
        {"maps/thehubmap01.wad": wads.room()},
        {"fonts/bigfont/0041.png": png(1), "credits": "me"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_what_a_wad_cannot_carry_is_an_error_that_can_be_allowed(project, files):
    [problem] = errors_of(to_wad, project, files)
    assert (problem.rule, ".pk3" in problem.fix) == ("needs-pk3", True)
    assert to_wad(project, files, allow=["needs-pk3"])


def test_a_renamed_map_is_followed_into_included_and_filtered_scripts(project):
    second = {
        "maps/map01.wad": wads.wad_bytes(wads.room("MAP01", SEGS=b"")),
        "mapinfo.txt": 'include "info/all.txt"',
        "info/all.txt": 'include "info/maps.txt"',
        "info/maps.txt": 'map MAP01 "Two" { par = 9 } // ours',
        "filter/doom/mapinfo.txt": "episode MAP01 { }",
        "zscript.zs": '#include "zs/a.zs"',
        "zs/a.zs": 'Level.ChangeLevel("MAP01");',
        "notes/todo.txt": "map MAP01",
    }
    files = merged(project, wads.room("MAP01"), second, conflicts="rename", allow="unrenamable")
    assert files["info/maps.txt"] == b'map MAP02 "Two" { par = 9 } // ours'
    assert files["filter/doom/mapinfo.txt"] == b"episode MAP02 { }"
    assert files["notes/todo.txt"] == b"map MAP01"
    stale = [x.what for x in project.result.diagnostics if x.rule == "unrenamable"]
    assert stale == ["a script in zs/a.zs names MAP01, which has to be renamed"]


def test_every_source_keeps_its_readme_and_licence(project):
    first = {"README.md": b"1", "LICENSE": b"MIT", "credits.txt": b"us"}
    second = {"readme.txt": b"2", "LICENSE": b"GPL", "credits.txt": b"us"}
    files = merged(project, first, second, conflicts="error")
    assert files == first | {"readme.txt": b"2", "LICENSE-2": b"GPL"}


def test_one_source_may_name_a_sound_by_path_and_another_its_namesake_by_name(project):
    first = {"sndinfo": "a DRYFIRE", "sounds/a/dryfire.wav": wav(11025)}
    second = {"sndinfo": "b sounds/b/dryfire.wav", "sounds/b/dryfire.wav": wav(22050)}
    files = merged(project, first, second, conflicts="rename")
    assert files["sounds/b/dryfire.wav"] == wav(22050)
    assert lumps_called(files, "sounds/", "DRYFIRE")[-1] == wav(11025)


def test_a_sound_that_is_named_by_path_leaves_its_short_name_to_a_song(project):
    files = {"music/die.mid": MIDI, "sounds/die.wav": wav()}
    lumps = dict(to_wad(project, files | {"sndinfo": "a sounds/die.wav"}))
    assert (lumps["DIE"], lumps[lumps["SNDINFO"].split()[1].decode()]) == (MIDI, wav())
    [problem] = errors_of(to_wad, project, files | {"sndinfo": "a sounds/die.wav\nb die"})
    assert problem.rule == "needs-pk3"


def test_a_wad_inside_a_pk3_does_not_cost_it_its_own_lumps(project):
    project.write({"in.pk3": zipped({"test.wad": wads.room(), "bludtype.txt": "Blood"})})
    output = project.folder / "out.wad"
    wadpipe.merge([project.folder / "in.pk3"], output, target="zdoom", check=False)
    assert wadpipe.Wad.decode(output.read_bytes()).find("BLUDTYPE").data == b"Blood"


@pytest.mark.parametrize(("policy", "kept"), [("first", b""), ("last", b"bang B\n")])
def test_the_policy_settles_what_included_files_define(project, policy, kept):
    second = {"sndinfo": '$include "snd/b.txt"', "snd/b.txt": "bang B\nown C\n"}
    files = merged(project, {"sndinfo": "bang A"}, second, conflicts=policy)
    assert files["snd/b.txt"] == kept + b"own C\n"
    [problem] = errors_of(merged, project, {"sndinfo": "bang A"}, second, conflicts="error")
    assert (problem.rule, "sound bang" in problem.what) == ("conflict", True)


@pytest.mark.parametrize("policy", ["error", "rename"])
@pytest.mark.parametrize("paths", [("zscript_guns.zs", "zscript_imps.zs"), ("a.zs", "a.txt")])
def test_included_files_at_the_top_may_share_a_short_name(project, policy, paths):
    sources = [{"zscript": f'#include "{x}"\nclass A', x: x} for x in paths]
    files = merged(project, *sources, conflicts=policy)
    assert [files[x].decode() for x in paths] == list(paths)


def test_an_included_file_at_the_top_moves_if_its_path_is_taken(project):
    sources = [{"zscript": '#include "guns.zs"\nclass Guns', "guns.zs": x} for x in "12"]
    files = merged(project, *sources, conflicts="rename")
    named = [x.split(b'"')[1].decode() for x in lumps_called(files, "", "ZSCRIPT")]
    assert [files[x] for x in named] == [b"1", b"2"]
