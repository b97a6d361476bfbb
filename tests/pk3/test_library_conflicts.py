"""Two mods with different ACS libraries of one name. Only one can stay, whatever the policy."""

import pytest

import wadpipe
from support.projects import Project, errors_of
from wadpipe.cli.output import show

EMPTY = b"ACS\0\x08\0\0\0" + bytes(8)


def merger(tmp_path, suffix=".pk3", where="acs"):
    project = Project(tmp_path)
    for mod in "ab":
        files = {"a.acs": f"// {mod}", f"{where}/main.o": EMPTY + mod.encode(), "loadacs": "main"}
        project.write({f"{mod}/{path}": data for path, data in files.items()})
        wadpipe.build(tmp_path / mod, tmp_path / f"{mod}{suffix}", target="zdoom", check=False)
    mods = [tmp_path / f"{mod}{suffix}" for mod in "ab"]
    return lambda **more: wadpipe.merge(mods, tmp_path / f"out{suffix}", target="zdoom", **more)


@pytest.mark.parametrize(
    ("suffix", "where"), [(".pk3", "acs"), (".wad", "acs"), (".pk3", "filter/doom/acs")]
)
def test_the_merge_stops_and_advises_only_what_works(tmp_path, suffix, where):
    [found] = errors_of(merger(tmp_path, suffix, where))
    assert found.rule == "conflict"
    assert "acs/main" in found.what.lower().partition("differ over")[2]
    assert "conflicts: last" in found.fix
    assert "conflicts: rename" not in found.fix


def test_the_lost_library_is_not_folded_under_its_source(tmp_path, capsys):
    show(merger(tmp_path)(conflicts="last").diagnostics)
    said = capsys.readouterr().err
    assert "the ACS library MAIN differs" in said
    assert "conflicts: rename" not in said


def test_rename_says_how_to_keep_both(tmp_path):
    found = errors_of(merger(tmp_path), conflicts="rename")
    assert any(x.rule == "unrenamable" and "under another name" in x.fix for x in found)
