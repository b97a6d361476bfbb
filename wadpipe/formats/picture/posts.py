"""Walk the columns of many pictures at once. `pack_posts` describes the format."""

from collections.abc import Iterator, Sequence
from enum import IntFlag

import numpy as np

from wadpipe.formats.picture.columns import END, HEADER, WRAP
from wadpipe.formats.picture.grid import Array, batches, running_total

_BATCH_BYTES = 2**21
# Columns may share data, so a small lump can describe an enormous walk. No real one nears these.
_MAX_POSTS = 4096
_MAX_VISITS_A_BYTE = 16


class Fault(IntFlag):
    OUTSIDE = 1  # a column starts or runs beyond the lump
    UNENDED = 2  # the lump stops where a column's end mark should be
    LONG = 4  # a post is longer than the column drawer can count
    RELATIVE = 8  # a post starts no lower than the one before: a tall patch


class Columns:
    """Some columns of each of some lumps, which must have headers that `picture_size` accepts."""

    def __init__(self, lumps: Sequence[bytes], spans: Sequence[tuple[int, int]] = ()) -> None:
        """`spans` has each lump's first column and number of columns, if not all are wanted."""
        spans = spans or [(0, lump[0] | lump[1] << 8) for lump in lumps]
        # The slack lets a cut-off post be read, and then refused.
        self.data = np.frombuffer(b"".join([*lumps, bytes([END, 0])]), np.uint8)
        tables = [
            lump[HEADER.size + 4 * x : HEADER.size + 4 * (x + width)]
            for lump, (x, width) in zip(lumps, spans, strict=True)
        ]
        self.widths = np.array([width for _, width in spans])
        self.firsts = running_total(self.widths)  # each lump's first column
        bases = running_total(np.array([len(lump) for lump in lumps]))
        self.starts = bases[:-1].repeat(self.widths) + np.frombuffer(b"".join(tables), "<u4")
        self.ends = bases[1:].repeat(self.widths)
        self.faults = np.zeros(len(self.starts), np.uint8)  # of each column, as far as walked

    def walk(self) -> Iterator[tuple[Array, Array, Array, Array]]:
        """The first post of every column, then the second: its column, position, row and length.

        A column ends early where it leaves its lump, or when the caller sets its `ends` to 0.
        """
        self.faults[self.starts >= self.ends] = Fault.OUTSIDE
        column = (self.starts < self.ends).nonzero()[0]
        at, row = self.starts[column], np.full(len(column), -1)
        while len(live := (self.data[at] != END).nonzero()[0]):
            column, at, above = column[live], at[live], row[live]
            row, length = self.data[at].astype(np.intp), self.data[at + 1].astype(np.intp)
            if (relative := row <= above).any():
                self.faults[column[relative]] |= Fault.RELATIVE.value
                row[relative] += above[relative]
            if length.max() > WRAP:
                self.faults[column[length > WRAP]] |= Fault.LONG.value
            after, ends = at + length + 4, self.ends[column]
            if (cut := after >= ends).any():
                self.faults[column[after > ends]] |= Fault.OUTSIDE.value
                self.faults[column[after == ends]] |= Fault.UNENDED.value
                column, at, row, length, after = (x[~cut] for x in (column, at, row, length, after))
            yield column, at, row, length
            at = after


def column_ends(columns: Columns) -> Array:
    """Walk them all. One that is too long to follow is said to end far beyond its lump."""
    ends: Array = columns.starts + 1
    budget = _MAX_VISITS_A_BYTE * len(columns.data)
    for step, (column, at, _, length) in enumerate(columns.walk(), 1):
        ends[column] = at + length + 5
        if (budget := budget - len(column)) < 0 or step == _MAX_POSTS:
            ends[column] += _MAX_VISITS_A_BYTE * len(columns.data)
            break
    return ends


def find_faults(lumps: Sequence[bytes]) -> list[int]:
    """Each lump's faults, as `Fault` bits."""
    found = []
    for columns in map(Columns, batches(lumps, len, _BATCH_BYTES)):
        column_ends(columns)
        found += np.bitwise_or.reduceat(columns.faults, columns.firsts[:-1]).tolist()
    return found


def solid_rows(lumps: Sequence[bytes]) -> list[bytes]:
    """For each lump, a byte a column: the rows that vanilla can draw from it on a solid wall."""
    found = []
    for columns in map(Columns, batches(lumps, len, _BATCH_BYTES)):
        rows = columns.data.take(columns.starts + 1, mode="clip")
        rows[columns.data.take(columns.starts, mode="clip") != 0] = 0
        found += [part.tobytes() for part in np.split(rows, columns.firsts[1:-1])]
    return found
