"""Pictures, flats, PNGs and composed textures as one kind of value."""

import io
import warnings
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterable

import numpy as np
from msgspec import Struct

from wadpipe.convert.image.raster import OPAQUE, Direct, colour_codes, rgba
from wadpipe.convert.image.read_image import read_image
from wadpipe.convert.image.read_png import png_raster
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.grid import Array, Grid
from wadpipe.formats.picture.png import read_png, write_png
from wadpipe.formats.picture.unpack_posts import unpack_pictures
from wadpipe.formats.sniff import image_format, picture_header, raw_shape
from wadpipe.formats.textures import Texture
from wadpipe.loaded.images import image_size
from wadpipe.model.resource import Resource

HOLE = -1
_RGBA = np.dtype("<u4")
_KEPT_BYTES = 48 * 2**20  # of decoded pictures: room for all of an IWAD's


class Bitmap(Struct, frozen=True):
    """Either palette indices with HOLE for holes, or one RGBA number a pixel with 0 for holes."""

    pixels: Array
    palette: Array | None = None  # for indices: 256 RGBA numbers, then the hole's
    offset: tuple[int, int] = (0, 0)
    exact: bool = True  # False if the lump says more than these pixels do
    split: bool | None = None  # for Doom's format, whether no post is over 128 rows

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def colours(self) -> Array:
        return self.pixels if self.palette is None else self.palette[self.pixels]

    def unlike(self, other: "Bitmap") -> Array:
        """Where two bitmaps of one size differ. Equal colours at two indices are not the same."""
        indexed = self.palette is not None and other.palette is not None
        mask: Array = self.pixels != other.pixels if indexed else self.colours() != other.colours()
        return mask

    def png(self) -> bytes:
        """A PNG with only the colours that it uses, as a page may hold thousands."""
        if self.palette is None:
            return _png(self.size, np.ascontiguousarray(self.pixels).view(np.uint8), None, b"")
        used = np.zeros(len(self.palette), np.bool_)
        used[self.pixels] = True
        if used.all():  # 256 colours and holes too
            return Bitmap(self.colours()).png()
        # Counted from the end, so that the hole is first and the transparency chunk short.
        numbers = (used[::-1].cumsum()[::-1] - 1).astype(np.uint8)
        colours = self.palette[used][::-1].copy().view(np.uint8).reshape(-1, 4)[:, :3]
        return _png(self.size, numbers[self.pixels], colours.tobytes(), bytes(int(used[HOLE])))


def _png(size: tuple[int, int], rows: Array, colours: bytes | None, alphas: bytes) -> bytes:
    filtered = np.zeros((len(rows), 1 + rows.shape[1]), np.uint8)  # each row's filter is "none"
    filtered[:, 1:] = rows
    return write_png(size, zlib.compress(filtered.data, 4), colours, alphas)


def rgba_palette(palette: bytes) -> Array:
    table = np.zeros((257, 4), np.uint8)
    table[:256, :3] = np.frombuffer(palette, np.uint8).reshape(256, 3)
    table[:256, 3] = 255
    return table.view(_RGBA).ravel()


def check_pixels(width: int, height: int) -> None:
    """Raise FormatError for a size that cannot be drawn."""
    if width < 1 or height < 1:
        raise FormatError(f"its size is {width} x {height}")
    if width * height > limits.MAX_IMAGE_PIXELS:
        raise LimitError(f"{width} x {height} is over {limits.MAX_IMAGE_PIXELS:,} pixels")


class Painter:
    """Draws one WAD's art, and keeps the latest pictures. Its methods raise FormatError."""

    def __init__(self, find: Callable[[str], bytes | None], palette: bytes, size: int) -> None:
        """`find` gives a patch's lump by its name, and `size` is the WAD's in bytes."""
        self._find = find
        self.palette = rgba_palette(palette)
        self._kept: OrderedDict[bytes, Bitmap] = OrderedDict()
        self._kept_bytes = 0
        self._faults: dict[bytes, str] = {}  # not the exceptions, whose frames hold pixels
        # A few bytes can describe a vast picture, so the work allowed follows the WAD's size.
        self._budget = limits.EXPANSION_FLOOR + limits.MAX_EXPANSION * size

    def prepare(self, lumps: Iterable[bytes]) -> None:
        """Decode as many pictures as can be kept, which is far quicker than one by one."""
        batch, room = [], _KEPT_BYTES - self._kept_bytes
        for data in dict.fromkeys(lumps):
            if image_format(data):
                continue  # a large BMP or DDS can pass for a picture's header
            if (header := picture_header(data)) and 2 * header.width * header.height <= room:
                room -= 2 * header.width * header.height
                batch.append(data)
        for data, found in zip(batch, unpack_pictures(batch), strict=True):
            if not isinstance(found, FormatError) and data not in self._kept:
                self._keep(data, self._of(found.grid))

    def draw(self, resource: Resource) -> Bitmap:
        if shape := raw_shape(resource.kind, resource.name, resource.data):
            rows = np.frombuffer(resource.data, np.uint8).reshape(shape[::-1])
            return self._of(Grid(rows))
        if resource.kind == "flats" and not image_format(resource.data):
            raise FormatError(f"{len(resource.data):,} bytes is not the size of a flat")
        if kept := self._kept.get(resource.data):
            self._spend(*kept.size)  # any number of entries may share it
        return self._picture(resource.data)

    def compose(self, texture: Texture) -> tuple[Bitmap, list[str]]:
        """A texture, and the patches left out of it because they are absent or damaged."""
        self._spend(texture.width, texture.height)
        canvas = Bitmap(np.full((texture.height, texture.width), HOLE, np.int16), self.palette)
        missing, exact = {}, True
        for place in texture.patches:
            try:
                patch = self._picture(self._find(place.patch) or b"")
            except LimitError:
                raise
            except FormatError:
                missing[place.patch] = exact = False
                continue
            exact &= patch.exact
            if patch.palette is None:
                canvas = Bitmap(canvas.colours())
            target = canvas.pixels[max(place.y, 0) :, max(place.x, 0) :]
            source = patch.pixels[max(-place.y, 0) :, max(-place.x, 0) :]
            height, width = map(min, target.shape, source.shape)
            if width and height:
                self._spend(width, height)
                part = Bitmap(source[:height, :width], patch.palette)
                paint, hole = (part.colours(), 0) if canvas.palette is None else (part.pixels, HOLE)
                np.copyto(target[:height, :width], paint, where=paint != hole)
        return Bitmap(canvas.pixels, canvas.palette, exact=exact), list(missing)

    def _picture(self, data: bytes) -> Bitmap:
        if data in self._faults:
            raise FormatError(self._faults[data])
        if data not in self._kept:
            try:
                readers = {None: self._posts, "png": self._png, "jpeg": self._jpeg}
                self._keep(data, readers.get(image_format(data), self._image)(data))
            except FormatError as cause:
                if not isinstance(cause, LimitError):
                    self._faults[data] = str(cause)
                raise
        self._kept.move_to_end(data)
        return self._kept[data]

    def _keep(self, data: bytes, bitmap: Bitmap) -> None:
        self._kept_bytes += bitmap.pixels.nbytes
        while self._kept and self._kept_bytes > _KEPT_BYTES:
            self._kept_bytes -= self._kept.popitem(last=False)[1].pixels.nbytes
        self._kept[data] = bitmap

    def _posts(self, data: bytes) -> Bitmap:
        if not (header := picture_header(data)):
            raise FormatError("it has no picture header")
        self._spend(header.width, header.height)
        [found] = unpack_pictures([data])
        if isinstance(found, FormatError):
            raise type(found)(*found.args)  # `found` would tie this frame into a cycle
        return self._of(found.grid)

    def _spend(self, width: int, height: int) -> None:
        check_pixels(width, height)
        if width * height > self._budget:
            raise LimitError("this WAD's pictures have too many pixels to draw them all")
        self._budget -= width * height

    def _of(self, grid: Grid) -> Bitmap:
        indices = grid.pixels.astype(np.int16, order="C")
        if grid.mask is not None:
            indices[~grid.mask] = HOLE
        return Bitmap(indices, self.palette, (grid.left, grid.top), split=grid.split)

    def _png(self, data: bytes) -> Bitmap:
        png = read_png(data)
        self._spend(png.width, png.height)
        image = png_raster(png)
        # The low half of 16-bit samples is lost, and alPh makes ZDoom read shades as alpha.
        exact = png.depth <= 8 and not png.animated and b"alPh" not in data
        offset = png.offset or (0, 0)
        if isinstance(image, Direct):
            return Bitmap(_without_unseen(image.pixels), None, offset, exact)
        alphas = np.frombuffer(image.alphas.ljust(256, b"\xff"), np.uint8).astype(_RGBA)
        table = colour_codes(image.colours.ljust(768, b"\0")) | alphas << 24
        colours = _without_unseen(table)[image.rows()]
        indices = np.where(colours, image.rows().astype(np.int16), np.int16(HOLE))
        if image.chosen and np.array_equal(self.palette[indices], colours):
            return Bitmap(indices, self.palette, offset, exact)
        return Bitmap(colours, None, offset, exact)

    def _image(self, data: bytes) -> Bitmap:
        """Any other file that a build reads. It may hold more, such as frames or mipmaps."""
        self._spend(*image_size(data))
        return Bitmap(_without_unseen(rgba(read_image(data).raster)), exact=False)

    def _jpeg(self, data: bytes) -> Bitmap:
        """As stored. Importing turns a camera's picture upright, but ports do not."""
        from PIL import Image

        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(io.BytesIO(data), formats=("JPEG",))
                self._spend(*image.size)
                return Bitmap(np.array(image.convert("RGBA")).view(_RGBA)[..., 0])
        except FormatError:
            raise
        except Exception:  # Pillow's decoders raise a dozen kinds
            raise FormatError("the image is damaged or cut short") from None


def _without_unseen(colours: Array) -> Array:
    """Every wholly transparent pixel is the same hole, whatever colour it hides."""
    return np.where(colours & OPAQUE, colours, _RGBA.type(0))
