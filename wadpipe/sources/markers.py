"""Decide which marker range each lump is in, however the markers were written."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.formats.wad import Lump

_MARKER = re.compile(r"(?:(S|F|P|C)\1?|(S|F|P)(\d)|([A-Z][A-Z0-9]?))_(START|END)")


class Marker(NamedTuple):
    prefix: str  # with doubling and numbering removed: FF_ and F2_ are both "F"
    opens: bool
    numbered: bool


class Range(NamedTuple):
    prefix: str
    closed: bool  # if not, only the lumps that look the part belong to it
    opener: str


def parse_marker(name: str, data: bytes) -> Marker | None:
    if not name.endswith(("_START", "_END")) or not (match := _MARKER.fullmatch(name)):
        return None
    if match[4] and data:  # a song called D_START, or a picture called M_END
        return None
    return Marker(match[1] or match[2] or match[4], match[5] == "START", bool(match[3]))


class Ranges:
    """Follows the markers of one directory. Ranges may be doubled, nested, repeated or unclosed."""

    def __init__(self, names: Sequence[str], lumps: Sequence[Lump]) -> None:
        parsed = ((at, parse_marker(name, lumps[at].data)) for at, name in enumerate(names))
        self.markers = {at: marker for at, marker in parsed if marker}
        self.unclosed: list[str] = []
        self._names = names
        self._open: list[tuple[Range, int]] = []  # each with where it ends
        self._places: dict[str, list[int]] = {}
        for at, marker in self.markers.items():
            self._places.setdefault(marker.prefix, []).append(at)

    @property
    def current(self) -> Range | None:
        return self._open[-1][0] if self._open else None

    def interrupt(self) -> None:
        """A map or another range ends a range that has no end marker."""
        while self._open and not self._open[-1][0].closed:
            self._open.pop()

    def step(self, at: int) -> bool:
        """Pass the marker at `at`. False if it ends a range that nothing began."""
        marker = self.markers[at]
        if any(each.prefix == marker.prefix for each, _ in self._open):
            self._open = [(each, end) for each, end in self._open if end != at]
            return True
        if marker.opens:
            self.interrupt()
            end = self._end(at)
            if end is None:
                self.unclosed.append(self._names[at])
            self._open.append((Range(marker.prefix, end is not None, self._names[at]), end or -1))
        return marker.opens

    def _end(self, start: int) -> int | None:
        """The marker that balances `start`, else the first end marker of its rank."""
        opener = self.markers[start]
        places = self._places[opener.prefix]
        depth, first = 1, None
        after = bisect_right(places, start)
        for at in places[after : after + 64]:
            marker = self.markers[at]
            if marker.numbered and not opener.numbered:
                continue
            depth += 1 if marker.opens else -1
            if depth == 0:
                return at
            if first is None and not marker.opens:
                first = at
        return first
