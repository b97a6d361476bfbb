"""How many frames an image file has, how long each shows, and where each lies. No pixel is read."""

import re
import struct
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.aseprite import Tag, check_frames, read_aseprite
from wadpipe.formats.picture.marks import is_aseprite, is_gif, is_webp
from wadpipe.formats.picture.png import SIGNATURE, check_size, read_png

_PNG_FRAME = struct.Struct(">4xIIIIHHBB")
_GIF_BLOCK = re.compile(rb"[!,;]")
_USUAL_DELAY = 100  # milliseconds, which viewers put in place of a delay of 10 or less
Disposal = Literal["stays", "is cleared", "is undone"]
_PNG_DISPOSALS: tuple[Disposal, ...] = ("stays", "is cleared", "is undone")
# 4 is not in the standard, but some programs write it for 3.
_GIF_DISPOSALS: dict[int, Disposal] = {2: "is cleared", 3: "is undone", 4: "is undone"}


class Timeline(Struct, frozen=True, gc=False):
    milliseconds: Sequence[float]  # for each frame
    tags: Sequence[Tag] = ()

    def tagged(self, name: str) -> Tag | None:
        """With no name, all the frames. Letter case counts only between two tags."""
        if not name:
            return Tag("", 0, len(self.milliseconds) - 1)
        tags = [x for x in self.tags if x.first <= x.last < len(self.milliseconds)]
        alike = [x for x in tags if x.name.casefold() == name.casefold()]
        return min(alike, key=lambda x: x.name != name, default=None)


class Layout(Struct, frozen=True, gc=False):
    """One frame of a GIF or an APNG: a rectangle that is laid over the frames before it."""

    box: tuple[int, int, int, int]  # x, y, width and height
    milliseconds: float
    disposal: Disposal  # what becomes of it before the next frame
    stream: list[memoryview]  # its packed pixels
    replaces: bool = False  # its holes erase what is beneath
    colours: bytes = b""  # the rest are a GIF's
    hole: int | None = None
    is_interlaced: bool = False


def timeline(data: bytes) -> Timeline:
    """A file of any other format has one frame."""
    if is_aseprite(data):
        file = read_aseprite(data)
        return Timeline([max(1, x.milliseconds) for x in file.frames], file.tags)
    delays: list[float] = []
    if is_gif(data):
        delays = [each.milliseconds for each in gif_layouts(data)[1]]
    elif is_webp(data):
        delays = list(_webp_delays(data))
    elif data.startswith(SIGNATURE) and read_png(data).animated:
        delays = [each.milliseconds for each in apng_layouts(data)]
    return Timeline([each if each > 10 else _USUAL_DELAY for each in delays or [0]])


def check_total(pixels: int) -> None:
    if pixels > limits.MAX_FRAME_PIXELS:
        raise LimitError(
            f"its frames take {pixels:,} pixels to draw, and the limit is "
            f"{limits.MAX_FRAME_PIXELS:,}"
        )


def gif_layouts(data: bytes) -> tuple[tuple[int, int], list[Layout]]:
    """The size of its canvas, and its frames."""
    try:
        return _gif_layouts(data)
    except (struct.error, IndexError):
        raise FormatError("the GIF is damaged or cut short") from None


def _gif_layouts(data: bytes) -> tuple[tuple[int, int], list[Layout]]:
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    shared, at = _gif_colours(data, 13, flags)
    layouts: list[Layout] = []
    control = 0, 0, 0
    for _ in range(limits.MAX_IMAGE_CHUNKS):
        block = _GIF_BLOCK.search(data, at)  # viewers pass over stray bytes
        if not block and len(layouts) > 1:
            raise FormatError(f"the GIF is cut short after {len(layouts)} frames")
        if not block or block[0] == b";":
            break
        at = block.end()
        if block[0] == b"!":
            if data[at] == 0xF9:
                control = struct.unpack_from("<BHB", data, at + 2)
            at = _after_pieces(data, at + 1)
            continue
        x, y, across, down, flags = struct.unpack_from("<HHHHB", data, at)
        check_size(across, down)
        own, start = _gif_colours(data, at + 9, flags)
        at = _after_pieces(data, start + 1)
        (bits, delay, hole), control = control, (0, 0, 0)
        layouts.append(
            Layout(
                (x, y, across, down),
                10 * delay,
                _GIF_DISPOSALS.get(bits >> 2 & 7, "stays"),
                [memoryview(data)[start:at]],
                colours=own or shared,
                hole=hole if bits & 1 else None,
                is_interlaced=bool(flags & 0x40),
            )
        )
        check_frames(len(layouts))
    else:
        raise LimitError(f"the GIF has over {limits.MAX_IMAGE_CHUNKS:,} blocks")
    if not layouts:
        raise FormatError("the GIF has no picture")
    x, y, across, down = layouts[0].box
    size = max(width, x + across), max(height, y + down)  # as in viewers, the first always fits
    check_size(*size)
    return size, layouts


def _gif_colours(data: bytes, at: int, flags: int) -> tuple[bytes, int]:
    end = at + (6 << (flags & 7) if flags & 0x80 else 0)
    return data[at:end], end


def _after_pieces(data: bytes, at: int) -> int:
    for _ in range(limits.MAX_GIF_PIECES):
        if at == len(data) or not data[at]:
            return at + 1
        at += 1 + data[at]
    raise LimitError(f"a block of the GIF is in over {limits.MAX_GIF_PIECES:,} pieces")


def apng_layouts(data: bytes) -> list[Layout]:
    """For a file that `read_png` accepts. Pixels before the first fcTL are only for old viewers."""
    png, view, at = read_png(data), memoryview(data), len(SIGNATURE)
    layouts: list[Layout] = []
    promised = 0
    while (head := struct.unpack_from(">I4s", data, at))[1] != b"IEND":
        size, kind = head
        body, at = view[at + 8 : at + 8 + size], at + 12 + size
        if kind == b"acTL":
            check_frames(promised := int.from_bytes(body[:4]))
        elif kind == b"fcTL" and size == _PNG_FRAME.size and len(layouts) <= promised:
            width, height, x, y, delay, unit, disposal, blend = _PNG_FRAME.unpack(body)
            if not (0 < width <= png.width - x and 0 < height <= png.height - y) or disposal > 2:
                raise FormatError(f"frame {len(layouts) + 1} of the PNG is damaged")
            box, milliseconds = (x, y, width, height), 1000 * delay / (unit or 100)
            layouts.append(Layout(box, milliseconds, _PNG_DISPOSALS[disposal], [], not blend))
        elif kind in (b"IDAT", b"fdAT") and layouts:
            layouts[-1].stream.append(body if kind == b"IDAT" else body[4:])
    if len(layouts) != promised:
        raise FormatError(f"the PNG does not have the {promised} frames that it promises")
    return layouts


def _webp_delays(data: bytes) -> Iterator[int]:
    at, count = 12, 0
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise FormatError("the WebP is cut short")
    for _ in range(limits.MAX_IMAGE_CHUNKS):
        if at + 8 > end:
            return
        if data.startswith(b"ANMF", at):
            check_frames(count := count + 1)
            yield int.from_bytes(data[at + 20 : at + 23], "little")
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        at += 8 + size + size % 2
    raise LimitError(f"the WebP has over {limits.MAX_IMAGE_CHUNKS:,} chunks")
