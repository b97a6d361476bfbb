"""Draw a level's title and author as the picture that the intermission screen shows.

The font is title_font.txt: bands of glyphs, each under its character or its code in hex. Capitals
have seven rows, and any further rows hang below the line.
"""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from wadpipe.convert.image.raster import colour_codes
from wadpipe.convert.palette.matching import matcher_for
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.text import plain_punctuation

_ABOVE, _CAPITAL, _BELOW = 3, 7, 2  # rows: for accents, of a capital, for tails
_SPACE = 2
_WIDTH = SCREEN[0] - 4  # with its outline, it stays off the screen's edge
_MARKS_BELOW = "\u0326\u0327\u0328"
_SPELLED = str.maketrans({"Ð": "Đ", "ð": "đ"})
Colour = tuple[int, int, int]
_STEEL = (255, 255, 255), (143, 143, 143)  # from a line's top to its foot
_GOLD = (255, 235, 130), (205, 140, 45)
_OUTLINE = (15, 15, 15)


class Title(NamedTuple):
    lump: bytes
    lacking: str  # the characters that are drawn as question marks
    is_cut: bool


def draw_title(title: str, author: str, palette: bytes, width: int = _WIDTH) -> Title:
    """In the largest lettering that fits: large, bold, plain, and then plain on two lines."""
    title, credit = _spelled(title), _spelled(author and f"by {author}")
    capitals = title.upper()
    styles = _large(capitals), _bold(capitals), _plain(title)
    lines = next(([x] for x in styles if x.shape[1] <= width), [])
    is_cut = False
    if not lines:
        texts, is_cut = _on_two_lines(title, width)
        lines = list(map(_plain, texts))
    shaded = [_shaded(line, *_STEEL) for line in lines]
    if credit:
        fitting = _shortened(credit, width)
        is_cut |= fitting != credit
        shaded.append(_shaded(_plain(fitting), *_GOLD))
    lacking = (x for x in title + credit if x != " " and _glyph(x) is None)
    return Title(_picture(shaded, palette).encode(), "".join(dict.fromkeys(lacking)), is_cut)


@cache
def _font() -> dict[str, Array]:
    glyphs = {}
    for band in files(__package__).joinpath("title_font.txt").read_text("utf-8").split("\n\n"):
        names, *rows = (line.split() for line in band.splitlines())
        for name, *pixels in zip(names, *rows, strict=True):
            char = name if len(name) == 1 else chr(int(name, 16))
            glyphs[char] = np.array([list(row) for row in pixels]) == "#"
    return glyphs


def _spelled(text: str) -> str:
    return unicodedata.normalize("NFKC", plain_punctuation(text)).translate(_SPELLED)


@cache
def _glyph(char: str) -> Array | None:
    """A character at the full height of a line, with its accent if it has one."""
    font = _font()
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if len(marks) > 1 or unicodedata.combining(letter) or not font.keys() >= {letter, *marks}:
        return None
    is_above = bool(marks) and marks[0] not in _MARKS_BELOW
    body = font["\u0131" if letter == "i" and is_above else letter]
    parts = [(body, _ABOVE)]
    if marks:
        top = int(body.any(axis=1).argmax())
        parts.append((font[marks[0]], top if is_above else _ABOVE + _CAPITAL))
    cell = np.zeros((_ABOVE + _CAPITAL + _BELOW, max(x.shape[1] for x, _ in parts)), np.bool_)
    for part, row in parts:
        left = (cell.shape[1] - part.shape[1] + 1) // 2
        cell[row : row + part.shape[0], left : left + part.shape[1]] |= part
    return cell


def _cells(text: str) -> Iterator[Array]:
    for char in text:
        if char == " ":
            yield np.zeros((_ABOVE + _CAPITAL + _BELOW, _SPACE), np.bool_)
        else:
            yield from _cells("?") if (cell := _glyph(char)) is None else [cell]


def _line(text: str, style: Callable[[Array], Array], gap: int) -> Array:
    cells = [np.pad(style(cell), ((0, 0), (0, gap))) for cell in _cells(text or " ")]
    return np.hstack(cells)[:, :-gap]


def _plain(text: str) -> Array:
    return _line(text, lambda cell: cell, 1)


def _bold(text: str) -> Array:
    return _line(text, _widened, 1)


def _large(text: str) -> Array:
    return _line(text, lambda cell: _widened(_doubled(cell)), 1)


def _widened(cell: Array) -> Array:
    wider: Array = np.pad(cell, ((0, 0), (0, 1))) | np.pad(cell, ((0, 0), (1, 0)))
    return wider


def _doubled(cell: Array) -> Array:
    """Twice the size, with each step of a diagonal filled in, so that curves are not blocky."""
    big = cell.repeat(2, axis=0).repeat(2, axis=1)
    around = np.pad(cell, 1)
    height, width = cell.shape
    for y in (0, 1):
        for x in (0, 1):
            rows, columns = slice(2 * y, 2 * y + height), slice(2 * x, 2 * x + width)
            big[y::2, x::2] |= around[rows, 1:-1] & around[1:-1, columns] & ~around[rows, columns]
    return big


def _room(text: str, width: int) -> int:
    """How many of the characters fit on a line."""
    ends = np.cumsum([cell.shape[1] + 1 for cell in _cells(text)])
    return int((ends <= width + 1).sum())


def _shortened(text: str, width: int) -> str:
    if _room(text, width) == len(text):
        return text
    return f"{text[: max(0, _room(f'...{text}', width) - 3)].rstrip()}..."


def _on_two_lines(text: str, width: int) -> tuple[list[str], bool]:
    """Broken at the space nearest to the middle, if both halves then fit."""
    room = _room(text, width)
    spaces = [at for at, char in enumerate(text[: room + 1]) if char == " "]
    even = [at for at in spaces if _room(text[at + 1 :], width) == len(text) - at - 1]
    at = min(even, key=lambda at: abs(2 * at - len(text)), default=room)
    rest = text[at:].lstrip()
    fitting = _shortened(rest, width)
    return [text[:at], fitting], fitting != rest


def _shaded(line: Array, top: Colour, foot: Colour) -> Array:
    """The rows that have ink, as red, green, blue and whether there is ink."""
    inked = np.flatnonzero(line.any(axis=1))
    line = line[inked[0] : inked[-1] + 1] if len(inked) else line[:1]
    steps, last = np.arange(len(line))[:, None], max(len(line) - 1, 1)
    colours = (np.array([*top, 1]) * (last - steps) + np.array([*foot, 1]) * steps) // last
    shaded: Array = (line[:, :, None] * colours[:, None, :]).astype(np.uint8)
    return shaded


def _picture(lines: list[Array], palette: bytes) -> Picture:
    """The lines, centred one under another, with a dark outline that shows on any backdrop."""
    width = max(line.shape[1] for line in lines) + 2
    rows = []
    for line in lines:
        spare = width - line.shape[1]
        rows.append(np.pad(line, ((1, 1), (spare // 2, spare - spare // 2), (0, 0))))
    image = np.vstack(rows)
    ink = image[:, :, 3] > 0
    mask = np.lib.stride_tricks.sliding_window_view(np.pad(ink, 1), (3, 3)).any(axis=(2, 3))
    image[~ink, :3] = _OUTLINE
    pixels = matcher_for(palette).nearest(colour_codes(image[:, :, :3].tobytes()))
    return Picture(width, len(image), 0, 0, pixels.tobytes(), mask.astype(np.uint8).tobytes())
