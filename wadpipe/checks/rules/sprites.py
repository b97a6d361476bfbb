"""Rules about sprites: where they lie, what they are called, and which frames they cover."""

from collections.abc import Container

from wadpipe.checks import reads
from wadpipe.checks.actors import Actors, actors_of
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.spriteset import SpriteSet
from wadpipe.engine.games.doom_things import sprite_names
from wadpipe.engine.sprites import ROTATIONS, sprite_halves
from wadpipe.engine.targets import VANILLA, first_target
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.loaded.ranges import OUTSIDE
from wadpipe.loaded.sprites import Claim
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.wording import listed, merge_cure, named

_ANGLES = frozenset(f"0{ROTATIONS}")
_COMPLETE = (["0"], list(ROTATIONS))


@check(reads.sprites, EVERY_FAMILY)
def layout(mod: CheckedMod) -> Findings:
    sprites = mod.derive(SpriteSet)
    if sprites.stretched:
        at = max(sprites.start, sprites.end)
        lacking = "S_END after it" if at == sprites.start else "S_START before it"
        what = f"{mod.names[at]} has no {lacking} in its file"
        why = "vanilla Doom takes all that lies between the last S_START and S_END for sprites"
    elif sprites.hidden:
        at = sprites.start
        what = f"S_START..S_END lacks {named('sprite', sorted(x[:4] for x in sprites.hidden), 4)}"
        why = "vanilla Doom reads only the last such range, and quits on drawing a sprite not in it"
    elif sprites.strays:
        at = sprites.strays[0]
        names = [mod.names[each] for each in sprites.strays]
        what = f"the last S_START..S_END range does not hold {named('sprite', names, 4)}"
        why = "with -file, vanilla Doom misses these, draws them wrongly or crashes on them"
    else:
        return
    file = mod.file(at).file
    cure = f"load it with -merge, or complete it with {merge_cure(file, mod.iwad_name)}"
    if mod.may_merge and not sprites.stretched and not sprites.hidden:
        what = "the sprites are a partial set, which vanilla Doom cannot load with plain -file"
        why = "it needs the IWAD's sprites and the mod's together in one range"
        yield violation(rules.NEEDS_MERGE, what, file, why=why, fix=cure)
    else:
        yield violation(rules.SPRITE_RANGE, what, mod.where(at), why=why, fix=cure)


@check(reads.others, EVERY_FAMILY)
def unmarked(mod: CheckedMod) -> Findings:
    """Find pictures that are named as sprites but lie in no range."""
    prefixes = set(actors_of(mod.game, mod.dehacked, VANILLA).sprites.values())
    for at in range(mod.first, len(mod.names)):
        name, entry = mod.names[at], mod.entries[at]
        if mod.ranges[at] != OUTSIDE or name[:4] not in prefixes or mod.last[name] != at:
            continue
        halves = sprite_halves(name)
        if not halves or not all(f in mod.game.frames and r in _ANGLES for f, r in halves):
            continue
        if entry.kind not in (None, "lumps") or entry.inherited:
            continue
        replaces = mod.earliest[name] != at
        is_picture = picture_header(entry.data) or signature(entry.data) == "png"
        if replaces or (is_picture and name not in mod.pnames):
            yield violation(
                rules.UNMARKED_LUMP,
                f"{name} is named as a sprite, but lies outside every sprite range",
                mod.where(at),
                why="ports ignore it; vanilla Doom misses it, draws it wrongly or crashes on it",
                fix="put it among the sprites, between SS_START and SS_END",
            )


@check(reads.sprites, EVERY_FAMILY)
def rotations(mod: CheckedMod) -> Findings:
    sprites = mod.derive(SpriteSet)
    angles = frozenset(f"0{mod.target.rotations}")
    misnamed: set[int] = set()
    for frame, claims in sprites.claims.items():
        lettered = len(frame) == 5 and frame[4] in mod.game.frames
        if lettered and sorted([each for each, _ in claims]) in _COMPLETE:
            continue
        good = [(r, at) for r, at in claims if lettered and r in angles]
        # The IWAD's own faults come along into a complete range, and are not the mod's.
        before = sprites.stock_rotations(frame)
        odd = [(r, at) for r, at in claims if not lettered or r not in angles]
        misnamed.update(at for r, at in odd if r not in before)
        if good and good[-1][1] >= mod.first:
            if sorted(r for r, _ in claims) != before:
                yield from _overlaps(mod, frame, good, sprites.merged)
            if sprites.whole and (not before or {*before} >= {*ROTATIONS} or "0" in before):
                yield from _lacking_angles(mod, frame, good)
    yield from (_misnamed(mod, at) for at in sorted(misnamed) if at >= mod.first)


def _misnamed(mod: CheckedMod, at: int) -> Diagnostic:
    frames = mod.game.frames
    fix = f"after the four letters put a frame, A to {frames[-1]}, and a rotation, 0 to 8"
    port = first_target(lambda each: len(each.rotations) == 16)
    name, where = mod.entries[at].name, mod.where(at)
    halves = sprite_halves(mod.names[at])
    is_sound = halves and all(f in frames and r in port.rotations + "0" for f, r in halves)
    if is_sound and any(r not in _ANGLES for _, r in halves):
        who = mod.target.extras.get("16 rotations")
        return violation(
            rules.SPRITE_NAME,
            f"{name} is one of 16 rotations",
            where,
            why=f"{who} draws them, but other engines of this target quit at start-up"
            if who
            else "vanilla Doom and Woof quit at start-up, with 'Bad frame characters'",
            fix=("use rotations 1 to 8", choose(lambda x: x.rotations == port.rotations)),
            mild=bool(who),
        )
    what = f"{name} does not end in a frame and a rotation"
    why = "the engine quits at start-up, with 'Bad frame characters'"
    return violation(rules.SPRITE_NAME, what, where, why=why, fix=fix)


def _overlaps(mod: CheckedMod, frame: str, claims: list[Claim], merged: bool) -> Findings:
    holders: dict[str, int] = {}
    for rotation, at in claims:
        for slot in ROTATIONS if rotation == "0" else rotation:
            other, holders[slot] = holders.get(slot), at
            # In ports a later file replaces an earlier one's angles, which is no mistake.
            if other is None or (mod.target.joins_ranges and mod.file(other) is not mod.file(at)):
                continue
            if mod.target.joins_ranges and not mod.own[at] and not mod.own[other]:
                continue
            across = merged and mod.file(other) is not mod.file(at)
            yield violation(
                rules.SPRITE_OVERLAP,
                f"{mod.names[at]} and {mod.where(other)} both give rotation {slot} of {frame}",
                mod.where(at),
                why="vanilla Doom quits at start-up, even with -merge; ports use the later one",
                fix=f"replace all that {mod.names[other]} covers, or complete the WAD with "
                + merge_cure(mod.file(at).file, mod.iwad_name)
                if across
                else "give the frame either one rotation 0, or each of 1 to 8 once",
            )
            return


def _lacking_angles(mod: CheckedMod, frame: str, claims: list[Claim]) -> Findings:
    given = {rotation for rotation, _ in claims}
    if "0" not in given and (absent := [each for each in ROTATIONS if each not in given]):
        yield violation(
            rules.MISSING_ROTATIONS,
            f"the sprite frame {frame} lacks {named('rotation', absent)}",
            mod.where(claims[-1][1]),
            why="the engine quits at start-up, with 'is missing rotations'",
            fix=f"add what is missing, or use one picture for every angle, named {frame}0",
        )


def _was_skipped(stock: Container[str], prefix: str, letter: str, order: str) -> bool:
    """Whether the IWAD already lacks a frame, and has a later one."""
    had = [prefix + each in stock for each in order[order.index(letter) :]]
    return not had[0] and any(had)


@check(reads.sprites, EVERY_FAMILY)
def missing_frames(mod: CheckedMod) -> Findings:
    sprites = mod.derive(SpriteSet)
    if not sprites.whole:
        return
    present: dict[str, str] = {}
    for frame in sorted(sprites.claims):
        if len(frame) == 5 and frame[4] in mod.game.frames:
            present[frame[:4]] = present.get(frame[:4], "") + frame[4]
    gaps: set[str] = set()
    order = mod.game.frames
    for prefix, letters in present.items():
        at = sprites.claims[prefix + letters[-1]][-1][1]
        if not mod.target.joins_ranges and not order.startswith(letters) and at >= mod.first:
            absent = [x for x in order[: order.index(letters[-1])] if x not in letters]
            gaps.update(prefix + letter for letter in absent)
            if mod.base and all(_was_skipped(mod.base.sprites, prefix, x, order) for x in absent):
                continue
            yield violation(
                rules.SPRITE_GAP,
                f"the sprite {prefix} has frame {letters[-1]}, but lacks {named('frame', absent)}",
                mod.where(at),
                why="vanilla Doom quits at start-up, with 'No patches found'",
                fix="add the frames in between, or give this one the next free letter",
            )
    needed = sprites.actors.all_frames
    if not mod.base:
        # A new game may leave whole monsters out. The map rules see to those that it places.
        needed = {x for x in needed if x[:4] in present} | sprites.actors.basic_frames()
    lost: dict[str, list[str]] = {}
    if lacking := sprites.lacks(needed) - gaps:
        for frame in sorted(lacking - sprites.never_had):
            lost.setdefault(frame[:4], []).append(frame[4:].strip())
    patch = mod.mine("DEHACKED")
    for prefix, frames in lost.items():
        top = sprites.claims[prefix + present[prefix][-1]][-1][1] if prefix in present else None
        blamed = top if top is not None and mod.own[top] else patch
        yield violation(
            rules.MISSING_FRAME,
            f"the game uses {named('frame', frames)} of the sprite {prefix}, which no lump gives",
            mod.files[-1].file if blamed is None else mod.where(blamed),
            why="the engine quits when it comes to draw one, with 'invalid sprite frame'",
            fix=f"add {listed((f'{prefix}{frame}0' for frame in frames), 3)}"
            + ("" if patch is None else ", or change the DEHACKED frames that use them"),
        )


@check(reads.sprites)
def unknown_numbers(mod: CheckedMod) -> Findings:
    sprites = mod.derive(SpriteSet)
    if mod.target.extended_dehacked or (patch := mod.mine("DEHACKED")) is None:
        return
    if numbers := sorted(sprites.actors.unknown_sprites()):
        yield violation(
            rules.MISSING_FRAME,
            f"DEHACKED shows {named('sprite number', numbers)}, which the game does not have",
            mod.where(patch),
            why="vanilla Doom quits when it comes to draw one, with 'invalid sprite number'",
            fix=(
                f"use numbers below {len(sprites.actors.sprites)}",
                choose(lambda x: x.dehacked_lump),
            ),
        )


@check(reads.sprites)
def invisible_frames(mod: CheckedMod) -> Findings:
    if mod.target.invisible_frames or (patch := mod.mine("DEHACKED")) is None:
        return
    sprites = mod.derive(SpriteSet)
    actors = Actors(mod.dehacked, mod.target)
    if frames := sorted(actors.invisible_frames().difference(sprites.claims)):
        yield violation(
            rules.MISSING_FRAME,
            f"DEHACKED shows {named('frame', frames)}, but that empty sprite has only frame A",
            mod.where(patch),
            why="Woof quits when it comes to draw one, with 'invalid frame'",
            fix="set the `Sprite subnumber` of those frames to 0",
        )


@check(reads.sprites, EVERY_FAMILY)
def unused_prefixes(mod: CheckedMod) -> Findings:
    sprites = mod.derive(SpriteSet)
    if mod.target.actor_scripts:
        return  # it has hundreds of sprite names, and scripts add more
    known = sprites.prefixes | {"PLYC", "PIST"}  # ZDoom's two
    known.update(sprite_names(ports=True) if mod.game.dehacked else ())
    idle: dict[str, int] = {}
    for at in sprites.marked:
        if mod.names[at][:4] not in known and mod.own[at] and mod.names[at] not in mod.pnames:
            idle.setdefault(mod.names[at][:4], at)
    for prefix, at in idle.items():
        if prefix.encode("latin-1") not in mod.script_text:
            yield violation(
                rules.UNUSED_NAME,
                f"the game has no sprite called {prefix}",
                mod.where(at),
                why="nothing will show it, unless a patch that is loaded separately names it",
                fix="name it after the sprite that it replaces, or add the DEHACKED that uses it",
            )
