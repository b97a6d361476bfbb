"""`wadpipe test`: build, and ask the engines."""

import signal
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from wadpipe.cli.build import run
from wadpipe.cli.options import PATH, iwad_option
from wadpipe.cli.output import json_option, json_rows, say, say_json, show
from wadpipe.cli.progress import progress_bar
from wadpipe.cli.reporting import Detail, chosen_detail, detail_options, present
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.wording import count
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import CHOICES, Flags
from wadpipe.pipeline.testing.job import TIME_LIMIT, is_finished, try_mod

if TYPE_CHECKING:
    from wadpipe.pipeline.testing.runs import Run


@click.command("test")
@click.argument("paths", nargs=-1, type=PATH, metavar="[RECIPE or WAD]")
@iwad_option
@click.option(
    "--target",
    type=click.Choice(CHOICES["target"], case_sensitive=False),
    help="Whose engines to run.  [default: the recipe's; vanilla for a WAD]",
)
@click.option(
    "--engine",
    "engines",
    multiple=True,
    metavar="PROGRAM",
    help="An engine to run.  [default: the target's that are on PATH]",
)
@click.option(
    "--demo",
    "demos",
    multiple=True,
    metavar="PATH",
    help="A demo, a folder or a glob.  [default: the recipe's `demos`]",
)
@click.option("--shots", type=PATH, metavar="DIR", help="Save each map's first view there.")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"For each run, besides a demo's own length.  [default: {TIME_LIMIT:g}]",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
)
@detail_options
@json_option
def command(
    paths: tuple[str, ...],
    iwad: str | None,
    target: str | None,
    engines: tuple[str, ...],
    demos: tuple[str, ...],
    shots: str | None,
    time_limit: float,
    jobs: int | None,
    quiet: bool,
    verbose: bool,
    as_json: bool,
) -> None:
    """Load every map in the real engines, and play demos, with no window.

    A recipe is built first. Each demo must leave its map by an exit.
    """
    detail = chosen_detail(quiet, verbose)
    # A shell turns `--demo *.lmp` into one demo and many arguments.
    demos += tuple(x for x in paths if x.lower().endswith(".lmp"))
    path, *others = [x for x in paths if x not in demos] or ["."]
    if others:
        raise click.UsageError(f"it takes one recipe or WAD, not also {others[0]}; quote a glob")
    build = None
    try:
        if not is_finished(path):
            outcome = run(Builder(path, Flags(iwad=iwad, target=target), jobs))
            if isinstance(outcome, WadpipeError):
                raise outcome
            build = outcome
            if as_json:
                show(build.diagnostics)
            else:
                present(build, detail=detail)
        # As an exception, it lets the temporary folders be removed.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        with progress_bar("testing") as progress:
            result = try_mod(
                path,
                build,
                iwad=iwad,
                target=target,
                engines=engines,
                demos=demos or None,
                shots=shots,
                time_limit=time_limit,
                jobs=jobs,
                progress=progress,
            )
    except WadpipeError as failure:
        if not as_json:
            raise
        show(failure.diagnostics)
        say_json({"ok": False, "runs": [], "diagnostics": json_rows(failure.diagnostics)})
        raise click.exceptions.Exit(1) from None
    show(x for x in result.diagnostics if not quiet or x.level != "note")
    if as_json:
        found = [*(build.diagnostics if build else ()), *result.diagnostics]
        rows = json_rows(result.runs)
        for row, each in zip(rows, result.runs, strict=True):
            row["exits"] = [x._asdict() for x in each.exits]
        say_json({"ok": result.ok, "runs": rows, "diagnostics": json_rows(found)})
    else:
        for line in _summary(result.runs, detail):
            say(line)
        if result.shots and not quiet:
            say(f"wrote {count(len(result.shots), 'shot')} in {shots}")
    if not result.ok:
        raise click.exceptions.Exit(1)


def _summary(runs: Sequence["Run"], detail: Detail) -> Iterator[str]:
    for engine, own in grouped((x.engine, x) for x in runs).items():
        maps = [x.ok for x in own if x.map and not x.demo]
        demos = [x.ok for x in own if x.demo]
        parts = [x.why if x.ok else "it fails" for x in own if not x.map and not x.demo]
        if maps:
            parts.append(f"{sum(maps):,} of {count(len(maps), 'map')} loaded")
        if demos:
            parts.append(f"{sum(demos):,} of {count(len(demos), 'demo')} finished")
        if detail != "quiet" or not all(x.ok for x in own):
            yield f"{engine}: {', '.join(parts)}"
        for each in own:
            name = each.demo or each.map
            if name and not each.ok:
                yield f"  failed: {name}"
            elif name and detail == "verbose":
                yield f"  {name}: {each.why}"
