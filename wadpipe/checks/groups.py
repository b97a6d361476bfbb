"""The rules in three groups, each with all the data that it reads, so that it can be remembered.

Every group may also read the directory's shape (all but the lumps' data), DEHACKED, PNAMES and
ports' scripts. A rule that reads any other lump must have it listed here.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from wadpipe.checks.view import FLATS, MAP, SPRITES, View, could_be_flat
from wadpipe.engine.targets import Target
from wadpipe.model.diagnostic import Diagnostic

_TABLES = frozenset({"TEXTURE1", "TEXTURE2", "ANIMATED", "SWITCHES"})
_HEAD = 64  # all that the rules read of a lump from wadpipe's own encoders


class Group(NamedTuple):
    reads: Callable[[View], list[bytes]]
    rules: Callable[[View], Iterator[Diagnostic]]


def _sprite_data(view: View) -> list[bytes]:
    lumps = [at for at in view.within(SPRITES) if view.own[at] and not view.is_converted(at)]
    return [view.entries[at].data for at in lumps]


def _sprite_rules(view: View) -> Iterator[Diagnostic]:
    from wadpipe.checks.rules import pictures, sprites

    found = view.sprites
    yield from sprites.check(view, found)
    shown = [at for at in found.marked if view.names[at][:4] in found.prefixes]
    yield from pictures.contents(view, shown, "sprite")


def _level_data(view: View) -> list[bytes]:
    named = view.pnames | _TABLES
    lumps = zip(view.entries, view.names, view.spaces, strict=True)
    data = [entry.data for entry, name, space in lumps if space == MAP or name in named]
    if view.stock and not view.first:  # the IWAD that this one was made from
        data += [view.stock.data(name) or b"" for name in ("PNAMES", *sorted(named))]
        data += [view.stock.entries[at].data for at in view.stock.patches]
    # A floor may name any lump, and it matters whether that is as large as a flat.
    return [*data, bytes(map(could_be_flat, view.entries))]


def _level_rules(view: View) -> Iterator[Diagnostic]:
    from wadpipe.checks.rules import animations, game, pictures, textures
    from wadpipe.checks.walls import Walls

    walls = Walls(view)
    yield from game.check(view, walls)
    yield from textures.check(view, walls)
    used = {each.patch for number in walls.own for each in walls.textures[number].patches}
    patches = sorted(view.last[name] for name in used if name in view.last)
    if view.target == Target.ZDOOM:  # which takes a flat for a patch too
        patches = [at for at in patches if view.spaces[at] != FLATS]
    yield from pictures.contents(view, patches, "patch")
    yield from animations.check(view, walls)
    stock = bool(view.stock) and (
        not view.first or view.mine("DEHACKED") is not None or walls.changes_stock
    )
    if stock or any(view.own[span.start] for span in view.maps.values()):
        from wadpipe.checks.rules.maps import structure as maps  # and with it NumPy

        yield from maps.check(view, walls, view.sprites, stock)


def _other_data(view: View) -> list[bytes]:
    data, heads = [], []
    for at in range(view.first, len(view.entries)):
        if view.spaces[at] in (MAP, SPRITES) or not view.own[at]:
            continue
        lump = view.entries[at].data
        if view.is_converted(at):
            heads += [len(lump).to_bytes(8), lump[:_HEAD]]
        else:
            data.append(lump)
    return [*data, b"".join(heads)]


def _other_rules(view: View) -> Iterator[Diagnostic]:
    from wadpipe.checks.actors import sprite_table
    from wadpipe.checks.rules import flats, lumps, pictures, sounds, sprites

    yield from sprites.unmarked(view, set(sprite_table(view.dehacked, Target.VANILLA).values()))
    for subject in (flats, pictures, sounds, lumps):
        yield from subject.check(view)


GROUPS = {
    b"sprites": Group(_sprite_data, _sprite_rules),
    b"levels": Group(_level_data, _level_rules),
    b"others": Group(_other_data, _other_rules),
}
