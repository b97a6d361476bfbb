import io
from contextlib import suppress

import numpy as np
import pytest
from msgspec import structs
from PIL import Image

from support.audio import damaged
from support.wads import read_wad
from wadpipe.convert.image.export_endoom import endoom_png, font
from wadpipe.formats.audio.dmxgus import Dmxgus, GusPatch
from wadpipe.formats.audio.genmidi import Genmidi, Instrument, Operator, Voice
from wadpipe.formats.endoom import Endoom
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.colormap import Colormap
from wadpipe.formats.palette.playpal import Playpal

BINARY = {"PLAYPAL": Playpal, "COLORMAP": Colormap, "ENDOOM": Endoom, "GENMIDI": Genmidi}


@pytest.fixture(scope="module")
def lumps(freedoom2):
    return dict(read_wad(freedoom2))


@pytest.mark.parametrize("name", BINARY)
def test_an_iwads_lump_comes_back_and_a_cut_one_is_refused(lumps, name):
    assert BINARY[name].decode(lumps[name]).encode() == lumps[name]
    for size in 0, 100, len(lumps[name]) - 1:
        with pytest.raises(FormatError):
            BINARY[name].decode(lumps[name][:size])


@pytest.mark.parametrize(("name", "kind"), [*BINARY.items(), ("DMXGUSC", Dmxgus)])
def test_damage_gives_a_value_or_an_error(lumps, name, kind):
    for data in damaged(lumps[name], 100):
        with suppress(FormatError):
            value = kind.decode(data)
            assert kind.decode(value.encode()) == value


def test_genmidi_layout():
    record = bytes(range(1, 35)) + b"\xf4\xff"
    lump = b"#OPL_II#" + bytes(36) + record + bytes(173 * 36 + 32) + b"Piano".ljust(174 * 32, b"\0")
    first = Voice(Operator(5, 6, 7, 8, 9, 10), 11, Operator(12, 13, 14, 15, 16, 17), 18, 0x1413)
    second = Voice(Operator(21, 22, 23, 24, 25, 26), 27, Operator(28, 29, 30, 31, 32, 33), 34, -12)
    bank = Genmidi.decode(lump)
    assert bank.instruments[1] == Instrument("Piano", 0x0201, 3, 4, (first, second))
    assert bank.encode() == lump
    with pytest.raises(FormatError, match="OPL_II"):
        Genmidi.decode(b"?" + lump[1:])
    for change in {"name": "x" * 33}, {"fine_tune": 256}:
        with pytest.raises(FormatError):
            Genmidi((structs.replace(bank.instruments[1], **change),) * 175).encode()


def test_dmxgus_layout(lumps):
    table = Dmxgus.decode(b"# sizes\r\n\r\n163,1, 2, 3, 4, kick1 # drum\r\n\x1a")
    assert table == Dmxgus((GusPatch(163, (1, 2, 3, 4), "kick1"),))
    assert table.encode() == b"163, 1, 2, 3, 4, kick1\r\n"
    assert len(Dmxgus.decode(lumps["DMXGUSC"]).patches) > 170


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b"#\n1,1,1,1,piano", "line 2"),
        (b"1,1,x,1,1,a", "'x'"),
        (b"256,1,1,1,1,a", "256"),
        (b"", "no "),
    ],
)
def test_bad_dmxgus(text, said):
    with pytest.raises(FormatError, match=said):
        Dmxgus.decode(text)


@pytest.mark.parametrize(
    "value",
    [
        Playpal((bytes(767),)),
        Colormap((bytes(256),)),
        Endoom(b"a", b"\7"),
        Genmidi(()),
        Dmxgus((GusPatch(1, (1, 1, 1, 1), "a#b"),)),
    ],
)
def test_a_value_of_the_wrong_shape_is_not_encoded(value):
    with pytest.raises(FormatError):
        value.encode()


def test_every_character_has_a_glyph_of_its_own():
    glyphs = font()
    assert [code for code in range(256) if not glyphs[code].any()] == [0, 32, 255]
    assert len({glyph.tobytes() for glyph in glyphs}) == 254


def test_endoom_is_drawn_in_its_colours_with_lines_that_join():
    cells = b"\xdf\x9e" + b"\xc9\x0f\xcd\x0f\xbb\x0f"  # a blinking yellow half on blue, and ╔═╗
    image = Image.open(io.BytesIO(endoom_png(cells.ljust(4000, b"\0"))))
    pixels = np.asarray(image.convert("RGB"))
    assert pixels.shape == (400, 720, 3)
    assert (pixels[:7, :9] == (255, 255, 85)).all()
    assert (pixels[7:16, :9] == (0, 0, 170)).all()
    drawn = ["".join(".#"[int(x)] for x in row) for row in pixels[5:10, 11:34, 0] > 0]
    assert drawn == [
        ".......................",
        ".#####################.",
        ".#...................#.",
        ".#.#################.#.",
        ".#.#...............#.#.",
    ]
