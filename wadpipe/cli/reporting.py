"""A build's result, as text or JSON."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from msgspec import structs

from wadpipe.cli.output import json_rows, say, say_json, show
from wadpipe.formats.pk3 import is_pk3
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.report import BuildResult, Explained, Placed
from wadpipe.model.wording import count, some

_NAMES_SHOWN = 12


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


def present(outcome: BuildResult | WadpipeError, *, json: bool = False) -> None:
    show(outcome.diagnostics)
    if json:
        say_json(as_json(outcome))
    elif isinstance(outcome, BuildResult):
        if not outcome.up_to_date:
            for line in _story(outcome):
                say(line)
        if outcome.iwad and outcome.iwad_lumps:
            art = f"{count(outcome.iwad_lumps, 'lump')} of {os.path.basename(outcome.iwad)}"
            say(f"it holds the game's own art ({art}); to hand it out, use `wadpipe release`")
        verb = "up to date:" if outcome.up_to_date else "wrote"
        noun = "file" if is_pk3(outcome.output) else "lump"
        size = f"{count(outcome.lumps, noun)}, {count(outcome.size, 'byte')}"
        say(f"{verb} {outcome.output} ({size})")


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
    for change in report.renamed:
        what = f"{change.kind}/{change.old} to {change.new}"
        yield f"renamed {what} in {change.source}: {change.reason}"
    yield from _grouped("dropped", report.dropped)
    yield from _grouped("borrowed", report.borrowed)
    repairs = grouped((f"{row.rule}, {row.action}", row.name) for row in report.repaired)
    for action, names in repairs.items():
        yield f"repaired {action}: {_some(names)}"
    for method, saved in grouped((row.method, row.size) for row in report.compressed).items():
        yield f"{method}: {count(sum(saved), 'byte')} saved in {count(len(saved), 'lump')}"
    if report.kept:
        yield f"pruning kept {len(report.kept):,}; --json says why each stayed"


def _grouped(verb: str, rows: Iterable[Explained]) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        reason = f"{row.why} {row.rival.file}" if row.rival else row.why
        groups.setdefault((row.place.file, reason), []).append(row.name)
    for (file, reason), names in groups.items():
        yield f"{verb} from {file}, {reason}: {_some(names)}"


def _some(names: list[str]) -> str:
    return some(names, " ", _NAMES_SHOWN) + (" (see --json)" if len(names) > _NAMES_SHOWN else "")
