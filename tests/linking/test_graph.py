"""What scripts name and define is followed, kept and renamed like what maps name."""

import json
import re
import struct

import pytest

import wadpipe
from support import wads
from support.projects import GAME, GAME_FLATS, errors_of, names, noise, png, whole
from support.scenes import (
    animated,
    compiled,
    flats,
    id24,
    look_of,
    pack,
    song,
    strings_of,
    udmf_room,
    used_by,
)
from support.zips import unzipped, write_zip


def room(slot="MAP01", walls="WALL1", floor="FLOOR1", ceiling="CEIL1", **swap):
    return wads.room(slot, walls, floor, ceiling, **swap)


def with_special(level, special, **sides):
    """The first line has this special, and these names on its front."""
    lumps = dict(level)
    lines, front = lumps["LINEDEFS"], bytearray(lumps["SIDEDEFS"])
    for at, side in ((4, "upper"), (12, "lower"), (20, "middle")):
        front[at : at + 8] = wads.name8(sides.get(side, "-"))
    changed = {"LINEDEFS": lines[:6] + struct.pack("<h", special) + lines[8:], "SIDEDEFS": front}
    return [(name, bytes(changed.get(name, data))) for name, data in level]


def as_pk3(project, *sources, **overrides):
    files = [write_zip(project.folder / f"{at}.pk3", x) for at, x in enumerate(sources)]
    output = project.folder / "out.pk3"
    project.result = wadpipe.merge(files, output, iwad=project.iwad, check=False, **overrides)
    return {path.lower(): data for path, data in unzipped(output).items()}


def test_equal_maps_with_different_fog_are_two_maps(project):
    level = with_special(room("MAP02"), 242, middle="FOG")
    sources = ([*level, *wads.ranged("C", [("FOG", bytes([n]) * 8704)])] for n in (1, 2))
    lumps = project.merge(*sources, conflicts="rename", target="boom")
    assert [dict(lumps)[used_by(lumps, x)[0][0]][0] for x in ("MAP02", "MAP03")] == [1, 2]


def test_a_song_on_an_id24_line_stays_with_its_map(project):
    level = with_special(room(), 2057, upper="D_BOSS")
    project.write({f"{n}.wad": [*level, ("D_BOSS", song(n))] for n in (1, 2)})
    lumps = project.build("target: boom\nlevels: {MAP01: {wad: 1.wad}, MAP02: {wad: 2.wad}}")
    assert [dict(lumps)[used_by(lumps, x)[0][0]] for x in ("MAP01", "MAP02")] == [song(1), song(2)]


def test_the_source_of_a_maps_script_follows_its_compiled_form(project):
    def source(n):
        code = ("BEHAVIOR", compiled("GOO", "Hello")), ("SCRIPTS", b'ChangeFloor(1, "goo"); // GOO')
        return [*room(f"MAP0{n}"), *code, *flats(GOO=n)]

    lumps = dict(project.merge(source(1), source(2), conflicts="rename", target="zdoom"))
    name, greeting = strings_of(lumps["BEHAVIOR"])
    assert (lumps[name], greeting) == (wads.flat(2), "Hello")
    assert lumps["SCRIPTS"] == b'ChangeFloor(1, "%b"); // GOO' % name.encode()


def test_a_name_in_a_program_stops_its_rename(project):
    second = [*room("MAP03", floor="GOO"), *flats(GOO=2), ("ZSCRIPT", b'Check("GOO");')]
    sources = [*room("MAP02", floor="GOO"), *flats(GOO=1)], second
    [found] = errors_of(project.merge, *sources, conflicts="rename", target="zdoom")
    assert (found.rule, "ZSCRIPT names GOO" in found.what) == ("unrenamable", True)


@pytest.mark.parametrize(
    ("lumps", "wall", "needed"),
    [
        ([("SBARDEF", id24("statusbar", statusbars=[{"fillflat": "GOO"}]))], "WALL1", {"GOO"}),
        ([("ANIMDEFS", b"flat FIRST range LAST tics 4")], "WALL1", {"FIRST", "GOO", "LAST"}),
        ([("GLDEFS", b"glow { flats { GOO } }")], "WALL1", {"GOO"}),
        ([], "GOO", {"GOO"}),
        ([], "ART", {"ART"}),
        ([], "IMAGE", {"IMAGE"}),
    ],
)
def test_pruning_keeps_just_what_is_named(project, lumps, wall, needed):
    art = flats(FIRST=1, GOO=2, LAST=3) + pack({}, ART=4) + wads.ranged("TX", [("IMAGE", png(5))])
    found = project.merge(art, [*room("MAP02", wall), *lumps], target="zdoom", prune=True)
    assert {"FIRST", "GOO", "LAST", "ART", "IMAGE"} & set(names(found)) == needed


def test_an_entry_brings_only_the_definitions_that_its_map_uses(project):
    text = b'Texture "A", 8, 8 { Patch "X", 0, 0 }\nTexture "B", 8, 8 { Patch "Y", 0, 0 }\n'
    project.write({"a.wad": [*room(walls="A"), ("TEXTURES", text), *pack({}, X=11, Y=12)]})
    lumps = dict(project.build("target: zdoom\nlevels: {MAP01: {wad: a.wad}}"))
    assert lumps["TEXTURES"] == text.partition(b"\n")[0] + b"\n"
    assert ("X" in lumps, "Y" in lumps, project.rules()) == (True, False, [])


def defining(slot, colour):
    return {
        f"maps/{slot}.wad": udmf_room(slot, ["MINE"], "FLOOR1", "CEIL1"),
        "textures.txt": f'Texture "MINE", 8, 8 {{ Patch "patches/{colour}.png", 0, 0 }}',
        f"patches/{colour}.png": png(colour),
    }


def test_two_definitions_of_one_wall_conflict(project):
    [found] = errors_of(as_pk3, project, defining("MAP01", 1), defining("MAP02", 2))
    assert (found.rule, "textures/MINE" in found.what) == ("conflict", True)


def test_a_later_image_beats_an_earlier_definition(project):
    files = as_pk3(project, defining("MAP01", 1), {"textures/mine.png": png(2)}, conflicts="last")
    assert b"MINE" not in files["textures.txt"]
    assert files["textures/mine.png"] == png(2)


def test_a_sharper_copy_and_a_brightmap_follow_their_texture(project):
    plain = {"maps/map01.wad": room(walls="MINE"), "textures/mine.png": png(1)}
    extras = {"hires/mine.png": png(2), "brightmaps/auto/mine.png": png(3)}
    rich = {"maps/map02.wad": room("MAP02", "MINE"), "textures/mine.png": png(1), **extras}
    files = as_pk3(project, plain, rich, conflicts="rename")
    name = files["maps/map02.wad"].partition(b"MINE")[2][:4].decode().lower()
    assert {path: files[path.replace("mine", f"mine{name}")] for path in extras} == extras
    assert extras.keys().isdisjoint(files)


@pytest.mark.parametrize(
    ("game", "other", "conflicts"),
    [("doom/", "", True), ("doom/", "doom.id.doom2/", True), ("doom/", "heretic/", False)],
)
def test_files_for_one_game_conflict_with_those_that_it_also_loads(project, game, other, conflicts):
    paths = [f"{x and 'filter/' + x}graphics/titlepic.png" for x in (other, game)][::-1]
    files = as_pk3(project, {paths[0]: png(1)}, {paths[1]: png(2)}, conflicts="last")
    assert project.rules() == ["conflict"] * conflicts
    assert files[paths[1]] == png(2)
    assert (paths[0] in files) == bool(other)  # or else it would load after the winner


@pytest.mark.parametrize("name", ["GLDEFS", "DOOMDEFS", "BRGHTMPS", "DECALDEF", "TERRAIN"])
def test_every_lump_that_the_engines_read_in_turn_is_kept(project, name):
    lumps = project.merge([(name, b"// one")], [(name, b"// two")], target="zdoom")
    assert lumps == [(name, b"// one"), (name, b"// two")]


def test_skydefs_combine_by_row(project):
    sources = ([("SKYDEFS", id24("skydefs", skies=[{"name": x}]))] for x in ("SKY2", "SKY3"))
    [(_, data)] = project.merge(*sources, target="boom")
    assert json.loads(data)["data"]["skies"] == [{"name": "SKY2"}, {"name": "SKY3"}]


@pytest.mark.parametrize(
    ("old", "name"),
    [(b'map MAP02 "A" { par = 1 }', "ZMAPINFO"), (b'map MAP02 "A"\npar 1', "MAPINFO")],
)
def test_a_mapinfo_is_not_hidden_by_another_sources_zmapinfo(project, old, name):
    new = b'map MAP03 "B" {}'
    lumps = project.merge([("MAPINFO", old)], [("ZMAPINFO", new)], target="zdoom")
    assert (lumps, project.rules()) == ([(name, old), (name, new)], [])


def test_umapinfo_is_carried_into_the_mapinfo_that_would_hide_it(project):
    info = b'MAP MAP02 { levelname = "A" skytexture = "SKY3" endpic = "PIC"'
    info += b' episode = "M_E", "E", "e" }'
    sources = [*room("MAP02"), ("UMAPINFO", info)], [("ZMAPINFO", b'map MAP03 "B" {}')]
    text = " ".join(dict(project.merge(*sources, target="zdoom"))["ZMAPINFO"].decode().split())
    assert text.startswith('episode MAP02 { picname = "M_E" name = "E" key = "e" } map MAP02 "A" {')
    assert all(each in text for each in ('next = EndPic, "PIC"', 'sky1 = "SKY3"', '"D_STALKS"'))
    assert project.rules() == []


def test_a_changed_umapinfo_keeps_its_authors_keys_and_spellings(project):
    info = b'map map02 { dsda_Thing = 1.5 LevelName = "Caf\xe9" partime = 0x10 next = "map02" }'
    project.write({"a.wad": [*room("MAP02"), ("UMAPINFO", info)]})
    lumps = project.build("target: boom\nsources: [{wad: a.wad, rename: {MAP02: MAP03}}]")
    assert re.split(rb"\s*\n\s*", dict(lumps)["UMAPINFO"].strip()) == [
        *(b"MAP MAP03", b"{", b"dsda_thing = 1.5", b'levelname = "Caf\xe9"'),
        *(b"partime = 0x10", b'next = "MAP03"', b"}"),
    ]


def test_a_finding_in_a_merged_script_has_the_line_of_the_authors_file(project):
    project.write(
        {
            "a/lumps/umapinfo.txt": 'MAP MAP01\n{\nlevelname = "A"\nauthor = "B"\n}',
            "b/lumps/umapinfo.txt": '// mine\nMAP MAP02 {\npartime = "soon" }',
        }
    )
    recipe = "target: boom\nsources: [{folder: a}, {folder: b}]"
    [found] = [x for x in errors_of(project.build, recipe, check=True) if "umapinfo" in x.rule]
    assert found.what.startswith("line 3 ")
    assert found.where.replace("\\", "/").endswith("b/lumps/umapinfo.txt:3 (UMAPINFO)")


def test_a_sprite_that_an_entry_uses_as_a_patch_changes_no_sprite(project):
    sprite = wads.ranged("SS", [("BAR1A0", noise(7))])
    project.write({"a.wad": [*room(walls="T"), *pack({"T": whole("BAR1A0")}), *sprite]})
    lumps = project.build("levels: {MAP01: {wad: a.wad}}")
    [(patch, _, _)] = wads.read_textures(lumps)["T"][2]
    assert (dict(lumps)[patch], "BAR1A0" in names(lumps)) == (noise(7), False)


def test_a_texture_that_would_hide_another_sources_flat_gets_a_new_name(project):
    text = b"texture GOO, 8, 8 { patch P1, 0, 0 }"
    sources = (
        [*room("MAP02", floor="GOO"), *flats(GOO=1)],
        [*room("MAP03", "GOO"), ("TEXTURES", text)],
    )
    assert [x.rule for x in errors_of(project.merge, *sources, target="zdoom")] == ["conflict"]
    lumps = project.merge(*sources, target="zdoom", conflicts="rename")
    name = used_by(lumps, "MAP03")[0][0]
    assert (name != "GOO", dict(lumps)["TEXTURES"]) == (True, text.replace(b"GOO", name.encode()))


def test_a_definition_that_draws_its_namesake_still_does_after_a_rename(project):
    text = b"flat FLOOR1, 64, 64 { XScale 2.0 Patch FLOOR1, 0, 0 }"
    sources = room("MAP02"), [*room("MAP03"), ("TEXTURES", text)]
    lumps = project.merge(*sources, target="zdoom", conflicts="rename")
    name = used_by(lumps, "MAP03")[1][0]
    assert name != "FLOOR1"
    assert dict(lumps)["TEXTURES"] == text.replace(b"FLOOR1", name.encode(), 1)


def test_a_wall_that_is_defined_from_its_own_lump_keeps_it_and_its_name(project):
    def source(n):
        return [*room(f"MAP0{n}", "BIG"), ("TEXTURES", b"define BIG 8 8"), *pack({}, BIG=n)]

    assert "BIG" in names(project.merge(source(2), target="zdoom", prune=True))
    found = errors_of(project.merge, source(2), source(3), target="zdoom", conflicts="rename")
    assert [each.rule for each in found] == ["unrenamable"]


@pytest.mark.parametrize(
    "text",
    [
        'sector { skyceiling2 = "ART"; }',
        'sector { tintfloor = "ART"; }',
        'linedef { special = 209; sidefront = 1; } sidedef {} sidedef //\n{ texturetop = "ART"; }',
    ],
)
def test_udmfs_other_names_are_followed(project, text):
    def entry(n):
        art = wads.ranged("TX" if "sky" in text else "C", [("ART", png(n))])
        level = (
            ("MAP01", b""),
            ("TEXTMAP", f'namespace = "zdoom"; {text}'.encode()),
            ("ENDMAP", b""),
        )
        return [*level, *art]

    project.write({"1.wad": entry(1), "2.wad": entry(2)})
    lumps = dict(project.build("target: zdoom\nlevels: {MAP01: {wad: 1.wad}, MAP02: {wad: 2.wad}}"))
    assert lumps[lumps["TEXTMAP"].split(b'"')[3].decode()] == png(2)


def test_the_sky_flat_keeps_its_name_as_an_image_too(project):
    first = {"maps/map02.wad": room("MAP02", ceiling="F_SKY1"), "textures/f_sky1.png": png(1)}
    files = as_pk3(project, first, {"maps/map03.wad": room("MAP03")}, conflicts="rename")
    assert b"F_SKY1" in files["maps/map02.wad"]


def test_the_filter_that_would_load_later_gives_way_to_the_winner(project):
    paths = "filter/doom/graphics/a.png", "filter/game-doom/graphics/a.png"
    assert list(as_pk3(project, {paths[0]: png(1)}, {paths[1]: png(2)})) == [paths[1]]


def test_a_mapinfo_for_one_game_is_not_hidden_by_a_zmapinfo(project):
    first, second = b'map MAP01 "A" {}', b'map MAP02 "B" {}'
    files = as_pk3(project, {"filter/doom/mapinfo.txt": first}, {"zmapinfo.txt": second})
    assert files == {"filter/doom/zmapinfo.txt": first, "zmapinfo.txt": second}


def test_gameconfs_add_up_as_they_would_when_loaded_in_turn(project):
    first = id24("gameconf", executable="mbf21", options="a 1", pwads=["a.wad"], title="A")
    second = id24("gameconf", executable="boom2.02", options="b 1", pwads=["b.wad"], title=None)
    [(_, data)] = project.merge([("GAMECONF", first)], [("GAMECONF", second)], target="boom")
    expected = {"executable": "mbf21", "options": "a 1\nb 1", "pwads": ["a.wad", "b.wad"]}
    assert json.loads(data)["data"] == expected | {"title": "A"}


@pytest.mark.parametrize(
    "way",
    ["levels: {MAP02: {wad: a.wad}, MAP03: {wad: b.wad}}", "sources: [{wad: [a.wad, b.wad]}]"],
)
def test_an_animation_of_the_games_own_flats_stays_with_its_map(project, way):
    moving = [*room("MAP02", floor="FLOOR1"), *animated((0, "FLOOR1", "NUKAGE1", 4))]
    project.write({"a.wad": moving, "b.wad": room("MAP03", floor="FLOOR1")})
    lumps = project.build(f"target: boom\nconflicts: rename\n{way}")
    frames = [look_of(GAME + lumps, slot)[1][0] for slot in ("MAP02", "MAP03")]
    assert frames[0][:2] == [GAME_FLATS["FLOOR1"], GAME_FLATS["NUKAGE1"]]
    assert frames[1] == [GAME_FLATS["FLOOR1"]]
