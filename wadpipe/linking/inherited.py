"""When two resources are the same, and so which of a WAD's are only copies of the IWAD's."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES, TEXTURE_TABLES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.columns import first_post
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.formats.sniff import picture_header
from wadpipe.linking.animations import lay_over, runs_in, seen_by
from wadpipe.linking.draft import Draft, Key, Layer
from wadpipe.linking.rewrite import rewritten
from wadpipe.model.resource import LOOSE, Resource, patches_of

INHERITED = "the same as the IWAD's"


def same(a: Resource, b: Resource) -> bool:
    """Equal content. Pictures are compared by their pixels, as tools cut posts differently."""
    if a.data == b.data:
        return a.members == b.members and a.texture == b.texture
    if a.kind not in ("patches", "sprites", "graphics"):
        return False
    first, second = picture_header(a.data), picture_header(b.data)
    fields = 2 if a.kind == b.kind == "patches" else 4  # a wall ignores its patches' offsets
    if not first or not second or first[:fields] != second[:fields]:
        return False
    return a.data[8:] == b.data[8:] or _same_pixels(a.data, b.data, first.width // 2)


def _same_pixels(a: bytes, b: bytes, column: int) -> bool:
    # Decoding is slow, and one column's first post tells most pictures apart.
    (top, pixels), (other_top, others) = first_post(a, column), first_post(b, column)
    if top == other_top and pixels[: len(others)] != others[: len(pixels)]:
        return False
    with suppress(FormatError):
        first, second = Picture.decode(a), Picture.decode(b)
        return (first.mask, first.pixels) == (second.mask, second.pixels)
    return False


def same_surface(a: Resource, b: Resource, picture: Callable[[str], Resource | None]) -> bool:
    """Like `same`, but textures may draw the same pixels from patches of different names."""
    if not a.texture or not b.texture or a.texture == b.texture:
        return same(a, b)
    shapes = [
        (x.data, t.width, t.height, t.flags, [(p.x, p.y) for p in t.patches])
        for x, t in ((a, a.texture), (b, b.texture))
    ]

    def alike(first: str, second: str) -> bool:
        one, other = picture(first), picture(second)
        return first == second or bool(one and other and same(one, other))

    return shapes[0] == shapes[1] and all(map(alike, patches_of(a), patches_of(b)))


def is_original(resource: Resource, draft: Draft) -> bool:
    original = draft.original(resource.space).get(resource.name)
    return original is not None and same(resource, original)


def is_new_definition(texture: Resource, draft: Draft) -> bool:
    """Whether a texture is its source's own, not the IWAD's definition over a redrawn patch."""
    original = draft.original(texture.space).get(texture.name)
    return original is None or original.texture != texture.texture


def drop_inherited(given: Sequence[Layer], draft: Draft, *, has_entries: bool) -> list[Layer]:
    """Under `rename` each source with maps is isolated, and its author saw only those without."""
    layers = list(given)
    if draft.policy == "rename" and (len(layers) > 1 or has_entries):
        layers = [structs.replace(x, is_isolated=_has_own_maps(x, draft)) for x in layers]
    beneath = draft.copy()
    for at in sorted(range(len(layers)), key=lambda at: layers[at].is_isolated):
        layers[at] = own_work(layers[at], beneath)
        if not layers[at].is_isolated and len(layers) > 1:
            lay_over(layers[at], beneath)
    return layers


def _has_own_maps(layer: Layer, draft: Draft) -> bool:
    return any(not (layer.packed and is_original(x, draft)) for x in layer.of("maps").values())


def own_work(layer: Layer, beneath: Draft) -> Layer:
    """The layer without what it inherits, and with the frames of the cycles that it holds."""
    animations, stock = seen_by(layer, beneath.animations), beneath.stock
    runs = {key: animations.runs[key] for key in layer.runs or runs_in(layer, animations.cycles)}
    inherited = _inherited(layer, beneath) if layer.packed and beneath.iwad else set()
    for key, frames in list(runs.items()):
        whole = {(key[0], name) for name in frames}
        if frames == stock.runs.get(key) and whole <= inherited:
            del runs[key]
        elif key in stock.runs:  # one changed frame makes the whole cycle this source's
            inherited -= whole
    if inherited:
        layer = beneath.drop_from(layer, lambda x: (x.space, x.name) in inherited, INHERITED)
    rows = [row for row in layer.rows if row != stock.in_force(row)]
    levels = {} if (LOOSE, "UMAPINFO") in inherited else layer.levels
    return structs.replace(layer, runs=runs, rows=rows, levels=levels)


def _inherited(layer: Layer, draft: Draft) -> set[Key]:
    texts = {x.name: x.data for x in draft.original(LOOSE).values() if x.name in CUMULATIVE}
    verdicts: dict[Key, bool] = {}
    for each in layer.resources:
        key = each.space, each.name
        if each.name in CUMULATIVE and each.space == LOOSE:
            is_copy = verdicts.get(key, True) and texts.get(each.name) == each.data
        else:  # of several with one name, the last counts
            is_copy = is_original(each, draft)
        verdicts[key] = is_copy and not _will_change(each, layer, draft)
    # The texture tables only make sense together.
    tables = [(LOOSE, name) for name in TEXTURE_TABLES if (LOOSE, name) in verdicts]
    verdicts |= dict.fromkeys(tables, all(verdicts[key] for key in tables))
    redrawn = {
        name
        for (space, name), is_copy in verdicts.items()
        if not is_copy and space not in SURFACES and name not in TABLES
    }
    for each in layer.resources:
        if each.texture and not redrawn.isdisjoint(patches_of(each)):
            verdicts[each.space, each.name] = False
    return {key for key, is_copy in verdicts.items() if is_copy}


def _will_change(resource: Resource, layer: Layer, draft: Draft) -> bool:
    if resource.members and layer.entry:  # it is the map that was asked for, whoever made it
        return True
    if resource.name == "UMAPINFO":
        return bool(layer.renames or layer.entry)
    return rewritten(resource, layer.renames, draft.game) != resource
