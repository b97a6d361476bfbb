"""The quick tests leave out whatever starts an engine, however it comes to do so."""

import os
import re
import subprocess
import sys

from support import tiers
from support.cli import ROOT

SAMPLE = """
import pytest
from support import engine, judges

def helper():
    return [engine.woof() for _ in range(2)]

@pytest.fixture
def played():
    return helper()

def test_directly(): engine.chocolate()
def test_through_a_fixture(played): pass
def test_from_a_table(): engine.JUDGES["boom"]["dsda"]()
def test_in_the_browser(browser): pass

@pytest.mark.parametrize("play", [engine.crispy, engine.demo], ids=["engine", "none"])
def test_by_a_parameter(play): pass

def test_unseen(): judges.program("woof")
"""


def test_only_the_tests_that_start_nothing_are_quick(tmp_path):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "-m", "not slow", "-rfp", "-q"]
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "COLUMNS": "200"}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed, 5 deselected" in said
    assert "PASSED test_sample.py::test_by_a_parameter[none]" in said
    assert "test_unseen - Failed: this test runs woof, so give it @pytest.mark.engine" in said


def test_the_slow_list_names_only_what_exists():
    text = "\n".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert tiers.SLOW - set(re.findall(r"^def (\w+)", text, re.M)) == set()
