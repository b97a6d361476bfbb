"""Small projects and a tiny base game, made on the spot."""

import io
import math
import struct
import wave
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import wadpipe
from support import wads

# Every colour differs, so a picture's indices can be told from its pixels.
PALETTE = bytes(value for index in range(256) for value in (index, 255 - index, index * 7 % 256))


def png(colour, size=(8, 8), offset=None):
    """An image of one colour of PALETTE."""
    info = PngImagePlugin.PngInfo()
    if offset:
        info.add(b"grAb", struct.pack(">ii", *offset))
    buffer = io.BytesIO()
    Image.new("RGB", size, tuple(PALETTE[3 * colour :][:3])).save(buffer, "PNG", pnginfo=info)
    return buffer.getvalue()


def flat_png(colour):
    return png(colour, (64, 64))


def wav(rate=11025, count=400):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as out:
        out.setparams((1, 1, rate, 0, "NONE", ""))
        out.writeframes(bytes(128 + int(90 * math.sin(at / 3)) for at in range(count)))
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = wads.wad_bytes(content)
        path.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
    return folder


def noise(seed, width=8, height=8, left=0, top=0):
    return wads.picture(np.random.default_rng(seed).integers(0, 256, (height, width)), left, top)


def whole(patch, size=8):
    return size, size, [(patch, 0, 0)]


GAME_PATCHES = {f"P{number}": noise(number) for number in range(6)}
GAME_TEXTURES = {
    "AASHITTY": whole("P0"),
    "WALL1": whole("P1"),
    "WALL2": (16, 8, [("P1", 0, 0), ("P2", 8, 0)]),
    "FIREBLU1": whole("P3"),
    "FIREBLU2": whole("P4"),
    "SW1BRN1": whole("P3"),
    "SW2BRN1": whole("P4"),
    **{f"SKY{number}": whole("P5") for number in (1, 2, 3)},
}
GAME_FLATS = {
    name: wads.flat(200 + number)
    for number, name in enumerate(["FLOOR1", "NUKAGE1", "NUKAGE2", "NUKAGE3", "CEIL1", "F_SKY1"])
}
GAME_SPRITES = {
    name: noise(100 + number, left=3, top=7)
    for number, name in enumerate(
        ["TROOA1", "TROOA2A8", "TROOA3A7", "TROOA4A6", "TROOA5", "BAR1A0"]
    )
}
GAME = [
    *wads.room("MAP01", "WALL1", "FLOOR1", "CEIL1"),
    ("PLAYPAL", PALETTE * 14),
    *wads.texture_lumps(GAME_TEXTURES),
    ("TITLEPIC", noise(50, left=1, top=2)),
    *wads.ranged("S", GAME_SPRITES.items()),
    *wads.ranged("P", GAME_PATCHES.items()),
    *wads.ranged("F", GAME_FLATS.items()),
]


class Project:
    """A folder with game.wad in it. That game is too small to play, so checks are off."""

    def __init__(self, folder):
        self.folder = folder
        self.iwad = wads.write_wad(folder / "game.wad", GAME, b"IWAD")
        self.output = folder / "out.wad"
        self.result = None

    def write(self, files):
        write(self.folder, files)
        return self

    def build(self, recipe=None, **overrides):
        if recipe:
            self.write({"wadpipe.yaml": recipe})
        return self._done(wadpipe.build(self.folder, self.output, **self._defaults(overrides)))

    def merge(self, *sources, **overrides):
        names = [self.folder / f"{chr(97 + at)}.wad" for at in range(len(sources))]
        self.write({name.name: lumps for name, lumps in zip(names, sources, strict=True)})
        return self._done(wadpipe.merge(names, self.output, **self._defaults(overrides)))

    def rules(self):
        return [each.rule for each in self.result.diagnostics]

    def _defaults(self, overrides):
        return {"iwad": self.iwad, "check": False, "ranges": "partial"} | overrides

    def _done(self, result):
        self.result = result
        return wads.read_wad(self.output)


def errors_of(job, *args, **keywords):
    with pytest.raises(wadpipe.WadpipeError) as caught:
        job(*args, **keywords)
    return [each for each in caught.value.diagnostics if each.level == "error"]


def names(lumps):
    return [name for name, _ in lumps]
