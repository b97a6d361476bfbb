"""Describe wadpipe's interface as a list of promises, each a line of text.

`python -m support.interface`, run in tests/ with a release installed, prints the record of it.
"""

import ast
import inspect
import json
import shutil
import tempfile
from pathlib import Path

import click

import wadpipe
from support.cli import wadpipe as command
from wadpipe.cli.main import group

PROJECT = Path(__file__).parents[1] / "released" / "project"
SAME_AS_SPRITES = (
    "levels",
    "musics",
    "music",
    "sounds",
    "graphics",
    "colormaps",
    "patches",
    "flats",
)


def flags():
    context = click.Context(group)
    for name in group.list_commands(context):
        place = 0
        for each in group.get_command(context, name).params:
            place += isinstance(each, click.Argument)
            spellings = [*each.opts, *each.secondary_opts]
            for spelling in (
                [f"argument {place}"] if isinstance(each, click.Argument) else spellings
            ):
                head = f"command {name} {spelling}"
                yield head + (" is a switch" if getattr(each, "is_flag", 0) else " has a value")
                yield from [] if each.required else [f"{head} is optional"]
                yield from [f"{head} repeats"] if each.multiple or each.nargs < 0 else []
                yield from (f"{head} takes {x}" for x in getattr(each.type, "choices", ()))


def recipe_keys(schema, root, path="recipe"):
    if "$ref" in schema:
        schema = root["definitions"][schema["$ref"].rpartition("/")[2]]
    yield from (f"{path} takes {word}" for word in schema.get("enum", ()))
    for key, value in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        if path != "recipe.sources" or key not in SAME_AS_SPRITES:
            yield from recipe_keys(value, root, f"{path}.{key}")
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for each in [*inner, *schema.get("anyOf", ()), *schema.get("oneOf", ())]:
        yield from recipe_keys(each, root, path) if isinstance(each, dict) else ()


def json_fields(value, path):
    if isinstance(value, dict):
        for key, each in value.items():
            yield from json_fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} is a list"
        for each in value:
            yield from json_fields(each, f"{path}[]")
    else:
        yield f"{path} is a {type(value).__name__}"


def outputs(folder):
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    runs = {
        "build -o new.wad": 0,
        "build absent.yaml": 1,
        "merge pack.wad src/maps/map01.wad -o both.wad --target boom --prune": 0,
        "check new.wad": 1,
        "ls new.wad": 0,
        "diff pack.wad new.wad": 1,
    }
    for line, status in runs.items():
        said = command(*line.split(), "--json", cwd=folder, status=status).stdout
        yield from json_fields(json.loads(said), f"json {line.split()[0]} ")
    command("init", "fresh", cwd=folder)
    schema = json.loads((folder / "fresh/wadpipe.schema.json").read_bytes())
    yield from recipe_keys(schema, schema)


def api():
    for name in wadpipe.__all__:
        value = getattr(wadpipe, name)
        if inspect.isclass(value):
            bases = [x.__name__ for x in value.__mro__ if issubclass(x, Exception)]
            yield from (f"api {name}.{x}" for x in dir(value) if x[0] != "_" and not bases)
            yield from (f"api {name} is a {base}" for base in bases)
            if bases:
                continue
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            where = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
            yield f"api {name} takes {each.name} {where}"
            if each.default is not each.empty:
                yield f"api {name} has {each.name} as {each.default!r} by default"


def spelled_in_source():
    """Every string in the package, among them each rule's name."""
    trees = (ast.parse(x.read_bytes()) for x in Path(wadpipe.__file__).parent.rglob("*.py"))
    return {x.value for tree in trees for x in ast.walk(tree) if isinstance(x, ast.Constant)}


def promises(folder):
    return {*flags(), *outputs(folder), *api()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        click.echo("\n".join(sorted(promises(Path(scratch)))))
