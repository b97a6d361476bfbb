"""`only`, `exclude` and `prune`. Each names some roots, and keeps what those reach."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.games import DOOM, DOOM2
from wadpipe.engine.lumps import TABLES
from wadpipe.formats.names import name_fault
from wadpipe.formats.scripts.language import SURFACE_USES, Reference
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.scripts.tokens import words_in
from wadpipe.formats.scripts.zdoom import stems_in
from wadpipe.linking.draft import SURFACE_SPACES, Draft, Key, Layer, table_of
from wadpipe.linking.inherited import is_original
from wadpipe.linking.levels.umapinfo import with_levels_read
from wadpipe.linking.opening import Places, with_definitions
from wadpipe.linking.references import Reasons, Scope, could_be_script, script_name
from wadpipe.linking.rewrite import rename
from wadpipe.linking.scripts import sections_of
from wadpipe.model import rules
from wadpipe.model.fresh import fresh_name
from wadpipe.model.recipe import Word
from wadpipe.model.report import Explained
from wadpipe.model.resource import (
    ACS_LIBRARIES,
    FILES,
    KINDS,
    LOOSE,
    TEXTURE_IMAGES,
    Kind,
    Resource,
    kind_of,
    patches_of,
)
from wadpipe.model.wording import suggestion
from wadpipe.sources.inputs import is_glob
from wadpipe.sources.selection import Patterns, Renames, Selection, split_kind

_LEFT_OUT = "left out by `only` or `exclude`"
_PRUNED_SPACES = (*SURFACES, TEXTURE_IMAGES, LOOSE)


def select(layer: Layer, draft: Draft) -> Layer:
    """The layer as `only` and `exclude` leave it, with what its remaining scripts define."""
    if layer.selection and not layer.selection.is_idle:
        layer = _selected(layer, layer.selection, draft)
    return _with_stars_expanded(with_levels_read(with_definitions(layer, draft)), draft)


def _with_stars_expanded(layer: Layer, draft: Draft) -> Layer:
    """Each glob of `rename` as the names that it matches. One with no match stays, as an error."""
    if not any(is_glob(word.text) for word, _ in layer.rename):
        return layer
    renames, found = Renames(layer.rename), dict[int, dict[tuple[Kind, str], str]]()
    for each in layer.resources:
        if each.range == FILES or each.is_spare:
            continue
        if starred := renames.starred(kind_of(each), each.name):
            found.setdefault(starred[0], {})[kind_of(each), each.name] = starred[1]
    pairs = []
    for at, (word, new) in enumerate(layer.rename):
        if at not in found:
            pairs.append((word, new))
        for (kind, name), made in found.get(at, {}).items():
            if fault := name_fault(made):
                what = f"`rename` would turn {name} into {made}: {fault}"
                why, fix = "a name is never cut short", "choose a new name of another length"
                draft.error(rules.BAD_NAME, what, word.origin, why=why, fix=fix)
            else:
                pairs.append((Word(f"{kind}/{name}", word.origin), made))
    _refuse_lost_sprites(layer, pairs, draft)
    return structs.replace(layer, rename=tuple(pairs))


def _refuse_lost_sprites(layer: Layer, pairs: Sequence[tuple[Word, str]], draft: Draft) -> None:
    """An actor names a sprite by its first four letters, which no rename can safely follow."""
    moved, spelled = {}, set(layer.rename)
    for word, new in pairs:
        kind, old = split_kind(word.text)
        if kind == "sprites" and old[:4] != new[:4] and (word, new) not in spelled:
            moved[old[:4]] = word
    for script in layer.resources if moved else ():
        name = script_name(script)
        if name and SCRIPTS[name].defines_actors:
            for prefix in sorted(moved.keys() & words_in(script.data)):
                draft.error(
                    rules.UNRENAMABLE,
                    f"`rename` moves the sprites {prefix}, which this source's {name} names",
                    moved[prefix].origin,
                    why="its actors would go on asking for the old name",
                    fix=(f"`exclude` {name}", "take just the sprites, with `only: [sprites]`"),
                )


def report_unmatched(sources: Sequence[Layer], draft: Draft) -> None:
    """The files of one glob share a selection, whose words need match in only one of them."""
    for selection, layer in {layer.selection: layer for layer in sources}.items():
        if selection and not selection.is_idle:
            names = {each.name for each in layer.resources}
            for patterns in selection.onlys:
                report_misses(patterns, "only", names, draft.error)
            report_misses(selection.exclude, "exclude", names, draft.warning)


def _selected(layer: Layer, selection: Selection, draft: Draft) -> Layer:
    chosen = _chosen(layer, selection)
    layer = _without_tables(layer, selection, draft)

    def is_barred(key: Key) -> bool:
        each = layer.of(key[0]).get(key[1])
        if not each:
            return False
        return selection.exclude.match("patches" if _is_picture(each) else kind_of(each), each.name)

    roots = {(x.space, x.name): "" for x in layer.resources if id(x) in chosen}
    needed = Scope(layer, draft).reachable(roots, is_barred).keys() - roots.keys()
    kept, lent, gone = list[Resource](), list[Resource](), list[Resource]()
    for each in layer.resources:
        if id(each) in chosen:
            kept.append(each)
        elif (each.space, each.name) in needed:
            (lent if _is_picture(each) else kept).append(each)
        else:
            gone.append(each)
            if each.name not in TABLES:
                draft.drop(each, _LEFT_OUT)
    first = next((each for each in layer.resources if each.texture), None)
    starts_table = layer.starts_table and bool(first and first.table == 1 and first not in gone)
    names = {(each.kind, each.name) for each in gone}  # engines die on a row with one end missing
    rows = [row for row in layer.rows if all((row.surface, end) not in names for end in row.ends)]
    layer = structs.replace(layer, resources=kept, rows=rows, starts_table=starts_table)
    return with_private_patches(layer, lent, draft)


def _chosen(layer: Layer, selection: Selection) -> set[int]:
    """`only` may also call a resource by the name that `rename` is about to give it."""
    present = {each.name for each in layer.resources}
    aliases = {split_kind(word.text)[1]: new for word, new in layer.rename if new not in present}
    globs = Renames((word, new) for word, new in layer.rename if is_glob(word.text))
    for each in layer.resources if layer.rename else ():
        if (new := globs.new_name(kind_of(each), each.name)) and new not in present:
            aliases.setdefault(each.name, new)
    return {
        id(each)
        for each in layer.resources
        for name in (each.name, aliases.get(each.name))
        if name is not None and selection.wants(kind_of(each), name, each.path)
    }


def _without_tables(layer: Layer, selection: Selection, draft: Draft) -> Layer:
    """Excluding a table excludes its rows."""
    barred = {x for x in TABLES & layer.of(LOOSE).keys() if selection.exclude.match("lumps", x)}
    layer = draft.drop_from(layer, lambda x: x.texture and f"TEXTURE{x.table}" in barred, _LEFT_OUT)
    return structs.replace(layer, rows=[x for x in layer.rows if table_of(x) not in barred])


def report_misses(
    patterns: Patterns, key: str, names: Collection[str], report: Callable[..., None]
) -> None:
    why = "the source has no kind or resource of that name"
    for word in patterns.unused():
        fix = suggestion(word.text.rpartition("/")[2], [*KINDS, *sorted(names)])
        what = f"`{key}` has `{word.text}`, which matches nothing"
        report(rules.NO_MATCH, what, word.origin, why=why, fix=fix)


def _is_picture(resource: Resource) -> bool:
    """Whether a texture can use it as a patch, though it has another part to play."""
    return resource.kind in ("sprites", "graphics") and not resource.range


def with_private_patches(layer: Layer, lent: Sequence[Resource], draft: Draft) -> Layer:
    """Under its own name, a sprite that came along as a patch would take over the game's sprite."""
    patches = [
        structs.replace(each, kind="patches")
        for each in lent
        if not is_original(each, draft) and each.name not in layer.of(LOOSE)
    ]
    if not patches:
        return layer
    taken = {each.name for each in layer.resources}.union(*draft.base.values())
    names = {x.name: fresh_name(x.name, x.data, lambda name: name not in taken) for x in patches}
    return rename(layer.plus(patches), {LOOSE: names}, draft, "it is wanted only as a wall patch")


def prune(keep: Sequence[Word], layers: Sequence[Layer], draft: Draft) -> None:
    """Drop the textures, patches and flats that nothing needs, and say why each other stays."""
    if not any(layer.prune for layer in layers):
        return
    candidates = {
        (space, key): each
        for space in _PRUNED_SPACES
        for key, each in draft.own(space).items()
        if (space, key) in draft.prunable and (space != LOOSE or each.kind == "patches")
    }
    scope = Scope(Layer("", ()), draft)
    roots: Reasons = {}
    for found in _roots(scope, candidates, keep):
        roots |= {key: reason for key, reason in found.items() if key not in roots}
    reasons = scope.reachable(roots)
    for (space, key), each in candidates.items():
        if reason := reasons.get((space, each.name)):
            draft.report.kept.append(Explained(each.kind, each.name, each.origin, reason))
        else:
            draft.remove(space, key, "pruned: nothing needs it")
            draft.pruned.add((each.kind, each.name))
    _drop_rows(candidates.keys() - reasons.keys(), draft)


def _roots(
    scope: Scope, candidates: Mapping[Key, Resource], keep: Sequence[Word]
) -> Iterator[Reasons]:
    draft = scope.beneath
    for level in draft.shipped("maps").values():
        yield scope.named_by(scope.references(level), f"{level.name} uses it")
    yield scope.named_by(_engine_needs(draft), "the engine needs it")
    yield _asked_for(keep, draft)
    for script in _scripts_that_draw(draft):
        label = script.path if script.range == FILES else script.name
        yield scope.named_by(scope.references(script), f"{label} names it")
        yield scope.named_by(_frames_by_place(script, draft), f"{label} animates it")
        name = script_name(script)
        is_program = SCRIPTS[name].defines_actors if name else script.range == FILES
        if is_program and (stems := tuple(stems_in(script.data))):
            reason = f"{label} may put its name together"
            yield {key: reason for key in candidates if key[1].startswith(stems)}
    yield _not_for_pruning(candidates, draft)


def _engine_needs(draft: Draft) -> list[Reference]:
    games = [draft.game] if draft.iwad else [DOOM, DOOM2]
    flats = [draft.game.sky_flat, *(name for game in games for name in game.engine_flats)]
    textures = [*draft.game.sky_textures, *list(draft.whole("textures"))[:1]]
    textures += [name for pair in draft.stock.switches.values() for name in pair.ends]
    return [*(Reference("floor", x) for x in flats), *(Reference("wall", x) for x in textures)]


def _asked_for(keep: Sequence[Word], draft: Draft) -> Reasons:
    patterns = Patterns(keep)
    if not patterns:
        return {}
    resources = (each for space in _PRUNED_SPACES for each in draft.whole(space).values())
    found = [each for each in resources if patterns.match(kind_of(each), each.name)]
    for word in patterns.unused():
        what = f"`keep` has `{word.text}`, which matches nothing"
        why = "what it was meant to protect may have been pruned"
        draft.warning(rules.NO_MATCH, what, word.origin, why=why, fix="correct the name")
    return {(each.space, each.name): "`keep` names it" for each in found}


def _scripts_that_draw(draft: Draft) -> Iterator[Resource]:
    for each in draft.shipped(LOOSE).values():
        if script_name(each) and SCRIPTS[script_name(each)].draws:
            yield each
    for space in (ACS_LIBRARIES, FILES):  # a program may read any file, and find names in it
        yield from filter(could_be_script, draft.own(space).values())


def _frames_by_place(script: Resource, draft: Draft) -> Iterator[Reference]:
    """A range, or a numbered frame, counts on every picture in between keeping its place."""
    name = script_name(script)
    if not name or not SCRIPTS[name].language.describes_surfaces:
        return
    ranges = [each.about for each in sections_of(script) if each.about and each.about.until]
    for holder in (draft.own, draft.whole):
        surfaces = [x for space in (*SURFACES, TEXTURE_IMAGES) for x in holder(space).values()]
        places = Places(surfaces, renumbers=False)
        for about in ranges:
            yield from (Reference(SURFACE_USES[about.surface], x) for x in places.frames(about))


def _not_for_pruning(candidates: Collection[Key], draft: Draft) -> Reasons:
    reasons, brought = {}, draft.own(LOOSE).keys()
    for space in (*SURFACES, TEXTURE_IMAGES):
        for name, each in draft.own(space).items():
            if (space, name) not in candidates:
                reasons[space, name] = "its source is not pruned"
            elif each.texture and not draft.iwad and brought.isdisjoint(patches_of(each)):
                # This table replaces the game's, whose other maps need the game's textures.
                reasons[space, name] = "it may be the base game's, and no IWAD is named"
    return reasons


def _drop_rows(pruned: Collection[Key], draft: Draft) -> None:
    animations, stock = draft.animations, draft.stock
    gone = {(x, name) for x in SURFACES for space, name in pruned if space in SURFACE_SPACES[x]}
    for key, row in list(animations.cycles.items()):
        if any((row.surface, name) in gone for name in animations.runs.get(key, row.ends)):
            animations.runs.pop(key, None)
            if key not in stock.cycles:
                del animations.cycles[key]
                continue
            animations.cycles[key] = stock.cycles[key]
            if key in stock.runs:
                animations.runs[key] = stock.runs[key]
    for off, switch in list(animations.switches.items()):
        if off not in stock.switches and any(("textures", end) in gone for end in switch.ends):
            del animations.switches[off]
