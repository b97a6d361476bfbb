"""Suspects for vanilla's limit on the floors and ceilings in one view."""

import struct

from support.levels import box, compiled, drawn
from support.plans import area, line, plan, square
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


def tiles_behind_bars(count):
    """The same, seen through so many bars that most tiles get no drawsegs."""
    lines = square(0, 0, 800)
    for x in (100, 110, 120, 130):
        lines += [line((x, y + 2), (x, y), 0, 0, middle="MIDBARS3") for y in range(320, 480, 2)]
    for at in range(count):
        lines += square(200 + 56 * (at // 10), 220 + 36 * (at % 10), 30, at + 1, 0)
    return plan(lines, [area(light=255 - n) for n in range(count + 1)], start=(20, 400, 1))


DECIDED = {
    "visplanes that no drawseg is left to split": Case(None, lambda: tiles_behind_bars(34)),
    "too many visplanes, even so": Case("visplanes", lambda: tiles_behind_bars(40)),
    "too many visplanes at the start": Case("visplanes", lambda: lit_tiles(28)),
    "few enough visplanes": Case(None, lambda: lit_tiles(24)),
    "too many visplanes, behind the player": Case(None, lambda: lit_tiles(28, (760, 400))),
}
