"""Find a sheet's cells by the gaps between them.

A picture may have gaps of its own, such as a quotation mark or a monster's flying gibs. So there
are several ways to read a sheet, and the count of names chooses among those that are plausible.
The count may be wrong, so a reading must be plausible without it.
"""

from bisect import bisect
from collections import Counter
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
_SPECK, _DUST = 1 / 32, 1 / 256  # of its neighbour's area
_DUST_REACH = 1 / 16  # of its neighbour's side
_LEEWAY = 1.2  # how much larger than the others a picture may be, as a blast's last frame is
_MAX_NESTING = 3


def find_cells(ink: Array, count: int, *, is_font: bool) -> Rows:
    """The reading that has `count` cells; or failing that the likeliest, for the error."""
    first: Rows = []
    likeliest: Rows = []
    for rows in _readings(ink, is_font):
        first = first or rows
        is_counted = sum(map(len, rows)) == count
        if (likeliest and not is_counted) or _loose_part(rows, is_font):
            continue
        if is_counted:
            return rows
        likeliest = rows
    return likeliest or first


def _readings(ink: Array, is_font: bool) -> Iterator[Rows]:
    lines = _spans(ink)
    if is_font:
        lines = _with_marks_in_line(ink, lines)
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
            between = _all_gaps(rows)
            if len(bands) == 1 and between and widest >= _middle(between) and not is_font:
                continue  # what lies that far above or below a row is another row
            if is_font:
                yield [_with_quotes_joined(row) for row in rows]
                continue
            yield _with_crumbs_joined(rows, 1)
            yield _with_crumbs_joined(rows, 2 / 3)  # on an untidy sheet a small sprite may be near
            yield rows
            if not across and not widest:
                yield from _unstacked(ink, rows)


def _spans(ink: Array) -> list[Span]:
    """The runs of rows that have something drawn."""
    edges = np.flatnonzero(np.diff(ink.any(axis=1), prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _with_marks_in_line(ink: Array, lines: list[Span]) -> list[Span]:
    """An underscore may lie wholly below its row. It belongs to the row that has room for it."""
    tallest = max((bottom - top for top, bottom in lines), default=0)
    joined = dict(enumerate(lines))
    marks = {at for at, (top, bottom) in joined.items() if 3 * (bottom - top) <= tallest}
    for at in sorted(marks):
        top, bottom = lines[at]
        columns = ink[top:bottom].any(axis=0)
        homes = []
        for other in (at - 1, at + 1):
            if other not in joined or other in marks:
                continue
            start, end = lines[other]
            gap = max(start - bottom, top - end)
            if 2 * gap <= tallest and not ink[start:end, columns].any():
                homes.append((gap, other))
        if homes:
            _, home = min(homes)
            joined[home] = min(top, joined[home][0]), max(bottom, joined[home][1])
            del joined[at]
    return list(joined.values())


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
    """0, each width that is clearly less than the next that the sheet has, and the widest."""
    found = Counter(after[0] - before[1] for row in rows for before, after in pairwise(row))
    gaps = sorted(found)
    # A program that packs a sheet leaves the same gap between all the pictures.
    even = [gap for gap in gaps if found[gap] >= max(3, found.total() / 2)]
    inner = [gap for gap, wider in pairwise(gaps) if 2 * gap <= wider or wider in even]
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
    least = _CRUMB * usual
    apart = [_gaps([box for box in row if _area(box) >= least]) for row in rows]
    # A row of small pictures is spaced as the other rows are.
    elsewhere = list(chain(*apart)) or [max(_all_gaps(rows), default=0)]
    sheets_gap = min(_middle(elsewhere), np.sqrt(usual) / 2)
    return [
        _gathered(row, least, nearness * (_middle(gaps) if gaps else sheets_gap))
        for row, gaps in zip(rows, apart, strict=True)
    ]


def _gaps(row: Sequence[Box]) -> list[int]:
    return [after.left - before.right for before, after in pairwise(row)]


def _all_gaps(rows: Rows) -> list[int]:
    return [gap for row in rows for gap in _gaps(row)]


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


def _neighbours(rows: Rows) -> Iterator[tuple[Box, Box]]:
    """Each cell with the next in its row, and with the nearest in the row below."""
    for row in rows:
        yield from pairwise(row)
    for upper, lower in pairwise(rows):
        lefts = [box.left for box in lower]
        for box in upper:
            first, last = bisect(lefts, box.left) - 1, bisect(lefts, box.right)
            yield from ((box, below) for below in lower[max(first, 0) : last + 1])


def _distance(a: Box, b: Box) -> int:
    return max(b.left - a.right, a.left - b.right, b.top - a.bottom, a.top - b.bottom)


def _loose_part(rows: Rows, is_font: bool) -> Box | None:
    """The smaller of two cells that stand too close, and would make a picture of a likely size."""
    boxes = list(chain(*rows))
    if len(boxes) < 2:
        return None
    width = _LEEWAY * max(box.right - box.left for box in boxes)
    height = _LEEWAY * max(box.bottom - box.top for box in boxes)
    nearest: dict[Box, int] = {}
    suspects, sure_gaps = [], []
    for a, b in _neighbours(rows):
        gap, both = _distance(a, b), _union(a, b)
        for box in (a, b):
            nearest[box] = min(gap, nearest.get(box, gap))
        part, area = min(a, b, key=_area), max(_area(a), _area(b))
        fits = both.right - both.left <= width and both.bottom - both.top <= height
        if fits or _area(part) < _CRUMB * area:
            suspects.append((gap, part, area))
        else:
            sure_gaps.append(gap)
    spacing = min([_middle(nearest.values()), *sure_gaps])
    for gap, part, area in suspects:
        if 2 * gap <= spacing:
            return part
        if is_font:  # a full stop is a speck, and a letter too
            continue
        if _area(part) < _SPECK * area and gap < spacing:
            return part
        # On a tight sheet, dust lies as far from its picture as the next picture does.
        if _area(part) < _DUST * area and gap < _DUST_REACH * np.sqrt(area):
            return part
    return None


def doubtful_cell(ink: Array, rows: Rows, *, is_font: bool) -> Box | None:
    """One that may be a part of another, or has a gap as wide as one that parts two pictures."""
    loose = _loose_part(rows, is_font)
    between = _all_gaps(rows)
    if loose or is_font or not between:
        return loose
    narrowest = max(min(between), 1)
    for box in chain(*rows):
        columns = _spans(ink[box.top : box.bottom, box.left : box.right].T)
        if any(after[0] - before[1] >= narrowest for before, after in pairwise(columns)):
            return box
    return None
