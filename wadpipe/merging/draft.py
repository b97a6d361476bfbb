"""What merging works on: each source's layer, and the mod while it can still change."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import count
from types import MappingProxyType
from typing import Self

from msgspec import Struct, field, structs

from wadpipe.engine.animations import SURFACES
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.formats.scripts.tokens import Fact
from wadpipe.model.diagnostic import Diagnostic, Fix, Origin, error, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import Animations, CycleKey, Mod, Space
from wadpipe.model.recipe import Policy, Word
from wadpipe.model.report import Explained, Report
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.sources.selection import Selection

Row = Animation | Switch  # of ANIMATED or SWITCHES
Key = tuple[str, str]  # space and name
_SERIAL = count()


class Layer(Struct, frozen=True, dict=True):
    """One source's resources, and what the recipe says to do with them."""

    name: str
    resources: Sequence[Resource]
    packed: bool = False  # a WAD, which may carry copies of the IWAD's data
    prune: bool = False
    selection: Selection | None = None
    rename: Sequence[tuple[Word, str]] = ()
    part: tuple[str, str] | None = None  # for a file of `levels`, the slot and key that name it
    has_paths: bool = False  # its files keep their paths, in a PK3
    # Merging fills in the rest.
    rows: Sequence[Row] = ()
    runs: Mapping[CycleKey, tuple[str, ...]] = {}  # cycles that it holds
    starts_table: bool = False  # it has a TEXTURE1 that can stand in for the game's

    @cached_property
    def spaces(self) -> dict[str, dict[str, Resource]]:
        spaces: dict[str, dict[str, Resource]] = {}
        for each in self.resources:
            spaces.setdefault(each.space, {})[each.name] = each
        return spaces

    def of(self, space: str) -> Space:
        return self.spaces.get(space, {})

    def plus(self, resources: Sequence[Resource]) -> Self:
        return structs.replace(self, resources=[*self.resources, *resources])


def keyed(resources: Sequence[Resource]) -> dict[str, dict[str, Resource]]:
    """Resources by space and name, in order.

    The engine finds only the last of a name. Earlier ones, and lumps that ports read cumulatively,
    get keys of their own, so that nothing replaces them.
    """
    spaces: dict[str, dict[str, Resource]] = {}
    for each in reversed(resources):
        space = spaces.setdefault(each.space, {})
        repeats = each.name in space or (each.name in CUMULATIVE and each.space == LOOSE)
        space[f"{each.name}\0{next(_SERIAL)}" if repeats else each.name] = each
    return {name: dict(reversed(space.items())) for name, space in spaces.items()}


class DraftAnimations(Animations, frozen=True):
    cycles: dict[CycleKey, Animation]
    runs: dict[CycleKey, tuple[str, ...]]
    switches: dict[str, Switch]

    @classmethod
    def of(cls, other: Animations) -> Self:
        return cls(dict(other.cycles), dict(other.runs), dict(other.switches))

    def in_force(self, row: Row) -> Row | None:
        """The row that starts where this one does."""
        if isinstance(row, Switch):
            return self.switches.get(row.off)
        return self.cycles.get(key_of(row))

    def add(self, rows: Sequence[Row], spare: Sequence[Row] = ()) -> None:
        """A cycle replaces any that shares just one end with it, but for those to `spare`."""
        spared = set(spare)
        by_last = grouped(((old.surface, old.last), key) for key, old in self.cycles.items())
        for row in rows:
            if isinstance(row, Switch):
                self.switches[row.off] = row
                continue
            for key in (key_of(row), *by_last.get((row.surface, row.last), ())):
                held = self.cycles.get(key)
                if held and held not in spared and held.ends != row.ends:
                    del self.cycles[key]
                    self.runs.pop(key, None)
            self.cycles[key_of(row)] = row


def key_of(row: Row) -> CycleKey:
    return row.surface, row.ends[0]


def table_of(row: Row) -> str:
    return "SWITCHES" if isinstance(row, Switch) else "ANIMATED"


class Draft(Mod, frozen=True):
    """The layers placed so far, and a record of what was done. It never leaves this package."""

    base: dict[str, dict[str, Resource]]
    spaces: dict[str, dict[str, Resource]]
    stock: DraftAnimations
    animations: DraftAnimations
    replaced_sprites: set[str]
    rewritten: set[str]
    policy: Policy = "last"
    prunable: set[Key] = field(default_factory=set)  # what only pruned sources bring
    losers: dict[Key, tuple[Origin, ...]] = field(default_factory=dict)  # origins, by the winner
    row_sources: dict[tuple[str, ...], str] = field(default_factory=dict)  # each row's first layer
    own_skies: set[str] = field(default_factory=set)  # the new names of skies that maps brought
    completed_slots: set[str] = field(
        default_factory=set
    )  # wadpipe moved a map or wrote rows there
    listed_slots: set[str] = field(default_factory=set)  # those that entries will take
    repeated_slots: set[str] = field(default_factory=set)  # MAPINFO says what their UMAPINFO does
    included: set[str] = field(default_factory=set)  # lumps that scripts read as part of themselves
    facts: dict[tuple[str, bytes], dict[str, Fact]] = field(default_factory=dict)  # by text lump
    report: Report = field(default_factory=Report)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def own(self, space: str) -> dict[str, Resource]:
        return self.spaces.setdefault(space, {})

    def finished(self, *, starts_table: bool) -> Mod:
        fields = {name: getattr(self, name) for name in Mod.__struct_fields__}
        spaces = {name: MappingProxyType(space) for name, space in self.spaces.items()}
        return structs.replace(Mod(**fields), spaces=spaces, starts_table=starts_table)

    def surfaces_so_far(self) -> Mod:
        """A copy of its flats, textures and animations, which later layers leave alone."""
        spaces = {surface: dict(self.own(surface)) for surface in SURFACES}
        return structs.replace(self, spaces=spaces, animations=DraftAnimations.of(self.animations))

    def is_never_drawn(self, resource: Resource) -> bool:
        """The engine knows the sky flat by its name, and "no texture" by its place."""
        if resource.kind != "textures":
            return resource.kind == "flats" and resource.name == self.game.sky_flat
        return resource.name == next(iter(self.original("textures") or self.own("textures")), None)

    def error(self, rule: str, what: str, where: str | Origin, *, why: str, fix: Fix) -> None:
        self.diagnostics.append(error(rule, what, where, why=why, fix=fix))

    def warning(self, rule: str, what: str, where: str | Origin, *, why: str, fix: Fix) -> None:
        self.diagnostics.append(warning(rule, what, where, why=why, fix=fix))

    def drop(self, resource: Resource, reason: str, rival: Origin | None = None) -> None:
        row = Explained(resource.kind, resource.name, resource.origin, reason, rival)
        self.report.dropped.append(row)

    def replace(self, resource: Resource) -> None:
        """Put a resource in, whatever the policy."""
        own = self.own(resource.space)
        if (held := own.get(resource.name)) and held.data != resource.data:
            self.drop(held, "`levels` gives its slot the one from", resource.origin)
        own[resource.name] = resource

    def drop_from(self, layer: Layer, goes: Callable[[Resource], object], reason: str) -> Layer:
        for each in filter(goes, layer.resources):
            self.drop(each, reason)
        return structs.replace(layer, resources=[x for x in layer.resources if not goes(x)])
