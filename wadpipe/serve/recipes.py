"""Find where a source stands in a recipe's text, and change what the recipe says there."""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

from wadpipe.formats.names import name_from_stem
from wadpipe.formats.text import decode_text
from wadpipe.model.diagnostic import Origin, WadpipeError
from wadpipe.model.recipe import Listed, Recipe, Source
from wadpipe.recipe import editing
from wadpipe.recipe.editing import Values, cannot_edit
from wadpipe.recipe.nodes import Node, parse_yaml
from wadpipe.recipe.schema import FORMAT_VERSION, parse_recipe
from wadpipe.serve.files import Change, contents
from wadpipe.serve.project import Project
from wadpipe.sources.paths import RECIPE_NAMES


class RecipeEdits:
    """The changes that one request makes to a project's recipes."""

    def __init__(self, project: Project, recipe: Recipe) -> None:
        self._project = project
        self._recipe = recipe
        self.folder = project.folder
        self._files: dict[str, tuple[bytes | None, Values]] = {}
        self._sources: dict[int, Values] = {}

    def top(self) -> Values:
        """The values of the project's own recipe, to change. It is given one if it has none."""
        file = self._recipe.file
        if os.path.isdir(file):
            return self._new({"folder": "."})
        if any(x.origin == Origin(file) for x in self._recipe.sources):  # with no line of YAML
            return self._new({"wadinfo": os.path.basename(file)})
        return self._values(file)

    def of_source(self, source: Source) -> Values:
        """The values of one of `sources` or `levels`, to change."""
        file, line = source.origin.file, source.origin.line
        if not line and file == self._recipe.file:
            only: Values = self.top()["sources"][0]
            return only
        if not line:
            raise cannot_edit("this has no recipe to hold options", file, "list it under `sources`")
        if id(source) not in self._sources:
            self._sources[id(source)] = self._found(source)
        return self._sources[id(source)]

    def remove(self, source: Source) -> None:
        values = self.of_source(source)
        recipe = self._values(source.origin.file)
        recipe["sources"] = [each for each in recipe["sources"] if each is not values]

    def _found(self, source: Source) -> Values:
        file, line = source.origin.file, source.origin.line
        group = "levels" if source.part else "sources"
        items = self._values(file)[group]
        starts = dict(_items(parse_yaml(decode_text(self.read(file)), file), group))
        # The line of a level's sky is further down than the level's own.
        start = max((each for each in starts.values() if each <= line), default=0)
        places = [at for at in starts if starts[at] == start]
        if len(places) > 1:  # as in `sources: [{folder: a}, {folder: b}]`
            paths = self._paths(source)
            places = [at for at in places if paths <= set(_texts(items[at]))]
        key = source.part[1] if source.part else "wad"
        if not places or key not in ("wad", "sky"):
            fix = "list the picture under `sources`, and give its name here"
            raise cannot_edit("the recipe has no place for its options", source.origin, fix)
        values: Values = items[places[-1]]
        if key == "wad":
            return values
        sky: Values = values[key] if isinstance(values[key], dict) else {"file": values[key]}
        values[key] = sky
        return sky

    def changes(self) -> list[Change]:
        changes = []
        for file, (before, values) in self._files.items():
            after = editing.rewritten(before or b"", file, values)
            if problems := parse_recipe(decode_text(after), file)[1]:
                raise WadpipeError(*problems)
            changes.append(Change(file, before, after, editing.reverted))
        return changes

    def read(self, file: str) -> bytes:
        """The file, which must still be as the build saw it, or its lines could have moved."""
        self._project.files.require_inside(file)
        data = contents(file) or b""
        if hashlib.sha256(data).digest() != self._project.digest_of(file):
            raise cannot_edit("another program has just saved it", file, "try again")
        return data

    def _values(self, file: str) -> Values:
        if file not in self._files:
            data = self.read(file)
            self._files[file] = data, editing.read_values(data, file)
        return self._files[file][1]

    def _new(self, source: Values) -> Values:
        folder = self._project.folder
        if self._project.recipe != folder:
            fix = f"write a {RECIPE_NAMES[0]} with this file as a `wadinfo` source, and serve that"
            raise cannot_edit("a DeuTex file has no place for that", self._recipe.file, fix)
        file = os.path.normpath(os.path.join(folder, RECIPE_NAMES[0]))
        values = {"wadpipe": FORMAT_VERSION, "sources": [source]}
        return self._files.setdefault(file, (None, values))[1]

    def _paths(self, source: Source) -> set[Any]:
        """The paths that the recipe gives for it, before any glob is expanded."""
        written = (self._recipe.as_written or self._recipe).sources
        source = next((each for each in written if each.origin is source.origin), source)
        refs = [source.wad, source.folder]
        refs += [x.path for x in source.listed if isinstance(x, Listed) and not source.deutex]
        return {editing.as_value(ref.text) for ref in refs if ref}


def _items(root: Node | None, group: str) -> Iterator[tuple[int | str, int]]:
    """The index or the key of each item of `sources` or `levels`, with its line."""
    for key, value in (root.pairs if root else None) or ():
        if key.text == group:
            yield from ((at, item.line) for at, item in enumerate(value.items or ()))
            yield from ((slot.text or "", slot.line) for slot, _ in value.pairs or ())


def _texts(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    else:
        yield value


def listed_entry(source: Values, kind: str, name: str) -> Values | None:
    """The `{file: ...}` that a source gives for this one name, if it has one."""
    listed = source.get(kind)
    for group in listed if isinstance(listed, list) else [listed]:
        for key, value in group.items() if isinstance(group, dict) else ():
            if name_from_stem(key) == name and isinstance(value, dict):
                return value
    return None
