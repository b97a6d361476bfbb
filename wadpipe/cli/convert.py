"""`wadpipe convert`: one file to another."""

from pathlib import Path
from typing import get_args

import click

from wadpipe.cli.options import PATH, force_option, output_option
from wadpipe.cli.output import say, show
from wadpipe.model.options import Nodes
from wadpipe.model.rules import RULES

_FORMATS = ("doom", "hexen", "udmf", "picture", "flat", "playpal", "colormap", "endoom", "jasc")
_ALLOWABLE = [name for name, rule in RULES.items() if rule.still_converts]


@click.command("convert")
@click.argument("source", metavar="IN", type=PATH)
@output_option("The file to write. Its extension says what to make.", metavar="OUT")
@click.option(
    "--format",
    "form",
    metavar="F",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="For maps: doom, hexen or udmf. Where a file could be several things: picture, flat, "
    "playpal, colormap, endoom or jasc.",
)
@click.option(
    "--nodes",
    type=click.Choice(get_args(Nodes), case_sensitive=False),
    help="When to build maps' nodes. The default, auto, builds what is missing.",
)
@click.option(
    "--allow",
    multiple=True,
    metavar="RULE",
    type=click.Choice(_ALLOWABLE),
    help=f"Write the file despite this error: {', '.join(_ALLOWABLE)}.",
)
@force_option
def command(
    source: str,
    output: str,
    form: str | None,
    nodes: Nodes | None,
    allow: tuple[str, ...],
    force: bool,
) -> None:
    """Convert one file to or from a lump, or every map of a WAD.

    \b
    wadpipe convert imp.png -o TROOA1.lmp
    wadpipe convert DSPISTOL.lmp -o pistol.wav
    wadpipe convert song.mid -o song.mus
    wadpipe convert colours.gpl -o COLORMAP.lmp
    wadpipe convert maps.wad -o text.wad --format udmf
    """
    from wadpipe.pipeline.convert.job import convert_file

    made = convert_file(source, output, format=form, nodes=nodes, allow=allow, force=force)
    show(made.diagnostics)
    say(f"wrote {Path(output)}: {made.result}, {len(made.data):,} bytes")
