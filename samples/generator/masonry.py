"""Wall textures, and the patches that decorate them."""

import numpy as np
from paint import (
    CLAY,
    CLOTH,
    FIRE,
    GOLD,
    GREY,
    LEAF,
    MOSS,
    OCHRE,
    SAND,
    blank,
    blur,
    grid,
    lay,
    noise,
    ramp_up,
    relief,
    seeded,
    shade,
)


def blocks(rng, size, courses, widths, tone=0.62, ramps=(SAND, SAND, OCHRE)):
    """Weathered stones in level courses, as a seamless square."""
    x, y = grid(size, size)
    edge, stone = np.zeros(x.shape), np.zeros(x.shape, int)
    top = 0
    for row, tall in enumerate(courses):
        joints = np.cumsum([0, *rng.permutation(widths)])
        along = (x + row * size * 3 // 8) % size
        column = np.searchsorted(joints, along) - 1
        sideways = np.minimum(along - joints[column], joints[column + 1] - along)
        upright = np.minimum(y - top, top + tall - y)
        rounded = 3 - np.hypot(np.maximum(3 - sideways, 0), np.maximum(3 - upright, 0))
        edge[top : top + tall] = rounded[top : top + tall]
        stone[top : top + tall] = (row * len(widths) + column)[top : top + tall]
        top += tall
    chips = np.maximum(noise(rng, x.shape, 1.8) - 0.7, 0)
    face = ramp_up(edge - 0.9 * chips, 0, 2.4)
    flakes = ramp_up(noise(rng, x.shape, 5, 2.5, octaves=3), 0.7, 0.9)
    height = face * (1 - 0.2 * flakes) + 0.035 * noise(rng, x.shape, 1.6, 0.9, octaves=2)
    light = tone + rng.normal(0, 0.06, stone.max() + 1)[stone] + 0.55 * relief(height)
    light += 0.035 * noise(rng, x.shape, 2, 12, octaves=3) - 0.04 * flakes - 0.3 * (1 - face)
    picture = blank(size, size)
    kinds = rng.integers(len(ramps), size=stone.max() + 1)[stone]
    for kind, ramp in enumerate(ramps):
        lay(picture, kinds == kind, ramp, light)
    damp = noise(rng, x.shape, 9, octaves=4) + 1.2 * (1 - face)
    lay(picture, damp > 2.2, MOSS, light)
    return picture


def ashlar():
    return blocks(seeded("ashlar"), 128, (24, 16, 24, 24, 16, 24), (32, 44, 52))


def _weathered(rng, height, tone=0.66):
    """The light on carved stone: its relief, the shadow in its hollows, and its stains."""
    hollows = np.minimum(height - blur(height, 2.5), 0)
    grain = 0.02 * noise(rng, height.shape, 0.7) + 0.035 * noise(rng, height.shape, 2, 9, octaves=2)
    return tone + 0.6 * relief(height) + 0.7 * hollows + grain


def pillar():
    """A fluted column with a brass collar at each end, 32 wide."""
    x, y = grid(32, 128)
    from_end = np.minimum(y, 128 - y)
    shaft = 0.3 + 0.5 * np.abs(np.cos(np.pi * x / 8))
    mouldings = np.where(from_end < 8, 1.5, 0.8 + 0.5 * np.abs(np.sin(np.pi * from_end / 4)))
    height = np.where(from_end < 16, mouldings, shaft)
    light = _weathered(seeded("pillar"), height, 0.72) + 0.1 * np.cos(np.pi * (x - 10) / 16)
    light -= 0.25 * ramp_up(y, 26, 16) * (y > 16)
    picture = shade(SAND, light)
    lay(picture, (from_end > 8) & (from_end < 16), GOLD, light - 0.1)
    return picture


def step():
    """A stair's riser: a bright nosing over a row of dentils."""
    x, y = grid(64, 16)
    height = np.select([y < 5, (y < 11) & (x % 8 > 2)], [1.0, 0.6], 0.2)
    return shade(SAND, _weathered(seeded("step"), height, 0.56) + 0.25 * (y < 4))


def frieze():
    """A cornice over a key pattern, in gold on red."""
    key = ("#######.", "#.....#.", "#.###.#.", "#.#...#.", "#.#####.", "#.......", "########")
    motif = np.array([[sign == "#" for sign in row] for row in key]).repeat(2, 0).repeat(2, 1)
    pattern = np.zeros((32, 128), bool)
    pattern[11:25] = np.tile(motif, 8)
    _, y = grid(128, 32)
    band = (y > 9) & (y < 27)
    height = np.select([y < 5, y < 9, band, y < 31], [1.4, 1.0, 0.3 + 0.3 * pattern, 1.0], 0.0)
    light = _weathered(seeded("frieze"), height, 0.76) - 0.4 * (y > 31)
    picture = shade(SAND, light)
    lay(picture, band, CLOTH, light - 0.4)
    lay(picture, pattern, GOLD, light - 0.15)
    return picture


def sun(x, y, radius):
    """The temple's emblem, as heights above its ground. `x` and `y` count from its middle."""
    r, turn = np.hypot(x, y) / radius, np.arctan2(x, y) / np.pi
    long = (1 - r) * 0.42 - np.abs((turn * 4 + 0.5) % 1 - 0.5) * r * 0.8
    short = (0.8 - r) * 0.42 - np.abs(turn * 4 % 1 - 0.5) * r * 0.8
    rays = np.maximum(np.maximum(long, short), 0) * 4
    ring = np.sqrt(np.maximum(1 - ((r - 0.4) / 0.08) ** 2, 0))
    boss = np.sqrt(np.maximum(1 - (r / 0.3) ** 2, 0))
    return np.where(r < 0.48, 0.3 + 0.6 * ring + boss, rays)


def medallion():
    """A gilded sun with a burning heart, in a ring of stone."""
    rng = seeded("medallion")
    x, y = grid(96, 96)
    x, y = x - 48, y - 48
    r = np.hypot(x, y)
    joints = np.abs(np.arctan2(x, y) * 8 / np.pi % 1 - 0.5) < 0.05
    ring = ramp_up(r, 39, 41.5) * ramp_up(r, 48, 45.5) * (1 - 0.5 * joints)
    emblem = sun(x, y, 44) * (r < 40)
    picture = blank(96, 96)
    lay(picture, r < 48, SAND, _weathered(rng, ring, 0.8) - 0.5 * (r > 47))
    shadow = np.roll(emblem > 0, (2, 1), (0, 1))
    lay(picture, r < 40, CLOTH, 0.62 - r / 110 - 0.2 * shadow + 0.03 * noise(rng, r.shape, 1))
    lay(picture, emblem > 0, GOLD, 0.66 + 1.5 * relief(emblem) - 0.3 * (np.abs(r - 13.5) < 1.2))
    lay(picture, r < 12.5, FIRE, 1.05 - np.hypot(x + 2, y + 3) / 22)
    return picture


def banner():
    x, y = grid(48, 104)
    x = x - 24
    folds = np.sin(x * 0.55 + np.sin(y * 0.05) * 0.9) * (0.03 + y / 900)
    inset = np.minimum(19 - np.abs(x), (102 - y - np.abs(x) * 0.8) * 0.78)
    cloth = (inset > 0) & (y > 2)
    emblem = sun(x, y - 40, 16)
    picture = blank(48, 104)
    lay(picture, np.roll(cloth, (2, 2), (0, 1)), SAND, 0.14)
    lay(picture, cloth, CLOTH, 0.62 + 1.6 * folds - 0.3 * ramp_up(y, 12, 4))
    trim = ((inset > 2) & (inset < 4)) | (np.abs(x) + np.abs(y - 74) * 0.7 < 4)
    lay(picture, cloth & trim, GOLD, 0.6 + 1.5 * folds)
    lay(picture, emblem > 0, GOLD, 0.7 + folds + 0.5 * relief(emblem))
    lay(picture, (y < 4) | (np.hypot(np.abs(x) - 21, y - 3) < 3.2), GOLD, 0.95 - y / 7)
    return picture


def ivy():
    """Strands that hang from the top of a wall. The patch tiles sideways."""
    rng = seeded("ivy")
    x, y = grid(128, 112)
    leaves = []
    for root in np.arange(0, 128, 7):
        length = 14 + 86 * rng.random() ** 2
        sway = rng.uniform(0, 6)
        for drop in np.arange(0, length, 1.8):
            spread = 1 + 4 * (1 - drop / length)
            leaves.append((root + 3 * np.sin(drop / 9 + sway) + rng.normal(0, spread), drop))
    picture = blank(128, 112)
    for across, down in rng.permutation(leaves):
        dx, dy = (x - across + 64) % 128 - 64, y - down
        outline = np.hypot(dx * (1 + 0.15 * dy), dy)
        size = rng.uniform(1.8, 3)
        near = np.abs(dy) < 4
        lay(picture, np.roll(near & (outline < size), (2, 1), (0, 1)), MOSS, 0.1)
        light = rng.uniform(0.3, 0.7) - 0.07 * dy - 0.04 * dx
        lay(picture, near & (outline < size), LEAF if rng.random() < 0.8 else MOSS, light)
    return picture


def gate():
    """Two leaves of studded oak, which share a sun."""
    rng = seeded("gate")
    x, y = grid(128, 128)
    planks = ramp_up(np.abs((x + 8) % 16 - 8), 0, 1.6)
    tone = rng.normal(0, 0.035, 8)[(x // 16).astype(int)]
    grain = 0.04 * noise(rng, x.shape, 0.6, 9, octaves=2)
    straps = (np.abs(np.abs(y - 64) - 42) < 6) | (np.abs(x - 64) > 58) | (np.abs(y - 64) > 60)
    straps |= np.abs(x - 64) < 5
    emblem = sun(x - 64, y - 64, 34)
    shadow = blur(np.roll(straps | (emblem > 0), (2, 1), (0, 1)) * 1.0, 1)
    picture = shade(CLAY, 0.16 + 0.16 * planks + tone + grain + 0.1 * relief(planks) - 0.2 * shadow)
    lay(picture, straps, GREY, 0.25 + 0.35 * relief(straps * 1.0) + 0.025 * noise(rng, x.shape, 1))
    stud_x, stud_y = x % 16 - 8, (y - 22 + 42) % 84 - 42
    lay(picture, np.hypot(stud_x, stud_y) < 2.8, GOLD, 0.6 - 0.09 * stud_x - 0.13 * stud_y)
    lay(picture, emblem > 0, GOLD, 0.6 + 1.2 * relief(emblem))
    lay(picture, np.abs(x - 64) < 1, FIRE, 0.75 - np.abs(y - 64) / 200)
    return picture


def switch(lit):
    x, y = grid(40, 40)
    x, y = x - 20, y - 20
    plate = ramp_up(np.maximum(np.abs(x), np.abs(y)), 20, 17)
    picture = shade(GREY, 0.16 + 0.5 * relief(plate))
    emblem = sun(x, y, 19)
    lay(picture, emblem > 0, GOLD, 0.5 + 0.2 * lit + relief(emblem))
    lay(picture, np.hypot(x, y) < 6, FIRE, (1.1 if lit else 0.4) - np.hypot(x + 1, y + 2) / 22)
    return picture
