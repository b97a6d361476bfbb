"""Skies. Below Boom a sky goes by the slot, so of the maps that share one, the last has its own."""

import re
from collections.abc import Mapping, Sequence

from msgspec import msgpack, structs

from wadpipe.formats.picture.columns import MAX_PATCH_BYTES
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.scripts.language import Reference
from wadpipe.formats.sniff import picture_header
from wadpipe.formats.textures import Placement, Texture
from wadpipe.linking.draft import SURFACE_SPACES, Draft, Layer
from wadpipe.linking.inherited import is_new_definition
from wadpipe.linking.opening import read_lump
from wadpipe.linking.references import Scope, references, script_name
from wadpipe.linking.rewrite import redirect, rename
from wadpipe.model import rules
from wadpipe.model.fresh import fresh_name
from wadpipe.model.level import Level, Levels
from wadpipe.model.recipe import ListedLevel
from wadpipe.model.resource import LOOSE, Resource, named, patches_of
from wadpipe.model.wording import listed

_STOCK_WIDTH = 256


def sky_of(levels: Mapping[str, Level], slot: str, draft: Draft) -> str | None:
    return (levels[slot].sky if slot in levels else None) or draft.game.sky(slot)


def fit_skies(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """Authors repaint a sky by the name of its one patch, at any width, as a patch or a texture."""
    layers = list(given)
    for name in draft.game.sky_textures:
        own = (x.of(space).get(name) for x in layers for space in SURFACE_SPACES["textures"])
        if any(is_new_definition(each, draft) for each in own if each):
            continue
        sky = draft.original("textures").get(name)
        for at, layer in enumerate(layers):
            if layer.is_archive or layer.is_deutex:
                continue
            if sky and len(patches_of(sky)) == 1:
                layers[at] = _with_sky_fitted(layer, sky, layers, draft)
            elif not draft.iwad and not draft.whole_game:
                _refuse_cut_sky(layer.of(LOOSE).get(f"R{name}"), name, draft)
    return layers


def _with_sky_fitted(layer: Layer, sky: Resource, layers: Sequence[Layer], draft: Draft) -> Layer:
    [name] = patches_of(sky)
    spaces = [space for space in SURFACE_SPACES["textures"] if name in layer.of(space)]
    if spaces and name != sky.name and not _is_shown(name, layers, draft):
        names = {space: {name: sky.name} for space in spaces}
        return rename(layer, names, draft, "that is the texture that the engine draws as the sky")
    patch = layer.of(LOOSE).get(name)
    header = picture_header(patch.data) if patch else None
    if not patch or not header or not sky.texture or header.width == sky.texture.width:
        return layer
    strips = _strips(patch, layer, draft)
    step = _width(strips[0])
    placements = tuple(Placement(x.name, at * step) for at, x in enumerate(strips))
    texture = Texture(sky.name, header.width, sky.texture.height, placements)
    fitted = structs.replace(sky, texture=texture, origin=patch.origin)
    return layer.plus([fitted, *(each for each in strips if each is not patch)])


def _width(picture: Resource) -> int:
    return int.from_bytes(picture.data[:2], "little")


def _is_shown(name: str, layers: Sequence[Layer], draft: Draft) -> bool:
    users = (x for layer in layers for x in layer.resources if x.members or script_name(x))
    return any(each.name == name for user in users for each in references(user, draft))


def _strips(patch: Resource, layer: Layer, draft: Draft) -> list[Resource]:
    if draft.target.large_patches or len(patch.data) <= MAX_PATCH_BYTES:
        return [patch]
    from wadpipe.formats.picture.pack_posts import pack_strips

    grid = read_lump(patch, Picture.decode).grid(split=not draft.game.whole_skies)
    taken, strips = {*layer.of(LOOSE), *draft.original(LOOSE)}, []
    for strip in pack_strips(grid):
        name = fresh_name(patch.name, strip.lump, lambda name: name not in taken)
        taken.add(name)
        strips.append(Resource("patches", name, strip.lump, patch.origin, converted=True))
    return strips


def _refuse_cut_sky(patch: Resource | None, sky: str, draft: Draft) -> None:
    header = picture_header(patch.data) if patch else None
    if patch and header and header.width > _STOCK_WIDTH and re.fullmatch(r"SKY[123]", sky):
        what = f"{patch.name} is {header.width} pixels wide, and {sky} shows only {_STOCK_WIDTH}"
        why = "widening that texture means repeating the base game's texture table"
        fix = "name the base game with `iwad` or --iwad"
        draft.error(rules.NEEDS_IWAD, what, patch.where, why=why, fix=fix)


def with_private_sky_walls(
    given: Sequence[Layer], lines: Sequence[ListedLevel], shared: Draft, taken: Draft
) -> list[Layer]:
    """A wall that shows the game's sky gets a copy, if a map's own sky is to take that name."""
    layers = list(given)
    if shared.target.umapinfo:
        return layers
    owners = sky_owners(layers, lines, shared)
    for stock in dict.fromkeys(filter(None, map(shared.game.sky, owners))):
        sky = taken.find("textures", stock)
        for at, layer in enumerate(layers):
            scope, maps = Scope(layer, shared), layer.of("maps").values()
            if sky and any(Reference("wall", stock) in scope.references(each) for each in maps):
                spare = _spare(sky, taken)
                layers[at] = redirect(layer.plus([spare]), {"wall": {stock: spare.name}})
    return layers


def _spare(sky: Resource, draft: Draft) -> Resource:
    def is_free(name: str) -> bool:
        held = draft.find("textures", name)
        return not held or held.texture == named(sky, name).texture

    return named(sky, fresh_name(sky.name, msgpack.encode([sky.data, sky.texture]), is_free))


def sky_owners(layers: Sequence[Layer], lines: Sequence[ListedLevel], draft: Draft) -> list[str]:
    """The slots whose maps have a sky that is theirs alone, or that the list gives them."""
    owners = [line.slot for line in lines if line.sky]
    for layer in layers:
        for slot, level in layer.levels.items():
            is_entrys = layer.entry and level.sky and level.sky not in draft.game.sky_textures
            if is_entrys or level.sky in draft.own_skies:
                owners.append(slot)
    return owners


def share_skies(levels: Levels, owners: Sequence[str], draft: Draft) -> None:
    if draft.target.umapinfo or not (owners or draft.moved_slots):
        return
    maps, game, textures = draft.own("maps"), draft.game, draft.whole("textures")
    asked = {slot: sky_of(levels, slot, draft) or "" for slot in maps}
    open_air = Reference("floor", game.sky_flat)
    wanted = {slot: sky for slot, sky in asked.items() if open_air in references(maps[slot], draft)}
    for stock in game.sky_textures:
        sharing = [slot for slot in maps if game.sky(slot) == stock]
        slots = [slot for slot in sharing if slot in wanted]  # those open to the sky come first
        own = [x for x in slots or sharing if x in owners and asked[x] in textures.keys() - {stock}]
        for slot in slots:
            if slot in draft.moved_slots and slot not in own and wanted[slot] in game.sky_textures:
                _warn_of_new_slots_sky(maps[slot], wanted[slot], draft)
        if not own:
            continue
        sky, old = textures[asked[own[-1]]], textures.get(stock)
        draft.own("textures")[stock] = structs.replace(named(sky, stock), table=(old or sky).table)
        if old and stock in wanted.values():  # ports still show it where it is wanted
            spare = _spare(old, draft)
            draft.own("textures")[spare.name] = spare
            for slot in (slot for slot in wanted if wanted[slot] == stock):
                levels[slot] = levels.get(slot, Level(maps[slot].origin)).with_facts(sky=spare.name)
        losers = listed(slot for slot in slots if wanted[slot] != sky.name)
        draft.warning(
            rules.SKY_CHANGED,
            f"{losers or f'every map with {stock}'} will show the sky of {own[-1]}",
            maps[own[-1]].where,
            why=f"{draft.target} has one {stock} for all its slots; ports show each map's own",
            fix="set `target: boom`, or move maps to slots with another sky",
        )


def _warn_of_new_slots_sky(level: Resource, sky: str, draft: Draft) -> None:
    if sky != draft.game.sky(level.name):
        what = f"this map had {sky}, and as {level.name} it gets {draft.game.sky(level.name)}"
        why = f"{draft.target} chooses the sky by the map's slot"
        fix = "set `target: boom`, or move the map to a slot with the same sky"
        draft.warning(rules.SKY_CHANGED, what, level.where, why=why, fix=fix)
