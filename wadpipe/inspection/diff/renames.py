"""Find what only changed its name between two builds: maps' slots, and art's generated names.

The earlier build is then given the later one's names, so that what is left differs in earnest.
"""

import posixpath
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from msgspec import structs

from wadpipe.engine.animations import Surface
from wadpipe.formats.animated import (
    decode_animated,
    decode_switches,
    encode_animated,
    encode_switches,
)
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.maps.specials import lumps_on_lines, rename_on_lines
from wadpipe.formats.scripts.language import Renames
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.textures import (
    TEXTURE_LUMPS,
    Texture,
    decode_pnames,
    decode_textures,
    encode_pnames,
    encode_textures,
    is_strife_layout,
)
from wadpipe.inspection.diff.compare_levels import levels_of
from wadpipe.inspection.diff.compare_maps import lines_and_sides, records
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.ranges import MAP
from wadpipe.maps.reading import read_map
from wadpipe.model.directory import Entry
from wadpipe.model.fresh import could_be_renamed
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource

Names = dict[str, str]  # the later name, by the earlier
_ALIKE = 0.5  # the share of their parts that two versions of one map have in common, at least


class Aligned(NamedTuple):
    before: Archive  # under the later names
    names: Mapping[str, Names]  # by space
    spares: Names  # the true name of each thing that had to make way for one that took it


def aligned(before: Archive, after: Archive) -> Aligned:
    names: dict[str, Names] = {}
    for space in (LOOSE, "flats", "colormaps", TEXTURE_IMAGES):
        old, new = ({k: x.data for k, x in _own(side, space).items()} for side in (before, after))
        names[space] = _regenerated(old, new, _own(before.base, space) if before.base else ())
    if names[LOOSE]:
        # The engine itself may know any other by its name.
        named = _named_lumps(before)
        names[LOOSE] = {old: new for old, new in names[LOOSE].items() if old in named}
    stock = {each.name for each in before.base.textures.textures} if before.base else ()
    names["textures"] = _regenerated(_looks(before), _looks(after), stock)
    names["maps"] = _moved_maps(before, after, names)
    names[LOOSE] |= _slot_lumps(before, after, names["maps"], names[LOOSE])
    if not any(names.values()):
        return Aligned(before, names, {})
    spares, serial = {}, count()
    for space, table in names.items():
        held = _looks(before) if space == "textures" else _own(before, space)
        for name in sorted((held.keys() & table.values()) - table.keys()):
            table[name] = spare = f"GONE{next(serial):04X}"
            spares[spare] = name
    return Aligned(_renamed(before, names), names, spares)


def _own(archive: Archive, space: str) -> dict[str, Resource]:
    return {each.name: each for each in archive.resources if each.space == space}


def _looks(archive: Archive) -> dict[str, Hashable]:
    """Each texture without any names of the mod's choosing."""
    patches = {name: each.data for name, each in _own(archive, LOOSE).items()}

    def look(texture: Texture) -> Hashable:
        parts = tuple((patches.get(x.patch, x.patch), x.x, x.y) for x in texture.patches)
        return texture.width, texture.height, texture.flags, parts

    return {each.name: look(each) for each in reversed(archive.textures.textures)}


def _regenerated(
    old: Mapping[str, Hashable], new: Mapping[str, Hashable], stock: Container[str]
) -> Names:
    """A name of the game's is never one that wadpipe chose, and its maps would miss it."""
    arrived = grouped((x, name) for name, x in new.items() if old.get(name) != x)
    names = {}
    for name, content in old.items():
        if new.get(name) == content or name in stock:
            continue
        for other in arrived.get(content, ()):
            if other not in stock and could_be_renamed(name, other):
                names[name] = other
                arrived[content].remove(other)
                break
    return names


def _named_lumps(archive: Archive) -> set[str]:
    names = set(archive.pnames)
    for each in archive.resources:
        if each.members:
            names.update(name for _, name in lumps_on_lines(each.members))
        elif each.name in SCRIPTS:
            with suppress(FormatError):
                names.update(x.name for x in SCRIPTS[each.name].language.references(each.data))
    return names


def _moved_maps(before: Archive, after: Archive, names: Mapping[str, Names]) -> Names:
    """The most alike are paired first, and of equals the ones that share a slot."""
    old, new = _own(before, "maps"), _own(after, "maps")
    old = {slot: _with_names(each, names) for slot, each in old.items()}
    for slot in old.keys() & new.keys():
        if old[slot].members == new[slot].members:
            del old[slot], new[slot]
    if not old or not new or (len(old) == 1 and old.keys() == new.keys()):
        return {}
    was, now = (
        {slot: _parts(each, side) for slot, each in maps.items()}
        for maps, side in ((old, before), (new, after))
    )
    scores = {}
    for source, ours in was.items():
        for slot, theirs in now.items():
            shared = len(ours & theirs) / max(len(ours), len(theirs))
            scores[source, slot] = shared, old[source].members == new[slot].members, source == slot
    pairs: Names = {}
    for source, slot in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[source, slot][0] > _ALIKE and source not in pairs and slot not in pairs.values():
            pairs[source] = slot
    return {source: slot for source, slot in pairs.items() if source != slot}


def _parts(level: Resource, archive: Archive) -> set[int]:
    """Hashes of what a map is made of. Edits leave most of them as they were."""
    try:
        read = read_map(level.members, archive.game)
    except FormatError:
        return {hash(level.members)}
    lines, sides = lines_and_sides(read)
    parts: list[Hashable] = [line["position"] for line in lines]
    for line, side in zip(lines, sides, strict=True):
        textures = frozenset((key, name) for key, name in side.items() if "texture" in key)
        parts += [frozenset(line.items()), (line["position"], textures)]
    parts += [frozenset(x.items()) for x in (*records(read.things), *records(read.sectors))]
    return set(map(hash, parts)) or {hash(level.members)}


def _slot_lumps(before: Archive, after: Archive, moves: Names, known: Names) -> Names:
    """The songs and title pictures that went along with their maps."""
    old, new = _own(before, LOOSE), _own(after, LOOSE)
    was, now = levels_of(before), levels_of(after)
    names: Names = {}
    for source, slot in moves.items():
        for fact in ("song", "title_patch"):
            a, b = getattr(was[source], fact), getattr(now[slot], fact)
            if a in old and b in new and old[a].data == new[b].data:
                is_free = b not in (*names.values(), *known.values())
                if is_free and (a not in new or new[a].data != old[a].data):
                    names[a] = b
    return names


def _walls(names: Mapping[str, Names]) -> Names:
    return names["textures"] | names[TEXTURE_IMAGES]


def _surfaces(names: Mapping[str, Names]) -> dict[Surface, Names]:
    return {"textures": _walls(names), "flats": names[TEXTURE_IMAGES] | names["flats"]}


def _with_names(level: Resource, names: Mapping[str, Names]) -> Resource:
    members = rename_in_map(level.members, _surfaces(names))
    members = rename_on_lines(members, {"lumps": names[LOOSE], "colormaps": names["colormaps"]})
    return structs.replace(level, members=members)


def _renamed(archive: Archive, names: Mapping[str, Names]) -> Archive:
    entries = list(archive.entries)
    for at, entry in _changed_entries(archive, names):
        entries[at] = entry
    files = [
        structs.replace(file, entries=entries[start : start + len(file.entries)], wads=())
        for file, start in zip(archive.files, archive.starts, strict=False)
    ]
    return Archive(files[archive.first_file :], archive.base)


def _changed_entries(archive: Archive, names: Mapping[str, Names]) -> Iterator[tuple[int, Entry]]:
    for at, each in archive.placed.items():
        name = names.get(each.space, {}).get(each.name, each.name)
        entry = _called(archive.entries[at], each.name, name)
        if each.kind == "lumps" and each.space == LOOSE:
            with suppress(FormatError):  # it is then compared as it stands
                entry = structs.replace(entry, data=_rewritten(each, archive, names))
        yield at, entry
        if each.members and archive.maps[each.name].start == at:
            places = (x for x in archive.maps[each.name][1:] if archive.ranges[x] == MAP)
            for place, lump in zip(places, _with_names(each, names).members, strict=True):
                member = structs.replace(archive.entries[place], data=lump.data)
                member = _called(member, gl_marker(each.name), gl_marker(name))
                yield place, structs.replace(member, path=entry.path)


def _called(entry: Entry, old: str, new: str) -> Entry:
    if old == new or entry.name.upper() != old:
        return entry
    folder, file = posixpath.split(entry.path)
    path = entry.path and posixpath.join(folder, new + posixpath.splitext(file)[1])
    return structs.replace(entry, name=new, path=path)


def _rewritten(lump: Resource, archive: Archive, names: Mapping[str, Names]) -> bytes:
    surfaces = _surfaces(names)
    if lump.name in SCRIPTS:
        return SCRIPTS[lump.name].language.rewrite(lump.data, by_use(names))
    if lump.name == "PNAMES" and names[LOOSE]:
        return encode_pnames(_through(names[LOOSE], decode_pnames(lump.data)))
    if lump.name in TEXTURE_LUMPS and names["textures"]:
        pnames = decode_pnames(archive.data("PNAMES") or b"")
        textures = [
            structs.replace(each, name=names["textures"].get(each.name, each.name))
            for each in decode_textures(lump.data, pnames)
        ]
        numbers = {name: at for at, name in enumerate(pnames)}
        return encode_textures(textures, numbers, strife=is_strife_layout(lump.data))
    if lump.name == "ANIMATED":
        animations = []
        for row in decode_animated(lump.data):
            first, last = _through(surfaces[row.surface], row.ends)
            animations.append(structs.replace(row, first=first, last=last))
        return encode_animated(animations)
    if lump.name == "SWITCHES":
        switches = []
        for switch in decode_switches(lump.data):
            off, on = _through(surfaces["textures"], switch.ends)
            switches.append(structs.replace(switch, off=off, on=on))
        return encode_switches(switches)
    return lump.data


def by_use(names: Mapping[str, Names]) -> Renames:
    return {
        "wall": _walls(names),
        "floor": _surfaces(names)["flats"],
        "patch": names[LOOSE],
        "lump": names[LOOSE],
        "sound": names[LOOSE],
        "colormap": names["colormaps"],
        "map": names["maps"],
    }


def _through(names: Names, old: Iterable[str]) -> list[str]:
    return [names.get(name, name) for name in old]
