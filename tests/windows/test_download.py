"""The Windows zip, as a user unpacks it."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

import pytest

from support import judges, tutorial
from support.cli import ROOT, wadpipe
from support.projects import flat_png, write
from support.serving import Page, eventually
from support.wine import windows_path

pytestmark = pytest.mark.wine

PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|crypt32|gdi32|iphlpapi|kernel32|ntdll"
    r"|ole32|oleaut32|pdh|powrprof|psapi|rpcrt4|shell32|shlwapi|user32|version|winmm|ws2_32)\.dll"
)
# Each process logs the images that it reads. Before the first converts one, it waits for a worker
# to join in, or a quick computer would finish before one had started.
SPY = """
import os, sys, time

role = "worker" if "--multiprocessing-fork" in sys.argv else "parent"
deadline = time.monotonic() + 60

seen = set()

def spy(event, args):
    if event == "open" and str(args[0]).endswith(".png"):
        with open(f"{role}.log", "a") as log:
            print(os.path.basename(args[0]), file=log)
        while args[0] in seen and not os.path.exists("worker.log") and time.monotonic() < deadline:
            time.sleep(0.01)
        seen.add(args[0])

sys.addaudithook(spy)
"""
# As Explorer does, it gives the program no words and a console of its own, here with no window.
EXPLORER = """
import os, subprocess, time

path = os.path.abspath("wadpipe.exe")
program = subprocess.Popen([path], creationflags=subprocess.CREATE_NO_WINDOW)
while program.poll() is None and not os.path.exists("done"):
    time.sleep(0.1)
program.kill()
"""


@pytest.fixture
def checkout(tmp_path):
    for name in ("recipes", "samples"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns(".wadpipe"))
    shutil.copy(ROOT / "LICENSE", tmp_path)
    return tmp_path


def binaries(download):
    return [name for name in download.namelist() if name.endswith((".exe", ".dll", ".pyd"))]


def test_the_sample_has_the_bytes_that_it_has_on_linux(wine, unpacked, checkout):
    wadpipe("build", "recipes/sample.yaml", "-o", "linux.wad", cwd=checkout)
    # Another Python's settings must not reach ours.
    env = {"PYTHONHOME": "C:\\nowhere"}
    wine.run(unpacked / "wadpipe.exe", "build", "recipes\\sample.yaml", cwd=checkout, env=env)
    assert (checkout / "build/sample.wad").read_bytes() == (checkout / "linux.wad").read_bytes()


def test_a_release_has_the_bytes_that_it_has_on_linux(wine, unpacked, checkout, freedoom2):
    wadpipe("release", "recipes/release.yaml", "-o", "linux", cwd=checkout)
    args = ("release", "recipes\\release.yaml", "-o", "windows")
    env = {"DOOMWADDIR": windows_path(freedoom2.parent)}
    wine.run(unpacked / "wadpipe.exe", *args, cwd=checkout, env=env)
    linux, windows = (
        {path.name: path.read_bytes() for path in (checkout / name).iterdir()}
        for name in ("linux", "windows")
    )
    assert any(name.endswith(".zip") for name in linux)
    assert windows == linux


def test_workers_convert_part_of_the_sample(wine, unpacked, checkout):
    """The sample alone is too small to be worth a worker, so it gets more flats."""
    flats = {f"flats/more{n}.png": flat_png(n % 256) for n in range(1100)}
    write(checkout / "samples/emberwell", flats)
    args = ("build", "recipes/sample.yaml", "--no-cache", "-o")
    wadpipe(*args, "linux.wad", "--jobs", "1", cwd=checkout)
    (spy := unpacked / "python/Lib/site-packages/sitecustomize.py").write_text(SPY)
    try:
        wine.run(unpacked / "wadpipe.exe", *args, "windows.wad", "--jobs", "2", cwd=checkout)
    finally:
        spy.unlink()
    parent, worker = ((checkout / f"{x}.log").read_text().split() for x in ("parent", "worker"))
    # The parent glances at each image for frames. One that it never opened again can have reached
    # the WAD only from the worker.
    assert {parent.count(name) for name in set(parent) - set(worker)} >= {2}
    assert 1 in {parent.count(name) for name in worker}
    assert (checkout / "windows.wad").read_bytes() == (checkout / "linux.wad").read_bytes()


def test_a_new_project_builds_and_previews(wine, unpacked, tmp_path):
    for command in ("init demo", "build demo", "preview demo/build/demo.wad -o demo.html"):
        wine.run(unpacked / "wadpipe.exe", *command.split(), cwd=tmp_path)
    wadpipe("preview", "demo/build/demo.wad", "-o", "linux.html", cwd=tmp_path)
    assert (tmp_path / "demo.html").read_bytes() == (tmp_path / "linux.html").read_bytes()


def test_every_library_is_in_the_zip_or_part_of_windows(download, unpacked):
    """Running does not show this: Wine has stand-ins for libraries that Windows lacks."""
    command = [judges.program("objdump"), "-p", *binaries(download)]
    headers = subprocess.check_output(command, cwd=unpacked.parent, timeout=120).decode("latin-1")
    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)", headers)}
    assert "vcruntime140.dll" in needed
    shipped = {PurePosixPath(name).name.lower() for name in binaries(download)}
    assert {name for name in needed - shipped if not PART_OF_WINDOWS.fullmatch(name)} == set()


def test_every_library_and_wheel_has_its_licence(download):
    names = download.namelist()
    index = download.read("wadpipe/licences/README.txt").decode().split("\r\n\r\n")[1].splitlines()
    listed = {f"wadpipe/{line.strip()}" for line in index if line.startswith(" ")}
    assert listed == set(binaries(download))
    parts = {line.split()[0] for line in index if not line.startswith(" ")}
    wheels = re.findall(r"site-packages/(\w+)-[^/]*-info/METADATA", " ".join(names))
    assert parts >= {"python", "distlib", "wadpipe", *(x.replace("_", "-") for x in wheels)}
    for part in parts:
        texts = [name for name in names if name.startswith(f"wadpipe/licences/{part}/")]
        assert sum(download.getinfo(name).file_size for name in texts) > 500, part
    assert b"LESSER GENERAL" in download.read("wadpipe/licences/soundfile/_soundfile_data/COPYING")


def test_a_double_click_opens_the_page_in_which_the_tutorial_is_done(
    wine, unpacked, browser, tmp_path, freedoom2
):
    shutil.copy(unpacked / "wadpipe.exe", tmp_path)
    (tmp_path / "python").symlink_to(unpacked / "python")
    # There is no engine for Windows here, so Play starts a program that ends at once.
    stand_in = wine.folder / "prefix/drive_c/windows/system32/cmd.exe"
    shutil.copy(stand_in, tutorial.unpack_downloads(tmp_path, freedoom2, "chocolate-doom.exe"))
    write(tmp_path, {"browser.bat": "@echo %1> address.txt", "explorer.py": EXPLORER})
    command = [unpacked / "python/python.exe", "explorer.py"]
    env = {"BROWSER": windows_path(tmp_path / "browser.bat")}
    with ThreadPoolExecutor() as pool:
        explorer = pool.submit(wine.run, *command, cwd=tmp_path, env=env, timeout=900)
        try:
            file = tmp_path / "address.txt"
            eventually(lambda: explorer.done() or (file.exists() and file.read_text().strip()))
            assert not explorer.done(), explorer.result()
            page = Page(browser, file.read_text().strip())
            tutorial.follow(page, tmp_path)
            write(tmp_path, {"mymod/src/flats/saved.png": flat_png(1)})
            page.shows("#flats", "SAVED")
        finally:
            (tmp_path / "done").touch()
    page.shows("#stopped")


def test_with_no_words_in_a_command_prompt_it_gives_its_help(wine, unpacked, tmp_path):
    script = "import subprocess as s, sys; s.run(sys.argv[1:], creationflags=s.CREATE_NO_WINDOW)"
    write(tmp_path, {"typed.bat": "%1 2> said.txt"})
    command = ["cmd", "/c", "typed.bat", windows_path(unpacked / "wadpipe.exe")]
    wine.run(unpacked / "python/python.exe", "-c", script, *command, cwd=tmp_path)
    assert "Usage: wadpipe" in (tmp_path / "said.txt").read_text()
