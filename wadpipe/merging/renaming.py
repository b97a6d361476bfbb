"""Give a layer's resources new names, and make everything in that layer follow."""

from collections.abc import Container, Iterator, Mapping

from msgspec import structs

from wadpipe.engine.animations import Surface
from wadpipe.formats.maps.lumps import gl_marker
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.scripts.table import words_in
from wadpipe.formats.wad import Lump
from wadpipe.merging.mapinfo import edit_umapinfo, umapinfo_of
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.report import Renamed
from wadpipe.model.resource import LOOSE, Resource, script_of

Renames = Mapping[str, Mapping[str, str]]  # by space, old name to new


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
    layer = _with_skies_named(layer, in_maps["textures"], mod)
    in_scripts = {**renames, "textures": in_maps["textures"], "lumps": renames.get(LOOSE, {})}
    pictures = {**renames.get("sprites", {}), **renames.get(LOOSE, {})}

    def new(surface: Surface, name: str) -> str:
        return by_surface[surface].get(name, name)

    return structs.replace(
        layer,
        resources=[
            _renamed(_rewritten(each, in_scripts), renames, pictures, in_maps)
            for each in layer.resources
        ],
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
    if not mod.target.mixes_surfaces:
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


def _with_skies_named(layer: Layer, renamed: Container[str], mod: Mod) -> Layer:
    """A map whose slot's sky is renamed has to ask for it."""
    maps = umapinfo_of(layer)
    for slot in layer.of("maps") if mod.target.umapinfo else ():
        if (sky := mod.game.sky(slot)) in renamed:
            maps.setdefault(slot, {}).setdefault("skytexture", [f'"{sky}"'])
    return edit_umapinfo(layer, maps)


def _rewritten(resource: Resource, names: Renames) -> Resource:
    """A text lump with the new names in it. If it has none of them, its comments survive."""
    syntax = script.syntax if (script := script_of(resource)) else None
    if not syntax or not syntax.rename:
        return resource
    old = read_lump(resource, syntax.decode)
    new = syntax.rename(old, names)
    return resource if new == old else structs.replace(resource, data=syntax.encode(new))


def _unfollowed(layer: Layer, renames: Renames) -> Iterator[Diagnostic]:
    new_names = {old: new for names in renames.values() for old, new in names.items()}
    for each in layer.resources:
        words = {
            w for x in each.members if x.name in ("BEHAVIOR", "SCRIPTS") for w in words_in(x.data)
        }
        script = script_of(each)
        if script and script.names and not (script.syntax and script.syntax.rename):
            words = script.names(each.data)
        if stale := sorted(word for word in words if word in new_names):
            yield warning(
                "stale-reference",
                f"a script in {each.name} still names {', '.join(stale[:8])}",
                each.where,
                why="wadpipe follows renames in maps and tables, but does not rewrite scripts",
                fix=f"rename it in the source itself; {stale[0]} has become {new_names[stale[0]]}",
            )
