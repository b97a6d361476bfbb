"""What `complevel` changes in the checks: ID24's features, and DEHACKED's later actions."""

import json

import pytest

from support import judges
from support.suspects_ports import line
from support.wads import room, write_wad
from wadpipe.pipeline.check import check

ID24 = ("COMPLVL", b"id24")


@pytest.fixture
def found(tmp_path):
    def run(*lumps):
        return check([write_wad(tmp_path / "a.wad", lumps)], iwad=judges.iwad(), target="boom")

    return run


def rules(findings):
    return [f"{each.level[0].upper()} {each.rule}" for each in findings]


def lump(kind, **data):
    head = {"type": kind, "version": "1.0.0", "metadata": {}}
    return json.dumps(head | {"data": data}, indent=1).encode()


def patch(text):
    return "DEHACKED", f"Patch File for DeHackEd v3.0\nDoom version = 2024\n\n{text}\n".encode()


@pytest.mark.parametrize(
    "lumps",
    [
        line(2050),
        line(2057, upper="D_RUNNIN", lower="D_STALKS"),
        line(2075, upper="WATERMAP"),
        room(walls="FLOOR0_1", floor="STARTAN3"),
        [*room(), ("UMAPINFO", b"map MAP01 { bossaction = Fatso, 2070, 0 }")],
        [patch("Thing 2\nID24 Bits = NORESPAWN\nPickup message = USER_X\nTranslation = T_RED")],
        [patch("Weapon 9\nSlot = 3\nInitial Owned = true\nAmmo type = 4\n\nAmmo 4\nBox ammo = 5")],
        [patch("Thing -1879048192\nInitial frame = -1879048190")],
        [patch("[CODEPTR]\nFRAME -1879048190 = Chase")],
    ],
)
def test_its_features_are_reported_only_below_id24(found, lumps):
    assert found(*lumps, ("COMPLVL", b"mbf21"))
    assert found(*lumps, ID24) == []
    assert found(*lumps, ("GAMECONF", lump("gameconf", executable="id24"))) == []


@pytest.mark.parametrize(
    ("lumps", "rule"),
    [
        (line(2099), "W idle-special"),
        (line(2057, upper="D_NOPE"), "W missing-lump"),
        (line(2075, lower="D_RUNNIN"), "W missing-lump"),
        (line(2057, middle="D_RUNNIN"), "W unknown-texture"),
        ([patch("Thing 2\nPickup mesage = USER_X")], "W ignored-dehacked"),
    ],
)
def test_slips_are_still_found(found, lumps, rule):
    assert rules(found(*lumps, ID24)) == [rule]


GOOD = lump("skydefs", skies=[{"name": "SKY1"}])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (GOOD.replace(b'"SKY1"', b'"SKY1",'), "is not JSON at column"),
        (b"// mine\n" + GOOD, "line 1 is not JSON"),
        (b"\xef\xbb\xbf" + GOOD, "byte order mark"),
        (GOOD.replace(b"SKY1", b"SK\xe9"), "line 8 is not in UTF-8"),
        (GOOD.replace(b'"SKY1"', b"NaN"), "NaN is no number"),
        (GOOD.replace(b"skydefs", b"finale"), "line 2 has the type `finale`"),
        (GOOD.replace(b"1.0.0", b"1"), "line 3 has the version"),
        (GOOD.replace(b"metadata", b"meta"), "no `metadata`"),
        (b"[]", "no `type`"),
        pytest.param(b"[" * 100_000, "is not JSON", id="deep"),
    ],
)
def test_a_json_lump_must_be_strict(found, data, words):
    (error,), (warning,) = found(("SKYDEFS", data), ID24), found(("SKYDEFS", data))
    assert rules([error, warning]) == ["E bad-json", "W bad-json"]
    assert words in error.what


@pytest.mark.parametrize(
    ("name", "data", "there"),
    [
        ("SKYDEFS", lump("skydefs", skies=[{"name": "NOPE"}]), "SKY1"),
        ("SBARDEF", lump("statusbar", fonts=[{"stem": "X"}], fillflat="NOPE"), "FLAT1"),
        ("DEMOLOOP", lump("demoloop", entries=[{"primarylump": "NOPE"}]), "TITLEPIC"),
        ("GAMECONF", lump("gameconf", playertranslations=["NOPE"]), "T_NAVY"),
        ("BETWEEN", lump("interlevel", backgroundimage="NOPE"), "INTERPIC"),
    ],
)
def test_the_names_in_a_json_lump_must_exist(found, name, data, there):
    (error,) = found((name, data), ID24)
    assert (error.level, error.rule, "NOPE" in error.what) == ("error", "missing-lump", True)
    assert found((name, data.replace(b"NOPE", there.encode())), ID24) == []


def test_a_lump_that_umapinfo_names_must_be_of_that_type(found):
    umapinfo = ("UMAPINFO", b'map MAP01 { exitanim = "BETWEEN" }')
    assert rules(found(*room(), umapinfo, ("BETWEEN", lump("finale")), ID24)) == ["E bad-json"]


@pytest.mark.parametrize(
    ("action", "low", "least"), [("Mushroom", "boom", "mbf"), ("SeekTracer", "mbf", "mbf21")]
)
def test_an_action_needs_its_complevel(found, action, low, least):
    script = patch(f"[CODEPTR]\nFRAME 12 = {action}")
    (result,) = found(script, ("COMPLVL", low.encode()))
    assert (result.rule, result.fix) == ("low-complvl", f"set `complevel: {least}`")
    assert found(script, ("COMPLVL", least.encode())) == found(script) == []
