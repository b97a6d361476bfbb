"""Merge sprites as the engine sees them: by frame and rotation, not by lump name.

Each lump claims slots. A lump that keeps all its claims stays, one that keeps none goes, and one
that keeps some is issued again under names that claim only those.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.formats.errors import FormatError
from wadpipe.merging.equality import same
from wadpipe.model.diagnostic import warning
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.resource import Resource

Slot = str  # prefix, frame and one rotation
Claim = tuple[int, int]  # which lump, and which half of its name
Settle = Callable[[Resource, Resource], bool]  # (held, new) -> whether the new one wins


def merge_sprites(layers: Sequence[Layer], mod: Mod, settle: Settle) -> list[Resource]:
    """Fill in `mod.sprites`, and return the lumps that no longer go by their names."""
    groups = [[x for x in layer.resources if x.kind == "sprites"] for layer in layers]
    bringers = [layer for layer, group in zip(layers, groups, strict=True) if group]
    if not mod.original("sprites") and len(bringers) == 1 and not bringers[0].packed:
        mod.sprites = next(filter(None, groups))
        return []
    touched = {each.name[:4] for group in groups for each in group}
    lumps = [each for each in mod.original("sprites").values() if each.name[:4] in touched]
    from_base = len(lumps)
    holders: dict[Slot, list[Claim]] = {}
    for index, each in enumerate(lumps):
        holders |= {slot: [(index, half)] for half, slot in _claims(each.name)}
    for layer, group in zip(layers, groups, strict=True):
        start = len(lumps)
        lumps += group
        _claim(lumps, start, from_base, holders, settle, forgiving=layer.packed)
    gone = []
    for index, each in enumerate(lumps):
        kept = [(half, slot) for half, slot in _claims(each.name) if (index, half) in holders[slot]]
        if len(kept) == len(list(_claims(each.name))):
            mod.sprites += [each] if index >= from_base else []
            continue
        gone.append(each)
        mod.sprites += _reissued(each, kept, mod)
        if index < from_base:
            mod.outdone_sprites.add(each.name)
        elif not kept:
            mod.drop(each, "another sprite has that frame and rotation")
    return gone


def _claims(name: str) -> Iterator[tuple[int, Slot]]:
    halves = sprite_halves(name)
    if not halves:
        yield 0, f"/{name}"  # not a sprite's name, so it competes only with its like
    for half, (frame, rotation) in enumerate(halves):
        for each in ROTATIONS if rotation == "0" else rotation:
            yield half, name[:4] + frame + each


def _claim(
    lumps: Sequence[Resource],
    start: int,
    from_base: int,
    holders: dict[Slot, list[Claim]],
    settle: Settle,
    *,
    forgiving: bool,
) -> None:
    """Let one source's lumps, from `start` on, claim their slots.

    Within a WAD the later lump wins, as in ports. Two of an author's own files are both kept, for
    the checks to name: neither is more likely to be the one that was meant.
    """
    verdicts: dict[tuple[int, int], bool] = {}
    for index in range(start, len(lumps)):
        for half, slot in _claims(lumps[index].name):
            rival, rival_half = holders.get(slot, [(-1, 0)])[-1]
            if rival >= start and not forgiving:
                holders[slot].append((index, half))
                continue
            if from_base <= rival < start:
                if (rival, index) not in verdicts:
                    held, new = lumps[rival], lumps[index]
                    if half == rival_half and same(held, new):
                        verdicts[rival, index] = held.name != new.name
                    else:
                        verdicts[rival, index] = settle(held, new)
                if not verdicts[rival, index]:
                    continue
            holders[slot] = [(index, half)]


def _reissued(lump: Resource, kept: Sequence[tuple[int, Slot]], mod: Mod) -> Iterator[Resource]:
    for half, (frame, _) in enumerate(sprite_halves(lump.name)):
        names = [slot for which, slot in kept if which == half]
        if len(names) == len(ROTATIONS):
            names = [f"{lump.name[:4]}{frame}0"]
        data = _mirrored(lump, mod) if half and names else lump.data
        yield from (structs.replace(lump, name=name, data=data) for name in names)


def _mirrored(lump: Resource, mod: Mod) -> bytes:
    """The engine does not mirror the left offset, so neither may we."""
    from wadpipe.convert.image.mirror import mirror_image

    try:
        return mirror_image(lump.data)
    except FormatError as cause:
        mod.diagnostics.append(
            warning(
                "damaged-picture",
                f"cannot mirror {lump.name}: {cause}",
                lump.where,
                why="half of this pair was replaced, and the other half will face the wrong way",
                fix="repair the picture, or replace both of its rotations",
            )
        )
        return lump.data
