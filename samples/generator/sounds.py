"""Sound effects, as samples from -1 to 1."""

import numpy as np
from paint import seeded


def _clock(seconds, rate):
    return np.arange(round(seconds * rate)) / rate


def _band(rng, size, rate, centre, octaves):
    """Noise within a band of pitches."""
    pitch = np.maximum(np.fft.rfftfreq(size, 1 / rate), 1)
    gain = np.exp(-((np.log2(pitch / centre) / octaves) ** 2))
    band = np.fft.irfft(np.fft.rfft(rng.normal(size=size)) * gain, size)
    return band / band.std()


def _bell(t, pitch, ring):
    partials = ((1, 1), (2.0, 0.4), (2.76, 0.3), (4.07, 0.12))
    t = np.maximum(t, 0)
    return sum(a * np.sin(2 * np.pi * pitch * n * t) * np.exp(-t * n / ring) for n, a in partials)


def _finished(wave, rate):
    fade = np.minimum(np.arange(len(wave))[::-1] / (0.04 * rate), 1)
    return 0.9 * wave * fade / np.abs(wave).max()


def shot(rate):
    """A crack, a thump, and the echo from the court's walls."""
    rng = seeded("shot")
    t = _clock(0.5, rate)
    crack = _band(rng, len(t), rate, 2400, 1.5) * np.exp(-t / 0.014)
    blast = _band(rng, len(t), rate, 480, 1.3) * np.exp(-t / 0.06)
    thump = np.sin(2 * np.pi * (52 * t + 4.5 * (1 - np.exp(-t / 0.03)))) * np.exp(-t / 0.09)
    dry = np.tanh(1.2 * crack + 1.1 * blast + 1.5 * thump)
    tail = 0.08 * _band(rng, len(t), rate, 700, 1.2) * np.exp(-t / 0.2)
    echoes = sum(
        gain * np.interp(t - lag, t, dry, left=0) for lag, gain in ((0.11, 0.2), (0.23, 0.08))
    )
    return _finished(dry + echoes + tail, rate)


def chime(rate):
    """Two small bells, a fifth apart."""
    t = _clock(0.45, rate)
    return _finished(_bell(t, 880, 0.14) + _bell(t - 0.07, 1318.5, 0.16), rate)


def grinding_gate(rate):
    rng = seeded("grind")
    t = _clock(1.2, rate)
    judder = 1 + 0.5 * _band(rng, len(t), rate, 17, 0.6)
    stone = _band(rng, len(t), rate, 130, 1.0) + 0.3 * _band(rng, len(t), rate, 900, 1.0)
    swell = np.sin(np.pi * np.sqrt(t / t[-1]))
    ratchet = 0.8 * _bell(t % 0.15, 610, 0.012)
    return _finished((stone * judder + ratchet) * swell + 3 * _bell(t, 98, 0.12), rate)


def speaker_shot():
    """PC speaker tones, 140 a second: a warble that falls away."""
    return [max(round(66 * 0.9**step) - 9 * (step % 2), 1) for step in range(22)]
