"""Take several pictures from one file: its frames, and the cells of each in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image import image_notes
from wadpipe.convert.image.background import cut_out
from wadpipe.convert.image.gaps import Rows, Span, baseline, doubtful_cell, find_cells
from wadpipe.convert.image.images import convert_decoded
from wadpipe.convert.image.quantize import CYAN, find_mask
from wadpipe.convert.image.raster import COLOUR, OPAQUE, Direct, Raster, rearranged, rgba, values_of
from wadpipe.convert.image.read_image import ImageFile, read_image
from wadpipe.engine.limits import MAX_PICTURES
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.animation import timeline
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.picture.png import SIGNATURE, read_png
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, warning
from wadpipe.model.options import Box, Options, Product, Spec
from wadpipe.model.sheet import Cell, Cut
from wadpipe.model.wording import count, listed, some, suggestion

_FAINTEST = 16  # the alpha of an eraser's traces, which would bridge the gaps
_KEYS = (0xFFFFFF00, 0xFFFF00FF)  # cyan and magenta
_MAX_CELLS = 16 * MAX_PICTURES  # of a grid, empty ones too
_WIDEST_GAP = 16  # between a grid's cells, or round them
_SUREST_GAP = 4


class _Layout(NamedTuple):
    lefts: range
    tops: range
    width: int
    height: int

    @property
    def gap(self) -> int:
        return self.lefts.step - self.width


class _Cell(Struct, frozen=True, gc=False):
    image: ImageFile
    is_empty: bool = False


def convert_cells(
    data: bytes, cut: Cut, cells: Sequence[tuple[int, Spec]], palette: bytes
) -> list[Product]:
    """A product for each numbered cell. A fault of the whole file is told by the first."""
    try:
        found = _cells(data, cut, cells[0][1])
    except FormatError as fault:
        return [Product(notes=(image_notes.bad_image(fault),))] + [Product()] * (len(cells) - 1)
    except WadpipeError as failure:
        return [Product(notes=failure.diagnostics)] + [Product()] * (len(cells) - 1)
    products = convert_decoded(((found[number].image, spec) for number, spec in cells), palette)
    drawn = max((at for at, cell in enumerate(found) if not cell.is_empty), default=-1)
    for at, (number, _) in enumerate(cells):
        if number > drawn and not cut.is_font:
            notes = (*products[at].notes, _empty_cell())
            products[at] = structs.replace(products[at], notes=notes)
    return products


def read_cell(data: bytes, cell: Cell, spec: Spec) -> ImageFile:
    return _cells(data, cell.cut, spec)[cell.number].image


def count_cells(data: bytes, spec: Spec) -> int:
    """How many pictures `grid: auto` most likely finds, when no names say how many to look for."""
    cut = Cut(0, "auto")
    return sum(map(len, _by_gaps(frames_of(data, cut)[0], cut, spec)))


def _cells(data: bytes, cut: Cut, spec: Spec) -> list[_Cell]:
    frames = frames_of(data, cut)
    if cut.grid is None:
        return [_Cell(frame) for frame in frames]
    rows: list[list[_Cell]] = []
    for frame in frames:
        if cut.grid == "auto":
            rows += _by_gaps(frame, structs.replace(cut, count=cut.count // len(frames)), spec)
        else:
            rows += _by_grid(frame, *cut.grid, spec, _MAX_CELLS // len(frames))
        if sum(map(len, rows)) > _MAX_CELLS:
            raise LimitError(f"it has over {_MAX_CELLS:,} cells")
    cells = list(chain(*rows))
    drawn = [cell for cell in cells if not cell.is_empty]
    # An empty cell is a picture only if it has a name: the space of a font, or a blink.
    for reading in (cells, _cut_short(cells), list(chain(*map(_cut_short, rows))), drawn):
        if len(reading) == cut.count:
            return reading
    counts = [sum(not cell.is_empty for cell in row) for row in rows]
    detail = f"its rows have {some(map(str, counts), shown=12)}" if rows else "it is blank"
    if len(drawn) < len(cells):
        detail += f", and {len(cells) - len(drawn)} of its {len(cells)} cells are empty"
    fix = "correct the braces, or the `grid`"
    if cut.grid == "auto":
        fix = "correct the braces, or leave wider gaps between the pictures than within them"
    elif len(frames) == 1 and (size := _likely_cell(frames[0].raster, cut.grid, cut.count)):
        fix = f"`grid` is a cell's size in the sheet's own pixels: try `grid: {size}`, or {fix}"
    raise _miscount(cut.count, len(drawn), detail, fix)


def _likely_cell(raster: Raster, grid: tuple[int, int], count: int) -> list[int] | None:
    """If `grid` gives the columns and the rows, or the size that a cell has after `scale`."""
    width, height = grid
    divides = raster.width % width == 0 and raster.height % height == 0
    if divides and count <= width * height < count + width:
        return [raster.width // width, raster.height // height]
    for factor in range(2, 9):
        across, down = raster.width / (factor * width), raster.height / (factor * height)
        if across.is_integer() and down.is_integer() and across * down == count > 1:
            return [factor * width, factor * height]
    return None


def _cut_short(cells: list[_Cell]) -> list[_Cell]:
    drawn = [at for at, cell in enumerate(cells) if not cell.is_empty]
    return cells[: drawn[-1] + 1] if drawn else []


def frames_of(data: bytes, cut: Cut) -> list[ImageFile]:
    """They are counted before any is decoded."""
    times = timeline(data)
    tag = times.tagged(cut.tag)
    if not tag:
        why = "`tag` takes the frames that have that tag in an Aseprite file"
        fix = suggestion(cut.tag, [x.name for x in times.tags]) if times.tags else "remove `tag`"
        what = f"it has no tag `{cut.tag[:60]}`"
        raise WadpipeError(error(rules.NO_MATCH, what, why=why, fix=fix))
    numbers = tag.one_way()
    # A thing's states go back and forth by themselves, so its names may stop at the turn.
    if cut.grid is None and len(numbers) != cut.count:
        numbers = tag.played()
    if cut.grid is None and len(numbers) != cut.count:
        detail, fix = "each frame is one picture", "correct the braces"
        if tag.turns_back:
            detail = f"the tag plays {len(tag.one_way())} frames forth, and then back"
        elif times.tags and not cut.tag:
            fix += f", or give a `tag`: {listed([x.name for x in times.tags], 8)}"
        elif len(numbers) == 1:
            fix = "for a sheet, add `grid: [width, height]` or `grid: auto`"
        raise _miscount(cut.count, len(numbers), detail, fix)
    if len(times.milliseconds) == 1:
        return [read_image(data)]
    from wadpipe.convert.image.frames import read_frames

    offset = read_png(data).offset if data.startswith(SIGNATURE) else None
    return [ImageFile("PNG", raster, offset) for raster in read_frames(data, numbers)]


def _miscount(names: int, pictures: int, detail: str, fix: str) -> WadpipeError:
    what = f"it has {count(pictures, 'picture')}, and is given {count(names, 'name')}"
    return WadpipeError(error(rules.PICTURE_COUNT, what, why=detail, fix=fix))


def _unclear_gaps(cell: Box) -> Diagnostic:
    what = f"near {cell.left}, {cell.top}, a gap within a picture is as wide as a gap between two"
    why = "`grid: auto` could give a loose part to the wrong picture, or a name of its own"
    fix = "leave wider gaps between the pictures, or give `grid` the size of a cell"
    return error(rules.BAD_OPTION, what, why=why, fix=fix)


def _empty_cell() -> Diagnostic:
    why = "the names reach past the sheet's last picture, so nothing will be seen"
    fix = "draw the picture, or take its name out of the braces"
    return warning(rules.EMPTY_CELL, "its cell of the sheet is empty", why=why, fix=fix)


def _part(raster: Raster, box: Box) -> Raster:
    return rearranged(raster, lambda rows: rows[box.top : box.bottom, box.left : box.right].copy())


def _by_grid(
    frame: ImageFile, width: int, height: int, spec: Spec, most: int
) -> Iterator[list[_Cell]]:
    raster = frame.raster
    if (raster.width // width) * (raster.height // height) > most:
        raise LimitError(f"that `grid` makes over {_MAX_CELLS:,} cells of it")
    lefts, tops, width, height = _layout(raster, width, height)
    across = len(lefts)
    boxes = (Box(x, y, x + width, y + height) for y in tops for x in lefts)
    parts = [_part(raster, box) for box in boxes]
    colours = [_sole_colour(part) for part in parts]
    key = spec.options.transparent or CYAN.hex()
    blanks = {0} if key == "none" else {0, int.from_bytes(bytes.fromhex(key), "little") | OPAQUE}
    # Among drawings, a plain cell is empty if it has the colour that lies round them.
    if None in colours:
        drawings = (part for part, x in zip(parts, colours, strict=True) if x is None)
        blanks.add(_sole_colour(_part(next(drawings), Box(0, 0, 1, 1))) or 0)
        if spec.task in ("flat", "texture", "patch"):  # nothing does, so it is what ends the sheet
            blanks.add(colours[-1] or 0)
    cells = [
        _Cell(ImageFile(frame.format, part), colour in blanks)
        for part, colour in zip(parts, colours, strict=True)
    ]
    for start in range(0, len(cells), across):
        yield cells[start : start + across]


def _sole_colour(raster: Raster) -> int | None:
    """0 if it is all holes, and None if it has several colours."""
    if isinstance(raster, Direct):
        least, most = int(raster.pixels.min()), int(raster.pixels.max())
    else:
        rows = raster.rows()
        if rows.min() != rows.max():
            return None
        least = most = rgba(_part(raster, Box(0, 0, 1, 1))).item(0)
    if most < _FAINTEST << 24:
        return 0
    return most if least == most else None


def _layout(raster: Raster, width: int, height: int) -> _Layout:
    """Cells lie edge to edge, with perhaps a blank margin left over; or else evenly apart."""
    across, down = raster.width // width, raster.height // height
    right, bottom = across * width, down * height
    plain = _Layout(range(0, right, width), range(0, bottom, height), width, height)
    if (right, bottom) == (raster.width, raster.height):
        return plain
    spaced = [x for x in _spacings(raster, width, height) if _has_clear_gutters(raster, x)]
    is_plain = across * down > 0 and _has_clear_gutters(raster, plain)
    if is_plain:
        # With only a margin, no gutter between the cells shows that they are in the right place.
        spaced = [x for x in spaced if x.gap or not _cuts_art(raster, x)]
        if not spaced:
            return plain
        is_plain = not _cuts_art(raster, plain)
    if len(spaced) == 1:
        # Spacing that fits both sides is no coincidence, unless they are the same sum.
        found = spaced[0]
        is_sure = found.gap <= _SUREST_GAP and len(found.lefts) != len(found.tops)
        if is_sure or not is_plain:
            return found
    what = f"cells of {width} x {height} do not fill a sheet of {raster.width} x {raster.height}"
    why = "what is drawn beyond the last whole cell would be lost"
    fix = ["correct the `grid`", "use `grid: auto` for pictures with gaps between them"]
    crop = "crop the sheet's blank margins in your paint program"
    if gaps := sorted({x.gap for x in spaced if x.gap}):
        why = "what is left over may be gaps between the cells, or a margin"
        fix = [f"for gaps of {x}, write `grid: [{width + x}, {height + x}]`" for x in gaps[:2]]
        fix.append(crop)
    elif spaced:
        why = "what is left over may be a margin all round, or only at the right and the foot"
        fix = [crop]
    raise WadpipeError(error(rules.BAD_OPTION, what, why=why, fix=tuple(fix)))


def _spacings(raster: Raster, width: int, height: int) -> Iterator[_Layout]:
    """Each even spacing of several cells that fills the sheet."""
    seen = set()
    for gap, margin in product(range(_WIDEST_GAP + 1), repeat=2):
        ends = [(width, height, margin)]  # a cell's size, and what follows the last one
        if not margin:
            ends.append((width, height, gap))
        if not margin and 4 * gap < min(width, height):  # the `grid` counts the gap in
            ends.append((width - gap, height - gap, 0))
        for wide, high, last in ends:
            spare = gap - margin - last
            if (raster.width + spare) % (wide + gap) or (raster.height + spare) % (high + gap):
                continue
            lefts = range(margin, raster.width - last - wide + 1, wide + gap)
            tops = range(margin, raster.height - last - high + 1, high + gap)
            if 1 < len(lefts) * len(tops) <= _MAX_CELLS and (lefts, tops) not in seen:
                seen.add((lefts, tops))
                yield _Layout(lefts, tops, wide, high)


def _strips(raster: Raster, columns: Iterable[Span], rows: Iterable[Span]) -> Iterator[Raster]:
    boxes = chain(
        (Box(left, 0, right, raster.height) for left, right in columns if left < right),
        (Box(0, top, raster.width, bottom) for top, bottom in rows if top < bottom),
    )
    return (_part(raster, box) for box in boxes)


def _has_clear_gutters(raster: Raster, layout: _Layout) -> bool:
    """Whether nothing but blank space or ruled lines lies outside the cells."""

    def outside(starts: range, size: int, whole: int) -> Iterable[Span]:
        return zip([0, *(x + size for x in starts)], [*starts, whole], strict=True)

    columns = outside(layout.lefts, layout.width, raster.width)
    rows = outside(layout.tops, layout.height, raster.height)
    return all(_sole_colour(x) is not None for x in _strips(raster, columns, rows))


def _cuts_art(raster: Raster, layout: _Layout) -> bool:
    """Whether something is drawn on both sides of an edge between cells."""
    sides = [
        _strips(
            raster,
            ((x + side, x + side + 1) for x in layout.lefts[1:]),
            ((y + side, y + side + 1) for y in layout.tops[1:]),
        )
        for side in (-1, 0)
    ]
    return any(
        _sole_colour(a) is None and _sole_colour(b) is None for a, b in zip(*sides, strict=True)
    )


def _by_gaps(frame: ImageFile, cut: Cut, spec: Spec) -> list[list[_Cell]]:
    cleared, ink, is_guess = _background(frame, spec)
    rows = find_cells(ink, cut.count, is_font=cut.is_font)
    if sum(map(len, rows)) == cut.count:
        doubtful = doubtful_cell(ink, rows, is_font=cut.is_font)
        if doubtful:
            raise WadpipeError(_unclear_gaps(doubtful))
    has_holes = spec.task in ("sprite", "graphic") and spec.options.transparent != "none"

    def cell(box: Box, offset: tuple[int, int] | None) -> _Cell:
        # A plain rectangle has no background, and may well use the colour of the gaps.
        part = ink[box.top : box.bottom, box.left : box.right]
        is_tile = is_guess and not cut.is_font and part[[0, -1]].all() and part[:, [0, -1]].all()
        raster = cleared if has_holes and not is_tile else frame.raster
        return _Cell(ImageFile(frame.format, _part(raster, box), offset))

    if not cut.is_font:
        return [[cell(box, None) for box in row] for row in rows]
    return [
        [cell(box, (0, top - box.top)) for box in row]
        for row, top in zip(rows, _line_tops(rows), strict=True)
    ]


def _line_tops(rows: Rows) -> list[int]:
    """Letters hang from the top of their line, and the letters of all rows must stand level."""
    ascent = max((baseline(row) - min(box.top for box in row) for row in rows), default=0)
    return [baseline(row) - ascent for row in rows]


def _background(frame: ImageFile, spec: Spec) -> tuple[Raster, Array, bool]:
    """The sheet with its background as holes; what is drawn; whether art may have that colour."""
    key = spec.options.transparent if spec.options.transparent != "none" else None
    cutout = cut_out(frame.raster, frame.format, Spec("sprite", options=Options(transparent=key)))
    raster, ink = cutout.raster, cutout.mask
    if not key and not cutout.is_keyed:
        ink = find_mask(raster, _FAINTEST)  # a faint glow is a part of its picture
    if ink is not None and not (ink.any(axis=0).all() and ink.any(axis=1).all()):
        return (_cleared(raster, ink) if key or cutout.is_keyed else raster), ink, False
    if key and ink is None:
        return raster, np.ones((raster.height, raster.width), np.bool_), False
    # Each picture may stand in a box of the key colour, with another colour between the boxes.
    raster = frame.raster
    values = values_of(raster)
    gap = _gap_value(values, rgba(raster))
    if gap is None:
        return raster, np.ones(values.shape, np.bool_), False
    ink = values != gap
    is_key = rgba(raster).item(int(ink.argmin())) in _KEYS
    return _cleared(raster, ink), ink, not is_key


def _gap_value(values: Array, colours: Array) -> int | None:
    """That of the lines that run right across or down. Plain art has such lines too."""
    rows = np.flatnonzero((values == values[:, :1]).all(axis=1))
    columns = np.flatnonzero((values == values[:1]).all(axis=0))
    lines = np.concatenate([values[rows, 0], values[0, columns]])
    if not len(lines):
        return None
    keys = lines[np.isin(np.concatenate([colours[rows, 0], colours[0, columns]]), _KEYS)]
    if len(keys):
        return int(keys[0])
    # The gaps come between each picture and the next, and so in the most runs.
    found, counts = np.unique(lines, return_counts=True)
    edges = np.flatnonzero(np.diff(lines, prepend=~lines[:1]))
    runs = np.bincount(found.searchsorted(lines[edges]), minlength=len(found))
    return int(found[np.lexsort((counts, runs))[-1]])


def _cleared(raster: Raster, ink: Array) -> Raster:
    if isinstance(raster, Direct):
        pixels = np.where(ink, raster.pixels, raster.pixels & COLOUR)
        return Direct(raster.width, raster.height, pixels)
    alphas = np.frombuffer(raster.alphas.ljust(256, b"\xff"), np.uint8).copy()
    alphas[raster.rows()[~ink]] = 0
    return structs.replace(raster, alphas=alphas.tobytes())
