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
