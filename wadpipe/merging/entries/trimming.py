"""Cut an entry down to its map, what that map needs, and what `take` asks for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import name_from_stem
from wadpipe.formats.scripts.dehacked_edits import Row, decode_rows
from wadpipe.formats.scripts.umapinfo import Umapinfo
from wadpipe.merging.animations import seen_by
from wadpipe.merging.belongings import can_split, has_other_rows, named_by, named_in_rows, only_rows
from wadpipe.merging.draft import Draft, Key, Layer
from wadpipe.merging.entries.choosing import chosen_map
from wadpipe.merging.equality import same
from wadpipe.merging.inheriting import is_original
from wadpipe.merging.levels import complete_maps
from wadpipe.merging.renaming import edit_umapinfo, umapinfo_of
from wadpipe.merging.requests import report_misses, with_private_patches
from wadpipe.merging.tables import open_tables, read_lump
from wadpipe.model.diagnostic import warning
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import Mod, with_partners
from wadpipe.model.recipe import Level
from wadpipe.model.resource import (
    LOOSE,
    TEXTURE_IMAGES,
    Resource,
    is_song,
    kind_of,
    patches_of,
    plain_kind,
    script_of,
)
from wadpipe.model.wording import some
from wadpipe.sources.selection import Patterns

_SCENERY = ("patches", "colormaps", *SURFACES)
_SURFACE_SCRIPTS = ("ANIMDEFS", "TEXTURES")


class Entry(Struct, frozen=True):
    level: Level
    layer: Layer  # without the song and the title patch that it had by its slot alone
    saved_as: str
    named: set[Key]  # what its map and its rows ask for
    song: Resource | None
    title_patch: Resource | None
    title: str  # these two are from its DEHACKED
    par: int | None
    has_sky: bool  # `sky` names one of its own textures
    rows: Umapinfo = {}  # once it is placed


class Trimmer:
    def __init__(
        self, sources: Sequence[Layer], parts: Sequence[Layer], shared: Mod, mod: Draft
    ) -> None:
        self._sources, self._shared, self._mod = sources, shared, mod
        self._sprites = {k: x for each in sources for k, x in each.of("sprites").items()}
        self._uses = Counter(each.name for each in parts)
        self._opened: dict[str, Layer] = {}

    def trim(self, level: Level, given: Layer) -> Entry:
        mod, whole = self._mod, self._open(given)
        slot = chosen_map(level, whole).name
        taken = _taken(level, whole, mod)
        layer = only_rows(whole, slot)
        patch = _patch_rows(layer)
        sky = _own_sky(level, layer)
        layer = _with_rows_overridden(layer, slot, level, sky)
        song, title_patch = _slot_lumps(level, layer, slot, patch, mod)
        rows = [x for x in layer.resources if can_split(x) and x.name != "DEHACKED"]
        named = _named(layer, slot, rows, mod)
        taken += [x for x in _surface_scripts(whole, named, mod) if x not in taken]
        needed = self._with_needs(whole, named | _wanted_by(taken))
        taken = [x for x in taken if kind_of(x) not in _SCENERY]
        held = {(x.space, x.name) for x in taken}
        needed -= held | {(LOOSE, name) for name in TABLES}
        kept = [x for x in whole.resources if (x.space, x.name) in needed and not x.members]
        kept += [x for x in rows if (x.space, x.name) not in held]
        lent = [
            x for x in kept if x.kind in ("sprites", "graphics") and (LOOSE, x.name) not in named
        ]
        level_map = whole.of("maps")[slot]
        self._leave_out(level, whole, slot, [level_map, song, title_patch, *kept, *taken])
        layer = structs.replace(
            whole,
            resources=[level_map, *(x for x in kept if x not in lent), *taken],
            rows=[x for x in whole.rows if all((x.surface, end) in needed for end in x.ends)],
            starts_table=False,
        )
        layer = with_private_patches(complete_maps(layer, [], mod, ())[0], lent, mod)
        title, par = _title_and_par(patch)
        return Entry(level, layer, slot, named - held, song, title_patch, title, par, bool(sky))

    def _open(self, given: Layer) -> Layer:
        """Several levels may come from one file, which is opened once."""
        layer = self._opened.pop(given.name, None) or open_tables(given, self._mod, self._sources)
        self._uses[given.name] -= 1
        if self._uses[given.name]:
            self._opened[given.name] = layer
        return layer

    def _with_needs(self, layer: Layer, wanted: set[Key]) -> set[Key]:
        """Animations and switches come whole, and textures bring their patches."""
        seen, needed = seen_by(layer, self._shared.animations), set(wanted)
        if self._mod.target.mixes_surfaces:
            names = {name for space, name in wanted if space in SURFACES}
            needed |= {(space, name) for space in (*SURFACES, TEXTURE_IMAGES) for name in names}
        for surface in SURFACES:
            own = [name for space, name in needed if space == surface]
            needed |= {(surface, name) for name in with_partners(own, seen.groups(surface))}
        for name in [name for space, name in needed if space == "textures"]:
            if texture := layer.of("textures").get(name) or self._shared.find("textures", name):
                needed |= {(space, x) for x in patches_of(texture) for space in (LOOSE, "sprites")}
        return needed

    def _leave_out(
        self, level: Level, layer: Layer, slot: str, kept: Iterable[Resource | None]
    ) -> None:
        """Only what would change the game is worth a warning. The report has the unused art too."""
        mod, stays = self._mod, set(map(id, kept))
        others = {
            x
            for name in layer.of("maps")
            for x in (mod.game.song(name), mod.game.title_patch(name))
        }
        lost = []
        for each in layer.resources:
            if id(each) in stays or (each.name in TABLES and each.space == LOOSE):
                continue
            held = mod.find(each.space, each.name)
            held = self._sprites.get(each.name, held) if each.kind == "sprites" else held
            if (held and same(held, each)) or is_original(each, mod):
                continue
            if can_split(each) and not has_other_rows(each, slot):
                continue
            mod.drop(each, f"{level.slot} does not need it")
            if kind_of(each) not in ("maps", *_SCENERY) and each.name not in others and each.data:
                lost.append(each)
        if lost and level.wad:
            kinds = grouped(("songs" if is_song(x) else x.kind, x.name) for x in lost)
            groups = (
                f"{kind} {some(dict.fromkeys(names), shown=12)}" for kind, names in kinds.items()
            )
            what = f"{level.slot} leaves out of {level.wad.text}: {'; '.join(groups)}"
            why = (
                "an entry brings only its map and what that needs, so that it changes no other map"
            )
            fix = f"if the project should have one, add it as in `take: [{lost[0].name}]`"
            subjects = [each.name for each in lost]
            mod.diagnostics.append(
                warning("left-out", what, level.wad.origin, why=why, fix=fix, subjects=subjects)
            )


def _named(layer: Layer, slot: str, rows: Sequence[Resource], mod: Draft) -> set[Key]:
    """All that the map asks for, but for what it has by its slot alone and is given another way."""
    game, level = mod.game, layer.of("maps")[slot]
    tied = [(LOOSE, game.song(slot)), (LOOSE, game.title_patch(slot))]
    if "skytexture" in umapinfo_of(layer).get(slot, {}):
        tied.append(("textures", game.sky(slot)))
    asked = {key for each in rows for key in named_in_rows(each)}
    asked |= {("textures", name) for name in map_names(level.members)["textures"]}
    named = ((space, x) for space, names in named_by(layer, slot, mod).items() for x in names)
    return {key for key in named if key in asked or key not in tied}


def _taken(level: Level, layer: Layer, mod: Draft) -> list[Resource]:
    if not level.take:
        return []
    patterns = Patterns(level.take)
    taken = [
        each
        for each in layer.resources
        if not each.members
        and True in [patterns.match(x, each.name) for x in {kind_of(each), plain_kind(each)}]
    ]
    report_misses(patterns, "take", {x.name for x in layer.resources if not x.members}, mod.error)
    return taken


def _wanted_by(taken: Sequence[Resource]) -> set[Key]:
    wanted = {(each.space, each.name) for each in taken}
    for each in taken:
        if (script := script_of(each)).draws and script.names:
            spaces = (*SURFACES, TEXTURE_IMAGES, LOOSE)
            wanted |= {(space, word) for word in script.names(each.data) for space in spaces}
    return wanted


def _surface_scripts(layer: Layer, named: set[Key], mod: Draft) -> list[Resource]:
    """ZDoom's scripts that define or animate a surface of the map."""
    used = {name for space, name in named if space in SURFACES}
    scripts = (
        x for x in layer.resources if x.name in _SURFACE_SCRIPTS and mod.target.actor_scripts
    )
    return [
        x for x in scripts if (find := script_of(x).names) and not used.isdisjoint(find(x.data))
    ]


def _own_sky(level: Level, layer: Layer) -> str | None:
    name = name_from_stem(level.sky.text) if level.sky else ""
    return name if name in layer.of("textures") or name in layer.of(TEXTURE_IMAGES) else None


def _with_rows_overridden(layer: Layer, slot: str, level: Level, sky: str | None) -> Layer:
    """What the level replaces is not needed. Its sky is named, so that a rename can follow it."""
    rows = umapinfo_of(layer)
    if level.music:
        rows.get(slot, {}).pop("music", None)
    if level.sky:
        rows.setdefault(slot, {})["skytexture"] = [f'"{sky or "-"}"']
    return edit_umapinfo(layer, rows)


def _patch_rows(layer: Layer) -> list[Row]:
    patches = (x for x in layer.resources if x.name == "DEHACKED" and x.space == LOOSE)
    return [row for each in patches for row in read_lump(each, decode_rows).rows]


def _slot_lumps(
    level: Level, layer: Layer, slot: str, patch: Sequence[Row], mod: Draft
) -> tuple[Resource | None, Resource | None]:
    """The song and the title patch that the map has without UMAPINFO's saying so."""

    def own(name: str | None) -> Resource | None:
        found = layer.of(LOOSE).get(name or "")
        return found if found and found.data and not is_original(found, mod) else None

    row = umapinfo_of(layer).get(slot, {})
    songs = [mod.game.song(slot), *(f"D_{x.field.value.upper()}" for x in patch if x.is_song)]
    song = None if level.music or "music" in row else own(songs[-1])
    if level.music and (asked := layer.of(LOOSE).get(name_from_stem(level.music.text))):
        song = asked if is_song(asked) else None
    return song, None if "levelpic" in row else own(mod.game.title_patch(slot))


def _title_and_par(patch: Sequence[Row]) -> tuple[str, int | None]:
    titles = [x.field.string for x in patch if x.kind != "[pars]" and not x.is_song]
    pars = [x.field.number for x in patch if x.kind == "[pars]"]
    title = re.sub(
        r"(?i)^\s*(level ?\d+|MAP\d+|E\dM\d|\d+)\s*[:.-]", "", titles[-1] if titles else ""
    )
    return " ".join(title.split()), pars[-1] if pars else None
