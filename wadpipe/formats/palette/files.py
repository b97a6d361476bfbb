"""Paint programs' palette files: raw, JASC, GIMP and RIFF. Each holds 256 colours here."""

import struct

from wadpipe.engine import limits
from wadpipe.formats.audio.wave import chunks
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.text import decode_text

_JASC, _GIMP = "JASC-PAL", "GIMP Palette"
_RGB = struct.Struct("3B")
_ACT_BYTES = PALETTE_BYTES + 4  # Photoshop appends a count and a transparent index


def _is_riff(data: bytes) -> bool:
    return data.startswith(b"RIFF") and data.startswith(b"PAL ", 8)


def is_labelled(data: bytes) -> bool:
    """Whether the file itself says that it is a palette."""
    return _is_riff(data) or decode_text(data).lstrip().startswith((_JASC, _GIMP))


def decode_labelled(data: bytes) -> bytes:
    colours = _riff_colours(data) if _is_riff(data) else _text_colours(data)
    if len(colours) != PALETTE_BYTES:
        raise FormatError(f"it has {len(colours) // 3:,} colours, and Doom needs exactly 256")
    return colours


def _text_colours(data: bytes) -> bytes:
    if len(data) > limits.MAX_TEXT_BYTES:
        raise LimitError(f"it has {len(data):,} bytes of text, for 256 colours")
    lines = list(enumerate(decode_text(data).split("\n"), 1))
    lines = [(n, text) for n, line in lines if (text := line.strip()) and text[0] != "#"]
    if lines and lines[0][1] == _JASC:
        rows = lines[3:]  # after a version and a count
    else:
        rows = [x for x in lines[1:] if not x[1].startswith(("Name:", "Columns:", "Channels:"))]
    return b"".join(_colour(number, line) for number, line in rows)


def _riff_colours(data: bytes) -> bytes:
    for name, start, size in chunks(data):
        if name == b"data":
            entries = bytearray(data[start + 4 : start + size])
            del entries[3::4]  # flags
            return bytes(entries)
    raise FormatError("this RIFF palette ends before its 'data' chunk")


def _colour(number: int, line: str) -> bytes:
    words = line.split()[:3]
    if len(words) == 3 and all(x.isdecimal() and len(x) < 4 and int(x) < 256 for x in words):
        return bytes(map(int, words))
    raise FormatError(f"line {number} has {line[:30]!r}, not three numbers from 0 to 255")


def decode_raw(data: bytes, *, vga: bool = False) -> bytes:
    """The first palette of bare RGB bytes. `vga` allows a lone one to be in DOS's 6 bits."""
    if not data:
        raise FormatError("the file is empty")
    if len(data) % PALETTE_BYTES and len(data) != _ACT_BYTES:
        raise FormatError(
            f"it is not a JASC or GIMP palette or an image, and its {len(data):,} bytes "
            f"are not a multiple of a raw palette's {PALETTE_BYTES}"
        )
    if vga and len(data) == PALETTE_BYTES and max(data) < 64:
        return bytes(value << 2 | value >> 4 for value in data)
    return data[:PALETTE_BYTES]


def encode_jasc(colours: bytes) -> bytes:
    rows = [f"{red} {green} {blue}" for red, green, blue in _RGB.iter_unpack(colours)]
    return "\r\n".join([_JASC, "0100", "256", *rows, ""]).encode()


def encode_gimp(colours: bytes) -> bytes:
    rows = [
        f"{r:3} {g:3} {b:3}\tIndex {n}" for n, (r, g, b) in enumerate(_RGB.iter_unpack(colours))
    ]
    return "\n".join([_GIMP, "Name: PLAYPAL", "Columns: 16", "#", *rows, ""]).encode()
