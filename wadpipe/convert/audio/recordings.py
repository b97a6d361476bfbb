"""Decode, mix, resample and quantise recorded audio. The only module that needs soundfile."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from wadpipe.formats.audio.sound import SILENCE, check_length
from wadpipe.formats.audio.wave import require_whole
from wadpipe.formats.errors import FormatError
from wadpipe.model.diagnostic import Diagnostic, Remedy, setting, warning

Samples = NDArray[np.float64]
Parts = Sequence[bytes | memoryview]  # of one file

_BLOCK = 2**18
_UNKNOWN_FRAMES = 2**62
_RATES = range(100, 1_000_001)  # beyond these, the resampler's filters grow without bound
_SHORT_CHUNK = r"(?:SSND|BODY|data|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)"
_LOUDEST = 127 / 128
_HEADROOM = 1.25  # lossy decoders overshoot a loud master by about this much


class _Memory:
    """Reads as the parts would if they were joined."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._at = [memoryview(part) for part in parts], 0

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        # A damaged header can ask for any position, and an exception inside libsndfile's
        # callback would be printed rather than raised.
        at = offset + (0, self._at, sum(map(len, self._parts)))[whence]
        if at < 2**63 and (at >= 0 or whence != io.SEEK_SET):
            self._at = max(at, 0)
        return self._at

    def readinto(self, buffer: memoryview) -> int:
        skip, done = self._at, 0
        for part in self._parts:
            piece = part[skip:][: len(buffer) - done]
            buffer[done : done + len(piece)] = piece
            skip, done = max(0, skip - len(part)), done + len(piece)
        self._at += done
        return done


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every block, and an MP3 clicks at each seek.
        return False


@contextmanager
def _opened(parts: Parts) -> Iterator[soundfile.SoundFile]:
    try:
        with _Stream(_Memory(parts)) as file:
            yield file
    except soundfile.LibsndfileError as cause:
        reason = cause.error_string.removeprefix("Error").strip(" :.")
        raise FormatError(f"the decoder gave up ({reason})") from None


def can_open(data: bytes) -> bool:
    """Whether libsndfile knows the format. It reads some twenty that the sniffer does not."""
    try:
        with _opened([data]):
            return True
    except FormatError:
        return False


def check_not_cut(data: bytes) -> None:
    """Raise FormatError unless the last sample is there."""
    with _opened([data]) as file:
        # libsndfile reads what there is of a cut file, and only its log tells.
        for promised, found in re.findall(_SHORT_CHUNK, file.extra_info):
            require_whole(int(promised), int(found))
        if file.format == "FLAC" and 0 < file.frames < _UNKNOWN_FRAMES:
            file.seek(file.frames - 1)
            if not len(file.read(1)):
                raise FormatError("it is cut short")


def rate_of(parts: Parts) -> int:
    with _opened(parts) as file:
        return int(file.samplerate)


def encode_flac(rate: int, audio: bytes) -> bytes:
    """From unsigned 8-bit samples."""
    file = io.BytesIO()
    samples = (np.frombuffer(audio, np.uint8).astype(np.int16) - 128) << 8
    soundfile.write(file, samples, rate, "PCM_S8", format="FLAC")
    return file.getvalue()


class _Recording:
    """Decoded a block at a time, since samples in flight take eight bytes each."""

    def __init__(self, parts: Parts, rate_for: Callable[[int], int]) -> None:
        self._parts, self._rate_for = parts, rate_for
        # Known once `blocks` has run.
        self.rate = 0
        self.peak = 0.0  # of any one channel
        self.mixed = 0.0  # the peak after mixing

    def blocks(self) -> Iterator[Samples]:
        """Mono samples at the new rate."""
        with _opened(self._parts) as file:
            old, frames, stream = file.samplerate, 0, None
            self.rate = new = self._rate_for(old)
            if file.subtype.startswith("PCM") and file.format != "FLAC":
                check_length(file.frames * file.channels)  # any other count may be wrong
            size = max(1, _BLOCK // max(file.channels, new // old))
            while len(block := file.read(size, "float64", always_2d=True)):
                if not frames and old != new:
                    stream = _resampler(old, new)
                frames += len(block)
                check_length(max(frames * file.channels, frames * new // old))
                if not (loudest := _peak(block)) < 1e12:
                    raise FormatError("some of its samples are not numbers, or are absurdly large")
                mono = block.mean(axis=1)
                self.peak, self.mixed = max(self.peak, loudest), max(self.mixed, _peak(mono))
                yield stream.resample_chunk(mono) if stream else mono
            if file.format in ("FLAC", "OGG") and frames < file.frames < _UNKNOWN_FRAMES:
                raise FormatError(f"only {frames:,} of its {file.frames:,} samples can be decoded")
            if stream:
                yield stream.resample_chunk(np.zeros(0), last=True)


def _resampler(old: int, new: int) -> Any:
    if old not in _RATES or new not in _RATES:
        raise FormatError(f"{old:,} Hz cannot be resampled to {new:,} Hz")
    import soxr

    return soxr.ResampleStream(old, new, 1, "float64", "HQ")


def _peak(samples: Samples) -> float:
    return float(np.abs(samples).max(initial=0))


def render(
    parts: Parts, rate_for: Callable[[int], int], normalize: bool
) -> tuple[int, bytes, list[Diagnostic]]:
    """The new rate, unsigned 8-bit samples at that rate, and what was lost beyond the expected."""
    recording, gain = _Recording(parts, rate_for), 1.0
    if normalize and (peak := max(map(_peak, recording.blocks()), default=0)) > 1e-9:
        gain = _LOUDEST / peak
    audio = b"".join(
        (np.rint(block * gain * 128) + 128).clip(0, 255).astype(np.uint8).tobytes()
        for block in recording.blocks()
    )
    return recording.rate, audio, list(_losses(recording, audio, normalize))


def _losses(recording: _Recording, audio: bytes, normalize: bool) -> Iterator[Diagnostic]:
    mixed = recording.mixed
    if mixed < recording.peak / 20:
        yield warning(
            "sound-lost",
            "this sound's channels cancel out when mixed",
            why="Doom's sounds are mono, and one channel is the other upside down",
            fix="save one channel of it as a mono file",
        )
    elif mixed and not audio.strip(SILENCE):
        yield warning(
            "sound-lost",
            f"nothing is left of this sound, which peaks at {mixed:.2%} of full scale",
            why="it is too quiet for 8 bits, or too high for the sample rate",
            fix=(setting("normalize", "true"), Remedy("a higher `rate`", "rate")),
        )
    elif mixed > _HEADROOM and not normalize:
        yield warning(
            "sound-clipped",
            f"this sound peaks at {mixed:.0%} of full scale",
            why="the peaks are cut off, which distorts it",
            fix=(setting("normalize", "true"), "make it quieter"),
        )
