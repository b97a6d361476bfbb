"""Input past the stated limits is refused with its file named, in 2 GB of address space."""

import struct
import subprocess
import zipfile
import zlib

import pytest

from support import wads
from support.cli import COMMAND
from support.projects import flat_png, png, write

resource = pytest.importorskip("resource", reason="memory can be capped only on POSIX")


def capped(*args, cwd):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    run = subprocess.run(
        [*COMMAND, *args], cwd=cwd, preexec_fn=cap, capture_output=True, text=True, timeout=120
    )
    assert "Traceback" not in run.stderr
    return run


def sparse(head, size):
    def make(path):
        with open(path, "wb") as stream:
            stream.write(head)
            stream.truncate(size)

    return make


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png(1)[24:29]
    return png(1)[:12] + header + struct.pack(">I", zlib.crc32(header)) + png(1)[33:]


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(5):
            archive.writestr(f"{number}.lmp", bytes(2**26))


def wav_head(size):
    fmt = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 2, 44100, 176400, 4, 16)
    return (
        struct.pack("<4sI4s", b"RIFF", size - 8, b"WAVE")
        + fmt
        + struct.pack("<4sI", b"data", size - 44)
    )


OVERLAPS = b"".join(struct.pack("<2i8s", n, 2**20, b"A") for n in range(90_000))
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 20))
OVERSIZED = {
    "sprites/trooa0.png": png_claiming(60_000, 60_000),
    "graphics/a.bmp": b"BM" + struct.pack("<I4xIIiiHH24x", 54, 54, 40, 30_000, 30_000, 1, 24),
    "sounds/dspistol.wav": sparse(wav_head(2**28), 2**28),
    "lumps/huge": sparse(b"", 3 * 2**30),
    "textures/defs.txt": sparse(b"", 2**29),
    "wadpipe.yaml": ALIASES,
    "wadinfo.txt": sparse(b"", 2**30),
    "lumps.wad": sparse(b"PWAD" + struct.pack("<2i", 2**24, 12), 2**28 + 12),
    "overlaps.wad": b"PWAD" + struct.pack("<2i", 90_000, 12) + OVERLAPS,
    "huge.wad": sparse(b"PWAD" + bytes(8), 5 * 2**30),
    "memory.wad": sparse(b"PWAD" + struct.pack("<4i8x", 1, 12, 28, 2**31 - 1), 2**31 + 99),
    "bomb.pk3": zip_bomb,
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused(tmp_path, name):
    content = OVERSIZED[name]
    write(tmp_path, {name: b"" if callable(content) else content})
    if callable(content):
        content(tmp_path / name)
    commands = [["build"]]
    if name.endswith((".wad", ".pk3")):
        commands = [["merge", name, "-o", "out.wad"]]
    if name.endswith(".wad"):
        commands += [["check", name], ["ls", name], ["extract", name, "-o", "out"]]
    for command in commands:
        run = capped(*command, cwd=tmp_path)
        assert (run.returncode, name in run.stderr) == (1, True), run.stderr
    (tmp_path / name).unlink()


def test_large_real_input_is_taken(tmp_path):
    write(tmp_path, {"many.wad": [(f"L{n}", b"x") for n in range(100_000)]})
    write(tmp_path, {"graphics/big.png": png(1, (4096, 4096)), "flats/a.png": flat_png(1)})
    recipe = "target: zdoom\nsources: [{wad: many.wad}, {folder: ., format: doom}]"
    write(tmp_path, {"wadpipe.yaml": recipe})
    run = capped("build", "-o", "out.wad", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert len(wads.read_wad(tmp_path / "out.wad")) == 100_004
