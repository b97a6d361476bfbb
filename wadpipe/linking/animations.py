"""Animations and switches. A cycle is whatever lies between its ends, so order is content."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import structs

from wadpipe.engine.animations import SURFACES, TICS, Surface
from wadpipe.engine.targets import BOOM
from wadpipe.formats.animated import Animation, Switch
from wadpipe.linking.draft import (
    SURFACE_SPACES,
    Draft,
    DraftAnimations,
    Layer,
    Row,
    key_of,
    table_of,
)
from wadpipe.loaded.animations import find_runs
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, setting
from wadpipe.model.mod import Animations, CycleKey
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import TEXTURE_IMAGES, Resource, named

Runs = dict[CycleKey, tuple[str, ...]]


def seen_by(layer: Layer, beneath: DraftAnimations) -> DraftAnimations:
    """The animations and switches that the layer's author saw."""
    animations = beneath.copy()
    animations.add(layer.rows, spare=layer.rows)
    animations.ties.update({tie.key: tie for tie in layer.ties})
    for key, frames in (layer.runs or runs_in(layer, animations.cycles)).items():
        known = animations.runs.get(key, ())
        first = layer.of(key[0]).get(key[1]) or layer.of(TEXTURE_IMAGES).get(key[1])
        is_one_file = first is not None and first.is_frame
        # DeuTex writes only the flats that are listed, but adds textures to the game's table.
        if layer.packed or is_one_file or (layer.is_deutex and key[0] == "flats"):
            animations.runs[key] = frames
        elif not set(frames) <= set(known):
            # A folder with only some frames redraws those. It does not shorten the cycle.
            animations.runs[key] = _woven(frames, known)
    return animations


def with_borrowed_frames(layer: Layer, beneath: Draft) -> DraftAnimations:
    """Like `seen_by`, with the frames of its cycles that lie among the surfaces beneath it."""
    seen = seen_by(layer, beneath.animations)
    cycles = (row for row in layer.rows if isinstance(row, Animation))
    if borrowing := {key_of(row): row for row in cycles if key_of(row) not in seen.runs}:
        spaces = ({**beneath.whole(x), **layer.of(x)} for x in (*SURFACES, TEXTURE_IMAGES))
        surfaces = [each for space in spaces for each in space.values()]
        seen.runs.update(_runs_among(surfaces, borrowing, renumbers=False))
    return seen


def _woven(frames: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
    """`frames`, with each known frame that it lacks put back after its predecessor."""
    woven = list(frames)
    for before, name in pairwise(known):
        if name not in woven and before in woven[:-1]:
            woven.insert(woven.index(before) + 1, name)
    return tuple(woven)


def runs_in(layer: Layer, cycles: Mapping[CycleKey, Animation]) -> Runs:
    """The frames of each cycle that has both its ends in the layer."""
    return _runs_among(layer.resources, cycles, renumbers=not (layer.is_archive or layer.is_deutex))


def _runs_among(
    resources: Iterable[Resource], cycles: Mapping[CycleKey, Animation], *, renumbers: bool
) -> Runs:
    surfaces = []
    for each in resources:
        if each.range == TEXTURE_IMAGES:  # ports number these after the tables' textures
            surfaces.append(structs.replace(each, kind="textures", table=3))
        elif each.kind in SURFACES and not each.range:
            surfaces.append(each)
    runs = find_runs(surfaces, cycles)
    if renumbers:
        names = {x: {each.name for each in surfaces if each.kind == x} for x in SURFACES}
        for key, row in cycles.items():
            if frames := by_number(row, runs.get(key, ()), names[row.surface]):
                runs[key] = frames
    return runs


def by_number(row: Animation, between: Sequence[str], names: Collection[str]) -> tuple[str, ...]:
    """The frames from GOO1 to GOO12, if those that lie between them are the wrong ones.

    A folder's files are sorted by character, which puts GOO10 before GOO2.
    """
    stem = row.first.rstrip("0123456789")
    if not all(end in names and end.removeprefix(stem).isdecimal() for end in row.ends):
        return ()
    pattern = re.compile(re.escape(stem) + r"([0-9]+)(.*)", re.DOTALL)
    matches = filter(None, map(pattern.fullmatch, names))
    places = {match[0]: (int(match[1]), match[2], match[0]) for match in matches}
    if not places.keys() >= set(row.ends):
        return ()
    frames = [x for x in places if places[row.first] <= places[x] <= places[row.last]]
    frames.sort(key=places.__getitem__)
    given = [name for name in between if name in places]
    is_authors_order = set(given) == set(frames) and given != sorted(given)
    return () if given == frames or is_authors_order or len(frames) < 2 else tuple(frames)


def with_held_frames_redrawn(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A source that redraws a frame of an animated file also redraws the repeats of that frame."""
    layers = list(given)
    repeats = [(at, x) for at, layer in enumerate(given) for x in layer.resources if x.repeats]
    if not repeats:
        return layers
    for at, layer in enumerate(given):
        whole = {name for frames in layer.runs.values() for name in frames}
        copies = []
        for other, spare in repeats:
            own = layer.of(spare.space)
            wins = at > other if layer.is_isolated or draft.policy != "first" else at < other
            plays_without = spare.repeats in whole and spare.name not in whole
            if wins and spare.repeats in own and spare.name not in own and not plays_without:
                copies.append(structs.replace(named(own[spare.repeats], spare.name), path=""))
        if copies:
            layers[at] = layer.plus(copies)
    return layers


def _surfaces(draft: Draft) -> list[Resource]:
    return [x for space in (*SURFACES, TEXTURE_IMAGES) for x in draft.whole(space).values()]


def close_runs(draft: Draft) -> None:
    """A cycle that no one source holds whole is what lies between its ends in the merged order."""
    now = draft.animations
    if open_ended := {key: row for key, row in now.cycles.items() if key not in now.runs}:
        now.runs.update(_runs_among(_surfaces(draft), open_ended, renumbers=True))


def declare(recipe: Recipe, draft: Draft) -> None:
    """Put the recipe's own rows in force."""
    for row, names, _ in _declared(recipe, draft.stock):
        if isinstance(row, Animation) or not _is_stock(row, draft):
            draft.animations.add([row])
        if len(names) > 2:
            draft.animations.runs[key_of(row)] = names
        if draft.target.animation_tables:
            draft.rewritten.add(table_of(row))


def settle_animations(recipe: Recipe, draft: Draft) -> None:
    """Once every frame has its place. The recipe's rows have the last word."""
    declare(recipe, draft)
    close_runs(draft)
    runs = draft.animations.runs
    for row, names, origin in _declared(recipe, draft.stock):
        held = names_of(row.surface, draft)
        if isinstance(row, Animation) and len(names) == 2:
            frames = by_number(row, runs.get(key_of(row), ()), held)
            if frames:
                runs[key_of(row)] = frames
        if not draft.target.animation_tables and not _is_stock(row, draft):
            _refuse_new_row(row, origin, draft)
        lacking = [name for name in names if name not in held]
        # With no IWAD to look in, names that are all absent may be the game's.
        if lacking and (draft.iwad or len(lacking) < len(names)):
            what = f"there are no {row.surface} named {', '.join(lacking)}"
            why = "an animation or a switch needs every one of its frames"
            fix = "correct the name, add the image, or name the `iwad` that has it"
            draft.error(rules.NO_MATCH, what, origin, why=why, fix=fix)


def names_of(surface: Surface, draft: Draft) -> set[str]:
    return {x for space in (*SURFACE_SPACES[surface], TEXTURE_IMAGES) for x in draft.whole(space)}


def _declared(recipe: Recipe, stock: Animations) -> Iterator[tuple[Row, tuple[str, ...], Origin]]:
    """Each of the recipe's own rows, with the names that it gives."""
    for x in recipe.animations or ():
        built_in = stock.cycles.get((x.surface, x.names[0]))
        tics = x.tics or (built_in.tics if built_in else TICS)
        yield Animation(x.surface, x.names[0], x.names[-1], tics), x.names, x.origin
    for pair in recipe.switches or ():
        yield Switch(pair.off, pair.on), (pair.off, pair.on), pair.origin


def _is_stock(row: Row, draft: Draft) -> bool:
    """A recipe does not say which tier of game a switch is for."""
    stock = draft.stock.in_force(row)
    return stock.ends == row.ends if isinstance(stock, Switch) else stock == row


def _refuse_new_row(row: Row, origin: Origin, draft: Draft) -> None:
    if isinstance(row, Switch):
        what = f"{row.off} and {row.on} are not a built-in switch"
        instead = "replace a built-in pair, such as SW1BRN1 and SW2BRN1"
    else:
        what = f"{row.first} to {row.last} at {row.tics} tics is not a built-in animation"
        instead = _nearest_built_in(row, draft.stock)
    why = f"{draft.target} has only the animations and switches that are built into it"
    draft.error(rules.NEEDS_BOOM, what, origin, why=why, fix=(setting("target", BOOM), instead))


def _nearest_built_in(row: Animation, stock: Animations) -> str:
    """How to turn the row into one that the game has."""
    same = stock.cycles.get(key_of(row))
    if same and same.ends == row.ends:
        return f"leave out `tics`, as the game plays it at {same.tics}"
    for each in stock.cycles.values():
        if each.surface == row.surface:
            return f"use built-in ends, such as {each.first} and {each.last}"
    return "remove the animation"


def laid_over(layers: Iterable[Layer], draft: Draft) -> Draft:
    """A copy of the draft, as a later layer would find it."""
    beneath = draft.copy()
    for layer in layers:
        lay_over(layer, beneath)
    return beneath


def lay_over(layer: Layer, beneath: Draft) -> None:
    """Add a layer to a copy of the draft, with no word of conflicts. Later layers see it there."""
    first_stays = beneath.policy in ("first", "rename") and not layer.is_isolated
    for space, resources in layer.spaces.items():
        held = beneath.own(space)
        held.update({k: x for k, x in resources.items() if not (first_stays and k in held)})
    now = beneath.animations
    now.add(layer.rows, spare=layer.rows)
    now.ties.update({tie.key: tie for tie in layer.ties})
    for key, frames in layer.runs.items():
        if key in now.cycles and now.cycles[key].last == frames[-1]:
            now.runs[key] = frames
    close_runs(beneath)
