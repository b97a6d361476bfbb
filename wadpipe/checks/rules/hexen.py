"""Rules about Hexen's own scripts: MAPINFO, SNDINFO, SNDSEQ and ANIMDEFS."""

from collections.abc import Mapping

from msgspec import structs

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, choose, violation
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.games import hexen
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.hexen import (
    AnimDef,
    Fault,
    read_animdefs,
    read_mapinfo,
    read_sndinfo,
    read_sndseq,
)
from wadpipe.loaded.ranges import FLATS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin
from wadpipe.model.wording import listed, named, nearest

HEXEN = ("hexen",)


def _script(mod: CheckedMod, name: str) -> bytes:
    """The one that is in force. The ZDoom family reads others, and by rules of its own."""
    return b"" if mod.target.actor_scripts else mod.data(name) or b""


def _place(mod: CheckedMod, name: str, line: int) -> Origin:
    return structs.replace(mod.where(mod.last[name]), line=line)


def _syntax(mod: CheckedMod, name: str, fault: Fault | None) -> Findings:
    if fault and mod.mine(name) is not None:
        yield violation(
            rules.HEXEN_SCRIPT,
            f"Hexen cannot read {name}: {fault.what}",
            _place(mod, name, fault.line),
            why="the engine quits with 'Script error'; its comments begin with `;`",
            fix=("correct it", choose(lambda x: x.actor_scripts)),
        )


def _blamed(mod: CheckedMod, script: str, line: int, lumps: list[int]) -> Origin | None:
    """The script if it is the mod's, or else the mod's lump that has upset the IWAD's."""
    if mod.mine(script) is not None:
        return _place(mod, script, line)
    return next((mod.where(at) for at in reversed(lumps) if mod.own[at]), None)


@check(reads.levels, HEXEN)
def mapinfo(mod: CheckedMod) -> Findings:
    script, textures = read_mapinfo(_script(mod, "MAPINFO")), mod.derive(TextureSet)
    yield from _syntax(mod, "MAPINFO", script.fault)
    if mod.target.actor_scripts:
        return
    tables = [textures.sources[0], textures.sources[-1]] if textures.whole else []
    had = textures.stock.numbers if textures.stock else None
    default = "SKY2" if mod.is_demo else "SKY1"
    is_lost = default not in textures.numbers and (had is None or default in had)
    if tables and mod.whole and is_lost and max(tables) >= mod.first:
        yield violation(
            rules.MISSING_LUMP,
            f"the game needs the sky texture {default}",
            mod.where(max(tables)),
            why="the engine quits at start-up, even if no map shows it",
            fix="define it; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
        )
    for key, word in {word.name: (key, word) for key, word in script.named[::-1]}.values():
        if key == "fadetable":
            noun, is_absent = "lump", mod.whole and word.name not in mod.last
        else:
            is_absent = textures.whole and word.name not in textures.numbers
            noun, is_absent = "texture", is_absent and word.text[:1] != "-"
        if is_absent and (where := _blamed(mod, "MAPINFO", word.line, tables)):
            yield violation(
                rules.MISSING_LUMP,
                f"MAPINFO's `{key}` names the {noun} {word.name}, which no file has",
                where,
                why="the engine quits at start-up, even if that map is never played",
                fix=f"add the {noun}, or correct the name",
            )


@check(reads.levels, HEXEN)
def sndinfo(mod: CheckedMod) -> Findings:
    script = read_sndinfo(_script(mod, "SNDINFO"))
    yield from _syntax(mod, "SNDINFO", script.fault)
    if script.fault or mod.mine("SNDINFO") is None:
        return
    listing = read_mapinfo(_script(mod, "MAPINFO"))
    highest = max([1, *listing.maps]) if "MAPINFO" in mod.last and not listing.fault else 99
    numbers = {slot[1] for slot in map(parse_slot, mod.maps) if slot and not slot[0]}
    for number in sorted(numbers & script.songs.keys()):
        song = script.songs[number]
        if number > highest:
            yield violation(
                rules.UNUSED_NAME,
                f"MAP{number:02} will not play {song.name}, as MAPINFO stops at map {highest}",
                _place(mod, "SNDINFO", song.line),
                why="the engine keeps no song for a map beyond the last in MAPINFO",
                fix=f"add `map {number}` and its title to MAPINFO",
            )
        elif mod.whole and song.name not in mod.last and song.name != "DEFSONG":
            yield violation(
                rules.MISSING_LUMP,
                f"SNDINFO gives MAP{number:02} the song {song.name}, which no file has",
                _place(mod, "SNDINFO", song.line),
                why="the engine quits as it loads the map",
                fix="add the song, or correct the name",
                mild=mod.target.forgives_absences,
            )
    stock = read_sndinfo((mod.base and mod.base.data("SNDINFO")) or b"").sounds
    tags = set(hexen.SOUND_TAGS.split())
    absent = [
        lump
        for tag, lump in script.sounds.items()
        if tag in tags and lump.name not in mod.last and lump.name != "DEFAULT"
        if tag not in stock or stock[tag].name != lump.name
    ]
    if absent and mod.whole:
        yield violation(
            rules.MISSING_LUMP,
            f"SNDINFO names {named('sound', [x.name for x in absent])}, which no file has",
            _place(mod, "SNDINFO", absent[0].line),
            why="the engine quits if play ever comes to need one",
            fix="add them, or correct the names",
            mild=True,
        )
    if mod.base and (lost := [tag for tag in stock if tag in tags and tag not in script.sounds]):
        yield violation(
            rules.MISSING_LUMP,
            f"SNDINFO gives no lump to {named('sound', lost, 4)}",
            mod.where(mod.last["SNDINFO"]),
            why="the engine plays DEFAULT for each, or quits if there is no such lump",
            fix="a SNDINFO replaces the IWAD's, so repeat its lines, and mind their capitals",
            mild=True,
        )


@check(reads.levels, HEXEN)
def sndseq(mod: CheckedMod) -> Findings:
    script = read_sndseq(_script(mod, "SNDSEQ"), hexen.SEQUENCES.split())
    tags = {tag.lower(): tag for tag in hexen.SOUND_TAGS.split()}
    for word in script.sounds:
        if word.text.lower() not in tags:
            guess = nearest(word.text, tags.values())
            what = f"the game has no sound `{word.text}`" + (f" (`{guess}`?)" if guess else "")
            yield from _syntax(mod, "SNDSEQ", Fault(what, word.line))
    yield from _syntax(mod, "SNDSEQ", script.fault)


@check(reads.levels, HEXEN)
def animdefs(mod: CheckedMod) -> Findings:
    script, textures = read_animdefs(_script(mod, "ANIMDEFS")), mod.derive(TextureSet)
    yield from _syntax(mod, "ANIMDEFS", script.fault)
    numbers: dict[str, Mapping[str, int]] = {"flats": mod.flat_numbers}
    numbers["textures"] = textures.numbers
    animations = frames = 0
    for each in script.animations:
        if animations == hexen.MAX_ANIMATIONS:
            what = f"it goes on after {animations} animations, which is all that there is room for"
            yield from _syntax(mod, "ANIMDEFS", Fault(what, each.base.line))
            return
        if (first := numbers[each.surface].get(each.base.name)) is None:
            continue  # the engine skips it
        animations, frames = animations + 1, frames + len(each.frames)
        if frames > hexen.MAX_ANIMATION_FRAMES:
            what = f"it has more than {hexen.MAX_ANIMATION_FRAMES} frames in all"
            yield from _syntax(mod, "ANIMDEFS", Fault(what, each.base.line))
            return
        yield from _animation(mod, each, first, textures)


@check(reads.levels, HEXEN)
def unread_rows(mod: CheckedMod) -> Findings:
    """Even dsda-doom reads no ANIMATED in Hexen."""
    at = mod.mine("ANIMATED")
    if at is None:
        return
    try:
        rows = mod.animated or []
    except FormatError:
        return  # nothing reads it
    played = {(x.surface, x.base.name) for x in read_animdefs(_script(mod, "ANIMDEFS")).animations}
    if still := [row.first for row in rows if (row.surface, row.first) not in played]:
        yield violation(
            rules.ANIMATION_FRAMES,
            f"{named('the animation', still)} will not play",
            mod.where(at),
            why="Hexen plays only the animations that ANIMDEFS lists",
            fix=(
                "list the frames in an ANIMDEFS that also has the game's own",
                choose(lambda x: x.actor_scripts),
            ),
        )


def _animation(mod: CheckedMod, each: AnimDef, first: int, textures: TextureSet) -> Findings:
    name, is_flat = each.base.name, each.surface == "flats"
    where = _blamed(
        mod, "ANIMDEFS", each.base.line, [first if is_flat else textures.sources[first]]
    )
    if where is None:
        return
    if len(each.frames) < 2:
        what = f"the animation {name} has fewer than two frames"
        yield violation(
            rules.BAD_ANIMATION, what, where, why="the engine quits", fix="give it another `pic`"
        )
    elif any(most == least - 1 for _, (least, most) in each.frames):
        what = f"a `rand` of the animation {name} has its numbers the wrong way round"
        why = "the engine divides by zero"
        yield violation(
            rules.BAD_ANIMATION, what, where, why=why, fix="put the smaller number first"
        )
    shown = {frame.pic: first + frame.pic - 1 for frame in each.frames}
    if is_flat:
        last = len(mod.names) - 1
        stray = [n for n, at in shown.items() if not 0 <= at <= last or mod.ranges[at] != FLATS]
    else:
        last = len(textures.defined) - 1
        stray = [n for n, at in shown.items() if not 0 <= at <= last and textures.whole]
    why = "ANIMDEFS counts on from the first frame, and shows whatever lies there"
    fix = "include every frame, in order; a recipe does that by itself when it names the IWAD"
    if stray:
        yield violation(
            rules.BAD_ANIMATION,
            f"no {each.surface[:-1]} lies where the animation {name} has {named('pic', stray)}",
            where,
            why=f"{why}, so it draws garbage or crashes",
            fix=fix,
            mild=is_flat and all(0 <= at <= last for at in shown.values()),
        )
    elif is_flat and (apart := _replaced_apart(mod, name, first, set(shown.values()))):
        what = f"{listed(apart)} will not play in the animation {name}"
        yield violation(rules.ANIMATION_FRAMES, what, where, why=why, fix=fix)


def _replaced_apart(mod: CheckedMod, name: str, first: int, shown: set[int]) -> list[str]:
    """The IWAD's frames of an animation whose first the mod has moved without them."""
    if not mod.base or (old := mod.base.flat_numbers.get(name)) is None:
        return []
    stock = mod.base.names[old : old + max(shown, default=first) - first + 1]
    is_same_script = mod.mine("ANIMDEFS") is None
    return [x for x in stock if is_same_script and mod.names[first + stock.index(x)] != x]


@check(reads.levels, HEXEN)
def later_frames(mod: CheckedMod) -> Findings:
    """Find a replaced frame that the engine never reaches, as the first is still the IWAD's."""
    for each in read_animdefs(_script(mod, "ANIMDEFS")).animations:
        first = mod.flat_numbers.get(each.base.name, mod.first)
        if each.surface != "flats" or first >= mod.first or mod.target.joins_ranges:
            continue
        places = [first + frame.pic - 1 for frame in each.frames]
        names = [mod.names[at] for at in places if 0 <= at < mod.first]
        if apart := [name for name in names if mod.mine(name) is not None]:
            yield violation(
                rules.ANIMATION_FRAMES,
                f"{listed(apart)} will not play in the animation {each.base.name}",
                mod.where(mod.last[apart[0]]),
                why="ANIMDEFS counts on from the first frame, which is still the IWAD's",
                fix="include every frame, in order; a recipe does that when it names the IWAD",
            )
