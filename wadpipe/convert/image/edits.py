"""The options that move a picture's pixels, each as a step over the pixels and their offset.

A weapon is resized about the middle of the screen's foot. If its offset puts it off the screen, as
for art of twice the size, the offset is scaled too. A graphic at 0, 0 keeps that offset until it is
trimmed.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image import image_notes
from wadpipe.convert.image.background import HALF_OPAQUE, Cutout, least_alpha
from wadpipe.convert.image.placing import has_tall_pixels, painted_box
from wadpipe.convert.image.quantize import find_mask
from wadpipe.convert.image.raster import OPAQUE, Direct, Paletted, colour_codes, rearranged, rgba
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.limits import MAX_IMAGE_PIXELS, MAX_SIDE
from wadpipe.formats.picture.grid import Array
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.options import RAW_TASKS, WEAPON_FOOT, Box, Spec

_WEAPON_MIDDLE = SCREEN[0] // 2


class Art(Struct, frozen=True, gc=False):
    cutout: Cutout
    offset: tuple[int, int] | None  # None if it is to be worked out for the result

    @property
    def size(self) -> tuple[int, int]:
        return self.cutout.raster.width, self.cutout.raster.height


def crop_box(size: tuple[int, int], spec: Spec) -> Box:
    assert spec.options.crop
    left, top, width, height = spec.options.crop
    if left + width > size[0] or top + height > size[1]:
        raise WadpipeError(image_notes.crop_outside(spec.options.crop, size))
    return Box(left, top, left + width, top + height)


def cropped(art: Art, box: Box) -> Art:
    cutout = _rearranged(art.cutout, lambda rows: rows[box.top : box.bottom, box.left : box.right])
    return Art(cutout, _moved(art.offset, -box.left, -box.top))


def resized(art: Art, spec: Spec) -> Art:
    options, (width, height) = spec.options, art.size
    if options.size and options.scale:
        raise WadpipeError(image_notes.size_and_scale())
    if options.scale:
        size = _rounded(width * options.scale), _rounded(height * options.scale)
    else:
        size = options.size or art.size
    if max(size) > MAX_SIDE or size[0] * size[1] > MAX_IMAGE_PIXELS:
        raise WadpipeError(image_notes.too_large(size, "scale" if options.scale else "size"))
    if size == art.size:
        return art
    if options.scale or options.fit == "stretch":
        return _stretched(art, size, spec)
    # The picture's own shape, in the pixels that it is to be drawn in.
    shape = width / height
    is_square = height != SCREEN[1] and not has_tall_pixels(width, height)
    if spec.role == "screen" and size[1] == SCREEN[1] and is_square:
        shape *= 6 / 5
    at_that_height = _rounded(size[1] * shape), size[1]
    at_that_width = size[0], _rounded(size[0] / shape)
    is_wider = shape * size[1] > size[0]
    if options.fit == "contain":
        inner = _stretched(art, at_that_width if is_wider else at_that_height, spec, size)
        return _padded(inner, size, spec)
    whole = at_that_height if is_wider else at_that_width
    (left, right), (top, bottom) = map(_middle, art.size, whole, size)
    return _stretched(cropped(art, Box(left, top, right, bottom)), size, spec)


def flipped(art: Art, spec: Spec) -> Art:
    if not spec.options.flip:
        return art
    axis = "xy".index(spec.options.flip)
    cutout = _rearranged(art.cutout, lambda rows: np.flip(rows, 1 - axis))
    if art.offset is None:
        return Art(cutout, None)
    (left, top), (width, height) = art.offset, art.size
    if _is_weapon(art, spec):  # it changes hands, and cannot leave the foot of the screen
        left = width - left - 2 * _WEAPON_MIDDLE if axis == 0 else left
    elif spec.task == "sprite" or art.offset[axis] > 0:  # any other only says where its corner is
        left, top = (width - left, top) if axis == 0 else (left, height - top)
    return Art(cutout, (left, top))


def trimmed(art: Art, spec: Spec) -> Art:
    """Without the rows and columns of holes round it."""
    mask, (width, height) = art.cutout.mask, art.size
    if mask is None:
        return art
    left, top, right, bottom = painted_box(mask, width, height) if mask.any() else (0, 0, 1, 1)
    if spec.role == "glyph":
        left = 0  # the next letter starts a width further on, whatever this one's offset is
    elif spec.may_be_mirrored and mask.any():
        # Vanilla flips a sprite within its box, so the box must keep its middle.
        left = min(left, width - right)
        right = width - left
    return cropped(art, Box(left, top, right, bottom))


def _rearranged(cutout: Cutout, change: Callable[[Array], Array]) -> Cutout:
    """With the same change to its pixels and its mask."""
    mask = None if cutout.mask is None else np.ascontiguousarray(change(cutout.mask))
    mask = None if mask is None or mask.all() else mask
    return structs.replace(cutout, raster=rearranged(cutout.raster, change), mask=mask)


def _moved(offset: tuple[int, int] | None, x: int, y: int) -> tuple[int, int] | None:
    return offset and (offset[0] + x, offset[1] + y)


def _rounded(length: float) -> int:
    return max(1, int(length + 0.5))


def _middle(length: int, whole: int, wanted: int) -> tuple[int, int]:
    """The part of `length` that would be the middle `wanted`, were all of it made `whole`.

    It is measured in the new pixels, so that the cut falls between those of enlarged art.
    """
    margin = max(0, whole - wanted) // 2
    start = min(_scaled(margin, length, whole), length - 1)
    return start, min(max(_scaled(margin + wanted, length, whole), start + 1), length)


def _scaled(place: int, new: int, old: int) -> int:
    return (2 * place * new + old) // (2 * old)


def _is_weapon(art: Art, spec: Spec) -> bool:
    """Whether its offset puts it on the screen as a weapon. Larger art's is in its own pixels."""
    if spec.task != "sprite" or art.offset is None:
        return False
    (left, top), width = art.offset, art.size[0]
    if spec.fallback != "weapon" and not (left < 0 and top < 0):
        return False
    return -top < WEAPON_FOOT and 0 < width // 2 - left < 1.75 * _WEAPON_MIDDLE


def _stretched(
    art: Art, size: tuple[int, int], spec: Spec, canvas: tuple[int, int] | None = None
) -> Art:
    """`canvas` is the size that it is going to be padded to."""
    from wadpipe.convert.image.resampling import exact_samples, filtered

    if size == art.size:
        return art
    pixels = _as_shown(art.cutout, spec)
    rows, columns = exact_samples(pixels, size[1]), exact_samples(pixels.T, size[0])
    if rows is not None and columns is not None:
        cutout = _rearranged(art.cutout, lambda each: each[np.ix_(rows, columns)])
    else:
        across, down = _repeats(art, spec)
        canvas = canvas or size
        wraps = across and size[0] == canvas[0], down and size[1] == canvas[1]
        raster = Direct(*size, filtered(pixels, size, wraps))
        cutout = structs.replace(
            art.cutout, raster=raster, mask=find_mask(raster, least_alpha(raster))
        )
    if art.offset is None:
        return Art(cutout, None)
    # A weapon's offset counts from the screen's corner, but it stands in the middle of the foot.
    x, y = (_WEAPON_MIDDLE, WEAPON_FOOT) if _is_weapon(art, spec) else (0, 0)
    left = _scaled(art.offset[0] + x, size[0], art.size[0]) - x
    top = _scaled(art.offset[1] + y, size[1], art.size[1]) - y
    return Art(cutout, (left, top))


def _as_shown(cutout: Cutout, spec: Spec) -> Array:
    """Rows of 0xAABBGGRR in which every hole is 0, whatever colour made it one."""
    pixels = rgba(cutout.raster)
    if spec.options.transparent == "none" or spec.deutex:
        pixels = pixels | OPAQUE
    if cutout.mask is None:
        return pixels
    alphas = pixels >> 24
    is_faint = (alphas > 0) & (alphas < HALF_OPAQUE)
    shown: Array = np.where(cutout.mask | is_faint, pixels, 0)
    return shown


def _repeats(art: Art, spec: Spec) -> tuple[bool, bool]:
    """Whether the game lays copies of it side by side, and one above another."""
    if spec.task == "flat":
        return True, True
    is_wall = spec.task in ("texture", "patch")
    return is_wall, is_wall and spec.role != "backdrop" and art.cutout.mask is None


def _padded(art: Art, size: tuple[int, int], spec: Spec) -> Art:
    """In the middle of a larger canvas, but a thing keeps its feet on the floor."""
    spare_x, spare_y = size[0] - art.size[0], size[1] - art.size[1]
    left = spare_x // 2
    top = {"standing": spare_y, "hanging": 0}.get(spec.role, spare_y // 2)
    margins = (top, spare_y - top), (left, spare_x - left)
    cutout, raster = art.cutout, art.cutout.raster
    mask = np.ones(art.size[::-1], np.bool_) if cutout.mask is None else cutout.mask
    is_solid = _needs_solid_bars(art, spec)
    mask = np.pad(mask, margins, constant_values=is_solid)
    bar = OPAQUE if is_solid else 0
    if isinstance(raster, Paletted) and (index := _index_of_bar(raster, is_solid)) is not None:
        bar = index
    else:
        raster = Direct(*art.size, rgba(raster))
    raster = rearranged(raster, lambda rows: np.pad(rows, margins, constant_values=bar))
    cutout = structs.replace(cutout, raster=raster, mask=None if mask.all() else mask)
    return Art(cutout, _moved(art.offset, left, top))


def _needs_solid_bars(art: Art, spec: Spec) -> bool:
    """The game draws garbage in the holes of these."""
    if spec.task in RAW_TASKS or spec.role in ("backdrop", "screen", "automap"):
        return True
    return spec.task in ("texture", "patch") and art.cutout.mask is None


def _index_of_bar(raster: Paletted, is_solid: bool) -> int | None:
    """One that is black if the bars are solid. Any opaque one will do under a hole."""
    codes = colour_codes(raster.colours)
    fits = np.frombuffer(raster.alphas.ljust(256, b"\xff"), np.uint8)[: len(codes)] == 255
    if is_solid:
        fits &= codes == 0
    return int(fits.argmax()) if fits.any() else None
