"""docs/reference says what the code does, and has words for all of it."""

import re
import runpy

import click
import pytest
from msgspec import structs

from support.cli import ROOT
from wadpipe.cli.main import COMMANDS, group
from wadpipe.inspection.details import Details
from wadpipe.inspection.diff.changes import Change
from wadpipe.inspection.ls import Row
from wadpipe.model import report
from wadpipe.model.diagnostic import Diagnostic, Spot
from wadpipe.model.rules import RULES
from wadpipe.pipeline.release.manifest import Manifest
from wadpipe.pipeline.testing.runs import Run
from wadpipe.recipe.schema import json_schema

# An import would confuse its folder with the `packaging` library.
REFERENCE = runpy.run_path(str(ROOT / "packaging/reference.py"))
NAMES = ["commands.md", "recipe.md", "messages.md"]


@pytest.fixture(scope="module")
def pages():
    return REFERENCE["pages"]()


def anchors(text):
    return [REFERENCE["anchor"](x) for x in re.findall(r"^#+ (.*)", text, re.MULTILINE)]


def keys(schema):
    """Every key of every mapping with fixed keys, however deep, with its schema."""
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from keys(inner)


@pytest.mark.parametrize("name", NAMES)
def test_the_page_is_current(name, pages):
    is_current = (ROOT / "docs/reference" / name).read_text("utf-8") == pages[name]
    assert is_current, "run `python packaging/reference.py`"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_each_of_its_flags_has_a_text(name):
    command = group.get_command(click.Context(group), name)
    assert command.help
    assert [x.opts for x in command.params if isinstance(x, click.Option) and not x.help] == []


def test_each_key_has_a_text_and_a_heading(pages):
    schema = json_schema()
    found = [*keys(schema), *schema["definitions"].items()]
    assert {"iwad-data", "tics", "grid", "nudge", "story"} <= {key for key, _ in found}
    assert [key for key, x in found if not x.get("description") and "$ref" not in x] == []
    assert {key for key, _ in found} <= set(anchors(pages["recipe.md"]))


def test_each_command_and_message_has_a_heading(pages):
    assert set(COMMANDS) <= set(anchors(pages["commands.md"]))
    assert set(RULES) <= set(anchors(pages["messages.md"]))


@pytest.mark.parametrize("name", NAMES)
def test_headings_are_unique_and_links_lead_to_them(name, pages):
    own = anchors(pages[name])
    assert len(own) == len(set(own))
    links = re.findall(r"\]\(([^)#]*)#([^)]*)\)", pages[name])
    assert links
    assert [(page, x) for page, x in links if x not in anchors(pages[page or name])] == []


def all_fields(*classes):
    return [field.name for each in classes for field in structs.fields(each)]


ROWS = [report.Placed, report.Renamed, report.Explained, report.Saved, report.Mended]


@pytest.mark.parametrize(
    ("heading", "fields"),
    [
        ("Every command", [*Diagnostic.PUBLIC, *Diagnostic.OPTIONAL, *all_fields(Spot)]),
        ("build", [*all_fields(report.Report), *(x for row in ROWS for x in row.PUBLIC)]),
        ("test", Run.PUBLIC),
        ("diff", Change.PUBLIC),
        ("ls", all_fields(Row, Details)),
        ("release", all_fields(Manifest)),
    ],
)
def test_each_promised_field_is_documented(heading, fields, pages):
    section = pages["commands.md"].partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    assert [x for x in fields if f"`{x}`" not in section] == []
