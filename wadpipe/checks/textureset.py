"""The wall textures that the engine ends up with, and how their patches cover them."""

from collections.abc import Collection
from functools import cache, cached_property

from msgspec import Struct

from wadpipe.checks.checked import CheckedMod
from wadpipe.formats.sniff import picture_size
from wadpipe.formats.textures import TEXTURE_LUMPS, Placement
from wadpipe.model.diagnostic import Origin


class Span(Struct, frozen=True, gc=False):
    """Neighbouring columns under the same patches. With two or more they are a composite."""

    start: int
    stop: int
    depth: int  # how many patches
    sole: Placement | None  # the patch, if there is just one


class TextureSet:
    def __init__(self, mod: CheckedMod) -> None:
        self.mod = mod
        tables = mod.textures
        self.defined, self.numbers = tables.textures, tables.numbers
        self.sources, self.faults = tables.sources, tables.faults
        # Doom's IWAD has a TEXTURE2, which stays in force unless it is replaced too.
        replaced = "TEXTURE2" in mod.last or bool(mod.known_game and not mod.game.has_texture2)
        alone = replaced and "TEXTURE1" in mod.last and not mod.target.every_texture_table
        self.whole = bool(self.defined) and not self.faults and (mod.whole or alone)
        self.size = cache(lambda patch: picture_size(mod.data(patch) or b""))
        self.spans = cache(self._cover)

    @cached_property
    def stock(self) -> "TextureSet | None":
        if not self.mod.base:
            return None
        tables = [self.mod.last.get(name, -1) for name in (*TEXTURE_LUMPS, "PNAMES")]
        return self if max(tables) < self.mod.first else self.mod.base.derive(TextureSet)

    @cached_property
    def own(self) -> list[int]:
        """The textures whose definition, or one of whose patches, is the mod's."""
        return self.changed_by(self.repainted)

    @cached_property
    def repainted(self) -> dict[str, bytes]:
        """The patches that the mod brings, each with the IWAD's lump of that name, if any."""
        mod, stock = self.mod, self.mod.base
        mine = [name for name in mod.pnames if mod.mine(name) is not None] if stock else []
        return {name: (stock and stock.data(name)) or b"" for name in mine}

    @cached_property
    def reshaped(self) -> list[int]:
        """Those of `own` that are not just the IWAD's in new colours, warts and all."""
        patches = self.repainted.items()
        return self.changed_by({x for x, old in patches if picture_size(old) != self.size(x)})

    def is_restated(self, number: int, *, any_size: bool = False) -> bool:
        """Whether a texture has one of the IWAD's names, and is made of the IWAD's patches.

        Packs repeat Doom II's definitions, warts and all, and those differ from Freedoom's.
        With `any_size`, the mod may also have put patches of another size in their place.
        """
        texture, stock = self.defined[number], self.stock
        if not stock or texture.name not in stock.numbers:
            return False
        if any_size:
            return all(each.patch in stock.mod.last for each in texture.patches)
        return all(stock.size(each.patch) == self.size(each.patch) for each in texture.patches)

    def changed_by(self, patches: Collection[str]) -> list[int]:
        """The textures that are defined anew, or that use one of `patches`."""
        if not self.stock:
            return list(range(len(self.defined)))
        stock = set(self.stock.defined)
        return [
            number
            for number, texture in enumerate(self.defined)
            if texture not in stock
            or (patches and any(each.patch in patches for each in texture.patches))
        ]

    @property
    def changes_stock(self) -> bool:
        """Whether any of the IWAD's textures is gone, redrawn or moved to the first place."""
        if not self.stock:
            return False
        old = self.stock.numbers
        changed = any(self.defined[number].name in old for number in self.own)
        moved = self.defined[:1] != self.stock.defined[:1]
        return changed or moved or not old.keys() <= self.numbers.keys()

    def where(self, number: int) -> Origin:
        """The definition, unless all that the mod changed is a patch or PNAMES."""
        mod, texture, source = self.mod, self.defined[number], self.sources[number]
        if origin := mod.file(source).texture_origins.get(texture.name):
            return origin.of_lump(texture.name)
        if source < mod.first or (self.stock and texture in self.stock.defined):
            for name in [*(each.patch for each in texture.patches), "PNAMES"]:
                if (at := mod.mine(name)) is not None:
                    return mod.where(at)
        return mod.where(source)

    def _cover(self, number: int) -> list[Span]:
        """A texture from left to right; empty if a patch is absent or is not a picture."""
        texture = self.defined[number]
        edges = []
        for index, each in enumerate(texture.patches):
            if not (size := self.size(each.patch)):
                return []
            if len(texture.patches) == 1 and each.x <= 0 < texture.width <= each.x + size[0]:
                return [Span(0, texture.width, 1, each)]
            left, right = max(each.x, 0), min(each.x + size[0], texture.width)
            if left < right:
                edges += [(left, 1, index), (right, -1, -index)]
        spans = []
        at = count = total = 0  # where one patch is left, `total` is its index
        for x, step, index in [*sorted(edges), (texture.width, 0, 0)]:
            if x > at:
                spans.append(Span(at, x, count, texture.patches[total] if count == 1 else None))
            at, count, total = x, count + step, total + index
        return spans
