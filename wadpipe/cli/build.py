from typing import Any

import click

from wadpipe.cli.options import PATH, recipe_overrides
from wadpipe.cli.output import json_option, say_json, show
from wadpipe.cli.progress import progress_bar
from wadpipe.cli.reporting import Detail, attempt, chosen_detail, detail_options, present
from wadpipe.cli.reporting import as_json as outcome_as_json
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.batch import builders_for
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import make_flags


@click.command("build")
@click.argument("recipes", nargs=-1, type=PATH, metavar="[RECIPE]...")
@click.option("-o", "--output", type=PATH, help="The WAD or PK3 to write.")
@recipe_overrides
@click.option(
    "--resources",
    is_flag=True,
    help="Write NAME-resources.wad, for a map editor: no maps or songs.",
)
@click.option("--watch", is_flag=True, help="Build again whenever a file changes.")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@detail_options
@json_option
def command(
    recipes: tuple[str, ...],
    output: str | None,
    watch: bool,
    jobs: int | None,
    no_cache: bool,
    quiet: bool,
    verbose: bool,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Build a recipe, a wadinfo.txt or a folder into a WAD or PK3.

    With no RECIPE, build this folder.
    """
    if output and len(recipes) > 1:
        raise click.UsageError("-o names one file, so it takes one recipe")
    detail = chosen_detail(quiet, verbose)
    flags = make_flags(output, overrides)
    builders = builders_for(recipes or ["."], flags, jobs, cache=not no_cache)
    if watch:
        _watch(builders, as_json, detail)
        return
    # One document on stdout, however many recipes there are.
    as_list = as_json and len(builders) > 1
    outcomes = []
    for builder in builders:
        outcomes.append(outcome := run(builder))
        if as_list:
            show(outcome.diagnostics)
        else:
            present(outcome, json=as_json, detail=detail)
    if as_list:
        say_json([outcome_as_json(each) for each in outcomes])
    if any(isinstance(each, WadpipeError) for each in outcomes):
        raise click.exceptions.Exit(1)


def run(builder: Builder) -> BuildResult | WadpipeError:
    with progress_bar("converting") as progress:
        return attempt(lambda: builder.run(progress))


def _watch(builders: list[Builder], as_json: bool, detail: Detail) -> None:
    from wadpipe.pipeline.build.watching import watch

    for outcome in watch(builders, run):
        present(outcome, json=as_json, detail=detail)
        click.echo("watching for changes; Ctrl-C stops", err=True)
