"""Decode, mix, resample and quantise recorded audio. The only module that needs soundfile."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from wadpipe.formats.audio.files import require_whole
from wadpipe.formats.audio.loops import Loop
from wadpipe.formats.audio.sound import SILENCE, check_length
from wadpipe.formats.errors import FormatError
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Remedy, note, setting, warning

Samples = NDArray[np.float64]  # a row for each frame, and a column for each channel

_BLOCK = 2**18
_UNKNOWN_FRAMES = 2**62
_RATES = range(100, 1_000_001)  # beyond these, the resampler's filters grow without bound
_SHORT_CHUNK = r"(?:SSND|BODY|data|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)"
_LOUDEST = 127 / 128
_QUIETEST = 256  # what is this many times quieter than the peak, or 48 dB, counts as silence
_HEADROOM = 1.25  # lossy decoders overshoot a loud master by about this much


class Pcm(NamedTuple):
    """Samples as a WAV holds them: unsigned at 8 bits, and signed at 16."""

    rate: int
    samples: bytes
    channels: int
    bits: Literal[8, 16]


class _Memory(io.BytesIO):
    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        # A damaged header can ask for any position, and an exception inside libsndfile's
        # callback would be printed rather than raised.
        with suppress(ValueError, OverflowError):
            super().seek(offset, whence)
        return self.tell()


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every block, and an MP3 clicks at each seek.
        return False


@contextmanager
def open_recording(data: bytes) -> Iterator[soundfile.SoundFile]:
    try:
        with _Stream(_Memory(data)) as file:
            yield file
    except soundfile.LibsndfileError as cause:
        reason = cause.error_string.removeprefix("Error").strip(" :.")
        raise FormatError(f"the decoder gave up ({reason})") from None


def can_open(data: bytes) -> bool:
    """Whether libsndfile knows the format. It reads some twenty that the sniffer does not."""
    try:
        with open_recording(data):
            return True
    except FormatError:
        return False


def check_readable(data: bytes) -> None:
    """Raise FormatError unless the header is sound and the last sample is there."""
    with open_recording(data) as file:
        # libsndfile reads on past these faults, and only its log tells.
        for promised, found in re.findall(_SHORT_CHUNK, file.extra_info):
            require_whole(int(promised), int(found))
        if file.format == "VOC" and "multi-segment" in file.extra_info:
            raise FormatError("this VOC file is in several blocks")
        if file.format == "FLAC" and 0 < file.frames < _UNKNOWN_FRAMES:
            file.seek(file.frames - 1)
            if not len(file.read(1)):
                raise FormatError("it is cut short")


def rate_and_frames(data: bytes) -> tuple[int, int]:
    with open_recording(data) as file:
        return file.samplerate, file.frames


def encode_flac(pcm: Pcm) -> bytes:
    """From 16-bit samples."""
    file = io.BytesIO()
    samples = np.frombuffer(pcm.samples, "<i2").reshape(-1, pcm.channels)
    soundfile.write(file, samples, pcm.rate, "PCM_16", format="FLAC")
    return file.getvalue()


class _Recording:
    """Decoded a block at a time, since samples in flight take eight bytes each."""

    def __init__(self, data: bytes, rate: int, bits: Literal[8, 16]) -> None:
        self._data, self._rate, self._bits = data, rate, bits
        self.only_channel: int | None = None  # to take alone, in place of a mix
        # Known once `pcm` has run.
        self.own_peak = 0.0  # of any one channel
        self.loudest_channel = 0
        self.mixed_peak = 0.0
        self.peak = 0.0  # after resampling

    def pcm(self, gain: float = 1) -> Pcm:
        parts, channels = [], 1
        for block in self._blocks():
            self.peak, channels = max(self.peak, _peak(block)), block.shape[1]
            if self._bits == 8:
                parts.append((np.rint(block * gain * 128) + 128).clip(0, 255).astype("u1").data)
            else:
                parts.append(np.rint(block * gain * 32768).clip(-32768, 32767).astype("<i2").data)
        return Pcm(self._rate, b"".join(parts), channels, self._bits)

    def _blocks(self) -> Iterator[Samples]:
        with open_recording(self._data) as file:
            old, new, frames, stream = file.samplerate, self._rate, 0, None
            if file.subtype.startswith("PCM") and file.format != "FLAC":
                check_length(file.frames * file.channels)  # any other count may be wrong
            size = max(1, _BLOCK // max(file.channels, new // old))
            while len(block := file.read(size, "float64", always_2d=True)):
                mix = self._mix(block)
                channels = mix.shape[1]
                if not frames and old != new:
                    stream = _resampler(old, new, channels)
                frames += len(block)
                check_length(max(frames * file.channels, frames * channels * new // old))
                yield stream.resample_chunk(mix) if stream else mix
            if file.format in ("FLAC", "OGG") and frames < file.frames < _UNKNOWN_FRAMES:
                raise FormatError(f"only {frames:,} of its {file.frames:,} samples can be decoded")
            if stream:
                yield stream.resample_chunk(np.zeros((0, channels)), last=True)

    def _mix(self, block: Samples) -> Samples:
        """Mono, save that 16-bit stereo stays so."""
        peak, channels = _peak(block), block.shape[1]
        if not peak < 1e12:
            raise FormatError("some of its samples are not numbers, or are absurdly large")
        if peak > self.own_peak:
            self.own_peak, self.loudest_channel = peak, int(np.abs(block).argmax()) % channels
        if self.only_channel is not None:
            block = block[:, [self.only_channel]]
        elif (channels, self._bits) != (2, 16):
            block = block.mean(axis=1, keepdims=True)
        self.mixed_peak = max(self.mixed_peak, _peak(block))
        return block


def _resampler(old: int, new: int, channels: int) -> Any:
    if old not in _RATES or new not in _RATES:
        raise FormatError(f"{old:,} Hz cannot be resampled to {new:,} Hz")
    import soxr

    return soxr.ResampleStream(old, new, channels, "float64", "HQ")


def _peak(samples: Samples) -> float:
    return float(np.abs(samples).max(initial=0))


def render(
    data: bytes, rate: int, bits: Literal[8, 16], normalize: bool
) -> tuple[Pcm, tuple[Diagnostic, ...]]:
    """The samples at that rate, and what happened to them beyond the expected."""
    recording = _Recording(data, rate, bits)
    pcm = recording.pcm()
    if recording.mixed_peak < recording.own_peak / 4:  # the channels cancel out
        recording.only_channel = recording.loudest_channel
        pcm = recording.pcm()
    is_too_loud = recording.mixed_peak > _HEADROOM
    if (normalize or is_too_loud) and recording.peak > 1e-9:
        pcm = recording.pcm(_LOUDEST / recording.peak)
    if is_too_loud and not normalize:
        return pcm, (_turned_down(recording.mixed_peak),)
    if recording.mixed_peak and bits == 8 and not pcm.samples.strip(SILENCE):
        return pcm, (_lost(recording.mixed_peak),)
    return pcm, ()


def trimmed(pcm: Pcm, loop: Loop | None) -> tuple[Pcm, Loop | None]:
    """Without the silence at each end. A loop is left whole, as its rests are its rhythm."""
    is_8_bit = pcm.bits == 8
    frames = np.frombuffer(pcm.samples, "u1" if is_8_bit else "<i2").reshape(-1, pcm.channels)
    middle = 128 if is_8_bit else 0
    peak = max(int(frames.max(initial=middle)) - middle, middle - int(frames.min(initial=middle)))
    floor = max(1, peak // _QUIETEST)  # dither leaves one step either way
    is_heard: Any = ((frames > middle + floor) | (frames < middle - floor)).any(axis=1)
    if not is_heard.any():
        return pcm, loop
    start, end = int(is_heard.argmax()), len(frames) - int(is_heard[::-1].argmax())
    if loop:
        start, end = min(start, loop.start), max(end, loop.end or len(frames))
        loop = Loop(loop.start - start, loop.end and loop.end - start)
    return pcm._replace(samples=frames[start:end].tobytes()), loop


def _turned_down(peak: float) -> Diagnostic:
    return note(
        rules.SOUND_CLIPPED,
        f"this sound peaks at {peak:.0%} of full scale, and is turned down to fit",
        why="its peaks would be cut off, which distorts it",
        fix="export it quieter, to set its level yourself",
    )


def _lost(peak: float) -> Diagnostic:
    return warning(
        rules.SOUND_LOST,
        f"nothing is left of this sound, which peaks at {peak:.2%} of full scale",
        why="it is too quiet for 8 bits, or too high for the sample rate",
        fix=(setting("normalize", "true"), Remedy("a higher `rate`", "rate")),
    )
