"""`wadpipe preview`: a WAD, a PK3 or a project as one HTML page."""

import click

from wadpipe.cli.options import PATH, force_option, iwad_option, output_option, target_option
from wadpipe.cli.output import say, show
from wadpipe.cli.progress import progress_bar
from wadpipe.model.wording import count
from wadpipe.pipeline.build.flags import Flags


@click.command("preview")
@click.argument("mod", type=PATH, default=".")
@output_option("The page to write.")
@iwad_option
@target_option("The engines that the page's checks are for, in place of a project's own.")
@force_option
def command(mod: str, output: str, iwad: str | None, target: str, force: bool) -> None:
    """Show everything in a WAD, a PK3 or a project on one HTML page.

    With no MOD, show what this folder builds.
    """
    from wadpipe.pipeline.preview import is_project, preview_file, preview_project

    source = click.get_current_context().get_parameter_source("target")
    is_given = source is not click.core.ParameterSource.DEFAULT
    flags = Flags(iwad=iwad, target=target if is_given else None, force=force)
    errors = []
    if is_project(mod):
        with progress_bar("converting") as progress:
            size, findings = preview_project(mod, output, flags, progress)
        errors = [each for each in findings if each.level == "error"]
        show(errors)
    else:
        size = preview_file(mod, output, flags)
    but = f", but {count(len(errors), 'error')} would stop a build" if errors else ""
    say(f"wrote {output} ({size / 1e6:.1f} MB){but}")
