"""Write docs/reference from the code: `python packaging/reference.py`."""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import click

from wadpipe.cli.explain import entry
from wadpipe.cli.main import group
from wadpipe.model.rules import RULES
from wadpipe.recipe.schema import json_schema

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
Json = dict[str, Any]
_WIDTH = 100


def pages() -> dict[str, str]:
    """Each page's text, by its file's name."""
    return {
        "commands.md": _page("Commands", "wadpipe/cli", _commands()),
        "recipe.md": _page("Recipe keys", "wadpipe/recipe", _recipe()),
        "messages.md": _page("Messages", "wadpipe/model/rules.py", _messages()),
    }


def _page(title: str, source: str, blocks: Iterator[str]) -> str:
    mark = f"*This page is generated from `{source}` by `packaging/reference.py`. Do not edit it.*"
    return "\n\n".join([f"# {title}", mark, *filter(None, blocks)]) + "\n"


def _commands() -> Iterator[str]:
    top = click.Context(group, info_name="wadpipe")
    commands = {name: _module(name).command for name in group.list_commands(top)}
    yield from _paragraphs(group.help)
    summaries = [(f"[`{name}`](#{name})", _summary(x)) for name, x in commands.items()]
    yield _table(("Command", "What it does"), summaries)
    yield from _paragraphs(group.epilog)
    yield _details("main")
    for name, command in commands.items():
        context = click.Context(command, top, name)
        yield f"## {name}"
        yield f"```text\nwadpipe {name} {' '.join(command.collect_usage_pieces(context))}\n```"
        yield from _paragraphs(command.help, command.epilog)
        options = (x for x in command.params if isinstance(x, click.Option))
        records = filter(None, (option.get_help_record(context) for option in options))
        if flags := [(f"`{flag}`", _flag_text(text)) for flag, text in records]:
            yield _table(("Flag", "What it does"), flags)
        yield _details(name)


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"wadpipe.cli.{name}")


def _details(name: str) -> str:
    """The Markdown that a command's module keeps for this page alone."""
    text: str = getattr(_module(name), "DETAILS", "")
    return text.strip()


def _summary(command: click.Command) -> str:
    return next(_paragraphs(command.help))


def _flag_text(text: str) -> str:
    """With what click puts in brackets as a sentence."""
    text = re.sub(r"\s*\[[\d<>=.]*x[\d<>=.]+\]", "", text)  # a number's range
    text = re.sub(r"\[default: \(?(.*?)\)?\]", r"Default: \1.", text)
    return _plain(" ".join(text.replace("[required]", "It is required.").split()))


def _table(head: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = [head, ("---", "---"), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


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


_OPTIONS = """\
An option says how a file is converted. Set it on a source or a level, under their `options`, or in
one file's entry. Later ones win, key by key. An option that reaches no file that it applies to gets
a warning.

The options that change a picture apply in the order `crop`, `size` or `scale`, `flip`, `translate`,
`trim` and `nudge`, however you write them. Art in the palette keeps its indices through `crop`,
`flip`, `trim` and exact resizing. On `zdoom` and in a PK3, the result keeps its true colours and
its soft edges.

They also work on the pictures of a `wad` source and on `.lmp` files, which stay in Doom's format. A
patch that the WAD's TEXTURE1 or TEXTURE2 uses can be recoloured, but not cropped, resized or
flipped, and `trim` passes it by. A wall that a TEXTURES script defines is not checked for this."""


class Section(NamedTuple):
    title: str
    place: str  # tells a key from an earlier heading of the same name, so that each has an anchor
    keys: Json
    introduction: str = ""


def sections(schema: Json) -> list[Section]:
    top = schema["properties"]
    source = _keys(top["sources"])
    entry = _keys(source["graphics"]) | _keys(source["textures"])
    also = "It also takes any of the [options](#options)."
    return [
        Section("At the top", "", top),
        Section(
            "In a source",
            "in a source",
            source,
            f"A source is an item of [`sources`](#sources). {also}",
        ),
        Section(
            "In a file's entry",
            "in an entry",
            entry,
            f"An entry follows a lump's name, as in `DSPISTOL: {{file: shot.flac}}`. {also}",
        ),
        Section("Options", "", schema["definitions"], _OPTIONS),
        Section(
            "In an item of `levels`",
            "in a level",
            _keys(top["levels"]),
            f"Each item of [`levels`](#levels) is one map. {also}",
        ),
        Section("In an item of `animations`", "in an animation", _keys(top["animations"])),
        Section("In `release`", "in a release", _keys(top["release"])),
    ]


def _recipe() -> Iterator[str]:
    schema = json_schema()
    taken = {"options"}
    index, body = [], []
    for section in sections(schema):
        body += [f"## {section.title}", section.introduction]
        links = []
        for key, value in section.keys.items():
            if "$ref" in value:  # an option, which has a section of its own
                continue
            heading = f"`{key}` {section.place}" if key in taken else f"`{key}`"
            taken.add(key)
            links.append(f"[`{key}`](#{anchor(heading)})")
            body += [f"### {heading}", _wrapped(value["description"])]
            if words := list(dict.fromkeys(_words(value))):
                body.append(f"Values: {', '.join(words)}.")
        index.append((f"[{section.title}](#{anchor(section.title)})", ", ".join(links)))
    yield _wrapped(schema["description"])
    yield _table(("Where", "Keys"), index)
    yield from body


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _wrapped(text: str) -> str:
    """The page is also read as plain text, in the Windows zip."""
    lines = []
    for line in text.split("\n"):
        indent = "  " if line.startswith("- ") else ""
        filled = textwrap.fill(line, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
        # A line must not start with a dash that Markdown would take for a list's.
        lines.append(re.sub(r"\n( *)- ", r" -\n\1", filled))
    return "\n".join(lines)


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
        elif form["minimum"] < form["maximum"]:
            yield f"{form['minimum']} to {form['maximum']}"


def _messages() -> Iterator[str]:
    yield (
        "Every message has a name in brackets, as in `error[unknown-texture]`. "
        "`wadpipe explain NAME` prints its entry from this page."
    )
    yield (
        "An error stops the run. A warning stops it only under `--strict`, and a note never does. "
        "Whatever `--allow` takes, a recipe's [`allow`](recipe.md#allow) takes too."
    )
    for name in sorted(RULES):
        yield f"## {name}"
        yield from (_wrapped(_plain(text)) for text in entry(RULES[name]))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, text in pages().items():
        (FOLDER / file).write_text(text, "utf-8", newline="\n")
