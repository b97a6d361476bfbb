"""A build's result, as text or JSON."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

import click
from msgspec import structs

from wadpipe.cli.output import json_rows, say, say_json, show
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.text import printable
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.report import BuildResult, Explained, Placed, Renamed
from wadpipe.model.wording import count, some

F = TypeVar("F", bound=Callable[..., Any])
Detail = Literal["quiet", "usual", "verbose"]
_NAMES_SHOWN = 12
_WIDEST_NAME = 40  # a longer one pushes only its own line along


def detail_options(command: F) -> F:
    verbose = "Name all that happened to each entry of `levels`; for test, list every run."
    command = click.option("-v", "--verbose", is_flag=True, help=verbose)(command)
    quiet = "Print only warnings and errors."
    return click.option("-q", "--quiet", is_flag=True, help=quiet)(command)


def chosen_detail(quiet: bool, verbose: bool) -> Detail:
    if quiet and verbose:
        raise click.UsageError("give --quiet or --verbose, not both")
    return "quiet" if quiet else "verbose" if verbose else "usual"


def attempt(job: Callable[[], BuildResult]) -> BuildResult | WadpipeError:
    try:
        return job()
    except WadpipeError as failure:
        return failure


def as_json(outcome: BuildResult | WadpipeError) -> dict[str, object]:
    if isinstance(outcome, WadpipeError):
        return {"ok": False, "diagnostics": json_rows(outcome.diagnostics)}
    return {
        "ok": True,
        "output": outcome.output,
        "lumps": outcome.lumps,
        "size": outcome.size,
        "up_to_date": outcome.up_to_date,
        "iwad_lumps": outcome.iwad_lumps,
        "diagnostics": json_rows(outcome.diagnostics),
        **{name: json_rows(rows) for name, rows in structs.asdict(outcome.report).items()},
    }


def present(
    outcome: BuildResult | WadpipeError, *, json: bool = False, detail: Detail = "usual"
) -> None:
    found = [x for x in outcome.diagnostics if detail != "quiet" or x.level != "note"]
    if json or isinstance(outcome, WadpipeError):
        show(found)
        if json:
            say_json(as_json(outcome))
        return
    is_told = detail == "verbose" or (detail == "usual" and not outcome.up_to_date)
    if is_told:
        for line in _by_entry(outcome):
            say(line)
    show(found)
    if is_told:
        for line in _story(outcome if detail == "verbose" else _without_entries(outcome)):
            say(line)
    if outcome.iwad and outcome.iwad_lumps:
        art = f"{count(outcome.iwad_lumps, 'lump')} of {os.path.basename(outcome.iwad)}"
        line = f"it holds the game's own art ({art}); to hand it out, use `wadpipe release`"
        click.echo(printable(line), err=detail == "quiet")
    if detail != "quiet":
        verb = "up to date:" if outcome.up_to_date else "wrote"
        noun = "file" if is_pk3(outcome.output) else "lump"
        size = f"{count(outcome.lumps, noun)}, {count(outcome.size, 'byte')}"
        say(f"{verb} {outcome.output} ({size})")


def _by_entry(result: BuildResult) -> Iterator[str]:
    """One line for each WAD that `levels` names."""
    report = result.report
    rows = []
    for name, entries in grouped((each.name, each) for each in result.entries).items():
        files = {file for each in entries for file in each.files}
        kinds = Counter(x.kind for x in report.resources if x.place.file in files)
        places = tuple(f"{file} (" for file in files)
        warned = (x for x in set(result.diagnostics) if x.level == "warning")
        warnings = sum(f"{x.where} (".startswith(places) for x in warned)
        numbers = {kind: number for kind, number in kinds.items() if kind != "maps"}
        numbers["renamed"] = sum(x.source == name and x.kind != "maps" for x in report.renamed)
        numbers["dropped"] = sum(x.place.file in files for x in report.dropped)
        facts = [f"{what} {number:,}" for what, number in numbers.items() if number]
        facts += [count(warnings, "warning")] if warnings else []
        rows.append((" ".join(x.slot for x in entries), name, ", ".join(facts) or "only the map"))
    width = min(max((len(name) for _, name, _ in rows), default=0), _WIDEST_NAME)
    for slots, name, facts_told in rows:
        yield f"{slots}  {name:{width}}  {facts_told}"
    if rows:
        yield "--verbose names what each entry brought, and what was renamed or dropped"


def _without_entries(result: BuildResult) -> BuildResult:
    """All that their lines have not summed up."""
    files = {file for each in result.entries for file in each.files}
    report = structs.replace(
        result.report,
        renamed=[row for row in result.report.renamed if row.source not in files],
        dropped=[row for row in result.report.dropped if row.place.file not in files],
    )
    wads = Counter(result.wads) - Counter(each.name for each in result.entries)
    return structs.replace(result, report=report, wads=tuple(wads))


def _story(result: BuildResult) -> Iterator[str]:
    """What merging did. A plain build of a folder has nothing to tell."""
    report = result.report
    by_file: dict[str, list[Placed]] = {}
    for row in report.resources if result.wads else ():
        by_file.setdefault(row.place.file, []).append(row)
    for file in dict.fromkeys(result.wads):
        parts = (part for part in by_file if f"{part}/".startswith(f"{file}/"))  # of an archive
        rows = [row for part in parts for row in by_file[part]]
        kinds = Counter(row.kind for row in rows)
        counts = ", ".join(f"{kind} {number:,}" for kind, number in kinds.items())
        yield f"from {file}: {counts or 'nothing'}"
        overridden: dict[str, list[str]] = {}
        for row in rows:
            for loser in row.beaten:
                overridden.setdefault(loser.file, []).append(row.name)
        yield from (f"  overrides {loser}: {_some(names)}" for loser, names in overridden.items())
    yield from _renames(report.renamed)
    yield from _grouped("dropped", report.dropped)
    yield from _grouped("borrowed", report.borrowed)
    repairs = grouped((f"{row.rule}, {row.action}", row.name) for row in report.repaired)
    for action, names in repairs.items():
        yield f"repaired {action}: {_some(names)}"
    for method, saved in grouped((row.method, row.size) for row in report.compressed).items():
        yield f"{method}: {count(sum(saved), 'byte')} saved in {count(len(saved), 'lump')}"
    if report.kept:
        yield f"pruning kept {len(report.kept):,}; --json says why each stayed"


def _renames(rows: Iterable[Renamed]) -> Iterator[str]:
    """A monster's frames share a line, as they would bury the warnings at each save."""
    groups = grouped(
        ((row.kind, row.old[:4] if row.kind == "sprites" else at, row.source, row.reason), row)
        for at, row in enumerate(rows)
    )
    for first, *others in groups.values():
        more = f", and {len(others):,} more like it (see --json)," if others else ""
        what = f"{first.kind}/{first.old} to {first.new}{more}"
        yield f"renamed {what} in {first.source}: {first.reason}"


def _grouped(verb: str, rows: Iterable[Explained]) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        reason = f"{row.why} {row.rival.file}" if row.rival else row.why
        groups.setdefault((row.place.file, reason), []).append(row.name)
    for (file, reason), names in groups.items():
        yield f"{verb} from {file}, {reason}: {_some(names)}"


def _some(names: list[str]) -> str:
    return some(names, " ", _NAMES_SHOWN) + (" (see --json)" if len(names) > _NAMES_SHOWN else "")
