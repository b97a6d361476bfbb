"""Open up the lumps that are tables or scripts: their rows and definitions are what gets linked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from msgspec import structs

from wadpipe.engine.complevels import complvl_word
from wadpipe.engine.lumps import NULL_TEXTURES, TABLES
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.animated import Animation, Switch, decode_animated, decode_switches
from wadpipe.formats.errors import FormatError, ScriptError
from wadpipe.formats.pk3.paths import path_key, split_filter
from wadpipe.formats.scripts.language import About, Section
from wadpipe.formats.scripts.table import SCRIPTS, reading
from wadpipe.formats.scripts.tokens import refuse_large, tokenise
from wadpipe.formats.textures import TEXTURE_LUMPS, Placement, Texture, decode_pnames
from wadpipe.linking.animations import by_number
from wadpipe.linking.draft import (
    Draft,
    DraftAnimations,
    Layer,
    Row,
    Tie,
    defined_space,
    key_of,
    keyed,
)
from wadpipe.linking.references import script_name, with_scripts_marked
from wadpipe.loaded.animations import Numbering, built_in, built_in_switches, find_runs
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.textures import TextureTables
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, unreadable
from wadpipe.model.grouping import grouped
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource, place_of_line
from wadpipe.sources.base import game_of

T = TypeVar("T")


def open_base(base: Archive | None, recipe: Recipe, layers: Sequence[Layer] = ()) -> Draft:
    """An empty draft over the base game."""
    game = game_of(base, recipe, (x.name for layer in layers for x in layer.resources))
    iwad = base.directory.file if base else None
    target, stock = recipe.target or VANILLA, DraftAnimations()
    draft = Draft(target, game, iwad, recipe.type == "iwad", {}, {}, stock, stock, set(), set())
    layer = _with_tables(Layer(iwad or "", base.resources if base else ()), draft, [])
    draft.report.dropped.clear()
    draft.base.update(keyed(layer.resources))
    usual = built_in(game)
    if "ANIMDEFS" in game.text_lumps:
        usual = _hexens_animations([x for each in (layer, *layers) for x in each.resources])
    cycles = [row for row in layer.rows if isinstance(row, Animation)]
    stock.cycles.update({key_of(row): row for row in cycles or usual})
    stock.add([row for row in layer.rows if isinstance(row, Switch)] or built_in_switches(game))
    stock.runs.update({key_of(x): run for x, run in usual.items() if key_of(x) in stock.cycles})
    stock.runs.update(find_runs(layer.resources, stock.cycles))
    last_wins = any(word.text == rules.UNRENAMABLE.name for word in recipe.allow or ())
    said = [
        x.data for each in layers if not each.part for x in each.resources if x.name == "COMPLVL"
    ]
    complevel = recipe.complevel or (complvl_word(said[-1]) if said else None) or target.complevel
    return structs.replace(
        draft,
        animations=stock.copy(),
        policy=recipe.conflicts,
        last_wins=last_wins,
        complevel=complevel,
    )


def _hexens_animations(resources: Sequence[Resource]) -> dict[Animation, tuple[str, ...]]:
    """Its program has none of its own, and plays those of the last ANIMDEFS."""
    scripts = [x for x in resources if x.name == "ANIMDEFS" and x.space == LOOSE]
    if not scripts:
        return {}
    places = Places(resources, renumbers=False)
    runs = {}
    for section in read_lump(scripts[-1], SCRIPTS["ANIMDEFS"].language.sections):
        if section.about and len(run := places.frames(section.about)) > 1:
            runs[Animation(section.about.surface, run[0], run[-1])] = run
    return runs


def open_layers(given: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A file that gives several levels is opened once."""
    opened: dict[int, Layer] = {}
    layers: list[Layer] = []
    failures: list[Diagnostic] = []
    for at, layer in enumerate(given):
        if id(layer.resources) not in opened:
            try:
                opened[id(layer.resources)] = _open_wanted(layer, draft, given[:at])
            except WadpipeError as failure:
                failures += failure.diagnostics
                opened[id(layer.resources)] = layer
        like = opened[id(layer.resources)]
        found = {"resources": like.resources, "rows": like.rows, "starts_table": like.starts_table}
        layers.append(structs.replace(layer, **found))
    if failures:
        raise WadpipeError(*failures)
    return layers


def _open_wanted(layer: Layer, draft: Draft, earlier: Sequence[Layer]) -> Layer:
    """A lump that `exclude` names may be damaged. A sound one is opened: others may need it."""
    try:
        return open_layer(layer, draft, earlier)
    except WadpipeError:
        if not layer.selection:
            raise
        exclude = layer.selection.exclude
    layer = draft.drop_from(
        layer,
        lambda x: x.kind == "lumps" and exclude.match(x.kind, x.name, x.path),
        "left out by `exclude`",
    )
    return open_layer(layer, draft, earlier)


def open_layer(layer: Layer, draft: Draft, earlier: Sequence[Layer]) -> Layer:
    for each in layer.resources:
        if script_name(each):
            read_lump(each, refuse_large)
    try:
        marked = with_scripts_marked(layer.resources)
    except FormatError as cause:
        fix = "correct it, or leave it out with `exclude`"
        raise WadpipeError(unreadable("an included script", cause, layer.name, fix=fix)) from None
    for each in marked:
        if each.script:
            read_lump(each, refuse_large)
    sources = [each for each in earlier if not each.part]
    return _with_tables(layer.with_resources(marked), draft, sources)


def read_lump(lump: Resource, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(lump.data)
    except FormatError as cause:
        raise damaged(lump, cause) from None


def damaged(lump: Resource, cause: FormatError) -> WadpipeError:
    fix = f"repair it, or leave it out with `exclude: [{lump.name}]`"
    return WadpipeError(unreadable(lump.name, cause, place_of_fault(lump, cause), fix=fix))


def place_of_fault(lump: Resource, cause: FormatError) -> Origin:
    if isinstance(cause, ScriptError):
        return place_of_line(lump.origin, lump.excerpts, cause.line)[0].of_lump(lump.name)
    return lump.origin.of_lump(lump.name)


def _with_tables(layer: Layer, draft: Draft, earlier: Sequence[Layer]) -> Layer:
    """Add the layer's textures, animations and switches. The lumps stay, to mark their place."""
    # An archive may hold several WADs, each with a PNAMES of its own.
    files: dict[str, dict[str, Resource]] = {}
    for each in layer.resources:
        if each.name in TABLES and each.space == LOOSE:
            file = each.origin.file if each.origin.lump == each.name else ""
            files.setdefault(file, {})[each.name] = each
    if not files:
        is_whole = not draft.iwad and _defines_whole_table(layer, draft)
        return structs.replace(layer, starts_table=is_whole)
    textures: list[Resource] = []
    rows: list[Row] = []
    for tables in files.values():
        textures += _textures(tables, draft, earlier)
        if lump := tables.get("ANIMATED"):
            rows += read_lump(lump, decode_animated)
        if lump := tables.get("SWITCHES"):
            rows += read_lump(lump, decode_switches)
        # DEFSWANI text gives rows, which join the game's own.
        draft.rewritten.update(name for name, lump in tables.items() if lump.converted)
    resources, starts = [*textures, *layer.resources], any(each.table == 1 for each in textures)
    return structs.replace(layer, resources=resources, rows=rows, starts_table=starts)


def _defines_whole_table(layer: Layer, draft: Draft) -> bool:
    """Whether its definitions repeat a game's table, as DoomMake's texture1.txt does."""
    names = [each.name for each in layer.resources if each.texture]
    # A mod's own list may have the null texture and a sky, but hardly every built-in switch too.
    switches = (name for off, on, tier in draft.game.switches if tier == 1 for name in (off, on))
    needed = {draft.game.sky_textures[0], *switches}
    return bool(names) and names[0] in NULL_TEXTURES and needed.issubset(names)


def _textures(
    tables: Mapping[str, Resource], draft: Draft, earlier: Sequence[Layer]
) -> list[Resource]:
    lumps = {name: tables[name] for name in TEXTURE_LUMPS if name in tables}
    if "PNAMES" in tables and not lumps:
        return _repointed(tables["PNAMES"], draft)
    if "PNAMES" in tables:
        choices = [tables["PNAMES"]]
    else:  # it was made to be loaded after the IWAD, or after a pack
        spaces = [draft.original(LOOSE), *(each.of(LOOSE) for each in reversed(earlier))]
        choices = [space["PNAMES"] for space in spaces if "PNAMES" in space]
    resources: dict[str, Resource] = {}
    for name, lump in lumps.items():
        origin, table = Origin(lump.origin.file, lump=lump.origin.lump and name), int(name[-1])
        for texture in _decode(lump, choices):
            each = Resource("textures", texture.name, b"", origin, texture=texture, table=table)
            first = resources.setdefault(texture.name, each)
            if first.texture != texture:
                draft.drop(each, "the engine uses the first texture of a name")
    return list(resources.values())


def _repointed(pnames: Resource, draft: Draft) -> list[Resource]:
    """A PNAMES by itself makes the IWAD's textures use other patches."""
    read_lump(pnames, decode_pnames)
    game = draft.original(LOOSE)
    tables = {n: structs.replace(game[n], origin=pnames.origin) for n in TEXTURE_LUMPS if n in game}
    textures = _textures(tables | {"PNAMES": pnames}, draft, []) if tables else []
    original = draft.original("textures")
    return [x for x in textures if x.name not in original or x.texture != original[x.name].texture]


def _decode(lump: Resource, choices: Sequence[Resource]) -> list[Texture]:
    """A texture table, read through the first PNAMES that fits it."""
    if not choices:
        what = f"{lump.name} comes without a PNAMES"
        why = "it names its patches by their numbers in the base game's PNAMES"
        fix = "name the base game with `iwad` or --iwad"
        raise WadpipeError(error(rules.NEEDS_IWAD, what, lump.where, why=why, fix=fix))
    for pnames in choices:
        read = TextureTables([pnames, lump], [(1, 0)], 0)
        if not read.faults:
            return read.textures
        if 0 in read.faults:
            raise damaged(pnames, read.faults[0])
    raise damaged(lump, read.faults[1])


def with_definitions(layer: Layer, draft: Draft) -> Layer:
    """Add the surfaces that the layer's scripts define, and their ties between surfaces."""
    definitions, ties = [], []
    places = Places(layer.resources, renumbers=not (layer.is_archive or layer.is_deutex))
    for script, section, about in _sections_about_surfaces(layer, draft):
        name = script_name(script)
        text = SCRIPTS[name].language.excerpt(script.data, section)
        excerpt = Resource("lumps", name, text, script.origin)
        if about.defines:
            definitions.append(_definition(excerpt, about))
        if not about.defines or len(about.names) > 1:
            frames = places.frames(about)
            names = tuple(dict.fromkeys([*frames, *about.names]))
            topic = section.subject.rpartition(" ")[0] or section.value.partition(" ")[0]
            ties.append(Tie(about.surface, names, topic, excerpt, len(frames) > 1))
    if not definitions and not ties:
        return layer
    return structs.replace(layer.plus(definitions), ties=ties)


def _sections_about_surfaces(
    layer: Layer, draft: Draft
) -> Iterator[tuple[Resource, Section, About]]:
    """A script with a mistake has none. Whatever has to change it reports the mistake."""
    if not draft.target.port_scripts:
        return
    for script in layer.resources:
        name = script_name(script)
        if not name or not SCRIPTS[name].language.describes_surfaces:
            continue
        if reading(name, draft.target, draft.game) and not split_filter(script.path)[0]:
            with suppress(FormatError):
                for section in SCRIPTS[name].language.sections(script.data):
                    if section.about:
                        yield script, section, section.about


def _definition(excerpt: Resource, about: About) -> Resource:
    """Its patches are a texture's, so that they are compared and renamed in the same way."""
    language, name = SCRIPTS[excerpt.name].language, about.names[0]
    mentions = list(language.mentions(excerpt.data))
    names = {each.token for each in mentions}
    words = (x.keyword for x in tokenise(excerpt.data, language.dialect) if x not in names)
    rest = " ".join(words).encode("latin-1", "replace")
    patches = [
        Placement(path_key(each.token.path) if each.token.is_path else each.name)
        for each in mentions
        if each.use == "patch"
    ]
    texture = Texture(name, 0, 0, tuple(patches))
    space = defined_space(about)
    return Resource(about.surface, name, rest, excerpt.origin, space, texture=texture)


class Places:
    """Finds the frames of a script's animation that go by their place."""

    def __init__(self, resources: Sequence[Resource], *, renumbers: bool) -> None:
        self._resources, self._renumbers = resources, renumbers

    @cached_property
    def _orders(self) -> dict[str, Numbering]:
        names = grouped((each.space, each.name) for each in self._resources)
        return {
            space: Numbering(order, {name: at for at, name in reversed(list(enumerate(order)))})
            for space, order in names.items()
        }

    def frames(self, about: About) -> tuple[str, ...]:
        first, last = about.names[0], about.until
        if not last:
            return ()
        for space in (about.surface, TEXTURE_IMAGES):
            order = self._orders.get(space)
            if not order or first not in order.numbers:
                continue
            start = order.numbers[first]
            if isinstance(last, int):
                return tuple(order.names[start : start + last])
            low, high = sorted((start, order.numbers.get(last, start)))  # ZDoom plays it backwards
            between = tuple(order.names[low : high + 1])
            if not self._renumbers:
                return between
            return (
                by_number(Animation(about.surface, first, last), between, order.numbers) or between
            )
        return ()
