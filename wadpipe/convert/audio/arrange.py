"""Arrange a MIDI performance as a MUS score.

Each event goes to the tic nearest its exact time, so nothing drifts, and a note lasts at least one
tic. The channels that play a note are numbered in order, with percussion on 15. The header lists
the instruments, for the Gravis Ultrasound. Bends are scaled from the channel's range to MUS's two
semitones. Bank select becomes MUS controller 1, which DOS Doom and ZDoom send as controller 0, and
Chocolate Doom as 32. A note or a pedal that is still down at the end is released there.
"""

from collections import Counter

from msgspec import Struct

from wadpipe.formats.audio import midi, mus
from wadpipe.formats.audio.mus import EventKind, Mus, MusEvent
from wadpipe.formats.errors import LimitError

_CONTROLLERS = {controller: number for number, controller in mus.CONTROLLERS.items()}
_SYSTEM = {controller: number for number, controller in mus.SYSTEM.items()}
_INSTRUMENT, _SUSTAIN, _NOTES_OFF, _RESET = 0, 8, 11, 14
_BEND = -1  # in place of a controller's number
_GLIDING = frozenset({_BEND, 2, 3, 4, 5, 6, 7})  # only their last value in a tic is heard
_BANK = 0
_CENTRED = (8, *range(70, 80))  # controllers that do nothing at 64, as the rest do at 0
_DRUMS = range(35, 82)
_MUS_BEND_CENTS = 200
_DATA, _DATA_FINE, _OMNI_OFF, _OMNI_ON = 6, 38, 124, 125
_UNREGISTERED, _REGISTERED = (99, 98), (101, 100)
_BEND_RANGE = [0, 0]
_NO_PARAMETER = (127, 127)
_HOPELESS_EVENTS = 2 * mus.MAX_BYTES  # four times what could fit


class Arrangement(Struct, frozen=True):
    song: Mus
    dropped: dict[str, int]  # what MUS has no place for, and how often it came
    widest_bend: float  # in semitones, if a bend had to be narrowed; else 0
    held: int  # melodic notes that the MIDI file never ends
    last_sound: int  # the tic at which the last note stops
    loops: bool  # it repeats only a part, which MUS cannot say


class _Channel:
    """What a synthesiser would remember about one channel."""

    def __init__(self, number: int) -> None:
        self.number = number  # in the MUS score
        self.sent: dict[int, int] = {}  # controller values, so that repeats take no room
        self.fresh: dict[int, int] = {}  # where in the score each was last sent
        self.struck: dict[int, int] = {}  # the tic at which each sounding note began
        self.owed: Counter[int] = Counter()  # a note struck twice may be released twice
        self.parameter = list(_NO_PARAMETER)
        self.semitones, self.cents = 2, 0
        self.wheel = 0


class _Arranger:
    def __init__(self, playing: set[int]) -> None:
        melodic = sorted(playing - {midi.PERCUSSION})
        self.channels = {source: _Channel(number) for number, source in enumerate(melodic)}
        if midi.PERCUSSION in playing:
            self.channels[midi.PERCUSSION] = _Channel(mus.PERCUSSION)
        self.score: list[MusEvent] = []
        self.tic = self.last_sound = 0
        self.late: list[tuple[_Channel, int]] = []  # releases put off until the next tic
        self.instruments: set[int] = set()
        self.ports: set[int] = set()
        self.loop_points: set[int] = set()
        self.dropped: Counter[str] = Counter()
        self.widest_bend = 0.0
        self.selects_banks = False  # the MUS player that ports borrow sends the wrong half

    def has_changed_the_sound(self) -> bool:
        return bool(self.dropped or self.widest_bend or self.selects_banks)

    def add(self, channel: _Channel, kind: EventKind, number: int = 0, value: int = 0) -> None:
        self.score.append(MusEvent(self.tic, channel.number, kind, number, value))

    def advance(self, tic: int) -> None:
        self.tic += 1
        for channel, note in self.late:
            self.add(channel, "off", note)
        self.late.clear()
        self.tic = tic

    def play(self, status: int, first: int, second: int) -> None:
        kind = status & 0xF0
        if status == midi.META and first == midi.PORT:
            self.ports.add(second)
        elif status == midi.META or (kind == midi.CONTROL and first in midi.LOOP_CONTROLLERS):
            self.loop_points.add(self.tic)
        elif status == midi.SYSEX:
            self.dropped["SysEx"] += 1
        elif (channel := self.channels.get(status & 15)) is None:
            return  # it never plays a note
        elif kind == midi.NOTE_ON and second:
            self.strike(channel, first, second)
        elif kind in (midi.NOTE_ON, midi.NOTE_OFF):
            self.release(channel, first)
        elif kind == midi.CONTROL:
            self.control(channel, first, second)
        elif kind == midi.PROGRAM:
            self.send(channel, _INSTRUMENT, first)
        elif kind == midi.BEND:
            channel.wheel = (second << 7 | first) - 8192
            self.bend(channel)
        elif second if kind == midi.KEY_PRESSURE else first:
            self.dropped["aftertouch"] += 1

    def strike(self, channel: _Channel, note: int, volume: int) -> None:
        if channel.number != mus.PERCUSSION:
            # Left unset, it would be whatever the last song, or this one's last bar, chose.
            self.send(channel, _INSTRUMENT, channel.sent.get(_INSTRUMENT, 0))
            self.instruments.add(channel.sent[_INSTRUMENT])
        elif note in _DRUMS:
            self.instruments.add(100 + note)
        if (channel, note) in self.late:
            self.late.remove((channel, note))
            self.add(channel, "off", note)
        self.add(channel, "on", note, volume)
        channel.struck[note] = self.last_sound = self.tic
        channel.owed[note] += 1
        channel.fresh.clear()

    def release(self, channel: _Channel, note: int) -> None:
        if not channel.owed[note]:
            return
        channel.owed[note] -= 1
        self.last_sound = self.tic
        if channel.struck.pop(note, None) == self.tic and not channel.owed[note]:
            # Rounded to no length at all, a short drum hit would be silent on an OPL chip.
            self.late.append((channel, note))
        else:
            self.add(channel, "off", note)

    def send(self, channel: _Channel, number: int, value: int) -> None:
        if channel.sent.get(number) == value:
            return
        if number == _SUSTAIN and channel.sent.get(number, 0) >= 64:
            self.last_sound = self.tic
        channel.sent[number] = value
        self.add(channel, "bend" if number == _BEND else "control", max(number, 0), value)
        if number in _GLIDING:
            earlier = channel.fresh.get(number)
            if earlier is not None and self.score[earlier].tic == self.tic:
                self.score[earlier] = self.score.pop()
            else:
                channel.fresh[number] = len(self.score) - 1

    def bend(self, channel: _Channel) -> None:
        reach = channel.wheel * (100 * channel.semitones + channel.cents)  # 8192ths of a cent
        step = 8192 * _MUS_BEND_CENTS // 128
        value = 128 + (reach + step // 2) // step
        if not 0 <= value <= 256:
            self.widest_bend = max(self.widest_bend, abs(reach) / 8192 / 100)
        self.send(channel, _BEND, min(max(value, 0), 255))

    def control(self, channel: _Channel, controller: int, value: int) -> None:
        if controller in _CONTROLLERS:
            self.send(channel, _CONTROLLERS[controller], value)
            if controller == _BANK and value:
                self.selects_banks = True
        elif controller in _SYSTEM:
            self.system(channel, _SYSTEM[controller])
        elif controller in (_OMNI_OFF, _OMNI_ON):  # all that they do in a file is end notes
            self.system(channel, _NOTES_OFF)
        elif controller in _REGISTERED:
            channel.parameter[_REGISTERED.index(controller)] = value
        elif controller in _UNREGISTERED:
            channel.parameter = list(_NO_PARAMETER)
        elif controller in (_DATA, _DATA_FINE):
            self.enter(channel, controller, value)
        elif value != (64 if controller in _CENTRED else 0):
            self.dropped[f"controller {controller}"] += 1

    def enter(self, channel: _Channel, controller: int, value: int) -> None:
        """Set the selected parameter. Only the bend range can be honoured."""
        if channel.parameter == _BEND_RANGE:
            if controller == _DATA:
                channel.semitones, channel.cents = value, 0
            else:
                channel.cents = value
            if channel.wheel:
                self.bend(channel)
        elif controller == _DATA and value != 64:  # 64 is the neutral setting
            self.dropped["tuning or synthesiser parameters"] += 1

    def system(self, channel: _Channel, number: int) -> None:
        if number == _RESET:
            # Doom's OPL player ignores a reset, so the two that would be missed are spelled out.
            if channel.wheel:
                channel.wheel = 0
                self.bend(channel)
            if channel.sent.get(_SUSTAIN):
                self.send(channel, _SUSTAIN, 0)
            channel.sent = {n: value for n, value in channel.sent.items() if n == _INSTRUMENT}
            channel.fresh.clear()
            channel.parameter = list(_NO_PARAMETER)
        else:
            self.silence(channel)
        self.add(channel, "system", number)

    def silence(self, channel: _Channel) -> None:
        for note in sorted(channel.struck):
            self.release(channel, note)

    def finish(self, length: int) -> int:
        """Stop all that still sounds, so that nothing drones through the loop."""
        if length > self.tic:
            self.advance(length)
        last_sound = self.last_sound
        for channel in self.channels.values():
            if channel.struck and channel.number != mus.PERCUSSION:  # drums die away unaided
                last_sound = self.tic
            self.silence(channel)
        if self.late or not self.tic:
            self.advance(self.tic + 1)
        for channel in self.channels.values():
            if channel.sent.get(_SUSTAIN, 0) >= 64:
                self.send(channel, _SUSTAIN, 0)
            if channel.owed.total():
                self.add(channel, "system", _NOTES_OFF)
        return last_sound


def arrange(performance: midi.Performance, *, exactly: bool) -> Arrangement | None:
    """None if it is wanted `exactly`, and MUS would sound different.

    `performance` must be timed in MUS tics. Raises LimitError if it is far too long.
    """
    events = performance.events
    playing = {status & 15 for _, status, _, loud in events if status >> 4 == 9 and loud}
    arranger = _Arranger(playing)
    for tic, status, first, second in events:
        if tic != arranger.tic:
            if exactly and arranger.has_changed_the_sound():
                return None
            arranger.advance(tic)
        arranger.play(status, first, second)
        if len(arranger.score) > _HOPELESS_EVENTS:
            raise LimitError(f"it has over {_HOPELESS_EVENTS:,} events")
    melodic = [each for each in arranger.channels.values() if each.number != mus.PERCUSSION]
    held = sum(len(each.struck) for each in melodic)
    # A song without notes is how a mod asks for silence. It must not loop hundreds of times a
    # second.
    last_sound = arranger.finish(max(performance.length, 0 if playing else mus.TICS_PER_SECOND))
    if len(arranger.ports) > 1:
        arranger.dropped["MIDI ports"] = len(arranger.ports)
    instruments = tuple(sorted(arranger.instruments))
    song = Mus(tuple(arranger.score), arranger.tic, instruments, len(melodic))
    loops = bool(arranger.loop_points - {0, performance.length})
    if exactly and (loops or arranger.has_changed_the_sound()):
        return None
    return Arrangement(song, dict(arranger.dropped), arranger.widest_bend, held, last_sound, loops)
