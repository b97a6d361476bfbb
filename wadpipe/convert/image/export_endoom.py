"""ENDOOM as a VGA card would show it, with each of 256 characters in a cell of 9 x 16 pixels.

Letters and symbols come from cp437.txt. Accents, boxes and blocks are drawn by rule.
"""

import unicodedata
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from wadpipe.convert.image.export_image import rows_png
from wadpipe.formats.endoom import COLUMNS, ROWS, Endoom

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
_TEXT_COLOURS = bytes.fromhex(
    "000000 0000aa 00aa00 00aaaa aa0000 aa00aa aa5500 aaaaaa "
    "555555 5555ff 55ff55 55ffff ff5555 ff55ff ffff55 ffffff"
)


def endoom_png(lump: bytes) -> bytes:
    """720 x 400 pixels, with blinking text shown lit."""
    screen = Endoom.decode(lump)
    glyphs = font()[np.frombuffer(screen.characters, np.uint8).reshape(ROWS, COLUMNS)]
    attributes = np.frombuffer(screen.attributes, np.uint8).reshape(ROWS, COLUMNS, 1, 1)
    cells = np.where(glyphs, attributes & 15, attributes >> 4 & 7)
    return rows_png(cells.transpose(0, 2, 1, 3).tobytes(), COLUMNS * WIDTH, _TEXT_COLOURS)


@cache
def font() -> Glyph:
    """Indexed by character code, row and column."""
    sheet = resources.files(__package__).joinpath("cp437.txt").read_text("utf-8")
    drawn = {}
    for band in sheet.split("\n\n")[1:]:
        heading, *rows = (line.split() for line in band.splitlines())
        for character, *dots in zip(heading, *rows, strict=True):
            pixels = _bits(*dots).repeat(_DOT_HEIGHTS, axis=0).repeat(_DOT_WIDTHS, axis=1)
            drawn[character] = np.pad(pixels, ((_TOP, HEIGHT - _TOP - len(pixels)), (0, 1)))
    return np.array([_glyph(character, drawn) for character in _CHARACTERS])


def _bits(*rows: str) -> Glyph:
    return np.array([[dot == "#" for dot in row] for row in rows])


def _blank() -> Glyph:
    return np.zeros((HEIGHT, WIDTH), np.bool_)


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
            start = 1 if doubles == 2 and not arms[opposite] else start
            lines |= (along >= start) & (across == 0)
    return bands & ~gaps | lines
