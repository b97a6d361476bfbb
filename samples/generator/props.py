"""Sprites. Round things are turned on a lathe: a radius for each row, lit from the upper left."""

import numpy as np
from paint import (
    CLAY,
    FIRE,
    FROST,
    GOLD,
    GREY,
    LEAF,
    MOSS,
    SAND,
    blank,
    grid,
    lay,
    noise,
    ramp_up,
    seeded,
)

FRAMES = 4


def turned(x, y, profile):
    """(where it is, its light, the angle round it) for a profile of (y, radius) pairs."""
    rows, radii = zip(*profile, strict=True)
    radius = np.interp(y, rows, radii, left=0, right=0)
    slope = np.interp(y + 0.7, rows, radii) - np.interp(y - 0.7, rows, radii)
    side = np.clip(x / np.maximum(radius, 0.01), -1, 1)
    facing = (-0.55 * side + 0.7 * np.sqrt(1 - side**2) + 0.45 * slope) / np.hypot(1, slope)
    light = 0.22 + 0.5 * np.maximum(facing, 0) + 0.3 * np.maximum(facing, 0) ** 14
    return np.abs(x) < radius, light, np.arcsin(side)


def brazier(frame, scale=1):
    """A bowl of fire on a stone stand, 36 by 88 at a scale of 1."""
    rng = seeded("brazier")
    x, y = grid(36 * scale, 88 * scale)
    x, y = x / scale - 18, y / scale
    picture = blank(36 * scale, 88 * scale)
    tile = 44 * scale, 36 * scale
    licks = np.tile(noise(rng, tile, 1.7 * scale, 3.6 * scale, octaves=2), (2, 1))
    licks = np.roll(licks, -frame * tile[0] // FRAMES, 0)
    rise = (40 - y) / 33
    lean = 2.2 * rise * np.sin(rise * 6 - frame * np.pi / 2)
    heat = 1.12 - 0.95 * rise - ((x - lean) / (13.5 - 6 * rise)) ** 2 + 0.2 * licks * (0.3 + rise)
    lay(picture, (heat > 0.2 + ramp_up(y, 5, 0)) & (y < 40), FIRE, 0.3 + 0.68 * heat)
    stand = [(52, 6), (55, 4.5), (74, 5.5), (77, 8), (79, 8), (80, 7), (82, 11), (88, 11)]
    inside, light, turn = turned(x, y, stand)
    flutes = 0.1 * np.cos(turn * 7) * (y > 56) * (y < 74) + 0.03 * noise(rng, x.shape, 0.8 * scale)
    lay(picture, inside, SAND, light + flutes - 0.3 * ramp_up(y, 60, 53))
    bowl = [(38, 15), (39, 16.5), (41, 16), (42, 14), (46, 12), (50, 5), (52, 4), (53, 7), (55, 6)]
    inside, light, turn = turned(x, y, bowl)
    lay(picture, inside, GOLD, light + 0.12 + 0.1 * np.cos(turn * 11) * (y > 42) * (y < 50))
    return picture


def urn():
    x, y = grid(32, 44)
    x = x - 16
    body = [(0, 8), (2, 8.5), (4, 5), (8, 5), (11, 10), (15, 13), (20, 13.5), (27, 11.5)]
    inside, light, turn = turned(x, y, [*body, (38, 5), (40, 5), (42, 8), (44, 8)])
    picture = blank(32, 44)
    handle = np.hypot(np.abs(x) - 9, y - 9)
    lay(picture, np.abs(handle - 4.3) < 1.1, CLAY, 0.42 - x / 90 - (y - 9) / 50)
    lay(picture, inside, CLAY, 0.85 * light + 0.02 * noise(seeded("urn"), x.shape, 0.8))
    level = y - 1.5 * np.cos(turn)
    zigzag = np.abs(level - 17 - 5 * np.abs(turn * 1.6 % 1 - 0.5) * 2 + 1) < 1.1
    lay(picture, inside & (np.abs(level - 18.5) < 5), GREY, 0.3 * light)
    lay(picture, inside & (zigzag | (np.abs(level - 27) < 0.7)), GOLD, light + 0.1)
    return picture


def cypress():
    rng = seeded("cypress")
    x, y = grid(44, 148)
    x = x - 22
    picture = blank(44, 148)
    inside, light, _ = turned(x, y, [(120, 2.5), (143, 3), (148, 6)])
    lay(picture, inside, CLAY, 0.45 * light + 0.04 * noise(rng, x.shape, 0.6, 4))
    for down in np.sort(rng.uniform(5, 128, 520))[::-1]:
        reach = 16 * np.sin(np.pi * (down / 134) ** 1.35) ** 0.8
        side = rng.uniform(-1, 1)
        dx, dy = x - side * reach, y - down
        tuft = np.hypot((dx + 0.25 * side * dy) / 2.3, dy / 5) < 1
        light = 0.38 - 0.2 * side + rng.normal(0, 0.07) - 0.045 * dy
        lay(picture, tuft, LEAF if rng.random() < 0.75 else MOSS, light)
    return picture


def _gem(picture, x, y, size, turn):
    """A six-sided crystal with a point at each end, turned by a fraction of one face."""
    radius = size * np.minimum(1, (2.3 - np.abs(y) / size) / 1.4)
    side = np.clip(x / np.maximum(radius, 0.01), -1, 1)
    face = np.arcsin(side) * 3 / np.pi + turn
    facing = np.cos((np.floor(face) + 0.5 - turn) * np.pi / 3 + 0.6)
    tilt = np.where(np.abs(y) > 0.9 * size, -0.16 * np.sign(y), 0)
    light = 0.4 + 0.4 * facing + tilt + 0.14 * (face % 1 < 0.22) - y / size / 18
    lay(picture, np.abs(x) < radius, FROST, light)


def moonstone(frame):
    """A large crystal, circled by sparks."""
    x, y = grid(40, 48)
    x, y = x - 20, y - 24
    picture = blank(40, 48)
    _gem(picture, x, y, 10, frame / FRAMES)
    for spark in range(5):
        turn = 2 * np.pi * (spark + frame / FRAMES) / 5
        dx, dy = x - 17 * np.cos(turn), y - 5 * np.sin(turn) + 4 * np.cos(turn)
        star = np.sqrt(np.abs(dx)) + np.sqrt(np.abs(dy))
        seen = (picture < 0) | (np.sin(turn) > 0)
        lay(picture, (star < 1.9) & seen, FROST, 1.25 - star / 4)
    return picture


def shard(frame):
    x, y = grid(10, 22)
    picture = blank(10, 22)
    _gem(picture, x - 5, y - 11, 4.6, frame / FRAMES)
    return picture
