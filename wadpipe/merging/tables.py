"""Open up the lumps that are tables: their rows are what gets merged."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.games import Game
from wadpipe.engine.lumps import TABLES
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch, decode_animated, decode_switches
from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import TEXTURE_LUMPS, Texture, decode_pnames, decode_textures
from wadpipe.model.diagnostic import Origin, WadpipeError, error, unreadable
from wadpipe.model.mod import CycleKey, Layer, Mod, Motion, cycle_key, keyed
from wadpipe.model.resource import LOOSE, Resource

T = TypeVar("T")


def start_mod(base: Layer | None, game: Game, target: Target) -> Mod:
    """An empty mod over the base game."""
    stock = Motion(switches={row[0]: Switch(*row) for row in game.switches})
    for surface in SURFACES:
        for frames in game.cycles[surface]:
            stock.animations[surface, frames[0]] = Animation(surface, frames[0], frames[-1])
            stock.runs[surface, frames[0]] = frames
    mod = Mod(target, game, base.name if base else None, {}, stock, stock)
    if base:
        base = open_tables(base, mod, [])
        mod.report.dropped.clear()
        mod.base = keyed(base.resources, "base")
        mod.has_table = base.starts_table
        stock.animations = {cycle_key(row): row for row in base.animations} or stock.animations
        stock.switches = {row.off: row for row in base.switches} or stock.switches
        stock.runs |= find_runs(base.resources, stock.animations)
        stock.runs = {key: run for key, run in stock.runs.items() if key in stock.animations}
    mod.motion = stock.copy()
    return mod


def find_runs(
    resources: Sequence[Resource], animations: Mapping[CycleKey, Animation]
) -> dict[CycleKey, tuple[str, ...]]:
    """The frames of each cycle whose two ends are here: whatever lies between them."""
    runs = {}
    for surface in SURFACES:
        held = sorted((each for each in resources if each.kind == surface), key=lambda x: x.table)
        names = [each.name for each in held]
        place = {name: at for at, name in enumerate(names)}
        for key, row in animations.items():
            first, last = place.get(row.first, len(names)), place.get(row.last, -1)
            if row.surface == surface and first < last:
                inside = range(first, last + 1)
                runs[key] = tuple(names[at] for at in inside if place[names[at]] == at)
    return runs


def open_tables(layer: Layer, mod: Mod, earlier: Sequence[Layer]) -> Layer:
    """Add the layer's textures, animations and switches. The lumps stay, to mark their place."""
    # An archive may hold several WADs, each with a PNAMES of its own.
    files: dict[str, dict[str, Resource]] = {}
    for each in layer.resources:
        if each.name in TABLES and each.space == LOOSE:
            file = each.origin.file if each.origin.lump == each.name else ""
            files.setdefault(file, {})[each.name] = each
    if not files:
        return layer
    textures: list[Resource] = []
    animations: list[Animation] = []
    switches: list[Switch] = []
    for tables in files.values():
        textures += _textures(tables, mod, earlier)
        if lump := tables.get("ANIMATED"):
            animations += read_lump(lump, decode_animated)
        if lump := tables.get("SWITCHES"):
            switches += read_lump(lump, decode_switches)
    return structs.replace(
        layer,
        resources=[*textures, *layer.resources],
        animations=animations,
        switches=switches,
        starts_table=any(each.table == 1 for each in textures),
    )


def read_lump(lump: Resource, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(lump.data)
    except FormatError as cause:
        fix = f"repair it, or leave it out with `exclude: [{lump.name}]`"
        raise WadpipeError(unreadable(lump.name, cause, lump.where, fix=fix)) from None


def _textures(tables: Mapping[str, Resource], mod: Mod, earlier: Sequence[Layer]) -> list[Resource]:
    lumps = {name: tables[name] for name in TEXTURE_LUMPS if name in tables}
    game = mod.original(LOOSE)
    if "PNAMES" in tables:
        choices = [tables["PNAMES"]]
    else:  # it was made to be loaded after the IWAD, or after a pack
        found = [game.get("PNAMES"), *(each.of(LOOSE).get("PNAMES") for each in reversed(earlier))]
        choices = [each for each in found if each]
    resources: dict[str, Resource] = {}
    for name, lump in lumps.items():
        origin = Origin(lump.origin.file, lump=lump.origin.lump and name)
        for texture in _decode(lump, choices):
            each = Resource(
                "textures", texture.name, b"", origin, texture=texture, table=int(name[-1])
            )
            first = resources.setdefault(texture.name, each)
            if first.texture != texture:
                mod.drop(each, "the engine uses the first texture of a name")
    if choices and not lumps and "PNAMES" in tables:
        return _repointed(choices[0], mod)
    return list(resources.values())


def _repointed(pnames: Resource, mod: Mod) -> list[Resource]:
    """A PNAMES by itself makes the IWAD's textures use other patches."""
    read_lump(pnames, decode_pnames)
    game = mod.original(LOOSE)
    tables = {n: structs.replace(game[n], origin=pnames.origin) for n in TEXTURE_LUMPS if n in game}
    textures = _textures(tables | {"PNAMES": pnames}, mod, []) if tables else []
    original = mod.original("textures")
    return [x for x in textures if x.name not in original or x.texture != original[x.name].texture]


def _decode(lump: Resource, choices: Sequence[Resource]) -> list[Texture]:
    if not choices:
        raise WadpipeError(
            error(
                "needs-iwad",
                f"{lump.name} comes without a PNAMES",
                lump.where,
                why="it names its patches by their numbers in the base game's PNAMES",
                fix="name the base game with `iwad` or --iwad",
            )
        )
    pnames = read_lump(choices[0], decode_pnames)
    try:
        return read_lump(lump, lambda data: decode_textures(data, pnames))
    except WadpipeError:
        if len(choices) == 1:
            raise
    return _decode(lump, choices[1:])
