"""How pictures, textures and animations differ."""

from collections.abc import Iterator

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.formats.animated import Animation
from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import Texture
from wadpipe.inspection.diff.changes import Change, became
from wadpipe.inspection.tables import animated, built_in_animations, texture_problem
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap, Painter
from wadpipe.loaded.sprites import slots
from wadpipe.model.grouping import grouped
from wadpipe.model.wording import count, some


def bitmap_changes(old: Bitmap, new: Bitmap) -> list[str]:
    """Raises FormatError if they look the same but their lumps hold more than was drawn."""
    found = became("size", *("{} x {}".format(*x.size) for x in (old, new)))
    if not found and (unlike := int(old.unlike(new).sum())):
        found = [f"{unlike:,} of {old.pixels.size:,} pixels"]
    found += became("offset", *("{}, {}".format(*x.offset) for x in (old, new)))
    if not found and not (old.exact and new.exact):
        raise FormatError("not all of it could be drawn")
    return found


def sprite_changes(before: Archive, after: Archive) -> Iterator[Change]:
    """Order matters among sprites only where two lumps claim one frame and rotation."""
    old, new = _claims(before), _claims(after)
    winners = {
        (names[-1], old[slot][-1]): None
        for slot, names in new.items()
        if set(names) == set(old.get(slot, ())) and names[-1] != old[slot][-1]
    }
    for winner, loser in winners:
        yield Change("sprites", winner, "changed", (f"now comes after {loser}, and hides it",))


def _claims(archive: Archive) -> dict[str, list[str]]:
    names = (each.name for each in archive.resources if each.kind == "sprites")
    return grouped((slot, name) for name in names for _, slot in slots(name))


def texture_caption(texture: Texture) -> str:
    return f"{texture.width} x {texture.height}, {count(len(texture.patches), 'patch', 'patches')}"


def placements(texture: Texture) -> list[str]:
    return [f"{place.patch} at {place.x}, {place.y}" for place in texture.patches]


def texture_changes(before: Archive, after: Archive) -> Iterator[Change]:
    old, new = _definitions(before), _definitions(after)
    for name in new | old:
        if name not in old:
            texture = new[name][0][1]
            yield Change("textures", name, "added", (texture_caption(texture),), None, texture)
        elif name not in new:
            texture = old[name][0][1]
            yield Change("textures", name, "removed", (texture_caption(texture),), texture)
        else:
            (old_lump, a), (new_lump, b) = old[name][0], new[name][0]
            found = _definition_changes(a, b) + became("table", old_lump, new_lump)
            found += became("copies", len(old[name]), len(new[name]))
            if len(old[name]) == len(new[name]) and old[name][1:] != new[name][1:]:
                found.append("a later copy changed")
            # Number 0 means "no texture", so whichever comes first is never drawn.
            was_first, is_first = name == next(iter(old)), name == next(iter(new))
            if was_first != is_first:
                found.append(f"{'now' if is_first else 'no longer'} the first, which is not drawn")
            touched = {p.patch: None for p in a.patches + b.patches}
            swapped = [x for x in touched if before.data(x) != after.data(x)]
            if a != b or swapped:
                found += _composed_changes(a, b, (before.painter, after.painter), swapped)
            if found:
                yield Change("textures", name, "changed", tuple(found), a, b)


def _definitions(archive: Archive) -> dict[str, list[tuple[str, Texture]]]:
    pairs = zip(archive.textures.sources, archive.textures.textures, strict=True)
    return grouped((texture.name, (archive.names[at], texture)) for at, texture in pairs)


def _definition_changes(old: Texture, new: Texture) -> list[str]:
    found = became("size", *(f"{x.width} x {x.height}" for x in (old, new)))
    if old.patches != new.patches:
        before, after = placements(old), placements(new)
        for end in (0, -1):
            while before and after and before[end] == after[end]:
                del before[end], after[end]
        gone, come = some(before, " + "), some(after, " + ")
        found.append(
            f"{gone} -> {come}" if gone and come else f"gains {come}" if come else f"loses {gone}"
        )
    return found + became("flags and scale", f"{old.flags:#x}", f"{new.flags:#x}")


def _composed_changes(
    old: Texture, new: Texture, painters: tuple[Painter, Painter], swapped: list[str]
) -> list[str]:
    if (old.width, old.height) != (new.width, new.height):
        return []  # the definition has said so
    try:
        (a, old_missing), (b, new_missing) = painters[0].compose(old), painters[1].compose(new)
    except FormatError:
        return []  # a patch that changed is reported as a lump
    if old_missing != new_missing:
        lacks = (some(missing) or "none" for missing in (old_missing, new_missing))
        return ["missing patches {} -> {}".format(*lacks)]
    if unlike := int(a.unlike(b).sum()):
        cause = f", through {some(swapped)}" if old == new else ""
        return [f"{unlike:,} of {a.pixels.size:,} pixels{cause}"]
    return ["the same pixels"] if old != new and a.exact and b.exact else []


def animation_changes(before: Archive, after: Archive) -> Iterator[Change]:
    """Order matters only where the engine counts from one name to another."""
    surfaces = ("flats",) if texture_problem(before) or texture_problem(after) else SURFACES
    known = [
        Animation(each.surface, each.first, each.last)
        for side in (before, after)
        for each in (*built_in_animations(side), *(animated(side) or ()))
        if each.surface in surfaces
    ]
    orders = {surface: (_order(before, surface), _order(after, surface)) for surface in surfaces}
    for animation in dict.fromkeys(known):
        sides = zip((before, after), orders[animation.surface], strict=True)
        old, new = (_run(side, animation, order) for side, order in sides)
        if old is not None and new is not None and old != new:
            runs = (some(run, " ") or "none, as the ends are out of order" for run in (old, new))
            detail = "{}: {} -> {}".format(animation.surface, *runs)
            yield Change("animations", f"{animation.first}..{animation.last}", "changed", (detail,))
    # These animate by position too, from tables that wadpipe does not read.
    if any("ANIMDEFS" in x.last or not x.game.knows_animations for x in (before, after)):
        for surface, (old_order, new_order) in orders.items():
            if [x for x in old_order if x in new_order] != [x for x in new_order if x in old_order]:
                detail = "the order changed, which may alter an ANIMDEFS or Strife animation"
                yield Change("animations", surface, "changed", (detail,))


def _order(archive: Archive, surface: Surface) -> dict[str, None]:
    if surface == "textures":
        return dict.fromkeys(archive.numbering[surface].names)
    names = [each.name for each in archive.resources if each.kind == "flats"]
    return dict.fromkeys(reversed(dict.fromkeys(reversed(names))))


def _run(archive: Archive, animation: Animation, order: dict[str, None]) -> list[str] | None:
    """The frames that this WAD gives an animation, or None if it has no say in them."""
    if animation.last not in order:
        return None
    if animation.first in order:
        return archive.frames(animation)
    if animation.surface == "textures":
        return None
    # The cycle starts in the IWAD and runs through every flat up to this end.
    names = list(order)
    return names[: names.index(animation.last) + 1]
