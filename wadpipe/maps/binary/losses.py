"""A tally of what a conversion could not carry over."""

from collections.abc import Iterable

from wadpipe.model.diagnostic import Diagnostic, Remedy, error
from wadpipe.model.wording import some

_MOST_LISTED = 60


class Losses:
    def __init__(self) -> None:
        self._records: dict[tuple[str, str], list[int]] = {}

    def add(self, what: str, kind: str = "", indices: Iterable[int] = ()) -> None:
        """Note a loss in some records of one kind or, with no kind, in the map as a whole."""
        if (found := list(indices)) or not kind:
            self._records.setdefault((what, kind), []).extend(found)

    def report(self, binary: str) -> list[Diagnostic]:
        entries = [what + _places(kind, found) for (what, kind), found in self._records.items()]
        if not entries:
            return []
        if len(entries) > _MOST_LISTED:
            entries[_MOST_LISTED:] = [f"and {len(entries) - _MOST_LISTED:,} other things"]
        return [
            error(
                "lossy-map",
                f"the {binary} format cannot hold {'; '.join(entries)}",
                why="numbers are rounded, names cut and the rest left out, so the map will look "
                "or play differently",
                fix=(
                    "take these out of the map or leave its format as it is",
                    Remedy("allow lossy-map", "allow", "lossy-map"),
                ),
            )
        ]


def _places(kind: str, indices: list[int]) -> str:
    return f" ({kind} {some(map(str, indices), shown=1)})" if kind else ""
