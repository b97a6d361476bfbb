"""DMXGUS and DMXGUSC: which patch files a Gravis Ultrasound card loads."""

from typing import Self

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError

_INSTRUMENTS = 256


class GusPatch(Struct, frozen=True, gc=False):
    instrument: int  # a General MIDI program, or 128 + a drum's note
    substitutes: tuple[int, int, int, int]  # what plays it with 256, 512, 768 and 1024 KB
    file: str


class Dmxgus(Struct, frozen=True):
    """Text: six comma-separated fields a line, and `#` comments, which are not kept."""

    patches: tuple[GusPatch, ...]  # in the lump's order, which matters to DOS Doom

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) > limits.MAX_TEXT_BYTES:
            raise LimitError(f"it has {len(lump):,} bytes of text")
        lines = enumerate(lump.rstrip(b"\0\x1a").splitlines(), 1)
        texts = [(number, line.partition(b"#")[0].strip()) for number, line in lines]
        patches = tuple(_patch(number, text) for number, text in texts if text)
        if not patches:
            raise FormatError("it lists no instruments")
        return cls(patches)

    def encode(self) -> bytes:
        rows = [(patch.instrument, *patch.substitutes, patch.file) for patch in self.patches]
        text = "".join(", ".join(map(str, row)) + "\r\n" for row in rows)
        lump = text.encode("latin-1", "replace")
        if self.decode(lump) != self:
            raise FormatError("a patch's file name cannot be written in this format")
        return lump


def _patch(line: int, text: bytes) -> GusPatch:
    *words, file = (field.strip() for field in text.split(b","))
    if len(words) != 5 or not file:
        raise FormatError(f"line {line} needs five numbers and a file name, with commas between")
    for word in words:
        if not (word.isdigit() and len(word) < 9 and int(word) < _INSTRUMENTS):
            found = word[:20].decode("latin-1")
            raise FormatError(f"line {line} has {found!r}, not an instrument from 0 to 255")
    instrument, small, medium, large, full = map(int, words)
    return GusPatch(instrument, (small, medium, large, full), file.decode("latin-1"))
