"""A WAD opened for looking at, together with what it borrows from the IWAD."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.games import DOOM2, HERETIC, Game, detect_game
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.formats.animated import Animation, decode_animated
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.textures import TEXTURE_LUMPS, Texture, decode_pnames, decode_textures
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.archive import Archive
from wadpipe.model.resource import Resource


class TextureTable(Struct, frozen=True):
    """The definitions that the engine would read, in its order, each with its lump's name."""

    rows: Sequence[tuple[str, Texture]] = ()
    problem: str = ""  # why it cannot be read; there are then no rows

    def first(self) -> dict[str, Texture]:
        """The definition in force for each name: the first, unlike lumps."""
        found: dict[str, Texture] = {}
        for _, texture in self.rows:
            found.setdefault(texture.name, texture)
        return found


def read_table(lumps: dict[str, bytes]) -> TextureTable:
    present = [name for name in TEXTURE_LUMPS if name in lumps]
    if not present:
        return TextureTable()
    if "PNAMES" not in lumps:
        return TextureTable(problem=f"{present[0]} needs the IWAD's PNAMES: give --iwad")
    name = "PNAMES"
    rows: list[tuple[str, Texture]] = []
    try:
        pnames = decode_pnames(lumps[name])
        for name in present:
            rows += [(name, texture) for texture in decode_textures(lumps[name], pnames)]
    except FormatError as cause:
        return TextureTable(problem=f"cannot read {name}: {cause}")
    return TextureTable(rows)


def by_name(loaded: Iterable[Resource]) -> dict[str, bytes]:
    """What each name finds as a patch or a table. Ranges such as HI_ are only a last resort."""
    usable = (x for x in loaded if x.kind not in ("maps", "flats"))
    return {x.name: x.data for x in sorted(usable, key=lambda x: not x.range)}


class Contents:
    def __init__(self, wad: Wad, file: str, base: Archive | None = None) -> None:
        self.wad, self.file, self.base = wad, file, base
        self.inherited = base.resources if base else ()
        self.resources = Archive.of(wad, file, base).resources
        self.names = [upper_name(lump.name) for lump in wad.lumps]
        self.game: Game = base.game if base else detect_game(set(self.names))
        self.lumps = by_name((*self.inherited, *self.resources))
        playpal = self.lumps.get("PLAYPAL", b"")
        self.has_palette = len(playpal) >= PALETTE_BYTES
        self.palette = playpal[:PALETTE_BYTES] if self.has_palette else DOOM_PALETTE

    @cached_property
    def textures(self) -> TextureTable:
        return read_table(self.lumps)

    def entries(self) -> Iterator[tuple[Lump, Resource | None, bool]]:
        """Each entry, its resource (None for a range marker), and whether it is inside a map."""
        lumps = iter(zip(self.names, self.wad.lumps, strict=True))
        resources = iter(self.resources)
        waiting = next(resources, None)
        for name, lump in lumps:
            if waiting is None or (waiting.name, waiting.data) != (name, lump.data):
                yield lump, None, False
                continue
            yield lump, waiting, False
            for _ in waiting.members:
                yield next(lumps)[1], waiting, True
            waiting = next(resources, None)

    @cached_property
    def animated(self) -> list[Animation] | None:
        """The rows of ANIMATED, if there is one that can be read."""
        try:
            return decode_animated(self.lumps["ANIMATED"])
        except (KeyError, FormatError):
            return None

    def built_in_animations(self) -> list[Animation]:
        # With no IWAD to tell by, a PWAD may be for either game; their names do not overlap.
        games: tuple[Game, ...] = (self.game,) if self.base else (DOOM2, HERETIC)
        return [
            Animation(surface, cycle[0], cycle[-1])
            for game in games
            for surface in SURFACES
            for cycle in game.cycles[surface]
        ]

    def texture_order(self) -> list[str]:
        """Ports number the pictures in TX_START after the tables' textures."""
        loose = (x.name for x in self.resources if x.range == "TX")
        return [*(texture.name for _, texture in self.textures.rows), *loose]

    @cached_property
    def _orders(self) -> dict[Surface, tuple[list[str], dict[str, int]]]:
        """The order in which the engine counts each surface, and the place that each name finds."""
        textures = self.texture_order()
        flats = {x.name for x in self.resources if x.kind == "flats"}
        return {
            "flats": (self.names, {x: at for at, x in enumerate(self.names) if x in flats}),
            "textures": (textures, {x: at for at, x in reversed(list(enumerate(textures)))}),
        }

    def frames(self, animation: Animation) -> list[str]:
        """Whatever lies between an animation's ends, if both are here and in order."""
        names, places = self._orders[animation.surface]
        if animation.first not in places or animation.last not in places:
            return []
        return names[places[animation.first] : places[animation.last] + 1]
