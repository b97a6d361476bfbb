"""Let a binary map's lines share equal sidedefs, or give each its own again.

A switch, a scroller or a script changes a sidedef for every line that has it. Those that could
be changed are left just as they are, shared or not: authors share them to make walls move faster.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from wadpipe.engine.games import DOOM2, Game
from wadpipe.engine.known_maps import is_known_to_ports
from wadpipe.engine.specials import (
    REMOTE_SLIDING_DOORS,
    SLIDING_DOOR,
    TAG_SCROLLERS,
    TWO_SIDED_SCROLLERS,
)
from wadpipe.formats.maps.records import NO_SIDE, SECTOR, SIDEDEF, Records, layout_of, records
from wadpipe.formats.names import NAME_LENGTH

_NAMES = ("upper", "lower", "middle")


def share_sidedefs(lumps: Mapping[str, bytes], game: Game | None = DOOM2) -> dict[str, bytes]:
    """The new LINEDEFS and SIDEDEFS, or nothing if there is no room to save.

    With no `game`, it spares the sidedefs that any game could change.
    """
    lines, sides, faces = _read(lumps)
    if not len(faces):
        return {}
    keys = np.zeros((len(sides), SIDEDEF.itemsize + 2), np.uint8)
    keys[:, :-2] = sides.view(np.uint8).reshape(len(sides), -1)
    for field in _NAMES:  # as the engine reads them: in any case, and up to the first NUL
        name = keys[:, SIDEDEF.offsets[field] :][:, :NAME_LENGTH]
        name[np.logical_or.accumulate(name == 0, axis=1)] = 0
        name[(name >= ord("a")) & (name <= ord("z"))] -= ord("a") - ord("A")
    changing = _changing(lumps, game)
    keys[changing, -2:] = (changing + 1).astype("<u2").view(np.uint8).reshape(-1, 2)
    found = _rewritten(lines, sides, faces, keys.view(f"V{keys.shape[1]}")[:, 0][faces[faces >= 0]])
    return found if len(found["SIDEDEFS"]) < len(lumps["SIDEDEFS"]) else {}


def unshare_sidedefs(lumps: Mapping[str, bytes]) -> dict[str, bytes]:
    """The new LINEDEFS and SIDEDEFS, or nothing if the map was not packed, or must stay so.

    There may be more than the map's format can number.
    """
    lines, sides, faces = _read(lumps)
    used = faces[faces >= 0]
    keys = np.where(np.isin(used, _changing(lumps, DOOM2)), ~used, np.arange(len(used)))
    in_use = len(np.unique(used))
    saved = len(np.unique(keys)) - in_use
    if not saved or is_known_to_ports(lumps):
        return {}
    # A few that are shared among many that could be are the author's own doing.
    packed = share_sidedefs(lumps)
    if packed and saved < in_use - SIDEDEF.count(packed["SIDEDEFS"]):
        return {}
    return _rewritten(lines, sides, faces, keys)


def _read(lumps: Mapping[str, bytes]) -> tuple[Records, Records, NDArray[np.int64]]:
    """With each line's front and back sidedef, or -1. A damaged map is given no lines."""
    layout = layout_of("LINEDEFS", "hexen" if "BEHAVIOR" in lumps else "doom")
    lines = records(lumps.get("LINEDEFS", b""), layout)
    sides = records(lumps.get("SIDEDEFS", b""), SIDEDEF)
    faces = np.column_stack([lines["front"], lines["back"]]).astype(np.int64)
    faces[faces == NO_SIDE] = -1
    # Doom 64's and the PlayStation's maps have other records, and these lumps.
    is_sound = lumps.keys().isdisjoint({"LEAFS", "LIGHTS"}) and len(sides) < NO_SIDE
    if not is_sound or not 0 <= faces.max(initial=-1) < len(sides) or faces[:, 0].min() < 0:
        return lines[:0], sides, faces[:0]
    return lines, sides, faces


def _changing(lumps: Mapping[str, bytes], game: Game | None) -> NDArray[np.int64]:
    """The sidedefs that some special could move or retexture."""
    lines, sides, faces = _read(lumps)
    special = lines["special"]
    if "BEHAVIOR" in lumps:  # a script can reach either side of a line that a special gives an id
        both = special != 0
    else:
        scrolled = lines["tag"][np.isin(special, list(TAG_SCROLLERS))]
        both = np.isin(lines["tag"], scrolled) | np.isin(special, TWO_SIDED_SCROLLERS)
        if game is None or game.changes_back_sides:
            facing = np.append(sides["sector"].astype(np.int64), -1)[faces]
            doors = _sliding_doors(lines, facing, records(lumps.get("SECTORS", b""), SECTOR))
            both |= (special != 0) | np.isin(facing, doors).any(axis=1)
    return np.setdiff1d(np.hstack([faces[special != 0, 0], faces[both].ravel()]), [-1])


def _sliding_doors(
    lines: Records, facing: NDArray[np.int64], sectors: Records
) -> NDArray[np.int64]:
    """Their sectors. `facing` has each line's front and back sector, or -1."""
    tags = lines["tag"][np.isin(lines["special"], REMOTE_SLIDING_DOORS)]
    tagged = np.flatnonzero(np.isin(sectors["tag"], tags))
    # A remote switch works each line of the tagged sector as if it had been pushed.
    pushed = (lines["special"] == SLIDING_DOOR) | np.isin(facing, tagged).any(axis=1)
    pushed &= facing[:, 1] >= 0
    return np.union1d(tagged, facing[pushed, 1])


def _rewritten(
    lines: Records, sides: Records, faces: NDArray[np.int64], keys: Records
) -> dict[str, bytes]:
    """One sidedef for each different key, in the order of the lines."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    numbers = np.full(faces.shape, NO_SIDE)
    numbers[faces >= 0] = np.argsort(np.argsort(first))[group]
    lines = lines.copy()
    lines["front"], lines["back"] = numbers.T
    kept = sides[faces[faces >= 0][np.sort(first)]]
    return {"LINEDEFS": lines.tobytes(), "SIDEDEFS": kept.tobytes()}
