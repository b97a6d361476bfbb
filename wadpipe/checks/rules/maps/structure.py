"""Find each map's lumps as the engine does, and hand them to the rules about maps."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import (
    SIBLING_MAP_MODULES,
    Finder,
    Findings,
    Maps,
    Step,
    checks_in,
    violation,
)
from wadpipe.checks.rules.game import is_other_games
from wadpipe.checks.rules.maps import (
    boom,
    geometry,
    nodes,
    playing,
    rendering,
    surfaces,
    things,
    visplanes,
)
from wadpipe.checks.rules.maps.levels import Level, Levels
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import (
    DOOM_LUMPS,
    GEOMETRY_LUMPS,
    MapFormat,
    map_format,
    names_by_position,
)
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import has_errors, softened, unreadable
from wadpipe.model.wording import listed

_MODULES = [
    each.__name__
    for each in (geometry, boom, things, surfaces, nodes, rendering, visplanes, playing)
]
_DSDA_NAMESPACES = ("doom", "dsda", "zdoom")
_BATCH_BYTES = 2**26
_FORMATS = {"doom": "Doom's format", "hexen": "Hexen's format", "udmf": "UDMF"}


def steps_for(mod: CheckedMod, stock: bool) -> Iterator[Step]:
    """With `stock`, the IWAD's maps are also searched for what the mod breaks in them."""
    # One WAD may have maps for both games, and those that this game never loads cannot stop it.
    idle = {name: span for name, span in mod.maps.items() if is_other_games(mod, name)}
    played = {name: span for name, span in mod.maps.items() if name not in idle}
    yield from _steps(mod, played, stock)
    for step in _steps(mod, idle, False):
        yield partial(_as_warnings, step)


def _as_warnings(step: Step) -> Findings:
    return map(softened, step())


def _steps(mod: CheckedMod, maps: Mapping[str, range], stock: bool) -> Iterator[Step]:
    own, inherited = [], []
    binary: MapFormat = "doom" if mod.target.map_lumps_by_name else mod.game.map_format
    for name, span in maps.items():
        members = _members(mod, span)
        level = Level(name, mod.where(span.start), {x.name: x.data for x in members})
        is_binary = map_format(members) == binary
        if not mod.own[span.start]:
            inherited += [level] if stock and is_binary else []
            continue
        faults = list(_split(mod, level, span))
        if not has_errors(faults):
            faults += _shape(mod, level, members)
        if faults:
            yield faults.copy  # a step, so that they keep their place among the findings
        if has_errors(faults):
            continue
        if is_binary:
            own.append(level)
        else:
            yield partial(_port_map, mod, level, members)
    yield from _batch_steps(mod, own, inherited, binary)


def _batch_steps(
    mod: CheckedMod, own: Sequence[Level], inherited: Sequence[Level], binary: MapFormat
) -> Iterator[Step]:
    """One for each check and each batch of maps."""
    batches = [(batch, False) for batch in _batches(own)]
    batches += [(batch, True) for batch in _batches(inherited)]

    @lru_cache(1)  # steps are taken in order, and two batches' arrays might not fit in memory
    def levels_of(number: int) -> Levels:
        batch, is_stock = batches[number]
        return Levels(batch, is_stock=is_stock, binary=binary)

    def step(find: Finder, number: int) -> Findings:
        return find(mod, levels_of(number))

    # An engine that builds its own nodes also draws any texture well.
    for_own: list[Maps] = (
        ["own", "native"] if mod.target.builds_nodes else ["own", "binary", "native"]
    )
    for number, (_, is_stock) in enumerate(batches):
        for find in _finders(mod, ["stock"] if is_stock else for_own):
            yield partial(step, find, number)


def own_levels(mod: CheckedMod) -> Iterator[Levels]:
    """The mod's maps that are in the game's own format."""
    binary = mod.game.map_format
    members = {name: _members(mod, span) for name, span in mod.maps.items() if mod.own[span.start]}
    levels = [
        Level(name, mod.where(mod.maps[name].start), {x.name: x.data for x in lumps})
        for name, lumps in members.items()
        if map_format(lumps) == binary
    ]
    return (Levels(batch, is_stock=False, binary=binary) for batch in _batches(levels))


def _finders(mod: CheckedMod, kinds: Sequence[Maps]) -> list[Finder]:
    checks = checks_in(mod.game, _MODULES, SIBLING_MAP_MODULES)
    return [check.find for maps in kinds for check in checks if check.maps == maps]


def _members(mod: CheckedMod, span: range) -> list[Lump]:
    names = mod.names[span.start + 1 : span.stop]
    if mod.intruders(span) and not mod.target.map_lumps_by_name and _loads_anyway(mod, span):
        names = list(DOOM_LUMPS)  # each place is read for what belongs there
    pairs = zip(names_by_position(names), span[1:], strict=False)
    return [Lump(name, mod.entries[at].data) for name, at in pairs]


def _loads_anyway(mod: CheckedMod, span: range) -> bool:
    """Whether all that other lumps have pushed out of place is REJECT and BLOCKMAP."""
    before = mod.names[span.start + 1 : mod.intruders(span)[0]]
    needed = GEOMETRY_LUMPS if mod.target.map_lumps_by_name else DOOM_LUMPS[:-2]
    in_order = [name for name in before if name in needed] == list(needed)
    return in_order and "BEHAVIOR" not in mod.names[span.start : span.stop]


def _split(mod: CheckedMod, level: Level, span: range) -> Findings:
    if not (intruders := mod.intruders(span)):
        return
    loads = _loads_anyway(mod, span)
    outcome = "goes without the map's REJECT or BLOCKMAP" if loads else "quits or crashes"
    yield violation(
        rules.MAP_LUMPS,
        f"{level.name} has {listed(mod.names[at] for at in intruders)} among its lumps",
        level.where,
        why=f"the engine reads the lumps after a map's name by position, so it {outcome}",
        fix="move what does not belong to after the map, as `wadpipe merge` does",
        mild=loads,
    )


def _port_map(mod: CheckedMod, level: Level, members: Sequence[Lump]) -> Findings:
    from wadpipe.checks.rules.maps.portmaps import PortLevels
    from wadpipe.maps.reading import read_map

    try:
        found = read_map(members)
    except FormatError as fault:
        yield unreadable("the map", fault, level.where, fix="save it again from a map editor")
    else:
        levels = PortLevels(level, found)
        for find in _finders(mod, ["own"]):
            yield from find(mod, levels)
        if not mod.target.builds_nodes:
            is_udmf = "TEXTMAP" in level.lumps
            yield from _udmf(level, found.namespace) if is_udmf else nodes.built_lumps(mod, levels)


def _udmf(level: Level, namespace: str) -> Findings:
    """What a port that is not ZDoom asks of a UDMF map."""
    if namespace not in _DSDA_NAMESPACES:
        yield violation(
            rules.MAP_FORMAT,
            f"{level.name} is in the UDMF namespace {namespace!a}",
            level.where,
            why="dsda-doom quits as it loads the map",
            fix=f"save it in one of these: {', '.join(_DSDA_NAMESPACES)}",
            mild=namespace == "woof",
        )
    yield from nodes.udmf_nodes(level)


def _shape(mod: CheckedMod, level: Level, members: Sequence[Lump]) -> Findings:
    found, names = map_format(members), [lump.name for lump in members]
    if found not in mod.game.map_formats(mod.target):
        is_dooms = mod.game.family == "doom"
        who = mod.target.extras.get(found) if is_dooms and found != "doom" else None
        native = _FORMATS[mod.game.map_format]
        yield violation(
            rules.MAP_FORMAT,
            f"{level.name} is in {_FORMATS[found]}",
            level.where,
            why=f"that needs {who}; other engines of this target quit"
            if who
            else f"the engine reads it as {native}, and quits with some unrelated message",
            fix=f"save it in {native}" + (", or tell players so" if who else ""),
            mild=bool(who),
        )
        if not who:
            return
    needed: Sequence[str] = GEOMETRY_LUMPS if mod.target.builds_nodes else DOOM_LUMPS
    needed = ("TEXTMAP", "ENDMAP") if found == "udmf" else needed
    order = [name for name in names[: len(DOOM_LUMPS)] if name in needed]
    if absent := [name for name in needed if name not in names]:
        what = f"{level.name} lacks {listed(absent, len(DOOM_LUMPS))}"
    elif found != "udmf" and order != [name for name in DOOM_LUMPS if name in needed]:
        what = f"the lumps of {level.name} are out of order"
    else:
        return
    yield violation(
        rules.MAP_LUMPS,
        what,
        level.where,
        why="the engine reads the lumps after a map's name by position, so it quits or crashes",
        fix="save it again from a map editor; a recipe orders a map's lumps and builds its nodes",
    )


def _batches(levels: Sequence[Level]) -> Iterator[Sequence[Level]]:
    start = size = 0
    for stop, level in enumerate(levels, 1):
        size += sum(map(len, level.lumps.values()))
        if size >= _BATCH_BYTES or stop == len(levels):
            yield levels[start:stop]
            start, size = stop, 0
