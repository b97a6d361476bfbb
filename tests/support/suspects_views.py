"""Suspects for vanilla's limit on the floors and ceilings in one view."""

import struct

from support.levels import box, compiled, drawn
from support.suspects import Case

_SECTOR = struct.Struct("<2h8s8s3h")


def lit_tiles(count, start=(8, 400)):
    """A hall with tiles ahead of the player, each of its own light."""
    lines = box(0, 0, 800)
    for at in range(count):
        lines += box(200 + 56 * (at // 10), 220 + 36 * (at % 10), 30, at + 1, 0)
    sectors = (
        _SECTOR.pack(0, 128, b"FLOOR0_1", b"CEIL1_1", 255 - n, 0, 0) for n in range(count + 1)
    )
    level = drawn(lines, start) | {"SECTORS": b"".join(sectors)}
    return [("MAP01", b""), *compiled(level).items()]


DECIDED = {
    "too many visplanes at the start": Case("visplanes", lambda: lit_tiles(28)),
    "few enough visplanes": Case(None, lambda: lit_tiles(24)),
    "too many visplanes, behind the player": Case(None, lambda: lit_tiles(28, (760, 400))),
}
