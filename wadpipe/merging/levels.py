"""Complete partial maps, and move maps to other slots with what the engine ties to a slot."""

import re
from collections.abc import Callable, Container, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.bosses import boss_actions
from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.slots import parse_slot, slots_after
from wadpipe.formats.demo_slots import move_demo
from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.maps.specials import follow_numbered_exits, sector_tags, thing_types
from wadpipe.formats.scripts.umapinfo import Umapinfo, has_boss_actions
from wadpipe.formats.wad import Lump
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.merging.belongings import named_in_rows, slots_with_rows, split_rows
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.equality import same
from wadpipe.merging.exits import name_exits
from wadpipe.merging.renaming import edit_umapinfo, rename_layer, umapinfo_of
from wadpipe.model.diagnostic import setting
from wadpipe.model.fresh import fresh_name
from wadpipe.model.resource import LOOSE, Resource, named
from wadpipe.model.wording import listed, some


def _lacking(level: Resource) -> list[str]:
    names = {lump.name for lump in level.members}
    return [x for x in GEOMETRY_LUMPS if x not in names and map_format(level.members) != "udmf"]


def complete_maps(
    layer: Layer, before: Sequence[Layer], mod: Draft, moving: Container[str]
) -> tuple[Layer, list[Layer]]:
    """The 1994 specs let a PWAD hold part of a map. The engine reads all ten lumps by position.

    A change to an earlier source's map is made in that source, whose names the map uses.
    """
    resources, earlier = [], list(before)
    for each in layer.resources:
        if each.kind != "maps" or not (lacking := _lacking(each)):
            resources.append(each)
            continue
        at = max((i for i, x in enumerate(earlier) if each.name in x.of("maps")), default=None)
        donor = (mod.original("maps") if at is None else earlier[at].of("maps")).get(each.name)
        if donor is None or map_format(donor.members) == "udmf":
            what = f"{each.name} has no {', '.join(lacking)}, and nothing before it has the rest"
            why = "the engine reads a map's ten lumps by position, and dies when some are missing"
            fix = "name the `iwad`, or put the WAD with the whole map earlier in `sources`"
            mod.error("partial-map", what, each.where, why=why, fix=fix)
        elif at is None or each.name in moving:
            resources.append(_completed(each, donor))
        else:
            mended = [_completed(each, x) if x is donor else x for x in earlier[at].resources]
            earlier[at] = structs.replace(earlier[at], resources=mended)
    return structs.replace(layer, resources=resources), earlier


def _completed(part: Resource, donor: Resource) -> Resource:
    given = {lump.name: lump.data for lump in part.members}
    lumps = {lump.name: lump.data for lump in donor.members}
    if any(name in given and given[name] != lumps.get(name) for name in ("LINEDEFS", "VERTEXES")):
        # The donor's nodes describe other walls. Empty ones get built again.
        stale = (*NODE_LUMPS, "BLOCKMAP")
        lumps = {n: b"" if n in stale else x for n, x in lumps.items() if not n.startswith("GL_")}
    lumps = dict.fromkeys(DOOM_LUMPS, b"") | lumps | given
    return structs.replace(part, members=tuple(Lump(name, data) for name, data in lumps.items()))


def _game_of(layer: Layer, mod: Draft) -> Game:
    """With no IWAD named, a source's songs tell which game it is for."""
    games = () if mod.iwad else GAMES.values()
    return next((x for x in games if layer.of(LOOSE).keys() & x.songs.values()), mod.game)


def _slot_lumps(game: Game) -> dict[str, Callable[[str], str | None]]:
    """What goes with a map: the UMAPINFO key that can name it, and its lump for a slot."""
    return {"music": game.song, "levelpic": game.title_patch}


def move_maps(layer: Layer, moves: Mapping[str, str], mod: Draft, reason: str) -> Layer:
    if not moves:
        return layer
    game, info = _game_of(layer, mod), umapinfo_of(layer)
    mod.completed_slots.update(moves.values())
    lumps, copies = _moved_lumps(layer, moves, info, mod)
    for old, new in moves.items():
        _name_sky(layer.of("maps")[old], new, info, game, mod)
        _name_boss_actions(layer.of("maps")[old], new, info, game, mod)
    name_exits(layer, moves, info, mod)
    replaced = {*lumps.values(), *(each.name for each in copies)} - lumps.keys()
    named_in = {key for each in layer.resources for key in named_in_rows(each)}
    for name in sorted(replaced & layer.of(LOOSE).keys()):
        if (LOOSE, name) in named_in:  # a row still asks for it, so it steps aside
            lumps[name] = _unused_name(layer.of(LOOSE)[name], mod)
            replaced.remove(name)
    why = "a map that moved to its slot brought its own"
    layer = mod.drop_from(layer, lambda x: x.space == LOOSE and x.name in replaced, why)
    layer = structs.replace(layer, resources=[_following(x, moves, game) for x in layer.resources])
    layer = rename_layer(edit_umapinfo(layer, info), {"maps": moves, LOOSE: lumps}, mod, reason)
    return layer.plus(copies)


def _unused_name(lump: Resource, mod: Draft) -> str:
    return fresh_name(lump.name, lump.data, lambda name: not mod.find(LOOSE, name))


def _moved_lumps(
    layer: Layer, moves: Mapping[str, str], info: Umapinfo, mod: Draft
) -> tuple[dict[str, str], list[Resource]]:
    """The new names of the maps' songs and title patches, and copies of those that are shared."""
    loose = layer.of(LOOSE)
    lumps: dict[str, str] = {}
    copies: list[Resource] = []
    for key, lump_of in _slot_lumps(_game_of(layer, mod)).items():
        # Slots share songs, in Heretic and in Doom's fourth episode.
        staying = {lump_of(slot) or "" for slot in layer.of("maps") if slot not in moves}
        taken = {name: loose[name] for name in staying & loose.keys()}
        for old, new in moves.items():
            name, lump = lump_of(new), loose.get(lump_of(old) or "")
            if not lump or (name in taken and same(taken[name], lump)):
                continue
            if name in taken and not mod.target.umapinfo:
                what = f"as {new}, {old} plays {name} instead of {lump.name}"
                why = "that slot shares its song with another of this source's maps"
                fix = "set `target: boom`, or use `rename` to pick a slot with a song of its own"
                mod.warning("song-changed", what, lump.where, why=why, fix=fix)
            if name is None or name in taken:  # MAP33 has no song of its own
                name = _unused_name(lump, mod)
                info.setdefault(old, {}).setdefault(key, [f'"{name}"'])
            elif new not in mod.game.songs:  # nor do ports look for its title by number
                info.setdefault(old, {}).setdefault(key, [f'"{lump.name}"'])
            taken[name] = lump
            if lump.name in lumps or lump.name in staying:
                copies.append(named(lump, name))
            else:
                lumps[lump.name] = name
    return lumps, copies


def _name_sky(level: Resource, new: str, info: Umapinfo, game: Game, mod: Draft) -> None:
    old = level.name
    if game.sky(old) in (None, game.sky(new)) or "skytexture" in info.get(old, {}):
        return
    if not mod.target.umapinfo:
        if game.sky_flat not in map_names(level.members)["flats"]:
            return
        what = f"{old} had {game.sky(old)}, and as {new} it gets {game.sky(new)}"
        why = f"{mod.target} chooses the sky by the map's slot"
        fix = "set `target: boom`, or use `rename` to pick a slot with the same sky"
        mod.warning("sky-changed", what, level.where, why=why, fix=fix)
    info.setdefault(old, {})["skytexture"] = [f'"{game.sky(old)}"']


def _name_boss_actions(level: Resource, new: str, info: Umapinfo, game: Game, mod: Draft) -> None:
    """A map keeps the actions of its old slot, and must not gain those of the new."""
    old = level.name
    had, gets = boss_actions(game, old), boss_actions(game, new)
    if had == gets or has_boss_actions(info.get(old, {})):
        return
    if is_read := game.family == "doom":  # no port of Heretic has such rows
        rows = [f"{each.actor}, {each.special}, {each.tag}" for each in had]
        info.setdefault(old, {})["bossaction"] = ["clear"] * bool(gets) + rows
    if is_read and mod.target.umapinfo:
        return
    things, tags = thing_types(level.members), sector_tags(level.members)
    lost = [x for x in had if x.thing in things or (x.tag and x.tag in tags)]
    gained = [x for x in gets if x.thing in things and (not x.tag or x.tag in tags)]
    if lost or gained:
        boss = (lost or gained)[0]
        effect = f"move the sectors with tag {boss.tag}" if boss.tag else "end the level"
        what = (
            f"as {new}, the death of {old}'s last {boss.actor} will {'not ' * bool(lost)}{effect}"
        )
        why = "the engine ties that to the slot, so the map may be impossible to finish"
        keep = f"use `rename` to keep it {f'in {old}' if lost else f'out of {new}'}"
        fix = (setting("target", "boom"), keep) if is_read else (keep,)
        mod.warning("boss-changed", what, level.where, why=why, fix=fix)


def _following(resource: Resource, moves: Mapping[str, str], game: Game) -> Resource:
    """Demos and Hexen's exit lines give a map by its numbers."""
    if resource.members:
        slots = ((parse_slot(old), parse_slot(new)) for old, new in moves.items())
        numbers = {old[1]: new[1] for old, new in slots if old and new and not old[0] + new[0]}
        return structs.replace(resource, members=follow_numbered_exits(resource.members, numbers))
    if resource.space == LOOSE and re.fullmatch(r"DEMO\d+", resource.name):
        return structs.replace(resource, data=move_demo(resource.data, moves, game))
    return resource


def _without_strangers_rows(layer: Layer, arrivals: set[str], mod: Draft) -> Layer:
    """A source's rows for a slot were not meant for another source's map that moves there."""
    slots = arrivals - layer.of("maps").keys()
    resources = []
    for each in layer.resources:
        if not (lost := [slot for slot in slots_with_rows(each) if slot in slots]):
            resources.append(each)
            continue
        resources += filter(None, split_rows(each, lost)[1:])
        what = f"{each.name}'s rows for {listed(lost)} are left out"
        why = "its source has no map there, and another source's map has moved in"
        mod.warning("conflict", what, each.where, why=why, fix="use `rename` to choose the slots")
    return structs.replace(layer, resources=resources)


def _refuse_homeless(layer: Layer, slots: Sequence[str], mod: Draft) -> Layer:
    """One error for a source, and the layer without those maps so that none is told of twice."""
    what = f"there is no slot left for {some(slots, shown=6)} of {layer.name}"
    why = f"other maps have every slot that {mod.target} can load"
    fix = "`exclude` some maps, choose among them with `levels`, or set `target: boom`"
    mod.error("unrenamable", what, layer.name, why=why, fix=fix)
    kept = [each for each in layer.resources if each.kind != "maps" or each.name not in slots]
    return structs.replace(layer, resources=kept)


def separate_maps(layers: Sequence[Layer], mod: Draft, *, last_wins: bool) -> list[Layer]:
    """The first to want a slot keeps it. The others take the next slots that nobody wants."""
    wanted = {slot for layer in layers for slot in layer.of("maps")} | mod.listed_slots
    brought = {name for layer in layers for name in layer.of(LOOSE)}
    holders: dict[str, list[Resource]] = {}
    episodes = 3 if mod.iwad and "E4M1" not in mod.original("maps") else 4
    result, arrivals = [], set[str]()
    for layer in layers:
        moves, game, loose = {}, _game_of(layer, mod), layer.of(LOOSE)
        homeless = []
        for slot, level in layer.of("maps").items():
            names = [lump_of(slot) or "" for lump_of in _slot_lumps(game).values()]
            whole = [level, *(loose[name] for name in names if name in loose)]
            held = holders.setdefault(slot, whole)
            if len(held) == len(whole) and all(map(same, held, whole)):
                continue
            free = [x for x in slots_after(slot, episodes, mod.target) if x not in wanted]
            if game.song(slot) in loose:  # it must not take a song from a slot that shares one
                playing = brought.intersection(map(game.song, wanted))
                free = [x for x in free if game.song(x) not in playing] or free
                brought.update(filter(None, map(game.song, free[:1])))
            if free:
                moves[slot] = free[0]
                wanted.add(free[0])
            elif not last_wins:
                homeless.append(slot)
        if homeless:
            layer = _refuse_homeless(layer, homeless, mod)
        result.append(move_maps(layer, moves, mod, "an earlier source has that slot"))
        arrivals.update(moves.values())
    return [
        _without_strangers_rows(x, arrivals, mod) if arrivals and x.of("maps") else x
        for x in result
    ]
