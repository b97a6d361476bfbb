"""The registry of diagnostics."""

import ast
import re
from pathlib import Path

import pytest

from wadpipe.engine.targets import TARGETS
from wadpipe.model import rules
from wadpipe.model.diagnostic import error
from wadpipe.model.rules import RULES, Rule

ROOT = Path(__file__).parents[2]
REGISTRY = ROOT / "wadpipe" / "model" / "rules.py"
CONSTANTS = {name: each for name, each in vars(rules).items() if isinstance(each, Rule)}


@pytest.fixture(scope="module")
def nodes():
    """Every piece of wadpipe's code outside the registry, with its file."""
    paths = sorted(set((ROOT / "wadpipe").rglob("*.py")) - {REGISTRY})
    return [(path.name, x) for path in paths for x in ast.walk(ast.parse(path.read_bytes()))]


def calls(nodes, *functions):
    for file, node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in functions:
            yield file, node


def reported_with(nodes, *functions):
    firsts = {ast.unparse(call.args[0]) for _, call in calls(nodes, *functions) if call.args}
    return [rule for name, rule in CONSTANTS.items() if f"rules.{name}" in firsts]


def test_each_rule_is_declared_once_under_its_own_name():
    declared = re.findall(r"^(\w+) = Rule\(", REGISTRY.read_text("utf-8"), re.MULTILINE)
    assert declared == [name.upper().replace("-", "_") for name in RULES]


def test_each_rule_has_a_meaning_and_a_fix_in_sentences():
    texts = [text for rule in RULES.values() for text in (rule.meaning, rule.fix)]
    assert [x for x in texts if not x.endswith(".") or "|" in x] == []


def test_a_check_has_a_level_for_each_target_and_can_be_allowed(nodes):
    checks = [rule for rule in RULES.values() if rule.levels]
    assert [x.name for x in checks if not re.fullmatch("[EWN-]" * len(TARGETS), x.levels)] == []
    assert {x.allow for x in checks} == {"passes"}
    assert {x in checks for x in reported_with(nodes, "violation")} == {True}


def test_every_warning_can_be_allowed_under_strict(nodes):
    warned = reported_with(nodes, "warning")
    assert len(warned) > 30
    assert [rule.name for rule in warned if rule.allow == "refused"] == []


def test_every_rule_is_used(nodes):
    used = {ast.unparse(x) for _, x in nodes if isinstance(x, ast.Attribute) and x.attr.isupper()}
    assert [name for name in CONSTANTS if f"rules.{name}" not in used] == []


def test_a_diagnostic_cannot_be_made_from_a_bare_name(nodes):
    with pytest.raises(AttributeError):
        error("made-up", "", why="", fix="")
    assert [file for file, _ in calls(nodes, "Diagnostic", "Rule")] == ["diagnostic.py"]
    made = [call for _, call in calls(nodes, "error", "warning", "note", "violation") if call.args]
    firsts = [call.args[0] for call in made]
    firsts += [x.value for _, x in nodes if isinstance(x, ast.keyword) and x.arg == "rule"]
    assert [ast.unparse(x) for x in firsts if isinstance(x, ast.Constant | ast.JoinedStr)] == []


def test_no_rule_is_spelled_outside_the_registry(nodes):
    names = set(RULES) - {
        "acs",
        "decohack",
        "strict",
        "iwad-data",
    }  # which are keys of a recipe too
    texts = [(file, x.value) for file, x in nodes if isinstance(x, ast.Constant)]
    assert [(file, text) for file, text in texts if text in names] == []
