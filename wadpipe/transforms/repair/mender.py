"""A mod under repair, with a record of what was mended and what could not be."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array, Grid
from wadpipe.formats.picture.pack_posts import pack_strips
from wadpipe.formats.sniff import picture_size
from wadpipe.formats.textures import Placement, Texture
from wadpipe.loaded.compose import HOLE, Painter
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, warning
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Mod, with_partners
from wadpipe.model.report import Mended
from wadpipe.model.resource import LOOSE, Resource, patches_of
from wadpipe.model.rules import Rule


class BeyondRepair(Exception):
    """Its text says why."""


class Mender:
    def __init__(self, mod: Mod, palette: bytes) -> None:
        self.mod, self.palette = mod, palette
        self.mended: list[Mended] = []
        self.failures: list[Diagnostic] = []
        size = sum(len(each.data) for each in mod.whole(LOOSE).values())
        self._painter = Painter(self._patch_data, palette, size)
        self._patches: dict[bytes, str] = {}
        spaces = [*mod.base.values(), *mod.spaces.values()]
        self._taken = {each.name for space in spaces for each in space.values()}
        self._taken.update(*map(patches_of, mod.whole("textures").values()))

    def put(self, resource: Resource) -> None:
        self.mod = self.mod.with_own(resource.space, {resource.name: resource})

    def undo(self, mod: Mod, mended: int) -> None:
        """Go back to that mod, when so many things had been mended."""
        self.mod, self.mended = mod, self.mended[:mended]
        self._patches = {x: name for x, name in self._patches.items() if name in mod.own(LOOSE)}

    def done(self, resource: Resource, rule: Rule, action: str) -> None:
        self.mended.append(Mended(resource.kind, resource.name, resource.origin, rule.name, action))

    def failed(self, resource: Resource, rule: Rule, why: str) -> None:
        what, fix = (
            f"`repair` could not mend {rule.name} in {resource.name}",
            "mend it in its source",
        )
        where = resource.origin.of_lump(resource.name)
        failure = warning(rules.UNREPAIRED, what, where, why=why, fix=fix)
        if failure not in self.failures:  # each round tries it again
            self.failures.append(failure)

    def with_partners(self, textures: Iterable[str]) -> list[Resource]:
        """An animation's frames and a switch's two faces show in each other's places."""
        names = with_partners(textures, self.mod.animations.groups("textures"))
        return [each for name in names if (each := self.mod.find("textures", name))]

    def fresh_name(self, old: str, content: bytes) -> str:
        self._taken.add(name := fresh_name(old, content, lambda name: name not in self._taken))
        return name

    def pixels(self, texture: Resource) -> Array:
        """Palette indices and holes, as a port composes them."""
        assert texture.texture
        try:
            bitmap, missing = self._painter.compose(texture.texture)
        except FormatError as cause:
            raise BeyondRepair(str(cause)) from None
        if missing or bitmap.palette is None:
            raise BeyondRepair("one of its patches is missing, damaged, or not in Doom's format")
        return bitmap.pixels

    def redraw(self, texture: Resource, pixels: Array, name: str = "") -> None:
        """Define it, or a copy called `name`, as these pixels. Its height stays, for pegging."""
        assert texture.texture
        game, mask = self.mod.game, pixels != HOLE
        is_whole = game.whole_skies and texture.name in game.sky_textures
        grid = Grid(pixels.astype("u1"), None if mask.all() else mask, split=not is_whole)
        strips = pack_strips(grid)
        if not self.mod.target.tall_pictures and any(each.tall for each in strips):
            raise BeyondRepair("it has pixels further down than vanilla's pictures can hold")
        placements, x = [], 0
        for strip in strips:
            placements.append(Placement(self._patch(texture, strip.lump), x, 0))
            x += (picture_size(strip.lump) or (0, 0))[0]
        name, old = name or texture.name, texture.texture
        new = Texture(name, x, old.height, tuple(placements), old.flags)
        self.put(structs.replace(texture, name=name, texture=new))

    def _patch(self, texture: Resource, data: bytes) -> str:
        if data not in self._patches:
            name = self._patches[data] = self.fresh_name(texture.name, data)
            origin = self._owner(patches_of(texture)) or texture.origin
            self.put(Resource("patches", name, data, origin, converted=True))
        return self._patches[data]

    def _owner(self, patches: Sequence[str]) -> Origin | None:
        """The IWAD's patch among these, whose pixels a release must not hand out."""
        for found in filter(None, map(self._find_patch, patches)):
            original = self.mod.original(found.space).get(found.name)
            if found.origin.file == self.mod.iwad:
                return found.origin
            if original and original.data == found.data:
                return original.origin
        return None

    def _find_patch(self, name: str) -> Resource | None:
        return self.mod.find(LOOSE, name) or self.mod.find("sprites", name)

    def _patch_data(self, name: str) -> bytes | None:
        return found.data if (found := self._find_patch(name)) else None
