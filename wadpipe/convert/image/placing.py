"""Put a picture where the game's own was, and fit a full-screen picture to the screen.

A face never starts above the status bar, and a letter that is too tall for its line grows
downwards. A weapon on a canvas of the whole screen is never scaled. The game's own muzzle flash
cannot move with a new weapon, so an artist has to replace both.
"""

import numpy as np
from msgspec import structs

from wadpipe.convert.image.raster import OPAQUE, Direct, Raster, rgba
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.limits import MAX_SIDE
from wadpipe.engine.pictures import room_for
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.lump import Picture
from wadpipe.model.options import WEAPON_FOOT, Box, Original, Placed, Spec, resolve_offset

_WIDTH, _HEIGHT = SCREEN
_SQUARE_ROWS = 240  # the screen's height in square pixels, as Doom's are a fifth taller than wide
_WIDESCREEN_WIDTHS = (426, 427, 428, 560)  # of 16:9 and 21:9 art at 200 rows


def painted_box(mask: Array | None, width: int, height: int) -> Box:
    if mask is None or not mask.any():
        return Box(0, 0, width, height)
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)


def inherited_offset(
    spec: Spec, original: Original, raster: Raster, mask: Array | None
) -> tuple[int, int]:
    """The offset that keeps the original's place."""
    width, height = original.header[:2]
    left, top = _original_offset(spec, original)
    if (raster.width, raster.height) == (width, height) or spec.role in ("plain", "backdrop"):
        return left, top
    if _is_screen_canvas(spec, original, raster):
        return resolve_offset("weapon", raster.width, raster.height)
    if spec.role in ("screen", "automap"):
        return 0, 0
    if spec.role == "glyph":
        # It sits on the same line, but cannot rise: messages start on the screen's first row.
        return left, min(top + raster.height - height, max(top, 0))
    # Empty margins are not part of either picture.
    old, new = _original_box(original), painted_box(mask, raster.width, raster.height)
    left += (new.left + new.right) // 2 - (old.left + old.right) // 2
    if spec.role == "standing":
        # A weapon may run off the foot of the screen. A shorter one loses that part first, as it
        # would otherwise sink out of sight.
        hidden = max(0, old.bottom - top - WEAPON_FOOT)
        shortfall = max(0, (old.bottom - old.top) - (new.bottom - new.top))
        return left, top + new.bottom - old.bottom + min(hidden, shortfall)
    if spec.role == "hanging":
        return left, top + new.top - old.top
    top += (new.top + new.bottom) // 2 - (old.top + old.bottom) // 2
    if spec.role == "flying":
        return left, top
    room = room_for(spec.game, original.name)
    if not room:  # it may be at the very top of the screen, as Heretic's logo is
        return left, min(top, max(original.header.top, 0))
    x = -left  # if it is too wide, the checks say what the engine does about that
    if raster.width <= room.right - room.left:
        x = max(room.left, min(x, room.right - raster.width))
    # One that is too tall hangs over the foot, which Crispy Doom survives.
    y = max(room.top, min(-top, room.bottom - raster.height))
    return -x, -y


def placed(
    spec: Spec, raster: Raster, mask: Array | None, offset: tuple[int, int], *, is_given: bool
) -> Placed:
    size, original = (raster.width, raster.height), spec.replaces
    if not original:
        return Placed(size, offset, is_given)
    old_size, old_offset = original.header[:2], _original_offset(spec, original)
    if _is_screen_canvas(spec, original, raster):
        is_given = True
    if spec.fallback != "weapon":
        return Placed(size, offset, is_given, old_size, old_offset)
    box = painted_box(mask, *size)
    return Placed(size, offset, is_given, old_size, old_offset, box, _original_box(original))


def _is_screen_canvas(spec: Spec, original: Original, raster: Raster) -> bool:
    """Whether it is a weapon that was drawn in its place, on a picture of the whole screen."""
    # Only a weapon hangs below its origin, in any of the games.
    is_weapon = spec.role == "standing" and (spec.fallback == "weapon" or original.header.top < 0)
    is_wide = raster.width >= _WIDTH and 3 * raster.width >= 4 * raster.height
    return is_weapon and is_wide and raster.height >= _HEIGHT


def _original_offset(spec: Spec, original: Original) -> tuple[int, int]:
    width, _, left, top = original.header
    if original.is_mirrored and spec.game.family in spec.target.mirrors_offsets:
        return width - left, top
    return left, top


def _original_box(original: Original) -> Box:
    try:
        picture = Picture.decode(original.lump)
    except FormatError:
        return Box(0, 0, original.header.width, original.header.height)
    if original.is_mirrored:
        picture = picture.mirrored()
    return painted_box(picture.grid().mask, picture.width, picture.height)


def fitted_to_screen(raster: Raster, *, may_be_wide: bool) -> Raster:
    """Scaled to the screen's rows, and unless it may be wide, cropped to its middle."""
    if raster.height > _HEIGHT:
        raster = _scaled(raster)
    if raster.width <= _WIDTH or may_be_wide:
        return raster
    margin = (raster.width - _WIDTH) // 2
    if isinstance(raster, Direct):
        return Direct(_WIDTH, raster.height, raster.pixels[:, margin : margin + _WIDTH])
    return structs.replace(raster, width=_WIDTH, start=raster.start + margin)


def has_tall_pixels(width: int, height: int) -> bool:
    """Art in the proportions of Doom's own screens has tall pixels, and any other square ones."""
    if_tall = round(width * _HEIGHT / height)
    is_widescreen = height % _HEIGHT == 0 and if_tall in _WIDESCREEN_WIDTHS
    return abs(if_tall - _WIDTH) <= 8 or is_widescreen


def _scaled_width(width: int, height: int) -> int:
    columns = round(width * (_HEIGHT if has_tall_pixels(width, height) else _SQUARE_ROWS) / height)
    if abs(columns - _WIDTH) <= 8:
        return _WIDTH
    if has_tall_pixels(width, height):
        return columns
    return max(2, min(columns, MAX_SIDE) // 2 * 2)  # an even width can be centred


def _scaled(raster: Raster) -> Direct:
    from PIL import Image

    width = _scaled_width(raster.width, raster.height)
    # Pixel art that was enlarged by a whole number comes back exactly.
    is_multiple = raster.width % width == 0 and raster.height % _HEIGHT == 0
    method = Image.Resampling.BOX if is_multiple else Image.Resampling.LANCZOS
    image = Image.frombytes("RGBA", (raster.width, raster.height), rgba(raster).tobytes())
    pixels = np.asarray(image.resize((width, _HEIGHT), method)).view("<u4")[..., 0]
    # Whatever a narrow picture left bare would show the screen before it, so it gets black bars.
    bar = max(0, _WIDTH - width) // 2
    pixels = np.pad(pixels, ((0, 0), (bar, bar)), constant_values=OPAQUE)
    return Direct(width + 2 * bar, _HEIGHT, pixels)
