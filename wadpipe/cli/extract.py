"""`wadpipe extract`."""

import click

from wadpipe.cli.options import PATH, iwad_option, output_option
from wadpipe.cli.output import say, show
from wadpipe.model.wording import count


@click.command("extract")
@click.argument("wad", type=PATH)
@output_option("The folder to fill. It must be new or empty.", metavar="DIR")
@iwad_option
def command(wad: str, output: str, iwad: str | None) -> None:
    """Unpack a WAD or PK3 into editable files, with a recipe."""
    from wadpipe.pipeline.extract.job import extract

    done = extract(wad, output, iwad=iwad, jobs=None)
    show(done.diagnostics)
    say(f"extracted {count(len(done.files), 'file')}; the recipe is {done.recipe}")
