"""Complete partial maps, and move maps to other slots with what the engine ties to a slot."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.bosses import BOSS_SHOOTER, boss_actions, for_every_level, needs_boom
from wadpipe.engine.games import Game
from wadpipe.engine.slots import slots_after
from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.maps.specials import sector_tags, teleports_monsters, thing_types
from wadpipe.formats.wad import Lump
from wadpipe.linking.draft import Draft, Layer
from wadpipe.linking.inherited import same
from wadpipe.linking.levels.exits import keep_exits
from wadpipe.linking.references import Scope, is_umapinfo, script_name
from wadpipe.linking.rewrite import game_of_songs, rename, rewritten
from wadpipe.linking.scripts import slots_with_rows, without_rows
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Fix, setting
from wadpipe.model.fresh import fresh_name
from wadpipe.model.level import Bosses, Level, Levels
from wadpipe.model.resource import LOOSE, Resource, named
from wadpipe.model.wording import listed, some
from wadpipe.sources.selection import split_kind


def slot_lumps(slot: str, game: Game) -> dict[str, str | None]:
    """The lumps that the engine finds by a map's slot, each under the fact that can replace it."""
    return {"song": game.song(slot), "title_patch": game.title_patch(slot)}


def complete_maps(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """The 1994 specs let a PWAD hold part of a map. The engine reads all ten lumps by position.

    A change to an earlier source's map is made in that source, whose names the map uses.
    """
    layers = list(given)
    for at, layer in enumerate(given):
        moving = {split_kind(word.text)[1] for word, _ in layer.rename}
        for part in [x for x in layer.resources if x.members and _lacking(x)]:
            holder, donor = _donor(part.name, layers[:at], draft)
            whole = None
            if not donor or map_format(donor.members) == "udmf":
                _refuse_partial(part, draft)
            elif holder is None or part.name in moving:
                whole = _completed(part, donor)
            else:
                layers[holder] = _replaced(layers[holder], donor, _completed(part, donor))
            layers[at] = _replaced(layers[at], part, whole)
    return layers


def _lacking(level: Resource) -> list[str]:
    names = {lump.name for lump in level.members}
    return [x for x in GEOMETRY_LUMPS if x not in names and map_format(level.members) != "udmf"]


def _donor(slot: str, earlier: Sequence[Layer], draft: Draft) -> tuple[int | None, Resource | None]:
    """The last map to have that slot once `rename` has been obeyed, and which layer holds it."""
    for at, layer in reversed(list(enumerate(earlier))):
        moves = {split_kind(word.text)[1]: new for word, new in layer.rename}
        for name, level in layer.of("maps").items():
            if moves.get(name, name) == slot:
                return at, level
    return None, draft.original("maps").get(slot)


def _replaced(layer: Layer, old: Resource, new: Resource | None) -> Layer:
    return layer.with_resources(filter(None, (new if x is old else x for x in layer.resources)))


def _completed(part: Resource, donor: Resource) -> Resource:
    given = {lump.name: lump.data for lump in part.members}
    lumps = {lump.name: lump.data for lump in donor.members}
    if any(name in given and given[name] != lumps.get(name) for name in ("LINEDEFS", "VERTEXES")):
        # The donor's nodes describe other walls. Empty ones get built again.
        stale = (*NODE_LUMPS, "BLOCKMAP")
        lumps = {n: b"" if n in stale else x for n, x in lumps.items() if not n.startswith("GL_")}
    lumps = dict.fromkeys(DOOM_LUMPS, b"") | lumps | given
    members = tuple(Lump(name, data) for name, data in lumps.items())
    return structs.replace(part, name=donor.name, members=members)


def _refuse_partial(part: Resource, draft: Draft) -> None:
    what = f"{part.name} has no {', '.join(_lacking(part))}, and nothing before it has the rest"
    why = "the engine reads a map's ten lumps by position, and dies when some are missing"
    fix = "name the `iwad`, or put the WAD with the whole map earlier in `sources`"
    draft.error(rules.PARTIAL_MAP, what, part.where, why=why, fix=fix)


def without_slots(layer: Layer, slots: Collection[str]) -> Layer:
    """The layer without its facts and its scripts' rows for these slots."""
    written = _as_written(layer, slots)
    resources = (without_rows(x, written) if script_name(x) else x for x in layer.resources)
    levels = {slot: level for slot, level in layer.levels.items() if slot not in slots}
    return layer.with_resources(filter(None, resources)).with_levels(levels)


def _as_written(layer: Layer, slots: Collection[str]) -> set[str]:
    """What its scripts call these slots. They are not rewritten until every map has moved."""
    moves = layer.renames.get("map", {})
    return {old for old in (*slots, *moves) if moves.get(old, old) in slots}


def move_maps(layer: Layer, moves: Mapping[str, str], beneath: Draft, reason: str) -> Layer:
    if not moves:
        return layer
    beneath.moved_slots.update({new: old for old, new in moves.items()})
    layer = without_slots(layer, set(moves.values()) - moves.keys())
    game, maps = game_of_songs(layer, beneath), layer.of("maps")
    levels = {slot: Level(maps[slot].origin) for slot in moves if slot not in layer.levels}
    levels = {**layer.levels, **levels}
    names, copies = _move_slot_lumps(layer, moves, levels, beneath)
    for old, new in moves.items():
        if game.sky(old) != game.sky(new):
            levels[old] = levels[old].with_defaults(sky=game.sky(old))
        levels[old] = _with_own_bosses(levels[old], maps[old], new, layer, beneath)
        _warn_of_telefrags(maps[old], new, layer, beneath)
    if not layer.entry:  # the list says where an entry leads
        keep_exits(layer, moves, levels, beneath)
    levels = {slot: x for slot, x in levels.items() if slot in layer.levels or x.facts()}
    replaced = {*names.values(), *(each.name for each in copies)} - names.keys()
    for name in sorted(replaced & layer.of(LOOSE).keys() & _named_lumps(layer, beneath)):
        names[name] = _unused_name(layer.of(LOOSE)[name], beneath)  # it steps aside
        replaced.remove(name)
    why = "a map that moved to its slot brought its own"
    layer = beneath.drop_from(layer, lambda x: x.space == LOOSE and x.name in replaced, why)
    layer = rename(layer.with_levels(levels), {"maps": moves, LOOSE: names}, beneath, reason)
    return layer.plus(copies)


def _named_lumps(layer: Layer, beneath: Draft) -> set[str]:
    scope = Scope(layer, beneath)
    named = [each for level in layer.levels.values() for each in level.references()]
    for each in layer.resources:
        if each.members or (script_name(each) and not is_umapinfo(each)):
            named += scope.references(each)
    return {x.name for x in named if x.use in ("lump", "any") and x.grade == "exact"}


def _unused_name(lump: Resource, draft: Draft) -> str:
    return fresh_name(lump.name, lump.data, lambda name: not draft.find(LOOSE, name))


def _move_slot_lumps(
    layer: Layer, moves: Mapping[str, str], levels: Levels, draft: Draft
) -> tuple[dict[str, str], list[Resource]]:
    """The new names of the maps' songs and title patches, and copies of those that are shared."""
    loose, game = layer.of(LOOSE), game_of_songs(layer, draft)
    names: dict[str, str] = {}
    copies: list[Resource] = []
    for fact in ("song", "title_patch"):
        # Slots share songs, in Heretic and in Doom's fourth episode.
        staying = {slot_lumps(x, game)[fact] or "" for x in layer.of("maps") if x not in moves}
        taken = {name: loose[name] for name in staying & loose.keys()}
        for old, new in moves.items():
            name, lump = slot_lumps(new, game)[fact], loose.get(slot_lumps(old, game)[fact] or "")
            if not lump or (name in taken and same(taken[name], lump)):
                continue
            if name in taken and not draft.target.umapinfo:
                what = f"as {new}, {old} plays {name} instead of {lump.name}"
                why = "that slot shares its song with another of this source's maps"
                fix = f"set `target: boom`, or use {_mover(layer)} to pick a slot with its own song"
                draft.warning(rules.SONG_CHANGED, what, lump.where, why=why, fix=fix)
            if name is None or name in taken:  # MAP33 has no song of its own
                name = _unused_name(lump, draft)
                levels[old] = levels[old].with_defaults(**{fact: name})
            elif new not in draft.game.songs:  # nor do ports look for its title by number
                levels[old] = levels[old].with_defaults(**{fact: lump.name})
            taken[name] = lump
            if lump.name in names or lump.name in staying:
                copies.append(named(lump, name))
            else:
                names[lump.name] = name
    return names, copies


def _mover(layer: Layer) -> str:
    return "`slot`" if layer.entry else "`rename`"


def _with_own_bosses(facts: Level, level: Resource, new: str, layer: Layer, draft: Draft) -> Level:
    """A map keeps the actions of its old slot, and must not gain those of the new."""
    old, game = level.name, game_of_songs(layer, draft)
    had, gets = boss_actions(game, old), boss_actions(game, new)
    if had == gets or facts.bosses:
        return facts
    can_be_said = game.family == "doom"  # no port of Heretic has such rows
    if can_be_said:  # any action replaces all the slot's
        facts = facts.with_facts(bosses=Bosses(for_every_level(had), clears=not had))
    is_read = can_be_said and draft.target.umapinfo
    if is_read:
        had, gets = tuple(x for x in had if needs_boom(x) and draft.complevel == "vanilla"), ()
    things, tags = thing_types(level.members), sector_tags(level.members)
    lost = [x for x in had if x.thing in things or (x.tag and x.tag in tags)]
    gained = [x for x in gets if x.thing in things and (not x.tag or x.tag in tags)]
    if lost or gained:
        boss = (lost or gained)[0]
        effect = f"move the sectors with tag {boss.tag}" if boss.tag else "end the level"
        will = "will not" if lost else "will"
        what = f"as {new}, the death of {old}'s last {boss.actor} {will} {effect}"
        why = "the engine ties that to the slot, so the map may be impossible to finish"
        keep = f"use {_mover(layer)} to keep it {f'in {old}' if lost else f'out of {new}'}"
        fix = (setting("complevel" if is_read else "target", "boom"), keep) if can_be_said else keep
        draft.warning(rules.BOSS_CHANGED, what, level.where, why=why, fix=fix)
    return facts


def _warn_of_telefrags(level: Resource, new: str, layer: Layer, draft: Draft) -> None:
    """MBF ties telefrags to the boss's cubes, and all before it to the slot (PIT_StompThing)."""
    old = level.name
    if "MAP30" not in (old, new) or draft.game.family != "doom":
        return
    if draft.complevel not in ("vanilla", "boom"):
        return
    has_shooter = BOSS_SHOOTER in thing_types(level.members)
    keep = f"use {_mover(layer)} to keep it {'in' if old == 'MAP30' else 'out of'} MAP30"
    if old == "MAP30" and has_shooter:
        what = f"as {new}, the monsters that MAP30's boss spawns will not telefrag"
        fix: Fix = keep, setting("complevel", "mbf21")
    elif not has_shooter and teleports_monsters(level.members):
        will = "will not" if old == "MAP30" else "will"
        what, fix = f"as {new}, the monsters that teleport in {old} {will} telefrag", keep
    else:
        return
    why = "only in MAP30 does a monster kill what stands where it arrives"
    draft.warning(rules.TELEFRAG_CHANGED, what, level.where, why=why, fix=fix)


def separate_maps(layers: Sequence[Layer], shared: Draft) -> list[Layer]:
    """The first to want a slot keeps it. The others take the next slots that nobody wants."""
    wanted = {slot for layer in layers for slot in layer.of("maps")}
    brought = {name for layer in layers for name in layer.of(LOOSE)}
    holders: dict[str, Layer] = {}
    episodes = 3 if shared.iwad and "E4M1" not in shared.original("maps") else 4
    result, arrivals = [], set[str]()
    for layer in layers:
        moves, homeless, game = {}, [], game_of_songs(layer, shared)
        for slot in layer.of("maps"):
            holder = holders.setdefault(slot, layer)
            if holder is layer or _is_same_level(slot, holder, layer, shared):
                continue
            free = [x for x in slots_after(slot, episodes, shared.target) if x not in wanted]
            if game.song(slot) in layer.of(LOOSE):  # it must not take one that slots share
                playing = brought.intersection(map(game.song, wanted))
                free = [x for x in free if game.song(x) not in playing] or free
                brought.update(filter(None, map(game.song, free[:1])))
            if free:
                moves[slot] = free[0]
                wanted.add(free[0])
            elif not shared.last_wins:
                homeless.append(slot)
        if homeless:
            layer = _refuse_without_slot(layer, homeless, shared)
        result.append(move_maps(layer, moves, shared, "an earlier source has that slot"))
        arrivals.update(moves.values())
    return [_without_rows_for_others(layer, arrivals, shared) for layer in result]


def _is_same_level(slot: str, first: Layer, second: Layer, shared: Draft) -> bool:
    """Equal bytes are not enough: a line may name a colormap of which each has its own."""
    contents = []
    for layer in (first, second):
        scope, level = Scope(layer, shared), layer.of("maps")[slot]
        names = slot_lumps(slot, game_of_songs(layer, shared)).values()
        lumps = [layer.of(LOOSE).get(name or "") for name in names]
        on_lines = (x for x in scope.references(level) if x.use in ("colormap", "lump", "any"))
        lumps += [scope.find(*key) for key in scope.named_by(on_lines, "") if key[0] != "maps"]
        sky = layer.levels[slot].sky if slot in layer.levels else None
        level = rewritten(level, layer.renames, shared.game)
        contents.append((sky if sky in shared.own_skies else None, [level, *filter(None, lumps)]))
    (sky, mine), (other_sky, theirs) = contents
    return sky == other_sky and len(mine) == len(theirs) and all(map(same, mine, theirs))


def _refuse_without_slot(layer: Layer, slots: Sequence[str], draft: Draft) -> Layer:
    """One error for a source, and the layer without those maps so that none is told of twice."""
    what = f"there is no slot left for {some(slots, shown=6)} of {layer.name}"
    why = f"other maps have every slot that {draft.target} can load"
    fix = "`exclude` some maps, choose among them with `levels`, or set `target: boom`"
    draft.error(rules.UNRENAMABLE, what, layer.name, why=why, fix=fix)
    return layer.with_resources(x for x in layer.resources if not x.members or x.name not in slots)


def _without_rows_for_others(layer: Layer, arrivals: set[str], draft: Draft) -> Layer:
    """A source's rows for a slot were not meant for another source's map that moves there."""
    slots = arrivals - layer.of("maps").keys()
    if not slots or not layer.of("maps"):
        return layer
    written = _as_written(layer, slots)
    for script in filter(script_name, layer.resources):
        lost = [slot for slot in slots_with_rows(script) if slot in written]
        if is_umapinfo(script):
            lost = [slot for slot in layer.levels if slot in slots]
        if lost:
            what = f"{script.name}'s rows for {listed(lost)} are left out"
            why = "its source has no map there, and another source's map has moved in"
            fix = "use `rename` to choose the slots"
            draft.warning(rules.CONFLICT, what, script.where, why=why, fix=fix)
    return without_slots(layer, slots)
