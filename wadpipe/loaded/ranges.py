"""Divide one file's directory into marker ranges and maps.

One walk has two policies. With no target it is lenient, and finds what the author meant, however
the markers were written. With a target it is strict, and finds only what its engines would.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import TARGETS, Target
from wadpipe.formats.maps.lumps import DOOM_LUMPS, map_end
from wadpipe.formats.sniff import picture_size, signature
from wadpipe.formats.wad import Named
from wadpipe.model.directory import Entry
from wadpipe.model.resource import Kind

# A lump's range is the prefix of the markers around it, or one of these.
OUTSIDE, MARKER, MAP = "", "marker", "map"
SPRITES, FLATS, PATCHES, COLORMAPS = "S", "F", "P", "C"
RANGE_KINDS: dict[str, Kind] = {"S": "sprites", "F": "flats", "P": "patches", "C": "colormaps"}
PICTURE_RANGES = ("TX", "HI")  # ports' textures and high-resolution replacements
ENGINE_RANGES = frozenset(prefix for target in TARGETS.values() for prefix in target.ranges)

_MARKER = re.compile(r"(?:([SFPC])\1?(\d*)|([A-Z][A-Z0-9]?))_(START|END)")
_OPENS_MAP = frozenset({*DOOM_LUMPS, "TEXTMAP"})
_MOST_INTRUDERS = 16  # in a row; with more between them, two parts are not one map
_LOOKAHEAD = 64  # markers of one prefix, so that a file of nothing else takes no quadratic time


class Marker(NamedTuple):
    prefix: str  # with doubling and numbering removed: FF_ and F2_ are both "F"
    opens: bool
    numbered: bool


def parse_marker(name: str, data: bytes, *, strict: bool = False) -> Marker | None:
    if not name.endswith(("_START", "_END")) or not (match := _MARKER.fullmatch(name)):
        return None
    prefix = match[1] or match[3]
    # Only its data tells a song called D_START, or a picture called M_END, from a marker.
    if prefix not in ENGINE_RANGES if strict else match[3] and data:
        return None
    return Marker(prefix, match[4] == "START", bool(match[2]))


class Outline:
    """One file's ranges and maps. Ranges may be doubled, nested, repeated or unclosed."""

    def __init__(self, names: Sequence[str], lumps: Sequence[Named], target: Target | None) -> None:
        self.ranges = [OUTSIDE] * len(names)
        # Each with its marker, and with any other lumps that a careless paste left among its own.
        # The range of those is not MAP.
        self.maps: list[range] = []
        self.unclosed: list[int] = []  # start markers with no end
        self.lone_ends: dict[int, str] = {}  # end markers with no start, and their prefixes
        self.doubtful: set[int] = set()  # the lumps in a range that has no end
        self._strict = target is not None
        self._open: list[tuple[str, int | None]] = []  # each range's prefix, and where it ends
        self._markers: dict[int, Marker] = {}
        self._places: dict[str, list[int]] = {}
        landmarks = []  # looking at these alone is far quicker than stepping through every lump
        for at in [at for at, name in enumerate(names) if "_" in name or name in _OPENS_MAP]:
            if marker := parse_marker(names[at], lumps[at].data, strict=self._strict):
                self._markers[at] = marker
                self._places.setdefault(marker.prefix, []).append(at)
                landmarks.append(at)
            elif at and names[at] in _OPENS_MAP:
                landmarks.append(at - 1)
        done = 0
        for at in landmarks:
            if at < done:
                continue
            if at in self._markers:
                self._fill(done, at)
                self._pass_marker(at)
                done = at + 1
            elif end := map_end(names, at):
                whole = _by_position(names, at + 1)
                if whole > end and _takes_misnamed(lumps[end:whole], target):
                    end = whole
                self._add_map(names, lumps, range(at, end), done)
                done = end
        self._fill(done, len(names))

    @classmethod
    def of_folders(cls, lumps: Sequence[Entry], ranges: Sequence[str]) -> Self:
        """A PK3 has folders in place of markers, and a file for each map."""
        outline = cls((), (), None)
        outline.ranges = list(ranges)
        for _, run in groupby(
            (at for at, x in enumerate(ranges) if x == MAP), lambda x: lumps[x].path
        ):
            places = list(run)
            outline.maps.append(range(places[0], places[-1] + 1))
        return outline

    def _add_map(
        self, names: Sequence[str], lumps: Sequence[Named], span: range, done: int
    ) -> None:
        self._fill(done, span.start + 1)
        start = self._first_part(names, lumps, span)
        if start is None:
            self._interrupt()
            start = span.start
        elif self.maps and self.maps[-1].start == start:
            self.maps.pop()
        self.maps.append(range(start, span.stop))
        self.ranges[start] = MAP
        self.ranges[span.start + 1 : span.stop] = [MAP] * (len(span) - 1)

    def _first_part(self, names: Sequence[str], lumps: Sequence[Named], span: range) -> int | None:
        """The real marker, if what looks like this map's is only the last lump that split one."""
        if parse_slot(names[span.start]) or names[span.start + 1] not in DOOM_LUMPS:
            return None
        for at in reversed(range(max(0, span.start - _MOST_INTRUDERS), span.start)):
            if self.ranges[at] == MAP:
                before = self.maps[-1]
                held = {names[each] for each in before}
                goes_on = held.isdisjoint(("TEXTMAP", *names[span.start + 1 : span.stop]))
                return before.start if goes_on else None
            if parse_slot(names[at]) and self.ranges[at] == OUTSIDE and lumps[span.start].data:
                return at  # the marker alone
        return None

    def _fill(self, start: int, stop: int) -> None:
        if self._open:
            prefix, end = self._open[-1]
            self.ranges[start:stop] = [prefix] * (stop - start)
            if end is None:
                self.doubtful.update(range(start, stop))

    def _interrupt(self) -> None:
        """A map or another range ends a range that has no end marker."""
        while self._open and self._open[-1][1] is None:
            self._open.pop()

    def _pass_marker(self, at: int) -> None:
        self.ranges[at] = MARKER
        marker = self._markers[at]
        if self._strict:
            if marker.numbered:
                return  # to an engine, F1_START and its like divide nothing
            self._interrupt()
        if any(prefix == marker.prefix for prefix, _ in self._open):
            self._open = [each for each in self._open if each[1] != at]
        elif marker.opens:
            self._interrupt()
            self._open.append((marker.prefix, self._end(at)))
            if self._open[-1][1] is None:
                self.unclosed.append(at)
        else:
            self.lone_ends[at] = marker.prefix

    def _end(self, start: int) -> int | None:
        """Where a range ends. An author means the marker that balances; engines take the first."""
        opener = self._markers[start]
        places = self._places[opener.prefix]
        depth, first = 1, None
        after = bisect_right(places, start)
        for at in places[after : after + _LOOKAHEAD]:
            marker = self._markers[at]
            if marker.numbered and not opener.numbered:
                continue
            depth += 1 if marker.opens else -1
            if first is None and not marker.opens:
                first = at
            if depth == 0:
                return first if self._strict else at
        return None if self._strict else first


def _by_position(names: Sequence[str], at: int) -> int:
    """Where a map ends whose lumps are all in place, but not all called what they should be."""
    pairs = list(zip(names[at : at + len(DOOM_LUMPS)], DOOM_LUMPS, strict=False))
    fits = all(found == usual or found not in _OPENS_MAP for found, usual in pairs)
    return at + len(pairs) if fits and pairs[-1] == ("BLOCKMAP", "BLOCKMAP") else 0


def _takes_misnamed(lumps: Sequence[Named], target: Target | None) -> bool:
    """Whether the lumps that fill a map's last places are part of it, whatever their names."""
    if target:
        return not target.map_lumps_by_name
    strangers = (lump.data for lump in lumps if lump.name not in DOOM_LUMPS)
    return not any(picture_size(data) or signature(data) for data in strangers)
