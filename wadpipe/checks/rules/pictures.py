"""Rules about pictures: sprites, wall patches, and the graphics drawn on the screen."""

import os
from collections.abc import Iterable
from typing import Literal

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, level_on, violation
from wadpipe.checks.spriteset import SpriteSet
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.games import DOOM
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.games.doom_screens import NUMBER_PLACES
from wadpipe.engine.games.game import Drawing, Game
from wadpipe.engine.pictures import size_within
from wadpipe.formats.picture.ports import is_gzdoom_image
from wadpipe.formats.sniff import (
    PORT_IMAGES,
    PictureHeader,
    picture_header,
    picture_size,
    signature,
)
from wadpipe.loaded.ranges import FLATS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Fix, setting

Role = Literal["sprite", "patch", "graphic"]


@check(reads.sprites, EVERY_FAMILY)
def sprites(mod: CheckedMod) -> Findings:
    found = mod.derive(SpriteSet)
    shown = [at for at in found.marked if mod.names[at][:4] in found.prefixes]
    yield from contents(mod, shown, "sprite")


@check(reads.levels, EVERY_FAMILY)
def wall_patches(mod: CheckedMod) -> Findings:
    textures = mod.derive(TextureSet)
    used = {each.patch for number in textures.own for each in textures.defined[number].patches}
    patches = sorted(mod.last[name] for name in used if name in mod.last)
    # Such an engine takes a flat for a patch too, or else passes over it to the real patch.
    if mod.target.mixes_surfaces or (mod.target.joins_ranges and not mod.target.namespaces):
        patches = [at for at in patches if mod.ranges[at] != FLATS]
    yield from contents(mod, patches, "patch")


@check(reads.others, EVERY_FAMILY)
def other_pictures(mod: CheckedMod) -> Findings:
    games = [mod.game] if mod.known_game else [DOOM, mod.game]
    names = dict.fromkeys(name for game in games for name in game.screen_graphics())
    graphics = [at for name in names if (at := mod.plain(name)) is not None]
    yield from contents(mod, graphics, "graphic")
    if graphics and level_on(rules.OFF_STATUS_BAR, mod.target):
        faults = _off_status_bar(mod, graphics) if games[0].family == "doom" else {}
        yield from faults.values()
        if level_on(rules.OFF_SCREEN, mod.target):
            # They all have one cause, and `off-screen` would offer a target that quits too.
            fonts = tuple(name.removesuffix("0") for name in faults if name in NUMBER_PLACES)
            rest = [at for at in graphics if not mod.names[at].startswith((*faults, *fonts))]
            yield from off_screen(mod, rest, games)
    if mod.built:  # also the patches that no texture uses yet
        patches = [at for at, x in enumerate(mod.entries) if x.kind == "patches" and x.origin.lump]
        merged = [at for at in patches if not signature(mod.entries[at].data)]
        yield from contents(mod, merged, "patch")
    for at in mod.within(FLATS) if not mod.target.image_files else ():
        if mod.own[at] and not mod.entries[at].converted:
            yield from _port_format(mod, at, "flat")


def contents(mod: CheckedMod, lumps: Iterable[int], role: Role) -> Findings:
    """Find the mod's lumps that the engine will take for pictures, but cannot draw."""
    walked = []
    for at in lumps:
        if not mod.own[at]:
            continue
        data = mod.entries[at].data
        if mod.entries[at].converted:
            if (made_for := mod.entries[at].kind) in ("flats", "sounds", "music"):
                what = f"the game takes this lump for a {role}, but it is among the {made_for}"
                yield _damaged(mod, at, what).with_fix("rename it")
        elif picture_size(data):
            walked.append(at)
        elif signature(data) in PORT_IMAGES:
            yield from () if mod.target.image_files else _port_format(mod, at, role)
        elif mod.target.image_files and is_gzdoom_image(data):
            continue
        elif data or role != "sprite" or not mod.target.skips_empty_sprites:
            found = f"{kind.upper()} data" if (kind := signature(data)) else "no valid header"
            yield _damaged(mod, at, f"the {role} is not a picture: it has {found}")
    if walked:
        yield from _columns(mod, walked, role)


def _columns(mod: CheckedMod, lumps: list[int], role: Role) -> Findings:
    from wadpipe.formats.picture.posts import Fault, find_faults

    faults = find_faults([mod.entries[at].data for at in lumps])
    for at, bits in [(at, Fault(bits)) for at, bits in zip(lumps, faults, strict=True) if bits]:
        header = picture_header(mod.entries[at].data)
        if Fault.OUTSIDE in bits:
            yield _damaged(mod, at, f"a column of the {role} runs past the end of the lump")
        elif Fault.UNENDED in bits:
            yield violation(
                rules.BAD_PICTURE,
                f"the last column of the {role} has no end mark",
                mod.where(at),
                why="the engine reads on into other memory, and may draw specks or crash",
                fix="convert it again from its image",
                mild=True,
            )
        elif Fault.RELATIVE in bits and header and header.height > 254:
            yield violation(
                rules.TALL_PICTURE,
                f"the {role} is {header.height} rows high, in the tall format of ports",
                mod.where(at),
                why="vanilla Doom draws the rows past 254 in the wrong place",
                fix="make it 320 x 200, the size of the screen, or less"
                if role == "graphic"
                else ("make it at most 255 rows high", choose(lambda x: x.tall_pictures)),
                subjects=[mod.names[at]],
            )
        elif Fault.LONG in bits and role == "sprite":
            yield violation(
                rules.TALL_PICTURE,
                "the sprite has an unbroken run of more than 128 rows",
                mod.where(at),
                why="vanilla Doom draws the top of the run again from its 129th row",
                fix="convert it again from its image, which splits runs at row 128",
                subjects=[mod.names[at]],
            )


def _damaged(mod: CheckedMod, at: int, what: str) -> Diagnostic:
    why = "the engine trusts a picture's numbers, so it crashes or draws garbage"
    # Many released WADs have such pictures, and somebody else's wart must not stop a merge.
    is_merged = mod.built and bool(mod.entries[at].origin.lump)
    fix = "convert it from its image"
    return violation(rules.BAD_PICTURE, what, mod.where(at), why=why, fix=fix, mild=is_merged)


def _port_format(mod: CheckedMod, at: int, role: str) -> Findings:
    if (kind := signature(mod.entries[at].data)) in PORT_IMAGES:
        yield violation(
            rules.PORT_PICTURE,
            f"the {role} is a {str(kind).upper()} file",
            mod.where(at),
            why="the engine reads it as its own format, so it crashes or draws garbage",
            fix="build it from an image file in a recipe, which converts it",
            mild=role == "flat",  # any bytes will do for one
        )


def _off_status_bar(mod: CheckedMod, graphics: list[int]) -> dict[str, Diagnostic]:
    """By name, the graphics whose place the status bar cannot wipe, even in Crispy Doom."""
    icons = {each.name: each for each in DOOM.drawings(lambda _: (0, 0)) if each.top}
    faults = {}
    for at in graphics:
        name, header = mod.names[at], picture_header(mod.entries[at].data)
        if not header or not mod.own[at]:
            continue
        subject = f"the {header.width} x {header.height} graphic"
        if any(x < 3 * header.width for x, _ in NUMBER_PLACES.get(name, ())):
            widest = min(x for x, _ in NUMBER_PLACES[name]) // 3
            what = f"{subject} makes a number of three digits too wide for the status bar"
            fix = f"make the digits at most {widest} wide"
        elif spot := icons.get(name):
            x, y = spot.x - header.left, spot.y - header.top
            # Only deathmatch wipes STARMS.
            if y >= spot.top and (0 <= x <= SCREEN[0] - header.width or name == "STARMS"):
                continue
            what = f"{subject}, drawn at {x}, {y}, does not fit on the status bar"
            fix = "make it smaller, or change its offset"
        else:
            continue
        why = "the engine quits when it comes to draw the status bar"
        faults[name] = violation(rules.OFF_STATUS_BAR, what, mod.where(at), why=why, fix=fix)
    return faults


def off_screen(mod: CheckedMod, graphics: list[int], games: list[Game]) -> Findings:
    def size(name: str) -> tuple[int, int]:
        return picture_size(mod.data(name) or b"") or (0, 0)

    # Where two games differ and nothing tells which it is, the later one counts.
    places: dict[str, list[Drawing]] = {}
    for game in games:
        drawn: dict[str, list[Drawing]] = {}
        version = game.version(os.path.basename(mod.files[0].file), mod.last)
        for each in game.drawings(size):
            if each.version and not mod.whole:  # it may be played with any version
                each = each._replace(is_rare=True)
            elif each.version and each.version != version:
                continue
            drawn.setdefault(each.name, []).append(each)
        places |= drawn
    mine = {mod.names[at]: at for at in graphics}
    for name in dict.fromkeys([*mine, *places]):
        if not (header := picture_header(mod.data(name) or b"")):
            continue
        # Without a known place, the best that it could have.
        spots = places.get(name, [Drawing(name, header.left, header.top)])
        # What the status bar wipes takes no notice of offsets.
        wiped = [(x - header.width, y) for x, y in NUMBER_PLACES.get(name, ())]
        spots = [*spots, *(Drawing(name, x + header.left, y + header.top) for x, y in wiped)]
        spots = [x for x in spots if (name in mine or x.after in mine) and not _fits(header, x)]
        if spots:
            spot = min(spots, key=lambda x: x.is_rare)
            yield _off_screen(mod, mine[name if name in mine else spot.after], header, spot)


def _fits(header: PictureHeader, spot: Drawing) -> bool:
    x, y = spot.x - header.left, spot.y - header.top
    return 0 <= x <= SCREEN[0] - header.width and 0 <= y <= SCREEN[1] - header.height


def _off_screen(mod: CheckedMod, at: int, header: PictureHeader, spot: Drawing) -> Diagnostic:
    x, y = spot.x - header.left, spot.y - header.top
    drawn = f", drawn at {x}, {y}," if x or y else ""
    subject = f"the {header.width} x {header.height} graphic"
    fix: Fix = "make it smaller" + (", or change its offset" if x or y else "")
    room = SCREEN[0] - max(x, 0), SCREEN[1] - max(y, 0)
    is_too_large = min(room) > 0 and (header.width > room[0] or header.height > room[1])
    if mod.names[at] != spot.name:
        subject, fix = f"this graphic's size moves {spot.name}, which", "make it smaller"
    elif mod.built and is_too_large:
        fix = setting("size", list(size_within(header[:2], room))), str(fix)
    why = "the engine quits when it comes to draw it"
    if mod.game.skips_off_screen:
        why = "the engine leaves it out"
    else:
        why += ", with 'Bad V_DrawPatch'"
    return violation(
        rules.OFF_SCREEN,
        f"{subject}{drawn} does not fit on the 320 x 200 screen",
        mod.where(at),
        why=why,
        fix=fix,
        mild=spot.is_rare or mod.game.skips_off_screen,
    )
