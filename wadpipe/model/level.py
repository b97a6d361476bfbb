"""What is known of one level beside its map. None leaves a fact to the slot."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, Self

from msgspec import Struct, structs

from wadpipe.engine.bosses import BossAction
from wadpipe.formats.scripts.language import Reference, Renames, Use
from wadpipe.model.diagnostic import Origin

EndingKind = Literal["usual", "cast", "bunny", "picture", "finale"]


class Ending(NamedTuple):
    kind: EndingKind
    is_on: bool = True  # one that is off cancels the slot's own ending
    lump: str = ""


class Bosses(NamedTuple):
    actions: tuple[BossAction, ...]
    clears: bool = False  # the slot's own


class Episode(NamedTuple):
    picture: str
    labels: tuple[str, ...]  # its name, and its key in the menu


class Episodes(NamedTuple):
    added: tuple[Episode, ...]
    clears: bool = False  # the game's own, and those of the levels before


class Spelling(NamedTuple):
    """A fact as its author wrote it, which is written again for as long as it has this value."""

    value: object
    lines: tuple[tuple[str, Origin], ...]


class Level(Struct, frozen=True):
    origin: Origin
    # By fact, in the author's order. One that has no field here is kept under its KEY.
    spellings: Mapping[str, Spelling] = {}

    title: str | None = None
    author: str | None = None
    par: int | None = None
    sky: str | None = None
    song: str | None = None
    title_patch: str | None = None
    bosses: Bosses | None = None
    next: str | None = None
    secret: str | None = None
    endings: tuple[Ending, ...] | None = None
    episodes: Episodes | None = None
    story: tuple[str, ...] | None = None  # its lines; with none, the slot's story is not shown
    secret_story: tuple[str, ...] | None = None
    story_song: str | None = None
    story_backdrop: str | None = None
    exit_picture: str | None = None
    enter_picture: str | None = None
    exit_animation: str | None = None
    enter_animation: str | None = None

    @property
    def ends_game(self) -> bool:
        """The endings share one field in the engines, so the last counts. It beats `next`."""
        return bool(self.endings and self.endings[-1].is_on)

    @property
    def has_way_out(self) -> bool:
        return self.next is not None or self.endings is not None

    @property
    def is_amended(self) -> bool:
        """Whether it has facts that its author did not write."""
        return not self.facts().keys() <= self.spellings.keys()

    def facts(self) -> dict[str, Any]:
        """All that is said, the author's own first."""
        said = {key: spelling.value for key, spelling in self.spellings.items()}
        said |= {key: getattr(self, key) for key in FACTS}
        return {key: value for key, value in said.items() if value is not None}

    def with_facts(self, **facts: object) -> Self:
        return structs.replace(self, **facts)

    def with_defaults(self, **facts: object) -> Self:
        return self.with_facts(**{k: x for k, x in facts.items() if getattr(self, k) is None})

    def without_exits(self) -> Self:
        """Where a map led, and which episode it began, mean nothing outside its own WAD."""
        return self.with_facts(next=None, secret=None, endings=None, episodes=None)

    def taking(self, other: "Level", keys: list[str]) -> Self:
        """With those facts of another, and their spellings."""
        spellings = {key: other.spellings[key] for key in keys if key in other.spellings}
        facts = {key: getattr(other, key) for key in keys if key in FACTS}
        return structs.replace(self, spellings={**self.spellings, **spellings}, **facts)

    def references(self) -> Iterator[Reference]:
        for key, uses in _USES.items():
            if name := getattr(self, key):
                yield from (Reference(use, name) for use in uses)
        yield from (Reference("lump", each.lump) for each in self.endings or () if each.lump)
        if self.episodes:
            yield from (Reference("lump", each.picture) for each in self.episodes.added)

    def renamed(self, renames: Renames) -> Self:
        def new(name: str, *uses: Use) -> str:
            return next((renames[use][name] for use in uses if name in renames.get(use, ())), name)

        facts: dict[str, object] = {}
        for key, uses in _USES.items():
            if name := getattr(self, key):
                facts[key] = new(name, *uses)
        if self.endings:
            facts["endings"] = tuple(x._replace(lump=new(x.lump, "lump")) for x in self.endings)
        if self.episodes:
            added = tuple(x._replace(picture=new(x.picture, "lump")) for x in self.episodes.added)
            facts["episodes"] = self.episodes._replace(added=added)
        return self.with_facts(**facts)


FACTS = Level.__struct_fields__[2:]
Levels = dict[str, Level]  # by slot, in order: `Episodes.clears` depends on that
_USES: dict[str, tuple[Use, ...]] = {
    "sky": ("wall",),
    "story_backdrop": ("floor", "lump"),
    **dict.fromkeys(("next", "secret"), ("map",)),
    **dict.fromkeys(("song", "story_song", "title_patch"), ("lump",)),
    **dict.fromkeys(("exit_picture", "enter_picture"), ("lump",)),
    **dict.fromkeys(("exit_animation", "enter_animation"), ("lump",)),
}
