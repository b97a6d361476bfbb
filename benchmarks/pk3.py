"""Time a PK3's first build and a rebuild against `zip -r`, on the files of a Freedoom source tree.

    python benchmarks/pk3.py TREE [--runs N]

TREE is copied, never changed, and its levels/, musics/ and lumps/ are moved to where a PK3 has
them. Times are medians, of whole processes, by the wall clock and by CPU. Linux or macOS only.
"""

import argparse
import compileall
import resource
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from build import WADPIPE, Bench, fresh, paint

import wadpipe

MOVES = {"levels": "maps", "musics": "music", "lumps": "."}
GOALS = {"zip -r": None, "first build": 1, "one sprite changed": 0.5, "nothing changed": None}


def lay_out(source, tree):
    shutil.copytree(source, tree, copy_function=shutil.copy2)
    for path in [tree, *tree.rglob("*")]:
        path.chmod(0o755)
    fresh(tree / "wadinfo.txt")
    for old, new in MOVES.items():
        if (tree / old).is_dir():
            shutil.copytree(tree / old, tree / new, dirs_exist_ok=True)
            fresh(tree / old)


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tree", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if not shutil.which("zip"):
        sys.exit("zip is not on PATH")
    compileall.compile_dir(Path(wadpipe.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bench, tree, cpu = Bench(scratch), scratch / "tree", defaultdict(list)
        lay_out(args.tree, tree)
        ours, theirs = scratch / "mod.pk3", scratch / "mod.zip"
        build = [*WADPIPE, "build", "-o", ours]
        for _ in range(args.runs):
            fresh(ours, theirs, bench.cache)
            for label in GOALS:
                if label == "one sprite changed":
                    paint(sorted((tree / "sprites").glob("troo*"))[0])
                before = children_cpu()
                bench.time(label, ["zip", "-qr", theirs, "."] if label == "zip -r" else build, tree)
                cpu[label].append(children_cpu() - before)
        for label, goal in GOALS.items():
            wall, used = bench.median(label), statistics.median(cpu[label])
            ratios = wall / bench.median("zip -r"), used / statistics.median(cpu["zip -r"])
            line = f"{label:<20}{wall:6.3f} s {ratios[0]:5.2f} x"
            line += f"    CPU {used:6.3f} s {ratios[1]:5.2f} x"
            print(line + (f"    goal {goal} x" if goal else ""))
        print(f"{ours.stat().st_size:,} bytes, against zip's {theirs.stat().st_size:,}")


if __name__ == "__main__":
    main()
