import click

from wadpipe.cli.options import iwad_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar


@click.command("release")
@click.argument("recipe", type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(readable=False),
    metavar="DIR",
    help="Where the zip goes.",
)
@iwad_option
def command(recipe: str, output: str, iwad: str | None) -> None:
    """Make a zip to hand out: the WAD, its text file and a manifest."""
    from wadpipe.pipeline.release.package import release

    with progress_bar("converting") as progress:
        path, made = release(recipe, output, iwad, progress)
    show(made.diagnostics)
    say(f"wrote {path} ({', '.join(made.files)} and its manifest)")
