"""Merge sprites as the engine sees them: by frame and rotation, not by lump name.

Each lump claims slots. A lump that keeps all its claims stays, one that keeps none goes, and one
that keeps some is issued again under names that claim only those.
"""

from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.formats.errors import FormatError
from wadpipe.linking.draft import Draft, Layer, keyed
from wadpipe.linking.inherited import same
from wadpipe.linking.resolve import contest
from wadpipe.loaded.sprites import slots
from wadpipe.model.diagnostic import unreadable
from wadpipe.model.grouping import grouped
from wadpipe.model.report import Renamed
from wadpipe.model.resource import LOOSE, Resource, patches_of

Slot = str  # prefix, frame and one rotation
Claim = tuple[int, int]  # which lump, and which half of its name
_DRAWN = set("12345")
_MIRRORS = {"2": "8", "3": "7", "4": "6"}


def place_sprites(layers: Sequence[Layer], draft: Draft) -> None:
    sprites, gone = _merged(layers, draft)
    # A texture may use a sprite as its patch, and must not lose it when the sprite is replaced.
    textures = draft.whole("textures").values() if gone else ()
    used = {name for x in textures for name in patches_of(x)} - {each.name for each in sprites}
    for each in gone:
        if each.name in used and (each.origin.file != draft.iwad or draft.whole_game):
            draft.own(LOOSE).setdefault(each.name, structs.replace(each, kind="patches"))
    draft.own("sprites").update(keyed(sprites).get("sprites", {}))


def _merged(layers: Sequence[Layer], draft: Draft) -> tuple[list[Resource], list[Resource]]:
    """The mod's sprites, and the lumps that do not go by their names any more."""
    groups = [[x for x in layer.resources if x.kind == "sprites"] for layer in layers]
    gone = _add_mirror_images(layers, groups, draft)
    bringers = [layer for layer, group in zip(layers, groups, strict=True) if group]
    if not draft.original("sprites") and len(bringers) == 1 and not bringers[0].packed:
        return next(filter(None, groups)), gone
    touched = {each.name[:4] for group in groups for each in group}
    lumps = [each for each in draft.original("sprites").values() if each.name[:4] in touched]
    from_base = len(lumps)
    holders: dict[Slot, list[Claim]] = {}
    for index, each in enumerate(lumps):
        holders |= {slot: [(index, half)] for half, slot in slots(each.name)}
    for layer, group in zip(layers, groups, strict=True):
        start = len(lumps)
        lumps += group
        _claim(lumps, range(from_base, start), holders, layer, draft)

    sprites = []
    for index, each in enumerate(lumps):
        claims = slots(each.name)
        kept = [(half, slot) for half, slot in claims if (index, half) in holders[slot]]
        if len(kept) == len(claims):
            sprites += [each] if index >= from_base else []
            continue
        gone.append(each)
        reissued = list(_reissued(each, kept, draft))
        sprites += reissued
        if index < from_base:
            draft.lent_sprites.update(x.name for x in reissued)
            draft.replaced_sprites.add(each.name)
        elif not kept:
            draft.drop(each, "another sprite has that frame and rotation")
    return sprites, gone


def _add_mirror_images(
    layers: Sequence[Layer], groups: Sequence[list[Resource]], draft: Draft
) -> list[Resource]:
    """Where an author has drawn rotations 1 to 5, the others are their mirror images.

    Returns the lumps that have a longer name in `groups` now.
    """
    own = [(x, group) for x, group in zip(layers, groups, strict=True) if not x.is_archive]
    names = (each.name for _, group in own for each in group)
    frames = grouped((x[:4] + frame, turn) for x in names for frame, turn in sprite_halves(x))
    half_drawn = {frame for frame, rotations in frames.items() if set(rotations) == _DRAWN}
    renamed = []
    for layer, group in own if half_drawn else ():
        for at, each in enumerate(list(group)):
            for half, (frame, rotation) in enumerate(sprite_halves(each.name)):
                if each.name[:4] + frame not in half_drawn or rotation not in _MIRRORS:
                    continue
                other = frame + _MIRRORS[rotation]
                if len(each.name) == 6:
                    group[at] = structs.replace(each, name=each.name + other)
                    renamed.append(each)
                    why = "its mirror image is the rotation that was not drawn"
                    row = Renamed(each.kind, each.name, group[at].name, layer.name, why)
                    draft.report.renamed.append(row)
                else:  # its name has no room for a third half
                    data = each.data if half else _mirrored(each, draft)
                    group.append(structs.replace(each, name=each.name[:4] + other, data=data))
    return renamed


def _claim(
    lumps: Sequence[Resource],
    earlier: range,
    holders: dict[Slot, list[Claim]],
    layer: Layer,
    draft: Draft,
) -> None:
    """Let one source's lumps claim their slots. They follow the `earlier` sources' lumps.

    Within a WAD the later lump wins, as in ports. Two of an author's own files are both kept, for
    the checks to name: neither is more likely to be the one that was meant.
    """
    verdicts: dict[tuple[int, int], bool] = {}
    for index in range(earlier.stop, len(lumps)):
        for half, slot in slots(lumps[index].name):
            rival, rival_half = holders.get(slot, [(-1, 0)])[-1]
            if rival >= earlier.stop and not layer.packed:
                holders[slot].append((index, half))
                continue
            if rival in earlier and (rival, index) not in verdicts:
                held, new = lumps[rival], lumps[index]
                if half == rival_half and same(held, new):
                    verdicts[rival, index] = held.name != new.name
                else:
                    bringer = draft.bringers["sprites", slot]
                    verdicts[rival, index] = contest(held, new, bringer, layer, draft)
            if verdicts.get((rival, index), True):
                holders[slot] = [(index, half)]
                draft.bringers["sprites", slot] = layer


def _reissued(lump: Resource, kept: Sequence[tuple[int, Slot]], draft: Draft) -> Iterator[Resource]:
    for half, (frame, _) in enumerate(sprite_halves(lump.name)):
        names = [slot for which, slot in kept if which == half]
        if len(names) == len(ROTATIONS):
            names = [f"{lump.name[:4]}{frame}0"]
        data = _mirrored(lump, draft) if half and names else lump.data
        yield from (structs.replace(lump, name=name, data=data) for name in names)


def _mirrored(lump: Resource, draft: Draft) -> bytes:
    """The engine does not mirror the left offset, so neither may we."""
    from wadpipe.convert.image.mirror import mirror_image

    try:
        return mirror_image(lump.data)
    except FormatError as cause:
        fix = "repair the picture, or replace both of its rotations"
        subject = f"{lump.name}, which has to be mirrored"
        draft.diagnostics.append(unreadable(subject, cause, lump.where, fix=fix))
        return lump.data
