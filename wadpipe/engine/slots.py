"""The names of map slots. What an engine ties to a slot is in its game's profile."""

import re

_SLOT = re.compile(r"MAP(\d\d)|E(\d)M(\d)")


def parse_slot(name: str) -> tuple[int, int] | None:
    """(episode, map) for a slot name; the episode of MAPxx is 0."""
    if not (match := _SLOT.fullmatch(name)):
        return None
    return (0, int(match[1])) if match[1] else (int(match[2]), int(match[3]))
