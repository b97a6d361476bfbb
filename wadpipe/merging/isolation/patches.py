"""Rename the patches that would repaint another source's textures."""

from collections.abc import Callable, Iterable, Sequence

from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import upper_name
from wadpipe.merging.animations import seen_by
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.equality import same
from wadpipe.merging.inheriting import is_new_definition
from wadpipe.merging.isolation.naming import Namer, is_misread
from wadpipe.merging.renaming import rename_layer, repatched, umapinfo_of
from wadpipe.model.mod import Mod, with_partners
from wadpipe.model.resource import LOOSE, Resource, patches_of


def separate_patches(layer: Layer, mod: Draft, *, from_flats: bool) -> Layer:
    """Rename each patch that this layer and an earlier one both use in textures of their own.

    With `from_flats`, also each that the engine would confuse with a flat.
    """
    claimed = _claimed(mod.own("textures").values(), mod)
    if not claimed and not from_flats:
        return layer
    contested = claimed & _claimed(layer.resources, mod)

    def clashes(patch: Resource) -> bool:
        is_taken = patch.name in contested and _differs(patch, mod)
        return is_taken or (from_flats and is_misread(patch, mod))

    reason = "an earlier source uses that name for something else"
    return rename_layer(layer, {LOOSE: _new_names(layer, mod, clashes)}, mod, reason)


def keep_patches_private(layer: Layer, mod: Draft, shared: Mod) -> Layer:
    """For a layer with maps: an overridden patch gets a new name, and so private textures."""
    assumed = _assumed_patches(mod)
    names = _new_names(
        layer, mod, lambda x: _differs(x, mod) or is_misread(x, mod) or x.name in assumed
    )
    # A patch that both the layer and a pack use in textures of their own merely shares its name.
    # Any other is a retouch, which the layer's maps must show in the common textures too.
    coincidences = _claimed(shared.own("textures").values(), mod) & _claimed(layer.resources, mod)
    retouched = {old: new for old, new in names.items() if old not in coincidences}
    groups = seen_by(layer, shared.animations).groups("textures")
    used = set(with_partners(_walls_used(layer, mod), groups))
    own = layer.of("textures")
    copies = [
        repatched(each, retouched)
        for name, each in shared.whole("textures").items()
        if name in used and name not in own and not retouched.keys().isdisjoint(patches_of(each))
    ]
    layer = mod.drop_from(  # the IWAD's definitions that it repeats, unless its maps use them
        layer,
        lambda x: x.texture and x.name not in used and not is_new_definition(x, mod),
        "it only shows a patch that this source's maps keep to themselves",
    )
    layer = rename_layer(layer, {LOOSE: names}, mod, "other maps use that name for other pixels")
    return layer.plus(copies)


def _claimed(resources: Iterable[Resource], mod: Draft) -> set[str]:
    """The patches used by those textures that are not the IWAD's definitions."""
    textures = (each for each in resources if each.texture and is_new_definition(each, mod))
    return {name for each in textures for name in patches_of(each)}


def _new_names(layer: Layer, mod: Draft, clashes: Callable[[Resource], bool]) -> dict[str, str]:
    namer = Namer(layer, mod)
    patches = (each for each in layer.resources if each.kind == "patches")
    return {each.name: namer.name(each, each.data) for each in patches if clashes(each)}


def _differs(patch: Resource, mod: Draft) -> bool:
    held = mod.find(LOOSE, patch.name) or mod.original("sprites").get(patch.name)
    return held is not None and not same(patch, held)


def _assumed_patches(mod: Draft) -> set[str]:
    """With no IWAD to look in, a patch that textures use and nobody brings is the game's."""
    textures = () if mod.iwad else mod.own("textures").values()
    return {name for each in textures for name in patches_of(each)} - mod.own(LOOSE).keys()


def _walls_used(layer: Layer, mod: Draft) -> set[str]:
    info = umapinfo_of(layer)
    used = set()
    for slot, level in layer.of("maps").items():
        names = map_names(level.members)
        used |= names["textures"] | (names["flats"] if mod.target.mixes_surfaces else set())
        sky = info.get(slot, {}).get("skytexture", [mod.game.sky(slot) or ""])[-1]
        used.add(upper_name(sky.strip('"')))
    # A definition that only repeats the IWAD's may still be a frame of the layer's own cycle.
    return used.union(*(frames for key, frames in layer.runs.items() if key not in mod.stock.runs))


def warn_of_borrowed_names(layers: Sequence[Layer], mod: Draft) -> None:
    """A pack's patch that happens to have the name of one of the game's repaints other walls."""
    for layer in layers if mod.iwad else ():
        textures = layer.of("textures").values()
        added = (x for x in textures if x.name not in mod.original("textures"))
        suspects = {name for each in added for name in patches_of(each)} & layer.of(LOOSE).keys()
        victims = {
            name: each.name
            for each in (reversed([*mod.whole("textures").values()]) if suspects else ())
            if not is_new_definition(each, mod)
            for name in suspects.intersection(patches_of(each))
        }
        for name, victim in sorted(victims.items()):
            patch, original = mod.own(LOOSE).get(name), mod.original(LOOSE).get(name)
            if patch and original and not same(patch, original):
                mod.warning(
                    "overrides-iwad-patch",
                    f"{name} is for a new texture, but the IWAD's {victim} uses that name",
                    patch.where,
                    why=f"{victim} will show this picture in every map",
                    fix=f"if not meant, add `rename: {{patches/{name}: NEW}}` to its source",
                )
