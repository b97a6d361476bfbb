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
    help="An engine to run. It may be repeated.  [default: the target's that are on PATH]",
)
@click.option(
    "--demo",
    "demos",
    multiple=True,
    metavar="PATH",
    help="A demo, a folder or a glob. It may be repeated.  [default: the recipe's `demos`]",
)
@click.option(
    "--shots",
    type=PATH,
    metavar="DIR",
    help="Save each map's first view there, as MAP01.png and so on, from the first engine.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"Fail a run after this long, plus a demo's own length.  [default: {TIME_LIMIT:g}]",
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


# Too long for --help, so only the reference prints it.
DETAILS = """
Each map is loaded on Ultra-Violence, and the player turns right round at the start. A map of Doom's
that is only for deathmatch is loaded in that mode. To record a demo, run `wadpipe play --map MAP01
-- -record demos/map01`. A WAD or a PK3 is tested as it is, with `NAME.deh` if that lies beside it
and it has no DEHACKED lump. A release's zip is unpacked first, as a player would. It is taken to be
for `vanilla`, unless its COMPLVL lump or `--engine` says otherwise.

### The engines

Every engine of the mod's target that is on PATH is run. If there is none, those of the next target
are, and finding none at all is a failure. An engine is known by its file's name, and any other
program is refused.

- `vanilla` runs Chocolate Doom, Heretic and Hexen, and `limit-removing` their Crispy forks. They
  play the game's own demos, from Doom 1.2 and 1.666 on, with `-longtics` and co-op.
- `boom` runs dsda-doom and Woof, and their forks Nyan, Nugget and Cherry Doom. They also play
  Boom's, MBF's and MBF21's demos. PrBoom's and dsda-doom's own formats need dsda-doom, which also
  plays Heretic and Hexen if you name it with `--engine`.
- `zdoom` runs UZDoom, GZDoom, LZDoom, Zandronum and ZDoom. These cannot load a map without a
  window, so they are only started, which compiles ZScript and DECORATE and reads the other scripts.
  They play no demos. Strife is tested only by them.

Maps are loaded under the recipe's `complevel`, and a demo is played under the one that it was
recorded with. If one engine has no slot for a map, or cannot play a demo's format, the others try
it and a note says so. If none can, it fails.

Each run has a temporary folder with settings of its own, and loads nothing from your autoload
folders. The engines end when wadpipe does, however it is stopped. On Windows, dsda-doom and Woof
may still write their translucency tables beside the program. On macOS, GZDoom and UZDoom show their
start-up window, and wait in it after an error until the time limit.

### What a pass means

- The engine started, loaded the map, drew every direction from the start, and reported that it
  played to the end. Demos are played without drawing, and nothing is played with sound.
- dsda-doom and Woof forgive much, such as an unknown texture. A mod for `vanilla` needs Chocolate
  Doom as its judge.
- A demo of several maps must leave the first. It fails too if the player is still being steered for
  over 30 seconds after the last exit, because it has then lost step in a later map.
- Chocolate Heretic, and Chocolate and Crispy Hexen, end a demo at its first exit or when the player
  restarts after dying. They judge no more than its first map.

### The runs in JSON

`--json` prints `ok`, `runs` and [`diagnostics`](#diagnostics-in-json). A run has `engine`, `map`,
`demo`, `ok` and `why`. For a demo, `tics` is its length, and `exits` has the `map` and the
`seconds` of each exit that it took. `demo` and `tics` are null for a map that was only loaded, and
`map` is null when there was none to load.
"""
