"""The merged mod. It never changes: a transform makes another, and layout only reads it."""

from collections.abc import Iterable, Mapping, Set

from msgspec import Struct, structs

from wadpipe.engine.animations import Surface
from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import Resource

CycleKey = tuple[Surface, str]  # an animation is known by its first frame
# Resources in order, each under its name. One that a later namesake must not replace has a key
# of its own instead.
Space = Mapping[str, Resource]


class Animations(Struct, frozen=True):
    """Which surfaces animate or toggle."""

    cycles: Mapping[CycleKey, Animation]
    runs: Mapping[CycleKey, tuple[str, ...]]  # each cycle's frames
    switches: Mapping[str, Switch]  # by the name that is off

    def frames(self, surface: Surface) -> list[tuple[str, ...]]:
        return [frames for key, frames in self.runs.items() if key[0] == surface]

    def groups(self, surface: Surface) -> dict[str, list[tuple[str, ...]]]:
        """For each name, the animations and switch pairs that it is part of."""
        linked = self.frames(surface)
        if surface == "textures":
            linked += [switch.ends for switch in self.switches.values()]
        return grouped((name, names) for names in linked for name in names)


def with_partners(names: Iterable[str], groups: Mapping[str, list[tuple[str, ...]]]) -> list[str]:
    """The names and all that is linked to them, however indirectly: a switch can be animated."""
    found = list(names)
    seen = set(found)
    for name in found:
        for group in groups.get(name, ()):
            found += [other for other in group if other not in seen]
            seen.update(group)
    return found


class Mod(Struct, frozen=True):
    target: Target
    game: Game
    iwad: str | None  # its file
    whole_game: bool  # the output is an IWAD, so it holds the base game too
    base: Mapping[str, Space]
    spaces: Mapping[str, Space]  # what the mod brings
    stock: Animations  # the base game's
    animations: Animations  # those in force
    replaced_sprites: Set[str]  # the IWAD's that must go
    rewritten: Set[str]  # tables that must not pass through as given
    starts_table: bool = False  # a source has a TEXTURE1 that can stand in for the game's
    lent_sprites: Set[str] = frozenset()  # the IWAD's, there only to finish a half-replaced frame

    def own(self, space: str) -> Space:
        return self.spaces.get(space, {})

    def original(self, space: str) -> Space:
        return self.base.get(space, {})

    def whole(self, space: str) -> Space:
        """The IWAD's, overridden in place, then the mod's new ones."""
        return {**self.original(space), **self.own(space)}

    def shipped(self, space: str) -> Space:
        return self.whole(space) if self.whole_game else self.own(space)

    def find(self, space: str, name: str) -> Resource | None:
        return self.own(space).get(name) or self.original(space).get(name)

    def with_own(self, space: str, resources: Space) -> "Mod":
        """The mod with these in place of those that have their keys, and new ones at the end."""
        own = {**self.own(space), **resources}
        return structs.replace(self, spaces={**self.spaces, space: own})
