"""What gets built and when, on small and awkward maps."""

import hashlib
import math
import random
import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import bsp, engine, judges
from support.levels import (
    DERIVED,
    ORDER,
    attempt,
    box,
    compiled,
    drawn,
    loop,
    map_spec,
    members,
    pillar,
    stripped,
    write_map,
)
from support.wads import room
from support.zdoom import zdoom
from wadpipe.maps.nodes import zdbsp
from wadpipe.maps.plan import needs_work

ROOM = dict(room()[1:])
TWO_ROOMS = drawn(box(0, 0, 256) + box(512, 0, 256, 1))
GL = {"GL_MAP01": b"", "GL_VERT": b"gNd2", "GL_SEGS": b""}


def without(level, *names):
    return {name: data for name, data in level.items() if name not in names}


def reject_rows(level):
    count = len(level["SECTORS"]) // 26
    bits = np.unpackbits(np.frombuffer(level["REJECT"], np.uint8), bitorder="little")
    return ["".join(map(str, row)) for row in bits[: count * count].reshape(count, count)]


@pytest.mark.parametrize(
    ("level", "settings"),
    [
        (ROOM, {}),
        (ROOM | GL, {"format": "doom"}),
        (ROOM | {"REJECT": b"\0too long"}, {}),
        (ROOM | {"REJECT": b""}, {}),
        (ROOM | {"SECTORS": ROOM["SECTORS"] * 5, "REJECT": b"abc"}, {}),
        (ROOM | {"SECTORS": ROOM["SECTORS"] * 9, "REJECT": b"a"}, {"target": "boom"}),
        (ROOM | {"BLOCKMAP": b""}, {"target": "boom"}),
        (ROOM | {"THINGS": ROOM["THINGS"] + b"odd"}, {}),
        (ROOM | {"NODES": b"XNOD", "SEGS": b"", "SSECTORS": b""}, {"target": "boom"}),
        (stripped(ROOM), {"target": "zdoom"}),
        (stripped(ROOM), {"nodes": "never"}),
        (without(ROOM, *DERIVED), {"deutex": True}),
        ({"TEXTMAP": b"not even read", "ENDMAP": b""}, {"format": "udmf"}),
    ],
)
def test_left_byte_for_byte(level, settings):
    assert not needs_work(members(level), map_spec(**settings))
    assert list(compiled(level, **settings).items()) == list(level.items())


def test_planning_needs_no_numpy():
    code = "import sys, wadpipe.maps.plan, wadpipe.maps.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "level",
    [
        stripped(ROOM),
        without(ROOM, *DERIVED),
        dict(reversed(ROOM.items())),
        ROOM | {"SEGS": b""},
        ROOM | {"NODES": b"XNOD" + bytes(40), "SEGS": b"", "SSECTORS": b""},
        ROOM | {"SSECTORS": b"XGLN" + bytes(40), "SEGS": b""},
    ],
)
def test_a_square_room_gets_its_known_nodes(level):
    result = compiled(level)
    assert list(result) == ORDER.split()
    assert without(result, "BLOCKMAP") == without(ROOM, "BLOCKMAP")


def test_only_what_is_missing_is_built():
    level = ROOM | {"SEGS": ROOM["SEGS"][::-1]} | GL
    for name in ("BLOCKMAP", "REJECT"):
        result = compiled(without(level, name))
        assert result[name]
        assert without(result, name) == without(level, name)
    several = compiled(TWO_ROOMS)
    assert compiled(several | {"NODES": b""}) == several


def test_a_new_blockmap_leaves_a_short_reject_alone():
    level = ROOM | {"SECTORS": ROOM["SECTORS"] * 5, "REJECT": b"abc"}
    result = compiled(level | {"BLOCKMAP": b""})
    assert result["BLOCKMAP"]
    assert without(result, "BLOCKMAP") == without(level, "BLOCKMAP")


def test_zdoom_gets_the_order_but_no_nodes():
    assert compiled(without(ROOM, *DERIVED), target="zdoom") == stripped(ROOM)
    assert compiled(stripped(ROOM), target="zdoom", nodes="always")["SEGS"] == ROOM["SEGS"]


def test_new_nodes_take_stale_gl_nodes_away_and_leave_scripts():
    result = compiled(ROOM | GL | {"SCRIPTS": b"text"}, nodes="always")
    assert list(result) == [*ORDER.split(), "SCRIPTS"]


def test_udmf_is_closed_and_loses_stale_nodes_on_request():
    assert list(compiled({"TEXTMAP": b"", "ZNODES": b"old"})) == ["TEXTMAP", "ZNODES", "ENDMAP"]
    result, [note] = attempt({"TEXTMAP": b"", "ZNODES": b"old", "ENDMAP": b""}, nodes="always")
    assert (list(result), note.rule) == (["TEXTMAP", "ENDMAP"], "udmf-nodes")


def test_a_partial_map_is_an_error():
    result, [note] = attempt({"THINGS": ROOM["THINGS"]})
    assert (result, note.rule) == ({}, "partial-map")
    assert note.what == "MAP01: it has no LINEDEFS, SIDEDEFS, VERTEXES, SECTORS"


def test_every_kind_of_bad_index_is_reported_but_not_in_unused_sidedefs():
    stray = bytes(28) + b"\xff\xff"
    assert compiled(stripped(ROOM) | {"SIDEDEFS": ROOM["SIDEDEFS"] + stray})["SEGS"]
    level = stripped(ROOM) | {"VERTEXES": ROOM["VERTEXES"][:12], "SECTORS": b""}
    result, notes = attempt(level)
    assert result == {}
    assert [each.what for each in notes] == [
        "MAP01: linedef 3 starts at vertex 3, but the last is 2",
        "MAP01: linedef 2 ends at vertex 3, but the last is 2",
        "MAP01: sidedef 0 faces sector 0, but the map has none (and 3 more like it)",
    ]


ROUND = [
    (round(9000 * math.cos(n * math.tau / 300)), round(-9000 * math.sin(n * math.tau / 300)))
    for n in range(300)
]
AWKWARD = {
    "zero-length": [*box(0, 0, 512), ((0, 0), (0, 0), 0, None), ((9, 9), (9, 9), 0, 0)],
    "overlapping": [*box(0, 0, 512), ((0, 100), (0, 300), 0, None), *pillar(200, 200, 64) * 2],
    "unclosed": box(0, 0, 512)[1:] + box(200, 200, 64, 1, 0)[1:],
    "crossing": [*box(0, 0, 512), ((99, 99), (400, 301), 0, 0), ((99, 400), (301, 99), 0, 0)],
    "round": loop(ROUND),
    "round pillar": box(0, 0, 512) + loop([(300 + x // 50, 300 + y // 50) for x, y in ROUND[::-3]]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_maps_build_and_load(name, tmp_path):
    level = compiled(drawn(AWKWARD[name]))
    bsp.assert_sound_nodes(level)
    assert engine.chocolate("-file", write_map(tmp_path / "a.wad", level)).ok


def test_a_self_referencing_sector_keeps_its_inside():
    level = compiled(drawn(box(0, 0, 512) + box(200, 200, 64, 1, 1)))
    points = [(230, 230), (190, 230), (270, 230), (230, 190), (230, 270), (5, 5)]
    assert bsp.sectors_at(level, points).tolist() == [1, 0, 0, 0, 0, 0]


def test_one_stray_sidedef_does_not_take_the_room():
    corners = [(0, 0), (0, 8), (0, 512), (512, 512), (512, 0)]
    level = compiled(drawn([((0, 0), (0, 8), 1, None), *loop(corners)[1:]]))
    assert bsp.sectors_at(level, [(256, 256)]).tolist() == [0]


@pytest.mark.parametrize("reach", [4, 40, 3000])
@given(data=st.data())
def test_any_scribble_gets_sound_nodes_and_blocks(reach, data):
    point = st.tuples(*[st.integers(-reach, reach)] * 2)
    line = st.tuples(point, point, st.integers(0, 2), st.sampled_from([None, 0, 1]))
    level = compiled(drawn([((0, 0), (1, 1), 0, None), *data.draw(st.lists(line, max_size=25))]))
    bsp.assert_sound_nodes(level)
    grid, blocks = bsp.read_blockmap(level["BLOCKMAP"])
    assert blocks == bsp.brute_force_blocks(level, *grid)


def test_lines_as_long_as_the_format_allows():
    low, high = -32768, 32767
    outline = loop([(low, 0), (low, 512), (high, 512), (high, 0)])
    level = compiled(drawn([*outline, ((low, 100), (high, 100), 0, 0)]))
    assert struct.unpack_from("<4h", level["NODES"], len(level["NODES"]) - 28) == (low, 100, 1, 0)
    grid, blocks = bsp.read_blockmap(level["BLOCKMAP"])
    assert blocks == bsp.brute_force_blocks(level, *grid)


def test_the_same_bytes_on_every_platform():
    """The digest changes only when the builder is meant to make other choices."""
    rng = random.Random(4)
    ends = [(int(rng.random() * 2000), int(rng.random() * 2000)) for _ in range(120)]
    level = compiled(drawn(loop(ends, 0, 1)))
    bsp.assert_sound_nodes(level)
    assert hashlib.sha256(b"".join(level.values())).hexdigest()[:16] == "62be6413f1990599"


def test_a_polyobjects_room_is_not_split():
    # The cheapest partition halves the row of pillars, and the long room beside it.
    lines = loop([(0, 0), (0, 128), (4000, 128), (4000, 0)], 1) + [
        line for x in range(128, 3900, 128) for line in pillar(x, 256, 64)
    ]
    level = compiled(drawn(lines), format="hexen", nodes="never")

    def segs_in_room(kind):
        things = struct.pack("<7h6x", 0, 64, 64, 0, 0, kind, 0x7E7)
        segs = bsp.words(compiled(level | {"THINGS": things})["SEGS"], 6)
        return (segs[:, 3] < 4).sum()

    assert segs_in_room(3001) > 4  # an imp
    assert segs_in_room(9301) == 4


def test_reject_separates_only_unconnected_sectors():
    level = compiled(drawn(box(0, 0, 512) + box(100, 100, 64, 1, 0) + box(1024, 0, 256, 2)))
    assert reject_rows(level) == ["001", "001", "110"]


@pytest.mark.parametrize(
    "lines",
    [
        box(0, 0, 512) + box(200, 200, 64, 1, 1),  # self-referencing
        box(0, 0, 512) + pillar(200, 200, 64, 1),  # a pillar that names the wrong sector
        box(0, 0, 256)[:2] + box(0, 0, 256)[3:] + box(512, 0, 256, 1)[1:],  # facing gaps
    ],
)
def test_reject_blinds_nobody_in_trick_or_broken_sectors(lines):
    assert reject_rows(compiled(drawn(lines))) == ["00", "00"]


def test_an_authors_reject_is_kept():
    for table in (b"\x01", b"\x00"):
        assert compiled(TWO_ROOMS | {"REJECT": table}, nodes="always")["REJECT"] == table


def test_new_nodes_come_with_a_reject_of_the_right_size():
    level = TWO_ROOMS | {"SECTORS": TWO_ROOMS["SECTORS"][:26] * 5}
    assert compiled(level | {"REJECT": b"abc"})["REJECT"] == b"abc\0"
    result, [note] = attempt(level | {"REJECT": b"a"})
    assert (note.rule, note.level) == ("stale-reject", "warning")
    assert (
        result["REJECT"]
        == compiled(level)["REJECT"]
        == compiled(level | {"REJECT": b"\0"})["REJECT"]
    )


def test_walls_stop_the_player(tmp_path):
    """With the blockmap, walking on against the east wall changes nothing more."""
    wad = write_map(tmp_path / "a.wad", compiled(stripped(ROOM)))
    run = engine.chocolate("-file", wad, tics=bytes([50, 0, 0, 0]) * 120, frames=20)
    assert run.ok
    original = write_map(tmp_path / "b.wad", ROOM)
    same = engine.chocolate("-file", original, tics=bytes([50, 0, 0, 0]) * 120, frames=1)
    assert np.array_equal(run.frame, same.frame)


def test_a_blockmap_fits_by_sharing_and_then_names_the_target_that_it_needs():
    roomy = compiled(drawn(box(0, 0, 22_000)))
    grid, blocks = bsp.read_blockmap(roomy["BLOCKMAP"])
    assert (len(blocks), len({tuple(each) for each in blocks})) == (172 * 172, 9)
    assert len(roomy["BLOCKMAP"]) == 2 * (4 + grid[2] * grid[3] + 9 * 2 + 12)

    for size, fails, works in ((24_000, "vanilla", "limit-removing"), (40_000, "vanilla", "boom")):
        level = drawn(box(-20_000, -20_000, size))
        result, [note] = attempt(level, target=fails)
        assert (result, note.rule) == ({}, "map-too-large")
        assert (note.remedies[0].option, note.remedies[0].value) == ("target", str(works))
        assert attempt(level, target=works)[0]["SEGS"]
    result, [note] = attempt(level, target="boom")
    assert (result["BLOCKMAP"], note.rule, note.level) == (b"", "blockmap-left-empty", "warning")


def tiles(count):
    """A grid with four segs to a tile."""
    span = range(0, 32 * count, 32)
    across = [((x, y), (x + 32, y), 0, 0) for x in span for y in span[1:]]
    up = [((x, y), (x, y + 32), 0, 0) for x in span[1:] for y in span]
    return drawn(box(0, 0, 32 * count) + across + up, start=(16, 16))


def test_too_many_segs_names_a_target_or_zdbsp(tmp_path):
    result, [note] = attempt(tiles(92))
    assert (result, note.rule) == ({}, "map-too-large")
    assert "33,856 segs" in note.what
    assert "target: limit-removing" in note.fix
    bsp.assert_sound_nodes(compiled(tiles(92), target="limit-removing"))

    huge = tiles(129)
    result, [note] = attempt(huge, target="boom")
    assert (result, note.rule) == ({}, "map-too-large")
    assert "nodes: zdbsp" in note.fix
    judges.program("zdbsp")
    level = compiled(huge, target="boom", nodes="zdbsp")
    assert level["NODES"][1:4] == b"NOD"
    assert not needs_work(members(level), map_spec("boom"))
    assert engine.dsda("-file", write_map(tmp_path / "a.wad", level)).ok


def test_zdbsp_builds_binary_maps(tmp_path):
    judges.program("zdbsp")
    source = drawn([((9, 9), (9, 9), 0, 0), *box(0, 0, 512), *pillar(200, 200, 64)])
    level = compiled(source | {"REJECT": b"\x01"} | GL, nodes="zdbsp")
    assert (list(level), level["REJECT"]) == (ORDER.split(), b"\x01")
    assert bsp.sectors_at(level, [(9, 9)]).tolist() == [0]
    grid, blocks = bsp.read_blockmap(level["BLOCKMAP"])
    assert blocks == bsp.brute_force_blocks(level, *grid)
    assert engine.chocolate("-file", write_map(tmp_path / "a.wad", level)).ok


@pytest.mark.parametrize("form", ["doom", "udmf"])
def test_zdbsp_may_not_delete_a_line_that_has_a_special(form):
    judges.program("zdbsp")
    source = drawn([((9, 9), (9, 9), 0, 0), *box(0, 0, 512)])
    lines = bytearray(source["LINEDEFS"])
    lines[6:8] = (242).to_bytes(2, "little")
    _, [found] = attempt(source | {"LINEDEFS": bytes(lines)}, format=form, nodes="zdbsp")
    assert (found.rule, found.level) == ("lossy-map", "error")
    assert "special 242" in found.what


def test_zdbsp_builds_udmf_maps(tmp_path):
    judges.program("zdbsp")
    level = compiled(TWO_ROOMS | {"SCRIPTS": b"text"}, format="udmf", nodes="zdbsp")
    assert list(level) == ["TEXTMAP", "ZNODES", "SCRIPTS", "ENDMAP"]
    with zdoom(write_map(tmp_path / "a.wad", level)) as play:
        assert len(play().sectors) == 2


@pytest.mark.parametrize(
    ("program", "rule"),
    [(None, "missing-program"), (sys.executable, "zdbsp-failed"), ("nowhere", "zdbsp-failed")],
)
def test_a_missing_or_failing_zdbsp_is_an_error(program, rule, monkeypatch):
    monkeypatch.setattr(zdbsp, "find_program", lambda _: program)
    result, [note] = attempt(ROOM, nodes="zdbsp")
    assert (result, note.rule) == ({}, rule)
