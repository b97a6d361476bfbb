"""Rules about animated flats and walls, and about switches."""

from collections.abc import Iterator, Mapping, Sequence

from wadpipe.checks import reads
from wadpipe.checks.rule import check, choose, rule
from wadpipe.checks.rules.flats import flat_numbers
from wadpipe.checks.rules.textures import BAD_TABLE
from wadpipe.checks.view import FLATS, MARKER, View
from wadpipe.checks.walls import Walls
from wadpipe.checks.wording import listed, named
from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.games import DOOM2
from wadpipe.engine.targets import first_target
from wadpipe.formats.animated import Animation, Switch, decode_animated, decode_switches
from wadpipe.formats.errors import FormatError
from wadpipe.model.diagnostic import Diagnostic, Origin

BAD_ANIMATION = rule("bad-animation", "EEEW")
ANIMATION_FRAMES = rule("animation-frames", "WWW-")
MISSING_SWITCH = rule("missing-switch", "EEWW", absence=True)
IGNORED_TABLE = rule("ignored-table", "WW--", feature=True)

_WHOLE_CYCLE = "include every frame, in order; a recipe does that by itself when it names the IWAD"


@check(reads.levels)
def tables(view: View) -> Iterator[Diagnostic]:
    walls = view.derive(Walls)
    renamed = view.dehacked.texts
    animations = [
        Animation(surface, renamed.get(cycle[0], cycle[0]), renamed.get(cycle[-1], cycle[-1]))
        for surface in SURFACES
        for cycle in view.game.cycles[surface]
    ]
    switches = [
        Switch(renamed.get(off, off), renamed.get(on, on), tier)
        for off, on, tier in view.game.switches
    ]
    for name in ("ANIMATED", "SWITCHES"):
        if (data := view.data(name)) is None:
            continue
        try:
            if name == "ANIMATED":
                given = decode_animated(data)
                differs = set(given) != set(animations)
                animations = given if view.target.animation_tables else animations
            else:
                pairs = decode_switches(data)
                differs = set(pairs) != set(switches)
                switches = pairs if view.target.animation_tables else switches
        except FormatError as fault:
            yield from _unreadable(view, name, fault)
            continue
        if differs and (at := view.mine(name)) is not None:
            port = first_target(lambda each: each.animation_tables)
            yield IGNORED_TABLE(
                f"{name} differs from the built-in table, and has no effect on this target",
                view.where(at),
                why="only Boom and later ports read it",
                fix=(choose(port), "reuse the built-in animations' and switches' names"),
            )
    flats = flat_numbers(view)
    stock = {"flats": flat_numbers(view.stock)} if view.stock else {}
    stock |= {"textures": walls.stock.numbers} if walls.stock else {}
    for each in animations:
        if _was_broken(each, stock.get(each.surface, {})):
            continue
        if each.surface == "flats":
            yield from flat_cycle(view, flats, each)
        else:
            yield from texture_cycle(view, walls, each)
    if walls.whole:
        yield from missing_switches(view, walls, switches)


def _unreadable(view: View, name: str, fault: FormatError) -> Iterator[Diagnostic]:
    if view.target.animation_tables and (at := view.mine(name)) is not None:
        yield BAD_TABLE(
            f"cannot read {name}: {fault}",
            view.where(at),
            why="the engine reads on past the lump's end, and quits or crashes",
            fix="write it again, or use `animations` and `switches` in a recipe",
        )


def _stock_frames(surface: Surface, cycle: Animation) -> Sequence[str]:
    ends = (cycle.first, cycle.last)
    return next((x for x in DOOM2.cycles[surface] if (x[0], x[-1]) == ends), ends)


def _was_broken(cycle: Animation, stock: Mapping[str, int]) -> bool:
    """Whether a built-in animation already lacks its end in the IWAD."""
    if cycle.first not in stock or stock.get(cycle.last, -1) > stock[cycle.first]:
        return False
    ends = (cycle.first, cycle.last)
    return any((x[0], x[-1]) == ends for x in DOOM2.cycles[cycle.surface])


def _broken(cycle: Animation, numbers: Mapping[str, int], where: Origin) -> Diagnostic | None:
    """The fault that stops the engine, in a cycle whose first frame exists."""
    fix = _WHOLE_CYCLE
    if cycle.last not in numbers:
        what = f"{cycle.first} starts an animation, but its last frame {cycle.last} does not follow"
    elif numbers[cycle.last] <= numbers[cycle.first]:
        what = f"{cycle.last} ends an animation, but does not come after its start, {cycle.first}"
    elif cycle.tics == 0:
        what = f"each frame of the animation {cycle.first}..{cycle.last} lasts 0 tics"
        fix = "give it a speed of at least 1 tic"
    else:
        return None
    why = "the engine plays whatever lies between an animation's two ends, and quits if it cannot"
    return BAD_ANIMATION(what, where, why=why, fix=fix)


def flat_cycle(view: View, flats: Mapping[str, int], cycle: Animation) -> Iterator[Diagnostic]:
    frames = {name: flats[name] for name in _stock_frames("flats", cycle) if name in flats}
    mine = [at for at in frames.values() if at >= view.first]
    blamed = (
        mine[0] if mine else view.mine("ANIMATED" if view.target.animation_tables else "DEHACKED")
    )
    if blamed is None:
        return
    first, last = frames.get(cycle.first), frames.get(cycle.last)
    if view.target.mends_animations and (first is None or last is not None or not view.whole):
        return  # it replaces a flat where the old one stands, and sorts the two ends
    if first is not None and (found := _broken(cycle, flats, view.where(blamed))):
        yield found
        return
    if first is None and (view.whole or len(_stock_frames("flats", cycle)) == 2):
        return  # the engine skips the animation
    run = range(first, last) if first is not None and last is not None else range(0)
    if apart := [view.names[at] for at in mine if at not in run and at != last]:
        what = f"{listed(apart)} will not play in the animation {cycle.first}..{cycle.last}"
    elif mine and (not run or any(view.spaces[at] not in (FLATS, MARKER) for at in run)):
        what = f"{cycle.last} is far from {cycle.first}, so all that lies between will play"
    elif mine and view.file(run[0]) is not view.file(run.stop):
        what = f"{cycle.last} is in a later file than {cycle.first}, so all flats between will play"
    else:
        return
    why = "the engine plays whatever lies between an animation's two ends"
    yield ANIMATION_FRAMES(what, view.where(blamed), why=why, fix=_WHOLE_CYCLE)


def texture_cycle(view: View, walls: Walls, cycle: Animation) -> Iterator[Diagnostic]:
    if (first := walls.numbers.get(cycle.first)) is None or walls.faults:
        return
    if cycle.last not in walls.numbers and not walls.whole:
        return
    if view.target.mends_animations and (cycle.last in walls.numbers or view.scripts):
        return
    if walls.sources[first] >= view.first:
        where = walls.where(first)
    elif mine := [x for x in ("TEXTURE2", "ANIMATED", "DEHACKED") if view.mine(x) is not None]:
        where = view.where(view.last[mine[0]])
    else:
        return
    if found := _broken(cycle, walls.numbers, where):
        yield found
        return
    apart = _apart(walls, cycle)
    if apart and not (walls.stock and apart == _apart(walls.stock, cycle)):
        yield ANIMATION_FRAMES(
            f"{listed(apart)} will not play in the animation {cycle.first}..{cycle.last}",
            walls.where(walls.numbers[apart[0]]),
            why="the engine plays whatever lies between an animation's two ends",
            fix=f"define every frame between {cycle.first} and {cycle.last}",
        )


def _apart(walls: Walls, cycle: Animation) -> list[str]:
    numbers = walls.numbers
    run = range(numbers.get(cycle.first, 0), numbers.get(cycle.last, 0) + 1)
    return [x for x in _stock_frames("textures", cycle) if x in numbers and numbers[x] not in run]


def missing_switches(view: View, walls: Walls, switches: Sequence[Switch]) -> Iterator[Diagnostic]:
    tier = view.game.switch_tier(view.last if view.whole else ()) if view.known_game else 1
    wanted = [name for each in switches if each.tier <= tier for name in (each.off, each.on)]
    table = view.mine("SWITCHES") if view.target.animation_tables else None
    if view.target.mends_animations and (table is None or view.scripts or view.within("TX")):
        return
    absent = [name for name in wanted if name not in walls.numbers]
    if walls.stock:
        built_in = {name for off, on, _ in view.game.switches for name in (off, on)}
        absent = [name for name in absent if name in walls.stock.numbers or name not in built_in]
    mine = [at for at in (table, walls.sources[0], walls.sources[-1]) if at is not None]
    if absent and max(*mine, *view.dehacked_lumps) >= view.first:
        blamed = next((at for at in mine if at >= view.first), view.last.get("DEHACKED", mine[0]))
        yield MISSING_SWITCH(
            f"the table of switches needs {named('texture', absent)}",
            view.where(blamed),
            why="vanilla Doom quits at start-up unless every switch has both its textures",
            fix="define them; a TEXTURE1 replaces the IWAD's, so it must repeat its textures"
            if table is None
            else "define them, or take them out of SWITCHES",
        )
