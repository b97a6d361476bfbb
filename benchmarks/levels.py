"""Time `levels` with 8 to 64 entries over a pack of 10,000 textures.

    python benchmarks/levels.py [--iwad FILE] [--textures N] [--entries N ...]

Each entry repeats the pack's whole texture table, as editors save it. It uses 40 of the pack's
textures, and 20 of its own under the same names as every other entry's. Each figure is of one
first build, checks included: its CPU time and its peak memory. Linux or macOS only.
"""

import argparse
import multiprocessing
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from wadpipe.formats.textures import (
    Placement,
    Texture,
    encode_pnames,
    encode_textures,
    patch_names,
)
from wadpipe.formats.wad import Lump, Wad

BUILD = [sys.executable, "-m", "wadpipe", "build", "--no-cache", "--jobs", "1", "-o", "out.wad"]
SHARED, OWN = 40, 20


def art(textures, patches, chance):
    """A table of one-patch textures, and random pictures of 16 x 128 for these of its patches."""
    table = [Texture(name, 16, 128, (Placement(name, 0, 0),)) for name in textures]
    names = patch_names(table)
    head = struct.pack("<4h16i", 16, 128, 0, 0, *range(72, 72 + 16 * 133, 133))

    def picture():
        return head + b"".join(b"\0\x80" + chance.randbytes(130) + b"\xff" for _ in range(16))

    return [
        Lump("TEXTURE2", encode_textures(table, {name: at for at, name in enumerate(names)})),
        Lump("PNAMES", encode_pnames(names)),
        Lump("PP_START", b""),
        *(Lump(name, picture()) for name in patches),
        Lump("PP_END", b""),
    ]


def room(walls):
    """One room with a side for each wall, on a parabola. The build makes its nodes."""
    count = len(walls)
    corners = [(32 * x, 2048 - (x - count // 2) ** 2) for x in range(count)]
    sides = (struct.pack("<4x8s8s8s2x", b"-", b"-", name.encode()) for name in walls)
    lines = (struct.pack("<7h", at, (at + 1) % count, 1, 0, 0, at, -1) for at in range(count))
    lumps = {
        "MAP01": b"",
        "THINGS": struct.pack("<5h", 16 * count, 1800, 0, 1, 7),
        "LINEDEFS": b"".join(lines),
        "SIDEDEFS": b"".join(sides),
        "VERTEXES": b"".join(struct.pack("<2h", *corner) for corner in corners),
        **dict.fromkeys(("SEGS", "SSECTORS", "NODES"), b""),
        "SECTORS": struct.pack("<2h8s8s3h", 0, 128, b"FLOOR0_1", b"F_SKY1", 160, 0, 0),
        **dict.fromkeys(("REJECT", "BLOCKMAP"), b""),
    }
    return [Lump(name, data) for name, data in lumps.items()]


def make_inputs(folder, textures, entries):
    chance = random.Random(1)
    pack, own = [f"PK{x:06}" for x in range(textures)], [f"MINE{x:02}" for x in range(OWN)]
    (folder / "pack.wad").write_bytes(Wad(tuple(art(pack, pack, chance))).encode())
    for number in range(1, entries + 1):
        lumps = room([*chance.sample(pack, SHARED), *own]) + art([*pack, *own], own, chance)
        (folder / f"{number}.wad").write_bytes(Wad(tuple(lumps)).encode())


def measure(folder, iwad, entries):
    lines = ["target: boom", "sources: [{wad: pack.wad, prune: true}]", "levels:"]
    lines += [
        f"  MAP{x:02}: {{wad: {x}.wad, title: Entry {x}, author: Mapper {x}}}"
        for x in range(1, entries + 1)
    ]
    (folder / "wadpipe.yaml").write_text("\n".join(lines))
    with open(folder / "log.txt", "w") as log:
        child = subprocess.Popen([*BUILD, "--iwad", iwad], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--iwad", default="freedoom2.wad")
    parser.add_argument("--textures", type=int, default=10_000)
    parser.add_argument("--entries", type=int, nargs="+", default=[8, 16, 32, 64])
    given = parser.parse_args()
    iwad = os.path.abspath(given.iwad) if os.path.exists(given.iwad) else given.iwad
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, as each build starts with this one's peak of memory.
        maker = multiprocessing.Process(
            target=make_inputs, args=(Path(scratch), given.textures, max(given.entries))
        )
        maker.start()
        maker.join()
        for entries in given.entries:
            seconds, megabytes = measure(Path(scratch), iwad, entries)
            print(f"{entries:3} entries  {seconds:6.2f} s  {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
