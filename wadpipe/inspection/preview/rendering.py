"""Turn resources and textures into the views that suit them."""

from collections.abc import Iterable

import numpy as np
from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import as_text, describe, is_art, prepare_art, section_of
from wadpipe.inspection.diff.compare_art import placements, texture_caption
from wadpipe.inspection.preview.plans import plan
from wadpipe.inspection.preview.players import player
from wadpipe.inspection.preview.sheets import sprite_sheet
from wadpipe.inspection.preview.views import Other, Plan, Player, SpriteSheet, Tile, View, data_uri
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap, rgba_palette
from wadpipe.model.resource import FILES, Resource
from wadpipe.model.wording import count, some

_TEXT_SHOWN = 200_000  # characters
_SWATCH = 8  # pixels to a colour


def bitmap_tile(name: str, bitmap: Bitmap, facts: tuple[str, ...] = ()) -> Tile:
    src = data_uri("image/png", bitmap.png())
    return Tile(
        name,
        "{} x {}".format(*bitmap.size),
        facts,
        src,
        *bitmap.size,
        offset=bitmap.offset,
    )


class Renderer:
    """Draws each view at once, and embeds it. `live.py` has the other kind."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive

    def prepare(self, resources: Iterable[Resource]) -> None:
        prepare_art(self.archive, resources)

    def view(self, subject: Resource | Texture) -> View:
        if isinstance(subject, Texture):
            return self.texture(subject)
        if is_art(subject):
            return self.tile(subject)
        found: Tile | Plan | Player | Other
        if subject.kind == "maps":
            found = self._plan(subject)
        elif subject.kind in ("sounds", "music"):
            found = self._player(subject)
        else:
            found = self._lump(subject)
        name, path = name_and_path(subject)
        return structs.replace(found, name=name, path=path)

    def tile(self, resource: Resource) -> Tile:
        try:
            tile = self._picture(resource)
        except FormatError as cause:
            tile = Tile(resource.name, count(len(resource.data), "byte"), problem=str(cause))
        name, path = name_and_path(resource)
        return structs.replace(tile, name=name, path=path, kind=section_of(resource))

    def texture(self, texture: Texture) -> Tile:
        facts = (texture_caption(texture), *placements(texture))
        try:
            tile, missing = self._composed(texture)
        except FormatError as cause:
            return Tile(texture.name, facts[0], facts, problem=str(cause))
        problem = f"lacks {some(missing)}" if missing else ""
        return structs.replace(tile, facts=facts, problem=problem, kind="textures")

    def sheet(self, tiles: tuple[Tile, ...], lent: frozenset[str]) -> SpriteSheet:
        return sprite_sheet(tiles, lent, self.archive.game)

    def _picture(self, resource: Resource) -> Tile:
        bitmap = self.archive.painter.draw(resource)
        return bitmap_tile(resource.name, bitmap, (describe(resource).text,))

    def _composed(self, texture: Texture) -> tuple[Tile, list[str]]:
        bitmap, missing = self.archive.painter.compose(texture)
        return bitmap_tile(texture.name, bitmap), missing

    def _plan(self, resource: Resource) -> Plan:
        return plan(resource, self.archive.game)

    def _player(self, resource: Resource) -> Player:
        return player(resource, lambda media_type, make: data_uri(media_type, make()))

    def _lump(self, resource: Resource) -> Tile | Other:
        return _colours(self.archive, resource) or _other(resource)


def name_and_path(resource: Resource) -> tuple[str, str]:
    """A PK3's file that is no lump has its path for a name, and need not show it twice."""
    if resource.range == FILES:
        return resource.path or resource.name, ""
    return resource.name, "" if resource.path == resource.name else resource.path


def _colours(archive: Archive, resource: Resource) -> Tile | None:
    data = resource.data
    if resource.name == "PLAYPAL" and len(data) >= PALETTE_BYTES:
        grid = np.arange(256).reshape(16, 16).repeat(_SWATCH, 0).repeat(_SWATCH, 1)
        bitmap = Bitmap(grid, rgba_palette(data[:PALETTE_BYTES]))
    elif (resource.name == "COLORMAP" or resource.kind == "colormaps") and len(data) >= 256:
        rows = np.frombuffer(data, np.uint8, min(len(data) // 256, 256) * 256)
        bitmap = Bitmap(rows.reshape(-1, 256).repeat(2, 0), archive.painter.palette)
    else:
        return None
    text = describe(resource).text
    return Tile(resource.name, text, (text,), data_uri("image/png", bitmap.png()), *bitmap.size)


def _other(resource: Resource) -> Other:
    details = describe(resource)
    size = count(len(resource.data), "byte")
    caption = size if details.format in ("data", "empty") else f"{size}, {details.text}"
    text = (as_text(resource.data) or "") if details.format == "text" else ""
    if len(text) > _TEXT_SHOWN:
        text = f"{text[:_TEXT_SHOWN]}\n[{count(len(text) - _TEXT_SHOWN, 'more character')}]"
    return Other(resource.name, caption, text)
