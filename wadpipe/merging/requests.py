"""What a source's `rename`, `only` and `exclude` ask for, and what that needs."""

from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES
from wadpipe.formats.maps.names import map_names
from wadpipe.merging.animations import seen_by
from wadpipe.merging.draft import Draft, Layer, Row, table_of
from wadpipe.merging.inheriting import INHERITED, is_original
from wadpipe.merging.levels import move_maps
from wadpipe.merging.renaming import rename_layer
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import with_partners
from wadpipe.model.recipe import Word
from wadpipe.model.resource import KINDS, LOOSE, Kind, Resource, kind_of, patches_of, plain_kind
from wadpipe.model.wording import suggestion
from wadpipe.sources.selection import Patterns, Selection, split_kind

_ASKED = "asked for by `rename`"
_LEFT_OUT = "left out by `only` or `exclude`"
_PICTURES = ("patches", "sprites", "graphics")


def rename_as_asked(layer: Layer, mod: Draft) -> Layer:
    if not layer.rename:
        return layer
    asked = [(x, space, new) for x, new in layer.rename if (space := _space_of(x, layer, mod))]
    renames: dict[str, dict[str, str]] = {}
    for word, space, new in asked:
        renames.setdefault(space, {})[split_kind(word.text)[1]] = new
    for word, space, new in asked:
        layer = _make_room(layer, word, space, new, renames[space], mod)
    moves = {old: new for old, new in renames.pop("maps", {}).items() if old != new}
    layer = rename_layer(_with_following_rows(layer, renames, mod), renames, mod, _ASKED)
    return move_maps(layer, moves, mod, _ASKED)


def _space_of(word: Word, layer: Layer, mod: Draft) -> str | None:
    kind, name = split_kind(word.text)
    held = [x for x in layer.resources if x.name == name]
    found = {x.space: kind_of(x) for x in held if kind in (None, plain_kind(x))}
    found = found or {x.space: kind_of(x) for x in held if kind == kind_of(x)}
    if not found:  # perhaps only its maps name it, and it lives in another source
        used = [map_names(each.members) for each in layer.resources if each.members]
        found = {s: s for s in SURFACES if kind in (None, s) and any(name in u[s] for u in used)}
    if len(found) == 1:
        return next(iter(found))
    if not found and layer.selection and layer.selection.is_partial:
        return None  # --only may have left it unread
    if found:
        kinds = " and ".join(found.values())
        what = f"`rename` has {name}, which this source has among its {kinds}"
        fix = f"say which, as in `{next(iter(found.values()))}/{name}`"
    else:
        what = f"`rename` has `{word.text}`, which matches nothing"
        fix = suggestion(name, sorted({each.name for each in layer.resources}))
    why = "a rename must mean exactly one resource"
    mod.error("no-match", what, word.origin, why=why, fix=fix)
    return None


def _make_room(
    layer: Layer, word: Word, space: str, new: str, renames: dict[str, str], mod: Draft
) -> Layer:
    held = layer.of(space)
    holder = held.get(new) if new not in renames else None
    rivals = [old for old, name in renames.items() if name == new and old in held]
    if len(rivals) + bool(holder) < 2:
        return layer
    if len(rivals) == 1 and holder and is_original(holder, mod):
        return mod.drop_from(layer, lambda x: x is holder, INHERITED)
    mod.error(
        "duplicate-name",
        f"renaming {word.text} would give this source two called {new}",
        word.origin,
        why="one of them would be lost",
        fix="choose another name, or `rename` or `exclude` the other",
    )
    return layer


def _with_following_rows(layer: Layer, renames: dict[str, dict[str, str]], mod: Draft) -> Layer:
    """A built-in animation or switch follows a rename of both its ends, and no other."""
    stock: list[Row] = [*mod.stock.cycles.values(), *mod.stock.switches.values()]
    following = [x for x in stock if all(end in renames.get(x.surface, ()) for end in x.ends)]
    own = [row for row in layer.rows if row not in stock]
    return structs.replace(layer, rows=following + own if mod.target.animation_tables else own)


def select(
    layer: Layer, mod: Draft, new_names: Mapping[str, str], later: Sequence[Layer] = ()
) -> Layer:
    """The files of one glob share a selection, whose words need match in only one of them."""
    if not (selection := layer.selection) or selection.is_idle:
        return layer
    present = {each.name for each in layer.resources}
    # `only` may also call a resource by the name that `rename` is about to give it.
    aliases = {old: new for old, new in new_names.items() if new not in present}
    chosen = {
        (kind_of(each), each.name)
        for each in layer.resources
        for name in (each.name, aliases.get(each.name))
        if name is not None and selection.wants(kind_of(each), name, plain_kind(each), each.path)
    }
    layer = _without_tables(layer, selection, mod)
    resources, lent = _with_needs(layer, selection, mod, chosen)
    kept = {(each.kind, each.name) for each in [*resources, *lent]}
    gone = [each for each in layer.resources if (each.kind, each.name) not in kept]
    for each in gone:
        if each.name not in TABLES:
            mod.drop(each, _LEFT_OUT)
    if all(each.selection is not selection for each in later):
        for patterns in selection.onlys:
            report_misses(patterns, "only", present, mod.error)
        report_misses(selection.exclude, "exclude", present, mod.warning)
    first = next((each for each in layer.resources if each.texture), None)
    starts_table = layer.starts_table and bool(first and first.table == 1 and first not in gone)
    names = {(each.kind, each.name) for each in gone}  # engines die on a row with one end missing
    rows = [row for row in layer.rows if all((row.surface, end) not in names for end in row.ends)]
    layer = structs.replace(layer, resources=resources, rows=rows, starts_table=starts_table)
    return with_private_patches(layer, lent, mod)


def _without_tables(layer: Layer, selection: Selection, mod: Draft) -> Layer:
    """Excluding a table excludes its rows."""
    barred = {x for x in TABLES & layer.of(LOOSE).keys() if selection.exclude.match("lumps", x)}
    layer = mod.drop_from(layer, lambda x: x.texture and f"TEXTURE{x.table}" in barred, _LEFT_OUT)
    return structs.replace(layer, rows=[x for x in layer.rows if table_of(x) not in barred])


def _with_needs(
    layer: Layer, selection: Selection, mod: Draft, chosen: set[tuple[Kind, str]]
) -> tuple[list[Resource], list[Resource]]:
    """Animations and switches come whole, and textures bring their patches.

    The second list is the sprites and graphics that are wanted only as patches.
    """
    seen = seen_by(layer, mod.animations)
    for surface in SURFACES:
        names = with_partners((n for kind, n in chosen if kind == surface), seen.groups(surface))
        chosen |= {(surface, name) for name in names if not selection.exclude.match(surface, name)}
    textures = (each for each in layer.resources if (each.kind, each.name) in chosen)
    needed = {name for each in textures for name in patches_of(each)}
    needed = {name for name in needed if not selection.exclude.match("patches", name)}
    chosen |= {("patches", name) for name in needed}
    resources = [each for each in layer.resources if (kind_of(each), each.name) in chosen]
    pictures = [x for x in layer.resources if x.kind in _PICTURES and not x.range]
    needed -= {each.name for each in pictures if (each.kind, each.name) in chosen}
    return resources, [each for each in pictures if each.name in needed]


def report_misses(
    patterns: Patterns, key: str, names: Collection[str], report: Callable[..., None]
) -> None:
    why = "the source has no kind or resource of that name"
    for word in patterns.unused():
        fix = suggestion(word.text.rpartition("/")[2], [*KINDS, *sorted(names)])
        what = f"`{key}` has `{word.text}`, which matches nothing"
        report("no-match", what, word.origin, why=why, fix=fix)


def with_private_patches(layer: Layer, lent: Sequence[Resource], mod: Draft) -> Layer:
    """Under its own name, a sprite that came along as a patch would take over the game's sprite."""
    taken = {each.name for each in layer.resources}.union(*mod.base.values())
    patches = [structs.replace(each, kind="patches") for each in lent if not is_original(each, mod)]
    names = {x.name: fresh_name(x.name, x.data, lambda name: name not in taken) for x in patches}
    why = "it is wanted only as a wall patch"
    return rename_layer(layer.plus(patches), {LOOSE: names}, mod, why)
