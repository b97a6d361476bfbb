"""Point a recorded demo at another slot."""

from collections.abc import Mapping

from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot

_UMAPINFO_HEADER = b"\xffPR+UM"  # PrBoom+'s, which ends with the map's name
_DSDA_HEADER = b"\xff\x1dDSDA\xe6"
_DSDA_SIZES = {1: 16, 2: 17, 3: 18}


def _map_offset(demo: bytes, game: Game) -> int | None:
    """Where the map's number is. The episode's comes just before it, except in Strife."""
    if game.family != "doom":
        return 2
    start = 27 if demo.startswith(_UMAPINFO_HEADER) else 0
    if demo.startswith(_DSDA_HEADER) and len(demo) > 7:
        start = _DSDA_SIZES.get(demo[7], 0)
    version = demo[start] if start < len(demo) else 255
    if version <= 4:  # before Doom 1.4, the skill came first
        return start + 2
    if 104 <= version <= 111:
        return start + 3
    return start + 10 if 200 <= version <= 214 else start + 9 if version == 221 else None


def move_demo(demo: bytes, moves: Mapping[str, str], game: Game) -> bytes:
    at = _map_offset(demo, game)
    if at is None or at >= len(demo):
        return demo
    # Doom II writes episode 1, so only the source's own maps tell which game it is for.
    new = moves.get(f"MAP{demo[at]:02}") or moves.get(f"E{demo[at - 1]}M{demo[at]}")
    if not new or not (slot := parse_slot(new)):
        return demo
    moved = bytearray(demo)
    moved[at] = slot[1]
    if game.family != "strife":
        moved[at - 1] = slot[0] or 1
    if demo.startswith(_UMAPINFO_HEADER):
        moved[19:27] = new.encode().ljust(8, b"\0")
    return bytes(moved)
