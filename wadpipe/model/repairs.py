"""Which rules `repair` can mend, and what the checks tell it of the walls."""

from typing import NamedTuple

from wadpipe.model.diagnostic import Diagnostic, Fix, Remedy
from wadpipe.model.rules import RULES, Repair, Rule

REPAIRABLE = tuple(name for name, rule in RULES.items() if rule.repair)
_OFFER = Remedy("have it mended with `repair: true` or --repair", "repair", "true")


def mended_by(*ways: Repair) -> list[Rule]:
    return [rule for rule in RULES.values() if rule.repair in ways]


def with_offer(fix: Fix) -> Fix:
    return (*fix, _OFFER) if isinstance(fix, tuple) else (fix, _OFFER)


def without_offer(found: Diagnostic) -> Diagnostic:
    """For what is still wrong after `repair` has had its try."""
    others = tuple(each for each in found.remedies if each != _OFFER)
    return found.with_fix(others) if _OFFER in found.remedies else found


class Face(NamedTuple):
    """One texture on one side of a line, and the part of it that shows. Both ranges may wrap."""

    level: str
    line: int
    side: str  # the linedef's field: "front" or "back"
    part: str  # the sidedef's field: "upper", "lower" or "middle"
    masked: bool  # it hangs between two sectors, and so is drawn once, with its holes
    rows: range
    columns: range | None  # None where the texture scrolls
