"""Open up the lumps that are tables: their rows are what gets merged."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec import structs

from wadpipe.engine.lumps import NULL_TEXTURES, TABLES
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.animated import Animation, Switch, decode_animated, decode_switches
from wadpipe.formats.errors import FormatError, ScriptError
from wadpipe.formats.textures import TEXTURE_LUMPS, Texture, decode_pnames
from wadpipe.loaded.animations import built_in, built_in_switches, find_runs, scripted
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.textures import TextureTables
from wadpipe.merging.draft import Draft, DraftAnimations, Layer, Row, key_of, keyed
from wadpipe.model.diagnostic import Origin, WadpipeError, error, unreadable
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import LOOSE, Resource, script_of
from wadpipe.sources.base import game_of

T = TypeVar("T")


def open_base(base: Archive | None, recipe: Recipe, layers: Sequence[Layer] = ()) -> Draft:
    """An empty draft over the base game."""
    game = game_of(base, recipe, (x.name for layer in layers for x in layer.resources))
    iwad = base.directory.file if base else None
    target, stock = recipe.target or VANILLA, DraftAnimations({}, {}, {})
    mod = Draft(target, game, iwad, recipe.type == "iwad", {}, {}, stock, stock, set(), set())
    layer = open_tables(Layer(iwad or "", base.resources if base else ()), mod, [])
    mod.report.dropped.clear()
    mod.base.update(keyed(layer.resources))
    cycles = {key_of(x): x for x in layer.rows if isinstance(x, Animation)}
    usual = built_in(game)
    if "ANIMDEFS" in game.text_lumps:
        resources = [x for each in (layer, *layers) for x in each.resources]
        scripts = [x.data for x in resources if x.name == "ANIMDEFS" and x.space == LOOSE]
        usual = scripted(b"".join(scripts[-1:]), resources)
    stock.cycles.update(cycles or {key_of(row): row for row in usual})
    stock.add([x for x in layer.rows if isinstance(x, Switch)] or built_in_switches(game))
    stock.runs.update({key_of(x): run for x, run in usual.items() if key_of(x) in stock.cycles})
    stock.runs.update(find_runs(layer.resources, stock.cycles))
    policy = recipe.conflicts or "last"
    return structs.replace(mod, animations=DraftAnimations.of(stock), policy=policy)


def open_tables(layer: Layer, mod: Draft, earlier: Sequence[Layer]) -> Layer:
    """Add the layer's textures, animations and switches. The lumps stay, to mark their place."""
    # An archive may hold several WADs, each with a PNAMES of its own.
    files: dict[str, dict[str, Resource]] = {}
    for each in layer.resources:
        if each.name in TABLES and each.space == LOOSE:
            file = each.origin.file if each.origin.lump == each.name else ""
            files.setdefault(file, {})[each.name] = each
    if not files:
        is_whole = not mod.iwad and _defines_whole_table(layer, mod)
        return structs.replace(layer, starts_table=True) if is_whole else layer
    textures: list[Resource] = []
    rows: list[Row] = []
    for tables in files.values():
        textures += _textures(tables, mod, earlier)
        if lump := tables.get("ANIMATED"):
            rows += read_lump(lump, decode_animated)
        if lump := tables.get("SWITCHES"):
            rows += read_lump(lump, decode_switches)
        # DEFSWANI text gives rows, which join the game's own.
        mod.rewritten.update(name for name, lump in tables.items() if lump.converted)
    resources, starts = [*textures, *layer.resources], any(each.table == 1 for each in textures)
    return structs.replace(layer, resources=resources, rows=rows, starts_table=starts)


def _defines_whole_table(layer: Layer, mod: Draft) -> bool:
    """Whether its definitions repeat a game's table, as DoomMake's texture1.txt does."""
    names = [each.name for each in layer.resources if each.texture]
    # A mod's own list may have the null texture and a sky, but hardly every built-in switch too.
    switches = (name for off, on, tier in mod.game.switches if tier == 1 for name in (off, on))
    needed = {mod.game.sky_textures[0], *switches}
    return bool(names) and names[0] in NULL_TEXTURES and needed.issubset(names)


def read_lump(lump: Resource, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(lump.data)
    except FormatError as cause:
        raise _damaged(lump, cause) from None


def read_script(lump: Resource, mod: Draft) -> Any:
    """A text lump that has to change, parsed. None after an error, if it cannot be."""
    if not (syntax := script_of(lump).syntax):
        return None
    try:
        return syntax.decode(lump.data)
    except FormatError as cause:
        mod.error(
            "unmergeable-script",
            f"cannot merge {lump.name}: {cause}",
            _place_of(cause, lump),
            why="wadpipe has to read it, to join it with another or to follow a rename",
            fix=f"correct that line, or leave it out with `exclude: [{lump.name}]`",
        )
        return None


def _place_of(cause: FormatError, lump: Resource) -> Origin:
    """A line of a lump inside a WAD is no line of that file, so only the message has it."""
    if isinstance(cause, ScriptError) and not lump.origin.lump:
        return Origin(lump.origin.file, cause.line, lump.name)
    return lump.origin.of_lump(lump.name)


def _damaged(lump: Resource, cause: FormatError) -> WadpipeError:
    fix = f"repair it, or leave it out with `exclude: [{lump.name}]`"
    return WadpipeError(unreadable(lump.name, cause, _place_of(cause, lump), fix=fix))


def _textures(
    tables: Mapping[str, Resource], mod: Draft, earlier: Sequence[Layer]
) -> list[Resource]:
    lumps = {name: tables[name] for name in TEXTURE_LUMPS if name in tables}
    game = mod.original(LOOSE)
    if "PNAMES" in tables and not lumps:
        return _repointed(tables["PNAMES"], mod)
    if "PNAMES" in tables:
        choices = [tables["PNAMES"]]
    else:  # it was made to be loaded after the IWAD, or after a pack
        found = [game.get("PNAMES"), *(each.of(LOOSE).get("PNAMES") for each in reversed(earlier))]
        choices = [each for each in found if each]
    resources: dict[str, Resource] = {}
    for name, lump in lumps.items():
        origin, table = Origin(lump.origin.file, lump=lump.origin.lump and name), int(name[-1])
        for texture in _decode(lump, choices):
            each = Resource("textures", texture.name, b"", origin, texture=texture, table=table)
            first = resources.setdefault(texture.name, each)
            if first.texture != texture:
                mod.drop(each, "the engine uses the first texture of a name")
    return list(resources.values())


def _repointed(pnames: Resource, mod: Draft) -> list[Resource]:
    """A PNAMES by itself makes the IWAD's textures use other patches."""
    read_lump(pnames, decode_pnames)
    game = mod.original(LOOSE)
    tables = {n: structs.replace(game[n], origin=pnames.origin) for n in TEXTURE_LUMPS if n in game}
    textures = _textures(tables | {"PNAMES": pnames}, mod, []) if tables else []
    original = mod.original("textures")
    return [x for x in textures if x.name not in original or x.texture != original[x.name].texture]


def _decode(lump: Resource, choices: Sequence[Resource]) -> list[Texture]:
    """A texture table, read through the first PNAMES that fits it."""
    if not choices:
        what = f"{lump.name} comes without a PNAMES"
        why = "it names its patches by their numbers in the base game's PNAMES"
        fix = "name the base game with `iwad` or --iwad"
        raise WadpipeError(error("needs-iwad", what, lump.where, why=why, fix=fix))
    for pnames in choices:
        read = TextureTables([pnames, lump], [(1, 0)], 0)
        if not read.faults:
            return read.textures
        if 0 in read.faults:
            raise _damaged(pnames, read.faults[0])
    raise _damaged(lump, read.faults[1])
