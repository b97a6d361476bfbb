"""The commands that run no build. Each imports its work as it runs, to start quickly."""

import os
from pathlib import Path
from typing import get_args

import click
import msgspec

from wadpipe.cli.options import PATH, iwad_option, output_option, page_path, target_option
from wadpipe.cli.output import json_option, json_rows, say, say_json, show
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.text import printable
from wadpipe.model.options import Nodes
from wadpipe.model.wording import count

_FORMATS = ("doom", "hexen", "udmf", "picture", "flat", "playpal", "colormap", "endoom", "jasc")
# The errors that still leave something to write.
_ALLOWABLE = ("lossy-map", "tall-picture", "flat-size")
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


@click.command("init")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(readable=False, path_type=Path)
)
def init_command(folder: Path) -> None:
    """Start a project that builds at once.

    DIR is this folder unless named. No file is ever overwritten.
    """
    from wadpipe.pipeline.init.project import init_project

    started = init_project(folder)
    for path in started.created:
        say(f"created {path}")
    for path in started.kept:
        say(f"kept the existing {path}")
    is_plain = all(char.isalnum() or char in "-_./:" for char in str(folder))
    argument = f" {folder}" if is_plain else f' "{folder}"'
    say(f"next: wadpipe build{argument if folder != Path() else ''}")


@click.command("check")
@click.argument("wads", metavar="WAD...", nargs=-1, required=True, type=PATH)
@iwad_option
@target_option("The engines that must load them.")
@json_option
def check_command(wads: tuple[str, ...], iwad: str | None, target: str, as_json: bool) -> None:
    """Find what will break when an engine loads the WADs with -file."""
    from wadpipe.pipeline.check import check

    found = check(wads, iwad=iwad, target=target)
    errors, warnings = (sum(each.level == x for each in found) for x in ("error", "warning"))
    if as_json:
        say_json({"ok": not errors, "diagnostics": json_rows(found)})
    else:
        show(found)
        say(f"{count(errors, 'error')} and {count(warnings, 'warning')} for {target}")
    if errors:
        raise click.exceptions.Exit(1)


@click.command("extract")
@click.argument("wad", type=PATH)
@output_option("The folder to fill. It must be new or empty.", metavar="DIR")
@iwad_option
def extract_command(wad: str, output: str, iwad: str | None) -> None:
    """Unpack a WAD into editable files, with a recipe that rebuilds it."""
    from wadpipe.pipeline.extract.job import extract

    done = extract(wad, output, iwad=iwad, jobs=None)
    show(done.diagnostics)
    say(f"extracted {count(len(done.files), 'file')}; the recipe is {done.recipe}")


@click.command("convert")
@click.argument("source", metavar="IN", type=PATH)
@output_option("The file to write. Its extension says what to make.", metavar="OUT")
@click.option(
    "--format",
    "form",
    metavar="F",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="For maps: doom, hexen or udmf. Where a file could be several things: picture, flat, "
    "playpal, colormap, endoom or jasc.",
)
@click.option(
    "--nodes",
    type=click.Choice(get_args(Nodes), case_sensitive=False),
    help="When to build maps' nodes. The default, auto, builds what is missing.",
)
@click.option(
    "--allow",
    multiple=True,
    metavar="RULE",
    type=click.Choice(_ALLOWABLE),
    help=f"Write the file despite this error: {', '.join(_ALLOWABLE)}.",
)
def convert_command(
    source: str, output: str, form: str | None, nodes: Nodes | None, allow: tuple[str, ...]
) -> None:
    """Convert one file to or from a lump, or every map of a WAD.

    \b
    wadpipe convert imp.png -o TROOA1.lmp
    wadpipe convert DSPISTOL.lmp -o pistol.wav
    wadpipe convert song.mid -o song.mus
    wadpipe convert colours.gpl -o COLORMAP.lmp
    wadpipe convert maps.wad -o text.wad --format udmf
    """
    from wadpipe.pipeline.convert.job import convert_file

    made = convert_file(source, output, format=form, nodes=nodes, allow=allow)
    show(made.diagnostics)
    say(f"wrote {Path(output)}: {made.result}, {len(made.data):,} bytes")


@click.command("ls")
@click.argument("wad", type=PATH)
@json_option
def ls_command(wad: str, as_json: bool) -> None:
    """List a WAD's lumps, with each one's kind and details."""
    from wadpipe.inspection.ls import list_entries
    from wadpipe.loaded.archive import Archive
    from wadpipe.sources.inputs import Inputs

    archive = Archive.of(Inputs().wad(wad), wad)
    rows = list_entries(archive)
    if as_json:
        say_json({"type": archive.directory.magic, "lumps": msgspec.to_builtins(list(rows))})
        return
    # No row numbers or offsets: as git's text form of a WAD, one new lump must be one new line.
    say(f"{'name':8}  {'kind':9}  {'bytes':>10}  {'crc32':8}  details")
    for row in rows:
        crc32 = row.crc32 if row.size else ""
        line = f"{printable(row.name):8}  {row.kind:9}  {row.size:>10,}  {crc32:8}"
        say(f"{line}  {row.details.text}".rstrip())


@click.command("diff")
@click.argument("before", type=PATH)
@click.argument("after", type=PATH)
@iwad_option
@click.option("--html", type=PATH, callback=page_path, help="Also write a side-by-side page.")
@json_option
def diff_command(
    before: str, after: str, iwad: str | None, html: str | None, as_json: bool
) -> None:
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


@click.command("preview")
@click.argument("wad", type=PATH)
@output_option("The page to write.", callback=page_path)
@iwad_option
@target_option("The engines that the page's checks are for.")
def preview_command(wad: str, output: str, iwad: str | None, target: str) -> None:
    """Show everything in a WAD on one HTML page."""
    from wadpipe.inspection.preview.page import preview_page
    from wadpipe.loaded.archive import Archive
    from wadpipe.pipeline.writing import write_atomically
    from wadpipe.sources.base import load_base
    from wadpipe.sources.inputs import Inputs

    inputs = Inputs()
    subject = inputs.wad(wad)
    base = None if iwad is None else load_base(iwad, ".", inputs)
    if base and os.path.samefile(base.directory.file, wad):
        base = None  # or all of it would be left out as the IWAD's
    page = preview_page(Archive.of(subject, wad, base), TARGETS[target])
    write_atomically(output, [page])
    say(f"wrote {output} ({len(page) / 1e6:.1f} MB)")
