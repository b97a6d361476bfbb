"""MAPINFO and SNDINFO mean the same after a merge or a move as they did before."""

import struct

import pytest

from support import wads
from support.projects import errors_of, noise
from support.scenes import song

ZDOOM = {"target": "zdoom", "conflicts": "rename"}


def room(slot="MAP01", floor="FLOOR1"):
    return wads.room(slot, "WALL1", floor, "CEIL1")


def texts(lumps, name):
    return [" ".join(data.decode().split()) for each, data in lumps if each == name]


def test_a_level_number_and_the_lines_that_lead_to_it_follow_a_map(project):
    def udmf(slot, number):
        text = b'namespace = "zdoom"; linedef { special = 74; arg0 = %d; arg1 = 1; }' % number
        return [(slot, b""), ("TEXTMAP", text), ("ENDMAP", b"")]

    info = "MAPINFO", b'map MAP01 "A" { levelnum = 1 } map MAP02 "B" { levelnum = 77 }'
    second = [*udmf("MAP01", 2), *udmf("MAP02", 1), info]
    lumps = project.merge([*room(floor="CEIL1"), *room("MAP02")], second, **ZDOOM)
    assert texts(lumps, "MAPINFO") == [
        'map MAP03 "A" { levelnum = 3 } map MAP04 "B" { levelnum = 77 }'
    ]
    assert [x.partition("74; ")[2] for x in texts(lumps, "TEXTMAP")] == [
        "arg0 = 4; arg1 = 1; }",
        "arg0 = 3; arg1 = 1; }",
    ]


@pytest.mark.parametrize(
    "keys", ['next = EndPic, "{}"', 'textpic = Normal, "{}"', 'exitpic = "{0}" f1 = "{0}"']
)
def test_a_name_is_followed_wherever_it_stands_among_a_keys_values(project, keys):
    def source(n):
        info = f'map MAP0{n} "A" {{ {keys.format("END")} }}'
        return [*room(f"MAP0{n}"), ("MAPINFO", info.encode()), ("END", noise(n))]

    lumps = project.merge(source(2), source(3), **ZDOOM)
    [name] = [name for name, data in lumps if data == noise(3)]
    assert name != "END"
    assert texts(lumps, "MAPINFO")[1] == f'map MAP03 "A" {{ {keys.format(name)} }}'


def test_a_carried_block_repeats_what_its_slot_gave(project):
    info = b'map MAP02 { label = "II" } map MAP15 { levelname = "F" } map MAP06 { partime = 9 }'
    lumps = project.merge([("MAPINFO", b'map MAP20 "X" {}')], [("UMAPINFO", info)], target="zdoom")
    second, fifteenth, sixth = texts(lumps, "MAPINFO")[1].split("} ")
    assert all(x in second for x in ('"HUSTR_2"', "par = 90 cluster = 5 noclustertext", '"II"'))
    assert all(x in fifteenth for x in ('secretnext = "MAP31"', "cluster = 7"))
    assert ("par = 9 cluster = 5" in sixth, "noclustertext" in sixth) == (True, False)


def test_a_renamed_sky_is_told_to_zdoom_beside_its_own_sources_mapinfo(project):
    second = [*room("MAP03"), *wads.ranged("PP", [("P5", noise(9))]), ("MAPINFO", b"gameinfo {}")]
    lumps = project.merge(room("MAP02"), second, **ZDOOM)
    sky = texts(lumps, "MAPINFO")[1].partition('sky1 = "')[2][:8]
    assert dict(lumps)[wads.read_textures(lumps)[sky][2][0][0]] == noise(9)
    assert project.rules() == []


def test_the_older_syntax_is_amended_as_such(project):
    info = b'map MAP01 "A"\nintermission\nmusic D_MINE\nnext endgame { pic "TITLEPIC" }\n'
    project.write({"a.wad": [*room(), ("MAPINFO", info), ("D_MINE", song(1))]})
    lumps = project.build("target: zdoom\nlevels: {MAP01: {wad: a.wad}, MAP02: {wad: a.wad}}")
    assert 'music D_MINE next endgame { pic "TITLEPIC" } next "MAP02"' in texts(lumps, "MAPINFO")[0]
    assert dict(lumps)["D_MINE"] == song(1)


@pytest.mark.parametrize(
    ("name", "first", "second", "subject"),
    [
        ("MAPINFO", 'cluster 9 { exittext = "A" }', "cluster 9 { hub }", "cluster 9"),
        ("SNDINFO", "$random gun/fire { a b }", "gun/fire DSY", "sound gun/fire"),
        ("SNDINFO", "$playersound p male *die A", "$playersound p male *die B", "p male *die"),
        (
            "TEXTURES",
            *(f'; a 5" wall\nwalltexture W, 8, 8 {{ patch P{n}, 0, 0 }}' for n in "12"),
            "W",
        ),
    ],
)
def test_two_definitions_conflict(project, name, first, second, subject):
    sources = ([(name, text.encode())] for text in (first, second))
    [found] = errors_of(project.merge, *sources, target="zdoom", conflicts="error")
    assert (found.rule, subject in found.what) == ("conflict", True)


def test_joined_sounds_all_have_one_syntax(project):
    lumps = project.merge([("SNDINFO", b"a/x = DSX")], [("SNDINFO", b"b/y DSY")], target="boom")
    assert texts(lumps, "SNDINFO") == ["a/x DSX b/y DSY"]


def test_a_song_by_map_number_cannot_follow_to_a_slot_with_no_number(project):
    project.write({"a.wad": [*room(floor="CEIL1"), ("SNDINFO", b"\n$map 1 D_MINE")]})
    recipe = "target: zdoom\nsources: [{wad: a.wad, rename: {MAP01: HUB}}]"
    [found] = errors_of(project.build, recipe)
    assert (found.rule, "line 2" in found.what) == ("unmergeable-script", True)


def test_an_included_script_past_the_limit_is_refused(project):
    large = "PART", struct.pack(f"{2**24 + 1}s", b"a")
    [found] = errors_of(project.merge, [("DECORATE", b'#include "PART"'), large], target="zdoom")
    assert found.rule == "too-large"
