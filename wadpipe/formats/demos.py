"""Tell a recorded demo from other raw data. Only the ports' own demos have a signature."""

import re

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
