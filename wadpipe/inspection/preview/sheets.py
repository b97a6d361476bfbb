"""Sprites laid out by prefix, frame and rotation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import structs

from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.inspection.preview.stages import ground_of, staged
from wadpipe.inspection.preview.views import Ground, SpriteSheet, Tile
from wadpipe.loaded.sprites import slots
from wadpipe.model.grouping import grouped
from wadpipe.model.wording import count

_FRAME_TICS = 8  # slow enough to see a frame jump


def sprite_sheets(tiles: Sequence[Tile], lent: Iterable[str]) -> list[SpriteSheet]:
    """`lent` names the IWAD's sprites, which fill the gaps."""
    filled = grouped((name[:4], slot[4:]) for name in lent for _, slot in slots(name))
    by_prefix = grouped(
        (tile.name[:4], structs.replace(tile, key=f"sprite-{at}")) for at, tile in enumerate(tiles)
    )
    sheets = [_sheet(x, by_prefix[x], set(filled.get(x, ()))) for x in sorted(by_prefix)]
    return sorted(sheets, key=lambda sheet: not sheet.turning)  # the small ones pack together


def _sheet(prefix: str, tiles: Sequence[Tile], lent: set[str]) -> SpriteSheet:
    rows: dict[str, dict[str, Tile]] = defaultdict(dict)
    still: list[Tile] = []
    fronts: dict[str, Tile] = {}
    frames = set()
    for tile in tiles:
        halves = sprite_halves(tile.name)
        if not halves:
            still.append(_flagged(tile, "no frame and rotation in its name"))
        for second, (frame, rotation) in enumerate(halves):
            frames.add(frame)
            shown = _half(tile, second)
            if rotation in "01":
                fronts[frame] = shown
            if rotation not in ROTATIONS:  # 0 serves every angle; ports have 16 rotations
                still.append(shown)
                continue
            if earlier := rows[frame].get(rotation):
                still.append(_flagged(earlier, f"{frame}{rotation} is taken by a later lump"))
            rows[frame][rotation] = shown
    still.sort(key=lambda tile: tile.name[6:] if tile.mirrored else tile.name[4:])
    ground = ground_of(tiles)
    turning = [(frame, _row(rows[frame], ground)) for frame in sorted(rows)]
    played = _played(prefix, [fronts[frame] for frame in sorted(fronts)], ground)
    caption = f"{count(len(frames), 'frame')}, {count(len(tiles), 'lump')}"
    return SpriteSheet(prefix, caption, played, turning, staged(still, ground), lent)


def _half(tile: Tile, second: int) -> Tile:
    serves = tuple(slot for half, slot in slots(tile.name) if half == second)
    if not second:
        return structs.replace(tile, serves=serves)
    caption = f"{tile.name[6:]} is {tile.name[4:6]} mirrored"
    facts, key = (*tile.facts, caption), f"{tile.key}-mirrored"
    return structs.replace(
        tile, serves=serves, mirrored=True, caption=caption, facts=facts, key=key
    )


def _row(cells: dict[str, Tile], ground: Ground) -> list[Tile | None]:
    placed = dict(zip(cells, staged([*cells.values()], ground), strict=True))
    return [placed.get(rotation) for rotation in ROTATIONS]


def _played(prefix: str, fronts: Sequence[Tile], ground: Ground) -> Tile | None:
    """The frames in turn, as seen from the front."""
    frames = [tile for tile in staged(fronts, ground, alike=True) if tile.stage]
    if len(frames) < 2:
        return None
    return Tile(
        prefix,
        "frames in turn",
        (f"{count(len(frames), 'frame')} in turn",),
        frames[0].src,
        frames[0].width,
        frames[0].height,
        mirrored=frames[0].mirrored,
        frames=tuple(tile.key for tile in frames),
        tics=_FRAME_TICS,
        stage=frames[0].stage,
    )


def _flagged(tile: Tile, problem: str) -> Tile:
    return structs.replace(tile, problem=tile.problem or problem)
