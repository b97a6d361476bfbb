"""Time wadpipe and DeuTex in turn on a Freedoom source tree, and print ratios and peak memory.

    python benchmarks/build.py [TREE] [--runs N]

TREE holds a wadinfo.txt; by default DeuTex extracts one from freedoom2.wad. It is copied, never
changed. Times are those of whole processes, by the wall clock, and each figure is a median.
Memory is the peak of the largest process, and is left blank where that is too small to measure
from Python. Linux or macOS only.
"""

import argparse
import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

from PIL import Image

import wadpipe
from wadpipe.maps.programs import find_program
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.iwads import find_iwad

WADPIPE = [sys.executable, "-m", "wadpipe"]
BUILD = [*WADPIPE, "build", "wadinfo.txt", "--type", "iwad", "-o", "out.wad"]
STROKES = count(1)


class Bench:
    def __init__(self, scratch):
        self.scratch = scratch
        self.cache = scratch / "cache"
        self.env = os.environ | {"WADPIPE_CACHE_DIR": str(self.cache)}
        self.seconds = defaultdict(list)
        self.megabytes = defaultdict(float)

    def time(self, label, command, folder):
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, env=self.env, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            self.seconds[label].append(time.perf_counter() - started)
            process.returncode = status
            if status:
                log.seek(0)
                sys.exit(f"{label} failed:\n{log.read().decode(errors='replace')}")
        # A child starts as a copy of this process, so a peak near our own says nothing about it.
        if usage.ru_maxrss > 1.1 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            self.megabytes[label] = max(self.megabytes[label], peak)

    def median(self, label):
        return statistics.median(self.seconds[label])

    def row(self, label, against=None, note=""):
        ratio = f"{self.median(label) / self.median(against):.2f} x {against}" if against else note
        memory = f"{self.megabytes[label]:.0f} MB" if self.megabytes[label] else ""
        print(f"{label:<28}{self.median(label):>7.3f} s{memory:>9}   {ratio}")


def fresh(*paths):
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def paint(sprite):
    """One brush stroke, never the same twice."""
    image, stroke = Image.open(sprite).convert("RGBA"), next(STROKES)
    image.putpixel((image.width // 2, image.height // 2), (stroke * 37 % 256, stroke % 256, 9, 255))
    image.save(sprite)


def builds(bench, tree, deutex, runs):
    sprite = sorted((tree / "sprites").glob("troo*"))[0]
    for _ in range(runs):
        fresh(tree / "deutex.wad", tree / "out.wad", bench.cache)
        command = [*deutex, "-rate", "accept", "-iwad", "-build", "wadinfo.txt", "deutex.wad"]
        bench.time("DeuTex build", command, tree)
        bench.time("first build", BUILD, tree)
        bench.time("nothing changed", BUILD, tree)
        paint(sprite)
        bench.time("one sprite changed", BUILD, tree)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*BUILD, "--watch"], cwd=tree, env=bench.env, **pipes) as watcher:
        watcher.stdout.readline()
        for _ in range(runs):
            time.sleep(1)
            paint(sprite)
            started = time.perf_counter()
            if not watcher.stdout.readline().startswith(b"wrote"):
                sys.exit("--watch did not rebuild")
            bench.seconds["the same, under --watch"].append(time.perf_counter() - started)
        watcher.terminate()
    bench.row("DeuTex build")
    for label in (
        "first build",
        "nothing changed",
        "one sprite changed",
        "the same, under --watch",
    ):
        bench.row(label, "DeuTex build")


def multiplied(tree, folder, times):
    """A source folder with each picture, flat and sound `times` over, under new names."""
    numbers = count()
    for kind in ("sprites", "patches", "graphics", "flats", "sounds", "musics", "levels"):
        (folder / kind).mkdir(parents=True)
        for path in sorted((tree / kind).iterdir()) * times:
            shutil.copyfile(path, folder / kind / f"X{next(numbers):05}{path.suffix}")
    sources = ", ".join(
        f"{{maps: {{L{at}: levels/{x.name}}}}}"
        for at, x in enumerate(sorted((folder / "levels").iterdir()))
    )
    recipe = f"target: boom\nsources: [{{folder: ., exclude: maps}}, {sources}]"
    (folder / "wadpipe.yaml").write_text(recipe)
    return folder


def scaling(bench, tree, runs):
    for label, times in (("1 x the files", 1), ("10 x the files", 10)):
        folder = multiplied(tree, bench.scratch / label, times)
        for _ in range(min(runs, 3)):
            fresh(bench.cache, folder / "build")
            bench.time(label, [*WADPIPE, "build"], folder)
        fresh(folder)
    bench.row("1 x the files")
    bench.row("10 x the files", "1 x the files")


def whole_wads(bench, deutex, runs):
    first, second = (find_iwad(f"freedoom{n}.wad", "", Inputs()) for n in (1, 2))
    folder = bench.scratch / "wads"
    for _ in range(runs):
        fresh(folder)
        (folder / "theirs").mkdir(parents=True)
        bench.time("DeuTex extract", [*deutex, "-xtract", second], folder / "theirs")
        bench.time("extract", [*WADPIPE, "extract", second, "-o", "ours"], folder)
        target = ["--target", "limit-removing"]
        bench.time("check an IWAD", [*WADPIPE, "check", second, *target], folder)
        merge = [*WADPIPE, "merge", first, "--iwad", second, "--only", "textures,flats,maps"]
        bench.time("merge", [*merge, *target, "-o", "merged.wad"], folder)
        for label, flag in (("copy an IWAD", "--no-compress"), ("compress it", "--compress")):
            copy = [*WADPIPE, "merge", second, "--type", "iwad", "--no-check", flag]
            bench.time(label, [*copy, "-o", "copy.wad"], folder)
    bench.row("DeuTex extract")
    bench.row("extract", "DeuTex extract")
    bench.row("check an IWAD")
    bench.row("copy an IWAD")
    bench.row("compress it", note=f"{(folder / 'copy.wad').stat().st_size:,} bytes")
    read = (os.path.getsize(first) + os.path.getsize(second)) / 1e6
    bench.row("merge", note=f"freedoom1 over freedoom2: {read:.0f} MB read")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tree", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    program = find_program("deutex") or sys.exit("deutex is not installed")
    # As `pip install` leaves it. A checkout may have no bytecode yet.
    compileall.compile_dir(Path(wadpipe.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(Path(name))
        iwad = find_iwad("freedoom2.wad", "", Inputs())
        (bench.scratch / "doom2.wad").symlink_to(os.path.abspath(iwad))
        deutex = [program, "-v0", "-doom2", name]
        tree = bench.scratch / "tree"
        if args.tree:
            shutil.copytree(args.tree, tree, copy_function=shutil.copyfile)
            for folder in [tree, *filter(Path.is_dir, tree.iterdir())]:
                folder.chmod(0o755)
        else:
            tree.mkdir()
            bench.time("setting up", [*deutex, "-xtract", iwad], tree)
        builds(bench, tree, deutex, args.runs)
        scaling(bench, tree, args.runs)
        whole_wads(bench, deutex, args.runs)


if __name__ == "__main__":
    main()
