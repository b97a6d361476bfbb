"""Write docs/reference from the code: `python packaging/reference.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from wadpipe.cli.explain import entry
from wadpipe.cli.main import group
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.model.rules import RULES
from wadpipe.recipe.schema import json_schema

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
Json = dict[str, Any]


def pages() -> dict[str, str]:
    """Each page's text, by its file's name."""
    return {
        "commands.md": _page("Commands", "wadpipe/cli", _commands()),
        "recipe.md": _page("Recipe keys", "wadpipe/recipe", _recipe()),
        "messages.md": _page("Messages", "wadpipe/model/rules.py", _messages()),
    }


def _page(title: str, source: str, blocks: Iterator[str]) -> str:
    mark = f"*This page is generated from `{source}` by `packaging/reference.py`. Do not edit it.*"
    return "\n\n".join([f"# {title}", mark, *blocks]) + "\n"


def _commands() -> Iterator[str]:
    top = click.Context(group, info_name="wadpipe")
    yield from _paragraphs(group.help, group.epilog)
    names = group.list_commands(top)
    yield ", ".join(f"[{name}](#{name})" for name in names)
    for name in names:
        command = group.get_command(top, name)
        assert command
        context = click.Context(command, top, name)
        yield f"## {name}"
        yield f"```text\nwadpipe {name} {' '.join(command.collect_usage_pieces(context))}\n```"
        yield from _paragraphs(command.help)
        records = (param.get_help_record(context) for param in command.params)
        rows = [f"| `{_cell(x[0])}` | {_cell(x[1])} |" for x in records if x]
        if rows:
            yield "\n".join(["| Flag | What it does |", "|---|---|", *rows])
        yield from _paragraphs(command.epilog)


def _paragraphs(*texts: str | None) -> Iterator[str]:
    for text in filter(None, texts):
        for paragraph in inspect.cleandoc(text).split("\n\n"):
            if paragraph.startswith("\b"):  # click's mark for lines that must not be refilled
                yield f"```text{paragraph[1:]}\n```"
            else:
                yield _plain(" ".join(paragraph.split()))


def _plain(text: str) -> str:
    """With nothing outside `code` left for Markdown to take as its own."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*<\\])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def _cell(text: str) -> str:
    return _plain(" ".join(text.split())).replace("|", "\\|")


def _recipe() -> Iterator[str]:
    schema = json_schema()
    top, options = schema["properties"], schema["definitions"]
    source = _keys(top["sources"])
    kinds = {", ".join(f"`{kind}`" for kind in KIND_FOLDERS): source["sprites"]}
    sections = {
        "At the top": top,
        "In a source": {key: x for key, x in source.items() if key not in KIND_FOLDERS} | kinds,
        "In a file's entry": _keys(source["graphics"]) | _keys(source["textures"]),
        "Options": options,
        "In an item of `levels`": _keys(top["levels"]),
        "In an item of `animations`": _keys(top["animations"]),
        "In `release`": _keys(top["release"]),
    }
    yield _plain(schema["description"])
    for title, keys in sections.items():
        yield f"## {title}"
        for key, value in keys.items():
            if "$ref" not in value:  # an option, which has a section of its own
                yield f"### {key if '`' in key else f'`{key}`'}"
                yield from _paragraphs(value["description"])
                if words := list(dict.fromkeys(_words(value))):
                    yield f"Values: {', '.join(words)}."


def _keys(schema: Json) -> Json:
    """The keys of the first mapping with fixed keys that a value can be or hold."""
    if "properties" in schema:
        keys: Json = schema["properties"]
        return keys
    inner = [*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]
    return next(filter(None, (_keys(x) for x in inner if isinstance(x, dict))), {})


def _words(schema: Json) -> Iterator[str]:
    """The values that it takes, if they can all be listed."""
    forms = schema.get("anyOf", [schema])
    for form in forms:
        if "enum" not in form and form.get("type") not in ("boolean", "integer"):
            return
    for form in forms:
        if "enum" in form:
            yield from (f"`{word}`" for word in form["enum"])
        elif form["type"] == "boolean":
            yield from ("`true`", "`false`")
        else:
            yield f"{form['minimum']:,} to {form['maximum']:,}"


def _messages() -> Iterator[str]:
    yield (
        "Every message has a name in brackets, as in `error[unknown-texture]`. "
        "`wadpipe explain NAME` prints its entry from this page."
    )
    for name in sorted(RULES):
        yield f"## {name}"
        yield from map(_plain, entry(RULES[name]))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, text in pages().items():
        (FOLDER / file).write_text(text, "utf-8", newline="\n")
