"""Entries of `levels`, and WADs among a source's maps. Each is a source whose root is its map."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.lumps import TABLES
from wadpipe.engine.slots import slot_order
from wadpipe.formats.names import name_from_stem
from wadpipe.formats.scripts.dehacked_edits import Change, read_changes
from wadpipe.formats.scripts.language import ALL_MAPS, Reference
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.scripts.umapinfo import read_umapinfo
from wadpipe.linking.animations import laid_over
from wadpipe.linking.draft import SURFACE_SPACES, Draft, Entry, Files, Key, Layer, is_scenery
from wadpipe.linking.inherited import is_original, own_work, same
from wadpipe.linking.levels.skies import sky_of
from wadpipe.linking.levels.slots import complete_maps, move_maps, slot_lumps, without_slots
from wadpipe.linking.levels.umapinfo import with_levels_read
from wadpipe.linking.names import isolate
from wadpipe.linking.opening import open_layer, read_lump, with_definitions
from wadpipe.linking.references import Scope, is_umapinfo, references, script_name
from wadpipe.linking.rewrite import redirect, rewrite
from wadpipe.linking.scripts import edited, only_rows, sections_of, slots_with_rows, without
from wadpipe.linking.select import report_misses, with_private_patches
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.level import FACTS, Level
from wadpipe.model.recipe import ListedLevel, PathRef
from wadpipe.model.resource import HIRES, LOOSE, Resource, is_song, kind_of, named
from wadpipe.model.wording import listed, some
from wadpipe.sources.selection import Patterns


def add_entries(
    sources: Sequence[Layer], lines: Sequence[ListedLevel], files: Files, draft: Draft
) -> list[Layer]:
    """The sources without the maps whose slots entries take, then the list's skies and entries."""
    if not files:
        return list(sources)
    layers = [_without_listed_maps(layer, lines, draft) for layer in sources]
    layers += [files[line.slot, "sky"] for line in lines if (line.slot, "sky") in files]
    shared = laid_over([layer for layer in layers if not layer.is_isolated], draft)
    failures: list[Diagnostic] = []
    for line in lines:
        if line.wad:
            try:
                layers.append(_entry(line, line.wad, files, shared))
            except WadpipeError as failure:
                failures += failure.diagnostics
    if failures:
        raise WadpipeError(*failures)
    return layers


def _without_listed_maps(layer: Layer, lines: Sequence[ListedLevel], draft: Draft) -> Layer:
    maps = layer.of("maps")
    wads = {line.slot: line.wad.text for line in lines if line.wad and line.slot in maps}
    if not wads:
        return layer
    for slot, wad in wads.items():
        what, why = f"{wad} takes the place of this {slot}", "`levels` applies after the sources"
        fix = f"`exclude` {slot} from this source, or `rename` it to a free slot"
        draft.warning(rules.LEFT_OUT, what, maps[slot].where, why=why, fix=fix)
    lumps = {slot: set(slot_lumps(slot, draft.game).values()) for slot in maps}
    staying = {name for slot in maps if slot not in wads for name in lumps[slot]}
    gone = {(LOOSE, name) for slot in wads for name in lumps[slot] - staying}
    gone.update(("maps", slot) for slot in wads)
    layer = draft.drop_from(layer, lambda x: (x.space, x.name) in gone, "an entry has that slot")
    return without_slots(layer, wads)


def _entry(line: ListedLevel, wad: PathRef, files: Files, shared: Draft) -> Layer:
    whole = _opened(files[line.slot, "wad"], shared)
    level = _chosen_map(line, wad, whole)
    taken = _taken(line, whole, shared)
    facts = _without_exits(whole.levels.get(level.name, Level(line.origin)))
    if line.music:
        facts = facts.with_facts(song=None)
    if line.sky:
        facts = facts.with_facts(sky=listed_sky(line, files))
    entry = _tied_to_slot(whole, level.name, facts, shared)
    if line.music:
        song = whole.of(LOOSE).get(name_from_stem(line.music.text))
        entry = entry._replace(song=song if song and is_song(song) else None)
    rows = [
        only_rows(script, level.name)
        for script in whole.resources
        if script_name(script) not in ("", "DEHACKED") and script not in taken
    ]
    public = {(each.space, each.name) for each in taken if not is_scenery(each)}
    layer = structs.replace(whole, entry=entry._replace(public=public), levels={level.name: facts})
    layer = _cut(layer, [level, *filter(None, rows), *taken], shared)
    if lost := _left_out(whole, [layer], {level.name}, shared):
        fix = f"if the project should have one, add it as in `take: [{lost[0].name}]`"
        subject = f"{line.slot} leaves out of {wad.text}"
        _warn_of_left_out(lost, subject, wad.origin, fix, shared)
    [layer] = complete_maps([own_work(layer, shared)], shared)
    if level.name == line.slot or not layer.of("maps"):
        return layer
    return move_maps(layer, {level.name: line.slot}, shared, "`levels` puts it there")


def _without_exits(level: Level) -> Level:
    """Where a map led in its own WAD means nothing in the project."""
    return level.with_facts(next=None, secret=None, endings=None, episodes=None)


def listed_sky(line: ListedLevel, files: Files) -> str | None:
    if file := files.get((line.slot, "sky")):
        return next(each.name for each in file.resources if kind_of(each) == "textures")
    return name_from_stem(line.sky.text) if line.sky else None


def _opened(layer: Layer, draft: Draft) -> Layer:
    for lump in filter(is_umapinfo, layer.resources):
        read_lump(lump, read_umapinfo)
    return with_levels_read(with_definitions(layer, draft))


def _chosen_map(line: ListedLevel, wad: PathRef, layer: Layer) -> Resource:
    maps, file = layer.of("maps"), wad.text
    names = sorted(maps, key=slot_order)
    if line.map and line.map.text in maps:
        return maps[line.map.text]
    if not line.map and len(maps) == 1:
        return maps[names[0]]
    where, why = wad.origin, "an entry brings exactly one map"
    if not maps:
        what, fix = f"{file} holds no map", "name the WAD that has it; a pack goes under `sources`"
    elif line.map:
        what, where = f"{file} has no {line.map.text}", line.map.origin
        fix = f"choose from {listed(names)}"
    else:
        what = f"{file} holds {len(names)} maps: {listed(names)}"
        fix = f"say which, as in `map: {names[0]}`"
    raise WadpipeError(error(rules.NO_MATCH, what, where, why=why, fix=fix))


def _taken(line: ListedLevel, layer: Layer, draft: Draft) -> list[Resource]:
    if not line.take:
        return []
    patterns, lumps = Patterns(line.take), [each for each in layer.resources if not each.members]
    taken = [each for each in lumps if patterns.match(kind_of(each), each.name)]
    report_misses(patterns, "take", {each.name for each in lumps}, draft.error)
    return [each for each in taken if not is_umapinfo(each)]


def _tied_to_slot(layer: Layer, slot: str, facts: Level, draft: Draft) -> Entry:
    """What the map has by its slot alone: its song and title patch, and what DEHACKED says."""

    def own(name: str | None) -> Resource | None:
        found = layer.of(LOOSE).get(name or "")
        return found if found and found.data and not is_original(found, draft) else None

    changes: list[Change] = []
    for patch in (each for each in layer.resources if script_name(each) == "DEHACKED"):
        changes += [each for each in read_lump(patch, read_changes) if each.slot == slot]
    song, title, par = draft.game.song(slot), "", None
    for change in changes:
        if change.is_song:
            song = f"D_{change.field.value.upper()}"
        elif change.kind == "[pars]":
            par = change.field.number
        else:
            title = re.sub(
                r"(?i)^\s*(level ?\d+|MAP\d+|E\dM\d|\d+)\s*[:.-]", "", change.field.string
            )
    return Entry(
        song=None if facts.song else own(song),
        title_patch=None if facts.title_patch else own(draft.game.title_patch(slot)),
        title=" ".join(title.split()) or None,
        par=par,
    )


def _cut(layer: Layer, roots: Sequence[Resource], shared: Draft) -> Layer:
    """The layer with only these maps, rows and other resources, and what they reach."""
    scope = Scope(layer, shared)
    wanted = [each for level in layer.levels.values() for each in level.references()]
    for root in roots:
        if root.members:
            wanted.append(Reference("wall", sky_of(layer.levels, root.name, shared) or ""))
        if root.members or (script_name(root) and SCRIPTS[script_name(root)].draws):
            wanted += references(root, shared)
        else:
            wanted += [each for each in references(root, shared) if each.grade == "exact"]
    held = {(each.space, each.name) for each in roots}

    def is_barred(key: Key) -> bool:
        is_named_by_engine = key[0] == LOOSE and (key[1] in TABLES or key[1] in SCRIPTS)
        return key not in held and (key[0] == "maps" or is_named_by_engine)

    needed = scope.reachable(dict.fromkeys(held, "") | scope.named_by(wanted, ""), is_barred)
    names = {x: {name for space, name in needed if space in SURFACE_SPACES[x]} for x in SURFACES}
    kept, lent = list[Resource](), list[Resource]()
    for each in layer.resources:
        key = each.space, each.name
        if key in needed and key not in held:
            (lent if each.space == "sprites" else kept).append(each)
        elif key not in held:
            kept += _sections_about(each, names)
    first, *others = roots
    layer = structs.replace(
        layer,
        resources=[first, *kept, *others],
        rows=[row for row in layer.rows if names[row.surface].issuperset(row.ends)],
        ties=[tie for tie in layer.ties if tie.names[0] in names[tie.surface]],
        starts_table=False,
        is_isolated=True,
    )
    return with_private_patches(layer, lent, shared)


def _sections_about(script: Resource, names: Mapping[Surface, set[str]]) -> list[Resource]:
    """The script with only what defines or animates these surfaces, if it has any of that."""
    name = script_name(script)
    if not name or not SCRIPTS[name].language.describes_surfaces:
        return []
    sections = sections_of(script)
    gone = [x for x in sections if not x.about or x.about.names[0] not in names[x.about.surface]]
    if len(gone) == len(sections):
        return []
    return [structs.replace(without(script, gone), name=name, script="")]


def _left_out(
    whole: Layer, cuts: Sequence[Layer], slots: Set[str], shared: Draft
) -> list[Resource]:
    """Only what would change the game is worth a warning. The report has the unused art too."""
    stays: set[Key] = set()
    for cut in cuts:
        assert cut.entry
        brought = [cut.entry.song, cut.entry.title_patch, *cut.resources]
        stays.update((x.space, x.name) for x in brought if x and not script_name(x))
        stays.update(cut.entry.public, (("sprites", row.old) for row in cut.renamed))
    saved = {*whole.of("maps"), *slots}
    tied = {name for slot in saved for name in slot_lumps(slot, shared.game).values()}
    lost = []
    for each in whole.resources:
        key, held = (each.space, each.name), shared.find(each.space, each.name)
        if key in stays or (each.name in TABLES and each.space == LOOSE):
            continue
        if (held and same(held, each)) or is_original(each, shared):
            continue
        if script_name(each) and not _says_more(each, slots, whole):
            continue
        shared.drop(
            each, f"{listed(sorted(x for cut in cuts for x in cut.levels))} does not need it"
        )
        is_art = is_scenery(each) or each.kind in ("maps", "colormaps") or each.range == HIRES
        if not is_art and each.name not in tied and each.data:
            lost.append(each)
    return lost


def _warn_of_left_out(
    lost: Sequence[Resource], subject: str, where: Origin, fix: str, draft: Draft
) -> None:
    kinds = grouped(("songs" if is_song(each) else each.kind, each.name) for each in lost)
    groups = (f"{kind} {some(dict.fromkeys(names), shown=12)}" for kind, names in kinds.items())
    what = f"{subject}: {'; '.join(groups)}"
    why = "it brings only its map and what that needs, so that it changes no other map"
    names = [each.name for each in lost]
    draft.diagnostics.append(warning(rules.LEFT_OUT, what, where, why=why, fix=fix, subjects=names))


def _says_more(script: Resource, slots: Set[str], layer: Layer) -> bool:
    """Whether it has anything but these maps' rows, and what it says of flats and textures."""
    if is_umapinfo(script):
        return not layer.levels.keys() <= slots
    sections = sections_of(script)
    return not sections or any(x.slot not in (*slots, ALL_MAPS) and not x.about for x in sections)


def add_art_of_map_wads(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """What a map uses of its own WAD comes along, in a layer before the map's source.

    The author's own files win over it, as they are what gets edited.
    """
    places = [(at, x) for at, layer in enumerate(given) for x in layer.resources if x.came_with]
    if not places:
        return list(given)
    shared = laid_over(given, draft)
    own = {(x.space, x.name) for layer in given if not layer.is_archive for x in layer.resources}
    entries = []
    for at, file in dict.fromkeys((at, level.origin.file) for at, level in places):
        levels = [x for there, x in places if (there, x.origin.file) == (at, file)]
        entries += [(at, *each) for each in _map_wad(levels, given, at, own, shared)]
    maps = (x for layer in given for x in layer.of("maps").values() if not x.came_with)
    _, *isolated = isolate([Layer("", list(maps)), *(entry for _, _, entry in entries)], shared)
    layers = [[layer] for layer in given]
    for (at, level, _), entry in zip(entries, isolated, strict=True):
        *before, source = layers[at]
        layers[at] = [*before, *_handed_back(rewrite(entry, draft), level, source, own, draft)]
    return [layer for group in layers for layer in group if layer.resources or layer.rows]


def _map_wad(
    levels: Sequence[Resource], layers: Sequence[Layer], at: int, own: Set[Key], shared: Draft
) -> list[tuple[Resource, Layer]]:
    """Each map of one WAD, with its layer."""
    file, selection = levels[0].origin.file, layers[at].selection

    def is_wanted(each: Resource) -> bool:
        if selection and selection.exclude.match(kind_of(each), each.name):
            return False
        return bool(script_name(each)) or (each.space, each.name) not in own

    whole = open_layer(Layer(file, levels[0].came_with[1:], packed=True), shared, layers[:at])
    whole = _opened(whole.with_resources(filter(is_wanted, whole.resources)), shared)
    cuts = [_cut_to_map(whole, level, shared) for level in levels]
    if lost := _left_out(whole, cuts, {level.came_with[0].name for level in levels}, shared):
        fix = "to take all of it, list it as a `wad:` source"
        _warn_of_left_out(lost, "left out of this map's WAD", Origin(file), fix, shared)
    return [(level, own_work(cut, shared)) for level, cut in zip(levels, cuts, strict=True)]


def _cut_to_map(whole: Layer, level: Resource, shared: Draft) -> Layer:
    saved = level.came_with[0].name
    facts = _without_exits(whole.levels.get(saved, Level(level.origin)))
    scope, sky = Scope(whole, shared), shared.game.sky(saved)
    if sky and sky != shared.game.sky(level.name):
        art = scope.reachable(scope.named_by([Reference("wall", sky)], ""))
        if any(x and not is_original(x, shared) for x in (whole.of(k).get(n) for k, n in art)):
            facts = facts.with_defaults(sky=sky)
    changers = (only_rows(x, saved) for x in whole.resources if script_name(x) == "MUSINFO")
    entry = _tied_to_slot(whole, saved, facts, shared)
    layer = structs.replace(whole.plus([level]), entry=entry, levels={level.name: facts})
    layer = _cut(layer, [level, *filter(None, changers)], shared)
    return layer if saved == level.name else redirect(layer, {"map": {saved: level.name}})


def _handed_back(
    art: Layer, level: Resource, source: Layer, own: set[Key], draft: Draft
) -> tuple[Layer, Layer]:
    """The map goes back to its source with all that goes by its slot, and the art stays apart."""
    assert art.entry
    slot, facts = level.name, art.levels[level.name]
    lumps = []
    for fact, name in slot_lumps(slot, draft.game).items():
        lump: Resource | None = getattr(art.entry, fact)
        if lump and name and (LOOSE, name) not in own:
            lumps.append(named(lump, name))
            own.add((LOOSE, name))
    rewritten = structs.replace(art.of("maps")[slot], came_with=())
    source = source.with_resources(rewritten if x is level else x for x in source.resources)
    source = _with_music_changers(source.plus(lumps), art.resources, slot)
    if known := {key: value for key, value in facts.facts().items() if key in FACTS}:
        said = source.levels.get(slot, Level(level.origin))
        source = source.with_levels({**source.levels, slot: said.with_defaults(**known)})
    rest = [x for x in art.resources if not x.members and script_name(x) != "MUSINFO"]
    art = structs.replace(art, resources=rest, levels={}, entry=None, is_isolated=False)
    return art, source


def _with_music_changers(source: Layer, resources: Iterable[Resource], slot: str) -> Layer:
    """The engines may read only a source's last MUSINFO, so the map's rows join that."""
    rows = [each for each in resources if script_name(each) == "MUSINFO"][-1:]
    held = source.of(LOOSE).get("MUSINFO")
    if not rows or not held:
        return source.plus(rows)
    if slot in slots_with_rows(held) or not sections_of(held):
        return source
    joined = edited([held, *rows], SCRIPTS["MUSINFO"].language.join([held.data, rows[0].data]))
    return source.with_resources(joined if each is held else each for each in source.resources)
