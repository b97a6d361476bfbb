"""The references between a map's records, which must be sound before anything is built on them."""

import numpy as np
from numpy.typing import ArrayLike

from wadpipe.maps.model import Map
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.wording import others


def check_map_indices(level: Map) -> None:
    lines = [level.linedefs.ints(field) for field in ("v1", "v2", "sidefront", "sideback")]
    check_indices(lines, level.sidedefs.ints("sector"), len(level.vertices), len(level.sectors))


def check_indices(lines: ArrayLike, side_sectors: ArrayLike, vertices: int, sectors: int) -> None:
    """`lines` has four rows: start, end, front and back, where -1 is no sidedef."""
    # As floats, since a UDMF number may be too large for any integer type.
    start, end, front, back = np.asarray(lines, float).reshape(4, -1)
    sector = np.asarray(side_sectors, float)
    # Editors leave deleted sidedefs behind, pointing nowhere, and no engine minds.
    used = np.isin(np.arange(len(sector)), [front, back])
    references = (
        ("linedef", "starts at", "vertex", start, vertices, True),
        ("linedef", "ends at", "vertex", end, vertices, True),
        ("linedef", "has as its front", "sidedef", front, len(sector), front != -1),
        ("linedef", "has as its back", "sidedef", back, len(sector), back != -1),
        ("sidedef", "faces", "sector", sector, sectors, used),
    )
    found = []
    for kind, verb, other, values, count, matters in references:
        if bad := np.flatnonzero(((values < 0) | (values >= count)) & matters).tolist():
            have = f"the last is {count - 1}" if count else "the map has none"
            found.append(_bad(kind, bad, f"{verb} {other} {values[bad[0]]:.0f}, but {have}"))
    if bad := np.flatnonzero(front == -1).tolist():
        found.append(_bad("linedef", bad, "has no front sidedef"))
    if found:
        raise WadpipeError(*found)


def _bad(kind: str, bad: list[int], fault: str) -> Diagnostic:
    return error(
        "bad-map-index",
        f"{kind} {bad[0]} {fault}{others(len(bad))}",
        why="the engine would read stray memory, and the map's shape cannot be worked out",
        fix=f"open the map in an editor, and redraw or delete {kind} {bad[0]}",
    )
