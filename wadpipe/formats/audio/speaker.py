"""DP lumps: PC speaker sound effects, and the text that spells them."""

import re
import struct
from typing import Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.text import decode_text

HEADER = struct.Struct("<HH")
MAX_TONES = 0xFFFF
HIGHEST_TONE = 127
TONES_PER_SECOND = 140
_MAX_TEXT_BYTES = 2**22  # 64 for each tone


class SpeakerSound(Struct, frozen=True):
    """Little-endian: u16 format (0) | u16 count | count tones, of 1/140 s each. 0 is a rest."""

    tones: bytes

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) < HEADER.size or not lump.startswith(b"\0\0"):
            raise FormatError("expected a 4-byte PC speaker header starting 00 00")
        _, count = HEADER.unpack_from(lump)
        if count > (found := len(lump) - HEADER.size):
            raise FormatError(f"the header promises {count:,} tones, but {found:,} follow")
        return cls(lump[HEADER.size : HEADER.size + count])

    def encode(self) -> bytes:
        if len(self.tones) > MAX_TONES:
            raise LimitError(f"it has {len(self.tones):,} tones, and a lump holds {MAX_TONES:,}")
        return HEADER.pack(0, len(self.tones)) + self.tones


def parse_tones(data: bytes) -> SpeakerSound:
    """Read one number a line. `#` and `;` start comments."""
    if len(data) > _MAX_TEXT_BYTES:
        raise LimitError(f"it has {len(data):,} bytes, and the limit is {_MAX_TEXT_BYTES:,}")
    text = re.sub(r"[#;].*", "", decode_text(data))
    words = text.split()
    if wrong := {word for word in set(words) if not _is_tone(word)}:
        first = next(found for found in re.finditer(r"\S+", text) if found[0] in wrong)
        number = text.count("\n", 0, first.start()) + 1
        raise FormatError(f"line {number} has {first[0][:20]!r}, not a tone from 0 to 255")
    if len(words) > MAX_TONES:
        raise LimitError(f"it has more than the {MAX_TONES:,} tones that a lump holds")
    return SpeakerSound(bytes(map(int, words)))


def _is_tone(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 9 and int(word) < 256
