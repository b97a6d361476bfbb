"""As much of MP3's framing as it takes to have all of a file decoded."""

from wadpipe.formats.audio.wave import require_whole
from wadpipe.formats.errors import FormatError

_MPEG1, _LAYER3, _MONO = 3, 1, 3
_RATES = (44100, 48000, 32000)  # MPEG-2 halves them, and MPEG-2.5 halves them again
_SMALLEST_FRAME = 24


def after_id3(data: bytes) -> int:
    if not data.startswith(b"ID3"):
        return 0
    return 10 + sum((byte & 0x7F) << 7 * n for n, byte in enumerate(reversed(data[6:10])))


def is_frame(head: bytes) -> bool:
    """Sync bits, layer II or III, and a legal version, bit rate and sample rate."""
    if len(head) < 4 or head[0] != 0xFF or head[1] < 0xE0:
        return False
    version, layer = head[1] >> 3 & 3, head[1] >> 1 & 3
    return version != 1 and layer in (1, 2) and head[2] < 0xF0 and head[2] & 0x0C != 0x0C


def _locate(data: bytes) -> tuple[int, int]:
    """Where the first frame is, and the Xing or Info tag inside it (or -1)."""
    start = data.find(b"\xff", after_id3(data))
    if start < 0 or len(data) - start < 64:
        raise FormatError("this MP3 ends before its first frame")
    return start, max(data.find(mark, start, start + 42) for mark in (b"Xing", b"Info"))


def check_mp3(data: bytes) -> None:
    """An MP3 knows its length only if the encoder wrote a tag for it, as nearly all do."""
    _, tag = _locate(data)
    if tag >= 0 and (flags := data[tag + 7]) & 2:
        at = tag + (12 if flags & 1 else 8)
        # Encoders differ on whether ID3 tags count, so all of the file is allowed to.
        require_whole(int.from_bytes(data[at : at + 4]), len(data))


def with_length(data: bytes) -> bytes:
    """The file with a length tag, if it had none, that promises no less than it holds.

    Without one, libsndfile guesses the length from the first frame's bit rate and stops there.
    """
    start, tag = _locate(data)
    head = data[start : start + 4]
    if tag >= 0 or not is_frame(head) or head[1] >> 1 & 3 != _LAYER3:
        return data
    version, mono = head[1] >> 3 & 3, head[3] >> 6 == _MONO
    rate = _RATES[head[2] >> 2 & 3] >> {_MPEG1: 0, 2: 1, 0: 2}[version]
    # Bit rate 9 is 128 kbit/s in MPEG-1 and 80 in the others, whose frames are half as long.
    if version == _MPEG1:
        size, side_info = 144 * 128_000 // rate, 17 if mono else 32
    else:
        size, side_info = 72 * 80_000 // rate, 9 if mono else 17
    frame = bytes([0xFF, head[1] | 1, 0x90 | head[2] & 0x0C, head[3]]) + bytes(side_info)
    frame += b"Xing\0\0\0\1" + (len(data) // _SMALLEST_FRAME).to_bytes(4)
    return frame.ljust(size, b"\0") + data[start:]
