"""The texture and flat names in a map, read and replaced without touching any other byte."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from wadpipe.engine.animations import Surface
from wadpipe.formats.maps.records import SECTOR, SIDEDEF, Layout
from wadpipe.formats.names import NAME_LENGTH, encode_name, lookup_name
from wadpipe.formats.wad import Lump

# Lump: (what it names, its records, the fields with names). Doom and Hexen maps agree on these.
_FIELDS: dict[str, tuple[Surface, Layout, tuple[str, ...]]] = {
    "SIDEDEFS": ("textures", SIDEDEF, ("upper", "lower", "middle")),
    "SECTORS": ("flats", SECTOR, ("floor_flat", "ceiling_flat")),
}


@cache
def _udmf_pattern() -> re.Pattern[bytes]:
    """Comments and other strings are matched too, so that nothing inside them is taken."""
    comment = rb"//[^\n]*+|/\*.*?(?:\*/|\Z)"
    gap = rb"(?>\s+|" + comment + rb")*+"
    text = rb'(?:[^"\\]++|\\.)*+'
    key = rb"\b(?:texture(?:top|middle|bottom|(?P<flat>floor|ceiling))|sky(?:floor|ceiling)2?)"
    field = rb"(?P<head>" + key + gap + b"=" + gap + rb'")(?P<name>' + text + rb')"'
    return re.compile(b"|".join([comment, field, b'"' + text + b'"?']), re.I | re.S)


def _udmf_name(match: re.Match[bytes]) -> tuple[Surface, str]:
    name = re.sub(rb"\\(.)", rb"\1", match["name"]) if b"\\" in match["name"] else match["name"]
    return "flats" if match["flat"] else "textures", lookup_name(name)


def map_names(members: Sequence[Lump]) -> dict[Surface, set[str]]:
    names: dict[Surface, set[str]] = {"flats": set(), "textures": set()}
    for lump in members:
        if lump.name == "TEXTMAP":
            for match in _udmf_pattern().finditer(lump.data):
                if match["head"]:
                    surface, name = _udmf_name(match)
                    names[surface].add(name)
        elif lump.name in _FIELDS:
            surface, layout, fields = _FIELDS[lump.name]
            names[surface].update(map(lookup_name, set(layout.values(lump.data, *fields))))
    return names


def rename_in_map(
    members: Sequence[Lump], renames: Mapping[Surface, Mapping[str, str]]
) -> tuple[Lump, ...]:
    def udmf(match: re.Match[bytes]) -> bytes:
        if match["head"]:
            surface, name = _udmf_name(match)
            if new := renames[surface].get(name):
                return match["head"] + new.replace("\\", "\\\\").encode("latin-1") + b'"'
        return match[0]

    def renamed(lump: Lump) -> bytes:
        if lump.name == "TEXTMAP":
            return _udmf_pattern().sub(udmf, lump.data)
        if lump.name not in _FIELDS:
            return lump.data
        surface, layout, fields = _FIELDS[lump.name]
        return _rename_fields(lump.data, layout, fields, renames[surface])

    return tuple(Lump(lump.name, renamed(lump)) for lump in members)


def _rename_fields(
    data: bytes, layout: Layout, fields: Sequence[str], renames: Mapping[str, str]
) -> bytes:
    found = set(layout.values(data, *fields)) if renames else ()
    changes = {old: encode_name(to) for old in found if (to := renames.get(lookup_name(old)))}
    result = bytearray(data)
    end = layout.count(data) * layout.itemsize
    for field in fields if changes else ():
        for at in range(layout.offsets[field], end, layout.itemsize):
            if new := changes.get(data[at : at + NAME_LENGTH]):
                result[at : at + NAME_LENGTH] = new
    return bytes(result)
