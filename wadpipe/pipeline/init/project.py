"""Start a project: a recipe, and a little art that builds at once."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from msgspec import Struct

from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.pipeline.writing import refuse_bad_name, remove_leftovers, replace_file
from wadpipe.recipe.schema import json_schema
from wadpipe.sources.paths import DOOMMAKE_SCRIPT, RECIPE_NAMES, is_hidden

_RECIPE = "wadpipe.yaml"
_SOURCES = "src"
_EMPTY_FOLDERS = ("textures", "patches", "sprites", "graphics", "music", "lumps")


class Started(Struct, frozen=True):
    created: list[Path]
    kept: list[Path]  # were there already, and are untouched
    remarks: list[str]  # what a DoomMake project does and its recipe does not


def init_project(folder: Path) -> Started:
    """Never overwrites a file. A folder that already has art gets a recipe for that art.

    Each file appears whole, and the recipe last, so running it again finishes a killed run.
    """
    refuse_bad_name(folder)
    started = Started([], [], [])
    try:
        present = {x.name.lower(): x for x in folder.iterdir()} if folder.exists() else {}
        _refuse_project(present)
        if DOOMMAKE_SCRIPT in present:
            from wadpipe.pipeline.init.doommake import migrate

            recipe, remarks = migrate(str(folder))
            started.remarks.extend(remarks)
            files, empty_folders = _with_schema(recipe), tuple[str, ...]()
        else:
            files, empty_folders = _plan(present, folder.resolve().name or "mod")
        for name in empty_folders:
            (folder / _SOURCES / name).mkdir(parents=True, exist_ok=True)
        for name in sorted(files, key=lambda name: name == _RECIPE):
            _create(folder / name, files[name], started)
    except OSError as cause:
        for path in started.created:
            with contextlib.suppress(OSError):
                path.unlink()
        what = f"cannot start a project here: {(cause.strerror or str(cause)).lower()}"
        why = "a project needs a folder that can be written to"
        where = str(cause.filename or folder)
        raise WadpipeError(
            error(rules.CANNOT_WRITE, what, where, why=why, fix="name another folder")
        ) from None
    return started


def _refuse_project(present: dict[str, Path]) -> None:
    for name in RECIPE_NAMES:
        if name in present:
            what = f"this folder already has a {name}"
            why = "it is a project already, and a new recipe would take its place"
            fix = "run `wadpipe build` on it, or name a new folder"
            raise WadpipeError(
                error(rules.PROJECT_EXISTS, what, str(present[name]), why=why, fix=fix)
            )


def _plan(present: dict[str, Path], name: str) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """The files to write, and the empty folders that show where other art goes."""
    starter = resources.files("wadpipe.pipeline.init") / "starter"
    recipe = (starter / _RECIPE).read_text("utf-8")
    art = dict(_walk(starter / _SOURCES, _SOURCES))
    own = _own_sources(present, art)
    recipe = recipe.replace(f"folder: {_SOURCES}", f"folder: {own or _SOURCES}")
    # Spelled out, so that a copy in a folder of another name makes the same release.
    stem = re.sub(r"[^\w.-]+", "-", name)
    files = {
        **_with_schema(recipe.replace("build/mod.wad", f"build/{stem}.wad")),
        # Packaged without their dots, or git and the wheel builder would obey them.
        ".gitattributes": (starter / "gitattributes").read_bytes(),
        ".gitignore": (starter / "gitignore").read_bytes(),
    }
    if own:
        return files, ()
    return files | art, _EMPTY_FOLDERS


def _with_schema(recipe: str) -> dict[str, bytes]:
    schema = json.dumps(json_schema(), indent=2) + "\n"
    return {_RECIPE: recipe.encode(), "wadpipe.schema.json": schema.encode()}


def _own_sources(present: dict[str, Path], starter_art: dict[str, bytes]) -> str | None:
    """Where the folder's own kind folders are, if it has any."""
    if any(present[name].is_dir() for name in present.keys() & KIND_FOLDERS.keys()):
        return "."
    sources = present.get(_SOURCES)
    if not sources or not sources.is_dir():
        return None
    for kind in sources.iterdir():
        if kind.name.lower() not in KIND_FOLDERS or not kind.is_dir():
            continue
        if not all(_is_starters(file, starter_art) for file in kind.iterdir()):
            return sources.name
    return None


def _is_starters(file: Path, starter_art: dict[str, bytes]) -> bool:
    """Whether a killed run could have left it."""
    data = starter_art.get("/".join(file.parts[-3:]))
    return is_hidden(file.name) or (data is not None and file.read_bytes() == data)


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}/{entry.name}")
        else:
            yield f"{prefix}/{entry.name}", entry.read_bytes()


def _create(path: Path, data: bytes, started: Started) -> None:
    remove_leftovers(path, older_than=0)
    if os.path.lexists(path):
        started.kept.append(path)
    else:
        replace_file(str(path), [data])
        started.created.append(path)
