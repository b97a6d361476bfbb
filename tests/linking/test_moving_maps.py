"""A map that moves takes along what belongs to it or to its slot."""

import struct

import pytest

import wadpipe
from support import engine, judges, levels, wads
from support.projects import GAME, noise, whole
from support.scenes import pack, wall_of

BOOM = {"conflicts": "rename", "target": "boom"}
MANCUBUS = (256, 256, 0, 67)


def level(slot, mark=0, special=0, **parts):
    """A room that differs from others by `mark`, whose first line has this special."""
    lines = [struct.pack("<7h", i, (i + 1) % 4, 1, special * (not i), 0, i, -1) for i in range(4)]
    things = [(mark + 99, 99, 0, 2014), *parts.pop("things", ())]
    return wads.room(slot, things=things, LINEDEFS=b"".join(lines), **parts)


def text(lumps, name):
    return " ".join(b" ".join(data for each, data in lumps if each == name).decode().split())


def test_rows_and_demos_follow_and_other_maps_exits_too(project):
    rows = [
        ("UMAPINFO", b'MAP MAP09 { next = "MAP02" }'),
        ("MUSINFO", b"MAP02\n1 D_B"),
        ("DEHACKED", b"[STRINGS]\nHUSTR_2 = Pit\n\n[PARS]\npar 2 45\n"),
        ("DEMO1", engine.demo(engine.IDLE, level=2)),
    ]
    lumps = project.merge(level("MAP02"), level("MAP02", 1) + level("MAP09") + rows, **BOOM)
    assert text(lumps, "UMAPINFO") == 'MAP MAP09 { next = "MAP03" }'
    assert text(lumps, "MUSINFO") == "MAP03 1 D_B"
    assert text(lumps, "DEHACKED").endswith("[PARS] par 3 45 [STRINGS] HUSTR_3 = Pit")
    assert dict(lumps)["DEMO1"] == engine.demo(engine.IDLE, level=3)
    assert project.rules() == []


def test_entries_keep_their_order_and_one_clear_spares_both_sources_episodes(project):
    def entries(name, *slots):
        episodes = [f'episode = "{name}{n}", "{name}", "k"' for n in range(len(slots))]
        episodes[0] = f"episode = clear {episodes[0]}"
        blocks = (f"MAP {slot} {{ {x} }}" for slot, x in zip(slots, episodes, strict=True))
        return [("UMAPINFO", " ".join(blocks).encode())]

    second = level("MAP01", 1) + level("MAP05") + entries("B", "MAP01", "MAP05")
    info = text(project.merge(level("MAP01") + entries("A", "MAP01"), second, **BOOM), "UMAPINFO")
    assert info.count("clear") == 1
    assert sorted(["clear", "A0", "B0", "B1"], key=info.index) == ["clear", "A0", "B0", "B1"]


def test_a_sources_rows_do_not_name_a_stranger_that_moves_in(project):
    names = ("DEHACKED", b"[STRINGS]\nHUSTR_1 = Mine\nHUSTR_2 = Never made\n")
    lumps = project.merge([*level("MAP01"), names], level("MAP01", 1), **BOOM)
    assert (text(lumps, "DEHACKED"), project.rules()) == ("[STRINGS] HUSTR_1 = Mine", ["conflict"])


def test_a_secret_exit_follows_its_map(project):
    second = level("MAP15", 1, special=51) + level("MAP31", 1)
    sources = level("MAP15", special=51) + level("MAP31"), second
    assert text(project.merge(*sources, **BOOM), "UMAPINFO").startswith(
        'MAP MAP16 { nextsecret = "MAP32" }'
    )
    project.merge(*sources, conflicts="rename")
    assert project.rules() == ["exit-changed"]


def test_an_entry_that_wadpipe_writes_keeps_its_slots_exits(project):
    project.write({"a.wad": level("MAP01", special=51) + level("MAP02")})
    lumps = project.build("""
        wadpipe: 1
        target: boom
        sources: [{wad: a.wad, rename: {MAP01: MAP15, MAP02: MAP31}}]
    """)
    assert text(lumps, "UMAPINFO") == (
        'MAP MAP15 { skytexture = "SKY1" nextsecret = "MAP31" } '
        'MAP MAP31 { skytexture = "SKY1" next = "MAP16" }'
    )


@pytest.mark.parametrize(("exit", "rules"), [("MAP02", ["unreachable-map"]), ("MAP33", [])])
def test_a_slot_that_nothing_leads_to_gets_a_warning(project, exit, rules):
    info = ("UMAPINFO", b'MAP MAP01 { next = "%b" }' % exit.encode())
    project.write({"a.wad": [*level("MAP01"), info], "b.wad": level("MAP04")})
    project.build("""
        wadpipe: 1
        target: boom
        sources: [{wad: a.wad}, {wad: b.wad, rename: {MAP04: MAP33}}]
    """)
    assert project.rules() == rules


def test_a_map_that_takes_a_boss_slot_gains_nothing(project):
    sector = struct.pack("<2h8s8s3h", 0, 128, b"FLOOR1", b"CEIL1", 255, 0, 666)
    sources = level("MAP06"), level("MAP06", 1, things=[MANCUBUS], SECTORS=sector)
    assert text(project.merge(*sources, **BOOM), "UMAPINFO") == "MAP MAP07 { bossaction = clear }"
    assert project.rules() == []
    project.merge(*sources, conflicts="rename")
    assert project.rules() == ["boss-changed"]


@pytest.mark.parametrize(("special", "prefix", "size"), [(242, "C", 8704), (260, "P", 65536)])
def test_each_map_keeps_the_table_that_its_line_names(project, special, prefix, size):
    def entry(slot, fill):
        room = level(slot, special=special, walls=["FOG", "WALL1", "WALL1", "WALL1"])
        return room + wads.ranged(prefix, [("FOG", bytes([fill]) * size)])

    lumps = project.merge(entry("MAP01", 1), entry("MAP02", 2), prune=True, **BOOM)
    named = [wads.text8(data[20:28]) for name, data in lumps if name == "SIDEDEFS"]
    assert [dict(lumps)[name][0] for name in named] == [1, 2]


def test_each_map_keeps_the_song_that_its_rows_name(project):
    def entry(slot, song):
        return [*level(slot), ("MUSINFO", f"{slot} 1 D_BOSS".encode()), ("D_BOSS", song)]

    lumps = project.merge(entry("MAP01", b"MUS\x1a1"), entry("MAP02", b"MUS\x1a2"), **BOOM)
    songs = text(lumps, "MUSINFO").split()[2::3]
    assert ([dict(lumps)[x] for x in songs], project.rules()) == ([b"MUS\x1a1", b"MUS\x1a2"], [])


def test_a_slot_plays_its_own_maps_song(project):
    first = [*level("MAP01"), ("D_RUNNIN", b"MUS\x1a1")]
    lumps = project.merge(first, [*level("MAP02"), ("D_RUNNIN", b"MUS\x1a2")], **BOOM)
    assert (dict(lumps)["D_RUNNIN"], project.rules()) == (b"MUS\x1a1", ["conflict"])


@pytest.mark.parametrize("own", [pack({"SKY1": whole("P1")}), pack({}, P5=1)])
def test_below_boom_the_last_sky_wins_and_ports_show_each_maps_own(project, own):
    sources = level("MAP01", ceiling="F_SKY1"), level("MAP02", ceiling="F_SKY1") + own
    lumps = project.merge(*sources, conflicts="rename")
    [warning] = project.result.diagnostics
    assert (warning.rule, warning.what) == ("sky-changed", "MAP01 will show the sky of MAP02")
    words = text(lumps, "UMAPINFO").replace('"', "").split()
    skies = {words[at + 1]: words[at + 5] for at in (0, 7)}
    assert (wall_of(GAME + lumps, skies["MAP01"]) == wall_of(GAME, "SKY1")).all()
    assert (wall_of(GAME + lumps, skies["MAP02"]) == wall_of(GAME, "WALL1")).all()
    assert (wall_of(GAME + lumps, "SKY1") == wall_of(GAME, "WALL1")).all()


def test_a_title_goes_to_a_slot_that_has_no_number_for_one(project):
    project.write({"a.wad": [*level("MAP01"), ("CWILV00", noise(1))]})
    lumps = project.build(
        "{wadpipe: 1, target: boom, sources: [{wad: a.wad, rename: {MAP01: MAP40}}]}"
    )
    assert 'levelpic = "CWILV39"' in text(lumps, "UMAPINFO")
    assert dict(lumps)["CWILV39"] == noise(1)


def test_a_line_that_gives_its_map_by_number_follows_it(project):
    def hexen(slot, mark, leads_to):
        lines = (
            struct.pack("<3H6B2h", i, (i + 1) % 4, 1, 74, leads_to, *[0] * 4, i, -1)
            for i in range(4)
        )
        things = struct.pack("<7h6x", 0, 64 + mark, 256, 0, 0, 1, 7)
        return wads.room(slot, THINGS=things, LINEDEFS=b"".join(lines), BEHAVIOR=b"ACS\0")

    sources = hexen("MAP02", 0, 2), hexen("MAP01", 1, 2) + hexen("MAP02", 2, 1)
    lumps = project.merge(*sources, conflicts="rename", target="zdoom")
    assert [data[7] for name, data in lumps if name == "LINEDEFS"] == [2, 3, 1]


def played(tmp_path, sources, **options):
    paths = [wads.write_wad(tmp_path / f"{at}.wad", lumps) for at, lumps in enumerate(sources)]
    wadpipe.merge(paths, tmp_path / "out.wad", iwad=judges.iwad(), conflicts="rename", **options)
    return tmp_path / "out.wad"


def pen(slot, mark):
    """A mancubus stands between the player and a block with tag 666, which fills the view."""
    level = levels.drawn([*levels.box(0, 0, 512), *levels.box(256, 128, 240, 1, 0)], (64, 256))
    block = struct.pack("<2h8s8s3h", 128, 256, b"FLOOR0_1", b"CEIL1_1", 255, 0, 666)
    things = level["THINGS"] + struct.pack("<5h", 180 + mark, 256, 0, 67, 7)
    return [
        (slot, b""),
        *(level | {"THINGS": things, "SECTORS": level["SECTORS"][:26] + block}).items(),
    ]


def test_in_the_engine_a_moved_map07_still_lowers_its_floor(tmp_path):
    weak = ("DEHACKED", b"Patch File for DeHackEd v3.0\n\nThing 9\nHit points = 1\n")
    out = played(tmp_path, [pen("MAP07", 1), [*pen("MAP07", 0), weak]], target="boom")
    bare = [lump for lump in wads.read_wad(out) if lump[0] != "UMAPINFO"]
    tics = engine.IDLE * 16 + engine.FIRE * 6 + engine.IDLE * 110
    views = []
    for wad, number in [(out, 7), (out, 8), (wads.write_wad(tmp_path / "bare.wad", bare), 8)]:
        run = engine.dsda("-file", wad, tics=tics, level=number, frames=1)
        assert run.ok, run.output
        views.append(run.frame[: len(run.frame) // 4])
    at_home, moved, without_rows = views
    assert (moved != at_home).mean() < 0.05 < 0.2 < (without_rows != at_home).mean()


def test_in_the_engine_a_patch_with_a_moved_name_still_loads(tmp_path):
    head = b"Patch File for DeHackEd v3.0\nDoom version = 19\nPatch format = 6\n\n"
    name = ("DEHACKED", head + b"Text 17 12\nlevel 1: entrywaylevel 1: Pit\n")
    out = played(tmp_path, [level("MAP01"), [*level("MAP01", 1), name]])
    run = engine.chocolate("-file", out, "-dehlump", level=2)
    assert run.ok, run.output
    assert "loaded 1 DEHACKED" in run.output
    assert "warning" not in run.output.partition("DEHACKED")[2].lower()
