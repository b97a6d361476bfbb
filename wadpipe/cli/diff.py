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
@click.option("--html", type=PATH, help="Also write a side-by-side page.")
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
