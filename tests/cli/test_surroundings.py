"""Odd streams, locales, names and interruptions end in a result or a message."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from support import wads
from support.cli import COMMAND, wadpipe
from support.projects import write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, or file modes")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this fault")
LATIN = "caf\udce9"  # the byte E9, as Python spells it in a name


@pytest.fixture
def mod(tmp_path):
    return write(tmp_path, {"lumps/a": "a"})


def shell(line, folder):
    args = ["sh", "-c", f'"$@" {line}', "sh", *COMMAND]
    return subprocess.run(args, cwd=folder, capture_output=True, text=True, check=False)


@posix_only
@pytest.mark.parametrize("closing", ["2>&-", ">&-", "<&- >&- 2>&-"])
def test_a_build_needs_no_streams(mod, closing):
    assert shell(f"build -o warned.out {closing}", mod).returncode == 0
    assert wads.read_wad(mod / "warned.out") == [("A", b"a")]


@linux_only
@pytest.mark.parametrize("line", ["--help", "--version", "build --help", "build --json"])
def test_a_full_stdout_is_an_error(mod, line):
    done = shell(f"{line} >/dev/full", mod)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-5].startswith("error[system-error]")
    assert "No space left" in done.stderr


@linux_only
def test_a_full_stderr_keeps_the_exit_status(mod):
    assert [shell(f"{x} 2>/dev/full", mod).returncode for x in ("bild", "ls no")] == [2, 1]


def importing(module, action, *args, cwd=None):
    """Run the command, with `action` done as it imports `module`."""
    script = f"""if True:
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Finder:
            def find_spec(name, *_):
                if name == {module!r}:
                    {action}
        sys.meta_path.insert(0, Finder)
        import wadpipe.cli
        wadpipe.cli.run()"""
    args = [sys.executable, "-c", script, *args]
    return subprocess.run(args, cwd=cwd, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("module", ["typing", "click", "msgspec", "wadpipe.cli.verify"])
def test_ctrl_c_at_start_up_just_stops(module):
    done = importing(module, "signal.raise_signal(signal.SIGINT)", "--help")
    if module == "typing" and done.returncode == 0:
        pytest.skip("this Python imports typing before any program runs")
    assert (done.returncode, done.stderr.strip()) == (130, "stopped")


def test_a_missing_library_is_an_error(mod):
    write(mod, {"wadpipe.yaml": "sources: [{folder: .}]"})
    done = importing("yaml", "raise ImportError('no yaml')", "build", cwd=mod)
    assert done.returncode == 1
    assert done.stderr.startswith("error[system-error]: cannot load a library: no yaml")


@linux_only
def test_an_ascii_locale_takes_any_name(tmp_path):
    write(tmp_path, {"é.wad": [("A", b"a")], "r.yaml": "{output: ü.wad, sources: [{wad: é.wad}]}"})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "wrote ü.wad" in wadpipe("build", "r.yaml", cwd=tmp_path, env=env).stdout
    assert wads.read_wad(tmp_path / "ü.wad") == [("A", b"a")]


@linux_only
def test_latin_1_names_are_released_and_verified(tmp_path):
    recipe = "{sources: [{folder: .}], release: {files: ['*.md']}}"
    files = {"wadpipe.yaml": recipe, f"{LATIN}.md": "hi", f"lumps/{LATIN}/a": "a"}
    folder = write(tmp_path / f"{LATIN}s", files)
    wadpipe("release", ".", "-o", "dist", cwd=folder)
    with zipfile.ZipFile(folder / "dist/cafés.zip") as archive:
        assert archive.namelist() == ["cafés.wad", "cafés.txt", "café.md", "manifest.json"]
        inputs = json.loads(archive.read("manifest.json"))["inputs"]
    assert list(inputs) == [f"{LATIN}.md", f"lumps/{LATIN}/a", "wadpipe.yaml"]
    assert wadpipe("verify", "dist/cafés.zip", ".", cwd=folder).stdout.startswith("verified")


@posix_only
def test_a_rebuild_keeps_the_outputs_mode(mod):
    write(mod, {"out.wad": []})
    (mod / "out.wad").chmod(0o604)
    wadpipe("build", "-o", "out.wad", cwd=mod)
    assert (mod / "out.wad").stat().st_mode & 0o7777 == 0o604


@pytest.mark.parametrize("output", ["x" * 300 + ".wad", "file/b.wad"], ids=["long", "blocked"])
def test_a_bad_place_is_not_blamed_on_a_full_disk(mod, output):
    write(mod, {"file": "in the way"})
    said = wadpipe("build", "-o", output, cwd=mod, status=1).stderr
    assert "error[cannot-write]" in said
    assert "full" not in said
