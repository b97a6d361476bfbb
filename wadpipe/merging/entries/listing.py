"""Apply `levels` to a mod whose sources are in place.

1. Cut each entry down to its map and what that needs (trimming.py).
2. Give new names to whatever of that the mod has with other content, move the map, and place it.
3. Write each level's song, sky, title and exits, over what the sources and the entry said.
"""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.formats.scripts.umapinfo import WAYS_OUT, encode_umapinfo, name_in
from wadpipe.merging.animations import settle_runs
from wadpipe.merging.belongings import split_rows
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.entries.built_ins import settle_built_ins
from wadpipe.merging.entries.chain import write_exits
from wadpipe.merging.entries.choosing import Files, has_map, is_playable, sky_of
from wadpipe.merging.entries.names import write_titles
from wadpipe.merging.entries.songs import write_songs
from wadpipe.merging.entries.trimming import Entry, Trimmer
from wadpipe.merging.entries.zdoom import repeat_in_mapinfo
from wadpipe.merging.equality import same
from wadpipe.merging.inheriting import own_work
from wadpipe.merging.isolation.built_ins import Placed
from wadpipe.merging.isolation.naming import Namer, is_misread
from wadpipe.merging.isolation.patches import keep_patches_private
from wadpipe.merging.isolation.surfaces import separate_surfaces
from wadpipe.merging.levels import move_maps
from wadpipe.merging.placing import place, place_rows
from wadpipe.merging.renaming import merged_umapinfo, rename_layer, umapinfo_of
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Level, Recipe
from wadpipe.model.resource import LOOSE, Resource, kind_of, named


def apply_levels(
    recipe: Recipe, sources: Sequence[Layer], parts: Sequence[Layer], mod: Draft
) -> list[Layer]:
    """`parts` are the files that the levels name. Returns what is left to place: taken sprites."""
    files = {each.part: each for each in parts}
    levels = [each for each in recipe.levels if is_playable(each, mod)]
    settle_runs(mod)
    shared = mod.surfaces_so_far()
    trimmer = Trimmer(sources, parts, shared, mod)
    entries: dict[str, Entry] = {}
    placed: dict[str, Placed] = {}
    failures: list[Diagnostic] = []
    for level in levels:
        if sky := files.get((level.slot, "sky")):
            place(sky, sky.resources, mod)
        try:
            if layer := files.get((level.slot, "wad")):
                entries[level.slot] = _bring(trimmer.trim(level, layer), shared, mod, placed)
        except WadpipeError as failure:
            failures += failure.diagnostics
    if failures:
        raise WadpipeError(*failures)
    if not recipe.for_editor:  # a mapper's own MAP01 must not get an entry's sky or boss actions
        levels = [each for each in levels if has_map(each, mod)]
        _write_rows(levels, entries, files, mod, Origin(recipe.file))
        repeat_in_mapinfo(levels, mod)
        settle_built_ins(placed, mod)
    return [each.layer for each in entries.values()]


def _bring(entry: Entry, shared: Mod, mod: Draft, placed: dict[str, Placed]) -> Entry:
    layer, slot = entry.layer, entry.level.slot
    layer = keep_patches_private(own_work(layer, mod, shared.animations), mod, shared)
    if not layer.of("maps"):  # a copy of the IWAD's, which is still the map that is asked for
        layer = layer.plus([entry.layer.of("maps")[entry.saved_as]])
    earlier = len(mod.report.renamed)
    layer, _ = separate_surfaces(layer, mod, shared)
    renamed = mod.report.renamed[earlier:]
    layer = _with_private_lumps(layer, entry, mod)
    if entry.saved_as != slot:
        layer = move_maps(layer, {entry.saved_as: slot}, mod, "`levels` puts it there")
    # The list says where it leads, whatever its old slot did.
    rows = {
        k: {key: v for key, v in x.items() if key not in WAYS_OUT}
        for k, x in umapinfo_of(layer).items()
    }
    resources = [x for x in layer.resources if x.name != "UMAPINFO" or x.space != LOOSE]
    layer = structs.replace(layer, resources=resources)
    place(layer, resources, mod)
    place_rows(layer, mod)
    settle_runs(mod)
    placed[slot] = Placed(layer, renamed)
    return structs.replace(entry, layer=layer, rows=rows)


def _with_private_lumps(layer: Layer, entry: Entry, mod: Draft) -> Layer:
    """The songs, pictures and tables that its rows and lines name."""
    namer = Namer(layer, mod)
    renames: dict[str, dict[str, str]] = {}
    for each in layer.resources:
        if (each.space, each.name) in entry.named and kind_of(each) not in ("patches", *SURFACES):
            held = mod.find(each.space, each.name)
            is_known = each.space == LOOSE and _is_found_by_name(each, mod)
            if is_known or is_misread(each, mod) or (held and not same(held, each)):
                renames.setdefault(each.space, {})[each.name] = namer.name(each, each.data)
    return rename_layer(layer, renames, mod, "other maps use that name for something else")


def _is_found_by_name(lump: Resource, mod: Draft) -> bool:
    """Whether the engine would use it for other maps, though the IWAD may have none."""
    game = mod.game
    return lump.name in ENGINE_DATA or any(
        lump.name in (game.song(slot), game.title_patch(slot)) for slot in game.songs
    )


def _write_rows(
    levels: Sequence[Level],
    entries: dict[str, Entry],
    files: Files,
    mod: Draft,
    origin: Origin,
) -> None:
    given = mod.own(LOOSE).get("UMAPINFO")
    rows = merged_umapinfo(mod)
    mod.completed_slots.update(each.slot for each in levels)
    for slot, row in (pair for each in entries.values() for pair in each.rows.items()):
        rows[slot] = rows.get(slot, {}) | row
    for level in levels:
        row = rows.setdefault(level.slot, {})
        entry = entries.get(level.slot)
        if not (entry and entry.has_sky) and (sky := sky_of(level, files, mod)):
            row["skytexture"] = [f'"{sky}"']
        sky = name_in(row, "skytexture")
        if sky and (level.sky or (entry and sky not in mod.game.sky_textures)):
            row["skytexture"] = [f'"{_as_own_sky(sky, level.slot, mod)}"']
    write_songs(levels, entries, files, rows, mod)
    write_titles(levels, entries, rows, mod)
    write_exits(levels, rows, mod)
    lump = Resource("lumps", "UMAPINFO", encode_umapinfo(rows), given.origin if given else origin)
    mod.own(LOOSE)["UMAPINFO"] = lump


def _as_own_sky(name: str, slot: str, mod: Draft) -> str:
    """Below Boom it may take the name of its slot's sky, so another slot's is copied first."""
    texture = mod.find("textures", name)
    if mod.target.umapinfo or not texture or name == mod.game.sky(slot):
        return name
    if name in mod.game.sky_textures:
        name = fresh_name(name, b"", lambda x: x in mod.own_skies or not mod.find("textures", x))
        mod.own("textures")[name] = named(texture, name)
    mod.own_skies.add(name)
    return name


def make_way(layer: Layer, levels: Sequence[Level], mod: Draft) -> Layer:
    """A source without the maps whose slots entries take, and without what belongs to those."""
    mod.listed_slots.update(each.slot for each in levels if each.wad)
    for level in levels:
        if not (level.wad and (old := layer.of("maps").get(level.slot))):
            continue
        slot, game = level.slot, mod.game
        if not layer.packed or not (x := mod.original("maps").get(slot)) or not same(x, old):
            what = f"{level.wad.text} takes the place of this {slot}"
            why = "`levels` applies after the sources"
            fix = f"`exclude` {slot} from this source, or `rename` it to a free slot"
            mod.warning("left-out", what, old.where, why=why, fix=fix)
        playing = {game.song(other) for other in layer.of("maps") if other != slot}
        lumps = {game.title_patch(slot), *({game.song(slot)} - playing)}
        gone = {("maps", slot), *((LOOSE, name) for name in lumps)}
        why = "an entry has that slot"
        rest: list[Resource] = []
        for each in layer.resources:
            if (each.space, each.name) in gone:
                mod.drop(each, why)
            else:
                rest += filter(None, split_rows(each, [slot])[1:])
        layer = structs.replace(layer, resources=rest)
    return layer
