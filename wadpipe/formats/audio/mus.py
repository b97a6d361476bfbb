"""MUS: Doom's compact relative of MIDI, with one track and a fixed clock."""

import struct
from typing import Literal, Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError, LimitError

MAGIC = b"MUS\x1a"
# magic, score length, score offset, primary channels, secondary channels, instrument count
HEADER = struct.Struct("<4s5H2x")
TICS_PER_SECOND = 140
PERCUSSION = 15
MAX_BYTES = 0xFFFF
_MAX_READ_BYTES = 2**22  # ports ignore the 16-bit length, so longer lumps exist
_MAX_DELAY_BYTES = 4
_END = 6

# The MIDI controller for each MUS number. Number 0 is the instrument; from 10 they take no value.
CONTROLLERS = {1: 0, 2: 1, 3: 7, 4: 10, 5: 11, 6: 91, 7: 93, 8: 64, 9: 67}
SYSTEM = {10: 120, 11: 123, 12: 126, 13: 127, 14: 121}

EventKind = Literal["off", "on", "bend", "system", "control"]
_KINDS: tuple[EventKind, ...] = ("off", "on", "bend", "system", "control")
_NUMBERS = {"off": range(128), "on": range(128), "system": range(10, 15), "control": range(10)}


class MusEvent(Struct, frozen=True, gc=False):
    tic: int  # from the start of the song
    channel: int
    kind: EventKind
    number: int = 0  # the note, or the controller
    value: int = 0  # the volume, the bend (128 is none), or the controller's value


class Mus(Struct, frozen=True):
    events: tuple[MusEvent, ...]
    tics: int  # the song's length, at which it loops
    instruments: tuple[int, ...] = ()  # programs, and 100 + note for drums
    channels: int = 0  # percussion not counted
    secondary_channels: int = 0

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if len(lump) < HEADER.size or not lump.startswith(MAGIC):
            raise FormatError("expected a 16-byte header starting with MUS and byte 1A")
        if len(lump) > _MAX_READ_BYTES:
            raise LimitError(f"it has {len(lump):,} bytes, and MUS is meant for {MAX_BYTES:,}")
        _, _, start, channels, secondary, count = HEADER.unpack_from(lump)
        try:
            events, tics = _read_score(lump, start)
        except IndexError:
            raise FormatError("it is cut short: the score has no end mark") from None
        count = max(0, min(count, (start - HEADER.size) // 2))  # the engine goes by `start`
        instruments = struct.unpack_from(f"<{count}H", lump, HEADER.size)
        return cls(tuple(events), tics, instruments, channels, secondary)

    def encode(self) -> bytes:
        """The lump. Raises LimitError if the song is too large for the format."""
        score = _write_score(self.events, self.tics)
        count = len(self.instruments)
        start = HEADER.size + 2 * count
        if (size := start + len(score)) > MAX_BYTES:
            raise LimitError(f"it takes {size:,} bytes as MUS, which holds {MAX_BYTES:,}")
        header = HEADER.pack(
            MAGIC, len(score), start, self.channels, self.secondary_channels, count
        )
        return header + struct.pack(f"<{count}H", *self.instruments) + score


def _read_score(lump: bytes, at: int) -> tuple[list[MusEvent], int]:
    events: list[MusEvent] = []
    volumes = [127] * 16
    tic = 0
    while (code := (head := lump[at]) >> 4 & 7) != _END:
        if code >= len(_KINDS):
            raise FormatError(f"the event at byte {at:,} has the unknown type {code}")
        kind, channel, number, value = _KINDS[code], head & 15, lump[at + 1], 0
        at += 2
        if kind == "bend":
            number, value = 0, number
        elif kind == "control" or (kind == "on" and number & 0x80):
            value = min(lump[at], 127)  # some of Final Doom's are higher
            at += 1
            if kind == "on":
                volumes[channel] = value
        if kind in ("on", "off"):
            number, value = number & 0x7F, volumes[channel] if kind == "on" else 0
        elif kind != "bend" and number not in _NUMBERS[kind]:
            raise FormatError(f"there is no {kind} event {number}, as used before byte {at:,}")
        events.append(MusEvent(tic, channel, kind, number, value))
        if head & 0x80:
            delay, at = _read_delay(lump, at)
            tic += delay
    return events, tic


def _read_delay(lump: bytes, start: int) -> tuple[int, int]:
    delay = 0
    for at in range(start, start + _MAX_DELAY_BYTES):
        delay = delay << 7 | lump[at] & 0x7F
        if lump[at] < 0x80:
            return delay, at + 1
    raise FormatError(f"the pause at byte {start:,} lasts for weeks")


def _write_score(events: tuple[MusEvent, ...], tics: int) -> bytes:
    if (events[0].tic if events else tics) != 0:
        # A delay can only follow an event, so a leading silence needs one that does nothing.
        events = (MusEvent(0, PERCUSSION, "off"), *events)
    score = bytearray()
    volumes: dict[int, int] = {}
    for index, event in enumerate(events, 1):
        delay = (events[index].tic if index < len(events) else tics) - event.tic
        operands = _operands(event, volumes)
        score.append((0x80 if delay else 0) | _KINDS.index(event.kind) << 4 | event.channel)
        score.extend(operands)
        if delay:
            score += _write_delay(delay)
    score.append(_END << 4)
    return bytes(score)


def _operands(event: MusEvent, volumes: dict[int, int]) -> tuple[int, ...]:
    kind, number, value = event.kind, event.number, event.value
    legal = 0 <= value < 256 if kind == "bend" else number in _NUMBERS[kind] and 0 <= value < 128
    if not legal or not 0 <= event.channel <= PERCUSSION:
        raise FormatError(f"MUS cannot hold {event}")
    if kind == "on" and volumes.get(event.channel) != value:
        volumes[event.channel] = value
        return number | 0x80, value
    return (value,) if kind == "bend" else (number, value) if kind == "control" else (number,)


def _write_delay(delay: int) -> bytes:
    if not 0 < delay < 1 << 7 * _MAX_DELAY_BYTES:
        raise FormatError(f"MUS cannot hold a pause of {delay:,} tics")
    groups = [delay & 0x7F]
    while delay := delay >> 7:
        groups.append(delay & 0x7F | 0x80)
    return bytes(reversed(groups))
