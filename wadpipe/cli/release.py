import click

from wadpipe.cli.options import PATH, allow_option, force_option, iwad_option, strict_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar


@click.command("release")
@click.argument("recipe", default=".", type=PATH)
@click.option(
    "-o",
    "--output",
    default="dist",
    type=PATH,
    metavar="DIR",
    help="Where the zip goes.  [default: dist]",
)
@iwad_option
@allow_option
@strict_option
@force_option
def command(
    recipe: str, output: str, iwad: str | None, allow: tuple[str, ...], strict: bool, force: bool
) -> None:
    """Make a zip to hand out: the WAD, its text file and a manifest.

    With no RECIPE, release this folder.
    """
    from wadpipe.pipeline.release.package import release

    with progress_bar("converting") as progress:
        made = release(
            recipe,
            output,
            iwad=iwad,
            allow=allow,
            strict=strict,
            force=force,
            jobs=None,
            progress=progress,
        )
    show(made.diagnostics)
    if made.documents:
        say(f"{made.files[0]} also hands out these documents: {', '.join(made.documents)}")
    if made.kept:
        say(f"kept the version that was there as {made.kept}")
    say(f"wrote {made.output} ({', '.join(made.files)} and its manifest)")
