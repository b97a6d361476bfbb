import click

from wadpipe.cli.options import PATH, iwad_option
from wadpipe.cli.output import say
from wadpipe.cli.progress import progress_bar


@click.command("verify")
@click.argument("archive", type=PATH, metavar="ZIP")
@click.argument("recipe", type=PATH)
@iwad_option
def command(archive: str, recipe: str, iwad: str | None) -> None:
    """Rebuild a release without the cache, and compare.

    The exit status is 1 if ZIP is not what RECIPE builds today.
    """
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


# Too long for --help, so only the reference prints it.
DETAILS = """
The contents are compared unpacked, and the files, lumps and fields of the text that differ are
named. So are the inputs, IWAD and versions that are not those in the manifest. A later wadpipe may
build other bytes from the same project.

A file that is in the zip twice, bytes in front of it or behind it, a comment and a false hash in
the manifest are all differences, in a PK3 as in the zip. `verify` says when something differs only
in its line ends, which git changes on Windows unless it is told not to.

A text from an earlier wadpipe that only lacks some of today's lines still verifies. Only a manifest
of wadpipe 0.1 may have no checksum. If such a one lists other inputs although the contents are the
same, `verify` exits with 0, but says that it cannot confirm the manifest.
"""
