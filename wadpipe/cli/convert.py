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


# Too long for --help, so only the reference prints it.
DETAILS = """
The content of IN and the suffix of OUT choose the conversion. A lump's file ends in `.lmp`, `.raw`,
`.bin`, `.dat` or nothing. A failed run leaves OUT as it was, and OUT may not be IN.

| IN | OUT | Result |
|---|---|---|
| An image | `.lmp` | A picture, with a PNG's grAb offset; or with `--format flat`, a flat |
| A picture or a flat | `.png` | An indexed PNG that converts back to the same indices |
| An Aseprite or Photoshop file | `.png` | Its picture, exported |
| A recording | `.lmp` | A padded sound, at up to 22050 Hz |
| A sound's lump | `.wav` | 8-bit mono, without the pads |
| Tones, one a line, in a `.txt` | `.lmp` | A sound for the PC speaker |
| A PC speaker sound | `.txt` | Its tones |
| MIDI or RMID | `.mus`, `.lmp` | MUS |
| MUS or RMID | `.mid` | MIDI |
| [A palette](recipe.md#palette) | `.pal` | Raw colours; or with `--format jasc`, text |
| A palette | `.gpl`, `.png` | A GIMP palette, or 16 x 16 swatches |
| A palette | `.lmp` | A PLAYPAL with Doom's tints; or with `--format colormap`, a COLORMAP |
| A COLORMAP | `.png` | 256 x 34 pixels, which `--format colormap` converts back |
| An ENDOOM | `.png` | The text screen at 720 x 400, with blinking text lit |
| A WAD | `.wad` | Every map converted, and every other lump as it was |
| Macintosh Wolfenstein 3D levels | `.wad` | Doom II maps, with nodes |

Images are matched to Doom's palette, and everything else takes a `vanilla` build's defaults. OUT's
name counts as in a build, so an image that becomes `titlepic.lmp` is fitted to the screen. For
another palette, or an option that has no flag, use a recipe.

The flags from `--crop` to `--nudge` are [a recipe's options](recipe.md#options). With one of them,
a lump may become another lump, and an image may become a PNG that keeps its true colours. The
offset follows as a sprite's does if OUT has a sprite's name, and otherwise as a graphic's.

Pictures, flats, palettes, colormaps and text screens have no signature. wadpipe goes by the names
PLAYPAL, COLORMAP and ENDOOM, and then by structure and size, and prints what it made. `--format`
overrules it. A flat that is smaller than 64 x 64 needs `--format flat`. An image becomes a `.png`
of its palette only with `--format playpal` or that name.

Every map is read, so a mistake is an error even in one that needs no work, unless you give
`--nodes never`. Each is built for vanilla Doom if it fits, and otherwise for the lowest target that
holds it. [`format`](recipe.md#format) and [`nodes`](recipe.md#nodes) are as in a recipe.

### Wolfenstein 3D

IN may be a raw resource fork, an AppleDouble (`._Name`), AppleSingle, MacBinary or BinHex file, or
one level's resource. Unpack a `.sit` archive first, with a tool that keeps resource forks. The DOS
game's GAMEMAPS is not read.

The levels become MAP01 onwards, in the order of the file's map list. They use only Doom II's own
textures and things, so they play in Freedoom too. Wall art, sprites, sounds and par times are not
converted. A cell is 128 units each way, and messages count cells from (0, 0) in the north-west.

| Wolfenstein | Doom II |
|---|---|
| Wall | ZZWOLF1 and its fellows, or a stock texture like the original |
| Door | A door that rises. A gold one is yellow, and a silver one is blue. |
| Pushwall | A secret wall that rises once and stays open |
| Lift panel | An exit switch on each open side |
| Start | Players 1 to 4 |
| Guard, officer, SS | Zombieman, shotgun guy, SS |
| Dog, mutant, ghost | Demon, chaingunner, spectre |
| Hans, Schabbs, Trans | Hell knight, revenant, baron, each standing on the yellow key |
| Ubermutant, Death Knight | Mancubus, baron, each standing on the yellow key |
| Hitler | Cyberdemon |
| Food, first aid, extra life | Health bonus or stimpack, medikit, soulsphere |
| Treasure | Armour bonus |
| Machine gun or gatling, flamethrower, launcher | Chaingun, plasma rifle, rocket launcher |
| Furniture | A column, lamp, tree or barrel, which blocks only its own width |

Every thing appears on all skills. A monster faces the nearest door, and one in ambush is deaf.
"""
