"""Count the places beside self-referencing lines where new nodes change the floor.

    python benchmarks/tricks.py WAD...

The WADs' own nodes are the standard, and ZDBSP is the rival. Points are taken 4 and 12 units from
each line that has one sector on both sides; those in the void are left out.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import bsp, levels
from support.wads import read_wad
from wadpipe.maps.nodes.geometry import Geometry


def points_of(level):
    lines, sectors = bsp.line_points(level), bsp.line_sectors(level)
    lines = lines[(sectors[:, 0] == sectors[:, 1]) & (lines[:, :2] != lines[:, 2:]).any(axis=1)]
    along = lines[:, 2:] - lines[:, :2]
    across = along[:, ::-1] * [1, -1] / np.hypot(*along.T)[:, None]
    places = [(part, gap) for part in (0.25, 0.5, 0.75) for gap in (-12, -4, 4, 12)]
    # Off the grid, so that none lies on another line.
    points = np.vstack([lines[:, :2] + along * t + across * gap for t, gap in places]) + 0.3
    return points[Geometry.read(level).sectors_west_of(points.T) >= 0]


def main():
    totals = np.zeros(3, int)
    with tempfile.TemporaryDirectory() as folder:
        for lumps in map(read_wad, map(Path, sys.argv[1:])):
            for at in (at for at, (name, _) in enumerate(lumps) if name == "THINGS"):
                level = dict(lumps[at : at + 10])
                points, floors = points_of(level), bsp.words(level["SECTORS"], 13)[:, 0]
                ours = levels.attempt(level, nodes="always", target="boom")[0]
                builds = level, ours, levels.zdbsp(level, Path(folder))
                old, *new = (floors[bsp.sectors_at(each, points)] for each in builds)
                totals += [len(points), *(np.count_nonzero(each != old) for each in new)]
    print("of {:,} points, wadpipe changes {:,} and ZDBSP {:,}".format(*totals))


if __name__ == "__main__":
    main()
