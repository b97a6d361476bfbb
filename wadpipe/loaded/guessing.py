"""Tell, with no IWAD, that maps are plainly for another game than Doom."""

import re
from collections.abc import Container, Iterable, Mapping

from wadpipe.engine.games import DOOM, GAMES, Game, doom_things
from wadpipe.formats.maps.records import SECTOR, layout_of
from wadpipe.formats.names import lookup_name

Lumps = Mapping[str, bytes]
_NAMESPACE = re.compile(rb'(?i)\bnamespace\s*=\s*"(\w+)"')
_TELLING = 3  # fewer foreign flats or things may be borrowed, or a slip of the hand


def sibling_of(maps: Iterable[Lumps], names: Container[str]) -> Game | None:
    """The game that the floors, the things or a UDMF namespace belong to, unless that is Doom."""
    maps = list(maps)
    spaces = {x[1].lower() for y in maps if (x := _NAMESPACE.search(y.get("TEXTMAP", b"")[:4096]))}
    may_add_things = "DEHACKED" in names or "DECORATE" in names
    signs = {}
    for game in GAMES.values():
        if game.family == "doom":
            continue
        # Doom's editors also write the Hexen namespace, for its specials.
        if spaces == {game.name.encode()} and game.map_format == "doom":
            return game
        own = [x for x in maps if ("BEHAVIOR" in x) == (game.map_format == "hexen")]
        if own and (floors := _plain_floors(game, own, may_add_things)) is not None:
            signs[game] = (floors, game.slot_range[0] in names, game.episodic)
    return max(signs, key=signs.__getitem__, default=None)


def _plain_floors(game: Game, maps: list[Lumps], may_add_things: bool) -> int | None:
    """How many of the game's flats the maps use; None unless they are plainly that game's."""
    thing = layout_of("THINGS", game.map_format)
    types = {x for lumps in maps for x in thing.values(lumps.get("THINGS", b""), "type")}
    theirs = {int(x.partition(":")[0]) for x in game.things.split()}.union(game.marker_things)
    dooms = {fields["id #"] for fields in doom_things.stock_things().values()}
    ours, alien = len(types & theirs - dooms), len(types & dooms - theirs)
    if alien > ours:  # a Doom map, even if it has borrowed the other game's floors
        return None
    fields = (SECTOR.values(x.get("SECTORS", b""), "floor_flat", "ceiling_flat") for x in maps)
    flats = {lookup_name(raw) for raw in set().union(*fields)} - {DOOM.sky_flat}
    floors, doom_floors = (
        sum(bool(re.fullmatch(each.flat_names, name)) for name in flats) for each in (game, DOOM)
    )
    has_floors = 2 * floors > len(flats) or (floors >= _TELLING and floors > 4 * doom_floors)
    has_things = ours >= _TELLING and ours > 4 * alien and not may_add_things
    return floors if has_floors or (has_things and floors >= doom_floors) else None
