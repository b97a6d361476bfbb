"""Arrange sprites as the engine reads their names: by prefix, frame and rotation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.inspection.preview.views import SpriteSheet, Tile
from wadpipe.loaded.sprites import slots
from wadpipe.model.wording import count


def sprite_sheets(tiles: Sequence[Tile], lent: Iterable[str]) -> list[SpriteSheet]:
    """`lent` names the IWAD's sprites, which fill the rotations that these leave."""
    filled: dict[str, set[str]] = defaultdict(set)
    for name in lent:
        filled[name[:4]].update(slot[4:] for _, slot in slots(name))
    by_prefix = defaultdict(list)
    for tile in tiles:
        by_prefix[tile.name[:4]].append(tile)
    sheets = [_sheet(prefix, each, filled[prefix]) for prefix, each in sorted(by_prefix.items())]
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
