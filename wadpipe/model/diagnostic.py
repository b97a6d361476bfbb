"""What went wrong, where, why it matters, and what to do about it."""

from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Literal, Self

from msgspec import Struct, structs

from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.formats.errors import FormatError, LimitError, UnsupportedError
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.text import printable
from wadpipe.model import rules
from wadpipe.model.rules import Rule
from wadpipe.model.wording import listed

Level = Literal["error", "warning", "note"]
_SPOTS_SHOWN = 4


class Origin(Struct, frozen=True, gc=False):
    """Where a resource came from: the file to edit, and the line or lump inside it."""

    file: str
    line: int = 0
    lump: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place} ({self.lump})" if self.lump else place

    def of_lump(self, lump: str) -> Self:
        """This place, with the lump that it becomes."""
        return self if self.lump else structs.replace(self, lump=lump)

    def naming(self, lump: str) -> str:
        return str(self.of_lump(lump))


class Spot(Struct, frozen=True, gc=False, omit_defaults=True):
    """Where a record lies on its map, in the units that a map editor shows."""

    map: str
    record: str  # "thing", "linedef", "sidedef" or "sector"
    number: int
    x: int
    y: int
    label: str = ""  # the value at fault there, where a finding's places can differ in it

    def __str__(self) -> str:
        return f"{self.record} {self.number} ({self.x}, {self.y})"


class MapOrigin(Origin, frozen=True, gc=False):
    """A map's origin, with the points on it that a finding is about."""

    spots: tuple[Spot, ...] = ()


class Remedy(Struct, frozen=True, gc=False):
    """One way to mend a fault."""

    text: str  # as an order
    option: str = ""  # the recipe's key that it sets, if any
    value: str = ""


Fix = str | Remedy | tuple[str | Remedy, ...]  # alternatives, the best first


def setting(option: str, value: object, purpose: str = "") -> Remedy:
    return Remedy(f"set `{option}: {value}` {purpose}".rstrip(), option, str(value))


class Diagnostic(Struct, frozen=True, gc=False):
    PUBLIC = ("rule", "what", "where", "why", "fix", "level")
    OPTIONAL = ("spots",)  # in --json only where there are some
    rule: str
    what: str  # the fact, with the offending value
    where: str  # empty until a caller that knows the file fills it in
    why: str
    fix: str  # one thing to do, as an order
    level: Level = "warning"
    # What the words say, for wadpipe's own code. These are left out of comparisons.
    place: Origin | None = None
    remedies: tuple[Remedy, ...] = ()
    subjects: tuple[str, ...] = ()  # the names of the textures, flats or lumps at fault
    spots: tuple[Spot, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.level}[{self.rule}]"

    def __str__(self) -> str:
        lines = (
            f"{self.label}: {self.what}",
            f"  --> {self.where}",
            *([f"  at: {listed(self.spots, _SPOTS_SHOWN)}"] if self.spots else []),
            f"  note: {self.why}",
            f"  help: {self.fix}",
        )
        return "\n".join(map(printable, lines))

    def __eq__(self, other: object) -> bool:
        return _public(self) == _public(other) if isinstance(other, Diagnostic) else NotImplemented

    __ne__ = object.__ne__

    def __hash__(self) -> int:
        return hash(_public(self))

    def at(self, where: str | Origin) -> Self:
        if self.where:
            return self
        if isinstance(where, MapOrigin):
            plain = Origin(where.file, where.line, where.lump)
            return structs.replace(self.at(plain), spots=where.spots)
        place = where if isinstance(where, Origin) else None
        return structs.replace(self, where=str(where), place=place)

    def with_fix(self, fix: Fix) -> Self:
        ways = fix if isinstance(fix, tuple) else (fix,)
        remedies = tuple(Remedy(way) if isinstance(way, str) else way for way in ways)
        return structs.replace(self, fix=", or ".join(x.text for x in remedies), remedies=remedies)

    def sets(self, option: str) -> bool:
        """Whether one of its remedies is to set that option."""
        return any(each.option == option for each in self.remedies)


_public = attrgetter(*Diagnostic.PUBLIC)


def finding(
    level: Level,
    rule: Rule,
    what: str,
    where: str | Origin = "",
    *,
    why: str,
    fix: Fix,
    subjects: Iterable[str] = (),
) -> Diagnostic:
    found = Diagnostic(rule.name, what, "", why, "", level, subjects=tuple(subjects))
    return found.at(where).with_fix(fix)


error = partial(finding, "error")
warning = partial(finding, "warning")
note = partial(finding, "note")


def unreadable(
    subject: str, cause: FormatError, where: str | Origin = "", *, fix: Fix
) -> Diagnostic:
    """The error for bytes that a decoder refused. `subject` is "this WAD", "TEXTURE1"..."""
    what = f"cannot read {subject}: {cause}"
    if isinstance(cause, LimitError):
        why = "input this large is far beyond real use, and could exhaust the computer's memory"
        return error(rules.TOO_LARGE, what, where, why=why, fix="make it smaller, or split it up")
    if isinstance(cause, UnsupportedError):
        return error(rules.BAD_FILE, what, where, why=cause.why, fix=cause.fix)
    why = "it is damaged, cut short, or not the kind of data that its name says"
    return error(rules.BAD_FILE, what, where, why=why, fix=fix)


def kept_ignores(subject: str, option: str) -> Diagnostic:
    """The warning for an option that only a conversion obeys. `subject` is "an image"..."""
    what = f"`{option}` does nothing to {subject} with `format: keep`"
    why, fix = "the file goes into the WAD as it is", f"remove `{option}`, or set `format: doom`"
    return warning(rules.UNUSED_OPTION, what, why=why, fix=fix)


def cut_name(written: str, where: Origin) -> Diagnostic:
    return warning(
        rules.CUT_NAME,
        f"{written[:60]} becomes {upper_name(written[:NAME_LENGTH])}",
        where,
        why=f"as in DeuTex, only {NAME_LENGTH} characters count, so two names could become one",
        fix="shorten the name",
    )


def softened(found: Diagnostic) -> Diagnostic:
    """The same finding, as no more than a warning."""
    return structs.replace(found, level="warning") if found.level == "error" else found


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(each.level == "error" for each in diagnostics)


def gives_up(problems: list[Diagnostic], where: str) -> bool:
    """Whether there are too many errors for more to be of use. If so, it adds a note of that."""
    if len(problems) < MAX_MISTAKES or sum(x.level == "error" for x in problems) < MAX_MISTAKES:
        return False
    what, why = f"stopped looking after {MAX_MISTAKES:,} errors", "there may be more"
    if all(each.rule != rules.MANY_ERRORS.name for each in problems):
        problems.append(
            note(rules.MANY_ERRORS, what, where, why=why, fix="mend these, and run again")
        )
    return True


class WadpipeError(Exception):
    """A job that could not be done. `diagnostics` holds every finding, warnings included."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(str(each) for each in self.diagnostics if each.level == "error")
