"""A finding's places, in groups by what is wrong there."""

import json
from collections.abc import Sequence

from msgspec import Struct

from wadpipe.model.diagnostic import Spot
from wadpipe.model.grouping import grouped
from wadpipe.model.wording import count

_GROUPS = 40  # any further labels share one more
_SHOWN = 8  # of each group, until the reader asks for more


class Places(Struct, frozen=True):
    label: str
    spots: Sequence[Spot]
    is_mixed: bool = False  # so each place must give its own label

    @property
    def caption(self) -> str:
        return count(len(self.spots), self.spots[0].record)

    @property
    def shown(self) -> Sequence[Spot]:
        return self.spots[:_SHOWN]

    @property
    def rows(self) -> str:
        """All of them as JSON, for spots.js. Thousands of buttons would make the page crawl."""
        rows = [
            [spot.number, spot.x, spot.y, *([spot.label] if self.is_mixed else [])]
            for spot in self.spots
        ]
        return json.dumps(rows, separators=(",", ":"))


def places_of(spots: Sequence[Spot]) -> list[Places]:
    groups = [Places(*each) for each in grouped((spot.label, spot) for spot in spots).items()]
    if len(groups) <= _GROUPS + 1:
        return groups
    rest = [spot for group in groups[_GROUPS:] for spot in group.spots]
    return [*groups[:_GROUPS], Places(f"{len(groups) - _GROUPS:,} others", rest, is_mixed=True)]
