"""Numbers and lists, as listings and pages word them."""

from collections.abc import Iterable

_NAMES_SHOWN = 8


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clock(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 60 else "{}:{:02}".format(*divmod(round(seconds), 60))


def some(names: Iterable[str], between: str = ", ") -> str:
    """The first few, and how many more there are."""
    every = list(names)
    more = f" and {len(every) - _NAMES_SHOWN:,} more" if len(every) > _NAMES_SHOWN else ""
    return between.join(every[:_NAMES_SHOWN]) + more
