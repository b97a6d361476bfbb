"""New nodes keep what a map's author got out of the old ones."""

import struct

import numpy as np
import pytest

from support import bsp, engine
from support.levels import attempt, box, compiled, drawn, loop, pillar, stripped, write_map

ROOM, WATER, BRIDGE = 0, 1, 2
POOL = [(200, 100), (160, 256), (200, 400), (400, 400), (440, 256), (400, 100)]
DECK = [(600, 220), (600, 290), (900, 290), (900, 220)]


def with_floors(level, *heights):
    rows = (level["SECTORS"][at : at + 26] for at in range(0, len(level["SECTORS"]), 26))
    sectors = (struct.pack("<h", h) + row[2:] for h, row in zip(heights, rows, strict=True))
    return level | {"SECTORS": b"".join(sectors).replace(b"CEIL1_1", b"CEIL4_1")}


def tricky(start=(32, 256)):
    """A hall with pillars, a pool of deep water and an invisible bridge."""
    hall = loop([(0, 0), (0, 512), (1024, 512), (1024, 0)])
    pillars = [x for at in ((480, 60), (500, 420), (700, 100), (80, 420)) for x in pillar(*at, 40)]
    lines = hall + pillars + loop(POOL, WATER, WATER) + loop(DECK, BRIDGE, BRIDGE)
    return with_floors(drawn(lines, start), 0, -20, 20)


def is_inside(corners, points):
    a = np.array(corners)
    edge, to = np.roll(a, -1, axis=0) - a, points[:, None] - a
    return (edge[:, 1] * to[..., 0] > edge[:, 0] * to[..., 1]).all(axis=1)


GRID = np.mgrid[3:1024:8, 3:512:8].reshape(2, -1).T + 0.25


def test_deep_water_and_a_bridge_end_at_their_lines():
    level = compiled(tricky())
    bsp.assert_sound_nodes(level)
    wanted = WATER * is_inside(POOL, GRID) + BRIDGE * is_inside(DECK, GRID)
    assert np.array_equal(bsp.sectors_at(level, GRID), wanted)


@pytest.mark.parametrize(
    ("start", "height"), [((300, 256), -20), ((750, 256), 20), ((520, 256), 0), ((750, 330), 0)]
)
def test_the_engine_stands_the_player_on_each_floor(tmp_path, start, height):
    def view(level):
        run = engine.chocolate("-file", write_map(tmp_path / "a.wad", level), frames=1)
        assert run.ok
        # Where the far wall ends shows the height of the eyes. The ceiling is of another hue.
        column = run.frame[:100, 160].astype(int)
        return np.flatnonzero(column[:, 0] > column[:, 2] + 8).min()

    def plain(floor):
        hall = drawn(loop([(0, 0), (0, 512), (1024, 512), (1024, 0)]), start)
        return view(compiled(with_floors(hall, floor)))

    seen = view(compiled(compiled(tricky(start)), nodes="always"))
    assert seen == plain(height) != plain(height + 20)


def by_line_number(level):
    """As the old builders ordered a subsector's segs, so that the last line drawn decides it."""
    segs = bsp.words(level["SEGS"], 6)
    leaf = np.repeat(*(np.arange(len(counts := bsp.words(level["SSECTORS"], 2)[:, 0])), counts))
    return level | {"SEGS": segs[np.lexsort((-segs[:, 3], leaf))].astype("<u2").tobytes()}


def test_a_floor_that_spilled_past_its_lines_still_does():
    old = by_line_number(compiled(tricky()))
    assert not np.array_equal(bsp.sectors_at(old, GRID), bsp.sectors_at(compiled(tricky()), GRID))
    new = compiled(old, nodes="always")
    bsp.assert_sound_nodes(new)
    assert np.array_equal(bsp.sectors_at(new, GRID), bsp.sectors_at(old, GRID))


def test_nodes_that_are_older_than_the_lines_are_not_followed():
    old = by_line_number(compiled(tricky()))
    moved = bsp.words(old["VERTEXES"], 2, "<i2")
    moved[: len(tricky()["VERTEXES"]) // 4] += [0, 16]
    edited = old | {"VERTEXES": moved.astype("<i2").tobytes()}
    assert compiled(edited, nodes="always")["NODES"] == compiled(stripped(edited))["NODES"]


@pytest.mark.parametrize("lump", ["NODES", "SEGS", "SSECTORS", "BLOCKMAP"])
def test_damaged_old_nodes_are_no_obstacle(lump):
    old, dice = compiled(tricky()), np.random.default_rng(1)
    for _ in range(20):
        data = np.frombuffer(old[lump], np.uint8).copy()
        data[dice.integers(len(data), size=2)] = dice.integers(256, size=2)
        bsp.assert_sound_nodes(compiled(old | {lump: data.tobytes()}, nodes="always"))


@pytest.mark.parametrize("signature", [b"XNOD", b"ZNOD", b"xNd4"])
def test_nodes_never_start_like_another_format(signature):
    x, y = struct.unpack("<2h", signature)
    west = loop([(x - 64, y), (x - 64, y + 64), (x, y + 64), (x, y)])
    east = loop([(x, y), (x, y + 64), (x + 64, y + 64), (x + 64, y)], 1)
    lines = [((x, y), (x, y + 64), 1, 0), *west[:2], west[3], *east[1:]]
    level = compiled(drawn(lines, (x + 32, y + 32)))
    assert level["NODES"][:4] == struct.pack("<2h", x, y - 1)
    assert bsp.sectors_at(level, [(x - 9, y + 9), (x + 9, y + 9)]).tolist() == [0, 1]


def one_list(count):
    """A huge map of 404 lines, whose 180 x 180 blocks all share a list of the first `count`."""
    pillars = [line for at in range(100) for line in pillar(300 + 200 * at, 300 + 200 * at, 32)]
    words = [0, 0, 180, 180, *[4 + 180 * 180] * (180 * 180), 0, *range(count), 0xFFFF]
    level = drawn([*box(0, 0, 23_000), *pillars])
    return level | {"BLOCKMAP": struct.pack(f"<{len(words)}H", *words)}


@pytest.mark.parametrize("target", ["vanilla", "boom"])
def test_a_blockmap_that_fits_vanilla_stays_where_ours_would_not(target):
    level = one_list(404)
    assert compiled(level, nodes="always", target=target)["BLOCKMAP"] == level["BLOCKMAP"]


def test_but_not_one_that_lacks_a_wall():
    _, [refusal] = attempt(one_list(403), nodes="always")
    assert refusal.rule == "map-too-large"
