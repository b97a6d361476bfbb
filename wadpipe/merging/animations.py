"""Animations and switches. A cycle is whatever lies between its ends, so order is content."""

from collections.abc import Iterator
from itertools import pairwise

from wadpipe.engine.animations import SURFACES, TICS
from wadpipe.engine.targets import BOOM
from wadpipe.formats.animated import Animation, Switch
from wadpipe.loaded.animations import find_runs
from wadpipe.merging.draft import Draft, DraftAnimations, Layer, Row, key_of, table_of
from wadpipe.model.diagnostic import Origin, setting
from wadpipe.model.mod import Animations
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import TEXTURE_IMAGES


def seen_by(layer: Layer, beneath: Animations) -> DraftAnimations:
    """The animations and switches that the layer's author saw."""
    animations = DraftAnimations.of(beneath)
    animations.add(layer.rows, spare=layer.rows)
    for key, frames in (layer.runs or find_runs(layer.resources, animations.cycles)).items():
        # A folder with only some frames redraws those. It does not shorten the cycle.
        known = animations.runs.get(key, ())
        if layer.packed or not set(frames) <= set(known):
            animations.runs[key] = frames if layer.packed else _woven(frames, known)
    return animations


def _woven(frames: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
    """`frames`, with each known frame that it lacks put back after its predecessor."""
    woven = list(frames)
    for before, name in pairwise(known):
        if name not in woven and before in woven[:-1]:
            woven.insert(woven.index(before) + 1, name)
    return tuple(woven)


def settle_runs(mod: Draft) -> None:
    """A cycle that no one source holds whole is what lies between its ends in the merged order."""
    now = mod.animations
    if open_ended := {key: row for key, row in now.cycles.items() if key not in now.runs}:
        surfaces = [each for surface in SURFACES for each in mod.whole(surface).values()]
        now.runs.update(find_runs(surfaces, open_ended))


def _declared(recipe: Recipe, stock: Animations) -> Iterator[tuple[Row, tuple[str, ...], Origin]]:
    """Each of the recipe's own rows, with the names that it gives."""
    for x in recipe.animations or ():
        built_in = stock.cycles.get((x.surface, x.names[0]))
        tics = x.tics or (built_in.tics if built_in else TICS)
        yield Animation(x.surface, x.names[0], x.names[-1], tics), x.names, x.origin
    for pair in recipe.switches or ():
        yield Switch(pair.off, pair.on), (pair.off, pair.on), pair.origin


def _is_stock(row: Row, mod: Draft) -> bool:
    """A recipe does not say which tier of game a switch is for."""
    stock = mod.stock.in_force(row)
    return stock.ends == row.ends if isinstance(stock, Switch) else stock == row


def declare(mod: Draft, recipe: Recipe) -> None:
    """Put the recipe's own rows in force."""
    for row, names, _ in _declared(recipe, mod.stock):
        if isinstance(row, Animation) or not _is_stock(row, mod):
            mod.animations.add([row])
        if len(names) > 2:
            mod.animations.runs[key_of(row)] = names
        if mod.target.animation_tables:
            mod.rewritten.add(table_of(row))


def _nearest_built_in(row: Animation, stock: Animations) -> str:
    """How to turn the row into one that the game has."""
    same = stock.cycles.get(key_of(row))
    if same and same.ends == row.ends:
        return f"leave out `tics`, as the game plays it at {same.tics}"
    for each in stock.cycles.values():
        if each.surface == row.surface:
            return f"use built-in ends, such as {each.first} and {each.last}"
    return "remove the animation"


def verify_declared(mod: Draft, recipe: Recipe) -> None:
    for row, _, origin in _declared(recipe, mod.stock):
        if mod.target.animation_tables or _is_stock(row, mod):
            continue
        if isinstance(row, Switch):
            what = f"{row.off} and {row.on} are not a built-in switch"
            instead = "replace a built-in pair, such as SW1BRN1 and SW2BRN1"
        else:
            what = f"{row.first} to {row.last} at {row.tics} tics is not a built-in animation"
            instead = _nearest_built_in(row, mod.stock)
        why = f"{mod.target} has only the animations and switches that are built into it"
        mod.error("needs-boom", what, origin, why=why, fix=(setting("target", BOOM), instead))
    for row, names, origin in _declared(recipe, mod.stock):
        spaces = (row.surface, TEXTURE_IMAGES)
        lacking = [x for x in names if not any(mod.find(space, x) for space in spaces)]
        # With no IWAD to look in, names that are all absent may be the game's.
        if lacking and (mod.iwad or len(lacking) < len(names)):
            what = f"there are no {row.surface} named {', '.join(lacking)}"
            why = "an animation or a switch needs every one of its frames"
            fix = "correct the name, add the image, or name the `iwad` that has it"
            mod.error("no-match", what, origin, why=why, fix=fix)
