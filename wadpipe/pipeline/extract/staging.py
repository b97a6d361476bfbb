"""Fill a folder so that a failed or killed run leaves nothing that builds, or blocks a retry.

The files are written to a hidden folder, which then takes the output's name. A folder that exists
cannot be replaced (it may be a link, a drive, or some shell's current folder), so there the hidden
one lies inside, and its entries are moved up. Until all are in place, a recipe that cannot be
built stands in for the real one, and lists what the next run may remove.
"""

import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error

RECIPE = "wadpipe.yaml"
_UNFINISHED = "this extraction did not finish: run it again"  # a build quotes it as an unknown key
_STAGE = re.compile(r"\.wadpipe-[0-9a-f]{14}")
_ABANDONED_AFTER = 3600  # seconds
_WAITS = (0.1, 0.4, 1.5)  # seconds


@contextmanager
def staging(output: str) -> Iterator[Path]:
    """A hidden folder to fill and `publish`. Raises WadpipeError unless `output` is free."""
    folder = Path(os.path.realpath(output))
    if os.path.lexists(output) and not folder.is_dir():
        raise _taken("this is not a folder", output)
    prefix = f".wadpipe-{zlib.crc32(os.fsencode(folder.name.lower())):08x}"
    stage = (folder if folder.is_dir() else folder.parent) / (prefix + os.urandom(3).hex())
    try:
        if stage.parent == folder:
            _clear(folder, output)
        stage.mkdir(parents=True)
        (stage / RECIPE).write_text(json.dumps({_UNFINISHED: []}))
        for place in (folder, folder.parent):
            _sweep(place, stage, "" if place == folder else prefix)
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def publish(stage: Path, output: str, files: list[str], recipe: bytes) -> None:
    folder, real, stand_in = Path(os.path.realpath(output)), stage / ".recipe", stage / ".list"
    entries = [path for path in stage.iterdir() if path.name != RECIPE]
    (stage / RECIPE).stat()  # gone if another run took this one for dead, and swept its files away
    real.write_bytes(recipe)
    if stage.parent != folder:
        _move(real, stage / RECIPE)
        _move(stage, folder)
        return
    _clear(folder, output)
    stand_in.write_text(json.dumps({_UNFINISHED: files}))
    try:
        _move(stand_in, folder / RECIPE)
        for path in entries:
            _move(path, folder / path.name)
        _move(real, folder / RECIPE)
    except BaseException:
        with suppress(OSError, WadpipeError):
            _clear(folder, output)
        raise


def _move(source: Path, to: Path) -> None:
    """Windows refuses for as long as a virus scanner is reading one of the new files."""
    for wait in _WAITS:
        with suppress(PermissionError):
            return os.replace(source, to)
        time.sleep(wait)
    return os.replace(source, to)


def _clear(folder: Path, output: str) -> None:
    """Undo a half-done `publish`. If anything else is there, or was edited, touch nothing."""
    entries = [path for path in folder.iterdir() if not _STAGE.fullmatch(path.name)]
    if not entries:
        return
    stand_in = folder / RECIPE
    try:
        listed = {folder / name for name in json.loads(stand_in.read_bytes())[_UNFINISHED]}
    except (OSError, ValueError, LookupError, TypeError):
        raise _taken("this folder is not empty", output) from None
    folders, written = {x for path in listed for x in path.parents}, stand_in.stat().st_mtime_ns
    found = [x for path in entries if path != stand_in for x in (path, *path.rglob("*"))]
    for path in found:
        is_ours = path in folders or (path in listed and path.stat().st_mtime_ns <= written)
        if path.is_symlink() or not is_ours:
            raise _taken("this folder is not empty", output)
    for path in (*sorted(found, reverse=True), stand_in):
        path.rmdir() if path.is_dir() else path.unlink()


def _sweep(place: Path, stage: Path, prefix: str) -> None:
    """Remove what killed runs left: for this output at once, for others when they are old."""
    with suppress(OSError):
        for path in [x for x in place.iterdir() if _STAGE.fullmatch(x.name) and x != stage]:
            with suppress(OSError):
                age = time.time() - path.stat().st_mtime
                if path.name.startswith(prefix) or age > _ABANDONED_AFTER:
                    # Renamed first, so that a run which is alive after all cannot publish half.
                    doomed = path.with_name(stage.name[:-6] + os.urandom(3).hex())
                    shutil.rmtree(path.rename(doomed))


def _taken(what: str, output: str) -> WadpipeError:
    why = "extracting never overwrites a file, nor mixes with what is there"
    fix = "name a new or empty folder with -o"
    return WadpipeError(error(rules.OUTPUT_EXISTS, what, output, why=why, fix=fix))
