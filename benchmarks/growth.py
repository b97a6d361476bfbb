"""Time recipes that have a line for every file, against the same build from a plain folder.

    python benchmarks/growth.py [--sprites N] [--runs N]

Each figure is the median CPU time of a whole first build, in one process. Linux or macOS only.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from wadpipe.engine.palette import DOOM_PALETTE

BUILD = [sys.executable, "-m", "wadpipe", "build", "--no-cache", "--jobs", "1", "-o", "out.wad"]


def recipes(names):
    def options(glob):
        lines = (f"    '{glob.format(x)}': {{offset: [{at}, 9]}}\n" for at, x in enumerate(names))
        return "- folder: .\n  options:\n" + "".join(lines)

    def listed(path):
        return "- sprites:\n" + "".join(f"  - {path.format(name)}\n" for name in names)

    return {
        "a plain folder": "- folder: .\n",
        "an options line a file": options("sprites/{}.png"),
        "an options glob a file": options("sprites/{}*"),
        "every path listed": listed("sprites/{}.png"),
        "listed in another case": listed("sprites/{}.png").upper().replace("SPRITES:", "sprites:"),
    }


def seconds(folder, sources):
    (folder / "wadpipe.yaml").write_text(f"target: boom\nsources:\n{sources}")
    before = os.times()
    subprocess.run(BUILD, cwd=folder, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sprites", type=int, default=3000)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    names = [f"{number:04x}a0" for number in range(given.sprites)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sprites").mkdir()
        for at, name in enumerate(names):
            image = Image.new("P", (8, 8), at % 247)  # tiny, so that converting hides nothing
            image.putpalette(DOOM_PALETTE)
            image.putpixel((0, 0), at // 247 % 247)
            image.save(folder / "sprites" / f"{name}.png")
        cases = recipes(names)
        runs = [[seconds(folder, each) for each in cases.values()] for _ in range(given.runs)]
    medians = [statistics.median(times) for times in zip(*runs, strict=True)]
    for label, median in zip(cases, medians, strict=True):
        print(f"{label:<26}{median:>6.2f} s{median / medians[0]:>6.2f} x")


if __name__ == "__main__":
    main()
