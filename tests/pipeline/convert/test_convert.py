import os
import struct

import numpy as np
import pytest
from PIL import Image

from support import engine, judges, wolf
from support.audio import damaged, midi_file, read_mus, wav8
from support.cli import wadpipe
from support.wads import picture, read_picture, read_wad, room, wad_bytes, write_wad
from wadpipe import convert_file
from wadpipe.convert.image.export_image import rows_png
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.model.diagnostic import WadpipeError

NOISE = np.random.default_rng(1).integers(0, 256, 4096, np.uint8).tobytes()
SONG = midi_file("00 903c40 46 3c00")
IMAGE = rows_png(NOISE, 64, DOOM_PALETTE)
NO_NODES = dict.fromkeys(("SEGS", "SSECTORS", "NODES", "REJECT", "BLOCKMAP"), b"")


@pytest.fixture(scope="module")
def lumps(freedoom2):
    return dict(read_wad(freedoom2))


@pytest.fixture
def chain(tmp_path):
    """Convert `data` from each file name to the next, and give the last file's bytes."""

    def run(data, first, *names, **options):
        (tmp_path / first).write_bytes(data)
        for source, output in zip((first, *names), names, strict=False):
            run.made = convert_file(tmp_path / source, tmp_path / output, **options)
        return (tmp_path / names[-1]).read_bytes()

    return run


def failure(chain, *args, **options):
    with pytest.raises(WadpipeError) as caught:
        chain(*args, **options)
    return [each for each in caught.value.diagnostics if each.level == "error"]


def test_a_picture_keeps_its_indices_holes_and_offsets(chain, lumps):
    rows, offsets = read_picture(chain(lumps["TROOA1"], "a.lmp", "b.PNG", "c.lmp"))
    assert (rows == read_picture(lumps["TROOA1"])[0]).all()
    assert offsets == read_picture(lumps["TROOA1"])[1] != (0, 0)


@pytest.mark.parametrize("start", [b"", b"\xff\xfb\x90\x00", picture([[1]])])
def test_a_flat_is_known_by_its_size_whatever_it_starts_like(chain, tmp_path, start):
    flat = start + NOISE[len(start) :]
    assert chain(chain(flat, "a.lmp", "b.png"), "b.png", "c.lmp", format="flat") == flat
    assert Image.open(tmp_path / "b.png").size == (64, 64)


def test_a_picture_as_large_as_a_flat_is_a_picture_unless_told(chain, tmp_path):
    lump = picture(np.full((64, 56), 4))
    assert len(lump) == 4096
    chain(lump, "a.lmp", "b.png")
    chain(lump, "a.lmp", "c.png", format="flat")
    assert [Image.open(tmp_path / name).size for name in ("b.png", "c.png")] == [(56, 64), (64, 64)]


@pytest.mark.parametrize("size", [(32, 32), (64, 65), (64, 128), (128, 128), (320, 200)])
def test_bare_rows_get_the_width_that_their_size_implies(chain, tmp_path, size):
    rows = (b"\xff\xfb\x90\x00" + NOISE * 16)[: size[0] * size[1]]  # starts as an MP3 does
    assert chain(rows, "a.lmp", "b.png", "c.lmp", format="flat", allow=["flat-size"]) == rows
    assert Image.open(tmp_path / "b.png").size == size


def test_a_picture_that_cannot_keep_its_indices_says_so(chain):
    rows = np.arange(-16, 256).reshape(17, 16)
    chain(picture(rows), "a.lmp", "b.png")
    assert [each.rule for each in chain.made.diagnostics] == ["indices-dropped"]
    chain(picture(rows[:-1]), "a.lmp", "b.png")
    assert chain.made.diagnostics == []


def test_an_image_becomes_swatches_when_asked(chain):
    swatches = chain(DOOM_PALETTE, "a.pal", "b.png")
    assert chain(IMAGE, "a.png", "b.png", format="playpal") == swatches
    assert chain(IMAGE, "a.png", "playpal.png") == swatches


def test_sounds_go_both_ways(chain, lumps):
    assert chain(wav8(NOISE), "a.wav", "DSNEW", "c.wav") == wav8(NOISE)
    assert chain(lumps["DSPISTOL"], "a.lmp", "b.wav").startswith(b"RIFF")
    assert chain(lumps["DPPISTOL"], "a.lmp", "b.txt", "c.lmp") == lumps["DPPISTOL"]


def test_songs_go_both_ways(chain):
    events, length = read_mus(chain(SONG, "a.mid", "b.mus", "c.midi", "d.lmp"))
    assert (events[-2:], length) == ([(0, 0, 1, 60, 64), (70, 0, 0, 60)], 70)
    assert chain(SONG, "D_RUNNIN.lmp", "b.mid") == SONG


def test_a_song_too_large_for_mus_is_not_written_as_one(chain):
    data = midi_file("00 903c40" + "01 3c41 01 3c00 01 3c42 01 3c00" * 5000)
    assert [each.rule for each in failure(chain, data, "a.mid", "b.mus")] == ["song-too-large"]


@pytest.mark.parametrize(
    ("name", "form", "start"),
    [
        ("b.pal", None, b"\0\0\0\x1f\x17\x0b"),
        ("b.pal", "jasc", b"JASC-PAL\r\n0100\r\n256\r\n0 0 0\r\n31 23 11\r\n"),
        ("b.gpl", None, b"GIMP Palette\n"),
        ("b.png", None, b"\x89PNG"),
    ],
)
def test_a_playpal_goes_to_each_palette_file_and_back(chain, lumps, name, form, start):
    data = chain(lumps["PLAYPAL"], "a.lmp", name, format=form)
    assert data.startswith(start)
    assert [each.rule for each in chain.made.diagnostics] == ["tints-dropped"]
    playpal = chain(data, name, "PLAYPAL.lmp")
    assert (len(playpal), playpal[:768]) == (14 * 768, lumps["PLAYPAL"][:768])
    assert chain(playpal, "a.lmp", name, format=form) == data
    assert chain.made.diagnostics == []


def test_a_colormap_goes_to_an_image_and_back(chain, lumps):
    assert chain(lumps["COLORMAP"], "a.lmp", "b.png", "colormap.lmp") == lumps["COLORMAP"]


def test_chocolate_doom_draws_with_a_generated_palette_and_colormap(chain, lumps, tmp_path):
    colours = np.frombuffer(lumps["PLAYPAL"], np.uint8, 768).reshape(256, 3)[:, ::-1]
    playpal = chain(colours.tobytes(), "a.pal", "b.lmp")
    colormap = chain(chain(playpal, "b.lmp", "c.png"), "c.png", "d.lmp", format="colormap")
    sectors = dict(room())["SECTORS"]
    dim = room(SECTORS=sectors[:20] + struct.pack("<3h", 144, 0, 0))
    ours = write_wad(tmp_path / "a.wad", [*dim, ("PLAYPAL", playpal), ("COLORMAP", colormap)])
    plain = write_wad(tmp_path / "b.wad", dim)
    swapped, normal = (engine.chocolate("-file", wad, frames=1).frame for wad in (ours, plain))
    assert np.abs(swapped[..., ::-1].astype(int) - normal).mean() < 1
    assert np.abs(swapped.astype(int) - normal).mean() > 3


def test_endoom_becomes_an_image(chain, lumps, tmp_path):
    chain(lumps["ENDOOM"], "a.bin", "b.png")
    assert Image.open(tmp_path / "b.png").size == (720, 400)


def test_every_map_is_converted_and_other_lumps_stay_put(chain, tmp_path):
    others = [("A", b"1"), ("A", b"2"), ("lower", b"")]
    before = [others[0], *room(), others[1], *room("MAP02", things=[(99, 99, 0, 3001)]), others[2]]
    text = chain(wad_bytes(before, b"IWAD"), "a.wad", "b.wad", format="udmf")
    names = " ".join(name for name, _ in read_wad(tmp_path / "b.wad"))
    assert names == "A MAP01 TEXTMAP ENDMAP A MAP02 TEXTMAP ENDMAP LOWER"
    binary = chain(text, "b.wad", "c.wad", format="doom")
    assert binary.startswith(b"IWAD")
    assert b"lower" in binary
    after = read_wad(tmp_path / "c.wad")
    for (name, old), (_, new) in zip(before, after, strict=True):
        assert old == new or name in NO_NODES


def test_missing_nodes_are_built_and_the_map_plays(tmp_path):
    write_wad(tmp_path / "a.wad", [*room(**NO_NODES), *room("MAP02")])
    done = wadpipe("convert", "a.wad", "-o", "new/b.wad", cwd=tmp_path)
    assert "2 maps, 1 unchanged" in done.stdout
    run = engine.chocolate("-file", tmp_path / "new/b.wad")
    assert run.ok, run.output
    wadpipe("convert", "a.wad", "-o", "c.wad", "--nodes", "never", cwd=tmp_path)
    assert read_wad(tmp_path / "c.wad") == read_wad(tmp_path / "a.wad")


def test_zdbsp_builds_nodes_when_asked(chain, tmp_path):
    judges.program("zdbsp")
    chain(wad_bytes(room(**NO_NODES)), "a.wad", "b.wad", nodes="zdbsp")
    assert len(dict(read_wad(tmp_path / "b.wad"))["SEGS"]) == 4 * 12


def test_a_map_too_large_for_vanilla_is_built_for_ports_with_a_warning(chain):
    corners = struct.pack("<8h", -12000, -12000, -12000, 12000, 12000, 12000, 12000, -12000)
    chain(wad_bytes(room(VERTEXES=corners, **NO_NODES)), "a.wad", "b.wad")
    (note,) = chain.made.diagnostics
    assert (note.rule, note.level) == ("map-needs-port", "warning")
    assert "limit-removing" in note.why


def test_a_lossy_map_is_an_error_until_allowed(chain, tmp_path):
    chain(wad_bytes(room()), "a.wad", "b.wad", format="udmf")
    text = dict(read_wad(tmp_path / "b.wad"))["TEXTMAP"] + b"thing { x=9.5; y=9.0; type=2035; }"
    maps = [
        (name, data)
        for slot in ("MAP01", "MAP02")
        for name, data in [(slot, b""), ("TEXTMAP", text), ("ENDMAP", b"")]
    ]
    write_wad(tmp_path / "b.wad", maps)
    (tmp_path / "c.wad").write_bytes(b"PWAD old")
    command = ("convert", "b.wad", "-o", "c.wad", "--format", "doom")
    said = wadpipe(*command, cwd=tmp_path, status=1).stderr
    assert said.count("error[lossy-map]") == said.count("--allow lossy-map") == 2
    assert (tmp_path / "c.wad").read_bytes() == b"PWAD old"
    assert "warning[lossy-map]" in wadpipe(*command, "--allow", "lossy-map", cwd=tmp_path).stderr
    assert len(dict(read_wad(tmp_path / "c.wad"))["THINGS"]) == 20


def test_one_broken_map_stops_the_whole_wad(chain, tmp_path):
    broken = [("MAP02", b""), ("TEXTMAP", b"thing {"), ("ENDMAP", b"")]
    (fault,) = failure(
        chain, wad_bytes([*room(**NO_NODES), *broken]), "a.wad", "b.wad", format="doom"
    )
    assert "MAP02" in fault.what
    assert not (tmp_path / "b.wad").exists()


@pytest.mark.parametrize("options", [{}, {"format": "udmf"}, {"nodes": "always"}])
def test_a_broken_map_is_refused_even_if_it_needs_no_work(chain, options):
    text = [("MAP02", b""), ("TEXTMAP", b"\nthing {"), ("ENDMAP", b"")]
    data = wad_bytes([*room(VERTEXES=bytes(12)), *text])
    faults = [each.what for each in failure(chain, data, "a.wad", "b.wad", **options)]
    assert faults[0].startswith("MAP01: linedef 3 starts at vertex 3")
    assert "MAP02: line 2, column 8" in faults[-1]
    assert chain(data, "a.wad", "b.wad", nodes="never") == data


def test_a_blockmap_that_no_target_holds_is_one_warning(chain):
    corners = struct.pack("<8h", -30000, -30000, -30000, 30000, 30000, 30000, 30000, -30000)
    chain(wad_bytes(room(VERTEXES=corners, **NO_NODES)), "a.wad", "b.wad")
    assert [(x.rule, "boom" in x.why) for x in chain.made.diagnostics] == [("map-needs-port", True)]


def test_wolfenstein_levels_become_playable_maps(chain, tmp_path):
    level = wolf.level("##### #>..X #####")
    chain(wolf.scenario([level, level]), "levels.rsrc", "wolf.wad")
    assert engine.chocolate("-file", tmp_path / "wolf.wad", level=2).ok
    assert [name for name, _ in read_wad(tmp_path / "wolf.wad")][::11] == ["MAP01", "MAP02"]


@pytest.mark.parametrize(
    ("data", "source", "output", "options", "rule", "said"),
    [
        (b"", "a.png", "b.lmp", {}, "bad-file", "empty"),
        (b"hello", "a.png", "b.lmp", {}, "bad-file", "not a PNG"),
        (b"hello", "a.lmp", "b.png", {}, "cannot-convert", "--format"),
        (b"hello", "a.lmp", "b.wav", {}, "cannot-convert", "only a sound lump"),
        (b"\3\0\x11\x2b\x09\0\0\0ab", "a.lmp", "b.wav", {}, "bad-file", "9 samples"),
        (b"hello", "TEXTURE1.lmp", "b.txt", {}, "cannot-convert", "wadpipe extract"),
        (b"hello", "a.avif", "b.lmp", {}, "cannot-convert", "save it as PNG"),
        (IMAGE, "TROOA1.lmp", "b.png", {}, "cannot-convert", "PNG format already"),
        (b"BM", "a.bmp", "b.png", {}, "cannot-convert", "an image already"),
        (wav8(NOISE), "DSA.lmp", "b.wav", {}, "cannot-convert", "WAV format already"),
        (b"MUS\x1a", "a.mus", "D_A.lmp", {}, "cannot-convert", "MUS format already"),
        (IMAGE, "a.png", "ENDOOM.lmp", {}, "cannot-convert", "the lump ENDOOM"),
        (wav8(NOISE), "a.wav", "PLAYPAL", {}, "cannot-convert", "the lump PLAYPAL"),
        (b"hello", "a.lmp", "b.png", {"format": "endoom"}, "bad-file", "4,000"),
        (b"hello", "a.wad", "b.wad", {}, "bad-file", "PWAD"),
        (wav8(NOISE)[:500], "a.wav", "b.lmp", {}, "bad-file", "cut short"),
        (wav8(NOISE), "a.wav", "b.png", {}, "cannot-convert", ".lmp"),
        (wav8(NOISE), "a.wav", "b.wad", {}, "cannot-convert", "wadpipe build"),
        (wav8(NOISE), "a.wav", "b.lmp", {"format": "flat"}, "cannot-convert", "--format flat"),
        (wav8(NOISE), "a.wav", "b.lmp", {"nodes": "always"}, "cannot-convert", "--nodes"),
        (NOISE, "a.lmp", "b.jpg", {}, "cannot-convert", ".png"),
        (wad_bytes(room()), "a.wad", "b.png", {}, "cannot-convert", "extract"),
        (wad_bytes(room()), "a.wad", "b.wad", {"format": "flat"}, "cannot-convert", "udmf"),
        (wad_bytes([("A", b"")]), "a.wad", "b.wad", {}, "no-maps", "extract"),
        (b"PK\3\4", "a.pk3", "b.wad", {}, "cannot-convert", "wadpipe merge"),
    ],
    ids=range(25),
)
def test_errors_name_the_file_and_write_nothing(
    chain, tmp_path, data, source, output, options, rule, said
):
    (fault,) = failure(chain, data, source, output, **options)
    assert (fault.rule, fault.where) == (rule, str(tmp_path / source))
    assert said in str(fault)
    assert os.listdir(tmp_path) == [source]


def test_the_input_is_never_the_output(tmp_path):
    source = write_wad(tmp_path / "a.wad", room(**NO_NODES))
    before = source.read_bytes()
    os.link(source, tmp_path / "link.wad")
    for output in "a.wad", "link.wad", "absent/../a.wad":
        done = wadpipe("convert", "a.wad", "-o", output, cwd=tmp_path, status=1)
        assert "output-is-input" in done.stderr
    assert source.read_bytes() == before


def test_command_line_mistakes(tmp_path):
    assert "missing-file" in wadpipe("convert", "a.png", "-o", "b", cwd=tmp_path, status=1).stderr
    for flags in [], ["-o", "b", "--format", "gif"], ["-o", "b", "--allow", "bad-file"]:
        wadpipe("convert", "a.png", *flags, cwd=tmp_path, status=2)


def test_damaged_lumps_convert_or_fail_cleanly(chain, lumps):
    outputs = {"STFST01": "b.png", "DSITEMUP": "b.wav", "DPPISTOL": "b.txt", "PLAYPAL": "b.gpl"}
    for name, output in outputs.items():
        for data in damaged(lumps[name], 40):
            try:
                chain(data, "a.lmp", output)
            except WadpipeError as fault:
                assert fault.diagnostics[-1].level == "error"


@pytest.mark.parametrize("size", [(64, 64), (64, 65), (64, 128), (128, 128), (256, 256)])
def test_convert_knows_each_flat_that_ls_knows(chain, tmp_path, size):
    flat = (NOISE * 16)[: size[0] * size[1]]
    (tmp_path / "a.wad").write_bytes(wad_bytes([("F_START", b""), ("F", flat), ("F_END", b"")]))
    assert "{} x {}".format(*size) in wadpipe("ls", "a.wad", cwd=tmp_path).stdout
    chain(flat, "f.lmp", "f.png")
    with Image.open(tmp_path / "f.png") as image:
        assert (image.size, image.tobytes()) == (size, flat)


def test_advice_names_a_flag_or_says_that_it_needs_a_recipe(chain, tmp_path):
    Image.new("RGB", (10, 10)).save(tmp_path / "small.png")
    with pytest.raises(WadpipeError) as failure:
        convert_file(str(tmp_path / "small.png"), str(tmp_path / "f.lmp"), format="flat")
    assert failure.value.diagnostics[0].fix == (
        "pass --size 64,64, or make it 64 x 64, "
        "or set `target: zdoom` (in a recipe, with `wadpipe build`), "
        "or pass --allow flat-size"
    )


@pytest.mark.parametrize("keys", [{"nodes": "alwys"}, {"format": "gif"}])
def test_a_bad_argument_is_a_wadpipe_error(chain, tmp_path, freedoom2, keys):
    with pytest.raises(WadpipeError, match=next(iter(keys.values()))):
        convert_file(freedoom2, tmp_path / "out.wad", **keys)
    assert not (tmp_path / "out.wad").exists()
