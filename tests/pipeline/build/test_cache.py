"""The cache may only ever save time."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import wadpipe
from support import judges, wads
from support.cli import COMMAND
from support.cli import wadpipe as command
from support.projects import GAME, PALETTE, flat_png, png, wav, write
from wadpipe.model.rules import RULES
from wadpipe.pipeline.build import cache, jobs

RECIPE = "iwad: game.wad\nsources: [{folder: .}]\n"
FILES = {"wadpipe.yaml": RECIPE, "flats/goo.png": flat_png(1), "lumps/a.txt": "1"}


def build(project, **keywords):
    return wadpipe.build(project.folder, project.output, check=False, **keywords)


def cache_files():
    return sorted(Path(os.environ["WADPIPE_CACHE_DIR"]).glob("wadpipe-*"))


def keep_size_and_time(path, data):
    before = path.stat()
    assert len(data) == before.st_size
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_build_with_nothing_to_do_repeats_its_warnings_and_imports_little(project):
    project.write({"wadpipe.yaml": "sources: [{folder: .}]", "sprites/trooa0.png": png(1)})
    env = {"WADPIPE_CACHE_DIR": ""}
    first = command("build", cwd=project.folder, env=env)
    second = command("build", cwd=project.folder, env=env)
    assert "warning" in first.stderr
    assert (second.stderr, second.stdout[:10]) == (first.stderr, "up to date")
    imports = command(
        "build", cwd=project.folder, env=env | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert " click\n" in imports
    assert not any(f" {name}\n" in imports for name in ("numpy", "PIL", "yaml", "rich"))


def test_only_a_changed_file_is_converted_again(project, monkeypatch):
    build(project.write(FILES | {"flats/other.png": flat_png(2)}))
    converted, work = [], jobs._work
    monkeypatch.setattr(jobs, "_work", lambda p, batch: converted.extend(batch) or work(p, batch))
    project.write({"flats/goo.png": flat_png(3)})
    (project.folder / "flats/other.png").rename(project.folder / "flats/moved.png")
    build(project)
    assert [Path(job.path).name for job in converted] == ["goo.png"]


@pytest.mark.parametrize("settled", [False, True])
@pytest.mark.parametrize("victim", ["lumps/a.txt", "game.wad", "out.wad"])
def test_an_edit_that_keeps_size_and_time_is_noticed(project, victim, settled):
    project.write(FILES)
    time.sleep(0.05 * settled)  # after which a file's change time is trusted
    build(project)
    assert build(project).up_to_date
    path = project.folder / victim
    data = path.read_bytes()
    keep_size_and_time(
        path, b"2" if victim.endswith("txt") else data.replace(wads.flat(200), wads.flat(9))
    )
    assert not build(project).up_to_date
    cached = project.output.read_bytes()
    build(project, cache=False)
    assert cached == project.output.read_bytes()


def test_a_large_output_changed_by_hand_is_written_again(project):
    build(project.write({"lumps/big": bytes(2**23)}))
    assert build(project).up_to_date
    good = project.output.read_bytes()
    time.sleep(0.05)
    keep_size_and_time(project.output, good[:99] + b"x" + good[100:])
    build(project)
    assert project.output.read_bytes() == good


def test_another_version_shares_nothing(project, monkeypatch):
    build(project.write(FILES))
    monkeypatch.setattr(cache, "toolchain", lambda: bytes(32))
    assert cache.Cache(str(project.folder)).is_empty
    assert not build(project).up_to_date


def test_a_library_upgrade_changes_the_toolchain(tmp_path, monkeypatch):
    before = cache.toolchain.__wrapped__()
    (tmp_path / "Pillow-99.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert cache.toolchain.__wrapped__() != before


def random_edit(rng, folder, iwad):
    files = sorted(path for path in folder.glob("[fsgtlm]*/*") if path.is_file())
    if (broken := folder / "flats/broken.png").exists() and rng.random() < 0.5:
        broken.unlink()
        return
    colour = rng.randrange(256)
    news = {
        f"flats/{rng.choice(['a', 'b', 'nukage2'])}.png": flat_png(colour),
        f"sprites/{rng.choice(['bar1a0', 'trooa2', 'trooa0'])}.png": png(
            colour, (rng.randint(7, 8), 8)
        ),
        "graphics/titlepic.png": png(colour, (rng.choice([8, 330]), 8)),
        f"textures/{rng.choice(['new', 'startan3'])}.png": png(colour, (rng.choice([64, 96]), 64)),
        "sounds/dspistol.wav": wav(rng.choice([11025, 44100]), 400 + colour),
        "lumps/playpal.lmp": (PALETTE[3 * colour :] + PALETTE[: 3 * colour]) * 14,
        "maps/map01.wad": wads.room(walls=rng.choice(["NEW", "STARTAN3"]), floor="A", SEGS=b""),
        "flats/broken.png": b"not an image",
    }
    options = f"sources: [{{folder: ., dither: {rng.choice(['none', 'ordered'])}}}]"
    target = f"target: {rng.choice(['vanilla', 'boom', 'zdoom'])}"
    news["wadpipe.yaml"] = f"iwad: '{iwad}'\nranges: partial\n{target}\n{options}"
    match rng.choice(["write"] * 7 + ["remove", "remove", "swap", "output", "damage", "nothing"]):
        case "write":
            write(folder, dict([rng.choice(list(news.items()))]))
        case "remove" if len(files) > 1:
            rng.choice(files).unlink()
        case "swap" if (folder / "flats/a.png").exists():
            (folder / "flats/a.png").replace(folder / "flats/b.png")
        case "output":
            (folder / "out.wad").write_bytes(b"PWAD by hand")
        case "damage" if cache_files():
            victim = rng.choice(cache_files())
            data = bytearray(victim.read_bytes())
            data[rng.randrange(len(data))] ^= 1
            victim.write_bytes(data[: rng.choice([None, len(data) // 2 + 1])])


@pytest.mark.parametrize("seed", range(1 if os.name == "nt" else 3))
def test_after_any_edit_the_cached_build_equals_a_clean_one(tmp_path, seed):
    rng, iwad = random.Random(seed), judges.iwad()
    write(tmp_path, {"wadpipe.yaml": f"iwad: '{iwad}'\nsources: [{{folder: .}}]", "lumps/a": "a"})
    allow = [rule.name for rule in RULES.values() if rule.levels]

    def outcome(**keywords):
        try:
            result = wadpipe.build(tmp_path, tmp_path / "out.wad", allow=allow, **keywords)
        except wadpipe.WadpipeError as failure:
            return None, failure.diagnostics
        return (tmp_path / "out.wad").read_bytes(), result.diagnostics, result.report

    outputs = set()
    for _ in range(30):
        random_edit(rng, tmp_path, iwad)
        cached = outcome()
        assert cached == outcome(cache=False)
        outputs.add(cached[0])
    assert len(outputs) > 4


def test_a_changed_iwad_changes_the_colours(project):
    build(project.write(FILES))
    reversed_palette = b"".join(PALETTE[at : at + 3] for at in range(765, -1, -3))
    wads.write_wad(project.iwad, [*GAME, ("PLAYPAL", reversed_palette)], b"IWAD")
    build(project)
    assert dict(wads.read_wad(project.output))["GOO"] == wads.flat(254)


def test_a_cache_that_cannot_be_written_costs_only_time(project, monkeypatch):
    monkeypatch.setenv("WADPIPE_CACHE_DIR", str(project.iwad / "under a file"))
    assert [build(project.write(FILES)).up_to_date for _ in range(2)] == [False, False]


def test_the_cache_stays_bounded(project, monkeypatch):
    monkeypatch.setattr(cache, "_SLACK", 20_000)
    monkeypatch.setattr(cache, "MAX_FILES", 4)
    for colour in range(40):
        build(project.write(FILES | {"flats/goo.png": flat_png(colour)}))
    assert sum(path.stat().st_size for path in cache_files()) < 40_000
    for number in range(10):
        project.write({f"{number}.yaml": RECIPE})
        wadpipe.build(project.folder / f"{number}.yaml", check=False)
    assert len(cache_files()) <= 7


def test_the_cache_keeps_itself_out_of_git(project, monkeypatch):
    monkeypatch.delenv("WADPIPE_CACHE_DIR")
    build(project.write(FILES))
    git = [judges.program("git"), "-C", project.folder]
    subprocess.run([*git, "init", "-q"], check=True)
    status = subprocess.run([*git, "status", "--porcelain"], capture_output=True, check=True).stdout
    assert (project.folder / ".wadpipe").is_dir()
    assert (b"wadpipe.yaml" in status, b".wadpipe" in status) == (True, False)


def many_flats(project, colour):
    count = 20 if os.name == "nt" else 1100  # enough for workers, where files are quick to open
    project.write({f"flats/f{n}.png": flat_png((colour + n) % 256) for n in range(count)})
    project.write({"lumps/big": bytes([colour]) * 2**24})


def test_two_builds_at_once_both_succeed(project):
    many_flats(project, 1)
    runs = [
        subprocess.Popen([*COMMAND, "build", "-o", "out.wad"], cwd=project.folder) for _ in "abc"
    ]
    assert [run.wait(300) for run in runs] == [0, 0, 0]
    together = project.output.read_bytes()
    for keywords in ({}, {"cache": False}):
        project.output.unlink()
        build(project, **keywords)
        assert project.output.read_bytes() == together


def test_a_killed_build_leaves_the_old_output_or_the_new(project):
    def whole_build():
        started = time.monotonic()
        command("build", "-o", "out.wad", cwd=project.folder)
        return project.output.read_bytes(), time.monotonic() - started

    many_flats(project, 1)
    old, _ = whole_build()
    many_flats(project, 2)
    new, seconds = whole_build()
    for step in range(10):
        project.output.write_bytes(old)
        if step % 2:
            shutil.rmtree(os.environ["WADPIPE_CACHE_DIR"], ignore_errors=True)
        for leftover in project.folder.glob(".out.wad.*"):
            leftover.unlink()
        run = subprocess.Popen([*COMMAND, "build", "-o", "out.wad"], cwd=project.folder)
        if step < 6:
            time.sleep(seconds * (step + 1) / 6)
        else:  # in the middle of writing
            while run.poll() is None and not any(project.folder.glob(".out.wad.*")):
                pass
        run.kill()
        run.wait()
        assert project.output.read_bytes() in (old, new)
    assert whole_build()[0] == new
