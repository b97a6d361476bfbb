"""Searches and joins over the records of many maps at once."""

from collections.abc import Sequence

import numpy as np

from wadpipe.checks.rules.maps.levels import Ints, Mask
from wadpipe.maps.nodes.geometry import ranges

# Real maps give tens of thousands of pairs. This bounds the work on a heap of things or lines.
_MOST_PAIRS = 2**21


def among(values: Ints, wanted: Sequence[int] | Ints) -> Mask:
    """As np.isin, which for large numbers imports numpy.ma, and that takes longer than a rule."""
    if values.dtype == np.uint16:
        is_wanted = np.zeros(2**16, np.bool_)
        is_wanted[np.asarray(wanted, np.int64)] = True
        return is_wanted[values]
    known = np.sort(np.append(np.asarray(wanted, np.int64), 2**62))
    return np.asarray(known[known.searchsorted(values)] == values)


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The members of many ranges: the number of each one's range, and its value.

    If there are too many, the longest ranges lose their ends.
    """
    if counts.sum() > _MOST_PAIRS:
        counts = np.minimum(counts, max(_MOST_PAIRS // int(np.count_nonzero(counts)), 1))
    return np.arange(len(counts)).repeat(counts), ranges(starts, counts)
