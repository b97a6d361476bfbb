"""What other code asks about rules and findings."""

import subprocess
import sys

import pytest

import wadpipe
from support import suspects as s
from support.projects import write
from support.wads import ranged, solid, texture_lumps
from wadpipe.checks.registry import graded, needs_later_target, violation
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import VANILLA
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, error, setting
from wadpipe.model.directory import Directory, Entry


def findings(entries):
    found = run_checks([Directory("mod.wad", entries)], None, VANILLA, built=True)
    return {each.rule: each for each in found}


@pytest.mark.parametrize(
    ("rule", "mild", "expected"),
    [
        ("port-nodes", False, True),
        ("bad-picture", False, False),  # no target is without it
        ("name-clash", True, False),
        ("bad-nodes", False, False),  # though ZDoom builds its own
        ("port-music", True, True),
    ],
)
def test_a_ports_feature_is_told_from_a_fault(rule, mild, expected):
    assert (
        needs_later_target(violation(rules.RULES[rule], "", "", why="", fix="", mild=mild))
        is expected
    )


@pytest.mark.parametrize(
    ("fix", "expected"),
    [
        ("move the target range", "move the target range (the target limit-removing accepts it)"),
        (setting("target", "boom"), "set `target: boom`"),
    ],
)
def test_a_kinder_target_is_named_unless_the_fix_sets_one(fix, expected):
    found = error(rules.LARGE_MAP, "", why="", fix=fix)
    assert graded(rules.LARGE_MAP, found, VANILLA).fix == expected


def test_a_finding_names_its_place_and_the_texture_at_fault():
    lumps = texture_lumps({"FIRST": (64, 128, [("P", 0, 0)]), "WIDE": (128, 128, [("P", 0, 0)])})
    lumps += ranged("PP", [("P", solid(1))])
    found = findings([Entry(name, data, Origin("a.txt", 3)) for name, data in lumps])["bare-column"]
    assert (found.place, found.subjects) == (Origin("a.txt", 3, "TEXTURE1"), ("WIDE",))


@pytest.mark.parametrize(("file", "converted"), [("a.lmp", True), ("a.png", False)])
def test_what_was_converted_is_a_field_and_not_a_suffix(file, converted):
    entry = Entry("TITLEPIC", s.PNG, Origin(file), "graphics", converted=converted)
    assert ("port-picture" in findings([entry])) is not converted


def test_a_misspelt_allow_cannot_excuse_itself(tmp_path):
    write(tmp_path, {"wadpipe.yaml": "sources: [{folder: .}]\nallow: [bad-recipe]", "lumps/a": "a"})
    for _ in ("fresh", "remembered"):
        with pytest.raises(wadpipe.WadpipeError, match="`bad-recipe` is not a rule to allow"):
            wadpipe.build(tmp_path, tmp_path / "out.wad")


def test_a_rebuild_with_an_allow_list_imports_no_rule(tmp_path):
    recipe = "sources: [{folder: .}]\nallow: [medusa]"
    write(tmp_path, {"mod/wadpipe.yaml": recipe, "mod/lumps/a": "a"})
    wadpipe.build(tmp_path / "mod", tmp_path / "out.wad")
    (tmp_path / "out.wad").unlink()
    code = """
import sys, wadpipe
assert not wadpipe.build(*sys.argv[1:]).up_to_date
assert not {"numpy", "wadpipe.checks.rules"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "mod", tmp_path / "out.wad"], check=True)
