"""PLAYPAL: the game's colours, and their tinted copies for pain, pickups and the suit."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from wadpipe.engine.palette import DOOM_TINTS, Tint
from wadpipe.formats.errors import FormatError

PALETTE_BYTES = 768


class Playpal(Struct, frozen=True):
    """Palettes of 256 RGB colours: 14 in Doom, 28 in Hexen. Art is drawn in the first."""

    palettes: tuple[bytes, ...]

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if not lump or len(lump) % PALETTE_BYTES:
            raise FormatError(f"palettes take {PALETTE_BYTES} bytes each, but it has {len(lump):,}")
        starts = range(0, len(lump), PALETTE_BYTES)
        return cls(tuple(lump[at : at + PALETTE_BYTES] for at in starts))

    def encode(self) -> bytes:
        if {len(palette) for palette in self.palettes} != {PALETTE_BYTES}:
            raise FormatError(f"a PLAYPAL needs palettes of {PALETTE_BYTES} bytes each")
        return b"".join(self.palettes)

    @classmethod
    def from_colours(cls, colours: bytes, tints: Sequence[Tint] = DOOM_TINTS) -> Self:
        """All of a game's palettes, from the first: Doom's 14 by default."""
        return cls((colours, *(_tinted(colours, *tint) for tint in tints)))


def _tinted(colours: bytes, towards: tuple[int, int, int], step: int, steps: int) -> bytes:
    # The fraction is dropped towards zero, as it is in the original game's palettes.
    return bytes(
        value + int((towards[at % 3] - value) * step / steps) for at, value in enumerate(colours)
    )
