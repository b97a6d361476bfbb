"""What a page shows, as plain values. templates/parts.html has a macro for each."""

import base64
from typing import ClassVar

from msgspec import Struct


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


class Tile(Struct, frozen=True):
    shape: ClassVar[str] = "tile"
    name: str
    caption: str
    facts: tuple[str, ...] = ()  # searchable, and shown in the enlarged view
    src: str = ""  # empty when it cannot be drawn
    width: int = 0
    height: int = 0
    problem: str = ""
    mirrored: bool = False
    key: str = ""  # how an animation refers to this frame
    frames: tuple[str, ...] = ()
    tics: int = 0


class SpriteSheet(Struct, frozen=True):
    shape: ClassVar[str] = "sprite"
    prefix: str
    caption: str
    turning: list[tuple[str, list[Tile | None]]]  # each frame's eight rotations
    still: list[Tile]
    lent: set[str]  # the frames and rotations that the IWAD has, such as "A2"


class Plan(Struct, frozen=True):
    shape: ClassVar[str] = "plan"
    name: str
    caption: str
    box: tuple[int, int, int, int] = (0, 0, 0, 0)
    layers: tuple[tuple[str, str], ...] = ()  # CSS class and SVG path, bottom first
    uses: tuple[str, ...] = ()  # its textures and flats, for the search


class Player(Struct, frozen=True):
    shape: ClassVar[str] = "sound"
    name: str
    caption: str
    src: str = ""
    wave: str = ""  # an SVG path
    save_as: str = ""  # browsers cannot play MIDI, so they offer it as a file


class Other(Struct, frozen=True):
    shape: ClassVar[str] = "lump"
    name: str
    caption: str
    text: str = ""


View = Tile | SpriteSheet | Plan | Player | Other
