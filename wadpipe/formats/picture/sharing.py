"""Store a picture's equal columns once. `pack_posts` describes the format."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from wadpipe.formats.picture.columns import HEADER, LAST_START, WRAP
from wadpipe.formats.picture.grid import batches
from wadpipe.formats.picture.posts import Columns, Fault, column_ends

# Vanilla reads 128 rows of a wall's column whatever its length, and wraps a sprite's posts there.
Drawing = Literal["wall", "sprite", "screen"]

_BATCH_BYTES = 2**21
_READ_BYTES = 3 + WRAP  # a post's header, and the rows
_DAMAGE = Fault.OUTSIDE | Fault.UNENDED
_MOST_GROWTH = 16  # columns may overlap already, and then add up to far more than their lump


def share_columns(lumps: Sequence[bytes], drawing: Drawing) -> Iterator[bytes]:
    """Each picture with the same bytes wherever it is read. A damaged one comes back as it was."""
    for batch in batches(lumps, len, _BATCH_BYTES):
        columns = Columns(batch)
        data, ends = columns.data.tobytes(), column_ends(columns)
        damaged = np.bitwise_or.reduceat(columns.faults & _DAMAGE.value, columns.firsts[:-1])
        sizes = np.add.reduceat(ends - columns.starts, columns.firsts[:-1])
        spans = list(map(slice, columns.starts.tolist(), ends.tolist()))
        for at, (start, stop) in enumerate(pairwise(columns.firsts.tolist())):
            lump = batch[at]
            if damaged[at] or sizes[at] > _MOST_GROWTH * len(lump):
                yield lump
                continue
            own = [data[span] for span in spans[start:stop]]
            is_overread = drawing == "wall" and min(map(len, own)) < _READ_BYTES
            own = list(map(_unsplit, own)) if drawing == "screen" else own
            yield min(lump, _thinned(lump, own) if is_overread else _joined(lump, own), key=len)


def _unsplit(column: bytes) -> bytes:
    """The column with a post that was split at row 128 whole again."""
    at, above = 0, -1
    while above < (row := column[at]) < WRAP:
        after = at + column[at + 1] + 4
        if row + column[at + 1] == column[after] == WRAP:
            length = column[at + 1] + column[after + 1]
            following = column[after + column[after + 1] + 4]
            # In a tall picture, a later post may count its row from this one's.
            if length <= LAST_START and following > WRAP:
                head = column[: at + 1] + bytes([length])
                return head + column[at + 2 : after - 1] + column[after + 3 :]
        at, above = after, row
    return column


def _thinned(lump: bytes, columns: Sequence[bytes]) -> bytes:
    """Only columns that go on alike are shared, and only bytes that none reaches are dropped."""
    firsts: dict[bytes, int] = {}
    starts = []
    offsets = np.frombuffer(lump, "<u4", len(columns), HEADER.size).tolist()
    for start, column in zip(offsets, columns, strict=True):
        read = lump[start : start + max(len(column), _READ_BYTES)]
        if len(read) < _READ_BYTES:  # what lies past the lump's end is chance, so anything will do
            read = next((earlier for earlier in firsts if earlier.startswith(read)), read)
        starts.append(firsts.setdefault(read, start))
    is_read = np.zeros(len(lump), np.bool_)
    for read, start in firsts.items():
        is_read[start : start + len(read)] = True
    table = HEADER.size + 4 * len(columns) + np.cumsum(is_read)[starts] - 1
    kept = np.frombuffer(lump, np.uint8)[is_read]
    return lump[: HEADER.size] + table.astype("<u4").tobytes() + kept.tobytes()


def _joined(lump: bytes, columns: Sequence[bytes]) -> bytes:
    # Read backwards, a column sorts just before any that ends with it, and can lie inside that.
    distinct = dict.fromkeys(columns)
    hosts: dict[bytes, bytes] = {}
    host = b""
    for column in sorted(distinct, key=lambda column: column[::-1], reverse=True):
        hosts[column] = host = host if host.endswith(column) else column
    stored = [column for column in distinct if hosts[column] is column]
    sizes = accumulate(map(len, stored), initial=HEADER.size + 4 * len(columns))
    ends = dict(zip(stored, list(sizes)[1:], strict=True))
    table = np.array([ends[hosts[column]] - len(column) for column in columns], "<u4")
    return b"".join([lump[: HEADER.size], table.tobytes(), *stored])
