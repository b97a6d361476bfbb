"""`levels` as a list: slots, stories, endings, episodes, and what an entry's own keys do."""

import re
import struct

import jsonschema
import pytest
import yaml

from support import wads
from support.entries import build, exits, room, rows, said
from support.projects import GAME, errors_of, names, noise, png
from support.scenes import flats, song
from wadpipe.formats.pk3.references import named_files
from wadpipe.recipe.schema import json_schema, parse_recipe

A = "wad: a.wad"


def items(*lines):
    return [f"- {{{line}}}" for line in lines]


def with_line(special, slot="MAP01", **more):
    lines = (struct.pack("<7h", i, (i + 1) % 4, 1, special * (not i), 0, i, -1) for i in range(4))
    return room(slot, LINEDEFS=b"".join(lines), **more)


def titles(lumps):
    return {slot: row["levelname"].strip('"') for slot, row in rows(lumps).items()}


def story(lumps, slot):
    return re.findall(r'"([^"]*)"', rows(lumps)[slot]["intertext"])


def specials(lumps):
    return [data[6] for name, data in lumps if name == "LINEDEFS"]


def test_items_take_the_slots_in_order_and_secret_ones_stand_aside(project):
    lines = items(
        f"{A}, title: A, secret: MAP40",
        f"{A}, title: B, slot: MAP40",
        f"{A}, title: C",
        f"{A}, title: D, slot: map30",
        f"{A}, title: E",
    )
    lumps = build(project, lines, a=with_line(51))
    assert titles(lumps) == {"MAP01": "A", "MAP40": "B", "MAP02": "C", "MAP30": "D", "MAP33": "E"}
    assert exits(lumps) == {
        "MAP01": "MAP02 MAP40",
        "MAP40": "MAP02 MAP02",
        "MAP02": "MAP30 MAP30",
        "MAP30": "MAP33 MAP33",
        "MAP33": "end",
    }
    assert (specials(lumps), project.rules()) == ([51, 51, 51, 51, 11], [])


def test_a_list_adds_to_the_one_it_extends_and_a_slot_changes_its_item(project):
    project.write({"base.yaml": f"levels: [{{{A}, title: A}}, {{{A}, title: B, par: 5}}]"})
    head = "extends: base.yaml"
    lumps = build(project, items(f"{A}, title: C", "slot: MAP01, title: Z"), head=head, a=room())
    assert titles(lumps) == {"MAP01": "Z", "MAP02": "B", "MAP03": "C"}
    lumps = build(project, ["MAP02: {title: Y}"], head=head)
    assert (titles(lumps)["MAP02"], rows(lumps)["MAP02"]["partime"]) == ("Y", "5")


def test_in_doom_an_episode_starts_the_next_row_of_slots(project):
    wads.write_wad(project.iwad, [("E1M1", b""), *GAME[1:]], b"IWAD")
    lumps = build(project, items(A, A, f"{A}, episode: Two"), a=room("E1M1"))
    assert exits(lumps) == {"E1M1": "E1M2", "E1M2": "end", "E2M1": "end"}
    assert re.findall(r"episode = (.*)", dict(lumps)["UMAPINFO"].decode()) == [
        "clear",
        '"M_EPI1", "Episode 1", "e"',
        '"M_EPI2", "Two", "t"',
    ]
    assert dict(lumps)["M_EPI1"] != dict(lumps)["M_EPI2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_story_is_fitted_to_the_screen(project, encoding):
    text = "- Café\r\nkept\r\n\r\n" + "word " * 12 + "\r\nmore\r\n"
    project.write({"my story.txt": text.encode(encoding)})
    lumps = build(project, items(f"{A}, story: my story.txt", f"{A}, story: Fin."), a=room())
    first, second = " ".join(["word"] * 8), "word word word word more"
    assert story(lumps, "MAP01") == [" - Cafe", "kept", "", first, second]
    assert (story(lumps, "MAP02"), project.rules()) == (["Fin."], [])


def test_a_story_that_is_too_long_is_told(project):
    lumps = build(project, items(f"{A}, story: {'word ' * 160}"), a=room())
    assert len(story(lumps, "MAP01")) == 17
    assert said(project, "title-changed") == [
        "the story after MAP01 takes 20 lines, and is cut to 17"
    ]


def test_the_games_stories_go_unless_the_project_retells_them(project):
    project.write({"s.deh": "[STRINGS]\nC2TEXT = Ours\n"})
    lines = items(f"{A}, slot: MAP06", f"{A}, slot: MAP11", A)
    found = rows(build(project, lines, head="sources: [lumps: s.deh]", a=with_line(51)))
    assert (found["MAP06"]["intertext"], found["MAP06"]["intertextsecret"]) == ("clear", "clear")
    assert "intertext" not in found["MAP11"]


def test_below_boom_a_story_goes_where_the_game_has_one(project):
    lines = items(f"{A}, story: One", *[A] * 4, f'{A}, story: "Six\\nb", end: cast')
    project.write({"art.wad": [("BOSSBACK", noise(1))]})
    head = "sources: [wad: art.wad]"
    lumps = build(project, lines, target="limit-removing", head=head, a=with_line(124))
    assert b"[STRINGS]\nC1TEXT = Six\\nb\n" in dict(lumps)["DEHACKED"]
    [note] = said(project, "port-only")
    assert note.endswith("MAP01's story and MAP06's ending, without which it leads to MAP07")
    assert specials(lumps) == [52] * 6


def test_an_image_ends_the_game(project):
    project.write({"end.png": png(33, (320, 200))})
    lumps = build(project, items(f"{A}, end: end.png"), a=room())
    picture = dict(lumps)[rows(lumps)["MAP01"]["endpic"].strip('"')]
    assert set(wads.read_picture(picture)[0].ravel()) == {33}


def test_a_new_title_gets_a_new_picture(project):
    for script in (("UMAPINFO", b'map MAP01 { levelname = "Old" }'), ("MAPINFO", b'map 1 "Old"')):
        entry = [*room(), ("CWILV00", noise(1)), script]
        lines = items(f"{A}, title: OLD", f"{A}, title: New")
        found = dict(build(project, lines, a=entry))
        assert found["CWILV00"] == noise(1) != found["CWILV01"]


def test_an_entrys_files_and_keys_work_as_on_a_source(project):
    entries = {
        "a": [*room(floor="TILE", ceiling="FLOOR1"), *flats(TILE=1, FLOOR1=7), ("ANIMATED", b"\1")],
        "b": [("D_RUNNIN", song(2)), *flats(TILE=2)],
    }
    keys = "exclude: [ANIMATED, FLOOR1], rename: {TILE: MINE}, nodes: always"
    lumps = build(project, items(f"wad: [a.wad, b.wad], {keys}"), **entries)
    found = dict(lumps)
    assert (found["MINE"], found["D_RUNNIN"]) == (wads.flat(2), song(2))
    assert found["SECTORS"][4:20] == b"MINE\0\0\0\0FLOOR1\0\0"
    assert found["BLOCKMAP"] != dict(room())["BLOCKMAP"]
    assert (names(lumps).count("MINE"), "FLOOR1" in found, project.rules()) == (1, False, [])


def test_options_belong_to_one_level_and_a_song_takes_its_own(project):
    midi = b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\0\0\x0c\0\x90\x3c\x64\x60\x80\x3c\0\0\xff\x2f\0"
    project.write({"s.mid": midi})
    first = f"{A}, options: {{'maps/*': {{nodes: always}}}}, music: {{file: s.mid, format: keep}}"
    lumps = build(project, items(first, f"{A}, music: s.mid"), target="vanilla", a=room())
    rebuilt, kept = (data for name, data in lumps if name == "BLOCKMAP")
    assert kept == dict(room())["BLOCKMAP"] != rebuilt
    assert (dict(lumps)["D_RUNNIN"], dict(lumps)["D_STALKS"][:3]) == (midi, b"MUS")


@pytest.mark.parametrize(
    "script", [("DEHACKED", b"Thing 141\nID # = 5555\n"), ("DECORATE", b"actor A : B 5555 {}")]
)
def test_a_thing_of_the_entrys_own_needs_take(project, script):
    entry = [*room(things=[(99, 99, 0, 5555)]), script]
    [problem] = errors_of(build, project, items(A), a=entry)
    assert (problem.rule, f"`take: [{script[0]}]`" in problem.fix) == ("lost-thing", True)
    assert script in build(project, items(f"{A}, take: [{script[0]}]", A))
    assert script not in build(project, items(f"{A}, exclude: [{script[0]}]"))


@pytest.mark.parametrize(
    ("head", "entry", "slot", "words"),
    [
        ("complevel: boom", room("MAP30", things=[(9, 9, 0, 89)]), "MAP01", "will not telefrag"),
        ("complevel: mbf21", room("MAP30", things=[(9, 9, 0, 89)]), "MAP01", ""),
        ("complevel: boom", with_line(97), "MAP30", "will telefrag"),
        ("complevel: boom", room(), "MAP30", ""),
    ],
)
def test_a_change_to_telefrags_is_told(project, head, entry, slot, words):
    build(project, items(f"{A}, slot: {slot}"), head=head, a=entry)
    assert [words in each for each in said(project, "telefrag-changed")] == [True] * bool(words)


def test_zdoom_keeps_the_telefrags_and_the_projects_defaults_with_each_map(project):
    project.write({"z.txt": "defaultmap\n{\n  nojump // ours\n}\n"})
    entries = {"a": room("MAP30"), "b": [*room(), ("ZMAPINFO", b'map MAP01 "B" { cluster = 5 }')]}
    lines, head = items(A, "wad: b.wad, story: Fin"), "sources: [lumps: {ZMAPINFO: z.txt}]"
    lumps = build(project, lines, target="zdoom", head=head, **entries)
    _, theirs, made = (" ".join(x.decode().split()) for name, x in lumps if name == "ZMAPINFO")
    assert theirs.startswith('defaultmap { nojump } map MAP02 "B"')
    assert made.startswith("defaultmap { nojump } map MAP01")
    assert "allowmonstertelefrags" in made
    number = re.findall(r"cluster = (\d+)", theirs)[-1]
    assert f'cluster {number} {{ exittext = "Fin"' in made


@pytest.mark.parametrize(
    "script",
    [
        b'cluster 1 { exittext = "One", "Two" flat = "TILE" } map MAP01 "A" { cluster = 1 }',
        b'map MAP01 "A"\ncluster 1\nclusterdef 1\nflat "TILE"\nexittext "One\\nTwo"',
    ],
)
def test_the_story_of_an_entrys_cluster_follows_it(project, script):
    lumps = build(
        project, items(A), target="zdoom", a=[*room(), ("MAPINFO", script), *flats(TILE=1)]
    )
    assert (story(lumps, "MAP01"), dict(lumps)["TILE"]) == (["One", "Two"], wads.flat(1))
    assert b'exittext = "One", "Two"\n    flat = "TILE"' in dict(lumps)["MAPINFO"]


def test_an_entrys_blocks_keep_the_song_and_title_that_they_look_up(project):
    block = b'map MAP01 lookup "HUSTR_1" { next = "MAP09" music = "$MUSIC_RUNNIN" }'
    entry = [*room(), ("ZMAPINFO", block), ("MAPINFO", block), ("D_RUNNIN", song(1))]
    entry.append(("DEHACKED", b"[STRINGS]\nHUSTR_1 = Mill\n"))
    other = [*room(), ("D_RUNNIN", song(2))]
    lumps = build(project, items("wad: b.wad", A, "wad: b.wad"), target="zdoom", a=entry, b=other)
    for name in ("ZMAPINFO", "MAPINFO"):
        text = next(data for each, data in lumps if each == name).decode()
        assert re.match(r'map MAP02 "Mill" .* next = "MAP03"', text)
        assert dict(lumps)[re.findall(r'music = "(.*?)"', text)[-1]] == song(1)


def test_a_secret_level_behind_no_secret_exit_is_told(project):
    build(project, items(f"{A}, secret: MAP31", f"{A}, slot: MAP31"), a=room())
    assert said(project, "unreachable-map") == ["MAP01 has no secret exit to lead to MAP31"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{A}, slot: MAP01", "given twice"),
        (f"{A}, end: cast, next: MAP01", "has no `next`"),
        (f"{A}, end: NONE", "no picture has that name"),
        (f"{A}, end: bunny", "needs PFUB2"),
        (f"{A}, end: gone.png", "there is no"),
        (f"{A}, story: text/gone.txt", "there is no"),
        (f"{A}, story: text/gone", "there is no"),
        (f"{A}, music: {{format: keep}}", "for no file"),
        (f"{A}, rename: {{MAP01: MAP05}}", "`rename` has the map"),
        (f"{A}, options: {{none: {{nodes: always}}}}", "matches nothing"),
        ("wad: [a.wad, gone.wad]", "there is no"),
        ("nodes: always", "but no `wad`"),
    ],
)
def test_a_bad_item_is_refused_at_its_line(project, line, words):
    [found] = errors_of(build, project, items(f"{A}, slot: MAP01", line), a=room())
    assert (words in found.what, found.where[-14:]) == (True, "wadpipe.yaml:3")


@pytest.mark.parametrize(
    ("levels", "is_valid"),
    [
        ("[{}, {slot: MAP31, wad: [a, b], nodes: always, music: {file: c, format: keep}}]", True),
        ("[{wad: a, episode: A, story: B, end: cast, exclude: C, rename: {D: E}}]", True),
        ("{MAP01: {wad: a, options: {'maps/*': {nodes: never}}}, MAP02: {}}", True),
        ("{MAP01: {slot: MAP02}}", False),
        ("[{wad: a, nodes: often}]", False),
        ("[a.wad]", False),
    ],
)
def test_editors_and_the_reader_take_the_same_levels(levels, is_valid):
    text, validator = f"levels: {levels}", jsonschema.Draft7Validator(json_schema())
    assert validator.is_valid(yaml.safe_load(text)) == is_valid == (not parse_recipe(text, "r")[1])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("end: TITLEPIC", "par: 1", ("end MAP32", "end")),
        ("next: MAP03", "par: 1", ("MAP03 MAP32", "MAP03 MAP03")),
        ("par: 1", "next: MAP03", ("MAP03 MAP32", "MAP03 MAP03")),
        ("par: 1", "end: TITLEPIC", ("end MAP32", "end")),
        ("next: MAP31", "par: 1", ("MAP02 MAP32", "MAP02 MAP02")),
    ],
)
def test_secret_levels_lead_where_their_hider_does(project, first, second, expected):
    project.write({"art.wad": [("TITLEPIC", noise(1))]})
    lines = f"{A}, slot: MAP32", f"{A}, secret: MAP31, {first}", f"{A}, slot: MAP31, {second}", A, A
    lumps = build(project, items(*lines), head="sources: [wad: art.wad]", a=with_line(51))
    assert (exits(lumps)["MAP31"], exits(lumps)["MAP32"]) == expected
    assert ("endpic" in rows(lumps)["MAP32"]) == (expected[1] == "end")


@pytest.mark.parametrize(("own", "told"), [("par: 1", "Finale"), ("story: Mine", "Mine")])
def test_the_last_story_comes_after_the_secret_levels(project, own, told):
    lines = f"{A}, story: Finale, secret: MAP31", f"{A}, slot: MAP31, {own}", f"{A}, slot: MAP32"
    lumps = build(project, items(*lines), a=with_line(51))
    assert [story(lumps, x) for x in ("MAP01", "MAP31", "MAP32")] == [["Finale"], [told], [told]]


def test_below_boom_the_story_of_map15_needs_its_secret_exit(project):
    build(project, items(f"{A}, slot: MAP15, story: Half"), target="limit-removing", a=room())
    assert "MAP15's story by its normal exit" in said(project, "port-only")[0]


@pytest.mark.parametrize("script", [[], [("ZMAPINFO", b'map MAP01 "A" { }')]])
@pytest.mark.parametrize(("text", "written"), [("Lookup", "Lookup "), ("$5", " $5")])
def test_zdoom_takes_no_text_for_the_name_of_a_string(project, script, text, written):
    keys = ", ".join(f"{key}: {text}" for key in ("title", "author", "story", "episode"))
    lumps = build(project, items(f"{A}, {keys}"), target="zdoom", a=[*room(), *script])
    found = b"".join(data for name, data in lumps if name == "ZMAPINFO").decode()
    for key in ("map MAP01", "author =", "exittext =", "name ="):
        assert f'{key} "{written}"' in found
    assert f'"{text}"' not in found


def test_a_boss_action_that_costs_the_zmapinfo_is_told(project):
    entry = [*room(), ("UMAPINFO", b"map MAP01 { bossaction = Fatso, 62, 5 }")]
    lumps = build(project, items(A, "wad: b.wad"), target="zdoom", a=entry, b=room("MAP30"))
    [warning] = said(project, "skipped-script")
    assert ("ZMAPINFO" in names(lumps), warning.endswith("actions of MAP01")) == (False, True)


def test_a_slots_name_starts_no_episode(project):
    lumps = build(
        project, items(f"{A}, episode: One", f"{A}, slot: ROOM1"), target="zdoom", a=room()
    )
    assert re.findall(rb"episode (\w+)", dict(lumps)["ZMAPINFO"]) == [b"MAP01"]


def test_an_episodes_name_gets_lettering_that_fits_the_menu(project):
    for length in range(8, 34, 3):
        lumps = build(project, items(f"{A}, episode: {'n' * length}"), a=room())
        width, height = struct.unpack_from("<2h", dict(lumps)["M_EPI1"])
        assert (width <= 272, height <= 20, project.rules()) == (True, True, [])
    build(project, items(f"{A}, episode: {'word ' * 40}"), a=room())
    assert project.rules() == ["title-changed"]


def with_mapinfo(project, text, *lines, **entries):
    """The project's own ZMAPINFO as it comes out, and then the others."""
    project.write({"z.txt": text})
    head = "sources: [lumps: {ZMAPINFO: z.txt}]"
    lumps = build(project, items(*lines), target="zdoom", head=head, **{"a": room()} | entries)
    return [" ".join(data.decode().split()) for name, data in lumps if name == "ZMAPINFO"]


@pytest.mark.parametrize(
    "choice",
    [
        'map MAP01 "A" { cluster = 1 } map MAP02 "B" { cluster = 1 } map MAP03 "C" { cluster = 1 }',
        'defaultmap { cluster = 1 } map MAP01 "A" { }',
    ],
)
def test_the_projects_clusters_stay_unless_a_story_needs_its_own(project, choice):
    text = f"cluster 1 {{ hub }} {choice}"
    found = " ".join(with_mapinfo(project, text, A, A, A))
    assert set(re.findall(r"cluster = (\d+)", found)) == {"1"}
    assert (re.findall(r"noclustertext|THE END", found), project.rules()) == ([], [])
    found = " ".join(with_mapinfo(project, text, A, f"{A}, story: Hm", A))
    assert set(re.findall(r"cluster = (\d+)", found)) == {"1", "7002"}
    assert "takes MAP02 out of cluster 1" in said(project, "left-out")[0]


def test_the_projects_block_keeps_its_title_and_its_ending(project):
    text = 'intermission Mine { } map MAP01 "One" { next = endsequence, "Mine" }'
    ours = with_mapinfo(project, text, A)[0]
    assert ("titlepatch" in ours, ours.count("next")) == (False, 1)
    assert 'titlepatch = "CWILV00"' in with_mapinfo(project, text, f"{A}, title: New")[0]
    assert 'next = "MAP02"' in with_mapinfo(project, text, A, A)[0]


@pytest.mark.parametrize(
    ("slots", "start"),
    [("MAP05 MAP06", ["MAP05"]), ("MAP07 MAP01", ["MAP07"]), ("MAP01 MAP07", [])],
)
def test_new_game_starts_at_the_lists_first_level(project, slots, start):
    lines = items(*(f"{A}, slot: {slot}" for slot in slots.split()))
    lumps = build(project, lines, target="zdoom", a=room())
    assert [slot for slot, row in rows(lumps).items() if "episode" in row] == start
    assert re.findall(r"episode (\w+)", dict(lumps)["ZMAPINFO"].decode()) == start
    assert project.rules() == []


def test_a_taken_episode_that_skips_the_first_level_is_told(project):
    script = b'clearepisodes\nepisode MAP01 { name = "Solo" }\nmap MAP01 "Mine" { }'
    entry = [*room(), ("ZMAPINFO", script)]
    build(project, items(A, "wad: b.wad"), target="zdoom", a=room(), b=entry)
    [fix] = (each.fix for each in project.result.diagnostics if each.rule == "left-out")
    assert ("take" in fix, "own block of ZMAPINFO came along" in fix) == (False, True)
    build(project, items(A, "wad: b.wad, take: ZMAPINFO"), target="zdoom")
    assert said(project, "unreachable-map") == ["no exit or episode leads to MAP01"]


@pytest.mark.parametrize(
    "script",
    [
        ("UMAPINFO", b'map MAP01 { endgame = true intertext = "Bye" }'),
        ("ZMAPINFO", b'cluster 9 { exittext = "Bye" } map 1 "A" { next = "EndGameC" cluster = 9 }'),
    ],
)
def test_an_entrys_farewell_is_shown_only_at_the_end(project, script):
    lumps = build(project, items(A, A), target="zdoom", a=[*room(), script])
    assert ("intertext" in rows(lumps)["MAP01"], story(lumps, "MAP02")) == (False, ["Bye"])
    assert "MAP01 leaves out the story that ended its own WAD" in said(project, "left-out")


def test_a_secret_exit_into_the_iwad_is_told(project):
    build(project, items(f"{A}, slot: MAP02, secret: MAP01"), a=with_line(51))
    assert said(project, "exit-to-iwad") == ["MAP02's secret exit leads to the game's own MAP01"]


@pytest.mark.parametrize(
    ("name", "text", "other", "is_same"),
    [
        ("DEHACKED", "Thing 141\nID # = 5555\n", "Thing 142\nID # = 5555\n", False),
        ("DEHACKED", "Thing 141\nID # = 5555\n", "Thing 141\nID # = 5555\nSpeed = 9\n", False),
        ("DEHACKED", "Thing 141\nID # = 5555\n", "# mine\nThing 141 (A)\nid # = 5555\n", True),
        ("DECORATE", "actor A 5555 {}", "actor A 5555 { Health 9 }", False),
        ("DECORATE", "actor A 5555 {}", "ACTOR a 5555 // mine\n{\n}", True),
    ],
)
def test_two_entries_share_a_things_number_only_for_one_thing(project, name, text, other, is_same):
    level = room(things=[(99, 99, 0, 5555)])
    entries = {"a": [*level, (name, text.encode())], "b": [*level, (name, other.encode())]}
    lines = items(f"{A}, take: {name}", "wad: b.wad")
    if not is_same:
        [problem] = errors_of(build, project, lines, **entries)
        assert (problem.rule, problem.what[:5]) == ("lost-thing", "MAP02")
        lines[1] = f"- {{wad: b.wad, exclude: {name}}}"
    assert (name, text.encode()) in build(project, lines, **entries)


def test_a_storys_file_needs_no_suffix(project):
    project.write({"text/two": "Words"})
    lumps = build(project, items(f"{A}, story: text/two", f"{A}, story: See a/b.txt."), a=room())
    assert (story(lumps, "MAP01"), story(lumps, "MAP02")) == (["Words"], ["See a/b.txt."])


def test_only_whole_screens_are_offered_as_endings(project):
    project.write({"a.wad": [*room()], "art.wad": [("NOPE1", noise(1))]})
    project.write({"nope2.png": png(33, (320, 200))})
    head = "sources: [wad: art.wad, graphics: nope2.png]"
    [problem] = errors_of(build, project, items(f"{A}, end: NOPE"), head=head)
    assert ("NOPE1" in problem.fix, "NOPE2" in problem.fix) == (False, True)


def test_a_sky_that_is_spelled_like_a_key_is_no_key():
    assert named_files(b'map MAP01 "A"\nsky1 SKY2 0\nsky2 SKY1 0.5', "MAPINFO") == ["SKY2", "SKY1"]


def test_an_entrys_story_that_loses_to_the_projects_cluster_is_told(project):
    script = b'cluster 9 { exittext = "Hm" } map MAP01 "A" { cluster = 9 }'
    text = "cluster 1 { hub } defaultmap { cluster = 1 }"
    with_mapinfo(project, text, "wad: b.wad", A, b=[*room(), ("ZMAPINFO", script)])
    assert "ZDoom may not show the entry's story after MAP01" in said(project, "left-out")
