"""The `wadpipe` group. A command's module is imported only when it runs, to start quickly."""

import errno
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from wadpipe.cli import windows
from wadpipe.cli.output import json_rows, say_json, show
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.version import VERSION

COMMANDS = (
    *("init", "serve", "build", "play", "test", "merge", "check", "release", "verify"),
    *("extract", "convert", "ls", "diff", "preview", "explain"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"wadpipe.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and sys.platform == "win32":  # elsewhere the shell has done it
            words = windows.expand_inputs(command, words)
        return name, command, words


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="%(prog)s %(version)s")
def group() -> None:
    """Compile, merge, check and release Doom mods."""


def main(interrupts: Sequence[int]) -> int:
    """Run the command line, and return the exit status. `interrupts` gains each Ctrl-C."""
    words = windows.arguments()
    try:
        return group.main(words, "wadpipe", standalone_mode=False) or 0
    except click.ClickException as mistake:
        with suppress(OSError):
            mistake.show()
        return mistake.exit_code
    except (WadpipeError, MemoryError, OSError, ImportError, UnicodeEncodeError) as cause:
        if interrupts:
            raise
        found = _explain(cause, " ".join(words))
        with suppress(OSError):
            show(found)
            if "--json" in words:
                say_json({"ok": False, "diagnostics": json_rows(found)})
        return 1
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try again as it exits, and print the exception
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _explain(cause: Exception, where: str) -> Sequence[Diagnostic]:
    if isinstance(cause, WadpipeError):
        return cause.diagnostics
    if isinstance(cause, MemoryError):
        why = "the input needs more memory than this computer allows"
        fix = "close other programs, or split the input up"
        return [error(rules.TOO_LARGE, "ran out of memory", where, why=why, fix=fix)]
    if isinstance(cause, OSError):
        if sys.platform == "win32" and cause.errno == errno.EINVAL and not cause.filename:
            return []  # how Windows says that the reader of a pipe has left
        what, where = (
            f"the system refused a step: {cause.strerror or cause}",
            cause.filename or where,
        )
        why = "the current folder may have been deleted, or a disk be full or disconnected"
        fix = "check those, and run it again"
    elif isinstance(cause, UnicodeEncodeError):
        what = f"{cause.object[cause.start : cause.end]!a} cannot be written in {cause.encoding}"
        why, fix = "a name or a text holds it", "remove that character, or use a UTF-8 locale"
    else:
        what, why = (
            f"cannot load a library: {cause}",
            "it is missing or damaged, or memory is short",
        )
        fix = "run it again; if that fails too, reinstall wadpipe"
    return [error(rules.SYSTEM_ERROR, what, str(where), why=why, fix=fix)]
