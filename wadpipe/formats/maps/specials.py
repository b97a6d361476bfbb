"""What a map's lines and things ask of the rest of the game, read without NumPy."""

import re
from collections.abc import Iterator, Mapping, Sequence

from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.maps.records import HEXEN_LINEDEF, SIDEDEF, layout_of
from wadpipe.formats.names import NAME_LENGTH, encode_name, lookup_name
from wadpipe.formats.wad import Lump

# The fields of a front sidedef that may name a lump: by Boom's special (P_LoadSideDefs2) or
# ID24's, and by ZDoom's in Hexen's format.
_COLORMAPS = ("colormaps", ("upper", "lower", "middle"))
_NAMING: dict[str, dict[int, tuple[str, tuple[str, ...]]]] = {
    "doom": {
        242: _COLORMAPS,
        260: ("lumps", ("middle",)),
        **dict.fromkeys((*range(2057, 2069), *range(2087, 2099)), ("lumps", ("upper", "lower"))),
        **dict.fromkeys(range(2075, 2082), ("colormaps", ("upper", "lower"))),
    },
    "hexen": {209: _COLORMAPS},
}
_UDMF_FIELD = rb'(?i)(\b(?:(tranmap)|colormap)\s*=\s*")([^"\\]{1,8})(?=")'
_TELEPORT_NEW_MAP = 74


def _data(members: Sequence[Lump], name: str) -> bytes:
    return next((lump.data for lump in members if lump.name == name), b"")


def _naming_fields(members: Sequence[Lump]) -> Iterator[tuple[str, int]]:
    """The kind that each may name, and its offset in SIDEDEFS."""
    binary = map_format(members)
    naming, sides = _NAMING.get(binary, {}), SIDEDEF.count(_data(members, "SIDEDEFS"))
    values = layout_of("LINEDEFS", binary).values(_data(members, "LINEDEFS"), "special", "front")
    if naming.keys().isdisjoint(values[::2]):
        return
    for special, side in zip(values[::2], values[1::2], strict=True):
        if special in naming and side < sides:
            kind, fields = naming[special]
            yield from ((kind, side * SIDEDEF.itemsize + SIDEDEF.offsets[x]) for x in fields)


def lumps_on_lines(members: Sequence[Lump]) -> set[tuple[str, str]]:
    """The "colormaps", and the translucency tables and songs ("lumps"), that a map may name."""
    sides = _data(members, "SIDEDEFS")
    found = {(k, lookup_name(sides[at : at + NAME_LENGTH])) for k, at in _naming_fields(members)}
    for match in re.finditer(_UDMF_FIELD, _data(members, "TEXTMAP")):
        found.add(("lumps" if match[2] else "colormaps", lookup_name(match[3])))
    return {(kind, name) for kind, name in found if name not in ("", "-")}


def rename_on_lines(
    members: Sequence[Lump], names: Mapping[str, Mapping[str, str]]
) -> tuple[Lump, ...]:
    def udmf(match: re.Match[bytes]) -> bytes:
        new = names["lumps" if match[2] else "colormaps"].get(lookup_name(match[3]))
        return match[1] + new.encode("latin-1") if new else match[0]

    old = _data(members, "SIDEDEFS")
    sides = bytearray(old)
    for kind, at in _naming_fields(members):
        if new := names[kind].get(lookup_name(old[at : at + NAME_LENGTH])):
            sides[at : at + NAME_LENGTH] = encode_name(new)
    text = re.sub(_UDMF_FIELD, udmf, _data(members, "TEXTMAP"))
    changed = {"SIDEDEFS": bytes(sides), "TEXTMAP": text}
    return tuple(Lump(lump.name, changed.get(lump.name, lump.data)) for lump in members)


def _numbers(members: Sequence[Lump], lump: str, field: str, udmf_key: str) -> set[int]:
    if (binary := map_format(members)) == "udmf":
        pattern = rb"(?i)\b%b\s*=\s*(\d{1,9})\s*;" % udmf_key.encode()
        return set(map(int, re.findall(pattern, _data(members, "TEXTMAP"))))
    layout = layout_of(lump, binary)
    return set(layout.values(_data(members, lump), field))


def thing_types(members: Sequence[Lump]) -> set[int]:
    return _numbers(members, "THINGS", "type", "type")


def sector_tags(members: Sequence[Lump]) -> set[int]:
    return _numbers(members, "SECTORS", "tag", "id")


def has_secret_exit(members: Sequence[Lump]) -> bool:
    """By Doom's, Boom's and ID24's specials, or by ZDoom's."""
    exits = {51, 124, 198, 2072, 2073, 2074} if map_format(members) == "doom" else {244}
    return not exits.isdisjoint(_numbers(members, "LINEDEFS", "special", "special"))


def follow_numbered_exits(members: Sequence[Lump], numbers: Mapping[int, int]) -> tuple[Lump, ...]:
    """A line in Hexen's format may give the map that it leads to by number."""
    if map_format(members) != "hexen":
        return tuple(members)
    lines, size = bytearray(_data(members, "LINEDEFS")), HEXEN_LINEDEF.itemsize
    for at in range(HEXEN_LINEDEF.offsets["special"], len(lines) // size * size, size):
        if lines[at] == _TELEPORT_NEW_MAP:
            lines[at + 1] = numbers.get(lines[at + 1], lines[at + 1])
    return tuple(Lump(x.name, bytes(lines)) if x.name == "LINEDEFS" else x for x in members)
