"""BLOCKMAP: which lines touch each 128-unit square, for collisions."""

import itertools

import numpy as np

from wadpipe.engine.targets import Target
from wadpipe.maps.nodes.geometry import Geometry, Ints, ranges

BLOCK = 128
_HEADER_WORDS = 4
# How far the grid starts outside the map. Authors draw on multiples of 8, and a line along the
# edge of a block is in two lists. The later choices are tried only for a map that nearly fits.
_MARGINS = range(7, BLOCK, 16)
_MOST_ENTRIES = 1 << 23  # far more than could ever fit, even shared


def last_offset(target: Target) -> int:
    """The last word at which a block's list may start. Vanilla reads offsets as signed."""
    return 0x7FFF if target == Target.VANILLA else 0xFFFF


def build_blockmap(geometry: Geometry, target: Target) -> bytes | None:
    """The lump, or None if the target could not address it wherever the grid were put."""
    points, limit = geometry.points, last_offset(target)
    if (abs(points[2:] - points[:2]) // BLOCK + 2).sum() > _MOST_ENTRIES:
        return None
    corner = np.array([points[::2].min(), points[1::2].min()])
    for margin in itertools.product(_MARGINS, repeat=2):
        words, last = _lay_out(points, (corner - margin).clip(-0x8000))
        if last <= limit:
            return words.astype("<u2").tobytes()
        if last > limit * 9 // 8:
            break  # moving the grid saves a few percent at best
    return None


def _lay_out(points: Ints, origin: Ints) -> tuple[Ints, int]:
    """The lump's words, and where its last list starts."""
    points = points - np.tile(origin, 2)[:, None]
    columns, rows = points[::2].max() // BLOCK + 1, points[1::2].max() // BLOCK + 1
    line, column, row = _touched(points)
    block = row * columns + column
    order = np.argsort(block, kind="stable")
    entries = line[order].astype("<u2").tobytes()
    bounds = 2 * np.searchsorted(block[order], np.arange(columns * rows + 1))
    lists = [entries[start:end] for start, end in itertools.pairwise(bounds.tolist())]

    # Equal lists are stored once. Only a list's start must be in reach, so the longest is last.
    distinct = sorted(dict.fromkeys(lists), key=len)
    sizes = (len(each) // 2 + 2 for each in distinct)
    starts = itertools.accumulate(sizes, initial=_HEADER_WORDS + len(lists))
    offsets = dict(zip(distinct, starts, strict=False))
    # Boom skips the opening 0 unread, so it cannot be left out to save room.
    body = np.frombuffer(b"".join(b"\0\0" + each + b"\xff\xff" for each in distinct), "<u2")
    words = np.hstack([origin, columns, rows, [offsets[each] for each in lists], body])
    return words, offsets[distinct[-1]]


def _touched(points: Ints) -> tuple[Ints, Ints, Ints]:
    """Every line, column and row where a line meets a block, edges and corners included."""
    x1, y1, x2, y2 = np.where(points[0] <= points[2], points, points[[2, 3, 0, 1]])
    first = (x1 - 1).clip(0) // BLOCK
    spans = x2 // BLOCK - first + 1
    line, column = np.arange(len(x1)).repeat(spans), ranges(first, spans)

    # The heights at which the line enters and leaves each column, as fractions over `run`.
    x1, y1, x2, y2 = x1[line], y1[line], x2[line], y2[line]
    run = (x2 - x1).clip(1)
    enters = y1 * run + (y2 - y1) * (np.maximum(column * BLOCK, x1) - x1)
    leaves = y2 * run - (y2 - y1) * (x2 - np.minimum((column + 1) * BLOCK, x2))
    low = (np.minimum(enters, leaves) - 1).clip(0) // (run * BLOCK)
    spans = np.maximum(enters, leaves) // (run * BLOCK) - low + 1
    return line.repeat(spans), column.repeat(spans), ranges(low, spans)
