"""Every entry of a WAD's directory, in order, with what it is."""

import zlib
from collections.abc import Iterator

from msgspec import Struct

from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.maps.records import layout_of
from wadpipe.formats.names import upper_name
from wadpipe.inspection.details import Details, describe
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.ranges import MAP
from wadpipe.model.directory import Entry
from wadpipe.model.resource import FILES, Resource
from wadpipe.model.wording import count

_RECORDS = {
    "THINGS": ("thing", ""),
    "LINEDEFS": ("line", ""),
    "SIDEDEFS": ("side", ""),
    "VERTEXES": ("vertex", "vertices"),
    "SECTORS": ("sector", ""),
}


class Row(Struct, frozen=True, omit_defaults=True):
    name: str  # as stored
    kind: str
    size: int
    crc32: str
    details: Details
    path: str = ""  # in a PK3 or a ZIP: of its file, or of the WAD that holds it


def list_entries(archive: Archive) -> Iterator[Row]:
    resource = None
    for at, lump in enumerate(archive.entries):
        if at in archive.placed:
            resource = archive.placed[at]
            kind, details = str(resource.kind), describe(resource)
        elif resource and archive.ranges[at] == MAP:
            kind, details = "maps", _member(lump, resource)
        else:
            kind, details = "marker", Details("data" if lump.data else "empty", "")
        name = lump.name
        if archive.ranges[at] == FILES:
            name, kind = "", "file"
        path = lump.origin.file.removeprefix(archive.directory.file)[1:]
        yield Row(name, kind, len(lump.data), f"{zlib.crc32(lump.data):08x}", details, path)


def _member(lump: Entry, level: Resource) -> Details:
    name = upper_name(lump.name)
    if name not in _RECORDS:
        return Details("part", f"of {level.name}")
    records = layout_of(name, map_format(level.members)).count(lump.data)
    return Details("part", f"of {level.name}, {count(records, *_RECORDS[name])}")
