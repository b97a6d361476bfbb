"""`compress` makes a WAD smaller, and nothing that reads it can tell."""

import random
import struct
import subprocess

import numpy as np
import pytest

import wadpipe
from support import bsp, engine, judges, levels, wads
from support.cli import wadpipe as command
from support.levels import box, compiled, drawn
from wadpipe.engine import known_maps
from wadpipe.engine.games import DOOM2, STRIFE
from wadpipe.formats.picture.sharing import share_columns
from wadpipe.maps.binary.sidedefs import share_sidedefs, unshare_sidedefs

# What wadptr 3.8 makes of Freedoom 0.12.1, by each IWAD's own size.
WADPTR = {27_284_992: 23_749_053, 28_544_136: 24_623_788}


def lines(*rows):
    """Each is (special, tag, front, back)."""
    return b"".join(struct.pack("<7H", 0, 1, 1, *row) for row in rows)


def side(name=b"STONE", sector=0):
    return struct.pack("<2h8s8s8sH", 0, 0, b"-", b"-", name, sector)


def faces(lumps):
    return bsp.words(lumps["LINEDEFS"], 7)[:, 5:].tolist()


def test_sidedefs_that_the_engine_reads_alike_become_one():
    sides = [side(), side(b"stone"), side(b"STONE\0xy"), side(sector=1), side(b"UNUSED")]
    rows = lines((0, 0, 3, 0), (0, 7, 1, 0xFFFF), (0, 0, 2, 0xFFFF))
    packed = share_sidedefs({"LINEDEFS": rows, "SIDEDEFS": b"".join(sides)})
    assert packed["SIDEDEFS"] == side(sector=1) + side()
    assert faces(packed) == [[0, 1], [1, 0xFFFF], [1, 0xFFFF]]


@pytest.mark.parametrize(
    ("special", "tag", "expected"),
    [
        (48, 0, [[0, 1], [1, 1], [1, 1]]),  # a scroller or a switch changes its own front
        (254, 5, [[0, 1], [2, 3], [4, 4]]),  # this one moves the lines with its tag
        (254, 0, [[0, 1], [2, 2], [3, 4]]),
        (2082, 0, [[0, 1], [2, 2], [2, 2]]),
    ],
)
def test_a_sidedef_that_can_change_is_not_shared(special, tag, expected):
    rows = lines((special, tag, 0, 1), (0, 5, 2, 3), (0, 0, 4, 5))
    assert faces(share_sidedefs({"LINEDEFS": rows, "SIDEDEFS": side() * 6})) == expected


def test_a_script_can_change_both_sides_of_a_hexen_line():
    rows = [struct.pack("<3H6B2H", 0, 1, 4, x, 9, 0, 0, 0, 0, x, x + 1) for x in (121, 0)]
    packed = share_sidedefs({"LINEDEFS": b"".join(rows), "SIDEDEFS": side() * 123, "BEHAVIOR": b""})
    assert bsp.words(packed["LINEDEFS"], 8)[:, 6:].tolist() == [[0, 1], [2, 2]]


def strife_faces(*rows, game=STRIFE):
    """Each row is a line's special, tag, front sector and back sector. Sector 2 has the tag 5."""
    level = {
        "LINEDEFS": lines(*((*row[:2], 2 * n, 2 * n + 1) for n, row in enumerate(rows))),
        "SIDEDEFS": b"".join(side(sector=sector) for row in rows for sector in row[2:]),
        "SECTORS": b"".join(bytes(24) + struct.pack("<H", tag) for tag in (0, 0, 5, 0)),
    }
    return faces(level | share_sidedefs(level, game))


def test_strife_changes_both_sides_of_a_switch_or_a_force_field():
    rows = [(182, 0, 0, 1), (148, 0, 0, 1), (63, 9, 0, 1), (0, 0, 0, 1), (0, 0, 0, 1)]
    spared = [[0, 1], [2, 3], [4, 5], [6, 7], [6, 7]]
    assert strife_faces(*rows) == strife_faces(*rows, game=None) == spared
    assert strife_faces(*rows, game=DOOM2) == [[0, 1], [2, 1], [3, 1], [4, 1], [4, 1]]


@pytest.mark.parametrize("opener", [(144, 0, 0, 2), (207, 5, 0, 1), (229, 5, 0, 1)])
def test_a_sliding_door_changes_lines_that_have_no_special(opener):
    door, wall = (0, 0, 0, 2), (0, 0, 0, 3)
    assert strife_faces(opener, door, door, wall, wall)[1:] == [[2, 3], [4, 5], [6, 7], [6, 7]]


def test_a_map_that_shares_a_few_sidedefs_by_hand_is_not_unpacked():
    rows = lines(*((0, 0, number, 0xFFFF) for number in (0, 0, 1, 2, 3, 4)))
    assert unshare_sidedefs({"LINEDEFS": rows, "SIDEDEFS": side() * 5}) == {}


def test_scrollers_that_share_on_purpose_go_on_sharing():
    rows = lines(*[(48, 0, 0, 0xFFFF)] * 2, *[(0, 0, 1, 0xFFFF)] * 2, (0, 0, 2, 0xFFFF))
    level = {"LINEDEFS": rows, "SIDEDEFS": side() * 3}
    assert [front for front, _ in faces(share_sidedefs(level))] == [0, 0, 1, 1, 1]
    assert [front for front, _ in faces(unshare_sidedefs(level))] == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("rows", [b"", lines((0, 0, 0, 9)), lines((0, 0, 0xFFFF, 0))])
def test_a_damaged_map_is_left_alone(rows):
    level = {"LINEDEFS": rows, "SIDEDEFS": side() * 3}
    assert share_sidedefs(level) == unshare_sidedefs(level) == {}


def test_a_column_is_stored_once_or_inside_another():
    low, both = bytes.fromhex("0201 070707 ff"), bytes.fromhex("0001 050505 0201 070707 ff")
    head = struct.pack("<4h", 4, 3, 1, 2)
    lump = head + struct.pack("<4I", 24, 30, 41, 52) + low + both + both + b"\xff"
    assert list(share_columns([lump, lump[:-1]], "sprite")) == [
        head + struct.pack("<4I", 29, 24, 24, 34) + both,
        lump[:-1],
    ]


@pytest.mark.parametrize("seed", range(12))
def test_every_picture_keeps_its_pixels_and_a_wall_what_vanilla_reads_past_them(seed):
    dice = random.Random(seed)
    height = dice.choice([8, 72, 128, 200])
    colours = [1, 2, 3] if seed % 2 else [1, 2, 3, -1]
    columns = [dice.choices(colours, k=height) for _ in range(3)]
    lump = wads.picture(np.array([*columns * 12, *dice.choices(columns, k=20)]).T.tolist())

    def reads(data):
        return [data[at : at + 131] for at in struct.unpack_from("<56I", data, 8)]

    for drawing in ("sprite", "screen", "wall"):
        (shared,) = share_columns([lump], drawing)
        assert len(shared) < len(lump)
        assert wadpipe.Picture.decode(shared) == wadpipe.Picture.decode(lump)
    assert all(map(bytes.startswith, reads(shared), reads(lump)))


def test_the_report_accounts_for_every_byte(project):
    level = levels.unstacked(compiled(drawn(box(0, 0, 1024))))
    lumps = [("MAP01", b""), *level.items(), ("A", b"same"), ("B", b"same")]
    source = wads.write_wad(project.folder / "a.wad", [*lumps, ("TITLEPIC", wads.solid(4))])
    plain = wadpipe.merge([source], project.folder / "plain.wad")
    small = wadpipe.merge([source], project.folder / "small.wad", compress=True)
    assert {(row.name, row.method) for row in small.report.compressed} == {
        ("BLOCKMAP", "blockmaps stacked"),
        ("TITLEPIC", "equal columns shared"),
        ("B", "equal lumps shared"),
    }
    assert sum(row.size for row in small.report.compressed) == plain.size - small.size
    after = dict(wads.read_wad(project.folder / "small.wad"))
    assert bsp.read_blockmap(after["BLOCKMAP"]) == bsp.read_blockmap(level["BLOCKMAP"])
    assert (after["A"], after["B"]) == (b"same", b"same")


def test_the_flag_overrides_the_key(project):
    project.write({"lumps/a": "same", "lumps/b": "same"})
    project.write({"wadpipe.yaml": "compress: true\nsources: [{folder: .}]"})
    assert "equal lumps shared: 4 bytes saved in 1 lump" in command("build", project.folder).stdout
    assert "saved" not in command("build", project.folder, "--no-compress").stdout


def test_the_iwads_art_cannot_hide_in_a_compressed_release(tmp_path, freedoom2):
    copy = ("TITLEPIC", dict(wads.read_wad(freedoom2))["CREDIT"])
    wads.write_wad(tmp_path / "a.wad", [copy])
    (tmp_path / "wadpipe.yaml").write_text("compress: true\nsources: [{wad: a.wad}]")
    with pytest.raises(wadpipe.WadpipeError, match="iwad-data"):
        wadpipe.release(tmp_path, tmp_path / "dist", iwad=freedoom2)


@pytest.fixture(scope="module", params=["freedoom1.wad", "freedoom2.wad"])
def game(request, tmp_path_factory):
    iwad, small = judges.iwad(request.param), tmp_path_factory.mktemp("small") / request.param
    wadpipe.merge([iwad], small, type="iwad", compress=True, check=False)
    return iwad, small


def test_freedoom_is_as_small_as_wadptr_makes_it_and_no_different(game):
    iwad, small = game
    assert small.stat().st_size <= WADPTR.get(iwad.stat().st_size, 0.9 * iwad.stat().st_size)
    assert wadpipe.diff(iwad, small).changes == ()


def test_chocolate_doom_draws_the_same_frames(game):
    tics = (bytes([25, 0, 4, 0]) * 5 + engine.FIRE) * 10
    before, after = (engine.chocolate(iwad=x, tics=tics, frames=30) for x in game)
    assert before.ok and after.ok
    assert np.array_equal(before.frames, after.frames)


@pytest.mark.engine
def test_the_iwads_own_demo_ends_the_same(game, tmp_path):
    (tmp_path / "demo1.lmp").write_bytes(dict(wads.read_wad(game[1]))["DEMO1"])

    def statistics(iwad):
        words = [judges.program("dsda-doom"), "-iwad", iwad, "-nosound", "-nodraw"]
        words += ["-fastdemo", "demo1.lmp", "-export_ghost", "ghost"]
        env = {"HOME": str(tmp_path), "SDL_VIDEODRIVER": "dummy"}
        subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, check=True, timeout=180)
        return (tmp_path / "ghost.gst").read_bytes()  # the player's place at every tic

    before, after = map(statistics, game)
    assert len(before) > 10_000
    assert before == after


def test_extract_gives_each_side_its_own_sidedef_again(tmp_path):
    source = levels.write_map(tmp_path / "a.wad", levels.freedoom_map("MAP01"))
    wadpipe.merge([source], tmp_path / "small.wad", compress=True)
    wadpipe.extract(tmp_path / "small.wad", tmp_path / "x")
    counts = []
    for path in ("small.wad", "x/maps/map01.wad"):
        used = [x for pair in faces(dict(wads.read_wad(tmp_path / path))) for x in pair]
        counts.append(len(used) - used.count(0xFFFF) - len(set(used) - {0xFFFF}))
    assert counts[0] > 500
    assert counts[1] == 0
    assert wadpipe.diff(source, wadpipe.build(tmp_path / "x").output).same


def test_a_map_that_ports_know_keeps_its_checksum(tmp_path, monkeypatch):
    source = levels.write_map(tmp_path / "a.wad", levels.freedoom_map("MAP01"))
    packed = wadpipe.merge([source], tmp_path / "packed.wad", compress=True).output
    known = {levels.checksum(source), levels.checksum(packed)}
    assert len(known) == 2
    monkeypatch.setattr(known_maps, "CHECKSUMS", known)

    small = wadpipe.merge([source], tmp_path / "small.wad", compress=True).output
    assert levels.checksum(small) == levels.checksum(source)
    wadpipe.extract(packed, tmp_path / "x")
    assert levels.checksum(tmp_path / "x/maps/map01.wad") == levels.checksum(packed)
