"""A source's `rename` key."""

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.formats.maps.names import map_names
from wadpipe.merging.draft import Draft, Layer, Row
from wadpipe.merging.inheriting import INHERITED, is_original
from wadpipe.merging.moving import move_maps
from wadpipe.merging.renaming import rename_layer
from wadpipe.model.recipe import Word
from wadpipe.model.resource import kind_of, plain_kind
from wadpipe.model.wording import suggestion
from wadpipe.sources.selection import split_kind

_REASON = "asked for by `rename`"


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
    layer = rename_layer(_with_following_rows(layer, renames, mod), renames, mod, _REASON)
    return move_maps(layer, moves, mod, _REASON)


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
