import contextlib
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.wads import between, read_picture, read_wad
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.picture.pack_posts import pack_pictures
from wadpipe.formats.picture.unpack_posts import unpack_pictures

LUMP = bytes.fromhex(
    "0200 0300 0500 faff 10000000 1b000000 0001f7f7f7 0201ffffff ff 010207070808 ff"
)
VALUE = Picture(2, 3, 5, -6, bytes([247, 0, 0, 7, 255, 8]), bytes([1, 0, 0, 1, 1, 1]))


def from_rows(rows):
    rows = np.asarray(rows)
    pixels, mask = rows.clip(0).astype(np.uint8), rows >= 0
    return Picture(rows.shape[1], len(rows), 0, 0, pixels.tobytes(), mask.tobytes())


def column(height, *runs):
    rows = np.full((height, 1), -1)
    for top, end in runs:
        rows[top:end] = 9
    return from_rows(rows)


def posts(lump):
    at, found = 12, []
    while lump[at] != 255:
        found.append((lump[at], lump[at + 1]))
        at += lump[at + 1] + 4
    return found


def test_layout_is_the_one_the_engine_reads():
    assert Picture.decode(LUMP) == VALUE
    assert VALUE.encode() == LUMP


def test_mirroring_keeps_the_offsets():
    flipped = Picture(2, 3, 5, -6, bytes([0, 247, 7, 0, 8, 255]), bytes([0, 1, 1, 0, 1, 1]))
    assert VALUE.mirrored() == flipped


@pytest.mark.parametrize(
    ("picture", "split", "expected"),
    [
        (column(128, (0, 128)), True, [(0, 128)]),
        (column(200, (0, 200)), True, [(0, 128), (128, 72)]),
        (column(200, (0, 200)), False, [(0, 200)]),
        (column(200, (100, 150)), True, [(100, 28), (128, 22)]),
        (column(256, (0, 256)), True, [(0, 128), (128, 128)]),
        (column(256, (254, 255)), True, [(254, 1)]),
        (column(256, (255, 256)), True, [(254, 0), (1, 1)]),
        (column(600, (508, 509)), True, [(254, 0), (254, 1)]),
        (column(600, (3, 4), (509, 510)), True, [(3, 1), (254, 0), (254, 0), (1, 1)]),
        (column(5), True, []),
    ],
)
def test_posts(picture, split, expected):
    assert posts(picture.encode(split)) == expected
    assert Picture.decode(picture.encode(split)) == picture


def test_a_heretic_sky_has_the_size_that_the_game_assumes():
    assert len(from_rows(np.ones((200, 256), int)).encode(split=False)) == 53_512


@given(st.integers(0, 2**32), st.booleans())
def test_a_batch_reads_back_in_an_independent_reader(seed, split):
    random = np.random.default_rng(seed)
    images = []
    for height in random.choice([1, 7, 128, 129, 254, 255, 256, 257, 508, 509, 510, 1100], 5):
        rows = random.integers(0, 256, (height, random.integers(1, 5)))
        holes = (random.random(rows.shape) < random.choice([0, 0.003, 0.05, 0.5])).cumsum(0) % 2
        images.append(np.where(holes == random.integers(2), -1, rows))
    lumps = [x.lump for x in pack_pictures([from_rows(rows).grid(split) for rows in images])]
    for rows, lump, found in zip(images, lumps, unpack_pictures(lumps), strict=True):
        assert (read_picture(lump)[0] == rows).all()
        assert Picture.decode(lump) == from_rows(rows)
        assert pack_pictures([found.grid])[0].lump == lump or not split


def test_a_huge_picture_goes_by_in_strips():
    rows = np.arange(2100 * 2100).reshape(2100, 2100) % 251
    rows[::97, 2000:] = -1
    assert Picture.decode(from_rows(rows).encode()) == from_rows(rows)


def test_freedooms_short_sprites_come_back_byte_for_byte(freedoom2):
    lumps = [data for _, data in between(read_wad(freedoom2), "S_START", "S_END") if data[2] <= 128]
    grids = [found.grid for found in unpack_pictures(lumps)]
    assert [packed.lump for packed in pack_pictures(grids)] == lumps


def test_columns_may_share_data_and_come_in_any_order():
    lump = struct.pack("<4h3i", 3, 1, 0, 0, 26, 20, 26) + bytes.fromhex("0001000500ff 0001000600ff")
    assert Picture.decode(lump).pixels == bytes([6, 5, 6])


@pytest.mark.parametrize(
    ("lump", "words"),
    [
        (b"", "too few"),
        (b"\x89PNG\r\n\x1a\n" + bytes(90_000), "PNG"),
        (LUMP[:-1], "column 1 runs past"),
        (LUMP[:8] + b"\xff\xff\xff\xff" + LUMP[12:], "column 0 runs past"),
        (LUMP[:2] + b"\2" + LUMP[3:], "below"),
        (struct.pack("<4hi", 1, 1, 0, 0, 12) + bytes(40_000) + b"\xff", "more posts"),
    ],
    ids=range(6),
)
def test_what_is_not_a_picture_is_refused_alone(lump, words):
    before, refused, after = unpack_pictures([LUMP, lump, LUMP])
    assert words in str(refused)
    assert [x.lump for x in pack_pictures([before.grid, after.grid])] == [LUMP, LUMP]


def test_a_small_lump_cannot_ask_for_a_billion_pixels():
    with pytest.raises(LimitError):
        Picture.decode(struct.pack("<4h", 32767, 32767, 0, 0) + bytes(140_000))


def test_offsets_beyond_the_header_are_refused():
    with pytest.raises(FormatError, match="40000"):
        Picture(1, 1, 40000, 0, b"\0", b"\1").encode()


def test_damage_gives_a_picture_or_a_format_error():
    random = np.random.default_rng(1)
    for _ in range(1500):
        lump = bytearray(LUMP)
        lump[random.integers(len(lump))] = random.choice([0, 1, 127, 128, 254, 255])
        with contextlib.suppress(FormatError):
            picture = Picture.decode(bytes(lump[: random.integers(len(lump) * 3)]))
            assert len(picture.pixels) == len(picture.mask) == picture.width * picture.height
