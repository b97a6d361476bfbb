"""Which strings of compiled ACS are names, and how they and its map numbers follow a rename."""

import random
import struct

import pytest

from support.projects import errors_of
from support.scenes import compiled, flats, strings_of
from support.wads import room
from wadpipe.formats.scripts.acs import Acs, rewrite_source

ACS = Acs()
END, PUSH, SET, GET, GOTO, IF, FLOOR, PRINT, SOUND = 1, 3, 25, 28, 52, 53, 65, 87, 95
RENAMES = {"any": {"A": "NEW_A", "B": "NEW_B"}, "map": {"MAP02": "MAP31"}}


def words(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def floor(string):
    return [PUSH, 9, PUSH, string, FLOOR]


def chunked(code, tag=b"ACSe", wrapped=True, **chunks):
    """One script at 8, and the strings A and B."""
    script = words(1, 8) if wrapped else words(1, 8, 0)
    chunks = {"SPTR": script, "STRL": words(0, 2, 0, 20, 22) + b"A\0B\0", **chunks}
    body = b"".join(kind.encode() + words(len(x)) + x for kind, x in chunks.items())
    if not wrapped:
        return tag + words(8 + len(code)) + code + body
    tail = words(8 + len(code)) + tag + words(0, 0)
    return b"ACS\0" + words(16 + len(code) + len(body)) + code + body + tail


def compact(code, **chunks):
    return chunked(bytes.fromhex(code), **chunks)


def grades(script):
    return {x.name: x.grade for x in ACS.references(script) if x.use == "any"}


HEXEN_CODE = {
    "no use": ([], {"A": "exact", "B": "exact"}),
    "a flat and a sound": ([*floor(0), PUSH, 1, PUSH, 127, SOUND], {"A": "exact"}),
    "a flat that is printed": ([*floor(0), PUSH, 0, PRINT], {"A": "fixed", "B": "exact"}),
    "const: forms": ([66, 9, 1, 144, 0, 1], {"B": "exact"}),
    "a sum for a volume": ([*floor(0), PUSH, 1, GET, 0, PUSH, 2, 14, SOUND], {"A": "exact"}),
    "an unknown message": ([*floor(0), GET, 0, PRINT], {"A": "exact"}),
    "an unknown flat": ([PUSH, 0, PRINT, PUSH, 9, GET, 0, FLOOR], {"B": "exact"}),
    "both unknown": ([GET, 0, PRINT, PUSH, 9, GET, 1, FLOOR], {"A": "fixed", "B": "fixed"}),
    "a flat in a printed variable": ([*floor(0), PUSH, 0, SET, 4, GET, 4, PRINT], {"A": "fixed"}),
    "a jump over data": ([GOTO, 20, 9999, PUSH, 1, PRINT], {"A": "exact"}),
    "a loop": ([PUSH, 1, PRINT, GET, 0, IF, 8], {"A": "exact"}),
    "one of two messages": ([GET, 0, IF, 40, PUSH, 0, GOTO, 48, PUSH, 1, PRINT], {}),
    "no instruction": ([*floor(0), 9999], {"A": "fixed", "B": "fixed"}),
    "a jump to nowhere": ([GOTO, -4], {"A": "fixed", "B": "fixed"}),
}


@pytest.mark.parametrize(("code", "expected"), HEXEN_CODE.values(), ids=HEXEN_CODE)
def test_a_string_is_graded_by_what_takes_it(code, expected):
    script = compiled("A", "B", code=[*code, END])
    assert grades(script) == expected
    new = [f"NEW_{x}" if expected.get(x) == "exact" else x for x in "AB"]
    assert strings_of(ACS.rewrite(script, RENAMES)) == new


SAY = "1c00 57 cd"  # a function that prints its parameter
COMPACT_CODE = {
    "SpawnSpot": (compact("b00900 41 af0401090000 97 36 01"), {"A": "exact"}),
    "ChangeSky": (compact("b00001 f01a 1c00 57 01"), {"A": "exact", "B": "exact"}),
    "ACS_NamedExecute": (compact("b00100 f06f022700 36 01"), {"A": "exact"}),
    "a named script on a line": (
        compact("a709 03d9ffffff b30100000000 63 01"),
        {"A": "exact"},
    ),
    "an actor's sound": (compact("b1000501 f005 01"), {"A": "exact"}),
    "an actor's health": (compact("b1000001 f005 01"), {"A": "exact", "B": "exact"}),
    "a comparison": (compact("1c00 a701 f06f023f00 01"), {}),
    "one with a floor": (
        compact("a700 f06f01cc00 a701 f06f023f00 01"),
        {"A": "fixed", "B": "fixed"},
    ),
    "a sorted case": (compact("1c00 f010 01000000 07000000 19000000 01 a70157 01"), {"A": "exact"}),
    "a script's name": (
        compact("b00900 41 01", SNAM=words(2, 12, 14) + b"A\0B\0"),
        {"A": "fixed"},
    ),
    "a function's message": (
        compact("b00900 41 a701 cc00 01" + SAY, FUNC=words(1, 17)),
        {"A": "exact"},
    ),
    "a flat as one": (compact("b00900 41 a700 cc00 01" + SAY, FUNC=words(1, 17)), {"A": "fixed"}),
    "a flat in a printed array": (
        compact("b00900 41 1c00 cf03 57 01", AINI=words(3, 1, 0)),
        {"A": "fixed"},
    ),
    "a library": (compact("1c00 57 01", ALIB=b""), {"A": "fixed", "B": "fixed"}),
    "a library's function": (
        compact("b00900 41 a701 cc00 01", FUNC=words(1, 0), LOAD=b"lib\0"),
        {"A": "exact", "B": "fixed"},
    ),
}


@pytest.mark.parametrize(("script", "expected"), COMPACT_CODE.values(), ids=COMPACT_CODE)
def test_zdooms_instructions_and_chunks(script, expected):
    assert grades(script) == expected


@pytest.mark.parametrize("wrapped", [True, False])
def test_chunks_with_code_in_words(wrapped):
    code = words(*floor(0), PUSH, 1, PUSH, 0, 351, 2, 39, END)
    table = words(0, 2, 0, 20, 26) + b"NEW_A\0B\0"
    new = ACS.rewrite(chunked(code, b"ACSE", wrapped), RENAMES)
    assert new == chunked(code, b"ACSE", wrapped, STRL=table)


@pytest.mark.parametrize(
    "code",
    [
        "a94a{}00",
        "b0{}00 054a",
        "03{}000000 1c00 054a",
        "0a4a {}000000 00000000",
        "b0094a b3{}00000000 63",
    ],
)
def test_a_numbered_exit_follows_its_map(code):
    others = "a94a0700 a95002 00 01"  # to another map, and another special
    script = compact(code.format("02") + others)
    assert [x.name for x in ACS.references(script) if x.use == "map"] == ["MAP02", "MAP07"]
    assert ACS.rewrite(script, {"map": RENAMES["map"]}) == compact(code.format("1f") + others)


def test_a_source_gets_just_the_changes_of_its_compiled_form():
    script = compiled("A", "a", "B", code=[*floor(0), 144, 1, 1, 144, 2, 1, 10, 74, 2, 0, END])
    source = """#import "A"
        #define HUB 2
        script "A" (void)
        ChangeFloor(2, "{0}"); GiveInventory("a", 2); GiveInventory("B", 2);
        Teleport_NewMap({1}, 2); teleport_newmap(const:{1}, 0); Teleport_NewMap({2}, 0);
        Teleport_NewMap(2 + x, 0);"""
    old = source.format("A", 2, "HUB").encode()
    assert rewrite_source(old, script, RENAMES) == source.format("NEW_A", 31, 31).encode()
    assert rewrite_source(old, b"", RENAMES) == old


def test_a_damaged_script_changes_only_where_it_has_exact_references():
    dice = random.Random(1)
    scripts = [x for x, _ in COMPACT_CODE.values()]
    scripts += [compiled("A", "B", code=code) for code, _ in HEXEN_CODE.values()]
    for _ in range(3000):
        damaged = bytearray(dice.choice(scripts))
        damaged[dice.randrange(len(damaged))] = dice.choice([0, 4, 255, dice.randrange(256)])
        script = bytes(damaged[: dice.choice([None, None, dice.randrange(len(damaged))])])
        if "exact" not in (grades(script).get(x) for x in "AB"):
            assert ACS.rewrite(script, {"any": RENAMES["any"]}) == script


def test_tables_of_cases_that_overlap_are_not_each_read():
    count = 5000
    code = words(*[256, count] * count, *[END, 8] * count, END)
    entries = words(*range(8, 8 + 8 * count, 8))
    assert grades(chunked(code, b"ACSE", JUMP=entries)) == {"A": "fixed", "B": "fixed"}


def sources(code):
    script = ("BEHAVIOR", compiled("GOO", "Water", code=[*code, END]))
    return [[*room(f"MAP0{n}"), script, *flats(GOO=n, WATER=n)] for n in (1, 2)]


def test_a_merge_renames_the_flat_and_leaves_the_sound(project):
    code = [*floor(0), PUSH, 1, PUSH, 127, SOUND]
    lumps = dict(project.merge(*sources(code), conflicts="rename", target="zdoom"))
    flat, sound = strings_of(lumps["BEHAVIOR"])
    assert (lumps[flat][0], sound) == (2, "Water")


def test_a_merge_stops_at_a_string_that_is_both(project):
    both = sources([*floor(0), PUSH, 0, PRINT])
    [found] = errors_of(project.merge, *both, conflicts="rename", target="zdoom")
    assert (found.rule, "names GOO" in found.what) == ("unrenamable", True)


def test_an_exit_follows_a_move_and_takes_no_other_map_into_levels(project):
    script = ("BEHAVIOR", compiled(code=[10, 74, 2, 0, END]))
    project.write({"a.wad": [*room("MAP01"), script, *room("MAP02")]})
    moved = project.build("target: zdoom\nsources:\n- {wad: a.wad, rename: {MAP02: MAP09}}")
    assert dict(moved)["BEHAVIOR"] == compiled(code=[10, 74, 9, 0, END])
    alone = project.build("target: zdoom\nlevels: {MAP05: {wad: a.wad, map: MAP01}}")
    assert [name for name, _ in alone if name.startswith("MAP0")] == ["MAP05"]
