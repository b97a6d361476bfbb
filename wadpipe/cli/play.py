import subprocess

import click

from wadpipe.cli.build import run
from wadpipe.cli.options import PATH
from wadpipe.cli.output import say
from wadpipe.cli.reporting import present
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags


@click.command("play")
@click.argument("recipe", default=".", type=PATH)
@click.option("--engine", metavar="PROGRAM", help="The engine to start.  [default: one on PATH]")
@click.option("--map", "slot", metavar="SLOT", help="Such as MAP07.  [default: the mod's first]")
def command(recipe: str, engine: str | None, slot: str | None) -> None:
    """Build a recipe, and start an engine on the result."""
    from wadpipe.pipeline.play import play_command

    outcome = run(Builder(recipe, Flags()))
    if isinstance(outcome, WadpipeError):
        raise outcome
    present(outcome)
    slot = slot and (f"MAP{slot:0>2}" if slot.isdigit() else slot.upper())
    words = play_command(outcome, recipe, engine, slot)
    say(subprocess.list2cmdline(words))
    try:
        status = subprocess.run(words, check=False).returncode
        what = f"the engine stopped with status {status}" if status else ""
    except OSError as cause:
        what = f"cannot start the engine: {cause.strerror}"
    if what:
        why, fix = (
            "its own message, if any, is above",
            "run `wadpipe check`, or try another --engine",
        )
        raise WadpipeError(error("engine-failed", what, words[0], why=why, fix=fix))
