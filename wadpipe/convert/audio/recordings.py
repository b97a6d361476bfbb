"""Decode, mix, resample and quantise recorded audio. The only module that needs soundfile."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import soundfile
from msgspec import Struct
from numpy.typing import NDArray

from wadpipe.engine import limits
from wadpipe.formats.audio.sound import SILENCE
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.model.diagnostic import Diagnostic, warning

Samples = NDArray[np.float64]

_BLOCK = 2**18
_UNKNOWN_FRAMES = 2**62
_RATES = range(100, 1_000_001)  # beyond these, the resampler's filters grow without bound
_LOUDEST = 127 / 128
_HEADROOM = 1.25  # lossy decoders overshoot a loud master by about this much


class Recording(Struct, frozen=True):
    rate: int
    mono: Samples
    peak: float  # of any one channel, before mixing


class _Memory(io.BytesIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        # A damaged header can ask for any position, and an exception inside libsndfile's
        # callback would be printed rather than raised.
        try:
            return super().seek(offset, whence)
        except (ValueError, OverflowError):
            return self.tell()


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every block, and an MP3 clicks at each seek.
        return False


@contextmanager
def _opened(data: bytes) -> Iterator[soundfile.SoundFile]:
    try:
        with _Stream(_Memory(data)) as file:
            yield file
    except soundfile.LibsndfileError as cause:
        reason = cause.error_string.removeprefix("Error").strip(" :.")
        raise FormatError(f"the decoder gave up ({reason})") from None


def check_flac(data: bytes) -> None:
    """Raise FormatError unless the last sample is there."""
    with _opened(data) as file:
        if 0 < file.frames < _UNKNOWN_FRAMES:
            file.seek(file.frames - 1)
            if not len(file.read(1)):
                raise FormatError("it is cut short")


def read_recording(data: bytes) -> Recording:
    blocks, peak, frames = [np.zeros(0)], 0.0, 0
    with _opened(data) as file:
        # Read in blocks, since a header's frame count may be anything.
        while len(block := file.read(_BLOCK // file.channels, "float64", always_2d=True)):
            frames += len(block)
            _check_length(frames * file.channels)
            if not (loudest := float(np.abs(block).max())) < 1e12:
                raise FormatError("some of its samples are not numbers, or are absurdly large")
            peak = max(peak, loudest)
            blocks.append(block.mean(axis=1))
        if file.format in ("FLAC", "OGG") and frames < file.frames < _UNKNOWN_FRAMES:
            raise FormatError(f"only {frames:,} of its {file.frames:,} samples can be decoded")
        return Recording(file.samplerate, np.concatenate(blocks), peak)


def _check_length(samples: int) -> None:
    if samples > limits.MAX_SOUND_SAMPLES:
        raise LimitError(f"it comes to over {limits.MAX_SOUND_SAMPLES:,} samples")


def _resample(samples: Samples, old: int, new: int) -> Samples:
    if old == new or not len(samples):
        return samples
    if old not in _RATES or new not in _RATES:
        raise FormatError(f"{old:,} Hz cannot be resampled to {new:,} Hz")
    _check_length(len(samples) * new // old)
    import soxr

    return np.asarray(soxr.resample(samples, old, new, "HQ"), np.float64)


def _peak(samples: Samples) -> float:
    return float(np.abs(samples).max(initial=0))


def render(recording: Recording, rate: int, normalize: bool) -> tuple[bytes, list[Diagnostic]]:
    """Unsigned 8-bit samples at `rate`, and what was lost beyond the expected."""
    samples = _resample(recording.mono, recording.rate, rate)
    if normalize and (peak := _peak(samples)) > 1e-9:
        samples = samples * (_LOUDEST / peak)
    audio = (np.rint(samples * 128) + 128).clip(0, 255).astype(np.uint8).tobytes()
    return audio, list(_losses(recording, audio, normalize))


def _losses(recording: Recording, audio: bytes, normalize: bool) -> Iterator[Diagnostic]:
    mixed = _peak(recording.mono)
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
            fix="set `normalize: true`, or a higher `rate`",
        )
    elif mixed > _HEADROOM and not normalize:
        yield warning(
            "sound-clipped",
            f"this sound peaks at {mixed:.0%} of full scale",
            why="the peaks are cut off, which distorts it",
            fix="set `normalize: true`, or make it quieter",
        )
