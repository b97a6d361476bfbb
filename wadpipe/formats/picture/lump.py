"""Doom's picture format, used by sprites, wall patches and menu graphics."""

from typing import TYPE_CHECKING, Self

from msgspec import Struct, structs

from wadpipe.formats.errors import FormatError

if TYPE_CHECKING:
    from wadpipe.formats.picture.grid import Grid


class Picture(Struct, frozen=True, gc=False):
    """A picture as rows. Every palette index is a colour: only the mask makes holes."""

    width: int
    height: int
    left: int
    top: int
    pixels: bytes  # palette indices, row by row; 0 in the holes of a decoded picture
    mask: bytes  # 1 where opaque, 0 in holes

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        """Read a lump, tall patches included. `unpack_pictures` is far quicker for many."""
        from wadpipe.formats.picture.unpack_posts import unpack_pictures

        [found] = unpack_pictures([lump])
        if isinstance(found, FormatError):
            raise found
        grid = found.grid
        height, width = grid.pixels.shape
        mask = b"\1" * (width * height) if grid.mask is None else grid.mask.copy().tobytes()
        return cls(width, height, grid.left, grid.top, grid.pixels.copy().tobytes(), mask)

    def encode(self, split: bool = True) -> bytes:
        """Write a lump. With `split`, no post is longer than the 128 rows that vanilla draws."""
        from wadpipe.formats.picture.pack_posts import pack_pictures

        return pack_pictures([self.grid(split)])[0].lump

    def grid(self, split: bool = True) -> "Grid":
        import numpy as np

        from wadpipe.formats.picture.grid import Grid

        height, width = shape = self.height, self.width
        if min(shape) < 1 or not len(self.pixels) == len(self.mask) == width * height:
            raise FormatError(f"the pixels and the mask do not make a {width} x {height} picture")
        pixels = np.frombuffer(self.pixels, np.uint8).reshape(shape)
        mask = np.frombuffer(self.mask, np.uint8).reshape(shape) != 0 if 0 in self.mask else None
        return Grid(pixels, mask, self.left, self.top, split)

    def mirrored(self) -> Self:
        """Flipped left to right. The offsets stay, as they do when the engine flips a sprite."""
        starts = range(0, self.width * self.height, self.width)

        def flip(rows: bytes) -> bytes:
            return b"".join([rows[at : at + self.width][::-1] for at in starts])

        return structs.replace(self, pixels=flip(self.pixels), mask=flip(self.mask))
