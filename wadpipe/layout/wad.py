"""Lay a mod out as lumps, with markers that its target really loads."""

from collections.abc import Iterable, Sequence

from wadpipe.engine.lumps import TABLES
from wadpipe.engine.targets import VANILLA
from wadpipe.layout.ordering import Order, gathered, in_order
from wadpipe.layout.tables import table_lumps
from wadpipe.model.diagnostic import Origin, error
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.mod import Mod, with_partners
from wadpipe.model.recipe import Ranges, Recipe
from wadpipe.model.report import Explained
from wadpipe.model.resource import LOOSE, Resource

_Markers = tuple[Sequence[str], Sequence[str]]
_SPRITES: dict[Ranges, _Markers] = {
    "complete": (["S_START"], ["S_END"]),
    "partial": (["SS_START"], ["SS_END"]),
}
# Vanilla resolves each marker alone, so F_END stretches the IWAD's range over the new flats.
_FLATS: dict[Ranges, _Markers] = {
    "complete": (["F_START"], ["F_END"]),
    "partial": (["FF_START"], ["F_END"]),
}


def _numbered(x: str) -> _Markers:
    """An IWAD's sub-ranges. No engine reads them, but old editors insist on them."""
    ends = [f"{x}1_END", f"{x}2_START", f"{x}2_END", f"{x}3_START", f"{x}3_END", f"{x}_END"]
    return [f"{x}_START", f"{x}1_START"], ends


def ranges_of(recipe: Recipe) -> Ranges:
    plays_as_is = recipe.type == "iwad" or (
        recipe.iwad and not (recipe.target or VANILLA).joins_ranges
    )
    return recipe.ranges or ("complete" if plays_as_is else "partial")


def arrange(mod: Mod, recipe: Recipe, file: str) -> Directory:
    """Maps, loose lumps, other ranges, sprites, patches, flats: DeuTex's order."""
    whole_game, ranges = recipe.type == "iwad", ranges_of(recipe)
    origin = Origin(recipe.file)
    visible = mod.whole if whole_game else mod.own
    entries: list[Entry] = []

    def add(resources: Sequence[Resource], markers: _Markers = ((), ())) -> None:
        if resources:
            entries.extend(Entry(name, b"", origin) for name in markers[0])
            entries.extend(_entries(resources, mod))
            entries.extend(Entry(name, b"", origin) for name in markers[1])

    loose = _with_tables(visible(LOOSE), mod, origin, whole_game)
    add(in_order(visible("maps")))
    add([each for each in loose if each.kind != "patches"])
    add(in_order(visible("colormaps")), (["C_START"], ["C_END"]))
    for space in sorted(x for x in {*mod.base, *mod.spaces} if x.endswith("_")):
        add(in_order(visible(space)), ([f"{space}START"], [f"{space}END"]))
    add(_sprites(mod, ranges, whole_game), _SPRITES[ranges])
    patches = [each for each in loose if each.kind == "patches"]
    add(patches, _numbered("P") if whole_game else (["PP_START"], ["PP_END"]))
    add(_flats(mod, ranges, whole_game), _numbered("F") if whole_game else _FLATS[ranges])
    if ranges == "complete" and not whole_game and not mod.iwad:
        _insist_on_whole_sets(mod, origin)
    texture_origins = {name: each.origin for name, each in mod.own("textures").items()}
    return Directory(file, entries, "IWAD" if whole_game else "PWAD", texture_origins)


def _entries(resources: Iterable[Resource], mod: Mod) -> Iterable[Entry]:
    for each in resources:
        inherited = each.origin.file == mod.iwad
        yield Entry(each.name, each.data, each.origin, each.kind, inherited, each.converted)
        for lump in each.members:
            yield Entry(lump.name, lump.data, each.origin, each.kind, inherited)


def _with_tables(
    loose: dict[str, Resource], mod: Mod, origin: Origin, whole_game: bool
) -> list[Resource]:
    """Tables take the place that their lumps had, or else follow the other data lumps."""
    tables = table_lumps(mod, origin, whole_game=whole_game)
    if whole_game:
        tables = {n: x for n, x in mod.original(LOOSE).items() if n in TABLES} | tables
    placed = {
        key: tables.get(key, each)
        for key, each in loose.items()
        if each.name not in TABLES or key in tables
    }
    ordered = in_order(placed)
    at = next(
        (i for i, x in enumerate(ordered) if x.kind not in ("lumps", "patches")), len(ordered)
    )
    ordered[at:at] = [each for name, each in tables.items() if name not in placed]
    return ordered


def _sprites(mod: Mod, ranges: Ranges, whole_game: bool) -> list[Resource]:
    if ranges == "complete" and (mod.sprites or whole_game):
        pending = {each.name: each for each in mod.sprites}
        sprites = []
        for each in mod.original("sprites").values():
            if each.name not in mod.outdone_sprites:
                sprites.append(each)
            elif each.name in pending:
                sprites.append(pending.pop(each.name))
        in_place = set(map(id, sprites))
        return sprites + [each for each in mod.sprites if id(each) not in in_place]
    if mod.target.completes_frames:  # these ports finish a half-replaced frame from the IWAD
        return [each for each in mod.sprites if each.origin.file != mod.iwad]
    _list_borrowed(mod, mod.sprites, "it finishes a half-replaced sprite frame")
    return mod.sprites


def _flats(mod: Mod, ranges: Ranges, whole_game: bool) -> list[Resource]:
    own, whole = mod.own("flats"), mod.whole("flats")
    stock_order = Order(mod.original("flats"))
    # The engine finds a cycle's ends by name and plays what lies between, so a cycle with one
    # changed frame has to be in the mod whole.
    touched = [*own]
    for (surface, _), frames in mod.motion.runs.items():
        if surface == "flats" and not stock_order.holds(frames):
            touched += frames
    if ranges == "complete":
        return in_order(gathered(whole, mod, "flats")) if touched or whole_game else []
    needed = set(with_partners(touched, mod.motion.groups("flats")))
    flats = in_order(gathered({k: x for k, x in whole.items() if k in needed}, mod, "flats"))
    _list_borrowed(mod, flats, "it finishes an animation")
    return flats


def _list_borrowed(mod: Mod, resources: Iterable[Resource], reason: str) -> None:
    mod.report.borrowed += [
        Explained(each.kind, each.name, str(each.origin), reason)
        for each in resources
        if each.origin.file == mod.iwad
    ]


def _insist_on_whole_sets(mod: Mod, origin: Origin) -> None:
    """With no IWAD to complete them, the sources must hold a whole game's sprites and flats."""
    prefixes = {each.name[:4] for each in mod.sprites}
    lacks_sprites = prefixes and not prefixes >= {"PLAY", "PUNG", "PISG", "POSS", "PUFF", "BLUD"}
    if lacks_sprites or (mod.own("flats") and mod.game.sky_flat not in mod.own("flats")):
        mod.diagnostics.append(
            error(
                "needs-iwad",
                "`ranges: complete` needs the base game's sprites and flats",
                origin,
                why="a complete range replaces the game's, so what it lacks would vanish",
                fix="name the base game with `iwad` or --iwad, or use `ranges: partial`",
            )
        )
