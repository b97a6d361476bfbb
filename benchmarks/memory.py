"""Print the peak memory of commands on inputs that are far larger decoded than on disk.

    python benchmarks/memory.py [WORD ...] [--pictures N] [--wadpipe PROGRAM]

Each WORD picks the rows whose label holds it. Memory is the peak of the largest process, and time
is CPU time. Linux or macOS only.
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
import wave
import zlib
from pathlib import Path

# A child starts as a copy of this process, so nothing large is imported or held here.
from wadpipe.formats.picture.png import write_png
from wadpipe.formats.wad import Lump, Wad

SIDE = 4096
ROWS = {
    "pictures: extract": "extract pictures1.wad -o tree",
    "pictures: build the extracted tree": "build tree",
    "pictures: diff": "diff pictures1.wad pictures2.wad",
    "pictures: diff --html": "diff pictures1.wad pictures2.wad --html page.html",
    "pictures: preview": "preview pictures1.wad -o page.html",
    "texture: preview": "preview texture1.wad -o page.html",
    "PNGs: extract": "extract pngs1.wad -o pngs",
    "PNGs: build the extracted tree": "build pngs",
    "PNGs: diff --html": "diff pngs1.wad pngs2.wad --html page.html",
    "PNGs: preview": "preview pngs1.wad -o page.html",
    "sound: build ten minutes": "build 10 --target boom -o sound.wad",
    "sound: preview": "preview sound.wad -o page.html",
    "sound: refuse twelve minutes": "build 12 --target boom",
}


def sparse_picture(colour, left):
    """One pixel, and every other column is the same empty one."""
    start = 8 + 4 * SIDE
    table = struct.pack(f"<4h{SIDE}i", SIDE, SIDE, left, 0, start, *[start + 5] * (SIDE - 1))
    return table + bytes([0, 1, colour, colour, colour, 255])


def sparse_png(colour, left):
    rows = bytes([0, 128]).ljust(SIDE * (1 + SIDE // 8), b"\0")
    png = write_png(
        (SIDE, SIDE), zlib.compress(rows), bytes([0, 0, 0, colour, 1, 2]), b"\0", (left, 0)
    )
    header = png[12:24] + b"\1" + png[25:29]  # one bit a pixel
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def write_wad(path, patches, *others):
    lumps = (*others, Lump("PP_START", b""), *patches, Lump("PP_END", b""))
    path.write_bytes(Wad(lumps).encode())


def write_pictures(folder, number):
    for colour in (1, 2):
        for name, make in (("pngs", sparse_png), ("pictures", sparse_picture)):
            patches = [Lump(f"P{at}", make(colour, at)) for at in range(number)]
            write_wad(folder / f"{name}{colour}.wad", patches)
    names = b"".join(x.name.encode().ljust(8, b"\0") for x in patches)
    table = struct.pack("<2i8s4x2h4xh", 1, 8, b"ALL", 64, 64, number)
    table += b"".join(struct.pack("<3h4x", at, 0, at) for at in range(number))
    pnames = Lump("PNAMES", struct.pack("<i", number) + names)
    write_wad(folder / "texture1.wad", patches, Lump("TEXTURE1", table), pnames)


def write_sound(folder, minutes):
    (folder / "sounds").mkdir(parents=True)
    with wave.open(str(folder / "sounds/dslong.wav"), "wb") as file:
        file.setparams((2, 2, 48000, 0, "NONE", ""))
        second = b"".join(struct.pack("<2h", *[at % 200 * 100] * 2) for at in range(48000))
        for _ in range(60 * minutes):
            file.writeframesraw(second)


def measure(label, command, folder):
    env = os.environ | {"WADPIPE_CACHE_DIR": str(folder / "cache")}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        said = log.read().decode(errors="replace")
    expected = "too-large" if "refuse" in label else "changed" if "diff" in label else ""
    if expected not in said or (process.returncode and not expected):
        sys.exit(f"{label} failed:\n{said}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{label:<36}{peak:>6.0f} MB{usage.ru_utime + usage.ru_stime:>7.1f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--pictures", type=int, default=60)
    parser.add_argument("--wadpipe", type=os.path.abspath, help="another version, to compare")
    args = parser.parse_args()
    program = [args.wadpipe] if args.wadpipe else [sys.executable, "-m", "wadpipe"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pictures(folder, args.pictures)
        for minutes in (10, 12):
            write_sound(folder / str(minutes), minutes)
        for label, command in ROWS.items():
            if any(word in label for word in args.words):
                measure(label, [*program, *command.split()], folder)


if __name__ == "__main__":
    main()
