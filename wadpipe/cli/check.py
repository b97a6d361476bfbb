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


# Too long for --help, so only the reference prints it.
DETAILS = """
The same checks run inside every build. An error means that an engine of the target dies, or cannot
play the mod. A warning is about something that looks or sounds wrong, or needs a certain port.
`--json` prints `ok` and [`diagnostics`](#diagnostics-in-json).

The WADs are loaded in order over the IWAD, and only what they bring or break is reported. A fault
that the IWAD already has is not held against the mod, even in a lump or a texture that the mod
repeats or only repaints.

- An IWAD that comes first, with no `--iwad`, is the whole game, and all of it is checked.
- With no IWAD, only what is certain without one is reported. In a build, `missing-lump`,
  `missing-switch` and `missing-frame` are then only warnings, unless it is a whole game that has
  its status bar and font.
- The faults of a map for the other game, such as E1M1 over Doom II, are only warnings.
- A DEHACKED lump is taken as loaded, with BEX and MBF21. Its thing numbers, its frames and all that
  it renames count.
- On `zdoom`, the names in TEXTURES or a TX_ range count as textures and flats. With DECORATE or
  ZScript, no thing or sprite frame is called unknown.
- In a PK3, files under `filter/` that the IWAD does not load are checked only for the includes and
  paths that their scripts name.

Some failures depend on play, and are not predicted. Those are too many visplanes or pieces of wall
in any view but the first; too many sprites in view; too many moving lifts, crushers or pressed
buttons; and a saved game that only grows too large later. Walls are judged with floors and ceilings
at their starting heights.

### How a map plays

`no-exit`, `missing-key`, `dead-tag`, `bare-wall` and `stuck-thing` find maps that run, but not as
their authors meant. Mappers break these rules on purpose, so each knows the usual tricks, and says
nothing where it is in doubt. A map with no warning may still have such a fault. Nor does wadpipe
work out whether an exit or a key can be reached.

They judge only Doom's and Heretic's maps in Doom's format, and so none in Hexen's format or UDMF.
With DECORATE, ZScript, an ACS library or FraggleScript, a script could do anything, so only
`bare-wall` is left.

### Heretic, Hexen and Strife

The checks use each game's own things, specials, sprites, sounds, songs, skies, switches and
animations. Some levels differ from Doom's:

- In Heretic and Hexen, `too-many-lumps`, `lower-case-name`, `bare-column`, `medusa` and
  `too-many-scrollers` are only warnings, and so is `missing-start` in a deathmatch map.
- In Hexen on `limit-removing`, an unknown texture, flat, thing or sector special, and a missing
  switch or patch, are errors, as Crispy Hexen quits on them. In Heretic, only the patch is.
- In Hexen below `zdoom`, every sky, fade table, song and frame that its scripts name must be there.
- In Heretic with a HEHACKED lump, no thing or sprite frame is called unknown. The patch itself is
  not checked, and DEHACKED is ignored.
- In Strife, only `bad-table` and `missing-patch` are errors, as its rules come from its source and
  no test runs its engine. Conversations are not checked.
"""
