"""Changing a recipe's values changes only their lines."""

import copy
from textwrap import dedent

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support.projects import errors_of
from wadpipe.recipe import editing

MOVE = {"nudge": [1, -2]}


def edited(data, change):
    values = editing.read_values(data, "r.yaml")
    change(values)
    return editing.rewritten(data, "r.yaml", values)


def nudge(values, name="sprites/A", source=0):
    values["sources"][source].setdefault("options", {}).setdefault(name, {}).update(MOVE)


def unnudge(values):
    del values["sources"][0]["options"]


CASES = {
    "new options go under the source's own comments": (
        nudge,
        """\
        sources:
          - folder: src   # ours
            # only: sprites

          # the pack
          - wad: a.wad
        """,
        """\
        sources:
          - folder: src   # ours
            # only: sprites
            options:
              sprites/A: {nudge: [1, -2]}

          # the pack
          - wad: a.wad
        """,
    ),
    "a list with no indent and no last line end": (
        nudge,
        "sources:\n-   folder: src\n    options:\n     b*: {dither: none}",
        "sources:\n-   folder: src\n    options:\n     b*: {dither: none}\n"
        "     sprites/A: {nudge: [1, -2]}",
    ),
    "numbers change where they stand": (
        nudge,
        "sources:\n- options:\n    'sprites/A':\n      nudge:\n      - 9  # x\n      - 9  # y\n",
        "sources:\n- options:\n    'sprites/A':\n      nudge:\n      - 1  # x\n      - -2  # y\n",
    ),
    "flow": (
        nudge,
        "sources: [ { folder: sré€😀 } ]  # é\n",
        "sources: [ { folder: sré€😀, options: {sprites/A: {nudge: [1, -2]}} } ]  # é\n",
    ),
    "flow with no braces": (
        nudge,
        "sources: [folder: src]\n",
        "sources: [{folder: src, options: {sprites/A: {nudge: [1, -2]}}}]\n",
    ),
    "flow over several lines": (
        nudge,
        "sources:\n- options: {\n    b: {trim: true}  # b\n  }\n",
        "sources:\n- options: {\n    b: {trim: true},  # b\n    sprites/A: {nudge: [1, -2]}\n  }\n",
    ),
    "an alias is spelled out": (
        lambda values: nudge(values, source=1),
        "sources:\n- options: &o {b: {trim: yes}}\n- options: *o\n",
        "sources:\n- options: &o {b: {trim: yes}}\n"
        "- options: {b: {trim: 'yes'}, sprites/A: {nudge: [1, -2]}}\n",
    ),
    "an alias does not follow its anchor": (
        nudge,
        "sources:\n- options: &o {b: {rate: 1}}\n- options: *o\n",
        "sources:\n- options: &o {b: {rate: 1}, sprites/A: {nudge: [1, -2]}}\n"
        "- options: {b: {rate: 1}}\n",
    ),
    "a merged key is overridden": (
        lambda values: nudge(values, source=1),
        "sources:\n- &s {options: {b: {rate: 1}}}\n- <<: *s\n",
        "sources:\n- &s {options: {b: {rate: 1}}}\n- <<: *s\n"
        "  options:\n    b: {rate: 1}\n    sprites/A: {nudge: [1, -2]}\n",
    ),
    "removing leaves the comments": (
        unnudge,
        "sources:\n- options:\n    # why\n    a: {rate: 1}  # this\n    b: {rate: 2}\n  wad: a\n",
        "sources:\n- \n    # why\n    # this\n  wad: a\n",
    ),
    "removing from a flow": (
        unnudge,
        "sources: [{wad: a, options: {b: {rate: 1}}}]",
        "sources: [{wad: a}]",
    ),
    "a source is added": (
        lambda values: values["sources"].append({"folder": "added"}),
        "sources:\n  - wad: a\nrelease:\n  description: |\n    Two\n    lines\n\n# end\n",
        "sources:\n  - wad: a\n  - folder: added\n"
        "release:\n  description: |\n    Two\n    lines\n\n# end\n",
    ),
    "a key goes under its example": (
        lambda values: values.update(iwad="C:\\Games\\it's.wad"),
        "# iwad: doom2.wad\n\nsources: [{wad: a}]\n",
        "# iwad: doom2.wad\niwad: 'C:\\Games\\it''s.wad'\n\nsources: [{wad: a}]\n",
    ),
    "text that looks like YAML stays text": (
        lambda values: values.update(release={"title": "a: [b\nsources: #"}),
        "wadpipe: 1\n",
        'wadpipe: 1\nrelease:\n  title: "a: [b\\nsources: #"\n',
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_only_the_lines_concerned_change(name):
    change, before, after = CASES[name]
    assert edited(dedent(before).encode(), change).decode() == dedent(after)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{x}") for x in (8, "16-le", "16-be"))],
)
def test_the_file_keeps_its_encoding_and_line_ends(mark, encoding, ending):
    def saved(text):
        return (mark + text.replace("\n", ending) + "\x1a").encode(encoding)

    before = "# café\nsources:\n\xa0 - folder: é  # €\n"
    after = before + "    options:\n      sprites/A: {nudge: [1, -2]}\n"
    assert edited(saved(before), nudge) == saved(after)
    assert edited(saved(after), unnudge) == saved(before)


def test_a_letter_that_the_encoding_lacks_is_refused():
    [found] = errors_of(edited, "# é\na: b\n".encode("cp1252"), lambda x: x.update(a="Ж"))
    assert (found.rule, found.fix) == ("cannot-edit", "save it as UTF-8")


words = st.sampled_from(["a", "b c", "x*", "*y", "no", "1.0", "é", "#", "a: b", "two\nlines"])
trees = st.recursive(
    words | st.integers(-9, 9),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(words, inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
)
mappings = st.dictionaries(words, trees, min_size=1, max_size=3)


@given(mappings, mappings, words, st.sampled_from([True, False, None]), st.integers(2, 5))
def test_another_parser_reads_what_was_meant(source, options, key, style, indent):
    before = {"sources": [source | {"options": options}, {"wad": "z"}]}
    text = "# top\n" + yaml.dump(before, default_flow_style=style, indent=indent, width=30)
    wanted = copy.deepcopy(before)
    wanted["sources"][0]["options"]["new"] = MOVE
    wanted["sources"][0].pop(key, None)
    result = editing.rewritten(text.encode(), "r.yaml", wanted)
    assert yaml.safe_load(result) == wanted
    assert result.startswith(b"# top\n")


BEFORE = b"sources:\n  - folder: src\n"
AFTER = edited(BEFORE, nudge)


@pytest.mark.parametrize(
    ("now", "undone"),
    [
        (AFTER, BEFORE),
        (b"# hello\n" + AFTER + b"iwad: x\n", b"# hello\n" + BEFORE + b"iwad: x\n"),
        (AFTER + b"      b: {rate: 1}\n", BEFORE + b"    options:\n      b: {rate: 1}\n"),
        (AFTER.replace(b"  - ", b"  - wad: a\n  - "), BEFORE.replace(b"  - ", b"  - wad: a\n  - ")),
        (AFTER.replace(b"]}", b"], rate: 1}"), AFTER.replace(b"nudge: [1, -2]", b"rate: 1")),
    ],
)
def test_undo_keeps_what_was_typed_since(now, undone):
    assert editing.reverted(now, BEFORE, AFTER, "r.yaml") == undone


def test_undo_refuses_a_value_that_was_typed_over():
    [found] = errors_of(editing.reverted, AFTER.replace(b"-2", b"7"), BEFORE, AFTER, "r.yaml")
    assert "edited since" in found.what


def test_a_wadinfo_line_gets_its_offsets_wherever_it_had_them():
    before = b"[sprites]\r\nA\r\nB\t1\t2 ; 3 4\r\n C = f1 5\r\nD=f # 1 2\r\n"
    after = b"[sprites]\r\nA 7 -8\r\nB\t7\t-8 ; 3 4\r\n C = f1 7 -8\r\nD 7 -8=f # 1 2\r\n"
    assert editing.with_wadinfo_offsets(before, "w", dict.fromkeys(range(2, 6), (7, -8))) == after
    assert editing.wadinfo_reverted(b"; x\r\n" + after, before, after, "w") == b"; x\r\n" + before


def test_json_stays_json():
    assert edited(b'{"sources": [{"folder": "src"}]}', nudge) == (
        b'{"sources": [{"folder": "src", "options": {"sprites/A": {"nudge": [1, -2]}}}]}'
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "s:\n  - a: 1  # x\n  # y\n  - b:\n      c: 2\n  - d: 3\n",
            "s:\n  - a: 1  # x\n  # y\n  - d: 3\n",
        ),
        ("s:\r\n- b: {c: 2}\r\n- a: 1  # x\r\n", "s:\r\n- a: 1  # x\r\n"),
        ("s: [{a: 1},  {b: 2}]  # x\n", "s: [{a: 1}]  # x\n"),
        ("s: [{b: 2}, {a:  1}]\n", "s: [{a:  1}]\n"),
    ],
)
def test_an_item_is_removed_and_the_rest_of_its_list_stays(before, after):
    values = editing.read_values(before.encode(), "r")
    values["s"] = [each for each in values["s"] if "b" not in each]
    assert editing.rewritten(before.encode(), "r", values) == after.encode()
