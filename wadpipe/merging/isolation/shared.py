"""Rename what a layer brings so that it and the layers before it all keep their pixels.

Patches go first (patches.py), as a texture is its definition and its patches' pixels.
Flats and textures follow (surfaces.py). This is what the two steps share.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.merging.draft import Draft, DraftAnimations, Layer
from wadpipe.merging.equality import same
from wadpipe.merging.inheriting import is_new_definition
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Animations
from wadpipe.model.resource import (
    LOOSE,
    TEXTURE_IMAGES,
    Resource,
    named,
    patches_of,
)


class SharedArt(Struct, frozen=True):
    """The IWAD and the sources without maps: what every map is built over."""

    surfaces: Mapping[Surface, Mapping[str, Resource]]
    animations: Animations
    claimed: frozenset[str]  # patches that its sources use in textures of their own

    @classmethod
    def of(cls, mod: Draft) -> "SharedArt":
        surfaces = {surface: mod.whole(surface) for surface in SURFACES}
        claimed = claimed_patches(mod.own("textures").values(), mod)
        return cls(surfaces, DraftAnimations.of(mod.animations), frozenset(claimed))


class Namer:
    """Gives out names that mean nothing else, in a layer or in the mod so far."""

    def __init__(self, layer: Layer, mod: Draft) -> None:
        self._taken = {each.name for each in layer.resources}
        self._mod = mod

    def name(self, resource: Resource, content: bytes) -> str:
        name = fresh_name(resource.name, content, lambda name: self._is_free(name, resource))
        self._taken.add(name)
        return name

    def _is_free(self, name: str, resource: Resource) -> bool:
        held = (
            self._mod.find(space, name) for space in (LOOSE, TEXTURE_IMAGES, "sprites", *SURFACES)
        )
        # Another source may have had the same thing renamed already, and can share it.
        return name not in self._taken and all(same(x, named(resource, name)) for x in held if x)


def claimed_patches(resources: Iterable[Resource], mod: Draft) -> set[str]:
    """The patches used by those textures that are not the IWAD's definitions."""
    textures = (each for each in resources if each.texture and is_new_definition(each, mod))
    return {name for each in textures for name in patches_of(each)}


def is_misread(resource: Resource, mod: Draft) -> bool:
    """Below Boom, a flat and any other lump of one name are taken for each other."""
    other = LOOSE if resource.kind == "flats" else "flats"
    return not mod.target.namespaces and mod.find(other, resource.name) is not None
