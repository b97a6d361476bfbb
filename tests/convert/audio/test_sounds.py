import io
import re
import struct
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from support import engine, judges
from support.audio import chunk, damaged, midi_file, pitch, read_sound, recording, sine, wav8
from support.wads import read_wad, room, write_wad
from wadpipe.convert.audio.export_audio import sound_to_wav, speaker_to_text
from wadpipe.convert.audio.music import convert_music
from wadpipe.convert.audio.sounds import convert_sound, convert_speaker
from wadpipe.engine import limits
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, VANILLA, ZDOOM
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.errors import FormatError
from wadpipe.model.options import Options, Spec

RAMP = bytes(range(40, 141))
VOC = b"Creative Voice File\x1a\x1a\x00\x0a\x01\x29\x11"
CONTAINERS = [
    *(("WAV", kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW")),
    *[("WAV", "IMA_ADPCM"), ("WAV", "MS_ADPCM"), ("WAVEX", "PCM_24"), ("FLAC", "PCM_16")],
    *[("OGG", "VORBIS"), ("MP3", None), ("AIFF", "PCM_16"), ("AU", "PCM_S8")],
    *[("VOC", "PCM_U8"), ("VOC", "PCM_16")],
]


def convert(data, target=VANILLA, deutex=False, **options):
    return convert_sound(data, Spec("sound", target, Options(**options), deutex=deutex))


def lump(data, *args, **options):
    product = convert(data, *args, **options)
    assert product.notes == ()
    return product.lumps[0].data


def rules(product):
    return [(note.level, note.rule) for note in product.notes]


def test_8_bit_mono_passes_sample_for_sample_between_pads():
    header = bytes.fromhex("0300 112b 85000000")
    assert lump(wav8(RAMP)) == header + RAMP[:1] * 16 + RAMP + RAMP[-1:] * 16
    assert lump(wav8(RAMP), pad=False) == bytes.fromhex("0300 112b 65000000") + RAMP


def test_a_sound_too_short_to_play_is_lengthened_with_silence():
    assert lump(wav8(b"\xff\x00"))[8:] == b"\xff" * 17 + b"\x00" + b"\x80" * 31
    assert lump(wav8(b""))[8:] == b"\x80" * 49
    assert lump(wav8(b"\xff\x00"), pad=False)[8:] == b"\xff\x00"


@pytest.mark.parametrize(("container", "subtype"), CONTAINERS)
def test_every_format_keeps_pitch_level_and_length(container, subtype):
    tone = sine(440, 44100)
    rate, samples = read_sound(lump(recording(np.c_[tone, tone], 44100, container, subtype)))
    assert rate == 22050
    assert len(samples) == pytest.approx(11025, abs=1100 if "ADPCM" in str(subtype) else 15)
    assert pitch(samples, rate) == pytest.approx(440, abs=3)
    assert samples[1000:10000].std() == pytest.approx(0.5 / 2**0.5, rel=0.04)


@pytest.mark.parametrize(("container", "subtype"), CONTAINERS)
@pytest.mark.parametrize("target", [VANILLA, ZDOOM])
def test_a_cut_file_is_an_error(container, subtype, target):
    data = recording(sine(440, 22050, 2), 22050, container, subtype)
    for size in (3, 20, 50, len(data) // 2, len(data) - 30):
        product = convert(data[:size], target)
        assert (product.lumps, rules(product)) == ((), [("error", "bad-file")]), size


@pytest.mark.parametrize(("container", "subtype"), CONTAINERS)
def test_damage_gives_a_lump_or_an_error(container, subtype):
    for data in damaged(recording(sine(440, 32000, 0.05), 32000, container, subtype), 80):
        product = convert(data)
        assert product.lumps or product.notes[0].level == "error"


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "empty"),
        (b"hello there", "hello"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (midi_file(""), "MIDI"),
    ],
)
def test_a_mistyped_file_is_named_for_what_it_is(data, said):
    (note,) = convert(data).notes
    assert note.level == "error"
    assert said in note.what


def test_chunks_around_the_samples_are_skipped():
    data = wav8(RAMP, before=chunk(b"bext", b"data" * 151 + b"x"), after=chunk(b"LIST", b"INFO"))
    assert lump(data, pad=False)[8:] == RAMP
    assert lump(wav8(b"", after=chunk(b"LIST", b"INFO")), pad=False)[8:] == b""


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFF000])
def test_a_streamed_wav_runs_to_the_end_of_the_file(size):
    whole = recording(sine(440, 11025), 11025, "WAV", "PCM_16")
    field = struct.pack("<I", size)
    streamed = whole[:4] + field + whole[8:40] + field + whole[44:]
    assert lump(streamed) == lump(whole)
    assert lump(streamed, ZDOOM) == whole


def test_au_and_voc_of_8_bits_pass_sample_for_sample():
    au = b".snd" + struct.pack(">5I4x", 28, len(RAMP), 2, 11025, 1) + bytes(x ^ 128 for x in RAMP)
    assert lump(au) == lump(wav8(RAMP))
    voc = VOC + bytes.fromhex("01 050000 9c00 102030  00")
    assert lump(voc, pad=False) == bytes.fromhex("0300 1027 03000000 102030")


@pytest.mark.parametrize(
    "blocks",
    [
        "01 040000 9c00 1020  06 020000 ffff  02 030000 304050  07 000000  00",
        "09 100000 10270000 10 01 0400 00000000 10203040  02 040000 50607080  00",
    ],
    ids=["a repeat", "two blocks"],
)
def test_a_voc_of_several_blocks_is_kept_for_zdoom_and_never_misread(blocks):
    voc = VOC + bytes.fromhex(blocks)
    assert lump(voc, ZDOOM) == voc
    (problem,) = convert(voc).notes
    assert (problem.rule, "as WAV" in problem.fix) == ("bad-file", True)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16"])
def test_a_wav_with_a_careless_header_gives_the_same_sound(subtype):
    clean = recording(sine(440, 11025), 11025, "WAV", subtype)
    wrong_sizes = [clean[:4] + struct.pack("<I", size) + clean[8:] for size in (0, 36, 900, 10**6)]
    for data in *wrong_sizes, clean + bytes(7):
        assert lump(data) == lump(clean)


@pytest.mark.parametrize(
    ("own", "target", "options", "expected"),
    [
        (8000, VANILLA, {}, 8000),
        (44100, LIMIT_REMOVING, {}, 22050),
        (44100, BOOM, {}, 44100),
        (96000, BOOM, {}, 48000),
        (8000, VANILLA, {"rate": 44100}, 44100),
        (44100, VANILLA, {"deutex": True}, 44100),
        (96000, VANILLA, {"deutex": True}, 22050),
    ],
)
def test_rates(own, target, options, expected):
    data = recording(sine(1000, own), own, "WAV", "PCM_U8")
    rate, samples = read_sound(lump(data, target, **options))
    assert rate == expected
    assert pitch(samples, rate) == pytest.approx(1000, abs=3)


def test_a_rate_that_cannot_be_resampled_is_an_error():
    assert convert(wav8(RAMP, 1), rate=11025).notes[0].level == "error"


def test_a_voc_of_endless_blocks_is_refused():
    assert rules(convert(VOC + b"\2\1\0\0x" * 2**19)) == [("error", "bad-file")]


def test_padding_a_kept_sound_is_an_unused_option():
    product = convert(wav8(RAMP), ZDOOM, format="keep", pad=True)
    assert rules(product) == [("warning", "unused-option")]


def test_resampling_does_not_fold_high_tones_down():
    data = recording(sine(500, 44100, level=0.3) + sine(9000, 44100), 44100)
    _, samples = read_sound(lump(data, rate=11025))
    assert np.abs(samples[100:5000] - sine(500, 11025, level=0.3)[100:5000]).max() < 0.01


def test_a_long_mp3_has_no_clicks():
    _, samples = read_sound(lump(recording(sine(441, 44100, 7), 44100, "MP3"), BOOM))
    assert np.abs(samples - sine(441, 44100, 7))[3000:-3000].max() < 0.05


@pytest.mark.parametrize(("rate", "channels"), [(44100, 1), (48000, 2), (22050, 2), (8000, 1)])
def test_an_mp3_with_no_length_tag_is_read_to_its_end(rate, channels):
    # Noise first, so that a guess from the first frame's bit rate falls far short.
    sound = np.r_[np.random.default_rng(1).uniform(-0.5, 0.5, rate // 2), sine(440, rate, 3)]
    data = recording(np.tile(sound[:, None], channels), rate, "MP3")
    untagged = data[data.index(data[:2], data.index(b"Xing") + 160) :]
    for tags in (b"", b""), (b"ID3\3\0\0\0\0\0\5" + bytes(5), b"TAG" + bytes(125)):
        _, samples = read_sound(lump(untagged.join(tags), BOOM))
        assert len(sound) <= len(samples) < len(sound) + 2400


def test_loud_stereo_neither_wraps_nor_clips():
    square = np.repeat([1.0, -1.0] * 10, 400)
    _, samples = read_sound(lump(recording(np.c_[square, square], 44100)))
    assert samples[3:197].min() > 0.85
    assert samples[203:397].max() < -0.85
    _, samples = read_sound(lump(recording(np.c_[square, square * 0], 11025)))
    assert set(samples) == {0.5, -0.5}


def test_normalize_brings_the_peak_to_full_scale():
    for level in (0.001, 3):
        data = recording(sine(440, 11025, level=level), 11025, "WAV", "FLOAT")
        assert np.abs(read_sound(lump(data, normalize=True))[1]).max() == 127 / 128
    assert lump(wav8(b"\x80" * 30), normalize=True)[8:] == b"\x80" * 62


def test_unexpected_losses_are_reported():
    def said(samples):
        return rules(convert(recording(samples, 11025, "WAV", "FLOAT")))

    tone = sine(440, 11025)
    assert said(tone / 1000) == [("warning", "sound-lost")]
    assert said(tone * 6) == [("note", "sound-clipped")]
    assert said(tone * np.nan) == [("error", "bad-file")]


def test_channels_that_cancel_out_give_the_loudest_alone():
    tone = sine(440, 11025)
    made = lump(recording(np.c_[-0.9 * tone, tone], 11025))
    assert made == lump(recording(tone, 11025))


def test_a_sound_past_full_scale_is_turned_down_and_keeps_its_shape():
    product = convert(recording(sine(441, 11025, level=3), 11025, "WAV", "FLOAT"))
    _, samples = read_sound(product.lumps[0].data)
    assert np.abs(samples - sine(441, 11025, level=1)).max() < 0.02


@pytest.mark.parametrize(("container", "options"), [("AIFF", {}), ("FLAC", {"normalize": False})])
def test_zdoom_loses_neither_depth_nor_stereo(container, options):
    samples = np.random.default_rng(2).integers(-9000, 9000, (500, 2), np.int16)
    file = io.BytesIO()
    soundfile.write(file, samples, 44100, "PCM_16", format=container)
    made = lump(file.getvalue(), ZDOOM, **options)
    assert (made[8:12], made[44:]) == (b"WAVE", samples.tobytes())
    assert soundfile.read(io.BytesIO(lump(made, ZDOOM, rate=22050)))[0].shape == (250, 2)


def test_a_sound_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOUND_SAMPLES", 1000)
    upsampled = convert(wav8(RAMP, 1000), rate=44100)
    for product in convert(wav8(RAMP * 10)), convert(recording(np.zeros(1001), 8000)), upsampled:
        assert rules(product) == [("error", "too-large")]


def test_zdoom_keeps_files_unless_asked_to_change_them():
    data = recording(sine(440, 44100), 44100, "FLAC")
    assert lump(data, ZDOOM) == data
    asks = {"pad": False, "format": "doom", "deutex": True}
    for key, value in asks.items():
        assert lump(data, ZDOOM, **{key: value}).startswith(b"\x03\x00")
    assert rules(convert(data, ZDOOM, format="keep", rate=11025)) == [("warning", "unused-option")]


def test_keep_below_zdoom_says_who_will_not_play_it():
    (note,) = convert(wav8(RAMP), format="keep").notes
    assert note.level == "error"
    assert "zdoom" in note.fix
    product = convert(wav8(RAMP), BOOM, format="keep")
    assert (product.lumps[0].data, rules(product)) == (wav8(RAMP), [("warning", "kept-sound")])


def test_a_lump_under_an_audio_name_is_not_padded_twice():
    made = lump(wav8(RAMP))
    assert lump(made) == lump(made, pad=True) == made


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_speaker_text(encoding):
    data = "# shot\r\n30\r\n\r\n 0 ; rest\r\n127".encode(encoding)
    product = convert_speaker(data, Spec("speaker"))
    assert (product.lumps[0].data, product.notes) == (bytes.fromhex("0000 0300 1e007f"), ())


@pytest.mark.parametrize(
    ("text", "rule", "said"),
    [
        ("1\n256", "bad-file", "line 2"),
        ("1\n2\n-3", "bad-file", "line 3"),
        ("", "bad-file", "no tones"),
        ("1\n" * 65536, "too-large", "65,535"),
        ("200", "silent-tone", "200"),
    ],
    ids=range(5),
)
def test_bad_speaker_text(text, rule, said):
    (note,) = convert_speaker(text.encode(), Spec("speaker")).notes
    assert note.rule == rule
    assert said in note.what


def test_damaged_speaker_text_gives_a_lump_or_an_error():
    for data in damaged(b"30\n31\n0\n127\n" * 5, 200):
        product = convert_speaker(data, Spec("speaker"))
        assert product.lumps or product.notes[0].level == "error"


def test_export_strips_pads_and_only_pads():
    wav = wav8(RAMP[1:])
    assert sound_to_wav(lump(wav)) == sound_to_wav(lump(wav, pad=False)) == wav
    with pytest.raises(FormatError, match="0 Hz"):
        sound_to_wav(Sound(0, RAMP).encode())


def test_an_iwads_sounds_survive_export_and_import(freedoom2):
    lumps = [(name, data) for name, data in read_wad(freedoom2) if len(data) > 4]
    sounds = [data for name, data in lumps if name.startswith("DS")]
    tones = [data for name, data in lumps if name.startswith("DP")]
    assert min(len(sounds), len(tones)) > 90
    for data in sounds:
        sound = Sound.decode(data)
        assert lump(sound_to_wav(data), rate=sound.rate, pad=sound.padded) == data
    for data in tones:
        assert (
            convert_speaker(speaker_to_text(data).encode(), Spec("speaker")).lumps[0].data == data
        )


def test_what_deutex_extracts_builds_to_the_same_lumps(freedoom2, tmp_path):
    (tmp_path / "doom2.wad").write_bytes(freedoom2.read_bytes())
    command = [judges.program("deutex"), "-sounds", "-musics", "-extract", "doom2.wad"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    lumps = dict(read_wad(freedoom2))
    converters = {".wav": convert_sound, ".txt": convert_speaker, ".mid": convert_music}
    files = [*tmp_path.glob("sounds/*"), *tmp_path.glob("musics/*")]
    assert len(files) > 200
    for file in files:
        product = converters[file.suffix](file.read_bytes(), Spec("sound", deutex=True))
        assert (product.lumps[0].data, product.notes) == (lumps[file.stem.upper()], ()), file


def test_passing_through_loads_no_heavy_library():
    code = f"""
import sys
from wadpipe.convert.audio.music import convert_music
from wadpipe.convert.audio.sounds import convert_sound
from wadpipe.model.options import Spec
assert convert_sound({wav8(RAMP)!r}, Spec("sound")).lumps
assert convert_sound({b"RIFF" + struct.pack("<I", 90) + wav8(RAMP)[8:]!r}, Spec("sound")).lumps
assert convert_music({midi_file("00903c40")!r}, Spec("music", deutex=True)).lumps
print(sorted(set(sys.modules) & {{"numpy", "soundfile", "soxr", "mido", "PIL"}}))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_chocolate_doom_plays_a_96_khz_recording_at_its_pitch(tmp_path):
    tone = sine(1500, 96000, 0.3)
    data = lump(recording(np.c_[tone, tone], 96000, "FLAC", "PCM_24"))
    wad = write_wad(tmp_path / "a.wad", [*room(), ("DSPISTOL", data)])
    tics = engine.IDLE * 20 + engine.FIRE * 6 + engine.IDLE * 12
    run = engine.chocolate("-file", wad, tics=tics, audio=True)
    assert run.ok, run.output
    heard = np.trim_zeros(run.audio.mean(axis=1))
    assert pitch(heard, 44100) == pytest.approx(1500, abs=10)


def tagged(container, *tags):
    """One second at 44,100 Hz. libsndfile writes no loop tags, so others are written over."""
    file = io.BytesIO()
    fields = dict(zip(("title", "artist"), tags, strict=False))
    with soundfile.SoundFile(file, "w", 44100, 1, format=container) as out:
        for field, tag in fields.items():
            setattr(out, field, "x" * (len(tag) - len(field) - 1))
        out.write(sine(440, 44100, 1))
    data = file.getvalue()
    for field, tag in fields.items():
        data = re.sub(f"(?i){field}=x+".encode(), tag.encode(), data)
    if container == "OGG":
        start = data.index(b"OggS", 4)
        end = data.index(b"OggS", start + 4)
        page, crc = data[start : start + 22] + bytes(4) + data[start + 26 : end], 0
        for byte in page:
            crc ^= byte << 24
            for _ in range(8):
                crc = crc << 1 ^ (0x104C11DB7 if crc >> 31 else 0)
        data = data[: start + 22] + struct.pack("<I", crc) + data[start + 26 :]
    return data


def loop_tags(flac):
    """The comments of the block after STREAMINFO, where ZDoom's search finds them."""
    assert (flac[:4], flac[42]) == (b"fLaC", 0x84)
    stream = io.BytesIO(flac[46:])

    def number():
        return int.from_bytes(stream.read(4), "little")

    stream.read(number())
    return [stream.read(number()).decode() for _ in range(number())]


@pytest.mark.parametrize("container", ["FLAC", "OGG"])
@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (("LOOP_START=4000", "LOOP_END=40000"), ["LOOP_START=1000", "LOOP_END=10000"]),
        (("loopstart=4000", "LoopLength=800"), ["LOOP_START=1000", "LOOP_END=1200"]),
        (("LOOP=0:00.2",), ["LOOP_START=2205"]),
    ],
)
def test_loop_points_move_with_the_rate(container, tags, expected):
    data = tagged(container, *tags)
    made = lump(data, ZDOOM, rate=11025)
    samples, rate = soundfile.read(io.BytesIO(made))
    assert (loop_tags(made), rate, len(samples)) == (expected, 11025, 11025)
    assert pitch(samples, rate) == pytest.approx(440, abs=3)
    assert lump(data, BOOM).startswith(b"\3\0")
    assert rules(convert(data, ZDOOM, format="doom")) == [("warning", "sound-loop-lost")]


def test_the_loop_of_a_wav_becomes_tags():
    sampler = chunk(b"smpl", struct.pack("<28xI12xII8x", 1, 10, 89))
    data = wav8(RAMP, after=sampler)
    assert lump(data, ZDOOM, format="keep") == data
    made = lump(data, ZDOOM)
    assert loop_tags(made) == ["LOOP_START=10", "LOOP_END=90"]
    assert bytes((soundfile.read(io.BytesIO(made))[0] * 128 + 128).astype(np.uint8)) == RAMP


@pytest.mark.parametrize("loop", [(0, 10, 89), (1, 0, 0)], ids=["none", "empty"])
def test_a_wav_whose_sampler_chunk_has_no_loop_is_kept(loop):
    data = wav8(RAMP, after=chunk(b"smpl", struct.pack("<28xI12xII8x", *loop)))
    assert lump(data, ZDOOM) == data
