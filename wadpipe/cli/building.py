"""The commands that run a build."""

import subprocess
from typing import Any

import click

from wadpipe.cli.options import PATH, iwad_option, output_option, recipe_overrides
from wadpipe.cli.output import json_option, say, say_json, show
from wadpipe.cli.progress import progress_bar
from wadpipe.cli.reporting import as_json as outcome_as_json
from wadpipe.cli.reporting import attempt, present
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.batch import builders_for
from wadpipe.pipeline.build.builder import Builder, merge
from wadpipe.pipeline.build.flags import Flags, make_flags


@click.command("build")
@click.argument("recipes", nargs=-1, type=PATH, metavar="[RECIPE]...")
@click.option("-o", "--output", type=PATH, help="The WAD to write.")
@recipe_overrides
@click.option("--watch", is_flag=True, help="Build again whenever a file changes.")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@json_option
def build_command(
    recipes: tuple[str, ...],
    output: str | None,
    watch: bool,
    jobs: int | None,
    no_cache: bool,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Build a recipe, a wadinfo.txt or a folder into a WAD.

    With no RECIPE, build this folder.
    """
    if output and len(recipes) > 1:
        raise click.UsageError("-o names one file, so it takes one recipe")
    flags = make_flags(output, overrides)
    builders = builders_for(recipes or ["."], flags, jobs, cache=not no_cache)
    if watch:
        _watch(builders, as_json)
        return
    # One document on stdout, however many recipes there are.
    as_list = as_json and len(builders) > 1
    outcomes = []
    for builder in builders:
        outcomes.append(outcome := run(builder))
        if as_list:
            show(outcome.diagnostics)
        else:
            present(outcome, json=as_json)
    if as_list:
        say_json([outcome_as_json(each) for each in outcomes])
    if any(isinstance(each, WadpipeError) for each in outcomes):
        raise click.exceptions.Exit(1)


def run(builder: Builder) -> BuildResult | WadpipeError:
    with progress_bar("converting") as progress:
        return attempt(lambda: builder.run(progress))


def _watch(builders: list[Builder], as_json: bool) -> None:
    from wadpipe.pipeline.build.watching import watch

    for outcome in watch(builders, run):
        present(outcome, json=as_json)
        click.echo("watching for changes; Ctrl-C stops", err=True)


@click.command("play")
@click.argument("recipe", default=".", type=PATH)
@click.option("--engine", metavar="PROGRAM", help="The engine to start.  [default: one on PATH]")
@click.option("--map", "slot", metavar="SLOT", help="Such as MAP07.  [default: the mod's first]")
def play_command(recipe: str, engine: str | None, slot: str | None) -> None:
    """Build a recipe, and start an engine on the result."""
    from wadpipe.pipeline.play import play_command

    outcome = run(Builder(recipe, Flags()))
    if isinstance(outcome, WadpipeError):
        raise outcome
    present(outcome)
    slot = slot and (f"MAP{slot:0>2}" if slot.isdigit() else slot.upper())
    words = play_command(outcome, recipe, engine, slot)
    say(subprocess.list2cmdline(words))
    try:
        status = subprocess.run(words, check=False).returncode
        what = f"the engine stopped with status {status}" if status else ""
    except OSError as cause:
        what = f"cannot start the engine: {cause.strerror}"
    if what:
        why, fix = (
            "its own message, if any, is above",
            "run `wadpipe check`, or try another --engine",
        )
        raise WadpipeError(error("engine-failed", what, words[0], why=why, fix=fix))


@click.command("merge")
@click.argument("wads", nargs=-1, required=True, type=PATH, metavar="WAD...")
@output_option("The WAD to write.")
@recipe_overrides
@json_option
def merge_command(wads: tuple[str, ...], output: str, as_json: bool, **overrides: Any) -> None:
    """Merge WADs, PK3s and ZIPs into one WAD.

    With --iwad, the result holds that game's sprites and flats where it must, so that DOS Doom
    loads it with plain -file.
    """
    outcome = attempt(lambda: merge(wads, output, jobs=None, **overrides))
    present(outcome, json=as_json)
    if isinstance(outcome, WadpipeError):
        raise click.exceptions.Exit(1)


@click.command("release")
@click.argument("recipe", type=PATH)
@output_option("Where the zip goes.", metavar="DIR")
@iwad_option
def release_command(recipe: str, output: str, iwad: str | None) -> None:
    """Make a zip to hand out: the WAD, its text file and a manifest."""
    from wadpipe.pipeline.release.package import release

    with progress_bar("converting") as progress:
        made = release(recipe, output, iwad=iwad, jobs=None, progress=progress)
    show(made.diagnostics)
    say(f"wrote {made.output} ({', '.join(made.files)} and its manifest)")


@click.command("verify")
@click.argument("archive", type=PATH, metavar="ZIP")
@click.argument("recipe", type=PATH)
@iwad_option
def verify_command(archive: str, recipe: str, iwad: str | None) -> None:
    """Rebuild a release without the cache, and compare."""
    from wadpipe.pipeline.release.verify import verify

    with progress_bar("converting") as progress:
        verdict = verify(archive, recipe, iwad=iwad, jobs=None, progress=progress)
    for line in [*verdict.differences, *verdict.causes]:
        say(line)
    if not verdict.same:
        say(f"{archive} is not what {recipe} builds")
        raise click.exceptions.Exit(1)
    say(f"verified: {recipe} builds the contents of {archive}")
