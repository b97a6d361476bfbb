"""`wadpipe init`."""

from pathlib import Path

import click

from wadpipe.cli.output import say


@click.command("init")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(readable=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Start a project that builds at once.

    DIR is this folder unless named. In a DoomMake project it writes a recipe for that project.
    No file is ever overwritten.
    """
    from wadpipe.pipeline.init.project import init_project

    started = init_project(folder)
    for path in started.created:
        say(f"created {path}")
    for path in started.kept:
        say(f"kept the existing {path}")
    if started.remarks:
        say("where the recipe differs from DoomMake, or needs your attention:")
    for remark in started.remarks:
        say(f"  {remark}")
    is_plain = all(char.isalnum() or char in "-_./:" for char in str(folder))
    argument = f" {folder}" if is_plain else f' "{folder}"'
    say(f"next: wadpipe build{argument if folder != Path() else ''}")


# Too long for --help, so only the reference prints it.
DETAILS = """
The project has a recipe, some art, a JSON Schema from which editors complete and check the recipe,
a `.gitignore` and a `.gitattributes`. If a run is killed, running it again finishes the job.

In a DoomMake project, `init` reads the properties and merge scripts without running them, and
writes only `wadpipe.yaml` and its schema, so DoomMake goes on working. The recipe follows these
rules:

- Files in `assets` keep their bytes, and those in `convert` are converted. A map keeps its bytes
  and the slot that it was saved under. A new pack, or an empty folder's first file, needs a line.
- A file whose name DoomMake cuts to 8 characters is listed under the short name. Of two files for
  one lump, the one that DoomMake stores last is kept. Of two packs with one texture, the first by
  file name wins, as in WTExport.
- `target` is the earliest from `limit-removing` up that has what the project uses, and `allow`
  lists the rules that it already breaks.
- If the IWAD is not on this computer, `iwad` is commented out. Where new textures then have no
  table to join, an installed Freedoom stands in, so name your own game before you release.

It ends with a list of what it did not carry over: an absent texture pack, a file that cannot be its
folder's kind of lump, other WADs that the script makes, the date in `__VER__`, and the DECOHACK
lump's copy of your scripts. It does not follow logic that you have added to `doommake.script`.
"""
