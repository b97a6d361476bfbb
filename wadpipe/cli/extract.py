"""`wadpipe extract`."""

import click

from wadpipe.cli.options import iwad_option
from wadpipe.cli.output import plural, say, show


@click.command("extract")
@click.argument("wad", type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(readable=False),
    help="The folder to fill. It must be new or empty.",
)
@iwad_option
def command(wad: str, output: str, iwad: str | None) -> None:
    """Unpack a WAD into editable files, with a recipe that rebuilds it."""
    from wadpipe.pipeline.extract.job import extract

    done = extract(wad, output, iwad=iwad, jobs=None)
    show(done.diagnostics)
    say(f"extracted {plural(len(done.files), 'file')}; the recipe is {done.recipe}")
