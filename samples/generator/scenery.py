"""The night sky, the title picture and the lettering."""

import ground
import numpy as np
import props
from paint import (
    FIRE,
    GOLD,
    GREY,
    NIGHT,
    SAND,
    blank,
    blur,
    grid,
    lay,
    noise,
    paste,
    ramp_up,
    relief,
    seeded,
    shade,
    stroke,
)

TITLE = "EMBERWELL"


def _bowl(top, bottom, reach):
    turns = np.linspace(0, np.pi, 9)
    middle, half = (top + bottom) / 2, (bottom - top) / 2
    return [
        (0, top),
        *zip(reach + 2 * np.sin(turns), middle - half * np.cos(turns), strict=True),
        (0, bottom),
    ]


# Each letter is its width and its strokes, on a grid 10 high.
_LETTERS = {
    "E": (
        4.6,
        [
            [(4.4, 1), (4.2, 0), (-0.6, 0)],
            [(0, 0), (0, 10)],
            [(0, 4.8), (3.2, 4.8)],
            [(-0.6, 10), (4.3, 10), (4.6, 8.8)],
        ],
    ),
    "M": (
        7.6,
        [
            [(0, 10), (0.3, 0), (3.8, 7.5), (7.3, 0), (7.6, 10)],
            [(-0.6, 10), (0.6, 10)],
            [(7, 10), (8.2, 10)],
        ],
    ),
    "B": (
        4.8,
        [[(0, 0), (0, 10)], [(-0.6, 0), *_bowl(0, 4.6, 2.3)], [*_bowl(4.6, 10, 2.8), (-0.6, 10)]],
    ),
    "R": (
        5.2,
        [
            [(0, 0), (0, 10)],
            [(-0.6, 0), *_bowl(0, 5.2, 2.5)],
            [(2, 5.2), (4.8, 10), (5.4, 10)],
            [(-0.6, 10), (0.6, 10)],
        ],
    ),
    "W": (8.6, [[(-0.6, 0), (0, 0), (2, 10), (4.3, 2), (6.6, 10), (8.6, 0), (9.2, 0)]]),
    "L": (4.2, [[(-0.6, 0), (0.6, 0)], [(0, 0), (0, 10)], [(-0.6, 10), (4, 10), (4.3, 8.8)]]),
}


def lettering(unit):
    """The title in bevelled gold. `unit` is a tenth of a letter's height, in pixels."""
    gap = 2.9
    width = round((sum(_LETTERS[x][0] + gap for x in TITLE) + 2) * unit)
    x, y = grid(width, round(14 * unit))
    x, y = x / unit - 2.4, y / unit - 2
    distance = np.full(x.shape, np.inf)
    for letter in TITLE:
        advance, strokes = _LETTERS[letter]
        for points in strokes:
            distance = np.minimum(distance, stroke(x, y, points))
        x = x - advance - gap
    picture = blank(*x.shape[::-1])
    outline = distance < 0.85 + 1.2 / unit
    lay(picture, outline | np.roll(outline, round(unit / 2), 0), GREY, 0)
    bevel = relief(np.maximum(1 - distance, 0) * unit)
    lay(picture, distance < 0.85, GOLD, 0.82 - y / 45 + 0.3 * bevel)
    return picture


def sky(width=1024, height=128, moon=(338, 26, 15), horizon=100, squeeze=1.25):
    """Stars, a moon, clouds and mountains. Four screens' width goes once round the player."""
    rng = seeded("sky")
    x, y = grid(width, height)
    dx, dy, radius = (x - moon[0]) * squeeze, y - moon[1], moon[2]
    r = np.hypot(dx, dy) / radius
    halo = np.exp(-r / 2.6)
    picture = shade(NIGHT, 0.1 + 0.5 * y / horizon + 0.65 * halo, dither=1)
    stars = rng.random(x.shape)
    lay(picture, (stars < 0.007) & (r > 2), GREY, 0.3 + 0.7 * (stars / 0.007) ** 3)
    seas = ramp_up(noise(rng, x.shape, radius / 5, octaves=3), -0.1, 0.9)
    lay(picture, r < 1, GREY, 0.98 - 0.2 * seas - 0.22 * r**4 * (1 + dx / radius) / 2)
    cloud = noise(rng, x.shape, 26, 3.2, octaves=4) - 1.5 + 1.5 * y / horizon
    cloud -= 2.2 * np.exp(-(r**2) / 1.5) + 3 * ramp_up(y, 10, 0)
    silver = 0.08 + 0.3 * halo + (0.13 + 0.5 * halo) * np.clip(relief(blur(cloud, 0.8)) * 4, 0, 1)
    lay(picture, cloud > 0.1, NIGHT, 0.3 + 1.3 * silver + 0.25 * y / horizon, dither=1)
    lay(picture, cloud > 0.45, GREY, silver + 0.06)
    for tall, tone in ((0.25, 0.3), (0.12, 0.1)):
        crags = np.abs(noise(rng, (1, width), 22, octaves=5))
        ridge = horizon * (1 - tall * (1.25 - 0.55 * crags))
        lay(picture, y > ridge, NIGHT, tone + 0.04 * noise(rng, x.shape, 2, 3), dither=1)
    return picture


def title():
    """The temple across its lake of fire."""
    rng = seeded("title")
    shore = 152
    picture = sky(320, 200, moon=(236, 84, 21), horizon=shore, squeeze=0.9)
    x, y = grid(320, 200)
    x = x - 160
    tier = np.floor((shore - y) / 14)
    temple = (y > shore - 84) & (np.abs(x) < np.where(tier < 4, 88 - 16 * tier, 19))
    joints = (y % 3.5 < 1) * 0.05 + ((x + y // 3.5 * 4) % 9 < 1) * 0.05
    ledges = np.select([(shore - y) % 14 > 12, (shore - y) % 14 > 10], [0.2, -0.14], 0)
    firelight = 0.12 + 0.5 * np.exp(-np.hypot(x / 2.2, shore - y) / 42)
    lay(picture, temple, SAND, firelight + ledges - joints + 0.025 * noise(rng, x.shape, 1.2))
    flight = np.abs(x) - 7 - (y - shore + 56) / 5
    stairs = y > shore - 56
    lay(picture, stairs & (flight < 3), SAND, firelight + 0.22 - 0.5 * (flight < 0.8))
    streams = noise(rng, x.shape, 0.9, 5)
    lay(
        picture, stairs & (flight < 0), FIRE, 0.6 - flight / 70 + 0.08 * streams - 0.1 * (y % 4 < 1)
    )
    arch = np.hypot(x, np.minimum(y - shore + 69, 0))
    lay(picture, (arch < 7) & ~stairs, FIRE, 1.1 - arch / 16)
    depth = 2600 / np.maximum(y - shore + 14, 1)
    melt = ground.lava(0)[(depth * 2.2 % 64).astype(int), (x * depth / 70 % 64).astype(int)]
    heat = np.argmax(melt[..., None] == np.array(FIRE), -1) / len(FIRE)
    glare = np.exp(-np.abs(x) / (20 + 2 * np.abs(y - shore)))
    lay(picture, y > shore, FIRE, heat * (0.55 + 0.45 * glare) + 0.22 * glare)
    sparks = rng.random(x.shape)
    lay(picture, (sparks < 0.012 * ramp_up(y, 70, 170)) & (y < shore), FIRE, 0.55 + 30 * sparks)
    paste(picture, props.brazier(0, scale=2)[:130], 0, 70)
    paste(picture, props.brazier(2, scale=2)[:130], 248, 70)
    words = lettering(3.7)
    paste(picture, words, (320 - words.shape[1]) // 2, 6)
    return picture
