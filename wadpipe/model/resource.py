"""The unit that is merged: one sprite, one texture, one whole map."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct, structs

from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import split_filter
from wadpipe.formats.sniff import loose_kind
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
PICTURE_KINDS: tuple[Kind, ...] = ("sprites", "patches", "graphics", "flats", "textures")
KIND_FOLDERS: dict[str, Kind] = {kind: kind for kind in KINDS} | {
    "musics": "music",
    "levels": "maps",
}

# Two resources compete for a name only inside one space: their range, or else their kind's.
LOOSE = "loose"
TEXTURE_IMAGES, HIRES, ACS_LIBRARIES = "TX", "HI", "A"
FILES = "files"  # a PK3's files that are known by their path, which is their name in upper case
SPACES: dict[Kind, str] = {kind: kind for kind in KINDS} | dict.fromkeys(
    ("lumps", "sounds", "music", "graphics", "patches"), LOOSE
)


class Excerpt(Struct, frozen=True, gc=False):
    """From its line `start` on, a script that wadpipe put together is this source's text."""

    start: int
    origin: Origin
    line: int  # in that source; 0 if wadpipe wrote the text


def line_in_source(origin: Origin, excerpts: Sequence[Excerpt], line: int) -> tuple[Origin, int]:
    at = bisect_right(excerpts, line, key=lambda excerpt: excerpt.start)
    if not at:
        return origin, line
    excerpt = excerpts[at - 1]
    return excerpt.origin, excerpt.line and excerpt.line + line - excerpt.start


def place_of_line(origin: Origin, excerpts: Sequence[Excerpt], line: int) -> tuple[Origin, int]:
    """What the author must open, and the line to tell of. Only a text file's place has a line."""
    origin, theirs = line_in_source(origin, excerpts, line)
    if origin.lump or origin.line or not theirs:
        return origin, theirs or line
    return structs.replace(origin, line=theirs), theirs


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
    is_finished: bool = False  # such a file that needs no work, as its author has seen it in play
    file: bytes = b""  # the WAD that a map with a path came in
    came_with: "tuple[Resource, ...]" = ()  # for a map, that map as saved and its WAD's other lumps
    script: str = ""  # the text lump whose language it is in, if its name does not tell
    excerpts: tuple[Excerpt, ...] = ()
    is_frame: bool = False  # of an animated file, which has the whole of its animation
    is_spare: bool = False  # wadpipe made its name up, for a frame or for a wall image's patch
    repeats: str = ""  # the frame that a spare one shows again, to hold it for longer

    @property
    def space(self) -> str:
        return self.range or SPACES[self.kind]

    @property
    def where(self) -> str:
        return self.origin.naming(self.name)


def as_file(resource: Resource, path: str = "") -> Resource:
    """The same file of a PK3, known only by its path, or by this new one."""
    path = path or resource.path
    return structs.replace(resource, name=upper_name(path), range=FILES, path=path)


def kind_of(resource: Resource) -> Kind:
    """The kind as an author thinks of it."""
    if resource.range == FILES:
        folder = split_filter(resource.path)[1].partition("/")[0]
        return KIND_FOLDERS.get(folder.lower(), resource.kind)
    return "textures" if resource.range == TEXTURE_IMAGES else resource.kind


def with_companions(level: Resource, resources: Sequence[Resource]) -> Resource:
    """A map from a WAD with these resources. The linker takes what it needs of them."""
    others = [each for each in resources if each.kind != "maps"]
    return structs.replace(level, came_with=(level, *others)) if others else level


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
