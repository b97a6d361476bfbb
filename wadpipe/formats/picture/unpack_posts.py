"""Picture lumps to grids, a batch at a time. `pack_posts` describes the format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.columns import END, HEADER, LAST_START, WRAP
from wadpipe.formats.picture.grid import Array, Grid, batches, running_total
from wadpipe.formats.picture.posts import Columns, Fault
from wadpipe.formats.sniff import signature

_GROUP_PIXELS = 2**20
_FAULTS = (
    "runs past the end of the lump",
    "has pixels below the picture's last row",
    "has more posts than fit in it",
)


class Unpacked(NamedTuple):
    grid: Grid  # not `split` if a post is longer than 128 rows
    spare: int  # bytes that the picture does not account for; negative if columns share some
    tall: bool  # some post starts below row 254


class _Strip(NamedTuple):
    """Some columns of one lump: all of them, unless the picture is huge."""

    number: int
    lump: bytes
    first: int
    width: int
    height: int


class _Part(NamedTuple):
    pixels: Array  # by column and row
    mask: Array | None
    split: bool
    used: int
    tall: bool


def unpack_pictures(lumps: Iterable[bytes]) -> Iterator[Unpacked | FormatError]:
    """Each lump's picture, or the reason why it is not one.

    A small lump can be a vast picture, so only a few are decoded ahead of the caller.
    """
    for batch in batches(lumps, _area, _GROUP_PIXELS):
        yield from _unpack_batch(batch)


def _area(lump: bytes) -> int:
    width, height, _, _ = HEADER.unpack(lump[: HEADER.size].ljust(HEADER.size))
    return int(abs(width * height))


def _unpack_batch(lumps: Sequence[bytes]) -> list[Unpacked | FormatError]:
    faults: dict[int, FormatError] = {}
    strips: list[_Strip] = []
    for number, lump in enumerate(lumps):
        try:
            strips += _strips(number, lump)
        except FormatError as fault:
            faults[number] = fault.with_traceback(None)  # or it would keep the batch alive
    parts: list[list[_Part]] = [[] for _ in lumps]
    sound = (strip for strip in strips if strip.number not in faults)
    for group in batches(sound, lambda strip: strip.width * strip.height, _GROUP_PIXELS):
        for strip, part in zip(group, _unpack(group, faults), strict=True):
            parts[strip.number].append(part)
    return [faults.get(n) or _join(lump, parts[n]) for n, lump in enumerate(lumps)]


def _strips(number: int, lump: bytes) -> list[_Strip]:
    if len(lump) < HEADER.size:
        raise FormatError(f"it has {len(lump)} bytes, too few for a picture's header")
    if kind := signature(lump):
        raise FormatError(f"it is {kind.upper()} data, not a picture in Doom's format")
    width, height, _, _ = HEADER.unpack_from(lump)
    if width < 1 or height < 1 or HEADER.size + 4 * width >= len(lump):
        raise FormatError(f"its header gives a size of {width} x {height} in {len(lump):,} bytes")
    if width * height > limits.MAX_IMAGE_PIXELS:
        raise LimitError(f"{width} x {height} is over {limits.MAX_IMAGE_PIXELS:,} pixels")
    step = 4 * _GROUP_PIXELS // height
    return [_Strip(number, lump, x, min(step, width - x), height) for x in range(0, width, step)]


def _join(lump: bytes, parts: Sequence[_Part]) -> Unpacked:
    width, _, left, top = HEADER.unpack_from(lump)
    pixels, mask, split, used, tall = parts[0]
    if len(parts) > 1:
        pixels = np.concatenate([part.pixels for part in parts])
        masks = [np.ones(p.pixels.shape, np.bool_) if p.mask is None else p.mask for p in parts]
        mask = None if all(part.mask is None for part in parts) else np.concatenate(masks)
        split, used = all(part.split for part in parts), sum(part.used for part in parts)
        tall = any(part.tall for part in parts)
    grid = Grid(pixels.T, None if mask is None else mask.T, left, top, split)
    return Unpacked(grid, len(lump) - HEADER.size - 4 * width - used, tall)


def _unpack(strips: Sequence[_Strip], faults: dict[int, FormatError]) -> list[_Part]:
    columns = Columns([s.lump for s in strips], [(s.first, s.width) for s in strips])
    data, firsts = columns.data, columns.firsts
    owner = np.arange(len(strips)).repeat(columns.widths)
    depth = np.array([strip.height for strip in strips])[owner]
    posts, broken = _sound_posts(columns, depth)
    for at in broken.nonzero()[0][::-1].tolist():
        strip = strips[owner[at]]
        x = strip.first + at - firsts[owner[at]]
        faults[strip.number] = FormatError(f"column {x} {_FAULTS[broken[at] - 1]}")

    column, source, rows, lengths = posts
    tops = running_total(depth)
    pixels, mask = _paint(data, source, tops[column] + rows, lengths, int(tops[-1]))
    bounds = column.searchsorted(firsts)
    # For each strip: its posts' bytes, how many are long, and how many start far down.
    totals = (lengths + 4, lengths > WRAP, rows > LAST_START)
    sums = [np.diff(running_total(each)[bounds]).tolist() for each in totals]
    parts = []
    for strip, start, size, long, deep in zip(
        strips, tops[firsts[:-1]].tolist(), *sums, strict=True
    ):
        shape = strip.width, strip.height
        span = slice(start, start + strip.width * strip.height)
        opaque = None if mask[span].all() else mask[span].reshape(shape)
        used = size + strip.width
        parts.append(_Part(pixels[span].reshape(shape), opaque, not long, used, deep > 0))
    return parts


def _sound_posts(columns: Columns, heights: Array) -> tuple[list[Array], Array]:
    """Each post's column, source position, row and length, in order.

    Also, for each column, 0 or 1 more than the index of its fault.
    """
    broken = np.zeros(len(heights), np.uint8)
    # Posts may overlap or be empty, but a column that is mostly waste is only there to hurt.
    budget = 2 * heights + END
    steps: list[tuple[Array, ...]] = [(heights[:0],) * 4]
    for column, at, row, length in columns.walk():
        budget[column] -= np.maximum(length, 1)
        low = (row + length > heights[column]) & (length > 0)
        if (bad := low | (budget[column] < 0)).any():
            broken[column[bad]] = np.where(low[bad], 2, 3)
            columns.ends[column[bad]] = 0
            column, at, row, length = (x[~bad] for x in (column, at, row, length))
        steps.append((column, at + 3, row, length))
    broken[(broken == 0) & (columns.faults & (Fault.OUTSIDE | Fault.UNENDED) != 0)] = 1
    fields = [np.concatenate(field) for field in zip(*steps, strict=True)]
    order = fields[0].argsort(kind="stable")
    return [field[order] for field in fields], broken


def _paint(data: Array, source: Array, to: Array, lengths: Array, size: int) -> tuple[Array, Array]:
    if not lengths.all():
        filled = lengths > 0
        source, to, lengths = source[filled], to[filled], lengths[filled]
    pixels = np.zeros(size, np.uint8)
    mask = places = _selector(to, lengths, size)
    pixels[places] = data[_selector(source, lengths, len(data))]
    if places.dtype != np.bool_:
        mask = np.zeros(size, np.bool_)
        mask[places] = True
    return pixels, mask


def _selector(starts: Array, lengths: Array, size: int) -> Array:
    """An index for the spans: flags if they are in order, as those copy far faster."""
    edges = np.concatenate([[0], np.column_stack([starts, starts + lengths]).ravel(), [size]])
    if ((runs := np.diff(edges)) >= 0).all():
        inside = np.zeros(len(runs), np.bool_)
        inside[1::2] = True
        return inside.repeat(runs)
    before = running_total(lengths)
    places: Array = (starts - before[:-1]).repeat(lengths)
    places += np.arange(before[-1])
    return places
