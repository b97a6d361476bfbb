"""Recorded demos: a header, what each player pressed in each tic, an end mark, and perhaps notes.

Only the ports' own demos have a signature.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from msgspec import Struct, structs

from wadpipe.formats.errors import FormatError

if TYPE_CHECKING:
    from wadpipe.engine.games import Game

TICS_A_SECOND = 35
LONG_TICS, BOOM, MBF, MBF21, ID24 = 111, 202, 203, 221, 224  # some versions
USE = 2  # the button's bit
UMAPINFO_HEADER = b"\xffPR+UM"  # PrBoom+'s, which ends with the map's name
_DSDA_HEADER = b"\xff\x1dDSDA\xe6"
_DSDA_SIZES = {1: 16, 2: 17, 3: 18}
_RAVEN_LONG_TICS = 0x10  # in player 1's byte
_ULTRA_VIOLENCE = 3

_PORTS = re.compile(
    rb"[\xc8-\xff]\x1d(Boom|MBF|DSDA)\xe6|\xff(PR\+UM|ETERN)|FORM....ZDEM|ZCLD|ODAD", re.DOTALL
)
# Each header ends with a byte for each player, which says whether they are in the game.
_GAMES = re.compile(
    rb"[\x68-\x6f][\0-\4][\0-\x09][\1-\x63][\0-\3]...[\0-\3][\0\1]{4}"  # Doom 1.4 to 1.9
    rb"|\x65[\0-\4][\1-\x63][\0-\3]...[\0-\7][\0\1]{8}"  # Strife
    rb"|[\0-\4][\0-\x09][\1-\x63][\1\3\x11\x13\x21\x23\x31\x33]"  # with options in player 1's
    rb"([\0\1]{3}|[\0-\2]([\0\1][\0-\2]){3})",  # Doom 1.2 and Heretic, or Hexen with its classes
    re.DOTALL,
)
_END = b"\x80"
_FOOTER = _END + b"PWAD"  # PrBoom+ and its kin put their notes behind the end


def is_demo(data: bytes) -> bool:
    if _PORTS.match(data):
        return True
    return bool(_GAMES.match(data)) and (data.endswith(_END) or _FOOTER in data)


def _version_offset(demo: bytes) -> int:
    if demo.startswith(_DSDA_HEADER) and len(demo) > 7:
        return _DSDA_SIZES.get(demo[7], 0)
    return 27 if demo.startswith(UMAPINFO_HEADER) else 0


def map_offset(demo: bytes, game: "Game") -> int | None:
    """Where the map's number is. The episode's comes just before it, except in Strife."""
    if game.family != "doom":
        return 2
    start = _version_offset(demo)
    version = demo[start] if start < len(demo) else 255
    if version <= 4:  # before Doom 1.4, the skill came first
        return start + 2
    if 104 <= version <= LONG_TICS:
        return start + 3
    if 200 <= version <= 214:
        is_lxdoom = version == MBF and demo[start + 2 : start + 3] == b"B"
        return start + (9 if is_lxdoom else 10)
    return start + 9 if version in (MBF21, ID24) else None


class Demo(Struct, frozen=True):
    """One of Doom, Heretic or Hexen."""

    version: int  # 0 if it is from before Doom 1.4, or of Heretic or Hexen
    episode: int
    map: int
    players: int
    tics: int
    header: bytes
    moves: bytes  # for each tic and player: forward, sideways, turn, buttons, and Raven's two more
    notes: bytes = b""
    has_long_tics: bool = False  # a turn takes two bytes

    @classmethod
    def decode(cls, data: bytes, game: "Game") -> Self:
        at = map_offset(data, game)
        if at is None or (game.family != "doom" and data[:1] > b"\4"):
            raise FormatError(f"it is not a demo of {game.title}, in a format that wadpipe knows")
        try:
            version, start, present = _layout(data, at, game.family)
            is_long = version in (LONG_TICS, 214, MBF21, ID24)
            if game.family != "doom":
                is_long = bool(present[0] & _RAVEN_LONG_TICS)
        except IndexError:
            raise FormatError("it is too short to be a demo") from None
        players = len(present) - present.count(0)
        if not players or (game.family == "doom" and max(present) > 1):
            raise FormatError(f"it is not a demo of {game.title}: its list of players is wrong")
        if data.startswith(_DSDA_HEADER):  # its tics differ in length
            end, tics = (int.from_bytes(data[n : n + 4], "big") for n in (8, 12))
            last = end
        else:
            # The mark can be in any player's place, as when one has left before the others.
            size = (4 if game.family == "doom" else 6) + is_long
            commands = data[start::size].find(_END)
            tics, end = commands // players, start + size * commands
            last = start + size * players * tics
        if end < start or data[end : end + 1] != _END:
            raise FormatError("it has no end mark, so it has been cut short or is no demo")
        parts = data[:start], data[start:last], data[end + 1 :]
        return cls(version, data[at - 1], data[at], players, tics, *parts, is_long)

    def encode(self) -> bytes:
        return self.header + self.moves + _END + self.notes

    @property
    def is_dsda(self) -> bool:
        """Whether it is in dsda-doom's own format, whose tics cannot be taken apart here."""
        return self.header.startswith(_DSDA_HEADER)

    @property
    def switches(self) -> list[str]:
        """The words of the command line that it was recorded with, if its notes have them."""
        return [x.decode() for x in re.findall(rb"(?<![!-~])-[a-z_-]+", self.notes)]

    @property
    def complevel(self) -> int | None:
        """The one that its notes name. Doom 1.9's three programs all write the same version."""
        found = re.search(rb"-complevel +(\d\d?)\b", self.notes)
        return int(found[1]) if found else None

    def commands(self, tic: int) -> list[bytes]:
        """Each player's bytes for one tic."""
        size = len(self.moves) // (self.tics * self.players)
        starts = range(tic * self.players, (tic + 1) * self.players)
        return [self.moves[n * size : (n + 1) * size] for n in starts]

    def cut(self, tics: int, then: Iterable[Iterable[bytes]] = ()) -> "Demo":
        """Its first tics, and `then` some more."""
        more = [b"".join(commands) for commands in then]
        moves = self.moves[: len(self.moves) // self.tics * tics] + b"".join(more)
        return structs.replace(self, tics=tics + len(more), moves=moves)


def _layout(data: bytes, at: int, family: str) -> tuple[int, int, bytes]:
    """The version, where the tics start, and for each player a byte: 0 if they are absent."""
    version = data[_version_offset(data)] if family == "doom" else 0
    if family == "hexen":  # each has a class too
        return 0, at + 17, data[at + 1 : at + 17 : 2]
    if version <= 4:
        return 0, at + 5, data[at + 1 : at + 5]
    if version <= LONG_TICS:
        return version, at + 10, data[at + 6 : at + 10]
    if version >= MBF21:  # the options end with a counted list
        players = at + 24 + data[at + 23]
    else:
        players = at + 3 + (256 if version == 200 else 64)
    return version, players + 32, data[players : players + 4]


def turning_demo(
    family: str, version: int, episode: int, number: int, turns: bytes, *, deathmatch: bool = False
) -> Demo:
    """One player on Ultra-Violence, who only turns: in each tic, by so many 256ths of a circle.

    For Doom, `version` is LONG_TICS, BOOM, MBF or MBF21. The options are the ports' defaults.
    Only Doom's demos can ask for `deathmatch`.
    """
    where = bytes([_ULTRA_VIOLENCE, episode, number])
    seed, mode = bytes(4), bytes([deathmatch, 0])
    # Infighting, no dogs, friends keep 128 units away, and how monsters move.
    monsters = bytes.fromhex("0080 00 01 01 00 01 00")
    if family != "doom":
        version, header = 0, where + b"\1".ljust(16 if family == "hexen" else 4, b"\0")
    elif version == LONG_TICS:
        header = bytes([version]) + where + mode + bytes(3) + b"\1\0\0\0"
    elif version == MBF21:
        options = b"\1\0\1\0\0\0" + seed + b"\1\0" + monsters + b"\x17" + bytes(23)
        header = b"\xdd\x1dMBF\xe6\0" + where + mode + options + b"\1".ljust(32, b"\0")
    else:
        options = b"\1\1\0\1\0\1\0\0\0\0" + seed + b"\1\0\0\0" + monsters
        signature = b"\xca\x1dBoom\xe6\0" if version == BOOM else b"\xcb\x1dMBF\xe6\0\0"
        header = signature + where + mode + options.ljust(64, b"\0") + b"\1".ljust(32, b"\0")
    is_long = version in (LONG_TICS, MBF21)
    before, after = bytes(2 + is_long), bytes(1 if family == "doom" else 3)
    moves = b"".join(before + bytes([turn]) + after for turn in turns)
    return Demo(version, episode, number, 1, len(turns), header, moves, b"", is_long)
