"""Remembered findings, damaged input, and the command."""

import hashlib
import json
import random
import subprocess
import sys

import pytest
from msgspec import structs

from support import suspects as s
from support.cli import wadpipe
from support.wads import flat, ranged, room, solid, texture_lumps, write_wad
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS, VANILLA
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.rules import RULES
from wadpipe.pipeline.check import check

TABLE = {
    "AASHITTY": (64, 64, [("P", 0, 0)]),
    "STARTAN3": (64, 128, [("P", 0, 0)]),
    "BIG": (64, 128, [("P", 0, 0), ("BAR1A0", 8, 8)]),
    "BFALL1": (64, 128, [("P", 0, 0)]),
    "BFALL4": (64, 128, [("P", 0, 0)]),
}


def directory(groups, file, magic="PWAD"):
    entries = [
        Entry(
            name,
            data,
            Origin(f"{name}.src") if kind else Origin(file, lump=name),
            kind,
            converted=bool(kind),
        )
        for kind, lumps in groups
        for name, data in lumps
    ]
    return Directory(file, entries, magic)


def small_game():
    lumps = [
        *room(things=[s.BARREL]),
        *texture_lumps(TABLE),
        ("DSPISTOL", s.sound(60)),
        *ranged("S", [("BAR1A0", s.SPRITE), ("BAR1B0", s.SPRITE)]),
        *ranged("P", [("P", solid(1))]),
        *ranged("F", [(name, flat(2)) for name in ("FLOOR0_1", "CEIL1_1", "F_SKY1")]),
    ]
    return directory([(None, lumps)], "game.wad", "IWAD")


def small_mod():
    raw = [
        *s.hall(s.side("STARTAN3", "X", "BIG"), far=s.sector(24, 100, roof="RAW")),
        *[("MAP02", b""), *s.udmf_room()[1:], ("MAP03", b""), *s.hexen_room()[1:]],
        *texture_lumps(TABLE | {"X": (32, 16, [("Q", 0, 0)])}),
        *s.dehacked(
            "Thing 31\nID # = 2035\n\nFrame 806\nSprite subnumber = 1\n\nText 4 4\nTROOIMPS"
        ),
        *s.animated("NUKAGE1", "NUKAGE3"),
        *[("D_RUNNIN", s.mus(b"\x90\xc0\x7f\x05\x60")), ("D_STALKS", s.midi(40))],
        *[("DSPISTOL", s.sound(50)), ("DPPISTOL", b"\0\0\1\0\1"), ("RAW", flat(1))],
        *[("STBAR", solid(1, 8, 8)), ("ENDOOM", bytes(4000)), ("UMAPINFO", b"D_MINE")],
        *[("D_MINE", s.midi(40)), *ranged("PP", [("Q", solid(3, 32, 16))])],
        *s.flats("NUKAGE1", "NUKAGE2", "NUKAGE3"),
    ]
    groups = [
        (None, raw),
        ("graphics", [("M_DOOM", solid(1, 8, 8))]),
        ("sounds", [("DSOOF", s.sound(49))]),
        (None, [("SS_START", b""), ("BAR1A0", solid(5, 4, 4))]),
        ("sprites", [("BAR1B0", solid(6, 4, 4))]),
        (None, [("SS_END", b"")]),
    ]
    return directory(groups, "mod.wad")


def damaged(file, rng):
    entries = list(file.entries)
    at = rng.randrange(len(entries))
    entry, other = entries[at], rng.choice(entries)
    data = bytearray(entry.data)
    match rng.randrange(14):
        case 0:
            del entries[at]
        case 1:
            entries.insert(at, other)
        case 2:
            name = rng.choice([other.name, entry.name.lower(), "", "\xdf\xff", entry.name[:5]])
            entries[at] = structs.replace(entry, name=name)
        case 3:
            entries[at] = structs.replace(
                entry, origin=Origin("moved\udcff", rng.randrange(3)), converted=False
            )
        case 4:
            entries[at] = structs.replace(entry, inherited=True)
        case 5:
            entries[at] = structs.replace(entry, data=other.data)
        case 6 | 7:
            entries[at] = structs.replace(entry, data=entry.data[: rng.randrange(len(data) + 1)])
        case _:
            for _ in range(rng.randint(1, 3) if data else 0):
                place = rng.randrange(min(len(data), rng.choice([16, 200, 10**6])))
                data[place] = rng.choice([0, 1, 127, 128, 255, rng.randrange(256)])
            entries[at] = structs.replace(entry, data=bytes(data))
    return structs.replace(file, entries=entries)


class Memo:
    def __init__(self):
        self.known, self.hits = {}, 0

    def key_of(self, parts):
        return b"".join(hashlib.sha256(each).digest() for each in parts)

    def findings(self, key):
        self.hits += key in self.known
        return self.known.get(key)

    def keep_findings(self, key, findings):
        self.known[key] = findings


@pytest.mark.parametrize("seed", range(16))
def test_under_random_damage_remembered_findings_equal_fresh_ones(seed):
    rng, memo = random.Random(seed), Memo()
    target, layout = [*TARGETS.values()][seed % 4], seed // 4
    seen = set()
    for step in range(120):
        if step % 4 == 0:
            mod, game = small_mod(), small_game()
            if layout == 3:
                mod = Directory("mod.wad", [*game.entries, *mod.entries], "IWAD")
        elif rng.random() < 0.15:
            game = damaged(game, rng)
        else:
            mod = damaged(mod, rng)
        files, base = [([mod], game), ([mod], None), ([game, mod], None), ([mod], game)][layout]
        fresh = run_checks(files, base, target, built=layout != 2)
        assert run_checks(files, base, target, memo, built=layout != 2) == fresh
        assert all(each.what and each.where and each.why and each.fix for each in fresh)
        seen.update(each.rule for each in fresh)
    assert seen <= {*(x.name for x in RULES.values() if x.levels), "bad-file"}
    assert len(seen) > 3
    assert memo.hits > 90


def test_a_changed_sprite_reruns_nothing():
    memo, mod = Memo(), small_mod()
    run_checks([mod], small_game(), VANILLA, memo, built=True)
    entries = [structs.replace(x, data=solid(7)) if x.kind == "sprites" else x for x in mod.entries]
    run_checks([structs.replace(mod, entries=entries)], small_game(), VANILLA, memo, built=True)
    assert memo.hits == len(memo.known)


def test_remembered_groups_import_nothing_heavy():
    code = """
import sys
from wadpipe.checks.run import *
from wadpipe.engine.targets import VANILLA
from wadpipe.model.directory import Entry
from wadpipe.model.diagnostic import Origin
entries = [Entry(name, b"", Origin("a")) for name in ("MAP01", "THINGS", "PNAMES")]
class KnowsAll:
    key_of = findings = lambda self, given: ()
run_checks([Directory("a.wad", entries)], None, VANILLA, KnowsAll())
assert not {"numpy", "wadpipe.checks.rules"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_columns_that_share_one_endless_list_do_not_hang(tmp_path):
    width = 32767
    table = (8 + 4 * width).to_bytes(4, "little") * width
    lump = b"\xff\x7f\1\0\0\0\0\0" + table + bytes(4) * 200_000 + b"\xff"
    path = write_wad(tmp_path / "a.wad", [("TITLEPIC", lump)])
    assert [each.rule for each in check(path)] == ["no-iwad", "off-screen"]


def test_the_command(tmp_path, freedoom2):
    write_wad(tmp_path / "good.wad", room(REJECT=b""))
    write_wad(tmp_path / "bad.wad", room(walls="NO\x1bPE"))
    done = wadpipe("check", "good.wad", "--iwad", freedoom2, cwd=tmp_path)
    assert done.stdout == "0 errors and 1 warning for vanilla\n"
    assert "warning[short-reject]" in done.stderr
    done = wadpipe("check", "good.wad", "bad.wad", "--iwad", freedoom2, cwd=tmp_path, status=1)
    assert "there is no texture NO\\x1bPE, as on sidedef 0\n  --> bad.wad (MAP01)" in done.stderr
    wadpipe("check", "bad.wad", "--iwad", freedoom2, "--target", "boom", cwd=tmp_path)
    wadpipe("check", status=2)


def test_json(tmp_path):
    write_wad(tmp_path / "a.wad", s.scrollers(65))
    done = wadpipe("check", "a.wad", "--json", cwd=tmp_path, status=1)
    result = json.loads(done.stdout)
    assert (list(result), result["ok"], done.stderr) == (["ok", "diagnostics"], False, "")
    assert list(result["diagnostics"][1]) == ["rule", "what", "where", "why", "fix", "level"]
    done = wadpipe("check", "a.wad", "--json", "--target", "limit-removing", cwd=tmp_path)
    assert json.loads(done.stdout)["ok"] is True


def test_every_unreadable_file_is_reported(tmp_path):
    (tmp_path / "cut.wad").write_bytes(b"PWAD\1")
    args = ("check", "cut.wad", "gone.wad", "--iwad", "none.wad", "--json")
    result = json.loads(wadpipe(*args, cwd=tmp_path, status=1).stdout)
    assert [(each["rule"], each["where"]) for each in result["diagnostics"]] == [
        ("missing-iwad", "--iwad"),
        ("bad-file", "cut.wad"),
        ("missing-file", "gone.wad"),
    ]


def test_bad_arguments_to_the_function():
    with pytest.raises(ValueError, match="cannot be `doom`"):
        check(["a.wad"], target="doom")
    with pytest.raises(ValueError, match="no WADs"):
        check([])
