"""Give a layer's resources new names, and make everything in that layer follow."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.formats.animated import Switch
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.scripts.table import words_in
from wadpipe.formats.scripts.umapinfo import Umapinfo, decode_umapinfo, encode_umapinfo
from wadpipe.merging.draft import Draft, Layer, Row
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Origin
from wadpipe.model.report import Renamed
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource, named, script_of
from wadpipe.model.wording import some

Names = Mapping[str, str]  # old to new
Renames = Mapping[str, Names]  # by space


def rename_layer(layer: Layer, renames: Renames, mod: Draft, reason: str) -> Layer:
    if not any(renames.values()):
        return layer
    renames = defaultdict(dict, renames)
    in_maps = {surface: _as_maps_see(surface, renames, layer, mod) for surface in SURFACES}
    mod.report.renamed += [
        Renamed(each.kind, each.name, renames[each.space][each.name], layer.name, reason)
        for each in layer.resources
        if each.name in renames[each.space]
    ]
    _warn_of_unfollowed(layer, renames, mod)
    layer = _with_skies_named(layer, in_maps["textures"], mod)
    in_scripts = {**renames, "textures": in_maps["textures"], "lumps": renames[LOOSE]}
    pictures = {**renames["sprites"], **renames[LOOSE]}

    def new(surface: Surface, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(renames[surface].get(name, name) for name in names)

    resources = [_rewritten(each, in_scripts) for each in layer.resources]
    return structs.replace(
        layer,
        resources=[_renamed(each, renames, pictures, in_maps) for each in resources],
        rows=[_with_ends(row, *new(row.surface, row.ends)) for row in layer.rows],
        runs={(s, new(s, [first])[0]): new(s, run) for (s, first), run in layer.runs.items()},
    )


def _with_ends(row: Row, a: str, b: str) -> Row:
    if isinstance(row, Switch):
        return structs.replace(row, off=a, on=b)
    return structs.replace(row, first=a, last=b)


def _as_maps_see(surface: Surface, renames: Renames, layer: Layer, mod: Draft) -> Names:
    """ZDoom puts a flat on a wall, or a texture on a floor, if the usual kind lacks the name."""
    if not mod.target.mixes_surfaces:
        return renames[surface]
    other = renames["flats" if surface == "textures" else "textures"].items()
    free = {a: b for a, b in other if a not in layer.of(surface) and not mod.find(surface, a)}
    return {**free, **renames[surface], **renames[TEXTURE_IMAGES]}


def _renamed(
    resource: Resource, renames: Renames, pictures: Names, in_maps: Mapping[Surface, Names]
) -> Resource:
    name = renames[resource.space].get(resource.name, resource.name)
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


def umapinfo_of(layer: Layer) -> Umapinfo:
    lump = layer.of(LOOSE).get("UMAPINFO")
    return read_lump(lump, decode_umapinfo) if lump else {}


def edit_umapinfo(layer: Layer, maps: Umapinfo) -> Layer:
    """The layer with these entries. If they are the same, its comments and layout survive."""
    if maps == umapinfo_of(layer):
        return layer
    old = layer.of(LOOSE).get("UMAPINFO")
    origin = old.origin if old else Origin(layer.name)
    new = Resource("lumps", "UMAPINFO", encode_umapinfo(maps), origin)
    resources = [new if each is old else each for each in layer.resources]
    return structs.replace(layer, resources=resources if old else [*resources, new])


def _with_skies_named(layer: Layer, renamed: Container[str], mod: Draft) -> Layer:
    """A map whose slot's sky is renamed has to ask for it."""
    maps = umapinfo_of(layer)
    for slot in layer.of("maps") if mod.target.umapinfo else ():
        if (sky := mod.game.sky(slot)) in renamed:
            maps.setdefault(slot, {}).setdefault("skytexture", [f'"{sky}"'])
    return edit_umapinfo(layer, maps)


def _rewritten(resource: Resource, names: Renames) -> Resource:
    """A text lump with the new names in it. If it has none of them, its comments survive."""
    if not (syntax := script_of(resource).syntax) or not syntax.rename:
        return resource
    old = read_lump(resource, syntax.decode)
    new = syntax.rename(old, names)
    return resource if new == old else structs.replace(resource, data=syntax.encode(new))


def _warn_of_unfollowed(layer: Layer, renames: Renames, mod: Draft) -> None:
    new_names = {old: new for names in renames.values() for old, new in names.items()}
    for each in layer.resources:
        code = [x.data for x in each.members if x.name in ("BEHAVIOR", "SCRIPTS")]
        words = words_in(b" ".join(code)) if code else set()
        script = script_of(each)
        if script.names and not (script.syntax and script.syntax.rename):
            words = script.names(each.data)
        if stale := sorted(word for word in words if word in new_names):
            mod.warning(
                "stale-reference",
                f"a script in {each.name} still names {some(stale)}",
                each.where,
                why="wadpipe follows renames in maps and tables, but does not rewrite scripts",
                fix=f"rename it in the source itself; {stale[0]} has become {new_names[stale[0]]}",
            )
