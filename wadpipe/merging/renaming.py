"""Give a layer's resources new names, and make everything in that layer follow."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.formats.animated import Switch
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.maps.specials import rename_on_lines
from wadpipe.formats.scripts.table import words_in
from wadpipe.formats.scripts.umapinfo import Umapinfo, decode_umapinfo, encode_umapinfo
from wadpipe.merging.draft import Draft, Layer, Row
from wadpipe.merging.tables import read_lump, read_script
from wadpipe.model.diagnostic import Origin
from wadpipe.model.report import Renamed
from wadpipe.model.resource import (
    ACS_LIBRARIES,
    FILES,
    LOOSE,
    TEXTURE_IMAGES,
    Resource,
    named,
    script_of,
)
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
    on_lines = {"colormaps": renames["colormaps"], "lumps": renames[LOOSE]}
    layer = _with_skies_named(layer, in_maps["textures"], mod)
    in_scripts = {**renames, "textures": in_maps["textures"], "lumps": renames[LOOSE]}
    pictures = {**renames["sprites"], **renames[LOOSE]}

    def new(surface: Surface, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(renames[surface].get(name, name) for name in names)

    resources = [
        each
        if (data := _rewritten(script, in_scripts, mod)) is each.data
        else structs.replace(each, data=data)
        for each, script in _with_scripts(layer)
    ]
    if any(on_lines.values()):
        resources = [_with_lines_following(each, on_lines) for each in resources]
    return structs.replace(
        layer,
        resources=[_renamed(each, renames, pictures, in_maps) for each in resources],
        rows=[_with_ends(row, *new(row.surface, row.ends)) for row in layer.rows],
        runs={(s, new(s, [first])[0]): new(s, run) for (s, first), run in layer.runs.items()},
    )


def _with_scripts(layer: Layer) -> Iterable[tuple[Resource, Resource]]:
    """Each resource, and the same as the script that it is part of, if any."""
    from wadpipe.merging.parts import as_scripts

    return zip(layer.resources, as_scripts(layer.resources), strict=True)


def _with_lines_following(resource: Resource, names: Renames) -> Resource:
    if not resource.members:
        return resource
    return structs.replace(resource, members=rename_on_lines(resource.members, names))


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


def _umapinfos(resources: Iterable[Resource]) -> list[Resource]:
    return [each for each in resources if each.name == "UMAPINFO" and each.space == LOOSE]


def _entries(lumps: Iterable[Resource]) -> Umapinfo:
    """The engines read every one, and a later entry for a map replaces the earlier."""
    return {slot: x for lump in lumps for slot, x in read_lump(lump, decode_umapinfo).items()}


def umapinfo_of(layer: Layer) -> Umapinfo:
    return _entries(_umapinfos(layer.resources))


def edit_umapinfo(layer: Layer, maps: Umapinfo) -> Layer:
    """The layer with these entries. If they are the same, its comments and layout survive."""
    if maps == umapinfo_of(layer):
        return layer
    return structs.replace(layer, resources=_with_entries(layer.resources, maps, layer.name))


def with_one_umapinfo(resources: Sequence[Resource]) -> Sequence[Resource]:
    lumps = _umapinfos(resources)
    return _with_entries(resources, _entries(lumps), "") if len(lumps) > 1 else resources


def _with_entries(resources: Sequence[Resource], maps: Umapinfo, file: str) -> list[Resource]:
    *earlier, last = _umapinfos(resources) or [Resource("lumps", "UMAPINFO", b"", Origin(file))]
    new = Resource("lumps", "UMAPINFO", encode_umapinfo(maps), last.origin)
    kept = [x for x in resources if not any(x is each for each in earlier)]
    return [new if x is last else x for x in kept] + [new] * all(x is not last for x in kept)


def merged_umapinfo(mod: Draft) -> Umapinfo:
    lump = mod.own(LOOSE).get("UMAPINFO")
    return read_lump(lump, decode_umapinfo) if lump else {}


def edit_merged_umapinfo(mod: Draft, maps: Umapinfo) -> None:
    if maps != merged_umapinfo(mod):
        old = mod.own(LOOSE).get("UMAPINFO")
        origin = old.origin if old else Origin(mod.own("maps")[next(iter(maps))].origin.file)
        mod.own(LOOSE)["UMAPINFO"] = Resource("lumps", "UMAPINFO", encode_umapinfo(maps), origin)


def _with_skies_named(layer: Layer, renamed: Container[str], mod: Draft) -> Layer:
    """A map whose slot's sky is renamed has to ask for it."""
    if not (slots := [slot for slot in layer.of("maps") if mod.game.sky(slot) in renamed]):
        return layer
    maps = umapinfo_of(layer)
    mod.completed_slots.update(slot for slot in slots if slot not in maps)
    for slot in slots:
        maps.setdefault(slot, {}).setdefault("skytexture", [f'"{mod.game.sky(slot)}"'])
    return edit_umapinfo(layer, maps)


def _rewritten(resource: Resource, names: Renames, mod: Draft) -> bytes:
    """A text lump with the new names in it. If it has none of them, its comments survive."""
    if not (syntax := script_of(resource).syntax) or not syntax.rename:
        return resource.data
    words = set() if names.get("maps") else words_in(resource.data)
    if not names.get("maps") and all(words.isdisjoint(each) for each in names.values()):
        return resource.data
    is_needed = resource.name == "UMAPINFO"  # no build can go on without reading it
    old = read_lump(resource, syntax.decode) if is_needed else read_script(resource, mod)
    if old is None or (new := syntax.rename(old, names)) == old:
        return resource.data
    return syntax.encode(new)


def _unfollowed(lump: Resource, maps: Names) -> set[str]:
    """The words of a text lump that a rename leaves as they are."""
    script = script_of(lump)
    if not script.names or ((syntax := script.syntax) and syntax.combine):
        return set()
    words = script.names(lump.data)
    if syntax and syntax.mentions:
        words -= maps.keys()
        with suppress(FormatError):
            mentions = () if syntax.follows_only_maps else syntax.mentions(syntax.decode(lump.data))
            words -= {name for _, name in mentions}
    return words


def _warn_of_unfollowed(layer: Layer, renames: Renames, mod: Draft) -> None:
    new_names = {old: new for names in renames.values() for old, new in names.items()}
    for each, script in _with_scripts(layer):
        code = [x.data for x in each.members if x.name in ("BEHAVIOR", "SCRIPTS")]
        code += [each.data] if each.space == ACS_LIBRARIES else []
        words = words_in(b" ".join(code)) if code else _unfollowed(script, renames["maps"])
        if stale := sorted(word for word in words if word in new_names):
            label = each.path if each.space == FILES else each.name
            mod.warning(
                "stale-reference",
                f"a script in {label} still names {some(stale)}",
                each.where,
                why="wadpipe follows renames in maps, tables and maps' rows, but nowhere else",
                fix=f"rename it in the source itself; {stale[0]} has become {new_names[stale[0]]}",
            )
