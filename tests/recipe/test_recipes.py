import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import wadpipe
from support import wads
from support.cli import ROOT
from support.projects import errors_of, flat_png, names
from wadpipe import WadpipeError
from wadpipe.recipe.schema import json_schema, parse_recipe
from wadpipe.recipe.wadinfo import parse_wadinfo

EVERY_KEY = """\
wadpipe: 1
extends: [a.yaml]
output: build/x.wad
iwad: doom2.wad
target: boom
type: pwad
ranges: partial
conflicts: rename
palette: p.gpl
prune: false
keep: [SKY*]
animations: [{flat: [GOO1, GOO4], tics: 4}, {texture: [A, B, C]}]
switches: [[SW1X, SW2X]]
allow: [medusa]
release: {title: T, version: 1.10, author: A, description: D, files: [a.txt], iwad-data: false}
sources:
  - wad: a.pk3
    only: [textures, flats]
    exclude: sprites/TROO*
    rename: {MAP01: MAP07}
    prune: true
  - folder: src
    options:
      sprites/troo*: {offset: monster, transparent: ff00ff, match: oklab, avoid: [255], split: no}
      sprites/pisga0.png: {offset: [-126, -106], format: doom}
  - flats: [a.png, {GOO: b.png}]
    dither: ordered
  - sounds:
      DSPISTOL: {file: a.flac, rate: 22050, normalize: true, pad: false}
    maps: {MAP01: {file: a.wad, nodes: always}}
    lumps: {A: {file: a, range: HI, duplicate: true}}
  - textures:
      BRICKX1: {size: [128, 128], patches: [[WALL00_1, 0, 0], [WALL00_1, 64, 0]]}
"""


def test_every_key_of_the_first_format_is_read():
    recipe, problems = parse_recipe(EVERY_KEY, "r.yaml")
    assert problems == []
    assert len(recipe.sources) == 5
    assert recipe.release.version == "1.10"
    assert recipe.sources[1].options_by_glob[1][1].offset == (-126, -106)


def test_scalars_stay_as_written():
    text = "sources:\n- lumps: {NO: 010, 1.10: null}\n  offset: [010, -08]\n"
    [source] = parse_recipe(text, "r.yaml")[0].sources
    assert [(x.name, x.path.text) for x in source.listed] == [("NO", "010"), ("1.10", "null")]
    assert source.options.offset == (10, -8)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("target: boom\nsorces: []", 2, "did you mean `sources`"),
        ("target: vanila", 1, "did you mean `vanilla`"),
        ("iwad: a\n\niwad: b", 3, "first on line 1"),
        ("output:", 1, "has no value"),
        ("sources:\n- folder: a\n  transparent: #00ffff", 3, "needs quotes"),
        ("sources:\n- folder: a\n  wad: b", 2, "exactly one"),
        ("sources:\n- flats: *.png", 2, "single quotes"),
        ('iwad: "C:\\Users\\me.wad"', 1, "backslashes"),
        ("sources:\n\t- folder: a", 2, "spaces"),
        ("sources:\n- sounds: {DSPISTOL9: a.wav}", 2, "9 characters"),
        ("sources:\n- folder: a\n  rate: 96000", 3, "65535"),
        ("sources:\n- folder: a\n  offset: [1]", 3, "[x, y]"),
        ("sources:\n- flats: []", 2, "too little"),
        ("wadpipe: 2\nnew: key", 1, "upgrade"),
        ("iwad: !!python/object/apply:os.getcwd []", 1, "tags"),
        ("iwad: a\n---\niwad: b", 3, "second document"),
        ("# nothing", 1, "empty"),
        ("- a", 1, "key: value"),
        ("a: " + "[" * 50, 1, "deeper"),
        ("```yaml\ntarget: boom\n```", 1, "remove the ``` lines"),
        ("sources:\n  - folder: a\n  \u2013 folder: b", 3, "plain `-`"),
        ("iwad:a.wad\ntarget: boom", 2, "a space after"),
        ("sources:\n- src", 2, "`folder: src`"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_fix(project, text, line, words):
    [problem] = errors_of(project.build, text)
    assert problem.where.endswith(f"wadpipe.yaml:{line}")
    assert words in str(problem)


def test_no_break_spaces_from_a_web_page_indent_like_spaces():
    text = "sources:\n  - folder: a\n    offset: [1, 2]".replace(" ", "\xa0")
    [source] = parse_recipe(text, "r.yaml")[0].sources
    assert (source.folder.text, source.options.offset) == ("a", (1, 2))


def test_a_recipe_that_notepad_named_is_not_passed_over(project):
    project.write({"wadpipe.yaml.txt": "target: boom", "flats/a.png": flat_png(1)})
    [problem] = errors_of(project.build)
    assert problem.where.endswith("wadpipe.yaml.txt")


def test_an_output_is_a_file_and_should_end_in_wad(project):
    project.write({"wadpipe.yaml": "output: build/\nsources: [{lumps: a}]", "a": "a"})
    [problem] = errors_of(wadpipe.build, project.folder)
    assert (problem.what, problem.where[-6:]) == ("the output `build/` is a folder", "yaml:1")
    result = wadpipe.build(project.folder, project.folder / "a.txt", check=False)
    assert [each.rule for each in result.diagnostics] == ["output-name"]


@pytest.mark.parametrize(
    "files",
    [
        {"wadpipe.yaml": "".join(f"k{n}: a\n" for n in range(1500))},
        {"wadpipe.yaml": "sources:\n" + "".join(f"- flats: f{n}.png\n" for n in range(1500))},
        {"wadinfo.txt": "[flats]\n" + "LONGNAME9\n" * 1500},
        {"wadinfo.txt": "[flats]\n" + "".join(f"F{n}\n" for n in range(1500))},
        {"textures/a.txt": "A B C\n" * 1500},
    ],
)
def test_a_flood_of_errors_is_cut_short_and_says_so(project, files):
    with pytest.raises(WadpipeError) as caught:
        project.write(files).build()
    found = caught.value.diagnostics
    assert sum(each.level == "error" for each in found) == 1000
    assert sum(each.rule == "many-errors" for each in found) == 1


def test_aliases_cannot_expand_without_bound(project):
    lines = ["a0: &a0 [x, x]"] + [f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12)]
    assert "500,000 values" in errors_of(project.build, "\n".join(lines))[0].what


def test_merge_keys_share_options():
    text = "sources:\n- &s {folder: a, dither: ordered}\n- {<<: *s, folder: b}"
    sources = parse_recipe(text, "r.yaml")[0].sources
    assert [(x.folder.text, x.options.dither) for x in sources] == [
        ("a", "ordered"),
        ("b", "ordered"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8", "utf-16", "cp1252"])
def test_windows_text_and_paths_just_work(project, encoding):
    recipe = "sources:\r\n  - flats: 'Décor [v2]\\GOO*.PNG'\r\n"
    project.write(
        {"de\u0301cor [V2]/goo1.png": flat_png(9), "wadpipe.yaml": recipe.encode(encoding)}
    )
    assert dict(project.build())["GOO1"] == wads.flat(9)


def test_extends_appends_sources_and_keeps_paths_with_their_recipe(project):
    project.write(
        {
            "base/r.yaml": "output: no.wad\ntarget: boom\nsources: [{flats: a.png}]",
            "base/a.png": flat_png(1),
            "left.yaml": "extends: base/r.yaml",
            "b.png": flat_png(2),
        }
    )
    lumps = project.build("extends: [left.yaml, base/r.yaml]\nsources: [{flats: b.png}]")
    assert names(lumps) == ["FF_START", "A", "B", "F_END"]
    assert project.result.target == "boom"


def test_output_is_named_after_the_recipe_and_never_inherited(project):
    base = "output: no.wad\nsources: [{lumps: a.txt}]"
    project.write({"base.yaml": base, "a.txt": "a", "x/own.yaml": "extends: ../base.yaml"})
    project.write({"mod/wadpipe.yaml": "extends: ../base.yaml", "bare/lumps/a": "a"})
    for recipe, output in [
        ("x/own.yaml", "x/build/own"),
        ("mod", "mod/build/mod"),
        ("bare", "bare/build/bare"),
    ]:
        wadpipe.build(project.folder / recipe)
        assert wads.read_wad(project.folder / f"{output}.wad") == [("A", b"a")]


def test_recipes_that_extend_each_other_are_refused(project):
    project.write({"a.yaml": "extends: wadpipe.yaml"})
    assert "extends itself" in errors_of(project.build, "extends: a.yaml")[0].what


def test_the_json_schema_agrees_with_the_reader():
    validator = jsonschema.Draft7Validator(json_schema())
    validator.check_schema(json_schema())
    for text in [EVERY_KEY, *(path.read_text("utf-8") for path in ROOT.glob("recipes/*.yaml"))]:
        validator.validate(yaml.safe_load(text))
    for text in ["targt: boom", "target: dos", "sources: [{folder: a, dither: yes}]"]:
        assert not validator.is_valid(yaml.safe_load(text))


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        junk = draw(st.text("[]{}:,-*&!=;# \n\t\"'\\\0é9", max_size=4))
        text = text[:at] + junk + text[at + draw(st.integers(0, 6)) :]
    return text


WADINFO = "[flats]\nGOO ; a\n[sprites]\nA = b 5 6\nB 1 1 *\n[tx_start]\nC 1\n[texture1]\nD\n"


@given(damaged(EVERY_KEY), damaged(WADINFO))
def test_damaged_recipes_give_a_value_or_a_placed_diagnostic(recipe, wadinfo):
    for parse, text in [(parse_recipe, recipe), (parse_wadinfo, wadinfo)]:
        try:
            problems = parse(text, "file")[1]
        except WadpipeError as failure:
            problems = failure.diagnostics
        assert all(each.where.startswith("file:") and each.fix for each in problems)
