"""--strict and --allow, on every command that takes them."""

import pytest

import wadpipe
from support import wads
from support.cli import wadpipe as command
from support.projects import errors_of, png, write

GUESSED = {"sprites/newta0.png": png(1)}  # it has no offset, and replaces nothing
SHORT = [("COLORMAP", b"short")]  # an error
OLD_PATCH = [("DEHACKED", b"Patch File for DeHackEd v3.0\n\n[CODEPTR]\n")]  # a warning


def test_a_warning_fails_a_strict_build_even_if_it_is_up_to_date(project):
    project.write(GUESSED).build()
    project.build()
    assert project.result.up_to_date
    for _ in range(2):
        [problem] = errors_of(project.build, strict=True)
        assert (problem.rule, problem.what) == (
            "strict",
            "1 warning under --strict: guessed-offset",
        )


def test_a_failed_strict_build_writes_nothing_and_an_allowed_warning_passes(project):
    errors_of(project.write(GUESSED).build, strict=True)
    assert not project.output.exists()
    project.build("allow: [guessed-offset]\nsources: [{folder: .}]", strict=True)
    assert project.rules() == ["guessed-offset"]


def test_allowing_a_warning_does_not_let_the_error_of_its_name_through(project):
    sources = [("A", b"1")], [("A", b"2")]
    assert [x.rule for x in errors_of(project.merge, *sources, strict=True)] == ["strict"]
    assert project.merge(*sources, strict=True, allow="conflict") == [("A", b"2")]
    [problem] = errors_of(project.merge, *sources, conflicts="error", allow="conflict")
    assert problem.rule == "conflict"


def test_check_takes_both(tmp_path):
    wad = wads.write_wad(tmp_path / "a.wad", SHORT + OLD_PATCH)

    def failures(**flags):
        return [x.rule for x in wadpipe.check(wad, **flags) if x.level == "error"]

    warned = [x.rule for x in wadpipe.check(wad) if x.level == "warning"]
    assert failures() == ["lump-size"]
    assert failures(allow="lump-size") == []
    assert failures(allow="lump-size", strict=True) == ["strict"]
    assert failures(allow=["lump-size", *warned], strict=True) == []
    assert (
        "error[strict]"
        in command("check", wad, "--allow", "lump-size", "--strict", status=1).stderr
    )
    with pytest.raises(ValueError, match="lump-size"):
        wadpipe.check(wad, allow="lump-sise")


def test_release_defaults_to_this_folder_and_verify_allows_what_it_allowed(tmp_path):
    mod = write(tmp_path / "mod", GUESSED | {"lumps/colormap.lmp": "short"})
    command("release", "--allow", "lump-size", "--strict", cwd=mod, status=1)
    assert not (mod / "dist").exists()
    command("release", "--allow", "lump-size", cwd=mod)
    assert wadpipe.verify(mod / "dist/mod.zip", mod).same


def test_a_strict_release_minds_the_files_that_it_hands_out(tmp_path):
    recipe = "sources: [{lumps: a}]\nrelease: {files: [extra]}"
    files = {"a": "a", "extra/b.txt": "b", "extra/old.bak/c.txt": "c", "wadpipe.yaml": recipe}
    made = wadpipe.release(write(tmp_path, files), tmp_path / "dist")
    assert "left-out" in [x.rule for x in made.diagnostics]
    [problem] = errors_of(
        wadpipe.release, tmp_path, tmp_path / "dist", allow="no-iwad", strict=True
    )
    assert problem.what == "1 warning under --strict: left-out"
