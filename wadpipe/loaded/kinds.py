"""A WAD's lumps as resources. The range decides a lump's kind before its content does."""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.engine.lumps import TABLES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import names_by_position
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.sniff import FLAT_BYTES, looks_like, loose_kind
from wadpipe.formats.textures import decode_pnames
from wadpipe.formats.wad import Lump
from wadpipe.loaded.ranges import MAP, MARKER, PICTURE_RANGES, RANGE_KINDS, Outline
from wadpipe.model.directory import Entry
from wadpipe.model.resource import KIND_FOLDERS, LOOSE, Kind, Resource


def classify(
    names: Sequence[str], entries: Sequence[Entry], outline: Outline, base: Sequence[Resource]
) -> dict[int, Resource]:
    """One file's resources in order, each by the index of its first lump."""
    maps = {span.start: span[1:] for span in outline.maps}
    found: dict[int, Resource] = {}
    for at, (name, entry, inside) in enumerate(zip(names, entries, outline.ranges, strict=True)):
        data, origin = entry.data, entry.origin
        if name != entry.name:
            origin = structs.replace(origin, lump=name)
        if inside != MAP and inside != MARKER:
            kind, prefix = _kind(name, data, inside, at not in outline.doubtful)
            if entry.path and not inside and "/" in entry.path:
                kind = KIND_FOLDERS.get(entry.path.partition("/")[0].lower(), kind)
            found[at] = Resource(kind, name, data, origin, prefix, path=entry.path)
        elif at in maps:
            places = [i for i in maps[at] if outline.ranges[i] == MAP]
            usual = names_by_position([names[i] for i in places])
            members = tuple(Lump(x, entries[i].data) for x, i in zip(usual, places, strict=True))
            found[at] = Resource("maps", name, data, origin, members=members, path=entry.path)
        elif ended := outline.lone_ends.get(at):
            if ended in RANGE_KINDS:
                _stretch(found, RANGE_KINDS[ended])
            else:
                found[at] = Resource("lumps", name, data, origin)
    _adopt_strays(found, base)
    return found


def _kind(name: str, data: bytes, inside: str, closed: bool) -> tuple[Kind, str]:
    """In a range that has no end, only the lumps that look the part belong to it."""
    if inside and name not in TABLES and (closed or name not in DATA_LUMPS):
        kind = RANGE_KINDS.get(inside)
        if kind is None:  # authors make up ranges such as DS_START to keep a directory tidy
            return "lumps" if inside in PICTURE_RANGES else loose_kind(name, data), inside
        if closed or looks_like(kind, data):
            return kind, ""
    return loose_kind(name, data), ""


def _stretch(found: dict[int, Resource], kind: Kind) -> None:
    """A lone F_END or S_END stretches the IWAD's range over the lumps before it."""
    for at, each in reversed(found.items()):
        if kind not in ("flats", "sprites") or each.space != LOOSE or each.name in DATA_LUMPS:
            break
        misnamed = kind == "sprites" and not re.fullmatch(r".{4}([A-^][0-8]){1,2}", each.name)
        if misnamed or not looks_like(kind, each.data):
            break
        found[at] = structs.replace(each, kind=kind)


def _adopt_strays(found: dict[int, Resource], base: Sequence[Resource]) -> None:
    """Vanilla has no namespaces, so a loose lump is whatever the name that it bears is used as."""
    loose = {at: x for at, x in found.items() if x.kind in ("graphics", "lumps")}
    kinds: dict[str, Kind] = {
        x.name: x.kind for x in base if x.kind in ("flats", "sprites", "patches")
    }
    for each in loose.values():
        if each.name == "PNAMES":
            with suppress(FormatError):  # reported when the textures are read
                for name in decode_pnames(each.data):
                    kinds.setdefault(name, "patches")
    strays = {at: x for at, x in loose.items() if not x.range and x.name not in DATA_LUMPS}
    floors: set[str] = set()
    if any(len(each.data) == FLAT_BYTES for each in strays.values()):
        floors.update(*(map_names(x.members)["flats"] for x in found.values() if x.members))
    for at, each in strays.items():
        kind = kinds.get(each.name)
        if len(each.data) == FLAT_BYTES and (kind == "flats" or each.name in floors):
            found[at] = structs.replace(each, kind="flats")
        elif kind and kind != "flats" and each.kind == "graphics":
            found[at] = structs.replace(each, kind=kind)
