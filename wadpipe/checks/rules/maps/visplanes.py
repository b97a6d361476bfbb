"""The one view that is known before play: the first."""

import struct

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, level_on, violation
from wadpipe.checks.rules.maps.levels import Levels
from wadpipe.checks.rules.maps.view import MAX_DRAWSEGS, MAX_SOLIDSEGS, MAX_VISPLANES, view_from
from wadpipe.maps.plan import has_extended_nodes
from wadpipe.model import rules
from wadpipe.model.wording import count

_DOUBT = 4  # how far the count of visplanes may be from the engine's
_NOTICED = 16  # pixels; a smaller hole passes for part of a far wall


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
            view = view_from(level.lumps, (x, y, int(angle / 45) * 45), sky, MAX_VISPLANES - _DOUBT)
        except struct.error:
            continue  # a bad index, which other rules report
        if view.visplanes > MAX_VISPLANES - _DOUBT:
            yield violation(
                rules.VISPLANES,
                f"the view from the start of {level.name} needs about {view.visplanes} visplanes",
                things.where(case.owner, [start - things.starts[case.owner]]),
                why=f"vanilla Doom has room for {MAX_VISPLANES} pieces of floor and ceiling, "
                "and crashes",
                fix="put fewer heights, flats and light levels in sight, or turn the start",
                mild=view.visplanes <= MAX_VISPLANES + _DOUBT,
            )
        if view.solidsegs > MAX_SOLIDSEGS:
            yield violation(
                rules.SOLIDSEGS,
                f"the view from the start of {level.name} needs {view.solidsegs} solidsegs",
                things.where(case.owner, [start - things.starts[case.owner]]),
                why=f"vanilla Doom has room for {MAX_SOLIDSEGS} separate stretches of solid wall "
                "in a view; Chocolate Doom quits, and DOS Doom may crash",
                fix="put fewer pillars in sight, or turn the start",
            )
        if sum(view.holes.values()) >= _NOTICED:
            yield violation(
                rules.DRAWSEGS,
                f"the view from the start of {level.name} needs {view.drawsegs:,} drawsegs, "
                f"and loses {count(len(view.holes), 'linedef')}",
                levels.lines.where(case.owner, sorted(view.holes)),
                why=f"vanilla Doom draws only the nearest {MAX_DRAWSEGS} pieces of wall, "
                "and leaves holes that smear where the rest belong",
                fix="put fewer lines in sight, or turn the start",
            )
