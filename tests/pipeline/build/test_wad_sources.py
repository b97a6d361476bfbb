"""Globs and lists for `wad:`, `remap`, and --resources."""

import struct

import numpy as np
import pytest

import wadpipe
from support import wads
from support.cli import wadpipe as command
from support.projects import errors_of, names, noise
from support.scenes import flats, pack, wall_of

COLOURS = np.array([(at, 255 - at, at * 11 % 256) for at in range(256)], np.uint8)
OURS, THEIRS = COLOURS.tobytes() * 14, np.roll(COLOURS, -5, axis=0).tobytes() * 14
SONG = b"MThd" + bytes(40)


def test_a_glob_takes_its_files_in_order_whatever_their_case(project):
    project.write({"p/B.wad": flats(B=2, X=2), "p/a.WAD": flats(A=1, X=1), "p/a.wad.bak": b"x"})
    lumps = project.build("sources: [{wad: p/*}]", conflicts="last")
    assert wads.between(lumps, "FF_START", "F_END") == flats(A=1, X=2, B=2)[1:-1]
    assert project.rules() == ["conflict"]


def test_the_words_of_a_list_need_match_in_only_one_of_its_files(project):
    project.write({"a.wad": flats(A=1, X=1), "p/b.wad": flats(B=2, Y=2)})
    lumps = project.build("sources: [{wad: [a.wad, p/*.wad], only: [A, B]}]")
    assert names(wads.between(lumps, "FF_START", "F_END")) == ["A", "B"]
    assert project.rules() == []
    with pytest.raises(wadpipe.WadpipeError, match="`NONE`, which matches nothing"):
        project.build("sources: [{wad: [a.wad, p/*.wad], only: [A, NONE]}]")


def test_a_glob_sees_a_new_file_and_not_the_recipes_own_output(project):
    folder = project.write({"m/a.wad": flats(A=1)}).folder / "m"
    (folder / "wadpipe.yaml").write_text("output: out.wad\nsources: [{wad: '*.wad'}]")
    wadpipe.build(folder, check=False, resources=True)
    wadpipe.build(folder, check=False)
    project.write({"m/b.wad": flats(B=1)})
    assert len(wadpipe.build(folder, check=False).wads) == 2


@pytest.mark.parametrize(
    ("source", "rule"),
    [("wad: none/*.wad", "missing-file"), ("{folder: ., remap: true}", "bad-recipe")],
)
def test_a_bad_source_is_refused_at_its_line(project, source, rule):
    [found] = errors_of(project.build, f"sources:\n  - {source}")
    assert (found.rule, found.where[-14:]) == (rule, "wadpipe.yaml:2")


def test_remap_keeps_every_colour_and_hole_and_leaves_the_palette_out(project):
    rows = np.array([[0, -1, 250], [255, 3, -1]])
    column = b"\0\2\7\7\x08\x08\xff"
    shared = struct.pack("<4h2i", 2, 2, 0, 0, 16, 16) + column
    darker = bytes(max(at - 1, 0) for at in range(256)) * 34
    theirs = [
        *(("PLAYPAL", THEIRS), ("COLORMAP", darker), ("M_DOOM", shared), ("DSPISTOL", b"\3\0" * 9)),
        *wads.ranged("SS", [("NEWSA0", wads.picture(rows, 3, 4))]),
        *wads.ranged("C", [("FOG", darker)]),
        *pack({"NEW": (8, 8, [("NEWP", 0, 0)])}, NEWP=1),
        *flats(TILE=10),
    ]
    project.write({"ours.wad": [("PLAYPAL", OURS)], "theirs.wad": theirs})
    lumps = project.build("sources: [{wad: ours.wad}, {wad: theirs.wad, remap: true}]")
    found = dict(lumps)
    assert (found["PLAYPAL"], "COLORMAP" in found, project.rules()) == (OURS, False, [])
    assert found["NEWSA0"] == wads.picture([[5, -1, 255], [4, 8, -1]], 3, 4)
    assert found["M_DOOM"] == shared[:16] + b"\0\2\x0c\x0c\x0d\x0d\xff"
    assert (found["TILE"], found["DSPISTOL"]) == (wads.flat(15), b"\3\0" * 9)
    assert (wall_of(lumps, "NEW") == (wads.read_picture(noise(1))[0] + 5) % 256).all()
    assert list(found["FOG"][4:8]) == [3, 5, 5, 6]  # their index 0, which is our 5, is the darkest


def test_remap_says_which_picture_it_could_not_convert(project):
    cut = wads.ranged("PP", [("CUT", noise(1)[:-9])])
    project.write({"a.wad": [("PLAYPAL", THEIRS), *cut], "b.wad": [("PLAYPAL", b"short")]})
    assert dict(project.build("sources: [{wad: a.wad, remap: true}]"))["CUT"] == cut[1][1]
    assert project.rules() == ["not-remapped"]
    [found] = errors_of(project.build, "sources: [{wad: b.wad, remap: true}]")
    assert found.what == "this is not a PLAYPAL"


def test_resources_hold_all_but_the_maps_and_songs_unpruned(project):
    level = [*wads.room(walls="NEW"), ("D_RUNNIN", SONG), ("M_DOOM", noise(3))]
    art = pack({x: (8, 8, [("NEWP", 0, 0)]) for x in ("NEW", "UNUSED")}, NEWP=1) + flats(SPARE=1)
    recipe = (
        "output: build/mod.wad\niwad: game.wad\nranges: partial\n"
        "sources: [{wad: art.wad, prune: true}, {wad: map.wad}, {lumps: {D_EVIL: song.mid}}]"
    )
    project.write({"art.wad": art, "map.wad": level, "song.mid": SONG, "wadpipe.yaml": recipe})
    command("build", "--resources", "--no-check", cwd=project.folder)
    assert [x.name for x in (project.folder / "build").glob("*.wad")] == ["mod-resources.wad"]
    lumps = wads.read_wad(project.folder / "build/mod-resources.wad")
    assert {"NEW", "UNUSED"} <= set(wads.read_textures(lumps))
    assert {"SPARE", "M_DOOM"} <= set(names(lumps))
    assert not {"MAP01", "THINGS", "D_RUNNIN", "D_EVIL"} & set(names(lumps))
    assert {"MAP01", "D_EVIL"} <= set(names(project.build()))
