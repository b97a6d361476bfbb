"""`wadpipe diff`: what differs between two WADs, whatever their encoding."""

import click

from wadpipe.cli.options import PATH, iwad_option, page_path
from wadpipe.cli.output import json_option, json_rows, say, say_json
from wadpipe.formats.text import printable

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


@click.command("diff")
@click.argument("before", type=PATH)
@click.argument("after", type=PATH)
@iwad_option
@click.option("--html", type=PATH, callback=page_path, help="Also write a side-by-side page.")
@json_option
def command(before: str, after: str, iwad: str | None, html: str | None, as_json: bool) -> None:
    """Compare two WADs by meaning. Exits with 1 if they differ."""
    from wadpipe.inspection.diff.changes import tally
    from wadpipe.pipeline.diff import diff

    changes = diff(before, after, iwad=iwad, html=html).changes
    if as_json:
        say_json({"same": not changes, "changes": json_rows(changes)})
    else:
        for each in changes:
            head = f"{_SIGNS[each.status]} {each.kind:10}  {printable(each.name):8}"
            say(f"{head}  {'; '.join(each.details)}")
        say(", ".join(tally(changes)))
    if changes:
        raise click.exceptions.Exit(1)
