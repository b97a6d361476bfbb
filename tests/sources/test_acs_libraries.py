"""ACS libraries. No package registry has the compilers, so a stand-in plays their part.

It follows includes, and words its messages as acc or bcc does. Its "library" is a header with no
scripts, then the compiler's name and the source's other lines.
"""

import os
import sys
import zipfile

import pytest

import wadpipe
from support import wads
from support.projects import Project, errors_of
from wadpipe.formats.acs_source import directives, has_guard, library_sources
from wadpipe.maps.programs import find_program
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags

EMPTY = b"ACS\0\x08\0\0\0" + bytes(8)
STAND_IN = f"""
import os, sys

name = os.path.basename(sys.argv[0]).removesuffix(".py")

def lines(file):
    for number, line in enumerate(open(file, "rb").read().splitlines(), 1):
        at = f"{{file}}:{{number}}:" + (" " if name == "acc" else "7: error: ")
        if line.startswith((b"#include", b"#import")):
            if not os.path.exists(other := line.decode().split('"')[1]):
                sys.exit(at + f"Couldn't find {{other}}")
            yield from lines(other) if line.startswith(b"#include") else ()
        elif line == b"oops":
            sys.exit(f'Line {{number}} in file "{{file}}" ...\\n{{at}}Missing semicolon.\\n> oops')
        elif line == b"odd":
            print(f"{{file}}:{{number}}:3: warning: odd, as in 0.acs", file=sys.stderr)
        elif line == b"crash":
            sys.exit("ld86: bad magic number")
        elif not line.startswith((b"#", b"//")):
            yield line

open(os.path.join(os.path.dirname(sys.argv[0]), "runs"), "a").write("x")
text = b" ".join([name.encode(), *lines(sys.argv[1])])
open(sys.argv[2], "wb").write({EMPTY!r} + text)
"""
HELLO = '#library "hello"\n#include "zcommon.acs"\n#include "Parts\\Words.acs"\n'


def install(folder, name):
    if os.name == "nt":
        (folder / f"{name}.py").write_text(STAND_IN)
        (folder / f"{name}.bat").write_text(f'@"%STAND_IN_PYTHON%" -S "%~dp0{name}.py" %*')
    else:
        (folder / name).write_text(f"#!{sys.executable} -S{STAND_IN}")
        (folder / name).chmod(0o755)


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "zcommon.acs").write_text("common")
    install(folder, "acc")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("STAND_IN_PYTHON", sys.executable)  # a batch file cannot spell every path
    return folder


@pytest.fixture
def project(tmp_path, programs):
    files = {
        "wadpipe.yaml": "target: zdoom\nsources: [{folder: src}]\n",
        "src/lumps/LOADACS.txt": "hello // and no other\n",
        "src/source/hello.acs": HELLO,
        "src/source/parts/words.acs": "words",
    }
    return Project(tmp_path).write(files)


def libraries(lumps):
    names = [name for name, _ in lumps]
    inside = lumps[names.index("A_START") + 1 : names.index("A_END")]
    return {name: data.removeprefix(EMPTY) for name, data in inside}


def pk3_of(project, recipe):
    project.write({"wadpipe.yaml": recipe})
    wadpipe.build(project.folder, project.folder / "out.pk3", iwad=project.iwad, check=False)
    with zipfile.ZipFile(project.folder / "out.pk3") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_library_that_loadacs_names_is_compiled_for_a_wad(project):
    assert libraries(project.build()) == {"HELLO": b"acc common words"}


@pytest.mark.parametrize("source", ["acs/hello.acs", "acs/hello.txt", "any/where.acs"])
def test_and_for_a_pk3_which_keeps_the_source(project, source):
    project.write({"pk3/loadacs.txt": "HELLO", f"pk3/{source}": '#library "Hello"\nhi'})
    files = pk3_of(project, "sources: [{folder: pk3}]")
    # The engine takes the last file of a name, and hello.txt sorts after hello.o.
    last = max((x for x in files if x.startswith("acs/") and "/hello." in x), key=str.lower)
    assert (files[last], files[source]) == (EMPTY + b"acc hi", b'#library "Hello"\nhi')


def test_a_source_that_is_excluded_is_still_compiled(project):
    project.write({"pk3/loadacs.txt": "a", "pk3/source/a.acs": '#library "a"'})
    files = pk3_of(project, "sources: [{folder: pk3, exclude: [source]}]")
    assert sorted(files) == ["acs/a.o", "loadacs.txt"]


def test_a_compiled_library_keeps_its_bytes_and_needs_no_compiler(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    files = {"loadacs.txt": b"a", "acs/a.o": EMPTY, "acs/a.acs": b'#library "a"'}
    project.write({f"pk3/{path}": data for path, data in files.items()})
    assert pk3_of(project, "sources: [{folder: pk3}]") == files


def test_another_source_may_have_the_library(project, programs):
    project.write({"libs.wad": [("A_START", b""), ("HELLO", EMPTY + b"old"), ("A_END", b"")]})
    built = project.build("target: zdoom\nsources: [{folder: src}, {wad: libs.wad}]")
    assert libraries(built) == {"HELLO": b"old"}
    assert not (programs / "runs").exists()


def test_imports_are_compiled_and_found_by_name_in_any_folder(project):
    files = {
        "src/source/parts/words.acs": '#import "SHOP.acs"\n//#import "unused.acs"',
        "src/source/far/shop.acs": '#library "shop_keeper"\n#import "hello.acs"\nshop',
        "src/source/unused.acs": '#library "unused"',
    }
    built = libraries(project.write(files).build())
    assert built == {"HELLO": b"acc common", "SHOP_KEE": b"acc shop"}


def test_what_a_map_imports_is_compiled(project):
    chunks = b"LOAD\x08\0\0\0town\0far"
    behavior = b"ACSE\x08\0\0\0" + chunks
    room = [*wads.room("MAP01", "WALL1", "FLOOR1", "CEIL1"), ("BEHAVIOR", behavior)]
    files = {"pk3/maps/map01.wad": room, "pk3/town.acs": '#library "town"\ntown'}
    built = pk3_of(project.write(files), "sources: [{folder: pk3}]")
    assert built["acs/town.o"] == EMPTY + b"acc town"


def test_two_files_that_an_include_could_mean_are_an_error(project):
    files = {
        "src/source/parts/words.acs": '#include "x.acs"',
        "src/a/x.acs": "a",
        "src/b/x.acs": "b",
    }
    [found] = errors_of(project.write(files).build)
    assert found.rule == "duplicate-name"
    assert found.where.endswith("words.acs")


def test_a_glob_takes_libraries_but_not_their_parts(project):
    files = {"s/a.acs": '#library "one"\n#include "p.acs"', "s/p.acs": "p", "s/two.acs": "2"}
    built = project.write(files).build("target: zdoom\nsources: [{acs: s/*}]")
    assert libraries(built) == {"ONE": b"acc p", "TWO": b"acc 2"}
    built = project.build("target: zdoom\nsources: [{acs: [s/a.acs, s/two.acs], exclude: one}]")
    assert libraries(built) == {"TWO": b"acc 2"}


def test_a_listed_library_replaces_an_old_one_in_the_folder(project):
    project.write({"pk3/loadacs": "a", "pk3/acs/a.o": EMPTY, "pk3/acs/a.acs": '#library "a"\nnew'})
    files = pk3_of(project, "sources: [{folder: pk3}, {acs: pk3/acs}]")
    assert files == {
        "loadacs": b"a",
        "acs/a.o": EMPTY + b"acc new",
        "acs/a.acs": b'#library "a"\nnew',
    }


def test_two_sources_of_one_library_are_an_error(project):
    project.write({"s/a.acs": '#library "same"', "s/b.acs": '#library "same"'})
    [found] = errors_of(project.build, "sources: [{acs: s/*.acs}]")
    assert found.rule == "duplicate-name"


def test_bcs_and_the_compiler_key_choose_bcc(project, programs):
    recipe = "target: zdoom\nsources: [{acs: a.bcs}, {acs: b.acs, compiler: bcc}, {acs: c.acs}]"
    project.write({"a.bcs": "", "b.acs": "", "c.acs": ""})
    install(programs, "bcc")
    assert libraries(project.build(recipe)) == {"A": b"bcc", "B": b"bcc", "C": b"acc"}
    install(programs, "zt-bcc")
    assert libraries(project.build(recipe)) == {"A": b"zt-bcc", "B": b"zt-bcc", "C": b"acc"}


@pytest.mark.parametrize("compiler", ["rm", "./acc"])
def test_a_recipe_cannot_name_a_command(project, compiler):
    [found] = errors_of(project.build, f"sources: [{{acs: a.acs, compiler: {compiler}}}]")
    assert found.rule == "bad-recipe"


@pytest.mark.parametrize(
    ("saved", "compiled"),
    [(b"\xe9", b"\xe9"), (b"\xef\xbb\xbf\xc3\xa9", b"\xc3\xa9"), (b"\xff\xfe\xe9\0", b"\xc3\xa9")],
)
def test_a_byte_order_mark_goes_and_other_bytes_stay(project, saved, compiled):
    built = project.write({"src/source/parts/words.acs": saved}).build()
    assert libraries(built)["HELLO"] == b"acc common " + compiled


def test_it_runs_again_only_when_one_of_its_files_changes(project, programs):
    project.build()
    project.write({"src/source/other.acs": "other"}).build()
    assert (programs / "runs").read_text() == "x"
    project.write({"src/source/parts/words.acs": "newer words"})
    assert libraries(project.build())["HELLO"] == b"acc common newer words"
    (programs / "zcommon.acs").write_text("rare")
    assert libraries(project.build())["HELLO"] == b"acc rare newer words"


@pytest.mark.parametrize("gone", ["parts/words.acs", "hello.acs"])
def test_a_watcher_sees_a_file_appear_and_change(project, gone):
    builder = Builder(str(project.folder), Flags(output=str(project.output), check=False))
    file = project.folder / "src/source" / gone
    data = file.read_bytes()
    file.unlink()
    assert errors_of(builder.run)
    assert not builder.has_changed()
    file.write_bytes(data)
    assert builder.has_changed()
    builder.run()
    assert not builder.has_changed()
    file.write_bytes(data + b"\nmore")
    assert builder.has_changed()


@pytest.mark.parametrize("compiler", ["acc", "bcc"])
def test_errors_and_warnings_have_their_file_and_line(project, programs, compiler):
    install(programs, compiler)
    (programs / "lib").mkdir()
    (programs / "lib/zcommon.acs").write_text("")
    recipe = f"target: zdoom\nsources: [{{folder: src, compiler: {compiler}}}]"
    words = project.folder / "src/source/parts/words.acs"
    project.write({words: "\nodd"}).build(recipe)
    said = [(x.where, x.what) for x in project.result.diagnostics if x.rule == "acs"]
    assert said == [(f"{words}:2", "odd, as in hello.acs")]
    [found] = errors_of(project.write({words: "\n\noops"}).build)
    assert (found.rule, found.where, found.what) == ("acs", f"{words}:3", "Missing semicolon.")


def test_a_compiler_that_dies_is_quoted(project):
    [found] = errors_of(project.write({"src/source/parts/words.acs": "crash"}).build)
    assert (found.rule, found.what[-22:]) == ("acs-failed", "ld86: bad magic number")


def test_no_compiler_is_one_error_that_says_where_to_get_it(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project.write({"src/lumps/LOADACS.txt": "hello b", "src/b.acs": ""})
    [found] = errors_of(project.build)
    assert found.rule == "missing-program"
    assert "zdoom.org" in found.fix


def test_no_source_is_an_error_that_can_be_allowed(project):
    [found] = errors_of(project.write({"src/lumps/LOADACS.txt": "helo"}).build)
    assert (found.rule, found.what[:18]) == ("missing-library", "LOADACS names HELO")
    assert project.build(allow=["missing-library"]) == [("LOADACS", b"helo")]


@pytest.mark.parametrize("name", ["mod.wad", "mod.pk3"])
@pytest.mark.parametrize("wanted", [b"own", b"own theirs"])
def test_an_extracted_mod_builds_even_if_another_has_its_library(project, name, wanted):
    lumps = [("LOADACS", wanted), ("A_START", b""), ("OWN", EMPTY), ("A_END", b"")]
    folder = project.write({"in.wad": lumps}).folder
    wadpipe.merge([folder / "in.wad"], folder / name, target="zdoom")
    wadpipe.extract(folder / name, folder / "again")
    assert ("missing-library" in (folder / "again/wadpipe.yaml").read_text()) == (wanted != b"own")
    assert wadpipe.diff(folder / name, wadpipe.build(folder / "again").output).same


def test_a_folders_compiled_library_goes_into_a_wad(project, programs):
    assert libraries(project.write({"src/acs/hello.o": EMPTY + b"old"}).build()) == {
        "HELLO": b"old"
    }
    assert not (programs / "runs").exists()


def test_includes_that_multiply_are_refused_before_the_compiler_runs(project, programs):
    files = {f"src/source/{n}.acs": f'#include "{n + 1}.acs"\n' * 9 for n in range(12)}
    project.write(files | {"src/source/hello.acs": '#include "0.acs"', "src/source/12.acs": ""})
    assert [x.rule for x in errors_of(project.build)] == ["too-large"]
    assert not (programs / "runs").exists()


def test_comments_and_strings_hide_directives():
    source = b'/* #include "a" */ x = \'"\'; # Import "b" s = "\\" #include "; // #library "c"'
    assert [(x.word, x.text) for x in directives(source)] == [("import", "b")]


def test_a_librarys_sources_are_its_own_and_what_that_includes():
    sources = {
        "src/main.acs": b'#library "hello"\n#include "Parts\\Words.txt"',
        "src/parts/words.txt": b'#import "main.acs"',
    }
    others = {"acs/hello.o": EMPTY, "src/draft.acs": b'#library "draft"', "src/notes.txt": b""}
    assert library_sources(sources | others) == set(sources)


def test_a_release_accepts_a_librarys_sources_but_no_other_script(project):
    files = {
        "wadpipe.yaml": "output: mod.pk3\niwad: game.wad\nsources: [{folder: pk3}]",
        "pk3/loadacs.txt": "hello",
        "pk3/source/hello.acs": HELLO,
        "pk3/source/far/parts/words.acs": "words",
        "pk3/source/draft.acs": '#library "draft"',
    }
    [found] = errors_of(wadpipe.release, project.write(files).folder)
    assert (found.rule, found.what.partition("names, ")[2]) == (
        "unused-file",
        "1 file: source/draft.acs",
    )


def test_a_program_in_the_mods_own_folder_is_not_run(tmp_path, programs, monkeypatch):
    for folder in (tmp_path, programs):
        (folder / "bcc.bat").touch(0o755)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setenv("PATHEXT", ".EXE;.BAT")
        found = find_program("bcc")
    assert found == str(programs / "bcc.bat")


def test_a_comment_may_stand_inside_a_directive():
    [found] = directives(b'# /* a */ include /* "b" */ // c\n "w.acs"')
    assert (found.word, found.text) == ("include", "w.acs")


def test_only_a_real_guard_ends_the_count_of_includes():
    assert has_guard(b"#ifndef A_H\n#define A_H\n#endif")
    assert not has_guard(b"#if 1\n#define A_H\n#endif")


def test_imported_libraries_must_differ_in_their_first_eight_letters(project):
    names = "mymod_weapons", "mymod_weather"
    project.write({f"src/source/{x}.acs": f'#library "{x}"' for x in names})
    project.write({"src/source/hello.acs": HELLO + "".join(f'#import "{x}.acs"\n' for x in names)})
    assert [x.rule for x in errors_of(project.build)] == ["duplicate-name"]


def test_an_include_stays_inside_the_project(project, tmp_path_factory):
    (secret := tmp_path_factory.mktemp("outside") / "token.json").write_text("secret")
    project.write({"src/source/hello.acs": f'#library "hello"\n#include "{secret.as_posix()}"'})
    assert [x.rule for x in errors_of(project.build)] == ["outside-link"]


def test_a_listed_source_is_not_taken_for_its_included_namesake(project):
    project.write({"a/main.acs": '#include "util.acs"', "a/util.acs": "a", "b/util.acs": "b"})
    files = pk3_of(project, "sources: [{acs: [a/main.acs, b/util.acs]}]")
    assert files == {"acs/main.o": EMPTY + b"acc a", "acs/util.o": EMPTY + b"acc b"}


def test_a_later_folders_source_replaces_an_earlier_library(project):
    project.write({"old/acs/hello.o": EMPTY + b"old"})
    files = pk3_of(project, "sources: [{folder: old}, {folder: src}]")
    assert files["acs/hello.o"] == EMPTY + b"acc common words"


def test_a_folder_that_patches_only_the_source_file_gets_a_new_library(project):
    old = {"loadacs": "a", "acs/a.o": EMPTY + b"old", "source/a.acs": '#library "a"\nold'}
    project.write({f"old/{path}": data for path, data in old.items()})
    wadpipe.build(project.folder / "old", project.folder / "old.pk3", check=False)
    project.write({"new/source/a.acs": '#library "a"\nnew'})
    files = pk3_of(project, "sources: [{wad: old.pk3}, {folder: new}]")
    assert files["acs/a.o"] == EMPTY + b"acc new"


@pytest.mark.parametrize("output", ["out.wad", "out.pk3"])
@pytest.mark.parametrize("edited", ["hello.acs", "parts/words.acs"])
def test_an_edit_that_a_compiled_library_hides_is_reported(project, output, edited):
    def said():
        found = wadpipe.build(project.folder, project.folder / output, check=False).diagnostics
        return [(x.level, x.where) for x in found if x.rule == "stale-library"]

    project.write({"src/acs/hello.o": EMPTY})
    assert [level for level, _ in said()] == ["note"]
    file = project.folder / "src/source" / edited
    file.write_bytes(file.read_bytes() + b"\nmore")
    os.utime(file, (file.stat().st_mtime + 600,) * 2)
    assert said() == [("warning", str(file))]
    (project.folder / "src/acs/hello.o").unlink()
    assert said() == []


def test_an_excluded_source_of_a_compiled_library_is_no_input(project):
    project.write({"src/acs/hello.o": EMPTY})
    project.write({"wadpipe.yaml": "sources: [{folder: src, exclude: [source]}]"})
    flags = Flags(output=str(project.folder / "out.pk3"), check=False)
    builder = Builder(str(project.folder), flags)
    builder.run()
    project.write({"src/source/parts/words.acs": "newer words"})
    assert not builder.has_changed()
