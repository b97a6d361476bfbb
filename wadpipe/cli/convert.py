"""`wadpipe convert`: one file to another."""

from pathlib import Path
from typing import get_args

import click

from wadpipe.cli.options import PATH, force_option, output_option
from wadpipe.cli.output import say, show
from wadpipe.model.options import Fit, Flip, Nodes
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
@click.option("--crop", metavar="X,Y,W,H", help="Take this part of an image.")
@click.option("--size", metavar="W,H", help="Resize an image to this many pixels.")
@click.option("--scale", metavar="N", help="Resize an image by this factor, such as 0.5.")
@click.option(
    "--fit",
    type=click.Choice(get_args(Fit), case_sensitive=False),
    help="How an image of another shape gets its --size. The default is cover.",
)
@click.option(
    "--flip",
    type=click.Choice(get_args(Flip), case_sensitive=False),
    help="Mirror an image: x for left to right, y for top to bottom.",
)
@click.option(
    "--translate",
    multiple=True,
    metavar="RUN",
    help='Recolour an image, in ZDoom\'s spelling: "112:127=176:191". It may be repeated.',
)
@click.option("--trim", is_flag=True, help="Drop empty borders, or the silence round a sound.")
@click.option("--nudge", metavar="X,Y", help="Add this to a picture's offset.")
@force_option
def command(
    source: str,
    output: str,
    form: str | None,
    nodes: Nodes | None,
    allow: tuple[str, ...],
    force: bool,
    **edits: str | bool | tuple[str, ...] | None,
) -> None:
    """Convert one file to or from a lump, or every map of a WAD.

    \b
    wadpipe convert imp.png -o TROOA1.lmp
    wadpipe convert photo.jpg -o FLOOR.lmp --format flat --size 64,64
    wadpipe convert DSPISTOL.lmp -o pistol.wav
    wadpipe convert song.mid -o song.mus
    wadpipe convert colours.gpl -o COLORMAP.lmp
    wadpipe convert maps.wad -o text.wad --format udmf
    """
    from wadpipe.pipeline.convert.flags import read_edits
    from wadpipe.pipeline.convert.job import convert_file

    made = convert_file(
        source, output, format=form, nodes=nodes, allow=allow, force=force, edits=read_edits(edits)
    )
    show(made.diagnostics)
    say(f"wrote {Path(output)}: {made.result}, {len(made.data):,} bytes")
