"""`wadpipe extract`."""

import click

from wadpipe.cli.options import PATH, iwad_option, output_option
from wadpipe.cli.output import say, show
from wadpipe.model.wording import count


@click.command("extract")
@click.argument("wad", type=PATH)
@output_option("The folder to fill. It must be new or empty.", metavar="DIR")
@iwad_option
def command(wad: str, output: str, iwad: str | None) -> None:
    """Unpack a WAD or PK3 into editable files, with a recipe."""
    from wadpipe.pipeline.extract.job import extract

    done = extract(wad, output, iwad=iwad, jobs=None)
    show(done.diagnostics)
    say(f"extracted {count(len(done.files), 'file')}; the recipe is {done.recipe}")


# Too long for --help, so only the reference prints it.
DETAILS = """
The folder gets all of the files or none. If a run is killed, run it again, which also clears away
what it left. `--iwad` gives the palette, tells what the lumps outside any markers are, and lets the
texture tables become text. Without it, images are in the WAD's own palette, or else in Doom's.

| In the WAD | What you get |
|---|---|
| Sprites, patches and graphics | Indexed PNGs, with their offsets in grAb chunks |
| Flats of 64 x 64 | Indexed PNGs |
| Sounds | WAV files without the pads, and `.txt` for the PC speaker |
| Songs | `.mid` or `.mus`, as stored |
| Maps | A WAD for each, in `maps` |
| TEXTURE1, TEXTURE2 and PNAMES | `texture1.txt` and `texture2.txt`, in DeuTex's syntax |
| PNG, JPEG, Ogg, tracker modules and the like | The file as it is |
| Ranges such as TX_ and HI_ | `lumps/tx` and `lumps/hi` |
| Anything else | A `.deh`, `.txt` or `.lmp` file in `lumps` |

A picture's holes use an index that the picture does not. A stored PNG with no grAb chunk gets
`offset: [0, 0]` in the recipe, if it is a sprite or replaces one of the game's pictures.

File names are safe on Windows, and none can lead outside the folder. A backslash becomes `^`. A
name such as CON or `A/B` becomes `con(1).lmp` or `a_b(1).lmp`, with the real name in the recipe. Of
two lumps with one name, the last has the plain file name. A name with a space, a `^` or a letter
outside ASCII stays in `odd-names-1.wad`.

A PK3 is unpacked as it is, and given a recipe. Files that a source folder would skip stay in
`.others.pk3`, and one whose path leads outside goes to `.unusable`. A ZIP's WADs are extracted as
usual, with a `.deh` beside them as their DEHACKED, and its other files go to `docs`. Several WADs
each get a folder and a recipe, and the recipe at the top merges them.

### What comes back

A rebuild has every picture's indices and offsets, every texture, and every other lump's bytes.
Duplicates and the order within each kind survive. Markers are written anew, names are in upper
case, kinds come in the usual order, and PNAMES is renumbered. Lines that shared a sidedef each get
their own, unless the map would then have too many. `extract` tries the build, and warns of anything
else that would change.

A lump that would not come back the same stays a raw `.lmp` in its kind's folder. That goes for a
damaged picture or sound, one with other data after it, a picture that has holes and all 256
colours, a flat of another size, and Heretic's and Hexen's full-screen images.

In the recipe, `target` is the lowest that has what the WAD uses, and `allow` lists the rules that
it already broke. `ranges` is `complete` if it holds a whole game's sprites or flats. `nodes: never`
keeps the maps as they are. If the files' alphabetical order is not the WAD's, the recipe lists
them, and a file that you add needs a line unless a `*` covers it.
"""
