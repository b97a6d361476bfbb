"""An animated file among other sources, renames, options and scripts."""

import zipfile

import numpy as np
import pytest

import wadpipe
from support import frames as f
from support import pngs, scenes, wads, zdoom
from support.projects import PALETTE, Project, flat_png, names, png, write
from support.scenes import read_animated

HELD = f.plain_gif([1, 2, 3], delays=[10, 30, 10])  # it plays 1, 2, 2, 2, 3
EVEN = f.plain_gif([7, 8, 9])


def built(folder, files, sources, more="target: boom"):
    project = Project(folder).write(files)
    return project.build(f"{more}\nsources: {sources}"), project


def played(lumps, first, last):
    """What the engine shows from one end to the other."""
    if "TEXTURE1" in names(lumps):
        shown = {
            x: scenes.wall_of(lumps, x)[0, 0] for x in wads.read_textures(lumps) if x[0] == "G"
        }
    else:
        shown = {name: data[0] for name, data in lumps if len(data) == 4096}
    order = list(shown)
    return [shown[name] for name in order[order.index(first) : order.index(last) + 1]]


@pytest.mark.parametrize("kind", ["flats", "textures"])
@pytest.mark.parametrize(
    ("name", "data", "policy", "expected"),
    [
        ("goo.gif", EVEN, "last", [7, 8, 9]),
        ("goo.gif", f.plain_gif([7, 8, 9], delays=[20, 10, 10]), "last", [7, 7, 8, 9]),
        ("goo2.png", flat_png(5), "last", [1, 5, 5, 5, 3]),
        ("goo2.png", flat_png(5), "first", [1, 2, 2, 2, 3]),
    ],
    ids=["even", "held", "one frame", "first"],
)
def test_no_replaced_frame_goes_on_playing(tmp_path, kind, name, data, policy, expected):
    files = {f"a/{kind}/goo.gif": HELD, f"b/{kind}/{name}": data}
    more = f"target: boom\nconflicts: {policy}"
    lumps, _ = built(tmp_path, files, "[{folder: a}, {folder: b}]", more)
    assert played(lumps, "GOO1", "GOO3") == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("GOO2", [1, 6, 6, 6, 3]), ("GOO1", [6, 5, 5, 5, 3])]
)
def test_an_entrys_own_copy_holds_the_frames_that_it_shows(tmp_path, name, expected):
    entry = wads.room(walls="WALL1", floor="GOO1", ceiling="CEIL1") + scenes.flats(**{name: 6})
    files = {"a/flats/goo.gif": HELD, "b/flats/goo2.png": flat_png(5), "entry.wad": entry}
    more = "target: boom\nlevels: [{wad: entry.wad}]"
    lumps, _ = built(tmp_path, files, "[{folder: a}, {folder: b}]", more)
    _, first, last, _ = read_animated(lumps)[-1]
    assert scenes.used_by(lumps, "MAP01")[1][0] == first
    assert played(lumps, first, last) == expected


def test_a_file_has_all_the_frames_of_a_built_in_animation(tmp_path):
    pack = scenes.flats(NUKAGE1=1, EXTRA=2, NUKAGE2=3, NUKAGE3=4)
    files = {"a.wad": pack, "b/flats/nukage.gif": EVEN}
    lumps, _ = built(tmp_path, files, "[{wad: a.wad}, {folder: b}]", "")
    assert played(lumps, "NUKAGE1", "NUKAGE3") == [7, 8, 9]


def test_a_renamed_animation_shares_no_frame_with_its_namesake(tmp_path):
    later = f.plain_gif([7, 8, 9], delays=[10, 30, 10])
    files = {"a/flats/goo.gif": HELD, "b/flats/goo.gif": later, "c/flats/ooze2.png": flat_png(5)}
    sources = "[{folder: a}, {folder: b, rename: {GOO*: OOZE*}}, {folder: c}]"
    lumps, _ = built(tmp_path, files, sources)
    assert played(lumps, "GOO1", "GOO3") == [1, 2, 2, 2, 3]
    assert played(lumps, "OOZE1", "OOZE3") == [7, 5, 5, 5, 9]


def test_a_star_renames_no_name_that_wadpipe_made_up(tmp_path):
    files = {"a/textures/goo.gif": HELD, "a/textures/gate.png": png(4)}
    lumps, project = built(tmp_path, files, "[{folder: a, rename: {G*: GREY*}}]")
    assert played(lumps, "GREYOO1", "GREYOO3") == [1, 2, 2, 2, 3]
    assert {x.old for x in project.result.report.renamed} == {"GATE", "GOO1", "GOO2", "GOO3"}


def test_renamed_frames_replace_nothing_of_the_games(tmp_path):
    _, project = built(tmp_path, {"a/flats/floor.gif": EVEN}, "[{folder: a, rename: {FL*: D*}}]")
    assert project.rules() == []


def test_a_frames_options_hold_for_as_long_as_it_shows(tmp_path):
    sources = "[{folder: a, options: {flats/GOO2: {translate: '2:2=5:5'}}}]"
    lumps, _ = built(tmp_path, {"a/flats/goo.gif": HELD}, sources)
    assert played(lumps, "GOO1", "GOO3") == [1, 5, 5, 5, 3]


@pytest.mark.parametrize(
    ("target", "script", "expected"),
    [
        ("zdoom", "flat GOO1 pic 1 tics 4 pic 2 tics 9 pic 3 tics 4", [1, 2, 3]),
        ("zdoom", "flat GOO1 range GOO3 tics 4", [1, 2, 2, 2, 3]),
        ("boom", "flat GOO1 pic 1 tics 4 pic 2 tics 9 pic 3 tics 4", [1, 2, 2, 2, 3]),
    ],
)
def test_animdefs_counts_the_files_own_frames(tmp_path, target, script, expected):
    files = {"a/flats/goo.gif": HELD, "a/lumps/animdefs.txt": script}
    lumps, _ = built(tmp_path, files, "[{folder: a}]", f"target: {target}")
    assert played(lumps, "GOO1", "GOO3") == expected
    assert ("ANIMATED" in names(lumps)) == (len(expected) == 5)


def test_a_walls_frames_stay_together_whatever_their_colours(tmp_path):
    colours = PALETTE[:6] + b"\1\2\3" + PALETTE[9:]  # only the second frame is off the palette
    files = {"a/textures/goo.gif": f.plain_gif([1, 2, 3], colours=colours)}
    lumps, _ = built(tmp_path, files, "[{folder: a}]", "target: zdoom")
    assert names(wads.between(lumps, "TX_START", "TX_END")) == ["GOO1", "GOO2", "GOO3"]


@pytest.mark.parametrize(
    ("stills", "more", "expected"),
    [
        (3, "sources: [{folder: a}, {folder: b}]", ["GOO1", "G_", "G_", "GOO2", "GOO3"]),
        (
            10,
            "sources: [{folder: a}]\nanimations: [{texture: [GOO1, GOO10]}]",
            [f"GOO{n}" for n in range(1, 11)],
        ),
    ],
    ids=["held", "numbered"],
)
def test_a_walls_images_lie_in_the_order_that_they_play(tmp_path, stills, more, expected):
    files = {f"a/textures/goo{n + 1}.png": png(n) for n in range(stills)}
    project = Project(tmp_path).write(files | {"b/textures/goo.gif": HELD})
    images = wads.between(project.build(f"target: zdoom\n{more}"), "TX_START", "TX_END")
    assert [x[:2] if "_" in x else x for x in names(images)] == expected


BY_NAME = b"""texture "FIREBLU1"
    pic "FIREBLU1" tics 8
    pic "FIREBLU2" tics 8
texture "FIREBLU2"
    pic "FIREBLU2" tics 8
    pic "FIREBLU1" tics 8
"""


@pytest.mark.parametrize(("frames", "scripts"), [("1", [BY_NAME]), ("2", [BY_NAME]), ("12", [])])
def test_an_image_among_a_tables_walls_is_played_by_name(tmp_path, frames, scripts):
    files = {f"a/textures/fireblu{x}.png": png(1) for x in frames}
    lumps, project = built(tmp_path, files, "[{folder: a}]", "target: zdoom")
    assert ([data for name, data in lumps if name == "ANIMDEFS"], project.rules()) == (scripts, [])


@pytest.mark.parametrize(
    ("own", "added"),
    [
        (b"warp texture FIREBLU1", [BY_NAME]),
        (b"texture WALL1 pic WALL1 tics 3 pic FIREBLU1 tics 3", [BY_NAME]),
        (b"texture FIREBLU1 pic 1 tics 3 pic 2 tics 3", []),
        (
            b"texture FIREBLU2 pic FIREBLU2 tics 3 pic WALL1 tics 3",
            [BY_NAME.partition(b'texture "FIREBLU2"')[0]],
        ),
    ],
    ids=["warp", "a frame", "first", "second"],
)
def test_the_authors_own_animdefs_has_the_last_word(tmp_path, own, added):
    files = {"a/textures/fireblu2.png": png(1), "a/lumps/animdefs.txt": own}
    lumps, _ = built(tmp_path, files, "[{folder: a}]", "target: zdoom")
    assert [x for name, x in lumps if name == "ANIMDEFS"] == [own, *added]


def test_an_image_is_a_still_if_the_game_lacks_the_rest_of_its_animation(tmp_path):
    files = {"a/textures/bfall1.png": png(1)}
    lumps, project = built(tmp_path, files, "[{folder: a}]", "target: zdoom")
    assert ("ANIMDEFS" in names(lumps), project.rules()) == (False, [])


def test_no_script_names_a_frame_that_the_engine_takes_for_a_number(tmp_path):
    files = {"a/textures/1-1.png": png(1), "a/textures/1-2.png": png(2)}
    sources = "[{folder: a, options: {textures/1-2: {format: doom}}}]"
    more = "target: zdoom\nanimations: [{texture: [1-1, 1-2]}]"
    lumps, project = built(tmp_path, files, sources, more)
    assert ("ANIMDEFS" in names(lumps), project.rules()) == (False, ["tangled-animation"])


def test_an_archives_image_among_a_tables_walls_is_only_reported(tmp_path):
    files = {"a.wad": wads.ranged("TX", [("FIREBLU2", png(1))])}
    lumps, project = built(tmp_path, files, "[{wad: a.wad}]", "target: zdoom")
    assert ("ANIMDEFS" in names(lumps), project.rules()) == (False, ["tangled-animation"])


@pytest.mark.parametrize(("options", "added"), [("", ["ANIMDEFS.txt"]), ("format: keep", [])])
def test_a_pk3_gains_that_script_unless_the_image_is_kept(tmp_path, options, added):
    recipe = f"iwad: game.wad\nsources: [{{folder: a, {options}}}]"
    Project(tmp_path).write({"a/textures/fireblu2.png": png(1), "wadpipe.yaml": recipe})
    with zipfile.ZipFile(wadpipe.build(tmp_path, tmp_path / "a.pk3", check=False).output) as pk3:
        assert sorted(pk3.namelist()) == [*added, "textures/fireblu2.png"]


@pytest.mark.parametrize("output", ["a.wad", "a.pk3"])
def test_zdoom_accepts_that_script(tmp_path, freedoom2, output):
    """ViZDoom plays no animation, but it quits at a mistake in one."""
    magenta = pngs.png(np.full((128, 64, 3), (250, 0, 240), np.uint8), 2)
    files = {"textures/sfall2.png": magenta, "maps/map01.wad": wads.room(walls="SFALL2")}
    folder = write(tmp_path / "src", files)
    result = wadpipe.build(folder, tmp_path / output, iwad=freedoom2, target="zdoom")
    assert [x.rule for x in result.diagnostics if x.level != "note"] == []
    with zdoom.zdoom(result.output) as play:
        red, green, blue = play().screen_buffer[:, 100, 160]
    assert min(red, blue) > green


def test_an_animated_switch_keeps_its_name(tmp_path):
    files = {"a/textures/sw1go.png": png(1), "a/textures/sw2go.gif": EVEN}
    lumps, _ = built(tmp_path, files, "[{folder: a}]", "target: boom\nswitches: [[SW1GO, SW2GO]]")
    assert scenes.read_switches(lumps)[-1] == ("SW1GO", "SW2GO")
    assert read_animated(lumps)[-1][:2] == (1, "SW2GO")


def test_the_file_sets_the_speed_for_a_map_that_was_saved_with_old_copies(tmp_path):
    old = scenes.flats(GOO1=7, GOO2=8, GOO3=9) + scenes.animated((0, "GOO1", "GOO3", 20))
    level = wads.room(walls="WALL1", floor="GOO1", ceiling="CEIL1")
    files = {"a/flats/goo.gif": HELD, "a/maps/map01.wad": level + old}
    lumps, _ = built(tmp_path, files, "[{folder: a}]")
    assert read_animated(lumps)[22:] == [(0, "GOO1", "GOO3", 4)]
    assert scenes.used_by(lumps, "MAP01")[1][0] == "GOO1"


def test_the_tables_of_animated_files_are_not_called_dropped(tmp_path):
    files = {f"{x}/flats/{x}{y}.gif": EVEN for x in "ab" for y in "cd"}
    lumps, project = built(tmp_path, files, "[{folder: a}, {folder: b}]")
    assert (len(read_animated(lumps)[22:]), project.result.report.dropped) == (4, [])
