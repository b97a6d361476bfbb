"""Put one layer's resources and rows into the mod. The policy decides who wins a conflict."""

from collections.abc import Container, Iterable

from msgspec import structs

from wadpipe.engine.lumps import TABLES
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.includes import includes_in
from wadpipe.formats.scripts.table import CUMULATIVE, SCRIPTS
from wadpipe.formats.scripts.tokens import LaterWins
from wadpipe.merging.conflicts import by_policy, conflict, settle
from wadpipe.merging.draft import Draft, Key, Layer, key_of, keyed
from wadpipe.merging.equality import same_surface
from wadpipe.merging.scripts import settle_scripts
from wadpipe.merging.tables import read_lump
from wadpipe.model.mod import Space
from wadpipe.model.resource import LOOSE, Resource, script_of


def place(
    layer: Layer, resources: Iterable[Resource], mod: Draft, excused: Container[Key] = ()
) -> None:
    """`excused` has the conflicts that have been reported already."""
    given = [each for each in resources if each.kind != "sprites"]
    for each in given if mod.policy == "rename" else ():
        if each.name in SCRIPTS and each.space == LOOSE:
            mod.included.update(includes_in(each.data))
    spaces = keyed(settle_scripts(given, mod))
    # Patches first, as textures are compared by their pixels.
    for space in sorted(spaces, key=lambda space: space != LOOSE):
        held = mod.own(space)
        if layer.prune:
            mod.prunable.update((space, key) for key in spaces[space] if key not in held)
        elif mod.prunable:
            mod.prunable.difference_update((space, key) for key in spaces[space])
        held |= _admitted(spaces[space], space, mod, excused)


def _admitted(brought: Space, space: str, mod: Draft, excused: Container[Key]) -> Space:
    """What each of the newcomers' keys is to hold."""
    held, admitted = mod.own(space), {}
    texts = {(x.name, x.data) for x in held.values() if x.name in CUMULATIVE}
    for key, each in brought.items():
        if key in held:
            admitted[key] = _winner(held[key], each, mod, (space, key) in excused)
        elif key != each.name and each.name in CUMULATIVE:
            if (each.name, each.data) not in texts:
                admitted[key] = each
        elif key != each.name and each.name in held:
            mod.drop(each, "the engine uses the last lump of a name")
        elif key in SCRIPTS and mod.whole_game and (games := mod.find(space, key)):
            admitted[key] = _combined(games, each, lambda *_: True) or each
        else:
            admitted[key] = each
    return admitted


def _winner(held: Resource, new: Resource, mod: Draft, is_excused: bool) -> Resource:
    if same_surface(held, new, lambda name: mod.find(LOOSE, name)):
        return held
    if new.name in TABLES and new.space == LOOSE:  # their rows are merged, not the lumps
        mod.rewritten.add(new.name)
        return new

    if both := _combined(held, new, by_policy(held, new, mod)):
        return both
    if settle(held, new, mod, quietly=is_excused):
        mod.drop(held, "lost a conflict to", new.origin)
        return structs.replace(new, table=held.table)
    mod.drop(new, "lost a conflict to", held.origin)
    return held


def _combined(held: Resource, new: Resource, later_wins: LaterWins) -> Resource | None:
    """One text lump that says what both do, if the script table knows how to make it."""
    if not (syntax := script_of(new).syntax) or not syntax.combine:
        return None
    both = syntax.combine(read_lump(held, syntax.decode), read_lump(new, syntax.decode), later_wins)
    return structs.replace(new, data=syntax.encode(both))


def place_rows(layer: Layer, mod: Draft, excused: Container[Key] = ()) -> None:
    now = mod.animations

    def wins(table: str, key: Key, *, agrees: bool) -> bool:
        earlier = mod.row_sources.setdefault((table, *key), layer.name)
        if agrees or earlier == layer.name or key in excused:  # only `rename` excuses
            return True
        subject = f"the {'switch' if table == 'switches' else 'animation'} {key[1]}"
        return conflict(subject, earlier, layer.name, mod)

    cycles = [row for row in layer.rows if isinstance(row, Animation)]
    now.add([x for x in cycles if wins("cycles", key_of(x), agrees=now.in_force(x) == x)], cycles)
    for switch in (row for row in layer.rows if isinstance(row, Switch)):
        held = now.switches.get(switch.off)
        if wins("switches", key_of(switch), agrees=held is not None and held.on == switch.on):
            now.switches[switch.off] = switch
    for key, frames in layer.runs.items():
        is_in_force = key in now.cycles and now.cycles[key].last == frames[-1]
        if is_in_force and wins("runs", key, agrees=now.runs.get(key) == frames):
            now.runs[key] = frames
