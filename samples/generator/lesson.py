"""The art that docs/tutorial.md has its reader add: a wand that takes the pistol's place."""

import numpy as np
from paint import CLAY, FROST, GOLD, blank, grid, lay
from props import turned

# Every frame has one size, so that one offset suits them all.
WIDTH, HEIGHT = 64, 104
_CRYSTAL_ROW = 34


def wand(recoil):
    """A crystal on a staff, drawn `recoil` rows lower than at rest."""
    x, y = grid(WIDTH, HEIGHT)
    x, y = x - WIDTH / 2, y - recoil
    picture = blank(WIDTH, HEIGHT)
    inside, light, turn = turned(x, y, [(56, 5), (HEIGHT, 11)])
    lay(picture, inside, CLAY, light - 0.12 + 0.12 * np.sin(y * 0.9 + turn * 2))
    inside, _, turn = turned(x, y, [(18, 0), (_CRYSTAL_ROW, 10), (52, 6)])
    lay(picture, inside, FROST, 0.6 - 0.17 * np.rint(turn * 1.6) + 0.15 * (y < _CRYSTAL_ROW))
    cup = [(46, 12), (48, 13), (55, 8), (59, 6), (61, 9), (64, 9), (66, 6)]
    inside, light, _ = turned(x, y, cup)
    lay(picture, inside, GOLD, light + 0.15)
    return picture


def flash():
    x, y = grid(WIDTH, HEIGHT)
    x, y = x - WIDTH / 2, y - _CRYSTAL_ROW + 6
    reach = np.hypot(x, y) / (17 + 9 * np.cos(np.arctan2(y, x) * 8))
    picture = blank(WIDTH, HEIGHT)
    lay(picture, reach < 1, FROST, 1.15 - 0.65 * reach)
    return picture
