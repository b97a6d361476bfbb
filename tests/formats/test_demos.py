import random

import pytest

from support import engine
from wadpipe.engine.games import GAMES
from wadpipe.formats.demos import Demo
from wadpipe.formats.errors import FormatError

ONE, TWO = b"\1".ljust(32, b"\0"), b"\1\1".ljust(32, b"\0")
BOOM = b"\xca\x1dBoom\xe6\0\3\2\7\0\0" + bytes(64) + TWO
PRBOOM = b"\xd6\x1dMBF\xe6\0\0\3\2\7\0\0" + bytes(64) + ONE
MBF21 = engine.mbf21_demo(b"", episode=2, level=7)[:-1]
DOOM = bytes([109, 3, 2, 7, 0, 0, 0, 0, 0, 1, 0, 1, 0])
UMAPINFO = b"\xffPR+UM\0\1\1\0\x08UMAPINFOE2M7\0\0\0\0"
# The game, the header, its version, the players, and the bytes that each has in a tic.
HEADERS = [
    ("doom", bytes([3, 2, 7, 1, 0, 0, 0]), 0, 1, 4),
    ("doom", DOOM, 109, 2, 4),
    ("doom", b"\x6f" + DOOM[1:], 111, 2, 5),
    ("doom", BOOM, 202, 2, 4),
    ("doom", UMAPINFO + BOOM, 202, 2, 4),
    ("doom", PRBOOM, 214, 1, 5),
    ("doom", MBF21, 221, 1, 5),
    ("heretic", bytes([3, 2, 7, 1, 1, 0, 0]), 0, 2, 6),
    ("heretic", bytes([3, 2, 7, 0x11, 0, 0, 0]), 0, 1, 7),
    ("hexen", bytes([3, 2, 7, 1, 2, 0, 1]) + bytes(12), 0, 1, 6),
]


@pytest.mark.parametrize(("game", "header", "version", "players", "size"), HEADERS)
def test_each_format_is_read(game, header, version, players, size):
    move = b"\1".ljust(size, b"\x80")  # the end mark counts only at the start of a tic
    data = header + move * players * 3 + b"\x80PWAD-iwad x-y.wad -solo-net\n"
    demo = Demo.decode(data, GAMES[game])
    assert (demo.version, demo.episode, demo.map) == (version, 2, 7)
    assert (demo.tics, demo.commands(2)) == (3, [move] * players)
    assert demo.switches == ["-solo-net"]
    assert demo.encode() == data
    assert Demo.decode(demo.cut(1).encode(), GAMES[game]).tics == 1


def test_the_end_mark_may_be_in_the_second_players_place():
    demo = Demo.decode(DOOM + bytes(8 * 3 + 4) + b"\x80", GAMES["doom"])
    assert (demo.tics, demo.encode()) == (3, DOOM + bytes(8 * 3) + b"\x80")


def test_dsda_dooms_own_format_says_how_long_it_is():
    moves = bytes(6) + b"\x80" * 9
    end = 16 + len(MBF21) + len(moves)
    header = b"\xff\x1dDSDA\xe6\1" + end.to_bytes(4, "big") + (2).to_bytes(4, "big")
    demo = Demo.decode(header + MBF21 + moves + b"\x80", GAMES["doom"])
    assert (demo.is_dsda, demo.map, demo.tics, demo.moves) == (True, 7, 2, moves)


def test_damage_gives_a_demo_or_a_format_error():
    chance, refused = random.Random(25), 0
    for _ in range(2000):
        _, header, *_ = chance.choice(HEADERS)
        data = bytearray(header + bytes(420) + b"\x80")
        data[chance.randrange(len(header))] = chance.randrange(256)
        data = bytes(data[: chance.choice([len(data), chance.randrange(len(header) + 9)])])
        try:
            demo = Demo.decode(data, GAMES[chance.choice(["doom", "heretic", "hexen"])])
        except FormatError:
            refused += 1
        else:
            assert data.startswith(demo.header + demo.moves)
            assert 0 <= len(data) - len(demo.encode()) < 7 * (demo.players - 1) + 1
    assert 1000 < refused < 2000
