"""Complete partial maps, and move maps to other slots with what the engine ties to a slot."""

from collections.abc import Callable, Container, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.slots import slots_after
from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.wad import Lump
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.equality import same
from wadpipe.merging.renaming import edit_umapinfo, rename_layer, umapinfo_of
from wadpipe.model.fresh import fresh_name
from wadpipe.model.resource import LOOSE, Resource, named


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
    game, loose, info = _game_of(layer, mod), layer.of(LOOSE), umapinfo_of(layer)
    lumps: dict[str, str] = {}
    copies: list[Resource] = []
    for key, lump_of in _slot_lumps(game).items():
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
                name = fresh_name(lump.name, lump.data, lambda n: not mod.find(LOOSE, n))
                info.setdefault(old, {}).setdefault(key, [f'"{name}"'])
            taken[name] = lump
            if lump.name in lumps or lump.name in staying:
                copies.append(named(lump, name))
            else:
                lumps[lump.name] = name
    for old, new in moves.items():
        if game.sky(old) not in (None, game.sky(new)) and "skytexture" not in info.get(old, {}):
            if mod.target.umapinfo:
                info.setdefault(old, {})["skytexture"] = [f'"{game.sky(old)}"']
            elif game.sky_flat in map_names((level := layer.of("maps")[old]).members)["flats"]:
                what = f"{old} had {game.sky(old)}, and as {new} it gets {game.sky(new)}"
                why = f"{mod.target} chooses the sky by the map's slot"
                fix = "set `target: boom`, or use `rename` to pick a slot with the same sky"
                mod.warning("sky-changed", what, level.where, why=why, fix=fix)
    replaced = {*lumps.values(), *(each.name for each in copies)} - lumps.keys()
    why = "a map that moved to its slot brought its own"
    layer = mod.drop_from(layer, lambda x: x.space == LOOSE and x.name in replaced, why)
    layer = rename_layer(edit_umapinfo(layer, info), {"maps": moves, LOOSE: lumps}, mod, reason)
    return layer.plus(copies)


def separate_maps(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    """The first to want a slot keeps it. The others take the next slots that nobody wants."""
    wanted = {slot for layer in layers for slot in layer.of("maps")}
    brought = {name for layer in layers for name in layer.of(LOOSE)}
    holders: dict[str, list[Resource]] = {}
    episodes = 3 if mod.iwad and "E4M1" not in mod.original("maps") else 4
    result = []
    for layer in layers:
        moves, game, loose = {}, _game_of(layer, mod), layer.of(LOOSE)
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
        result.append(move_maps(layer, moves, mod, "an earlier source has that slot"))
    return result
