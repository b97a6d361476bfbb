"""Sounds and songs in forms that a browser can play or save."""

import numpy as np

from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.audio.speaker import HIGHEST_TONE, TONES_PER_SECOND, SpeakerSound
from wadpipe.formats.audio.wave import encode_wav
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.inspection.details import describe, played
from wadpipe.inspection.diff.compare_audio import as_midi
from wadpipe.inspection.preview.views import Link, Player
from wadpipe.model.resource import Resource

_NATIVE = {"wav": "audio/wav", "ogg": "audio/ogg", "flac": "audio/flac", "mp3": "audio/mpeg"}
_LOWEST_RATE = 8000  # some browsers refuse less
_SPEAKER_RATE = 22400  # a whole number of samples to each tone
_SPEAKER_SECONDS = 10  # each byte of the lump becomes 160
_BARS = 32


def player(resource: Resource, link: Link) -> Player:
    name, data, details = resource.name, resource.data, describe(resource)
    if details.format == "sound" and details.seconds:
        sound = Sound.decode(data)
        samples = np.frombuffer(played(sound), np.uint8)
        # Holding each sample longer is what the hardware does. A tiny rate would make it vast.
        if (hold := -(-_LOWEST_RATE // sound.rate)) <= 8:
            src = link("audio/wav", lambda: _wav(samples.repeat(hold), sound.rate * hold))
            levels = np.maximum(samples, 128) - np.minimum(samples, 128)
            return Player(name, details.text, src, _bars(levels, 128))
    elif details.format == "speaker" and details.seconds:
        tones = np.frombuffer(SpeakerSound.decode(data).tones, np.uint8)
        tones = np.where(tones > HIGHEST_TONE, 0, tones)
        heard = tones[: _SPEAKER_SECONDS * TONES_PER_SECOND]
        cut = f" (plays the first {_SPEAKER_SECONDS} s)" if len(heard) < len(tones) else ""
        src = link("audio/wav", lambda: _wav(_beeps(heard), _SPEAKER_RATE))
        return Player(name, details.text + cut, src, _bars(tones, HIGHEST_TONE))
    elif details.format in _NATIVE:
        return Player(name, details.text, link(_NATIVE[details.format], lambda: data))
    elif details.format in ("mus", "midi"):
        return song_player(resource, details.text, link)
    return Player(name, details.text)


def song_player(resource: Resource, caption: str, link: Link) -> Player:
    """For MUS or MIDI."""
    try:
        src = link("audio/midi", lambda: as_midi(resource.data))
    except FormatError as cause:
        return Player(resource.name, f"unreadable: {cause}")
    return Player(resource.name, caption, src, save_as=f"{resource.name}.mid")


def _beeps(tones: Array) -> Array:
    """A square wave. Tones are quarter tones up from 175 Hz, and 0 is a rest."""
    held = tones.repeat(_SPEAKER_RATE // TONES_PER_SECOND)
    phase = (175 * 2 ** ((held - 1.0) / 24) / _SPEAKER_RATE).cumsum() % 1
    return np.where(held == 0, 128, np.where(phase < 0.5, 152, 104)).astype(np.uint8)


def _wav(samples: Array, rate: int) -> bytes:
    return encode_wav(rate, samples.tobytes())


def _bars(levels: Array, full: int) -> str:
    """An outline in a box 96 wide and 32 high, from levels between 0 and `full`."""
    peaks = np.maximum.reduceat(levels, np.arange(_BARS) * len(levels) // _BARS)
    halves = np.rint(peaks / full * 15).astype(int).tolist()
    return "".join(f"M{3 * at + 1} {-half}v{2 * half}" for at, half in enumerate(halves))
