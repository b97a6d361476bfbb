"""Tell audio files apart, and notice one that is cut short.

Decoders play as much of a cut file as they find and say nothing, so the containers are
checked here.
"""

from wadpipe.formats.audio.mp3 import after_id3, check_mp3, is_frame
from wadpipe.formats.audio.wave import VOC_MAGIC, Wave, chunks, decode_voc, require_whole
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import signature

RECORDINGS = ("wav", "flac", "ogg", "mp3", "aiff", "au", "voc")
_MARKS = (
    (0, b".snd", "au"),
    (0, VOC_MAGIC, "voc"),
    (128, b"MThd", "midi"),  # behind a MacBinary header
    (44, b"SCRM", "module"),
    (44, b"PTMF", "module"),
    *((0, mark, "module") for mark in (b"MTM\x10", b"OKTASONG", b"DBM0", b"PSM ", b"MO3")),
    *((0, mark, "chiptune") for mark in (b"Vgm ", b"SNES-SPC700", b"NESM\x1a", b"NSFE")),
    *((0, mark, "chiptune") for mark in (b"GBS\x01", b"DBRAWOPL", b"RAWADATA", b"ADLIB\x01")),
    *((0, mark, "sequence") for mark in (b"HMI-MIDISONG", b"HMIMIDIP")),
    *((8, mark, "sequence") for mark in (b"XDIR", b"XMID", b"MIDS")),
)
_MOD_TAGS = (b"M.K.", b"M!K!", b"M&K!", b"FLT4", b"FLT8", b"CD81", b"OKTA", b"OCTA")


def audio_format(data: bytes) -> str | None:
    """Like `signature`, with the rarer formats of sound and music too."""
    found = signature(data)
    if found == "mp3" and data.startswith(b"fLaC", after_id3(data)):
        return "flac"
    if found:
        return found
    for at, mark, name in _MARKS:
        if data.startswith(mark, at):
            return name
    tag = data[1080:1084]
    if tag in _MOD_TAGS or (tag[:1].isdigit() and tag.lstrip(b"0123456789") in (b"CH", b"CHN")):
        return "module"
    return "mp3" if is_frame(data[:4]) else None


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
