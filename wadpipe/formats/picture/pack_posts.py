"""Grids to picture lumps, a batch at a time.

After the header comes an i32 offset for each column. A column is posts, then byte 255. A post is
u8 start row | u8 length | pad | pixels | pad. Rounding can make the renderer show a pad, so each
repeats its neighbour.
"""

import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wadpipe.engine.limits import MAX_SIDE
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.columns import END, HEADER, LAST_START, MAX_PATCH_BYTES, WRAP
from wadpipe.formats.picture.grid import Array, Grid, batches, running_total

_GROUP_PIXELS = 2**19  # enough to hide NumPy's cost per call, few enough to stay in the cache


class Packed(NamedTuple):
    lump: bytes
    tall: bool  # some post starts below row 254, which only ports can read


class _Columns(NamedTuple):
    """Encoded columns, back to back."""

    data: Array
    starts: Array  # of each column, and then the end of the last
    tall: Array | None  # whether each column has a post below row 254; None if none has


def pack_pictures(grids: Sequence[Grid]) -> list[Packed]:
    done: dict[int, Packed] = {}
    for number, grid in enumerate(grids):
        height, width = grid.pixels.shape
        if grid.mask is None and height <= LAST_START:
            done[number] = Packed(_pack_solid(grid), False)
        elif width * height > _GROUP_PIXELS:
            done[number] = _pack_large(grid)
    rest = [number for number in range(len(grids)) if number not in done]
    for group in batches(rest, lambda number: grids[number].pixels.size, _GROUP_PIXELS):
        done.update(zip(group, _pack_group([grids[number] for number in group]), strict=True))
    return [done[number] for number in range(len(grids))]


def pack_strips(grid: Grid, whole: Packed | None = None) -> list[Packed]:
    """Side-by-side patches that vanilla can read, as wide as a power of two allows."""
    width = grid.pixels.shape[1]
    strips, step = [whole] if whole else pack_pictures([grid]), 1 << (width - 1).bit_length()
    while step > 1 and (largest := max(len(each.lump) for each in strips)) > MAX_PATCH_BYTES:
        step = max(1, step >> max(1, (largest // MAX_PATCH_BYTES).bit_length() - 1))
        strips = [pack_pictures([grid.columns(x, x + step)])[0] for x in range(0, width, step)]
    return strips


def _header(grid: Grid) -> bytes:
    height, width = grid.pixels.shape
    try:
        return HEADER.pack(width, height, grid.left, grid.top)
    except struct.error:
        raise FormatError(
            f"a picture's size ({width} x {height}) and offsets ({grid.left}, {grid.top}) "
            f"cannot go beyond {MAX_SIDE:,}"
        ) from None


def _pack_group(grids: Sequence[Grid]) -> Iterator[Packed]:
    data, starts, tall = _pack_columns(grids)
    widths = np.array([grid.pixels.shape[1] for grid in grids])
    firsts = running_total(widths)
    bases = starts[firsts]
    shifts = HEADER.size + 4 * widths - bases[:-1]
    tables, bodies = (starts[:-1] + shifts.repeat(widths)).astype("<i4").data, data.data
    spans = zip(grids, pairwise(firsts.tolist()), pairwise(bases.tolist()), strict=True)
    for grid, (first, last), (start, end) in spans:
        lump = b"".join((_header(grid), tables[first:last], bodies[start:end]))
        yield Packed(lump, tall is not None and bool(tall[first:last].any()))


def _pack_large(grid: Grid) -> Packed:
    """A strip at a time, to bound the memory."""
    height, width = grid.pixels.shape
    step = max(1, _GROUP_PIXELS // height)
    parts = [_pack_columns([grid.columns(x, x + step)]) for x in range(0, width, step)]
    starts = running_total(np.concatenate([np.diff(part.starts) for part in parts]))
    table = (starts[:-1] + HEADER.size + 4 * width).astype("<i4")
    lump = b"".join([_header(grid), table.data, *[part.data.data for part in parts]])
    return Packed(lump, any(part.tall is not None for part in parts))


def _cuts(height: int, split: bool) -> Sequence[int]:
    """The rows at which a post must start afresh."""
    if not split:
        return range(LAST_START, height, LAST_START) if height > END else ()
    if height <= 2 * WRAP:
        return (WRAP,) if height > WRAP else ()
    # Row 254 rather than 256, so that vanilla can still read as much as possible.
    return (WRAP, *range(LAST_START, height, WRAP))


@lru_cache(maxsize=64)
def _solid_layout(width: int, height: int, split: bool) -> tuple[bytes, Array, list[int]]:
    """The offset table, a column without its pixels, and the rows that bound its posts."""
    bounds = [0, *_cuts(height, split), height]
    posts = [bytes([top, end - top]) + bytes(end - top + 2) for top, end in pairwise(bounds)]
    blank = np.frombuffer(b"".join(posts) + b"\xff", np.uint8)
    first = HEADER.size + 4 * width
    table = np.arange(first, first + width * len(blank), len(blank), dtype="<i4")
    return table.tobytes(), blank, bounds


def _pack_solid(grid: Grid) -> bytes:
    """Without holes every column has the same shape, so there are no runs to find."""
    rows = grid.pixels
    height, width = rows.shape
    table, blank, bounds = _solid_layout(width, height, grid.split)
    out = np.empty((width, len(blank)), np.uint8)
    out[:] = blank
    at = 3
    for top, end in pairwise(bounds):
        out[:, at - 1] = rows[top]
        out[:, at : at + end - top] = rows[top:end].T
        out[:, at + end - top] = rows[end - 1]
        at += end - top + 4
    return b"".join((_header(grid), table, out.data))


def _pack_columns(grids: Sequence[Grid]) -> _Columns:
    """Encode every column of every grid at once, as if they were one long strip."""
    shapes = [grid.pixels.shape for grid in grids]
    heights = np.array([height for height, _ in shapes])
    tops = running_total(heights.repeat([width for _, width in shapes]))
    pixels, mask, starts, lengths = _find_posts(grids, tops)

    firsts = starts.searchsorted(tops)  # each column's first post
    counts = firsts[1:] - firsts[:-1]
    column = np.arange(len(counts)).repeat(counts)
    rows = starts - tops[column]
    sizes = lengths + 4
    fillers = tall = None
    if heights.max() > END and (deep := rows > LAST_START).any():
        tall = np.diff(running_total(deep)[firsts]) > 0
        rows, fillers = _make_relative(rows, firsts[:-1][counts > 0])
        sizes += 4 * fillers
    before = running_total(sizes)
    columns = before[firsts] + np.arange(len(firsts))  # each earlier column has an end byte
    pads = before[1:] + column - 1  # where each post's second pad goes
    heads = pads - lengths - 3

    # Mark what is not pixels, so that one masked copy can put all the pixels in place.
    out = np.empty(columns[-1], np.uint8)
    free = np.ones(len(out), np.bool_)
    words, free_words = _words(out), _words(free)
    first_pixels = pixels[starts].astype(np.intp)
    words[heads] = rows | lengths << 8 | first_pixels << 16
    free_words[heads] = 1 << 24  # the fourth byte is the first pixel
    out[pads] = pixels[starts + lengths - 1]
    out[columns[1:] - 1] = END
    free[pads] = free[columns[1:] - 1] = False
    if fillers is not None:
        for count in range(1, fillers.max() + 1):
            places = heads[fillers >= count] - 4 * count
            words[places], free_words[places] = LAST_START, 0
    out[free] = pixels[mask]
    return _Columns(out, columns, tall)


def _words(array: Array) -> Array:
    """The four bytes that start at each position, as one little-endian number."""
    return np.ndarray(max(0, len(array) - 3), "<u4", array, 0, (1,))


def _find_posts(grids: Sequence[Grid], tops: Array) -> tuple[Array, Array, Array, Array]:
    """The strip's pixels and mask, and the start and length of each post in it."""
    size = int(tops[-1])
    pixels, mask = np.empty(size, np.uint8), np.empty(size, np.bool_)
    cuts = [tops]
    at = 0
    for grid in grids:
        height, width = grid.pixels.shape
        end = at + width * height
        pixels[at:end].reshape(width, height)[:] = grid.pixels.T
        mask[at:end].reshape(width, height)[:] = True if grid.mask is None else grid.mask.T
        if height > WRAP:
            cuts += [np.arange(at + row, end, height) for row in _cuts(height, grid.split)]
        at = end
    edge = np.empty(size + 1, np.bool_)
    np.not_equal(mask[1:], mask[:-1], out=edge[1:-1])
    edge[np.concatenate(cuts)] = True
    bounds = edge.nonzero()[0]
    opaque = mask[bounds[:-1]].nonzero()[0]
    starts = bounds[opaque]
    return pixels, mask, starts, bounds[opaque + 1] - starts


def _make_relative(rows: Array, firsts: Array) -> tuple[Array, Array]:
    """Each post's start byte, and how many empty posts must come before it.

    Ports add a start byte to the previous start when it is not greater. Empty posts with byte 254
    move the previous start to row 254, and then on by 254 at a time.
    """
    previous = np.roll(rows, 1)
    previous[firsts] = -1
    deep = rows > LAST_START
    steps, rest = np.divmod(rows - np.maximum(previous, LAST_START) - 1, LAST_START)
    return np.where(deep, rest + 1, rows), np.where(deep, steps + (previous < LAST_START), 0)
