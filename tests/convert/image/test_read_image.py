import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from support.pngs import chunk, grab, png, wrap
from wadpipe.convert.image.raster import Direct
from wadpipe.convert.image.read_image import read_image
from wadpipe.formats.errors import FormatError, LimitError

ENCODINGS = [(0, d) for d in (1, 2, 4, 8, 16)] + [(3, d) for d in (1, 2, 4, 8)]
ENCODINGS += [(kind, depth) for kind in (2, 4, 6) for depth in (8, 16)]
NOISE = np.random.default_rng(0).integers(0, 256, (9, 7, 3), np.uint8)


def rgba(data):
    raster = read_image(data).raster
    if isinstance(raster, Direct):
        return raster.pixels.copy().view(np.uint8).reshape(raster.height, raster.width, 4)
    colours = np.frombuffer(raster.colours, np.uint8).reshape(-1, 3)
    alphas = np.frombuffer(raster.alphas.ljust(256, b"\xff"), np.uint8)
    return np.dstack([colours[raster.rows()], alphas[raster.rows()]])


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def sample(kind, depth, shape, keyed):
    """Random samples, the chunks that go with them, and the RGBA that they stand for."""
    random = np.random.default_rng(depth + kind)
    count = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind]
    samples = random.integers(0, 2**depth, (*shape, count))
    if kind == 3:
        table = random.integers(0, 256, (2**depth, 4), np.uint8)
        table[-1 if keyed else 0 :, 3] = 255
        chunks = chunk(b"PLTE", table[:, :3].tobytes())
        chunks += chunk(b"tRNS", table[:-1, 3].tobytes()) if keyed else b""
        return samples, chunks, table[samples[..., 0]]
    samples[-1, -1] = samples[0, 0] ^ 1  # at 16 bits, the key's colour but not the key
    levels = np.rint(samples * 255 / (2**depth - 1))
    expected = np.full((*shape, 4), 255)
    expected[..., :3] = levels[..., : 3 if count > 2 else 1]
    if kind in (4, 6):
        expected[..., 3] = levels[..., -1]
    elif keyed:
        expected[(samples == samples[0, 0]).all(axis=2), 3] = 0
        return samples, chunk(b"tRNS", samples[0, 0].astype(">u2").tobytes()), expected
    return samples, b"", expected


@pytest.mark.parametrize("interlace", [False, True])
@pytest.mark.parametrize(("kind", "depth"), ENCODINGS)
def test_every_png_encoding(kind, depth, interlace):
    for shape in (1, 1), (3, 2), (13, 11):
        for keyed in False, True:
            samples, chunks, expected = sample(kind, depth, shape, keyed)
            for more in {}, {"filters": (4, 3, 2, 1, 0)}, {"piece": 7}:
                data = png(samples, kind, depth, chunks, interlace, **more)
                assert rgba(data).tolist() == expected.tolist()


def test_pillow_agrees_with_the_writer_of_these_tests():
    data = png(NOISE, 2, interlace=True, filters=(4, 3, 2, 1))
    assert (np.asarray(Image.open(io.BytesIO(data))) == NOISE).all()


@pytest.mark.parametrize(("kind", "depth"), [(3, 4), (2, 16)])
def test_filters_look_back_across_the_bands_of_a_large_png(kind, depth):
    shape = (1100, 1000) if kind == 3 else (300, 500)
    samples, chunks, expected = sample(kind, depth, shape, True)
    assert (rgba(png(samples, kind, depth, chunks, filters=(4, 2, 3))) == expected).all()


def test_grab_is_big_endian_and_signed():
    body = bytes.fromhex("ffffff82 00000102")
    assert read_image(png([[0]], 0, chunks=chunk(b"grAb", body))).offset == (-126, 258)


@pytest.mark.parametrize("kind", ["BMP", "GIF", "PCX", "PPM", "TGA", "JPEG"])
@pytest.mark.parametrize("mode", ["RGB", "L", "P", "1"])
def test_other_formats(kind, mode):
    image = Image.fromarray(NOISE).convert(mode)
    data = saved(image.convert("RGB") if mode == "P" and kind in ("PPM", "JPEG") else image, kind)
    assert read_image(data).format == kind
    assert (rgba(data) == np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))).all()


def test_sixteen_bit_pgm_is_scaled_not_clipped():
    assert rgba(b"P5 2 1 65535 \x80\x80\x01\x01")[0, :, 0].tolist() == [128, 1]


def test_a_tga_that_does_not_use_its_fourth_byte_is_opaque():
    def tga(descriptor):
        return struct.pack("<2xB9xHHBB", 2, 4, 4, 32, descriptor) + b"\3\2\1\0" * 16

    assert rgba(tga(0))[0, 0].tolist() == [1, 2, 3, 255]
    assert rgba(tga(8))[0, 0].tolist() == [1, 2, 3, 0]


def dds_header(side, bits, masks):
    flags = 0x41 if masks[3] else 0x40
    return struct.pack("<4s4I56x2I4x5I20x", b"DDS ", 124, 7, side, side, 32, flags, bits, *masks)


@pytest.mark.parametrize(
    ("bits", "masks", "pixel", "alpha"),
    [
        (32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000), b"\3\2\1\4", 4),
        (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000), b"\1\2\3\4", 4),
        (32, (0xFF0000, 0xFF00, 0xFF, 0), b"\3\2\1\4", 255),
        (32, (0xFF, 0xFF00, 0xFF0000, 0), b"\1\2\3\4", 255),
        (24, (0xFF0000, 0xFF00, 0xFF, 0), b"\3\2\1", 255),
        (24, (0xFF, 0xFF00, 0xFF0000, 0), b"\1\2\3", 255),
    ],
)
def test_a_plain_dds_may_be_large(bits, masks, pixel, alpha):
    data = dds_header(2048, bits, masks) + pixel * 2048**2
    assert read_image(data).raster.pixels[-1, -1] == 0x030201 | alpha << 24
    with pytest.raises(FormatError):
        read_image(data[:-1])


def test_a_16_bit_dds_must_hold_all_its_pixels():
    masks, red = (0xF800, 0x7E0, 0x1F, 0), b"\0\xf8"
    assert rgba(dds_header(2, 16, masks) + red * 4)[1, 1].tolist() == [255, 0, 0, 255]
    with pytest.raises(FormatError, match="the DDS is cut short"):
        read_image(dds_header(2, 16, masks) + red * 3)
    with pytest.raises(FormatError, match="claims 0 bits"):
        read_image(dds_header(2, 0, masks) + red * 4)


@pytest.mark.parametrize("kind", ["GIF", "PNG"])
def test_animations_are_noticed(kind):
    first, second = Image.new("RGB", (4, 4), "red"), Image.new("RGB", (4, 4), "blue")
    data = saved(first, kind, save_all=True, append_images=[second])
    assert read_image(data).frames == 2
    assert rgba(data)[0, 0].tolist() == [255, 0, 0, 255]
    assert read_image(saved(first, kind)).frames == 1


GOOD = png(NOISE, 2, chunks=grab(1, 2))
BAD = {
    "empty": b"",
    "not a PNG, BMP": b"hello, this is some text\n" * 9,
    "holds OGG": b"OggS" + bytes(60),
    "fails its checksum": GOOD[:70] + bytes([GOOD[70] ^ 1]) + GOOD[71:],
    "before its last row": wrap(2, 2, 8, 0, bytes(3)),
    "filter 5": wrap(2, 1, 8, 0, b"\5\0\0"),
    "uses colour 1": png([[0, 1]], 3, chunks=chunk(b"PLTE", bytes(3))),
    "palette has 0 bytes": png([[0]], 3),
    "encoding": wrap(1, 1, 4, 2, bytes(3)),
    "0 x 1": wrap(0, 1, 8, 0, bytes(1)),
    "grAb chunk has 4": png([[0]], 0, chunks=chunk(b"grAb", bytes(4))),
    "do not unpack": GOOD[:33] + chunk(b"IDAT", zlib.compress(bytes(198))[:-1] + b"x") + GOOD[-12:],
}


@pytest.mark.parametrize("words", BAD)
def test_bad_files_say_what_is_wrong(words):
    with pytest.raises(FormatError, match=words):
        read_image(BAD[words])


def test_a_png_cut_anywhere_is_refused():
    for size in range(len(GOOD)):
        with pytest.raises(FormatError):
            read_image(GOOD[:size])


@pytest.mark.parametrize("kind", ["BMP", "GIF", "PCX", "PPM", "TGA", "JPEG"])
def test_other_cut_files_are_refused(kind):
    data = saved(Image.fromarray(np.tile(NOISE, (9, 8, 1))), kind)
    with pytest.raises(FormatError):
        read_image(data[: len(data) * 3 // 4])


@pytest.mark.parametrize("side", [9000, 60000])
def test_huge_images_are_refused_from_their_header(side):
    for data in wrap(side, side, 8, 6, b"\0"), b"P6 %d %d 255 " % (side, side):
        with pytest.raises(LimitError):
            read_image(data)


ENDLESS = {
    "a side may be": lambda: wrap(2**25, 1, 16, 6, b"\0"),
    "chunks": lambda: GOOD[:33] + chunk(b"IDAT", b"") * 2**18 + GOOD[33:],
    "not 8-bit binary": lambda: b"P3 4096 4096 255 " + b"1 " * 2**22,
    "a QOI image may": lambda: b"qoif" + struct.pack(">IIBB", 4096, 4096, 3, 0) + bytes(2**23),
    "too slow": lambda: saved(Image.fromarray(NOISE), "JPEG")[:20] + bytes(2**23),
}


@pytest.mark.parametrize("words", ENDLESS)
def test_files_that_would_take_minutes_or_gigabytes_are_refused(words):
    with pytest.raises(LimitError, match=words):
        read_image(ENDLESS[words]())
