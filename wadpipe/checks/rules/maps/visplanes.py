"""The one view that is known before play: the first."""

import struct

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, level_on, violation
from wadpipe.checks.rules.maps.levels import Levels
from wadpipe.checks.rules.maps.view import count_visplanes
from wadpipe.maps.plan import has_extended_nodes
from wadpipe.model import rules

_LIMIT = 128
_DOUBT = 4  # how far the count may be from the engine's


@check(reads.levels, maps="binary")
def first_view(mod: CheckedMod, levels: Levels) -> Findings:
    if level_on(rules.VISPLANES, mod.target) is None:
        return
    things, sky = levels.things, mod.game.sky_flat.encode()
    for case in things.cases(things["type"] == 1):
        level, start = case.level, case.rows[-1]  # earlier starts leave dolls
        x, y, angle = (int(things[field][start]) for field in ("x", "y", "angle"))
        if has_extended_nodes(level.lumps):
            continue
        try:
            count = count_visplanes(level.lumps, (x, y, int(angle / 45) * 45), sky, _LIMIT - _DOUBT)
        except struct.error:
            continue  # a bad index, which other rules report
        if count > _LIMIT - _DOUBT:
            yield violation(
                rules.VISPLANES,
                f"the view from the start of {level.name} needs about {count} visplanes",
                things.where(case.owner, [start - things.starts[case.owner]]),
                why=f"vanilla Doom has room for {_LIMIT} pieces of floor and ceiling, and crashes",
                fix="put fewer heights, flats and light levels in sight, or turn the start",
                mild=count <= _LIMIT + _DOUBT,
            )
