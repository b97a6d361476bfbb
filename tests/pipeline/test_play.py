import os
import sys
from pathlib import Path

import pytest

from support import engine, judges, raven, wads
from support.cli import wadpipe as command
from support.projects import PALETTE, flat_png, png, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in engines are scripts")


def play(folder, *args, engines=("chocolate-doom", "dsda-doom"), status=0):
    """The engine's name and arguments, with files by name."""
    for name in engines:
        script = f'#!/bin/sh\nIFS="|"\nprintf "%s\\n" "$0|$*"\nexit {status}'
        write(folder, {f"bin/{name}": script})
        (folder / "bin" / name).chmod(0o755)
    run = command("play", *args, cwd=folder, env={"PATH": str(folder / "bin")}, status=status)
    return " ".join(Path(word).name for word in run.stdout.splitlines()[-1].split("|"))


MOD = {"sprites/bar1a0.png": png(1), "maps/map07.wad": wads.room(), "lumps/a.deh": "Patch"}


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("", "chocolate-doom -iwad freedoom2.wad -merge m.wad -deh m.play1.deh -warp 7"),
        (
            "iwad: freedoom2",
            "chocolate-doom -iwad freedoom2.wad -file m.wad -deh m.play1.deh -warp 7",
        ),
        ("target: boom", "dsda-doom -iwad freedoom2.wad -file m.wad -complevel 21 -warp 7"),
        (
            "iwad: freedoom2\ntype: iwad\ntarget: boom",
            "dsda-doom -iwad m.wad -complevel 21 -warp 7",
        ),
    ],
)
def test_the_engine_gets_the_right_arguments(tmp_path, freedoom2, recipe, expected):
    write(tmp_path, MOD | {"wadpipe.yaml": f"output: m.wad\nsources: [{{folder: .}}]\n{recipe}"})
    assert play(tmp_path).replace("-iwad doom2.wad", "-iwad freedoom2.wad") == expected


def test_the_engine_and_map_can_be_chosen(tmp_path, freedoom1):
    write(tmp_path, {"flats/goo.png": flat_png(1)})
    words = play(tmp_path, "--engine", "dsda-doom", "--map", "e2m3").split()
    assert (words[0], words[-3:]) == ("dsda-doom", ["-warp", "2", "3"])
    assert words[2] in ("doom.wad", "doomu.wad", "freedoom1.wad")


@pytest.mark.parametrize(
    ("program", "recipe", "complvl", "expected"),
    [
        ("dsda-doom", "iwad: freedoom2", None, "2"),
        ("woof", "iwad: freedoom1\ntarget: limit-removing", None, "3"),
        ("dsda-doom", "target: boom", "Boom\r\n", "9"),
        ("prboom-plus", "target: boom", "mbf", "11"),
        ("prboom-plus", "target: boom", None, None),
        ("dsda-doom", "complevel: mbf", "boom", "11"),
        ("eternity", "target: boom", "boom", None),
    ],
)
def test_the_complevel_follows_complvl_or_the_target(
    tmp_path, freedoom1, freedoom2, program, recipe, complvl, expected
):
    write(tmp_path, {"lumps/complvl.txt": complvl} if complvl else {"lumps/a": "a"})
    write(tmp_path, {"wadpipe.yaml": f"sources: [{{folder: .}}]\n{recipe}"})
    words = play(tmp_path, "--engine", program, engines=[program])
    assert (words.partition(" -complevel ")[2] or None) == expected


def test_id24_is_played_in_woof(tmp_path, freedoom2):
    write(tmp_path, MOD | {"wadpipe.yaml": "complevel: id24\nsources: [{folder: .}]"})
    assert play(tmp_path, engines=["dsda-doom", "woof"]).startswith("woof ")


def test_the_users_arguments_reach_the_engine_and_win(tmp_path, freedoom2):
    write(tmp_path, MOD | {"wadpipe.yaml": "output: m.wad\ntarget: boom\nsources: [{folder: .}]"})
    own = ["--", "-nomonsters", "-file", "hud.wad", "-cl", "9", "-warp", "3"]
    assert play(tmp_path, "--iwad", "freedoom2", "--skill", "4", *own) == (
        "dsda-doom -iwad freedoom2.wad -file m.wad hud.wad -skill 4 -nomonsters -cl 9 -warp 3"
    )


def test_a_missing_or_failing_engine_is_an_error(tmp_path, freedoom2):
    write(tmp_path, {"flats/goo.png": flat_png(1)})
    assert "--engine" in command("play", "--engine", "nonesuch", cwd=tmp_path, status=1).stderr
    assert play(tmp_path, status=1).startswith("chocolate-doom")


@pytest.mark.parametrize(
    ("action", "status"), [("echo > demos/a.lmp; exit 255", 0), ("exit 255", 1)]
)
def test_a_recording_gets_its_folder_and_is_no_failure(tmp_path, freedoom2, action, status):
    write(tmp_path, {"flats/goo.png": flat_png(1), "doom": f"#!/bin/sh\n{action}"})
    (tmp_path / "doom").chmod(0o755)
    args = ["--engine", tmp_path / "doom", "--", "-record", "demos/a"]
    run = command("play", *args, cwd=tmp_path, status=status)
    assert ("recorded demos/a.lmp" in run.stdout + run.stderr) == (status == 0)


@pytest.mark.engine
def test_chocolate_doom_accepts_those_arguments(tmp_path, freedoom2):
    write(tmp_path, MOD | {"lumps/a.deh": "Patch File for DeHackEd v3.0\n"})
    (tmp_path / "t.lmp").write_bytes(engine.demo(engine.IDLE * 4, level=7))
    real = f'"{judges.program("chocolate-doom")}" "$@" -nogui -nosound -timedemo t.lmp'
    write(tmp_path, {"chocolate-doom": f"#!/bin/sh\n{real} 2>&1\ntrue"})
    (tmp_path / "chocolate-doom").chmod(0o755)
    env = {"SDL_VIDEODRIVER": "dummy", "HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    said = command("play", "--engine", "./chocolate-doom", cwd=tmp_path, env=env).stdout
    assert all(words in said for words in (" merging ", ".play1.deh\n", "timed 4 gametics"))


def test_a_map_that_does_not_exist_is_refused_with_the_nearest(tmp_path, freedoom2):
    write(tmp_path, {"flats/goo.png": flat_png(1)})
    args = ["--engine", sys.executable, "--map", "mapp07"]
    assert "did you mean `MAP07`" in command("play", *args, cwd=tmp_path, status=1).stderr


def test_heretic_is_played_in_its_own_engine(tmp_path):
    game = [*wads.room("E1M1"), ("PLAYPAL", PALETTE), ("TINTTAB", b"x"), ("MUS_E1M1", b"x")]
    recipe = "output: m.wad\niwad: h.wad\nsources: [{lumps: a}]"
    write(tmp_path, {"h.wad": wads.wad_bytes(game, b"IWAD"), "a": "a", "wadpipe.yaml": recipe})
    engines = ("chocolate-doom", "chocolate-heretic")
    assert play(tmp_path, engines=engines) == "chocolate-heretic -iwad h.wad -file m.wad"


def hexen_project(folder, mapinfo):
    maps = [*raven.hexen_map("MAP07", floor="F_002"), *raven.hexen_map("MAP09")]
    wads.write_wad(folder / "a.wad", [*maps, ("MAPINFO", mapinfo.encode())])
    wads.write_wad(folder / "hexen.wad", raven.iwad("hexen"), b"IWAD")
    write(folder, {"wadpipe.yaml": "output: m.wad\niwad: hexen.wad\nsources: [{wad: a.wad}]"})


@pytest.mark.parametrize(
    ("program", "slot", "expected"),
    [
        ("chocolate-hexen", [], "-warp 9"),
        ("crispy-hexen", ["--map", "9"], "-warp 2"),
        ("dsda-doom", ["--map", "MAP01"], "-warp 1"),
        ("gzdoom", ["--map", "9"], "+map MAP09"),
    ],
)
def test_hexen_warps_by_the_numbers_in_mapinfo(tmp_path, program, slot, expected):
    hexen_project(tmp_path, 'map 1 "A"\nmap 7 "B"\nwarptrans 9\nmap 9 "C"\nwarptrans 2\n')
    assert play(tmp_path, "--engine", program, *slot, engines=[program]).endswith(expected)


@pytest.mark.parametrize("row", ["", 'map 9 "C"\nwarptrans 7\n'])
def test_a_hexen_map_that_no_number_leads_to_is_refused(tmp_path, row):
    hexen_project(tmp_path, 'map 1 "A"\nmap 7 "B"\n' + row)
    said = command("play", "--engine", sys.executable, "--map", "9", cwd=tmp_path, status=1).stderr
    assert "`warptrans` of its own" in said


def test_a_map_of_the_other_doom_is_not_started_as_one_of_this(tmp_path, freedoom2):
    recipe = "output: m.wad\niwad: freedoom2\nsources: [{folder: .}]"
    maps = {"maps/e1m2.wad": wads.room("E1M2"), "maps/map07.wad": wads.room("MAP07")}
    write(tmp_path, maps | {"wadpipe.yaml": recipe})
    assert play(tmp_path).endswith("-warp 7")
