"""The package as a whole: its surface, its manual and its command line."""

import json
import re

import pytest

import wadpipe
from support.cli import ROOT
from support.cli import wadpipe as command
from support.projects import write


@pytest.mark.parametrize("name", wadpipe.__all__)
def test_each_public_name_exists_and_is_documented(name):
    assert getattr(wadpipe, name).__name__ == name
    assert f"`{name}" in (ROOT / "docs/api.md").read_text("utf-8")


def headings(page):
    """As GitHub spells their anchors."""
    text = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    titles = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_in_the_manual_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("[!.]*/README.md"), *ROOT.glob("docs/**/*.md")]
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in headings(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert len(pages) > 20
    assert broken == []


@pytest.mark.parametrize(
    "args",
    [
        "bild",
        "build --target dos",
        "build --only sprits",
        "build --allow nothing",
        "build a b -o c",
        "merge a",
    ],
)
def test_a_bad_command_line_exits_2(tmp_path, args):
    assert "Usage" in command(*args.split(), cwd=tmp_path, status=2).stderr


def test_json_is_one_document_whatever_happens(tmp_path):
    write(tmp_path, {"good/lumps/a": "a", "bad/flats/a.png": "a"})
    good, bad = json.loads(command("build", "good", "bad", "--json", cwd=tmp_path, status=1).stdout)
    assert " ".join(good).startswith("ok output lumps size up_to_date iwad_lumps diagnostics")
    assert (good["ok"], bad["ok"]) == (True, False)
    assert " ".join(bad["diagnostics"][0]) == "rule what where why fix level"


def test_repeats_of_a_warning_fold_into_a_count(tmp_path):
    write(tmp_path, {f"{n}.wad": [(name, bytes([n])) for name in "ABCDE"] for n in (1, 2)})
    said = command("merge", "1.wad", "2.wad", "-o", "o.wad", cwd=tmp_path).stderr
    assert said.count("warning[conflict]") == 1
    assert "and 4 more like it" in said


def test_a_failure_in_json_has_only_the_public_fields(tmp_path):
    said = json.loads(command("ls", "absent.wad", "--json", cwd=tmp_path, status=1).stdout)
    assert " ".join(said["diagnostics"][0]) == "rule what where why fix level"


def test_the_story_of_a_merge_keeps_brackets_in_a_files_name(tmp_path):
    write(tmp_path, {"a (1)/lumps/goo": "a", "b (2).wad": [("GOO", b"b"), ("TAR", b"b")]})
    write(tmp_path, {"tar (3)": "c"})
    sources = "[{folder: a (1)}, {lumps: {TAR: tar (3)}}, {wad: b (2).wad}]"
    said = command("build", cwd=write(tmp_path, {"wadpipe.yaml": f"sources: {sources}"})).stdout
    assert "from b (2).wad: lumps 2\n" in said
    assert "  overrides tar (3): TAR\n" in said
    assert "dropped from tar (3), lost a conflict to b (2).wad: TAR\n" in said
