"""`affects_play`, held to whether a demo keeps step in dsda-doom."""

import struct
import zipfile
from functools import cache

import pytest

import wadpipe
from support import engine, judges
from support.levels import box, compiled, drawn, loop, write_map
from support.wads import name8, room, solid, texture_lumps, write_wad

# The player runs east through a pad, a platform and a step, firing, while zombies shoot back.
MOVES = bytes([25, 0, 0, 1]) * 350
ROOM, PAD, PLATFORM, STEP = range(4)
TRIGGER = 4  # the pad's west line
THINGS = [(64, 512, 0, 1), (900, 200, 180, 3004), (900, 800, 180, 3004), (700, 100, 90, 3004)]
# The size of each kind of record, and the place and format of its fields.
FIELDS = {
    "THINGS": (10, {"x": (0, "h"), "type": (6, "h"), "flags": (8, "h")}),
    "VERTEXES": (4, {"x": (0, "h")}),
    "LINEDEFS": (14, {"flags": (4, "h"), "special": (6, "h"), "tag": (8, "h")}),
    "SIDEDEFS": (30, {"x": (0, "h"), "lower": (12, "8s"), "middle": (20, "8s")}),
    "SECTORS": (
        26,
        {"floor": (0, "h"), "ceiling": (2, "h"), "flat": (4, "8s"), "roof": (12, "8s")}
        | {"light": (20, "h"), "special": (22, "h"), "tag": (24, "h")},
    ),
}


@cache
def course():
    (west, north, east, south) = box(512, 448, 128, PLATFORM, ROOM)
    step = loop([(640, 576), (768, 576), (768, 448), (640, 448)], STEP, ROOM)[:3]
    lines = [*box(0, 0, 1024), *box(192, 448, 128, PAD, ROOM), west, north, south, *step]
    things = b"".join(struct.pack("<5h", *thing, 7) for thing in THINGS)
    return compiled(drawn([*lines, (*east[:3], STEP)]) | {"THINGS": things})


def put(lump, number, **values):
    """An edit to one record, or with None for its number, to all of them."""

    def edit(level):
        size, fields = FIELDS[lump]
        data = bytearray(level[lump])
        for at in range(0, len(data), size) if number is None else [number * size]:
            for key, value in values.items():
                value = name8(value) if isinstance(value, str) else value
                struct.pack_into(f"<{fields[key][1]}", data, at + fields[key][0], value)
        return level | {lump: bytes(data)}

    return edit


def swap(lump, make):
    return lambda level: level | {lump: make(level[lump])}


def patch(text):
    return lambda level: level | {"DEHACKED": f"Patch File for DeHackEd v3.0\n\n{text}\n".encode()}


def triggered(special):
    return [put("LINEDEFS", TRIGGER, special=special, tag=1), put("SECTORS", PLATFORM, tag=1)]


def without_lines(blockmap):
    blocks = blockmap[4] * blockmap[6]
    return blockmap[:8] + struct.pack(f"<{blocks + 2}h", *[4 + blocks] * blocks, 0, -1)


def onto_pad(level):
    """The platform's sides, and so its floor, are given to the pad."""
    sides = struct.iter_unpack("<28sH", level["SIDEDEFS"])
    data = b"".join(struct.pack("<28sH", x, PAD if n == PLATFORM else n) for x, n in sides)
    return level | {"SIDEDEFS": data}


def mirrored(nodes):
    """The root's children change places."""
    return nodes[:-4] + nodes[-2:] + nodes[-4:-2]


LAMP = struct.pack("<5h", 30, 30, 0, 2028, 7)
HIGH = put("SECTORS", PLATFORM, floor=100)
# For each case: what both maps have, the change, and whether the demo loses step by it.
CASES = {
    "thing moved": ([], put("THINGS", 1, x=400), True),
    "thing's type": ([], put("THINGS", 1, type=9), True),
    "thing's skills": ([], put("THINGS", 1, flags=1), True),
    "lamp in a corner": ([], swap("THINGS", lambda data: data + LAMP), True),
    "things' order": ([], swap("THINGS", lambda x: x[:10] + x[20:] + x[10:20]), True),
    "vertex": ([HIGH], put("VERTEXES", 8, x=400), True),
    "line blocks": ([], put("LINEDEFS", TRIGGER, flags=5), True),
    "line's special": (triggered(0), put("LINEDEFS", TRIGGER, special=5), True),
    "line's tag": (triggered(5), put("LINEDEFS", TRIGGER, tag=2), True),
    "line's pegging": ([], put("LINEDEFS", TRIGGER, flags=4 | 8 | 16), False),
    "line on the automap": ([], put("LINEDEFS", 0, flags=1 | 128), False),
    "side's sector": ([HIGH], onto_pad, True),
    "side's offset": ([], put("SIDEDEFS", None, x=9), False),
    "side's texture": (triggered(30), put("SIDEDEFS", 0, middle="GRAY1"), False),
    "lower texture": (triggered(5), put("SIDEDEFS", None, lower="STEP1"), False),
    "lower texture of a raiser": (triggered(30), put("SIDEDEFS", None, lower="STEP1"), True),
    "floor's height": ([], HIGH, True),
    "ceiling's height": ([], put("SECTORS", PLATFORM, ceiling=40), True),
    "sector's special": ([], put("SECTORS", STEP, special=17), True),
    "sector's tag": (triggered(5), put("SECTORS", PLATFORM, tag=2), True),
    "light": ([], put("SECTORS", ROOM, light=96), False),
    "light far from a flash": (
        [put("SECTORS", PAD, special=1)],
        put("SECTORS", STEP, light=96),
        False,
    ),
    "light by a flash": ([put("SECTORS", PAD, special=1)], put("SECTORS", ROOM, light=96), True),
    "flats": ([], put("SECTORS", STEP, flat="FLAT1", roof="FLAT1"), False),
    "flat of a stair": (
        [*triggered(100), put("SECTORS", ROOM, flat="FLAT4")],
        put("SECTORS", STEP, flat="FLAT1"),
        True,
    ),
    "sky": ([HIGH], put("SECTORS", None, roof="F_SKY1"), True),
    "reject": ([], swap("REJECT", lambda data: b"\xff" * len(data)), True),
    "blockmap": ([HIGH], swap("BLOCKMAP", without_lines), True),
    "nodes": ([put("SECTORS", PAD, floor=16)], swap("NODES", mirrored), True),
    "monster's speed": ([], patch("Thing 2\nSpeed = 16"), True),
    "frame's length": ([], patch("Frame 14\nDuration = 20"), True),
    "action": ([], patch("[CODEPTR]\nFRAME 185 = NULL"), True),
    "bullets": ([], patch("Misc 0\nInitial Bullets = 2"), True),
    "monster's growl": ([], patch("Thing 2\nAction sound = 0"), True),
    "monster's cry of pain": ([], patch("Thing 2\nPain sound = 1"), False),
    "frame's picture": ([], patch("Frame 176\nSprite subnumber = 3"), False),
    "message": ([], patch("[STRINGS]\nGOTCLIP = Bullets."), False),
}


@pytest.fixture(scope="module")
def path_of(tmp_path_factory):
    """Where the player is at each tic, in a WAD with these bytes."""
    folder = tmp_path_factory.mktemp("ghosts")

    @cache
    def play(wad):
        (folder / "a.wad").write_bytes(wad)
        args = "-file", folder / "a.wad", "-nodraw", "-export_ghost", folder / "a.gst"
        run = engine.dsda(*args, tics=MOVES)
        assert run.ok, run.output
        return (folder / "a.gst").read_bytes()

    return play


def pair(folder, case):
    shared, change, _ = CASES[case]
    level = course()
    for edit in shared:
        level = edit(level)
    return write_map(folder / "a.wad", level), write_map(folder / "b.wad", change(level))


@pytest.mark.parametrize("case", CASES)
def test_a_change_is_known_to_affect_play_or_not(tmp_path, case):
    before, after = pair(tmp_path, case)
    for sides in ((before, after), (after, before)):
        assert [x.affects_play for x in wadpipe.diff(*sides).changes] == [CASES[case][2]]


@pytest.mark.parametrize("case", CASES)
def test_the_demo_loses_step_just_where_diff_says(tmp_path, path_of, case):
    judges.program("dsda-doom")
    before, after = pair(tmp_path, case)
    (change,) = wadpipe.diff(before, after).changes
    assert (path_of(before.read_bytes()) != path_of(after.read_bytes())) == change.affects_play


TERRAIN = [("TERRAIN", b"terrain Lava { damageamount 50 }\nfloor LAVA1 Lava")]
INCLUDING = ("ZSCRIPT", b'#include "z/imp.zs"')


def zmapinfo(text):
    return [("ZMAPINFO", f"map MAP01 {text}".encode())]


def umapinfo(text):
    return [("UMAPINFO", f"map MAP01 {{ {text} }}".encode())]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([("TITLEPIC", solid(1))], [("TITLEPIC", solid(2))], False),
        ([("CREDITS", b"me")], [("CREDITS", b"you")], False),
        ([("COMPLVL", b"boom")], [("COMPLVL", b"mbf")], True),
        ([], [("DECORATE", b"actor A {}")], True),
        ([INCLUDING, ("IMP", b"a")], [INCLUDING, ("IMP", b"b")], True),
        (umapinfo('levelname = "A"'), umapinfo('levelname = "B" music = "D_X"'), False),
        ([], umapinfo('levelname = "A"'), True),
        (zmapinfo('lookup "A" { music = "A" }'), zmapinfo('"B" { author = "C" }'), False),
        (zmapinfo('"A" { }'), zmapinfo('"A" { gravity = 400 }'), True),
        (zmapinfo('"A" { next = "MAP02" }'), zmapinfo('"A" { next = "MAP03" }'), True),
        (zmapinfo('"A" { }'), zmapinfo('"A" {'), True),
        (room(), room() + umapinfo('levelname = "A"'), True),
        (room() + TERRAIN, room(floor="LAVA1") + TERRAIN, True),
        (umapinfo('next = "MAP02"'), umapinfo('next = "MAP03"'), True),
        (umapinfo('author = "A"'), umapinfo("bossaction = Fatso, 23, 1"), True),
        (umapinfo('author = "A"'), umapinfo('author = "'), True),
    ],
)
def test_other_lumps(tmp_path, before, after, expected):
    files = write_wad(tmp_path / "a.wad", before), write_wad(tmp_path / "b.wad", after)
    assert [x.affects_play for x in wadpipe.diff(*files).changes] == [expected]


@pytest.mark.parametrize("special", [158, 176])
def test_booms_switches_raise_by_texture_too(tmp_path, special):
    level = put("LINEDEFS", TRIGGER, special=special, tag=1)(course())
    changed = put("SIDEDEFS", None, lower="STEP1")(level)
    files = write_map(tmp_path / "a.wad", level), write_map(tmp_path / "b.wad", changed)
    assert [x.affects_play for x in wadpipe.diff(*files).changes] == [True]


@pytest.mark.parametrize(("special", "expected"), [(30, True), (5, False)])
def test_with_no_iwad_a_new_texture_may_be_the_games_at_another_height(tmp_path, special, expected):
    level = put("LINEDEFS", TRIGGER, special=special, tag=1)(course())
    table = texture_lumps({"STEP1": (32, 128, [("STEP03", 0, 0)])})
    files = write_map(tmp_path / "a.wad", level), write_map(tmp_path / "b.wad", level, before=table)
    for sides in (files, files[::-1]):
        assert any(x.affects_play for x in wadpipe.diff(*sides).changes) == expected


@pytest.mark.parametrize(
    ("others", "path", "expected"),
    [
        ({}, "filter/doom/decorate.txt", True),
        ({}, "filter/doom/dehacked.txt", True),
        ({}, "filter/doom/acs/a.o", True),
        ({}, "filter/doom/credits.txt", False),
        ({"zscript.txt": '\ufeff#include "imp.zs"'}, "imp.zs", True),
        ({"zscript.txt": 'version "4.0" #include "z/imp.zs"'}, "z/imp.zs", True),
        ({"zscript.txt": '#include"imp.zs"'}, "imp.zs", True),
        ({"filter/doom/zscript.txt": '#include "z/a.zs"'}, "filter/doom/z/a.zs", True),
        ({"mapinfo.txt": "include all.txt // note"}, "all.txt", True),
        ({"gldefs.txt": '#include "lights.txt"'}, "lights.txt", False),
    ],
)
def test_a_pk3s_rules_are_found_where_the_engine_finds_them(tmp_path, others, path, expected):
    for health in (1, 900):
        with zipfile.ZipFile(tmp_path / f"{health}.pk3", "w") as pk3:
            for name, text in (others | {path: f"actor A {{ Health {health} }}"}).items():
                pk3.writestr(name, text)
    changes = wadpipe.diff(tmp_path / "1.pk3", tmp_path / "900.pk3").changes
    assert [x.affects_play for x in changes] == [expected]
