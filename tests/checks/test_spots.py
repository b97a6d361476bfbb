"""Findings about a map say where on it they are."""

import json
import struct

import pytest

from support import wads
from support.cli import wadpipe
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import VANILLA, ZDOOM
from wadpipe.formats.wad import Lump, Wad
from wadpipe.model.diagnostic import Origin, Spot
from wadpipe.model.directory import Directory

ODD_SECTOR = struct.pack("<2h8s8s3h", 0, 128, b"F", b"F", 255, 99, 0)


def findings(lumps, target=VANILLA, magic="PWAD"):
    directory = Directory.of(Wad(tuple(Lump(*x) for x in lumps), magic), "a.wad")
    return {each.rule: each for each in run_checks([directory], None, target)}


def outline(corners, special=0):
    """A room's lumps for one loop of walls. The second has the special."""
    size = len(corners)
    lines = [(i, (i + 1) % size, 1, special * (i == 1), 0, i % 4, -1) for i in range(size)]
    return {
        "VERTEXES": b"".join(struct.pack("<2h", *corner) for corner in corners),
        "LINEDEFS": b"".join(struct.pack("<7h", *line) for line in lines),
    }


def test_things_lines_and_sectors_in_a_later_map():
    square = outline([(-100, 0), (-100, 300), (500, 300), (500, 0)], special=999)
    odd = wads.room("MAP02", things=[(70, -30, 0, 4321)], SECTORS=ODD_SECTOR, **square)
    found = findings([*wads.room(), *odd])
    assert found["unknown-thing"].spots == (Spot("MAP02", "thing", 1, 70, -30, "type 4321"),)
    assert found["line-special"].spots == (Spot("MAP02", "linedef", 1, 200, 300, "special 999"),)
    assert found["sector-special"].spots == (Spot("MAP02", "sector", 0, 200, 150, "special 99"),)
    assert found["sector-special"].place == Origin("a.wad", lump="MAP02")


def test_a_sectors_point_is_inside_it_when_its_centre_is_not():
    cup = [(0, 0), (0, 900), (100, 900), (100, 50), (700, 50), (700, 900), (900, 900), (900, 0)]
    found = findings(wads.room(SECTORS=ODD_SECTOR, **outline(cup)))
    assert found["sector-special"].spots == (Spot("MAP01", "sector", 0, 800, 475, "special 99"),)


@pytest.mark.parametrize(("corners", "points"), [(b"", []), (b"\7\0\10\0", [(7, 8)])])
def test_a_line_with_bad_vertices_is_placed_by_what_is_left(corners, points):
    lines = struct.pack("<7h", 0, 9, 1, 0, 0, 0, -1)
    found = findings(wads.room(VERTEXES=corners, LINEDEFS=lines, SEGS=b"", SECTORS=ODD_SECTOR))
    for rule in ("bad-index", "sector-special"):
        assert [(spot.x, spot.y) for spot in found[rule].spots] == points


def test_each_sidedef_is_at_the_middle_of_its_line():
    lumps = [*wads.room(walls=["OK", "NO", "OK", "NO"]), *wads.texture_lumps({"OK": (8, 8, [])})]
    spots = findings(lumps, magic="IWAD")["unknown-texture"].spots
    assert list(map(str, spots)) == ["sidedef 1 (256, 512)", "sidedef 3 (256, 0)"]


def test_each_place_names_the_textures_that_are_unknown_there():
    room = wads.room(walls=["NOPE", "OK", "NADA", "NOPE"])
    found = findings([*room, *wads.texture_lumps({"OK": (8, 8, [])})], magic="IWAD")
    labels = {spot.number: spot.label for spot in found["unknown-texture"].spots}
    assert labels == {0: "NOPE", 2: "NADA", 3: "NOPE"}


def test_udmf():
    text = b'namespace="zdoom"; thing{x=10.6;y=-20.0;type=4321;skill1=true;single=true;}'
    found = findings([("MAP01", b""), ("TEXTMAP", text), ("ENDMAP", b"")], ZDOOM)
    assert found["unknown-thing"].spots == (Spot("MAP01", "thing", 0, 11, -20, "type 4321"),)
    assert found["missing-start"].spots == ()


def test_the_terminal_and_json(tmp_path):
    wads.write_wad(tmp_path / "a.wad", wads.room(things=[(70, -n, 0, 4321) for n in range(9)]))
    text = wadpipe("check", "a.wad", cwd=tmp_path, status=1).stderr
    assert "  --> a.wad (MAP01)\n  at: thing 1 (70, 0), thing 2 (70, -1), " in text
    rows = json.loads(wadpipe("check", "a.wad", "--json", cwd=tmp_path, status=1).stdout)
    assert {x["rule"]: x["spots"] for x in rows["diagnostics"] if "spots" in x} == {
        "unknown-thing": [
            {
                "map": "MAP01",
                "record": "thing",
                "number": n + 1,
                "x": 70,
                "y": -n,
                "label": "type 4321",
            }
            for n in range(9)
        ]
    }
