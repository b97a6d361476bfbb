import contextlib
import os
import re
import struct
import subprocess

import numpy as np
import pytest
import yaml
from PIL import Image

import wadpipe
from support import cli, judges
from support.audio import wav8
from support.engine import FIRE, IDLE, chocolate
from support.pngs import png
from support.wads import (
    between,
    flat,
    picture,
    ranged,
    read_picture,
    read_textures,
    read_wad,
    room,
    solid,
    texture_lumps,
    wad_bytes,
    write_wad,
)
from wadpipe import Picture, WadpipeError
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.formats.picture.png import with_offset
from wadpipe.pipeline.extract import job as extracting

TABLES = ("TEXTURE1", "TEXTURE2", "PNAMES")
MIDI = bytes.fromhex(
    "4d546864 00000006 0000 0001 0060 4d54726b 0000000c 00903c40 60803c00 00ff2f00"
)
MUS = b"MUS\x1a" + struct.pack("<7H", 7, 18, 1, 0, 1, 0, 0) + bytes.fromhex("90bc4010 003c 60")


def is_marker(name):
    return re.fullmatch(r"(SS?|FF?|PP?|C|[FP]\d)_(START|END)", name)


def content(lumps):
    return [(name, data) for name, data in lumps if not is_marker(name)]


def sound(samples, rate=11025):
    return struct.pack("<HHI", 3, rate, len(samples)) + samples


class Trip:
    """A WAD, extracted and built again."""

    def __init__(self, tmp_path, lumps, iwad=None, magic=b"PWAD"):
        self.folder = tmp_path / "out"
        done = wadpipe.extract(write_wad(tmp_path / "in.wad", lumps, magic), self.folder, iwad=iwad)
        found = [
            x.relative_to(self.folder).as_posix() for x in self.folder.rglob("*") if x.is_file()
        ]
        assert sorted(done.files) == sorted(found)
        self.files = set(found) - {"wadpipe.yaml"}
        self.rules = [each.rule for each in done.diagnostics]
        self.recipe = yaml.safe_load(done.recipe.read_text("utf-8"))
        built = wadpipe.build(self.folder)
        assert not {"unused-option", "guessed-offset"} & {x.rule for x in built.diagnostics}
        self.lumps = read_wad(self.folder / "build/in.wad")


@pytest.fixture(
    scope="module",
    params=[pytest.param("freedoom1.wad", marks=pytest.mark.slow_under_wine), "freedoom2.wad"],
)
def game(request, tmp_path_factory):
    original, folder = judges.iwad(request.param), tmp_path_factory.mktemp("game")
    done = cli.wadpipe("extract", original, "-o", folder)
    assert done.stderr == ""
    cli.wadpipe("build", folder, "--no-cache")
    return original, folder, folder / "build" / request.param


def test_freedoom_comes_back_the_same(game):
    original, _, rebuilt = game
    before, after = read_wad(original), read_wad(rebuilt)
    assert list(read_textures(after).items()) == list(read_textures(before).items())
    old, new = ([x for x in content(side) if x[0] not in TABLES] for side in (before, after))
    old, new = (sorted(side, key=lambda lump: lump[0]) for side in (old, new))
    assert [name for name, _ in new] == [name for name, _ in old]
    for (name, data), (_, again) in zip(old, new, strict=True):
        if data != again:
            (rows, offset), (new_rows, new_offset) = read_picture(data), read_picture(again)
            assert (rows.tolist(), offset) == (new_rows.tolist(), new_offset), name
    for x in "SPF":
        ranges = (content(between(side, f"{x}_START", f"{x}_END")) for side in (before, after))
        assert len({tuple(name for name, _ in each) for each in ranges}) == 1
    cli.wadpipe("diff", original, rebuilt)


def test_freedoom_becomes_editable_files(game):
    _, folder, _ = game
    for kind in "sprites", "patches", "flats", "graphics":
        assert {path.suffix for path in (folder / kind).iterdir()} == {".png"}
    assert {path.suffix for path in (folder / "music").iterdir()} == {".mid"}
    assert (folder / "sounds/dspistol.wav").read_bytes().startswith(b"RIFF")
    assert "STARTAN3" in (folder / "textures/texture1.txt").read_text()
    title = Image.open(folder / "graphics/titlepic.png")
    assert (title.mode, title.size, "transparency" in title.info) == ("P", (320, 200), False)


def test_chocolate_doom_draws_the_same_frames(game):
    original, _, rebuilt = game
    tics = IDLE * 10 + bytes([40, 0, 2, 0]) * 20 + FIRE * 10
    first, second = (chocolate(iwad=wad, tics=tics, frames=30) for wad in (original, rebuilt))
    assert first.ok and second.ok
    assert not np.array_equal(first.frames[0], first.frames[-1])
    assert np.array_equal(first.frames, second.frames)


def deutex(*args, cwd):
    command = [judges.program("deutex"), *map(str, args)]
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def test_deutex_and_wadpipe_read_each_other(tmp_path, freedoom2):
    (tmp_path / "doom2.wad").write_bytes(freedoom2.read_bytes())
    for name in "tree", "again":
        (tmp_path / name).mkdir()
    deutex("-doom2", "..", "-xtract", "../doom2.wad", cwd=tmp_path / "tree")
    deutex("-doom2", "..", "-iwad", "-build", "wadinfo.txt", "../theirs.wad", cwd=tmp_path / "tree")
    cli.wadpipe("build", tmp_path / "tree", "--type", "iwad", "-o", tmp_path / "ours.wad")
    ours, theirs = read_wad(tmp_path / "ours.wad"), read_wad(tmp_path / "theirs.wad")
    assert read_textures(ours) == read_textures(theirs)
    ours, theirs = ({k: v for k, v in content(x) if k not in TABLES} for x in (ours, theirs))
    assert ours.keys() == theirs.keys()
    colours = np.vstack([np.frombuffer(ours["PLAYPAL"][:768], np.uint8).reshape(-1, 3), [-1] * 3])
    for name in (name for name in ours if ours[name] != theirs[name]):
        # DeuTex folds the indices that share a colour, and wadpipe keeps them.
        if len(ours[name]) == 4096 and (tmp_path / f"tree/flats/{name.lower()}.png").exists():
            assert (colours[list(ours[name])] == colours[list(theirs[name])]).all(), name
        else:
            (rows, offset), (other, other_offset) = (read_picture(x[name]) for x in (ours, theirs))
            assert offset == other_offset and (colours[rows] == colours[other]).all(), name

    deutex("-doom2", "..", "-xtract", "../ours.wad", cwd=tmp_path / "again")
    # A lump that shares its neighbour's bytes gets a `*` in place of a file.
    repeats = re.findall(r"(?m)^(\S+).*\*$", (tmp_path / "again/wadinfo.txt").read_text().lower())
    for kind in "sprites", "patches", "flats", "graphics", "sounds", "musics", "levels":
        for path in (tmp_path / "tree" / kind).iterdir():
            if path.stem.replace("^", "\\") not in repeats:
                assert (tmp_path / "again" / kind / path.name).read_bytes() == path.read_bytes()


def test_a_plain_mod_gets_a_plain_recipe(tmp_path):
    lumps = [*room(), ("DSPISTOL", sound(bytes(17) + bytes(range(40)) + bytes(17)))]
    trip = Trip(tmp_path, lumps + ranged("SS", [("BAR1A0", solid(247, 8, 8, 4, -3))]))
    assert trip.files == {"maps/map01.wad", "sounds/dspistol.wav", "sprites/bar1a0.png"}
    assert trip.recipe["sources"] == [{"folder": ".", "nodes": "never"}]
    assert (trip.recipe["target"], trip.rules) == ("vanilla", [])
    assert trip.lumps == read_wad(tmp_path / "in.wad")


ALL_COLOURS = np.arange(-16, 256).reshape(17, 16)
UNSPLIT = Picture(2, 200, 0, 0, bytes(range(200)) * 2, b"\1" * 400).encode(split=False)
SHARED = struct.pack("<4h600i", 600, 128, 0, 0, *[2408] * 600) + solid(4, 1)[12:]
PNG = png([[1, 2]], 0)


@pytest.mark.parametrize(
    ("lumps", "files"),
    [
        ([("COMPLVL", b"boom\r\n"), ("DSDAPREF", b"")], "lumps/complvl.txt lumps/dsdapref.lmp"),
        ([("DEHACKED", b"Patch File for DeHackEd v3.0\n")], "lumps/dehacked.deh"),
        (ranged("FF", [("TEXT", b"abc\n" * 1024)]), "flats/text.png"),
        (ranged("FF", [("LONG", bytes(4160)), ("NONE", b"")]), "flats/long.lmp flats/none.lmp"),
        ([("ALL", picture(ALL_COLOURS[1:]))], "graphics/all.png"),
        ([("ALL", picture(ALL_COLOURS))], "graphics/all.lmp"),
        ([("CUT", solid(1, 4, 4)[:-1])], "graphics/cut.lmp"),
        ([("TAIL", solid(1, 4, 4) + b"a secret")], "graphics/tail.lmp"),
        (ranged("PP", [("SKY", UNSPLIT), ("WIDE", SHARED)]), "patches/sky.png patches/wide.lmp"),
        (
            ranged("SS", [("BAR1A0", PNG), ("BAR1B0", PNG[:-5])]),
            "sprites/bar1a0.png sprites/bar1b0.lmp",
        ),
        (
            [("TITLEPIC", PNG), ("TITLEPIC", solid(3))],
            "graphics/titlepic(1).lmp graphics/titlepic.png",
        ),
        ([("DSBARE", sound(bytes(range(99)), 44100))], "sounds/dsbare.wav"),
        ([("DSTINY", sound(b"\x80"))], "sounds/dstiny.wav"),
        ([("DSMORE", sound(bytes(60)) + b"x")], "sounds/dsmore.lmp"),
        ([("DSDUMMY", b"\3\0\0\0")], "sounds/dsdummy.lmp"),
        ([("DSSLOW", sound(bytes(60), 0))], "sounds/dsslow.lmp"),
        ([("DPA", b"\0\0\2\0\5\6"), ("DPB", bytes(4))], "sounds/dpa.txt sounds/dpb.lmp"),
        ([("D_A", MIDI), ("D_B", MUS), ("D_C", b"?")], "music/d_a.mid music/d_b.mus music/d_c.lmp"),
        ([("MAP01", MIDI)], "lumps/map01.mid"),
        (
            [("PLAYPAL", b"short"), ("M_A", solid(1))],
            "lumps/playpal.lmp graphics/m_a.png palette.lmp",
        ),
        (ranged("C", [("WATERMAP", bytes(8704))]), "colormaps/watermap.lmp"),
        (
            ranged("DS", [("B", solid(1)), ("DSA", sound(bytes(99))), ("A", b"a")]),
            "lumps/ds/b.lmp lumps/ds/dsa.lmp lumps/ds/a.lmp",
        ),
        (ranged("HI", [("B", PNG), ("A", b"a")]), "lumps/hi/b.png lumps/hi/a.lmp"),
        ([*room(), *room(walls="BRICK1")], "maps/map01(1).wad maps/map01.wad"),
        (room("INTRO", NODES=b"", SEGS=b"", SSECTORS=b""), "maps/intro.wad"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_odd_lumps_come_back_byte_for_byte(tmp_path, lumps, files):
    trip = Trip(tmp_path, lumps)
    assert trip.files == set(files.split())
    assert content(trip.lumps) == content(lumps)
    assert trip.rules == []


def test_order_and_duplicates_survive_in_every_kind(tmp_path):
    names = ["B1", "B2", "B3", "A", "C2", "C1", "C3", "A", "B"]

    def several(prefix, make, suffix=""):
        return [(prefix + name + suffix, make(at)) for at, name in enumerate(names)]

    lumps = several("L", lambda at: bytes([at])) + several("DS", lambda at: sound(bytes([at]) * 60))
    lumps += several("G", lambda at: solid(at, 2, 2))
    lumps += ranged("SS", several("ZZZZ", lambda at: solid(at, 2, 2)))
    lumps += ranged("PP", several("P", lambda at: solid(at, 2, 2))) + ranged(
        "FF", several("F", flat)
    )
    assert content(Trip(tmp_path, lumps).lumps) == content(lumps)


def test_the_last_of_a_name_still_wins_across_kinds(tmp_path):
    lumps = [("M_DOOM", solid(1)), ("M_DOOM", b"not a picture")]
    assert Trip(tmp_path, lumps).lumps == lumps


def test_heretics_font_stays_between_its_markers(tmp_path):
    font = [("FONTA_S", b""), ("FONTA02", solid(1)), ("FONTA01", b"?"), ("FONTA03", solid(2))]
    font += [("FONTA_E", b"")]
    trip = Trip(tmp_path, [("ZZ", solid(3)), *font, ("TINTTAB", bytes(65536)), ("AA", solid(4))])
    start = trip.lumps.index(font[0])
    assert trip.lumps[start : start + len(font)] == font
    assert "graphics/fonta02.png" in trip.files


def test_any_name_is_safe_and_comes_back(tmp_path):
    names = [
        "VILE\\1",
        "VILE[1",
        "CON",
        "AUX",
        "COM1",
        "NUL.X",
        "../../X",
        "..\\..\\X",
        "/TMP/X",
        "..",
    ]
    names += ["C:X", "A*", "A?", "A_", "A.", ".A", "README", "NO", "010", "#X", "A'B", "A^B", "A B"]
    names += ["\x1b[2J", "\xe9", "", "~", "%41", "-", "LAST"]
    lumps = [(name, b"data %d" % at) for at, name in enumerate(names)]
    place = tmp_path / "a/b/c"
    trip = Trip(
        place, lumps + ranged("FF", [(name, flat(at)) for at, name in enumerate(names[::-1])])
    )
    assert trip.lumps[: len(names)] == read_wad(place / "in.wad")[: len(names)]
    assert content(trip.lumps) == content(read_wad(place / "in.wad"))
    assert {x for x in tmp_path.rglob("*") if x.is_file() and trip.folder not in x.parents} == {
        place / "in.wad"
    }
    assert "lumps/vile^1.lmp" in trip.files
    for file in trip.files:
        assert re.fullmatch(r"(\w+/)?[-\w^()\[\]+]+\.\w{3}", file, re.ASCII)
        assert not re.search(r"/(con|aux|nul|com1)\.", file)


def test_a_palette_with_cyan_in_it_gets_no_new_holes(tmp_path):
    palette = DOOM_PALETTE[:762] + bytes.fromhex("002f2f 00ffff")
    lumps = [("PLAYPAL", palette * 14), ("A", picture([[254, 255]])), ("B", picture([[-1, 255]]))]
    assert Trip(tmp_path, lumps).lumps == lumps


TALL = Picture(1, 600, 0, 0, bytes(600), b"\1" * 600).encode()


@pytest.mark.parametrize(
    ("lumps", "target", "allow"),
    [
        (room(), "vanilla", None),
        (room(THINGS=b""), "vanilla", ["missing-start"]),
        (ranged("PP", [("TALL", TALL)]), "limit-removing", None),
        ([("ANIMATED", b"\xff" * 23)], "boom", None),
        (room(SECTORS=dict(room())["SECTORS"][:22] + b"\0\2\0\0"), "boom", None),
        ([("TITLEPIC", PNG)], "zdoom", None),
        ([("DECORATE", b""), ("M_A", solid(1)), ("DSA", sound(bytes(60)))], "zdoom", None),
    ],
    ids=range(7),
)
def test_the_recipe_states_the_lowest_target_and_allows_old_faults(tmp_path, lumps, target, allow):
    trip = Trip(tmp_path, lumps)
    assert (trip.recipe["target"], trip.recipe.get("allow")) == (target, allow)
    assert sorted(content(trip.lumps)) == sorted(content(lumps))


WAV = wav8(bytes(range(100)))
MP3 = (b"\xff\xfb\x90\x00" + bytes(413)) * 8


@pytest.mark.parametrize(
    ("lumps", "target", "file"),
    [
        (ranged("SS", [("NEWWA0", PNG)]), "zdoom", "sprites/newwa0.png"),
        (ranged("PP", [("NEW", PNG)]), "zdoom", "patches/new.png"),
        ([("NEW", PNG)], "zdoom", "graphics/new.png"),
        ([("SNDINFO", b"a/b NEW"), ("NEW", WAV)], "zdoom", "sounds/new.wav"),
        ([("NEW", WAV)], "limit-removing", "sounds/new.wav"),
        ([("D_NEW", WAV)], "limit-removing", "music/d_new.wav"),
        ([("D_NEW", MP3)], "limit-removing", "music/d_new.mp3"),
        ([("D_NEW", MIDI + bytes(2**17))], "limit-removing", "music/d_new.mid"),
        ([("NEW", b"IMPM" + bytes(400))], "limit-removing", "music/new.it"),
        ([("NEW", b"Extended Module: " + bytes(400))], "limit-removing", "music/new.xm"),
        ([("D_NEW", bytes(44) + b"SCRM")], "limit-removing", "music/d_new.s3m"),
        ([("D_NEW", bytes(1080) + b"M.K.")], "limit-removing", "music/d_new.mod"),
    ],
    ids=range(12),
)
def test_a_ports_file_is_known_under_a_name_that_the_game_lacks(tmp_path, lumps, target, file):
    trip = Trip(tmp_path, lumps)
    assert (trip.recipe["target"], trip.lumps) == (target, lumps)
    assert file in trip.files


def test_an_offset_given_to_a_stored_png_reaches_the_wad(tmp_path, freedoom2):
    header = dict(read_wad(freedoom2))["STFST01"]
    width, height, left, _ = struct.unpack_from("<4h", header)
    lumps = [("NEW", PNG), ("STFST01", png([[1] * width] * height, 0))]
    trip = Trip(tmp_path, lumps, freedoom2)
    assert left and trip.lumps == lumps
    (trip.folder / "graphics/new.png").write_bytes(moved := with_offset(PNG, 3, 4))
    wadpipe.build(trip.folder)
    assert read_wad(trip.folder / "build/in.wad")[0] == ("NEW", moved)


@pytest.fixture
def walls(freedoom2):
    textures = read_textures(read_wad(freedoom2)) | {"NEW": (64, 128, [("NEWP", 0, 0)])}
    return texture_lumps(textures) + ranged("PP", [("NEWP", solid(9))])


def test_a_mods_textures_become_text_over_the_iwad(tmp_path, walls, freedoom2):
    trip = Trip(tmp_path, walls, freedoom2)
    assert trip.files == {"textures/texture1.txt", "patches/newp.png"}
    assert trip.recipe["iwad"].endswith("freedoom2.wad")
    assert list(read_textures(trip.lumps).items()) == list(read_textures(walls).items())


def test_a_table_that_a_rebuild_adds_is_announced(tmp_path, freedoom2):
    table = bytearray(dict(read_wad(freedoom2))["TEXTURE1"])
    table[table.index(b"ZZWOLF1\0") + 12] = 32  # its width
    trip = Trip(tmp_path, [("TEXTURE1", bytes(table))], freedoom2)
    assert trip.rules == ["rebuild-differs"]
    assert [name for name, _ in trip.lumps] == ["TEXTURE1", "PNAMES"]


def test_without_an_iwad_they_stay_lumps(tmp_path, walls):
    trip = Trip(tmp_path, walls)
    assert (trip.lumps, trip.rules) == (walls, ["raw-textures"])


def test_a_table_that_drops_the_iwads_textures_is_not_filled_up(tmp_path, freedoom2):
    lumps = texture_lumps({"AASHITTY": (64, 64, [("WALL00_1", 0, 0)])})
    assert Trip(tmp_path, lumps, freedoom2).lumps == lumps


def test_nothing_is_borrowed_from_the_iwad(tmp_path, freedoom2):
    lumps = ranged("FF", [("NUKAGE2", flat(1))])
    trip = Trip(tmp_path, lumps, freedoom2)
    assert (content(trip.lumps), trip.rules) == (content(lumps), ["iwad-left-out"])


@pytest.mark.parametrize("with_iwad", [False, True])
@pytest.mark.slow_under_wine
def test_a_complete_sprite_set_stays_complete(tmp_path, freedoom2, with_iwad):
    lumps = ranged("S", between(read_wad(freedoom2), "S_START", "S_END"))
    trip = Trip(tmp_path, lumps, freedoom2 if with_iwad else None)
    assert [name for name, _ in trip.lumps] == [name for name, _ in lumps]


def test_what_cannot_come_back_is_said(tmp_path):
    wad = write_wad(tmp_path / "a.wad", [("TEXTURE1", b"?"), ("PNAMES", b"?"), ("P_START", b"!")])
    done = wadpipe.extract(wad, tmp_path / "out")
    assert {"rebuild-fails", "rebuild-differs"} <= {each.rule for each in done.diagnostics}
    assert (tmp_path / "out/lumps/texture1.lmp").read_bytes() == b"?"


def test_a_folder_that_holds_files_is_not_touched(tmp_path):
    wad = write_wad(tmp_path / "lumps/a.wad", [("A", b"a")])
    assert "not empty" in cli.wadpipe("extract", wad, "-o", tmp_path, status=1).stderr
    assert "not a folder" in cli.wadpipe("extract", wad, "-o", wad, status=1).stderr
    assert "cannot-write" in cli.wadpipe("extract", wad, "-o", wad / "x", status=1).stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [wad]


@pytest.mark.parametrize("data", [b"", b"PWAD\5\0\0\0\0\0\0\0", wad_bytes([])])
def test_a_bad_wad_leaves_nothing_behind(tmp_path, data):
    (tmp_path / "bad.wad").write_bytes(data)
    done = cli.wadpipe("extract", "bad.wad", "-o", "out", cwd=tmp_path, status=1)
    assert "bad.wad" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch):
    wad, save = write_wad(tmp_path / "a.wad", [("A", solid(1)), ("B", b"b")]), extracting._save

    def fill_up(folder, path, data):
        if path == "lumps/b.lmp":
            raise OSError(28, os.strerror(28))
        save(folder, path, data)

    monkeypatch.setattr(extracting, "_save", fill_up)
    with pytest.raises(WadpipeError, match="cannot-write"):
        wadpipe.extract(wad, tmp_path / "out")
    assert os.listdir(tmp_path) == ["a.wad"]


def test_a_damaged_wad_is_refused_or_builds_unless_warned(tmp_path):
    lumps = [*room(), ("DSA", sound(bytes(60))), ("D_A", MUS), ("D_B", MIDI), ("M_A", PNG)]
    lumps += texture_lumps({"T": (4, 4, [("P", 0, 0)])}) + ranged("PP", [("P", solid(1, 4, 4))])
    lumps += ranged("SS", [("TROOA2A8", solid(2, 2, 2))])
    random = np.random.default_rng(4)
    for turn in range(80):
        data = bytearray(wad_bytes(lumps, b"IWAD" if turn % 4 == 0 else b"PWAD"))
        for at in random.integers(12, len(data), 4):
            data[at] = random.choice([0, 1, 65, 92, 255])
        (wad := tmp_path / f"{turn}.wad").write_bytes(data)
        done = None
        with contextlib.suppress(WadpipeError):
            done = wadpipe.extract(wad, tmp_path / str(turn))
        if done and "rebuild-fails" not in [each.rule for each in done.diagnostics]:
            assert wadpipe.build(done.recipe, cache=False).lumps
