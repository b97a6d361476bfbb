"""Sprites laid out by prefix, frame and rotation."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.games import Game
from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.inspection.preview.stages import ground_of, staged
from wadpipe.inspection.preview.views import Ground, SpriteSheet, Tile, keyed
from wadpipe.loaded.sprites import slots
from wadpipe.model.wording import count

_FRAME_TICS = 8  # slow enough to see a frame jump


def sprite_sheet(tiles: Sequence[Tile], lent: frozenset[str], game: Game) -> SpriteSheet:
    """For the tiles of one prefix. `lent` is what the IWAD has to fill the gaps."""
    prefix, tiles = tiles[0].name[:4], keyed(tiles, "sprites")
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
    ground = ground_of(tiles, game)
    turning = tuple((frame, _row(rows[frame], ground, game)) for frame in sorted(rows))
    played = _played(prefix, [fronts[frame] for frame in sorted(fronts)], ground, game)
    caption = f"{count(len(frames), 'frame')}, {count(len(tiles), 'lump')}"
    return SpriteSheet(prefix, caption, played, turning, tuple(staged(still, ground, game)), lent)


def _half(tile: Tile, second: int) -> Tile:
    serves = tuple(slot for half, slot in slots(tile.name) if half == second)
    if not second:
        return structs.replace(tile, serves=serves)
    caption = f"{tile.name[6:]} is {tile.name[4:6]} mirrored"
    facts, key = (*tile.facts, caption), f"{tile.key}-mirrored"
    return structs.replace(
        tile, serves=serves, mirrored=True, caption=caption, facts=facts, key=key
    )


def _row(cells: dict[str, Tile], ground: Ground, game: Game) -> tuple[Tile | None, ...]:
    placed = dict(zip(cells, staged([*cells.values()], ground, game), strict=True))
    return tuple(placed.get(rotation) for rotation in ROTATIONS)


def _played(prefix: str, fronts: Sequence[Tile], ground: Ground, game: Game) -> Tile | None:
    """The frames in turn, as seen from the front."""
    frames = [tile for tile in staged(fronts, ground, game, alike=True) if tile.stage]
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
