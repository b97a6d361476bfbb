"""`wadpipe diff`: what differs between two WADs, whatever their encoding."""

import os

import click

from wadpipe.cli.options import iwad_option
from wadpipe.cli.output import json_option, say, say_json
from wadpipe.cli.preview import refuse_overwriting
from wadpipe.formats.text import printable

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_FIELDS = ("kind", "name", "status", "details")


@click.command("diff")
@click.argument("before", type=click.Path(readable=False))
@click.argument("after", type=click.Path(readable=False))
@iwad_option
@click.option("--html", type=click.Path(readable=False), help="Also write a side-by-side page.")
@json_option
def command(before: str, after: str, iwad: str | None, html: str | None, as_json: bool) -> None:
    """Compare two WADs by meaning. Exits with 1 if they differ."""
    from wadpipe.formats.wad import Wad
    from wadpipe.inspection.diff.changes import tally
    from wadpipe.inspection.diff.compare import compare
    from wadpipe.loaded.archive import Archive
    from wadpipe.pipeline.writing import write_atomically
    from wadpipe.sources.base import load_base
    from wadpipe.sources.inputs import Inputs

    if html is not None:
        refuse_overwriting(html, "--html")
    inputs = Inputs()
    base = None if iwad is None else load_base(iwad, ".", inputs)
    # git names the null device as the other side of a file that is new or deleted.
    old, new = (
        Archive.of(Wad() if path in (os.devnull, "/dev/null") else inputs.wad(path), path, base)
        for path in (before, after)
    )
    changes = compare(old, new)
    if html is not None:
        from wadpipe.inspection.diff.page import diff_page

        write_atomically(html, [diff_page(old, new, changes)])
    if as_json:
        rows = [{field: getattr(change, field) for field in _FIELDS} for change in changes]
        say_json({"same": not changes, "changes": rows})
    else:
        for each in changes:
            head = f"{_SIGNS[each.status]} {each.kind:10}  {printable(each.name):8}"
            say(f"{head}  {'; '.join(each.details)}")
        say(", ".join(tally(changes)))
    if changes:
        raise click.exceptions.Exit(1)
