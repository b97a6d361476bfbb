from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.audio import damaged
from wadpipe.formats.audio.mus import Mus, MusEvent
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.audio.speaker import SpeakerSound
from wadpipe.formats.errors import FormatError

SONG = Mus(
    (
        MusEvent(0, 1, "control", 0, 30),
        MusEvent(0, 1, "on", 60, 100),
        MusEvent(200, 1, "on", 62, 100),
        MusEvent(200, 1, "bend", 0, 192),
        MusEvent(201, 15, "system", 11),
        MusEvent(201, 1, "off", 60),
    ),
    tics=205,
    instruments=(30,),
    channels=2,
    secondary_channels=3,
)
LAYOUTS = [
    (Sound(11025, b"\x7f\x81"), "0300 112b 02000000 7f81"),
    (SpeakerSound(b"\x1e\x00\x60"), "0000 0300 1e0060"),
    (
        SONG,
        "4d55531a 1300 1200 0200 0300 0100 0000 1e00"
        "41001e 91bc64 8148 113e a1c0 01 3f0b 813c 04 60",
    ),
]


@pytest.mark.parametrize(("value", "text"), LAYOUTS)
def test_layout_is_the_one_the_engine_reads(value, text):
    assert value.encode() == bytes.fromhex(text)
    assert type(value).decode(bytes.fromhex(text)) == value


@pytest.mark.parametrize(("value", "text"), LAYOUTS)
def test_a_cut_lump_is_refused_and_a_damaged_one_never_crashes(value, text):
    lump = bytes.fromhex(text)
    for size in range(len(lump)):
        with pytest.raises(FormatError):
            type(value).decode(lump[:size])
    for data in damaged(lump, 500):
        with suppress(FormatError):
            type(value).decode(data).encode()


@given(st.integers(0, 0xFFFF), st.binary(min_size=17))
def test_padding_comes_off_again(rate, audio):
    assert Sound.decode(Sound.pad(rate, audio).encode()).audio == audio


@given(st.lists(st.tuples(st.integers(0, 2**21), st.integers(0, 15), st.integers(0, 127))))
def test_mus_notes_come_back(notes):
    events = tuple(MusEvent(tic, c, "on", 60, loud) for tic, c, loud in [(0, 0, 1), *sorted(notes)])
    song = Mus(events, 2**21)
    assert Mus.decode(song.encode()) == song


@pytest.mark.parametrize(
    "value",
    [
        Sound(96000, b""),
        SpeakerSound(bytes(65536)),
        Mus((MusEvent(0, 16, "off"),), 1),
        Mus((MusEvent(0, 0, "on", 128),), 1),
        Mus((MusEvent(0, 0, "system", 3),), 1),
        Mus((MusEvent(5, 0, "off"),), 1),
    ],
)
def test_a_value_that_does_not_fit_is_never_truncated(value):
    with pytest.raises(FormatError):
        value.encode()
