"""The API's jobs, called as a program would."""

import inspect
import zipfile

import pytest

import wadpipe
from support.cli import ROOT
from support.projects import write

RECIPE = "output: goo.wad\nsources: [{folder: src}]\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wads = {"a.wad": [("GONE", b"1"), ("KEPT", b"2")], "b.wad": [("KEPT", b"22"), ("NEW", b"3")]}
    return write(tmp_path, {"wadpipe.yaml": RECIPE, "src/lumps/goo": "goo", "junk": "x", **wads})


def test_diff_lists_each_change(folder, capfd):
    found = wadpipe.diff(folder / "a.wad", "b.wad", html=folder / "page.html")
    rows = {x.name: (x.kind, x.status) for x in found.changes}
    assert rows == {
        "GONE": ("lumps", "removed"),
        "KEPT": ("lumps", "changed"),
        "NEW": ("lumps", "added"),
    }
    assert not found.same
    assert "KEPT" in (folder / "page.html").read_text("utf-8")
    same = wadpipe.diff("a.wad", "a.wad")
    assert (same.same, same.changes, capfd.readouterr()) == (True, (), ("", ""))


def test_a_page_never_replaces_a_wad_that_it_compares(folder):
    before = (folder / "b.wad").read_bytes()
    with pytest.raises(wadpipe.WadpipeError, match="output-is-input"):
        wadpipe.diff("a.wad", "b.wad", html="b.wad")
    assert (folder / "b.wad").read_bytes() == before


def test_a_release_verifies_until_a_source_changes(folder, capfd):
    made = wadpipe.release(folder, folder / "dist")
    assert made.output == str(folder / "dist/goo.zip")
    assert made.files == ("goo.wad", "goo.txt")
    assert [each.rule for each in made.diagnostics] == ["no-iwad"]
    with zipfile.ZipFile(made.output) as archive:
        assert archive.namelist() == [*made.files, "manifest.json"]
    verdict = wadpipe.verify(folder / "dist/goo.zip", folder)
    assert (verdict.same, verdict.differences, verdict.causes) == (True, (), ())
    write(folder, {"src/lumps/goo": "GOO"})
    verdict = wadpipe.verify(made.output)
    assert not verdict.same
    assert verdict.differences == ("file goo.wad differs", "lump GOO differs")
    assert verdict.causes == ("input src/lumps/goo differs",)
    assert capfd.readouterr() == ("", "")


CALLS = {
    "build": lambda bad: wadpipe.build(bad),
    "build's IWAD": lambda bad: wadpipe.build(iwad=bad),
    "merge": lambda bad: wadpipe.merge([bad], "out.wad"),
    "extract": lambda bad: wadpipe.extract(bad, "out"),
    "diff": lambda bad: wadpipe.diff("a.wad", bad),
    "diff's IWAD": lambda bad: wadpipe.diff("a.wad", "b.wad", iwad=bad),
    "release": lambda bad: wadpipe.release(bad, "out"),
    "release's IWAD": lambda bad: wadpipe.release(".", "out", iwad=bad),
    "verify": lambda bad: wadpipe.verify(bad),
}


@pytest.mark.parametrize("bad", ["absent", "junk", "a\0b", "\ud800"])
@pytest.mark.parametrize("job", CALLS)
def test_bad_input_is_a_wadpipe_error_and_nothing_is_written(folder, job, bad):
    with pytest.raises(wadpipe.WadpipeError):
        CALLS[job](bad)
    assert [*folder.glob("out*"), *folder.glob("goo.*")] == []


@pytest.mark.parametrize("caught_as", [ValueError, wadpipe.WadpipeError])
def test_a_bad_argument_of_check_is_both_kinds_of_error(folder, caught_as):
    with pytest.raises(caught_as, match="`target` cannot be `dos`"):
        wadpipe.check("a.wad", target="dos")
    with pytest.raises(caught_as, match="no WADs"):
        wadpipe.check([])


@pytest.mark.parametrize("job", [wadpipe.diff, wadpipe.release, wadpipe.verify])
def test_the_manual_names_each_parameter_and_field(job):
    lines = (ROOT / "docs/api.md").read_text("utf-8").splitlines()
    row = next(line for line in lines if line.startswith(f"| `{job.__name__}("))
    signature = inspect.signature(job)
    assert [name for name in signature.parameters if name not in row] == []
    assert [x for x in signature.return_annotation.__struct_fields__ if f"`{x}`" not in row] == []
