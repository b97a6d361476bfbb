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
    help="Write NAME-resources.wad, for a map editor: no maps or songs, and nothing pruned.",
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


# Too long for --help, so only the reference prints it.
DETAILS = """
When the WAD holds the game's own art to [complete a range](recipe.md#ranges), the build says so.
That WAD is for your own use, and [`release`](#release) makes the one to hand out.

`--watch` builds again whenever an input changes or appears, and carries on after errors. It also
looks once a second, for drives that send no events and for an output that was locked or deleted.

Of several recipes, two that have the same output are both refused. So is one that would overwrite a
file that another reads, unless that file is what it last built, or a WAD that a later recipe reads.
To build one recipe's WAD into another, name that recipe first.

### The report in JSON

`--json` prints one object, or a list of them for several recipes. Under `--watch`, one follows
another.

- `ok` says whether the mod was built. If it was not, only `diagnostics` follows.
- `output`, `lumps` and `size` are the file, its count of lumps and its bytes.
- `iwad_lumps` is how many of those lumps are the IWAD's, there to complete a range.
- `up_to_date` is true if nothing had changed, so that nothing was written.
- `diagnostics` lists [the messages](#diagnostics-in-json).
- `resources` lists what the mod holds. Each has `kind`, `name`, `origin` and `overrides`, which is
  the origins of what it replaced.
- `renamed` has `kind`, `old`, `new`, `source` and `reason` for each new name.
- `repaired` has `kind`, `name`, `origin`, `rule` and `action` for each thing that was mended.
- `compressed` has `kind`, `name`, `origin`, `method` and `size`, the bytes saved in each lump.
- `dropped`, `kept` and `borrowed` list what was left out, what pruning spared, and what a partial
  range took from the IWAD. Each has `kind`, `name`, `origin` and `reason`.

### The cache

wadpipe keeps what it has converted, so that the next build is quick. The cache lives in `.wadpipe`
beside the recipe, or in `WADPIPE_CACHE_DIR`, and keeps itself out of git. It holds data, never
code. You can delete it at any time, as a missing, damaged or read-only cache costs only time.

- A conversion is reused when the file's content, its options, the palette and the versions of
  wadpipe, Python and the libraries are all the same. One that failed is tried again.
- A build does nothing when every file, folder listing and missing file that the last one saw is the
  same, and so is the output. It repeats that build's warnings.
- A file is taken as unchanged, unread, only if its size, modification time, change time and inode
  all are. On Windows that takes a local NTFS drive. On a FAT or exFAT stick or a network drive,
  every input is read at each build, and each second under `--watch`. Windows may not record an edit
  until the editor has closed the file.
- A recipe's cache is at most 2 MiB more than its last build needs, plus what failed builds have
  converted since. In a shared folder, other recipes' oldest files go once they pass 1 GiB or 96
  files.
"""
