"""BLOCKMAP: which lines touch each 128-unit square, for collisions."""

import itertools
from collections.abc import Sequence

import numpy as np

from wadpipe.engine.targets import Target
from wadpipe.maps.nodes.geometry import Geometry, Ints, ranges

BLOCK = 128
_HEADER_WORDS = 4
_END = 0xFFFF
# How far the grid starts outside the map. Authors draw on multiples of 8, and a line along the
# edge of a block is in two lists. The later choices are tried only for a map that nearly fits.
_MARGINS = range(7, BLOCK, 16)
_MOST_ENTRIES = 1 << 23  # far more than could ever fit, even shared


def build_blockmap(geometry: Geometry, target: Target) -> bytes | None:
    """The lump, or None if the target could not address it wherever the grid were put."""
    points, limit = geometry.points, target.max_blockmap_offset
    if (abs(points[2:] - points[:2]) // BLOCK + 2).sum() > _MOST_ENTRIES:
        return None
    corner = np.array([points[::2].min(), points[1::2].min()])
    for margin in itertools.product(_MARGINS, repeat=2):
        lump, last = _lay_out(points, (corner - margin).clip(-0x8000))
        if last <= limit:
            return lump
        if last > limit * 9 // 8:
            break  # moving the grid saves a few percent at best
    return None


def read_lists(lump: bytes, limit: int) -> list[bytes] | None:
    """Each block's list as stored, with its end mark. None unless all start by word `limit`."""
    words = np.frombuffer(lump, "<u2", len(lump) // 2)
    first = _HEADER_WORDS + (int(words[2]) * int(words[3]) if len(words) > _HEADER_WORDS else 0)
    starts, marks = words[_HEADER_WORDS:first], np.flatnonzero(words == _END)
    if not len(starts) or not len(marks) or len(words) <= first:
        return None
    # Past 65,535 words offsets wrap round, and ports judge by the size whether to trust them.
    if starts.min() < first or starts.max() > min(limit, marks[-1]) or len(words) > _END:
        return None
    distinct, which = np.unique(starts, return_inverse=True)
    ends = marks[np.searchsorted(marks, distinct)] + 1
    if (ends - distinct).sum() > _MOST_ENTRIES:
        return None
    lists = [lump[2 * a : 2 * b] for a, b in zip(distinct.tolist(), ends.tolist(), strict=True)]
    return [lists[at] for at in which.tolist()]


def stack(header: bytes, lists: Sequence[bytes]) -> tuple[bytes, int]:
    """The lump with equal lists stored once, and where its last list starts."""
    distinct = sorted(dict.fromkeys(lists), key=len)  # only a list's start must be in reach
    sizes = (len(each) // 2 for each in distinct)
    starts = itertools.accumulate(sizes, initial=_HEADER_WORDS + len(lists))
    offsets = dict(zip(distinct, starts, strict=False))
    table = np.array([offsets[each] for each in lists]).astype("<u2").tobytes()
    return b"".join([header[: 2 * _HEADER_WORDS], table, *distinct]), offsets[distinct[-1]]


def is_current(lump: bytes, lists: Sequence[bytes], geometry: Geometry) -> bool:
    """Whether a stored blockmap has every wall and step in a block at each of its ends."""
    left, bottom, columns, rows = np.frombuffer(lump, "<i2", _HEADER_WORDS).tolist()
    numbers: dict[bytes, int] = {}  # every block may share one long list
    list_of = np.array([*(numbers.setdefault(each, len(numbers)) for each in lists), -1])
    listed = np.frombuffer(b"".join(numbers), "<u2").astype(np.int64)
    count = geometry.points.shape[1]
    pairs = np.arange(len(numbers)).repeat([len(x) // 2 for x in numbers]) * (_END + 1) + listed
    is_listed = np.zeros((2, count), np.bool_)
    for dx, dy in itertools.product((-1, 1), repeat=2):  # builders differ on a block's edges
        column = (geometry.points[::2] + dx - left) // BLOCK
        row = (geometry.points[1::2] + dy - bottom) // BLOCK
        is_inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        number = list_of[np.where(is_inside, row * columns + column, -1)]
        is_listed |= np.isin(number * (_END + 1) + np.arange(count), pairs)
    is_idle = geometry.sectors[0] == geometry.sectors[1]
    return bool(
        (is_listed.all(axis=0) | is_idle).all() and listed[listed != _END].max(initial=0) < count
    )


def _lay_out(points: Ints, origin: Ints) -> tuple[bytes, int]:
    """The lump, and where its last list starts."""
    points = points - np.tile(origin, 2)[:, None]
    columns, rows = points[::2].max() // BLOCK + 1, points[1::2].max() // BLOCK + 1
    line, column, row = _touched(points)
    block = row * columns + column
    order = np.argsort(block, kind="stable")
    entries = line[order].astype("<u2").tobytes()
    bounds = 2 * np.searchsorted(block[order], np.arange(columns * rows + 1))
    # Boom skips the opening 0 unread, so it cannot be left out to save room.
    lists = [b"\0\0" + entries[a:b] + b"\xff\xff" for a, b in itertools.pairwise(bounds.tolist())]
    return stack(np.array([*origin, columns, rows]).astype("<u2").tobytes(), lists)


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
