"""One source's resources, and the mod that all of them are merged into."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, field

from wadpipe.engine.animations import Surface
from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.report import Explained, Report
from wadpipe.model.resource import LOOSE, Resource

CycleKey = tuple[Surface, str]  # an animation is known by its first frame
Spaces = dict[str, dict[str, Resource]]
REPEAT = "\0"


def cycle_key(animation: Animation) -> CycleKey:
    return animation.surface, animation.first


class Layer(Struct, frozen=True):
    name: str
    resources: Sequence[Resource]
    packed: bool = False  # a WAD, which may carry copies of the IWAD's data
    prune: bool = False
    animations: Sequence[Animation] = ()
    switches: Sequence[Switch] = ()
    runs: Mapping[CycleKey, tuple[str, ...]] = field(default_factory=dict)  # cycles that it holds
    starts_table: bool = False  # it has a TEXTURE1 that can stand in for the game's

    def of(self, space: str) -> dict[str, Resource]:
        return {each.name: each for each in self.resources if each.space == space}


class Motion(Struct):
    """Which surfaces animate or toggle."""

    animations: dict[CycleKey, Animation] = field(default_factory=dict)
    runs: dict[CycleKey, tuple[str, ...]] = field(default_factory=dict)  # each cycle's frames
    switches: dict[str, Switch] = field(default_factory=dict)  # by the name that is off

    def copy(self) -> "Motion":
        return Motion(dict(self.animations), dict(self.runs), dict(self.switches))

    def groups(self, surface: Surface) -> dict[str, list[tuple[str, ...]]]:
        """For each name, the animations and switch pairs that it is part of."""
        linked = [frames for key, frames in self.runs.items() if key[0] == surface]
        if surface == "textures":
            linked += [(switch.off, switch.on) for switch in self.switches.values()]
        found: dict[str, list[tuple[str, ...]]] = {}
        for names in linked:
            for name in names:
                found.setdefault(name, []).append(names)
        return found


def with_partners(names: Iterable[str], groups: Mapping[str, list[tuple[str, ...]]]) -> list[str]:
    """The names and all that is linked to them, however indirectly: a switch can be animated."""
    found = list(names)
    seen = set(found)
    for name in found:
        for group in groups.get(name, ()):
            found += [other for other in group if other not in seen]
            seen.update(group)
    return found


def keyed(resources: Iterable[Resource], tag: str) -> Spaces:
    """Resources by space and name, in order.

    The engine finds only the last of a name. Earlier ones, and lumps that ports read cumulatively,
    get keys of their own, made unique by `tag`, so that nothing replaces them.
    """
    spaces: Spaces = {}
    for number, each in enumerate(reversed(list(resources))):
        space = spaces.setdefault(each.space, {})
        repeats = each.name in space or (each.name in CUMULATIVE and each.space == LOOSE)
        space[f"{each.name}{REPEAT}{tag}.{number}" if repeats else each.name] = each
    return {name: dict(reversed(space.items())) for name, space in spaces.items()}


class Mod(Struct):
    """The sources merged so far, over the base game. `spaces` holds only what the mod brings."""

    target: Target
    game: Game
    iwad: str | None  # its file
    base: Spaces
    stock: Motion  # the base game's
    motion: Motion
    spaces: Spaces = field(default_factory=dict)
    sprites: list[Resource] = field(default_factory=list)
    outdone_sprites: set[str] = field(default_factory=set)  # the IWAD's that must go
    has_table: bool = False
    rewritten: set[str] = field(default_factory=set)  # tables that must not pass through as given
    report: Report = field(default_factory=Report)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def own(self, space: str) -> dict[str, Resource]:
        return self.spaces.setdefault(space, {})

    def original(self, space: str) -> dict[str, Resource]:
        return self.base.setdefault(space, {})

    def whole(self, space: str) -> dict[str, Resource]:
        """The IWAD's, overridden in place, then the mod's new ones."""
        return self.original(space) | self.own(space)

    def find(self, space: str, name: str) -> Resource | None:
        return self.own(space).get(name) or self.original(space).get(name)

    def is_never_drawn(self, resource: Resource) -> bool:
        """The engine knows the sky flat by its name, and "no texture" by its place."""
        if resource.kind != "textures":
            return resource.kind == "flats" and resource.name == self.game.sky_flat
        return resource.name == next(iter(self.original("textures") or self.own("textures")), None)

    def drop(self, resource: Resource, reason: str) -> None:
        row = Explained(resource.kind, resource.name, str(resource.origin), reason)
        self.report.dropped.append(row)
