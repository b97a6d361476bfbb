"""Merge sprites as the engine sees them: by frame and rotation, not by lump name.

Each lump claims slots. A lump that keeps all its claims stays, one that keeps none goes, and one
that keeps some is issued again under names that claim only those.
"""

from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.formats.errors import FormatError
from wadpipe.loaded.sprites import slots
from wadpipe.merging.conflicts import settle
from wadpipe.merging.draft import Draft, Layer, keyed
from wadpipe.merging.equality import same
from wadpipe.model.resource import LOOSE, Resource, patches_of

Slot = str  # prefix, frame and one rotation
Claim = tuple[int, int]  # which lump, and which half of its name


def place_sprites(layers: Sequence[Layer], mod: Draft) -> None:
    sprites, gone = _merged(layers, mod)
    # A texture may use a sprite as its patch, and must not lose it when the sprite is replaced.
    textures = mod.whole("textures").values() if gone else ()
    used = {name for x in textures for name in patches_of(x)} - {each.name for each in sprites}
    for each in gone:
        if each.name in used and (each.origin.file != mod.iwad or mod.whole_game):
            mod.own(LOOSE).setdefault(each.name, structs.replace(each, kind="patches"))
    mod.own("sprites").update(keyed(sprites).get("sprites", {}))


def _merged(layers: Sequence[Layer], mod: Draft) -> tuple[list[Resource], list[Resource]]:
    """The mod's sprites, and the lumps that do not go by their names any more."""
    groups = [[x for x in layer.resources if x.kind == "sprites"] for layer in layers]
    bringers = [layer for layer, group in zip(layers, groups, strict=True) if group]
    if not mod.original("sprites") and len(bringers) == 1 and not bringers[0].packed:
        return next(filter(None, groups)), []
    touched = {each.name[:4] for group in groups for each in group}
    lumps = [each for each in mod.original("sprites").values() if each.name[:4] in touched]
    from_base = len(lumps)
    holders: dict[Slot, list[Claim]] = {}
    for index, each in enumerate(lumps):
        holders |= {slot: [(index, half)] for half, slot in slots(each.name)}
    for layer, group in zip(layers, groups, strict=True):
        start = len(lumps)
        lumps += group
        _claim(lumps, start, from_base, holders, mod, forgiving=layer.packed)
    sprites, gone = [], []
    for index, each in enumerate(lumps):
        claims = slots(each.name)
        kept = [(half, slot) for half, slot in claims if (index, half) in holders[slot]]
        if len(kept) == len(claims):
            sprites += [each] if index >= from_base else []
            continue
        gone.append(each)
        sprites += _reissued(each, kept, mod)
        if index < from_base:
            mod.replaced_sprites.add(each.name)
        elif not kept:
            mod.drop(each, "another sprite has that frame and rotation")
    return sprites, gone


def _claim(
    lumps: Sequence[Resource],
    start: int,
    from_base: int,
    holders: dict[Slot, list[Claim]],
    mod: Draft,
    *,
    forgiving: bool,
) -> None:
    """Let one source's lumps, from `start` on, claim their slots.

    Within a WAD the later lump wins, as in ports. Two of an author's own files are both kept, for
    the checks to name: neither is more likely to be the one that was meant.
    """
    verdicts: dict[tuple[int, int], bool] = {}
    for index in range(start, len(lumps)):
        for half, slot in slots(lumps[index].name):
            rival, rival_half = holders.get(slot, [(-1, 0)])[-1]
            if rival >= start and not forgiving:
                holders[slot].append((index, half))
                continue
            if from_base <= rival < start:
                if (rival, index) not in verdicts:
                    held, new = lumps[rival], lumps[index]
                    agree = half == rival_half and same(held, new)
                    wins = held.name != new.name if agree else settle(held, new, mod)
                    verdicts[rival, index] = wins
                if not verdicts[rival, index]:
                    continue
            holders[slot] = [(index, half)]


def _reissued(lump: Resource, kept: Sequence[tuple[int, Slot]], mod: Draft) -> Iterator[Resource]:
    for half, (frame, _) in enumerate(sprite_halves(lump.name)):
        names = [slot for which, slot in kept if which == half]
        if len(names) == len(ROTATIONS):
            names = [f"{lump.name[:4]}{frame}0"]
        data = _mirrored(lump, mod) if half and names else lump.data
        yield from (structs.replace(lump, name=name, data=data) for name in names)


def _mirrored(lump: Resource, mod: Draft) -> bytes:
    """The engine does not mirror the left offset, so neither may we."""
    from wadpipe.convert.image.mirror import mirror_image

    try:
        return mirror_image(lump.data)
    except FormatError as cause:
        mod.warning(
            "damaged-picture",
            f"cannot mirror {lump.name}: {cause}",
            lump.where,
            why="half of this pair was replaced, and the other half will face the wrong way",
            fix="repair the picture, or replace both of its rotations",
        )
        return lump.data
