"""DS lumps: digital sound effects."""

import struct
from typing import Self

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError

HEADER = struct.Struct("<HHI")
MAX_RATE = 0xFFFF
PAD = 16  # samples at each end that the engine skips
MIN_SAMPLES = 49  # pads included; a shorter sound is not played (CacheSFX)
SILENCE = b"\x80"


class Sound(Struct, frozen=True):
    """Little-endian: u16 format (3) | u16 rate | u32 count | count unsigned 8-bit samples."""

    rate: int
    samples: bytes  # as stored, with the pads if it has them

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) < HEADER.size or not lump.startswith(b"\x03\x00"):
            raise FormatError("expected an 8-byte sound header starting 03 00")
        _, rate, count = HEADER.unpack_from(lump)
        if count > (found := len(lump) - HEADER.size):
            raise FormatError(f"the header promises {count:,} samples, but {found:,} follow")
        return cls(rate, lump[HEADER.size : HEADER.size + count])

    def encode(self) -> bytes:
        if not 0 <= self.rate <= MAX_RATE:
            raise FormatError(f"a sound's rate is at most {MAX_RATE:,} Hz, not {self.rate:,}")
        return HEADER.pack(3, self.rate, len(self.samples)) + self.samples

    @classmethod
    def pad(cls, rate: int, audio: bytes) -> Self:
        """A sound that plays all of `audio`, however brief."""
        audio = audio.ljust(MIN_SAMPLES - 2 * PAD, SILENCE)
        return cls(rate, audio[:1] * PAD + audio + audio[-1:] * PAD)

    @property
    def padded(self) -> bool:
        """Whether the ends are pads, as `pad` writes them. Many tools put real samples there."""
        head, tail = self.samples[: PAD + 1], self.samples[-PAD - 1 :]
        return len(self.samples) >= MIN_SAMPLES and len(set(head)) == len(set(tail)) == 1

    @property
    def audio(self) -> bytes:
        """The samples without the pads, if it has any."""
        return self.samples[PAD:-PAD] if self.padded else self.samples


def check_length(samples: int) -> None:
    if samples > limits.MAX_SOUND_SAMPLES:
        raise LimitError(f"it comes to over {limits.MAX_SOUND_SAMPLES:,} samples")
