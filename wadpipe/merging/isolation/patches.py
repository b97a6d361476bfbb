"""Rename the patches that would repaint another source's textures."""

from collections.abc import Callable, Container

from msgspec import structs

from wadpipe.engine.slots import slot_sky
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import upper_name
from wadpipe.merging.animations import seen_by
from wadpipe.merging.equality import patches_of, same
from wadpipe.merging.inheriting import is_new_definition
from wadpipe.merging.isolation.commons import Commons, Namer, claimed_patches, is_misread
from wadpipe.merging.mapinfo import umapinfo_of
from wadpipe.merging.renaming import rename_layer, repatched
from wadpipe.model.mod import Layer, Mod, with_partners
from wadpipe.model.resource import LOOSE, Resource


def separate_patches(layer: Layer, mod: Mod, *, from_flats: bool) -> Layer:
    """Rename each patch that this layer and an earlier one both use in textures of their own.

    With `from_flats`, also each that the engine would confuse with a flat.
    """
    claimed = claimed_patches(mod.own("textures").values(), mod)
    if not claimed and not from_flats:
        return layer
    contested = claimed & claimed_patches(layer.resources, mod)

    def clashes(patch: Resource) -> bool:
        if patch.name in contested and _differs(patch, mod):
            return True
        return from_flats and is_misread(patch, mod)

    reason = "an earlier source uses that name for something else"
    return rename_layer(layer, {LOOSE: _new_names(layer, mod, clashes)}, mod, reason)


def keep_patches_private(layer: Layer, mod: Mod, commons: Commons) -> Layer:
    """For a layer with maps: an overridden patch gets a new name, and so private textures."""
    assumed = _assumed_patches(mod)
    names = _new_names(
        layer, mod, lambda x: _differs(x, mod) or is_misread(x, mod) or x.name in assumed
    )
    # A patch that both the layer and a pack use in textures of their own merely shares its name.
    # Any other is a retouch, which the layer's maps must show in the common textures too.
    coincidences = commons.claimed & claimed_patches(layer.resources, mod)
    retouched = {old: new for old, new in names.items() if old not in coincidences}
    groups = seen_by(layer, commons.motion).groups("textures")
    used = set(with_partners(_walls_used(layer, mod), groups))
    own = layer.of("textures")
    copies = [
        repatched(each, retouched)
        for name, each in commons.surfaces["textures"].items()
        if name in used and name not in own and not retouched.keys().isdisjoint(patches_of(each))
    ]
    layer = _without_idle_repeats(layer, used, mod)
    layer = rename_layer(layer, {LOOSE: names}, mod, "other maps use that name for other pixels")
    return structs.replace(layer, resources=[*layer.resources, *copies])


def _new_names(layer: Layer, mod: Mod, clashes: Callable[[Resource], bool]) -> dict[str, str]:
    namer = Namer(layer, mod)
    patches = (each for each in layer.resources if each.kind == "patches")
    return {each.name: namer.name(each, each.data) for each in patches if clashes(each)}


def _differs(patch: Resource, mod: Mod) -> bool:
    held = mod.find(LOOSE, patch.name) or mod.original("sprites").get(patch.name)
    return held is not None and not same(patch, held)


def _assumed_patches(mod: Mod) -> set[str]:
    """With no IWAD to look in, a patch that textures use and nobody brings is the game's."""
    textures = () if mod.iwad else mod.own("textures").values()
    return {name for each in textures for name in patches_of(each)} - mod.own(LOOSE).keys()


def _without_idle_repeats(layer: Layer, used: Container[str], mod: Mod) -> Layer:
    """Drop the IWAD's definitions that the layer repeats, unless its maps use them."""
    resources = []
    for each in layer.resources:
        if each.texture and each.name not in used and not is_new_definition(each, mod):
            mod.drop(each, "it only shows a patch that this source's maps keep to themselves")
        else:
            resources.append(each)
    return structs.replace(layer, resources=resources)


def _walls_used(layer: Layer, mod: Mod) -> set[str]:
    info = umapinfo_of(layer)
    used = set()
    for slot, level in layer.of("maps").items():
        names = map_names(level.members)
        used |= names["textures"] | (names["flats"] if mod.target >= Target.ZDOOM else set())
        sky = info.get(slot, {}).get("skytexture", [slot_sky(slot) or ""])[-1]
        used.add(upper_name(sky.strip('"')))
    # A definition that only repeats the IWAD's may still be a frame of the layer's own cycle.
    return used.union(*(frames for key, frames in layer.runs.items() if key not in mod.stock.runs))
