"""Merge the layers, in four steps.

1. Prepare each by itself: open its tables, select, complete partial maps, rename as asked.
2. Place walls and floors, renaming what would otherwise change another source's pixels.
3. Place everything else by name, and sprites by frame and rotation.
4. Prune.
"""

from collections.abc import Sequence

from msgspec import Struct, structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES
from wadpipe.merging.animations import declare, verify_declared
from wadpipe.merging.conflicts import Referee
from wadpipe.merging.equality import patches_of, same
from wadpipe.merging.inheriting import is_new_definition, own_work
from wadpipe.merging.isolation.commons import Commons
from wadpipe.merging.isolation.patches import keep_patches_private, separate_patches
from wadpipe.merging.isolation.surfaces import separate_surfaces
from wadpipe.merging.moving import complete_maps, separate_maps
from wadpipe.merging.placing import Placer
from wadpipe.merging.pruning import prune
from wadpipe.merging.requests import rename_as_asked
from wadpipe.merging.selecting import Selection, split_kind
from wadpipe.merging.sprites import merge_sprites
from wadpipe.merging.tables import find_runs, open_tables
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, warning
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.recipe import Recipe, Word
from wadpipe.model.report import Placed
from wadpipe.model.resource import LOOSE, Resource


class Input(Struct, frozen=True):
    layer: Layer
    selection: Selection
    rename: Sequence[tuple[Word, str]] = ()


def merge_layers(mod: Mod, inputs: Sequence[Input], recipe: Recipe) -> None:
    """Fill in `mod`. What is wrong goes to `mod.diagnostics`."""
    cycles, pairs = recipe.animations or (), recipe.switches or ()
    whole_game = recipe.type == "iwad"
    referee = Referee(mod, recipe.conflicts or "last")
    placer = Placer(mod, referee, whole_game=whole_game)
    declare(mod, cycles, pairs)
    layers = _prepare(mod, inputs)
    if recipe.conflicts == "rename" and len(layers) > 1:  # one source has nobody to clash with
        layers = _place_apart(layers, placer)
    else:
        layers = [_place_over(layer, placer) for layer in layers]
    outdone = merge_sprites(layers, mod, referee.settle)
    _rescue_patches(mod, outdone, whole_game)
    declare(mod, cycles, pairs)  # again, as the recipe has the last word
    _settle_runs(mod)
    verify_declared(mod, cycles, pairs)
    if any(layer.prune for layer in layers):
        prune(mod, placer.prunable, recipe.keep or (), whole_game=whole_game)
    _warn_of_borrowed_names(mod, layers)
    _report(mod, referee)


def _prepare(mod: Mod, inputs: Sequence[Input]) -> list[Layer]:
    layers: list[Layer] = []
    failures: list[Diagnostic] = []
    for each in inputs:
        new_names = {split_kind(word.text)[1]: new for word, new in each.rename}
        try:
            layer = open_tables(each.layer, mod, [x.layer for x in inputs[: len(layers)]])
            layer = each.selection.apply(layer, mod, new_names)
            layer = complete_maps(layer, layers, mod, new_names)
            layers.append(rename_as_asked(layer, each.rename, mod))
        except WadpipeError as failure:
            failures += failure.diagnostics
            layers.append(Layer(each.layer.name, ()))
    if failures:
        raise WadpipeError(*failures)
    return layers


def _place_over(layer: Layer, placer: Placer) -> Layer:
    mod = placer.mod
    layer = separate_patches(own_work(layer, mod, mod.motion), mod, from_flats=False)
    placer.place(layer, layer.resources)
    placer.place_rows(layer)
    return layer


def _is_scenery(resource: Resource) -> bool:
    return resource.kind in ("patches", *SURFACES) or resource.range == "TX"


def _place_apart(given: Sequence[Layer], placer: Placer) -> list[Layer]:
    """`conflicts: rename`. Sources without maps go first, as every map is built over them."""
    mod = placer.mod
    layers = list(given)
    has_maps = [_has_own_maps(layer, mod) for layer in layers]
    commons = None
    for at in sorted(range(len(layers)), key=lambda at: has_maps[at]):
        if has_maps[at]:
            commons = commons or Commons.of(mod)
            layer = own_work(layers[at], mod, commons.motion)
            layer = keep_patches_private(layer, mod, commons)
        else:
            layer = own_work(layers[at], mod, mod.motion)
            layer = separate_patches(layer, mod, from_flats=True)
        layers[at], stuck = separate_surfaces(layer, mod, commons)
        placer.place(layers[at], filter(_is_scenery, layers[at].resources), stuck)
        placer.place_rows(layers[at], stuck)
        _settle_runs(mod)
    layers = separate_maps(layers, mod)
    for layer in layers:
        placer.place(layer, (each for each in layer.resources if not _is_scenery(each)))
    return layers


def _has_own_maps(layer: Layer, mod: Mod) -> bool:
    stock = mod.original("maps") if layer.packed else {}
    return any(x.name not in stock or not same(x, stock[x.name]) for x in layer.of("maps").values())


def _settle_runs(mod: Mod) -> None:
    """A cycle that no one source holds whole is what lies between its ends in the merged order."""
    open_ended = {k: row for k, row in mod.motion.animations.items() if k not in mod.motion.runs}
    if open_ended:
        surfaces = [each for surface in SURFACES for each in mod.whole(surface).values()]
        mod.motion.runs |= find_runs(surfaces, open_ended)


def _rescue_patches(mod: Mod, outdone: Sequence[Resource], whole_game: bool) -> None:
    """A texture may use a sprite as its patch, and must not lose it when the sprite is replaced."""
    if not outdone:
        return
    used = {name for each in mod.whole("textures").values() for name in patches_of(each)}
    present = {each.name for each in mod.sprites}
    for each in outdone:
        still_loaded = each.origin.file == mod.iwad and not whole_game
        if each.name in used and each.name not in present and not still_loaded:
            mod.own(LOOSE).setdefault(each.name, structs.replace(each, kind="patches"))


def _warn_of_borrowed_names(mod: Mod, layers: Sequence[Layer]) -> None:
    """A pack's patch that happens to have the name of one of the game's repaints other walls."""
    for layer in layers if mod.iwad else ():
        textures = layer.of("textures").values()
        added = (x for x in textures if x.name not in mod.original("textures"))
        suspects = {name for each in added for name in patches_of(each)} & layer.of(LOOSE).keys()
        victims = {
            name: each.name
            for each in (reversed(mod.whole("textures").values()) if suspects else ())
            if not is_new_definition(each, mod)
            for name in suspects.intersection(patches_of(each))
        }
        for name, victim in sorted(victims.items()):
            patch, original = mod.own(LOOSE).get(name), mod.original(LOOSE).get(name)
            if patch and original and not same(patch, original):
                mod.diagnostics.append(
                    warning(
                        "overrides-iwad-patch",
                        f"{name} is for a new texture, but the IWAD's {victim} uses that name",
                        patch.where,
                        why=f"{victim} will show this picture in every map",
                        fix=f"if not meant, add `rename: {{patches/{name}: NEW}}` to its source",
                    )
                )


def _report(mod: Mod, referee: Referee) -> None:
    rows = mod.report.resources
    groups = {space: list(held.values()) for space, held in mod.spaces.items()}
    for space, resources in (groups | {"sprites": mod.sprites}).items():
        originals = mod.original(space)
        for each in resources:
            if each.name in TABLES and space == LOOSE:
                continue  # their rows are the resources
            overrides: tuple[str, ...] = ()
            if original := originals.get(each.name):
                overrides = (str(original.origin),)
            if referee.beaten:
                overrides += tuple(map(str, referee.beaten.get((space, each.name), ())))
            rows.append(Placed(each.kind, each.name, str(each.origin), overrides))
