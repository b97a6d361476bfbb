"""Put one layer's resources into the mod, settling conflicts by the policy."""

from collections.abc import Container, Iterable

from msgspec import structs

from wadpipe.engine.animations import SKY_FLAT
from wadpipe.engine.lumps import CUMULATIVE, TABLES
from wadpipe.formats.umapinfo import decode_umapinfo, encode_umapinfo
from wadpipe.merging.equality import same_surface
from wadpipe.merging.motion import add_animation
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Origin, error, warning
from wadpipe.model.mod import REPEAT, Layer, Mod, cycle_key, keyed
from wadpipe.model.recipe import Policy
from wadpipe.model.resource import LOOSE, Resource


class Placer:
    def __init__(self, mod: Mod, policy: Policy, *, whole_game: bool) -> None:
        self.mod = mod
        self.policy = policy
        self.beaten: dict[tuple[str, str], list[Origin]] = {}
        self.prunable: set[tuple[str, str]] = set()
        self._whole_game = whole_game
        self._row_sources: dict[object, str] = {}
        self._count = 0

    def place(
        self, layer: Layer, resources: Iterable[Resource], excused: Container[tuple[str, str]] = ()
    ) -> None:
        """`excused` are conflicts that have been reported already."""
        self._count += 1
        spaces = keyed((each for each in resources if each.kind != "sprites"), str(self._count))
        # Patches first, as textures are compared by their pixels.
        for space in sorted(spaces, key=lambda space: space != LOOSE):
            held = self.mod.own(space)
            earlier = dict(held)
            if layer.prune:
                self.prunable |= {(space, key) for key in spaces[space] if key not in held}
            else:
                self.prunable -= {(space, key) for key in spaces[space]} if self.prunable else set()
            for key, each in spaces[space].items():
                if key in earlier:
                    held[key] = self._winner(earlier[key], each, (space, key) in excused)
                elif REPEAT in key and self._is_redundant(each, earlier):
                    continue
                elif key == "UMAPINFO" and self._whole_game and (old := self.mod.find(LOOSE, key)):
                    held[key] = self._joined_umapinfo(old, each, quietly=True)
                else:
                    held[key] = each
        self.mod.has_table |= layer.starts_table

    def _is_redundant(self, repeat: Resource, earlier: dict[str, Resource]) -> bool:
        if repeat.name in CUMULATIVE:
            return any(x.name == repeat.name and x.data == repeat.data for x in earlier.values())
        if repeat.name in earlier:
            self.mod.drop(repeat, "the engine uses the last lump of a name")
        return repeat.name in earlier

    def _winner(self, held: Resource, new: Resource, excused: bool) -> Resource:
        if same_surface(held, new, lambda name: self.mod.find(LOOSE, name)):
            return held
        if new.name in TABLES and new.space == LOOSE:  # their rows are merged, not the lumps
            self.mod.rewritten.add(new.name)
            return new
        if new.name == "UMAPINFO" and new.space == LOOSE:
            return self._joined_umapinfo(held, new)
        wins = self.settle(held, new, quietly=excused)
        self.mod.drop(held if wins else new, f"lost a conflict to {(new if wins else held).origin}")
        return structs.replace(new, table=held.table) if wins else held

    def settle(self, held: Resource, new: Resource, *, quietly: bool = False) -> bool:
        """Report a conflict, and say whether the newcomer wins."""
        wins = self.policy != "first"
        winner, loser = (new, held) if wins else (held, new)
        self.beaten.setdefault((winner.space, winner.name), []).append(loser.origin)
        # Retouching a patch is what a source that brings only the patch is for; and neither the
        # sky flat nor the first texture is ever drawn.
        is_harmless = (
            new.kind == "patches"
            or new.name == SKY_FLAT
            or (new.kind == "textures" and new.name == next(iter(self.mod.whole("textures"))))
        )
        if not quietly:
            self._report(f"{new.kind}/{new.name}", held.origin, new.origin, is_harmless)
        return wins

    def _report(self, subject: str, first: object, last: object, is_harmless: bool = False) -> None:
        what = f"{subject} differs between {first} and {last}"
        if self.policy == "error":
            why, fix = "`conflicts` is `error`", "`exclude` or `rename` one of them"
            found = error("conflict", what, str(last), why=why, fix=fix)
        elif self.policy == "rename" and not is_harmless:
            why = (
                "the engine finds it by this name, or has no other to give it, so only one can stay"
            )
            fix = "`exclude` one of them, or `allow: [unrenamable]` to let the last win"
            found = error("unrenamable", what, str(last), why=why, fix=fix)
        else:
            winner = first if self.policy == "first" else last
            why = f"only one can stay, and that is the one from {winner}"
            fix = "`exclude` the one you do not want, or set `conflicts: rename` to keep both"
            found = warning("conflict", what, str(last), why=why, fix=fix)
        self.mod.diagnostics.append(found)

    def _joined_umapinfo(self, held: Resource, new: Resource, *, quietly: bool = False) -> Resource:
        maps = read_lump(held, decode_umapinfo)
        for slot, entry in read_lump(new, decode_umapinfo).items():
            for key, values in entry.items():
                if maps.setdefault(slot, {}).setdefault(key, values) == values:
                    continue
                if not quietly:
                    self._report(f"UMAPINFO's {key} for {slot}", held.origin, new.origin)
                if quietly or self.policy != "first":
                    maps[slot][key] = values
            maps.setdefault(slot, {})
        return structs.replace(new, data=encode_umapinfo(maps))

    def place_rows(self, layer: Layer, excused: Container[tuple[str, str]] = ()) -> None:
        motion = self.mod.motion
        for row in layer.animations:
            key = cycle_key(row)
            if self._row_wins(key, motion.animations.get(key) == row, layer, key in excused):
                add_animation(motion, row, spare=layer.animations)
        for switch in layer.switches:
            held = motion.switches.get(switch.off)
            agree = held is not None and held.on == switch.on
            if self._row_wins(
                ("switch", switch.off), agree, layer, ("textures", switch.off) in excused
            ):
                motion.switches[switch.off] = switch
        for key, frames in layer.runs.items():
            row_now = motion.animations.get(key)
            if row_now and row_now.last == frames[-1]:
                agree = motion.runs.get(key) == frames
                if self._row_wins(("frames", *key), agree, layer, key in excused):
                    motion.runs[key] = frames

    def _row_wins(self, key: tuple[str, ...], agree: bool, layer: Layer, excused: bool) -> bool:
        earlier = self._row_sources.setdefault(key, layer.name)
        if agree or earlier == layer.name:
            return True
        if not excused:
            subject = f"the {'switch' if key[0] == 'switch' else 'animation'} {key[-1]}"
            self._report(subject, earlier, layer.name)
        return self.policy != "first"
