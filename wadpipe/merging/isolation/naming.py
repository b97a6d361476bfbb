"""Rename what a layer brings so that it and the layers before it all keep their pixels.

Patches go first (patches.py), as a texture is its definition and its patches' pixels.
Flats and textures follow (surfaces.py). This is what the two steps share.
"""

from wadpipe.engine.animations import SURFACES
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.equality import same
from wadpipe.model.fresh import fresh_name
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource, named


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
        spaces = (LOOSE, TEXTURE_IMAGES, "sprites", *SURFACES)
        held = (self._mod.find(space, name) for space in spaces)
        # Another source may have had the same thing renamed already, and can share it.
        return name not in self._taken and all(same(x, named(resource, name)) for x in held if x)


def is_misread(resource: Resource, mod: Draft) -> bool:
    """Below Boom, a flat and any other lump of one name are taken for each other."""
    other = LOOSE if resource.kind == "flats" else "flats"
    return not mod.target.namespaces and mod.find(other, resource.name) is not None
