"""A lump in one of Doom's own formats, as an image that options can change."""

from wadpipe.convert.image.raster import Paletted
from wadpipe.convert.image.read_image import ImageFile
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import check_size
from wadpipe.formats.sniff import RAW_SHAPES, is_whole_picture, picture_size, signature
from wadpipe.model.options import RAW_TASKS, Spec


class StoredImage(ImageFile, frozen=True, gc=False):
    """Its holes are settled, so no colour of it is a background."""

    mask: Array | None = None
    split: bool = True  # whether its posts break at row 128


def read_stored(data: bytes, spec: Spec, palette: bytes) -> StoredImage | None:
    """None if it is not such a lump."""
    colours = spec.drawn_for or palette
    if spec.task in RAW_TASKS:
        if len(data) not in RAW_SHAPES or signature(data):
            return None
        width, height = RAW_SHAPES[len(data)]
        return StoredImage("lump", Paletted(width, height, data, 0, width, colours))
    if not is_whole_picture(data) or not (size := picture_size(data)):
        return None
    from wadpipe.formats.picture.unpack_posts import unpack_pictures

    check_size(*size)
    [found] = unpack_pictures([data])
    if isinstance(found, FormatError):
        raise found
    grid = found.grid
    raster = Paletted(*size, grid.pixels.tobytes(), 0, size[0], colours)
    return StoredImage("lump", raster, (grid.left, grid.top), mask=grid.mask, split=grid.split)
