from typing import Any

import click

from wadpipe.cli.options import PATH, output_option, recipe_overrides
from wadpipe.cli.output import json_option
from wadpipe.cli.reporting import attempt, chosen_detail, detail_options, present
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.pipeline.build.builder import merge


@click.command("merge")
@click.argument("wads", nargs=-1, required=True, type=PATH, metavar="WAD...")
@output_option("The WAD or PK3 to write.")
@recipe_overrides
@detail_options
@json_option
def command(
    wads: tuple[str, ...], output: str, quiet: bool, verbose: bool, as_json: bool, **overrides: Any
) -> None:
    """Merge WADs, PK3s and ZIPs into one WAD or PK3.

    With --iwad, the result holds that game's sprites and flats where it must, so that DOS Doom
    loads it with plain -file.
    """
    detail = chosen_detail(quiet, verbose)
    outcome = attempt(lambda: merge(wads, output, jobs=None, **overrides))
    present(outcome, json=as_json, detail=detail)
    if isinstance(outcome, WadpipeError):
        raise click.exceptions.Exit(1)


# Too long for --help, so only the reference prints it.
DETAILS = """
This is a build whose recipe has a [`wad` source](recipe.md#wad) for each file, so later files go on
top of earlier ones. No input is ever changed. The report says where each thing came from, what it
overrode, and what was renamed or dropped. `--json` prints it [as for `build`](#the-report-in-json).
"""
