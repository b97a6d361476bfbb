"""Where the mod's maps show some textures, for `repair`."""

import math
from collections.abc import Container

import numpy as np

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.rules.maps.levels import PARTS, Levels
from wadpipe.checks.rules.maps.rendering import MIDDLE, Scene
from wadpipe.checks.rules.maps.structure import own_levels
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.specials import HEXEN_SCROLLERS, TAG_SCROLLERS, TWO_SIDED_SCROLLERS
from wadpipe.model.repairs import Face


def faces_of(mod: CheckedMod, textures: Container[str]) -> dict[str, list[Face]]:
    found: dict[str, list[Face]] = {}
    for levels in own_levels(mod):
        if not len(levels.sectors.rows):
            continue
        scene, names = Scene(mod.derive(TextureSet), levels), levels.textures.names
        wanted, scrolls = np.array([name in textures for name in names]), _scrolls(mod, levels)
        for part, masked in [*((part, False) for part in range(len(PARTS))), (MIDDLE, True)]:
            faces = scene.faces(part, wanted, masked=masked)
            for line, side, code, top, height in zip(*(x.tolist() for x in faces), strict=True):
                owner = int(levels.lines.owners(line))
                left = int(levels.sides["x"][side])
                face = Face(
                    levels.levels[owner].name,
                    line - int(levels.lines.starts[owner]),
                    "front" if levels.line_sides[0][line] == side else "back",
                    PARTS[part],
                    masked,
                    range(top, top + height),
                    None if scrolls[line] else range(left, left + math.ceil(scene.length(line))),
                )
                found.setdefault(names[code], []).append(face)
                if face.side == "front" and levels.line_sides[1][line] == side:
                    found[names[code]].append(face._replace(side="back"))
    return found


def _scrolls(mod: CheckedMod, levels: Levels) -> list[bool]:
    special = levels.lines["special"]
    if levels.binary == "hexen":
        return list(np.isin(special, list(HEXEN_SCROLLERS)))
    tags = levels.lines["tag"][np.isin(special, list(TAG_SCROLLERS))]
    own = np.isin(special, [*mod.game.scrollers, *TWO_SIDED_SCROLLERS])
    return list(own | np.isin(levels.lines["tag"], tags))
