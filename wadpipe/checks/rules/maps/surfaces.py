"""Rules about the texture and flat names that maps use."""

from collections.abc import Callable, Container, Iterator

import numpy as np

from wadpipe.checks.rules.flats import flat_numbers, vanilla_range
from wadpipe.checks.rules.maps.levels import NO_TEXTURE, Ints, Levels, Mask, Names, Table
from wadpipe.checks.view import FLATS, MAP, MARKER, View, could_be_flat
from wadpipe.checks.walls import Walls
from wadpipe.checks.wording import listed, named
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic, error, warning

_PLACEHOLDERS = ("AASHITTY", "AASTINKY")
_NAMING_SPECIALS = (242, 260)  # Boom reads a colormap's or a table's name from their front sides
_NAMES_SHOWN = 20


def check(view: View, walls: Walls, levels: Levels) -> Iterator[Diagnostic]:
    is_texture, is_flat = _known(view, walls)
    if walls.whole:
        codes = _texture_codes(view, levels)
        for where, what in _uses(levels.sides, codes, lambda name: not is_texture(name), "texture"):
            yield error(
                "unknown-texture",
                f"there is no {what}",
                where,
                why="vanilla Doom quits as it loads the map, even if nobody can see that side",
                fix="correct the name, or add the texture",
            )
        yield from first_texture(walls, levels)
    if view.whole and (walls.whole or view.target < Target.ZDOOM):
        for where, what in _uses(levels.sectors, levels.flats, lambda x: not is_flat(x), "flat"):
            yield error(
                "unknown-flat",
                f"there is no {what}",
                where,
                why="vanilla Doom quits as it loads the map; ports draw something else",
                fix="correct the name, or add the flat",
            )
    if view.target == Target.VANILLA:
        yield from stray_flats(view, levels)


def _known(view: View, walls: Walls) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
    """Tests of a name on a wall, and of one on a floor."""
    if view.target < Target.ZDOOM:
        flats: Container[str] = flat_numbers(view)
        return (lambda name: name in walls.numbers or name[:1] == "-"), flats.__contains__

    def anywhere(name: str) -> bool:
        """ZDoom draws any picture on any surface, and scripts define more."""
        if name in ("", "-") or name in walls.numbers:
            return True
        is_lump = name in view.last and view.spaces[view.last[name]] not in (MAP, MARKER)
        return is_lump or name.encode("latin-1") in view.script_text

    return anywhere, anywhere


def _texture_codes(view: View, levels: Levels) -> Names:
    names, codes = levels.textures
    if view.target >= Target.BOOM:
        sides = levels.line_sides[0][np.isin(levels.lines["special"], _NAMING_SPECIALS)]
        if len(sides):
            codes = codes.copy()
            codes[:, sides[sides >= 0]] = NO_TEXTURE
    return Names(names, codes)


def _matching(
    table: Table, coded: Names, wanted: Callable[[str], bool]
) -> Iterator[tuple[int, int, list[str]]]:
    """For each map that uses a wanted name: its number, the first such record, and the names."""
    hits: Mask = np.array([False, *map(wanted, coded.names[1:])])
    if hits.any():
        for number, rows in table.by_map(hits[coded.codes].any(axis=0)):
            codes: Ints = coded.codes[:, rows].T
            names = [coded.names[code] for code in dict.fromkeys(codes[hits[codes]].tolist())]
            yield number, int(rows[0] - table.starts[number]), names


def _uses(
    table: Table, coded: Names, wanted: Callable[[str], bool], noun: str
) -> Iterator[tuple[str, str]]:
    record = "sector" if noun == "flat" else "sidedef"
    for number, first, names in _matching(table, coded, wanted):
        first_name, *rest = dict.fromkeys(name or '""' for name in names)
        more = f", nor {listed(rest, _NAMES_SHOWN)}" if rest else ""
        yield table.levels[number].where, f"{noun} {first_name}, as on {record} {first}{more}"


def first_texture(walls: Walls, levels: Levels) -> Iterator[Diagnostic]:
    name = walls.textures[0].name
    if walls.view.target == Target.ZDOOM or name in _PLACEHOLDERS:
        return
    if walls.stock and walls.stock.numbers.get(name) == 0:
        return
    if name in levels.textures.names:
        yield warning(
            "first-texture",
            f"maps use {name}, which is the first texture in TEXTURE1",
            walls.where(0),
            why="the engine takes the first for 'no texture', and leaves those walls undrawn",
            fix=f"put a spare texture before it, as the IWADs do with {_PLACEHOLDERS[0]}",
        )


def stray_flats(view: View, levels: Levels) -> Iterator[Diagnostic]:
    """Find floors that name a lump in no flat range. The flat rules see to the ranges."""
    reach = vanilla_range(view)
    flats = {view.names[at] for at in view.within(FLATS)}

    def is_stray(name: str) -> bool:
        if name not in view.last or name in flats:
            return False
        at = view.last[name]
        return at not in reach or not could_be_flat(view.entries[at])

    for where, what in _uses(levels.sectors, levels.flats, is_stray, "flat"):
        yield error(
            "flat-range",
            f"no flat range holds the {what}".replace(", nor ", ", or "),
            where,
            why="vanilla Doom takes the lump of that name anyway, and draws garbage or crashes",
            fix="put a flat of that name between FF_START and F_END",
        )


def lost(view: View, walls: Walls, levels: Levels) -> Iterator[Diagnostic]:
    """Find what the IWAD's own maps need and the mod has taken away."""
    if not view.stock or not walls.stock or not walls.whole:
        return
    yield from first_texture(walls, levels)
    is_texture, is_flat = _known(view, walls)
    textures, flats = walls.stock.numbers, flat_numbers(view.stock)
    table = max(walls.sources[0], walls.sources[-1])
    for rule, noun, where, found in (
        (
            *("lost-texture", "texture", view.where(table)),
            _matching(levels.sides, levels.textures, lambda x: x in textures and not is_texture(x)),
        ),
        (
            *("unknown-flat", "flat", view.loaded[-1].file),
            _matching(levels.sectors, levels.flats, lambda x: x in flats and not is_flat(x)),
        ),
    ):
        if uses := {levels.levels[number].name: names for number, _, names in found}:
            names = sorted({name for each in uses.values() for name in each})
            yield error(
                rule,
                f"the mod takes away {named(noun, names)}, used in the IWAD's {listed(uses, 4)}",
                where,
                why="vanilla Doom quits as it loads those maps",
                fix="keep them: a TEXTURE1 replaces the IWAD's, so it must repeat its textures"
                if noun == "texture"
                else "keep them",
            )
