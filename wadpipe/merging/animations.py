"""Animations and switches. A cycle is whatever lies between its ends, so order is content."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from msgspec import structs

from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch
from wadpipe.merging.tables import find_runs
from wadpipe.model.diagnostic import Origin, error
from wadpipe.model.mod import CycleKey, Layer, Mod, Motion, cycle_key
from wadpipe.model.recipe import Cycle, SwitchPair


def seen_by(layer: Layer, beneath: Motion) -> Motion:
    """The animations and switches that the layer's author saw."""
    motion = beneath.copy()
    motion.switches |= {row.off: row for row in layer.switches}
    add_animations(motion, layer.animations, spare=layer.animations)
    for key, frames in (layer.runs or find_runs(layer.resources, motion.animations)).items():
        # A folder with only some frames redraws those. It does not shorten the cycle.
        known = motion.runs.get(key, ())
        if layer.packed or not set(frames) <= set(known):
            motion.runs[key] = frames if layer.packed else _woven(frames, known)
    return motion


def _woven(frames: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
    """`frames`, with each known frame that it lacks put back after its predecessor."""
    woven = list(frames)
    for before, name in pairwise(known):
        if name not in woven and before in woven[:-1]:
            woven.insert(woven.index(before) + 1, name)
    return tuple(woven)


def add_animations(
    motion: Motion, rows: Iterable[Animation], spare: Iterable[Animation] = ()
) -> None:
    """A row replaces any that shares just one end with it, but for those to `spare`."""
    spared = set(spare)
    by_last: dict[tuple[str, str], list[CycleKey]] = {}
    for key, old in motion.animations.items():
        by_last.setdefault((old.surface, old.last), []).append(key)
    for row in rows:
        for key in (cycle_key(row), *by_last.get((row.surface, row.last), ())):
            held = motion.animations.get(key)
            if held and held not in spared and (held.first == row.first) != (held.last == row.last):
                del motion.animations[key]
                motion.runs.pop(key, None)
        motion.animations[cycle_key(row)] = row


def without_rows_for(layer: Layer, gone: Container[tuple[str, str]]) -> Layer:
    """Drop the rows that name a (kind, name) that has gone: engines die on half a pair."""
    return structs.replace(
        layer,
        animations=[
            row
            for row in layer.animations
            if (row.surface, row.first) not in gone and (row.surface, row.last) not in gone
        ],
        switches=[
            row
            for row in layer.switches
            if ("textures", row.off) not in gone and ("textures", row.on) not in gone
        ],
    )


def declare(mod: Mod, cycles: Sequence[Cycle], pairs: Sequence[SwitchPair]) -> None:
    """Put the recipe's own rows in force."""
    for cycle in cycles:
        row = Animation(cycle.surface, cycle.names[0], cycle.names[-1], cycle.tics)
        add_animations(mod.motion, [row])
        if len(cycle.names) > 2:
            mod.motion.runs[cycle_key(row)] = cycle.names
    for pair in pairs:
        if not _is_stock(mod, pair):
            mod.motion.switches[pair.off] = Switch(pair.off, pair.on)
    if mod.target >= Target.BOOM:
        mod.rewritten |= {
            name for name, rows in (("ANIMATED", cycles), ("SWITCHES", pairs)) if rows
        }


def _is_stock(mod: Mod, pair: SwitchPair) -> bool:
    stock = mod.stock.switches.get(pair.off)
    return stock is not None and stock.on == pair.on


def verify_declared(mod: Mod, cycles: Sequence[Cycle], pairs: Sequence[SwitchPair]) -> None:
    def needs_boom(what: str, where: Origin, instead: str) -> None:
        why = f"{mod.target} has only the animations and switches that are built into it"
        fix = f"set `target: boom`, or {instead}"
        mod.diagnostics.append(error("needs-boom", what, where, why=why, fix=fix))

    for cycle in cycles if mod.target < Target.BOOM else ():
        row = Animation(cycle.surface, cycle.names[0], cycle.names[-1], cycle.tics)
        if row != mod.stock.animations.get(cycle_key(row)):
            what = f"{row.first} to {row.last} at {row.tics} tics is not a built-in animation"
            needs_boom(
                what, cycle.origin, "use built-in ends, such as NUKAGE1 and NUKAGE3, at 8 tics"
            )
    for pair in pairs if mod.target < Target.BOOM else ():
        if not _is_stock(mod, pair):
            what = f"{pair.off} and {pair.on} are not a built-in switch"
            needs_boom(what, pair.origin, "replace a built-in pair, such as SW1BRN1 and SW2BRN1")
    named = [(c.surface, c.names, c.origin) for c in cycles]
    named += [("textures", (pair.off, pair.on), pair.origin) for pair in pairs]
    for surface, names, origin in named:
        lacking = [n for n in names if not mod.find(surface, n) and not mod.find("TX_", n)]
        # With no IWAD to look in, names that are all absent may be the game's.
        if lacking and (mod.iwad or len(lacking) < len(names)):
            mod.diagnostics.append(
                error(
                    "no-match",
                    f"there are no {surface} named {', '.join(lacking)}",
                    origin,
                    why="an animation or a switch needs every one of its frames",
                    fix="correct the name, add the image, or name the `iwad` that has it",
                )
            )
