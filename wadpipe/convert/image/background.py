"""Notice a solid background that the artist meant to be see-through."""

from wadpipe.convert.image.raster import COLOUR, Direct, Raster

_LOW, _HIGH = 24, 231  # JPEG and scaling leave a key colour a little off
# Which of red, green and blue are full: magenta, green, blue, cyan and white.
_MAGENTA = (True, False, True)
_SPRITE_KEYS = ((False, True, False), (False, False, True), (False, True, True), (True, True, True))


def solid_background(raster: Raster, *, is_sprite: bool) -> str | None:
    """Its colour as RRGGBB. A wall or a title may well have the others in its corners."""
    right, bottom = raster.width - 1, raster.height - 1
    corners = [_colour(raster, x, y) for x in (0, right) for y in (0, bottom)]
    colour = max(corners, key=corners.count)
    if corners.count(colour) < 2 or any(_LOW < each < _HIGH for each in colour):
        return None
    key = tuple(each >= _HIGH for each in colour)
    if key == _MAGENTA and is_sprite:
        return colour.hex()
    is_key = key == _MAGENTA or (is_sprite and key in _SPRITE_KEYS)
    if not is_key or corners.count(colour) < 3:
        return None
    values = raster.pixels if isinstance(raster, Direct) else raster.rows()
    return colour.hex() if values.min() != values.max() else None  # something stands on it


def _colour(raster: Raster, x: int, y: int) -> bytes:
    if isinstance(raster, Direct):
        return int(raster.pixels.item(y, x) & COLOUR).to_bytes(3, "little")
    at = 3 * raster.data[raster.start + y * raster.stride + x]
    return raster.colours[at : at + 3].ljust(3, b"\0")
