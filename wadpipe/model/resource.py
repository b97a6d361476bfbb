"""The unit that is merged: one sprite, one texture, one whole map."""

from typing import Literal, get_args

from msgspec import Struct, structs

from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.table import NO_SCRIPT, SCRIPTS, Script
from wadpipe.formats.sniff import audio_format, loose_kind, signature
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

# Two resources compete for a name only inside one space: their range, or else their kind's.
LOOSE = "loose"
TEXTURE_IMAGES, ACS_LIBRARIES = "TX", "A"
FILES = "files"  # a PK3's files that are known by their path, which is their name in upper case
SPACES: dict[Kind, str] = {kind: kind for kind in KINDS} | dict.fromkeys(
    ("lumps", "sounds", "music", "graphics", "patches"), LOOSE
)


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
    path: str = ""  # where its source has it, if the output is a PK3
    file: bytes = b""  # the WAD that such a map came in

    @property
    def space(self) -> str:
        return self.range or SPACES[self.kind]

    @property
    def where(self) -> str:
        return self.origin.naming(self.name)


def script_of(resource: Resource) -> Script:
    """Its row in the script table. A flat may be called TERRAIN, and is no script."""
    return SCRIPTS.get(resource.name, NO_SCRIPT) if resource.space == LOOSE else NO_SCRIPT


def as_file(resource: Resource, path: str = "") -> Resource:
    """The same file of a PK3, known only by its path, or by this new one."""
    path = path or resource.path
    return structs.replace(resource, name=upper_name(path), range=FILES, path=path)


def kind_of(resource: Resource) -> Kind:
    """The kind as an author thinks of it."""
    return "textures" if resource.range == TEXTURE_IMAGES else resource.kind


def plain_kind(resource: Resource) -> Kind:
    """A second kind that a recipe may call it by, as stored recipes do.

    What lies in a range such as DS_START, or is audio with no signature, is also one of `lumps`.
    """
    kind, data = kind_of(resource), resource.data
    if resource.range == FILES:
        return KIND_FOLDERS.get(resource.path.partition("/")[0].lower(), kind)
    if kind not in ("sounds", "music", "graphics") or not resource.origin.lump:
        return kind
    is_guess = kind != "graphics" and resource.name[:2] != "D_" and not signature(data)
    return "lumps" if resource.range or (is_guess and audio_format(data)) else kind


def is_song(resource: Resource) -> bool:
    """A recipe may give a song under `lumps`."""
    is_lump = resource.kind == "lumps" and resource.space == LOOSE
    return (loose_kind(resource.name, resource.data) if is_lump else resource.kind) == "music"


def named(resource: Resource, name: str) -> Resource:
    """The resource under another name. A map's GL nodes are found by its name too."""
    if name == resource.name:
        return resource
    old = gl_marker(resource.name)
    members = tuple(Lump(gl_marker(name), x.data) if x.name == old else x for x in resource.members)
    texture = resource.texture and structs.replace(resource.texture, name=name)
    return structs.replace(resource, name=name, members=members, texture=texture)


def patches_of(resource: Resource) -> list[str]:
    return [each.patch for each in resource.texture.patches] if resource.texture else []
