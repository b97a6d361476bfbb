"""Glyphs for the 256 characters of the DOS text screen, in VGA's cell of 9 x 16 pixels.

Letters and symbols come from cp437.txt. Accents, boxes and blocks are drawn by rule.
"""

import unicodedata
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

Glyph = NDArray[np.bool_]

WIDTH, HEIGHT = 9, 16
# Python's codec reads these as control codes, which the screen shows as pictures.
_PICTURES = " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"
_CHARACTERS = _PICTURES + bytes(range(32, 256)).decode("cp437").replace("\x7f", "⌂")
_INVERTED = {"◘": "•", "◙": "○"}
# How many pixels each dot becomes, for VGA's thick uprights and thin bars.
_DOT_WIDTHS, _DOT_HEIGHTS = (2, 1, 2, 1, 2), (1, 2, 1, 1, 1, 3, 1, 2, 1)
_TOP = 2
_ACCENTS = {
    "GRAVE ACCENT": (".##.....", "...##..."),
    "ACUTE ACCENT": (".....##.", "...##..."),
    "CIRCUMFLEX ACCENT": ("..####..", "##....##"),
    "TILDE": (".###..##", "##..###."),
    "DIAERESIS": (".##..##.", "........"),
    "RING ABOVE": ("..####..", "..#..#.."),
    "CEDILLA": ("....##..", "..###..."),
}
_ARMS = {"HORIZONTAL": ("LEFT", "RIGHT"), "VERTICAL": ("UP", "DOWN")}
_WEIGHTS = {"LIGHT": 1, "SINGLE": 1, "DOUBLE": 2}


@cache
def font() -> Glyph:
    """Indexed by character code, row and column."""
    sheet = resources.files(__package__).joinpath("cp437.txt").read_text("utf-8")
    drawn = {}
    for band in sheet.split("\n\n")[1:]:
        heading, *rows = (line.split() for line in band.splitlines())
        for character, *dots in zip(heading, *rows, strict=True):
            drawn[character] = _enlarged(_bits(*dots))
    return np.array([_glyph(character, drawn) for character in _CHARACTERS])


def _bits(*rows: str) -> Glyph:
    return np.array([[dot == "#" for dot in row] for row in rows])


def _blank() -> Glyph:
    return np.zeros((HEIGHT, WIDTH), np.bool_)


def _enlarged(dots: Glyph) -> Glyph:
    pixels = dots.repeat(_DOT_HEIGHTS, axis=0).repeat(_DOT_WIDTHS, axis=1)
    glyph = _blank()
    glyph[_TOP : _TOP + len(pixels), : WIDTH - 1] = pixels
    return glyph


def _glyph(character: str, drawn: dict[str, Glyph]) -> Glyph:
    if character in drawn:
        return drawn[character]
    if character in _INVERTED:
        return ~drawn[_INVERTED[character]]
    if character.isspace():
        return _blank()
    if character.isalpha():
        return _accented(character, drawn)
    name = unicodedata.name(character)
    return _box(name.removeprefix("BOX DRAWINGS ")) if "BOX" in name else _block(character)


def _accented(character: str, drawn: dict[str, Glyph]) -> Glyph:
    letter, mark = list(unicodedata.normalize("NFD", character))
    accent = unicodedata.name(mark).removeprefix("COMBINING ")
    glyph = drawn["\N{LATIN SMALL LETTER DOTLESS I}" if letter == "i" else letter].copy()
    top = 12 if accent == "CEDILLA" else 0 if letter.isupper() else _TOP
    glyph[top : top + 2, : WIDTH - 1] |= _bits(*_ACCENTS[accent])
    return glyph


def _block(character: str) -> Glyph:
    y, x = np.indices((HEIGHT, WIDTH))
    sparse = (x + 2 * y) % 4 == 0
    shapes: dict[str, Glyph] = {
        "░": sparse,
        "▒": (x + y) % 2 == 0,
        "▓": ~sparse,
        "█": ~_blank(),
        "▀": y < 7,
        "▄": y >= 7,
        "▌": x < 4,
        "▐": x >= 4,
    }
    return shapes[character]


def _box(name: str) -> Glyph:
    """From a name such as "DOUBLE UP AND LEFT" or "VERTICAL SINGLE AND RIGHT DOUBLE"."""
    arms = dict.fromkeys(("LEFT", "RIGHT", "UP", "DOWN"), 0)
    weight = 0
    for words in (part.split() for part in name.split(" AND ")):
        weight = next((_WEIGHTS[word] for word in words if word in _WEIGHTS), weight)
        direction = next(word for word in words if word not in _WEIGHTS)
        arms |= dict.fromkeys(_ARMS.get(direction, (direction,)), weight)
    y, x = np.indices((HEIGHT, WIDTH))
    y, x = y - 7, x - 4
    bands, gaps, lines = _blank(), _blank(), _blank()
    for arm, opposite, along, across, sides in (
        ("LEFT", "RIGHT", -x, y, _ARMS["VERTICAL"]),
        ("RIGHT", "LEFT", x, y, _ARMS["VERTICAL"]),
        ("UP", "DOWN", -y, x, _ARMS["HORIZONTAL"]),
        ("DOWN", "UP", y, x, _ARMS["HORIZONTAL"]),
    ):
        doubles = sum(arms[side] == 2 for side in sides)
        # An arm reaches the far line of a double corner, but only the near line of a wall.
        start = -1 if doubles else 0
        if arms[arm] == 2:
            bands |= (along >= start) & (abs(across) <= 1)
            gaps |= (along >= 0) & (across == 0)
        elif arms[arm] == 1:
            lines |= (along >= (1 if doubles == 2 and not arms[opposite] else start)) & (
                across == 0
            )
    return bands & ~gaps | lines
