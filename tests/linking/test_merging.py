import json
import struct

import numpy as np
import pytest

from support import wads
from support.cli import wadpipe as command
from support.projects import (
    GAME,
    GAME_FLATS,
    GAME_SPRITES,
    GAME_TEXTURES,
    errors_of,
    flat_png,
    names,
    noise,
    png,
    wav,
    whole,
)
from support.scenes import animated, flats, pack, read_animated, read_switches, switches, wall_of


def sprites(**lumps):
    return wads.ranged("SS", lumps.items())


def sprites_of(lumps, marker="SS"):
    return dict(wads.between(lumps, f"{marker}_START", f"{marker}_END"))


def flats_of(lumps, start="FF_START"):
    return wads.between(lumps, start, "F_END")


@pytest.mark.parametrize(("policy", "winner"), [("last", 2), ("first", 1)])
def test_a_conflict_has_one_winner_and_names_both(project, policy, winner):
    lumps = project.merge(flats(GOO=1, SAME=5), flats(GOO=2, SAME=5), conflicts=policy)
    assert flats_of(lumps) == [("GOO", wads.flat(winner)), ("SAME", wads.flat(5))]
    [found] = project.result.diagnostics
    assert "a.wad (GOO)" in found.what
    assert "b.wad (GOO)" in found.what
    assert [row.name for row in project.result.report.dropped] == ["GOO"]


def test_the_error_policy_stops_only_at_real_conflicts(project):
    project.merge(flats(GOO=1, FLOOR1=9), flats(GOO=1, FLOOR1=200), conflicts="error")
    problems = errors_of(project.merge, flats(A=1, B=1), flats(A=2, B=2), conflicts="error")
    assert [each.rule for each in problems] == ["conflict"] * 2


def test_what_a_wad_copied_from_the_iwad_overrides_nothing(project):
    first = pack({"WALL1": whole("MINE")}, MINE=9) + flats(NUKAGE2=9) + sprites(BAR1A0=noise(9))
    assert project.merge(first, GAME, conflicts="error") == project.merge(first)


def test_an_animation_is_inherited_only_as_a_whole(project):
    lumps = project.merge(
        flats(NUKAGE2=9), flats(NUKAGE1=201, NUKAGE2=202, NUKAGE3=8), conflicts="last"
    )
    assert [data[0] for _, data in flats_of(lumps)] == [201, 202, 8]


def test_a_patch_encoded_differently_is_still_the_iwads(project):
    lump = bytearray(dict(GAME)["P1"])
    lump[4], lump[-2] = 9, lump[-2] ^ 1  # an offset and a pad byte
    assert project.merge(wads.ranged("PP", [("P1", bytes(lump))])) == []


@pytest.mark.parametrize("policy", ["last", "first", "error", "rename"])
def test_two_packs_keep_their_pixels_though_their_patches_share_a_name(project, policy):
    packs = [pack({f"T{seed}": whole("PATCH")}, PATCH=seed) for seed in (11, 12)]
    lumps = project.merge(*packs, conflicts=policy)
    for seed in (11, 12):
        assert np.array_equal(wall_of(GAME + lumps, f"T{seed}"), wads.read_picture(noise(seed))[0])


def test_a_source_that_brings_only_the_patch_retouches_it(project):
    lumps = project.merge(
        pack({"T": whole("PATCH")}, PATCH=11), pack({}, PATCH=12), conflicts="last"
    )
    assert np.array_equal(wall_of(GAME + lumps, "T"), wads.read_picture(noise(12))[0])


def test_a_redefinition_from_old_patches_is_kept(project):
    lumps = project.merge(pack({"WALL1": whole("P2")}), pack({"NEW": whole("P1")}))
    assert wads.read_textures(lumps) == GAME_TEXTURES | {"WALL1": whole("P2"), "NEW": whole("P1")}


def test_a_new_textures_patch_that_repaints_the_game_is_reported(project):
    project.merge(pack({"EXIT": whole("P2")}, P2=9))
    assert project.rules() == ["overrides-iwad-patch"]


def test_a_lump_that_ports_read_cumulatively_is_kept_from_every_source(project):
    sources = [[("DEHACKED", text)] for text in (b"1", b"2", b"1")]
    assert project.merge(*sources, conflicts="error") == [("DEHACKED", b"1"), ("DEHACKED", b"2")]


def test_umapinfo_merges_by_map_and_key(project):
    first = b'map MAP01 {levelname="a // b" /* x */ bossaction=A,1,2 bossaction=B,3,4 partime=1}'
    second = b'MAP map01 { PARTIME = 2 }\nMAP MAP02 { intertext = "x",\n "y" }'
    assert project.merge([("UMAPINFO", first)]) == [("UMAPINFO", first)]
    [(_, text)] = project.merge([("UMAPINFO", first)], [("UMAPINFO", second)])
    assert " ".join(text.decode().split()) == (
        'MAP MAP01 { levelname = "a // b" bossaction = A, 1, 2 bossaction = B, 3, 4 partime = 2 } '
        'MAP MAP02 { intertext = "x", "y" }'
    )


def test_replacing_the_first_half_of_a_pair_mirrors_the_second(project):
    found = sprites_of(project.merge(sprites(TROOA2=noise(9))))
    assert sorted(found) == ["TROOA2", "TROOA8"]
    rows, offset = wads.read_picture(found["TROOA8"])
    assert np.array_equal(rows, wads.read_picture(GAME_SPRITES["TROOA2A8"])[0][:, ::-1])
    assert offset == (3, 7)
    assert [row.name for row in project.result.report.borrowed] == ["TROOA8"]


@pytest.mark.parametrize(
    ("mine", "expected"),
    [
        ("TROOA8", "TROOA1 TROOA2 TROOA3A7 TROOA4A6 TROOA5 TROOA8 BAR1A0"),
        ("TROOA0", "TROOA0 BAR1A0"),
        ("TROOA8A2", "TROOA1 TROOA8A2 TROOA3A7 TROOA4A6 TROOA5 BAR1A0"),
        ("BAR1A3", " ".join([*list(GAME_SPRITES)[:5], *(f"BAR1A{r}" for r in range(1, 9))])),
    ],
)
def test_a_complete_range_gives_each_rotation_one_lump(project, mine, expected):
    found = sprites_of(project.merge(sprites(**{mine: noise(9)}), ranges=None), "S")
    assert sorted(found) == sorted(expected.split())
    assert found[mine] == noise(9)


def test_sprites_conflict_by_rotation_not_by_name(project):
    sources = sprites(POSSA0=noise(1)), sprites(POSSA1=noise(2))
    assert list(sprites_of(project.merge(*sources, conflicts="first"))) == ["POSSA0"]
    assert len(sprites_of(project.merge(*sources, conflicts="last"))) == 8
    assert errors_of(project.merge, *sources, conflicts="rename")[0].rule == "unrenamable"
    assert len(sprites_of(project.merge(*sources, conflicts="rename", allow=["unrenamable"]))) == 8


def test_a_replaced_sprite_stays_for_the_texture_that_uses_it(project):
    mod = pack({"IMP": whole("TROOA1")}) + sprites(TROOA0=noise(9))
    lumps = project.merge(mod, type="iwad", ranges=None)
    assert ("TROOA1", GAME_SPRITES["TROOA1"]) in wads.between(lumps, "P_START", "P_END")


@pytest.mark.parametrize("mine", [["NUKAGE1"], ["NUKAGE2"], ["NUKAGE3"], ["NUKAGE1", "NUKAGE3"]])
def test_a_touched_animation_comes_whole_and_in_order(project, mine):
    project.write({f"flats/{name}.png": flat_png(9) for name in [*mine, "ZED"]})
    expected = [(n, wads.flat(9) if n in mine else GAME_FLATS[n]) for n in list(GAME_FLATS)[1:4]]
    assert flats_of(project.build()) == [*expected, ("ZED", wads.flat(9))]


def test_added_frames_join_their_cycle_in_a_complete_range(project):
    longer = flats(NEW=1, NUKAGE1=2, NUKAGEX=3, NUKAGE2=4, NUKAGE3=5)
    lumps = project.merge(longer, flats(LATER=6), ranges=None)
    order = "FLOOR1 NUKAGE1 NUKAGEX NUKAGE2 NUKAGE3 CEIL1 F_SKY1 NEW LATER"
    assert names(flats_of(lumps, "F_START")) == order.split()
    assert "S_START" not in names(lumps)


def test_frames_from_several_sources_come_together_with_no_iwad(project):
    lumps = project.merge(flats(NUKAGE3=3, A=9), flats(NUKAGE1=1, B=9), flats(NUKAGE2=2), iwad=None)
    assert names(flats_of(lumps)) == ["A", "NUKAGE1", "NUKAGE2", "NUKAGE3", "B"]


def test_complete_ranges_need_a_game(project):
    [problem] = errors_of(project.merge, flats(A=1), iwad=None, ranges="complete")
    assert problem.rule == "needs-iwad"


def test_an_iwad_is_the_game_with_the_mod_folded_in(project):
    mod = [("TITLEPIC", noise(9)), *flats(NEW=1), *wads.room("MAP02")]
    lumps = project.merge(mod, type="iwad", ranges=None)
    assert project.output.read_bytes()[:4] == b"IWAD"
    assert {*lumps} >= {*GAME, *mod[:1], ("NEW", wads.flat(1))} - {
        ("TITLEPIC", dict(GAME)["TITLEPIC"])
    }
    assert names(lumps).count("TITLEPIC") == 1


def test_animated_and_switches_merge_with_the_defaults(project):
    first = flats(A1=1, A2=2) + animated((0, "A1", "A2", 4))
    second = pack({"ON": whole("P1"), "OFF": whole("P2")}) + switches(("OFF", "ON"))
    second += flats(B1=1, B2=2) + animated((0, "B1", "B2", 8), (0, "NUKAGE1", "NUKAGE3", 2))
    assert dict(project.merge(first, target="boom"))["ANIMATED"] == dict(first)["ANIMATED"]
    lumps = project.merge(first, second, target="boom")
    rows = read_animated(lumps)
    assert len(rows) == 24
    assert {(0, "A1", "A2", 4), (0, "B1", "B2", 8), (0, "NUKAGE1", "NUKAGE3", 2)} < set(rows)
    assert ("OFF", "ON") in read_switches(lumps)


def test_a_recipe_can_animate_and_add_switches_from_boom_up(project):
    project.write({f"flats/{name}.png": flat_png(1) for name in "abcd"})
    project.write({"textures/on.png": png(1), "textures/off.png": png(2)})
    recipe = "sources: [{folder: .}]\nanimations: [{flat: [D, FLOOR1, A], tics: 3}]"
    recipe += "\nswitches: [[OFF, ON]]"
    lumps = project.build(recipe, target="boom")
    assert names(flats_of(lumps)) == ["B", "C", "D", "FLOOR1", "A"]
    assert struct.pack("<B9s9si", 0, b"A", b"D", 3) in dict(lumps)["ANIMATED"]
    assert (len(read_animated(lumps)), len(read_switches(lumps))) == (23, 41)
    assert ["target: boom" in each.fix for each in errors_of(project.build)] == [True, True]


def test_vanilla_can_add_frames_between_built_in_ends(project):
    project.write({"flats/extra.png": flat_png(1)})
    recipe = "sources: [{folder: .}]\nanimations: [{flat: [NUKAGE1, EXTRA, NUKAGE3]}]"
    assert names(project.build(recipe)) == ["FF_START", "NUKAGE1", "EXTRA", "NUKAGE3", "F_END"]


def test_only_brings_patches_and_whole_animations(project):
    source = [*pack({"BRICK": whole("PB"), "METAL": whole("PM")}, PB=1, PM=2), ("CREDITS", b"x")]
    source += flats(A1=1, A2=2, A3=3, B1=4, B2=5) + animated((0, "A1", "A3", 8), (0, "B1", "B2", 8))
    project.write({"a.wad": source})
    lumps = project.build("sources: [{wad: a.wad, only: [textures/BRI*, a2]}]", target="boom")
    assert (
        " ".join(names(lumps))
        == "TEXTURE1 PNAMES ANIMATED PP_START PB PP_END FF_START A1 A2 A3 F_END"
    )
    assert [row[1] for row in read_animated(lumps)[22:]] == ["A1"]
    assert names(project.build("sources: [{wad: a.wad, only: lumps/CREDITS}]")) == ["CREDITS"]
    assert "ANIMATED" not in names(project.build("sources: [{wad: a.wad, exclude: ANIMATED}]"))
    assert "BRICK" in errors_of(project.build, "sources: [{wad: a.wad, only: BRIKC}]")[0].fix


def test_the_rename_key_makes_references_follow(project):
    source = wads.room("MAP01", "X", "X") + pack({"X": whole("PX")}, PX=1) + flats(X=1)
    source += [("D_RUNNIN", b"MUS\x1a"), ("CWILV00", noise(2))]
    source[11:11] = [("GL_MAP01", b""), ("GL_VERT", b"v")]
    project.write({"a.wad": source})
    renames = "{MAP01: MAP07, textures/X: WALL, flats/X: FLOOR, PX: PATCH}"
    lumps = project.build(f"sources: [{{wad: a.wad, rename: {renames}}}]")
    assert lumps[:13] == [
        *wads.room("MAP07", "WALL", "FLOOR"),
        ("GL_MAP07", b""),
        ("GL_VERT", b"v"),
    ]
    assert wads.read_textures(lumps)["WALL"] == whole("PATCH")
    assert {"D_SHAWN", "CWILV06", "PATCH", "FLOOR"} < set(names(lumps))
    [problem] = errors_of(project.build, "sources: [{wad: a.wad, rename: {X: Y}}]")
    assert "textures/X" in problem.fix


def test_a_partial_map_is_completed(project):
    things = struct.pack("<5h", 9, 9, 0, 1, 7)
    part = [("MAP01", b""), ("THINGS", things)]
    assert project.merge(part) == wads.room("MAP01", "WALL1", "FLOOR1", "CEIL1", THINGS=things)
    assert project.merge(wads.room(), part, conflicts="error") == wads.room(THINGS=things)
    assert errors_of(project.merge, part, iwad=None)[0].rule == "partial-map"


def test_the_report_is_on_the_terminal_and_in_json(project):
    project.write({"a.wad": flats(GOO=1, FLOOR1=3, CEIL1=204), "b.wad": flats(GOO=2)})
    args = [
        "merge",
        "a.wad",
        "b.wad",
        "-o",
        "o.wad",
        "--iwad",
        "game",
        "--no-check",
        "--conflicts",
        "rename",
    ]
    report = json.loads(command(*args, "--json", cwd=project.folder).stdout)
    [renamed] = report["renamed"]
    assert (renamed["old"], renamed["source"]) == ("GOO", "b.wad")
    assert {
        "kind": "flats",
        "name": "FLOOR1",
        "origin": "a.wad (FLOOR1)",
        "overrides": ["game.wad (FLOOR1)"],
    } in report["resources"]
    assert [row["name"] for row in report["dropped"]] == ["CEIL1"]
    text = command(*args, cwd=project.folder).stdout
    assert all(word in text for word in (renamed["new"], "CEIL1", "overrides game.wad: FLOOR1"))


@pytest.mark.parametrize("output", ["a.wad", "./x/../a.wad", "game.wad"])
def test_an_input_is_never_the_output(project, output):
    project.write({"a.wad": flats(A=1)})
    before = [path.read_bytes() for path in sorted(project.folder.glob("*.wad"))]
    run = command(
        "merge",
        "a.wad",
        "--iwad",
        "game.wad",
        "--no-check",
        "-o",
        output,
        cwd=project.folder,
        status=1,
    )
    assert "output-is-input" in run.stderr
    assert [path.read_bytes() for path in sorted(project.folder.glob("*.wad"))] == before


def test_a_lump_in_a_range_of_its_own_goes_by_its_kind(project):
    project.write({"a.wad": [("DSLOOSE", wav()), *wads.ranged("DS", [("DSBANG", wav())])]})
    keys = "only: [sounds/DSBANG], rename: {sounds/DSBANG: DSPOP}"
    lumps = project.build(f"target: zdoom\nsources: [{{wad: a.wad, {keys}}}]")
    assert names(lumps) == ["DS_START", "DSPOP", "DS_END"]
