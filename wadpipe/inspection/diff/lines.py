"""The lines that differ between two texts of any length, as a unified diff."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from wadpipe.model.wording import count

_MOST_PAIRS = 5000**2  # difflib's time grows with the product of the two lengths
_WINDOW = 500  # lines that it is given at once, past that
_RUN_SHOWN = 5000  # of lines in a row that are all new, or all gone


def changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for group in _Matcher(old, new).get_grouped_opcodes():
        (_, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        yield f"@@ -{a + 1},{a_end - a} +{b + 1},{b_end - b} @@"
        for tag, a, a_end, b, b_end in group:
            if tag == "equal":
                yield from _run(" ", old[a:a_end])
            else:
                yield from _run("-", old[a:a_end])
                yield from _run("+", new[b:b_end])


def _run(sign: str, lines: Sequence[str]) -> Iterator[str]:
    yield from (sign + line for line in lines[:_RUN_SHOWN])
    if len(lines) > _RUN_SHOWN:
        yield f"@@ and {count(len(lines) - _RUN_SHOWN, 'more line')} in a row, not shown @@"


class _Matcher(SequenceMatcher[str]):
    """Cuts long texts at the lines that each has only once, and compares the pieces."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self.old, self.new
        if len(old) * len(new) <= _MOST_PAIRS:
            return SequenceMatcher(None, old, new).get_matching_blocks()
        blocks: list[Match] = []
        a = b = 0
        for a_end, b_end in [*_anchors(old, new), (len(old), len(new))]:
            for each in self._between(a, a_end, b, b_end):
                last = blocks[-1] if blocks else None
                if last and (last.a + last.size, last.b + last.size) == (each.a, each.b):
                    blocks[-1] = last._replace(size=last.size + each.size)
                else:
                    blocks.append(each)
            a, b = a_end, b_end
        return [*blocks, Match(len(old), len(new), 0)]

    def _between(self, a: int, a_end: int, b: int, b_end: int) -> Iterator[Match]:
        while a < a_end and b < b_end:
            if self.old[a] == self.new[b]:
                yield Match(a, b, 1)
                a, b = a + 1, b + 1
                continue
            old, new = self.old[a : min(a + _WINDOW, a_end)], self.new[b : min(b + _WINDOW, b_end)]
            found = SequenceMatcher(None, old, new).get_matching_blocks()[:-1]
            yield from (Match(a + x.a, b + x.b, x.size) for x in found)
            # A window that matches only near its start is not looked at again.
            last = found[-1] if found else Match(0, 0, 0)
            if max(last.a, last.b) + last.size < _WINDOW // 2:
                last = Match(len(old), len(new), 0)
            a, b = a + last.a + last.size, b + last.b + last.size


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest series of lines that are in each text once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    ends: list[int] = []  # for each length, the pair that ends the lowest series of that length
    earlier = []
    for at, (_, place) in enumerate(pairs):
        length = bisect_left(ends, place, key=lambda end: pairs[end][1])
        earlier.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [at]
    series, at = [], ends[-1] if ends else -1
    while at >= 0:
        series.append(pairs[at])
        at = earlier[at]
    return series[::-1]
