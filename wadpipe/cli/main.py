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


_EPILOG = """The exit status is:

\b
0    done, with or without warnings
1    the input has errors, or warnings under --strict; for diff and
     verify, there are differences; for test, a run failed
2    a bad command line
130  stopped with Ctrl-C
"""


@click.group(
    cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(VERSION, message="%(prog)s %(version)s")
def group() -> None:
    """Compile, merge, check and release Doom mods.

    `wadpipe COMMAND --help` lists a command's flags.
    """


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


# Too long for --help, so only the reference prints it.
DETAILS = """
## Every command

In a command's usage, capitals stand for a name of yours, and `[ ]` for something that you may leave
out. Paths on the command line are relative to the current folder. A flag overrides the recipe's key
of the same name, and `--allow` adds to the recipe's. `--allow` and `--only` may be repeated.
Except in `convert`, they also take several words with commas between.

Errors, warnings and progress go to stderr, and results to stdout. A run reports every error of the
stage that fails: reading and converting, then merging, then the checks. Repeats of a warning fold
into a count, and so do a rule's errors if it has more than five. `--json` lists them all.

### Outputs that are refused

A command stops, before its work where it can, at an output that would destroy something.

- `output-is-input` is an output that is one of the inputs, under any name or through a link, or
  that lies where a source's folder or glob would take it. `--force` does not change this.
- `output-exists` is one that is read-only, an IWAD when no `type: iwad` is being built, or a game's
  PK3 when the build has no IWADINFO. It is also a file of another type, such as a recorded demo, or
  a zip that is not a release. A file's bytes tell its type. `--force` replaces any of these.

The output is written under another name and then renamed, so a failed or killed run leaves the old
one whole. The new file keeps the old one's permissions. Windows will not rename over a file that a
map editor holds open. wadpipe then writes into that file, and only a kill in that instant can
damage it.

### Diagnostics in JSON

The fields of `--json` keep working in every later release. The wording of `what`, `why`, `fix`,
`reason` and other sentences is for people, and may change. A command that cannot do its work prints
`ok` as false, and `diagnostics`.

Each of the `diagnostics` has `rule`, `what`, `where`, `why`, `fix` and `level`, which is `error`,
`warning` or `note`.

A finding about a place on a map also has `spots`, one for each record at fault. A spot has `map`,
`record` (`thing`, `linedef`, `sidedef` or `sector`), `number`, `x` and `y`. That is a thing's
position, the middle of a line, or a point inside a sector. Where the places can differ in the value
at fault, each has a `label`, such as `type 4321` or a texture's name.

### On Windows

- `*` and `?` in an input stand for the files that match, in order of name, as in
  `wadpipe merge packs\\*.wad -o all.wad`. A pattern that matches nothing is an error. Outputs,
  brackets and `%NAME%` are taken as they reach wadpipe.
- A quoted folder may end in a backslash, as in `"C:\\my mod\\"`.
- An output cannot have a device's name, such as `con.wad`, `aux.wad` or `com1.wad`. Nor can it hold
  any of `< > : " | ? *`, or end in a dot or a space.
- Text that goes to a pipe or a file is UTF-8, unless `PYTHONIOENCODING` names another encoding.

### Shell completion

Tab can complete commands, flags, their choices and file names. For Bash 4.4 or later, add this to
`~/.bashrc`:

```bash
eval "$(_WADPIPE_COMPLETE=bash_source wadpipe)"
```

For Zsh, add this to `~/.zshrc`, after `compinit`:

```zsh
eval "$(_WADPIPE_COMPLETE=zsh_source wadpipe)"
```

For fish, put this in `~/.config/fish/completions/wadpipe.fish`:

```fish
_WADPIPE_COMPLETE=fish_source wadpipe | source
```

For PowerShell, add this to the file that `$PROFILE` names. It needs click 8.5 or later.

```powershell
$env:_WADPIPE_COMPLETE = 'powershell_source'
wadpipe | Out-String | Invoke-Expression
Remove-Item Env:_WADPIPE_COMPLETE
```
"""
