"""Rename what a layer brings so that it and the layers before it all keep their pixels.

Patches go first (private_patches.py), as a texture is its definition and its patches' pixels.
Flats and textures follow (private_surfaces.py). This is what the two steps share.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.targets import Target
from wadpipe.merging.equality import patches_of, same
from wadpipe.merging.inheriting import is_new_definition
from wadpipe.merging.renaming import named
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Layer, Mod, Motion
from wadpipe.model.resource import LOOSE, Resource


class Commons(Struct, frozen=True):
    """The IWAD and the sources without maps: what every map is built over."""

    surfaces: Mapping[Surface, Mapping[str, Resource]]
    motion: Motion
    claimed: frozenset[str]  # patches that its sources use in textures of their own

    @classmethod
    def of(cls, mod: Mod) -> "Commons":
        surfaces = {surface: mod.whole(surface) for surface in SURFACES}
        claimed = claimed_patches(mod.own("textures").values(), mod)
        return cls(surfaces, mod.motion.copy(), frozenset(claimed))


class Namer:
    """Gives out names that mean nothing else, in a layer or in the mod so far."""

    def __init__(self, layer: Layer, mod: Mod) -> None:
        self._taken = {each.name for each in layer.resources}
        self._mod = mod

    def name(self, resource: Resource, content: bytes) -> str:
        name = fresh_name(resource.name, content, lambda name: self._is_free(name, resource))
        self._taken.add(name)
        return name

    def _is_free(self, name: str, resource: Resource) -> bool:
        held = (self._mod.find(space, name) for space in (LOOSE, "TX_", "sprites", *SURFACES))
        # Another source may have had the same thing renamed already, and can share it.
        return name not in self._taken and all(same(x, named(resource, name)) for x in held if x)


def claimed_patches(resources: Iterable[Resource], mod: Mod) -> set[str]:
    """The patches used by those textures that are not the IWAD's definitions."""
    textures = (each for each in resources if each.texture and is_new_definition(each, mod))
    return {name for each in textures for name in patches_of(each)}


def is_misread(resource: Resource, mod: Mod) -> bool:
    """Below Boom, a flat and any other lump of one name are taken for each other."""
    other = LOOSE if resource.kind == "flats" else "flats"
    return mod.target < Target.BOOM and mod.find(other, resource.name) is not None
