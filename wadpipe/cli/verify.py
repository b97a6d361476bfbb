import click

from wadpipe.cli.options import PATH, iwad_option
from wadpipe.cli.output import say
from wadpipe.cli.progress import progress_bar


@click.command("verify")
@click.argument("archive", type=PATH, metavar="ZIP")
@click.argument("recipe", type=PATH)
@iwad_option
def command(archive: str, recipe: str, iwad: str | None) -> None:
    """Rebuild a release without the cache, and compare."""
    from wadpipe.pipeline.release.verify import verify

    with progress_bar("converting") as progress:
        verdict = verify(archive, recipe, iwad=iwad, jobs=None, progress=progress)
    for line in [*verdict.differences, *verdict.causes]:
        say(line)
    if not verdict.same:
        say(f"{archive} is not what {recipe} builds")
        raise click.exceptions.Exit(1)
    if verdict.is_manifest_in_doubt:
        say(
            f"{recipe} builds the contents of {archive}, but its manifest cannot be confirmed: "
            "it has no checksum, so those inputs may have changed or their hashes may be false"
        )
    else:
        say(f"verified: {recipe} builds the contents of {archive}")
