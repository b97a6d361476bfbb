"""Time `wadpipe serve` as an artist sees it, in Chromium: on the sample, and on a Freedoom tree.

    python benchmarks/serve.py [TREE] [--runs N]

TREE holds a wadinfo.txt; by default DeuTex extracts one from freedoom2.wad. It is copied, never
changed. Times are by the wall clock, and each figure is a median. The server's CPU time, which a
busy computer alters less, is read from /proc. Linux only.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from PIL import Image

from wadpipe.maps.programs import find_program
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.iwads import find_iwad

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from support.browser import chromium  # noqa: E402
from support.serving import Page, served  # noqa: E402

STROKES = count(1)
# The first pictures, which are in view, are drawn.
USABLE = "all('#sprites img').slice(0, 4).filter(image => image.naturalWidth).length === 4"


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def paint(sprite):
    """One brush stroke in a colour of the game's, never in the same place twice."""
    image, stroke = Image.open(sprite).convert("RGBA"), next(STROKES)
    image.putpixel((stroke % image.width, stroke // image.width + image.height // 2), (255, 0, 255))
    image.save(sprite)


def measure(title, folder, sprite, browser, runs):
    walls, cpus = defaultdict(list), defaultdict(list)

    @contextmanager
    def timed(label, process):
        cpu, started = cpu_seconds(process), time.perf_counter()
        yield
        walls[label].append(time.perf_counter() - started)
        cpus[label].append(cpu_seconds(process) - cpu)

    for label in ["from the command, with no cache", *["from the command"] * runs]:
        started = time.perf_counter()
        with served(cwd=folder) as client:
            Page(browser, client.address).until(USABLE)
            walls[label].append(time.perf_counter() - started)
            cpus[label].append(cpu_seconds(client.process))
    with served(cwd=folder) as client:
        client.until()
        for _ in range(runs):
            browser.visit("about:blank")
            browser.call("Network.clearBrowserCache")
            with timed("opening the page", client.process):
                page = Page(browser, client.address)
                page.until(USABLE)
        name = sprite.stem.upper()
        page.centre(f"[data-kind][data-name={name}]")
        image = f"document.querySelector('[data-kind][data-name={name}] img')"
        for _ in range(runs):
            time.sleep(1)
            old = page.run(f"{image}.src")
            paint(sprite)
            with timed("a saved sprite shows", client.process):
                browser.until(f"{image}.src !== '{old}' && {image}.naturalWidth")
        page.edit(name)
        for _ in range(runs):
            time.sleep(1)
            page.run("editor.shift(1, 0)")
            with timed("a move is saved", client.process):
                page.run("editor.flush()")
    print(f"{title:<36}{'wall':>8}{'server CPU':>13}")
    for label, seconds in walls.items():
        wall, cpu = statistics.median(seconds), statistics.median(cpus[label])
        print(f"  {label:<34}{wall:>6.2f} s{cpu:>11.2f} s")


def freedoom_tree(scratch, given):
    tree = scratch / "tree"
    if given:
        shutil.copytree(given, tree, copy_function=shutil.copyfile)
        for folder in [tree, *filter(Path.is_dir, tree.iterdir())]:
            folder.chmod(0o755)
    else:
        program = find_program("deutex") or sys.exit("deutex is not installed")
        iwad = os.path.abspath(find_iwad("freedoom2.wad", "", Inputs()))
        (scratch / "doom2.wad").symlink_to(iwad)
        tree.mkdir()
        command = [program, "-v0", "-doom2", scratch, "-xtract", iwad]
        subprocess.run(command, cwd=tree, capture_output=True, check=True)
    recipe = "type: iwad\ntarget: limit-removing\nsources: [wadinfo: wadinfo.txt]\n"
    (tree / "wadpipe.yaml").write_text(recipe)
    return tree


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tree", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        compileall.compile_dir(ROOT / "wadpipe", quiet=1)  # as `pip install` leaves it
        os.environ["WADPIPE_CACHE_DIR"] = str(scratch / "cache")
        sample = shutil.copytree(ROOT / "samples/emberwell", scratch / "sample")
        (sample / "wadpipe.yaml").write_text("target: limit-removing\nsources: [folder: .]\n")
        tree = freedoom_tree(scratch, args.tree)
        with chromium(scratch / "profile") as browser:
            measure("The sample", sample, sample / "sprites/col2a0.png", browser, args.runs)
            sprite = sorted((tree / "sprites").glob("troo*"))[0]
            measure("Freedoom's tree", tree, sprite, browser, args.runs)


if __name__ == "__main__":
    main()
