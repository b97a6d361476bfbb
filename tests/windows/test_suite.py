"""Run the tests that depend on the system again, on the Python and the wadpipe of the zip."""

import tomllib
from xml.etree import ElementTree

import pytest

from support.cli import ROOT
from support.wine import windows_path

# Files or folders under tests/. Each must exist, and most of its tests must run on Windows.
ON_WINDOWS = [
    "cli",
    "sources",
    "serve/test_adjusting.py",
    "serve/test_dropping.py",
    "pipeline/build/test_cache.py",
    "pipeline/extract/test_extract.py",
    "pipeline/extract/test_extract_staging.py",
    "pipeline/build/test_idle.py",
    "pipeline/init/test_init.py",
    "pipeline/build/test_passing_failures.py",
    "pipeline/release/test_release.py",
    "pipeline/build/test_workers.py",
    "pipeline/test_engine_process.py",
]


@pytest.fixture(scope="module")
def test_tools(packager, tmp_path_factory):
    # Hypothesis reads every module that is not in a folder of this name.
    folder = tmp_path_factory.mktemp("tools") / "site-packages"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    packager.install_wheels(folder, *project["optional-dependencies"]["test"])
    packager.precompile(folder)
    return folder


def test_the_list_names_only_what_exists():
    assert [entry for entry in ON_WINDOWS if not (ROOT / "tests" / entry).exists()] == []


@pytest.mark.wine
@pytest.mark.parametrize("entry", ON_WINDOWS)
def test_on_windows_python(wine, unpacked, test_tools, freedoom2, tmp_path, entry):
    env = {
        "PYTHONPATH": windows_path(test_tools),
        "PYTHONDONTWRITEBYTECODE": "1",
        "DOOMWADDIR": windows_path(freedoom2.parent),
    }
    # -P, so that wadpipe comes from the zip and not from the current folder.
    command = [unpacked / "python/python.exe", "-P", "-m", "pytest"]
    command += [f"tests/{entry}", "-q", "--tb=short", "--durations=3", "-p", "no:cacheprovider"]
    command += ["-m", "not slow_under_wine"]
    command += ["-o", "faulthandler_timeout=240", "--junitxml", windows_path(tmp_path / "a.xml")]
    said = wine.run(*command, cwd=ROOT, env=env, timeout=600)
    counts = ElementTree.parse(tmp_path / "a.xml").find("testsuite").attrib
    assert int(counts["skipped"]) < int(counts["tests"]) / 2, said
    print(said)  # noqa: T201  (CI shows what ran and what was skipped)
