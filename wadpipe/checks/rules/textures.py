"""Rules about texture definitions. Those that depend on how a map uses one are in `rendering`."""

import struct
from collections.abc import Iterator

from wadpipe.checks.view import View
from wadpipe.checks.walls import Walls, drawn_width
from wadpipe.checks.wording import named, others
from wadpipe.engine.targets import Target
from wadpipe.formats.textures import Placement
from wadpipe.model.diagnostic import Diagnostic, error, warning

MAX_COMPOSITE = 0x10000  # offsets into a composite, and into a patch, are kept in 16 bits
_MISSING_SHOWN = 50


def check(view: View, walls: Walls) -> Iterator[Diagnostic]:
    yield from tables(view, walls)
    yield from shifted_pnames(view, walls)
    for number in walls.reshaped:
        if walls.numbers[walls.textures[number].name] != number:
            yield from duplicate(walls, number)
        if view.target < Target.ZDOOM and walls.spans(number):
            yield from coverage(walls, number)
            if number:  # the first is never drawn
                yield from looks(view, walls, number)


def tables(view: View, walls: Walls) -> Iterator[Diagnostic]:
    """The faults that stop any of the games that use Doom's engine."""
    for at, fault in walls.faults.items():
        if at >= view.first:
            yield error(
                "bad-table",
                f"cannot read the textures: {fault}",
                view.where(at),
                why="the engine quits or crashes at start-up",
                fix="keep TEXTURE1, TEXTURE2 and PNAMES together, as one tool wrote them",
            )
    table = view.mine("TEXTURE1")
    if view.whole and table is not None and not walls.textures and not walls.faults:
        yield error(
            "bad-table",
            "TEXTURE1 leaves the game with no textures at all",
            view.where(table),
            why="the engine quits or crashes at start-up",
            fix="leave it out; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
        )
    users: dict[str, list[int]] = {}
    for number in walls.own:
        texture = walls.textures[number]
        if (least := min(texture.width, texture.height)) < 1:
            yield (error if least else warning)(
                "bad-table",
                f"the texture {texture.name} is {texture.width} x {texture.height}",
                walls.where(number),
                why=f"the engine crashes {'at start-up' if least else 'if it has to draw it'}",
                fix="give it a width and height of at least 1",
            )
        for each in texture.patches if view.whole else ():
            if each.patch not in view.last:
                users.setdefault(each.patch, []).append(number)
    for shown, (patch, numbers) in enumerate(users.items(), 1):
        is_last = shown == _MISSING_SHOWN
        yield error(
            "missing-patch",
            f"there is no patch {patch} for "
            + named("texture", [walls.textures[number].name for number in numbers], 4)
            + (others(len(users) - shown + 1) if is_last else ""),
            walls.where(numbers[0]),
            why="the engine quits at start-up, with 'Missing patch', even if no map uses it",
            fix="add the patch, correct its name, or name the IWAD that has it",
        )
        if is_last:
            return


def shifted_pnames(view: View, walls: Walls) -> Iterator[Diagnostic]:
    """Find a table of the IWAD's that is now read through a differently ordered PNAMES."""
    if not walls.stock or (pnames := view.mine("PNAMES")) is None:
        return
    stock = set(walls.stock.textures)
    kept = [n for n in walls.own if walls.sources[n] < view.first]
    if wrong := [n for n in kept if walls.textures[n] not in stock]:
        table = view.names[walls.sources[wrong[0]]]
        yield warning(
            "shifted-pnames",
            f"this PNAMES gives other patches to the IWAD's {table}: "
            + named("texture", [walls.textures[number].name for number in wrong], 4),
            view.where(pnames),
            why="a table holds patch numbers, which the last PNAMES turns into names",
            fix=f"only add to the end of the IWAD's PNAMES, or include a matching {table}",
        )


def duplicate(walls: Walls, number: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    is_stock = walls.stock is not None and texture in walls.stock.textures
    if not is_stock and texture != walls.textures[walls.numbers[texture.name]]:
        yield warning(
            "duplicate-texture",
            f"the texture {texture.name} is defined a second time, differently",
            walls.where(number),
            why="the engine takes the first texture of a name, so this one is never drawn",
            fix="put it in the place of the first, or rename it",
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
        yield error(
            "bare-column",
            f"no patch covers columns {bare[0].start} to {bare[0].stop - 1} of {texture.name}",
            walls.where(number),
            why="DOS Doom quits at start-up; Chocolate Doom draws garbage or crashes",
            fix="cover its whole width, with a see-through patch if need be, or make it narrower",
        )
    if composite * texture.height > MAX_COMPOSITE:
        yield error(
            "large-composite",
            f"patches overlap in {composite:,} columns of {texture.name}, each {texture.height} "
            f"high: {composite * texture.height:,} pixels, of the {MAX_COMPOSITE:,} allowed",
            walls.where(number),
            why="vanilla Doom quits at start-up, with 'texture is >64k'",
            fix="flatten it into patches that lie side by side, or make it smaller",
        )


def looks(view: View, walls: Walls, number: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    if (width := drawn_width(texture.width)) != texture.width:
        yield warning(
            "texture-width",
            f"the texture {texture.name} is {texture.width} wide, which is not a power of two",
            walls.where(number),
            why=f"the engine repeats it every {width} columns, so the rest never show",
            fix=f"make it {width} or {2 * width} wide",
        )
    if view.target > Target.VANILLA:
        return
    if any(each.y for each in texture.patches):
        yield from _offsets(walls, number, width)
    for span in walls.spans(number):
        if not span.sole or span.start >= width:
            continue
        if len(data := view.data(span.sole.patch) or b"") > MAX_COMPOSITE:
            count, first = min(span.stop, width) - span.start, span.start - span.sole.x
            if max(struct.unpack_from(f"<{count}I", data, 8 + 4 * first)) + 3 >= MAX_COMPOSITE:
                yield warning(
                    "large-patch",
                    f"{texture.name} uses columns beyond the first 64 KiB of {span.sole.patch}",
                    walls.where(number),
                    why="vanilla Doom keeps 16 bits of a column's place, so it draws other data",
                    fix="split the patch into halves that lie side by side",
                )
                return


def _offsets(walls: Walls, number: int, width: int) -> Iterator[Diagnostic]:
    texture = walls.textures[number]
    alone = (x.sole for x in walls.spans(number) if x.sole and x.sole.y and x.start < width)
    cropped = (x for x in texture.patches if x.y < 0 and _is_cropped(walls, x, width))
    if moved := next(alone, None) or next(cropped, None):
        yield warning(
            "patch-offset",
            f"{texture.name} places the patch {moved.patch} at y = {moved.y}",
            walls.where(number),
            why="vanilla Doom ignores y where a patch lies alone, and never crops a patch's top",
            fix="crop or redraw the patch so that it can lie at y = 0",
        )


def _is_cropped(walls: Walls, placed: Placement, width: int) -> bool:
    """Whether any pixels lie above the texture. A decal may have only holes there."""
    data = walls.view.data(placed.patch) or b""
    columns = struct.unpack_from(f"<{(walls.size(placed.patch) or (0, 0))[0]}I", data, 8)
    shown = columns[max(0, -placed.x) : max(0, width - placed.x)]
    return any(at < len(data) and data[at] < min(-placed.y, 255) for at in shown)
