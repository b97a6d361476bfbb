"""A map goes through wadpipe with the bytes that its demos depend on, however odd its lumps."""

import struct

import pytest

import wadpipe
from support import engine, judges
from support.wads import read_wad, room, solid, write_wad

ZOMBIE = (448, 256, 180, 3004)
PICTURE = ("CWILV00", solid(7, 8, 8))


def short_reject():
    """The room is the last of six sectors, so that its bit is in the byte that REJECT lacks."""
    lumps = dict(room(things=[ZOMBIE], REJECT=bytes(4)))
    lumps["SECTORS"] *= 6
    sides = lumps["SIDEDEFS"]
    lumps["SIDEDEFS"] = b"".join(sides[at : at + 28] + b"\5\0" for at in range(0, 120, 30))
    return lumps


def through(way, source, output):
    if way == "extract":
        wadpipe.extract(source, output.parent / "project", iwad=judges.iwad())
        wadpipe.build(output.parent / "project", output)
    else:
        wadpipe.merge([source], output, iwad=judges.iwad(), **({way: True} if way else {}))
    return read_wad(output)


@pytest.mark.parametrize("way", ["", "compress", "repair", "extract"])
@pytest.mark.parametrize("reject", [b"", bytes(4), bytes(5) + b"more"])
def test_a_reject_of_any_length_keeps_its_bytes(way, reject, tmp_path):
    lumps = short_reject() | {"REJECT": reject}
    source = write_wad(tmp_path / "a.wad", lumps.items())
    result = dict(through(way, source, tmp_path / "out.wad"))
    packed = {"LINEDEFS", "SIDEDEFS"} if way == "compress" else set()
    assert {name for name, data in lumps.items() if result[name] != data} == packed


def test_a_monster_that_a_short_reject_blinds_stays_blind(tmp_path):
    lumps = short_reject()
    source = write_wad(tmp_path / "a.wad", lumps.items())
    padded = write_wad(tmp_path / "b.wad", (lumps | {"REJECT": bytes(5)}).items())
    through("", source, tmp_path / "out.wad")
    original, merged, seeing = (
        engine.chocolate("-file", path, tics=engine.IDLE * 70, frames=1).frame
        for path in (source, tmp_path / "out.wad", padded)
    )
    assert (merged == original).all()
    assert (seeing != original).any()


def test_a_misnamed_lump_is_what_its_place_says(tmp_path):
    lumps = room(REJECT=b"\1")
    source = write_wad(tmp_path / "a.wad", [*lumps[:9], ("REJEKT", b"\1"), lumps[10]])
    assert through("", source, tmp_path / "out.wad") == lumps


def with_picture(at, tmp_path, **swap):
    lumps = room(**swap)
    return write_wad(tmp_path / "a.wad", [*lumps[:at], PICTURE, *lumps[at:]])


@pytest.mark.parametrize("way", ["", "extract"])
@pytest.mark.parametrize("at", [1, 4, 9, 10])
def test_a_picture_among_a_maps_lumps_is_kept_and_so_is_the_map(way, at, tmp_path):
    assert through(way, with_picture(at, tmp_path), tmp_path / "out.wad") == [*room(), PICTURE]


def test_convert_moves_the_picture_out_too(tmp_path):
    wadpipe.convert_file(with_picture(9, tmp_path), tmp_path / "out.wad")
    assert read_wad(tmp_path / "out.wad") == [*room(), PICTURE]


def levels_of(path, target):
    found = wadpipe.check(path, iwad=judges.iwad(), target=target)
    return {each.rule: each.level for each in found}


def test_a_picture_before_reject_is_an_error_only_where_the_map_does_not_play(tmp_path):
    path = with_picture(9, tmp_path)
    assert engine.dsda("-file", path).ok
    assert engine.woof("-file", path).ok
    assert levels_of(path, "boom") == levels_of(path, "zdoom") == {"map-lumps": "warning"}
    assert levels_of(path, "vanilla")["missing-blockmap"] == "error"


def test_a_reject_that_is_read_as_the_blockmap_is_judged_as_one(tmp_path):
    path = with_picture(9, tmp_path, REJECT=struct.pack("<8h", 0, 0, 90, 90, 1, 2, 3, 4))
    assert levels_of(path, "boom")["bad-blockmap"] == "error"


@pytest.mark.parametrize("target", ["boom", "zdoom"])
@pytest.mark.parametrize("at", [1, 3, 8])
def test_a_picture_before_the_sectors_is_one_error(at, target, tmp_path):
    assert levels_of(with_picture(at, tmp_path), target) == {"map-lumps": "error"}


def test_a_map_with_a_name_of_its_own_is_no_part_of_the_one_before(tmp_path):
    lumps = [*room(), *room("ARENA")]
    source = write_wad(tmp_path / "a.wad", lumps)
    wadpipe.merge([source], tmp_path / "out.wad", target="zdoom")
    assert sorted(read_wad(tmp_path / "out.wad")) == sorted(lumps)
