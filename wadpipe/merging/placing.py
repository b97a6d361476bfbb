"""Put one layer's resources, and its rows of ANIMATED and SWITCHES, into the mod."""

from collections.abc import Container, Iterable

from msgspec import structs

from wadpipe.engine.lumps import CUMULATIVE, TABLES
from wadpipe.formats.scripts.umapinfo import decode_umapinfo, encode_umapinfo
from wadpipe.merging.animations import add_animations
from wadpipe.merging.conflicts import Referee
from wadpipe.merging.equality import same_surface
from wadpipe.merging.tables import read_lump
from wadpipe.model.mod import REPEAT, Layer, Mod, cycle_key, keyed
from wadpipe.model.resource import LOOSE, Resource

Excused = Container[tuple[str, str]]  # conflicts that have been reported already, by space and name


class Placer:
    def __init__(self, mod: Mod, referee: Referee, *, whole_game: bool) -> None:
        self.mod = mod
        self.prunable: set[tuple[str, str]] = set()  # what only pruned sources bring
        self._referee = referee
        self._whole_game = whole_game
        self._row_sources: dict[tuple[str, ...], str] = {}  # the first layer to set each row
        self._turn = 0

    def place(self, layer: Layer, resources: Iterable[Resource], excused: Excused = ()) -> None:
        self._turn += 1
        spaces = keyed((each for each in resources if each.kind != "sprites"), str(self._turn))
        # Patches first, as textures are compared by their pixels.
        for space in sorted(spaces, key=lambda space: space != LOOSE):
            held = self.mod.own(space)
            if layer.prune:
                self.prunable.update((space, key) for key in spaces[space] if key not in held)
            elif self.prunable:
                self.prunable.difference_update((space, key) for key in spaces[space])
            held |= self._admitted(spaces[space], space, excused)
        self.mod.has_table |= layer.starts_table

    def _admitted(
        self, brought: dict[str, Resource], space: str, excused: Excused
    ) -> dict[str, Resource]:
        """What each of the newcomers' keys is to hold."""
        held = self.mod.own(space)
        has_repeats = any(REPEAT in key for key in brought)
        texts = (
            {(x.name, x.data) for x in held.values() if x.name in CUMULATIVE} if has_repeats else ()
        )
        admitted = {}
        for key, each in brought.items():
            if key in held:
                admitted[key] = self._winner(held[key], each, (space, key) in excused)
            elif REPEAT in key and each.name in CUMULATIVE:
                if (each.name, each.data) not in texts:
                    admitted[key] = each
            elif REPEAT in key and each.name in held:
                self.mod.drop(each, "the engine uses the last lump of a name")
            elif key == "UMAPINFO" and self._whole_game and (games := self.mod.find(LOOSE, key)):
                admitted[key] = self._joined_umapinfo(games, each, over_iwad=True)
            else:
                admitted[key] = each
        return admitted

    def _winner(self, held: Resource, new: Resource, is_excused: bool) -> Resource:
        if same_surface(held, new, lambda name: self.mod.find(LOOSE, name)):
            return held
        if new.name in TABLES and new.space == LOOSE:  # their rows are merged, not the lumps
            self.mod.rewritten.add(new.name)
            return new
        if new.name == "UMAPINFO" and new.space == LOOSE:
            return self._joined_umapinfo(held, new, over_iwad=False)
        if self._referee.settle(held, new, quietly=is_excused):
            self.mod.drop(held, f"lost a conflict to {new.origin}")
            return structs.replace(new, table=held.table)
        self.mod.drop(new, f"lost a conflict to {held.origin}")
        return held

    def _joined_umapinfo(self, held: Resource, new: Resource, *, over_iwad: bool) -> Resource:
        maps = read_lump(held, decode_umapinfo)
        for slot, entry in read_lump(new, decode_umapinfo).items():
            joined = maps.setdefault(slot, {})
            for key, values in entry.items():
                is_conflict = not over_iwad and joined.get(key, values) != values
                if is_conflict:
                    self._referee.report(f"UMAPINFO's {key} for {slot}", held.origin, new.origin)
                if not is_conflict or self._referee.later_wins:
                    joined[key] = values
        return structs.replace(new, data=encode_umapinfo(maps))

    def place_rows(self, layer: Layer, excused: Excused = ()) -> None:
        motion = self.mod.motion

        def wins(table: str, key: tuple[str, str], *, agrees: bool) -> bool:
            earlier = self._row_sources.setdefault((table, *key), layer.name)
            if agrees or earlier == layer.name:
                return True
            if key not in excused:
                subject = f"the {'switch' if table == 'switches' else 'animation'} {key[1]}"
                self._referee.report(subject, earlier, layer.name)
            return self._referee.later_wins

        winners = [
            row
            for row in layer.animations
            if wins("animations", key := cycle_key(row), agrees=motion.animations.get(key) == row)
        ]
        add_animations(motion, winners, spare=layer.animations)
        for switch in layer.switches:
            held = motion.switches.get(switch.off)
            agrees = held is not None and held.on == switch.on
            if wins("switches", ("textures", switch.off), agrees=agrees):
                motion.switches[switch.off] = switch
        for key, frames in layer.runs.items():
            row = motion.animations.get(key)
            is_in_force = row is not None and row.last == frames[-1]
            if is_in_force and wins("runs", key, agrees=motion.runs.get(key) == frames):
                motion.runs[key] = frames
