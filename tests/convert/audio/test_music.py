import io
import struct
from collections import defaultdict

import mido
import numpy as np
import pytest

from support.audio import (
    END,
    chunk,
    damaged,
    hear_music,
    midi_file,
    pitch,
    read_mus,
    recording,
    riff,
    sine,
)
from support.wads import read_wad, room, write_wad
from wadpipe.convert.audio.export_audio import mus_to_midi
from wadpipe.convert.audio.music import convert_music
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, VANILLA, ZDOOM
from wadpipe.model.options import Options, Spec

OFF, ON, BEND, SYSTEM, CONTROL = range(5)
NOTE = "00 903c40  0a 803c00"


def convert(data, target=VANILLA, deutex=False, **options):
    return convert_music(data, Spec("music", target, Options(**options), deutex=deutex))


def score(data, kind=None):
    events, _ = read_mus(convert(data).lumps[0].data)
    return [event for event in events if kind in (None, event[2])]


def rules(product):
    return [(note.level, note.rule) for note in product.notes]


def notes_by_mido(data):
    """{(channel, note): [(start in tics, volume)]}, with channels numbered as MUS has them."""
    now, found = 0.0, defaultdict(list)
    for message in mido.MidiFile(file=io.BytesIO(data), clip=True):
        now += message.time
        if message.type == "note_on" and message.velocity:
            found[message.channel, message.note].append((now * 140, message.velocity))
    melodic = sorted({channel for channel, _ in found} - {9})
    return {(15 if c == 9 else melodic.index(c), n): notes for (c, n), notes in found.items()}


def worst_lateness(data):
    """In tics, having checked that both have the same notes and that none is left on."""
    wanted, found, sounding = notes_by_mido(data), defaultdict(list), set()
    for tic, channel, kind, *operands in score(data):
        if kind == ON:
            found[channel, operands[0]].append((tic, operands[1]))
            sounding.add((channel, operands[0]))
        elif kind == OFF:
            sounding.discard((channel, operands[0]))
    assert not sounding
    assert found.keys() == wanted.keys()
    pairs = [pair for key in wanted for pair in zip(wanted[key], found[key], strict=True)]
    assert all(before[1] == after[1] for before, after in pairs)
    return max(abs(before[0] - after[0]) for before, after in pairs)


@pytest.mark.parametrize("iwad", ["freedoom1", "freedoom2"])
def test_every_note_of_freedoom_starts_within_half_a_tic(iwad, request):
    lumps = read_wad(request.getfixturevalue(iwad))
    songs = {data: name for name, data in lumps if name.startswith("D_")}
    assert len(songs) > 25
    for data, name in songs.items():
        assert worst_lateness(data) < 0.501, name


def test_the_lump_byte_for_byte():
    data = midi_file(
        "00 c21e  00 b20764  00 923c40  8148 3c00  00 3e40  05 823e00", "0a 99247f 01 2400"
    )
    events = bytes.fromhex("40001e 400364 90bc40 0a 9fa47f 01 8f24 813d 003c 903e 05 003e 60")
    header = b"MUS\x1a" + struct.pack("<8H", len(events), 20, 1, 0, 2, 0, 30, 136)
    product = convert(data)
    assert (product.lumps[0].data, product.notes) == (header + events, ())


def test_a_tempo_in_one_track_times_the_others():
    data = midi_file("60 ff5103 0f4240", "60 903c40  60 903e40", division=96)
    assert [event[0] for event in score(data, ON)] == [70, 210]


def test_rounding_does_not_drift():
    data = midi_file("00 ff5103 068a1b" + "07 903c40 06 803c00" * 5000, division=96)
    assert worst_lateness(data) <= 0.5


@pytest.mark.parametrize(("division", "tic"), [(0xE728, 1400), (0xE328, 1168), (0xE850, 729)])
def test_smpte_time_ignores_tempo(division, tic):
    data = midi_file("00 ff5103 0f4240  ce10 903c40", division=division)
    assert score(data, ON) == [(tic, 0, ON, 60, 64)]


def test_type_2_patterns_play_in_turn():
    assert [event[0] for event in score(midi_file(NOTE, NOTE, kind=2), ON)] == [0, 10]


def test_all_16_channels_fit_with_percussion_last():
    data = midi_file("".join(f"00 9{channel:x} {40 + channel:x} 40" for channel in range(16)))
    assert [event[1] for event in score(data, ON)] == [*range(9), 15, *range(9, 15)]
    assert struct.unpack_from("<6H", convert(data).lumps[0].data, 8) == (15, 0, 2, 0, 0, 149)


def test_controllers():
    numbers = (0, 1, 7, 10, 11, 91, 93, 64, 67)
    changes = "".join(f"00 b0 {number:02x} {n + 20:02x}" for n, number in enumerate(numbers))
    modes = "".join(f"01 b0 {number:02x} 00" for number in (120, 123, 126, 127, 121))
    data = midi_file(changes + NOTE + modes)
    assert [e[3:] for e in score(data, CONTROL)][:9] == [(n + 1, n + 20) for n in range(9)]
    assert [e[3] for e in score(data, SYSTEM)] == [10, 11, 12, 13, 14]


def test_repeats_take_no_room_until_a_reset():
    data = midi_file(NOTE + "01 b00b10 00 0b20 01 0b20 01 7900 01 0b20")
    assert [(e[0], e[4]) for e in score(data, CONTROL) if e[3] == 5] == [(11, 32), (14, 32)]


@pytest.mark.parametrize(
    ("setup", "wheel", "bend"),
    [
        ("", "0000", 0),
        ("", "7f7f", 255),
        ("", "0060", 192),
        ("00 b06500 00 6400 00 060c", "0044", 176),  # a sixteenth of 12 semitones
        ("00 b06500 00 6400 00 0601 00 2632", "0000", 32),  # 1.5 semitones
        ("00 b06500 00 6400 00 6301 00 6208 00 0640", "0060", 192),  # not the bend range
    ],
)
def test_bends_are_scaled_by_their_range(setup, wheel, bend):
    data = midi_file(f"{setup} 00 e0{wheel} {NOTE}")
    assert (score(data, BEND), convert(data).notes) == ([(0, 0, BEND, bend)], ())


def test_a_bend_beyond_mus_stops_at_the_edge_and_says_so():
    data = midi_file(f"00 b06500 00 6400 00 060c 00 e00000 {NOTE}")
    assert score(data, BEND) == [(0, 0, BEND, 0)]
    assert "12 semitones" in convert(data).notes[0].what


def test_what_mus_cannot_hold_is_listed():
    reset = "00 f0 05 7e7f0901f7"
    assert convert(midi_file(reset + NOTE)).notes == ()
    (note,) = convert(midi_file(f"00 f0 03 4101f7  00 d040  00 b0417f {NOTE}")).notes
    assert note.what == "MUS cannot hold SysEx (1), aftertouch (1), controller 65 (1)"


def test_nothing_sounds_through_the_loop():
    data = midi_file("00 b0407f  00 903c40  64 ff0100")
    assert score(data)[-2:] == [(100, 0, OFF, 60), (100, 0, CONTROL, 8, 0)]
    assert rules(convert(data)) == [("note", "held-notes")]


def test_a_note_shorter_than_a_tic_lasts_one():
    data = midi_file("00 992440 01 2400  8700 2640", division=960)
    assert score(data)[:2] == [(0, 15, ON, 36, 64), (1, 15, OFF, 36)]


def test_silence_at_either_end_is_kept_and_a_long_tail_reported():
    product = convert(midi_file("32 903c40 0a 3c00  9568 ff0100"))
    events, length = read_mus(product.lumps[0].data)
    assert ([e[0] for e in events if e[2] == ON], length) == ([50], 2852)
    assert "19 seconds" in product.notes[0].what


def test_a_song_without_notes_is_a_second_of_silence():
    product = convert(midi_file(""))
    assert (read_mus(product.lumps[0].data)[1], product.notes) == (140, ())


GOOD = midi_file(NOTE, "05 913e40 05 3e00")
SLOPPY = {
    "rmid": riff(b"RMID", chunk(b"data", GOOD), chunk(b"LIST", b"INFO")),
    "macbinary": bytes(128) + GOOD + bytes(50),
    "junk at the end": GOOD + b"\x1a" * 40,
    "alien chunk": GOOD[:14] + b"XFIH\0\0\0\2ab" + GOOD[14:],
    "long header": GOOD[:7] + b"\x08" + GOOD[8:14] + b"\0\0" + GOOD[14:],
    "no end marks": midi_file(NOTE, "05 913e40 05 3e00", end=b""),
    "type 0 with two tracks": midi_file(NOTE, "05 913e40 05 3e00", kind=0),
    "running status over a meta": midi_file(NOTE, "05 913e40 00 ff0100 05 3e00"),
    "impossible key, zero tempo": midi_file(
        "00 ff5902 7f7f 00 ff5103 000000" + NOTE, "05 913e40 05 3e00"
    ),
    "clock bytes": midi_file("00 f8 00 f20000" + NOTE, "05 913e40 05 3e00"),
}
MALFORMED = {
    "too many tracks promised": GOOD[:11] + b"\x03" + GOOD[12:],
    "first track too short": GOOD[:21] + b"\x05" + GOOD[22:],
    "first track too long": GOOD[:21] + b"\x0f" + GOOD[22:],
    "last track too long": GOOD[:41] + b"\x7f" + GOOD[42:],
    "value over 127": midi_file("00 903c40 0a 803cff", "05 913e40 05 3e00"),
    "half an event": midi_file(NOTE, "05 913e40 05 3e00 00 b107", end=b""),
}


@pytest.mark.parametrize("name", [*SLOPPY, *MALFORMED])
def test_files_that_players_take_are_taken(name):
    product = convert((SLOPPY | MALFORMED)[name])
    assert product.lumps == convert(GOOD).lumps
    assert rules(product) == ([("warning", "malformed-midi")] if name in MALFORMED else [])


@pytest.mark.parametrize("keep", [None, "keep"])
def test_a_cut_song_is_an_error(keep):
    between_tracks = GOOD.index(END) + 4  # which cannot be told from a wrong count
    for size in set(range(len(GOOD))) - {between_tracks}:
        assert rules(convert(GOOD[:size], format=keep)) == [("error", "bad-file")], size
    mus = convert(GOOD).lumps[0].data
    for size in range(len(mus)):
        assert rules(convert(mus[:size], format=keep)) == [("error", "bad-file")], size


def test_damage_gives_a_playable_lump_or_an_error():
    rich = midi_file("00 ff5103 07a120 00 b06500 00 6400 00 060c 00 e00050" + NOTE * 4, "00 f001f7")
    for original in rich, SLOPPY["rmid"], convert(rich).lumps[0].data:
        for data in damaged(original, 500):
            product = convert(data)
            assert mus_to_midi(product.lumps[0].data) if product.lumps else product.notes


def test_when_midi_stays_midi():
    for product in (
        convert(SLOPPY["rmid"], format="keep"),
        convert(GOOD, ZDOOM),
        convert(GOOD, deutex=True),
    ):
        assert (product.lumps[0].data, product.notes) == (GOOD, ())
    assert convert(GOOD, ZDOOM, format="doom") == convert(GOOD, BOOM) == convert(GOOD)


def long_song(notes):
    return midi_file("00 903c40 01 3c00" + "01 3c41 01 3c00 01 3c42 01 3c00" * (notes // 2))


def test_a_song_far_too_large_for_mus_is_not_arranged_to_its_end():
    (found,) = convert(long_song(140_000)).notes
    assert (found.rule, "over 131,070 events" in found.what) == ("song-too-large", True)


def test_a_song_too_large_for_mus():
    assert convert(long_song(9000)).lumps[0].data.startswith(b"MUS")
    for data, target in (long_song(10_000), VANILLA), (long_song(17_000), BOOM):
        product = convert(data, target)
        assert product.lumps[0].data == data
        assert rules(product) == [("warning", "song-stays-midi")] * (target is VANILLA)
    for keep in None, "keep":
        (note,) = convert(long_song(17_000), format=keep).notes
        assert (note.level, note.rule) == ("error", "song-too-large")
        assert "limit-removing" in note.fix


@pytest.mark.parametrize("kind", ["OGG", "MP3", "FLAC", "WAV", "mod", "s3m", "it"])
def test_other_formats_pass_above_vanilla(kind):
    modules = {"mod": bytes(1080) + b"M.K.", "s3m": bytes(44) + b"SCRM", "it": b"IMPM" + bytes(99)}
    data = modules.get(kind) or recording(sine(440, 22050, 2), 22050, kind)
    product = convert(data, LIMIT_REMOVING)
    assert (product.lumps[0].data, product.notes) == (data, ())
    (note,) = convert(data).notes
    assert note.level == "error"
    assert "limit-removing" in note.fix
    assert rules(convert(data[: len(data) - 100], BOOM)) == [("error", "bad-file")]


def test_export_maps_the_bank_clamps_volumes_and_silences_the_last_loop():
    events = bytes.fromhex("490105 4903c8 29c0 99bcff 46 1f24 8f24 05 60")
    lump = b"MUS\x1a" + struct.pack("<6H", len(events), 16, 1, 0, 0, 0) + events
    file = mido.MidiFile(file=io.BytesIO(mus_to_midi(lump)))
    sent = [message.hex() for message in file if not message.is_meta]
    assert sent[:2] == ["B9 7B 00", "BA 7B 00"]
    assert sent[2:] == ["BA 00 05", "BA 07 7F", "EA 00 60", "9A 3C 7F", "99 24 7F", "89 24 00"]
    assert file.length == pytest.approx(75 / 140)


def test_a_real_song_survives_export_and_import(freedoom2):
    mus = convert(dict(read_wad(freedoom2))["D_RUNNIN"]).lumps[0].data
    again = convert(mus_to_midi(mus)).lumps[0].data
    before, after = ([e for e in read_mus(x)[0] if e[2] != SYSTEM] for x in (mus, again))
    assert before == after
    assert len(before) > 1000


def test_chocolate_doom_plays_the_notes_at_their_pitch_and_time(tmp_path):
    # A flute plays A for 0.5 s, then A bent up a semitone by way of a 12-semitone range.
    data = midi_file(
        "00 ff5103 0f4240  00 c049  00 b0077f  00 6500 00 6400 00 060c"
        "00 90457f  30 4500  00 e02b45  00 90457f  30 4500  8400 ff0100",
        division=96,
    )
    wad = write_wad(tmp_path / "a.wad", [*room(), ("D_RUNNIN", convert(data).lumps[0].data)])
    heard = hear_music(wad, 70)
    assert np.abs(heard).max() > 500
    heard = heard[np.argmax(np.abs(heard) > 50) :]
    first, second = pitch(heard[2000:20000], 44100), pitch(heard[25000:43000], 44100)
    assert first == pytest.approx(440, rel=0.015)
    assert second == pytest.approx(466.2, rel=0.015)


@pytest.mark.parametrize(
    "events",
    [
        "00 b06500 00 b06400 00 b0060c 00 e07f7f",  # a bend of an octave
        "00 d040",  # aftertouch
        "00 b00008",  # a bank
        "00 b04a00",  # the least brightness
        "00 f007 7f7f04010040f7",  # SysEx
    ],
)
def test_a_song_that_mus_would_change_stays_midi_above_vanilla(events):
    song = midi_file(events + "00 903c40 0a 803c00")
    for target in LIMIT_REMOVING, BOOM:
        product = convert(song, target)
        assert (product.lumps[0].data, product.notes) == (song, ())
        assert convert(song, target, format="doom").lumps[0].data.startswith(b"MUS")
    assert convert(song).lumps[0].data.startswith(b"MUS")
    assert convert(midi_file("00 b04a40 00 903c40 0a 803c00"), BOOM).lumps[0].data[:3] == b"MUS"


BENT = "00 d040" + NOTE


@pytest.mark.parametrize("target", [BOOM, ZDOOM])
def test_a_song_that_stays_midi_is_mended_where_the_engine_would_refuse_it(target):
    clean = midi_file(BENT, NOTE)
    miscounted = clean[:10] + b"\0\3" + clean[12:]
    unended = midi_file(BENT, NOTE, end=b"")
    for data in miscounted, unended[:10] + miscounted[10:12] + unended[12:]:
        product = convert(data, target)
        assert (product.lumps[0].data, product.notes) == (clean, ())


def test_a_song_that_plays_neither_as_mus_nor_as_midi_is_an_error():
    long = long_song(17_000)
    patterns = long[:8] + b"\0\2\0\2" + long[12:] + long[14:]
    (problem,) = convert(patterns, BOOM).notes
    assert (problem.level, "type 2" in problem.what) == ("error", True)


def test_a_streamed_wav_is_a_whole_song():
    whole = recording(sine(440, 11025), 11025, "WAV", "PCM_16")
    assert convert(whole[:40] + b"\xff" * 4 + whole[44:], BOOM).notes == ()


def soundtracker():
    samples = struct.pack(">22sHBBHH", b"saw", 32, 0, 64, 0, 32) + bytes(30 * 14)
    pattern = bytes.fromhex("00d61000").ljust(1024, b"\0")
    return b"old".ljust(20, b"\0") + samples + b"\1\x78" + bytes(128) + pattern + bytes(range(64))


MODULES = {
    "mod": soundtracker(),
    "669": b"if".ljust(110) + b"\1\1\0\0".ljust(131, b"\xff") + bytes(2000),
    "stm": b"tune".ljust(20, b"\0") + b"!Scream!\x1a\2" + bytes(2000),
    "med": b"MMD1" + bytes(2000),
    "dsm": b"RIFF\0\1\0\0DSMF" + bytes(2000),
    "ult": b"MAS_UTrack_V004" + bytes(2000),
    "sfx": bytes(60) + b"SONG" + bytes(2000),
}


@pytest.mark.parametrize("suffix", MODULES)
def test_a_tracker_module_is_stored_as_it_is(project, suffix):
    project.write({f"music/map01.{suffix}": MODULES[suffix]})
    assert dict(project.build(target="boom"))["D_RUNNIN"] == MODULES[suffix]
    assert [x.rule for x in convert(MODULES[suffix]).notes] == ["song-format"]


@pytest.mark.parametrize(
    "data", [bytes(3000), b"\1" * 3000, b"if so\n" * 500, soundtracker()[:900]], ids=range(4)
)
def test_what_only_resembles_a_module_is_refused(data):
    assert [x.rule for x in convert(data, BOOM).notes] == ["bad-file"]
