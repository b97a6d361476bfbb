"""Notice an audio file that is cut short.

Decoders play as much of a cut file as they find and say nothing, so the containers are
checked here.
"""

from wadpipe.formats.audio.mp3 import check_mp3
from wadpipe.formats.audio.wave import Wave, chunks, decode_voc, require_whole
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import audio_format


def describe(data: bytes) -> str:
    """What to tell someone whose file is not the audio that its place or name says."""
    if not data:
        return "the file is empty"
    if found := audio_format(data):
        return f"it holds {found.upper() if len(found) <= 4 else found} data"
    return f"no known format starts with {data[:8]!r}"


def check_whole(data: bytes, kind: str) -> None:
    """Raise FormatError for a file that ends too soon. Only a decoder can tell for FLAC."""
    match kind:
        case "wav":
            Wave.decode(data)
        case "voc":
            decode_voc(data)
        case "aiff":
            _check_aiff(data)
        case "au":
            start, size = int.from_bytes(data[4:8]), int.from_bytes(data[8:12])
            require_whole(0 if size == 0xFFFFFFFF else size, len(data) - max(start, 24))
        case "ogg":
            _check_ogg(data)
        case "mp3":
            check_mp3(data)


def _check_aiff(data: bytes) -> None:
    for name, start, size in chunks(data, "big"):
        if name == b"SSND":
            require_whole(size, len(data) - start)
            return
    raise FormatError("this AIFF ends before its 'SSND' chunk")


def _check_ogg(data: bytes) -> None:
    at, closed = 0, False
    while data.startswith(b"OggS", at) and at + 27 <= len(data):
        closed = bool(data[at + 5] & 4)
        table = data[at + 26]
        at += 27 + table + sum(data[at + 27 : at + 27 + table])
    # Some encoders never flag the last page, but then the file ends exactly where it does.
    if at > len(data) or not (closed or at == len(data)):
        raise FormatError(f"its Ogg pages break off at byte {min(at, len(data)):,}")
