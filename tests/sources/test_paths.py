import json
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wadpipe
from support import wads
from support.cli import wadpipe as command
from support.links import link
from support.projects import GAME, errors_of, flat_png, names
from wadpipe.sources.inputs import Inputs, wildcard
from wadpipe.sources.options import _Index
from wadpipe.sources.paths import locate

RECIPE = """
extends: ../base.yaml
output: ../mod.wad
iwad: ../game.wad
sources: [{folder: ../src}, {lumps: [../b.txt, '../more/*.txt']}]
"""


@pytest.fixture
def linked(project, monkeypatch):
    """link/ is real/recipes/, and beside each lie files of the same names."""
    for home in "real/", "":
        files = dict.fromkeys(("src/lumps/a.txt", "b.txt", "more/c.txt"), home or "decoy")
        files |= {"base.yaml": "target: boom" if home else "decoy", "mod.wad": "PWAD precious"}
        project.write({home + name: text for name, text in files.items()})
    project.write({"real/recipes/r.yaml": RECIPE, "real/game.wad": wads.wad_bytes(GAME, b"IWAD")})
    link(project.folder / "link", project.folder / "real/recipes")
    monkeypatch.chdir(project.folder)
    return project.folder


def inputs_of(archive):
    with zipfile.ZipFile(archive) as opened:
        return list(json.loads(opened.read("manifest.json"))["inputs"])


@pytest.mark.parametrize("way", ["relative", "absolute", "from inside", "other case"])
def test_dots_lead_out_of_the_real_folder(linked, monkeypatch, way):
    if way == "from inside":
        monkeypatch.chdir(linked / "link")
    ways = {"relative": "link/r.yaml", "from inside": "r.yaml", "other case": "LINK/R.yaml"}
    result = wadpipe.build(ways.get(way, linked / "link/r.yaml"), check=False)
    assert wads.read_wad(linked / "real/mod.wad") == [(name, b"real/") for name in "ABC"]
    assert os.path.samefile(result.iwad, linked / "real/game.wad")
    assert (linked / "mod.wad").read_text() == "PWAD precious"


def test_a_typed_path_means_what_it_means_to_the_system(linked, monkeypatch):
    monkeypatch.delenv("WADPIPE_CACHE_DIR")
    wadpipe.build("link/../src", "link/../new.wad", check=False)
    with open("link/../src/lumps/a.txt", "rb") as source:
        assert wads.read_wad(linked / "link/../new.wad") == [("A", source.read())]
    assert len(os.listdir("link/../src")) == 2  # its cache
    assert [len(os.listdir(x)) for x in ("src", "real/src")].count(1) == 1


def test_a_folder_that_becomes_a_link_is_noticed(project, monkeypatch):
    recipe = "sources: [{lumps: ../a.txt}]"
    project.write({"a.txt": "1", "in/r.yaml": recipe, "far/a.txt": "2", "far/in/r.yaml": recipe})
    monkeypatch.chdir(project.folder)
    wadpipe.build("in/r.yaml", "out.wad")
    os.rename("in", "was")
    link(project.folder / "in", project.folder / "far/in")
    wadpipe.build("in/r.yaml", "out.wad")
    assert wads.read_wad(project.output) == [("A", b"2")]


def test_a_manifest_is_the_same_through_a_link(linked):
    command("release", "link/r.yaml", "-o", "dist", cwd=linked)
    wanted = [".../a.txt", ".../b.txt", ".../base.yaml", ".../c.txt", "r.yaml"]
    assert inputs_of(linked / "dist/mod.zip") == wanted


def test_a_manifest_spells_paths_as_the_disk_does(project):
    recipe = "output: mod.wad\nsources: [{lumps: [TEXT/one.TXT, 'TEXT/t*']}, {folder: src}]"
    files = ["Src/Lumps/Six.txt", "Text/One.txt", "Text/Two.txt"]
    project.write(dict.fromkeys(files, "x") | {"WadPipe.yaml": recipe})
    command("release", ".", "-o", "dist", cwd=project.folder)
    assert inputs_of(project.folder / "dist/mod.zip") == [*files, "WadPipe.yaml"]


def test_the_spelling_is_found_on_a_disk_that_takes_any(project):
    class AnyCase(Inputs):
        def probe(self, path):
            return "file"

    project.write({"Art/1/Goo.png": "x"})
    found = locate(AnyCase(), str(project.folder / "ART/1/goo.PNG"))
    assert found == str(project.folder / "Art/1/Goo.png")


def test_an_output_too_deep_to_make_is_refused(project):
    project.write({"lumps/a": "x"})
    [problem] = errors_of(wadpipe.build, project.folder, project.folder / ("a/" * 1100 + "x.wad"))
    assert "folders deep" in problem.what


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no path so long, unless set up to")
def test_folders_nest_deeper_than_python_recurses(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    made = []
    try:
        for depth in range(1100):
            try:
                os.mkdir(path := "flats" + "/a" * depth)
            except OSError:
                pytest.skip("this system allows no path so long")
            made.append(path)
        with open(f"{path}/goo.png", "wb") as file:
            file.write(flat_png(1))
        try:
            wadpipe.build(".", "out.wad", check=False)
        finally:
            os.unlink(file.name)
    finally:
        for path in reversed(made):  # pytest's own clearing up would recurse
            os.rmdir(path)
    assert "GOO" in names(wads.read_wad(project.output))


GLOBS = st.lists(st.sampled_from(["a", "b", "ab", "a/", "?", "*", "**/a"]), min_size=1, max_size=4)


@given(st.lists(GLOBS.map(lambda pieces: "".join(pieces).strip("/")), max_size=8))
def test_the_index_of_globs_finds_what_trying_them_all_does(globs):
    spellings = ["a", "a/ab", "a/ab/ba", "ba", "b/aa"]
    wanted = [at for at, x in enumerate(globs) if any(map(wildcard(x).fullmatch, spellings))]
    assert list(_Index(globs).hits("A/ab/ba", "b/AA")) == wanted
