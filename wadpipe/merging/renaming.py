"""Give a layer's resources new names, and make everything in that layer follow."""

import re
from collections.abc import Iterator, Mapping

from msgspec import structs

from wadpipe.engine.animations import Surface
from wadpipe.engine.lumps import SCRIPTS
from wadpipe.engine.slots import slot_sky
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.names import upper_name
from wadpipe.formats.wad import Lump
from wadpipe.merging.mapinfo import edit_umapinfo, umapinfo_of
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.report import Renamed
from wadpipe.model.resource import LOOSE, Resource

Renames = Mapping[str, Mapping[str, str]]  # by space, old name to new

_UMAPINFO_SPACES = {
    "skytexture": "textures",
    "interbackdrop": "flats",
    **dict.fromkeys(("next", "nextsecret"), "maps"),
    **dict.fromkeys(("music", "intermusic", "levelpic", "exitpic", "enterpic", "endpic"), LOOSE),
}
_CODE = SCRIPTS - {"UMAPINFO"} | {"DECORATE", "ZSCRIPT", "GLDEFS", "TERRAIN", "SNDINFO"}


def rename_layer(layer: Layer, renames: Renames, mod: Mod, reason: str) -> Layer:
    if not any(renames.values()):
        return layer
    walls, floors = renames.get("textures", {}), renames.get("flats", {})
    by_surface: dict[Surface, Mapping[str, str]] = {"textures": walls, "flats": floors}
    in_maps = _as_maps_see(by_surface, renames.get("TX_", {}), layer, mod)
    mod.report.renamed += [
        Renamed(each.kind, each.name, renames[each.space][each.name], layer.name, reason)
        for each in layer.resources
        if each.name in renames.get(each.space, ())
    ]
    mod.diagnostics += _unfollowed(layer, renames)
    layer = _follow_in_umapinfo(layer, {**renames, "textures": in_maps["textures"]}, mod)

    pictures = {**renames.get("sprites", {}), **renames.get(LOOSE, {})}

    def new(surface: Surface, name: str) -> str:
        return by_surface[surface].get(name, name)

    return structs.replace(
        layer,
        resources=[_renamed(each, renames, pictures, in_maps) for each in layer.resources],
        animations=[
            structs.replace(row, first=new(row.surface, row.first), last=new(row.surface, row.last))
            for row in layer.animations
        ],
        switches=[
            structs.replace(row, off=new("textures", row.off), on=new("textures", row.on))
            for row in layer.switches
        ],
        runs={
            (surface, new(surface, first)): tuple(new(surface, name) for name in frames)
            for (surface, first), frames in layer.runs.items()
        },
    )


def _as_maps_see(
    renames: Mapping[Surface, Mapping[str, str]], images: Mapping[str, str], layer: Layer, mod: Mod
) -> dict[Surface, Mapping[str, str]]:
    """ZDoom puts a flat on a wall, or a texture on a floor, if the usual kind lacks the name."""
    if mod.target < Target.ZDOOM:
        return dict(renames)

    def crossing(surface: Surface, other: Surface) -> dict[str, str]:
        held = layer.of(surface)
        free = {
            a: b for a, b in renames[other].items() if a not in held and not mod.find(surface, a)
        }
        return {**free, **renames[surface], **images}

    return {"textures": crossing("textures", "flats"), "flats": crossing("flats", "textures")}


def _renamed(
    resource: Resource,
    renames: Renames,
    pictures: Mapping[str, str],
    in_maps: Mapping[Surface, Mapping[str, str]],
) -> Resource:
    name = renames.get(resource.space, {}).get(resource.name, resource.name)
    if resource.texture:
        resource = repatched(resource, pictures)
    if resource.members and any(in_maps.values()):
        resource = structs.replace(resource, members=rename_in_map(resource.members, in_maps))
    return named(resource, name)


def repatched(resource: Resource, names: Mapping[str, str]) -> Resource:
    if not (texture := resource.texture):
        return resource
    patches = tuple(structs.replace(p, patch=names.get(p.patch, p.patch)) for p in texture.patches)
    return structs.replace(resource, texture=structs.replace(texture, patches=patches))


def named(resource: Resource, name: str) -> Resource:
    """The resource under another name. A map's GL nodes are found by its name too."""
    if name == resource.name:
        return resource
    old = gl_marker(resource.name)
    members = tuple(Lump(gl_marker(name), x.data) if x.name == old else x for x in resource.members)
    texture = resource.texture and structs.replace(resource.texture, name=name)
    return structs.replace(resource, name=name, members=members, texture=texture)


def _follow_in_umapinfo(layer: Layer, renames: Renames, mod: Mod) -> Layer:
    maps = umapinfo_of(layer)
    for slot in layer.of("maps") if mod.target >= Target.BOOM else ():
        if (sky := slot_sky(slot)) in renames["textures"]:
            maps.setdefault(slot, {}).setdefault("skytexture", [f'"{sky}"'])
    for entry in maps.values():
        for key, space in _UMAPINFO_SPACES.items():
            old = upper_name(entry.get(key, [""])[-1].strip('"'))
            if new := renames.get(space, {}).get(old):
                entry[key] = [f'"{new}"']
    slots = renames.get("maps", {})
    moved = {slots[slot]: entry for slot, entry in maps.items() if slot in slots}
    return edit_umapinfo(layer, {slot: e for slot, e in maps.items() if slot not in slots} | moved)


def words_in(data: bytes) -> set[str]:
    """Every word of a script that could be a lump's name."""
    data = data.upper().replace(b"\r", b"")
    found = re.findall(rb'[^\s"\',;:=(){}]+', data)
    # DeHackEd runs a text's replacement on from the original, and gives their lengths.
    for text in re.finditer(rb"(?m)^TEXT +(\d) +(\d) *\n", data):
        found.append(data[text.end() + int(text[1]) : text.end() + int(text[1]) + int(text[2])])
    return {word.decode("latin-1") for word in set(found) if len(word) <= 8}


def _unfollowed(layer: Layer, renames: Renames) -> Iterator[Diagnostic]:
    new_names = {old: new for names in renames.values() for old, new in names.items()}
    for each in layer.resources:
        scripts = [x.data for x in each.members if x.name in ("BEHAVIOR", "SCRIPTS")]
        if each.name in _CODE and each.space == LOOSE:
            scripts = [each.data]
        words = words_in(b" ".join(scripts).replace(b"\0", b" ")) if scripts else ()
        if stale := sorted(word for word in words if word in new_names):
            yield warning(
                "stale-reference",
                f"a script in {each.name} still names {', '.join(stale[:8])}",
                each.where,
                why="wadpipe follows renames in maps and tables, but does not rewrite scripts",
                fix=f"rename it in the source itself; {stale[0]} has become {new_names[stale[0]]}",
            )
