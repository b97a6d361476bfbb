import hashlib
import json
import os
import random
import shutil
import zipfile

import pytest

from support import wads
from support.cli import ROOT
from support.cli import wadpipe as command
from support.projects import flat_png, names, png, write

RECIPE = """\
output: build/goo.wad
iwad: freedoom2.wad
sources: [{folder: src}]
release: {title: Goo, version: 1.10, author: Nobody, description: Sticky., files: [docs/*.md]}
"""
FILES = {
    "wadpipe.yaml": RECIPE,
    "src/flats/goo.png": flat_png(1),
    "src/sprites/bar1a0.png": png(2, offset=(4, 8)),
    "src/maps/map03.wad": wads.room(floor="GOO"),
    "src/lumps/goo.deh": "Patch File for DeHackEd v3.0\n",
    "docs/credits.md": "thanks",
}


@pytest.fixture
def folder(tmp_path, freedoom2):
    return write(tmp_path, FILES)


def release(folder, status=0):
    run = command("release", ".", "-o", "dist", cwd=folder, status=status)
    if status:
        return run.stderr
    with zipfile.ZipFile(folder / "dist/goo.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def verify(folder, status):
    return command("verify", "dist/goo.zip", "wadpipe.yaml", cwd=folder, status=status)


def repack(folder, files):
    with zipfile.ZipFile(folder / "dist/goo.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def test_the_zip_holds_a_partial_wad_its_text_and_a_manifest(folder, freedoom2):
    files = release(folder)
    assert list(files) == ["goo.wad", "goo.txt", "goo.deh", "credits.md", "manifest.json"]
    write(folder, {"got.wad": files["goo.wad"]})
    assert names(wads.read_wad(folder / "got.wad"))[12:15] == ["SS_START", "BAR1A0", "SS_END"]
    text = " ".join(files["goo.txt"].decode().split())
    for line in [
        "Title : Goo",
        "Version : 1.10",
        "Map # : MAP03",
        "Sounds : No",
        "-merge goo.wad -deh goo.deh",
    ]:
        assert line in text
    manifest = json.loads(files["manifest.json"])
    assert manifest["format"] == 1
    assert manifest["iwad"]["sha256"] == hashlib.sha256(freedoom2.read_bytes()).hexdigest()
    assert manifest["inputs"] == {
        n: hashlib.sha256((folder / n).read_bytes()).hexdigest() for n in FILES
    }
    assert {"numpy", "soxr"} < set(manifest["libraries"])


def test_a_name_with_a_space_is_quoted_in_commands(folder):
    write(folder, {"wadpipe.yaml": RECIPE.replace("goo.wad", "my goo.wad")})
    said = command("release", ".", "-o", "dist", cwd=folder).stderr
    assert 'merge "my goo.wad" --iwad freedoom2.wad' in said
    with zipfile.ZipFile(folder / "dist/my goo.zip") as archive:
        text = " ".join(archive.read("my goo.txt").decode().split())
    assert '-merge "my goo.wad" -deh "my goo.deh"' in text


def test_an_authors_text_file_replaces_ours_and_boom_needs_no_loose_patch(folder):
    recipe = RECIPE.replace("docs/*.md", "docs/GOO.TXT") + "target: boom"
    files = release(write(folder, {"wadpipe.yaml": recipe, "docs/GOO.TXT": "mine"}))
    assert list(files) == ["goo.wad", "goo.txt", "manifest.json"]
    assert files["goo.txt"] == b"mine"


@pytest.mark.parametrize("how", ["borrowed", "copied", "folded"])
def test_iwad_art_is_refused_unless_allowed(folder, freedoom2, how):
    recipe = RECIPE + ("type: iwad" if how == "folded" else "")
    extra = {
        "borrowed": {"src/flats/nukage2.png": flat_png(1)},
        "copied": {"src/flats/mine.lmp": dict(wads.read_wad(freedoom2))["FLAT1"]},
    }
    write(folder, extra.get(how, {}) | {"wadpipe.yaml": recipe})
    assert "iwad-data: true" in release(folder, status=1)
    assert not (folder / "dist").exists()
    write(folder, {"wadpipe.yaml": recipe.replace("title:", "iwad-data: true, title:")})
    assert "goo.wad" in release(folder)


def test_verify_names_the_lumps_and_inputs_that_differ(folder):
    release(folder)
    assert "verified" in verify(folder, 0).stdout
    write(folder, {"src/flats/goo.png": flat_png(99), "src/maps/map03.wad": wads.room()})
    said = verify(folder, 1).stdout
    for line in [
        "lump GOO differs",
        "lump MAP03/SECTORS differs",
        "input src/flats/goo.png differs",
    ]:
        assert line in said
    assert "BAR1A0" not in said


def test_verify_reads_the_contents_and_not_the_manifests_word(folder):
    files = release(folder)
    repack(folder, files)
    verify(folder, 0)
    repack(folder, files | {"goo.wad": files["goo.wad"].replace(b"Patch File", b"Patch Fool")})
    assert "lump DEHACKED differs" in verify(folder, 1).stdout


FIRST_FORMAT = """{"format": 1, "wadpipe": "0.1.0", "libraries": {"numpy": "0.1"},
"iwad": {"name": "doom2.wad", "sha256": "00"}, "inputs": {"old.png": "11"}, "files": {"a": "22"}}"""


def test_a_manifest_of_the_first_format_opens(folder):
    repack(folder, release(folder) | {"manifest.json": FIRST_FORMAT})
    said = verify(folder, 1).stdout
    assert "manifest.json lists a, which is not in the zip" in said
    assert all(words in said for words in ("numpy was 0.1", "old.png", "IWAD was doom2.wad"))


@pytest.mark.parametrize(
    "manifest", ['{"format": 2}', '{"format": 1}', "[" * 100_000, "\xff"], ids=len
)
def test_a_manifest_that_cannot_be_read_is_refused(folder, manifest):
    (folder / "dist").mkdir()
    repack(folder, {"manifest.json": manifest})
    assert "goo.zip" in verify(folder, 1).stderr


@pytest.mark.slow_under_wine
def test_the_sample_release_is_the_same_bytes_everywhere(tmp_path, freedoom2):
    files = [x for top in ("samples", "recipes") for x in (ROOT / top).rglob("*") if x.is_file()]
    files = [ROOT / "LICENSE", *(path for path in files if ".wadpipe" not in path.parts)]
    results = set()
    for seed, (name, zone, locale) in enumerate(
        [("a", "UTC0", "C"), ("é [b]/c d", "XXX-13", "tr_TR.UTF-8")]
    ):
        random.Random(seed).shuffle(files)
        for path in files:
            (copy := tmp_path / name / path.relative_to(ROOT)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(path, copy)
            os.utime(copy, (seed * 10**9, seed * 10**9))
        env = {"TZ": zone, "LC_ALL": locale, "PYTHONHASHSEED": str(seed + 1)}
        recipe = tmp_path / name / "recipes/release.yaml"
        for spelling, cwd in [
            (recipe, tmp_path),
            ("release.yaml", recipe.parent),
        ]:  # cold, then warm
            command("release", spelling, "-o", tmp_path / "dist", cwd=cwd, env=env)
            wad = tmp_path / "community.wad"
            command(
                "build", recipe.with_name("community.yaml"), "-o", wad, "--jobs", seed + 1, env=env
            )
            [archive] = (tmp_path / "dist").iterdir()
            results.add((archive.read_bytes(), wad.read_bytes()))
    assert len(results) == 1


def test_the_samples_bytes_are_pinned(tmp_path):
    """A change here changes what users' releases rebuild to. Resampling may vary by platform."""
    command("build", ROOT / "recipes/sample.yaml", "-o", tmp_path / "a.wad")
    lumps = wads.read_wad(tmp_path / "a.wad")
    resampled = {"DSPISTOL"}
    assert resampled < set(names(lumps))
    exact = wads.wad_bytes([lump for lump in lumps if lump[0] not in resampled])
    pinned = "1a787d88e22a6a916c0d772b5d990772f2c80f1d90876c544c280854cf48fe77"
    assert hashlib.sha256(exact).hexdigest() == pinned


def test_a_readme_can_be_shipped_by_a_glob(folder):
    write(folder, {"docs/README.md": "hello"})
    assert release(folder)["README.md"] == b"hello"


def test_the_games_art_is_refused_as_a_plain_lump_too(folder, freedoom2):
    write(folder, {"src/lumps/mine.lmp": dict(wads.read_wad(freedoom2))["TITLEPIC"]})
    assert "freedoom2.wad: MINE" in release(folder, status=1)


def test_sources_in_a_folder_of_another_name_still_verify(tmp_path):
    write(tmp_path, {"goo/wadpipe.yaml": "sources: [{lumps: a}]", "goo/a": "a"})
    command("release", "goo", "-o", "dist", cwd=tmp_path)
    (tmp_path / "goo").rename(tmp_path / "goo-main")
    command("verify", "dist/goo.zip", "goo-main", cwd=tmp_path)


def test_the_text_sorts_the_maps_and_counts_a_song_among_the_lumps(folder):
    write(folder, {"src/maps/z.wad": wads.room("MAP02") + wads.room("MAP01")})
    write(folder, {"src/lumps/d_runnin.mus": b"MUS\x1a\1\0\x10\0" + bytes(8) + b"\x60"})
    text = " ".join(release(folder)["goo.txt"].decode().split())
    assert "Map # : MAP01, MAP02, MAP03" in text
    assert "Music : Yes" in text
