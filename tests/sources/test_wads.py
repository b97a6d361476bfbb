"""WADs and archives as they are found."""

import io
import struct
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wadpipe
from support import wads
from support.projects import GAME, GAME_TEXTURES, errors_of, flat_png, names, noise, png, whole
from support.tiny_mod import sound

A, B = ("A", wads.flat(1)), ("B", wads.flat(2))
TEXT = ("CREDITS", b"me")


def marks(text, **lumps):
    known = {"a": A, "b": B, "t": TEXT} | lumps
    return [known.get(word, (word, b"")) for word in text.split()]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_the_container_is_the_one_the_engine_reads():
    data = b"PWAD" + bytes.fromhex("01000000 0e000000") + b"hi" + bytes.fromhex("0c000000 02000000")
    data += b"NAME\0\0\0\0"
    wad = wadpipe.Wad((wadpipe.Lump("NAME", b"hi"),))
    assert wad.encode() == data
    assert wadpipe.Wad.decode(data) == wad


@pytest.mark.parametrize(
    "layout",
    [
        "F_START a b F_END t",
        "FF_START a b FF_END t",
        "t FF_START a b F_END",
        "F_START a b FF_END t",
        "FF_START a FF_END t FF_START b FF_END",
        "F_START FF_START a FF_END b F_END t",
        "F_START FF_START a b F_END t",
        "FF_START a b FF_END F_END t",
        "F_START F1_START a F1_END F2_START b F2_END F_END t",
        "F1_START a F1_END t F2_START b F2_END",
        "t a b F_END",
        "ff_start a b ff_end t",
        "P_START F_START a b F_END P_END t",
        "F_START a b t",
        "P_START t F_START a b F_END",
    ],
)
def test_every_marker_style_gives_one_range(project, layout):
    assert project.merge(marks(layout)) == marks("t FF_START a b F_END")
    assert ("unclosed-range" in project.rules()) == (
        layout.upper().count("_END") < 1 or "P_START t" in layout
    )


def test_an_unclosed_range_ends_at_a_map(project):
    lumps = project.merge(
        [("P_START", b""), ("MINE", noise(1)), *wads.room("MAP02"), ("LOGO", noise(2))]
    )
    assert names(lumps)[11:] == ["LOGO", "PP_START", "MINE", "PP_END"]


def test_a_sound_in_a_made_up_range_is_a_sound_and_stays_there(project):
    shot = ("DSPISTOL", sound(bytes(range(200))))
    lumps = marks("DS_START t s DS_END", s=shot)
    assert project.merge(lumps) == lumps
    assert project.merge(lumps, only=["sounds"]) == marks("DS_START s DS_END", s=shot)


def test_loose_lumps_are_what_they_are_used_as(project):
    lumps = [*wads.room("MAP02", floor="A"), A, B, ("BAR1A0", noise(1)), ("P1", noise(9))]
    assert " ".join(names(project.merge(lumps))[11:]) == (
        "B SS_START BAR1A0 SS_END PP_START P1 PP_END FF_START A F_END"
    )


def test_a_directory_first_and_junk_in_names_are_fine(project):
    data = b"PWAD" + struct.pack("<4i", 1, 12, 28, 2) + b"hi\0junk!" + b"me"
    assert project.merge(data) == [("HI", b"me")]


def test_tiny_repeated_and_unmodelled_lumps_survive(project):
    lumps = [("DSDAPREF", b""), ("COMPLVL", b"mbf21"), ("X", b"1"), ("Y", b"2"), ("X", b"3")]
    hires = [wads.ranged("HI", [(name, png(1))]) for name in "AB"]
    merged = project.merge(lumps + hires[0], hires[1])
    assert merged == lumps + wads.ranged("HI", [("A", png(1)), ("B", png(1))])


@pytest.mark.parametrize("missing", [1, 30])
def test_a_damaged_picture_is_copied_with_a_warning(project, freedoom2, missing):
    cut = noise(1)[:-missing]
    lumps = project.merge(
        [*wads.ranged("PP", [("MINE", cut)]), ("M_PAUSE", cut)], iwad=freedoom2, check=True
    )
    assert dict(lumps)["MINE"] == dict(lumps)["M_PAUSE"] == cut
    assert {
        each.where.rpartition(" ")[2]
        for each in project.result.diagnostics
        if each.level == "warning"
    } == {"(MINE)", "(M_PAUSE)"}


def table(*textures, strife=False):
    head, record = ("<8sihhh", "<3h") if strife else ("<8sihh4xh", "<3h4x")
    bodies = [
        struct.pack(head, n.encode(), 0, 8, 8, 1) + struct.pack(record, 0, 0, p)
        for n, p in textures
    ]
    offsets = [4 + 4 * len(bodies) + at * len(bodies[0]) for at in range(len(bodies))]
    return struct.pack(f"<{len(bodies) + 1}i", len(bodies), *offsets) + b"".join(bodies)


def pnames(*patches):
    return "PNAMES", struct.pack("<i", len(patches)) + b"".join(map(wads.name8, patches))


@pytest.mark.parametrize(
    "lumps",
    [
        [("TEXTURE1", table(("NEW", 2), ("NEW2", 3)))],
        [("TEXTURE2", table(("NEW", 1), ("NEW2", 0))), pnames("P3", "p2")],
        [("TEXTURE1", table(("NEW", 2), ("NEW2", 1))), pnames("P2", "P3", "P2", "UNUSED")],
        [("TEXTURE1", table(("NEW", 0), ("NEW2", 1), strife=True)), pnames("P2", "P3")],
        [("TEXTURE1", table(("NEW", 0), ("NEW2", 1), ("NEW", 1))), pnames("P2", "P3")],
    ],
    ids=["no PNAMES", "TEXTURE2 alone", "repeated patch names", "Strife", "repeated texture"],
)
def test_odd_texture_tables_are_read(project, lumps):
    textures = wads.read_textures(GAME + project.merge(lumps))
    assert textures == GAME_TEXTURES | {"NEW": whole("P2"), "NEW2": whole("P3")}


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (b"", "a.wad"),
        (b"RIFF" + bytes(40), "a.wad"),
        (wads.wad_bytes([TEXT])[:-1], "a.wad"),
        (b"PWAD" + struct.pack("<2i", 2**31 - 1, 12), "a.wad"),
        (b"PWAD" + struct.pack("<4i", 1, 12, 0, 2**30) + b"LIAR\0\0\0\0", "LIAR"),
        (
            b"PWAD" + struct.pack("<2i", 9000, 12) + struct.pack("<2i8x", 0, 140000) * 9000,
            "overlap",
        ),
        ([("TEXTURE1", table(("NEW", 7))), pnames("P1")], "a.wad (TEXTURE1)"),
        ([("TEXTURE1", table(("NEW", 0))[:-4]), pnames("P1")], "a.wad (TEXTURE1)"),
        ([("TEXTURE1", table(("NEW", 0))), ("PNAMES", b"\xff\xff\xff\x7f")], "a.wad (PNAMES)"),
        ([("ANIMATED", b"\0NUKAGE")], "a.wad (ANIMATED)"),
        (zipped({"flats/a.png": flat_png(1)})[:-9], "a.wad"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_or_lying_source_is_named_and_nothing_is_written(project, source, named):
    [problem] = errors_of(project.merge, source)
    assert named in str(problem)
    assert not project.output.exists()


def test_a_pk3_is_converted_like_a_folder(project):
    files = {
        "Mod/flats/deep/goo.png": flat_png(5),
        "Mod/sprites/vile^0": noise(1),
        "Mod/maps/map05.wad": wads.wad_bytes(wads.room("MAP01")),
        "Mod/textures/wall.png": png(6),
        "Mod/DECORATE.imps.txt": "1",
        "Mod/DECORATE.txt": "2",
        "Mod/models/imp.md3": "x",
        "Mod/../../escape.txt": "x",
    }
    lumps = project.merge(zipped(files))
    assert names(lumps)[0] == "MAP05"
    assert [data for name, data in lumps if name == "DECORATE"] == [b"1", b"2"]
    assert (dict(lumps)["GOO"], dict(lumps)["VILE\\0"]) == (wads.flat(5), noise(1))
    assert (wads.compose(wads.read_textures(lumps)["WALL"], dict(lumps)) == 6).all()
    assert "left-out" in project.rules()


def test_a_zip_gives_its_wads_each_with_its_own_patch_names(project):
    packs = [wads.wad_bytes(wads.texture_lumps({f"T{n}": whole(f"P{n}")})) for n in (1, 2)]
    lumps = project.merge(
        zipped({"a.wad": packs[0], "B.WAD": packs[1], "a.txt": "hi", "a.deh": "d"})
    )
    assert wads.read_textures(lumps) == GAME_TEXTURES | {"T1": whole("P1"), "T2": whole("P2")}
    assert sorted(names(lumps)) == ["DEHACKED", "PNAMES", "TEXTURE1"]


def test_an_archive_bomb_is_refused_unread(project):
    bomb = bytearray(zipped({"a.lmp": "x"}))
    struct.pack_into("<I", bomb, bomb.index(b"PK\1\2") + 24, 2**31)
    assert [each.rule for each in errors_of(project.merge, bytes(bomb))] == ["too-large"]


RICH = [
    *wads.room("MAP01", "NEW", "A"),
    ("MAP02", b""),
    ("TEXTMAP", b'sidedef{texturemiddle="NEW";}'),
    ("ENDMAP", b""),
    ("UMAPINFO", b'MAP MAP01 { levelname = "x" next = "MAP02" }'),
    ("ANIMATED", struct.pack("<B9s9si", 0, b"B", b"A", 4) + b"\xff"),
    ("SWITCHES", struct.pack("<9s9sh", b"NEW", b"WALL1", 1) + bytes(20)),
    *wads.texture_lumps({"NEW": whole("P1"), "WALL1": whole("P2")}),
    *wads.ranged("SS", [("TROOA2", noise(8, 2, 2))]),
    *wads.ranged("PP", [("P1", noise(9, 2, 2))]),
    *wads.ranged("FF", [("A", b"a"), ("B", b"b")]),
]


@settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=False), st.booleans())
def test_a_damaged_source_merges_or_is_refused(project, random, as_zip):
    whole_file = wads.wad_bytes(RICH)
    data = bytearray(zipped({"x.wad": whole_file}) if as_zip else whole_file)
    for _ in range(random.randint(1, 6)):
        data[random.randrange(len(data))] = random.choice([0, 1, 65, 127, 255])
    try:
        lumps = project.merge(RICH, bytes(data), conflicts="rename", target="boom", prune=True)
    except wadpipe.WadpipeError as failure:
        assert all(each.where and each.fix for each in failure.diagnostics)
    else:
        assert "MAP01" in names(lumps)
