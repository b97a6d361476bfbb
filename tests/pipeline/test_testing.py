"""`wadpipe test`, against the real engines and against stand-ins that misbehave."""

import json
import os
import signal
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import engine, judges, plans, raven, wads
from support.cli import COMMAND
from support.cli import wadpipe as command
from support.projects import write

DOOMS = ["chocolate-doom", "crispy-doom", "dsda-doom", "woof"]
RUN, USE, IDLE = bytes([50, 0, 0, 0]), engine.USE, engine.IDLE
TO_THE_EXIT = RUN * 45 + USE  # which it takes in its last tic
EAST, WEST = 2, 0


def room(name="MAP01", wall=EAST, special=11, **more):
    """With an exit switch on one wall."""
    lumps = dict(wads.room(name, **more))
    lines = bytearray(lumps["LINEDEFS"])
    struct.pack_into("<h", lines, 14 * wall + 6, special)
    return list((lumps | {"LINEDEFS": bytes(lines)}).items())


def tried(folder, lumps, program, *demos, iwad="freedoom2.wad", **options):
    mod = wads.write_wad(folder / "mod.wad", lumps)
    write(folder, {f"{n}.lmp": data for n, data in enumerate(demos)})
    files = [folder / f"{n}.lmp" for n in range(len(demos))]
    programs = [judges.program(name) for name in program.split()]
    iwad = judges.iwad(iwad) if isinstance(iwad, str) else iwad
    return wadpipe.test(mod, iwad=iwad, engine=programs, demos=files, jobs=2, **options)


def verdicts(result):
    return [(run.map, run.ok) for run in result.runs]


def replays(result):
    return [run for run in result.runs if run.demo]


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_a_sound_map_passes_and_a_crash_and_a_lost_step_fail(tmp_path, program):
    lumps = [*room(), *room("MAP02", WEST), *room("MAP03", THINGS=b"")]
    demos = engine.demo(TO_THE_EXIT), engine.demo(TO_THE_EXIT, level=2)
    result = tried(tmp_path, lumps, program, *demos)
    maps = [("MAP01", True), ("MAP02", True), ("MAP03", False)]
    assert verdicts(result) == [*maps, ("MAP01", True), ("MAP02", False)]
    assert [x.rule for x in result.diagnostics] == ["map-failed", "demo-failed"]
    assert not result.ok
    words = {"dsda-doom": "no things in level", "woof": "Segmentation fault"}
    assert words.get(program, "Player 1 start missing") in result.runs[2].why
    assert result.runs[3].tics == 46
    assert result.runs[3].exits == (("MAP01", 1),)
    assert "without leaving MAP02" in result.runs[4].why


@pytest.mark.engine
def test_a_fault_behind_the_player_is_seen_and_told_in_the_engines_words(tmp_path):
    # A monster of Doom II, whose sprites Doom lacks, is fatal only once it is drawn.
    lumps = room("E1M1", things=[(20, 400, 0, 70)])
    wad = wads.write_wad(tmp_path / "ahead.wad", lumps)
    base = [x for x in wads.read_wad(judges.iwad("freedoom1.wad")) if x[0][:4] != "FCAN"]
    iwad = wads.write_wad(tmp_path / "freedoom1.wad", base, b"IWAD")
    assert engine.chocolate("-file", wad, iwad=iwad).ok
    [run] = tried(tmp_path, lumps, "chocolate-doom", iwad=iwad).runs
    assert not run.ok
    assert run.why.startswith("R_ProjectSprite: invalid sprite frame")


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_an_episodes_last_map_can_be_left(tmp_path, program):
    lumps = [*room("E2M8"), *room("E3M8", WEST), *room("E4M2", special=51)]
    slots = [(2, 8), (3, 8), (4, 2)]
    demos = [engine.demo(TO_THE_EXIT + IDLE * 9, episode=e, level=m) for e, m in slots]
    runs = replays(tried(tmp_path, lumps, program, *demos, iwad="freedoom1.wad"))
    assert [[x.map for x in run.exits] for run in runs] == [["E2M8"], [], ["E4M2"]]
    assert [run.ok for run in runs] == [True, False, True]


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_long_tics_and_co_op_and_old_versions(tmp_path, program):
    tics = [TO_THE_EXIT[n : n + 4] for n in range(0, len(TO_THE_EXIT), 4)]
    long = b"\x6f" + engine.demo(b"".join(x[:2] + b"\0" + x[2:] for x in tics))[1:]
    coop = bytes([109, 2, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0]) + IDLE.join([b"", *tics]) + b"\x80"
    old = b"\x6a" + engine.demo(TO_THE_EXIT)[1:]
    runs = replays(tried(tmp_path, room(things=[(64, 100, 0, 2)]), program, long, coop, old))
    assert [(run.ok, run.tics) for run in runs] == [(True, 46)] * 3


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_a_demo_is_played_by_the_complevel_in_its_notes(tmp_path, program):
    # Final Doom's teleports leave the player in the air, so there the fall takes too long.
    lines = plans.rooms({"special": 97, "tag": 1}, {}, {"special": 52}, exit=0)
    pit = plans.area(-4000, tag=1)
    lumps = plans.plan(lines, [plans.area(), plans.area(), pit, pit], [(540, 128, 14)])
    notes = (wads.wad_bytes([("CMDLINE", b"-complevel %d" % level)]) for level in (2, 4))
    runs = replays(tried(tmp_path, lumps, program, *(engine.demo(RUN * 90) + x for x in notes)))
    assert [run.ok for run in runs] == [True, False]
    assert "without leaving MAP01" in runs[1].why


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_an_arena_is_loaded_for_deathmatch(tmp_path, program):
    starts = b"".join(struct.pack("<5h", 100 * n, 256, 0, 11, 7) for n in range(1, 5))
    imp = struct.pack("<5h", 256, 100, 0, 3001, 7)
    result = tried(tmp_path, [*room(THINGS=starts), *room("MAP02", THINGS=starts + imp)], program)
    assert verdicts(result) == [("MAP01", True), ("MAP02", False)]
    assert result.runs[0].why.startswith("it loads for deathmatch")


@pytest.mark.engine
@pytest.mark.parametrize("program", ["chocolate-doom", "dsda-doom"])
def test_a_demo_of_two_maps_must_keep_step_in_the_second(tmp_path, program):
    intermission = (IDLE * 8 + engine.FIRE) * 3 + IDLE * 150
    wander = (bytes([0, 0, 1, 0]) + bytes([0, 0, 255, 0])) * 35 * 20
    demo = engine.demo(TO_THE_EXIT + intermission + wander + TO_THE_EXIT + IDLE * 35)
    waits = engine.demo(TO_THE_EXIT + intermission + RUN * 35 * 60)
    [run] = replays(tried(tmp_path, [*room(), *room("MAP02")], program, demo))
    assert (run.ok, [x.map for x in run.exits]) == (True, ["MAP01", "MAP02"])
    lost, kept = replays(tried(tmp_path, [*room(), *room("MAP02", WEST)], program, demo, waits))
    assert (lost.ok, kept.ok) == (False, True)
    assert "plays on" in lost.why


@pytest.mark.engine
def test_each_engine_gets_the_demos_and_slots_that_it_can_play(tmp_path):
    lumps = [*room(), *room("MAP00")]
    demos = engine.mbf21_demo(TO_THE_EXIT), engine.demo(TO_THE_EXIT, level=0)
    both = tried(tmp_path, lumps, "chocolate-doom dsda-doom", demos[0])
    assert [(x.engine[0], x.map, x.ok) for x in both.runs] == [
        *(("d", "MAP00", True), ("c", "MAP01", True), ("d", "MAP01", True), ("d", "MAP01", True)),
    ]
    assert [x.rule for x in both.diagnostics] == ["not-tested"] * 2
    alone = tried(tmp_path, [*lumps, *room("E1M1"), *room("HUB")], "chocolate-doom", *demos)
    assert [x.map for x in alone.runs if x.ok] == ["MAP01"]
    assert len(alone.runs) == 6


@pytest.mark.engine
@pytest.mark.parametrize(
    ("word", "version"), [("vanilla", 111), ("boom", 202), ("mbf", 203), ("mbf21", 221)]
)
def test_maps_are_loaded_under_the_mods_complevel(tmp_path, word, version):
    wrapper = f'"{judges.program("woof")}" "$@" 2>{tmp_path}/said; cat {tmp_path}/said >&2'
    lumps = [*room(), ("COMPLVL", word.encode())]
    mod = wads.write_wad(tmp_path / "mod.wad", lumps)
    programs = [stand_in(tmp_path, "woof", wrapper), judges.program("dsda-doom")]
    assert wadpipe.test(mod, engine=programs, iwad=judges.iwad()).ok
    assert f"({version}) compatibility" in (tmp_path / "said").read_text()


@pytest.mark.engine
@pytest.mark.parametrize("program", ["chocolate-doom", "woof"])
@pytest.mark.parametrize("is_beside", [False, True])
def test_dehacked_is_loaded(tmp_path, program, is_beside):
    # The barrel is no longer solid, so the player walks through it.
    patch = b"Patch File for DeHackEd v3.0\n\nThing 31\nBits = 0\n"
    lumps, demo = room(things=[(200, 256, 0, 2035)]), engine.demo(TO_THE_EXIT)
    assert not tried(tmp_path, lumps, program, demo).ok
    if is_beside:
        write(tmp_path, {"MOD.DEH": patch})
    else:
        lumps.append(("DEHACKED", patch))
    assert tried(tmp_path, lumps, program, demo).ok
    assert {x.name.lower() for x in tmp_path.iterdir()} <= {"0.lmp", "mod.wad", "mod.deh"}


def raven_room(game, number, wall=EAST, sector=0):
    if game == "heretic":
        lumps = dict(raven.heretic_map(f"E1M{number}", special=sector))
        lines = bytearray(lumps["LINEDEFS"])
        struct.pack_into("<h", lines, 14 * wall + 6, 11)
    else:
        lumps = dict(raven.hexen_map(f"MAP0{number}", special=sector))
        lines = bytearray(lumps["LINEDEFS"])
        struct.pack_into("<h3B", lines, 16 * wall + 4, 0x401, 74, 2, 0)  # Teleport_NewMap, on Use
    return lumps | {"LINEDEFS": bytes(lines)}


@pytest.mark.engine
@pytest.mark.parametrize("port", ["chocolate", "crispy"])
@pytest.mark.parametrize("game", ["heretic", "hexen"])
def test_heretic_and_hexen(tmp_path, game, port):
    def demo(number, tics):
        players = b"\1".ljust(4 if game == "heretic" else 16, b"\0")
        moves = b"".join(tics[n : n + 4] + bytes(2) for n in range(0, len(tics), 4))
        return bytes([2, 1, number]) + players + moves + b"\x80"

    screens = "FACEA0 FACEB0 MAPE1 IN_X IN_YAH FONTB05 FONTB13 FONTB15 INAMGLD INRED0"
    pictures = [(x, raven.DOT) for x in (*screens.split(), *(f"PAD{n}" for n in range(9)))]
    iwad = wads.write_wad(tmp_path / f"{game}.wad", [*raven.iwad(game), *pictures], b"IWAD")
    deadly, broken = raven_room(game, 3, WEST), raven_room(game, 4)
    # Lava in Heretic, and ettins in Hexen.
    if game == "heretic":
        deadly = raven_room(game, 3, WEST, sector=16)
    else:
        deadly["THINGS"] += b"".join(raven.thing(10030, 140, y, 180) for y in range(176, 340, 80))
    broken["SIDEDEFS"] = broken["SIDEDEFS"].replace(b"WALL", b"NONE")
    rooms = raven_room(game, 1), raven_room(game, 2, WEST), deadly, broken
    walk = bytes([25, 0, 0, 0]) * 90 + USE
    demos = demo(1, walk), demo(2, walk), demo(3, IDLE * 2000 + USE + IDLE * 9)
    lumps = [lump for each in rooms for lump in each.items()]
    runs = tried(tmp_path, lumps, f"{port}-{game}", *demos, iwad=iwad).runs
    assert [run.ok for run in runs] == [True, True, True, False, True, False, False], [
        x.why for x in runs
    ]
    assert "NONE not found" in runs[3].why
    assert "has died" in runs[6].why or (game, port) == ("heretic", "crispy")


@pytest.mark.engine
@pytest.mark.parametrize("program", DOOMS)
def test_the_shot_is_the_first_view_and_the_players_files_are_left_alone(tmp_path, program):
    walls = ["COMPBLUE", "COMPBLUE", "REDWALL", "COMPBLUE"]  # red is ahead
    files = {
        "maps/map07.wad": room(walls=walls),
        "runs/a.lmp": engine.demo(TO_THE_EXIT, level=7),
        "runs/a.txt": "How I did it",
        "wadpipe.yaml": f"iwad: {judges.iwad()}\nsources: [{{folder: .}}]\ndemos: runs",
    }
    write(tmp_path / "mod", files)
    (home := tmp_path / "home").mkdir()
    env = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "TMPDIR"], str(home))
    flags = "--engine", judges.program(program), "--shots", "shots", "--json"
    done = command("test", "mod", *flags, cwd=tmp_path, env=env)
    said = json.loads(done.stdout)
    fields = [[run[key] for key in ("engine", "map", "demo", "ok", "tics")] for run in said["runs"]]
    demo = os.path.join("mod", "runs", "a.lmp")
    assert fields == [[program, "MAP07", None, True, None], [program, "MAP07", demo, True, 46]]
    assert said["ok"] is True
    assert "left-out" not in done.stderr
    assert list(home.iterdir()) == []
    shot = np.asarray(Image.open(tmp_path / "shots/MAP07.png"), int)
    assert shot.shape == (200, 320, 3)
    left, middle, right = (
        shot[60:90, x : x + 20].mean(axis=(0, 1)).argmax() for x in (5, 150, 295)
    )
    assert (left, middle, right) == (2, 0, 2)


# Stand-ins


def stand_in(folder, name, script):
    if os.name != "posix":
        pytest.skip("the stand-in engines are scripts")
    write(folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (folder / "bin" / name).chmod(0o755)
    return folder / "bin" / name


@pytest.fixture
def game(tmp_path):
    """Enough of an IWAD for a program that reads none."""
    return wads.write_wad(tmp_path / "game.wad", room(), b"IWAD")


@pytest.mark.parametrize(
    ("name", "script", "why"),
    [
        ("chocolate-doom", "exit 0", "the engine quit early, with status 0"),
        ("woof", "exit 0", "the engine quit early, with status 0"),
        ("gzdoom", "exit 0", "the engine quit early, with status 0"),
        ("dsda-doom", "echo Timed 3 gametics", "the engine played 3 of 50 tics: Timed 3 gametics"),
        ("crispy-doom", "echo Loading; echo No good >&2; exit 255", "No good"),
        ("woof", "echo 'P_SetupLevel: MAP09 (a.wad)'", "the engine started MAP09 instead"),
        (
            "chocolate-doom",
            "echo Z_Init; kill -SEGV $$",
            "the engine crashed (Segmentation fault",
        ),
        (
            "chocolate-doom",
            'echo " couldn\'t open a.wad"; echo timed 50 gametics >&2',
            "couldn't open a.wad",
        ),
        (
            "chocolate-doom",
            "echo 'R_GenerateLookup: column without a patch (A)'; echo timed 50 gametics >&2",
            "R_GenerateLookup: column without a patch (A), at which DOS Doom quits",
        ),
        (
            "uzdoom",
            "echo CPU; echo Script error, line 3:; echo Bad; seq 20; echo GL >&2; exit 255",
            "Script error, line 3: / Bad / 1",
        ),
        ("uzdoom", "echo CPU Vendor; echo Name: A; echo Features: SSE2; echo Bad; exit 255", "Bad"),
        ("uzdoom", "echo No IWAD; echo ALSA lib seq.c: failed >&2; exit 255", "No IWAD"),
    ],
)
def test_only_the_engines_own_word_is_a_pass(tmp_path, game, name, script, why):
    [run] = wadpipe.test(game, engine=stand_in(tmp_path, name, script)).runs
    assert not run.ok
    assert run.why.startswith(why)


@pytest.mark.parametrize(
    ("ending", "ok"),
    [
        ("exit 0", True),
        ("echo Could not write defaults to main.cfg; exit 255", True),
        ("echo R_DrawColumn: 9 to 900; exit 255", False),
    ],
)
def test_a_later_woof_does_not_count_its_tics(tmp_path, game, ending, ok):
    program = stand_in(
        tmp_path, "woof", f"echo 'P_SetupLevel: MAP01 (game.wad), Skill 4'; {ending}"
    )
    assert wadpipe.test(game, engine=program).ok == ok


def test_the_zdoom_family_compiles_the_scripts_and_judges_no_demo(tmp_path, game):
    program = stand_in(tmp_path, "gzdoom", 'case "$*" in *-norun*) exit 57;; esac')
    result = wadpipe.test(game, engine=program)
    assert (result.ok, verdicts(result)) == (True, [(None, True)])
    assert [x.rule for x in result.diagnostics] == ["not-tested"]
    write(tmp_path, {"a.lmp": engine.demo(TO_THE_EXIT)})
    assert not wadpipe.test(game, engine=program, demos=tmp_path / "a.lmp").ok


def test_all_of_the_targets_engines_run_and_see_no_screen(tmp_path, game, monkeypatch):
    script = '[ "$DISPLAY$WAYLAND_DISPLAY$SDL_VIDEODRIVER" = dummy ] && echo Timed 50 gametics'
    for name in DOOMS:
        stand_in(tmp_path, name, script)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("DISPLAY", ":77")
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    for target, names in [(None, DOOMS[:1]), ("boom", DOOMS[2:])]:
        runs = wadpipe.test(game, target=target).runs
        assert [(run.engine, run.ok) for run in runs] == [(name, True) for name in names]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "not a demo"),
        (b"FORM\0\0\0\0ZDEM", "not a demo"),
        (engine.demo(IDLE * 9)[:-1], "no end mark"),
        (engine.demo(b""), "nothing is recorded"),
        (engine.demo(IDLE, level=9), "neither the mod nor the game has"),
        (engine.mbf21_demo(IDLE), "in this format (version 221)"),
    ],
)
def test_a_demo_that_cannot_be_played_fails_by_itself(tmp_path, game, data, why):
    write(tmp_path, {"a.lmp": data})
    program = stand_in(tmp_path, "chocolate-doom", "echo timed 50 gametics")
    looked, played = wadpipe.test(game, engine=program, demos=tmp_path / "*.lmp").runs
    assert (looked.ok, played.ok) == (True, False)
    assert why in played.why


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        (["--target", "zdoom"], "missing-program"),
        (["--engine", "bin/eternity"], "engine-failed"),
        (["--demo", "none/*.lmp"], "missing-file"),
    ],
)
def test_nothing_tested_is_a_failure(tmp_path, game, flags, rule):
    stand_in(tmp_path, "eternity", "echo Timed 50 gametics")
    done = command("test", game, *flags, "--json", cwd=tmp_path, env={"PATH": ""}, status=1)
    said = json.loads(done.stdout)
    assert (said["ok"], said["runs"], said["diagnostics"][0]["rule"]) == (False, [], rule)


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def copying(folder, name, ending):
    """A stand-in that keeps the files that follow its switches, under the switches' names."""
    script = f'for x; do [ -f "$x" ] && cp "$x" "{folder}/got$last"; last=$x; done; {ending}'
    return stand_in(folder, name, script)


def test_a_releases_pk3_is_what_the_engine_gets(tmp_path, game):
    recipe = "target: zdoom\noutput: build/a.pk3\nsources: [{folder: src}]\n"
    write(tmp_path, {"wadpipe.yaml": recipe, "src/zscript.zs": "class A : Actor {}"})
    release = wadpipe.release(tmp_path, tmp_path / "dist").output
    assert wadpipe.test(release, iwad=game, engine=copying(tmp_path, "gzdoom", "exit 57")).ok
    assert (tmp_path / "got-file").read_bytes() == zipfile.ZipFile(release).read("a.pk3")


def test_a_release_is_tested_with_the_game_that_it_was_built_for(tmp_path, game, monkeypatch):
    wads.write_wad(tmp_path / "a.wad", [("NOTES", b"text")])
    wads.write_wad(tmp_path / "extra.wad", [("MORE", b"text")])
    recipe = "iwad: game.wad\noutput: build/b.wad\nsources: [{wad: a.wad}]\n"
    write(tmp_path, {"wadpipe.yaml": recipe + "release: {files: [extra.wad]}\n"})
    release = wadpipe.release(tmp_path, tmp_path / "dist").output
    monkeypatch.setenv("DOOMWADDIR", str(tmp_path))
    program = copying(tmp_path, "chocolate-doom", "echo timed 50 gametics")
    assert wadpipe.test(release, engine=program).ok
    assert (tmp_path / "got-file").read_bytes() == zipfile.ZipFile(release).read("b.wad")
    assert (tmp_path / "got-iwad").read_bytes() == game.read_bytes()


def test_a_zip_of_one_wad_is_unpacked_with_its_patch(tmp_path, game):
    wad = wads.write_wad(tmp_path / "a.wad", room("MAP05")).read_bytes()
    files = {"a/A.WAD": wad, "a/fix.deh": b"Patch", "a/a.txt": b"", "__MACOSX/a/._A.WAD": b""}
    program = copying(tmp_path, "chocolate-doom", "echo timed 50 gametics")
    result = wadpipe.test(zipped(tmp_path / "a.zip", files), iwad=game, engine=program)
    assert verdicts(result) == [("MAP05", True)]
    assert [(tmp_path / x).read_bytes() for x in ("got-file", "got-deh")] == [wad, b"Patch"]
    with pytest.raises(wadpipe.WadpipeError, match="several mods or patches"):
        wadpipe.test(zipped(tmp_path / "b.zip", files | {"a/b.wad": wad}), engine=program)


@pytest.mark.parametrize("name", ["chocolate-heretic", "crispy-strife", "woof-setup"])
def test_a_program_that_does_not_play_the_game_is_refused(tmp_path, game, name):
    with pytest.raises(wadpipe.WadpipeError, match=f"cannot test Doom II with {name}"):
        wadpipe.test(game, engine=stand_in(tmp_path, name, "echo timed 50 gametics"))


def test_the_wrong_game_is_named_as_the_cause(tmp_path, game):
    mod = wads.write_wad(tmp_path / "a.wad", [*room("E1M1"), *room("E1M2")])
    programs = [stand_in(tmp_path, name, "exit 1") for name in DOOMS[:2]]
    [failure] = wadpipe.test(mod, iwad=game, engine=programs).diagnostics
    assert failure.what == "the maps cannot be loaded"
    assert failure.why == "game.wad is a game whose maps are not named that way"
    with pytest.raises(wadpipe.WadpipeError, match="this is a mod, and not a game"):
        wadpipe.test(mod, iwad=mod, engine=programs)


def test_one_cause_is_told_once(tmp_path, game):
    mod = wads.write_wad(tmp_path / "a.wad", [*room(), *room("MAP02")])
    write(tmp_path, {"a.lmp": b""})
    programs = [stand_in(tmp_path, name, "echo No patch >&2; exit 1") for name in DOOMS[:2]]
    result = wadpipe.test(mod, iwad=game, engine=programs, demos=tmp_path / "a.lmp")
    assert [run.ok for run in result.runs] == [False] * 6
    assert [x.what for x in result.diagnostics] == [
        "every map fails in chocolate-doom",
        "every map fails in crispy-doom",
        "the demo cannot be played",
    ]


def hanging(folder):
    """A wrapper whose child never ends. It gives that child's number once it has started."""
    script = f"sleep 600 & echo $! >{folder}/new; mv {folder}/new {folder}/pid; echo Stuck; wait"
    return stand_in(folder, "woof", script)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(folder):
    try:
        return ") Z" in Path("/proc", (folder / "pid").read_text().strip(), "stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_time_limit_ends_the_engine_and_its_children(tmp_path, game):
    [run] = wadpipe.test(game, engine=hanging(tmp_path), time_limit=0.5).runs
    assert run.why == "the engine was stopped at the time limit of 1.5 s; it last said: Stuck"
    assert (tmp_path / "pid").exists()
    eventually(lambda: has_ended(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_engine_outlives_the_command(tmp_path, game, name):
    (scratch := tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [*COMMAND, "test", game, "--engine", hanging(tmp_path)],
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually((tmp_path / "pid").exists)
        assert not has_ended(tmp_path)
        process.send_signal(getattr(signal, name))
        assert process.wait(30) == {"SIGINT": 130, "SIGTERM": 143, "SIGKILL": -9}[name]
    eventually(lambda: has_ended(tmp_path))
    assert name == "SIGKILL" or list(scratch.iterdir()) == []
