"""What a WAD merely copied from the IWAD is not its author's work, and must override nothing."""

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES, TEXTURE_TABLES
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.loaded.animations import find_runs
from wadpipe.merging.animations import seen_by
from wadpipe.merging.draft import Draft, Key, Layer
from wadpipe.merging.equality import same
from wadpipe.model.mod import Animations
from wadpipe.model.resource import LOOSE, Resource, patches_of

INHERITED = "the same as the IWAD's"


def own_work(layer: Layer, mod: Draft, beneath: Animations) -> Layer:
    """The layer without what it inherits, and with the frames of the cycles that it holds."""
    animations = seen_by(layer, beneath)
    runs = {key: animations.runs[key] for key in find_runs(layer.resources, animations.cycles)}
    inherited = _inherited(layer, mod) if layer.packed and mod.iwad else set()
    for key, frames in list(runs.items()):
        whole = {(key[0], name) for name in frames}
        if frames == mod.stock.runs.get(key) and whole <= inherited:
            del runs[key]
        elif key in mod.stock.runs:  # one changed frame makes the whole cycle this source's
            inherited -= whole
    if inherited:
        layer = mod.drop_from(layer, lambda x: (x.space, x.name) in inherited, INHERITED)
    rows = [row for row in layer.rows if row != mod.stock.in_force(row)]
    return structs.replace(layer, runs=runs, rows=rows)


def _inherited(layer: Layer, mod: Draft) -> set[Key]:
    texts = {x.name: x.data for x in mod.original(LOOSE).values() if x.name in CUMULATIVE}
    verdicts: dict[Key, bool] = {}
    for each in layer.resources:
        key = each.space, each.name
        if each.name in CUMULATIVE and each.space == LOOSE:
            verdicts[key] = verdicts.get(key, True) and texts.get(each.name) == each.data
        elif each.name not in TABLES:  # of several with one name, the last counts
            verdicts[key] = is_original(each, mod)
    # The texture tables only make sense together.
    own = layer.of(LOOSE)
    for names in (TEXTURE_TABLES, ["ANIMATED"], ["SWITCHES"]):
        copied = all(is_original(own[x], mod) for x in names if x in own)
        verdicts |= {(LOOSE, name): copied for name in names if name in own}
    redrawn = {key[1] for key, copied in verdicts.items() if key[0] not in SURFACES and not copied}
    for each in layer.resources:
        if each.texture and not redrawn.isdisjoint(patches_of(each)):
            verdicts["textures", each.name] = False
    return {key for key, copied in verdicts.items() if copied}


def is_original(resource: Resource, mod: Draft) -> bool:
    original = mod.original(resource.space).get(resource.name)
    return original is not None and same(resource, original)


def is_new_definition(texture: Resource, mod: Draft) -> bool:
    """Whether a texture is its source's own, not the IWAD's definition over a redrawn patch."""
    original = mod.original("textures").get(texture.name)
    return original is None or original.texture != texture.texture
