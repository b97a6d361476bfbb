"""How one file is converted, and what comes of it."""

import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from msgspec import Struct, structs

from wadpipe.engine.games import DOOM2, Game
from wadpipe.engine.pictures import Role
from wadpipe.engine.targets import VANILLA, Target
from wadpipe.formats.scripts.translation import Translation
from wadpipe.formats.sniff import PictureHeader
from wadpipe.formats.textures import Texture
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Diagnostic

Preset = Literal["monster", "projectile", "weapon"]
Offset = tuple[int, int] | Preset
Format = Literal["doom", "keep", "hexen", "udmf"]
Nodes = Literal["auto", "always", "never", "zdbsp"]
Fit = Literal["cover", "contain", "stretch"]
Flip = Literal["x", "y"]
# The options that change a picture itself, in the order in which they apply.
EDITS = ("crop", "size", "scale", "fit", "flip", "translate", "trim", "nudge")
RAW_TASKS = ("flat", "screen", "rows")  # whose lumps are bare rows of pixels
UNSET = 2**62  # for x or y, where a wadinfo.txt gives only the other
WEAPON_FOOT = 168  # how far the foot of the screen is below the point where a weapon is drawn


def resolve_offset(
    offset: Offset, width: int, height: int, default: Offset = (0, 0)
) -> tuple[int, int]:
    if not isinstance(offset, str):
        if UNSET not in offset:
            return offset
        (x, y), (left, top) = offset, resolve_offset(default, width, height)
        return left if x == UNSET else x, top if y == UNSET else y
    if offset == "weapon":
        return width // 2 - 160, height - WEAPON_FOOT
    return width // 2, height - 5 if offset == "monster" else height // 2


class Options(Struct, frozen=True, omit_defaults=True, gc=False):
    """A recipe's per-file options. None leaves the choice to the converter."""

    format: Format | None = None
    offset: Offset | None = None
    transparent: str | None = None  # six lower-case hex digits, or "none"
    match: Literal["rgb", "oklab"] | None = None
    dither: Literal["none", "ordered", "diffusion"] | None = None
    avoid: tuple[int, ...] | None = None
    split: bool | None = None
    rate: int | None = None
    normalize: bool | None = None
    pad: bool | None = None
    nodes: Nodes | None = None
    range: str | None = None
    crop: tuple[int, int, int, int] | None = None  # x, y, width and height
    size: tuple[int, int] | None = None
    scale: float | None = None
    fit: Fit | None = None
    flip: Flip | None = None
    translate: tuple[Translation, ...] | None = None
    trim: bool | None = None
    nudge: tuple[int, int] | None = None

    def overlaid(self, later: "Options") -> Self:
        """These options with every key that `later` sets replaced."""
        if later == NO_OPTIONS:
            return self
        given = {key: value for key, value in structs.asdict(later).items() if value is not None}
        if later.size or later.scale:  # two ways to say one thing
            given |= {"size": later.size, "scale": later.scale}
        return structs.replace(self, **given)

    @property
    def edits(self) -> list[str]:
        """The options that are set to change pixels or samples. `nudge` changes only an offset."""
        if not (self.crop or self.size or self.scale or self.flip or self.translate or self.trim):
            return []  # as for nearly every image of a build, which asks several times
        return [name for name in EDITS if name not in ("fit", "nudge") and getattr(self, name)]


NO_OPTIONS = Options()


class Original:
    """The game's picture that an image replaces. It is no Struct, so a cache key gets its `str`."""

    def __init__(self, name: str, lump: bytes, header: PictureHeader, is_mirrored: bool) -> None:
        self.name = name
        self.lump = lump
        self.header = header
        self.is_mirrored = is_mirrored  # at the angle that is being replaced

    def __str__(self) -> str:
        return f"{self.name} {zlib.crc32(self.lump)} {self.is_mirrored}"


class OriginalWall:
    """The game's texture that an image replaces, with the lump of each of its patches."""

    def __init__(self, texture: Texture, patches: Sequence[bytes]) -> None:
        self.texture = texture
        self.patches = patches

    def __str__(self) -> str:
        return f"{self.texture} {[zlib.crc32(patch) for patch in self.patches]}"


class Spec(Struct, frozen=True, array_like=True, gc=False):
    """All that decides a conversion, save the input and the palette. It is the cache's key."""

    task: str  # the name of an importer
    target: Target = VANILLA
    options: Options = NO_OPTIONS
    game: Game = DOOM2
    # A picture's offset is `options.offset`, else its grAb chunk, else the one that keeps the
    # place of the picture that it `replaces`, else `fallback`.
    replaces: Original | None = None
    fallback: Offset = (0, 0)
    deutex: bool = False  # listed in a wadinfo.txt, whose defaults differ
    role: Role = "plain"
    wall: OriginalWall | None = None
    misses_iwad: bool = False  # none is named, and this picture could take its place from one
    may_be_mirrored: bool = False  # a sprite to be trimmed, which the engine also draws flipped
    drawn_for: bytes = b""  # the palette of a lump's indices, if it is not the project's
    is_archived: bool = False  # from a WAD or a PK3, so its author saw it as the engine draws it


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def seen_from(self, x: int, y: int) -> "Box":
        return Box(self.left - x, self.top - y, self.right - x, self.bottom - y)


class Placed(Struct, frozen=True, array_like=True, gc=False):
    """Where a picture went by itself, so that a build can place it with its fellows."""

    size: tuple[int, int]
    offset: tuple[int, int]
    is_given: bool  # by the recipe or the file, so it must stay
    old_size: tuple[int, int] | None = None  # of the picture that it replaces
    old_offset: tuple[int, int] | None = None
    # For a weapon or its flash: the parts of the two pictures that are painted.
    box: Box | None = None
    old_box: Box | None = None
    shift: tuple[int, int] = (0, 0)  # what `trim` and `nudge` add to the offset, after all that


class Product(Struct, frozen=True, array_like=True, gc=False):
    """A conversion's result. It knows no file name, so a renamed file still hits the cache.

    Lumps have names only if the importer `holds_many`. A failure has an error among its notes,
    and usually no lumps.
    """

    lumps: tuple[Lump, ...] = ()
    notes: tuple[Diagnostic, ...] = ()
    placed: Placed | None = None
