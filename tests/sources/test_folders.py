import itertools
import os
import re
import struct
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wadpipe
from support import wads
from support.cli import COMMAND
from support.cli import wadpipe as command
from support.projects import (
    GAME,
    GAME_TEXTURES,
    PALETTE,
    errors_of,
    flat_png,
    names,
    noise,
    png,
    wav,
)
from wadpipe.sources.inputs import wildcard


def offset_of(lump):
    return wads.read_picture(lump)[1]


def test_each_kind_folder_becomes_its_lumps(project):
    project.write(
        {
            "Levels/MAP07.WAD": wads.room("MAP01"),
            "maps/castle.wad": wads.room("MAP09"),
            "lumps/mod.deh": "Patch File",
            "lumps/empty": b"",
            "sounds/dspistol.wav": wav(),
            "sounds/dppistol.txt": "30\n31\n",
            "musics/map02.lmp": b"MUS\x1a",
            "graphics/m_doom.png": png(1),
            "colormaps/fog.lmp": bytes(8704),
            "SPRITES/vile/vile^0.png": png(2, offset=(1, 2)),
            "patches/mine.png": png(3),
            "flats/goo.png": flat_png(4),
            "notes/ideas.docx": "ignored",
        }
    )
    lumps = project.build()
    assert names(lumps)[:12:11] == ["MAP09", "MAP07"]
    assert " ".join(names(lumps)[22:]) == (
        "DEHACKED EMPTY DPPISTOL DSPISTOL D_STALKS M_DOOM C_START FOG C_END "
        "SS_START VILE\\0 SS_END PP_START MINE PP_END FF_START GOO F_END"
    )


def test_litter_is_skipped(project):
    litter = "Thumbs.db Desktop.ini .DS_Store ._goo.png goo.png~ goo.bak goo.xcf README.md .git/x"
    project.write(
        {f"flats/{name}": "x" for name in litter.split()} | {"flats/goo.png": flat_png(1)}
    )
    project.write({f"maps/map01.{end}": "x" for end in ("dbs", "wad.backup1", "wad.bak")})
    assert names(project.build()) == ["FF_START", "GOO", "F_END"]


def test_folders_go_by_lump_name_and_lists_keep_their_order(project):
    project.write({f"f/{name}.png": flat_png(1) for name in ["z/a_", "B", "a/c", "a10", "a2"]})
    assert names(project.build("sources: [{flats: 'f/**'}]"))[1:-1] == ["A10", "A2", "A_", "B", "C"]
    assert names(project.build("sources: [{flats: [f/B.png, 'f/a?.png']}]"))[1:-1] == ["B", "A2"]
    assert names(project.build("sources: [{flats: [f/B.png, 'f/*']}]"))[1:-1] == ["B", "A10", "A2"]


def test_all_errors_come_in_one_run_and_the_old_output_stays(project):
    project.write({"src/flats/good.png": flat_png(1), "wadpipe.yaml": "sources: [{folder: src}]"})
    command("build", "-o", "out.wad", cwd=project.folder)
    before = project.output.read_bytes()
    bad = {
        "src/flats/cut.png": flat_png(1)[:-30],
        "src/flats/empty.png": b"",
        "src/flats/small.png": png(1),
        "src/flats/good.bmp": flat_png(1),
        "src/sprites/ninechars.png": png(1),
        "src/sprites/notes.docx": "x",
        "src/sounds/dspistol.wav": png(1),
        "src/maps/map01.wad": wads.wad_bytes(wads.room())[:-20],
        "src/lumps/f_end.lmp": b"",
        "src/textures/defs.txt": "WALL 64",
    }
    recipe = "targt: boom\nsources: [{folder: src}, {flats: gone.png}, {music: 'x/*.mid'}]"
    project.write(bad | {"wadpipe.yaml": recipe})
    said = command("build", "-o", "out.wad", cwd=project.folder, status=1).stderr
    for culprit in [*bad, "wadpipe.yaml:1", "gone.png", "x/*.mid"]:
        assert culprit in said.replace(os.sep, "/")
    assert said.count("error[") == said.count("help: ") - said.count("warning[") == 13
    assert project.output.read_bytes() == before


def test_a_file_can_be_excluded_instead_of_mended(project):
    project.write({"flats/good.png": flat_png(1), "flats/bad.png": "x", "sounds/x.wav": "x"})
    recipe = "sources: [{folder: ., only: flats, exclude: BAD}]"
    assert names(project.build(recipe)) == ["FF_START", "GOOD", "F_END"]


def test_offsets_follow_their_order_of_precedence(project):
    project.write(
        {
            "sprites/bar1a0.png": png(1),  # the size of the game's
            "sprites/pisga0.png": png(1, (21, 31)),
            "sprites/possa0.png": png(1, (21, 31)),
            "sprites/possb0.png": png(1, (21, 31), offset=(4, 5)),
            "sprites/ball/bal1a0.png": png(1, (21, 31), offset=(4, 5)),
            "sprites/ball/bal1b0.png": png(1, (21, 31)),
            "sprites/ball/bal1c0.lmp": noise(1),
            "graphics/titlepic.png": png(1, (9, 9)),
        }
    )
    options = "{sprites/bal1*: {offset: projectile}, '**/bal1b0.png': {offset: [-1, -2]}}"
    lumps = dict(project.build(f"sources: [{{folder: ., options: {options}}}]"))
    assert {name: offset_of(data) for name, data in lumps.items() if data} == {
        "BAR1A0": (3, 7),
        "PISGA0": (-150, -137),
        "POSSA0": (10, 26),
        "POSSB0": (4, 5),
        "BAL1A0": (10, 15),
        "BAL1B0": (-1, -2),
        "BAL1C0": (4, 4),
        "TITLEPIC": (0, 0),
    }


def test_options_that_reach_nothing_are_reported(project):
    project.write({"flats/goo.png": flat_png(1)})
    project.build("sources: [{folder: ., rate: 11025}]")
    assert project.rules() == ["unused-option"]
    [problem] = errors_of(
        project.build, "sources: [{folder: ., options: {flat/*: {dither: none}}}]"
    )
    assert problem.rule == "no-match"


def test_the_palette_is_the_recipes_else_the_mods_else_the_games(project):
    def shifted(by):
        return PALETTE[3 * by :] + PALETTE[: 3 * by]

    project.write({"flats/goo.png": flat_png(9), "mine.pal": shifted(2)})
    assert dict(project.build("sources: [{folder: .}]"))["GOO"] == wads.flat(9)
    project.write({"lumps/playpal.lmp": shifted(1) * 14})
    assert dict(project.build())["GOO"] == wads.flat(8)
    assert dict(project.build("palette: mine.pal\nsources: [{folder: .}]"))["GOO"] == wads.flat(7)


def test_textures_override_in_place_and_new_ones_follow(project):
    project.write(
        {
            "textures/wall1.png": png(9, (1024, 128)),
            "textures/floor1.png": png(8),  # a flat has this name, so its patch must not
            "textures/defs.txt": "; sprites serve as patches\nIMP 8 8\n* TROOA1 0 0\n",
            "textures/TEXTURE2.txt": "LATE 8 8\n* P0 0 0\n",
        }
    )
    inline = "{textures: {INLINE: {size: [16, 8], patches: [[p1, 0, 0], [P2, 8, -1]]}}}"
    lumps = project.build(f"sources: [{{folder: .}}, {inline}]")
    textures = wads.read_textures(lumps)
    assert list(textures) == [*GAME_TEXTURES, "IMP", "FLOOR1", "INLINE", "LATE"]
    assert textures["INLINE"] == (16, 8, [("P1", 0, 0), ("P2", 8, -1)])
    assert np.array_equal(wads.compose(textures["WALL1"], dict(lumps)), np.full((128, 1024), 9))
    patches = wads.between(lumps, "PP_START", "PP_END")
    assert len(patches) > 2
    assert all(len(data) < 2**16 and name not in dict(GAME) for name, data in patches)
    assert dict(lumps)["PNAMES"][4:].startswith(dict(GAME)["PNAMES"][4:])


def test_textures_need_a_table_to_go_in(project):
    project.write({"textures/wall.png": png(1)})
    assert [each.rule for each in errors_of(project.build, iwad=None)] == ["needs-iwad"]
    assert "WALL" in wads.read_textures(project.build(iwad=None, type="iwad", ranges=None))
    project.output.unlink()  # an IWAD is not replaced by a mod
    assert names(project.build(iwad=None, target="zdoom")) == ["TX_START", "WALL", "TX_END"]


def test_tables_given_as_lumps_stay_as_they_are_until_touched(project):
    tables = dict(
        wads.texture_lumps(
            {"AASHITTY": GAME_TEXTURES["AASHITTY"], "NEW": (8, 8, [("P3", 0, 0)])} | GAME_TEXTURES
        )
    )
    tables["TEXTURE1"] += b"junk"
    project.write({f"lumps/{name}.lmp": data for name, data in tables.items()})
    assert dict(project.build()) == tables
    project.write({"textures/more.png": png(1)})
    assert list(wads.read_textures(project.build())) == [*GAME_TEXTURES, "NEW", "MORE"]


def test_lumps_can_repeat_and_go_in_a_range(project):
    project.write({"a": "1", "b": "2"})
    recipe = "sources: [{lumps: [a, {B: {file: b, range: hi}}, {A: {file: b, duplicate: true}}]}]"
    assert project.build(recipe) == [("A", b"1"), ("A", b"2"), *wads.ranged("HI", [("B", b"2")])]


def test_maps_of_every_format_travel_whole(project):
    hexen = [*wads.room("MAP02"), ("BEHAVIOR", b"ACS\0"), ("SCRIPTS", b"//")]
    udmf = [("MAP03", b"x"), ("TEXTMAP", b'namespace="zdoom";'), ("ODD", b"1"), ("ENDMAP", b"")]
    maps = [*wads.room("MAP01"), *hexen, *udmf]
    project.write({"maps/all.wad": [*maps, ("CREDITS", b"me")]})
    assert project.build(target="zdoom") == maps
    assert project.rules() == ["left-out"]


def test_missing_nodes_are_built(project):
    project.write({"maps/map01.wad": wads.room(SEGS=b"", SSECTORS=b"", BLOCKMAP=b"")})
    assert len(dict(project.build())["SEGS"]) >= 4 * 12
    assert dict(project.build("sources: [{folder: ., nodes: never}]"))["SEGS"] == b""


def test_heretic_skies_are_not_split(project):
    wads.write_wad(project.iwad, [("E1M1", b""), ("TINTTAB", b"x"), ("PLAYPAL", PALETTE)], b"IWAD")
    project.write({"patches/sky1.png": png(1, (256, 200)), "patches/wall.png": png(1, (256, 200))})
    assert [len(data) for _, data in project.build()] == [0, 53512, 54536, 0]


@pytest.mark.parametrize("variable", ["DOOMWADDIR", "DOOMWADPATH"])
def test_the_iwad_is_looked_up_in_any_case(project, monkeypatch, variable):
    project.write(
        {
            "mod/flats/goo.png": flat_png(9),
            "mod/wadpipe.yaml": "iwad: GAME.WAD\nsources: [{folder: .}]",
        }
    )
    assert errors_of(wadpipe.build, project.folder / "mod")[0].where.endswith("wadpipe.yaml:1")
    monkeypatch.setenv(variable, str(project.folder))
    assert wadpipe.build(project.folder / "mod", check=False).iwad == str(project.iwad)


def test_a_link_up_the_tree_ends(project):
    project.write({"flats/goo.png": flat_png(1)})
    try:
        (project.folder / "flats/again").symlink_to(project.folder / "flats")
    except OSError:
        pytest.skip("this user may not make links")
    assert names(project.build()) == ["FF_START", "GOO", "F_END"]


def test_names_put_no_control_codes_on_the_terminal(project):
    lying = b"PWAD" + struct.pack("<4i", 1, 12, 0, 999) + b"\x1b[2J\x9b\x07\0\0"
    project.write({"a.wad": lying, "b.wad": [("\x1b[2J", b"1")], "c.wad": [("\x1b[2J", b"2")]})
    runs = [command("merge", "a.wad", "-o", "o.wad", cwd=project.folder, status=1)]
    runs += [command("merge", "b.wad", "c.wad", "-o", "o.wad", cwd=project.folder)]
    for run in runs:
        assert "\\x1b[2J" in run.stderr
        assert all(line.isprintable() for line in (run.stderr + run.stdout).split("\n"))


def test_a_script_that_two_globs_reach_goes_in_once(project):
    project.write({"a/decorate.txt": "one", "b/decorate.txt": "two"})
    lumps = project.build("sources: [{lumps: [b/decorate.txt, '*/decorate.txt']}]")
    assert lumps == [("DECORATE", b"two"), ("DECORATE", b"one")]


@given(st.lists(st.sampled_from(["a", "b", "/", "?", "*", "**", "**/"]), max_size=7))
def test_globs_match_what_their_plain_translation_does(pieces):
    glob = "".join(pieces)
    meanings = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    plain = re.sub(r"\*\*/|\*\*|[*?]", lambda m: meanings[m[0]], re.sub(r"\*{3,}", "**", glob))
    paths = ["".join(x) for size in range(6) for x in itertools.product("ab/", repeat=size)]
    assert list(filter(wildcard(glob).fullmatch, paths)) == [
        path for path in paths if re.fullmatch(plain, path)
    ]


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let a folder in use be deleted")
def test_a_deleted_current_folder_is_an_error(tmp_path):
    (tmp_path / "gone").mkdir()
    script = ["sh", "-c", 'rmdir ../gone && exec "$@" build', "sh", *COMMAND]
    run = subprocess.run(script, cwd=tmp_path / "gone", capture_output=True, text=True)
    assert (run.returncode, "error[" in run.stderr, "Traceback" in run.stderr) == (1, True, False)
