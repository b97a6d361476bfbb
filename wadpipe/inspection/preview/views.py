"""What a page shows, as plain values. templates/parts.html has a macro for each."""

import base64
from typing import ClassVar, Literal

from msgspec import Struct

Box = tuple[int, int, int, int]  # left, top, width and height
Ground = Literal["floor", "screen", "origin"]


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


class Stage(Struct, frozen=True):
    """What a picture is drawn against. Boxes count from the origin, or the screen's corner."""

    ground: Ground
    box: Box
    picture: Box
    ghost: Box | None = None  # where the picture was before a change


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
    offset: tuple[int, int] = (0, 0)
    stage: Stage | None = None
    remark: str = ""  # on where its offset puts it
    serves: tuple[str, ...] = ()  # each frame and rotation, such as TROOA8, for the search

    @property
    def notes(self) -> str:
        return "\n".join(filter(None, (*self.facts, self.remark, self.problem)))

    @property
    def words(self) -> str:
        """What a search finds it by."""
        return " ".join((self.name, *self.serves, *self.notes.split()))


class SpriteSheet(Struct, frozen=True):
    shape: ClassVar[str] = "sprite"
    prefix: str
    caption: str
    played: Tile | None
    turning: list[tuple[str, list[Tile | None]]]  # each frame's eight rotations
    still: list[Tile]
    lent: set[str]  # the frames and rotations that the IWAD has, such as "A2"


class Plan(Struct, frozen=True):
    shape: ClassVar[str] = "plan"
    name: str
    caption: str
    box: Box = (0, 0, 0, 0)
    layers: tuple[tuple[str, str], ...] = ()  # CSS class and SVG path, bottom first
    uses: tuple[str, ...] = ()  # its textures and flats, for the search


class Player(Struct, frozen=True):
    shape: ClassVar[str] = "sound"
    name: str
    caption: str
    src: str = ""
    wave: str = ""  # an SVG path
    save_as: str = ""  # for a song, which the page's synthesiser plays from its MIDI file


class Other(Struct, frozen=True):
    shape: ClassVar[str] = "lump"
    name: str
    caption: str
    text: str = ""
    rows: tuple[str, ...] = ()  # in place of text, for lines that a search finds one by one


View = Tile | SpriteSheet | Plan | Player | Other
