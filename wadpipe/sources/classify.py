"""A WAD's lumps as resources. The range decides a lump's kind before its content does."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.engine.lumps import DATA_LUMPS, TABLES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_end
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import upper_name
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.formats.textures import decode_pnames
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Diagnostic, Origin, warning
from wadpipe.model.resource import LOOSE, Kind, Resource
from wadpipe.sources.markers import Range, Ranges

_RANGE_KINDS: dict[str, Kind] = {"S": "sprites", "F": "flats", "P": "patches", "C": "colormaps"}
_FLAT_SIZES = (4096, 4160, 8192)
_IMAGES = ("png", "jpeg")
_AUDIO = ("wav", "ogg", "flac", "mp3", "aiff")


def classify(
    lumps: Sequence[Lump], file: str, base: Sequence[Resource] = ()
) -> tuple[list[Resource], list[Diagnostic]]:
    """Resources in file order: markers gone, maps grouped, duplicates kept."""
    names = [upper_name(lump.name) for lump in lumps]
    ranges = Ranges(names, lumps)
    resources: list[Resource] = []
    at = 0
    while at < len(names):
        name, data, end = names[at], lumps[at].data, None
        origin = Origin(file, lump=name)
        if at in ranges.markers:
            if not ranges.step(at):
                _end_without_start(
                    resources, ranges.markers[at].prefix, Resource("lumps", name, data, origin)
                )
        elif end := map_end(names, at):
            ranges.interrupt()
            members = tuple(Lump(names[i], lumps[i].data) for i in range(at + 1, end))
            resources.append(Resource("maps", name, data, origin, members=members))
        else:
            kind, prefix = _kind(name, data, ranges.current)
            resources.append(Resource(kind, name, data, origin, prefix))
        at = end or at + 1
    return list(adopt_strays(resources, base)), [_unclosed(x, file) for x in ranges.unclosed]


def is_picture(data: bytes) -> bool:
    return picture_header(data) is not None or signature(data) in _IMAGES


def _looks_like(kind: Kind, data: bytes) -> bool:
    if kind == "flats":
        return len(data) in _FLAT_SIZES or signature(data) in _IMAGES
    return len(data) >= 8192 if kind == "colormaps" else is_picture(data)


def _kind(name: str, data: bytes, inside: Range | None) -> tuple[Kind, str]:
    if inside and name not in TABLES and (inside.closed or name not in DATA_LUMPS):
        kind = _RANGE_KINDS.get(inside.prefix)
        if kind is None:
            return "lumps", inside.prefix
        if inside.closed or _looks_like(kind, data):
            return kind, ""
    return loose_kind(name, data), ""


def loose_kind(name: str, data: bytes) -> Kind:
    if name in DATA_LUMPS or not data:
        return "lumps"
    found = signature(data)
    if found in ("mus", "midi", "rmid", "module") or (name.startswith("D_") and found in _AUDIO):
        return "music"
    if found in _AUDIO or _is_sound(name, data):
        return "sounds"
    if is_picture(data):
        return "graphics"
    return "music" if name.startswith("D_") else "lumps"


def _is_sound(name: str, data: bytes) -> bool:
    if name.startswith("DP"):
        return data.startswith(b"\0\0")
    if name.startswith("DS"):
        return data.startswith((b"\3\0", b"\0\0")) and not name.startswith("DSDA")
    # Heretic's and Hexen's sounds have no prefix.
    if len(data) < 8 or not data.startswith(b"\3\0"):
        return False
    rate, count = struct.unpack_from("<HI", data, 2)
    return bool(rate >= 4000 and 0 <= len(data) - 8 - count <= 8)


def _end_without_start(resources: list[Resource], prefix: str, marker: Resource) -> None:
    """A lone F_END or S_END stretches the IWAD's range over the lumps before it."""
    kind = _RANGE_KINDS.get(prefix)
    if kind is None:
        resources.append(marker)
    for at in range(len(resources) - 1, -1, -1):
        each = resources[at]
        if kind not in ("flats", "sprites") or each.space != LOOSE or each.name in DATA_LUMPS:
            break
        misnamed = kind == "sprites" and not re.fullmatch(r".{4}([A-^][0-8]){1,2}", each.name)
        if misnamed or not _looks_like(kind, each.data):
            break
        resources[at] = structs.replace(each, kind=kind)


def adopt_strays(resources: Sequence[Resource], base: Sequence[Resource]) -> Iterator[Resource]:
    """Vanilla has no namespaces, so a loose lump is whatever the name that it bears is used as."""
    kinds: dict[str, Kind] = {
        x.name: x.kind for x in base if x.kind in ("flats", "sprites", "patches")
    }
    for each in resources:
        if each.name == "PNAMES":
            with suppress(FormatError):  # reported when the textures are read
                for name in decode_pnames(each.data):
                    kinds.setdefault(name, "patches")
    floors: set[str] = set()
    if any(len(each.data) == 4096 and each.space == LOOSE for each in resources):
        floors = floors.union(
            *(map_names(each.members)["flats"] for each in resources if each.members)
        )
    for each in resources:
        kind = _used_as(each, kinds, floors) if each.kind in ("graphics", "lumps") else None
        yield structs.replace(each, kind=kind) if kind else each


def _used_as(stray: Resource, kinds: Mapping[str, Kind], floors: set[str]) -> Kind | None:
    if stray.range or stray.name in DATA_LUMPS:
        return None
    kind = kinds.get(stray.name)
    if len(stray.data) == 4096 and (kind == "flats" or stray.name in floors):
        return "flats"
    return kind if kind != "flats" and stray.kind == "graphics" else None


def _unclosed(marker: str, file: str) -> Diagnostic:
    return warning(
        "unclosed-range",
        f"{marker} has no end marker",
        Origin(file, lump=marker),
        why="the range was taken to end at the next range or map",
        fix=f"add {marker.replace('_START', '_END')} after its last lump",
    )
