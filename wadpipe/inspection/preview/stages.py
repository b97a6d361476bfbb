"""Pictures placed by their offsets: over a floor, on the screen, or about a bare origin."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.games import Game
from wadpipe.engine.games.doom_things import sprite_names
from wadpipe.engine.pictures import sprite_role
from wadpipe.engine.sprites import WEAPON_PREFIXES
from wadpipe.inspection.preview.views import Box, Ground, Stage, Tile

_SCREEN = (0, 0, 320, 200)
READY_WEAPON = (1, 32)  # where the engine holds a weapon's origin, with no status bar
_MARGIN = 6
_REACH = 512  # a picture further than this from its origin would make a vast, empty stage
_USUAL_GAP = 8  # the games' own things stand within this of the floor


def ground_of(tiles: Sequence[Tile], game: Game) -> Ground:
    """A sprite is a weapon or a projectile if its name says so, or else if its offsets do."""
    prefix = tiles[0].name[:4]
    held = sum(max(tile.offset) < 0 for tile in tiles)
    if prefix in WEAPON_PREFIXES or 2 * held > len(tiles):
        return "screen"
    if sprite_role(game, prefix) == "flying":
        return "origin"
    is_centred = 2 * sum(map(_is_centred, tiles)) > len(tiles)
    return "origin" if is_centred and not _is_stock(prefix, game) else "floor"


def _is_centred(tile: Tile) -> bool:
    """Whether its origin is in the middle half of it, both ways."""
    sides = zip(tile.offset, (tile.width, tile.height), strict=True)
    return all(size <= 4 * at <= 3 * size for at, size in sides)


def _is_stock(prefix: str, game: Game) -> bool:
    """One of the game's own things that is centred really is half under the floor."""
    if game.family == "doom":
        return prefix in sprite_names(ports=False)
    return any(word.startswith(prefix) for word in game.sprites.split())


def staged(tiles: Sequence[Tile], ground: Ground, game: Game, *, alike: bool = False) -> list[Tile]:
    """The tiles with their floors level. With `alike`, their stages are also of one width."""
    boxes = [_box(tile, ground) for tile in tiles]
    every = _around([box for box in boxes if box], ground)
    placed = []
    for tile, box in zip(tiles, boxes, strict=True):
        if box:
            left, _, width, _ = every if alike else _around([box], ground)
            stage = Stage(ground, (left, every[1], width, every[3]), box)
            remark = _remark(box, ground)
            # A new monster often has its projectile among its own frames.
            if remark and _is_centred(tile) and not _is_stock(tile.name[:4], game):
                remark = ""
            placed.append(structs.replace(tile, stage=stage, remark=remark))
        else:
            far = "its offset puts it far out of sight" if tile.src else ""
            placed.append(structs.replace(tile, problem=tile.problem or far))
    return placed


def _box(tile: Tile, ground: Ground) -> Box | None:
    """Vanilla counts a mirrored picture's offset from the left too."""
    x, y = READY_WEAPON if ground == "screen" else (0, 0)
    x, y = x - tile.offset[0], y - tile.offset[1]
    is_near = max(x, y, -x - tile.width, -y - tile.height) <= _REACH
    return (x, y, tile.width, tile.height) if tile.src and is_near else None


def _around(boxes: Sequence[Box], ground: Ground) -> Box:
    boxes = [*boxes, _SCREEN if ground == "screen" else (0, 0, 0, 0)]
    margin = 0 if ground == "screen" else _MARGIN
    left, top = (min(box[axis] for box in boxes) - margin for axis in (0, 1))
    right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) + margin for axis in (0, 1))
    return left, top, right - left, bottom - top


def _remark(box: Box, ground: Ground) -> str:
    x, y, width, height = box
    if ground == "screen":
        is_seen = -width < x < _SCREEN[2] and -height < y < _SCREEN[3]
        return "" if is_seen else "off the screen"
    if ground == "floor" and y + height < -_USUAL_GAP:
        return f"{-y - height} above the floor"
    if ground == "floor" and y + height > _USUAL_GAP:
        return f"{y + height} under the floor"
    return ""
