"""Lumps under any suffix, DEFSWANI text and dimgconv.txt."""

import struct

import pytest

from support import wads
from support.projects import Project, errors_of, flat_png, noise, png, wav

FOLDER = "target: boom\nsources: [{folder: .}]\n"
DMX = struct.pack("<HHI", 3, 11025, 200) + bytes(range(200))
MUS = b"MUS\x1a" + struct.pack("<6H", 1, 16, 0, 0, 0, 0) + b"\x60"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("suffix", ["", ".dmx", ".raw", ".wav", ".png", ".txt"])
def test_a_lump_is_taken_whatever_its_suffix(project, suffix):
    lumps = {
        "sprites/BAR1A0": noise(1, left=2),
        "graphics/M_DOOM": noise(2),
        "patches/WALLX": noise(3),
        "flats/GOO": wads.flat(9),
        "sounds/DSPISTOL": DMX,
        "sounds/DPPISTOL": b"\0\0\2\0\x20\x21",
    }
    project.write({path + suffix: data for path, data in lumps.items()})
    built = dict(project.build(FOLDER))
    assert {path: built[path.partition("/")[2]] for path in lumps} == lumps


def test_a_file_without_a_suffix_is_converted_by_its_content(project):
    files = {"flats/GOO": flat_png(7), "sounds/DSPISTOL": wav(), "music/D_RUNNIN": MUS}
    built = dict(project.write(files).build(FOLDER))
    assert (built["GOO"], built["D_RUNNIN"]) == (bytes([7]) * 4096, MUS)
    assert built["DSPISTOL"][:4] == DMX[:4]


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("sprites/BAR1A0", DMX),
        ("sprites/BAR1A0", noise(1)[:60]),
        ("sounds/DSPISTOL.dmx", noise(1)),
        ("flats/GOO.png", flat_png(1)[:40].ljust(4096, b"x")),
        ("flats/GOO.bmp", b"BM".ljust(4096, b"x")),
    ],
    ids=["sound", "cut short", "picture", "bad png", "bad bmp"],
)
def test_what_is_not_that_kinds_lump_is_refused(project, path, data):
    [found] = errors_of(project.write({path: data}).build, FOLDER)
    assert path.partition("/")[2] in found.where


SWANI = """\
    # Tables
    [SWITCHES]
    3  wall1  WALL2   # a comment
    [FLATS]
    4  CEIL1  FLOOR1
    """
CYCLE = b"\0CEIL1\0\0\0\0FLOOR1\0\0\0\4\0\0\0"
SWITCH = b"WALL1\0\0\0\0WALL2\0\0\0\0\3\0"


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("textures/defswani.txt", ""),
        ("textures/DEFSWANI.DAT", ""),
        ("textures/anims.txt", ""),
        ("tables.cfg", "animations: tables.cfg\n"),
    ],
)
def test_defswani_rows_join_the_games_own(project, path, key):
    built = dict(project.write({path: SWANI, "lumps/note": b"x"}).build(FOLDER + key))
    assert CYCLE in built["ANIMATED"]
    assert SWITCH in built["SWITCHES"]
    assert b"NUKAGE3" in built["ANIMATED"]
    assert b"SW1BRN1" in built["SWITCHES"]


def test_a_recipes_animations_replace_the_file_that_it_extends(project):
    base = FOLDER + "animations: rows.txt\n"
    project.write({"rows.txt": SWANI, "lumps/note": b"x", "base.yaml": base})
    assert "SWITCHES" in dict(project.build("extends: base.yaml"))
    assert "SWITCHES" not in dict(project.build("extends: base.yaml\nanimations: []"))


def test_each_mistake_in_defswani_has_its_line(project):
    text = "8 A B\n[FLATS]\n8 A\n0 A B\n8 MUCHTOOLONG B\n[SWITCHES]\n4 A B\n[DOORS]\n1 A B\n"
    found = errors_of(project.write({"textures/defswani.txt": text}).build, FOLDER)
    assert [each.place.line for each in found] == [1, 3, 4, 5, 7, 8]


def offset(lump):
    return struct.unpack_from("<hh", lump, 4)


def test_dimgconv_gives_offsets_and_kinds_and_the_recipe_wins(project):
    metadata = """\
        # offsets
        * graphic 1 2
        "BAR1A0" Graphic -3 4
        bar1b0 graphic 5
        bar1d0 graphic 6 6
        goo flat
        """
    images = {f"sprites/bar1{x}0.png": png(1, offset=(8, 9)) for x in "abcd"}
    others = {"sprites/goo.png": flat_png(3), "sprites/in/bar1e0.png": png(1, offset=(8, 9))}
    project.write(images | others | {"sprites/dimgconv.txt": metadata})
    built = project.build("sources: [{folder: ., options: {bar1d0.png: {offset: [7, 7]}}}]")
    offsets = [offset(dict(built)[f"BAR1{x}0"]) for x in "ABCDE"]
    assert offsets == [(-3, 4), (5, 9), (1, 2), (7, 7), (8, 9)]
    assert built[built.index(("FF_START", b"")) + 1] == ("GOO", bytes([3]) * 4096)
    assert "DIMGCONV" not in dict(built)


def test_an_edit_of_dimgconv_reaches_a_glob(project):
    recipe = "sources: [{graphics: art/*.png}]"
    assert offset(dict(project.write({"art/a.png": png(1)}).build(recipe))["A"]) == (0, 0)
    project.write({"art/dimgconv.txt": "a graphic 3 4\nb graphic"})
    assert offset(dict(project.build())["A"]) == (3, 4)
    assert project.rules() == ["no-match"]


def test_each_mistake_in_dimgconv_has_its_line(project):
    text = "a\na sprite\na graphic 1.5 2\na graphic 1 99999\na graphic 1 2\n"
    project.write({"graphics/a.png": png(1), "graphics/dimgconv.txt": text})
    assert [each.place.line for each in errors_of(project.build, FOLDER)] == [1, 2, 3, 4]


def test_an_empty_defswani_gets_a_warning(project):
    project.write({"textures/defswani.txt": "", "lumps/note": b"x"}).build(FOLDER)
    assert project.rules() == ["left-out"]
