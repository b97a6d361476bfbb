"""The `decohack` source. DoomTools is in no package registry, so a stand-in plays its part.

The stand-in follows includes and words its messages as the real program does. Its "patch" is the
script's other lines.
"""

import os
import sys

import pytest

from support.projects import Project, errors_of
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a POSIX script")

STAND_IN = """
import os, sys

def lines(file):
    for number, line in enumerate(open(file).read().splitlines(), 1):
        if line.startswith('#include "'):
            if not os.path.exists(name := line.split('"')[1]):
                sys.exit(f"ERROR: ({file}) Line {number}: Could not resolve path. {name}")
            yield from lines(name)
        elif line == "helth":
            sys.exit(f'ERROR: ({file}) Line {number}, Token "helth": Expected a property.')
        elif line == "crash":
            sys.exit("java: not found")
        elif line == "odd":
            print(f'WARNING: ({file}) Line {number}, Token "odd": Odd.', file=sys.stderr)
        elif not line.startswith("#"):
            yield line + "\\n"

open(sys.argv[0] + ".runs", "a").write("x")
patch = "".join(lines(sys.argv[1]))
open(sys.argv[sys.argv.index("--output") + 1], "w").write(patch)
"""
RECIPE = "target: boom\nsources: [{decohack: dh/main.dh}]\n"
MAIN = '#include <mbf21>\n#include "Parts\\Imp.dh"\n#include "dh/last.dh"\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "bin/decohack": f"#!{sys.executable} -S{STAND_IN}",
        "wadpipe.yaml": RECIPE,
        "dh/main.dh": MAIN,
        "dh/parts/imp.dh": 'Thing 12\n#include "health.dh"\n',
        "dh/parts/health.dh": "Hit points = 5\n",
        "dh/last.dh": "Mass = 9\n",
    }
    project = Project(tmp_path).write(files)
    (tmp_path / "bin/decohack").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return project


def test_it_runs_again_only_when_an_include_changes(project):
    runs = project.folder / "bin/decohack.runs"
    assert project.build() == [("DEHACKED", b"Thing 12\nHit points = 5\nMass = 9\n")]
    project.write({"dh/unused.dh": "Speed = 1"}).build()
    assert runs.read_text() == "x"
    built = project.write({"dh/parts/health.dh": "Hit points = 66\n"}).build()
    assert b"= 66" in dict(built)["DEHACKED"]


def test_a_watcher_sees_an_include_appear(project):
    builder = Builder(str(project.folder), Flags())
    (project.folder / "dh/parts/health.dh").unlink()
    [found] = errors_of(builder.run)
    assert found.where.endswith("imp.dh:2")
    assert not builder.has_changed()
    project.write({"dh/parts/health.dh": "Hit points = 5\n"})
    assert builder.has_changed()


def test_errors_and_warnings_have_their_file_and_line(project):
    project.write({"dh/last.dh": "\nodd\n"}).build()
    assert [x.where for x in project.result.diagnostics] == [f"{project.folder}/dh/last.dh:2"]
    [found] = errors_of(project.write({"dh/parts/health.dh": "\n\nhelth\n"}).build)
    assert found.where == f"{project.folder}/dh/parts/health.dh:3"
    assert found.what == 'Token "helth": Expected a property.'


def test_a_program_that_dies_is_quoted(project):
    [found] = errors_of(project.write({"dh/last.dh": "crash"}).build)
    assert (found.rule, found.what[-15:]) == ("decohack-failed", "java: not found")


def test_a_missing_program_says_where_to_get_it(project):
    project.build()
    (project.folder / "bin/decohack").unlink()
    [found] = errors_of(project.build)
    assert found.rule == "missing-program"
    assert "github.com/MTrop/DoomTools" in found.fix


def test_a_script_among_the_lumps_is_not_stored_in_silence(project):
    project.write({"lumps/main.dh": MAIN}).build("sources: [{lumps: lumps}]")
    assert project.rules() == ["not-compiled"]
    project.build("sources: [{lumps: {DECOHACK: lumps/main.dh}}]")
    assert project.rules() == []
