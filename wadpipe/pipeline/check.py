"""Check WADs that are already on disk."""

import os
from collections.abc import Iterable

from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, has_errors
from wadpipe.model.directory import Directory
from wadpipe.pipeline.build.flags import ArgumentError, path_list, require_choice
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import find_iwad


def check(
    wads: AnyPath | Iterable[AnyPath], *, iwad: AnyPath | None = None, target: str = "vanilla"
) -> list[Diagnostic]:
    """Predict what an engine does with `wads`, loaded in order over `iwad` as with -file.

    With no `iwad`, a first WAD that is an IWAD is the game. Every problem is returned, not raised,
    a file that cannot be read included.
    """
    require_choice("target", target)
    if not (paths := path_list(wads)):
        what, why = "there are no WADs to check", "an empty list would pass every check"
        raise ArgumentError(error("missing-file", what, "wads", why=why, fix="name a WAD"))
    inputs = Inputs()
    problems: list[Diagnostic] = []

    def read(path: str, *, look_up: bool = False) -> Directory | None:
        try:
            path = find_iwad(path, "", inputs) if look_up else path
            return Directory.of(inputs.wad(path), path)
        except WadpipeError as failure:
            problems.extend(failure.diagnostics)
            return None

    base = None if iwad is None else read(os.fspath(iwad), look_up=True)
    files = [file for path in paths if (file := read(path))]
    return problems if has_errors(problems) else run_checks(files, base, TARGETS[target])
