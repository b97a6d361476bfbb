"""Put one layer's resources, and its rows of ANIMATED and SWITCHES, into the mod."""

from collections.abc import Callable, Container, Iterable

from msgspec import structs

from wadpipe.engine.lumps import TABLES
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.table import CUMULATIVE, SCRIPTS
from wadpipe.merging.conflicts import Conflicts
from wadpipe.merging.draft import Draft, Layer, key_of, keyed
from wadpipe.merging.equality import same_surface
from wadpipe.merging.tables import read_lump
from wadpipe.model.resource import (
    LOOSE,
    Resource,
    script_of,
)

Excused = Container[tuple[str, str]]  # conflicts that have been reported already, by space and name


class Placer:
    def __init__(self, mod: Draft, conflicts: Conflicts) -> None:
        self.mod = mod
        self.prunable: set[tuple[str, str]] = set()  # what only pruned sources bring
        self._conflicts = conflicts
        self._row_sources: dict[tuple[str, ...], str] = {}  # the first layer to set each row
        self._turn = 0

    def place(self, layer: Layer, resources: Iterable[Resource], excused: Excused = ()) -> None:
        self._turn += 1
        spaces = keyed([each for each in resources if each.kind != "sprites"], str(self._turn))
        # Patches first, as textures are compared by their pixels.
        for space in sorted(spaces, key=lambda space: space != LOOSE):
            held = self.mod.own(space)
            if layer.prune:
                self.prunable.update((space, key) for key in spaces[space] if key not in held)
            elif self.prunable:
                self.prunable.difference_update((space, key) for key in spaces[space])
            held |= self._admitted(spaces[space], space, excused)

    def _admitted(
        self, brought: dict[str, Resource], space: str, excused: Excused
    ) -> dict[str, Resource]:
        """What each of the newcomers' keys is to hold."""
        held = self.mod.own(space)
        texts = {(x.name, x.data) for x in held.values() if x.name in CUMULATIVE}
        admitted = {}
        for key, each in brought.items():
            if key in held:
                admitted[key] = self._winner(held[key], each, (space, key) in excused)
            elif key != each.name and each.name in CUMULATIVE:
                if (each.name, each.data) not in texts:
                    admitted[key] = each
            elif key != each.name and each.name in held:
                self.mod.drop(each, "the engine uses the last lump of a name")
            elif key in SCRIPTS and self.mod.whole_game and (games := self.mod.find(space, key)):
                admitted[key] = _combined(games, each, lambda _: True) or each
            else:
                admitted[key] = each
        return admitted

    def _winner(self, held: Resource, new: Resource, is_excused: bool) -> Resource:
        if same_surface(held, new, lambda name: self.mod.find(LOOSE, name)):
            return held
        if new.name in TABLES and new.space == LOOSE:  # their rows are merged, not the lumps
            self.mod.rewritten.add(new.name)
            return new

        def later_wins(what: str) -> bool:
            self._conflicts.report(f"{new.name}'s {what}", held.origin, new.origin)
            return self._conflicts.later_wins

        if combined := _combined(held, new, later_wins):
            return combined
        if self._conflicts.settle(held, new, quietly=is_excused):
            self.mod.drop(held, f"lost a conflict to {new.origin}")
            return structs.replace(new, table=held.table)
        self.mod.drop(new, f"lost a conflict to {held.origin}")
        return held

    def place_rows(self, layer: Layer, excused: Excused = ()) -> None:
        animations = self.mod.animations

        def wins(table: str, key: tuple[str, str], *, agrees: bool) -> bool:
            earlier = self._row_sources.setdefault((table, *key), layer.name)
            if agrees or earlier == layer.name:
                return True
            if key not in excused:
                subject = f"the {'switch' if table == 'switches' else 'animation'} {key[1]}"
                self._conflicts.report(subject, earlier, layer.name)
            return self._conflicts.later_wins

        cycles = [row for row in layer.rows if isinstance(row, Animation)]
        winners = [
            x for x in cycles if wins("animations", key_of(x), agrees=animations.in_force(x) == x)
        ]
        animations.add(winners, spare=cycles)
        for switch in (row for row in layer.rows if isinstance(row, Switch)):
            held = animations.switches.get(switch.off)
            if wins("switches", key_of(switch), agrees=held is not None and held.on == switch.on):
                animations.switches[switch.off] = switch
        for key, frames in layer.runs.items():
            row = animations.cycles.get(key)
            is_in_force = row is not None and row.last == frames[-1]
            if is_in_force and wins("runs", key, agrees=animations.runs.get(key) == frames):
                animations.runs[key] = frames


def _combined(held: Resource, new: Resource, later_wins: Callable[[str], bool]) -> Resource | None:
    """One text lump that says what both do, if the script table knows how to make it."""
    syntax = script.syntax if (script := script_of(new)) else None
    if not syntax or not syntax.combine:
        return None
    both = syntax.combine(read_lump(held, syntax.decode), read_lump(new, syntax.decode), later_wins)
    return structs.replace(new, data=syntax.encode(both))
