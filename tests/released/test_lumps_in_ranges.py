"""Version 0.1.0 called whatever lies in a range such as DS_START one of `lumps`."""

import pytest

from support.projects import Project, names, png, wav
from support.wads import ranged

MP3 = b"\xff\xfb\x90\x00" + bytes(400)
PACK = [
    ("DSLOOSE", wav()),
    *ranged("DS", [("DSBANG", wav())]),
    *ranged("V", [("HELLO", wav(8000))]),
    *ranged("VX", [("ART", png(3))]),
    *ranged("TX", [("WALL", png(4))]),
    ("HUM", MP3),
]


def build(folder, keys):
    recipe = f"target: zdoom\nsources: [{{wad: a.wad, {keys}}}]"
    return Project(folder).write({"a.wad": PACK}).build(recipe)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("only: [lumps/DSBANG]", "DS_START DSBANG DS_END"),
        ("only: [lumps/HELLO]", "V_START HELLO V_END"),
        ("only: [lumps/ART]", "VX_START ART VX_END"),
        ("only: [lumps/HUM]", "HUM"),
        ("only: [textures/WALL]", "TX_START WALL TX_END"),
        ("only: [lumps], exclude: [lumps/HELLO, lumps/ART]", "HUM DS_START DSBANG DS_END"),
        ("exclude: [lumps, textures]", "DSLOOSE"),
        ("only: [DSBANG], rename: {lumps/DSBANG: DSPOP}", "DS_START DSPOP DS_END"),
        ("only: [HELLO], options: {lumps/HELLO: {range: A}}", "A_START HELLO A_END"),
    ],
)
def test_a_recipe_may_call_them_lumps(tmp_path, keys, expected):
    assert names(build(tmp_path, keys)) == expected.split()


def test_options_for_a_whole_wad_leave_them_as_they_are(tmp_path):
    lumps = build(tmp_path, "only: [DSBANG], rate: 8000")
    assert lumps == ranged("DS", [("DSBANG", wav())])


def test_their_own_kind_names_them_too(tmp_path):
    lumps = build(tmp_path, "only: [sounds/DSBANG], rename: {sounds/DSBANG: DSPOP}")
    assert names(lumps) == ["DS_START", "DSPOP", "DS_END"]
