"""Put the layers' resources and rows into the mod. The policy decides who wins a conflict."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import COLOUR_TABLES, RULE_LUMPS, TABLES
from wadpipe.formats import acs_source
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.acs import is_acs
from wadpipe.formats.scripts.table import CUMULATIVE, SCRIPTS, reading
from wadpipe.linking.animations import close_runs
from wadpipe.linking.draft import (
    OVERRIDES,
    SURFACE_SPACES,
    Clash,
    Draft,
    Key,
    Layer,
    is_scenery,
    key_of,
    keyed,
)
from wadpipe.linking.inherited import is_new_definition, same, same_surface
from wadpipe.loaded.sprites import slots
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, error, setting, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import HIRES, LOOSE, Resource, kind_of, patches_of
from wadpipe.model.wording import listed, some

# Under default settings, one archive's must not take the place of another's.
_PRECIOUS = ("maps", "textures", "flats", "patches", "sprites", "sounds")
_LIBRARIES = "acs"  # in the label of a clash
_OTHER_LIBRARY = "to keep both libraries, compile one under another name"


def resolve(layers: Sequence[Layer], draft: Draft) -> None:
    """Sprites aside. An isolated layer's art goes in last, as its maps were made over the rest."""
    row_sources: dict[tuple[str, ...], str] = {}
    for layer in layers:
        given = (x for x in layer.resources if not (layer.is_isolated and is_scenery(x)))
        _place(layer, given, draft)
        if not layer.is_isolated:
            _place_rows(layer, row_sources, draft)
    for layer in layers:
        if layer.is_isolated:
            close_runs(draft)
            _place(layer, filter(is_scenery, layer.resources), draft)
            _place_rows(layer, row_sources, draft)


def _place(layer: Layer, resources: Iterable[Resource], draft: Draft) -> None:
    spaces = keyed([each for each in resources if each.kind != "sprites"])
    # Patches first, as textures are compared by their pixels.
    for space in sorted(spaces, key=lambda space: space != LOOSE):
        held = draft.own(space)
        if layer.prune:
            draft.prunable.update((space, key) for key in spaces[space] if key not in held)
        elif draft.prunable:
            draft.prunable.difference_update((space, key) for key in spaces[space])
        texts = {(x.name, x.data) for x in held.values() if x.name in CUMULATIVE}
        admitted = {}
        for key, each in spaces[space].items():
            if key != each.name and each.name in CUMULATIVE:
                if (each.name, each.data) not in texts:
                    admitted[key] = each
            elif key != each.name and each.name in held:
                if not (each.converted and each.name in TABLES):  # whose rows all count
                    draft.drop(each, "the engine uses the last lump of a name")
            elif key in held:
                if _replaces(held[key], each, layer, draft):
                    admitted[key] = structs.replace(each, table=held[key].table)
            elif not draft.target.mixes_surfaces or _beats_namesakes(each, layer, draft):
                admitted[key] = each
        held |= admitted
        draft.bringers.update({(space, key): layer for key in admitted})


def _replaces(held: Resource, new: Resource, layer: Layer, draft: Draft) -> bool:
    key = held.space, held.name
    if same_surface(held, new, lambda name: draft.find(LOOSE, name)):
        return False
    if new.space == LOOSE and (new.name in TABLES or new.name == "UMAPINFO"):
        draft.rewritten.add(new.name)  # their rows are merged, not the lumps
        return True
    if key in draft.settled:
        draft.losers[key] = (*draft.losers.get(key, ()), held.origin)
        draft.drop(held, "the engine knows this name, which goes to", new.origin)
        return True
    wins = contest(held, new, draft.bringers[key], layer, draft)
    winner, loser = (new, held) if wins else (held, new)
    draft.drop(loser, "lost a conflict to", winner.origin)
    return wins


def _beats_namesakes(new: Resource, layer: Layer, draft: Draft) -> bool:
    """ZDoom takes a script's definition over an image, and an image over a table's texture."""
    hidden_by = OVERRIDES if new.space in SURFACE_SPACES["flats"] else ()
    for space in SURFACE_SPACES["flats"] if new.space in OVERRIDES else hidden_by:
        held = draft.own(space).get(new.name)
        if held and draft.bringers[space, new.name] is not layer:
            # Both stay, as walls need the texture, and it is what floors will show.
            contest(held, new, draft.bringers[space, new.name], layer, draft)
    spaces = next((SURFACE_SPACES[x] for x in SURFACES if new.space in SURFACE_SPACES[x]), ())
    for space in spaces:
        key, held = (space, new.name), draft.own(space).get(new.name)
        if not held or draft.bringers[key] is layer:
            continue
        is_ahead = spaces.index(new.space) < spaces.index(space)
        if not contest(held, new, draft.bringers[key], layer, draft):
            draft.drop(new, "lost a conflict to", held.origin)
            return False
        if not is_ahead:
            del draft.own(space)[new.name]
            draft.drop(held, "lost a conflict to", new.origin)
    return True


def contest(held: Resource, new: Resource, earlier: Layer, layer: Layer, draft: Draft) -> bool:
    """Report a conflict between two layers' resources, and say whether the newcomer wins."""
    wins = draft.policy != "first"
    loser = held if wins else new
    lost = loser.space, loser.name
    draft.losers[lost] = (*draft.losers.get(lost, ()), loser.origin)
    if not draft.policy and earlier.is_archive and layer.is_archive and _is_precious(new, draft):
        kind = _LIBRARIES if _is_library(new) else kind_of(new)
        label = new.path if "/" in new.name else f"{kind}/{new.name}"
        draft.clashes.append(Clash(_claims(new), label, earlier, layer))
    elif _is_library(new):
        _library_conflict(held, new, draft)
    else:
        is_harmless = draft.policy == "rename" and all(_is_harmless(x, draft) for x in (held, new))
        conflict(
            f"{new.kind}/{new.name}",
            held.origin,
            new.origin,
            draft,
            is_harmless=is_harmless,
            is_renamable=not _has_fixed_name(new),
        )
    return wins


def _is_library(resource: Resource) -> bool:
    return resource.kind == "lumps" and is_acs(resource.data)


def _has_fixed_name(resource: Resource) -> bool:
    """Whether `conflicts: rename` is sure not to keep two of it."""
    is_source = resource.path.lower().endswith(acs_source.SUFFIXES)
    return is_source or resource.name in COLOUR_TABLES or resource.name in RULE_LUMPS


def _library_conflict(held: Resource, new: Resource, draft: Draft) -> None:
    what = f"the ACS library {new.name} differs between {held.origin} and {new.origin}"
    fix = "`exclude` the one you do not want", _OTHER_LIBRARY
    if draft.policy == "error":
        draft.error(rules.CONFLICT, what, new.origin, why="`conflicts` is `error`", fix=fix)
    elif draft.policy == "rename":
        why = "wadpipe does not rename a compiled library, so only one can stay"
        way_out = "add `allow: [unrenamable]` to let the last win"
        draft.error(rules.UNRENAMABLE, what, new.origin, why=why, fix=(*fix, way_out))
    else:
        loser = new if draft.policy == "first" else held
        why = f"only one can stay, so the scripts of {loser.origin} will not run"
        found = warning(rules.CONFLICT, what, new.origin, why=why, fix=fix, subjects=[new.name])
        draft.diagnostics.append(found)


def _claims(resource: Resource) -> list[Key]:
    """Its keys among the draft's `bringers`."""
    if resource.space == "sprites":
        return [("sprites", slot) for _, slot in slots(resource.name)]
    return [(resource.space, resource.name)]


def _is_precious(resource: Resource, draft: Draft) -> bool:
    if draft.is_never_drawn(resource):
        return False
    if _is_library(resource) or _is_beep(resource):
        return True
    return kind_of(resource) in _PRECIOUS or resource.range == HIRES


def _is_beep(resource: Resource) -> bool:
    """Whether it is a sound for the PC speaker."""
    return resource.kind == "lumps" and resource.space == LOOSE and resource.name[:2] == "DP"


def _is_harmless(resource: Resource, draft: Draft) -> bool:
    """Whether every map keeps its play and its walls, whichever of this name stays."""
    name = resource.name
    # Retouching a patch is what a source that brings only the patch is for.
    if kind_of(resource) in ("patches", "music") or draft.is_never_drawn(resource):
        return True
    if resource.kind == "textures" and name in draft.game.sky_textures:
        return True
    if kind_of(resource) not in ("graphics", "lumps") or resource.range in draft.target.ranges:
        return False
    if name in SCRIPTS:
        return not reading(name, draft.target, draft.game) or name in ("SBARDEF", "DEMOLOOP")
    return not (
        name in COLOUR_TABLES or name in RULE_LUMPS or resource.script or _is_beep(resource)
    )


def conflict(
    subject: str,
    first: Origin | str,
    last: Origin | str,
    draft: Draft,
    *,
    is_harmless: bool = False,
    is_renamable: bool = True,
    rows: Sequence[str] = (),
) -> bool:
    """Report any conflict, and say whether the last wins. `rows` are a text lump's that differ."""
    what, last_wins = f"{subject} differs between {first} and {last}", draft.policy != "first"
    if rows:
        what += f" in {listed(rows, 6)}"
    if draft.policy == "error":
        why, fix = "`conflicts` is `error`", "`exclude` or `rename` one of them"
        draft.error(rules.CONFLICT, what, last, why=why, fix=fix)
    elif draft.policy == "rename" and not is_harmless:
        why = "the engine finds it by this name, or has no other to give it, so only one can stay"
        if rows:
            why = "the game has only one for all its maps"
        fix = "`exclude` one of them, or `allow: [unrenamable]` to let the last win"
        draft.error(rules.UNRENAMABLE, what, last, why=why, fix=fix)
    else:
        why = f"only one can stay, and that is the one from {last if last_wins else first}"
        fix = "`exclude` the one you do not want"
        if draft.policy != "rename" and is_renamable:
            fix += ", or set `conflicts: rename` to keep both"
        draft.warning(rules.CONFLICT, what, last, why=why, fix=fix)
    return last_wins


def _place_rows(layer: Layer, sources: dict[tuple[str, ...], str], draft: Draft) -> None:
    """`sources` has the first layer that gave each row."""
    now = draft.animations

    def wins(table: str, key: Key, *, agrees: bool) -> bool:
        earlier = sources.setdefault((table, *key), layer.name)
        if agrees or earlier == layer.name or key in draft.settled:
            return True
        subject = f"the {'switch' if table == 'switches' else 'animation'} {key[1]}"
        return conflict(subject, earlier, layer.name, draft)

    cycles = [row for row in layer.rows if isinstance(row, Animation)]
    now.add([x for x in cycles if wins("cycles", key_of(x), agrees=now.in_force(x) == x)], cycles)
    for switch in (row for row in layer.rows if isinstance(row, Switch)):
        held = now.switches.get(switch.off)
        if wins("switches", key_of(switch), agrees=held is not None and held.on == switch.on):
            now.switches[switch.off] = switch
    for key, frames in layer.runs.items():
        is_in_force = key in now.cycles and now.cycles[key].last == frames[-1]
        if is_in_force and wins("runs", key, agrees=now.runs.get(key) == frames):
            now.runs[key] = frames
    for tie in layer.ties:  # merging their scripts reports any conflict
        if draft.policy != "first" or tie.key not in now.ties:
            now.ties[tie.key] = tie


def report_side_effects(layers: Sequence[Layer], draft: Draft) -> None:
    """Once it is known what is in the output: what one source has done to another's work."""
    _refuse_clashes(draft)
    if sum(bool(layer.of("maps")) for layer in layers) > 1:
        _warn_of_shared_colours([layer for layer in layers if layer.of("maps")], layers, draft)
    if draft.iwad:
        for layer in layers:
            _warn_of_borrowed_names(layer, draft)


def _refuse_clashes(draft: Draft) -> None:
    """It is no loss if both were pruned, or if the author's own file replaced both."""
    real = [
        clash
        for clash in draft.clashes
        if any(key in draft.bringers and draft.bringers[key].is_archive for key in clash.keys)
    ]
    for (first, last), labels in grouped(
        ((x.first.name, x.last.name), x.label) for x in real
    ).items():
        libraries = [x for x in labels if f"/{_LIBRARIES}/" in f"/{x.lower()}"]
        labels = list(dict.fromkeys([*libraries, *labels]))
        rename = setting("conflicts", "rename", "(--conflicts rename) to keep both")
        fix = (
            _OTHER_LIBRARY if libraries else rename,
            setting("conflicts", "last", "(--conflicts last) to let the later one win"),
        )
        draft.diagnostics.append(
            error(
                rules.CONFLICT,
                f"{first} and {last} differ over {some(labels)}",
                last,
                why=f"only one can have each name, so that of {first} would be lost",
                fix=fix,
                subjects=(label.rpartition("/")[2] for label in labels),
            )
        )


def _warn_of_shared_colours(
    with_maps: Sequence[Layer], layers: Sequence[Layer], draft: Draft
) -> None:
    """A source without maps is there to change them all. One with maps meant only its own."""
    for name in sorted(COLOUR_TABLES & draft.own(LOOSE).keys()):
        lump = draft.own(LOOSE)[name]
        bringers = [x for x in layers if name in x.of(LOOSE) and same(x.of(LOOSE)[name], lump)]
        others = [x.name for x in with_maps if name not in x.of(LOOSE)]
        if bringers and others and all(each.of("maps") and each.is_archive for each in bringers):
            remap = ", or set `remap: true` on it" if name == "PLAYPAL" else ""
            draft.warning(
                rules.CHANGES_EVERY_MAP,
                f"the {name} of {bringers[0].name} also changes the maps of {listed(others)}",
                lump.where,
                why=f"the engine has one {name} for the whole game",
                fix=f"add `exclude: [{name}]` to that source{remap}",
            )


def _warn_of_borrowed_names(layer: Layer, draft: Draft) -> None:
    """A pack's patch that happens to have the name of one of the game's repaints other walls."""
    added = (x for x in layer.of("textures").values() if x.name not in draft.original("textures"))
    suspects = {name for each in added for name in patches_of(each)}
    suspects &= layer.of(LOOSE).keys() & draft.original(LOOSE).keys() & draft.own(LOOSE).keys()
    if not suspects:
        return
    victims: dict[str, str] = {}
    for texture in draft.whole("textures").values():
        if not is_new_definition(texture, draft):
            for name in suspects.intersection(patches_of(texture)):
                victims.setdefault(name, texture.name)
    for name, victim in sorted(victims.items()):
        patch = draft.own(LOOSE)[name]
        if not same(patch, draft.original(LOOSE)[name]):
            draft.warning(
                rules.OVERRIDES_IWAD_PATCH,
                f"{name} is for a new texture, but the IWAD's {victim} uses that name",
                patch.where,
                why=f"{victim} will show this picture in every map",
                fix=f"if not meant, add `rename: {{patches/{name}: NEW}}` to its source",
            )
