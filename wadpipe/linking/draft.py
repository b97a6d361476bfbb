"""What the linker works on: each source's layer, and the mod while it can still change."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import count
from types import MappingProxyType
from typing import NamedTuple, Self

from msgspec import Struct, field, structs

from wadpipe.engine.animations import Surface
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.scripts.language import About, Reference, Renames
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.model.diagnostic import Diagnostic, Fix, Origin, error, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.level import Level
from wadpipe.model.mod import Animations, CycleKey, Mod, Space
from wadpipe.model.recipe import Policy, Word
from wadpipe.model.report import Explained, Renamed, Report
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource, kind_of
from wadpipe.model.rules import Rule
from wadpipe.sources.selection import Selection

Key = tuple[str, str]  # space and name
Row = Animation | Switch  # of ANIMATED or SWITCHES
# While it links, what a script such as TEXTURES defines is a resource in one of these spaces.
DEFINED_WALLS, DEFINED_FLATS, DEFINED_FOR_BOTH = DEFINED = ("=walls", "=flats", "=both")
OVERRIDES = (DEFINED_FOR_BOTH, TEXTURE_IMAGES)  # textures that hide a flat of their name too
# The spaces that hold each surface. Of namesakes in one file, the engines take the first here.
SURFACE_SPACES: Mapping[Surface, tuple[str, ...]] = {
    "textures": (DEFINED_FOR_BOTH, DEFINED_WALLS, TEXTURE_IMAGES, "textures"),
    "flats": (DEFINED_FLATS, "flats"),
}
_SERIAL = count()


class Tie(NamedTuple):
    """Surfaces that one section of a script animates together, or says something else of."""

    surface: Surface
    names: tuple[str, ...]
    topic: str  # a later tie replaces one that has the same topic and first name
    script: Resource  # that section alone
    is_by_place: bool = False  # its frames are whatever lies between its ends

    @property
    def key(self) -> tuple[str, ...]:
        return self.surface, self.names[0], self.topic


class Entry(NamedTuple):
    """What sets apart a layer that was cut down to its maps and what they need."""

    public: Set[Key] = frozenset()  # what it brings for the whole game, under these names
    song: Resource | None = None  # these two were its own by its old slot
    title_patch: Resource | None = None
    title: str | None = None  # and these, by its DEHACKED
    par: int | None = None
    ended_game: bool = False  # in its own WAD, so that its story is a farewell


class Layer(Struct, frozen=True, dict=True):
    """One source's resources, and what the recipe says to do with them."""

    name: str
    resources: Sequence[Resource]
    packed: bool = False  # a WAD, which may carry copies of the IWAD's data
    is_archive: bool = False  # a WAD or a PK3, rather than the author's own files
    is_deutex: bool = False  # it must build as DeuTex builds it
    prune: bool = False
    selection: Selection | None = None
    rename: Sequence[tuple[Word, str]] = ()
    part: tuple[str, str] | None = None  # for a file of `levels`, the slot and key that name it

    # The passes fill in the rest.
    rows: Sequence[Row] = ()
    runs: Mapping[CycleKey, tuple[str, ...]] = {}  # the frames of the cycles that it holds
    ties: Sequence[Tie] = ()
    starts_table: bool = False  # it has a TEXTURE1 that can stand in for the game's
    levels: Mapping[str, Level] = {}
    entry: Entry | None = None
    is_isolated: bool = False  # its art is for its own maps, and must change no other
    # Its resources have their new names already. Its maps and scripts get them when rewritten.
    renames: Renames = {}
    renamed: Sequence[Renamed] = ()

    @cached_property
    def spaces(self) -> dict[str, dict[str, Resource]]:
        spaces: dict[str, dict[str, Resource]] = {}
        for each in self.resources:
            spaces.setdefault(each.space, {})[each.name] = each
        return spaces

    def of(self, space: str) -> Space:
        return self.spaces.get(space, {})

    def with_levels(self, levels: Mapping[str, Level]) -> Self:
        return structs.replace(self, levels=levels)

    def plus(self, resources: Iterable[Resource]) -> Self:
        return self.with_resources([*self.resources, *resources])

    def with_resources(self, resources: Iterable[Resource]) -> Self:
        return structs.replace(self, resources=list(resources))


Files = Mapping[tuple[str, str], Layer]  # those that `levels` names, by their `part`


def defined_space(about: About) -> str:
    if about.overrides:
        return DEFINED_FOR_BOTH
    return DEFINED_FLATS if about.surface == "flats" else DEFINED_WALLS


def is_scenery(resource: Resource) -> bool:
    return kind_of(resource) in ("patches", "textures", "flats")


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


def key_of(row: Row) -> CycleKey:
    return row.surface, row.ends[0]


def table_of(row: Row) -> str:
    return "SWITCHES" if isinstance(row, Switch) else "ANIMATED"


class DraftAnimations(Animations, frozen=True):
    cycles: dict[CycleKey, Animation] = field(default_factory=dict)
    runs: dict[CycleKey, tuple[str, ...]] = field(default_factory=dict)
    switches: dict[str, Switch] = field(default_factory=dict)
    ties: dict[tuple[str, ...], Tie] = field(default_factory=dict)

    def copy(self) -> Self:
        return type(self)(dict(self.cycles), dict(self.runs), dict(self.switches), dict(self.ties))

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

    def ties_of(self, surface: Surface) -> dict[str, list[Tie]]:
        ties = (tie for tie in self.ties.values() if tie.surface == surface)
        return grouped((name, tie) for tie in ties for name in tie.names)

    def partners(self, surface: Surface) -> dict[str, list[tuple[str, ...]]]:
        """Like `groups`, with what scripts tie together too."""
        partners = self.groups(surface)
        for name, ties in self.ties_of(surface).items():
            partners[name] = [*partners.get(name, ()), *(tie.names for tie in ties)]
        return partners


class Clash(NamedTuple):
    """Two archives differ over something, and the recipe does not say which is to win."""

    keys: Sequence[Key]  # where the winner lies
    label: str
    first: Layer
    last: Layer


class Draft(Mod, frozen=True):
    """The layers placed so far, and a record of what was done. It never leaves this package."""

    base: dict[str, dict[str, Resource]]
    spaces: dict[str, dict[str, Resource]]
    stock: DraftAnimations
    animations: DraftAnimations
    replaced_sprites: set[str]
    rewritten: set[str]
    policy: Policy | None = None
    lent_sprites: set[str] = field(default_factory=set)
    last_wins: bool = False  # the recipe allows `unrenamable`
    complevel: str = ""  # the project's, as COMPLVL spells it

    # From deciding the names:
    settled: set[Key] = field(default_factory=set)  # the last to be placed wins, with no conflict
    moved_slots: dict[str, str] = field(default_factory=dict)  # where each one's map came from
    own_skies: set[str] = field(default_factory=set)  # the private copies of slots' skies
    # From placing:
    bringers: dict[Key, Layer] = field(default_factory=dict)
    prunable: set[Key] = field(default_factory=set)  # what only pruned sources bring
    losers: dict[Key, tuple[Origin, ...]] = field(default_factory=dict)  # by the winner
    pruned: set[tuple[str, str]] = field(default_factory=set)  # by kind and name
    clashes: list[Clash] = field(default_factory=list)

    scanned: dict[object, list[Reference]] = field(default_factory=dict)  # so each is read once
    report: Report = field(default_factory=Report)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def own(self, space: str) -> dict[str, Resource]:
        return self.spaces.setdefault(space, {})

    def copy(self) -> Self:
        """One to lay layers over, to see what a later layer finds. It shares the record."""
        spaces = {name: dict(space) for name, space in self.spaces.items()}
        return structs.replace(self, spaces=spaces, animations=self.animations.copy())

    def finished(self, *, starts_table: bool) -> Mod:
        """Layout keeps the frames of a script's animation in a row, like any others."""
        runs = dict(self.animations.runs)
        for tie in self.animations.ties.values():
            owned = (self.own(space).keys() for space in SURFACE_SPACES[tie.surface])
            if tie.is_by_place and any(names >= set(tie.names) for names in owned):
                runs.setdefault((tie.surface, tie.names[0]), tie.names)
        spaces = {
            name: MappingProxyType(space)
            for name, space in self.spaces.items()
            if name not in DEFINED
        }
        return structs.replace(
            Mod(**{name: getattr(self, name) for name in Mod.__struct_fields__}),
            spaces=spaces,
            animations=Animations(self.animations.cycles, runs, self.animations.switches),
            starts_table=starts_table,
        )

    def is_never_drawn(self, resource: Resource) -> bool:
        """The engine knows the sky flat by its name, and "no texture" by its place."""
        if resource.name == self.game.sky_flat:
            return kind_of(resource) in ("flats", "textures")
        if resource.kind != "textures":
            return False
        return resource.name == next(iter(self.original("textures") or self.own("textures")), None)

    def error(self, rule: Rule, what: str, where: str | Origin, *, why: str, fix: Fix) -> None:
        self.diagnostics.append(error(rule, what, where, why=why, fix=fix))

    def warning(self, rule: Rule, what: str, where: str | Origin, *, why: str, fix: Fix) -> None:
        self.diagnostics.append(warning(rule, what, where, why=why, fix=fix))

    def drop(self, resource: Resource, reason: str, rival: Origin | None = None) -> None:
        row = Explained(resource.kind, resource.name, resource.origin, reason, rival)
        self.report.dropped.append(row)

    def remove(self, space: str, key: str, reason: str) -> None:
        self.drop(self.own(space).pop(key), reason)
        self.bringers.pop((space, key), None)

    def put(self, resource: Resource) -> None:
        """Give a slot its song or its title, whatever the policy."""
        own = self.own(resource.space)
        held = own.get(resource.name)
        if held and held.data != resource.data:
            self.drop(held, "`levels` gives its slot the one from", resource.origin)
        own[resource.name] = resource

    def drop_from(self, layer: Layer, goes: Callable[[Resource], object], reason: str) -> Layer:
        kept = []
        for each in layer.resources:
            if goes(each):
                self.drop(each, reason)
            else:
                kept.append(each)
        return layer.with_resources(kept)
