"""What a build did with each resource. A row's `PUBLIC` fields are those of `--json`."""

from msgspec import Struct, field

from wadpipe.model.diagnostic import Diagnostic, Origin


class _Row(Struct, frozen=True, array_like=True, gc=False):
    kind: str
    name: str
    place: Origin

    @property
    def origin(self) -> str:
        return str(self.place)


class Placed(_Row, frozen=True):
    PUBLIC = ("kind", "name", "origin", "overrides")
    beaten: tuple[Origin, ...] = ()  # the IWAD's and other sources' versions

    @property
    def overrides(self) -> tuple[str, ...]:
        return tuple(map(str, self.beaten))


class Renamed(Struct, frozen=True, gc=False):
    PUBLIC = ("kind", "old", "new", "source", "reason")
    kind: str
    old: str
    new: str
    source: str
    reason: str


class Explained(_Row, frozen=True):
    PUBLIC = ("kind", "name", "origin", "reason")
    why: str
    rival: Origin | None = None  # what it lost to, with which the reason ends

    @property
    def reason(self) -> str:
        return f"{self.why} {self.rival}" if self.rival else self.why


class Saved(_Row, frozen=True):
    PUBLIC = ("kind", "name", "origin", "method", "size")
    method: str
    size: int  # in bytes


class Mended(_Row, frozen=True):
    PUBLIC = ("kind", "name", "origin", "rule", "action")
    rule: str
    action: str


class Report(Struct):
    resources: list[Placed] = field(default_factory=list)
    renamed: list[Renamed] = field(default_factory=list)
    dropped: list[Explained] = field(default_factory=list)
    kept: list[Explained] = field(default_factory=list)  # by pruning
    borrowed: list[Explained] = field(default_factory=list)  # from the IWAD, into a partial range
    repaired: list[Mended] = field(default_factory=list)
    compressed: list[Saved] = field(default_factory=list)


class LevelEntry(Struct, frozen=True):
    """The WAD that gives one of `levels`."""

    slot: str
    name: str  # as `wads` and a rename have it
    files: tuple[str, ...]  # that its resources have for their place


class BuildResult(Struct, frozen=True):
    output: str
    lumps: int
    size: int
    diagnostics: tuple[Diagnostic, ...]
    report: Report
    target: str
    iwad: str | None  # the file that was used
    wads: tuple[str, ...]  # the files of the `wad:` sources
    up_to_date: bool = False  # nothing had changed, so nothing was written
    iwad_lumps: int = 0  # how many of its lumps are the IWAD's, there to complete a range
    entries: tuple[LevelEntry, ...] = ()
