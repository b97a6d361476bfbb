"""How much a build prints."""

import pytest

from support import judges, wads
from support.cli import wadpipe
from support.projects import noise, whole, write


def entry(seed, things=()):
    return [
        *wads.room("MAP01", "BRICK", "GOO", things=things),
        *wads.texture_lumps({"BRICK": whole("BRICKP")}),
        *wads.ranged("PP", [("BRICKP", noise(seed))]),
        *wads.ranged("FF", [("GOO", wads.flat(seed)), ("SPARE", wads.flat(seed))]),
    ]


@pytest.fixture
def build(tmp_path):
    """Twenty entries whose art clashes. The second lacks two co-op starts."""
    files = {f"{n:02}.wad": entry(n, [(99, 99, 0, 2)] * (n == 2)) for n in range(1, 21)}
    recipe = "output: m.wad\ntarget: boom\nlevels:\n" + "".join(f"- {{wad: {x}}}\n" for x in files)
    write(tmp_path, files | {"wadpipe.yaml": recipe})
    return lambda *flags, **options: wadpipe(
        "build", "--iwad", judges.iwad(), *flags, cwd=tmp_path, **options
    )


def test_each_entry_gets_one_line_until_more_is_asked_for(build):
    lines = build().stdout.splitlines()
    assert [line[:13] for line in lines[:20]] == [f"MAP{n:02}  {n:02}.wad" for n in range(1, 21)]
    facts = {"textures 1", "patches 1", "flats 1", "renamed 3", "dropped 1", "1 warning"}
    assert set(lines[1][15:].split(", ")) == facts
    assert (len(lines), lines[-1][:11]) == (22, "wrote m.wad")
    assert build("--verbose").stdout.count("renamed flats/GOO to") == 19


def test_quiet_leaves_the_warnings_and_errors(build, tmp_path):
    run = build("--quiet")
    assert (run.stdout, "warning[multiplayer-starts]" in run.stderr) == ("", True)
    (tmp_path / "07.wad").unlink()
    assert "error[missing-file]" in build("-q", status=1).stderr
