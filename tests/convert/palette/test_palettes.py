import io
import struct
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from support.audio import chunk, damaged, riff
from support.wads import read_wad
from wadpipe.convert.palette.matching import make_colormap
from wadpipe.convert.palette.palettes import read_palette
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import Playpal

COLOURS = np.random.default_rng(1).integers(0, 256, (256, 3), np.uint8)
RAW = COLOURS.tobytes()
ROWS = [f"{r} {g} {b}" for r, g, b in COLOURS]
JASC = "\r\n".join(["JASC-PAL", "0100", "256", *ROWS, ""])
GIMP = "GIMP Palette\nName: é\nColumns: 16\n#\n" + "".join(f" {row}\tname\n" for row in ROWS)


def saved(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def indexed(pixels, colours=RAW):
    image = Image.fromarray(np.asarray(pixels, np.uint8))
    image.putpalette(colours)
    return image


def ruled_swatches():
    pixels = COLOURS.reshape(16, 16, 3).repeat(8, 0).repeat(8, 1)
    pixels[7::8] = pixels[:, 7::8] = 0
    return Image.fromarray(pixels)


FILES = {
    "raw.pal": RAW,
    "playpal.lmp": RAW + bytes(13 * 768),
    "photoshop.act": RAW + b"\1\0\xff\xff",
    "jasc.PAL": JASC.encode(),
    "utf-16.pal": JASC.encode("utf-16"),
    "gimp.gpl": GIMP.encode("utf-8-sig"),
    "misnamed gimp.png": GIMP.encode(),
    "riff.pal": riff(
        b"PAL ",
        chunk(b"data", struct.pack("<2H", 0x300, 256) + np.c_[COLOURS, COLOURS[:, 0]].tobytes()),
    ),
    "grid.png": saved(Image.fromarray(COLOURS.reshape(16, 16, 3))),
    "strip.bmp": saved(Image.fromarray(COLOURS.reshape(1, 256, 3)), "BMP"),
    "ruled.png": saved(ruled_swatches()),
    "art.pcx": saved(indexed(np.eye(40)), "PCX"),
    "16 x 16 art.png": saved(indexed(np.eye(16) * 255)),
    "reordered.png": saved(indexed(255 - np.arange(256).reshape(16, 16), COLOURS[::-1].tobytes())),
    "misnamed image.pal": saved(ruled_swatches()),
}


def suffix(name):
    return name[name.index(".") :]


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_colours(name):
    assert read_palette(FILES[name], suffix(name)) == RAW


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_256_colours_or_an_error(name):
    for data in damaged(FILES[name], 60):
        with suppress(FormatError):
            assert len(read_palette(data, suffix(name))) == 768


def test_a_dos_palette_of_6_bits_is_brightened_but_a_dark_lump_is_not():
    dark = bytes([0, 32, 63]) * 256
    assert read_palette(dark, ".pal") == bytes([0, 130, 255]) * 256
    assert read_palette(dark, ".lmp") == dark


@pytest.mark.parametrize(
    ("data", "kind", "said"),
    [
        (b"", ".pal", "empty"),
        (RAW[:700], ".pal", "700 bytes"),
        (b"GIMP Palette\n1 2 3\n", ".gpl", "1 colours"),
        (JASC.replace(ROWS[1], "1 2 300").encode(), ".pal", "line 5"),
        (saved(Image.new("RGB", (30, 30))), ".png", "swatches"),
        (saved(indexed(np.eye(30), RAW[:48])), ".png", "16 entries"),
    ],
    ids=range(6),
)
def test_what_is_not_a_palette_says_why(data, kind, said):
    with pytest.raises(FormatError, match=said):
        read_palette(data, kind)


def test_the_14_palettes_are_tinted_for_pain_pickups_and_the_suit():
    palettes = Playpal.from_colours(bytes([0, 0, 0, 255, 255, 255]) * 128).palettes
    assert len(palettes) == 14
    assert [palettes[number][:6].hex() for number in (0, 1, 8, 9, 12, 13)] == [
        *("000000ffffff", "1c0000ffe3e3", "e20000ff1d1d"),
        *("1a1708faf7e8", "6b5d22ebdda2", "002000e0ffe0"),
    ]


def test_a_colormap_is_the_nearest_colours_and_close_to_freedooms(freedoom2):
    lumps = dict(read_wad(freedoom2))
    colours = np.frombuffer(lumps["PLAYPAL"], np.uint8, 768).reshape(256, 3).astype(int)
    ours = np.frombuffer(make_colormap(lumps["PLAYPAL"][:768]).encode(), np.uint8).reshape(34, 256)
    assert ours[0].tolist() == list(range(256))
    for level in range(1, 32):
        wanted = np.floor(colours * (1 - level / 32) + 0.5)
        assert (ours[level] == ((wanted[:, None] - colours) ** 2).sum(2).argmin(1)).all()
    theirs = np.frombuffer(lumps["COLORMAP"], np.uint8).reshape(34, 256)
    assert np.abs(colours[ours] - colours[theirs]).mean(axis=(1, 2)).max() < 5
