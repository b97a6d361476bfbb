import os
import zipfile

import pytest

from support import wads
from support.cli import wadpipe as command
from support.links import link
from support.projects import errors_of, flat_png, names, png

GOO = {"flats/goo.png": flat_png(1)}
SHELVES = ["#1 imp", "~wip", "boss.old", "readme art"]


def left_out(project):
    found = [each for each in project.result.diagnostics if each.rule == "left-out"]
    return {os.path.basename(each.where): each.what for each in found}


def pk3(project, members):
    with zipfile.ZipFile(project.folder / "a.pk3", "w") as archive:
        for name, data in members:
            member = zipfile.ZipInfo("x")
            member.filename = name
            archive.writestr(member, data)
    return project.build("sources: [{wad: a.pk3}]")


@pytest.mark.parametrize("source", ["folder: .", "flats: flats", "flats: 'flats/**/*.png'", ""])
def test_a_skipped_subfolder_is_named(project, source):
    files = {f"flats/{name}/deep/goo.png": flat_png(2) for name in [*SHELVES, ".git", "__MACOSX"]}
    files |= GOO | {"flats/~empty/Thumbs.db": b"x"}
    if source:
        lumps = project.write(files).build(f"sources: [{{{source}}}]")
    else:
        lumps = pk3(project, files.items())
    assert dict(lumps)["GOO"] == wads.flat(1)
    assert (sorted(left_out(project)), len(project.rules())) == (sorted(SHELVES), 4)


def test_a_skipped_subfolder_of_a_release_is_named(project):
    recipe = "sources: [{lumps: docs/a.txt}]\nrelease: {files: [docs]}"
    project.write({"docs/a.txt": "a", "docs/#2/b.txt": "b", "wadpipe.yaml": recipe})
    said = command("release", ".", "-o", "dist", cwd=project.folder).stderr
    assert "#2 is a skipped folder" in said


def test_a_link_to_nothing_is_named(project):
    project.write(GOO | {"art/a/one.png": png(1)})
    for name in "sprites", "art/b", "other":
        link(project.folder / name, project.folder / "gone")
    project.build("sources: [{folder: .}, {patches: 'art/*/*.png'}]")
    assert sorted(left_out(project)) == ["b", "sprites"]
    project.build("sources: [{folder: ., exclude: sprites}, {patches: 'art/a*/*.png'}]")
    assert not left_out(project)
    for source in "folder: other", "patches: art", "wad: other":
        [problem] = errors_of(project.build, f"sources: [{{{source}}}]")
        assert "it is a link to" in problem.what


def test_a_link_that_git_made_a_file_is_named(project):
    project.write(GOO | {"sprites": "../art/sprites"}).build()
    assert left_out(project) == {"sprites": "left out: sprites is a file, not a folder"}


def test_what_looks_meant_for_the_mod_is_named_once_with_its_kind(project):
    meant = {
        "sprite/imp/one.png": "sprites",
        "sprite/two.png": "sprites",
        "_global/COMPLVL": "lumps",
        "Soudns/shot.wav": "sounds",
        "patch/mine.deh": "lumps",
        "titlepic.png": "graphics",
        "trooa1.png": "sprites",
        "mymod.deh": "lumps",
        "UMAPINFO.txt": "lumps",
        "map01.wad": "maps",
        "dspistol.wav": "sounds",
        "textures - Shortcut.lnk": "textures",
    }
    project.write(GOO | dict.fromkeys(meant, "x")).build()
    tops = {path.partition("/")[0]: kind for path, kind in meant.items()}
    assert left_out(project) == {x: f"left out: {x} looks meant for {tops[x]}/" for x in tops}
    assert len(project.rules()) == len(tops)
    project.write({"assets/music/song.ogg": "x"}).build()
    assert left_out(project)["assets"].endswith("has kind folders of its own, such as music/")


def test_a_projects_own_files_and_what_the_recipe_takes_are_quiet(project):
    own = """README.md credits.txt LICENSE titlepic.xcf logo.png cover1.png art/titlepic.png
    docs/graphics/a.png build/map01.wad scripts/a.txt sprites-old/a.png sprite/a.aseprite
    out.play1.deh variant/wadpipe.yaml variant/sprites/a.png extra.deh pack.wad
    wads/textures/pack.txt"""
    taken = {"mymod.deh": "x", "gfx/a.png": png(1), "more/lumps/b": "x", "playpal.pal": bytes(768)}
    project.write(GOO | dict.fromkeys(own.split(), "x") | taken)
    project.output = project.folder / "map01.wad"
    for _ in range(2):
        project.build("""
            palette: playpal.pal
            release: {files: [extra.deh]}
            sources: [{folder: .}, {folder: more}, {lumps: '*mod.deh', graphics: gfx}]""")
        assert not left_out(project)


def test_the_warning_comes_and_goes_but_other_neighbours_rebuild_nothing(project):
    project.write(GOO | {"sprite/notes.txt": "x"}).build()
    project.write({"ideas.txt": "x", "notes/a.png": "x", "misc/b.png": "x"}).build()
    assert project.result.up_to_date
    project.write({"sprite/imp.png": "x"}).build()
    assert list(left_out(project)) == ["sprite"]
    (project.folder / "sprite/imp.png").unlink()
    project.build()
    assert not left_out(project)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_the_earlier_of_two_members_of_one_name_is_named(project):
    members = [("a.txt", b"1"), ("./a.txt", b"2"), ("b.txt", b"3"), ("b.txt", b"3")]
    members += [("lumps/c", b"4"), ("lumps/c", b"5")]
    assert pk3(project, members) == [("A", b"2"), ("B", b"3"), ("C", b"5")]
    assert list(left_out(project)) == ["a.txt", "c"]


@pytest.mark.parametrize("name", ["\0a.txt", ""])
def test_a_member_with_no_name_is_left_out(project, name):
    assert pk3(project, [(name, b"1"), ("b.txt", b"2")]) == [("B", b"2")]
    assert project.rules() == ["left-out"]


def test_a_map_that_takes_another_slot_is_named(project):
    project.write({"maps/MAP25.wad": wads.room("MAP16"), "maps/map01.wad": wads.room("MAP01")})
    assert names(project.build())[::11] == ["MAP01", "MAP25"]
    [found] = project.result.diagnostics
    assert found.what == "it holds MAP16, which goes into the mod as MAP25"
    project.build("sources: [{maps: {MAP25: maps/MAP25.wad}}]")
    assert not project.rules()
