"""Rules about pictures: sprites, wall patches, and the graphics drawn on the screen."""

import struct
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import structs

from wadpipe.checks.view import FLATS, View
from wadpipe.engine.games import DOOM, DOOM2
from wadpipe.engine.games.doom_lumps import SCREEN, screen_graphics
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.model.diagnostic import Diagnostic, error, warning

Role = Literal["sprite", "patch", "graphic"]
PORT_FORMATS = ("png", "jpeg")
_HEAD = struct.Struct("<hh4xI")


def picture_size(data: bytes) -> tuple[int, int] | None:
    """The size that `picture_header` gives, in a third of the time: this runs on every picture."""
    if len(data) > _HEAD.size:
        width, height, first = _HEAD.unpack_from(data)
        if width > 0 and height > 0 and 8 + 4 * width <= first < len(data):
            return width, height
    return None


def check(view: View) -> Iterator[Diagnostic]:
    places = screen_graphics(view.game or DOOM2)
    if view.game is None:
        places = screen_graphics(DOOM) | places
    graphics = {at: place for name, place in places.items() if (at := view.plain(name)) is not None}
    yield from contents(view, graphics, "graphic")
    for at, place in graphics.items():
        yield from off_screen(view, at, place)
    if view.built:  # also the patches that no texture uses yet
        patches = (at for at, entry in enumerate(view.entries) if entry.kind == "patches")
        merged = [
            at for at in patches if _is_merged(view, at) and not signature(view.entries[at].data)
        ]
        yield from contents(view, merged, "patch")
    for at in view.within(FLATS) if not view.target.image_files else ():
        if view.own[at] and not view.is_converted(at):
            yield from _port_format(view, at, "flat")


def contents(view: View, lumps: Iterable[int], role: Role) -> Iterator[Diagnostic]:
    """Find the mod's lumps that the engine will take for pictures, but cannot draw."""
    walked = []
    for at in lumps:
        if not view.own[at]:
            continue
        data = view.entries[at].data
        if view.is_converted(at):
            if (made_for := view.entries[at].kind) in ("flats", "sounds", "music"):
                what = f"the game takes this lump for a {role}, but it is among the {made_for}"
                yield structs.replace(_damaged(view, at, what), fix="rename it")
        elif picture_size(data):
            walked.append(at)
        elif signature(data) in PORT_FORMATS:
            yield from _port_format(view, at, role)
        elif (
            data or not view.target.skips_empty_sprites or role != "sprite"
        ):  # Boom skips empty sprites
            found = f"{kind.upper()} data" if (kind := signature(data)) else "no valid header"
            yield _damaged(view, at, f"the {role} is not a picture: it has {found}")
    if walked:
        yield from _columns(view, walked, role)


def _columns(view: View, lumps: list[int], role: Role) -> Iterator[Diagnostic]:
    from wadpipe.formats.picture.posts import Fault, find_faults

    faults = find_faults([view.entries[at].data for at in lumps])
    for at, bits in [(at, Fault(bits)) for at, bits in zip(lumps, faults, strict=True) if bits]:
        header = picture_header(view.entries[at].data)
        if Fault.OUTSIDE in bits:
            yield _damaged(view, at, f"a column of the {role} runs past the end of the lump")
        elif Fault.UNENDED in bits:
            yield warning(
                "bad-picture",
                f"the last column of the {role} has no end mark",
                view.where(at),
                why="the engine reads on into other memory, and may draw specks or crash",
                fix="convert it again from its image",
            )
        elif Fault.RELATIVE in bits and header and header.height > 254:
            yield warning(
                "tall-picture",
                f"the {role} is {header.height} rows high, in the tall format of ports",
                view.where(at),
                why="vanilla Doom draws the rows past 254 in the wrong place",
                fix="make it at most 255 rows high, or choose the target limit-removing",
            )
        elif Fault.LONG in bits and role == "sprite":
            yield warning(
                "tall-picture",
                "the sprite has an unbroken run of more than 128 rows",
                view.where(at),
                why="vanilla Doom draws the top of the run again from its 129th row",
                fix="convert it again from its image, which splits runs at row 128",
            )


def _damaged(view: View, at: int, what: str) -> Diagnostic:
    why = "the engine trusts a picture's numbers, so it crashes or draws garbage"
    # Many released WADs have such pictures, and somebody else's wart must not stop a merge.
    report = warning if _is_merged(view, at) else error
    return report("bad-picture", what, view.where(at), why=why, fix="convert it from its image")


def _is_merged(view: View, at: int) -> bool:
    return view.built and bool(view.entries[at].origin.lump)


def _port_format(view: View, at: int, role: str) -> Iterator[Diagnostic]:
    if (kind := signature(view.entries[at].data)) in PORT_FORMATS:
        yield error(
            "port-picture",
            f"the {role} is a {str(kind).upper()} file",
            view.where(at),
            why="the engine reads it as its own format, so it crashes or draws garbage",
            fix="build it from an image file in a recipe, which converts it",
        )


def off_screen(view: View, at: int, place: tuple[int | None, int] | None) -> Iterator[Diagnostic]:
    if not (header := picture_header(view.entries[at].data)):
        return
    width, height, left, top = header
    if place is None:
        x = y = 0  # the best that it could be
    else:
        x = ((SCREEN[0] - width) // 2 if place[0] is None else place[0]) - left
        y = place[1] - top
    if x < 0 or y < 0 or x + width > SCREEN[0] or y + height > SCREEN[1]:
        drawn = f", drawn at {x}, {y}," if x or y else ""
        yield error(
            "off-screen",
            f"the {width} x {height} graphic{drawn} does not fit on the 320 x 200 screen",
            view.where(at),
            why="the engine quits when it comes to draw it, with 'Bad V_DrawPatch'",
            fix="make it smaller" + (", or change its offset" if x or y else ""),
        )
