import subprocess

import click

from wadpipe.cli.build import run
from wadpipe.cli.options import PATH, force_option, iwad_option
from wadpipe.cli.output import say
from wadpipe.cli.reporting import chosen_detail, detail_options, present
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags

_ERROR_EXITS = (0xFF, 0xFFFFFFFF)  # exit(-1), on Unix and on Windows


class _Command(click.Command):
    """click would take the first word after `--` for the recipe."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[__name__] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- ENGINE ARGUMENTS]"]


@click.command("play", cls=_Command)
@click.argument("recipe", default=".", type=PATH)
@click.option("--engine", metavar="PROGRAM", help="The engine to start.  [default: one on PATH]")
@click.option(
    "--map",
    "slot",
    metavar="SLOT",
    help="The map to start, such as MAP07.  [default: the mod's first]",
)
@iwad_option
@click.option(
    "--skill", type=click.IntRange(1, 5), metavar="1-5", help="The skill; 4 is Ultra-Violence."
)
@force_option
@detail_options
def command(
    recipe: str,
    engine: str | None,
    slot: str | None,
    iwad: str | None,
    skill: int | None,
    force: bool,
    quiet: bool,
    verbose: bool,
) -> None:
    """Build a recipe, and start an engine on the result.

    Whatever follows -- goes to the engine, as in `wadpipe play -- -nomonsters`.
    """
    from wadpipe.pipeline.play import play_command, prepare_recording, recordings

    detail = chosen_detail(quiet, verbose)
    outcome = run(Builder(recipe, Flags(iwad=iwad, force=force)))
    if isinstance(outcome, WadpipeError):
        raise outcome
    present(outcome, detail=detail)
    slot = slot and (f"MAP{slot:0>2}" if slot.isdigit() else slot.upper())
    words = play_command(
        outcome, recipe, engine, slot, skill, click.get_current_context().meta[__name__]
    )
    if not quiet:
        say(subprocess.list2cmdline(words))
    prepare_recording(words)
    earlier = recordings(words)
    try:
        status = subprocess.run(words, check=False).returncode
        recorded = sorted(path for path, _ in recordings(words) - earlier)
        for path in () if quiet else recorded:
            say(f"recorded {path}")
        if recorded and status in _ERROR_EXITS:  # Doom ends every recording with I_Error
            status = 0
        what = f"the engine stopped with status {status}" if status else ""
    except OSError as cause:
        what = f"cannot start the engine: {cause.strerror}"
    if what:
        why, fix = (
            "its own message, if any, is above",
            "run `wadpipe check`, or try another --engine",
        )
        raise WadpipeError(error(rules.ENGINE_FAILED, what, words[0], why=why, fix=fix))


# Too long for --help, so only the reference prints it.
DETAILS = """
A `-warp`, `-skill` or `-complevel` after `--` replaces wadpipe's own, and a `-file` adds to it. The
rest of the engine's command line is chosen like this:

- The engine is the first on PATH that runs the target: `chocolate-doom`, `crispy-doom`,
  `dsda-doom`, `woof`, other Boom ports, and then `uzdoom`, `gzdoom` and their kin. Heretic, Hexen
  and Strife get `chocolate-heretic` and so on, or the ZDoom family.
- The game is that of `--iwad`, or the recipe's. With neither, it is Doom II or Freedoom Phase 2,
  and for an ExMy map Doom or Phase 1.
- The mod is loaded with `-file`, or with `-merge` when Chocolate or Crispy Doom must load partial
  sprites. For those two, each DEHACKED lump is written beside the WAD, as in `NAME.play1.deh`.
- dsda-doom, Woof, PrBoom+ and their kin get the recipe's [`complevel`](recipe.md#complevel), or the
  mod's own COMPLVL. With neither, `-complevel` is 21 for `boom`. Below that it is 2 for Doom II, 3
  for Doom and 4 for Final Doom. PrBoom+ has no level 21, and gets none.
- The map is that of `--map`, which must be in the mod or the IWAD, or else the mod's first. Hexen
  warps by MAPINFO's `warptrans`, so below `zdoom` the map needs a number there that no earlier map
  has.

With `-record NAME`, the demo's folder is made first. Chocolate Doom ends every recording with the
status of an error, so that status is no failure once a demo has been written.
"""
