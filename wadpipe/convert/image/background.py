"""Which pixels of an image are holes: by alpha, or as a background of a key colour."""

from itertools import product

import numpy as np
from msgspec import Struct

from wadpipe.convert.image.placing import painted_box
from wadpipe.convert.image.quantize import CYAN, DEUTEX_KEY, find_mask
from wadpipe.convert.image.raster import (
    COLOUR,
    OPAQUE,
    Direct,
    Paletted,
    Raster,
    bands,
    channels,
    rgba,
    values_of,
)
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.lump import Picture
from wadpipe.model.options import OriginalWall, Spec

HALF_OPAQUE = 128
_JPEG_BITS = 0xE0E0E0  # those of a flat colour that survive compression
_FRINGE = 8  # pixels; the widest soft edge, or the deepest crevice
_NEARLY_CYAN = 40  # the most by which a channel may differ
_NEIGHBOURS = list(product((-1, 0, 1), repeat=2))
_NEARBY = list(product(range(-3, 4), repeat=2))

_LOW, _HIGH = 24, 231  # JPEG and scaling leave a key colour a little off
# Which of red, green and blue are full: magenta, green, blue, cyan and white.
_MAGENTA = (True, False, True)
_SPRITE_KEYS = ((False, True, False), (False, False, True), (False, True, True), (True, True, True))


class Cutout(Struct, gc=False):
    raster: Raster  # with the background's tint taken out of its edges
    mask: Array | None  # true for each solid pixel, or None if all are
    is_keyed: bool = False  # some holes come from a colour, which no engine would know
    is_faint: bool = False  # most of it is under half opaque, and was made solid
    painted_key: bytes = b""  # a colour that is drawn, though it may have been meant as holes


def cut_out(raster: Raster, file_format: str, spec: Spec) -> Cutout:
    transparent = spec.options.transparent
    if transparent == "none":
        return Cutout(raster, None)
    if spec.deutex and not transparent:
        # It reads transparency only from a PNG, and there only full transparency.
        return Cutout(raster, find_mask(raster, 1 if file_format == "PNG" else 0, DEUTEX_KEY))
    least = least_alpha(raster)
    key = bytes.fromhex(transparent) if transparent else b""
    cutout = Cutout(raster, find_mask(raster, least, key), is_faint=least < HALF_OPAQUE)
    if not transparent:
        _remove_keys(cutout, file_format, spec)
    return cutout


def least_alpha(raster: Raster) -> int:
    """The alpha that counts as solid: a half, unless most of the art would vanish by that."""
    if isinstance(raster, Direct):
        alphas = raster.pixels.view(np.uint8)[:, 3::4]
    elif raster.alphas.translate(None, b"\0\xff"):
        alphas = raster.rows(raster.alphas.ljust(256, b"\xff"))
    else:
        return HALF_OPAQUE
    if not (alphas - 1 < HALF_OPAQUE - 1).any():  # 0 wraps round
        return HALF_OPAQUE
    counts = np.zeros(256, np.int64)
    for band in bands(raster.width, raster.height):
        counts += np.bincount(alphas[band].ravel(), minlength=256)
    # An eraser leaves traces, far fainter than the art, that nobody sees.
    counts[: int(alphas.max()) // 16 + 1] = 0
    faint = counts[:HALF_OPAQUE].cumsum()
    # A halo covers more pixels than its core does, but hides less of what is behind.
    cover = counts * np.arange(256)
    if cover[:HALF_OPAQUE].sum() <= 2 * cover[HALF_OPAQUE:].sum():
        return HALF_OPAQUE
    median = int(faint.searchsorted(faint[-1] / 2))
    return max(1, median // 2)


def _remove_keys(cutout: Cutout, file_format: str, spec: Spec) -> None:
    raster, solid = cutout.raster, cutout.mask
    is_jpeg = file_format == "JPEG"
    holes = None if is_jpeg else _pixels_of(raster, DEUTEX_KEY, COLOUR, solid)
    if holes is not None and not _is_background(holes, solid, spec):
        # Full-colour art has a few such pixels by chance.
        if spec.task != "flat" and (not isinstance(raster, Direct) or holes.mean() >= 1 / 16):
            cutout.painted_key = DEUTEX_KEY
        holes = None
    cyan = _pixels_of(raster, CYAN, _JPEG_BITS if is_jpeg else COLOUR, solid)
    if cyan is not None and spec.task != "flat":
        if _is_background(cyan, solid, spec):
            cutout.raster, cyan = _without_fringe(raster, cyan, solid, is_jpeg)
            holes = cyan if holes is None else holes | cyan
        elif _border(cyan).any() or (solid is None and holes is None and not is_jpeg):
            cutout.painted_key = CYAN
    if holes is not None:
        cutout.mask = ~holes if solid is None else solid & ~holes
        cutout.is_keyed = True


def _is_background(key: Array, solid: Array | None, spec: Spec) -> bool:
    if spec.role in ("backdrop", "screen", "automap"):
        return False
    return _surrounds(key, solid, spec) and not _replaces_solid_picture(spec)


def _replaces_solid_picture(spec: Spec) -> bool:
    """The game shows that one where nothing lies behind, so holes would be garbage."""
    # A sprite or a letter always has something behind it, even if the old one was a rectangle.
    if spec.task == "sprite" or spec.role == "glyph":
        return False
    try:
        if spec.wall:
            return _is_covered(spec.wall)
        return spec.replaces is not None and bool(_mask_of(spec.replaces.lump).all())
    except FormatError:
        return False


def _is_covered(wall: OriginalWall) -> bool:
    covered = np.zeros((wall.texture.height, wall.texture.width), np.bool_)
    for place, lump in zip(wall.texture.patches, wall.patches, strict=True):
        mask = _mask_of(lump)[max(0, -place.y) :, max(0, -place.x) :]
        part = covered[max(0, place.y) :, max(0, place.x) :][: mask.shape[0], : mask.shape[1]]
        part |= mask[: part.shape[0], : part.shape[1]]
    return bool(covered.all())


def _mask_of(lump: bytes) -> Array:
    grid = Picture.decode(lump).grid()
    return np.ones(grid.pixels.shape, np.bool_) if grid.mask is None else grid.mask


def _pixels_of(raster: Raster, colour: bytes, bits: int, solid: Array | None) -> Array | None:
    """The solid pixels that have that colour, or None if there are none."""
    found: Array
    if isinstance(raster, Direct):
        found = np.empty(raster.pixels.shape, np.bool_)
        for band in bands(raster.width, raster.height):
            found[band] = raster.pixels[band] & bits == int.from_bytes(colour, "little") & bits
    elif _may_show(raster, colour) and (others := find_mask(raster, 0, colour)) is not None:
        found = ~others
    else:
        return None
    if solid is not None:
        found &= solid
    return found if found.any() else None


def _may_show(raster: Paletted, colour: bytes) -> bool:
    """Most sprites have a key colour in just one entry, which is transparent already."""
    at = raster.colours.find(colour)
    if at < 0:
        return False
    is_hole = raster.alphas.startswith(b"\0", at // 3)
    return not is_hole or raster.colours.find(colour, at + 1) >= 0


def _surrounds(key: Array, solid: Array | None, spec: Spec) -> bool:
    """Whether these pixels lie round the rest. Cropped art touches each side."""
    height, width = key.shape
    if solid is not None and np.array_equal(key, solid):
        return False  # there is nothing else, so it is the art
    if solid is not None and _outnumbers(key, ~solid):
        key, solid = key | ~solid, None
    if solid is None and (spec.role == "glyph" or key.all()):
        return True  # a letter can fill its cell but for a notch or an eye
    if solid is not None:
        # What was erased round the outside does not count.
        left, top, right, bottom = painted_box(solid, width, height)
        key, solid = key[top:bottom, left:right], solid[top:bottom, left:right]
    corners = np.count_nonzero(key[[0, 0, -1, -1], [0, -1, 0, -1]])
    border = _border(key)
    erased = 0 if solid is None else np.count_nonzero(~_border(solid))
    # On an erased background, a cyan blade may reach a corner, or a glow each side.
    if erased and (not corners or 2 * np.count_nonzero(border) < erased):
        return False
    if spec.task == "sprite":
        return bool(corners or border.mean() >= 1 / 4)
    left, top, right, bottom = painted_box(key, width, height)
    is_stripe = key[top:bottom, left:right].all()
    return bool(not is_stripe and (corners >= 2 or border.mean() >= 1 / 6))


def _outnumbers(key: Array, erased: Array) -> bool:
    """Whether the eraser only strayed over the key. A cyan ball has more erased on its border."""
    if np.count_nonzero(key) < np.count_nonzero(erased):
        return False
    return int(_border(erased).sum()) <= max(1, int(_border(key).sum()))


def _border(pixels: Array) -> Array:
    return np.concatenate([pixels[0], pixels[-1], pixels[1:-1, 0], pixels[1:-1, -1]])


def _without_fringe(
    raster: Raster, cyan: Array, solid: Array | None, is_jpeg: bool
) -> tuple[Raster, Array]:
    """Undo a soft edge, from the outside in. Gives the mended image and its whole background.

    A pixel that is mostly cyan joins the background, and one that is mostly art gets the art's
    colour back. Hard-edged art is left as it is.
    """
    original = rgba(raster)
    pixels, background = original.copy(), cyan.copy()
    unseen = ~cyan if solid is None else solid & ~cyan
    art = unseen.copy()
    layer = cyan
    for depth in range(_FRINGE):
        ys, xs = np.nonzero(_grown(layer) & unseen)
        unseen[ys, xs] = False
        share, pure = _unmixed(original, art, ys, xs)
        # Some are all but cyan. A JPEG smears colour further than it does brightness.
        distance = np.abs(_from_cyan(original[ys, xs])).max(axis=1, initial=0)
        share[distance < (140 if is_jpeg else _NEARLY_CYAN)] = 0
        is_mixed = share < 0.92
        if depth == 0:
            red, green, blue = channels(original[ys, xs]).astype(np.int16).T
            is_soft = is_mixed & (np.minimum(green, blue) > red + 16)
            if not is_jpeg:
                at = np.flatnonzero(is_soft & (distance >= _NEARLY_CYAN))
                is_soft[at] = ~_is_rim(original, unseen, ys[at], xs[at])
            # In hard-edged art, only the odd pixel looks mixed by chance.
            if 8 * np.count_nonzero(is_soft) <= len(ys):
                return raster, cyan
        ys, xs = ys[is_mixed], xs[is_mixed]
        background[ys, xs] = share[is_mixed] < 0.5
        pixels[ys, xs] = pure[is_mixed] | OPAQUE
        layer = np.zeros_like(cyan)
        layer[ys, xs] = True
    return Direct(raster.width, raster.height, pixels), background


def _is_rim(pixels: Array, inner: Array, ys: Array, xs: Array) -> Array:
    """Which of these outermost pixels are flat paint. A soft edge changes with every step."""
    height, width = pixels.shape
    own = pixels[ys, xs]
    is_rim: Array = np.full(len(own), len(np.unique(own)) == 1)
    for down, across in _NEIGHBOURS:
        place = (ys + down).clip(0, height - 1), (xs + across).clip(0, width - 1)
        is_rim |= inner[place] & (pixels[place] == own)
    return is_rim


def _grown(area: Array) -> Array:
    height, width = area.shape
    padded, grown = np.pad(area, 1), area.copy()
    for down, across in _NEIGHBOURS:
        grown |= padded[1 + down : 1 + down + height, 1 + across : 1 + across + width]
    return grown


def _unmixed(pixels: Array, art: Array, ys: Array, xs: Array) -> tuple[Array, Array]:
    """Take each of these pixels as cyan mixed with the purest colour nearby that would give it.

    Gives that colour's share of the mix, and the colour.
    """
    height, width = pixels.shape
    pure = pixels[ys, xs]
    own = _from_cyan(pure)
    share = np.ones(len(own))
    for down, across in _NEARBY:
        place = (ys + down).clip(0, height - 1), (xs + across).clip(0, width - 1)
        other = _from_cyan(pixels[place])
        part = (own * other).sum(axis=1) / np.maximum((other * other).sum(axis=1), 1)
        error = np.abs(own - part[:, None] * other).max(axis=1, initial=0)
        is_purer = art[place] & (error <= 24) & (part < share)
        share = np.where(is_purer, part, share)
        pure = np.where(is_purer, pixels[place], pure)
    return share, pure


def _from_cyan(codes: Array) -> Array:
    return channels(codes).astype(np.int32) - np.array(list(CYAN), np.int32)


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
    values = values_of(raster)
    return colour.hex() if values.min() != values.max() else None  # something stands on it


def _colour(raster: Raster, x: int, y: int) -> bytes:
    if isinstance(raster, Direct):
        return int(raster.pixels.item(y, x) & COLOUR).to_bytes(3, "little")
    at = 3 * raster.data[raster.start + y * raster.stride + x]
    return raster.colours[at : at + 3].ljust(3, b"\0")
