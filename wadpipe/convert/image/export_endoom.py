"""ENDOOM as the picture that a VGA card would show."""

import numpy as np

from wadpipe.convert.image.cp437 import WIDTH, font
from wadpipe.convert.image.export_image import rows_png
from wadpipe.formats.endoom import COLUMNS, ROWS, Endoom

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
