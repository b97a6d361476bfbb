"""Turn resources and textures into the views that suit them."""

import numpy as np

from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import as_text, describe, is_art
from wadpipe.inspection.diff.compare_art import placements, texture_caption
from wadpipe.inspection.preview.plans import plan
from wadpipe.inspection.preview.players import player
from wadpipe.inspection.preview.views import Other, Tile, View, data_uri
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap, rgba_palette
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count, some

_TEXT_SHOWN = 200_000  # characters
_SWATCH = 8  # pixels to a colour


def bitmap_tile(name: str, bitmap: Bitmap, facts: tuple[str, ...] = (), problem: str = "") -> Tile:
    src = data_uri("image/png", bitmap.png())
    return Tile(
        name,
        "{} x {}".format(*bitmap.size),
        facts,
        src,
        *bitmap.size,
        problem,
        offset=bitmap.offset,
    )


def view_of(archive: Archive, subject: Resource | Texture) -> View:
    if isinstance(subject, Texture):
        return texture_tile(archive, subject)
    if subject.kind == "maps":
        return plan(subject, archive.game)
    if subject.kind in ("sounds", "music"):
        return player(subject)
    if is_art(subject):
        return picture_tile(archive, subject)
    return _colours(archive, subject) or _other(subject)


def picture_tile(archive: Archive, resource: Resource) -> Tile:
    try:
        bitmap = archive.painter.draw(resource)
    except FormatError as cause:
        return Tile(resource.name, count(len(resource.data), "byte"), problem=str(cause))
    return bitmap_tile(resource.name, bitmap, (describe(resource).text,))


def texture_tile(archive: Archive, texture: Texture) -> Tile:
    facts = (texture_caption(texture), *placements(texture))
    try:
        bitmap, missing = archive.painter.compose(texture)
    except FormatError as cause:
        return Tile(texture.name, facts[0], facts, problem=str(cause))
    return bitmap_tile(texture.name, bitmap, facts, f"lacks {some(missing)}" if missing else "")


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
