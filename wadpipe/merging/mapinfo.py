"""A layer's UMAPINFO, as something to edit."""

from msgspec import structs

from wadpipe.formats.scripts.umapinfo import Umapinfo, decode_umapinfo, encode_umapinfo
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Origin
from wadpipe.model.mod import Layer
from wadpipe.model.resource import LOOSE, Resource


def umapinfo_of(layer: Layer) -> Umapinfo:
    lump = layer.of(LOOSE).get("UMAPINFO")
    return read_lump(lump, decode_umapinfo) if lump else {}


def edit_umapinfo(layer: Layer, maps: Umapinfo) -> Layer:
    """The layer with these entries. If they are the same, its comments and layout survive."""
    if maps == umapinfo_of(layer):
        return layer
    old = layer.of(LOOSE).get("UMAPINFO")
    origin = old.origin if old else Origin(layer.name)
    new = Resource("lumps", "UMAPINFO", encode_umapinfo(maps), origin)
    resources = [new if each is old else each for each in layer.resources]
    return structs.replace(layer, resources=resources if old else [*resources, new])
