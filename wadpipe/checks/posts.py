"""Walk the columns of many pictures at once, without decoding their pixels."""

from collections.abc import Iterator, Sequence
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
END, WRAP = 255, 128
_BATCH_BYTES = 2**21
# Columns may share data, so a small lump can describe an enormous walk. No real one nears these.
_MAX_POSTS = 4096
_MAX_VISITS_A_BYTE = 16


class Fault(IntFlag):
    OUTSIDE = 1  # a column starts or runs beyond the lump
    UNENDED = 2  # the lump stops where a column's end mark should be
    LONG = 4  # a post is longer than the column drawer can count
    RELATIVE = 8  # a post starts no lower than the one before: a tall patch


class _Columns:
    """Some lumps laid end to end. Each must have a header that `picture_header` accepts."""

    def __init__(self, lumps: Sequence[bytes]) -> None:
        self.data = np.frombuffer(b"".join([*lumps, bytes([END, 0])]), np.uint8)
        self.widths = np.array([lump[0] | lump[1] << 8 for lump in lumps])
        sizes = np.array([len(lump) for lump in lumps])
        tables = [lump[8 : 8 + 4 * w] for lump, w in zip(lumps, self.widths.tolist(), strict=True)]
        self.ends: Ints = sizes.cumsum()
        self.at: Ints = (self.ends - sizes).repeat(self.widths)
        self.at += np.frombuffer(b"".join(tables), "<u4")
        self.limits: Ints = self.ends.repeat(self.widths)

    def faults(self) -> list[int]:
        found = np.zeros(len(self.ends), np.intp)

        def mark(limits: Ints, fault: Fault) -> None:
            found[self.ends.searchsorted(limits)] |= fault

        at, limits = self.at, self.limits
        previous = np.full(len(at), -1, np.int16)
        budget = _MAX_VISITS_A_BYTE * len(self.data)
        for step in range(_MAX_POSTS):
            row = self.data.take(at, mode="clip")
            if (beyond := at >= limits).any():
                just = (at == limits) & (step > 0)
                mark(limits[just], Fault.UNENDED)
                mark(limits[beyond & ~just], Fault.OUTSIDE)
                row[beyond] = END
            going = (row != END).nonzero()[0]
            budget -= len(going)
            if not len(going) or budget < 0:
                break
            at, limits, row = at[going], limits[going], row[going]
            length = self.data[at + 1]
            if length.max() > WRAP:
                mark(limits[length > WRAP], Fault.LONG)
            if step and (back := row <= previous[going]).any():
                mark(limits[back], Fault.RELATIVE)
            previous = row.astype(np.int16)
            at += length
            at += 4
        return [int(each) for each in found]

    def solid_rows(self) -> NDArray[np.uint8]:
        """For each column, how many rows from the top its first post fills."""
        rows = self.data.take(self.at + 1, mode="clip")
        rows[self.data.take(self.at, mode="clip") != 0] = 0
        return rows


def find_faults(lumps: Sequence[bytes]) -> list[int]:
    """Each lump's faults, as `Fault` bits."""
    return [bits for batch in _batches(lumps) for bits in _Columns(batch).faults()]


def solid_rows(lumps: Sequence[bytes]) -> list[bytes]:
    """For each lump, a byte a column: the rows that vanilla can draw from it on a solid wall."""
    found = []
    for batch in _batches(lumps):
        columns = _Columns(batch)
        rows, at = columns.solid_rows().tobytes(), 0
        for width in columns.widths.tolist():
            found.append(rows[at : at + width])
            at += width
    return found


def _batches(lumps: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    start = size = 0
    for stop, lump in enumerate(lumps, 1):
        size += len(lump)
        if size >= _BATCH_BYTES or stop == len(lumps):
            yield lumps[start:stop]
            start, size = stop, 0
