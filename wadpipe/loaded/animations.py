"""An animation's frames. The engine knows only its two ends, and plays whatever lies between."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.games import Game
from wadpipe.formats.animated import Animation, Switch
from wadpipe.model.resource import Resource

Key = TypeVar("Key")


def built_in(game: Game, renamed: Mapping[str, str] = {}) -> dict[Animation, tuple[str, ...]]:
    """The engine's animations, with the stock IWAD's frames. A DeHackEd patch may rename ends."""
    runs = {}
    for surface in SURFACES:
        for frames, tics in game.cycles[surface].items():
            first, last = frames[0], frames[-1]
            row = Animation(surface, renamed.get(first, first), renamed.get(last, last), tics)
            runs[row] = frames
    return runs


def built_in_switches(game: Game, renamed: Mapping[str, str] = {}) -> list[Switch]:
    return [Switch(renamed.get(a, a), renamed.get(b, b), tier) for a, b, tier in game.switches]


class Numbering(NamedTuple):
    """Flats or textures in the order that the engine counts them, and the one each name finds."""

    names: Sequence[str]
    numbers: Mapping[str, int]

    def span(self, animation: Animation) -> range:
        """Empty unless both ends are here and in order."""
        first, last = self.numbers.get(animation.first), self.numbers.get(animation.last)
        return range(0) if first is None or last is None else range(first, last + 1)


def find_runs(
    resources: Sequence[Resource], animations: Mapping[Key, Animation]
) -> dict[Key, tuple[str, ...]]:
    """The frames of each animation whose two ends are among `resources`, each name once."""
    runs = {}
    for surface in SURFACES:
        held = sorted((each for each in resources if each.kind == surface), key=lambda x: x.table)
        names = [each.name for each in held]
        order = Numbering(names, {name: at for at, name in enumerate(names)})
        for key, row in animations.items():
            if row.surface == surface and len(span := order.span(row)) > 1:
                runs[key] = tuple(names[at] for at in span if order.numbers[names[at]] == at)
    return runs
