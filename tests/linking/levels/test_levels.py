"""`levels`: what an entry brings, the rows that are written, and bad input."""

import json
import re
import struct

import numpy as np
import pytest

from support import wads
from support.cli import wadpipe as command
from support.entries import build, exits, room, rows, said
from support.projects import GAME, PALETTE, errors_of, names, noise, png, whole
from support.scenes import animated, flats, look_of, pack, read_switches, song, switches, wall_of
from support.zips import zipped


def moving_entry(seed):
    textures = {"ON": whole("A"), "OFF": whole("B"), "UNUSED": whole("C"), "NEW": whole("A")}
    return [
        *room(walls=["OFF", "WALL2", "NEW", "SW1BRN1"], floor="GOO2", ceiling="NUKAGE1"),
        *pack(textures, A=seed, B=seed + 1, C=seed + 2, P2=seed + 3, P4=seed + 4),
        *flats(GOO1=seed, GOO2=seed + 1, GOO3=seed + 2, SPARE=9),
        *flats(NUKAGE1=seed + 3, NUKAGE2=seed + 4, NUKAGE3=seed + 5),
        *animated((0, "GOO1", "GOO3", 4), (0, "NUKAGE1", "NUKAGE3", 8)),
        *switches(("OFF", "ON"), ("SW1BRN1", "SW2BRN1")),
    ]


@pytest.mark.parametrize("policy", ["last", "first", "error", "rename"])
def test_entries_keep_their_own_look_whatever_the_policy(project, policy):
    plain = room(walls=["WALL2", "SW1BRN1"] * 2, floor="NUKAGE2")
    entries = {"a": moving_entry(10), "b": moving_entry(20), "c": plain}
    lines = [f"MAP0{at}: {{wad: {name}.wad}}" for at, name in enumerate(entries, 1)]
    lumps = build(project, lines, head=f"conflicts: {policy}", **entries)
    assert project.rules() == []
    for at, entry in enumerate(entries.values(), 1):
        assert look_of(GAME[11:] + lumps, f"MAP0{at}") == look_of(GAME[11:] + entry, "MAP01")
    assert not {"UNUSED", "C", "SPARE"} & {*names(lumps), *wads.read_textures(lumps)}


def test_the_rest_stays_out_with_one_warning_unless_it_is_taken(project):
    rest = [("TITLEPIC", noise(1)), ("DEMO1", b"\x6d" * 20), ("DSPISTOL", b"\3\0" + bytes(60))]
    rest += [("DEHACKED", b"Thing 2\nSpeed = 9\n"), *wads.ranged("SS", [("BAR1A0", noise(2))])]
    lumps = build(project, ["MAP01: {wad: a.wad}"], a=room() + rest)
    assert names(lumps)[11:] == ["UMAPINFO"]
    [warning] = project.result.diagnostics
    assert (warning.rule, warning.where[-14:]) == ("left-out", "wadpipe.yaml:2")
    assert all(x in warning.what for x in ("TITLEPIC", "DEMO1", "DSPISTOL", "DEHACKED", "BAR1A0"))
    lumps = build(project, ["MAP01: {wad: a.wad, take: [sprites, 'D*', TITLEPIC]}"])
    assert (set(rest) <= set(lumps), project.rules()) == (True, [])


def test_a_map_of_several_brings_its_own_song_title_rows_and_sky(project):
    info = b'MAP MAP01 { levelname = "One" } MAP MAP03 { levelname = "Three" next = "MAP01" '
    info += b'exitpic = "TITLEPIC" }'
    entry = [
        *room(),
        *room("MAP03", ceiling="F_SKY1"),
        *(("D_RUNNIN", song(1)), ("D_COUNTD", song(3)), ("D_LATER", song(4))),
        *(("CWILV02", noise(3)), ("TITLEPIC", noise(4))),
        *(("UMAPINFO", info), ("MUSINFO", b"MAP03\n1 D_LATER\n")),
        *pack({"SKY1": whole("MINE")}, MINE=7),
    ]
    lumps = build(project, ["MAP01: {wad: a.wad, map: map03, title: THREE!}"], a=entry)
    found, [(slot, row)] = dict(lumps), rows(lumps).items()
    assert (found["D_RUNNIN"], found["D_LATER"], found["CWILV00"]) == (song(3), song(4), noise(3))
    assert (slot, row["levelname"], row["endcast"]) == ("MAP01", '"THREE!"', "true")
    assert (found[row["exitpic"].strip('"')], "TITLEPIC" in found) == (noise(4), False)
    assert found["MUSINFO"].split() == [b"MAP01", b"1", b"D_LATER"]
    assert (wall_of(lumps, row["skytexture"].strip('"')) == wads.read_picture(noise(7))[0]).all()
    assert wads.read_textures(lumps)["SKY1"] == whole("P5")


def test_colormaps_stay_private(project):
    lines = b"".join(
        struct.pack("<7h", i, (i + 1) % 4, 1, 242 * (not i), 1, i, -1) for i in range(4)
    )
    level = room(walls=["FOG", "WALL1", "WALL1", "WALL1"], LINEDEFS=lines)
    a, b = (level + wads.ranged("C", [("FOG", bytes([x]) * 8704)]) for x in (1, 2))
    lumps = build(project, ["MAP01: {wad: a.wad}", "MAP02: {wad: b.wad}"], a=a, b=b)
    used = [wads.text8(data[20:28]) for name, data in lumps if name == "SIDEDEFS"]
    assert [dict(lumps)[name][0] for name in used] == [1, 2]


def test_art_for_the_entrys_own_palette_is_remapped(project):
    theirs = np.roll(np.frombuffer(PALETTE, np.uint8), -15).tobytes() * 14
    entry = [*room(floor="TILE"), ("PLAYPAL", theirs), *flats(TILE=10)]
    found = dict(build(project, ["MAP01: {wad: a.wad}"], a=entry))
    assert (found["TILE"], "PLAYPAL" in found) == (wads.flat(15), False)
    assert "PLAYPAL" in said(project, "left-out")[0]
    found = dict(build(project, ["MAP01: {wad: a.wad, take: PLAYPAL}"]))
    assert (found["TILE"], found["PLAYPAL"]) == (wads.flat(10), theirs)


@pytest.mark.parametrize("target", ["vanilla", "boom"])
def test_songs_come_from_files_or_names_and_change_no_other_map(project, target):
    project.write({"s/x.mus": song(7), "songs.wad": [("D_STALKS", song(2)), ("D_X", song(9))]})
    lines = [
        "MAP01: {wad: a.wad, music: d_stalks}",
        "MAP02: {wad: a.wad}",
        "MAP03: {wad: a.wad, music: s/x.mus}",
    ]
    head = "sources: [{wad: songs.wad}]"
    lumps = build(project, lines, target=target, head=head, a=[*room(), ("D_RUNNIN", song(1))])
    usual = {"MAP01": "D_RUNNIN", "MAP02": "D_STALKS", "MAP03": "D_COUNTD"}
    if target == "boom":
        usual = {slot: rows(lumps)[slot].get("music", x).strip('"') for slot, x in usual.items()}
    assert [dict(lumps)[name] for name in usual.values()] == [song(2), song(1), song(7)]


def test_a_sky_is_a_file_or_a_texture_and_vanilla_says_who_shares_it(project):
    project.write({"sky.png": png(33, (256, 128))})
    lines = ["MAP01: {wad: a.wad, sky: wall2}", "MAP02: {wad: a.wad, sky: sky.png}"]
    lumps = build(project, lines, a=room(ceiling="F_SKY1"))
    first, second = (row["skytexture"].strip('"') for row in rows(lumps).values())
    assert (first, set(wall_of(lumps, second).ravel())) == ("WALL2", {33})
    lumps = build(project, lines, target="vanilla")
    assert set(wall_of(lumps, "SKY1").ravel()) == {33}
    assert said(project, "sky-changed") == ["MAP01 will show the sky of MAP02"]


def test_vanilla_gives_a_switch_or_an_animation_to_an_entry_only_if_no_other_map_minds(project):
    own = (
        room(walls="SW1BRN1", floor="NUKAGE1")
        + pack({}, P4=70)
        + flats(NUKAGE1=1, NUKAGE2=2, NUKAGE3=3)
    )
    lines = ["MAP01: {wad: a.wad}", "MAP02: {wad: b.wad}"]
    lumps = build(project, lines, target="vanilla", a=own, b=room())
    assert (project.rules(), read_switches(lumps)) == (["port-only"], [])
    assert look_of(GAME[11:] + lumps, "MAP01") == look_of(GAME[11:] + own, "MAP01")
    other = room(walls="SW2BRN1", floor="NUKAGE2")
    lumps = build(project, lines, target="vanilla", b=other)
    assert said(project, "animation-changed") == [
        "in MAP01, NUKAGE1/NUKAGE3 and SW1BRN1/SW2BRN1 will show their own art, but stand still"
    ]
    for slot, entry in (("MAP01", own), ("MAP02", other)):
        assert look_of(GAME[11:] + lumps, slot) == look_of(GAME[11:] + entry, "MAP01")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({3: "", 1: "", 7: ""}, ["MAP03", "MAP07", "end"]),
        ({15: "", 16: "", 31: "", 32: ""}, ["MAP16 MAP31", "end", "MAP16 MAP32", "MAP16"]),
        ({1: "secret: MAP33", 2: "", 33: ""}, ["MAP02 MAP33", "end", "MAP02"]),
        ({1: "next: map03", 2: "next: MAP01", 3: "next: MAP02"}, ["MAP03", "MAP01", "MAP02"]),
        ({30: "", 33: ""}, ["MAP33", "end"]),
    ],
)
def test_exits(project, keys, expected):
    lines = [f"MAP{number:02}: {{wad: a.wad, {more}}}" for number, more in keys.items()]
    assert [way for _, way in sorted(exits(build(project, lines, a=room())).items())] == expected


def test_exits_that_fail_are_told(project):
    lines = ["MAP01: {wad: a.wad}", "MAP03: {wad: a.wad}", "MAP31: {wad: a.wad}"]
    build(project, lines, target="vanilla", a=room())
    assert said(project, "exit-changed") == ["MAP01's exit will lead to MAP02, not to MAP03"]
    assert said(project, "unreachable-map") == ["no exit or episode leads to MAP31"]


def test_levels_merge_by_slot_and_key_and_name_the_sources_maps(project):
    base = "sources: [{wad: maps.wad}]\nlevels: {MAP01: {wad: a.wad, title: A, par: 5}, MAP03: {}}"
    project.write({"base.yaml": base})
    maps = [*room(walls="WALL2"), ("CWILV00", noise(1)), *room("MAP02"), ("CWILV01", noise(2))]
    lines = ["map01: {title: B}", "MAP02: {title: C}"]
    lumps = build(project, lines, head="extends: base.yaml", a=room(), maps=maps + room("MAP03"))
    first = rows(lumps)["MAP01"]
    assert (first["levelname"], first["partime"]) == ('"B"', "5")
    assert exits(lumps) == {"MAP01": "MAP02", "MAP02": "MAP03", "MAP03": "end"}
    assert (dict(lumps)["CWILV00"] != noise(1), dict(lumps)["CWILV01"]) == (True, noise(2))
    assert said(project, "left-out") == ["a.wad takes the place of this MAP01"]


def test_titles_stay_text(project):
    title = json.dumps('" } \\ #=\nThing 1')
    lumps = build(project, [f"MAP01: {{wad: a.wad, title: {title}}}"], target="vanilla", a=room())
    assert rows(lumps)["MAP01"]["levelname"] == r'"\" } \\ #= Thing 1"'
    assert dict(lumps)["DEHACKED"].endswith(
        b'Text 17 19\nlevel 1: entryway1: " } \\ #= Thing 1\n\n'
    )


def test_a_sources_own_animation_does_not_reach_an_entry_under_rename(project):
    head = "conflicts: rename\nsources: [{wad: s.wad}]\n"
    source, lines = room(floor="NUKAGE1") + flats(NUKAGE2=9), ["MAP02: {wad: a.wad}"]
    options = {"target": "vanilla", "head": head, "s": source}
    [problem] = errors_of(build, project, lines, a=room(floor="NUKAGE1"), **options)
    assert problem.what.endswith("NUKAGE1/NUKAGE3 in MAP01, and other art has that name in MAP02")
    assert dict(build(project, lines, a=source, **options))["NUKAGE2"] == wads.flat(9)
    assert not any("stand still" in each for each in said(project, "animation-changed"))


def test_the_games_font_gets_plain_letters_and_a_lost_one_is_told_at_its_line(project):
    lines = ["MAP01: {wad: a.wad, title: Café Straße, author: Søren}", "MAP02: {wad: a.wad}"]
    row = rows(build(project, lines, a=room()))["MAP01"]
    assert (row["levelname"], row["author"]) == ('"Cafe Strasse"', '"Soren"')
    assert not {"ignored-umapinfo", "title-changed"} & set(project.rules())
    build(project, [lines[1], "MAP01: {wad: a.wad, author: Ад}"], a=room())
    [problem] = [x for x in project.result.diagnostics if "`Ад` as `??`" in x.what]
    assert re.search(r"\.yaml:3\b", problem.where)
    assert rows(build(project, lines, target="zdoom", a=room()))["MAP01"]["author"] == '"Søren"'


@pytest.mark.parametrize(
    ("target", "title", "shown", "warnings"),
    [
        ("vanilla", "Café", "level 1: Cafe", 0),
        ("vanilla", "Nineteen characters", "Nineteen characters", 0),
        ("vanilla", "Twenty-one characters", "Twenty-one characte", 1),
        ("limit-removing", "Twenty-one characters", "level 1: Twenty-one characters", 0),
        ("vanilla", "Ад", "level 1: ??", 2),
    ],
)
def test_dehacked_holds_what_it_can(project, target, title, shown, warnings):
    lines = [f"MAP01: {{wad: a.wad, title: {title}, par: 75}}"]
    patch = dict(build(project, lines, target=target, a=room()))["DEHACKED"].decode()
    assert f"Text 17 {len(shown)}\nlevel 1: entryway{shown}\n" in patch
    assert len(said(project, "title-changed")) == warnings
    notes = " ".join(said(project, "port-only"))
    assert ("[PARS]\npar 1 75" in patch) != (target == "vanilla") == ("MAP01's par" in notes)


def test_the_name_and_par_in_an_entrys_dehacked_follow_it(project):
    patch = b"[STRINGS]\nHUSTR_1 = level 1: Old Mill\n\n[PARS]\npar 1 45\n"
    theirs = b"Thing 2\nSpeed = 9\n\nText 19 3\nlevel 2: underhallsOld\n"
    entries = {"a": [*room(), ("DEHACKED", patch)], "deh": [("DEHACKED", theirs)]}
    head = "sources: [{wad: deh.wad}]\nconflicts: error"
    lumps = build(project, ["MAP02: {wad: a.wad}"], target="vanilla", head=head, **entries)
    row, [joined] = rows(lumps)["MAP02"], [data for name, data in lumps if name == "DEHACKED"]
    assert (row["levelname"], row["partime"], project.rules()) == (
        '"Old Mill"',
        "45",
        ["port-only"],
    )
    assert re.findall(rb"Speed = 9|underhalls.*", joined) == [
        b"Speed = 9",
        b"underhallslevel 2: Old Mill",
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("MAP02: {wad: none.wad}", "holds no map"),
        ("MAP02: {wad: two.wad}", "holds 2 maps: MAP01 and MAP05"),
        ("MAP02: {wad: two.wad, map: MAP04}", "has no MAP04"),
        ("MAP02: {wad: gone.wad}", "there is no"),
        ("MAP02: {title: Lost}", "no source brings a map"),
        ("MAP02: {map: MAP01}", "but no `wad`"),
        ("MAP2: {wad: a.wad}", "has no slot MAP2"),
        ("E1M1: {wad: a.wad}", "has no slot E1M1"),
        ("MAP33: {wad: a.wad}", "has no slot MAP33 on vanilla"),
        ("map01: {wad: a.wad}", "given twice"),
        ("MAP02: {wad: a.wad, next: MAP40}", "no map in the slot MAP40"),
        ("MAP02: {wad: a.wad, secret: MAPP1}", "no map in the slot MAPP1"),
        ("MAP02: {wad: a.wad, music: D_NONE}", "the song `D_NONE`"),
        ("MAP02: {wad: a.wad, music: TITLEPIC}", "the song `TITLEPIC`"),
        ("MAP02: {wad: a.wad, music: gone.mid}", "there is no"),
        ("MAP02: {wad: a.wad, sky: SKY9}", "the sky `SKY9`"),
        ("MAP02: {wad: a.wad, take: NONE}", "matches nothing"),
        ("MAP02: {wad: a.wad, par: 1m30}", "`par` cannot be"),
        ("MAP02: {wad: a.wad, titel: X}", "unknown key"),
        ('MAP02: {wad: a.wad, title: "\\e[0m"}', "control character"),
    ],
)
def test_bad_input_is_refused_at_its_line(project, line, words):
    entries = {"a": room(), "none": flats(A=1), "two": room() + room("MAP05")}
    [found] = errors_of(build, project, ["MAP01: {wad: a.wad}", line], target="vanilla", **entries)
    assert (words in found.what, found.where[-14:]) == (True, "wadpipe.yaml:3")


def test_a_mistake_in_an_entrys_rows_is_refused_with_its_line(project):
    entry = [*room(), ("UMAPINFO", b'MAP MAP01\n{\nlevelname "x" }')]
    [found] = errors_of(build, project, ["MAP01: {wad: a.wad}"], a=entry)
    assert re.search(r"line 3|:3", f"{found.what} {found.where}")
    assert re.search(r"a\.wad.*UMAPINFO", found.where)


@pytest.mark.parametrize(
    ("block", "added"),
    [
        (b'map MAP01 "Old" { next = "MAP09" nojump }', '{ next = "MAP09" nojump next = "MAP03" '),
        (b"map MAP01 lookup HUSTR_1\nnext MAP09\nnojump", 'next MAP09 nojump next "MAP03" '),
    ],
)
def test_a_mapinfo_would_hide_umapinfo_from_zdoom_so_it_gets_the_list_too(project, block, added):
    lines = ["MAP02: {wad: a.wad, title: New}", "MAP03: {wad: b.wad, title: Last, par: 5}"]
    lumps = build(project, lines, target="zdoom", a=[*room(), ("MAPINFO", block)], b=room("MAP07"))
    first, second = (" ".join(data.decode().split()) for name, data in lumps if name == "MAPINFO")
    assert first.startswith(f'map MAP02 "New" {added}')
    assert second.startswith('map MAP03 "Last" { next = "EndGameC"')
    assert "par = 5 " in second
    assert 'specialaction = "Fatso", "Floor_LowerToLowest", 666, 8' in second
    assert project.rules() == []


def test_each_episode_ends_by_itself_and_slots_that_share_a_song_keep_theirs(project):
    wads.write_wad(project.iwad, [("E1M1", b""), *GAME[1:]], b"IWAD")
    lines = ["E3M4: {wad: a.wad}", "E4M1: {wad: b.wad}", "E4M2: {wad: a.wad}"]
    a, b = ([*room("E1M1", "WALL2"), ("D_E1M1", song(x))] for x in (1, 2))
    lumps = build(project, lines, a=a, b=b)
    assert exits(lumps) == {"E3M4": "end", "E4M1": "E4M2", "E4M2": "end"}
    own = rows(lumps)["E4M1"]["music"].strip('"')
    assert (dict(lumps)["D_E3M4"], dict(lumps)[own]) == (song(1), song(2))
    build(project, lines, target="vanilla")
    assert said(project, "song-changed") == ["E4M1 will play D_E3M4, and not its own song"]


def test_the_command_says_what_each_entry_leaves_out(project):
    entries = {name: [*room(), (name.upper() * 3, b"text")] for name in "ab"}
    build(project, ["MAP01: {wad: a.wad}", "MAP02: {wad: b.wad}"], **entries)
    printed = command("build", "--iwad", "game.wad", "--no-check", cwd=project.folder).stderr
    assert ("lumps AAA" in printed, "lumps BBB" in printed) == (True, True)


def test_resources_have_the_entries_art_but_not_their_rows(project):
    build(project, ["MAP01: {wad: a.wad, title: A}"], a=room("MAP07", floor="TILE") + flats(TILE=1))
    assert names(project.build(resources=True)) == ["FF_START", "TILE", "F_END"]


@pytest.mark.parametrize(("ceiling", "copies"), [("CEIL1", 0), ("NUKAGE2", 1)])
def test_a_frame_that_an_entrys_animation_leaves_out_comes_only_if_shown(project, ceiling, copies):
    entry = room(floor="NUKAGE1", ceiling=ceiling) + flats(NUKAGE1=1, PAD=2, NUKAGE3=3)
    lumps = build(project, ["MAP01: {wad: a.wad}"], a=entry)
    assert [data for _, data in lumps].count(dict(GAME)["NUKAGE2"]) == copies
    assert look_of(GAME[11:] + lumps, "MAP01") == look_of(GAME[11:] + entry, "MAP01")


def test_what_a_zipped_entry_leaves_out_is_said_ahead_of_its_text_file(project):
    entry = zipped({"a.wad": [*room(), ("TITLEPIC", noise(1))], "a.txt": "About my map"})
    project.write({"a.zip": entry, "wadpipe.yaml": "levels: [{wad: a.zip}]\ntarget: boom"})
    printed = command("build", "--iwad", "game.wad", "--no-check", cwd=project.folder).stderr
    assert "warning[left-out]: MAP01 leaves out of a.zip: graphics TITLEPIC" in printed
    assert "`take: [TITLEPIC]`" in printed
