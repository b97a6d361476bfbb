"""The `wadpipe` group. A command's module is imported only when it runs, to start quickly."""

import importlib
import io
import sys
from typing import Any

import click

from wadpipe.cli.output import show
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.version import VERSION

COMMANDS = (
    *("init", "build", "play", "merge", "check", "release", "verify"),
    *("extract", "convert", "ls", "diff", "preview"),
)
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"wadpipe.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WadpipeError as failure:
            show(failure.diagnostics)
        except MemoryError:
            why = "the input needs more memory than this computer allows"
            fix = "close other programs, or split the input up"
            show(
                [error("too-large", "ran out of memory", " ".join(sys.argv[1:]), why=why, fix=fix)]
            )
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as cause:
            what = f"the system refused a step: {cause.strerror or cause}"
            why = "the current folder may have been deleted, or a disk be full or disconnected"
            where = str(cause.filename or " ".join(sys.argv[1:]))
            show([error("system-error", what, where, why=why, fix="check those, and run it again")])
        except KeyboardInterrupt:
            click.echo("stopped", err=True)
            ctx.exit(INTERRUPTED)
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="%(prog)s %(version)s")
def main() -> None:
    """Compile, merge, check and release Doom mods."""
    # A Windows pipe may use a code page that lacks the letters in a file's name.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
