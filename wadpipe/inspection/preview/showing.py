"""Turn a resource or a texture into the view that suits it."""

import numpy as np

from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.textures import Texture
from wadpipe.inspection.contents import Contents
from wadpipe.inspection.details import as_text, content_kind, describe, is_art
from wadpipe.inspection.diff.compare_art import placements, texture_caption
from wadpipe.inspection.pixels import Painter, Raster, rgba_palette
from wadpipe.inspection.preview.plans import plan
from wadpipe.inspection.preview.players import player
from wadpipe.inspection.preview.views import Other, Tile, View, data_uri
from wadpipe.inspection.words import count, some
from wadpipe.model.resource import Resource

_TEXT_SHOWN = 200_000  # characters
_SWATCH = 8  # pixels to a colour


def raster_tile(name: str, raster: Raster, facts: tuple[str, ...] = (), problem: str = "") -> Tile:
    src = data_uri("image/png", raster.png())
    return Tile(name, "{} x {}".format(*raster.size), facts, src, *raster.size, problem)


class Shower:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.painter = Painter(contents)

    def view(self, subject: Resource | Texture) -> View:
        if isinstance(subject, Texture):
            return self.texture(subject)
        if subject.kind == "maps":
            return plan(subject, self.contents.game)
        if content_kind(subject) in ("sounds", "music"):
            return player(subject)
        if is_art(subject):
            return self.picture(subject)
        return self._colours(subject) or _other(subject)

    def picture(self, resource: Resource) -> Tile:
        try:
            raster = self.painter.draw(resource)
        except FormatError as cause:
            return Tile(resource.name, count(len(resource.data), "byte"), problem=str(cause))
        return raster_tile(resource.name, raster, (describe(resource).text,))

    def texture(self, texture: Texture) -> Tile:
        facts = (texture_caption(texture), *placements(texture))
        try:
            raster, missing = self.painter.compose(texture)
        except FormatError as cause:
            return Tile(texture.name, facts[0], facts, problem=str(cause))
        return raster_tile(texture.name, raster, facts, f"lacks {some(missing)}" if missing else "")

    def _colours(self, resource: Resource) -> Tile | None:
        data = resource.data
        if resource.name == "PLAYPAL" and len(data) >= PALETTE_BYTES:
            grid = np.arange(256).reshape(16, 16).repeat(_SWATCH, 0).repeat(_SWATCH, 1)
            raster = Raster(grid, rgba_palette(data[:PALETTE_BYTES]))
        elif (resource.name == "COLORMAP" or resource.kind == "colormaps") and len(data) >= 256:
            rows = np.frombuffer(data, np.uint8, min(len(data) // 256, 256) * 256)
            raster = Raster(rows.reshape(-1, 256).repeat(2, 0), self.painter.palette)
        else:
            return None
        text = describe(resource).text
        return Tile(resource.name, text, (text,), data_uri("image/png", raster.png()), *raster.size)


def _other(resource: Resource) -> Other:
    details = describe(resource)
    size = count(len(resource.data), "byte")
    caption = size if details.format in ("data", "empty") else f"{size}, {details.text}"
    text = (as_text(resource.data) or "") if details.format == "text" else ""
    if len(text) > _TEXT_SHOWN:
        text = f"{text[:_TEXT_SHOWN]}\n[{count(len(text) - _TEXT_SHOWN, 'more character')}]"
    return Other(resource.name, caption, text)
