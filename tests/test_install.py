"""Installed outside the checkout, the way that users get it. These need a package index."""

import os
import shutil
import subprocess
import sys

import pytest

from support import judges
from support.cli import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("CI"), reason="online, so only in CI"),
]


def run(*args, cwd):
    done = subprocess.run([str(x) for x in args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_new_project_builds(tmp_path, way):
    litter = shutil.ignore_patterns(".git", ".venv", "__pycache__", ".*_cache")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=litter)
    if way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        git = [judges.program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
            run(*git, *step, cwd=source)
        package = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "pip", "install", package, cwd=tmp_path)
    shutil.rmtree(source / "wadpipe")
    run(programs / "wadpipe", "init", "demo", cwd=tmp_path)
    run(programs / "wadpipe", "build", "demo", cwd=tmp_path)
    # These two read data files of the package.
    run(programs / "wadpipe", "preview", "demo/build/demo.wad", "-o", "demo.html", cwd=tmp_path)
    (tmp_path / "endoom.lmp").write_bytes(b"A\x07" * 2000)
    run(programs / "wadpipe", "convert", "endoom.lmp", "-o", "endoom.png", cwd=tmp_path)
    assert (tmp_path / "demo/build/demo.wad").read_bytes().startswith(b"PWAD")
