"""No command replaces a file that matters, or reads its own output back."""

import os
import subprocess

import pytest

import wadpipe
from support import engine, wads
from support.cli import COMMAND
from support.cli import wadpipe as command
from support.projects import GAME, errors_of, flat_png, noise, png, write
from support.zips import unzipped, zipped
from wadpipe.pipeline.init.project import init_project

RECIPE = "output: build/mod.wad\nsources: [{folder: src}]\n"
FILES = {
    "wadpipe.yaml": RECIPE,
    "src/lumps/note.txt": "mine",
    "a.wad": [("ONE", b"1")],
    "a.pk3": zipped({"DECORATE": "// a"}),
    "a.png": png(3),
}
# Each command, with the file that it writes.
WRITERS = {
    "build": (["build"], "build/mod.wad"),
    "resources": (["build", "--resources"], "build/mod-resources.wad"),
    "pk3": (["build", "-o", "out.pk3"], "out.pk3"),
    "merge": (["merge", "a.wad", "-o", "out.wad"], "out.wad"),
    "release": (["release"], "dist/mod.zip"),
    "preview": (["preview", "a.wad", "-o", "out.html"], "out.html"),
    "diff": (["diff", "a.wad", "a.wad", "--html", "out.html"], "out.html"),
    "convert": (["convert", "a.png", "-o", "out.lmp"], "out.lmp"),
}
FOREIGN = {"an IWAD": wads.wad_bytes(GAME, b"IWAD"), "PNG data": png(9)}


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, FILES)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_foreign_or_read_only_output_needs_force(folder, writer):
    words, name = WRITERS[writer]
    for fault, old in FOREIGN.items():
        write(folder, {name: old})
        assert f"exists, and is {fault}" in command(*words, cwd=folder, status=1).stderr
        assert (folder / name).read_bytes() == old
    (folder / name).chmod(0o444)
    assert "is read-only" in command(*words, cwd=folder, status=1).stderr
    command(*words, "--force", cwd=folder)
    assert (folder / name).read_bytes() not in FOREIGN.values()
    write(folder, {"src/lumps/note.txt": "changed"})
    command(*words, cwd=folder)  # its own output is no obstacle


@pytest.mark.parametrize(
    "words",
    [
        ["preview", "a.pk3", "-o", "a.pk3"],
        ["diff", "a.wad", "a.pk3", "--html", "a.pk3"],
        ["merge", "a.pk3", "-o", "a.pk3"],
        ["build", "-o", "wadpipe.yaml"],
        ["build", "-o", "src/flats/goo.png"],
    ],
    ids=" ".join,
)
def test_force_replaces_no_input(folder, words):
    before = (write(folder, {"src/flats/goo.png": flat_png(1)}) / words[-1]).read_bytes()
    for more in [], ["--force"]:
        assert "[output-is-input]" in command(*words, *more, cwd=folder, status=1).stderr
    assert (folder / words[-1]).read_bytes() == before


def test_only_a_whole_game_replaces_an_iwad(project):
    project.write(FILES)
    old = wads.write_wad(project.output, [("OLD", b"")], b"IWAD")
    assert [x.rule for x in errors_of(project.build)] == ["output-exists"]
    project.build(type="iwad", ranges=None)
    assert "NOTE" in dict(wads.read_wad(old))


def test_a_game_that_starts_with_pwad_is_an_iwad_too(folder):
    write(folder, {"chex.wad": [*GAME, ("COLORMAP", b""), ("GENMIDI", b"")], "doom.wad": []})
    [found] = errors_of(wadpipe.build, folder, folder / "chex.wad")
    assert "is an IWAD" in found.what
    assert wadpipe.build(folder, folder / "doom.wad").lumps == 1


@pytest.mark.parametrize("name", ["game.ipk3", "game.pk3"])
def test_only_a_game_replaces_a_games_pk3(folder, name):
    old = zipped({"iwadinfo.txt": 'IWad { Name = "Some game" }'})
    [found] = errors_of(wadpipe.build, write(folder, {name: old}), folder / name)
    assert "is a game's PK3" in found.what
    assert (folder / name).read_bytes() == old
    for title in "One", "Two":
        write(folder, {"src/IWADINFO": f'IWad {{ Name = "{title}" }}'})
        wadpipe.build(folder, folder / name)
        assert title.encode() in unzipped(folder / name)["IWADINFO"]


DEMOS = {
    "doom": engine.demo(engine.IDLE * 2000),
    "with a footer": engine.demo(engine.IDLE) + wads.wad_bytes([("PORTNAME", b"x")]),
    "mbf21": engine.mbf21_demo(engine.IDLE),
    "heretic": bytes([2, 1, 1, 1, 0, 0, 0]) + bytes(6) + b"\x80",
    "hexen": bytes([2, 1, 1, 1, 2]) + bytes(14 + 6) + b"\x80",
    "strife": bytes([101, 2, 2, 0, 0, 0, 0, 0, 1]) + bytes(7 + 6) + b"\x80",
    "zdoom": b"FORM\0\0\0\4ZDEM",
}


@pytest.mark.parametrize("demo", DEMOS)
def test_a_converted_lump_does_not_replace_a_demo(folder, demo):
    output = write(folder, {"demo.lmp": DEMOS[demo]}) / "demo.lmp"
    [found] = errors_of(wadpipe.convert_file, folder / "a.png", output)
    assert "is a recorded demo" in found.what
    assert output.read_bytes() == DEMOS[demo]


def test_a_flat_that_starts_like_a_demo_is_replaced(folder):
    output = write(folder, {"a.lmp": bytes([0, 1, 1, 1]).ljust(4096, b"\0")}) / "a.lmp"
    assert wadpipe.convert_file(folder / "a.png", output).data == output.read_bytes()


def test_a_release_does_not_replace_another_zip(folder):
    write(folder, {"dist/mod.zip": zipped({"diary.txt": "dear"})})
    [found] = errors_of(wadpipe.release, folder, folder / "dist")
    assert "not a release" in found.what


def test_the_refusal_comes_before_any_conversion(folder):
    write(folder, {"src/flats/bad.png": "no image", "build/mod.wad": "my notes"})
    assert [x.rule for x in errors_of(wadpipe.build, folder)] == ["output-exists"]


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        (RECIPE, ["build", "-o", "src/maps/new/out.wad"]),
        (RECIPE, ["release", "-o", "src/lumps"]),
        (RECIPE.replace("build/", "src/lumps/"), ["build", "--resources"]),
        ("sources: [{lumps: src/lumps}]", ["build", "-o", "src/lumps/out.pk3"]),
        ("sources: [{lumps: 'src/**'}]", ["build", "-o", "src/out.wad"]),
        ("sources: [{wad: '*.wad'}]", ["build", "-o", "out.wad"]),
        ("output: mod.pk3\nsources: [{folder: src}]", ["build", "-o", "src/out.wad"]),
    ],
)
def test_an_output_that_a_source_would_take_is_refused(folder, recipe, words):
    before = set(write(folder, {"wadpipe.yaml": recipe}).rglob("*"))
    assert "read it back" in command(*words, "--force", cwd=folder, status=1).stderr
    assert set(folder.rglob("*")) == before


@pytest.mark.parametrize(
    "recipe",
    [
        "output: mod.wad\nsources: [{wad: '*.wad'}]",
        "output: src/mod.wad\nsources: [{folder: src}]",
        "output: src/lumps/mod.pk3\nsources: [{folder: src}]",
        "output: mod.pk3\nsources: [{folder: ., exclude: a.png}]",
    ],
)
def test_outputs_beside_the_sources_change_no_later_build(folder, recipe):
    write(folder, {"wadpipe.yaml": recipe + "\nkeep: ['**']"})
    first = wadpipe.build(folder, cache=False)
    wadpipe.build(folder, resources=True)
    wadpipe.release(folder, folder / "src")
    elsewhere = folder / ".other" / os.path.basename(first.output)
    for again in wadpipe.build(folder, cache=False), wadpipe.build(folder, elsewhere):
        assert (again.lumps, again.size) == (first.lumps, first.size)


def test_each_build_says_that_it_holds_the_games_art(project):
    project.write({"sprites/bar1a0.lmp": noise(1)})
    words = "build", "--iwad", "game.wad", "--no-check"
    for verb in "wrote", "up to date":
        art, last = command(*words, cwd=project.folder).stdout.splitlines()
        assert "(5 lumps of game.wad)" in art
        assert "wadpipe release" in art
        assert last.startswith(verb)
    assert "release" not in command(*words, "--ranges", "partial", cwd=project.folder).stdout


KILLER = """
import os, sys
left = [int(os.environ["KILL_AT"])]
def hook(event, args):
    if event in ("os.rename", "os.remove") or (event == "open" and args[2] & os.O_WRONLY):
        left[0] -= 1
        if not left[0]:
            os._exit(9)
sys.addaudithook(hook)
"""
DOOMMAKE = {
    "doommake.script": 'wadmerge(file("scripts/merge-release.txt"), ["build", "src", "a.wad"]);',
    "scripts/merge-release.txt": "create out\nmergedir out $1/text\nfinish out $0/$2\n",
    "src/text/note.txt": "mine",
}


@pytest.mark.parametrize(
    ("files", "step"),
    [*(({}, n) for n in range(1, 24, 2)), *((DOOMMAKE, n) for n in range(1, 6))],
    ids=lambda x: x if isinstance(x, int) else "doommake" if x else "starter",
)
def test_a_killed_init_is_finished_by_the_next(tmp_path, files, step):

    def tree(top):
        return {x.relative_to(top): x.is_file() and x.read_bytes() for x in top.rglob("*")}

    killed, clean = (write(tmp_path / name / "mod", files) for name in ("killed", "clean"))
    hook = write(tmp_path / "hook", {"sitecustomize.py": KILLER})
    path = os.pathsep.join(filter(None, [str(hook), os.environ.get("PYTHONPATH")]))
    env = os.environ | {"PYTHONPATH": path, "KILL_AT": str(step), "PYTHONDONTWRITEBYTECODE": "1"}
    assert subprocess.run([*COMMAND, "init", killed], env=env, check=False).returncode == 9
    init_project(killed)
    init_project(clean)
    assert tree(killed) == tree(clean)


@pytest.mark.parametrize(
    "lines",
    [
        "merge out out\n" * 32,
        "merge b out\nmerge out b\n" * 32,
        "".join(
            f"finish out {n}.wad\nmergewad out {n}.wad\nmergewad out {n}.wad\n" for n in range(30)
        ),
        "".join(f"finish out {n}.wad\nmergewad out {n}.wad\n" for n in range(2000)),
    ],
    ids=["itself", "two buffers", "through files", "a long chain"],
)
def test_a_merge_script_that_keeps_doubling_is_refused(tmp_path, lines):
    script = f"create out\nmarker out a\n{lines}finish out $0/$2\n"
    write(tmp_path, DOOMMAKE | {"scripts/merge-release.txt": script})
    assert "error[too-large]" in command("init", cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "wadpipe.yaml").exists()
