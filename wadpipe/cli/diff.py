"""`wadpipe diff`: what differs between two WADs, whatever their encoding."""

import click

from wadpipe.cli.options import PATH, force_option, iwad_option
from wadpipe.cli.output import json_option, json_rows, say, say_json
from wadpipe.formats.text import printable

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


@click.command("diff")
@click.argument("before", type=PATH)
@click.argument("after", type=PATH)
@iwad_option
@click.option("--html", type=PATH, help="Also write a page with before and after side by side.")
@force_option
@json_option
def command(
    before: str, after: str, iwad: str | None, html: str | None, force: bool, as_json: bool
) -> None:
    """Compare two WADs, PK3s or releases by meaning. Exits with 1 if they differ."""
    from wadpipe.inspection.diff.changes import tally
    from wadpipe.pipeline.diff import diff

    changes = diff(before, after, iwad=iwad, html=html, force=force).changes
    if as_json:
        say_json({"same": not changes, "changes": json_rows(changes)})
    else:
        for each in changes:
            head = f"{_SIGNS[each.status]} {each.kind:10}  {printable(each.name):8}"
            say(f"{head}  {'; '.join(each.details)}{' [play]' * each.affects_play}")
        say(", ".join(tally(changes)))
    if changes:
        raise click.exceptions.Exit(1)


# Too long for --help, so only the reference prints it.
DETAILS = """
Each line starts with `+` for added, `-` for removed or `~` for changed. If a file cannot be read,
the exit status is 1 too, and no list is printed. With `--iwad`, each WAD is loaded over that game,
so a replaced patch also shows as a change in the game's textures. `/dev/null`, which git passes for
a new or deleted file, is read as an empty WAD.

- Pictures and flats are compared by size, offset, holes and palette indices, and by whether they
  have posts of over 128 rows. A PNG is compared by index if it uses the palette's own, and
  otherwise by colour.
- Textures are compared by their definitions and their pixels, by their table, and by which comes
  first. PNAMES's numbering counts only if one of the IWAD's tables is read through it.
- Sounds are compared by their rate and the samples that are played, in a lump or an 8-bit mono WAV.
- Songs are compared by their events, timing, length, text and channels, and a MUS's list of
  instruments. MUS may equal MIDI, whatever its tracks, tick size and channel numbers.
- Maps are compared by their things, lines, sides, sectors, nodes, format and other lumps. Shared
  sidedefs count only on scrolling walls, switches and lines that a script can reach. UDMF's
  spacing, comments and default values do not count.
- Order counts only in an animation, where two lumps compete for a name or a rotation, and among
  Heretic's and Hexen's graphics.
- The WAD's type, duplicates, a name's letter case and data in a marker count. The style of markers
  does not, though it decides which engines load a WAD, which `check` judges.

Everything else is compared as bytes, and so is any lump that is damaged.

A map that changed its slot is one change, together with its song, title and exits. It is known by
having more than half of its lines, things and sectors as before. Art that only got another
generated name is no change.

`--json` prints `same` and `changes`. A change has `kind`, `name`, `status` (`added`, `removed` or
`changed`) and `details`, which is a list of phrases. `moved_from` is a map's earlier slot or null,
and `affects_play` is true or false. `kind` is one of a recipe's, `animations`, `wad`, or `files`
for those beside a release's mod.

### What can break demos

`[play]` marks a change by which a recorded demo can lose step. Where that is in doubt, the change
is marked. These are marked:

- A map's move, and any change to its things, geometry, heights, specials, tags, nodes, REJECT,
  BLOCKMAP or scripts. Offsets, pegging and the automap's flags are not.
- A sky; the light of a flashing sector and its neighbours; floors, if the map builds stairs or the
  mod has TERRAIN; and upper and lower textures, if something moves by their height. With Hexen's
  specials, or in another game, all wall textures, offsets and floors are.
- DEHACKED's things, frames, weapons, ammo and actions; its alert, action and death sounds; and its
  par times and stories, which a demo of several levels sits through.
- UMAPINFO's exits, boss actions, par times and stories, and a block that comes or goes; MAPINFO and
  ZMAPINFO, but for a level's title, author and sky; and COMPLVL, OPTIONS, ACS and actors' scripts.
- A texture's height, if a map moves something by one. Without `--iwad`, any added or removed
  texture is then marked too.
"""
