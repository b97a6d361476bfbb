"""A WAD's final directory, with each lump still tied to the file that it came from."""

from collections.abc import Mapping, Sequence
from typing import Self

from msgspec import Struct, field

from wadpipe.formats.wad import Magic, Wad
from wadpipe.model.diagnostic import Origin
from wadpipe.model.resource import Excerpt, Kind


class Entry(Struct, frozen=True, gc=False):
    name: str  # as stored, so possibly in lower case
    data: bytes
    origin: Origin
    kind: Kind | None = None  # known in a build; None for markers, and in a WAD read from disk
    inherited: bool = False  # copied unchanged from the IWAD, so its warts are not the mod's
    converted: bool = False  # wadpipe's own encoders made the data, so it is well formed
    path: str = ""  # of its file in a PK3
    excerpts: tuple[Excerpt, ...] = ()


class Directory(Struct, frozen=True):
    file: str
    entries: Sequence[Entry]
    magic: Magic = "PWAD"
    texture_origins: Mapping[str, Origin] = field(default_factory=dict)  # the mod's own, if built
    shares_data: bool = False  # equal lumps are stored once
    # For a PK3 or a ZIP:
    files: Sequence[Entry] | None = None  # named by their paths
    ranges: Sequence[str] = ()  # of each entry, as it has no markers
    wads: Sequence["Directory"] = ()  # those at its top
    is_bundle: bool = False  # it is for unpacking: WADs, and the files that came with them
    deflated: dict[str, bytes] = field(default_factory=dict)  # by path, once a build has done that

    @property
    def loaded(self) -> list["Directory"]:
        """Itself and the WADs in it, in the order in which they load."""
        return [*self.wads, self] if self.is_bundle else [self, *self.wads]

    @property
    def type(self) -> str:
        return self.magic if self.files is None else "ZIP" if self.is_bundle else "PK3"

    @classmethod
    def of(cls, wad: Wad, file: str) -> Self:
        entries = [Entry(x.name, x.data, Origin(file, lump=x.name)) for x in wad.lumps]
        return cls(file, entries, wad.magic)
