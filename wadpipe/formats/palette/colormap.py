"""COLORMAP: what each palette index becomes in each level of light."""

from typing import Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError

LIGHT_LEVELS = 32
TABLES = 34
TABLE_BYTES = 256


class Colormap(Struct, frozen=True):
    """Tables of 256 indices: 32 from bright to dark, invulnerability, and one that is unused."""

    tables: tuple[bytes, ...]

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        # Some tools leave out the unused table, and Hexen has no use for the one before it.
        if len(lump) % TABLE_BYTES or len(lump) < LIGHT_LEVELS * TABLE_BYTES:
            raise FormatError(
                f"a colormap is {TABLES} tables of {TABLE_BYTES} bytes, but it has {len(lump):,}"
            )
        return cls(tuple(lump[at : at + TABLE_BYTES] for at in range(0, len(lump), TABLE_BYTES)))

    def encode(self) -> bytes:
        if len(self.tables) < LIGHT_LEVELS or set(map(len, self.tables)) != {TABLE_BYTES}:
            raise FormatError(f"a colormap needs {LIGHT_LEVELS} or more tables of {TABLE_BYTES}")
        return b"".join(self.tables)
