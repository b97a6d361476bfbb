"""Rules about animated flats and walls, and about switches."""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TypeVar

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.errors import FormatError
from wadpipe.loaded.animations import built_in, built_in_switches
from wadpipe.loaded.ranges import FLATS, MARKER
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin
from wadpipe.model.wording import listed, named

Row = TypeVar("Row", Animation, Switch)
_SWIRL_TICS = 0x10000  # SMMU took such a speed to ask for a liquid's ripple
_PLAYS_BETWEEN = "the engine plays whatever lies between an animation's two ends"
_WHOLE_CYCLE = "include every frame, in order; a recipe does that by itself when it names the IWAD"


@check(reads.levels, EVERY_FAMILY)
def tables(mod: CheckedMod) -> Findings:
    textures = mod.derive(TextureSet)
    renamed = mod.dehacked.texts
    animations, switches = list(built_in(mod.game, renamed)), built_in_switches(mod.game, renamed)
    if "ANIMDEFS" not in mod.game.text_lumps or mod.target.actor_scripts:  # see hexen.py
        animations = yield from _in_force(mod, "ANIMATED", lambda: mod.animated, animations)
    switches = yield from _in_force(mod, "SWITCHES", lambda: mod.switches, switches)
    stock = {"flats": mod.base.flat_numbers} if mod.base else {}
    stock |= {"textures": textures.stock.numbers} if textures.stock else {}
    for each in animations:
        had = stock.get(each.surface, {})
        was_broken = each.first in had and had.get(each.last, -1) <= had[each.first]
        if was_broken and _stock_frames(mod.game, each):
            continue  # a built-in animation that already lacks its end in the IWAD
        if each.surface == "flats":
            yield from flat_cycle(mod, mod.flat_numbers, each)
        else:
            yield from texture_cycle(mod, textures, each)
    if textures.whole:
        yield from missing_switches(mod, textures, switches)


def _in_force(
    mod: CheckedMod, name: str, read: Callable[[], list[Row] | None], usual: list[Row]
) -> Generator[Diagnostic, None, list[Row]]:
    """Report on one of Boom's tables, and return the rows that the engine goes by."""
    at = mod.mine(name)
    try:
        if (given := read()) is None:
            return usual
    except FormatError as fault:
        if _reads_tables(mod) and at is not None:
            why = "the engine reads on past the lump's end, and quits or crashes"
            fix = "write it again, or use `animations` and `switches` in a recipe"
            yield violation(
                rules.BAD_TABLE, f"cannot read {name}: {fault}", mod.where(at), why=why, fix=fix
            )
        return usual
    if set(given) != set(usual) and at is not None:
        port = choose(lambda x: x.animation_tables)
        who = mod.target.extras.get("tables")
        yield violation(
            rules.IGNORED_TABLE,
            f"{name} differs from the built-in table, and is beyond this target",
            mod.where(at),
            why=f"{who} reads it, but other engines of this target may not"
            if who
            else "only Boom and later ports read it, so it has no effect",
            fix=(port, "reuse the built-in animations' and switches' names"),
        )
    return given if _reads_tables(mod) else usual


def _reads_tables(mod: CheckedMod) -> bool:
    return mod.target.animation_tables or "tables" in mod.target.extras


def _stock_frames(game: Game, cycle: Animation) -> Sequence[str]:
    """Those of the built-in animation with the same ends, if there is one."""
    ends = (cycle.first, cycle.last)
    return next((x for x in game.cycles[cycle.surface] if (x[0], x[-1]) == ends), ())


def _broken(
    target: Target, cycle: Animation, numbers: Mapping[str, int], where: Origin
) -> Diagnostic | None:
    """The fault that stops the engine, in a cycle whose first frame exists."""
    count = numbers.get(cycle.last, -1) - numbers[cycle.first] + 1
    if cycle.tics == 0 and count > 0:
        what = f"each frame of the animation {cycle.first}..{cycle.last} lasts 0 tics"
        why = "the engine divides by that, and crashes"
        return violation(
            rules.BAD_ANIMATION, what, where, why=why, fix="give it a speed of at least 1 tic"
        )
    is_swirl = count == 1 or (count < 1 and cycle.tics >= _SWIRL_TICS)
    if is_swirl and (who := target.extras.get("swirl")):
        return violation(
            rules.BAD_ANIMATION,
            f"{cycle.first} swirls, as its animation has a single frame",
            where,
            why=f"that needs {who}; other engines of this target quit at start-up",
            fix="tell players so, or give it two frames or more",
            mild=True,
        )
    if cycle.last not in numbers:
        what = f"{cycle.first} starts an animation, but its last frame {cycle.last} does not follow"
    elif numbers[cycle.last] <= numbers[cycle.first]:
        what = f"{cycle.last} ends an animation, but does not come after its start, {cycle.first}"
    else:
        return None
    mild = target.skips_broken_animations
    why = f"{_PLAYS_BETWEEN}, and {'does not animate' if mild else 'quits'} if it cannot"
    return violation(rules.BAD_ANIMATION, what, where, why=why, fix=_WHOLE_CYCLE, mild=mild)


def flat_cycle(mod: CheckedMod, flats: Mapping[str, int], cycle: Animation) -> Findings:
    names = _stock_frames(mod.game, cycle) or (cycle.first, cycle.last)
    frames = {name: flats[name] for name in names if name in flats}
    mine = [at for at in frames.values() if at >= mod.first]
    table = "ANIMATED" if _reads_tables(mod) and "ANIMATED" in mod.last else "DEHACKED"
    if (blamed := mine[0] if mine else mod.mine(table)) is None:
        return
    first, last = frames.get(cycle.first), frames.get(cycle.last)
    if mod.target.mends_animations and (first is None or last is not None or not mod.whole):
        return  # it replaces a flat where the old one stands, and sorts the two ends
    if first is not None and (found := _broken(mod.target, cycle, flats, mod.where(blamed))):
        yield found
        return
    if first is None and (mod.whole or len(names) == 2):
        return  # the engine skips the animation
    run = range(first, last) if first is not None and last is not None else range(0)
    # A mod may put frames of its own between the ends, and leave the game's out.
    apart = [mod.names[at] for at in mine if mod.own[at] and at not in run and at != last]
    if apart:
        what = f"{listed(apart)} will not play in the animation {cycle.first}..{cycle.last}"
    elif mine and (not run or any(mod.ranges[at] not in (FLATS, MARKER) for at in run)):
        what = f"{cycle.last} is far from {cycle.first}, so all that lies between will play"
    elif mine and mod.file(run[0]) is not mod.file(run.stop):
        what = f"{cycle.last} is in a later file than {cycle.first}, so all flats between will play"
    else:
        return
    yield violation(
        rules.ANIMATION_FRAMES, what, mod.where(blamed), why=_PLAYS_BETWEEN, fix=_WHOLE_CYCLE
    )


def texture_cycle(mod: CheckedMod, textures: TextureSet, cycle: Animation) -> Findings:
    if (first := textures.numbers.get(cycle.first)) is None or textures.faults:
        return
    if cycle.last not in textures.numbers and not textures.whole:
        return
    is_image = any(mod.names[at] == cycle.last for at in mod.within("TX"))
    is_known = cycle.last in textures.numbers or is_image
    if mod.target.mends_animations and (is_known or mod.scripts):
        return
    if textures.sources[first] >= mod.first:
        where = textures.where(first)
    elif mine := [x for x in ("TEXTURE2", "ANIMATED", "DEHACKED") if mod.mine(x) is not None]:
        where = mod.where(mod.last[mine[0]])
    else:
        return
    if found := _broken(mod.target, cycle, textures.numbers, where):
        yield found
        return
    apart = _apart(textures, cycle)
    if apart and not (textures.stock and apart == _apart(textures.stock, cycle)):
        yield violation(
            rules.ANIMATION_FRAMES,
            f"{listed(apart)} will not play in the animation {cycle.first}..{cycle.last}",
            textures.where(textures.numbers[apart[0]]),
            why=_PLAYS_BETWEEN,
            fix=f"define every frame between {cycle.first} and {cycle.last}",
        )


def _apart(textures: TextureSet, cycle: Animation) -> list[str]:
    numbers = textures.numbers
    run = range(numbers.get(cycle.first, 0), numbers.get(cycle.last, 0) + 1)
    frames = _stock_frames(textures.mod.game, cycle) or (cycle.first, cycle.last)
    return [x for x in frames if x in numbers and numbers[x] not in run]


def missing_switches(mod: CheckedMod, textures: TextureSet, switches: Sequence[Switch]) -> Findings:
    tier = mod.game.switch_tier(mod.last if mod.whole else ()) if mod.known_game else 1
    wanted = [name for each in switches if each.tier <= tier for name in (each.off, each.on)]
    table = mod.mine("SWITCHES") if _reads_tables(mod) else None
    if mod.target.mends_animations and (table is None or mod.scripts or mod.within("TX")):
        return
    absent = [name for name in wanted if name not in textures.numbers]
    if textures.stock:
        usual = {name for off, on, _ in mod.game.switches for name in (off, on)}
        absent = [name for name in absent if name in textures.stock.numbers or name not in usual]
    mine = [at for at in (table, textures.sources[0], textures.sources[-1]) if at is not None]
    if absent and max(*mine, *mod.dehacked_lumps) >= mod.first:
        blamed = next((at for at in mine if at >= mod.first), mod.last.get("DEHACKED", mine[0]))
        yield violation(
            rules.MISSING_SWITCH,
            f"the table of switches needs {named('texture', absent)}",
            mod.where(blamed),
            why="vanilla Doom quits at start-up for want of one; in ports the switch stays still",
            fix="define them; a TEXTURE1 replaces the IWAD's, so it must repeat its textures"
            if table is None
            else "define them, or take them out of SWITCHES",
        )
