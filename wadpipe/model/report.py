"""What a build did with each resource. The fields are those of `--json`."""

from msgspec import Struct, field

from wadpipe.model.diagnostic import Diagnostic


class Placed(Struct, frozen=True, gc=False):
    kind: str
    name: str
    origin: str
    overrides: tuple[str, ...] = ()  # the origins of the IWAD's and of other sources' versions


class Renamed(Struct, frozen=True, gc=False):
    kind: str
    old: str
    new: str
    source: str
    reason: str


class Explained(Struct, frozen=True, gc=False):
    kind: str
    name: str
    origin: str
    reason: str


class Report(Struct):
    resources: list[Placed] = field(default_factory=list)
    renamed: list[Renamed] = field(default_factory=list)
    dropped: list[Explained] = field(default_factory=list)
    kept: list[Explained] = field(default_factory=list)  # by pruning
    borrowed: list[Explained] = field(default_factory=list)  # from the IWAD, into a partial range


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
