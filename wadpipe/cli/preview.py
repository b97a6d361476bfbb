"""`wadpipe preview`: a WAD, a PK3 or a project as one HTML page."""

import click

from wadpipe.cli.options import PATH, force_option, iwad_option, output_option, target_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar
from wadpipe.model.wording import count
from wadpipe.pipeline.build.flags import Flags


@click.command("preview")
@click.argument("mod", type=PATH, default=".")
@output_option("The page to write.")
@iwad_option
@target_option("The engines that the page's checks are for, in place of a project's own.")
@force_option
def command(mod: str, output: str, iwad: str | None, target: str, force: bool) -> None:
    """Show everything in a WAD, a PK3 or a project on one HTML page.

    With no MOD, show what this folder builds.
    """
    from wadpipe.pipeline.preview import is_project, preview_file, preview_project

    source = click.get_current_context().get_parameter_source("target")
    is_given = source is not click.core.ParameterSource.DEFAULT
    flags = Flags(iwad=iwad, target=target if is_given else None, force=force)
    errors = []
    if is_project(mod):
        with progress_bar("converting") as progress:
            size, findings = preview_project(mod, output, flags, progress)
        errors = [each for each in findings if each.level == "error"]
        show(errors)
    else:
        size = preview_file(mod, output, flags)
    but = f", but {count(len(errors), 'error')} would stop a build" if errors else ""
    say(f"wrote {output} ({size / 1e6:.1f} MB){but}")


# Too long for --help, so only the reference prints it.
DETAILS = """
A project is built in memory, and only the page is written. If the checks find errors, you still get
the page, with the errors at its top, and the exit status is 0. If a file cannot be converted, you
get the build's error and no page.

The page is one file that uses no network and names none of your folders. It holds the mod's art and
sounds, and with `--iwad` the game's patches in its textures, so share it only where you may share
those. Other copies of the game's art are counted and left out, unless they complete a sprite or an
animation. Without `--iwad`, a texture that borrows a patch has a hole there.

To judge a sprite's offset, look at the green floor line. A thing that stands has its feet on it, or
a few pixels under. For a projectile, two blue lines cross at the point that flies. A weapon is
drawn on the 320 x 200 screen, where a status bar hides what is below the dashes. Frames play in
alphabetical order at one speed, and a mirrored rotation is placed as vanilla places it.

To find a fault on a map, open the finding and click a place. The plan opens with a ring there. The
numbers are the x and y that your map editor shows.

To look closer, click a picture or a plan. Move it by dragging or with the arrow keys, zoom with the
wheel, a pinch, `+` or `-`, and close it with Esc.

To search, press `/`. Every word must match, and a section's name counts, as in `flats lava`. A
sprite is also found by a rotation that it serves, a texture by its patches, a map by the textures
and flats that it uses, and a PK3's file by its path.

MUS and MIDI play through a small synthesiser, which only approximates the game's instruments.
Textures are composed as ports compose them, without vanilla's faults. ANIMDEFS and ZDoom's TEXTURES
are shown only as text.
"""
