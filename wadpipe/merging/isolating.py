"""Rename what a layer brings so that it and the layers before it all keep their pixels.

Patches go first, as a texture is its definition and its patches' pixels. Then each flat and
texture is compared with what already has its name. Surfaces that animate or toggle together are
compared, and renamed, as one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec import Struct, structs

from wadpipe.engine.animations import SKY_FLAT, SKY_TEXTURES, SURFACES, Surface
from wadpipe.engine.slots import slot_sky
from wadpipe.engine.targets import Target
from wadpipe.formats.mapnames import map_names
from wadpipe.formats.names import upper_name
from wadpipe.merging.equality import patches_of, same, same_surface
from wadpipe.merging.inheriting import is_new_definition
from wadpipe.merging.mapinfo import umapinfo_of
from wadpipe.merging.motion import seen_by
from wadpipe.merging.renaming import named, rename_layer, repatched
from wadpipe.model.diagnostic import error
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Layer, Mod, Motion, with_partners
from wadpipe.model.resource import LOOSE, Resource


class Commons(Struct, frozen=True):
    """The IWAD and the sources without maps: what every map is built over."""

    surfaces: Mapping[Surface, Mapping[str, Resource]]
    motion: Motion
    claimed: frozenset[str]  # patches that its sources use in textures of their own


def own_patches(textures: Iterable[Resource], mod: Mod) -> set[str]:
    """The patches used by those textures that are not the IWAD's definitions."""
    return {
        name for x in textures if x.texture and is_new_definition(x, mod) for name in patches_of(x)
    }


def separate_patches(layer: Layer, mod: Mod, *, any_kind: bool) -> Layer:
    """Rename each patch that this layer and an earlier one both use in textures of their own."""
    if not (claimed := own_patches(mod.own("textures").values(), mod)) and not any_kind:
        return layer
    contested = claimed & own_patches(layer.resources, mod)
    patches = [
        each
        for each in layer.resources
        if each.kind == "patches"
        and (
            (each.name in contested and _differs(each, mod))
            or (any_kind and _is_misread(each, mod))
        )
    ]
    reason = "an earlier source uses that name for something else"
    return rename_layer(layer, {LOOSE: _patch_names(patches, layer, mod)}, mod, reason)


def _differs(patch: Resource, mod: Mod) -> bool:
    held = mod.find(LOOSE, patch.name) or mod.original("sprites").get(patch.name)
    return held is not None and not same(patch, held)


def _is_misread(resource: Resource, mod: Mod) -> bool:
    """Below Boom, a flat and any other lump of one name are taken for each other."""
    other = LOOSE if resource.kind == "flats" else "flats"
    return mod.target < Target.BOOM and mod.find(other, resource.name) is not None


def _patch_names(patches: Sequence[Resource], layer: Layer, mod: Mod) -> dict[str, str]:
    taken = {each.name for each in layer.resources}
    return {each.name: _new_name(each, each.data, taken, mod) for each in patches}


def _new_name(resource: Resource, content: bytes, taken: set[str], mod: Mod) -> str:
    def is_free(name: str) -> bool:
        held = [mod.find(space, name) for space in (LOOSE, "TX_", "sprites", *SURFACES)]
        twin = named(resource, name)
        # Another source may have had the same thing renamed already, and can share it.
        return name not in taken and all(x is None or same(x, twin) for x in held)

    taken.add(name := fresh_name(resource.name, content, is_free))
    return name


def keep_patches_private(layer: Layer, mod: Mod, commons: Commons) -> Layer:
    """For a layer with maps: an overridden patch gets a new name, and so private textures."""
    patches = [each for each in layer.resources if each.kind == "patches"]
    # With no IWAD to look in, a patch that textures use and nobody brings is the game's.
    assumed = (
        set() if mod.iwad else {n for x in mod.own("textures").values() for n in patches_of(x)}
    )
    names = _patch_names(
        [
            each
            for each in patches
            if _differs(each, mod)
            or _is_misread(each, mod)
            or (each.name in assumed and not mod.find(LOOSE, each.name))
        ],
        layer,
        mod,
    )
    rivalled = commons.claimed & own_patches(layer.resources, mod)
    retouched = {old: new for old, new in names.items() if old not in rivalled}
    groups = seen_by(layer, commons.motion).groups("textures")
    used = set(with_partners(_walls_used(layer, mod), groups))
    resources = []
    for each in layer.resources:
        if each.texture and each.name not in used and not is_new_definition(each, mod):
            mod.drop(each, "it only shows a patch that this source's maps keep to themselves")
        else:
            resources.append(each)
    held = layer.of("textures")
    copies = [
        repatched(each, retouched)
        for name, each in commons.surfaces["textures"].items()
        if name in used and name not in held and not retouched.keys().isdisjoint(patches_of(each))
    ]
    layer = structs.replace(layer, resources=resources)
    layer = rename_layer(layer, {LOOSE: names}, mod, "other maps use that name for other pixels")
    return structs.replace(layer, resources=[*layer.resources, *copies])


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


def separate_surfaces(
    layer: Layer, mod: Mod, commons: Commons | None
) -> tuple[Layer, set[tuple[str, str]]]:
    """Rename contested flats and textures. Also returns those reported as unrenamable.

    With `commons`, the layer has maps, and may not even override the IWAD.
    """
    motion = seen_by(layer, commons.motion if commons else mod.motion)
    taken = {each.name for each in layer.resources}
    renames: dict[str, dict[str, str]] = {"TX_": {}}
    stuck: set[tuple[str, str]] = set()
    for surface in SURFACES:
        renames[surface] = {}
        beneath = commons.surfaces[surface] if commons else mod.whole(surface)
        view = {**beneath, **layer.of(surface)}
        for names, links in _contested(layer, mod, surface, motion, view, private=bool(commons)):
            members = [view[name] for name in names if name in view]
            if (
                links or (surface == "textures" and names[0] in SKY_TEXTURES)
            ) and mod.target < Target.BOOM:
                _refuse(members, layer, mod)
                stuck |= {(surface, name) for name in names}
                continue
            content = msgspec.msgpack.encode([links, [(x.data, x.texture) for x in members]])
            renames[surface] |= {x.name: _new_name(x, content, taken, mod) for x in members}
        layer = _holding(layer, surface, renames[surface], motion, view)
    for name, each in layer.of("TX_").items():
        look = mod.find if commons else lambda space, name: mod.own(space).get(name)
        if any(
            (held := look(space, name)) and not same(each, held) for space in ("TX_", *SURFACES)
        ):
            renames["TX_"][name] = _new_name(each, each.data, taken, mod)
    return rename_layer(layer, renames, mod, "that name is taken by other pixels"), stuck


Links = list[tuple[object, ...]]


def _links(motion: Motion, surface: Surface) -> dict[str, Links]:
    """For each name, how it animates and toggles, in a form that can be compared."""
    links: dict[str, Links] = {}
    for key, row in motion.animations.items():
        frames = motion.runs.get(key, (row.first, row.last))
        for name in frames if row.surface == surface else ():
            links.setdefault(name, []).append((frames, row.tics))
    for switch in motion.switches.values() if surface == "textures" else ():
        for name in (switch.off, switch.on):
            links.setdefault(name, []).append((switch.off, switch.on))
    return links


def _contested(
    layer: Layer,
    mod: Mod,
    surface: Surface,
    motion: Motion,
    view: Mapping[str, Resource],
    *,
    private: bool,
) -> Iterator[tuple[list[str], Links]]:
    rivals = mod.whole(surface) if private else mod.own(surface)
    mine, theirs = _links(motion, surface), _links(mod.motion, surface)
    own, pictures = layer.of(surface), layer.of(LOOSE)
    # Neither is ever drawn: the engine knows the one by its name and the other by its place.
    fixed = SKY_FLAT if surface == "flats" else next(iter(mod.whole(surface)), None)

    def clashes(name: str) -> bool:
        if name not in view or name == fixed:
            return False
        if name not in rivals:
            return private and surface == "flats" and _is_misread(view[name], mod)
        if not same_surface(
            view[name], rivals[name], lambda n: pictures.get(n) or mod.find(LOOSE, n)
        ):
            return True
        return private and mine.get(name) != theirs.get(name)

    rows = [x.first for x in layer.animations if x.surface == surface]
    rows += [x.off for x in layer.switches if surface == "textures"]
    # A frame that this layer's cycle leaves out stands still for it, and moves for everyone else.
    rows += [
        name for key in layer.runs if key[0] == surface for name in mod.motion.runs.get(key, ())
    ]
    groups = motion.groups(surface)
    done: set[str] = set()
    for name in [*own, *rows]:
        if name not in done:
            names = with_partners([name], groups)
            done.update(names)
            if any(map(clashes, names)):
                links = [link for each in names for link in mine.get(each, ())]
                ordered = dict.fromkeys(
                    n for each in sorted(names) for g in groups.get(each, ()) for n in g
                )
                yield list(ordered) or names, sorted(set(links), key=repr)


def _holding(
    layer: Layer,
    surface: Surface,
    names: Mapping[str, str],
    motion: Motion,
    view: Mapping[str, Resource],
) -> Layer:
    """The layer with its own copy of each of these surfaces, and of the rows that link them."""
    own = layer.of(surface)
    keys = [key for key in motion.animations if key[0] == surface and key[1] in names]
    pairs = [x for x in motion.switches.values() if surface == "textures" and x.off in names]
    return structs.replace(
        layer,
        resources=[*layer.resources, *(view[name] for name in names if name not in own)],
        animations=list(
            dict.fromkeys([*layer.animations, *(motion.animations[key] for key in keys)])
        ),
        switches=list(dict.fromkeys([*layer.switches, *pairs])),
        runs={**layer.runs, **{key: motion.runs[key] for key in keys if key in motion.runs}},
    )


def _refuse(members: Sequence[Resource], layer: Layer, mod: Mod) -> None:
    own = layer.of(members[0].space)
    culprit = next((each for each in members if each.name in own), members[0])
    mod.diagnostics.append(
        error(
            "unrenamable",
            f"{layer.name} has its own {', '.join(each.name for each in members)}",
            culprit.where,
            why=f"{mod.target} knows skies, switches and animations by name, so maps share them",
            fix="set `target: boom`, `exclude` it, or `allow: [unrenamable]` to let the last win",
        )
    )
