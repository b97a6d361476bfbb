"""Rules about texture definitions. Those that depend on how a map uses one are in `rendering`."""

import struct

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, violation
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.pictures import drawn_width
from wadpipe.formats.picture.columns import END, first_post
from wadpipe.formats.textures import Placement
from wadpipe.model import rules
from wadpipe.model.wording import named, others

_PATCH_REACH = 0x10000  # a column's place in its patch is kept in 16 bits
_MISSING_SHOWN = 50


@check(reads.levels, EVERY_FAMILY)
def tables(mod: CheckedMod) -> Findings:
    """The faults that stop any of the games that use Doom's engine."""
    textures = mod.derive(TextureSet)
    for at, fault in textures.faults.items():
        if at >= mod.first:
            yield violation(
                rules.BAD_TABLE,
                f"cannot read the textures: {fault}",
                mod.where(at),
                why="the engine quits or crashes at start-up",
                fix="keep TEXTURE1, TEXTURE2 and PNAMES together, as one tool wrote them",
            )
    table = mod.mine("TEXTURE1")
    if mod.whole and table is not None and not textures.defined and not textures.faults:
        yield violation(
            rules.BAD_TABLE,
            "TEXTURE1 leaves the game with no textures at all",
            mod.where(table),
            why="every engine but Crispy Doom quits or crashes at start-up",
            fix="leave it out; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
            mild=mod.target.forgives_textures,
        )
    users: dict[str, list[int]] = {}
    for number in textures.own:
        texture = textures.defined[number]
        if (least := min(texture.width, texture.height)) < 1:
            yield violation(
                rules.BAD_TABLE,
                f"the texture {texture.name} is {texture.width} x {texture.height}",
                textures.where(number),
                why=f"the engine crashes {'at start-up' if least else 'if it has to draw it'}",
                fix="give it a width and height of at least 1",
                mild=not least,
            )
        for each in texture.patches if mod.whole else ():
            if each.patch not in mod.last:
                users.setdefault(each.patch, []).append(number)
    for shown, (patch, numbers) in enumerate(list(users.items())[:_MISSING_SHOWN], 1):
        yield violation(
            rules.MISSING_PATCH,
            f"there is no patch {patch} for "
            + named("texture", [textures.defined[number].name for number in numbers], 4)
            + (others(len(users) - shown + 1) if shown == _MISSING_SHOWN else ""),
            textures.where(numbers[0]),
            why="vanilla Doom and dsda-doom quit at start-up, even if no map uses it",
            fix="add the patch, correct its name, or name the IWAD that has it",
            mild=mod.target.forgives_textures,  # until a map shows it
        )


@check(reads.levels, EVERY_FAMILY)
def shifted_pnames(mod: CheckedMod) -> Findings:
    """Find a table of the IWAD's that is now read through a differently ordered PNAMES."""
    textures = mod.derive(TextureSet)
    if not textures.stock or (pnames := mod.mine("PNAMES")) is None:
        return
    stock = set(textures.stock.defined)
    kept = [n for n in textures.own if textures.sources[n] < mod.first]
    if wrong := [n for n in kept if textures.defined[n] not in stock]:
        table = mod.names[textures.sources[wrong[0]]]
        yield violation(
            rules.SHIFTED_PNAMES,
            f"this PNAMES gives other patches to the IWAD's {table}: "
            + named("texture", [textures.defined[number].name for number in wrong], 4),
            mod.where(pnames),
            why="a table holds patch numbers, which the last PNAMES turns into names",
            fix=f"only add to the end of the IWAD's PNAMES, or include a matching {table}",
        )


@check(reads.levels, EVERY_FAMILY)
def definitions(mod: CheckedMod) -> Findings:
    textures = mod.derive(TextureSet)
    for number in textures.reshaped:
        if textures.numbers[textures.defined[number].name] != number:
            yield from duplicate(textures, number)
        if not mod.target.any_texture_shape and textures.spans(number):
            yield from coverage(textures, number)
            if number and not textures.is_restated(number):  # the first is never drawn
                yield from looks(mod, textures, number)


def duplicate(textures: TextureSet, number: int) -> Findings:
    texture = textures.defined[number]
    is_stock = textures.stock is not None and texture in textures.stock.defined
    if not is_stock and texture != textures.defined[textures.numbers[texture.name]]:
        yield violation(
            rules.DUPLICATE_TEXTURE,
            f"the texture {texture.name} is defined a second time, differently",
            textures.where(number),
            why="the engine takes the first texture of a name, so this one is never drawn",
            fix="put it in the place of the first, or rename it",
            subjects=[texture.name],
        )


def coverage(textures: TextureSet, number: int) -> Findings:
    texture, spans = textures.defined[number], textures.spans(number)
    composite = sum(span.stop - span.start for span in spans if span.depth > 1)
    if bare := [span for span in spans if not span.depth]:
        yield violation(
            rules.BARE_COLUMN,
            f"no patch covers columns {bare[0].start} to {bare[0].stop - 1} of {texture.name}",
            textures.where(number),
            why="DOS Doom quits at start-up; Chocolate Doom draws garbage or crashes",
            fix="cover its whole width, with a see-through patch if need be, or make it narrower",
            subjects=[texture.name],
        )
    if composite * texture.height > (most := textures.mod.target.max_composite_bytes):
        yield violation(
            rules.LARGE_COMPOSITE,
            f"patches overlap in {composite:,} columns of {texture.name}, each {texture.height} "
            f"high: {composite * texture.height:,} pixels, of the {most:,} allowed",
            textures.where(number),
            why="vanilla Doom quits at start-up, with 'texture is >64k'",
            fix="flatten it into patches that lie side by side, or make it smaller",
            subjects=[texture.name],
        )


def looks(mod: CheckedMod, textures: TextureSet, number: int) -> Findings:
    texture = textures.defined[number]
    if (width := drawn_width(texture.width)) != texture.width:
        yield violation(
            rules.TEXTURE_WIDTH,
            f"the texture {texture.name} is {texture.width} wide, which is not a power of two",
            textures.where(number),
            why=mod.target.early_repeat(width),
            fix=f"make it {width} or {2 * width} wide",
            subjects=[texture.name],
        )
    if mod.target.exact_textures:
        return
    if any(each.y for each in texture.patches) and not textures.is_restated(number, any_size=True):
        yield from _offsets(textures, number, width)
    for span in textures.spans(number):
        if not span.sole or span.start >= width:
            continue
        if len(data := mod.data(span.sole.patch) or b"") > _PATCH_REACH:
            count, first = min(span.stop, width) - span.start, span.start - span.sole.x
            if max(struct.unpack_from(f"<{count}I", data, 8 + 4 * first)) + 3 >= _PATCH_REACH:
                yield violation(
                    rules.LARGE_PATCH,
                    f"{texture.name} uses columns beyond the first 64 KiB of {span.sole.patch}",
                    textures.where(number),
                    why="vanilla Doom keeps 16 bits of a column's place, so it draws other data",
                    fix="split the patch into halves that lie side by side",
                    subjects=[texture.name],
                )
                return


def _offsets(textures: TextureSet, number: int, width: int) -> Findings:
    texture = textures.defined[number]
    alone = (x.sole for x in textures.spans(number) if x.sole and x.sole.y and x.start < width)
    cropped = (x for x in texture.patches if x.y < 0 and _is_cropped(textures, x, width))
    if moved := next(alone, None) or next(cropped, None):
        yield violation(
            rules.PATCH_OFFSET,
            f"{texture.name} places the patch {moved.patch} at y = {moved.y}",
            textures.where(number),
            why="vanilla Doom ignores y where a patch lies alone, and never crops a patch's top",
            fix="crop or redraw the patch so that it can lie at y = 0",
            subjects=[texture.name],
        )


def _is_cropped(textures: TextureSet, placed: Placement, width: int) -> bool:
    """Whether any pixels lie above the texture. A decal may have only holes there."""
    data = textures.mod.data(placed.patch) or b""
    columns = range((textures.size(placed.patch) or (0, 0))[0])
    shown = columns[max(0, -placed.x) : max(0, width - placed.x)]
    return any(first_post(data, x)[0] < min(-placed.y, END) for x in shown)
