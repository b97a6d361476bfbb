"""Time a build from one sheet of 200 cells against the same pictures as 200 files.

    python benchmarks/sheet.py [--runs N]

Each build is a new process with no cache. The two kinds take turns, and the best run counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from wadpipe.engine.palette import DOOM_PALETTE

SIDE, ACROSS, DOWN = 64, 8, 25
SHEET = f"{{'NEWS{{A..Y}}{{1..8}}': {{file: sheet.png, grid: [{SIDE}, {SIDE}]}}}}"
RECIPES = {"files": "sprites", "sheet": SHEET}
COUNTER = """
import sys, wadpipe
from wadpipe.convert.image import read_image as reader
calls, decode = [], reader.png_raster
reader.png_raster = lambda png: calls.append(1) or decode(png)
wadpipe.build(sys.argv[1], jobs=1, cache=False)
print(len(calls))
"""


def draw(folder, mode):
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:SIDE, :SIDE] - SIDE // 2
    cells = rng.integers(64, 80, (DOWN, ACROSS, SIDE, SIDE), np.uint8)
    cells[np.hypot(1.5 * x, y) > rng.uniform(18, 30, (DOWN, ACROSS, 1, 1))] = 247

    def save(rows, name):
        image = Image.fromarray(rows)
        image.putpalette(DOOM_PALETTE)
        image.info["transparency"] = 247
        image.convert(mode).save(folder / name)

    (folder / "sprites").mkdir()
    for row, column in np.ndindex(DOWN, ACROSS):
        save(cells[row, column], f"sprites/news{chr(97 + row)}{column + 1}.png")
    save(cells.swapaxes(1, 2).reshape(DOWN * SIDE, ACROSS * SIDE), "sheet.png")
    for name, sprites in RECIPES.items():
        text = f"target: boom\nsources: [{{sprites: {sprites}, offset: [32, 60]}}]"
        (folder / f"{name}.yaml").write_text(text)


def timed(recipe):
    """Seconds on the clock, and of CPU. Windows does not tell the latter."""
    command = [sys.executable, "-m", "wadpipe", "build", recipe, "--no-cache"]
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return time.perf_counter() - started, sum(after[2:4]) - sum(before[2:4])


def measure(folder, mode, runs):
    draw(folder, mode)
    times = {name: [] for name in RECIPES}
    for _ in range(runs):
        for name, taken in times.items():
            taken.append(timed(folder / f"{name}.yaml"))
    if len({(folder / f"build/{name}.wad").read_bytes() for name in RECIPES}) != 1:
        sys.exit("the sheet and the files give different WADs")
    for name, taken in times.items():
        command = [sys.executable, "-c", COUNTER, folder / f"{name}.yaml"]
        decoded = int(subprocess.run(command, check=True, capture_output=True).stdout)
        clock, cpu = map(min, zip(*taken, strict=True))
        print(f"{mode:<5}{name:<6}{decoded:>4} decoded{clock:>7.3f} s{cpu:>7.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    for mode in ("P", "RGBA"):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), mode, runs)
