"""Keep each map its own songs, pictures, colormaps and translucency tables."""

from collections.abc import Sequence

from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.merging.belongings import named_in_rows, named_on_lines
from wadpipe.merging.draft import Draft, Key, Layer
from wadpipe.merging.equality import same
from wadpipe.merging.isolation.naming import Namer
from wadpipe.merging.renaming import rename_layer
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import LOOSE, Resource, script_of

_SPACES = (LOOSE, "colormaps")


def separate_lumps(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    """For layers whose maps are in their final slots, and whose patches are placed."""
    return _give_slots_their_own(_rename_contested(layers, mod), mod)


def _tied(layer: Layer, mod: Draft) -> set[str]:
    """Its lumps that the engine finds by the slots of its maps."""
    ties = (mod.game.song, mod.game.title_patch)
    return {tie(slot) or "" for slot in layer.of("maps") for tie in ties} & layer.of(LOOSE).keys()


def _movable(layer: Layer, mod: Draft) -> tuple[set[Key], set[Key]]:
    """What its rows and lines name, and can be told a new name for; then only its lines' part."""
    on_lines = {key for level in layer.of("maps").values() for key in named_on_lines(level)}
    keys = set(on_lines)
    for each in layer.resources if layer.of("maps") else ():
        if (syntax := script_of(each).syntax) and not syntax.follows_only_maps:
            keys.update(named_in_rows(each))
    fixed = ENGINE_DATA | _tied(layer, mod)
    return {
        (space, name)
        for space, name in keys
        if space in _SPACES and name not in fixed and (lump := layer.of(space).get(name))
        if lump.kind != "patches"
    }, on_lines


def _rename_contested(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    """A name stays with whatever cannot give it up, or else with the first to bring it."""
    movable = [_movable(layer, mod) for layer in layers]
    wanted = {key for keys, _ in movable for key in keys}
    holders: dict[Key, Resource] = {}
    for layer, (keys, _) in zip(layers, movable, strict=True) if wanted else ():
        fixed = (x for x in layer.resources if (x.space, x.name) not in keys)
        holders |= {(x.space, x.name): x for x in fixed if (x.space, x.name) in wanted}
    result = []
    for layer, (keys, on_lines) in zip(layers, movable, strict=True):
        renames: dict[str, dict[str, str]] = {}
        namer = Namer(layer, mod)
        for space, name in sorted(keys):
            lump = layer.of(space)[name]
            games = mod.original(space).get(name) if (space, name) in on_lines else None
            if not same(lump, holders.setdefault((space, name), games or lump)):
                renames.setdefault(space, {})[name] = namer.name(lump, lump.data)
        result.append(rename_layer(layer, renames, mod, "another source uses that name"))
    return result


def _give_slots_their_own(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    owners = grouped((x, layer.of(LOOSE)[x]) for layer in layers for x in _tied(layer, mod))
    result = []
    for layer in layers:
        spare = sorted((owners.keys() & layer.of(LOOSE).keys()) - _tied(layer, mod))
        lost = [name for name in spare if not same(layer.of(LOOSE)[name], owners[name][-1])]
        for name in lost:
            lump, owner = layer.of(LOOSE)[name], owners[name][-1].origin
            what = f"{lump.kind}/{name} differs between {owner} and {lump.origin}"
            why = f"a slot takes it from its map's source, so the one from {owner} stays"
            fix = "`exclude` the one you do not want"
            mod.warning("conflict", what, lump.origin, why=why, fix=fix)
        gone = [layer.of(LOOSE)[name] for name in lost]
        reason = "the map in that slot has its own"
        result.append(mod.drop_from(layer, gone.__contains__, reason) if gone else layer)
    return result
