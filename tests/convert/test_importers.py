"""The table, and that a new importer takes one row and its functions."""

import sys

import pytest

import wadpipe
from support.wads import read_wad
from wadpipe.convert import importers
from wadpipe.convert.importers import IMPORTERS, Importer, importer_for, resolve
from wadpipe.formats.wad import Lump
from wadpipe.model.options import Options, Product


@pytest.mark.parametrize("row", IMPORTERS.values(), ids=IMPORTERS)
def test_a_row_names_real_functions_and_options(row):
    assert all(callable(resolve(x)) for x in (row.function, row.recognises) if x)
    assert set(row.options) <= set(Options.__struct_fields__)


@pytest.mark.parametrize(
    ("kind", "suffix", "is_named", "expected"),
    [
        ("sprites", ".png", False, "sprite"),
        ("sprites", ".lmp", True, "stored picture"),
        ("sprites", ".tiff", False, None),
        ("sprites", ".tiff", True, "sprite"),
        ("sounds", ".txt", False, "speaker"),
        ("music", ".ogg", False, "music"),
        ("maps", ".lmp", False, "stored"),
        ("maps", "", False, "map wad"),
        ("lumps", ".png", False, "lump"),
    ],
)
def test_which_importer_takes_a_file(kind, suffix, is_named, expected):
    assert importer_for(kind, suffix, "NAME", is_named) is IMPORTERS.get(expected)


def is_backwards(data):
    return data.startswith(b"<")


def reverse(data, spec):
    return Product((Lump("", data[:0:-1]),))


@pytest.fixture
def built(monkeypatch, tmp_path):
    def build(row, files):
        monkeypatch.setitem(sys.modules, "wadpipe.added", sys.modules[__name__])
        monkeypatch.setitem(IMPORTERS, row.name, row)
        importers._by_suffix.cache_clear()
        for name, text in {
            "wadpipe.yaml": "wadpipe: 1\nsources: [{folder: src}]\n",
            **files,
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return dict(read_wad(wadpipe.build(tmp_path, tmp_path / "out.wad", check=False).output))

    yield build
    importers._by_suffix.cache_clear()


def test_a_row_may_take_only_some_names(built):
    row = Importer("one", ("lumps",), (".txt",), function="added:reverse", names=("ONE",))
    files = {"src/lumps/one.txt": "<abc", "src/lumps/two.txt": "<abc"}
    assert built(row, files) == {"ONE": b"cba", "TWO": b"<abc"}


def test_a_row_may_go_by_content(built):
    row = Importer("back", ("sounds",), function="added:reverse", recognises="added:is_backwards")
    assert built(row, {"src/sounds/dsback": "<abc"}) == {"DSBACK": b"cba"}
    with pytest.raises(wadpipe.WadpipeError, match="unknown-file"):
        built(row, {"src/sounds/dsother": "abc"})
