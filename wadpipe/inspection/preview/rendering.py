"""Turn resources and textures into the views that suit them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import as_text, describe, is_art
from wadpipe.inspection.diff.compare_art import placements, texture_caption
from wadpipe.inspection.preview.plans import plan
from wadpipe.inspection.preview.players import player
from wadpipe.inspection.preview.views import Other, SpriteSheet, Tile, View, data_uri
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap, rgba_palette
from wadpipe.loaded.sprites import slots
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count, some

_TEXT_SHOWN = 200_000  # characters
_SWATCH = 8  # pixels to a colour


def bitmap_tile(name: str, bitmap: Bitmap, facts: tuple[str, ...] = (), problem: str = "") -> Tile:
    src = data_uri("image/png", bitmap.png())
    return Tile(name, "{} x {}".format(*bitmap.size), facts, src, *bitmap.size, problem)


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


def sprite_sheets(tiles: Sequence[Tile], lent: Iterable[str]) -> list[SpriteSheet]:
    """By prefix, frame and rotation. `lent` names the IWAD's sprites, which fill the gaps."""
    filled = grouped((name[:4], slot[4:]) for name in lent for _, slot in slots(name))
    by_prefix = grouped((tile.name[:4], tile) for tile in tiles)
    sheets = [_sheet(x, by_prefix[x], set(filled.get(x, ()))) for x in sorted(by_prefix)]
    return sorted(sheets, key=lambda sheet: not sheet.turning)  # the small ones pack together


def _sheet(prefix: str, tiles: Sequence[Tile], lent: set[str]) -> SpriteSheet:
    rows: dict[str, list[Tile | None]] = defaultdict(lambda: [None] * len(ROTATIONS))
    still: list[Tile] = []
    frames = set()
    for tile in tiles:
        halves = sprite_halves(tile.name)
        if not halves:
            still.append(_flagged(tile, "no frame and rotation in its name"))
        for second, (frame, rotation) in enumerate(halves):
            frames.add(frame)
            shown = structs.replace(tile, mirrored=True, caption="mirrored") if second else tile
            if rotation not in ROTATIONS:  # 0 serves every angle; ports have 16 rotations
                still.append(shown)
                continue
            at = ROTATIONS.index(rotation)
            if earlier := rows[frame][at]:
                still.append(_flagged(earlier, f"{frame}{rotation} is taken by a later lump"))
            rows[frame][at] = shown
    still.sort(key=lambda tile: tile.name[6:] if tile.mirrored else tile.name[4:])
    caption = f"{count(len(frames), 'frame')}, {count(len(tiles), 'lump')}"
    return SpriteSheet(prefix, caption, sorted(rows.items()), still, lent)


def _flagged(tile: Tile, problem: str) -> Tile:
    return structs.replace(tile, problem=tile.problem or problem)
