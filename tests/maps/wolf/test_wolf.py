import random
import re
import struct
from collections import Counter

import numpy as np
import pytest

from support import engine, wads, wolf
from support.cli import wadpipe
from wadpipe.engine.games import DOOM
from wadpipe.maps.compile import compile_map
from wadpipe.maps.wolf import tables as wolf_tables
from wadpipe.maps.wolf.levels import convert_wolf
from wadpipe.model.options import Spec

ROOM = wolf.level("#### #>.X ####")
# The key is in a side room, so the walk must leave the straight way and come back.
KEEP = """
    #######
    ##.k.##
    ###-###
    #>..G.X
    #######
"""
# Walk on, pressing use; but not so often that a door is shut again while it rises.
PUSH = (bytes([25, 0, 0, 0]) * 60 + engine.USE) * 6


def convert(data, **spec):
    product = convert_wolf(data, Spec("wolf", **spec))
    return product.lumps, {each.rule: each for each in product.notes}


def table(lumps, name, layout, number=0):
    return list(struct.iter_unpack(layout, [x.data for x in lumps if x.name == name][number]))


def things(lumps):
    """(cell x, cell y, angle, type, flags), without the co-op starts."""
    rows = table(lumps, "THINGS", "<5h")
    return [(x // 128, 63 - y // 128, *rest) for x, y, *rest in rows if rest[1] not in (2, 3, 4)]


def specials(lumps, number=0):
    return Counter(line[3] for line in table(lumps, "LINEDEFS", "<7h", number) if line[3])


def with_nodes(data, folder):
    lumps, _ = convert(data)
    product = compile_map(lumps, Spec("map"))
    assert [str(each) for each in product.notes if each.level != "note"] == []
    return wads.write_wad(folder / "wolf.wad", [(x.name, x.data) for x in product.lumps])


def finished(wad, tics, **options):
    """The engine's own report on the first level that the player left, if any."""
    run = engine.chocolate("-file", wad, "-nodraw", "-statdump", "-", tics=tics, **options)
    assert run.ok, run.output
    return re.search(r"^(?:E1M\d / )?(MAP\d\d)$.*?Secrets: ([\d /]*\d)", run.output, re.M | re.S)


def turn(degrees):
    return bytes([0, 0, degrees * 256 // 360 % 256, 0])


def walk(cells):
    return bytes([25, 0, 0, 0]) * round(cells * 128 / 8.33) + engine.IDLE * 30


def open_door():
    return engine.USE + engine.IDLE * 40


FETCH_THE_KEY = b"".join(
    [walk(2), turn(90), walk(0.7), open_door(), walk(1.3), turn(180), walk(2), turn(90)]
)
LEAVE = walk(0.7) + open_door() + walk(2) + engine.USE + engine.IDLE * 4


def test_a_demo_goes_through_a_door_to_the_key_and_through_the_locked_door_to_the_exit(tmp_path):
    (tmp_path / "levels.rsrc").write_bytes(wolf.scenario([wolf.level(KEEP), ROOM]))
    wadpipe("convert", "levels.rsrc", "-o", "wolf.wad", cwd=tmp_path)
    assert finished(tmp_path / "wolf.wad", FETCH_THE_KEY + LEAVE)[1] == "MAP01"
    assert not finished(tmp_path / "wolf.wad", walk(2) + LEAVE)


@pytest.mark.parametrize(
    ("key", "door", "opens"),
    [(".", "G", False), ("j", "G", False), ("j", "S", True), (".", "L", True), ("H", "G", True)],
)
def test_the_same_walk_needs_the_right_key(tmp_path, key, door, opens):
    wad = with_nodes(wolf.level(KEEP.replace("k", key).replace("G", door)), tmp_path)
    assert bool(finished(wad, FETCH_THE_KEY + LEAVE, monsters=False)) == opens


def test_a_wrapped_scenario_in_a_maps_folder_builds(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/My Levels.bin").write_bytes(wolf.mac_binary(wolf.scenario([ROOM, ROOM])))
    wadpipe("build", tmp_path, "-o", tmp_path / "out.wad")
    assert finished(tmp_path / "out.wad", PUSH, level=2)[1] == "MAP02"


@pytest.mark.parametrize(
    ("drawing", "secrets"),
    [
        ("####### #>PPP.X #######", "3 / 3"),
        ("###### #.PP.# #>PP.X ######", "2 / 4"),
        ("####### #>|||.X #######", "0"),
        ("###### #.|..# #>|..X #.G..# ######", "0"),
        ("####### ##P#### #>|P|.X #######", "1 / 2"),
        ("###### #....# #>||.X #....# ######", "0"),
    ],
    ids=["pushwalls", "pushwall square", "doors", "triple door", "mixed", "free-standing"],
)
def test_touching_doors_and_pushwalls_all_open(tmp_path, drawing, secrets):
    assert finished(with_nodes(wolf.level(drawing), tmp_path), PUSH)[2] == secrets


def test_a_locked_door_with_an_open_side_cannot_be_walked_round(tmp_path):
    drawing = "##X## ##.## #>G.# #####"
    tics = walk(0.7) + open_door() + walk(0.5) + turn(90) + PUSH
    assert not finished(with_nodes(wolf.level(drawing), tmp_path), tics)
    assert finished(with_nodes(wolf.level(drawing.replace("G", "|")), tmp_path), tics)


def test_touching_pushwalls_look_like_the_wall(tmp_path):
    def view(middle):
        drawing = f"###### #..### #..{middle}.# #>.{middle}.X #..### ######"
        wad = with_nodes(wolf.level(drawing), tmp_path)
        return engine.chocolate("-file", wad, frames=1).frame.astype(int)

    plain = view("#")
    # Lines that end in other places round a few texture columns the other way.
    assert np.abs(view("P") - plain).mean() < np.abs(view("E") - plain).mean() / 4


def test_an_open_border_is_closed_and_an_exit_added(tmp_path):
    data = wolf.level(">..")
    lumps, notes = convert(data)
    assert set(notes) == {"wolf-open-border", "wolf-no-exit"}
    assert "(2, 0)" in notes["wolf-no-exit"].what
    assert specials(lumps) == {11: 1}
    assert finished(with_nodes(data, tmp_path), walk(2) + turn(90) + PUSH)


def test_an_exit_that_cannot_be_reached_is_no_exit():
    lumps, notes = convert(wolf.level("###### #>.#.X ######"))
    assert (list(notes), specials(lumps)) == (["wolf-no-exit"], {11: 2})


def test_a_boss_level_gets_its_switch_beside_the_boss():
    _, notes = convert(wolf.level("######## #>.A...# ########"))
    assert list(notes) == ["wolf-boss-exit"]
    assert "(3, 1)" in notes["wolf-boss-exit"].what


def test_a_missing_start_goes_to_a_free_cell_of_the_largest_area(tmp_path):
    data = wolf.level("####### #.#o..X #######", objects=[(0, 0, 19)])
    lumps, notes = convert(data)
    assert list(notes) == ["wolf-no-start"]
    assert things(lumps)[0] == (4, 1, 0, 1, 7)
    assert finished(with_nodes(data, tmp_path), PUSH)


def test_things():
    lumps, notes = convert(wolf.level("####### #<u|a^# ####H## ####X##"))
    assert not notes
    assert things(lumps) == [
        (5, 1, 90, 1, 7),  # only the last start
        (2, 1, 0, 3004, 7),
        (4, 1, 180, 3004, 15),
        (4, 2, 135, 69, 7),
        (4, 2, 0, 6, 7),
    ]


def test_nothing_is_lost_in_silence():
    data = bytearray(wolf.level("##?### #>c..X ######", [(3, 1, 200), (0, 0, 43), (64, 1, 90)]))
    data[2 * 64 + 3] = 0xDA
    lumps, notes = convert(bytes(data))
    assert len(things(lumps)) == 1
    assert {rule: each.what.split()[-1] for rule, each in notes.items()} == {
        "wolf-unknown-wall": "20",
        "wolf-dead-door": "2)",
        "wolf-unknown-object": "200",
        "wolf-misplaced-object": "1)",
        "wolf-ceiling-lamps": "all)",
    }
    assert notes["wolf-misplaced-object"].what.endswith("(0, 0), (64, 1)")


def test_every_wall_and_object_loads_in_the_engine(tmp_path):
    objects = [(2 + code % 30, 1 + code // 30, code) for code in range(23, 138) if code != 98]
    data = bytearray(wolf.level(" ".join(["#" * 34, *["#>" + "." * 31 + "X"] * 6]), objects))
    data[1:30] = range(0x81, 0x9E)
    wad = with_nodes(bytes(data), tmp_path)
    sides = dict(wads.read_wad(wad))["SIDEDEFS"]
    assert all(wads.name8(name) in sides for name in wolf_tables.WALLS.values())
    assert engine.chocolate("-file", wad, tics=turn(15) * 24).ok


def test_secret_exits_work_only_where_doom_has_them():
    secret = wolf.level("#### X>.Z ####")
    links = {0: (1, 30), 14: (15, 30), 29: (0xFFFF, 0xFFFF), 30: (15, 31), 31: (15, 15)}
    lumps, notes = convert(wolf.scenario([secret] * 32, links))
    assert [n + 1 for n in range(32) if 51 in specials(lumps, n)] == [15, 31]
    assert list(notes) == ["wolf-level-order"]
    assert notes["wolf-level-order"].what.endswith(": MAP01's secret exit should lead to MAP31")


def test_more_than_32_levels_are_all_kept():
    lumps, notes = convert(wolf.scenario([ROOM] * 35))
    assert [x.name for x in lumps[::6]] == [f"MAP{n:02}" for n in range(1, 36)]
    assert "MAP33 to MAP35" in notes["wolf-many-levels"].why


def test_a_level_that_the_file_lacks_is_skipped():
    lumps, notes = convert(wolf.scenario([ROOM, None, ROOM], {0: (2, 2)}))
    assert [x.name for x in lumps[::6]] == ["MAP01", "MAP02"]
    assert [each.what[-12:] for each in notes.values()] == ["resource 201"]


def test_refusals():
    assert list(convert(ROOM, game=DOOM)[1]) == ["wolf-needs-doom2"]
    assert list(convert(wolf.level("#"))[1]) == ["wolf-empty-level"]
    assert list(convert(wolf.scenario([ROOM])[:-20])[1]) == ["bad-file"]


def test_the_largest_level_fits_vanilla(tmp_path):
    """A chequerboard has the most walls that a level can have; the doors are Wolfenstein's 64."""
    rows = [[".#"[(x + y) % 2] for x in range(64)] for y in range(64)]
    for y in range(2, 6, 2):
        rows[y][1::2] = "|" * 32
    rows[62][60:] = ">|.X"
    rows[2][1] = "#"
    wad = with_nodes(wolf.level(" ".join(map("".join, rows))), tmp_path)
    assert len(dict(wads.read_wad(wad))["LINEDEFS"]) // 14 > 8192
    assert finished(wad, PUSH)
    assert engine.chocolate("-file", wad, tics=turn(15) * 24).ok


@pytest.mark.parametrize("seed", range(12))
def test_random_levels_have_closed_sectors_and_doors_that_can_rise(seed):
    rng = random.Random(seed)
    rows = ["".join(rng.choices("....##W|-GsPPXuk", k=12)) for _ in range(12)]
    lumps, _ = convert(wolf.level(" ".join(rows)))
    vertices, sectors = table(lumps, "VERTEXES", "<2h"), table(lumps, "SECTORS", "<2h22x")
    sides = table(lumps, "SIDEDEFS", "<4x8s8s8sh")
    balance, areas = Counter(), Counter()
    for a, b, _, special, _, front, back in table(lumps, "LINEDEFS", "<7h"):
        for side, start, end in [(front, a, b), (back, b, a)][: 1 + (back >= 0)]:
            sector = sides[side][3]
            balance[sector, start] += 1
            balance[sector, end] -= 1
            (x1, y1), (x2, y2) = vertices[start], vertices[end]
            areas[sector] += x2 * y1 - x1 * y2
        if back >= 0:
            assert special in (1, 26, 27, 31)
            assert (sectors[sides[front][3]][1], sectors[sides[back][3]][1]) == (128, 0)
        assert wads.text8(sides[front][0 if back >= 0 else 2]) != "-"
    assert not any(balance.values())
    assert len(areas) == len(sectors)
    assert min(areas.values()) > 0  # clockwise, so the fronts face in


def test_a_damaged_level_gives_a_map_or_an_error():
    rng = random.Random(3)
    whole = wolf.level(KEEP)
    outcomes = Counter()
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 6)):
            data[rng.choice([rng.randrange(320), -rng.randint(1, 24)])] = rng.randrange(256)
        lumps, notes = convert(bytes(data))
        assert bool(lumps) != any(each.level == "error" for each in notes.values())
        outcomes[bool(lumps)] += 1
    assert min(outcomes[True], outcomes[False]) > 5


def test_a_hidden_apple_double_in_maps_is_built_if_it_holds_levels(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/._Levels").write_bytes(wolf.apple_double(wolf.scenario([ROOM])))
    (tmp_path / "maps/._litter").write_bytes(wolf.apple_double(wolf.fork({b"icns": {1: b"x"}})))
    wadpipe("build", tmp_path, "-o", tmp_path / "out.wad")
    assert wadpipe("ls", tmp_path / "out.wad").stdout.count("\nMAP") == 1
