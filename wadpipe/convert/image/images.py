"""Image files to pictures, flats and screens, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import itemgetter

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image import image_notes
from wadpipe.convert.image.background import HALF_OPAQUE, Cutout, cut_out, solid_background
from wadpipe.convert.image.export_image import rgba_png, rows_png
from wadpipe.convert.image.placing import fitted_to_screen, inherited_offset, placed
from wadpipe.convert.image.quantize import CYAN, find_indices, find_mask
from wadpipe.convert.image.raster import (
    COLOUR,
    OPAQUE,
    Direct,
    Paletted,
    Raster,
    bands,
    colour_codes,
    rgba,
)
from wadpipe.convert.image.read_image import ImageFile, read_image
from wadpipe.convert.palette.matching import Matcher, matcher_for
from wadpipe.engine.games import HERETIC
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.games.game import AUTOMAP
from wadpipe.engine.limits import MAX_SIDE
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array, Grid, batches
from wadpipe.formats.picture.pack_posts import pack_pictures, pack_strips
from wadpipe.formats.picture.png import with_offset
from wadpipe.formats.sniff import FLAT_WIDTH
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, kept_ignores
from wadpipe.model.options import Options, Placed, Product, Spec, resolve_offset

_CONVERTING_OPTIONS = ("transparent", "match", "dither", "avoid", "split")
_RAW_TASKS = ("flat", "screen", "rows")
_SCREENS = (SCREEN, AUTOMAP)
_MAX_RAW_PIXELS = 1024 * 1024
_DEUTEX_HOLE = 247
_HELD_PIXELS = 2**19  # decoded images wait for each other only while they fit the cache


class _Job(Struct, gc=False):
    """One image on its way. Each stage drops what the later ones do not need, to bound memory."""

    spec: Spec
    notes: tuple[Diagnostic, ...] = ()
    cutout: Cutout | None = None
    offset: tuple[int, int] = (0, 0)
    placed: Placed | None = None
    lumps: tuple[Lump, ...] = ()


def convert_images(items: Sequence[tuple[bytes, Spec]], palette: bytes) -> list[Product]:
    """A product for each file. None of them depends on what else is in the batch."""
    return convert_decoded(((_decoded(data), spec) for data, spec in items), palette)


def convert_decoded(
    items: Iterable[tuple[ImageFile | Diagnostic, Spec]], palette: bytes
) -> list[Product]:
    """A product for each picture, be it a whole file, a sheet's cell or an animation's frame.

    A diagnostic stands for one that could not be read. They are taken one at a time, so a
    generator need not hold them all.
    """
    _keep_freed_memory()
    jobs: list[_Job] = []

    def started() -> Iterator[tuple[_Job, int]]:
        for image, spec in items:
            jobs.append(_Job(spec))
            yield jobs[-1], _start(jobs[-1], image, palette)

    for batch in batches(started(), itemgetter(1), _HELD_PIXELS):
        _convert([job for job, pixels in batch if pixels], palette)
    return [Product(job.lumps, job.notes, job.placed) for job in jobs]


def _decoded(data: bytes) -> ImageFile | Diagnostic:
    try:
        return structs.replace(read_image(data), file=data)
    except FormatError as fault:
        return image_notes.bad_image(fault)


@cache
def _keep_freed_memory() -> None:
    """Stop glibc from handing each batch's memory back, only to fault it in again for the next.

    It keeps twice as much as the largest block that it has seen freed.
    """
    np.empty(2**23, np.uint8)


def _start(job: _Job, image: ImageFile | Diagnostic, palette: bytes) -> int:
    """Gives the number of pixels to convert: 0 if it is kept or refused."""
    if isinstance(image, Diagnostic):
        job.notes = (image,)
        return 0
    spec = job.spec
    if image.frames > 1:
        job.notes += (image_notes.animated(image.frames, image.format, spec),)
    cutout = cut_out(image.raster, image.format, spec)
    if _is_fitted(spec):
        image, cutout = _fit(spec, image, cutout)
    width, height = image.raster.width, image.raster.height
    left, top = job.offset = _find_offset(job, image, cutout.mask)
    if not spec.deutex and (spec.task == "sprite" or spec.role == "centred"):
        is_given = spec.options.offset is not None or image.offset is not None
        job.placed = placed(spec, image.raster, cutout.mask, job.offset, is_given=is_given)
    if not (-MAX_SIDE - 1 <= left <= MAX_SIDE and -MAX_SIDE - 1 <= top <= MAX_SIDE):
        job.notes += (image_notes.bad_offset(left, top),)
    elif _is_kept(spec, image, job.offset):
        _keep(job, image, cutout)
    elif _may_be_full_colour(spec) and not _fits_palette(cutout, palette):
        if spec.task not in _RAW_TASKS:
            _mind_background(job, cutout)
        job.lumps = (Lump("", _full_colour_png(spec, cutout, job.offset)),)
    elif width * height > _MAX_RAW_PIXELS and (misfit := _hopeless(spec, width, height)):
        job.notes += (misfit,)
    elif spec.options.avoid and len(set(spec.options.avoid)) == 256:
        job.notes += (image_notes.no_colours(),)
    else:
        job.cutout = cutout
        return width * height
    return 0


def _is_fitted(spec: Spec) -> bool:
    """ZDoom scales a full-screen picture by itself, and DeuTex never does."""
    if spec.role != "screen" or spec.target.image_files:
        return False
    return not spec.deutex and spec.options.format != "keep"


def _fit(spec: Spec, image: ImageFile, cutout: Cutout) -> tuple[ImageFile, Cutout]:
    may_be_wide = spec.target.wide_screens and spec.task not in _RAW_TASKS
    raster = image.raster
    if raster.height <= SCREEN[1] and (raster.width <= SCREEN[0] or may_be_wide):
        return image, cutout
    if cutout.mask is not None or isinstance(raster, Direct) or raster.height > SCREEN[1]:
        # The holes go along as alpha, so that their colour does not bleed into the art.
        pixels = rgba(cutout.raster) | OPAQUE
        if cutout.mask is not None:
            pixels[~cutout.mask] = 0
        raster = Direct(raster.width, raster.height, pixels)
    raster = fitted_to_screen(raster, may_be_wide=may_be_wide)
    mask = None if cutout.mask is None else find_mask(raster, HALF_OPAQUE)
    image = structs.replace(image, raster=raster, offset=(0, 0))  # its own was for the old size
    return image, structs.replace(cutout, raster=raster, mask=mask)


def _find_offset(job: _Job, image: ImageFile, mask: Array | None) -> tuple[int, int]:
    spec, width, height = job.spec, image.raster.width, image.raster.height
    if spec.task in _RAW_TASKS or spec.task == "texture":  # the engine uses no offset for these
        return 0, 0
    if spec.options.offset is not None:
        return resolve_offset(spec.options.offset, width, height, spec.fallback)
    if spec.deutex:
        offset = resolve_offset(spec.fallback, width, height)
        if image.offset not in (None, offset) and spec.task != "patch":
            job.notes += (image_notes.ignored_offset(*offset),)
        return offset
    if image.offset is not None:
        return image.offset
    if spec.replaces:
        return inherited_offset(spec, spec.replaces, image.raster, mask)
    offset = resolve_offset(spec.fallback, width, height)
    if spec.task == "sprite" or (spec.task == "graphic" and spec.misses_iwad):
        job.notes += (image_notes.guessed_offset(*offset, spec),)
    return offset


def _converting_options(options: Options) -> list[str]:
    return [name for name in _CONVERTING_OPTIONS if getattr(options, name) is not None]


def _is_kept(spec: Spec, image: ImageFile, offset: tuple[int, int]) -> bool:
    if spec.options.format in ("keep", "doom"):
        return spec.options.format == "keep"
    if not spec.target.image_files or spec.deutex or _converting_options(spec.options):
        return False
    if not image.file:
        return False
    if image.format == "JPEG":
        return offset == (0, 0) and not image.turned
    return image.format == "PNG"


def _keep(job: _Job, image: ImageFile, cutout: Cutout) -> None:
    spec, data = job.spec, image.file
    if not data:
        data = _full_colour_png(spec, cutout, image.offset)
        image = structs.replace(image, format="PNG")
    job.notes += tuple(kept_ignores("an image", x) for x in _converting_options(spec.options))
    if not spec.target.image_files:
        job.notes += (image_notes.kept_too_low(image.format, spec.target),)
    if image.turned:
        job.notes += (image_notes.kept_turned(),)
    if spec.options.format is None and spec.task not in _RAW_TASKS:
        _mind_background(job, cutout)
        if cutout.is_keyed:  # the engine knows no key colour, so the holes are written as alpha
            data = _full_colour_png(spec, cutout, image.offset)
            image = structs.replace(image, format="PNG")
    if spec.task in ("sprite", "patch", "graphic") and job.offset != (image.offset or (0, 0)):
        if image.format != "PNG":
            job.notes += (image_notes.kept_without_offset(image.format, *job.offset),)
            return
        data = with_offset(data, *job.offset)
    job.lumps = (Lump("", data),)


def _may_be_full_colour(spec: Spec) -> bool:
    """Whether the target draws any colour, and nobody asked for the palette's."""
    if not spec.target.image_files or spec.deutex or spec.options.format == "doom":
        return False
    return _converting_options(spec.options) in ([], ["transparent"])


def _fits_palette(cutout: Cutout, palette: bytes) -> bool:
    """Whether Doom's own formats would lose nothing of it."""
    pixels, exact = rgba(cutout.raster), colour_codes(palette) | OPAQUE
    for band in bands(cutout.raster.width, cutout.raster.height):
        part = pixels[band]
        if cutout.mask is not None:
            is_translucent = (part > COLOUR) & (part < OPAQUE)
            part = part[cutout.mask[band] | is_translucent]
        if not np.isin(part, exact).all():
            return False
    return True


def _full_colour_png(spec: Spec, cutout: Cutout, offset: tuple[int, int] | None) -> bytes:
    pixels = rgba(cutout.raster)
    if spec.options.transparent == "none":
        pixels = pixels | OPAQUE
    elif cutout.mask is not None and spec.task not in _RAW_TASKS:
        is_key = ~cutout.mask & (pixels >= HALF_OPAQUE << 24)  # fainter pixels keep their alpha
        pixels = np.where(is_key, 0, pixels)
    return rgba_png(pixels, offset)


def _convert(jobs: Sequence[_Job], palette: bytes) -> None:
    by_matcher: dict[tuple[str, tuple[int, ...]], list[_Job]] = {}
    for job in jobs:
        options = job.spec.options
        by_matcher.setdefault((options.match or "rgb", options.avoid or ()), []).append(job)
    pictures: list[tuple[_Job, Grid]] = []
    for key, group in by_matcher.items():
        matcher = matcher_for(palette, *key)
        rasters = [job.cutout.raster for job in group if job.cutout]
        matcher.prepare([(x.colours, x.chosen) for x in rasters if isinstance(x, Paletted)])
        for job in group:
            grid = _quantize(job, matcher)
            if job.spec.task in _RAW_TASKS:
                _finish_rows(job, grid, palette)
            else:
                pictures.append((job, grid))
    packed = pack_pictures([grid for _, grid in pictures])
    for (job, grid), whole in zip(pictures, packed, strict=True):
        if whole.tall and not job.spec.target.tall_pictures:
            job.notes += (image_notes.tall(len(grid.pixels), job.spec),)
        is_cut = job.spec.task == "texture" and not job.spec.target.large_patches
        patches = pack_strips(grid, whole) if is_cut else [whole]
        job.lumps = tuple(Lump("", patch.lump) for patch in patches)


def _quantize(job: _Job, matcher: Matcher) -> Grid:
    cutout, job.cutout = job.cutout, None
    assert cutout is not None
    spec, options, raster, mask = job.spec, job.spec.options, cutout.raster, cutout.mask
    if spec.task not in _RAW_TASKS:
        _mind_background(job, cutout)
        if cutout.is_faint:
            job.notes += (image_notes.made_solid(),)
    elif cutout.painted_key:
        job.notes += (image_notes.key_paint(cutout.painted_key),)
    pixels = find_indices(raster, mask, matcher, options.dither)
    return Grid(pixels, mask, *job.offset, options.split is not False)


def _mind_background(job: _Job, cutout: Cutout) -> None:
    """Speak up about a colour that is drawn, and may have been meant as holes."""
    spec, raster = job.spec, cutout.raster
    if cutout.painted_key:
        job.notes += (image_notes.key_paint(cutout.painted_key),)
    elif cutout.mask is not None or spec.options.transparent is not None:
        return
    elif spec.deutex and _corner_is_cyan(raster):
        job.notes += (image_notes.solid_cyan(),)
    elif colour := solid_background(raster, is_sprite=spec.task == "sprite"):
        job.notes += (image_notes.solid_background(colour, deutex=spec.deutex),)


def _corner_is_cyan(raster: Raster) -> bool:
    if isinstance(raster, Direct):
        return bool(raster.pixels.item(0) & COLOUR == int.from_bytes(CYAN, "little"))
    return raster.colours.startswith(CYAN, 3 * raster.data[raster.start])


def _finish_rows(job: _Job, grid: Grid, palette: bytes) -> None:
    spec, pixels = job.spec, grid.pixels
    height, width = pixels.shape
    if grid.mask is not None:
        noun = "flat" if spec.task == "flat" else "screen"
        job.notes += (image_notes.holes(noun, pixels.size - int(grid.mask.sum())),)
        if spec.deutex:
            pixels = np.where(grid.mask, pixels, np.uint8(_DEUTEX_HOLE))
    data = pixels.copy().tobytes()  # `tobytes` alone is slow on rows with gaps between them
    if misfit := _misfit(spec, width, height):
        # Bare rows cannot state a size, but a PNG can.
        if spec.target.image_files and spec.task != "rows":
            data = rows_png(data, width, palette)
        else:
            job.notes += (misfit,)
    job.lumps = (Lump("", data),)


def _misfit(spec: Spec, width: int, height: int) -> Diagnostic | None:
    if spec.task == "screen":
        # Which screen it is may be unknown. The engine reads no more rows than it needs.
        sizes = {"screen": (SCREEN,), "automap": (AUTOMAP, SCREEN)}.get(spec.role, _SCREENS)
        return (
            None if (width, height) in sizes else image_notes.screen_size(width, height, sizes[0])
        )
    if spec.task == "rows":
        return None if (width, height) in _SCREENS else image_notes.bare_rows(width, height)
    heights = spec.game.flat_heights
    if width == FLAT_WIDTH and height in heights:
        return None
    if width == FLAT_WIDTH and height in HERETIC.flat_heights and spec.deutex:
        return image_notes.long_flat(height)
    return image_notes.flat_size(width, height, heights)


def _hopeless(spec: Spec, width: int, height: int) -> Diagnostic | None:
    """A misfit is converted in case it is allowed, but a photograph is not worth that wait."""
    if spec.task not in _RAW_TASKS or spec.target.image_files:
        return None
    misfit = _misfit(spec, width, height)
    return misfit and structs.replace(misfit, rule=rules.TOO_LARGE.name, level="error")
