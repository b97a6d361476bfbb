"""A slow piece in D minor, for harp, strings, flute, bass and drums."""

import mido
from paint import seeded

BEAT = 96
_HARP, _STRINGS, _FLUTE, _BASS, _DRUMS = 0, 1, 2, 3, 9
# Channel: General MIDI program, volume, pan.
_BAND = {
    _HARP: (46, 100, 44),
    _STRINGS: (48, 72, 80),
    _FLUTE: (73, 104, 68),
    _BASS: (32, 108, 60),
    _DRUMS: (0, 90, 64),
}
_LOW_TOM, _MID_TOM, _TAMBOURINE = 41, 45, 54
_CHORDS = {"Dm": (50, 3), "Bb": (46, 4), "C": (48, 4), "Gm": (43, 3), "A": (45, 4), "F": (53, 4)}
# A bar is its chord, then the flute's notes as pitch:beats.
_BARS = """
Dm | Dm | Bb | A
Dm A4:2 D5:1 E5:1 | Dm F5:1.5 E5:.5 D5:2 | Bb F5:1 G5:1 F5:1 D5:1 | C E5:3 C5:1
Gm D5:1.5 Bb4:.5 G4:1 Bb4:1 | Dm A4:2 F5:2 | Bb F5:1 E5:.5 D5:.5 Bb4:2 | A C#5:2 E5:2
F A5:3 G5:.5 F5:.5 | C G5:2 E5:2 | Gm G5:1 Bb5:1 A5:1 G5:1 | Dm F5:1.5 E5:.5 D5:2
Bb D5:1 F5:1 Bb5:2 | Gm A5:1 G5:1 D5:2 | A E5:1.5 F5:.5 E5:1 C#5:1 | Dm D5:4
"""


def _pitch(name):
    accidental = name.count("#") - name.count("b")
    return 12 * (int(name[-1]) + 1) + "C D EF G A B".index(name[0]) + accidental


def _notes():
    """(channel, pitch, start, length, velocity), with times in beats."""
    for number, bar in enumerate(_BARS.strip().replace("\n", "|").split("|")):
        chord, *tune = bar.split()
        root, third = _CHORDS[chord]
        at = 4 * number
        for eighth, interval in enumerate((0, 7, 12, 12 + third, 19, 12 + third, 12, 7)):
            yield _HARP, root + interval, at + eighth / 2, 0.5, 70 if eighth else 88
        for interval in (7, 12, 12 + third):
            yield _STRINGS, root + interval, at, 4, 62
        for beat, length in ((0, 2.5), (2.5, 1.5)):
            yield _BASS, root - 12, at + beat, length, 84
        if tune:
            for beat, drum in ((0, _LOW_TOM), (1.5, _LOW_TOM), (2, _MID_TOM), (3, _TAMBOURINE)):
                yield _DRUMS, drum, at + beat, 0.25, 66 if beat else 90
        for name, beats in (note.split(":") for note in tune):
            yield _FLUTE, _pitch(name), at, float(beats), 92
            at += float(beats)


def song():
    rng = seeded("song")
    events = {channel: [] for channel in _BAND}
    for channel, pitch, start, length, velocity in _notes():
        events[channel].append((round(start * BEAT), velocity + int(rng.integers(-6, 7)), pitch))
        events[channel].append((round((start + length) * BEAT), 0, pitch))
    midi = mido.MidiFile(ticks_per_beat=BEAT)
    midi.add_track("Emberwell").append(mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(84)))
    for channel, (program, volume, pan) in _BAND.items():
        track = midi.add_track()
        track.append(mido.Message("program_change", channel=channel, program=program))
        for control, value in ((7, volume), (10, pan)):
            track.append(
                mido.Message("control_change", channel=channel, control=control, value=value)
            )
        now = 0
        for time, velocity, pitch in sorted(events[channel]):
            track.append(
                mido.Message(
                    "note_on", channel=channel, note=pitch, velocity=velocity, time=time - now
                )
            )
            now = time
    return midi
