"""Turn whatever `wadpipe build` was pointed at into one whole recipe."""

import os
from typing import TypeVar

from msgspec import Struct, structs

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import signature
from wadpipe.formats.text import decode_text
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, has_errors, unreadable
from wadpipe.model.recipe import Listed, PathRef, Recipe, Source
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.model.wording import quoted
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import (
    DOOMMAKE_SCRIPT,
    RECIPE_NAMES,
    is_recipe,
    join,
    locate,
    missing,
    normal,
)

S = TypeVar("S", bound=Struct)


def load_recipe(path: str, inputs: Inputs) -> tuple[Recipe, list[Diagnostic]]:
    """The recipe with all that it extends folded in, and its output named."""
    loader = _Loader(inputs)
    recipe = loader.load(normal(inputs, path), "the command line", ())
    if not recipe.sources and not recipe.levels and not has_errors(loader.problems):
        why = "there is nothing to build"
        fix = "list a source, such as `sources: [{folder: .}]`"
        loader.problems.append(
            error(rules.BAD_RECIPE, "the recipe has no sources", recipe.file, why=why, fix=fix)
        )
    return completed(recipe, inputs), loader.problems


def completed(recipe: Recipe, inputs: Inputs) -> Recipe:
    """With its folder, its output, and a source for the file that `animations` names."""
    if ref := recipe.defswani:
        rows = Source(ref.origin, listed=(Listed("textures", ref, importer="defswani"),))
        recipe = structs.replace(recipe, sources=(*recipe.sources, rows))
    is_folder = inputs.probe(recipe.file) == "folder"
    folder, name = (recipe.file, "") if is_folder else os.path.split(recipe.file)
    if is_folder or is_recipe(name):
        stem = os.path.basename(os.path.abspath(folder)) or "mod"
    else:
        stem = os.path.splitext(name)[0]
    output = recipe.output or PathRef(f"build/{stem}.wad", folder, Origin(recipe.file))
    recipe = structs.replace(recipe, output=output, folder=folder)
    return structs.replace(recipe, as_written=recipe)


def overlay(earlier: S, later: S) -> S:
    """`earlier`, with every key that `later` sets replaced."""
    given = {key: value for key, value in structs.asdict(later).items() if value is not None}
    return structs.replace(earlier, **given)


def read_text(inputs: Inputs, path: str, limit: int = limits.MAX_TEXT_BYTES) -> str:
    return as_text(inputs.read(path, limit), path)


def as_text(data: bytes, where: str | Origin) -> str:
    try:
        if found := signature(data):
            raise FormatError(f"it is a {found.upper()} file")
        text = decode_text(data)
        if "\0" in text.rstrip("\0\x1a") or text.startswith("\xef\xbb\xbf"):
            raise FormatError("it is not all in one encoding, such as UTF-8")
        return text
    except FormatError as cause:
        fix = "save it as plain text; to build from a WAD or PK3, use `wadpipe merge`"
        fix += " or a `wad:` source"
        raise WadpipeError(unreadable("this as text", cause, where, fix=fix)) from None


class _Loader:
    def __init__(self, inputs: Inputs) -> None:
        self.problems: list[Diagnostic] = []
        self._inputs = inputs
        self._loaded: dict[str, Recipe] = {}

    def load(self, path: str, named_at: Origin | str, above: tuple[str, ...]) -> Recipe:
        file = self._find(path, named_at)
        real = os.path.realpath(file)
        if real in above or len(above) > limits.MAX_RECIPE_DEPTH:
            why = "recipes that extend each other have no end"
            what = f"{file} extends itself, or the chain is over {limits.MAX_RECIPE_DEPTH} long"
            raise WadpipeError(
                error(rules.BAD_RECIPE, what, named_at, why=why, fix="remove this `extends`")
            )
        if real in self._loaded:  # reached in two ways: its sources count once
            return structs.replace(self._loaded[real], sources=(), levels=())
        own = self._parse(file)
        recipe = Recipe(file)
        for parent in own.extends:
            try:
                path = join(self._inputs, parent.folder, parent.text)
                loaded = self.load(path, parent.origin, (*above, real))
                recipe = _extended(recipe, loaded)
            except WadpipeError as failure:
                self.problems += failure.diagnostics
        self._loaded[real] = _extended(recipe, own)
        return self._loaded[real]

    def _find(self, path: str, named_at: Origin | str) -> str:
        found = locate(self._inputs, path)
        if found is None:
            raise WadpipeError(missing(self._inputs, path, named_at))
        if self._inputs.probe(found) == "folder":
            for name in RECIPE_NAMES:
                if file := locate(self._inputs, join(self._inputs, found, name)):
                    return file
            if file := locate(self._inputs, join(self._inputs, found, "wadpipe.yaml.txt")):
                what, why = "the recipe's name ends in .txt", "the build would go on without it"
                fix = "rename it wadpipe.yaml; Notepad adds .txt, and Explorer hides it"
                raise WadpipeError(error(rules.BAD_RECIPE, what, file, why=why, fix=fix))
        return found

    def _parse(self, file: str) -> Recipe:
        if self._inputs.probe(file) == "folder":
            origin = Origin(file)
            if not any(self._inputs.scan(file, kind) for kind in KIND_FOLDERS):
                self._refuse_doommake(file)
            return Recipe(file, sources=(Source(origin, folder=PathRef(".", file, origin)),))
        text = read_text(self._inputs, file, limits.MAX_RECIPE_BYTES)
        if _is_wadinfo(file, text):
            from wadpipe.recipe.wadinfo import parse_wadinfo

            recipe, problems = parse_wadinfo(text, file)
            if has_errors(problems):  # DoomMake's src/wadinfo.txt is the text file for players
                self._refuse_doommake(os.path.dirname(file))
        else:
            from wadpipe.recipe.schema import parse_recipe

            recipe, problems = parse_recipe(text, file)
            sources = [each for x in recipe.sources for each in self._with_listing(x, problems)]
            recipe = structs.replace(recipe, sources=tuple(sources))
        self.problems += problems
        return recipe

    def _with_listing(self, source: Source, problems: list[Diagnostic]) -> list[Source]:
        """A `wadinfo` source with the lines of its file, unless that is at fault."""
        if not (ref := source.wadinfo):
            return [source]
        from wadpipe.recipe.wadinfo import parse_wadinfo

        path = join(self._inputs, ref.folder, ref.text)
        file = locate(self._inputs, path)
        if file and self._inputs.probe(file) == "folder":
            file = locate(self._inputs, path := os.path.join(file, "wadinfo.txt"))
        try:
            if not file:
                raise WadpipeError(missing(self._inputs, path, ref.origin))
            tree, found = parse_wadinfo(
                read_text(self._inputs, file, limits.MAX_RECIPE_BYTES), file
            )
        except WadpipeError as failure:
            problems += failure.diagnostics
            return []
        problems += found
        return [
            structs.replace(source, wadinfo=each.wadinfo, listed=each.listed, deutex=True)
            for each in tree.sources
        ]

    def _refuse_doommake(self, folder: str) -> None:
        for path in (normal(self._inputs, "../" * up, folder) for up in range(3)):
            if self._inputs.scan(path, DOOMMAKE_SCRIPT):
                argument = "" if path == "." else f" {quoted(path)}"
                what = "this is a DoomMake project, and it has no recipe here"
                why = "wadpipe does not run DoomMake's scripts, but can write a recipe from them"
                fix = f"run `wadpipe init{argument}` once, then `wadpipe build{argument}`"
                raise WadpipeError(error(rules.NEEDS_RECIPE, what, folder or ".", why=why, fix=fix))


def _is_wadinfo(file: str, text: str) -> bool:
    """Not by suffix alone: Notepad saves wadpipe.yaml.txt, and Freedoom has a buildcfg."""
    name = os.path.basename(file).lower()
    if ".yaml" in name or ".yml" in name or name.endswith(".json"):
        return False
    lines = (line.strip() for line in text.split("\n"))
    first = next((line for line in lines if line and line[0] not in "#;"), "")
    return name.endswith(".txt") or first.startswith("[")


def _extended(parent: Recipe, child: Recipe) -> Recipe:
    release = parent.release and child.release and overlay(parent.release, child.release)
    levels = {each.slot: each for each in parent.levels}
    levels |= {x.slot: overlay(levels.get(x.slot, x), x) for x in child.levels}
    return structs.replace(
        overlay(parent, child),
        levels=tuple(levels.values()),
        sources=parent.sources + child.sources,
        output=child.output,
        defswani=parent.defswani if child.animations is None else child.defswani,
        release=release or child.release or parent.release,
    )
