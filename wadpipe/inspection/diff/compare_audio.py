"""How two sounds or two songs differ to the ear. All raise FormatError if they cannot tell."""

from collections import defaultdict
from itertools import zip_longest

from wadpipe.convert.audio.export_audio import mus_to_midi
from wadpipe.formats.audio import midi
from wadpipe.formats.audio.mus import TICS_PER_SECOND, Mus
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.audio.speaker import SpeakerSound
from wadpipe.formats.audio.wave import chunks, doom_samples
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import signature
from wadpipe.inspection.details import played
from wadpipe.inspection.diff.changes import became
from wadpipe.model.wording import clock

_CLOCK = TICS_PER_SECOND * 1000  # exact for MUS, and finer than any MIDI tick in use
_NOTES_OFF = 123
_TIME_SIGNATURE = 0x58


def sound_changes(before: bytes, after: bytes) -> list[str]:
    if before.startswith(b"\0\0"):
        return _run_changes("tones", *(SpeakerSound.decode(x).tones for x in (before, after)))
    (old_rate, old), (new_rate, new) = _samples(before), _samples(after)
    return became("rate", old_rate, new_rate) + _run_changes("samples", old, new)


def _samples(data: bytes) -> tuple[int, bytes]:
    if signature(data) == "wav":
        plain = doom_samples(data)
        if not plain or any(name in (b"smpl", b"cue ") for name, _, _ in chunks(data)):
            raise FormatError("the WAV holds more than a DS lump can")
        return plain
    sound = Sound.decode(data)
    if not played(sound):
        raise FormatError("only some ports play a sound this short")
    return sound.rate, played(sound)


def _run_changes(noun: str, before: bytes, after: bytes) -> list[str]:
    if len(before) != len(after):
        return [f"{len(before):,} -> {len(after):,} {noun}"]
    unlike = sum(map(int.__ne__, before, after))
    return [f"{unlike:,} of {len(before):,} {noun}"] if unlike else []


def song_changes(before: bytes, after: bytes) -> list[str]:
    old_file, new_file = (midi.MidiFile.decode(as_midi(x)) for x in (before, after))
    (old, old_length), (new, new_length) = _events(old_file), _events(new_file)
    found = []
    if old != new and _parts(old) == _parts(new):
        old = new
        # MUS numbers its channels afresh, and each converter in its own way.
        if (signature(before) == "mus") == (signature(after) == "mus"):
            found.append("the same notes, on other channels")
    if old_length != new_length:
        lengths = (f"{length / _CLOCK:.3f} s" for length in (old_length, new_length))
        found.append("length {} -> {}".format(*lengths))
    if old != new:
        notes = (f"{sum(e[1] & 0xF0 == midi.NOTE_ON for e in x):,}" for x in (old, new))
        pair = next(pair for pair in zip_longest(old, new) if pair[0] != pair[1])
        start = min(event[0] for event in pair if event) / _CLOCK
        found += [*became("notes", *notes), f"the music differs from {clock(start)}"]
    if not found and _asides(old_file) != _asides(new_file):
        found.append("the same notes, with other text or system-exclusive data")
    if not found and signature(before) == signature(after) == "mus":
        old_header, new_header = (_header(Mus.decode(x)) for x in (before, after))
        if old_header != new_header:
            found.append("the same notes, with another list of instruments or channels")
    return found


def _parts(events: list[midi.Event]) -> list[list[midi.Event]]:
    """What each channel plays, without its number. Percussion keeps its own."""
    parts = defaultdict(list)
    for time, status, first, value in events:
        melodic = status < midi.SYSEX and status & 15 != midi.PERCUSSION
        parts[status & 15 if melodic else -1].append(
            (time, status & 0xF0 if melodic else status, first, value)
        )
    return sorted(parts.values())


def _header(song: Mus) -> tuple[set[int], int, int]:
    """What DOS reads to set the sound card up."""
    return set(song.instruments), song.channels, song.secondary_channels


def as_midi(data: bytes) -> bytes:
    return mus_to_midi(data) if signature(data) == "mus" else midi.unwrap(data)


def _events(file: midi.MidiFile) -> tuple[list[midi.Event], int]:
    song = midi.perform(file, _CLOCK)
    if song.flaws:
        raise FormatError(song.flaws[0])
    events = []
    heard = set()
    for time, status, first, value in song.events:
        kind = status & 0xF0
        if kind == midi.NOTE_OFF or (kind == midi.NOTE_ON and not value):
            status, value = midi.NOTE_OFF | status & 15, 0
        elif kind == midi.NOTE_ON:
            heard.add(status & 15)
        elif kind == midi.CONTROL and first == _NOTES_OFF and status & 15 not in heard:
            continue  # converters open each channel with this, and the engine does it anyway
        events.append((time, status, first, value))
    # Tracks may be split or joined: at one instant, only the order within a channel counts.
    events.sort(key=lambda event: (event[0], event[1] & 15 if event[1] < midi.SYSEX else -1))
    return events, song.length


def _asides(file: midi.MidiFile) -> list[midi.Event]:
    """The timed messages that a performance leaves out, such as loop markers."""
    events = midi.perform(file, 1000, asides=True).events
    found = [x for x in events if x[1] >= midi.SYSEX and x[1:3] != (midi.META, _TIME_SIGNATURE)]
    # At one instant, the order of the texts is only that of their tracks.
    return sorted(found, key=lambda x: x if x[1] == midi.META else x[:1])
