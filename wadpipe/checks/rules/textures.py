"""Rules about texture definitions. Those that depend on how a map uses one are in `rendering`."""

import struct
from collections.abc import Iterator

from wadpipe.checks import reads
from wadpipe.checks.rule import EVERY_FAMILY, check, rule
from wadpipe.checks.view import View
from wadpipe.checks.walls import Walls, drawn_width
from wadpipe.checks.wording import named, others
from wadpipe.formats.textures import Placement
from wadpipe.model.diagnostic import Diagnostic

BAD_TABLE = rule("bad-table", "EEEE")
SHIFTED_PNAMES = rule("shifted-pnames", "WWW-")
MISSING_PATCH = rule("missing-patch", "EEEW")
DUPLICATE_TEXTURE = rule("duplicate-texture", "WWW-")
BARE_COLUMN = rule("bare-column", "EW--")
LARGE_COMPOSITE = rule("large-composite", "E---")
LARGE_PATCH = rule("large-patch", "W---")
TEXTURE_WIDTH = rule("texture-width", "WWW-")
PATCH_OFFSET = rule("patch-offset", "W---")

_PATCH_REACH = 0x10000  # a column's place in its patch is kept in 16 bits
_MISSING_SHOWN = 50


@check(reads.levels, EVERY_FAMILY)
def tables(view: View) -> Iterator[Diagnostic]:
    """The faults that stop any of the games that use Doom's engine."""
    walls = view.derive(Walls)
    for at, fault in walls.faults.items():
        if at >= view.first:
            yield BAD_TABLE(
                f"cannot read the textures: {fault}",
                view.where(at),
                why="the engine quits or crashes at start-up",
                fix="keep TEXTURE1, TEXTURE2 and PNAMES together, as one tool wrote them",
            )
    table = view.mine("TEXTURE1")
    if view.whole and table is not None and not walls.textures and not walls.faults:
        yield BAD_TABLE(
            "TEXTURE1 leaves the game with no textures at all",
            view.where(table),
            why="the engine quits or crashes at start-up",
            fix="leave it out; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
        )
    users: dict[str, list[int]] = {}
    for number in walls.own:
        texture = walls.textures[number]
        if (least := min(texture.width, texture.height)) < 1:
            yield BAD_TABLE(
                f"the texture {texture.name} is {texture.width} x {texture.height}",
                walls.where(number),
                why=f"the engine crashes {'at start-up' if least else 'if it has to draw it'}",
                fix="give it a width and height of at least 1",
                mild=not least,
            )
        for each in texture.patches if view.whole else ():
            if each.patch not in view.last:
                users.setdefault(each.patch, []).append(number)
    for shown, (patch, numbers) in enumerate(users.items(), 1):
        is_last = shown == _MISSING_SHOWN
        yield MISSING_PATCH(
            f"there is no patch {patch} for "
            + named("texture", [walls.textures[number].name for number in numbers], 4)
            + (others(len(users) - shown + 1) if is_last else ""),
            walls.where(numbers[0]),
            why="the engine quits at start-up, with 'Missing patch', even if no map uses it",
            fix="add the patch, correct its name, or name the IWAD that has it",
        )
        if is_last:
            return


@check(reads.levels)
def shifted_pnames(view: View) -> Iterator[Diagnostic]:
    """Find a table of the IWAD's that is now read through a differently ordered PNAMES."""
    walls = view.derive(Walls)
    if not walls.stock or (pnames := view.mine("PNAMES")) is None:
        return
    stock = set(walls.stock.textures)
    kept = [n for n in walls.own if walls.sources[n] < view.first]
    if wrong := [n for n in kept if walls.textures[n] not in stock]:
        table = view.names[walls.sources[wrong[0]]]
        yield SHIFTED_PNAMES(
            f"this PNAMES gives other patches to the IWAD's {table}: "
            + named("texture", [walls.textures[number].name for number in wrong], 4),
            view.where(pnames),
            why="a table holds patch numbers, which the last PNAMES turns into names",
            fix=f"only add to the end of the IWAD's PNAMES, or include a matching {table}",
        )


@check(reads.levels)
def definitions(view: View) -> Iterator[Diagnostic]:
    walls = view.derive(Walls)
    for number in walls.reshaped:
        if walls.numbers[walls.textures[number].name] != number:
            yield from duplicate(walls, number)
        if not view.target.any_texture_shape and walls.spans(number):
            yield from coverage(walls, number)
            if number:  # the first is never drawn
                yield from looks(view, walls, number)


def duplicate(walls: Walls, number: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    is_stock = walls.stock is not None and texture in walls.stock.textures
    if not is_stock and texture != walls.textures[walls.numbers[texture.name]]:
        yield DUPLICATE_TEXTURE(
            f"the texture {texture.name} is defined a second time, differently",
            walls.where(number),
            why="the engine takes the first texture of a name, so this one is never drawn",
            fix="put it in the place of the first, or rename it",
            subjects=[texture.name],
        )


def coverage(walls: Walls, number: int) -> Iterator[Diagnostic]:
    texture, composite = walls.textures[number], 0
    bare = []
    for span in walls.spans(number):
        if span.depth > 1:
            composite += span.stop - span.start
        elif not span.depth:
            bare.append(span)
    if bare:
        yield BARE_COLUMN(
            f"no patch covers columns {bare[0].start} to {bare[0].stop - 1} of {texture.name}",
            walls.where(number),
            why="DOS Doom quits at start-up; Chocolate Doom draws garbage or crashes",
            fix="cover its whole width, with a see-through patch if need be, or make it narrower",
            subjects=[texture.name],
        )
    if composite * texture.height > (most := walls.view.target.max_composite_bytes):
        yield LARGE_COMPOSITE(
            f"patches overlap in {composite:,} columns of {texture.name}, each {texture.height} "
            f"high: {composite * texture.height:,} pixels, of the {most:,} allowed",
            walls.where(number),
            why="vanilla Doom quits at start-up, with 'texture is >64k'",
            fix="flatten it into patches that lie side by side, or make it smaller",
            subjects=[texture.name],
        )


def looks(view: View, walls: Walls, number: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    if (width := drawn_width(texture.width)) != texture.width:
        yield TEXTURE_WIDTH(
            f"the texture {texture.name} is {texture.width} wide, which is not a power of two",
            walls.where(number),
            why=f"the engine repeats it every {width} columns, so the rest never show",
            fix=f"make it {width} or {2 * width} wide",
            subjects=[texture.name],
        )
    if view.target.exact_textures:
        return
    if any(each.y for each in texture.patches):
        yield from _offsets(walls, number, width)
    for span in walls.spans(number):
        if not span.sole or span.start >= width:
            continue
        if len(data := view.data(span.sole.patch) or b"") > _PATCH_REACH:
            count, first = min(span.stop, width) - span.start, span.start - span.sole.x
            if max(struct.unpack_from(f"<{count}I", data, 8 + 4 * first)) + 3 >= _PATCH_REACH:
                yield LARGE_PATCH(
                    f"{texture.name} uses columns beyond the first 64 KiB of {span.sole.patch}",
                    walls.where(number),
                    why="vanilla Doom keeps 16 bits of a column's place, so it draws other data",
                    fix="split the patch into halves that lie side by side",
                    subjects=[texture.name],
                )
                return


def _offsets(walls: Walls, number: int, width: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    alone = (x.sole for x in walls.spans(number) if x.sole and x.sole.y and x.start < width)
    cropped = (x for x in texture.patches if x.y < 0 and _is_cropped(walls, x, width))
    if moved := next(alone, None) or next(cropped, None):
        yield PATCH_OFFSET(
            f"{texture.name} places the patch {moved.patch} at y = {moved.y}",
            walls.where(number),
            why="vanilla Doom ignores y where a patch lies alone, and never crops a patch's top",
            fix="crop or redraw the patch so that it can lie at y = 0",
            subjects=[texture.name],
        )


def _is_cropped(walls: Walls, placed: Placement, width: int) -> bool:
    """Whether any pixels lie above the texture. A decal may have only holes there."""
    data = walls.view.data(placed.patch) or b""
    columns = struct.unpack_from(f"<{(walls.size(placed.patch) or (0, 0))[0]}I", data, 8)
    shown = columns[max(0, -placed.x) : max(0, width - placed.x)]
    return any(at < len(data) and data[at] < min(-placed.y, 255) for at in shown)
