"""How many records of a kind a binary map can have."""

from collections.abc import Mapping

from wadpipe.engine.targets import LIMIT_REMOVING, ZDOOM, Target
from wadpipe.model.diagnostic import Fix, Remedy, WadpipeError, error, setting

MOST_SUBSECTORS = 0x7FFF  # bit 15 of a node's child marks a subsector, and all ones means none
NODES_FIX = (
    setting("nodes", "zdbsp", f"for extended nodes, with `target: {LIMIT_REMOVING}` or higher"),
    "simplify the map",
)
SIZE_FIX = ("split the map", Remedy(f"use UDMF and `target: {ZDOOM}`", "target", ZDOOM.name))
TARGET_FIX = (setting("target", LIMIT_REMOVING), "simplify the map")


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
    return WadpipeError(error("map-too-large", what, why=why, fix=fix))
