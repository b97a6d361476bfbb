"""A WAD among a source's maps brings what its maps use of it, as an entry of `levels` does.

The author's own files win over it, as they are what gets edited. Its art gets private names at
once, and lies in a layer before the source, so that the map can stay a part of that source.
"""

from collections.abc import Iterator, Sequence, Set

from msgspec import structs

from wadpipe.engine.exits import next_slot, secret_slot
from wadpipe.formats.scripts.language import Reference
from wadpipe.formats.scripts.mapinfo import amended
from wadpipe.formats.scripts.table import MAP_LISTS, SCRIPTS, reading
from wadpipe.formats.scripts.tokens import quoted
from wadpipe.linking.animations import laid_over
from wadpipe.linking.draft import Draft, Key, Layer, key_of
from wadpipe.linking.inherited import is_original, own_work
from wadpipe.linking.levels.entries import (
    cut_to,
    left_out,
    tied_to_slot,
    warn_of_left_out,
    with_scripts_read,
)
from wadpipe.linking.levels.slots import slot_lumps
from wadpipe.linking.names import isolate
from wadpipe.linking.opening import open_layer
from wadpipe.linking.references import Scope, references, script_name
from wadpipe.linking.rewrite import redirect, rewrite
from wadpipe.linking.scripts import edited, only_rows, sections_of, slots_with_rows
from wadpipe.model.diagnostic import Origin
from wadpipe.model.grouping import grouped
from wadpipe.model.level import FACTS, Level
from wadpipe.model.resource import LOOSE, Resource, kind_of, named
from wadpipe.sources.selection import split_kind


def add_art_of_map_wads(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    files = grouped(
        ((at, each.origin.file), each)
        for at, layer in enumerate(given)
        for each in layer.resources
        if each.came_with
    )
    if not files:
        return list(given)
    shared = laid_over(given, draft)
    own = {(x.space, x.name) for layer in given if not layer.is_archive for x in layer.resources}
    cuts = [
        (at, level, cut)
        for (at, _), maps in files.items()
        for level, cut in zip(maps, _cut_wad(maps, given, at, own, shared), strict=True)
    ]
    others = [x for layer in given for x in layer.of("maps").values() if not x.came_with]
    _, *isolated = isolate([Layer("", others), *(cut for _, _, cut in cuts)], shared)
    sources, art = list(given), [list[Layer]() for _ in given]
    for (at, level, _), cut in zip(cuts, isolated, strict=True):
        cut = rewrite(cut, draft)
        sources[at] = _with_map_back(sources[at], level, cut, own, draft)
        _give_facts_back(cut.levels[level.name], level, sources, at)
        art[at].append(_art_alone(cut, given[at], level.name))
    layers = (x for before, source in zip(art, sources, strict=True) for x in (*before, source))
    return [layer for layer in layers if layer.resources or layer.rows]


def _cut_wad(
    maps: Sequence[Resource], layers: Sequence[Layer], at: int, own: Set[Key], shared: Draft
) -> list[Layer]:
    """A layer for each map of one WAD."""
    file, selection = maps[0].origin.file, layers[at].selection

    def is_wanted(each: Resource) -> bool:
        if selection and selection.rules_out(kind_of(each), each.name):
            return False
        return bool(script_name(each)) or each.kind == "lumps" or (each.space, each.name) not in own

    whole = Layer(file, list(filter(is_wanted, maps[0].came_with[1:])), packed=True)
    whole = open_layer(whole, shared, layers[:at])
    whole = with_scripts_read(whole.with_resources(filter(is_wanted, whole.resources)), shared)
    project = [layer for layer in layers if not layer.is_archive]
    theirs = {(type(row), key_of(row)) for layer in project for row in layer.rows}
    rows = [row for row in whole.rows if (type(row), key_of(row)) not in theirs]
    whole = structs.replace(whole, rows=rows)
    cuts = [_cut_to_map(whole, level, project, own, shared) for level in maps]
    if lost := left_out(whole, cuts, {level.came_with[0].name for level in maps}, shared):
        fix = "to take all of it, list it as a `wad:` source"
        warn_of_left_out(lost, "left out of this map's WAD", Origin(file), fix, shared)
    return [own_work(cut, shared) for cut in cuts]


def _cut_to_map(
    whole: Layer, level: Resource, project: Sequence[Layer], own: Set[Key], shared: Draft
) -> Layer:
    saved, slot = level.came_with[0].name, level.name
    facts = whole.levels.get(saved, Level(level.origin)).without_exits()
    for fact, name in slot_lumps(slot, shared.game).items():
        if (LOOSE, name) in own:
            facts = facts.with_facts(**{fact: None})
    for said in (layer.levels[slot] for layer in project if slot in layer.levels):
        facts = facts.taking(said, list(said.without_exits().facts()))
    sky = shared.game.sky(saved)
    if sky and sky != shared.game.sky(slot) and _has_art_for(sky, whole, shared):
        facts = facts.with_defaults(sky=sky)
    scripts = [x for layer in project for x in layer.resources if slot in slots_with_rows(x)]
    described = {script_name(each) for each in scripts}
    if described & MAP_LISTS or any(slot in layer.levels for layer in project):
        described |= MAP_LISTS
    rows = list(_rows(whole, saved, slot, described, shared))
    theirs = filter(None, (only_rows(script, slot) for script in scripts))
    wanted = [x for script in theirs for x in references(script, shared) if x.grade == "exact"]
    entry = tied_to_slot(whole, saved, facts, shared)
    facts = facts.with_defaults(title=entry.title, par=entry.par)
    layer = structs.replace(whole.plus([level]), entry=entry, levels={slot: facts})
    layer = cut_to(layer, [level, *rows], shared, wanted)
    return layer if saved == slot else redirect(layer, {"map": {saved: slot}})


def _has_art_for(sky: str, layer: Layer, shared: Draft) -> bool:
    scope = Scope(layer, shared)
    keys = scope.reachable(scope.named_by([Reference("wall", sky)], ""))
    art = (layer.of(space).get(name) for space, name in keys)
    return any(each and not is_original(each, shared) for each in art)


def _rows(
    whole: Layer, saved: str, slot: str, described: Set[str], draft: Draft
) -> Iterator[Resource]:
    """The map's rows. A lump that stands in for the game's must not be cut down to them."""
    for script in whole.resources:
        name = script_name(script)
        if name in ("", "DEHACKED") or name in described:
            continue
        if name != "MUSINFO" and reading(name, draft.target, draft.game) != "all":
            continue
        rows = only_rows(script, saved)
        if rows and saved != slot and name in ("MAPINFO", "ZMAPINFO"):
            following = next_slot(draft.game, slot) or "EndGameC"
            exits = {"next": following, "secretnext": secret_slot(slot) or following}
            keys = {key: quoted(name) for key, name in exits.items()}
            rows = structs.replace(rows, data=amended(rows.data, saved, None, keys, {}))
        if rows:
            yield rows


def _with_map_back(
    source: Layer, level: Resource, cut: Layer, own: set[Key], draft: Draft
) -> Layer:
    """With its song, title patch and music changers, which follow it if it moves."""
    lumps = []
    for fact, name in slot_lumps(level.name, draft.game).items():
        lump: Resource | None = getattr(cut.entry, fact)
        if lump and name and (LOOSE, name) not in own:
            lumps.append(named(lump, name))
            own.add((LOOSE, name))
    replacements = {id(level): structs.replace(cut.of("maps")[level.name], came_with=())}
    rows, held = cut.of(LOOSE).get("MUSINFO"), source.of(LOOSE).get("MUSINFO")
    if rows and not held:
        lumps.append(rows)
    elif rows and held and sections_of(held):  # the engines may read only a source's last
        pieces = SCRIPTS["MUSINFO"].language.join([held.data, rows.data])
        replacements[id(held)] = edited([held, rows], pieces)
    return source.with_resources([*(replacements.get(id(x), x) for x in source.resources), *lumps])


def _give_facts_back(facts: Level, level: Resource, sources: list[Layer], at: int) -> None:
    """They hold what the project itself says too, which may name art that has been renamed."""
    known = {key: value for key, value in facts.facts().items() if key in FACTS}
    holders = [n for n, x in enumerate(sources) if level.name in x.levels and not x.is_archive]
    for n in (holders or [at]) if known else ():
        levels = sources[n].levels
        said = levels.get(level.name, Level(level.origin))
        sources[n] = sources[n].with_levels({**levels, level.name: said.with_facts(**known)})


def _art_alone(cut: Layer, source: Layer, slot: str) -> Layer:
    """What the source's `rename` asks for applies to it too."""
    resources = [x for x in cut.resources if not x.members and script_name(x) != "MUSINFO"]
    held = {(kind, each.name) for each in resources for kind in (None, kind_of(each))}
    asked = [(word, new) for word, new in source.rename if split_kind(word.text) in held]
    art = structs.replace(cut, resources=resources, rename=asked, levels={})
    moves = [new for word, new in source.rename if split_kind(word.text)[1] == slot]
    art = structs.replace(art, entry=None, is_isolated=False)
    return redirect(art, {"map": {slot: moves[-1]}}) if moves else art
