"""Which of a file's several pictures a lump is made from."""

from typing import Literal

from msgspec import Struct

Grid = tuple[int, int] | Literal["auto"]  # a cell's width and height, or found by the gaps


class Cut(Struct, frozen=True, array_like=True, gc=False):
    """How a file is taken apart: into its frames, and each of those into its cells."""

    count: int  # of the names that wait for a picture
    grid: Grid | None = None
    tag: str = ""  # of an Aseprite file
    is_font: bool = False


class Cell(Struct, frozen=True, array_like=True, gc=False):
    cut: Cut
    number: int  # from 0
