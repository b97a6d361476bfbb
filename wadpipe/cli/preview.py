"""`wadpipe preview`: a WAD as one HTML page."""

import os

import click

from wadpipe.cli.options import (
    PATH,
    chosen_target,
    force_option,
    iwad_option,
    output_option,
    target_option,
)
from wadpipe.cli.output import say
from wadpipe.engine.targets import TARGETS


@click.command("preview")
@click.argument("wad", type=PATH)
@output_option("The page to write.")
@iwad_option
@target_option("The engines that the page's checks are for.")
@force_option
def command(wad: str, output: str, iwad: str | None, target: str, force: bool) -> None:
    """Show everything in a WAD on one HTML page."""
    from wadpipe.inspection.preview.page import preview_page
    from wadpipe.loaded.archive import Archive
    from wadpipe.pipeline.writing import PAGE, guard_output, write_atomically
    from wadpipe.sources.base import load_base
    from wadpipe.sources.inputs import Unhashed
    from wadpipe.sources.packed import read_directory

    inputs = Unhashed()
    subject = read_directory(wad, inputs)
    base = None if iwad is None else load_base(iwad, ".", inputs)
    guard_output(output, PAGE, inputs, force=force)
    if base and os.path.samefile(base.directory.file, wad):
        base = None  # or all of it would be left out as the IWAD's
    page = preview_page(Archive([subject], base), TARGETS[chosen_target(target, [wad])])
    write_atomically(output, [page], PAGE, inputs, force=force)
    say(f"wrote {output} ({len(page) / 1e6:.1f} MB)")
