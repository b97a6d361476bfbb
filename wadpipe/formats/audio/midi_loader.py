"""Whether the MIDI loader of Chocolate Doom takes a file (MIDI_LoadFile).

Crispy Doom, dsda-doom and Woof have the same one. It reads each track to its end event, whatever
length the chunk declares, and gives up on the whole song at the first thing that it cannot read.
"""

import re

# Runs of channel events are matched at once, as a loop over them would be 20 times as slow.
_EVENTS = rb"""(?sx)(?: [\x80-\xff]{0,3}+[\0-\x7f] (?:
    [\x80-\xbf\xe0-\xef].. (?: [\x80-\xff]{0,3}+[\0-\x7f] [\0-\x7f]. )*+
    | [\xc0-\xdf]. (?: [\x80-\xff]{0,3}+[\0-\x7f] [\0-\x7f] )*+
))*+"""
_META, _END_OF_TRACK = 0xFF, 0x2F
_WITH_LENGTH = (0xF0, 0xF7, _META)


def loader_fault(data: bytes) -> str | None:
    if data[4:8] != b"\0\0\0\6" or len(data) < 14:
        return "its header does not have the usual length"
    if (kind := int.from_bytes(data[8:10])) > 1:
        return f"it is a MIDI file of type {kind}, not 0 or 1"
    if not (tracks := int.from_bytes(data[10:12])):
        return "it has no tracks"
    at = 14
    for number in range(1, tracks + 1):
        if at + 8 > len(data):
            return f"it ends before track {number} of {tracks}"
        if data[at : at + 4] != b"MTrk":
            return f"other data lies where track {number} should start"
        try:
            at = _track_end(data, at + 8)
        except IndexError:
            return f"track {number} runs past the end of the file"
        except ValueError as fault:
            return f"track {number} has {fault}"
    return None


def _track_end(data: bytes, at: int) -> int:
    events, status = re.compile(_EVENTS).match, 0
    while True:
        if (run := events(data, at)) and run.end() > at:
            at, status = run.end(), 0
        _, at = _number(data, at)
        if data[at] & 0x80:  # the loader repeats any status, even that of a meta event
            status, at = data[at], at + 1
        if status not in _WITH_LENGTH:
            if at + 2 > len(data):
                raise IndexError
            raise ValueError(f"an event that it does not know at byte {at:,}")
        is_last = status == _META and data[at] == _END_OF_TRACK
        length, at = _number(data, at + (status == _META))
        if (at := at + length) > len(data):
            raise IndexError
        if is_last:
            return at


def _number(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(at, at + 4):
        value = value << 7 | data[place] & 0x7F
        if not data[place] & 0x80:
            return value, place + 1
    raise ValueError(f"a number of over 4 bytes at byte {at:,}")
