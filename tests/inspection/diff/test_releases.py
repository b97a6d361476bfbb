"""`diff` of two releases of one project, whose entries have moved."""

import json
import struct

import pytest

import wadpipe
from support import judges, wads
from support.cli import wadpipe as command
from support.projects import noise, whole, write
from support.tiny_mod import mus


def entry(seed, extra=()):
    """Every entry has a BRICK, a GOO and a song of its own."""
    things = [(100 + 40 * n, 64 * seed, 0, 2014) for n in range(8)]
    return [
        *wads.room("MAP01", "BRICK", "GOO", things=[*things, *extra]),
        ("D_RUNNIN", mus(60 + seed)),
        *wads.texture_lumps({"BRICK": whole("BRICKP")}),
        *wads.ranged("PP", [("BRICKP", noise(seed))]),
        *wads.ranged("FF", [("GOO", wads.flat(seed))]),
    ]


@pytest.fixture
def release(tmp_path):
    write(tmp_path, {f"{name}.wad": entry(seed) for seed, name in enumerate("abc", 1)})

    def make(order, keys="target: boom", output="m.wad"):
        lines = [f"  MAP0{n}: {{wad: {x}.wad, title: {x * 3}}}" for n, x in enumerate(order, 1)]
        text = "\n".join([f"output: {output}", keys, "levels:", *lines])
        write(tmp_path, {"wadpipe.yaml": text})
        return wadpipe.release(tmp_path, tmp_path / order, iwad=judges.iwad()).output

    return make


def summary(before, after, **options):
    changes = wadpipe.diff(before, after, **options).changes
    return [(x.status, x.kind, x.name, x.moved_from) for x in changes]


def moved(slot, source):
    return "changed", "maps", f"MAP0{slot}", f"MAP0{source}"


TEXT = ("changed", "files", "m.txt", None)


@pytest.mark.parametrize("keys", ["target: boom", "target: limit-removing"])
def test_two_swapped_maps_are_two_changes(release, tmp_path, keys):
    before, after = release("abc", keys), release("bac", keys)
    expected = [moved(1, 2), moved(2, 1), TEXT]
    assert summary(before, after, html=tmp_path / "a.html") == expected
    assert summary(before, after, iwad=judges.iwad()) == expected
    assert "moved from MAP02" in (tmp_path / "a.html").read_text("utf-8")


def test_in_a_pk3_too(release):
    found = summary(*(release(order, "", "m.pk3") for order in ("abc", "bac")))
    assert [x for x in found if "MAPINFO" not in x[2]] == [moved(1, 2), moved(2, 1), TEXT]


def test_a_map_that_was_edited_as_it_moved_tells_of_both(release, tmp_path):
    before = release("abc")
    write(tmp_path, {"a.wad": entry(1, [(400, 400, 0, 3001)])})
    run = command("diff", before, release("cab"), "--json", status=1)
    maps = {x["name"]: x for x in json.loads(run.stdout)["changes"] if x["kind"] != "files"}
    assert {name: x["details"] for name, x in maps.items()} == {
        "MAP01": ["moved from MAP03"],
        "MAP02": ["moved from MAP01", "things: 1 added"],
        "MAP03": ["moved from MAP02"],
    }
    assert (maps["MAP01"]["moved_from"], maps["MAP01"]["affects_play"]) == ("MAP03", True)


def test_a_map_that_went_is_told_of_by_its_own_names(release, tmp_path):
    found = summary(release("abc"), release("bc"), html=tmp_path / "a.html")
    assert [x for x in found if x[1] == "maps"] == [
        moved(1, 2),
        moved(2, 3),
        ("removed", "maps", "MAP01", None),
    ]
    gone = sorted((kind, name[:4]) for status, kind, name, _ in found if status == "removed")
    assert gone == [
        *(("flats", "GOO"), ("graphics", "CWIL"), ("maps", "MAP0"), ("music", "D_RU")),
        *(("patches", "BRIC"), ("textures", "BRIC")),
    ]


def test_a_new_title_is_not_lost_in_a_move(release, tmp_path):
    before = release("abc")
    (tmp_path / "d.wad").write_bytes((tmp_path / "a.wad").read_bytes())
    changes = {x.name: x for x in wadpipe.diff(before, release("bdc")).changes}
    assert changes["MAP02"].moved_from == "MAP01"
    assert "MAP02: title" in changes["UMAPINFO"].details[0]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("SLIM7K2Q", "SLIMX0PA", True),
        ("SLIME", "SLIMX0PA", True),
        ("SLIME1", "SLIME2", False),
        ("STARTAN2", "STARTAN3", False),
        ("SLIM7K2Q", "GOO_7K2Q", False),
    ],
)
def test_only_a_generated_name_is_no_change(tmp_path, old, new, is_same):
    def wad(name):
        table = struct.pack("<B9s9si", 0, name.encode(), b"FLAT1", 8) + b"\xff"
        flats = wads.ranged("FF", [(name, wads.flat(3))])
        lumps = [*wads.room(floor=name), ("ANIMATED", table), *flats]
        return wads.write_wad(tmp_path / f"{name}.wad", lumps)

    assert wadpipe.diff(wad(old), wad(new)).same == is_same


def test_a_map_that_keeps_the_old_name_has_changed(tmp_path):
    def wad(name):
        lumps = [*wads.room(floor="SLIM7K2Q"), *wads.ranged("FF", [(name, wads.flat(3))])]
        return wads.write_wad(tmp_path / f"{name}.wad", lumps)

    assert summary(wad("SLIM7K2Q"), wad("SLIMX0PA")) == [("changed", "maps", "MAP01", None)]
