"""Floors, ceilings and flowing lava."""

import numpy as np
from masonry import blocks, sun
from paint import (
    CLAY,
    CLOTH,
    FIRE,
    GOLD,
    GREY,
    SAND,
    cells,
    grid,
    lay,
    noise,
    ramp_up,
    relief,
    seeded,
    shade,
)

FRAMES = 4


def flagstones(name="flagstones", ramp=GREY, tone=0.36):
    return blocks(seeded(name), 64, (32, 32), (28, 36), tone, (ramp,))


def mosaic():
    """Small tiles: a gold sun on red, inside a pale border."""
    rng = seeded("mosaic")
    x, y = grid(64, 64)
    x, y = x - 32, y - 32
    glint = rng.normal(0, 0.04, (32, 32)).repeat(2, 0).repeat(2, 1)
    inset = 32 - np.maximum(np.abs(x), np.abs(y))
    picture = shade(SAND, 0.7 + glint - 0.35 * (inset < 1))
    field = (inset > 4) & (np.abs(x) + np.abs(y) < 44)
    lay(picture, inset > 4, GREY, 0.2 + glint)
    lay(picture, field, CLOTH, 0.4 + 1.5 * glint)
    emblem = sun(x, y, 25)
    lay(picture, emblem > 0, GOLD, 0.5 + 0.12 * emblem + glint)
    return picture


def coffers():
    x, y = grid(64, 64)
    middle = np.maximum(np.abs(x - 32), np.abs(y - 32))
    height = ramp_up(middle, 22, 25) + 0.5 * ramp_up(middle, 14, 16)
    grain = 0.025 * noise(seeded("coffers"), x.shape, 6, 0.6)
    picture = shade(CLAY, 0.16 + 0.11 * height + 0.3 * relief(height) + grain)
    emblem = sun(x - 32, y - 32, 11)
    lay(picture, emblem > 0, GOLD, 0.5 + relief(emblem))
    return picture


def _swaying(rng, shape, scale, frame):
    """Noise that comes back to its start after the last frame."""
    phase = 2 * np.pi * frame / FRAMES
    return noise(rng, shape, scale) * np.cos(phase) + noise(rng, shape, scale) * np.sin(phase)


def lava(frame):
    """Plates of crust adrift on the melt."""
    rng = seeded("lava")
    x, y = grid(64, 64)
    x, y = (axis + 0.9 * _swaying(rng, x.shape, 7, frame) for axis in (x, y))
    border, plate = cells(rng, x, y, 3, 64)
    border = border + 0.5 * noise(rng, x.shape, 1.6)
    cooled = rng.uniform(0.42, 0.7, 9)[plate] * ramp_up(border, -1, 4.8)
    heat = (
        0.86 - cooled + 0.04 * _swaying(rng, x.shape, 5, frame) + 0.025 * noise(rng, x.shape, 0.8)
    )
    return shade(FIRE, heat)


def lava_fall(frame):
    rng = seeded("fall")
    shape = 64, 64
    streams = noise(rng, shape, 2.2, 40)
    gobbets = np.roll(noise(rng, shape, 1.6, 7, octaves=2), frame * 64 // FRAMES, 0)
    return np.tile(shade(FIRE, 0.6 + 0.1 * streams + 0.11 * gobbets), (2, 1))


def water(frame, ramp):
    """A net of ripples."""
    rng = seeded("water")
    x, y = grid(64, 64)
    x, y = (axis + 1.6 * _swaying(rng, x.shape, 6, frame) for axis in (x, y))
    border, _ = cells(rng, x, y, 4, 64)
    return shade(ramp, 0.3 + 0.3 * np.exp(-border / 1.3) + 0.04 * noise(rng, x.shape, 8))


def cobbles(name, ramp, tone=0.5):
    rng = seeded(name)
    border, stone = cells(rng, *grid(64, 64), 5, 64)
    height = ramp_up(border, 0, 3)
    light = tone + rng.normal(0, 0.05, 25)[stone] + 0.4 * relief(height) - 0.25 * (1 - height)
    return shade(ramp, light + 0.02 * noise(rng, border.shape, 0.8))
