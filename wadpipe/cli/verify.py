import click

from wadpipe.cli.options import iwad_option
from wadpipe.cli.output import say
from wadpipe.cli.progress import progress_bar


@click.command("verify")
@click.argument("archive", type=click.Path(readable=False), metavar="ZIP")
@click.argument("recipe", type=click.Path(readable=False))
@iwad_option
def command(archive: str, recipe: str, iwad: str | None) -> None:
    """Rebuild a release without the cache, and compare."""
    from wadpipe.pipeline.release.verify import verify

    with progress_bar("converting") as progress:
        verdict = verify(archive, recipe, iwad, progress)
    for line in [*verdict.outputs, *verdict.causes]:
        say(line)
    if verdict.outputs:
        say(f"{archive} is not what {recipe} builds")
        raise click.exceptions.Exit(1)
    say(f"verified: {recipe} builds the contents of {archive}")
