"""What a map's lines and things ask of the rest of the game, read without NumPy."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from wadpipe.engine.specials import ID24_MUSIC_SPECIALS, ID24_TINT_SPECIALS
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
        **dict.fromkeys(ID24_MUSIC_SPECIALS, ("lumps", ("upper", "lower"))),
        **dict.fromkeys(ID24_TINT_SPECIALS, ("colormaps", ("upper", "lower"))),
    },
    "hexen": {209: _COLORMAPS},
}
_UDMF_FIELD = rb'(?i)\b(?:(tranmap)|colormap|tint|tintfloor|tintceiling)\s*=\s*"([^"\\]{1,8})"'
_UDMF_SIDES = {"upper": b"texturetop", "lower": b"texturebottom", "middle": b"texturemiddle"}
_TELEPORT_NEW_MAP = 74
NORMAL_EXITS = {51: 11, 124: 52, 198: 197, 2072: 2069, 2073: 2070, 2074: 2071}  # by secret exit
# MBF21's sector that kills every player and exits, and the bit that makes its exit secret.
_SECRET_DEATH_EXIT, _SECRET_BIT = 0x1060, 0x20
_MONSTER_TELEPORTS = {39, 97, 125, 126, 207, 208, 243, 244, *range(262, 270)}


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


def _udmf_blocks(text: bytes, kind: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(rb'(?i)\b%b(?:\s|//[^\n]*+)*+\{(?:[^{}"]++|"[^"\n]*+")*+' % kind, text)


def _udmf_value(block: re.Match[bytes], key: bytes) -> re.Match[bytes] | None:
    """A number, or a string without its quotes."""
    pattern = re.compile(rb'(?i)\b%b\s*=\s*"?([^";\s]{1,8})["\s;]' % key)
    return pattern.search(block.string, *block.span())


def _udmf_number(block: re.Match[bytes], key: bytes) -> int | None:
    value = _udmf_value(block, key)
    return int(value[1]) if value and value[1].isdigit() else None


def _udmf_specials(text: bytes) -> str:
    """The binary format whose specials it has."""
    is_doom = re.search(rb'(?i)\bnamespace\s*=\s*"(doom|heretic|strife|zdoomtranslated)"', text)
    return "doom" if is_doom else "hexen"


def _udmf_lines(text: bytes, specials: Collection[int]) -> Iterator[tuple[int, re.Match[bytes]]]:
    if re.search(rb"(?i)special\s*=\s*(?:%b)\b" % b"|".join(b"%d" % x for x in specials), text):
        for line in _udmf_blocks(text, b"linedef"):
            if (special := _udmf_number(line, b"special")) and special in specials:
                yield special, line


def _udmf_names(text: bytes) -> Iterator[tuple[str, tuple[int, int]]]:
    """The kind that each may name, and its place in TEXTMAP."""
    for match in re.finditer(_UDMF_FIELD, text):
        yield "lumps" if match[1] else "colormaps", match.span(2)
    naming = _NAMING[_udmf_specials(text)]
    fronts = {_udmf_number(line, b"sidefront"): x for x, line in _udmf_lines(text, naming)}
    if not fronts:
        return
    for number, side in enumerate(_udmf_blocks(text, b"sidedef")):
        if number in fronts:
            kind, fields = naming[fronts[number]]
            values = (_udmf_value(side, _UDMF_SIDES[field]) for field in fields)
            yield from ((kind, value.span(1)) for value in values if value)


def _spliced(text: bytes, changes: Mapping[tuple[int, int], bytes]) -> bytes:
    pieces, done = [], 0
    for (start, end), new in sorted(changes.items()):
        pieces += [text[done:start], new]
        done = end
    return b"".join([*pieces, text[done:]])


def lumps_on_lines(members: Sequence[Lump]) -> set[tuple[str, str]]:
    """The "colormaps", and the translucency tables and songs ("lumps"), that a map may name."""
    sides, text = _data(members, "SIDEDEFS"), _data(members, "TEXTMAP")
    found = {(k, lookup_name(sides[at : at + NAME_LENGTH])) for k, at in _naming_fields(members)}
    if text:
        found.update((kind, lookup_name(text[a:b])) for kind, (a, b) in _udmf_names(text))
    return {(kind, name) for kind, name in found if name not in ("", "-")}


def rename_on_lines(
    members: Sequence[Lump], names: Mapping[str, Mapping[str, str]]
) -> tuple[Lump, ...]:
    old, text = _data(members, "SIDEDEFS"), _data(members, "TEXTMAP")
    sides, changes = bytearray(old), {}
    for kind, at in _naming_fields(members):
        if new := names[kind].get(lookup_name(old[at : at + NAME_LENGTH])):
            sides[at : at + NAME_LENGTH] = encode_name(new)
    for kind, (start, end) in _udmf_names(text):
        if new := names[kind].get(lookup_name(text[start:end])):
            changes[start, end] = new.encode("latin-1")
    changed = {"SIDEDEFS": bytes(sides), "TEXTMAP": _spliced(text, changes)}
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
    """By Doom's, Boom's, MBF21's and ID24's specials, or by ZDoom's."""
    lines = _numbers(members, "LINEDEFS", "special", "special")
    if map_format(members) != "doom":
        return 244 in lines
    sectors = _numbers(members, "SECTORS", "special", "special")
    return not lines.isdisjoint(NORMAL_EXITS) or any(map(_exits_secretly, sectors))


def _exits_secretly(sector_special: int) -> bool:
    return sector_special & _SECRET_DEATH_EXIT == _SECRET_DEATH_EXIT


def with_normal_exits(members: Sequence[Lump]) -> tuple[Lump, ...]:
    """A map in Doom's format, with each secret exit made a normal one. Any other is unchanged."""
    if map_format(members) != "doom":
        return tuple(members)
    lines, layout = bytearray(_data(members, "LINEDEFS")), layout_of("LINEDEFS", "doom")
    for number, special in enumerate(layout.values(bytes(lines), "special")):
        if special in NORMAL_EXITS:
            at = number * layout.itemsize + layout.offsets["special"]
            lines[at : at + 2] = NORMAL_EXITS[special].to_bytes(2, "little")
    sectors, layout = bytearray(_data(members, "SECTORS")), layout_of("SECTORS", "doom")
    for number, special in enumerate(layout.values(bytes(sectors), "special")):
        if _exits_secretly(special):
            sectors[number * layout.itemsize + layout.offsets["special"]] &= ~_SECRET_BIT
    changed = {"LINEDEFS": bytes(lines), "SECTORS": bytes(sectors)}
    return tuple(Lump(lump.name, changed.get(lump.name, lump.data)) for lump in members)


def teleports_monsters(members: Sequence[Lump]) -> bool:
    """By Doom's and Boom's specials."""
    specials = _numbers(members, "LINEDEFS", "special", "special")
    return map_format(members) == "doom" and not _MONSTER_TELEPORTS.isdisjoint(specials)


def follow_numbered_exits(members: Sequence[Lump], numbers: Mapping[int, int]) -> tuple[Lump, ...]:
    """A line with Hexen's specials may give the map that it leads to by number."""
    text = _data(members, "TEXTMAP")
    if text and _udmf_specials(text) == "hexen":
        changes = {}
        for _, line in _udmf_lines(text, [_TELEPORT_NEW_MAP]):
            value = _udmf_value(line, b"arg0")
            if value and value[1].isdigit() and int(value[1]) in numbers:
                changes[value.span(1)] = b"%d" % numbers[int(value[1])]
        text = _spliced(text, changes)
        return tuple(Lump(x.name, text) if x.name == "TEXTMAP" else x for x in members)
    if map_format(members) != "hexen":
        return tuple(members)
    lines, size = bytearray(_data(members, "LINEDEFS")), HEXEN_LINEDEF.itemsize
    for at in range(HEXEN_LINEDEF.offsets["special"], len(lines) // size * size, size):
        if lines[at] == _TELEPORT_NEW_MAP:
            lines[at + 1] = numbers.get(lines[at + 1], lines[at + 1])
    return tuple(Lump(x.name, bytes(lines)) if x.name == "LINEDEFS" else x for x in members)
