"""Below Boom a sky goes by the slot, so of the maps that share one, the last gets its own."""

from collections.abc import Mapping

from msgspec import msgpack, structs

from wadpipe.formats.maps.names import map_names, rename_in_map
from wadpipe.formats.scripts.umapinfo import Umapinfo, name_in, rename_in_umapinfo
from wadpipe.merging.draft import Draft
from wadpipe.merging.renaming import edit_merged_umapinfo, merged_umapinfo
from wadpipe.model.fresh import fresh_name
from wadpipe.model.resource import Resource, named
from wadpipe.model.wording import listed


def share_skies(mod: Draft) -> None:
    if mod.target.umapinfo or not mod.own_skies:
        return
    info, maps = merged_umapinfo(mod), mod.own("maps")
    used = {slot: map_names(level.members) for slot, level in maps.items()}
    asked = {x: name_in(info.get(x, {}), "skytexture") or mod.game.sky(x) or "" for x in maps}
    wanted = {slot: sky for slot, sky in asked.items() if mod.game.sky_flat in used[slot]["flats"]}
    needed = set(wanted.values()).union(*(names["textures"] for names in used.values()))
    spares = {}
    for stock in mod.game.sky_textures:
        sharing = [slot for slot in maps if mod.game.sky(slot) == stock]
        slots = [slot for slot in sharing if slot in wanted]  # those open to the sky come first
        owners = [slot for slot in slots or sharing if asked[slot] in mod.own_skies]
        if not owners or not (sky := mod.find("textures", asked[owners[-1]])):
            continue
        old = mod.find("textures", stock)
        if old and stock in needed:
            spares[stock] = _spare(old, mod)
        mod.own("textures")[stock] = structs.replace(named(sky, stock), table=(old or sky).table)
        losers = listed(slot for slot in slots if wanted[slot] != sky.name)
        mod.warning(
            "sky-changed",
            f"{losers or f'every map with {stock}'} will show the sky of {owners[-1]}",
            maps[owners[-1]].where,
            why=f"{mod.target} has one {stock} for all its slots; ports show each map's own",
            fix="set `target: boom`, or move maps to slots with another sky",
        )
    _follow(spares, wanted, info, mod)


def _spare(sky: Resource, mod: Draft) -> str:
    """Keep the sky that is being replaced, for ports and for walls that show it."""
    content = msgpack.encode([sky.data, sky.texture])
    name = fresh_name(sky.name, content, lambda name: not mod.find("textures", name))
    mod.own("textures")[name] = named(sky, name)
    return name


def _follow(spares: dict[str, str], wanted: Mapping[str, str], info: Umapinfo, mod: Draft) -> None:
    maps = mod.own("maps")
    for slot, level in maps.items() if spares else ():
        members = rename_in_map(level.members, {"textures": spares, "flats": {}})
        maps[slot] = structs.replace(level, members=members)
        if wanted.get(slot) in spares:
            info.setdefault(slot, {})["skytexture"] = [f'"{wanted[slot]}"']
            mod.completed_slots.add(slot)
    edit_merged_umapinfo(mod, rename_in_umapinfo(info, {"textures": spares}))
