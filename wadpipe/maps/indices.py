"""The numbers of a map's records: each must point at something, and fit a binary map's 16 bits."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from wadpipe.engine.targets import LIMIT_REMOVING, ZDOOM, Target
from wadpipe.maps.model import Map
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Fix, Remedy, WadpipeError, error, setting
from wadpipe.model.wording import others

MOST_SUBSECTORS = 0x7FFF  # bit 15 of a node's child marks a subsector, and all ones means none
NODES_FIX = (
    setting("nodes", "zdbsp", f"for extended nodes, with `target: {LIMIT_REMOVING}` or higher"),
    "simplify the map",
)
SIZE_FIX = ("split the map", Remedy(f"use UDMF and `target: {ZDOOM}`", "target", ZDOOM.name))
TARGET_FIX = (setting("target", LIMIT_REMOVING), "simplify the map")


def check_map_indices(level: Map, *, frontless: bool = False) -> None:
    lines = [level.linedefs.ints(field) for field in ("v1", "v2", "sidefront", "sideback")]
    sectors = level.sidedefs.ints("sector")
    check_indices(lines, sectors, len(level.vertices), len(level.sectors), frontless=frontless)


def check_indices(
    lines: ArrayLike, side_sectors: ArrayLike, vertices: int, sectors: int, *, frontless: bool
) -> None:
    """`lines` has four rows: start, end, front and back, where -1 is no sidedef.

    With `frontless`, a line may do without its front.
    """
    # As floats, since a UDMF number may be too large for any integer type.
    start, end, front, back = np.asarray(lines, float).reshape(4, -1)
    sector = np.asarray(side_sectors, float)
    # Editors leave deleted sidedefs behind, pointing nowhere, and no engine minds.
    is_astray = (sector < 0) | (sector >= sectors)
    used = np.isin(np.arange(len(sector)), [front, back]) if is_astray.any() else False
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
    if not frontless and (bad := np.flatnonzero(front == -1).tolist()):
        found.append(_bad("linedef", bad, "has no front sidedef"))
    if found:
        raise WadpipeError(*found)


def _bad(kind: str, bad: list[int], fault: str) -> Diagnostic:
    what = f"{kind} {bad[0]} {fault}{others(len(bad))}"
    why = "the engine would read stray memory, and the map's shape cannot be worked out"
    fix = f"open the map in an editor, and redraw or delete {kind} {bad[0]}"
    return error(rules.BAD_MAP_INDEX, what, why=why, fix=fix)


def check_counts(counts: Mapping[str, int], target: Target, fix: Fix) -> None:
    """`fix` is for a map that no target can number."""
    kind = max(counts, key=counts.__getitem__)
    if counts[kind] <= target.max_records:
        return
    if counts[kind] <= LIMIT_REMOVING.max_records:
        fix = TARGET_FIX
    raise too_large(f"{counts[kind]:,} {kind}", target.max_records, fix)


def too_large(need: str, limit: int, fix: Fix) -> WadpipeError:
    what = f"it needs {need}, and the limit is {limit:,}"
    why = "the engine numbers them in 16 bits, and would crash on the rest"
    return WadpipeError(error(rules.MAP_TOO_LARGE, what, why=why, fix=fix))
