"""Store tall pictures so that vanilla can draw them."""

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Grid
from wadpipe.formats.picture.pack_posts import pack_pictures
from wadpipe.formats.picture.unpack_posts import unpack_pictures
from wadpipe.model import rules
from wadpipe.model.resource import Resource, patches_of
from wadpipe.transforms.repair.mender import BeyondRepair, Mender
from wadpipe.transforms.repair.textures import flatten


def repack(mender: Mender, picture: Resource) -> None:
    [found] = unpack_pictures([picture.data])
    if isinstance(found, FormatError):
        raise BeyondRepair(str(found))
    textures = mender.mod.whole("textures").values()
    users = [each for each in textures if picture.name in patches_of(each)]
    grid = structs.replace(found.grid, split=True)
    [packed] = pack_pictures([grid])
    if packed.tall and not users and picture.kind != "patches":  # a wall ignores the offsets
        [packed] = pack_pictures([_without_empty_top(grid)])
    if not packed.tall:
        mender.put(structs.replace(picture, data=packed.lump))
        mender.done(picture, rules.TALL_PICTURE, "stored again in posts that vanilla can draw")
    elif users and picture.kind == "patches":
        for texture in users:
            flatten(mender, texture, rules.TALL_PICTURE)
        own = {key: x for key, x in mender.mod.own(picture.space).items() if x is not picture}
        mender.mod = structs.replace(mender.mod, spaces={**mender.mod.spaces, picture.space: own})
        mender.done(
            picture, rules.TALL_PICTURE, "left out, as its textures have their own parts of it"
        )
    else:
        raise BeyondRepair("it has pixels further down than vanilla's pictures can hold")


def _without_empty_top(grid: Grid) -> Grid:
    if grid.mask is None:
        return grid
    empty = int(grid.mask.any(axis=1).argmax())
    return Grid(grid.pixels[empty:], grid.mask[empty:], grid.left, grid.top - empty)
