"""Notice an audio file that is cut short, and have all of a whole one decoded.

libsndfile reads the containers. This is only what it gets wrong without a word: it plays as much
of a cut file as it finds, and stops early in one whose header gives no length.

A cut cannot be noticed in a file that does not record its length: a streamed WAV, an MP3 with no
Xing or Info tag, or an Ogg that ends exactly between two pages. Nor is it looked for in old
samplers' and laboratories' formats, such as AVR and NIST.
"""

import re
from itertools import islice

from wadpipe.formats.audio.wave import chunks
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import after_id3, audio_format, is_mp3_frame

# A program that writes to a pipe cannot go back to fill in a size. It leaves 0, or a number near
# the top of the signed or unsigned range.
_UNKNOWN_SIZE = 0x7F000000
_MPEG1, _LAYER3, _MONO = 3, 1, 3
_RATES = (44100, 48000, 32000)  # MPEG-2 halves them, and MPEG-2.5 halves them again
_SMALLEST_FRAME = 24
_SYNC = re.compile(rb"\xff(?=[\xe0-\xfe])")
_MOST_FALSE_STARTS = 1000
_VOC_HEADER, _MOST_VOC_BLOCKS = 26, 2**18
# Funktracker, old Liquid Tracker, and SoundFX with 15 or 30 samples.
_WEAK_MODULE_MARKS = ((0, b"Funk"), (0, b"NO\0\0"), (60, b"SONG"), (124, b"SONG"), (124, b"SO31"))


def describe(data: bytes) -> str:
    """What to tell someone whose file is not the audio that its place or name says."""
    if not data:
        return "the file is empty"
    if found := audio_format(data):
        return f"it holds {found.upper() if len(found) <= 4 else found} data"
    return f"no known format starts with {data[:8]!r}"


def recording_format(data: bytes) -> str | None:
    """As `audio_format`, and also by marks that are too weak for data that may be anything."""
    if found := audio_format(data):
        return found
    if data.startswith(bytes(4)) and is_mp3_frame(data.lstrip(b"\0")[:4]):
        return "mp3"  # behind padding that no tag accounts for
    if any(data.startswith(mark, at) for at, mark in _WEAK_MODULE_MARKS) and b"\0" in data:
        return "module"
    return None


def require_whole(promised: int, found: int) -> None:
    if promised > found:
        raise FormatError(
            f"it is cut short: the header promises {promised:,} bytes, but {max(found, 0):,} follow"
        )


def check_whole(data: bytes, kind: str) -> None:
    """Raise FormatError for a file that ends too soon, where libsndfile would not notice."""
    match kind:
        case "voc":
            _check_voc(data)
        case "ogg":
            _check_ogg(data)
        case "mp3":
            _check_mp3(data)


def whole_wav(data: bytes) -> bytes:
    """The WAV, with its length filled in if it was streamed."""
    for name, start, size in chunks(data):
        if name != b"data":
            continue
        rest = len(data) - start
        if size >= _UNKNOWN_SIZE or (size == 0 and rest and not _is_chunk(data, start)):
            whole, samples = (x.to_bytes(4, "little") for x in (len(data) - 8, rest))
            view = memoryview(data)
            return b"".join((b"RIFF", whole, view[8 : start - 4], samples, view[start:]))
        require_whole(size, rest)
        return data
    raise FormatError("this WAV ends before its 'data' chunk")


def _is_chunk(data: bytes, at: int) -> bool:
    """Whether metadata, rather than samples, starts here."""
    name, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
    return name.rstrip().isalnum() and at + 8 + size <= len(data)


def _check_voc(data: bytes) -> None:
    at = max(int.from_bytes(data[20:22], "little"), _VOC_HEADER)
    require_whole(at + 1, len(data))
    for _ in range(_MOST_VOC_BLOCKS):
        if at >= len(data) or not data[at]:
            break
        at += 4 + int.from_bytes(data[at + 1 : at + 4], "little")
    require_whole(at, len(data))


def _check_ogg(data: bytes) -> None:
    at, closed = 0, False
    while data.startswith(b"OggS", at) and at + 27 <= len(data):
        closed = bool(data[at + 5] & 4)
        table = data[at + 26]
        at += 27 + table + sum(data[at + 27 : at + 27 + table])
    # Some encoders never flag the last page, but then the file ends exactly where it does.
    if at > len(data) or not (closed or at == len(data)):
        raise FormatError(f"its Ogg pages break off at byte {min(at, len(data)):,}")


def _locate_mp3(data: bytes) -> tuple[int, int]:
    """Where the first frame is, and the Xing or Info tag inside it (or -1)."""
    start = 0
    while data.startswith(b"ID3", start):  # each tagger may add its own
        start += after_id3(data[start : start + 10])
    marks = islice(_SYNC.finditer(data, start), _MOST_FALSE_STARTS)
    frames = (x.start() for x in marks if is_mp3_frame(data[x.start() : x.start() + 4]))
    start = next(frames, data.find(b"\xff", start))
    if start < 0 or len(data) - start < 64:
        raise FormatError("this MP3 ends before its first frame")
    return start, max(data.find(mark, start, start + 42) for mark in (b"Xing", b"Info"))


def _check_mp3(data: bytes) -> None:
    """An MP3 knows its length only if the encoder wrote a tag for it, as nearly all do."""
    _, tag = _locate_mp3(data)
    if tag >= 0 and (flags := data[tag + 7]) & 2:
        at = tag + (12 if flags & 1 else 8)
        # Encoders differ on whether ID3 tags count, so all of the file is allowed to.
        require_whole(int.from_bytes(data[at : at + 4]), len(data))


def whole_mp3(data: bytes) -> bytes:
    """The MP3's frames, with a length tag, if it had none, that promises no less than it holds.

    Without one, libsndfile guesses the length from the first frame's bit rate and stops there.
    """
    start, tag = _locate_mp3(data)
    head = data[start : start + 4]
    if tag >= 0 or not is_mp3_frame(head) or head[1] >> 1 & 3 != _LAYER3:
        return data[start:]  # libsndfile finds no frame behind padding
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
