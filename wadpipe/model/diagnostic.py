"""What went wrong, where, why it matters, and what to do about it."""

from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct, structs

from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.text import printable

Level = Literal["error", "warning", "note"]


class Origin(Struct, frozen=True, gc=False):
    """Where a resource came from: the file to edit, and the line or lump inside it."""

    file: str
    line: int = 0
    lump: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place} ({self.lump})" if self.lump else place

    def naming(self, lump: str) -> str:
        """This place, with the lump that it becomes."""
        return str(self) if self.lump else f"{self} ({lump})"


class Diagnostic(Struct, frozen=True, gc=False):
    rule: str
    what: str  # the fact, with the offending value
    where: str  # empty until a caller that knows the file fills it in
    why: str
    fix: str  # one thing to do, as an order
    level: Level = "warning"

    def __str__(self) -> str:
        lines = (
            f"{self.level}[{self.rule}]: {self.what}",
            f"  --> {self.where}",
            f"  note: {self.why}",
            f"  help: {self.fix}",
        )
        return "\n".join(map(printable, lines))

    def at(self, where: str | Origin) -> Self:
        return self if self.where else structs.replace(self, where=str(where))


def error(rule: str, what: str, where: str | Origin = "", *, why: str, fix: str) -> Diagnostic:
    return Diagnostic(rule, what, str(where), why, fix, "error")


def warning(rule: str, what: str, where: str | Origin = "", *, why: str, fix: str) -> Diagnostic:
    return Diagnostic(rule, what, str(where), why, fix, "warning")


def note(rule: str, what: str, where: str | Origin = "", *, why: str, fix: str) -> Diagnostic:
    return Diagnostic(rule, what, str(where), why, fix, "note")


def unreadable(
    subject: str, cause: FormatError, where: str | Origin = "", *, fix: str
) -> Diagnostic:
    """The error for bytes that a decoder refused. `subject` is "this WAD", "TEXTURE1"..."""
    what = f"cannot read {subject}: {cause}"
    if isinstance(cause, LimitError):
        why = "input this large is far beyond real use, and could exhaust the computer's memory"
        return error("too-large", what, where, why=why, fix="make it smaller, or split it up")
    why = "it is damaged, cut short, or not the kind of data that its name says"
    return error("bad-file", what, where, why=why, fix=fix)


def kept_ignores(subject: str, option: str) -> Diagnostic:
    """The warning for an option that only a conversion obeys. `subject` is "an image"..."""
    what = f"`{option}` does nothing to {subject} with `format: keep`"
    why, fix = "the file goes into the WAD as it is", f"remove `{option}`, or set `format: doom`"
    return warning("unused-option", what, why=why, fix=fix)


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
    if all(each.rule != "many-errors" for each in problems):
        problems.append(note("many-errors", what, where, why=why, fix="mend these, and run again"))
    return True


class WadpipeError(Exception):
    """A job that could not be done. `diagnostics` holds every finding, warnings included."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(str(each) for each in self.diagnostics if each.level == "error")
