"""The sprites that the engine ends up with, by frame and rotation."""

from collections.abc import Iterable
from functools import cached_property

from wadpipe.checks.actors import Actors
from wadpipe.checks.view import MARKER, SPRITES, View
from wadpipe.engine.games.doom_things import SUPPLIED_SPRITES
from wadpipe.engine.sprites import ROTATIONS
from wadpipe.formats.scripts.dehacked import Dehacked

Claims = dict[str, list[tuple[str, int]]]  # frame -> (rotation, lump), in the order of loading


class SpriteSet:
    """A layout that vanilla cannot load is taken as merged, so that its other faults show too."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.actors = Actors(view.dehacked, view.target)
        self.prefixes = set(self.actors.sprites.values())
        self.marked = view.within(SPRITES)
        self.start, self.end = view.last.get("S_START", -1), view.last.get("S_END", -1)
        self.stretched = False  # the two markers that vanilla uses are not a pair
        self.strays: list[int] = []  # the mod's sprites outside vanilla's range
        self.hidden: set[str] = set()  # frames that the mod's own range shuts out
        self.merged = view.target.joins_ranges or self._breaks_vanilla()
        if not self.merged:
            self.claims = self._in_range
        elif view.target.joins_ranges:
            self.claims = self._claims(self.marked)
        else:
            self.claims = _merge(self._claims(self.marked))
        # Whether no sprite that is not here can still turn up, from an IWAD that was not given.
        self.whole = view.whole or (not self.merged and self.start >= 0)

    @cached_property
    def stock_frames(self) -> set[str]:
        stock = self.view.stock
        names = [stock.names[at] for at in stock.within(SPRITES)] if stock else []
        return {name[:5] for name in names} | {x[:4] + x[6] for x in names if len(x) == 8}

    def stock_rotations(self, frame: str) -> list[str]:
        """Each rotation that the IWAD's lumps claim for a frame, sorted."""
        stock = self.view.stock
        return (
            sorted(each for each, _ in stock.derive(SpriteSet).claims.get(frame, ()))
            if stock
            else []
        )

    @cached_property
    def never_had(self) -> set[str]:
        """Frames that the base game lacks though its tables name them, as Doom lacks Doom II's."""
        if not self.view.stock:
            return set()
        return Actors(Dehacked(), self.view.target).all_frames - self.stock_frames

    def lacks(self, frames: set[str]) -> set[str]:
        """Those of `frames` that cannot be drawn."""
        if not self.whole or self.view.has_actors:
            return set()
        return {each for each in frames.difference(self.claims) if each[:4] not in SUPPLIED_SPRITES}

    @cached_property
    def _in_range(self) -> Claims:
        spaces = self.view.spaces
        return self._claims(at for at in range(self.start + 1, self.end) if spaces[at] != MARKER)

    def _breaks_vanilla(self) -> bool:
        view, start, end = self.view, self.start, self.end
        if max(start, end) >= view.first:
            self.stretched = not 0 <= start < end or view.file(start) is not view.file(end)
        self.strays = [
            at
            for at in self.marked
            if at >= view.first
            and not start < at < end
            and (view.own[at] or at > end)
            and view.last[view.names[at]] == at
            and view.names[at][:4] in self.prefixes
        ]
        if not self.stretched and start >= view.starts[1] * view.whole:
            needed = self.actors.basic_frames()
            if view.whole:
                needed = self.actors.all_frames.intersection(self._claims(self.marked))
            self.hidden = needed.difference(self._in_range)
        return bool(self.stretched or self.strays or self.hidden)

    def _claims(self, lumps: Iterable[int]) -> Claims:
        view = self.view
        claims: Claims = {}
        for at in lumps:
            # Vanilla reads the frame letter as it is stored.
            name = view.names[at] if view.target.joins_ranges else view.entries[at].name
            if (prefix := view.names[at][:4]) in self.prefixes:
                claims.setdefault(prefix + name[4:5], []).append((name[5:6], at))
                if len(name) > 6:
                    claims.setdefault(prefix + name[6], []).append((name[7:8], at))
        return claims


def _merge(claims: Claims) -> Claims:
    """Drop each lump that later ones replace at every angle, as Chocolate Doom's -merge does."""
    needed: set[int] = set()
    for frame in claims.values():
        slots = {}
        for rotation, at in frame:
            slots.update(dict.fromkeys(ROTATIONS if rotation == "0" else [rotation], at))
        needed.update(slots.values())
    return {name: [each for each in frame if each[1] in needed] for name, frame in claims.items()}
