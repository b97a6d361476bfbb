"""Point a recorded demo at another slot."""

from collections.abc import Mapping

from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.demos import UMAPINFO_HEADER, map_offset


def move_demo(demo: bytes, moves: Mapping[str, str], game: Game) -> bytes:
    at = map_offset(demo, game)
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
    if demo.startswith(UMAPINFO_HEADER):
        moved[19:27] = new.encode().ljust(8, b"\0")
    return bytes(moved)
