"""Rebuild every map of some WADs with wadpipe and with ZDBSP, and compare segs and CPU time.

    python benchmarks/nodes.py freedoom1.wad freedoom2.wad

wadpipe builds nodes, BLOCKMAP and REJECT on one core; ZDBSP builds nodes and BLOCKMAP, with its
default settings. The exit status is 1 if a ratio is over its limit. Not for Windows, which does
not report a child's CPU time.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wadpipe.engine.targets import BOOM
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, map_end, map_format
from wadpipe.formats.wad import Lump, Wad
from wadpipe.maps.compile import compile_map
from wadpipe.maps.plan import lump_order
from wadpipe.model.options import Spec

RECORD_BYTES = {"SEGS": 12, "SSECTORS": 4}
MOST_SEGS_RATIO, MOST_TIME_RATIO = 0.98, 5


def bare_maps(path):
    """Each binary map, as an editor saves it before nodes are built."""
    lumps = Wad.decode(path.read_bytes()).lumps
    names = [lump.name.upper() for lump in lumps]
    for at, name in enumerate(names):
        if (end := map_end(names, at)) and (found := map_format(lumps[at + 1 : end])) != "udmf":
            kept = {
                x.name: x.data for x in lumps[at:end] if x.name in (*GEOMETRY_LUMPS, "BEHAVIOR")
            }
            yield [Lump(name), *(Lump(each, kept.get(each, b"")) for each in lump_order(found))]


def with_wadpipe(maps):
    start = time.process_time()
    products = [compile_map(lumps, Spec("map", BOOM)) for lumps in maps]
    seconds = time.process_time() - start
    if failed := [product for product in products if not product.lumps]:
        sys.exit(str(failed[0].notes[0]))
    return [lump for product in products for lump in product.lumps], seconds


def with_zdbsp(maps):
    program = shutil.which("zdbsp") or shutil.which("zdbsp", path="/usr/games")
    if not program:
        sys.exit("zdbsp is not installed")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.wad").write_bytes(Wad(tuple(x for m in maps for x in m)).encode())
        command = [program, "-o", "out.wad", "in.wad"]
        before = os.times()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        after = os.times()
        lumps = Wad.decode(Path(folder, "out.wad").read_bytes()).lumps
    seconds = after.children_user - before.children_user
    return lumps, seconds + after.children_system - before.children_system


def counts(lumps, name):
    return [len(lump.data) // RECORD_BYTES[name] for lump in lumps if lump.name == name]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wads", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts (default 3)")
    args = parser.parse_args()
    maps = [lumps for path in args.wads for lumps in bare_maps(path)]
    if not maps:
        sys.exit("there is no Doom- or Hexen-format map to build")
    (ours, our_time), (theirs, their_time) = (
        min((build(maps) for _ in range(args.runs)), key=lambda result: result[1])
        for build in (with_wadpipe, with_zdbsp)
    )
    print(f"{f'{len(maps)} maps':12}{'wadpipe':>10}{'ZDBSP':>10}{'ratio':>8}{'worst map':>11}")
    ratios = {}
    for name in RECORD_BYTES:
        a, b = counts(ours, name), counts(theirs, name)
        ratios[name] = sum(a) / sum(b)
        worst = max(x / y for x, y in zip(a, b, strict=True))
        print(f"{name:12}{sum(a):10,}{sum(b):10,}{ratios[name]:8.3f}{worst:11.3f}")
    slower = our_time / max(their_time, 0.01)  # the clock's step
    print(f"{'CPU seconds':12}{our_time:10.2f}{their_time:10.2f}{slower:8.1f}")
    return ratios["SEGS"] > MOST_SEGS_RATIO or slower > MOST_TIME_RATIO


if __name__ == "__main__":
    sys.exit(main())
