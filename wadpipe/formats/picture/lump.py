"""Doom's picture format, used by sprites, wall patches and menu graphics."""

import struct
from typing import Self

from msgspec import Struct, structs

from wadpipe.formats.errors import FormatError

HEADER = struct.Struct("<4h")  # width, height, left offset, top offset
END = 255  # in place of a post's start row, it ends the column
LAST_START = 254
WRAP = 128  # vanilla's column drawer starts a longer post again from its top


def first_post(lump: bytes, column: int) -> tuple[int, bytes]:
    """Its start row and pixels, or `END` and none. A glance, for when NumPy is not worth it."""
    at = int.from_bytes(lump[HEADER.size + 4 * column : HEADER.size + 4 * column + 4], "little")
    if at + 1 >= len(lump) or lump[at] == END:
        return END, b""
    return lump[at], lump[at + 3 : at + 3 + lump[at + 1]]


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
        from wadpipe.formats.picture.grid import Grid
        from wadpipe.formats.picture.pack_posts import pack_pictures

        return pack_pictures([Grid.of(self, split)])[0].lump

    def mirrored(self) -> Self:
        """Flipped left to right. The offsets stay, as they do when the engine flips a sprite."""
        starts = range(0, self.width * self.height, self.width)

        def flip(rows: bytes) -> bytes:
            return b"".join([rows[at : at + self.width][::-1] for at in starts])

        return structs.replace(self, pixels=flip(self.pixels), mask=flip(self.mask))
