"""Link the sources into one mod.

A later source overrides the base game freely. Two sources that differ over a name are in conflict,
and the recipe's policy settles it. What a WAD only copied from the IWAD overrides nothing.

1. Prepare each layer by itself: open its tables, select, complete partial maps, rename as asked.
2. Place the layers by name, renaming what would otherwise change another source's pixels.
3. Apply `levels` (entries/).
4. Place the sprites, by frame and rotation.
5. Settle the animations, now that every frame has its place.
6. Prune.

Steps on a layer return a new one. Only the draft changes, and it ends as a frozen `Mod`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES
from wadpipe.loaded.archive import Archive
from wadpipe.merging.animations import declare, settle_runs, verify_declared
from wadpipe.merging.conflicts import warn_of_shared_colours
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.exits import finish_exits
from wadpipe.merging.inheriting import is_original, own_work
from wadpipe.merging.isolation import built_ins
from wadpipe.merging.isolation.lumps import separate_lumps
from wadpipe.merging.isolation.patches import (
    keep_patches_private,
    separate_patches,
    warn_of_borrowed_names,
)
from wadpipe.merging.isolation.surfaces import separate_surfaces
from wadpipe.merging.levels import complete_maps, separate_maps
from wadpipe.merging.placing import place, place_rows
from wadpipe.merging.pruning import prune
from wadpipe.merging.requests import rename_as_asked, select
from wadpipe.merging.scripts import refuse_skins, warn_of_skipped_scripts
from wadpipe.merging.skies import share_skies
from wadpipe.merging.sprites import place_sprites
from wadpipe.merging.tables import open_base, open_tables
from wadpipe.model.diagnostic import Diagnostic, WadpipeError
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import Placed, Report
from wadpipe.model.resource import LOOSE, Resource, kind_of
from wadpipe.sources.selection import split_kind


class Linked(NamedTuple):
    mod: Mod
    report: Report
    diagnostics: Sequence[Diagnostic]


def link(layers: Sequence[Layer], base: Archive | None, recipe: Recipe) -> Linked:
    """An error that stops the work is raised, with all that was found before it."""
    draft = open_base(base, recipe, layers)
    declare(draft, recipe)
    try:
        parts = [each for each in layers if each.part]
        layers = _prepare([each for each in layers if not each.part], draft)
        if recipe.levels:
            from wadpipe.merging.entries.listing import apply_levels, make_way

            layers = [make_way(each, recipe.levels, draft) for each in layers]
        if has_paths := any(layer.has_paths for layer in layers):
            from wadpipe.merging import paths

            layers = paths.separate_paths(layers, draft)
            by_path = tuple(layers)
        placed: list[built_ins.Placed] = []
        # One source has nobody to clash with.
        if draft.policy == "rename" and len(layers) + len(parts) > 1:
            last_wins = any(word.text == "unrenamable" for word in recipe.allow or ())
            layers = _place_apart(layers, draft, placed, last_wins=last_wins)
        else:
            layers = [_place_over(each, draft) for each in layers]
        if recipe.levels:
            layers += apply_levels(recipe, layers, parts, draft)
        built_ins.settle_sources(placed, draft)  # only now is every map in
    except WadpipeError as failure:
        raise WadpipeError(*draft.diagnostics, *failure.diagnostics) from None
    share_skies(draft)
    finish_exits(draft, every_map=bool(recipe.levels))
    warn_of_skipped_scripts(layers, draft)
    warn_of_shared_colours(layers, draft)
    refuse_skins(draft)
    place_sprites(layers, draft)
    declare(draft, recipe)  # again, as the recipe has the last word
    settle_runs(draft)
    verify_declared(draft, recipe)
    if any(layer.prune for layer in layers):
        prune(draft, recipe.keep or ())
    if has_paths:
        paths.keep_named_paths(by_path, draft)
        if len(layers) > 1:
            from wadpipe.merging.included import settle_included

            settle_included(layers, draft)
    warn_of_borrowed_names(layers, draft)
    _list_resources(draft)
    mod = draft.finished(starts_table=any(layer.starts_table for layer in layers))
    return Linked(mod, draft.report, draft.diagnostics)


def _prepare(given: Sequence[Layer], mod: Draft) -> list[Layer]:
    layers: list[Layer] = []
    failures: list[Diagnostic] = []
    for at, layer in enumerate(given):
        new_names = {split_kind(word.text)[1]: new for word, new in layer.rename}
        try:
            layer = select(open_tables(layer, mod, given[:at]), mod, new_names, given[at + 1 :])
            layer, layers = complete_maps(layer, layers, mod, new_names)
            layers.append(rename_as_asked(layer, mod))
        except WadpipeError as failure:
            failures += failure.diagnostics
            layers.append(Layer(layer.name, ()))
    if failures:
        raise WadpipeError(*failures)
    return layers


def _place_over(layer: Layer, mod: Draft) -> Layer:
    layer = separate_patches(own_work(layer, mod, mod.animations), mod, from_flats=False)
    place(layer, layer.resources, mod)
    place_rows(layer, mod)
    return layer


def _is_scenery(resource: Resource) -> bool:
    return kind_of(resource) in ("patches", *SURFACES)


def _place_apart(
    given: Sequence[Layer], mod: Draft, placed: list[built_ins.Placed], *, last_wins: bool
) -> list[Layer]:
    """`conflicts: rename`. Sources without maps go first, as every map is built over them."""
    layers = list(given)
    has_maps = [_has_own_maps(layer, mod) for layer in layers]
    shared = None  # the IWAD and the sources without maps
    for at in sorted(range(len(layers)), key=lambda at: has_maps[at]):
        if has_maps[at]:
            shared = shared or mod.surfaces_so_far()
            layer = own_work(layers[at], mod, shared.animations)
            layer = keep_patches_private(layer, mod, shared)
        else:
            layer = own_work(layers[at], mod, mod.animations)
            layer = separate_patches(layer, mod, from_flats=True)
        earlier = len(mod.report.renamed)
        layers[at], stuck = separate_surfaces(layer, mod, shared, last_wins=last_wins)
        if not last_wins and (renamed := mod.report.renamed[earlier:]):
            placed.append(built_ins.Placed(layers[at], renamed))
        place(layers[at], filter(_is_scenery, layers[at].resources), mod, stuck)
        place_rows(layers[at], mod, stuck)
        settle_runs(mod)
    layers = separate_lumps(separate_maps(layers, mod, last_wins=last_wins), mod)
    for layer in layers:
        place(layer, (each for each in layer.resources if not _is_scenery(each)), mod)
    return layers


def _has_own_maps(layer: Layer, mod: Draft) -> bool:
    return any(not (layer.packed and is_original(x, mod)) for x in layer.of("maps").values())


def _list_resources(mod: Draft) -> None:
    for space, resources in mod.spaces.items():
        originals = mod.original(space)
        for each in resources.values():
            if each.name in TABLES and space == LOOSE:
                continue  # their rows are the resources
            overrides = mod.losers.get((space, each.name), ())
            if each.name in originals:
                overrides = (originals[each.name].origin, *overrides)
            mod.report.resources.append(Placed(each.kind, each.name, each.origin, overrides))
