"""Link the sources into one mod.

A later source overrides the base game freely. Two sources that differ over a name are in conflict,
and the recipe's policy settles it. What a WAD only copied from the IWAD overrides nothing.

A pass over layers returns new ones. Only the draft changes, and it ends as a frozen `Mod`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.engine.lumps import TABLES
from wadpipe.linking.animations import declare, settle_animations, with_held_frames_redrawn
from wadpipe.linking.draft import DEFINED, Draft, Layer
from wadpipe.linking.inherited import drop_inherited
from wadpipe.linking.levels.entries import add_entries
from wadpipe.linking.levels.listing import playable, write_levels
from wadpipe.linking.levels.map_wads import add_art_of_map_wads
from wadpipe.linking.levels.mapinfo import with_one_mapinfo_name
from wadpipe.linking.levels.skies import fit_skies
from wadpipe.linking.levels.slots import complete_maps
from wadpipe.linking.names import decide_names, rename_as_asked
from wadpipe.linking.opening import open_base, open_layers
from wadpipe.linking.paths import keep_named_paths, separate_paths
from wadpipe.linking.resolve import report_side_effects, resolve
from wadpipe.linking.rewrite import rewrite
from wadpipe.linking.scripts import merge_scripts, refuse_skins
from wadpipe.linking.select import prune, report_unmatched, select
from wadpipe.linking.split_runs import script_split_runs
from wadpipe.linking.sprites import place_sprites
from wadpipe.loaded.archive import Archive
from wadpipe.model.campaign import with_slots
from wadpipe.model.diagnostic import Diagnostic, WadpipeError
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import Placed, Report
from wadpipe.model.resource import LOOSE


class Linked(NamedTuple):
    mod: Mod
    report: Report
    diagnostics: Sequence[Diagnostic]


def link(layers: Sequence[Layer], base: Archive | None, recipe: Recipe) -> Linked:
    """An error that stops the work is raised, with all that was found before it."""
    draft = open_base(base, recipe, layers)
    try:
        layers = _run_passes(layers, recipe, draft)
    except WadpipeError as failure:
        raise WadpipeError(*draft.diagnostics, *failure.diagnostics) from None
    _report(layers, draft)
    mod = draft.finished(starts_table=any(layer.starts_table for layer in layers))
    return Linked(mod, draft.report, draft.diagnostics)


def _run_passes(given: Sequence[Layer], recipe: Recipe, draft: Draft) -> list[Layer]:
    declare(recipe, draft)
    listed = playable(with_slots(recipe.levels, draft.game if draft.iwad else None), draft)
    opened = open_layers(given, draft)
    files = {layer.part: layer for layer in opened if layer.part}

    # What each source brings.
    sources = [layer for layer in opened if not layer.part]
    layers = [select(layer, draft) for layer in sources]
    layers = complete_maps(layers, draft)
    layers = add_art_of_map_wads(layers, draft)
    report_unmatched(sources, draft)
    layers = [rename_as_asked(layer, draft) for layer in layers]
    layers = fit_skies(layers, draft)
    layers = drop_inherited(layers, draft, has_entries=bool(files))
    layers = add_entries(layers, listed, files, draft)
    layers = with_held_frames_redrawn(layers, draft)

    # What it is all called.
    layers = with_paths = separate_paths(layers, draft)
    layers = decide_names(layers, listed, draft)
    layers = [rewrite(layer, draft) for layer in layers]
    layers = with_one_mapinfo_name(layers, draft)

    # One mod.
    resolve(layers, draft)
    merge_scripts(layers, draft)
    place_sprites(layers, draft)
    write_levels(layers, listed, files, recipe, draft)
    settle_animations(recipe, draft)
    prune(recipe.keep or (), layers, draft)
    script_split_runs(draft)
    keep_named_paths(with_paths, draft)
    report_side_effects(layers, draft)
    refuse_skins(draft)
    return layers


def _report(layers: Sequence[Layer], draft: Draft) -> None:
    renamed = (row for layer in layers for row in layer.renamed)
    draft.report.renamed[:0] = [x for x in renamed if (x.kind, x.new) not in draft.pruned]
    for space, resources in draft.spaces.items():
        if space in DEFINED:
            continue  # their scripts are the resources
        originals = draft.original(space)
        for each in resources.values():
            if each.name in TABLES and space == LOOSE:
                continue  # their rows are
            overrides = draft.losers.get((space, each.name), ())
            if each.name in originals:
                overrides = (originals[each.name].origin, *overrides)
            draft.report.resources.append(Placed(each.kind, each.name, each.origin, overrides))
