"""Files that other programs write and players accept, and advice that fits the picture."""

import struct

import numpy as np
import pytest

import wadpipe
from support import wads
from support.audio import midi_file, pitch, read_sound, recording, sine
from support.pngs import grab, png
from support.projects import PALETTE, errors_of
from wadpipe.convert.importers import convert
from wadpipe.engine.targets import BOOM, VANILLA, ZDOOM
from wadpipe.model.options import Options, Spec


def made(data, task, target=VANILLA, **options):
    product = convert(data, Spec(task, target, Options(**options)))
    return b"".join(x.data for x in product.lumps), [f"{x.level} {x.rule}" for x in product.notes]


def solid(colour, width, height):
    return np.full((height, width, 3), colour, np.uint8)


def test_a_grab_chunk_counts_whatever_its_checksum():
    lump, notes = made(png(solid(9, 2, 2), 2, chunks=grab(5, -6)[:-4] + bytes(4)), "sprite")
    assert (wads.read_picture(lump)[1], notes) == ((5, -6), [])


def test_a_bmp_with_a_rare_layout_of_channels_is_refused_with_a_way_out():
    header = struct.pack("<IiiHHI20x3I", 40, 1, 1, 1, 32, 3, 0x3FF00000, 0xFFC00, 0x3FF)
    data = b"BM" + struct.pack("<8xI", 14 + len(header)) + header + bytes(4)
    [problem] = convert(data, Spec("sprite")).notes
    assert (problem.rule, "as a PNG" in problem.fix) == ("bad-file", True)


TONE = sine(440, 11025)
MP3 = recording(TONE, 11025, "MP3")
TAG = b"ID3\3\0\0\0\0\0\x14" + bytes(20)
SOUNDS = {
    **{x: recording(TONE, 11025, x) for x in ("RF64", "W64", "CAF", "SVX", "NIST", "IRCAM", "AVR")},
    "BW64": b"BW64" + recording(TONE, 11025, "RF64")[4:],
    "padding after the tag": TAG + bytes(300) + MP3,
    "two tags and junk": TAG + TAG + b"\0\xff\0\xff\xff" + MP3,
    "padding alone": bytes(300) + MP3,
}


@pytest.mark.parametrize("name", SOUNDS)
def test_all_that_libsndfile_reads_is_a_sound(name):
    lump, notes = made(SOUNDS[name], "sound")
    rate, samples = read_sound(lump)
    assert (rate, len(samples), notes) == (11025, len(TONE), [])
    assert pitch(samples, rate) == pytest.approx(440, abs=3)


@pytest.mark.parametrize("name", ["RF64", "W64", "CAF", "SVX", "padding after the tag"])
def test_a_cut_one_is_refused(name):
    assert made(SOUNDS[name][: len(SOUNDS[name]) // 2], "sound") == (b"", ["error bad-file"])


def test_a_rare_format_is_found_in_a_folder_and_converted_even_for_zdoom(project):
    lumps = project.write({"sounds/dsa.caf": SOUNDS["CAF"]}).build(target="zdoom")
    assert dict(lumps)["DSA"] == recording(TONE, 11025, "WAV", "PCM_16")


NOTE = "00 903c40 0a 803c00 "
LOOP_START = "00 ff0609" + b"loopStart".hex()


@pytest.mark.parametrize("cue", [LOOP_START, "00 b06f00", "00 b57400"])
def test_a_loop_point_is_kept_for_ports_or_lost_with_a_warning(cue):
    song = midi_file(NOTE + cue + NOTE)
    assert made(song, "music", BOOM) == (song, [])
    for lump, notes in (made(song, "music"), made(song, "music", BOOM, format="doom")):
        assert (lump[:3], notes) == (b"MUS", ["warning midi-loop-lost"])
    lump, notes = made(midi_file(cue + NOTE), "music", BOOM)  # where every song loops to anyway
    assert (lump[:3], notes) == (b"MUS", [])


def test_events_that_mus_lacks_are_kept_where_a_port_would_play_them():
    song = midi_file("00 b04a10" + NOTE)
    assert made(song, "music", BOOM) == (song, [])
    assert made(song, "music")[1] == ["note midi-events-dropped"]


def figure_on(colour):
    pixels = solid(colour, 5, 5)
    pixels[1:, 2] = 90
    return png(pixels, 2, chunks=grab(0, 0))


@pytest.mark.parametrize("target", [VANILLA, ZDOOM], ids=str)
@pytest.mark.parametrize("colour", ["ff00ff", "fe02fd", "00ff00"])
def test_a_sprite_on_a_solid_key_colour_is_told_of_transparent(colour, target):
    image = figure_on(tuple(bytes.fromhex(colour)))
    [found] = convert(image, Spec("sprite", target)).notes
    assert found.fix.startswith(f"set `transparent: {colour}`, or")
    lump, notes = made(image, "sprite", target, transparent=colour, format="doom")
    assert ((wads.read_picture(lump)[0] >= 0).sum(), notes) == (4, [])
    assert made(image, "sprite", target, transparent="none")[1] == []


def test_ordinary_corners_are_no_background():
    assert made(figure_on((0, 0, 0)), "sprite")[1] == []
    assert made(figure_on((255, 255, 255)), "patch")[1] == []
    assert made(figure_on((255, 0, 255)), "graphic")[1] == ["warning solid-background"]


@pytest.mark.parametrize(
    ("file", "size", "advice"),
    [
        ("graphics/titlepic.png", (640, 400), "set `size: [320, 200]` to fit the game's own"),
        ("graphics/mypic.png", (640, 400), "set `size: [320, 200]` to fit the 320 x 200 screen"),
        ("graphics/m_doom.png", (640, 400), "set `size: [10, 6]` to fit the game's own 12 x 6"),
        ("graphics/autopage.png", (640, 316), "set `size: [320, 158]`"),
        ("graphics/title.png", (320, 158), "set `size: [320, 200]`"),
        ("patches/wall.png", (8, 400), "set `size: [2, 128]`"),
    ],
)
def test_a_picture_of_the_wrong_size_is_told_the_right_one(project, file, size, advice):
    game = [("E1M1", b""), ("TINTTAB", b"x"), ("PLAYPAL", PALETTE)]
    game += [("TITLEPIC", wads.picture(np.ones((200, 320), int)))]
    game += [("M_DOOM", wads.picture(np.ones((6, 12), int)))]
    wads.write_wad(project.iwad, game, b"IWAD")
    [problem] = errors_of(project.write({file: png(solid(9, *size), 2)}).build)
    assert problem.fix.startswith(advice)


@pytest.mark.parametrize(
    ("name", "options", "advice"),
    [
        ("STBAR", "", ["set `size: [320, 32]` to match"]),
        ("M_DOOM", "", ["set `size: [9, 6]` to fit the "]),
        ("M_DOOM", "offset: [0, 0]", []),
        ("M_DOOM", "size: [90, 60]", []),
        ("TITLEPIC", "", []),
        ("MYPIC", "", []),
    ],
)
def test_a_graphic_that_a_port_would_crop_is_told_its_size(project, name, options, advice):
    sizes = {"STBAR": (32, 320), "M_DOOM": (6, 12), "TITLEPIC": (200, 320)}
    game = [(x, wads.picture(np.ones(size, int))) for x, size in sizes.items()]
    wads.write_wad(project.iwad, [("MAP01", b""), ("PLAYPAL", PALETTE), *game], b"IWAD")
    source = f"{{graphics: {{{name}: {{file: a.png, {options}}}}}}}"
    recipe = f"{{target: boom, iwad: '{project.iwad}', sources: [{source}]}}"
    project.write({"a.png": png(solid(9, 720, 477), 2), "wadpipe.yaml": recipe})
    project.build()
    found = project.result.diagnostics
    assert [x.fix[:30] for x in found if x.rule == "large-graphic"] == advice


def test_a_finished_title_of_the_wrong_size_is_told_the_same(tmp_path, freedoom2):
    lump, _ = made(png(solid(9, 640, 400), 2), "graphic", BOOM)
    found = wadpipe.check(wads.write_wad(tmp_path / "a.wad", [("TITLEPIC", lump)]), iwad=freedoom2)
    assert [x.fix[:17] for x in found if x.rule == "tall-picture"] == ["make it 320 x 200"]
