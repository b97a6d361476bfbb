"""ENDOOM: the DOS text screen shown when the game ends."""

from typing import Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError

COLUMNS, ROWS = 80, 25
ENDOOM_BYTES = 2 * COLUMNS * ROWS


class Endoom(Struct, frozen=True):
    """80 x 25 cells in reading order, each stored as a character and then its attribute."""

    characters: bytes  # code page 437
    attributes: bytes  # bits 0-3 the text's colour, 4-6 the background's, 7 blink

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) != ENDOOM_BYTES:
            raise FormatError(f"a text screen has {ENDOOM_BYTES:,} bytes, not {len(lump):,}")
        return cls(lump[0::2], lump[1::2])

    def encode(self) -> bytes:
        if not len(self.characters) == len(self.attributes) == COLUMNS * ROWS:
            raise FormatError(f"a text screen has {COLUMNS * ROWS:,} characters and attributes")
        lump = bytearray(ENDOOM_BYTES)
        lump[0::2], lump[1::2] = self.characters, self.attributes
        return bytes(lump)
