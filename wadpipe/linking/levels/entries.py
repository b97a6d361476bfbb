"""The entries of `levels`. Each is a source whose root is its one map."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.games.doom_things import stock_things
from wadpipe.engine.lumps import TABLES
from wadpipe.engine.slots import slot_order
from wadpipe.formats.maps.specials import thing_types
from wadpipe.formats.names import NAME_LENGTH, name_from_stem
from wadpipe.formats.scripts.dehacked_edits import Change, read_changes
from wadpipe.formats.scripts.language import ALL_MAPS, Reference
from wadpipe.formats.scripts.mapinfo import ends_game, own_cluster, title_of
from wadpipe.formats.scripts.table import CUMULATIVE, MAP_LISTS, SCRIPTS
from wadpipe.formats.scripts.tokens import BOM
from wadpipe.formats.scripts.umapinfo import read_umapinfo
from wadpipe.linking.animations import laid_over
from wadpipe.linking.draft import SURFACE_SPACES, Draft, Entry, Files, Key, Layer, is_scenery
from wadpipe.linking.inherited import is_original, own_work, same
from wadpipe.linking.levels.skies import sky_of
from wadpipe.linking.levels.slots import complete_maps, move_maps, slot_lumps, without_slots
from wadpipe.linking.levels.umapinfo import with_levels_read
from wadpipe.linking.names import rename_as_asked
from wadpipe.linking.opening import read_lump, with_definitions
from wadpipe.linking.references import Scope, is_umapinfo, script_name
from wadpipe.linking.scripts import only_rows, sections_of, without
from wadpipe.linking.select import report_misses, report_unmatched, select, with_private_patches
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.level import Level
from wadpipe.model.recipe import ListedLevel, PathRef
from wadpipe.model.resource import HIRES, LOOSE, Resource, is_song, kind_of
from wadpipe.model.wording import listed, some
from wadpipe.sources.selection import Patterns, split_kind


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
    wholes: list[tuple[ListedLevel, Layer]] = []
    for line in lines:
        if line.wad:
            try:
                whole = _as_asked(files[line.slot, "wad"], line, shared)
                layers.append(_entry(line, line.wad, whole, files, shared))
                wholes.append((line, whole))
            except WadpipeError as failure:
                failures += failure.diagnostics
    if failures:
        raise WadpipeError(*failures)
    _refuse_lost_things(wholes, layers, draft)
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


def _entry(line: ListedLevel, wad: PathRef, whole: Layer, files: Files, shared: Draft) -> Layer:
    level = _chosen_map(line, wad, whole)
    taken = _taken(line, whole, shared)
    facts = whole.levels.get(level.name, Level(line.origin)).without_exits()
    facts = _with_story_of_cluster(facts, whole, level.name)
    if line.music:
        facts = facts.with_facts(song=None)
    if line.sky:
        facts = facts.with_facts(sky=listed_sky(line, files))
    entry = tied_to_slot(whole, level.name, facts, shared)
    entry = entry._replace(ended_game=_ends_its_wad(whole, level.name))
    if line.title and not entry.title:  # to tell whether that is a new one
        entry = entry._replace(title=_title_in_mapinfo(whole, level.name))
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
    layer = cut_to(layer, [level, *filter(None, rows), *taken], shared)
    if lost := left_out(whole, [layer], {level.name}, shared):
        _warn_of_entrys_rest(lost, f"{line.slot} leaves out of {wad.text}", wad.origin, shared)
    [layer] = complete_maps([own_work(layer, shared)], shared)
    if level.name == line.slot or not layer.of("maps"):
        return layer
    return move_maps(layer, {level.name: line.slot}, shared, "`levels` puts it there")


def _warn_of_entrys_rest(
    lost: Sequence[Resource], subject: str, where: Origin, draft: Draft
) -> None:
    """It is no advice to take a list of maps, whose episodes would replace the project's."""
    lists = dict.fromkeys(script_name(x) for x in lost if script_name(x) in MAP_LISTS)
    others = [each for each in lost if script_name(each) not in lists]
    fixes = [f"if the project should have one, add it as in `take: [{x.name}]`" for x in others[:1]]
    if lists:
        fixes.append(
            f"the map's own block of {listed(lists)} came along; "
            "copy any other, such as an episode, into the project's if it should have it"
        )
    warn_of_left_out(lost, subject, where, ". Also, ".join(fixes), draft)


def _as_asked(layer: Layer, line: ListedLevel, draft: Draft) -> Layer:
    """The entry's files as the engine would load them, after `exclude` and `rename`."""
    if line.later_wads:
        layer = layer.with_resources(
            each
            for each in layer.resources
            if each.name in CUMULATIVE or layer.of(each.space)[each.name] is each
        )
    for word, new in layer.rename:
        if split_kind(word.text)[1] in layer.of("maps"):
            what, why = f"`rename` has the map {word.text}", "`levels` gives a map its slot"
            fix = f"remove it, and give the level the slot {new}"
            raise WadpipeError(error(rules.BAD_RECIPE, what, word.origin, why=why, fix=fix))
    chosen = select(_with_songs_named(layer), draft)
    report_unmatched([layer], draft)
    for lump in filter(is_umapinfo, chosen.resources):
        read_lump(lump, read_umapinfo)
    return rename_as_asked(chosen, draft)


def _with_songs_named(layer: Layer) -> Layer:
    """ZDoom's $MUSIC_RUNNIN is whatever has the name D_RUNNIN, which may be another map's song."""

    def by_lump(match: re.Match[bytes]) -> bytes:
        name = b"D_" + match[1].upper()
        return name if name.decode() in layer.of(LOOSE) else match[0]

    named = {
        id(script): structs.replace(
            script, data=re.sub(rb"(?i)\$MUSIC_(\w+)", by_lump, script.data)
        )
        for script in _mapinfos(layer)
    }
    return layer.with_resources(named.get(id(x), x) for x in layer.resources) if named else layer


def _mapinfos(layer: Layer) -> list[Resource]:
    return [each for each in layer.resources if script_name(each) in ("MAPINFO", "ZMAPINFO")]


def _with_story_of_cluster(facts: Level, layer: Layer, slot: str) -> Level:
    """Only the map's own block comes along, as every entry numbers its clusters from 1."""
    for script in _mapinfos(layer):
        cluster = read_lump(script, lambda data: own_cluster(data, slot))
        if "exittext" in cluster and not cluster["exittext"].startswith("$"):
            story, song = tuple(cluster["exittext"].split("\n")), cluster.get("music", "")
            backdrop = cluster.get("flat", cluster.get("pic", "")).upper()
            facts = facts.with_defaults(
                story=story,
                secret_story=story,
                story_song=song.upper() if song.upper() in layer.of(LOOSE) else None,
                story_backdrop=backdrop if 0 < len(backdrop) <= NAME_LENGTH else None,
            )
    return facts


def _ends_its_wad(layer: Layer, slot: str) -> bool:
    if slot in layer.levels and layer.levels[slot].ends_game:
        return True
    return any(read_lump(each, lambda data: ends_game(data, slot)) for each in _mapinfos(layer))


def _title_in_mapinfo(layer: Layer, slot: str) -> str | None:
    titles = (read_lump(each, lambda data: title_of(data, slot)) for each in _mapinfos(layer))
    return next(filter(None, titles), None)


def _refuse_lost_things(
    wholes: Sequence[tuple[ListedLevel, Layer]], layers: Sequence[Layer], draft: Draft
) -> None:
    """`wholes` are the entries before they were cut down, and `layers` all that goes in."""
    maps = {slot: level for layer in layers for slot, level in layer.of("maps").items()}
    needs = [
        (line, script_name(script), things)
        for line, whole in wholes
        for script in whole.resources
        if line.slot in maps and (things := _new_things(script))
    ]
    if not needs:
        return
    scripts = (script for layer in layers for script in layer.resources)
    defined = grouped(each for script in scripts for each in _new_things(script).items())
    for line, name, things in needs:
        placed = sorted(things.keys() & thing_types(maps[line.slot].members))
        lost = [x for x in placed if x not in defined]
        rivals = [x for x in placed if x in defined and not _is_in_force(things[x], defined[x])]
        if lost:
            what = f"{line.slot} places thing {listed(map(str, lost))} from its entry's own {name}"
            why = f"an entry's {name} stays out, as it would change every map, so the thing is lost"
            fix = f"add `take: [{name}]`, with its sprites and sounds, or `exclude: [{name}]`"
            draft.error(rules.LOST_THING, what, line.origin, why=why, fix=fix)
        if rivals:
            numbers = listed(map(str, rivals))
            what = f"{line.slot} places thing {numbers}, which is not the one of its own {name}"
            why = "another source or entry gives that number to a different thing"
            fix = f"have its author choose a free number, or accept that with `exclude: [{name}]`"
            draft.error(rules.LOST_THING, what, line.origin, why=why, fix=fix)


class _Thing(NamedTuple):
    name: object  # an actor's, or its row in DEHACKED's table
    definition: object


def _is_in_force(thing: _Thing, defined: Sequence[_Thing]) -> bool:
    """Between two definitions of one row or actor, `conflicts` decides."""
    return thing in defined and all(each.name == thing.name for each in defined)


def _new_things(script: Resource) -> dict[int, _Thing]:
    """By the number on maps, the things of its own."""
    name, things = script_name(script), {}
    if name == "DEHACKED":
        changes = (x for x in read_lump(script, read_changes) if x.kind == "thing")
        for row, fields in grouped((thing, field) for _, thing, field in changes).items():
            values = {
                x.key.lower(): x.value.upper() if x.number is None else x.number for x in fields
            }
            number = values.get("id #")
            if isinstance(number, int) and number != stock_things().get(row or 0, {}).get("id #"):
                things[number] = _Thing(row, values)
    elif name == "DECORATE":
        text = re.sub(rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)", b" ", script.data.lower())
        for actor in re.split(rb"(?m)^[ \t]*actor\b", text.removeprefix(BOM))[1:]:
            if heading := re.match(rb"[^{\n]*?[ \t](\d{1,5})\b", actor):
                words = re.findall(rb"\w+|\S", actor)
                things[int(heading[1])] = _Thing(words[0], words)
    return things


def listed_sky(line: ListedLevel, files: Files) -> str | None:
    if file := files.get((line.slot, "sky")):
        return next(each.name for each in file.resources if kind_of(each) == "textures")
    return name_from_stem(line.sky.text) if line.sky else None


def with_scripts_read(layer: Layer, draft: Draft) -> Layer:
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
    old_names = {row.new: row.old for row in layer.renamed}
    taken = [
        each
        for each in lumps
        if patterns.match(kind_of(each), each.name)
        or patterns.match(kind_of(each), old_names.get(each.name, each.name))
    ]
    report_misses(patterns, "take", {each.name for each in lumps}, draft.error)
    if line.remap:  # its art has been converted from these
        taken = [each for each in taken if each.name not in ("PLAYPAL", "COLORMAP")]
    return [each for each in taken if not is_umapinfo(each)]


def tied_to_slot(layer: Layer, slot: str, facts: Level, draft: Draft) -> Entry:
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


def cut_to(
    layer: Layer, roots: Sequence[Resource], shared: Draft, named: Iterable[Reference] = ()
) -> Layer:
    """The layer with only these maps, rows and other resources, and what they and `named` reach."""
    scope = Scope(layer, shared)
    wanted = [*named, *(each for level in layer.levels.values() for each in level.references())]
    for root in roots:
        if root.members:
            wanted.append(Reference("wall", sky_of(layer.levels, root.name, shared) or ""))
        if root.members or (script_name(root) and SCRIPTS[script_name(root)].draws):
            wanted += scope.references(root)
        else:
            wanted += [each for each in scope.references(root) if each.grade == "exact"]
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


def left_out(whole: Layer, cuts: Sequence[Layer], slots: Set[str], shared: Draft) -> list[Resource]:
    """Only what would change the game is worth a warning. The report has the unused art too."""
    stays: set[Key] = set()
    for cut in cuts:
        assert cut.entry
        brought = [cut.entry.song, cut.entry.title_patch, *cut.resources]
        stays.update((x.space, x.name) for x in brought if x and not script_name(x))
        stays.update(cut.entry.public, (("sprites", row.old) for row in cut.renamed))
    scripts = {script_name(each) for cut in cuts for each in cut.resources}
    saved = {*whole.of("maps"), *slots}
    tied = {name for slot in saved for name in slot_lumps(slot, shared.game).values()}
    lost = []
    for each in whole.resources:
        key, held = (each.space, each.name), shared.find(each.space, each.name)
        if key in stays or (each.name in TABLES and each.space == LOOSE):
            continue
        if (held and same(held, each)) or is_original(each, shared):
            continue
        if script_name(each) and not _says_more(
            each, slots if _is_taken(each, scripts) else set(), whole
        ):
            continue
        shared.drop(
            each, f"{listed(sorted(x for cut in cuts for x in cut.levels))} does not need it"
        )
        is_art = is_scenery(each) or each.kind in ("maps", "colormaps") or each.range == HIRES
        if not is_art and each.name not in tied and each.data:
            lost.append(each)
    return lost


def warn_of_left_out(
    lost: Sequence[Resource], subject: str, where: Origin, fix: str, draft: Draft
) -> None:
    kinds = grouped(("songs" if is_song(each) else each.kind, each.name) for each in lost)
    groups = (f"{kind} {some(dict.fromkeys(names), shown=12)}" for kind, names in kinds.items())
    what = f"{subject}: {'; '.join(groups)}"
    why = "it brings only its map and what that needs, so that it changes no other map"
    names = [each.name for each in lost]
    draft.diagnostics.append(warning(rules.LEFT_OUT, what, where, why=why, fix=fix, subjects=names))


def _is_taken(script: Resource, names: Set[str]) -> bool:
    """What two of them say of a map comes as its facts."""
    return script_name(script) in (*names, "UMAPINFO", "DEHACKED")


def _says_more(script: Resource, slots: Set[str], layer: Layer) -> bool:
    """Whether it has anything but these maps' rows, and what it says of flats and textures."""
    if is_umapinfo(script):
        return not layer.levels.keys() <= slots
    sections = sections_of(script)
    return not sections or any(x.slot not in (*slots, ALL_MAPS) and not x.about for x in sections)
