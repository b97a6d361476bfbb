"""Standard MIDI files, read as leniently as players read them.

mido refuses a whole song over a wrong track length, an alien chunk or an odd key signature, all
of which old sequencers wrote, so this module has a reader of its own.
"""

import struct
from collections.abc import Iterator
from operator import itemgetter
from typing import Self

from msgspec import Struct

from wadpipe.formats.audio.wave import chunks
from wadpipe.formats.errors import FormatError

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
SYSEX, META = 0xF0, 0xFF
MARKER, PORT, TEMPO, _END = 0x06, 0x21, 0x51, 0x2F
PERCUSSION = 9
LOOP_CONTROLLERS = (111, 116, 117, 118, 119)  # RPG Maker's, then Extended MIDI's

_HEADER = struct.Struct(">4sIHHH")
_END_OF_TRACK = b"\xff\x2f\x00"
_MACBINARY = 128
_DEFAULT_TEMPO = 500_000
_MAX_TRACKS = 0xFFFF
_LOOP_MARKERS = (b"loopstart", b"loopend")  # the only text that changes how a song plays
# General MIDI, GS and XG resets, after the maker and the device. The engine resets by itself.
_RESETS = (b"\x09\x01", b"\x09\x03", b"\x42\x12\x40\x00\x7f", b"\x4c\x00\x00\x7e")

# Time, status, and two data bytes; or time, META, the type, and the data as a number.
Event = tuple[int, int, int, int]


def unwrap(data: bytes) -> bytes:
    """The MIDI file inside an RMID or MacBinary wrapper, if there is one."""
    if data.startswith(b"RIFF"):
        for name, start, size in chunks(data):
            if name == b"data":
                return data[start : start + size]
        raise FormatError("this RMID file ends before its 'data' chunk")
    if not data.startswith(b"MThd") and data.startswith(b"MThd", _MACBINARY):
        return data[_MACBINARY:]
    return data


class MidiFile(Struct, frozen=True):
    """A file's structure. Decoding it reads no events, and so costs almost nothing."""

    type: int
    division: int
    tracks: tuple[bytes, ...]
    flaws: tuple[str, ...] = ()  # what a strict player would stumble over

    @classmethod
    def decode(cls, data: bytes) -> Self:
        if len(data) < _HEADER.size or not data.startswith(b"MThd"):
            raise FormatError("expected a 14-byte MIDI header starting with MThd")
        _, _, kind, promised, division = _HEADER.unpack_from(data)
        if not (division & 0xFF if division & 0x8000 else division):
            raise FormatError("its header gives no time division")
        flaws: list[str] = []
        tracks, end = _split_tracks(data, flaws)
        rest = data[end:]
        if not tracks or (len(tracks) < promised and rest and b"MTrk".startswith(rest)):
            raise FormatError(f"it is cut short, after {len(tracks)} of its {promised} tracks")
        if len(tracks) != promised:
            flaws.append(f"its header counts {promised} tracks, but it has {len(tracks)}")
        return cls(kind, division, tuple(tracks[: promised or None]), tuple(flaws))

    def encode(self) -> bytes:
        """With true counts and lengths, an end to each track, and nothing between them."""
        kind = self.type if len(self.tracks) > 1 else 0
        parts = [_HEADER.pack(b"MThd", 6, kind, len(self.tracks), self.division)]
        for track in self.tracks:
            end = b"" if track.endswith(_END_OF_TRACK) else b"\0" + _END_OF_TRACK
            parts += [b"MTrk", (len(track) + len(end)).to_bytes(4), track, end]
        return b"".join(parts)


def _split_tracks(data: bytes, flaws: list[str]) -> tuple[list[bytes], int]:
    tracks: list[bytes] = []
    end = _HEADER.size
    while len(tracks) < _MAX_TRACKS and (at := data.find(b"MTrk", end)) >= 0:
        start = at + 8
        end = declared = start + int.from_bytes(data[at + 4 : start])
        trusted = end == len(data) or data.startswith(b"MTrk", end)
        if not trusted and not (end < len(data) and data.endswith(_END_OF_TRACK, start, end)):
            end = _real_end(data, start, declared)
        if end > len(data):
            raise FormatError(
                f"it is cut short: track {len(tracks) + 1} needs {end - len(data):,} more bytes"
            )
        if end != declared:
            flaws.append(f"track {len(tracks) + 1} gives a wrong length")
        tracks.append(data[start:end])
    return tracks, end


def _real_end(data: bytes, start: int, declared: int) -> int:
    """Where a track ends whose length points to neither its end mark nor the next track."""
    following = data.find(b"MTrk", start)
    mark = data.rfind(_END_OF_TRACK, start, len(data) if following < 0 else following)
    if mark >= 0:
        return mark + len(_END_OF_TRACK)
    return declared if following < 0 else min(declared, following)


class Performance(Struct, frozen=True):
    events: list[Event]  # of all tracks, in playing order
    length: int
    flaws: tuple[str, ...]


def perform(file: MidiFile, clock: int, *, asides: bool = False) -> Performance:
    """Play the file against a clock that ticks `clock` times a second.

    With `asides`, the events include every text and system-exclusive message, each with its data.
    """
    events: list[Event] = []
    flaws = list(file.flaws)
    last = 0
    for number, track in enumerate(file.tracks, 1):
        found: set[str] = set()
        start = last if file.type == 2 else 0  # type 2 holds patterns that play in turn
        last = max(last, _read_track(track, start, events, found, asides))
        flaws += [f"track {number} {flaw}" for flaw in sorted(found)]
    events.sort(key=itemgetter(0))
    events.append((last, META, _END, 0))
    timed = list(_timed(events, file.division, clock))
    return Performance(timed, timed.pop()[0], tuple(flaws))


def _timed(events: list[Event], division: int, clock: int) -> Iterator[Event]:
    """Round each event's exact time from the start, so that no error adds up."""
    smpte = division & 0x8000
    if smpte:
        frames, ticks = 256 - (division >> 8), division & 0xFF
        step, second = (1001, 30_000 * ticks) if frames == 29 else (1, frames * ticks)
    else:
        step, second = _DEFAULT_TEMPO, division * 1_000_000
    elapsed = previous = time = 0
    for tick, status, first, value in events:
        if tick != previous:
            elapsed += (tick - previous) * step
            previous, time = tick, (2 * elapsed * clock + second) // (2 * second)
        if status == META and first == TEMPO:
            step = step if smpte or not value else value
        else:
            yield time, status, first, value


def _read_number(track: bytes, at: int) -> tuple[int, int]:
    number = 0
    for end in range(at, at + 4):
        number = number << 7 | track[end] & 0x7F
        if track[end] < 0x80:
            break
    return number, end + 1


def _read_track(track: bytes, tick: int, events: list[Event], flaws: set[str], asides: bool) -> int:
    """Add a track's events to `events`, and return the tick at which it ends."""
    at = running = 0
    try:
        while at < len(track):
            if (delta := track[at]) < 0x80:
                at += 1
            else:
                delta, at = _read_number(track, at)
            status = track[at]
            tick += delta
            if status >= SYSEX:
                if status == META and track[at + 1] == _END:
                    break
                at = _read_system(track, at, tick, events, asides)
                continue
            if status >= 0x80:
                running = status
                at += 1
            elif not running:
                flaws.add("has data bytes that belong to no event")
                at += 1
                continue
            size = 1 if PROGRAM <= running < BEND else 2
            first, second = track[at], track[at + 1] if size == 2 else 0
            at += size
            if (first | second) & 0x80:
                flaws.add("has values above 127")
                first, second = min(first, 127), min(second, 127)
            events.append((tick, running, first, second))
    except IndexError:
        flaws.add("ends in the middle of an event")
    if at > len(track):
        flaws.add("ends in the middle of an event")
    return tick


def _as_number(data: bytes) -> int:
    return int.from_bytes(b"\1" + data)  # the 1 keeps leading zeros from vanishing


def _read_system(track: bytes, at: int, tick: int, events: list[Event], asides: bool) -> int:
    """Read one event that belongs to no channel, and return where the next begins."""
    status = track[at]
    if status == META:
        size, start = _read_number(track, at + 2)
        if (track[at + 1], size) in ((TEMPO, 3), (PORT, 1)):
            events.append((tick, META, track[at + 1], int.from_bytes(track[start : start + size])))
        elif asides and track[at + 1] != TEMPO:
            events.append((tick, META, track[at + 1], _as_number(track[start : start + size])))
        elif track[at + 1] == MARKER and track[start : start + size].lower() in _LOOP_MARKERS:
            events.append((tick, META, MARKER, 0))
        return start + size
    if status in (SYSEX, 0xF7):
        size, start = _read_number(track, at + 1)
        if asides:
            events.append((tick, SYSEX, 0, _as_number(track[start : start + size])))
        elif not track.startswith(_RESETS, start + 2, start + size):
            events.append((tick, SYSEX, 0, 0))
        return start + size
    # Clock and song-position messages, recorded from a cable by mistake.
    return at + 1 + {0xF1: 1, 0xF2: 2, 0xF3: 1}.get(status, 0)
