"""Find a sheet's cells by the gaps between them.

A picture may have gaps of its own, such as a quotation mark or a monster's flying gibs. So there
are several ways to read a sheet, and the count of names chooses among those that are plausible.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from wadpipe.convert.image.placing import painted_box
from wadpipe.engine.limits import MAX_PICTURES
from wadpipe.formats.errors import LimitError
from wadpipe.formats.picture.grid import Array
from wadpipe.model.options import Box

Rows = list[list[Box]]
Span = tuple[int, int]
_MAX_PIECES = 4 * MAX_PICTURES
_MAX_JOINS = 3  # how many widths of gap are tried as lying within a picture
_CRUMB = 1 / 8  # of the usual cell's area: anything less is taken for a part of its neighbour
_MAX_NESTING = 3


def find_cells(ink: Array, count: int, *, is_font: bool) -> Rows:
    """The reading that has `count` cells; or failing that the likeliest, for the error."""
    likeliest: Rows | None = None
    for rows in _readings(ink, is_font):
        if sum(map(len, rows)) == count:
            return rows
        likeliest = rows if likeliest is None else likeliest
    return likeliest or []


def _readings(ink: Array, is_font: bool) -> Iterator[Rows]:
    lines = _spans(ink)
    for widest in _inner_gaps([lines]) if lines else ():
        bands = _joined(lines, widest)
        if not _is_plausible([lines], [bands]):
            continue
        pieces = _columns(ink, bands)
        for across in _inner_gaps(pieces):
            columns = [_joined(row, across) for row in pieces]
            if not _is_plausible(pieces, columns):
                continue
            rows = [
                [_tight(ink, Box(left, top, right, bottom)) for left, right in row]
                for (top, bottom), row in zip(bands, columns, strict=True)
            ]
            if is_font:
                yield [_with_quotes_joined(row) for row in rows]
                continue
            yield _with_crumbs_joined(rows, 1)
            yield _with_crumbs_joined(rows, 2 / 3)  # on an untidy sheet a small sprite may be near
            if not across and not widest:
                yield from _unstacked(ink, rows)


def _spans(ink: Array) -> list[Span]:
    """The runs of rows that have something drawn."""
    edges = np.flatnonzero(np.diff(ink.any(axis=1), prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _columns(ink: Array, bands: Sequence[Span]) -> list[list[Span]]:
    rows, count = [], 0
    for top, bottom in bands:
        rows.append(_spans(ink[top:bottom].T))
        count = _counted(count + len(rows[-1]))
    return rows


def _counted(pieces: int) -> int:
    if pieces > _MAX_PIECES:
        raise LimitError(f"its gaps cut it into over {_MAX_PIECES:,} pieces")
    return pieces


def _inner_gaps(rows: Sequence[Sequence[Span]]) -> list[int]:
    """0, each width of gap that is at most half of the next that the sheet has, and the widest."""
    gaps = sorted({after[0] - before[1] for row in rows for before, after in pairwise(row)})
    inner = [gap for gap, wider in pairwise(gaps) if 2 * gap <= wider]
    return [0, *inner[:_MAX_JOINS], *gaps[-1:]]


def _joined(spans: Sequence[Span], widest_gap: int) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and start - joined[-1][1] <= widest_gap:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _is_plausible(pieces: Sequence[Sequence[Span]], joined: Sequence[Sequence[Span]]) -> bool:
    """Two whole pictures that only stand close would make a cell far larger than any piece."""
    largest = max(end - start for start, end in chain(*pieces))
    if all(2 * (end - start) <= 3 * largest for start, end in chain(*joined)):
        return True
    # Unless every cell has several parts, as in a stencil, with wider gaps between the cells.
    has_gaps = any(len(row) > 1 for row in joined)
    return has_gaps and all(set(a).isdisjoint(b) for a, b in zip(pieces, joined, strict=True))


def _tight(ink: Array, box: Box) -> Box:
    part = ink[box.top : box.bottom, box.left : box.right]
    return painted_box(part, part.shape[1], part.shape[0]).seen_from(-box.left, -box.top)


def _union(a: Box, b: Box) -> Box:
    return Box(
        min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)
    )


def _area(box: Box) -> int:
    return (box.right - box.left) * (box.bottom - box.top)


def _middle(numbers: Iterable[int]) -> int:
    ranked = sorted(numbers)
    return ranked[len(ranked) // 2]


def baseline(row: Sequence[Box]) -> int:
    """The row of pixels just below most of the letters."""
    return _middle(box.bottom for box in row)


def _with_quotes_joined(row: list[Box]) -> list[Box]:
    """Two like strokes side by side, high on the line, are one quotation mark."""
    top, foot = min(box.top for box in row), baseline(row)
    joined: list[Box] = []
    for box in row:
        if joined and 4 * (box.bottom - top) <= 3 * (foot - top):
            last = joined[-1]
            is_twin = (last.top, last.bottom, _area(last)) == (box.top, box.bottom, _area(box))
            if is_twin and box.left - last.right <= box.right - box.left + 1:
                box = _union(joined.pop(), box)
        joined.append(box)
    return joined


def _with_crumbs_joined(rows: Rows, nearness: float) -> Rows:
    """Each speck goes to the nearest picture of its row, if that is nearer than pictures stand."""
    boxes = list(chain(*rows))
    areas = np.sort([_area(box) for box in boxes])
    usual = areas[areas.cumsum().searchsorted(areas.sum() / 2)]  # specks may outnumber the rest
    joined = []
    for row in rows:
        large = [box for box in row if _area(box) >= _CRUMB * usual]
        gaps = [after.left - before.right for before, after in pairwise(large)]
        reach = _middle(gaps) if gaps else np.sqrt(usual) / 2
        joined.append(_gathered(row, _CRUMB * usual, nearness * reach))
    return joined


def _gathered(row: list[Box], least_area: float, reach: float) -> list[Box]:
    """Close the narrowest gaps first, but never one between two whole pictures."""
    gaps = sorted(
        (after.left - before.right, at) for at, (before, after) in enumerate(pairwise(row))
    )
    cells = dict(enumerate(row))  # by their first piece
    firsts, lasts = list(range(len(row))), list(range(len(row)))  # right at each cell's two ends
    for gap, at in gaps:
        first, last = firsts[at], lasts[at + 1]
        if gap < reach and min(_area(cells[first]), _area(cells[at + 1])) < least_area:
            cells[first] = _union(cells[first], cells.pop(at + 1))
            firsts[last], lasts[first] = first, last
    return list(cells.values())


def _unstacked(ink: Array, rows: Rows) -> Iterator[Rows]:
    """For rows that reach into each other, so that no gap runs across the whole sheet."""
    boxes = list(chain(*rows))
    for _ in range(_MAX_NESTING):
        parts: list[Box] = []
        for box in boxes:
            part = ink[box.top : box.bottom, box.left : box.right]
            bands = _spans(part)
            for (top, bottom), row in zip(bands, _columns(part, bands), strict=True):
                inner = (Box(left, top, right, bottom) for left, right in row)
                parts += [_tight(ink, each.seen_from(-box.left, -box.top)) for each in inner]
            _counted(len(parts))
        boxes = parts
    if min(map(_area, boxes)) < _CRUMB * _middle(map(_area, boxes)):
        return
    lines: Rows = []
    foot = 0  # of the picture that ends highest in the row
    for box in sorted(boxes, key=lambda box: box.top):
        if box.top >= foot:
            lines.append([])
            foot = box.bottom
        lines[-1].append(box)
        foot = min(foot, box.bottom)
    yield [sorted(line) for line in lines]


def is_doubtful(ink: Array, rows: Rows) -> bool:
    """Whether a gap within some picture is as wide as one that was taken to part two pictures."""
    between = [after.left - before.right for row in rows for before, after in pairwise(row)]
    within = [0]
    for box in chain(*rows):
        columns = _spans(ink[box.top : box.bottom, box.left : box.right].T)
        within += [after[0] - before[1] for before, after in pairwise(columns)]
    return bool(between) and max(within) >= max(min(between), 1)
