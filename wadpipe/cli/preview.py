"""`wadpipe preview`: a WAD as one HTML page."""

import os

import click

from wadpipe.cli.options import iwad_option
from wadpipe.cli.output import say
from wadpipe.engine.targets import TARGETS


def refuse_overwriting(path: str, option: str) -> None:
    """A slip in the order of the arguments must not put a page in place of a WAD."""
    try:
        with open(path, "rb") if os.path.isfile(path) else open(os.devnull, "rb") as stream:
            magic = stream.read(4)
    except OSError:
        return  # writing it will say what is wrong
    if magic in (b"IWAD", b"PWAD"):
        raise click.BadParameter("that file is a WAD; name an .html file", param_hint=option)


@click.command("preview")
@click.argument("wad", type=click.Path(readable=False))
@click.option(
    "-o", "--output", required=True, type=click.Path(readable=False), help="The page to write."
)
@iwad_option
@click.option(
    "--target",
    type=click.Choice(list(TARGETS), case_sensitive=False),
    default="vanilla",
    show_default=True,
    help="The engines that the page's checks are for.",
)
def command(wad: str, output: str, iwad: str | None, target: str) -> None:
    """Show everything in a WAD on one HTML page."""
    from wadpipe.inspection.preview.page import preview_page
    from wadpipe.loaded.archive import Archive
    from wadpipe.pipeline.writing import write_atomically
    from wadpipe.sources.base import load_base
    from wadpipe.sources.inputs import Inputs

    refuse_overwriting(output, "--output")
    inputs = Inputs()
    subject = inputs.wad(wad)
    base = None if iwad is None else load_base(iwad, ".", inputs)
    if base and os.path.samefile(base.directory.file, wad):
        base = None  # or all of it would be left out as the IWAD's
    page = preview_page(Archive.of(subject, wad, base), TARGETS[target])
    write_atomically(output, [page])
    say(f"wrote {output} ({len(page) / 1e6:.1f} MB)")
