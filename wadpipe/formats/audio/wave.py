"""WAV files, by way of the standard library, and the RIFF chunks that other formats share."""

import io
import wave
from collections.abc import Iterator

from wadpipe.formats.audio.sound import check_length
from wadpipe.formats.errors import FormatError

_MAX_CHUNKS = 10_000


def chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """(name, start, declared size) for each chunk of a RIFF file.

    The file's own size field is ignored, as many writers get it wrong.
    """
    at = 12
    for _ in range(_MAX_CHUNKS):
        if at + 8 > len(data):
            return
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        yield data[at : at + 4], at + 8, size
        at += 8 + size
        if size % 2 and data[at : at + 1] == b"\0":  # some writers omit the pad byte
            at += 1


def encode_wav(rate: int, samples: bytes, channels: int = 1, bits: int = 8) -> bytes:
    if not rate:
        raise FormatError("its rate is 0 Hz")
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((channels, bits // 8, rate, 0, "NONE", ""))
        file.writeframes(samples)
    return stream.getvalue()


def doom_samples(data: bytes) -> tuple[int, bytes] | None:
    """The rate and samples of a WAV that holds just what a DS lump does: 8-bit mono.

    Most mods have only these, and loading libsndfile would take longer than converting them all.
    """
    stream = io.BytesIO(data)
    try:
        with wave.open(stream) as file:
            channels, width, rate, frames, *_ = file.getparams()
            start = stream.tell()
    except (wave.Error, EOFError, RuntimeError):  # the last is for a chunk of a wrong size
        return None
    if (channels, width) != (1, 1) or not rate or start + frames > len(data):
        return None
    check_length(frames)
    # Not `readframes`, which stops at the file's own size field: many writers get that wrong.
    return rate, data[start : start + frames]
