import click

from wadpipe.cli.options import PATH, allow_option, force_option, iwad_option, strict_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar


@click.command("release")
@click.argument("recipe", default=".", type=PATH)
@click.option(
    "-o",
    "--output",
    default="dist",
    type=PATH,
    metavar="DIR",
    help="Where the zip goes.  [default: dist]",
)
@iwad_option
@allow_option
@strict_option
@force_option
def command(
    recipe: str, output: str, iwad: str | None, allow: tuple[str, ...], strict: bool, force: bool
) -> None:
    """Make a zip to hand out: the WAD, its text file and a manifest.

    With no RECIPE, release this folder.
    """
    from wadpipe.pipeline.release.package import release

    with progress_bar("converting") as progress:
        made = release(
            recipe,
            output,
            iwad=iwad,
            allow=allow,
            strict=strict,
            force=force,
            jobs=None,
            progress=progress,
        )
    show(made.diagnostics)
    if made.documents:
        say(f"{made.files[0]} also hands out these documents: {', '.join(made.documents)}")
    if made.kept:
        say(f"kept the version that was there as {made.kept}")
    say(f"wrote {made.output} ({', '.join(made.files)} and its manifest)")


# Too long for --help, so only the reference prints it.
DETAILS = """
The zip is named after the recipe's `output`, and holds these files:

- The mod, with [partial ranges](recipe.md#ranges).
- `NAME.txt`, with every field of the /idgames archive's template. wadpipe fills in the levels with
  their titles and authors, the sounds, starts and skill settings, and the engine that is needed.
  The recipe's [`release`](recipe.md#in-release) gives the rest. It has no date unless you give one.
- `NAME.deh`, for the targets below `boom`, which do not read the DEHACKED lump.
- Those in the recipe's [`files`](recipe.md#files).
- `manifest.json`, which says what it was all made from.

A zip of another `version` that is in the way is kept, as in `NAME-1.0.zip` or
`NAME-unversioned.zip`. If another file has that name, a number is added.

A release cannot be taken back, so wadpipe first looks through all of it, including the WADs and
zips inside. It stops at [`iwad-data`](messages.md#iwad-data),
[`private-file`](messages.md#private-file), [`outside-link`](messages.md#outside-link) and
[`unused-file`](messages.md#unused-file).

Equal inputs, IWAD and library versions give an equal WAD, whatever the folder, clock, locale, file
order, job count or cache. Only resizing, resampling, looped sounds and the decoding of JPEG, MP3
and Ogg may also depend on the platform. The zip is equal too, given the same zlib.

### The manifest

- `format` is 1. Every later wadpipe reads it.
- `wadpipe` and `libraries` are the versions that made the release, and `version` is the mod's, if
  it has one.
- `iwad` has the game's `name` and `sha256`, or is null.
- `allow` lists the rules that were given with `--allow`, if any. `verify` allows them too.
- `inputs` has the SHA-256 of each file that was read, by its path from the recipe. One outside the
  recipe's folder is `.../NAME`, so that your folders stay unknown.
- `files` has the SHA-256 of the zip's other files.
- `checksum` is a hash of the other fields, but for the versions of wadpipe and its libraries. It
  shows an edit, but is not a signature.
"""
