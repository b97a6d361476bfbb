"""Start a project from the page, and change what its recipe says of the whole mod."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from wadpipe.engine.games import DOOM2
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.pipeline.init.project import init_project
from wadpipe.pipeline.writing import windows_fault
from wadpipe.recipe import editing
from wadpipe.serve.files import Change, ProjectFiles, contents, is_inside
from wadpipe.serve.finding import as_recipe_has_it, chosen_game
from wadpipe.serve.project import Project
from wadpipe.serve.recipes import RecipeEdits
from wadpipe.sources.base import load_base
from wadpipe.sources.inputs import Inputs, Listing
from wadpipe.sources.paths import DOOMMAKE_SCRIPT, RECIPE_NAMES, is_junk, is_recipe


def _listing(folder: str) -> Listing:
    with suppress(WadpipeError):
        return Inputs().scan(folder)
    return {}


def is_project(path: str) -> bool:
    """Whether there is something to build."""
    return os.path.isfile(path) or any(
        is_recipe(name) or (is_folder and name.lower() in KIND_FOLDERS)
        for name, is_folder in _listing(path).items()
    )


def projects_in(folder: str) -> list[str]:
    inner = (name for name, is_folder in _listing(folder).items() if is_folder)
    return [name for name in inner if any(map(is_recipe, _listing(os.path.join(folder, name))))]


def starts_in_place(folder: str) -> bool:
    """Otherwise the folder is for other things too, and a project gets one of its own in it."""
    names = {name.lower(): name for name in _listing(folder) if not is_junk(name)}
    has_art = "src" in names and is_project(os.path.join(folder, names["src"]))
    return has_art or DOOMMAKE_SCRIPT in names or all(name.endswith(".wad") for name in names)


def folder_named(folder: str, name: str) -> str:
    path = os.path.normpath(os.path.join(folder, name))
    fault = windows_fault(f"./{name}")
    if "/" in name or "\\" in name or name in ("", ".", "..") or not name.isprintable():
        fault = "it must be one folder's name, with no slash"
    elif not is_inside(folder, path):
        fault = "it is a link to another place"
    if fault:
        what, why = f"a project cannot have this name: {fault}", "it is the name of its folder"
        found = error(rules.BAD_NAME, what, name[:100], why=why, fix="use letters and digits")
        raise WadpipeError(found)
    return path


def start(folder: str, game: str, target: str) -> None:
    """`game` is empty if there is none yet."""
    game = game and chosen_game(game, folder)
    base = load_base(game, folder, Inputs()) if game else None
    if os.path.isdir(folder):  # the starter's art goes in src and the folders in it
        ProjectFiles(folder).require_all_inside(os.path.join(folder, "src"), "*")
    started = init_project(Path(folder))
    if base and base.game is not DOOM2:
        # The starter's room is built of Doom II's walls, and its sound is the pistol's.
        for path in started.created:
            if path.suffix == ".wad" or (path.suffix == ".wav" and base.game.family != "doom"):
                path.unlink()
    file = os.path.join(folder, RECIPE_NAMES[0])
    before = contents(file) or b""
    values = editing.read_values(before, file)
    if game:
        values["iwad"] = as_recipe_has_it(game, folder)
    if not os.path.exists(os.path.join(folder, DOOMMAKE_SCRIPT)):  # whose script has said
        values["target"] = target
    ProjectFiles(folder).apply([Change(file, before, editing.rewritten(before, file, values))])


def set_game(project: Project, game: str) -> None:
    with project.lock:
        game = chosen_game(game, project.folder)
        snapshot = project.refresh()
        if not (plan := snapshot.plan):
            raise WadpipeError(*snapshot.errors)
        if plan.base and os.path.samefile(plan.base.directory.file, game):
            return
        edits = RecipeEdits(project, plan.recipe)
        edits.top()["iwad"] = as_recipe_has_it(game, project.folder)
        project.files.do("choosing the game", edits.changes())
        project.rebuild()


def set_release(project: Project, fields: Mapping[str, str]) -> None:
    """Only those that differ from what the recipe, or one that it extends, says now."""
    with project.lock:
        recipe = project.refresh().current().plan.recipe
        changed = {
            key: text.strip()
            for key, text in fields.items()
            if text.strip() != (getattr(recipe.release, key, None) or "").strip()
        }
        if not changed:
            return
        edits = RecipeEdits(project, recipe)
        top = edits.top()
        release = top.pop("release", {}) | {k: editing.as_value(x) for k, x in changed.items()}
        if release := {key: value for key, value in release.items() if value != ""}:
            top["release"] = release
        project.files.do("the release's details", edits.changes())
        project.rebuild()
