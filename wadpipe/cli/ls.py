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


# Too long for --help, so only the reference prints it.
DETAILS = """
Every entry is listed in order, markers and duplicates included. The kind is one of a recipe's,
`marker`, or `file` for a PK3's file that has only a path and no name. A sound, song or picture in a
range such as DS_START has the kind that it would have outside it. Pictures in TX_START and HI_START
are `lumps`. A lump that cannot be understood is listed as `unreadable`, with the reason. `ls` reads
only a picture's header, and [`check`](#check) reads the rest.

`--json` prints the WAD's `type` and its `lumps`. Each lump has `name`, `kind`, `size`, `crc32` and
`details`, and in a PK3 or a ZIP the `path` of its file. These are the keys of `details`:

- `text` is the listing's last column, whose wording may change.
- `format` is `picture`, `raw`, or an image format such as `png`, `jpeg` or `tga`; `sound`,
  `speaker`, `mus`, `midi`, or a file type such as `wav`; `doom`, `hexen` or `udmf` for a map, and
  `part` for its lumps; or `table`, `text`, `data`, `empty` or `unreadable`.
- `width` and `height` are the pixels of a picture, an image or a flat, and `offset` is a picture's
  or an image's `[left, top]`.
- `seconds` is how long a sound, a WAV, a MUS or a MIDI plays, and `rate` is a sound's or a WAV's
  samples a second.
"""
