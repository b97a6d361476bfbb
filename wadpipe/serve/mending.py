"""The buttons under an error, which make the change to the recipe that its fix asks for."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from string import ascii_uppercase

from wadpipe.convert.image.sheets import count_cells
from wadpipe.formats.errors import FormatError
from wadpipe.formats.text import printable
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, Remedy, WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Spec
from wadpipe.model.recipe import Listed, Source
from wadpipe.model.wording import count
from wadpipe.recipe.editing import cannot_edit, read_values
from wadpipe.serve.files import contents
from wadpipe.serve.project import Project, Snapshot
from wadpipe.serve.recipes import RecipeEdits, listed_entry
from wadpipe.sources.items import Item

_FILE_OPTIONS = ("size", "format", "transparent")

Edit = Callable[[RecipeEdits], None]


class Mends:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def of(self, found: Diagnostic) -> dict[str, Edit]:
        """By the label of its button."""
        return dict(self._offers(found)) if self._snapshot.plan else {}

    def _offers(self, found: Diagnostic) -> Iterator[tuple[str, Edit]]:
        if idle := self._idle.get(found):
            yield "Remove this line", partial(_remove, idle)
            if len(self._idle) > 1:
                every = [line for lines in self._idle.values() for line in lines]
                yield f"Remove all {count(len(self._idle), 'such line')}", partial(_remove, every)
        if found.rule == rules.MISSING_FILE.name and (source := self._of_one_file.get(found.place)):
            yield "Remove it from the recipe", lambda edits: edits.remove(source)
        item = self._items.get(found.where)
        if item and found.rule == rules.SPRITE_NAME.name and (frames := _frames_on(item[1])):
            yield f"Cut it into {frames} frames", partial(_cut, item[1], frames)
        for remedy in (each for each in found.remedies if each.value):
            label = f"Set {remedy.option}: {remedy.value}"
            if remedy.option == "target":
                yield label, partial(_set_target, remedy.value)
            elif remedy.option in _FILE_OPTIONS and item:
                yield label, partial(_set_option, remedy, *item)

    @cached_property
    def _of_one_file(self) -> dict[Origin | None, Source]:
        """The sources that have one file and no more, such as a sheet, by the line of its path."""
        plan = self._snapshot.plan
        return {
            each.listed[0].path.origin: each
            for each in (plan.recipe.sources if plan else ())
            if len(each.listed) == 1 and isinstance(each.listed[0], Listed)
            if not (each.folder or each.wad or each.deutex)
        }

    @cached_property
    def _items(self) -> dict[str, tuple[Source, Item]]:
        """As an error says where it is."""
        plan = self._snapshot.plan
        return {
            entry.origin.naming(entry.name): (each.source, entry)
            for each in (plan.sources if plan else ())
            for entry in each.entries
            if isinstance(entry, Item)
        }

    @cached_property
    def _idle(self) -> dict[Diagnostic, list[tuple[Source, str]]]:
        """The globs of `options` that match nothing, as when a dragged picture has been deleted."""
        plan = self._snapshot.plan
        errors = {
            (each.place, each.subjects): each
            for each in self._snapshot.errors
            if each.rule == rules.NO_MATCH.name
        }
        return grouped(
            (errors[word.origin, (word.text,)], (source, word.text))
            for source in (plan.recipe.sources if plan else ())
            for word, _ in source.options_by_glob
            if (word.origin, (word.text,)) in errors
        )


def _remove(globs: list[tuple[Source, str]], edits: RecipeEdits) -> None:
    for source, glob in globs:
        values = edits.of_source(source)
        values.get("options", {}).pop(glob, None)
        if not values.get("options"):
            values.pop("options", None)


def _frames_on(item: Item) -> int:
    """Of an image that is named as a whole sprite is, if they can be the frames from A on."""
    if not re.fullmatch(r"\w{4}", item.name) or item.is_named:
        return 0
    try:
        frames = count_cells(contents(item.origin.file) or b"", Spec("sprite"))
    except (FormatError, WadpipeError):
        return 0
    return frames if 1 < frames <= len(ascii_uppercase) else 0


def _cut(sheet: Item, frames: int, edits: RecipeEdits) -> None:
    names = f"{sheet.name}{{A..{ascii_uppercase[frames - 1]}}}0"
    file = os.path.relpath(sheet.origin.file, edits.folder).replace(os.sep, "/")
    source = {"sprites": {names: {"file": file, "grid": "auto"}}}
    edits.top().setdefault("sources", []).append(source)


def _set_target(name: str, edits: RecipeEdits) -> None:
    edits.top()["target"] = name


def _set_option(remedy: Remedy, source: Source, item: Item, edits: RecipeEdits) -> None:
    values = edits.of_source(source)
    place = values if "file" in values else listed_entry(values, item.kind, item.name)
    if place is None:
        place = values.setdefault("options", {}).setdefault(item.label, {})
    place |= read_values(f"{remedy.option}: {remedy.value}".encode(), source.origin.file)


def mend(project: Project, what: str, where: str, label: str) -> None:
    """The error is named as the page shows it, and must still be there."""
    with project.lock:
        snapshot = project.refresh()
        shown = (
            x for x in snapshot.errors if (printable(x.what), printable(x.where)) == (what, where)
        )
        found = next(shown, None)
        edit = Mends(snapshot).of(found).get(label) if found else None
        if not edit or not snapshot.plan:
            raise cannot_edit("that error has gone", where[:200], "look at those that are left")
        edits = RecipeEdits(project, snapshot.plan.recipe)
        edit(edits)
        if not project.files.do("mending the recipe", edits.changes()):
            raise cannot_edit("the recipe says that already, and another line overrides it", where)
        project.rebuild()
