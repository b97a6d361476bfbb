import click

from wadpipe.cli.options import PATH, iwad_option, output_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar


@click.command("release")
@click.argument("recipe", type=PATH)
@output_option("Where the zip goes.", metavar="DIR")
@iwad_option
def command(recipe: str, output: str, iwad: str | None) -> None:
    """Make a zip to hand out: the WAD, its text file and a manifest."""
    from wadpipe.pipeline.release.package import release

    with progress_bar("converting") as progress:
        made = release(recipe, output, iwad=iwad, jobs=None, progress=progress)
    show(made.diagnostics)
    say(f"wrote {made.output} ({', '.join(made.files)} and its manifest)")
