"""Time `wadpipe test` on the 32 maps of Freedoom: Phase 2, in each engine by itself.

    python benchmarks/engines.py /usr/share/games/doom/freedoom2.wad [ENGINE...]

Run it on two idle cores. The exit status is 1 if an engine takes too long, or a map does not load.
"""

import argparse
import json
import os
import subprocess
import sys
import time

ENGINES = ("chocolate-doom", "crispy-doom", "dsda-doom", "woof")
MAPS, MOST_SECONDS = 32, 30


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def measure(iwad, engine):
    """How many maps loaded, the wall time and the CPU time."""
    command = [sys.executable, "-m", "wadpipe", "test", iwad, "--engine", engine, "--json"]
    started, used = time.perf_counter(), cpu_seconds()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    loaded = sum(run["ok"] for run in json.loads(done.stdout)["runs"])
    return loaded, time.perf_counter() - started, cpu_seconds() - used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("iwad")
    parser.add_argument("engines", nargs="*", default=ENGINES)
    arguments = parser.parse_args()
    passed = True
    for engine in arguments.engines:
        loaded, wall, cpu = measure(arguments.iwad, engine)
        is_good = loaded == MAPS and wall < MOST_SECONDS
        verdict = "ok" if is_good else f"FAILS: {MAPS} maps must load in {MOST_SECONDS} s"
        print(f"{engine:16}{loaded:3} maps {wall:6.1f} s, {cpu:5.1f} s of CPU  {verdict}")
        passed &= is_good
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
