"""`wadpipe ls`: a WAD's directory."""

import click
import msgspec

from wadpipe.cli.options import PATH
from wadpipe.cli.output import json_option, say, say_json
from wadpipe.formats.text import printable


@click.command("ls")
@click.argument("wad", type=PATH)
@json_option
def command(wad: str, as_json: bool) -> None:
    """List a WAD's lumps, with each one's kind and details."""
    from wadpipe.inspection.ls import list_entries
    from wadpipe.loaded.archive import Archive
    from wadpipe.sources.inputs import Unhashed
    from wadpipe.sources.packed import read_directory

    archive = Archive([read_directory(wad, Unhashed())])
    rows = list_entries(archive)
    if as_json:
        say_json({"type": archive.directory.type, "lumps": msgspec.to_builtins(list(rows))})
        return
    # No row numbers or offsets: as git's text form of a WAD, one new lump must be one new line.
    say(f"{'name':8}  {'kind':9}  {'bytes':>10}  {'crc32':8}  details")
    for row in rows:
        crc32 = row.crc32 if row.size else ""
        line = f"{printable(row.name):8}  {row.kind:9}  {row.size:>10,}  {crc32:8}"
        details = f"{printable(row.path)}: {row.details.text}" if row.path else row.details.text
        say(f"{line}  {details}".rstrip(": "))
