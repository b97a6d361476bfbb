import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import wads, wolf
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.maps.macfork import read_resources, resource_fork
from wadpipe.formats.maps.wolf import (
    Level,
    Listing,
    MapList,
    Object,
    decode_scenario,
    is_wolf,
)

ROOM = wolf.level("#### #>.X ####")
OTHER = wolf.level("##### #v.PX #####")
WRAPPERS = [
    bytes,
    wolf.apple_double,
    wolf.apple_single,
    wolf.mac_binary,
    wolf.mac_binary_1,
    wolf.binhex,
]


def test_a_level_is_little_endian_and_a_pushwall_has_a_fourth_byte():
    tiles, zones = bytes(range(64)) * 64, bytes(range(64, 0, -1))
    tables = bytes.fromhex(
        "0300 4810 0300 5210"  # three objects at 4168, three BSP entries at 4178
        "01 02 13  03 04 62 1b  05 06 6c"
        "40 01 0201 0403  0a 91 0b 0c 4d 0e  14 c2 15 16 81 18"
    )
    assert Level.decode(tiles + zones + tables) == Level(
        tiles,
        (Object(1, 2, 19), Object(3, 4, 98, wall=27), Object(5, 6, 108)),
    )


def test_the_map_list_is_big_endian():
    data = bytes.fromhex("0002 00c8  0001 0009 003c 0002 0003  ffff ffff 014b 0004 0005")
    listings = (Listing(1, 9, 60, 2, 3), Listing(None, None, 331, 4, 5))
    assert MapList.decode(data) == MapList(200, listings)


def test_a_fork_in_literal_bytes():
    fork = bytes.fromhex("00000010 0000001b 0000000b 0000003e  00000002 6869  00000001 21")
    fork += bytes(24) + bytes.fromhex("001c 003e  0000") + b"BRGR" + bytes.fromhex("0001 000a")
    fork += bytes.fromhex("00c8 ffff 20000006 00000000  fffe ffff 00000000 00000000")
    assert resource_fork(fork) == fork
    assert read_resources(fork, b"BRGR") == {200: b"!", -2: b"hi"}
    assert read_resources(fork, b"PICT") == {}


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_every_container_gives_the_same_levels(wrap):
    data = wrap(wolf.scenario([ROOM, OTHER], first=300))
    assert is_wolf(data)
    stages = decode_scenario(data)
    assert [(x.id, x.level) for x in stages] == [
        (300, Level.decode(ROOM)),
        (301, Level.decode(OTHER)),
    ]
    assert [x.listing.next for x in stages] == [1, None]


@given(st.lists(st.tuples(st.sampled_from([0, 0x90, 0x41]), st.integers(1, 600)), min_size=1))
def test_binhex_runs_and_escapes(runs):
    fork = b"".join(bytes([byte]) * count for byte, count in runs)
    assert resource_fork(wolf.binhex(fork)) == fork


def test_a_bare_level_and_a_fork_without_a_map_list():
    assert is_wolf(ROOM)
    assert [x.level for x in decode_scenario(ROOM)] == [Level.decode(ROOM)]
    fork = wolf.fork({b"PICT": {200: b"art"}, b"BRGR": {201: OTHER, 200: ROOM, 428: b"sprite"}})
    assert [x.id for x in decode_scenario(fork)] == [200, 201]


def test_a_bare_level_whose_first_tiles_spell_a_mac_header():
    level = b"\x00\x05\x16\x07" + ROOM[4:]
    assert decode_scenario(level)[0].level.tiles[:4] == level[:4]


def test_other_files_are_not_taken_for_levels(freedoom2):
    assert not is_wolf(b"")
    assert not is_wolf(bytes(8192))
    assert not is_wolf(freedoom2.read_bytes())
    assert [name for name, data in wads.read_wad(freedoom2) if is_wolf(data)] == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (wolf.scenario([ROOM])[:3000], "resource data would end at byte"),
        (wolf.apple_double(wolf.scenario([ROOM]))[:-1], "resource fork would end at byte"),
        (wolf.apple_double(b""), "no resource fork"),
        (wolf.mac_binary(b""), "no resource fork"),
        (wolf.mac_binary(wolf.scenario([ROOM])).replace(b"Levels", b"Bevels"), "checksum"),
        (wolf.binhex(wolf.scenario([ROOM]))[:-9], "cut short"),
        (wolf.binhex(wolf.scenario([ROOM])).replace(b"!!!", b'!"!'), "checksum"),
        (wolf.binhex(wolf.scenario([ROOM])).replace(b"!", b"~"), "not one of its digits"),
        (b"SIT!" + bytes(200), "StuffIt"),
        (wolf.binhex(b"", data=b"StuffIt (c)"), "StuffIt"),
        (wolf.mac_binary(b"", data=b"SIT!"), "StuffIt"),
        (wolf.fork({}), "no Wolfenstein 3D levels"),
        (wolf.fork({b"BRGR": {146: b"\0\3\0\xc8", 200: ROOM}}), "promises 3 levels in 4 bytes"),
        (wolf.scenario([ROOM, ROOM[:-1]]), "level resource 201: it ends inside object 2 of 2"),
        (wolf.scenario([ROOM[:4000]]), "a level needs 4,168"),
        (wolf.scenario([wolf.level("#", bsp=bytes(12))[:-1]]), "BSP tree claims"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_recognised_and_its_fault_named(data, message):
    assert is_wolf(data)
    with pytest.raises(FormatError, match=message):
        decode_scenario(data)


def test_limits():
    with pytest.raises(LimitError, match="100 levels"):
        decode_scenario(wolf.scenario([ROOM] * 100))
    with pytest.raises(LimitError, match="65,535 objects"):
        decode_scenario(ROOM[:4160] + struct.pack("<4H", 65535, 4168, 0, 0) + bytes(200_000))


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_damage_gives_levels_or_a_format_error(wrap):
    whole = wrap(wolf.scenario([wolf.level("#### #>PX ####", bsp=bytes(range(120, 144)))]))
    rng = random.Random(7)
    refused = 0
    for _ in range(400):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(len(whole))]) or 1])
        for _ in range(rng.randint(1, 4)):  # the structure is at the two ends
            data[rng.randrange(-150, 400) % len(data)] = rng.choice([0, 255, rng.randrange(256)])
        is_wolf(bytes(data))
        try:
            assert decode_scenario(bytes(data))
        except FormatError:
            refused += 1
    assert refused > 100
