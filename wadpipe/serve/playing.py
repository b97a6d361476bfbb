"""Start an engine from the page, and report if it fails."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import IO

from wadpipe.engine.slots import slot_order
from wadpipe.engine.targets import TARGETS
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.pipeline.build.cache import FOLDER
from wadpipe.pipeline.play import engine_choices, engine_name, play_command, read_loadout
from wadpipe.serve.files import Change, contents
from wadpipe.serve.finding import engine_beside_wadpipe, wadpipe_folder
from wadpipe.serve.project import Build, Project

_LAST_WORDS = 400  # bytes of the engine's output


def maps_of(build: Build) -> dict[str, list[str]]:
    own = [row.name for row in build.built.report.resources if row.kind == "maps"]
    own.sort(key=slot_order)
    base = build.built.base
    return {"own": own, "game": [name for name in (base.maps if base else ()) if name not in own]}


def play(
    project: Project, engine: str | None, slot: str | None, on_failure: Callable[[Diagnostic], None]
) -> str:
    """Gives the name of the engine, which is left running."""
    with project.lock:
        result = project.refresh().written()
        project.files.require_all_inside(os.path.dirname(result.output) or ".", "*.[dD][eE][hH]")
        if not engine and wadpipe_folder():
            mod = read_loadout(result.output, result.iwad, project.recipe, slot)
            engine = engine_beside_wadpipe(chain(*engine_choices(TARGETS[result.target], mod)))
        words = play_command(result, project.recipe, engine, slot)
    threading.Thread(target=_run, args=(words, on_failure), daemon=True).start()
    return engine_name(words[0])


def _run(words: list[str], on_failure: Callable[[Diagnostic], None]) -> None:
    try:
        # A file and not a pipe, so that the engine can outlive wadpipe.
        with tempfile.TemporaryFile() as log:
            status = subprocess.call(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            if not status:
                return
            what, why = f"the engine stopped with status {status}", _last_words(log)
    except OSError as cause:
        what, why = f"cannot start the engine: {cause.strerror}", "it may not be a program"
    fix = "look at the checks, or choose another engine"
    on_failure(error(rules.ENGINE_FAILED, what, words[0], why=why, fix=fix))


def _last_words(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_WORDS))
    lines = [x.strip() for x in log.read().decode(errors="replace").splitlines() if x.strip()]
    return f"it said: {' '.join(lines[-2:])}" if lines else "it gave no reason"


def _memo(project: Project) -> str:
    return os.path.join(project.folder, FOLDER, "engine.txt")


def _mark(project: Project) -> bytes:
    """Of this folder on this disk, which a project from someone else cannot bring with it."""
    return f"{os.stat(project.folder).st_ino} {os.path.realpath(project.folder)!a}\n".encode()


def remember_engine(project: Project, engine: str) -> None:
    with suppress(WadpipeError, OSError):  # it only saves typing
        path = _memo(project)
        project.files.apply([Change(path, contents(path), _mark(project) + os.fsencode(engine))])


def last_engine(project: Project) -> str:
    """Only ever a suggestion to confirm: a project from someone else must not name a program."""
    with suppress(WadpipeError, OSError):
        project.files.require_inside(_memo(project))
        memo, mark = contents(_memo(project)) or b"", _mark(project)
        if memo.startswith(mark):
            return memo.removeprefix(mark).decode(errors="replace")[:1000]
    return ""
