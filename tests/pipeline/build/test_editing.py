"""The options that edit, in a build and in `convert`: on files, and on a WAD's or a PK3's lumps."""

import io
import re
import struct

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import audio, engine, judges, wads, zips
from support.cli import wadpipe as command
from support.projects import GAME_TEXTURES, PALETTE, Project, errors_of, noise, png, whole, write
from support.suspects import hall, sector, side
from wadpipe.engine.palette import DOOM_PALETTE

ROWS = np.array([[64, 65, -1], [79, 80, 3]])
BLUE = np.array([[192, 193, -1], [207, 80, 3]])
MONSTERS = wads.ranged(
    "SS",
    [
        ("TROOA0", wads.picture(ROWS, 1, 2)),
        ("TROOB0", wads.picture(ROWS)),
        ("POSSA0", noise(1, 1, 1)),
    ],
)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def picture(lumps, name):
    rows, offset = wads.read_picture(dict(lumps)[name])
    return rows.tolist(), tuple(offset)


def photograph(size):
    file = io.BytesIO()
    Image.merge("RGB", [Image.radial_gradient("L")] * 3).resize(size).save(file, "JPEG")
    return file.getvalue()


def canvas(*box):
    image, file = Image.new("RGBA", (20, 20)), io.BytesIO()
    image.paste((*PALETTE[15:18], 255), box)
    image.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("only", ["sprites/TROO*", "BLUE*"])
def test_a_blue_imp_from_a_pack(project, only):
    project.write({"m.wad": MONSTERS})
    source = f"wad: m.wad, only: [{only}], rename: {{TROO*: BLUE*}}, translate: 64:79=192:207"
    lumps = project.build(f"sources: [{{{source}, crop: [0, 0, 3, 2]}}]")
    assert [name for name, data in lumps if data] == ["BLUEA0", "BLUEB0"]
    assert picture(lumps, "BLUEA0") == (BLUE.tolist(), (1, 2))
    assert project.rules() == []


def test_a_name_that_is_spelled_out_beats_a_glob(project):
    project.write({"m.wad": MONSTERS})
    lumps = project.build("sources: [{wad: m.wad, rename: {'????A0': '????C0', POSSA0: SPOSA0}}]")
    assert {name for name, data in lumps if data} == {"TROOC0", "TROOB0", "SPOSA0"}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("rename: {TROO*: BLUE}", "differ in their `*`"),
        ("rename: {TROO*: TOOLONG*}", "TOOLONGA0"),
        ("rename: {SARG*: BLUE*}", "matches nothing"),
        ("rename: {TROO*: POSS*}", "two called POSSA0"),
        ("rename: {POSS*: BLUE*}", "DECORATE names"),
        ("translate: 64:79=192", "ZDoom's spelling"),
        ("translate: 64:79=[255,0,0]:[40,0,0]", "quotes"),
        ("scale: 0", "above 0"),
        ("nudge: [32767, 0]", "32768"),
    ],
)
def test_mistakes(project, keys, words):
    project.write({"m.wad": [*MONSTERS, ("DECORATE", b"actor A { States { Spawn: POSS A -1 } }")]})
    assert words in str(errors_of(project.build, f"sources: [{{wad: m.wad, {keys}}}]")[0])


@pytest.mark.parametrize(
    "value",
    [
        "64:79=[255,0,0]:[40,0,0]",
        "64:79=[255, 0, 0]:[40, 0, 0]",
        "['64:79=[255,0,0]:[40,0,0]', 1:2=1:2]",
        "\n      - 64:79=[255,0,0]:[40,0,0]\n      - 1:2=1:2",
    ],
)
def test_a_translation_as_people_type_it(project, value):
    project.write({"m.wad": MONSTERS})
    expected = project.build("sources: [{wad: m.wad, translate: '64:79=[255,0,0]:[40,0,0]'}]")
    assert picture(expected, "TROOA0")[0] != ROWS.tolist()
    assert project.build(f"sources:\n  - wad: m.wad\n    translate: {value}\n") == expected


def test_every_kind_of_a_wads_art_is_recoloured_and_long_posts_stay_whole(project):
    sky = struct.pack("<4hI", 1, 200, 0, 0, 12) + b"\0\xc8" + b"\x40" * 202 + b"\xff"
    pack = [("M_DOOM", wads.picture(ROWS)), *wads.ranged("PP", [("P9", sky)])]
    project.write({"m.wad": pack + wads.ranged("FF", [("GOO", wads.flat(65))])})
    project.write({"a.lmp": wads.picture(ROWS, 5, 6)})
    option = "translate: 64:79=192:207"
    lumps = project.build(
        f"sources: [{{wad: m.wad, {option}}}, {{sprites: {{BAR1A0: a.lmp}}, {option}}}]"
    )
    assert picture(lumps, "M_DOOM")[0] == BLUE.tolist()
    assert picture(lumps, "BAR1A0") == (BLUE.tolist(), (5, 6))
    assert dict(lumps)["GOO"] == wads.flat(193)
    assert dict(lumps)["P9"] == sky.replace(b"\x40", b"\xc0")


def test_a_remapped_wad_is_edited_in_its_own_colours_and_converted_once(project):
    backwards = np.frombuffer(PALETTE, np.uint8).reshape(256, 3)[::-1].tobytes()
    project.write({"m.wad": [("PLAYPAL", backwards * 14), *MONSTERS]})
    lumps = project.build(
        "sources: [{wad: m.wad, remap: true, options: {sprites/TROOA0: {flip: x}}}]"
    )
    remapped = np.where(ROWS < 0, -1, 255 - ROWS)
    assert picture(lumps, "TROOA0")[0] == remapped[:, ::-1].tolist()
    assert picture(lumps, "TROOB0")[0] == remapped.tolist()


def test_a_patch_cannot_be_resized_under_its_wall(project):
    tables = wads.texture_lumps(GAME_TEXTURES | {"MINE": whole("MYPATCH")})
    project.write({"m.wad": [*tables, *wads.ranged("PP", [("MYPATCH", noise(9))]), *MONSTERS]})
    [found] = errors_of(project.build, "sources: [{wad: m.wad, scale: 2}]")
    assert found.what == "`scale` changes MYPATCH, which this WAD puts in walls: MINE"
    assert picture(project.build("sources: [{wad: m.wad, only: sprites, scale: 2}]"), "TROOA0")[
        1
    ] == (2, 4)


def test_a_sprite_that_a_wall_uses_is_not_trimmed(project):
    sprite = wads.picture(np.pad(ROWS, 1, constant_values=-1))
    sprites = wads.ranged("SS", [("TROOA0", sprite), ("TROOB0", sprite)])
    project.write(
        {"m.wad": wads.texture_lumps(GAME_TEXTURES | {"MINE": whole("TROOA0")}) + sprites}
    )
    found = dict(project.build("sources: [{wad: m.wad, trim: true}]"))
    assert (found["TROOA0"], found["TROOB0"]) == (sprite, wads.picture(ROWS, -1, -1))


def test_a_pk3s_pictures_keep_their_true_colours_and_their_format(project):
    file = io.BytesIO()
    Image.fromarray(np.array([[[1, 2, 3, 99], [4, 5, 6, 255]]], np.uint8)).save(file, "PNG")
    files = {
        "sprites/imp/TROOA0.png": file.getvalue(),
        "sprites/TROOB0.lmp": wads.picture(ROWS, 1, 2),
    }
    zips.write_zip(project.folder / "m.pk3", files)
    project.write({"wadpipe.yaml": "sources: [{wad: m.pk3, flip: x, rename: {TROO*: BLUE*}}]"})
    wadpipe.build(project.folder, project.folder / "out.pk3", iwad=project.iwad, check=False)
    found = zips.unzipped(project.folder / "out.pk3")
    image = Image.open(io.BytesIO(found["sprites/imp/BLUEA0.png"]))
    assert np.asarray(image).tolist() == [[[4, 5, 6, 255], [1, 2, 3, 99]]]
    assert found["sprites/BLUEB0.lmp"] == wads.picture(ROWS[:, ::-1], 2, 2)


@pytest.mark.parametrize("output", ["out.wad", "out.pk3"])
def test_what_only_leaves_out_of_a_pk3_is_not_edited(project, output):
    files = {"sprites/TROOA0.png": png(1, (9, 9)), "sprites/POSSA0.png": png(1, (2, 2))}
    zips.write_zip(project.folder / "m.pk3", files)
    project.write(
        {"wadpipe.yaml": "sources: [{wad: m.pk3, only: sprites/TROO*, crop: [0, 0, 5, 5]}]"}
    )
    given = {"iwad": project.iwad, "check": False, "target": "zdoom"}
    wadpipe.build(project.folder, project.folder / output, **given)
    read = zips.unzipped if output.endswith("pk3") else wads.read_wad
    [data] = [data for data in dict(read(project.folder / output)).values() if data]
    assert Image.open(io.BytesIO(data)).size == (5, 5)


def test_nudge_changes_nothing_of_a_finished_picture_but_its_offset(project):
    project.write({"m.wad": wads.ranged("SS", [("POSSA0", noise(1, left=3)), ("POSSB0", png(7))])})
    found = dict(project.build("sources: [{wad: m.wad, nudge: [1, -2]}]", target="zdoom"))
    assert found["POSSA0"] == noise(1, left=4, top=-2)
    assert found["POSSB0"] == png(7, offset=(1, -2))


def test_trimmed_and_nudged_frames_of_one_canvas_stay_in_register(project):
    project.write(
        {"sprites/bar1a0.png": canvas(2, 5, 8, 20), "sprites/bar1b0.png": canvas(9, 1, 19, 9)}
    )

    def offsets(keys):
        lumps = project.build(f"sources: [{{folder: ., {keys}}}]")
        return [picture(lumps, name)[1] for name in ("BAR1A0", "BAR1B0")]

    (x, y), other = offsets("trim: false")
    assert other == (x, y)
    assert offsets("trim: true") == [(x - 2, y - 5), (x - 9, y - 1)]
    assert offsets("options: {bar1a0.png: {nudge: [3, 4]}}") == [(x + 3, y + 4), (x, y)]


def test_a_later_size_or_scale_replaces_an_earlier_one(project):
    project.write({"graphics/a.png": png(1), "graphics/b.png": png(1)})
    lumps = project.build("sources: [{folder: ., size: [3, 3], options: {b.png: {scale: 1/4}}}]")
    assert [len(picture(lumps, name)[0]) for name in "AB"] == [3, 2]
    project.build("sources: [{folder: ., fit: contain}]")
    assert project.rules() == ["unused-option"]


def test_trim_drops_the_silence_round_a_sound(project):
    noisy, body = bytes([128, 129, 127] * 50), bytes([200, 128, 128, 60] * 10)
    lump = struct.pack("<HHI", 3, 11025, 340) + noisy + body + noisy
    project.write({"sounds/dsa.wav": audio.wav8(noisy + body + noisy), "m.wad": [("DSB", lump)]})
    found = dict(project.build("sources: [{folder: ., trim: true}, {wad: m.wad, trim: true}]"))
    padded = struct.pack("<HHI", 3, 11025, 72) + b"\xc8" * 16 + body + b"\x3c" * 16
    assert found["DSA"] == found["DSB"] == padded


def test_text_is_lettered_to_fit_and_takes_options(project):
    def drawn(keys):
        return picture(project.build(f"sources: [graphics: {{M_EPI1: {{{keys}}}}}]"), "M_EPI1")

    rows, offset = drawn("text: The Furnace")
    assert (len(rows), offset, project.rules()) == (16, (0, 0), [])
    assert drawn("text: The Furnace, flip: y, nudge: [2, 0]") == (rows[::-1], (2, 0))
    widths = [len(drawn(f"text: {'M' * count}")[0][0]) for count in range(18, 30, 2)]
    assert 250 < max(widths) <= 320 - 48
    drawn("text: \u65e5\u672c")
    assert project.rules() == ["title-changed"]


@pytest.mark.parametrize("name", ["CWILV00", "WIENTER"])
def test_text_that_the_engine_centres_has_the_whole_screen(project, name):
    lumps = project.build(f"sources: [graphics: {{{name}: {{text: The Furnace of the Damned}}}}]")
    rows, _ = picture(lumps, name)
    assert len(rows) == 16
    assert 160 < len(rows[0]) <= 320


def test_text_that_a_comma_cuts_off_is_told_to_be_quoted(project):
    recipe = "sources: [graphics: {M_EPI1: {text: Knee deep, and sinking}}]"
    (found,) = errors_of(project.build, recipe)
    assert found.what == "unknown key `and sinking`"
    assert "'single quotes'" in found.fix


@pytest.mark.parametrize(
    ("file", "size", "target", "rule"),
    [
        ("flats/photo.jpg", (512, 512), "vanilla", "flat-size"),
        ("flats/photo.jpg", (1200, 900), "boom", "too-large"),
        ("textures/photo.jpg", (512, 512), "vanilla", "tall-picture"),
        ("graphics/m_doom.jpg", (400, 150), "vanilla", "off-screen"),
        ("graphics/m_doom.jpg", (512, 512), "vanilla", "tall-picture"),
        ("sprites/bar1a0.jpg", (300, 600), "vanilla", "tall-picture"),
    ],
)
def test_the_option_that_an_error_offers_mends_it(tmp_path, file, size, target, rule):
    def build(keys):
        write(tmp_path, {"wadpipe.yaml": f"sources: [{{folder: ., {keys}}}]"})
        given = {"iwad": judges.iwad(), "target": target, "ranges": "partial"}
        return wadpipe.build(tmp_path, tmp_path / "out.wad", **given)

    write(tmp_path, {file: photograph(size)})
    [found] = errors_of(build, "match: rgb")
    assert found.rule == rule
    offered = re.findall(r"`((?:size|fit): .*?)`", found.fix)
    assert rule not in [x.rule for x in build(", ".join(offered)).diagnostics]


def build_walls(folder, level, size, target="vanilla", keys="", image=None):
    recipe = f"sources: [{{folder: ., {keys or 'match: rgb'}}}]"
    write(folder, {"textures/art.png": image or photograph(size), "wadpipe.yaml": recipe})
    write(folder, {"maps/map01.wad": level} if level else {})
    return wadpipe.build(folder, folder / "out.wad", iwad=judges.iwad(), target=target)


@pytest.mark.parametrize(
    ("size", "rule"), [((96, 128), "texture-width"), ((64, 200), "tall-texture")]
)
def test_a_wall_that_needs_what_vanilla_loses_is_an_error(tmp_path, size, rule):
    level = wads.room(walls="ART", SECTORS=sector(0, 200))
    [found] = errors_of(build_walls, tmp_path, level, size)
    assert (found.rule, "linedef 0 of MAP01" in found.what) == (rule, True)
    offered = ", ".join(re.findall(r"`((?:size|fit): .*?)`", found.fix))
    assert rule not in [
        x.rule for x in build_walls(tmp_path, level, size, keys=offered).diagnostics
    ]


@pytest.mark.parametrize(
    ("level", "size", "target", "warned"),
    [
        (None, (96, 128), "vanilla", {"texture-width"}),
        (None, (64, 200), "vanilla", {"tall-texture"}),
        (wads.room(walls="ART"), (96, 128), "limit-removing", {"texture-width"}),
        (wads.room(walls="ART"), (96, 128), "boom", {"texture-width"}),
        (wads.room(walls="ART"), (64, 200), "vanilla", set()),
        (wads.room(walls="ART"), (520, 128), "vanilla", {"texture-width"}),
        (
            hall(side(middle="ART"), near=sector(0, 200), far=sector(0, 200)),
            (64, 200),
            "vanilla",
            set(),
        ),
    ],
)
def test_an_odd_size_that_may_look_right_builds(tmp_path, level, size, target, warned):
    found = build_walls(tmp_path, level, size, target).diagnostics
    assert {x.rule for x in found} & {"texture-width", "tall-texture"} == warned


def test_a_wall_whose_lost_part_only_repeats_builds(tmp_path):
    file = io.BytesIO()
    Image.fromarray(np.tile(np.arange(256, dtype="u1").reshape(8, 32), (25, 3))).save(file, "PNG")
    level = wads.room(walls="ART", SECTORS=sector(0, 200))
    found = build_walls(tmp_path, level, None, image=file.getvalue()).diagnostics
    assert {x.level for x in found if x.rule in ("texture-width", "tall-texture")} == {"warning"}


def test_a_levels_sky_is_no_wall_that_is_too_tall(tmp_path):
    write(tmp_path, {"sky.jpg": photograph((256, 200)), "m.wad": wads.room(ceiling="F_SKY1")})
    write(tmp_path, {"wadpipe.yaml": "levels: [{wad: m.wad, sky: sky.jpg}]"})
    wadpipe.build(tmp_path, tmp_path / "out.wad", iwad=judges.iwad())
    assert wads.read_textures(wads.read_wad(tmp_path / "out.wad"))["SKY1"][:2] == (256, 200)


def test_convert_takes_the_options_as_flags(tmp_path):
    write(tmp_path, {"a.lmp": wads.picture(ROWS, 1, 2), "photo.jpg": photograph((200, 100))})
    flags = "--translate", "64:79=192:207", "--flip", "x", "--scale", "2", "--nudge", "-1,3"
    command("convert", "a.lmp", "-o", "b.lmp", *flags, cwd=tmp_path)
    expected = wads.picture(BLUE[:, ::-1].repeat(2, 0).repeat(2, 1), 3, 7)
    assert (tmp_path / "b.lmp").read_bytes() == expected
    command("convert", "photo.jpg", "-o", "c.png", "--size", "30x20", cwd=tmp_path)
    assert Image.open(tmp_path / "c.png").size == (30, 20)
    failed = command("convert", "a.lmp", "-o", "d.png", "--crop", "1,2", cwd=tmp_path, status=1)
    assert "--crop 64,0,64,64" in failed.stderr


def test_a_trimmed_and_recoloured_thing_is_drawn_where_it_was(tmp_path):
    def frame(keys):
        write(tmp_path, {"wadpipe.yaml": f"sources: [{{sprites: {{COLUA0: a.lmp}}, {keys}}}]"})
        wadpipe.build(tmp_path, tmp_path / "out.wad", iwad=judges.iwad())
        level = wads.write_wad(tmp_path / "room.wad", wads.room(things=[(224, 256, 0, 2028)]))
        run = engine.chocolate("-file", tmp_path / "out.wad", level, frames=1)
        assert run.ok, run.output
        return run.frame

    def where(seen, index):
        is_colour = (seen == engine.on_screen(list(DOOM_PALETTE[3 * index :][:3]))).all(axis=2)
        ys, xs = np.nonzero(is_colour[:150])
        return [xs.min(), xs.max(), ys.min(), ys.max()]

    art = np.full((60, 60), -1)
    art[5:30, 35:50] = 251
    write(tmp_path, {"a.lmp": wads.picture(art, 30, 55)})
    before = where(frame("trim: false"), 251)
    after = where(frame("trim: true, translate: 251:251=200:200"), 200)
    assert before[1] - before[0] == pytest.approx(14, abs=1)
    assert after == pytest.approx(before, abs=1)  # the engine rounds each sprite's left edge down
