"""Check WADs that are already on disk."""

import os
from collections.abc import Iterable

from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, has_errors, softened
from wadpipe.model.directory import Directory
from wadpipe.model.recipe import Word
from wadpipe.model.strictness import strict_errors, unknown_rules
from wadpipe.pipeline.build.flags import ArgumentError, make_flags, path_list, require_choice
from wadpipe.sources.inputs import AnyPath, Unhashed
from wadpipe.sources.iwads import find_iwad
from wadpipe.sources.packed import read_directory, target_for


def check(
    wads: AnyPath | Iterable[AnyPath],
    *,
    iwad: AnyPath | None = None,
    target: str | None = None,
    allow: Iterable[str] = (),
    strict: bool = False,
) -> list[Diagnostic]:
    """Predict what an engine does with `wads`, loaded in order over `iwad` as with -file.

    With no `iwad`, a first WAD that is an IWAD is the game. With no `target`, a PK3 is checked for
    `zdoom`, and anything else for `vanilla`. Every problem is returned, not raised, a file that
    cannot be read included.
    """
    if target is not None:
        require_choice("target", target)
    if not (paths := path_list(wads)):
        what, why = "there are no WADs to check", "an empty list would pass every check"
        raise ArgumentError(error(rules.MISSING_FILE, what, "wads", why=why, fix="name a WAD"))
    allowed = make_flags(None, {"allow": allow}).allow
    if unknown := list(unknown_rules([Word(rule, Origin("allow")) for rule in allowed])):
        raise ArgumentError(*unknown)
    inputs = Unhashed()
    problems: list[Diagnostic] = []

    def read(path: str, *, look_up: bool = False) -> Directory | None:
        try:
            path = find_iwad(path, "", inputs) if look_up else path
            return read_directory(path, inputs)
        except WadpipeError as failure:
            problems.extend(failure.diagnostics)
            return None

    base = None if iwad is None else read(os.fspath(iwad), look_up=True)
    files = [file for path in paths if (file := read(path))]
    if has_errors(problems):
        return problems
    found = run_checks(files, base, TARGETS[target_for(target, paths)])
    found = [softened(x) if x.rule in allowed else x for x in found]
    return found + strict_errors(found, allowed) if strict else found
