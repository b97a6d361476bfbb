"""The sprites that the engine ends up with, by frame and rotation."""

from collections.abc import Iterable
from functools import cached_property

from wadpipe.checks.actors import actors_of
from wadpipe.checks.checked import CheckedMod
from wadpipe.engine.games.doom_things import SUPPLIED_SPRITES
from wadpipe.formats.scripts.dehacked import Dehacked
from wadpipe.loaded.ranges import MARKER, SPRITES
from wadpipe.loaded.sprites import Claims, by_frame, merged


class SpriteSet:
    """A layout that vanilla cannot load is taken as merged, so that its other faults show too."""

    def __init__(self, mod: CheckedMod) -> None:
        self.mod = mod
        self.actors = actors_of(mod.game, mod.dehacked, mod.target, mod.is_demo)
        self.prefixes = set(self.actors.sprites.values())
        self.marked = mod.within(SPRITES)
        self.start, self.end = mod.last.get("S_START", -1), mod.last.get("S_END", -1)
        self.stretched = False  # the two markers that vanilla uses are not a pair
        self.strays: list[int] = []  # the mod's sprites outside vanilla's range
        self.hidden: set[str] = set()  # frames that the mod's own range shuts out
        self.merged = mod.target.joins_ranges or self._breaks_vanilla()
        self.claims = self._claims(self.marked) if self.merged else self._in_range
        if self.merged and not mod.target.joins_ranges:
            self.claims = merged(self.claims)
        # Whether no sprite that is not here can still turn up, from an IWAD that was not given.
        self.whole = mod.whole or (not self.merged and self.start >= 0)

    def stock_rotations(self, frame: str) -> list[str]:
        """Each rotation that the IWAD's lumps claim for a frame, sorted."""
        claims: Claims = self.mod.base.derive(SpriteSet).claims if self.mod.base else {}
        return sorted(each for each, _ in claims.get(frame, ()))

    @cached_property
    def never_had(self) -> set[str]:
        """Frames that the base game lacks though its tables name them, as Doom lacks Doom II's."""
        if not self.mod.base:
            return set()
        stock = actors_of(self.mod.game, Dehacked(), self.mod.target)
        return stock.all_frames - self.mod.base.sprites.keys()

    def lacks(self, frames: set[str]) -> set[str]:
        """Those of `frames` that cannot be drawn."""
        if not self.whole or self.mod.has_actors:
            return set()
        return {each for each in frames.difference(self.claims) if each[:4] not in SUPPLIED_SPRITES}

    @cached_property
    def _in_range(self) -> Claims:
        ranges = self.mod.ranges
        return self._claims(at for at in range(self.start + 1, self.end) if ranges[at] != MARKER)

    def _breaks_vanilla(self) -> bool:
        mod, start, end = self.mod, self.start, self.end
        if max(start, end) >= mod.first:
            self.stretched = not 0 <= start < end or mod.file(start) is not mod.file(end)
        self.strays = [
            at
            for at in self.marked
            if at >= mod.first
            and not start < at < end
            and (mod.own[at] or at > end)
            and mod.last[mod.names[at]] == at
            and mod.names[at][:4] in self.prefixes
        ]
        if not self.stretched and start >= mod.starts[1] * mod.whole:
            needed = self.actors.basic_frames()
            if mod.whole:
                needed = self.actors.all_frames.intersection(self._claims(self.marked))
            self.hidden = needed.difference(self._in_range)
        return bool(self.stretched or self.strays or self.hidden)

    def _claims(self, lumps: Iterable[int]) -> Claims:
        names, entries = self.mod.names, self.mod.entries
        known = [at for at in lumps if names[at][:4] in self.prefixes]
        if self.mod.target.joins_ranges:
            return by_frame((names[at], at) for at in known)
        # Vanilla reads the frame letter as it is stored.
        return by_frame((names[at][:4] + entries[at].name[4:], at) for at in known)
