"""What a page shows, as plain values. templates/parts.html has a macro for each."""

import base64
from collections import Counter
from collections.abc import Callable, Iterable
from typing import ClassVar, Literal
from urllib.parse import quote

from msgspec import Struct, structs

Box = tuple[int, int, int, int]  # left, top, width and height
Ground = Literal["floor", "screen", "origin"]
Link = Callable[[str, Callable[[], bytes]], str]  # a media type and its maker, to an address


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
    kind: str = ""  # its section; none for what is no one lump, such as an animation
    path: str = ""  # in a PK3
    source: str = ""  # the file that it was made from, which only a live page tells

    @property
    def notes(self) -> str:
        return "\n".join(filter(None, (self.path, *self.facts, self.remark, self.problem)))

    @property
    def words(self) -> str:
        """What a search finds it by."""
        return " ".join((self.name, self.source, *self.serves, *self.notes.split()))


class SpriteSheet(Struct, frozen=True):
    shape: ClassVar[str] = "sprite"
    prefix: str
    caption: str
    played: Tile | None
    turning: tuple[tuple[str, tuple[Tile | None, ...]], ...]  # each frame's eight rotations
    still: tuple[Tile, ...]
    lent: frozenset[str]  # the frames and rotations that the IWAD has, such as "A2"

    @property
    def widest(self) -> int:
        """Of the rotations, which are all drawn to the one scale at which this fits."""
        tiles = [tile for _, row in self.turning for tile in row if tile]
        return max([1, *(tile.stage.box[2] if tile.stage else tile.width for tile in tiles)])


class Plan(Struct, frozen=True):
    shape: ClassVar[str] = "plan"
    name: str
    caption: str
    box: Box = (0, 0, 0, 0)
    layers: tuple[tuple[str, str], ...] = ()  # CSS class and SVG path, bottom first
    uses: tuple[str, ...] = ()  # its textures and flats, for the search
    src: str = ""  # if the layers are still empty, where to get their paths and the box
    path: str = ""


class Player(Struct, frozen=True):
    shape: ClassVar[str] = "sound"
    name: str
    caption: str
    src: str = ""
    wave: str = ""  # an SVG path
    save_as: str = ""  # for a song, which the page's synthesiser plays from its MIDI file
    path: str = ""


class Other(Struct, frozen=True):
    shape: ClassVar[str] = "lump"
    name: str
    caption: str
    text: str = ""
    rows: tuple[str, ...] = ()  # in place of text, for lines that a search finds one by one
    path: str = ""


View = Tile | SpriteSheet | Plan | Player | Other


def keyed(tiles: Iterable[Tile], section: str) -> list[Tile]:
    """Each with a key that stays the same when other pictures come and go."""
    copies: Counter[str] = Counter()
    found = []
    for tile in tiles:
        copies[tile.name] += 1
        key = f"{section}-{quote(tile.name, errors='backslashreplace')}-{copies[tile.name]}"
        found.append(structs.replace(tile, key=key))
    return found
