"""`wadpipe check`: predict what an engine does with some WADs."""

import click

from wadpipe.cli.options import (
    PATH,
    allow_option,
    chosen_target,
    iwad_option,
    strict_option,
    target_option,
)
from wadpipe.cli.output import json_option, json_rows, say, say_json, show
from wadpipe.model.wording import count


@click.command("check")
@click.argument("wads", metavar="WAD...", nargs=-1, required=True, type=PATH)
@iwad_option
@target_option("The engines that must load them.")
@allow_option
@strict_option
@json_option
def command(
    wads: tuple[str, ...],
    iwad: str | None,
    target: str,
    allow: tuple[str, ...],
    strict: bool,
    as_json: bool,
) -> None:
    """Find what will break when an engine loads the WADs with -file."""
    from wadpipe.pipeline.check import check

    target = chosen_target(target, wads)
    found = check(wads, iwad=iwad, target=target, allow=allow, strict=strict)
    errors, warnings = (sum(each.level == x for each in found) for x in ("error", "warning"))
    if as_json:
        say_json({"ok": not errors, "diagnostics": json_rows(found)})
    else:
        show(found)
        say(f"{count(errors, 'error')} and {count(warnings, 'warning')} for {target}")
    if errors:
        raise click.exceptions.Exit(1)
