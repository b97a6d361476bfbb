"""Image files to pictures, flats and screens, a batch at a time.

Vanilla repeats the top of a run of over 128 rows, so posts are split there. A converted flat of an
unusual size is stored as an indexed PNG, because a raw flat cannot state its size.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import itemgetter

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image import edits, image_notes
from wadpipe.convert.image.background import HALF_OPAQUE, Cutout, cut_out, solid_background
from wadpipe.convert.image.edits import Art
from wadpipe.convert.image.export_image import grid_png, rgba_png, rows_png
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
from wadpipe.convert.image.stored import StoredImage, read_stored
from wadpipe.convert.palette.matching import Matcher, matcher_for
from wadpipe.engine.games import HERETIC
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.games.game import AUTOMAP
from wadpipe.engine.limits import MAX_SIDE
from wadpipe.engine.pictures import WALL_ROWS, drawn_width
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array, Grid, batches
from wadpipe.formats.picture.pack_posts import pack_pictures, pack_strips
from wadpipe.formats.picture.png import SIGNATURE, with_offset
from wadpipe.formats.sniff import FLAT_WIDTH
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, kept_ignores, softened
from wadpipe.model.options import RAW_TASKS, Options, Placed, Product, Spec, resolve_offset

_CONVERTING_OPTIONS = ("transparent", "match", "dither", "avoid", "split")
_SCREENS = (SCREEN, AUTOMAP)
_MAX_RAW_PIXELS = 1024 * 1024
_DEUTEX_HOLE = 247
_NO_INDEX = np.int16(-1)
_HELD_PIXELS = 2**19  # decoded images wait for each other only while they fit the cache


class _Job(Struct, gc=False):
    """One image on its way. Each stage drops what the later ones do not need, to bound memory."""

    spec: Spec
    notes: tuple[Diagnostic, ...] = ()
    cutout: Cutout | None = None
    offset: tuple[int, int] = (0, 0)
    placed: Placed | None = None
    lumps: tuple[Lump, ...] = ()
    is_lump: bool = False  # it came in Doom's own format, and has no background to mind
    keeps_size: bool = False  # of that lump, which the checks judge as if it had been copied
    stays_png: bool = False


def convert_images(items: Sequence[tuple[bytes, Spec]], palette: bytes) -> list[Product]:
    """A product for each file. None of them depends on what else is in the batch."""
    return convert_decoded(((_decoded(x, spec, palette), spec) for x, spec in items), palette)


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


def _decoded(data: bytes, spec: Spec, palette: bytes) -> ImageFile | Diagnostic:
    try:
        if spec.options.edits and (stored := read_stored(data, spec, palette)):
            return stored
        return structs.replace(read_image(data, as_stored=_ignores_tags(data, spec)), file=data)
    except FormatError as fault:
        return image_notes.bad_image(fault)


def _ignores_tags(data: bytes, spec: Spec) -> bool:
    """Whether it is taken as the engine and DeuTex take it, and not as viewers show it."""
    if spec.is_archived or spec.options.format == "keep":
        return True
    return spec.deutex and data.startswith(SIGNATURE)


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
    if image.frames > 1:
        job.notes += (image_notes.animated(image.frames, image.format, job.spec),)
    if isinstance(image, StoredImage):
        _take_lump(job, image)
    elif job.spec.options.format == "keep" and job.spec.options.edits and image.file:
        _ignore_edits(job)
    try:
        return _prepare(job, image, _shaped(job, image), palette)
    except WadpipeError as failure:
        job.notes += failure.diagnostics
        return 0


def _take_lump(job: _Job, image: StoredImage) -> None:
    """It stays in Doom's format, and its posts are as long as they were."""
    spec, options = job.spec, job.spec.options
    job.is_lump, job.keeps_size = True, not (options.crop or options.size or options.scale)
    split = image.split or not job.keeps_size if options.split is None else options.split
    options = structs.replace(options, format="doom", split=split)
    job.spec = structs.replace(spec, options=options, deutex=False)


def _ignore_edits(job: _Job) -> None:
    names = job.spec.options.edits
    job.notes += tuple(kept_ignores("an image", name) for name in names)
    options = structs.replace(job.spec.options, **dict.fromkeys(names))
    job.spec = structs.replace(job.spec, options=options)


def _shaped(job: _Job, image: ImageFile) -> Art:
    """Its holes, and then the steps that come before it has to have a place."""
    spec, raster = job.spec, image.raster
    if isinstance(image, StoredImage):
        cutout = Cutout(raster, image.mask)
    else:
        cutout = cut_out(raster, image.format, spec)
    if not spec.options.edits:
        return Art(cutout, None)
    art = Art(cutout, _own_offset(spec, image))
    if spec.options.crop:
        box = edits.crop_box(art.size, spec)
        job.notes += tuple(image_notes.offset_outside_crop(spec))
        art = edits.cropped(art, box)
        if not cutout.is_keyed and not job.is_lump:  # cyan may surround just this part of a sheet
            art = Art(cut_out(art.cutout.raster, image.format, spec), art.offset)
    return edits.flipped(edits.resized(art, spec), spec)


def _own_offset(spec: Spec, image: ImageFile) -> tuple[int, int] | None:
    """An offset that is a point of the image as it was saved, and so follows the edits."""
    given, size = spec.options.offset, (image.raster.width, image.raster.height)
    if spec.task in RAW_TASKS or spec.task == "texture" or isinstance(given, str):
        return None
    offset = None if spec.deutex else image.offset
    if given:
        offset = resolve_offset(given, *size, spec.fallback)
    elif not offset and spec.replaces and spec.replaces.header[:2] == size:  # a repainted copy
        offset = inherited_offset(spec, spec.replaces, image.raster, None)
    return None if offset == (0, 0) and spec.task != "sprite" else offset


def _prepare(job: _Job, image: ImageFile, art: Art, palette: bytes) -> int:
    """Place it, and choose its format. Gives the number of pixels that need palette indices."""
    spec, options = job.spec, job.spec.options
    if _is_fitted(spec) and not job.keeps_size:
        art = _fit(spec, art)
    art = _place(job, image, art)
    is_file = _is_kept(spec, image, job.offset)
    if is_file and not options.edits:
        _settle_offset(job, art)
        _keep(job, image, art.cutout)
        return 0
    may_be_full_colour = is_file or _may_be_full_colour(spec)
    if may_be_full_colour and _is_full_colour(spec, art.cutout, palette, is_file=is_file):
        _finish_full_colour(job, art, palette)
        return 0
    if options.trim:
        art = edits.trimmed(art, spec)
    _settle_offset(job, art)
    width, height = art.size
    if width * height > _MAX_RAW_PIXELS and (misfit := _hopeless(spec, width, height)):
        raise WadpipeError(misfit)
    if options.avoid and len(set(options.avoid)) == 256:
        raise WadpipeError(image_notes.no_colours())
    job.cutout, job.stays_png = art.cutout, is_file
    return width * height


def _place(job: _Job, image: ImageFile, art: Art) -> Art:
    """This is done before `trim`, so that frames on one canvas stay in register."""
    spec, raster, mask = job.spec, art.cutout.raster, art.cutout.mask
    job.offset = art.offset or _find_offset(job, raster, image.offset, mask)
    if not spec.deutex and (spec.task == "sprite" or spec.role == "centred"):
        is_given = spec.options.offset is not None or image.offset is not None
        if art.offset and (spec.options.crop or spec.options.flip):
            is_given = True  # it has moved from the original's place on purpose
        job.placed = placed(spec, raster, mask, job.offset, is_given=is_given)
    return Art(art.cutout, job.offset)


def _settle_offset(job: _Job, art: Art) -> None:
    assert art.offset
    if job.spec.task in RAW_TASKS or job.spec.task == "texture":
        return
    x, y = job.spec.options.nudge or (0, 0)
    left, top = art.offset[0] + x, art.offset[1] + y
    if not (-MAX_SIDE - 1 <= left <= MAX_SIDE and -MAX_SIDE - 1 <= top <= MAX_SIDE):
        raise WadpipeError(image_notes.bad_offset(left, top))
    if job.placed and (left, top) != job.offset:
        job.placed = structs.replace(job.placed, shift=(left - job.offset[0], top - job.offset[1]))
    job.offset = left, top


def _is_fitted(spec: Spec) -> bool:
    """ZDoom scales a full-screen picture by itself, and DeuTex never does."""
    if spec.role != "screen" or spec.target.image_files:
        return False
    return not spec.deutex and spec.options.format != "keep"


def _fit(spec: Spec, art: Art) -> Art:
    may_be_wide = spec.target.wide_screens and spec.task not in RAW_TASKS
    cutout, raster = art.cutout, art.cutout.raster
    if raster.height <= SCREEN[1] and (raster.width <= SCREEN[0] or may_be_wide):
        return art
    if cutout.mask is not None or isinstance(raster, Direct) or raster.height > SCREEN[1]:
        # The holes go along as alpha, so that their colour does not bleed into the art.
        pixels = rgba(cutout.raster) | OPAQUE
        if cutout.mask is not None:
            pixels[~cutout.mask] = 0
        raster = Direct(raster.width, raster.height, pixels)
    raster = fitted_to_screen(raster, may_be_wide=may_be_wide)
    mask = None if cutout.mask is None else find_mask(raster, HALF_OPAQUE)
    # The file's own offset was for the old size.
    offset = (0, 0) if spec.options.offset is None else None
    return Art(structs.replace(cutout, raster=raster, mask=mask), offset)


def _find_offset(
    job: _Job, raster: Raster, own: tuple[int, int] | None, mask: Array | None
) -> tuple[int, int]:
    spec, width, height = job.spec, raster.width, raster.height
    if spec.task in RAW_TASKS or spec.task == "texture":  # the engine uses no offset for these
        return 0, 0
    if spec.options.offset is not None:
        return resolve_offset(spec.options.offset, width, height, spec.fallback)
    if spec.deutex:
        offset = resolve_offset(spec.fallback, width, height)
        if own not in (None, offset) and spec.task != "patch":
            job.notes += (image_notes.ignored_offset(*offset),)
        return offset
    if own is not None:
        return own
    if spec.replaces:
        return inherited_offset(spec, spec.replaces, raster, mask)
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
    if not image.file or image.corrected or (image.turned and not spec.is_archived):
        return False
    if image.format == "JPEG":
        return offset == (0, 0) and not spec.options.nudge
    return image.format == "PNG"


def _keep(job: _Job, image: ImageFile, cutout: Cutout) -> None:
    spec, data = job.spec, image.file
    if not data:
        data = rgba_png(_true_colours(spec, cutout), image.offset)
        image = structs.replace(image, format="PNG")
    job.notes += tuple(kept_ignores("an image", x) for x in _converting_options(spec.options))
    if not spec.target.image_files:
        job.notes += (image_notes.kept_too_low(image.format, spec.target),)
    if image.turned and spec.options.format == "keep" and image.file:
        job.notes += (image_notes.kept_turned(),)
    if spec.options.format is None and spec.task not in RAW_TASKS:
        _mind_background(job, cutout)
        if cutout.is_keyed:  # the engine knows no key colour, so the holes are written as alpha
            data = rgba_png(_true_colours(spec, cutout), image.offset)
            image = structs.replace(image, format="PNG")
    if spec.task in ("sprite", "patch", "graphic") and job.offset != (image.offset or (0, 0)):
        if image.format != "PNG":
            job.notes += (image_notes.kept_without_offset(image.format, *job.offset),)
            return
        data = with_offset(data, *job.offset)
    job.lumps = (Lump("", data),)


def _is_full_colour(spec: Spec, cutout: Cutout, palette: bytes, *, is_file: bool) -> bool:
    """`is_file` says that it would have been kept, but for the options that change it."""
    if is_file and isinstance(cutout.raster, Direct):
        return True
    makes_colours = any(each.method != "indices" for each in spec.options.translate or ())
    return makes_colours or not _fits_palette(cutout, palette)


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


def _finish_full_colour(job: _Job, art: Art, palette: bytes) -> None:
    spec, cutout = job.spec, art.cutout
    if spec.task not in RAW_TASKS:
        _mind_background(job, cutout)
    pixels = _true_colours(spec, cutout)
    if spec.options.translate:
        from wadpipe.convert.image.recolouring import translated_colours

        pixels = translated_colours(cutout.raster, pixels, spec.options, palette)
    if spec.options.trim:  # here even a faint pixel shows
        cutout = Cutout(Direct(*art.size, pixels), pixels > COLOUR)
        art = edits.trimmed(Art(cutout, art.offset), spec)
        pixels = rgba(art.cutout.raster)
    _settle_offset(job, art)
    job.lumps = (Lump("", rgba_png(pixels, job.offset)),)


def _true_colours(spec: Spec, cutout: Cutout) -> Array:
    pixels = rgba(cutout.raster)
    if spec.options.transparent == "none":
        pixels = pixels | OPAQUE
    elif cutout.mask is not None and spec.task not in RAW_TASKS:
        is_key = ~cutout.mask & (pixels >= HALF_OPAQUE << 24)  # fainter pixels keep their alpha
        pixels = np.where(is_key, 0, pixels)
    return pixels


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
            grid = _quantize(job, matcher, palette)
            if job.stays_png:
                job.lumps = (Lump("", grid_png(grid, palette)),)
            elif job.spec.task in RAW_TASKS:
                _finish_rows(job, grid, palette)
            else:
                pictures.append((job, grid))
    packed = pack_pictures([grid for _, grid in pictures])
    for (job, grid), whole in zip(pictures, packed, strict=True):
        height, width = grid.pixels.shape
        if whole.tall and not job.spec.target.tall_pictures:
            found = image_notes.tall(width, height, job.spec)
            job.notes += (softened(found) if job.keeps_size else found,)
        elif job.spec.task == "texture" and not job.keeps_size:
            job.notes += tuple(_wall_misfits(job.spec, grid))
        elif job.spec.task == "graphic" and height > SCREEN[1] and not job.keeps_size:
            job.notes += tuple(_graphic_misfits(job.spec, width, height))
        is_cut = job.spec.task == "texture" and not job.spec.target.large_patches
        patches = pack_strips(grid, whole) if is_cut else [whole]
        job.lumps = tuple(Lump("", patch.lump) for patch in patches)


def _wall_misfits(spec: Spec, grid: Grid) -> Iterator[Diagnostic]:
    """A size that the game's own wall of that name has is let by."""
    height, width = grid.pixels.shape
    old_width, old_height = (
        (spec.wall.texture.width, spec.wall.texture.height) if spec.wall else (0, 0)
    )
    # One with holes hangs between two sectors, where all its rows are drawn.
    is_solid = grid.mask is None and grid.split and spec.role != "backdrop"
    is_tall = is_solid and not spec.target.exact_textures and height > max(WALL_ROWS, old_height)
    if is_tall and not _repeats_after(grid.pixels, WALL_ROWS):
        yield image_notes.tall_wall(width, height, spec)
    elif not spec.target.any_texture_shape and width.bit_count() > 1 and width != old_width:
        shown = grid.pixels if grid.mask is None else np.where(grid.mask, grid.pixels, _NO_INDEX)
        if not _repeats_after(shown.T, drawn_width(width)):
            yield image_notes.wall_width(width, height, spec)


def _graphic_misfits(spec: Spec, width: int, height: int) -> Iterator[Diagnostic]:
    """Vanilla quits on such a graphic, which a check reports, and a ZDoom script may scale it."""
    is_cropped = spec.target.wide_screens and not spec.target.image_files
    is_meant = spec.options.offset is not None or spec.role == "screen"
    if is_cropped and not is_meant and spec.replaces and spec.replaces.header.height <= SCREEN[1]:
        yield image_notes.large_graphic(width, height, spec.replaces.header[:2], spec)


def _repeats_after(rows: Array, count: int) -> bool:
    """Whether the later rows are what the engine draws in their place anyway."""
    return np.array_equal(rows[count:], rows[:-count])


def _quantize(job: _Job, matcher: Matcher, palette: bytes) -> Grid:
    cutout, job.cutout = job.cutout, None
    assert cutout is not None
    spec, options, raster, mask = job.spec, job.spec.options, cutout.raster, cutout.mask
    if spec.task not in RAW_TASKS:
        _mind_background(job, cutout)
        if cutout.is_faint:
            job.notes += (image_notes.made_solid(),)
    elif cutout.painted_key:
        job.notes += (image_notes.key_paint(cutout.painted_key),)
    pixels = find_indices(raster, mask, matcher, options.dither)
    if options.translate:
        from wadpipe.convert.image.recolouring import translated_indices

        pixels = translated_indices(pixels, options, palette)
    return Grid(pixels, mask, *job.offset, options.split is not False)


def _mind_background(job: _Job, cutout: Cutout) -> None:
    """Speak up about a colour that is drawn, and may have been meant as holes."""
    spec, raster = job.spec, cutout.raster
    if cutout.painted_key:
        job.notes += (image_notes.key_paint(cutout.painted_key),)
    elif cutout.mask is not None or spec.options.transparent is not None or job.is_lump:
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
    if not job.keeps_size and (misfit := _misfit(spec, width, height)):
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
        if (width, height) in sizes:
            return None
        return image_notes.screen_size(width, height, sizes[0], spec)
    if spec.task == "rows":
        return None if (width, height) in _SCREENS else image_notes.bare_rows(width, height)
    heights = spec.game.flat_heights
    if width == FLAT_WIDTH and height in heights:
        return None
    if width == FLAT_WIDTH and height in HERETIC.flat_heights and spec.deutex:
        return image_notes.long_flat(height)
    return image_notes.flat_size(width, height, spec)


def _hopeless(spec: Spec, width: int, height: int) -> Diagnostic | None:
    """A misfit is converted in case it is allowed, but a photograph is not worth that wait."""
    if spec.task not in RAW_TASKS or spec.target.image_files:
        return None
    misfit = _misfit(spec, width, height)
    return misfit and structs.replace(misfit, rule=rules.TOO_LARGE.name, level="error")
