"""Place together the pictures that the game shows in turn, or one over the other.

Each image is converted and placed by itself, so that the cache can keep it. That alone would make
the frames of one canvas jitter, and would part a muzzle flash from its weapon.
"""

import struct
from collections.abc import Mapping, Sequence

from msgspec import structs

from wadpipe.engine.limits import MAX_SIDE
from wadpipe.engine.pictures import Role, series_of
from wadpipe.engine.sprites import weapon_under
from wadpipe.formats.picture.png import SIGNATURE, with_offset
from wadpipe.formats.sniff import picture_size
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.options import Box, Placed, Product
from wadpipe.pipeline.build.jobs import Job
from wadpipe.sources.items import Item


class _Frame:
    def __init__(self, item: Item, role: Role, placed: Placed) -> None:
        self.item = item
        self.placed = placed
        self.offset = placed.offset
        is_sprite = item.kind == "sprites"
        self.series = series_of(item.name, role, is_sprite)
        self.weapon = weapon_under(item.name) if is_sprite else ""
        # The first frame leads: the thing at rest, or the face that looks ahead.
        self.rank = bool(self.weapon), not item.name.startswith("STFST"), item.name

    @property
    def shifted(self) -> tuple[int, int]:
        return self.offset[0] + self.placed.shift[0], self.offset[1] + self.placed.shift[1]


def align_frames(
    jobs: Mapping[Item, Job], products: Mapping[Item, Product]
) -> Mapping[Item, Product]:
    """The products, with their final offsets."""
    frames = [
        _Frame(item, jobs[item].spec.role, product.placed)
        for item, product in products.items()
        if product.placed
    ]
    frames.sort(key=lambda frame: frame.rank)
    canvases: dict[tuple[str, tuple[int, int]], list[_Frame]] = {}
    for frame in frames:
        if frame.series:
            canvases.setdefault((frame.series, frame.placed.size), []).append(frame)
    weapons = {frame.item.name[:5]: frame for frame in frames if frame.placed.old_box}
    for canvas in canvases.values():
        if canvas[0].weapon:  # it has only flashes, so every weapon has its place by now
            for flash in canvas:
                _follow_muzzle(flash, weapons.get(flash.weapon))
        _share_place(canvas)
    moved = [frame for frame in frames if frame.offset != frame.placed.offset]
    return {**products, **{x.item: _with_offset(products[x.item], x.shifted) for x in moved}}


def _share_place(canvas: Sequence[_Frame]) -> None:
    """Frames of one size were drawn in register, so they all move as one of them does."""
    replacements = [frame for frame in canvas if frame.placed.old_offset]
    if not replacements:
        return
    settled = [x for x in canvas if x.placed.is_given or x.placed.size == x.placed.old_size]
    if 2 * len(settled) < len(canvas):  # the canvas has an original's size only by chance
        settled = [frame for frame in settled if frame.placed.is_given]
    leader = (settled or replacements)[0]
    # Copies of originals that had one size too, as after scaling, differ in offset as those did.
    are_copies = leader.item.kind == "sprites" and len({x.placed.old_size for x in canvas}) == 1
    for frame in canvas:
        if frame in settled:
            continue
        left, top = leader.offset
        own, leaders = frame.placed.old_offset, leader.placed.old_offset
        if are_copies and own and leaders:
            left, top = left + own[0] - leaders[0], top + own[1] - leaders[1]
        frame.offset = left, top


def _follow_muzzle(flash: _Frame, weapon: _Frame | None) -> None:
    """The point of the flash that lay on the original's muzzle goes on the replacement's."""
    if not weapon or flash.placed.is_given:
        return
    if not (weapons := _on_screen(weapon)) or not (flashes := _on_screen(flash)):
        return
    if weapons[0] == weapons[1]:
        return
    old_weapon, old_flash = weapons[0], flashes[0]
    x = (old_flash.left + old_flash.right) / 2
    y = min(max(old_weapon.top, old_flash.top), old_flash.bottom)
    wanted, present = _carried(x, y, *weapons), _carried(x, y, *flashes)
    left, top = flash.offset
    flash.offset = left + round(present[0] - wanted[0]), top + round(present[1] - wanted[1])


def _on_screen(frame: _Frame) -> tuple[Box, Box] | None:
    """What the original paints, and what its replacement does, from the point where both hang."""
    placed = frame.placed
    if not (placed.old_box and placed.old_offset and placed.box):
        return None
    return placed.old_box.seen_from(*placed.old_offset), placed.box.seen_from(*frame.offset)


def _carried(x: float, y: float, old: Box, new: Box) -> tuple[float, float]:
    """Where a point goes when one box is stretched over another."""
    return (
        new.left + (x - old.left) * (new.right - new.left) / (old.right - old.left),
        new.top + (y - old.top) * (new.bottom - new.top) / (old.bottom - old.top),
    )


def _with_offset(product: Product, offset: tuple[int, int]) -> Product:
    if not product.lumps or max(map(abs, offset)) > MAX_SIDE:
        return product
    data = product.lumps[0].data
    if data.startswith(SIGNATURE):
        data = with_offset(data, *offset)
    elif picture_size(data):
        data = data[:4] + struct.pack("<hh", *offset) + data[8:]
    else:
        return product  # a kept JPEG has no room for one
    notes = tuple(x for x in product.notes if x.rule != rules.GUESSED_OFFSET.name)
    return structs.replace(product, lumps=(Lump("", data),), notes=notes)
