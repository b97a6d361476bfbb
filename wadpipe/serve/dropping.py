"""Put a file that was dropped on the page where the build will find it."""

import os
from itertools import count

from msgspec import Struct

from wadpipe.convert.importers import suffixes_of
from wadpipe.engine.games import DOOM2
from wadpipe.formats.names import name_fault
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import KIND_FOLDERS, Kind
from wadpipe.pipeline.build.plan import BuildPlan
from wadpipe.pipeline.writing import windows_fault
from wadpipe.recipe.editing import cannot_edit
from wadpipe.serve.files import Change, contents, is_inside
from wadpipe.serve.project import Project
from wadpipe.serve.recipes import RecipeEdits
from wadpipe.sources.editors import is_editors, is_junk_among_pictures
from wadpipe.sources.inputs import Inputs, fold
from wadpipe.sources.items import Item, file_item, split_suffix

_NEW_SOURCE = "added"


class _Taken(Struct, frozen=True):
    name: str
    path: str
    changes: list[Change]
    is_in_new_source: bool


class Drop:
    """Files that are dropped together. They are written at the end: one build, and one undo."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._taken: dict[tuple[Kind, str], _Taken] = {}

    def take(self, kind: Kind, name: str, data: bytes, *, may_replace: bool) -> None:
        """Unless it `may_replace`, a file in the way is `output-exists`."""
        project = self._project
        with project.lock:
            plan = self._plan()
            game = plan.base.game if plan.base else DOOM2
            item = _checked(file_item(kind, name, name, game), name, plan)
            root = _source_folder(project, plan)
            path, rivals = _place(project, plan, item, root or _new_source(project.folder))
            for each in (path, *rivals):
                project.files.require_inside(each)
            # As in `_place`, an editor's file may lie beside its export.
            key = kind, fold(name if is_editors(name) else split_suffix(name)[0])
            in_the_way = [self._taken[key].path] if key in self._taken else rivals
            if in_the_way and not may_replace:
                where = in_the_way[0]
                what = f"{os.path.relpath(where, project.folder)} is there already"
                why, fix = "it would be lost", "replace it, or give the new file another name"
                raise WadpipeError(error(rules.OUTPUT_EXISTS, what, where, why=why, fix=fix))
            changes = [Change(path, contents(path), data)]
            changes += [Change(each, contents(each), None) for each in rivals if each != path]
            self._taken[key] = _Taken(name, path, changes, not root and not rivals)

    def finish(self) -> tuple[list[str], list[Diagnostic]]:
        """The paths of the files that were added, and why any others were not."""
        project = self._project
        with project.lock:
            taken, self._taken = list(self._taken.values()), {}
            left_out: list[Diagnostic] = []
            while taken:
                recipe = self._plan().recipe
                is_step = self._write(taken, recipe)
                has_errors = bool(project.rebuild().errors)
                read = [each for each in taken if has_errors or project.digest_of(each.path)]
                if len(read) == len(taken):
                    break
                for each in (x for x in taken if not project.digest_of(x.path)):
                    what = f"the build would leave {each.name} out"
                    fix = "check its name, and the source's `only` and `exclude`"
                    left_out += cannot_edit(what, recipe.file, fix).diagnostics
                if is_step:
                    project.files.undo()
                    project.rebuild()
                taken = read
            return [os.path.relpath(each.path, project.folder) for each in taken], left_out

    def _plan(self) -> BuildPlan:
        snapshot = self._project.refresh()
        if not snapshot.plan or not snapshot.plan.sources:
            raise WadpipeError(*snapshot.errors)
        return snapshot.plan

    def _write(self, taken: list[_Taken], recipe: Recipe) -> bool:
        """Whether there is anything to undo."""
        project, listing = self._project, []
        if new := [each.path for each in taken if each.is_in_new_source]:
            edits = RecipeEdits(project, recipe)
            folder = {"folder": os.path.basename(os.path.dirname(os.path.dirname(new[0])))}
            sources = edits.top().setdefault("sources", [])
            if folder not in sources:
                sources.append(folder)
            listing = edits.changes()
        # An export and its editor's file may both take the place of one old file.
        changes = {x.path: x for each in taken for x in each.changes[1:]}
        changes |= {each.path: each.changes[0] for each in taken}
        verb = "replacing" if all(any(x.before for x in y.changes) for y in taken) else "adding"
        named = taken[0].name if len(taken) == 1 else f"{len(taken)} files"
        is_step = project.files.do(f"{verb} {named}", list(changes.values()))
        project.files.apply(listing)  # it stays after an undo, as the empty folder does
        return is_step


def add_file(project: Project, kind: Kind, name: str, data: bytes, *, may_replace: bool) -> str:
    """A drop of one file. Gives its path."""
    drop = Drop(project)
    with project.lock:
        drop.take(kind, name, data, may_replace=may_replace)
        paths, left_out = drop.finish()
    if left_out:
        raise WadpipeError(*left_out)
    return paths[0]


def _checked(item: Item, name: str, plan: BuildPlan) -> Item:
    if "/" in name or "\\" in name or not name.isprintable():
        raise cannot_edit("that is not a plain file name", name[:100], "drop the file itself")
    suffix = split_suffix(name)[1]
    if not item.importer:
        what = f"a {suffix or 'suffix-less'} file cannot become one of the {item.kind}"
        why = "a file's section says what it is for"
        fix = f"drop it on another section, or save it as {', '.join(suffixes_of(item.kind)[:4])}"
        raise WadpipeError(error(rules.UNKNOWN_FILE, what, name, why=why, fix=fix))
    fault = windows_fault(f"./{name}")  # or c: would pass for a drive
    if is_junk_among_pictures(name) or not name:
        fault = "a build skips a file with this name"
    # Files in a PK3 have names of any length, and a WAD of maps has its maps' names.
    is_free = item.importer is not None and item.importer.holds_many
    if not fault and not is_free and not any(each.keeps_paths for each in plan.sources):
        fault = name_fault(item.name)
    if fault:
        why = "a file's name is its name in the game, and says what it replaces"
        fix = "give it a name of up to 8 letters and digits"
        if item.kind == "sprites":
            fix += ", such as trooa1 for one picture, or troo for an animation or a sheet"
        raise WadpipeError(error(rules.BAD_NAME, fault, name, why=why, fix=fix))
    return item


def _source_folder(project: Project, plan: BuildPlan) -> str:
    """The last, whose files go on top of the others'."""
    folders = [each.name for each in plan.sources if each.source.folder]
    usable = (x for x in reversed(folders) if os.path.isdir(x) and is_inside(project.folder, x))
    return next(usable, "")


def _new_source(project: str) -> str:
    names = (f"{_NEW_SOURCE}{number if number > 1 else ''}" for number in count(1))
    return next(
        x for x in (os.path.join(project, name) for name in names) if not os.path.lexists(x)
    )


def _place(project: Project, plan: BuildPlan, item: Item, root: str) -> tuple[str, list[str]]:
    """Where it goes, and the files that it takes the place of."""
    name = item.label
    # A file that the build reads under this name is meant, wherever the recipe has it.
    for source in reversed(plan.sources):
        for entry in source.entries:
            file = entry.origin.file
            is_same = entry.kind == item.kind and fold(os.path.basename(file)) == fold(name)
            if is_same and os.path.isfile(file) and is_inside(project.folder, file):
                return file, [file]
    inputs = Inputs()
    folders = [x for x in inputs.scan(root) if KIND_FOLDERS.get(x.lower()) == item.kind]
    folder = os.path.normpath(os.path.join(root, folders[0] if folders else item.kind))
    # Windows would take two spellings for one file, and a build refuses two files for one lump.
    rivals = [os.path.join(folder, x) for x in inputs.scan(folder) if fold(x) == fold(name)]
    path = rivals[0] if rivals else os.path.join(folder, name)
    for source in (each for each in plan.sources if each.name == root):
        for entry in source.entries:
            file = entry.origin.file
            stem = split_suffix(file)[0]
            # An editor's own file is the artist's original, and gives way to an export by itself.
            is_rival = fold(stem) == fold(split_suffix(name)[0]) and not is_editors(
                os.path.basename(file)
            )
            if entry.kind == item.kind and is_rival:
                rivals.append(file)
    return path, list(dict.fromkeys(rivals))
