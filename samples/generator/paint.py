"""Drawing tools. A picture is an array of palette indices, shaded along the palette's ramps."""

import itertools
import zlib

import numpy as np

from wadpipe.engine.palette import DOOM_PALETTE

HOLE = -1
COLOURS = np.frombuffer(DOOM_PALETTE, np.uint8).reshape(256, 3)


def _down(first, last):
    return range(first, last - 1, -1)


# Each ramp runs from dark to light.
SAND = (0, 2, 1, 239, 15, 14, *_down(143, 128))
OCHRE = (0, 2, 1, 79, 78, *_down(151, 144), 130, 128)
CLAY = (0, 2, 1, 239, 238, 237, *_down(74, 54))
GREY = (0, 8, 7, 6, 5, *_down(111, 80), 4)
MOSS = (0, 12, 11, 10, 9, *_down(159, 152))
LEAF = (0, *_down(127, 117))
GOLD = (2, 1, 239, 238, 76, 73, *_down(165, 160), 226)
CLOTH = (0, 2, *_down(47, 26))
FIRE = (0, 2, 47, 44, 41, *_down(235, 232), 222, 220, 218, 216, 215, 214, 248, 249, 160, 226, 224)
NIGHT = (0, *_down(246, 240), *_down(207, 203))
FROST = (0, 245, 242, *_down(207, 201), *_down(198, 192), 4)

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16 - 15 / 32


def seeded(name):
    """Each subject has its own dice, so that changing one leaves the others as they are."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def grid(width, height):
    """The x and y of each pixel's centre."""
    y, x = np.mgrid[:height, :width] + 0.5
    return x, y


def blur(field, across, down=None):
    """A Gaussian blur that wraps round, so that tiles stay seamless."""
    fy, fx = np.meshgrid(*map(np.fft.fftfreq, field.shape), indexing="ij")
    spread = (fx * across) ** 2 + (fy * (across if down is None else down)) ** 2
    return np.fft.ifft2(np.fft.fft2(field) * np.exp(-2 * np.pi**2 * spread)).real


def noise(rng, shape, across, down=None, octaves=1):
    """Seamless noise with a mean of 0 and a deviation of 1."""
    total = np.zeros(shape)
    for octave in range(octaves):
        scale = 0.5**octave
        layer = blur(rng.normal(size=shape), across * scale, (down or across) * scale)
        total += (layer - layer.mean()) / layer.std() * 0.55**octave
    return total / total.std()


def cells(rng, x, y, count, period):
    """Seamless Voronoi cells: the distance to each cell's border, and the cell's number."""
    points = (np.indices((count, count)).reshape(2, -1).T + rng.random((count**2, 2))) / count
    offsets = np.stack([x, y], -1)[..., None, :] - points * period
    distance = np.linalg.norm((offsets + period / 2) % period - period / 2, axis=-1)
    nearest = np.sort(distance)
    return (nearest[..., 1] - nearest[..., 0]) / 2, distance.argmin(-1)


def ramp_up(value, low, high):
    """0 below `low`, 1 above `high`, and smooth between."""
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def relief(height):
    """How much a height field faces a light at the upper left."""
    across = np.roll(height, -1, 1) - np.roll(height, 1, 1)
    down = np.roll(height, -1, 0) - np.roll(height, 1, 0)
    return 0.2 * across + 0.4 * down


def stroke(x, y, points):
    """The distance to a line through `points`."""
    distance = np.full(x.shape, np.inf)
    for (ax, ay), (bx, by) in itertools.pairwise(points):
        dx, dy = bx - ax, by - ay
        t = np.clip(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy), 0, 1)
        distance = np.minimum(distance, np.hypot(x - ax - t * dx, y - ay - t * dy))
    return distance


def shade(ramp, light, dither=0.0):
    """Palette indices for light levels from 0 to 1."""
    y, x = np.indices(light.shape)
    steps = light * (len(ramp) - 1) + dither * _BAYER[y % 4, x % 4]
    return np.array(ramp)[np.clip(np.rint(steps), 0, len(ramp) - 1).astype(int)]


def blank(width, height):
    return np.full((height, width), HOLE)


def lay(canvas, mask, ramp, light, dither=0.0):
    """Paint where `mask` is set."""
    canvas[mask] = shade(ramp, np.broadcast_to(light, canvas.shape), dither)[mask]


def paste(canvas, picture, x, y):
    window = canvas[y : y + picture.shape[0], x : x + picture.shape[1]]
    picture = picture[: window.shape[0], : window.shape[1]]
    window[picture != HOLE] = picture[picture != HOLE]
