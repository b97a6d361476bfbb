"""When two resources are the same thing."""

from collections.abc import Callable
from contextlib import suppress

from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.columns import first_post
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.sniff import picture_header
from wadpipe.model.resource import Resource

Pictures = Callable[[str], Resource | None]


def same(a: Resource, b: Resource) -> bool:
    """Equal content. Pictures are compared by their pixels, as tools cut posts differently."""
    if a.data == b.data:
        return a.members == b.members and a.texture == b.texture
    if a.kind not in ("patches", "sprites", "graphics"):
        return False
    first, second = picture_header(a.data), picture_header(b.data)
    fields = 2 if a.kind == b.kind == "patches" else 4  # a wall ignores its patches' offsets
    if not first or not second or first[:fields] != second[:fields]:
        return False
    return a.data[8:] == b.data[8:] or _same_pixels(a.data, b.data, first.width // 2)


def _same_pixels(a: bytes, b: bytes, column: int) -> bool:
    # Decoding is slow, and one column's first post tells most pictures apart.
    (top, pixels), (other_top, others) = first_post(a, column), first_post(b, column)
    if top == other_top and pixels[: len(others)] != others[: len(pixels)]:
        return False
    with suppress(FormatError):
        first, second = Picture.decode(a), Picture.decode(b)
        return (first.mask, first.pixels) == (second.mask, second.pixels)
    return False


def same_surface(a: Resource, b: Resource, pictures: Pictures) -> bool:
    """Like `same`, but textures may draw the same pixels from patches of different names."""
    if not a.texture or not b.texture or a.texture == b.texture:
        return same(a, b)
    shapes = [
        (t.width, t.height, t.flags, [(p.x, p.y) for p in t.patches])
        for t in (a.texture, b.texture)
    ]

    def alike(first: str, second: str) -> bool:
        one, other = pictures(first), pictures(second)
        return first == second or bool(one and other and same(one, other))

    pairs = zip(a.texture.patches, b.texture.patches, strict=True)
    return shapes[0] == shapes[1] and all(alike(p.patch, q.patch) for p, q in pairs)
