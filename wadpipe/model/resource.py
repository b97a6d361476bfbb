"""The unit that is merged: one sprite, one texture, one whole map."""

from typing import Literal, get_args

from msgspec import Struct

from wadpipe.formats.scripts.table import SCRIPTS, Script
from wadpipe.formats.textures import Texture
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Origin
from wadpipe.model.options import NO_OPTIONS, Options

# In the order that a folder's kinds are laid out, which is DeuTex's.
Kind = Literal[
    "maps",
    "lumps",
    "textures",
    "sounds",
    "music",
    "graphics",
    "colormaps",
    "sprites",
    "patches",
    "flats",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
KIND_FOLDERS: dict[str, Kind] = {kind: kind for kind in KINDS} | {
    "musics": "music",
    "levels": "maps",
}

LOOSE = "loose"
_LOOSE_KINDS = frozenset({"lumps", "sounds", "music", "graphics", "patches"})


def space_of(kind: Kind, prefix: str = "") -> str:
    """Two resources compete for a name only inside one space."""
    if prefix:
        return f"{prefix}_"
    return LOOSE if kind in _LOOSE_KINDS else kind


class Resource(Struct, frozen=True, gc=False):
    kind: Kind
    name: str  # upper case
    data: bytes  # for a map, its marker's; for a texture, empty
    origin: Origin
    range: str = ""  # the prefix of a marker range that is not modelled, such as "TX"
    members: tuple[Lump, ...] = ()  # a map's lumps after the marker
    texture: Texture | None = None
    table: int = 1  # whether a texture is in TEXTURE1 or TEXTURE2
    options: Options = NO_OPTIONS  # a map's, which apply after merging
    converted: bool = False  # wadpipe's own encoders made the data, so it is well formed

    @property
    def space(self) -> str:
        return space_of(self.kind, self.range)

    @property
    def where(self) -> str:
        return self.origin.naming(self.name)


def script_of(resource: Resource) -> Script | None:
    """Its row in the script table. A flat may be called TERRAIN, and is no script."""
    return SCRIPTS[resource.name] if resource.name in SCRIPTS and resource.space == LOOSE else None
