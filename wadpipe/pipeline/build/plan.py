"""The first half of a build: what the recipe asks for, and which files must be converted."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

from msgspec import Struct, structs

from wadpipe.engine.games import Game
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.pictures import Role, needs_offset
from wadpipe.engine.sprites import WEAPON_PREFIXES, may_be_mirrored, sprite_halves
from wadpipe.engine.targets import TARGETS, VANILLA, ZDOOM, Target
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.sniff import picture_header
from wadpipe.formats.wad import Lump
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Origin,
    WadpipeError,
    error,
    gives_up,
    has_errors,
    warning,
)
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Offset, Original, OriginalWall, Spec
from wadpipe.model.recipe import PathRef, Recipe, Source, Word
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.build.jobs import Job, program_version
from wadpipe.pipeline.build.palette import add_tables, choose_palette
from wadpipe.pipeline.build.roles import Roles
from wadpipe.sources.base import game_of, load_base
from wadpipe.sources.folders import listed_paths, path_of, spoken_for
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item
from wadpipe.sources.paths import is_litter
from wadpipe.sources.planning import Output, SourcePlan, SourceReader, share_options
from wadpipe.sources.project import overlay
from wadpipe.sources.several import each_file, resources_name, with_selections
from wadpipe.sources.strays import Stray, untaken


class BuildPlan(Struct, frozen=True):
    """It does not depend on what is in the files to convert, so it outlasts a brush stroke."""

    recipe: Recipe  # with the flags applied
    output: str
    base: Archive | None
    sources: Sequence[SourcePlan]
    palette: bytes
    jobs: Mapping[Item, Job]
    diagnostics: Sequence[Diagnostic]


def plan_build(
    recipe: Recipe, flags: Flags, inputs: Inputs, problems: Sequence[Diagnostic] = ()
) -> BuildPlan:
    """What is wrong is collected, and the rest planned, so that one run reports every error."""
    recipe = _with_flags(recipe, flags)
    output = path_of(recipe.output, inputs) if recipe.output else ""
    if is_pk3(output) and not recipe.target:
        recipe = structs.replace(recipe, target=ZDOOM)
    found = [*problems, *_contradictions(recipe, output)]
    base, palette = None, DOOM_PALETTE
    try:
        base = _load_base(recipe, inputs)
    except WadpipeError as failure:
        found += failure.diagnostics
    strays, taken = list[Stray](), [output]
    recipe = structs.replace(
        recipe, sources=tuple(each_file(recipe, output, inputs, found, strays))
    )
    into = Output(
        recipe.target or VANILLA,
        is_pk3(output),
        partial(_project_files, recipe, output, base, inputs),
        spoken_for(recipe.sources, inputs),
    )
    assumed = game_of(base, recipe, ())
    plans, readers = _read_sources(recipe, flags, base, inputs, assumed, into)
    game = game_of(base, recipe, (x.name for plan in plans for x in plan.entries))
    if game is not assumed:
        plans, readers = _read_sources(recipe, flags, base, inputs, game, into)
    if recipe.levels:
        from wadpipe.sources.entries import plan_levels

        plans += plan_levels(recipe, base, inputs, game, readers, found)
    for reader in readers:
        found += map(_for_entry, reader.problems) if into.keeps_paths else reader.problems
        strays += reader.strays
        taken += reader.files
        if has_errors(reader.problems) and gives_up(found, recipe.file):
            break
    if any(plan.source.folder or plan.source.acs for plan in plans):
        from wadpipe.sources.acs import add_libraries

        found += add_libraries(plans, base, inputs, output)
    try:
        palette = choose_palette(recipe, plans, base, inputs)
        add_tables(recipe, plans, base, game)
    except WadpipeError as failure:
        found += failure.diagnostics
    if strays:
        found += untaken(strays, [*taken, *inputs.record.files, *_handed_out(recipe)])
    target = recipe.target or VANILLA
    if game.family != "doom":
        from wadpipe.sources.songs import place_songs

        found += place_songs(plans, base, target, game)
    originals, roles = _Originals(base), Roles(game, plans)
    jobs = {
        entry: _job(entry, plan.source, target, game, originals, roles.of(entry))
        for plan in plans
        for entry in plan.entries
        if isinstance(entry, Item) and entry.importer and entry.importer.function
    }
    return BuildPlan(recipe, output, base, plans, palette, jobs, found)


def _read_sources(
    recipe: Recipe,
    flags: Flags,
    base: Archive | None,
    inputs: Inputs,
    game: Game,
    into: Output,
) -> tuple[list[SourcePlan], list[SourceReader]]:
    only = [Word(kind, Origin("--only")) for kind in flags.only]
    plans, readers, problems = [], [], []
    for source, selection in with_selections(recipe.sources, only):
        readers.append(reader := SourceReader(source, selection, base, inputs, game, into))
        plans.append(reader.plan())
        problems += reader.problems
        if has_errors(reader.problems) and gives_up(problems, recipe.file):
            break
    # The files of one list or glob have one selection.
    pairs = zip(plans, readers, strict=True)
    for group in grouped((id(plan.selection), reader) for plan, reader in pairs).values():
        if len(group) > 1:
            share_options(group)
    return plans, readers


def _project_files(recipe: Recipe, output: str, base: Archive | None, inputs: Inputs) -> list[str]:
    from wadpipe.pipeline.build.pk3 import project_files

    return project_files(recipe, output, base, inputs)


def _for_entry(found: Diagnostic) -> Diagnostic:
    """In a PK3, only an entry of `levels` loses its paths. That is fatal if its map names one."""
    if found.rule != rules.NEEDS_PK3.name:
        return found
    fix = "list the entry's PK3 under `sources` too, with `only` for those files"
    if found.where.lower().endswith(".wad"):
        return found.with_fix(f"{fix}, and `allow: [needs-pk3]`")
    why = "an entry of `levels` brings only what its map needs"
    return warning(rules.LEFT_OUT, found.what, found.where, why=why, fix=fix)


def _handed_out(recipe: Recipe) -> Iterator[str]:
    for ref in (*((recipe.release and recipe.release.files) or ()), *(recipe.demos or ())):
        with suppress(WadpipeError):  # `release` or `test` reports it
            yield from listed_paths(ref, Inputs(), is_litter)


def _with_flags(recipe: Recipe, flags: Flags) -> Recipe:
    def path(text: str | None, flag: str) -> PathRef | None:
        return None if text is None else PathRef(text, "", Origin(flag))

    prune = False if flags.resources else flags.prune
    if flags.resources and (ref := recipe.output):
        recipe = structs.replace(recipe, output=structs.replace(ref, text=resources_name(ref.text)))
    wants_maps = not flags.only or "maps" in map(KIND_FOLDERS.get, flags.only)
    given = Recipe(
        recipe.file,
        folder=recipe.folder,
        sources=tuple(structs.replace(x, prune=None) for x in recipe.sources)
        if prune is not None
        else recipe.sources,
        output=path(flags.output, "-o"),
        iwad=path(flags.iwad, "--iwad"),
        target=TARGETS[flags.target] if flags.target else None,
        type=flags.type,
        ranges=flags.ranges,
        conflicts=flags.conflicts,
        prune=prune,
        levels=recipe.levels if wants_maps else (),
        for_editor=flags.resources,
        repair=flags.repair,
        compress=flags.compress,
        allow=(*(recipe.allow or ()), *(Word(rule, Origin("--allow")) for rule in flags.allow)),
    )
    return overlay(recipe, given)


def _load_base(recipe: Recipe, inputs: Inputs) -> Archive | None:
    if not (ref := recipe.iwad):
        return None
    beside = ref.folder
    # A bare name on the command line means the file here if there is one, else as in the recipe.
    is_bare = os.path.basename(ref.text.replace("\\", "/")) == ref.text
    if not ref.origin.line and is_bare and not inputs.scan("", ref.text):
        beside = recipe.folder
    return load_base(ref.text, beside, inputs, ref.origin)


def _contradictions(recipe: Recipe, output: str) -> Iterator[Diagnostic]:
    if recipe.type == "iwad" and recipe.ranges == "partial":
        why = "an IWAD has no other file to complete its sprites and flats"
        what = "an IWAD cannot have partial ranges"
        yield error(rules.BAD_RECIPE, what, recipe.file, why=why, fix="remove `ranges`, or `type`")
    if recipe.compress and is_pk3(output):
        what, why = "`compress` does nothing to a PK3", "its files are compressed already"
        yield warning(rules.UNUSED_OPTION, what, recipe.file, why=why, fix="remove `compress`")
    if (ref := recipe.output) and ref.text.replace("\\", "/").rpartition("/")[2] in ("", ".", ".."):
        what, why = f"the output `{ref.text}` is a folder", "one recipe makes one file"
        yield error(rules.BAD_RECIPE, what, ref.origin, why=why, fix="add a name that ends in .wad")
    elif not output.lower().endswith("wad") and not is_pk3(output):
        what = "the output's name does not end in .wad or .pk3"
        why = "it is a WAD all the same, and vanilla loads a file with any other ending as one lump"
        yield warning(rules.OUTPUT_NAME, what, output, why=why, fix="rename it")


class _Originals:
    """Finds the game's picture that a file replaces."""

    def __init__(self, base: Archive | None) -> None:
        self.base = base
        resources = base.resources if base else ()
        self._lumps = {(x.kind == "sprites", x.name): x.data for x in resources}

    def find(self, name: str, is_sprite: bool) -> Original | None:
        is_mirrored = False
        if is_sprite and (True, name) not in self._lumps:
            name, is_mirrored = self._same_view(name)
        lump = self._lumps.get((is_sprite, name), b"")
        header = picture_header(lump)
        return Original(name, lump, header, is_mirrored) if header else None

    def find_wall(self, name: str) -> OriginalWall | None:
        if not self.base or name not in self.base.textures.numbers:
            return None
        texture = self.base.textures.textures[self.base.textures.numbers[name]]
        patches = [self._lumps.get((False, each.patch), b"") for each in texture.patches]
        return OriginalWall(texture, patches)

    def _same_view(self, name: str) -> tuple[str, bool]:
        """The lump that shows this frame from the same angle, or failing that from the front."""
        for frame, rotation in sprite_halves(name)[:1]:
            for angle in (rotation, "0", "1"):
                if view := self._views.get(name[:4] + frame + angle):
                    return view
        return "", False

    @cached_property
    def _views(self) -> dict[str, tuple[str, bool]]:
        views = {}
        for is_sprite, name in self._lumps:
            if is_sprite:
                for half, (frame, rotation) in enumerate(sprite_halves(name)):
                    views[name[:4] + frame + rotation] = name, half == 1
        return views


def _fallback(item: Item, role: Role, deutex: bool) -> Offset:
    if deutex:
        return "monster" if item.kind in ("sprites", "patches") else (0, 0)
    if item.kind != "sprites":
        return 0, 0
    if item.name[:4] in WEAPON_PREFIXES:
        return "weapon"
    return "projectile" if role == "flying" else "monster"


def _job(
    item: Item, source: Source, target: Target, game: Game, originals: _Originals, role: Role
) -> Job:
    assert item.importer
    options, deutex = item.options, source.deutex
    replaces = None
    if not deutex and "offset" in item.importer.options:
        replaces = originals.find(item.name, item.kind == "sprites")
    # Heretic draws its 200-row skies straight from the first post.
    is_sky = game.whole_skies and item.name in game.sky_textures
    if is_sky and options.split is None and not (item.path and target.image_files):
        options = structs.replace(options, split=False)
    task = item.importer.name
    # The ZDoom family draws a picture there too.
    if task == "graphic" and game.is_raw(item.name) and not target.image_files:
        task = "screen"
    spec = Spec(
        task,
        target,
        options,
        game,
        replaces,
        _fallback(item, role, deutex),
        deutex,
        role,
        wall=originals.find_wall(item.name) if task == "texture" and not deutex else None,
        misses_iwad=not originals.base and not deutex and needs_offset(item.name, task == "sprite"),
        may_be_mirrored=bool(options.trim) and task == "sprite" and may_be_mirrored(item.name),
        drawn_for=item.drawn_for,
        is_archived=source.wad is not None,
    )
    program = item.importer.program
    files = item.files or (() if item.data is None else (Lump("", item.data),))
    path, version = "" if files else item.origin.file, program and program_version(program)
    return Job(spec, path, files, version, item.cell)
