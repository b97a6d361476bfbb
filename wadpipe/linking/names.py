"""Decide which names clash, and every new name.

Each map is to look as it did to its author, who loaded the sources without maps, in order, and
then the map's own file. Names are decided in the order in which they depend on each other: a
texture is its patches' pixels, and a map is its walls and what else it names.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.lumps import ENGINE_DATA
from wadpipe.formats.scripts.language import SURFACE_USES, Reference
from wadpipe.linking.animations import lay_over
from wadpipe.linking.draft import DEFINED, Draft, Key, Layer, Row, is_scenery
from wadpipe.linking.inherited import INHERITED, is_new_definition, is_original, same
from wadpipe.linking.levels.skies import sky_of, with_private_sky_walls
from wadpipe.linking.levels.slots import move_maps, separate_maps, slot_lumps
from wadpipe.linking.references import Scope, language_of, references, script_name
from wadpipe.linking.rewrite import rename, repatched, rewritten
from wadpipe.linking.surfaces import (
    Namer,
    is_misread,
    separate_isolated_surfaces,
    separate_surfaces,
)
from wadpipe.model import rules
from wadpipe.model.fresh import fresh_name
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import with_partners
from wadpipe.model.recipe import ListedLevel, Word
from wadpipe.model.resource import LOOSE, Resource, kind_of, patches_of
from wadpipe.model.wording import suggestion
from wadpipe.sources.selection import split_kind

_TEXTURE_SPACES = ("textures", *DEFINED)
_LUMP_SPACES = (LOOSE, "colormaps")


def decide_names(given: Sequence[Layer], lines: Sequence[ListedLevel], draft: Draft) -> list[Layer]:
    layers = list(given)
    if len(layers) == 1 and not lines and not layers[0].is_isolated:
        return layers  # it has nobody to clash with
    taken = draft.copy()
    for at, layer in enumerate(layers):
        if not layer.is_isolated:
            layers[at] = _separate_patches(layer, taken)
            if draft.policy == "rename":
                layers[at] = separate_surfaces(layers[at], taken)
            lay_over(layers[at], taken)
    shared = taken.copy()
    layers = _separate_art(layers, shared, taken)
    if draft.policy == "rename":
        layers = separate_maps(layers, shared)
    layers = with_private_sky_walls(layers, lines, shared, taken)
    layers = _separate_lumps(layers, shared, taken)
    return _give_slots_their_own(layers, draft) if draft.policy == "rename" else layers


def isolate(layers: Sequence[Layer], shared: Draft) -> list[Layer]:
    """Only the new names that keep the isolated layers from changing what is `shared`."""
    taken = shared.copy()
    return _separate_lumps(_separate_art(layers, shared, taken), shared, taken)


def _separate_art(layers: Sequence[Layer], shared: Draft, taken: Draft) -> list[Layer]:
    return separate_isolated_surfaces(_with_private_patches(layers, shared, taken), shared, taken)


def _separate_patches(layer: Layer, taken: Draft) -> Layer:
    """Rename each patch that this layer and an earlier one both use in textures of their own."""
    held = [each for space in _TEXTURE_SPACES for each in taken.own(space).values()]
    theirs, mine = _claimed(held, taken), _claimed(layer.resources, taken)
    contested = theirs & mine
    if taken.policy == "rename":
        # A redrawn patch makes even the IWAD's definition a source's own, if the other has one.
        contested = (theirs | mine) & _used(held) & _used(layer.resources)
        contested &= (theirs & mine) | taken.own(LOOSE).keys()

    def clashes(patch: Resource) -> bool:
        is_taken = patch.name in contested and _differs(patch, taken)
        return is_taken or (taken.policy == "rename" and is_misread(patch, taken))

    names = _new_patch_names(layer, taken, clashes)
    return rename(
        layer, {LOOSE: names}, taken, "an earlier source uses that name for something else"
    )


def _with_private_patches(given: Sequence[Layer], shared: Draft, taken: Draft) -> list[Layer]:
    """An isolated layer's override of a patch gets a new name, and so private textures."""
    layers = list(given)
    # With no IWAD to look in, a patch that a source uses and does not bring is the game's.
    assumed: Counter[str] = Counter()
    if not taken.iwad:
        for layer in layers:
            assumed.update(_used(layer.resources) - layer.of(LOOSE).keys() - {*shared.own(LOOSE)})
    for at, layer in enumerate(layers):
        if layer.is_isolated:
            names = _new_patch_names(
                layer,
                taken,
                lambda x: _differs(x, taken) or is_misread(x, taken) or x.name in assumed,
            )
            layers[at] = _with_patches_renamed(layer, names, shared)
            patches = (each for each in layers[at].resources if each.kind == "patches")
            taken.own(LOOSE).update({each.name: each for each in patches})
    return layers


def _with_patches_renamed(layer: Layer, names: dict[str, str], shared: Draft) -> Layer:
    # A patch that both the layer and a pack use in textures of their own merely shares its name.
    # Any other is a retouch, which the layer's maps must show in the common textures too.
    coincidences = _claimed(shared.own("textures").values(), shared)
    coincidences &= _claimed(layer.resources, shared)
    retouched = {old: new for old, new in names.items() if old not in coincidences}
    used, own = _walls_used(Scope(layer, shared)), layer.of("textures")
    copies = [
        repatched(each, retouched)
        for name, each in shared.whole("textures").items()
        if name in used and name not in own and not retouched.keys().isdisjoint(patches_of(each))
    ]
    layer = shared.drop_from(  # the IWAD's definitions that it repeats, unless its maps use them
        layer,
        lambda x: x.texture and x.name not in used and not is_new_definition(x, shared),
        "it only shows a patch that this source's maps keep to themselves",
    )
    layer = rename(layer, {LOOSE: names}, shared, "other maps use that name for other pixels")
    return layer.plus(copies)


def _walls_used(scope: Scope) -> set[str]:
    layer, draft = scope.layer, scope.beneath
    named = [each for level in layer.of("maps").values() for each in scope.references(level)]
    named += [
        Reference("wall", sky_of(layer.levels, slot, draft) or "") for slot in layer.of("maps")
    ]
    named += _named_in_rows(scope)
    used = {
        name for space, name in scope.reachable(scope.named_by(named, "")) if space == "textures"
    }
    # A definition that only repeats the IWAD's may still be a frame of the layer's own cycle.
    used.update(*(frames for key, frames in layer.runs.items() if key not in draft.stock.runs))
    return set(with_partners(used, scope.animations.partners("textures")))


def _used(resources: Iterable[Resource]) -> set[str]:
    return {name for each in resources if each.texture for name in patches_of(each)}


def _claimed(resources: Iterable[Resource], draft: Draft) -> set[str]:
    """The patches used by those textures that are not the IWAD's definitions."""
    return _used(each for each in resources if each.texture and is_new_definition(each, draft))


def _new_patch_names(
    layer: Layer, taken: Draft, clashes: Callable[[Resource], bool]
) -> dict[str, str]:
    namer = Namer(layer, taken)
    patches = (each for each in layer.resources if each.kind == "patches" and each.space == LOOSE)
    return {each.name: namer.name(each, each.data) for each in patches if clashes(each)}


def _differs(patch: Resource, taken: Draft) -> bool:
    held = taken.find(LOOSE, patch.name) or taken.original("sprites").get(patch.name)
    return held is not None and not same(patch, held)


def _named_in_rows(scope: Scope) -> list[Reference]:
    """What the layer's facts and scripts say of its maps."""
    found = [each for level in scope.layer.levels.values() for each in level.references()]
    for script in scope.layer.resources:
        if script_name(script) in ("", "UMAPINFO"):
            continue
        language = language_of(script)
        if language and language.has_sections:
            found += [
                x for x in scope.references(script) if x.grade == "exact" and x.use != "sound"
            ]
    return found


def _separate_lumps(given: Sequence[Layer], shared: Draft, taken: Draft) -> list[Layer]:
    """Keep each map its own songs, pictures, colormaps and translucency tables.

    A name stays with whatever cannot give it up, or else with the first to bring it.
    """
    layers = list(given)
    if not any(layer.is_isolated for layer in layers):
        return layers
    private = [_private_lumps(Scope(layer, shared)) for layer in layers]
    holders: dict[Key, Resource] = {}
    for layer, keys in zip(layers, private, strict=True):
        holders |= {(x.space, x.name): x for x in layer.resources if (x.space, x.name) not in keys}
    for at, keys in enumerate(private):
        # One that names others, as an ID24 animation does, differs if they have been renamed.
        for refers in (False, True):
            layer, namer = layers[at], Namer(layers[at], taken)
            names: dict[str, dict[str, str]] = {}
            for (space, name), avoids_the_games in keys.items():
                lump = layer.of(space).get(name)
                if not lump or bool(language_of(lump)) != refers:
                    continue
                lump = rewritten(lump, layer.renames, shared.game)
                if _is_taken(lump, holders, layer, taken, avoids_the_games=avoids_the_games):
                    names.setdefault(space, {})[name] = namer.name(lump, lump.data)
            layers[at] = rename(layer, names, shared, "other maps use that name for something else")
    return layers


def _private_lumps(scope: Scope) -> dict[Key, bool]:
    """What can be told a new name, each with whether it may not even override the IWAD's."""
    layer = scope.layer
    if not layer.is_isolated:
        return {}
    in_maps = [each for level in layer.of("maps").values() for each in scope.references(level)]
    on_lines = scope.named_by((each for each in in_maps if each.use != "any"), "")
    reached = scope.reachable(scope.named_by([*in_maps, *_named_in_rows(scope)], ""))
    if layer.entry:
        fixed = set(layer.entry.public)
    else:
        named = (x for each in layer.resources if language_of(each) for x in scope.references(each))
        fixed = set(scope.named_by((x for x in [*named, *in_maps] if x.grade == "fixed"), ""))
        fixed.update((LOOSE, name) for name in ENGINE_DATA | _tied_to_slots(layer, scope.beneath))
    private = {}
    colormaps = {("colormaps", name) for name in layer.of("colormaps")}
    for key in sorted((reached.keys() | colormaps) - fixed):
        lump = layer.of(key[0]).get(key[1])
        if lump and key[0] in _LUMP_SPACES and not is_scenery(lump) and not script_name(lump):
            private[key] = bool(layer.entry) or key in on_lines
    return private


def _is_taken(
    lump: Resource,
    holders: dict[Key, Resource],
    layer: Layer,
    taken: Draft,
    *,
    avoids_the_games: bool,
) -> bool:
    if layer.entry and (is_misread(lump, taken) or _is_found_by_name(lump, taken)):
        return True
    games = taken.original(lump.space).get(lump.name) if avoids_the_games else None
    return not same(lump, holders.setdefault((lump.space, lump.name), games or lump))


def _is_found_by_name(lump: Resource, draft: Draft) -> bool:
    """Whether the engine would use it for other maps, though the IWAD may have none."""
    by_slot = (name for slot in draft.game.songs for name in slot_lumps(slot, draft.game).values())
    return lump.space == LOOSE and (lump.name in ENGINE_DATA or lump.name in by_slot)


def _tied_to_slots(layer: Layer, draft: Draft) -> set[str]:
    """Its lumps that the engine finds by the slots of its maps."""
    names = (name for slot in layer.of("maps") for name in slot_lumps(slot, draft.game).values())
    return {name for name in names if name and name in layer.of(LOOSE)}


def _give_slots_their_own(layers: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A slot plays the song that came with its map, whichever source is last."""
    tied = [_tied_to_slots(layer, draft) for layer in layers]
    pairs = zip(layers, tied, strict=True)
    owners = grouped((name, layer.of(LOOSE)[name]) for layer, names in pairs for name in names)
    result = []
    for layer, names in zip(layers, tied, strict=True):
        lost = []
        for name in sorted((owners.keys() & layer.of(LOOSE).keys()) - names):
            lump, owner = layer.of(LOOSE)[name], owners[name][-1]
            if not same(lump, owner):
                lost.append(lump)
                what = f"{lump.kind}/{name} differs between {owner.origin} and {lump.origin}"
                why = f"a slot takes it from its map's source, so the one from {owner.origin} stays"
                fix = "`exclude` the one you do not want"
                draft.warning(rules.CONFLICT, what, lump.origin, why=why, fix=fix)
        reason = "the map in that slot has its own"
        result.append(draft.drop_from(layer, lost.__contains__, reason) if lost else layer)
    return result


def rename_as_asked(layer: Layer, draft: Draft) -> Layer:
    if not layer.rename:
        return layer
    asked = [(word, x, new) for word, new in layer.rename for x in _spaces_of(word, layer, draft)]
    names: dict[str, dict[str, str]] = {}
    for word, space, new in asked:
        names.setdefault(space, {})[split_kind(word.text)[1]] = new
    for word, space, new in asked:
        layer = _with_room_for(layer, word, space, new, names[space], draft)
    moves = {old: new for old, new in names.pop("maps", {}).items() if old != new}
    reason = "asked for by `rename`"
    layer = rename(_with_following_rows(layer, names, draft), names, draft, reason)
    layer = _with_own_patches(layer, {*names.get("textures", {}).values()}, draft)
    return move_maps(layer, moves, draft, reason)


def _with_own_patches(layer: Layer, walls: set[str], draft: Draft) -> Layer:
    """A recoloured copy of the game's wall, under a new name, must not repaint the original."""
    textures = layer.of("textures").values() if walls else ()
    patches = {name for x in textures if x.name in walls for name in patches_of(x)}
    patches -= {name for x in textures if x.name not in walls for name in patches_of(x)}
    changed = [
        each
        for name, each in layer.of(LOOSE).items()
        if name in patches and name in draft.original(LOOSE)
        if layer.packed and each.converted and each.kind == "patches"
    ]
    if not changed:
        return layer
    taken = {each.name for each in layer.resources}.union(*draft.base.values())
    names = {x.name: fresh_name(x.name, x.data, lambda name: name not in taken) for x in changed}
    return rename(layer, {LOOSE: names}, draft, "it was changed, and its texture was renamed")


def _spaces_of(word: Word, layer: Layer, draft: Draft) -> list[str]:
    kind, name = split_kind(word.text)
    held = [x for x in layer.resources if x.name == name and kind in (None, kind_of(x))]
    found: Mapping[str, list[str]] = grouped((kind_of(each), each.space) for each in held)
    if not found:  # perhaps only its maps name it, and it lives in another source
        named = {x for level in layer.of("maps").values() for x in references(level, draft)}
        surfaces = (x for x, use in SURFACE_USES.items() if Reference(use, name) in named)
        found = {surface: [surface] for surface in surfaces if kind in (None, surface)}
    if len(found) == 1:
        return list(dict.fromkeys(*found.values()))
    if not found and layer.selection and layer.selection.is_partial:
        return []  # --only may have left it unread
    if found:
        what = f"`rename` has {name}, which this source has among its {' and '.join(found)}"
        fix = f"say which, as in `{next(iter(found))}/{name}`"
    else:
        what = f"`rename` has `{word.text}`, which matches nothing"
        fix = suggestion(name, sorted({each.name for each in layer.resources}))
        if any(x.kind == "sprites" and x.name[:4] == name for x in layer.resources):
            fix = f"for all of that sprite's frames, put a star after both names: `{name}*: NEWS*`"
    why = "a rename must mean exactly one resource"
    draft.error(rules.NO_MATCH, what, word.origin, why=why, fix=fix)
    return []


def _with_room_for(
    layer: Layer, word: Word, space: str, new: str, names: Mapping[str, str], draft: Draft
) -> Layer:
    held = layer.of(space)
    holder = held.get(new) if new not in names else None
    rivals = [old for old, name in names.items() if name == new and old in held]
    if len(rivals) + bool(holder) < 2:
        return layer
    if len(rivals) == 1 and holder and is_original(holder, draft):
        return draft.drop_from(layer, lambda x: x is holder, INHERITED)
    draft.error(
        rules.DUPLICATE_NAME,
        f"renaming {word.text} would give this source two called {new}",
        word.origin,
        why="one of them would be lost",
        fix="choose another name, or `rename` or `exclude` the other",
    )
    return layer


def _with_following_rows(
    layer: Layer, names: Mapping[str, Mapping[str, str]], draft: Draft
) -> Layer:
    """A built-in animation or switch follows a rename of both its ends, and no other."""
    stock: list[Row] = [*draft.stock.cycles.values(), *draft.stock.switches.values()]
    following = [x for x in stock if all(end in names.get(x.surface, ()) for end in x.ends)]
    own = [row for row in layer.rows if row not in stock]
    return structs.replace(layer, rows=following + own if draft.target.animation_tables else own)
