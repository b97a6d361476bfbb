"""The git and shell set-ups, run exactly as docs/inspecting.md gives them."""

import os
import re
import shlex
import subprocess

import pytest

from support import judges, wads
from support.cli import COMMAND, ROOT
from support.tiny_mod import RAMP, tiny_mod


def documented(fragment):
    blocks = re.findall(
        r"```bash\n(.*?)```", (ROOT / "docs/inspecting.md").read_text("utf-8"), re.S
    )
    [block] = [block for block in blocks if fragment in block]
    return block


@pytest.fixture
def bash(tmp_path):
    """Runs a script in an empty folder, with `wadpipe` on the path and no git settings."""
    program = tmp_path / "bin/wadpipe"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    program.chmod(0o755)
    (tmp_path / "work").mkdir()
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | {
        "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }

    def run(script):
        command = [judges.program("bash"), "-c", script]
        done = subprocess.run(
            command, cwd=tmp_path / "work", env=env, capture_output=True, text=True, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_git_diff_driver(bash, tmp_path):
    judges.program("git")
    mod = tmp_path / "work/my mod.WAD"
    commit = "git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm x"
    wads.write_wad(mod, tiny_mod())
    bash(f"git init -q -b main .\n{documented('diff.wad.command')}\n{commit}")
    assert "+ flats       STONE     64 x 64" in bash("git show --ext-diff")

    wads.write_wad(mod, tiny_mod(M_DOOM=wads.picture(RAMP, 1, 2)))
    assert bash("git diff") == (
        "my mod.WAD\n~ graphics    M_DOOM    offset 0, 0 -> 1, 2\n1 changed\n"
    )
    changed = re.findall(r"^[-+]\w+", bash(f"{commit} && git log -p -1"), re.M)
    assert changed == ["-M_DOOM", "+M_DOOM"]

    mod.unlink()
    assert "- maps        MAP01" in bash("git diff")

    mod.write_bytes(b"PWAD, cut short")
    log = bash(f"{commit} && git log -p 2>&1")
    assert "error[bad-file]" in log
    assert log.count("\n+M_DOOM") == 2  # the history behind it is still shown


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("wadpipe pre", ["preview"]),
        ("wadpipe diff --h", ["--html", "--help"]),
        ("wadpipe preview a.wad --target z", ["zdoom"]),
        ("wadpipe ls a", ["compopt", "-o", "default"]),  # bash is told to complete file names
    ],
)
def test_bash_completion(bash, typed, offered):
    press_tab = f"""
        compopt() {{ echo compopt "$@"; }}
        COMP_WORDS=({typed}) COMP_CWORD={len(typed.split()) - 1}
        $(complete -p wadpipe | sed 's/.*-F //')
        echo "${{COMPREPLY[@]}}"
    """
    assert bash(documented("bash_source") + press_tab).split() == offered


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script(bash, shell):
    assert f"_WADPIPE_COMPLETE={shell}_complete" in bash(
        f"_WADPIPE_COMPLETE={shell}_source wadpipe"
    )
